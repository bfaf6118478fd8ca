"""The section of a check on the fit, and on its distance from the best linear predictor."""

import math
from collections.abc import Iterator
from functools import partial

from reports import figures
from reports.document import Block, Figure, Folded, Gallery, Grid, Paragraph, Section
from reports.pages import cells
from reports.pages.answer import DISTANCE
from reports.pages.chain import chain_blocks
from reports.pages.tables import Columns, Rows, Value, by_columns, by_rows
from reports.records.check import CheckRecord
from reports.records.fit import ConfidenceSet, Distance, FitPart, FitTheorem, HeadlineBound
from reports.records.parts import Errors
from reports.wording import as_flags, counted, without_remedy


def fit_section(record: CheckRecord) -> Section:
    fit = record.lasso
    words = (
        f"The fit predicts {counted(len(fit.targets), 'response')} from "
        f"{counted(len(fit.features), 'predictor')}. {fit.penalty_reason} "
        f"{as_flags(fit.error_bound.reason)}"
    )
    blocks: list[Block] = [Paragraph(words), _distances(record)]
    if fit.conditions is not None and fit.master_bound.vacuous:
        blocks.append(Paragraph(without_remedy(fit.master_bound.reason), in_appendix=True))
    blocks += [Gallery([*_figures(record)]), *chain_blocks(fit)]
    if fit.confidence_set is not None:
        by_sparsity = _by_sparsity(record, fit.confidence_set)
        blocks.append(Folded("Bounds for each sparsity", [by_sparsity]))
    blocks.append(Folded("Errors by response", [_responses(fit)]))
    blocks.append(Folded("The coefficients", [_coefficients(record)]))
    return Section(DISTANCE, blocks)


def _distances(record: CheckRecord) -> Grid:
    fit = record.lasso
    master = fit.master_bound
    published = Distance.of(master.published, share=None)
    entries: list[tuple[str, Distance | HeadlineBound | FitTheorem | None, bool]] = [
        ("The true error", fit.true_error, False),
        ("Estimated from the data", fit.error_bound.estimate, False),
        ("At most, from the data", fit.error_bound, True),
        ("At most, by the master theorem", master, True),
        ("The same, with D by concentration", master.certified, True),
        ("The same, as published", published, True),
        ("The size of the fit itself", fit.fit_size, False),
    ]
    rows = []
    for title, found, is_bound in entries:
        if found is not None and found.prediction is not None:
            cell = cells.upper if is_bound else cells.number
            share = cells.share if is_bound and found.share is not None else cells.gain
            root = cells.root(found.prediction)
            rows.append((title, share(found.share), cell(root), cell(found.frobenius)))
    caption = (
        "The distance from the best linear predictor, over all responses, in standard deviations. "
        f"Each bound holds at {cells.confidence(record)} (estimated)."
    )
    header = ["Quantity", "Share of variance", "Prediction (root)", "Coefficients"]
    return by_rows("errors", caption, header, rows, appendix_rows=len(rows) if len(rows) > 1 else 0)


def _figures(record: CheckRecord) -> Iterator[Figure]:
    fit = record.lasso
    if fit.n_nonzero:
        caption = "The fitted coefficients. A mark's area is its size; “.L1” is a lag of one row."
        yield Figure("coefficients", caption, partial(figures.plot_coefficients, record))
    if fit.path and len(fit.path.penalties) > 1:
        caption = "The fits that were compared. A smaller penalty keeps more coefficients."
        yield Figure("path", caption, partial(figures.plot_path, record))
    if sum(one.share is not None for one in fit.responses) > 1:
        caption = "The bound on each response's squared prediction error (estimated)."
        yield Figure("responses", caption, partial(figures.plot_response_errors, record))


def _by_sparsity(record: CheckRecord, confidence_set: ConfidenceSet) -> Grid:
    from_data = {row.sparsity: row for row in confidence_set.table}
    from_theory = {row.sparsity: row for row in record.lasso.master_bound.table}
    rows: Rows = []
    for k in sorted(from_data.keys() | from_theory.keys()):
        status = "refuted" if k < confidence_set.min_sparsity else "possible"
        theory = from_theory.get(k)
        needed = cells.rows_needed(theory.n_obs_needed) if theory else None
        rows.append([k, status, *_both_errors(from_data.get(k)), *_both_errors(theory), needed])
    caption = "Bounds if each response has at most k true coefficients (estimated; k is assumed)."
    if record.findings is None:
        caption += " The theorem's are for the Lasso at λ = 4D, and not for this fit."
    header = ["k", "Status", "Data: prediction (root)", "Data: coefficients"]
    header += ["Theorem: prediction (root)", "Theorem: coefficients", "Rows the theory needs"]
    return by_rows("sparsity", caption, header, rows)


def _both_errors(bound: Errors | FitTheorem | None) -> list[Value]:
    if bound is None:
        return [None, None]
    return [cells.upper(cells.root(bound.prediction)), cells.upper(bound.frobenius)]


def _responses(fit: FitPart) -> Grid:
    bounded = [one for one in fit.responses if one.prediction is not None]
    ordered = sorted(bounded, key=lambda one: -(one.share or math.inf))
    rows = [(one.name, *_both_errors(one), cells.share(one.share)) for one in ordered]
    header = ["Response", "Prediction (root)", "Coefficients", "Share of its variance"]
    caption = "Upper bounds (estimated), worst first. Each holds alone, not with all the others."
    return by_rows("responses", caption, header, rows, sortable=True)


def _coefficients(record: CheckRecord) -> Grid:
    fit = record.lasso
    entries, intervals = fit.coefficients, fit.confidence_set
    order = sorted(range(len(entries.value)), key=lambda i: -abs(entries.value[i]))
    columns: Columns[int] = {
        "Response": lambda i: fit.targets[entries.target[i]],
        "Predictor": lambda i: fit.features[entries.feature[i]],
        "Lasso": lambda i: entries.value[i],
        "At least": lambda i: cells.lower(intervals.lower[i] if intervals else None),
        "At most": lambda i: cells.upper(intervals.upper[i] if intervals else None),
    }
    caption = (
        "The nonzero coefficients, largest first, with intervals for the true values that hold "
        f"together at {cells.confidence(record)} (estimated). The Lasso "
        "shrinks, so its value can lie outside the interval."
    )
    return by_columns("coefficients", caption, columns, order, sortable=True)
