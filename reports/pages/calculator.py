"""The reports of ``mixbound bound``."""

from functools import partial

from mixing.series import round_up
from reports import figures
from reports.document import Block, Document, Figure, Gallery, Grid, Paragraph
from reports.pages import cells
from reports.pages.methods import short_document
from reports.pages.tables import Columns, by_columns, by_rows
from reports.records.calculator import ChosenBound, GuaranteeRecord, MeanRecord, RoutePart


def mean_document(record: MeanRecord) -> Document:
    found, options = record.mean, record.settings
    best, *others = found.bounds
    subject = (
        "the mean is" if options.n_coordinates == 1 else f"all {options.n_coordinates:,} means are"
    )
    headline = best.reason or (
        f"With {cells.confidence(record)} confidence, {subject} within "
        f"{cells.upper(best.radius).text} of the truth ({best.basis})."
    )
    answer: list[Block] = [Paragraph(headline, lead=True)]
    if options.deviation is not None and best.probability is not None:
        needed = found.n_obs_needed
        size = "no T is enough" if needed is None else f"T = {needed:,} is enough"
        answer.append(
            Paragraph(
                f"An error of {options.deviation:g} has probability at most "
                f"{round_up(best.probability)}; for that radius {size}."
            )
        )
    answer.append(_methods([bound for bound in others if not bound.reason] or [best]))
    answer += [Paragraph(f"{one.method}: {one.reason}") for one in others if one.reason]
    caption = "Each inequality's bound on the chance of an error, by its size."
    curves = Gallery([Figure("bounds", caption, partial(figures.plot_mean_bounds, record))])
    subtitle = f"T = {options.n_obs:,}; {found.tail}; {found.dependence}"
    return short_document("mixbound bound mean", subtitle, answer, [curves, _terms(others)], record)


def guarantee_document(record: GuaranteeRecord) -> Document:
    found, options = record.guarantee, record.settings
    headline = found.reason
    if found.bound is not None:
        headline = (
            f"With {cells.confidence(record)} confidence, the Lasso at λ = "
            f"{cells.upper(found.penalty).text} has coefficient error at most "
            f"{round_up(found.bound)} ({found.basis}; by the {found.best} route)."
        )
    routes = [route for route in found.routes if route.min_obs is not None]
    answer: list[Block] = [Paragraph(headline, lead=True)]
    answer += [_routes(routes, found.basis)] if routes else []
    if found.target_error is not None and found.useful_obs is not None:
        size = cells.rows_needed(found.useful_obs).text
        error = cells.approximate(found.target_error)
        answer.append(Paragraph(f"The bound is useful, meaning below {error}, from T = {size}."))
    answer.append(Paragraph(found.lower_bound.reason))
    rows = [[route.name, route.reason] for route in found.routes]
    detail: list[Block] = [
        by_rows("reasons", "Whether each route applies.", ["Route", "Reason"], rows)
    ]
    if found.landscape:
        draw = partial(figures.plot_landscape, record)
        detail.append(Gallery([Figure("landscape", found.landscape.reason, draw)]))
    subtitle = (
        f"T = {options.n_obs:,}; p = {options.n_features:,}; q = {options.n_targets:,}; "
        f"k = {options.sparsity:,}; on the landscape: {found.case}"
    )
    return short_document("mixbound bound lasso", subtitle, answer, detail, record)


def _methods(bounds: list[ChosenBound]) -> Grid:
    columns: Columns[ChosenBound] = {
        "Inequality": lambda bound: bound.method,
        "Radius": lambda bound: cells.upper(bound.radius),
        "Block": lambda bound: bound.block_length,
        "Gap": lambda bound: bound.gap,
        "Truncation": lambda bound: bound.truncation_level,
        "Basis": lambda bound: bound.basis,
    }
    caption = (
        "Each inequality that applies, and what it chose. Proven numbers follow from a theorem "
        "alone; assumed ones rest on constants that you gave; estimated ones rest on this sample."
    )
    return by_columns("bounds", caption, columns, bounds)


def _terms(bounds: list[ChosenBound]) -> Grid:
    rows = [
        (bound.method, term, cells.upper(share))
        for bound in bounds
        for term, share in bound.terms.items()
    ]
    caption = "How each inequality spends the failure probability."
    return by_rows("terms", caption, ["Inequality", "Term", "Probability"], rows)


def _routes(routes: list[RoutePart], basis: str) -> Grid:
    columns: Columns[RoutePart] = {
        "Route": lambda route: route.name,
        "ε or γ": lambda route: route.block_exponent or route.combined_exponent,
        "C": lambda route: cells.upper(route.constant),
        "T0": lambda route: cells.rows_needed(route.min_obs),
        "λ": lambda route: cells.upper(route.penalty),
        "Bound": lambda route: cells.upper(route.bound),
        "Published": lambda route: cells.upper(route.published),
    }
    caption = (
        f"Each route whose assumptions hold ({basis}). From T0 rows on, it bounds the Frobenius "
        "error at its λ. “Published” is the paper's master theorem on the same conditions."
    )
    return by_columns("routes", caption, columns, routes)
