"""The part of a check that follows the theory from the checked conditions to the master theorem."""

from mixing.series import Verdict
from reports.document import Block, Folded, Grid, Paragraph
from reports.pages import cells
from reports.pages.tables import Columns, by_columns, by_rows
from reports.records.fit import Conditions, FitPart, MasterPart, ResidualsPart, StepPart

_INTRODUCTION = (
    "The master theorem needs two things: that the predictors are not nearly collinear (the "
    "restricted eigenvalue condition, RE), and a bound D on the chance correlation of predictors "
    "and errors (DB). D comes from a bootstrap or, through the steps below, from the checked tails "
    "and dependence by a concentration inequality."
)


def chain_blocks(fit: FitPart) -> list[Block]:
    conditions = fit.conditions
    if conditions is None:
        return []
    blocks: list[Block] = [Paragraph(_INTRODUCTION), Paragraph(_first_failure(conditions))]
    blocks += [_steps(conditions), _conditions(conditions), _hypotheses(fit.master_bound)]
    chain = Folded("From the conditions to the master theorem", blocks)
    if conditions.residuals is None:
        return [chain]
    return [Paragraph(conditions.residuals.reason), _residuals(conditions.residuals), chain]


def _first_failure(conditions: Conditions) -> str:
    failed = next((step for step in conditions.links if step.verdict != Verdict.SUPPORTED), None)
    words = f"The first step that fails is “{failed.name}”." if failed else "Every step holds."
    if not conditions.applies:
        words = f"A break stops the chain at its start, whatever the number of rows. {words}"
    return f"{words} {conditions.n_obs_reason}"


def _residuals(found: ResidualsPart) -> Grid:
    rows = [
        (f"their {test.moment}", f"the {test.source}", cells.p_value(test.p_value), test.verdict)
        for test in found.tests
    ]
    caption = "Tests that the fit's errors cannot be predicted, corrected for their number."
    if found.beta is not None and found.tail is not None:
        caption += (
            f" The errors have β(1) = {cells.approximate(found.beta)}, "
            f"{cells.moments(found.tail.moments_at_least)}, and a tail exponent of "
            f"{cells.interval(found.tail.exponent_interval)}."
        )
    header = ["Predicting", "From", "p-value", "Unpredictable"]
    return by_rows("residuals", caption, header, rows, appendix_rows=len(rows))


def _steps(conditions: Conditions) -> Grid:
    columns: Columns[StepPart] = {
        "Step": lambda step: step.name,
        "Verdict": lambda step: step.verdict,
        "Quantity": lambda step: step.quantity,
        "Value": lambda step: (cells.lower if step.name == "RE" else cells.upper)(step.value),
        "Basis": lambda step: step.basis,
        "Reason": lambda step: step.reason,
    }
    return by_columns("chain", "The chain, in order.", columns, conditions.links)


def _conditions(conditions: Conditions) -> Grid:
    re, bootstrap = conditions.restricted_eigenvalue, conditions.bootstrap_deviation
    bound = conditions.concentration_deviation
    entries = [
        (f"Curvature α, certified at k = {re.sparsity}", cells.lower, re.curvature, re.basis),
        ("Its tolerance τ", cells.upper, re.re_tolerance, re.basis),
        ("The most α that a witness allows", cells.upper, re.curvature_upper, re.basis),
        ("D by the dependent bootstrap", cells.upper, bootstrap.deviation, bootstrap.basis),
        ("D by concentration, best rule", cells.upper, bound.deviation, bound.basis),
        ("D by concentration, product rule", cells.upper, bound.product, bound.basis),
        ("D by concentration, polarisation", cells.upper, bound.polarisation, bound.basis),
    ]
    rows = [
        (title, cell(value), basis) for title, cell, value, basis in entries if value is not None
    ]
    caption = f"{re.reason} {bound.reason}"
    return by_rows("conditions", caption, ["Quantity", "Value", "Basis"], rows)


def _hypotheses(master: MasterPart) -> Grid:
    rows = [
        (name, each.verdict, each.reason)
        for name, theorem in {"sharp": master, "published": master.published}.items()
        for each in theorem.hypotheses
    ]
    caption = f"The theorem's hypotheses. As published: {master.published.reason}"
    return by_rows("hypotheses", caption, ["Theorem", "Verdict", "Hypothesis"], rows)
