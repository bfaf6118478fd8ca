"""The part of a check that sets the inequalities for a mean against the resampled tail."""

from functools import partial

from reports import figures
from reports.document import Block, Figure, Gallery, Grid, Paragraph
from reports.figures.bounds import BOUND_TITLES
from reports.pages import cells
from reports.pages.tables import Rows, by_rows
from reports.records.check import CheckRecord
from reports.records.series import TailBoundsPart
from reports.wording import quoted


def tail_bounds_blocks(record: CheckRecord) -> list[Block]:
    parts = record.tail_bounds
    if not parts:
        return []
    introduction = (
        "Each inequality bounds the error of a series' mean, given its estimated tail and decay. "
        "A bound must lie above the block-bootstrap tail; the nearer it lies, the less it wastes. "
        "Of the series whose stationarity is not violated, the mildest and the worst few are shown."
    )
    drawn = [
        Figure(
            f"bounds-{position}",
            f"{quoted(part.series)}: {part.reason}",
            partial(figures.plot_tail_bounds, record, part.series),
        )
        for position, part in enumerate(parts)
    ]
    return [Paragraph(introduction), _radii(record), Gallery(drawn), _refusals(parts)]


def _radii(record: CheckRecord) -> Grid:
    parts = record.tail_bounds
    rows: Rows = [
        (
            part.series,
            part.resampled_radius,
            *(cells.upper(bound.radius) for bound in part.bounds),
            part.basis,
        )
        for part in parts
    ]
    titles = [BOUND_TITLES[bound.name].capitalize() for bound in parts[0].bounds]
    level = cells.confidence(record)
    caption = f"The error of the mean at {level} confidence, in standard deviations."
    return by_rows("tail_bounds", caption, ["Series", "Resampled", *titles, "Basis"], rows)


def _refusals(parts: list[TailBoundsPart]) -> Grid:
    rows = [
        (part.series, BOUND_TITLES[bound.name], bound.reason)
        for part in parts
        for bound in part.bounds
        if bound.reason
    ]
    caption = "Each bound whose hypotheses fail."
    return by_rows("refusals", caption, ["Series", "Bound", "Reason"], rows)
