"""The report of ``mixbound mean``."""

from reports.document import Block, Cell, Document, Paragraph
from reports.pages import cells
from reports.pages.methods import short_document
from reports.pages.tables import Value, by_rows
from reports.records.means import MeanIntervalPart, MeansRecord
from reports.wording import counted, listed


def means_document(record: MeansRecord) -> Document:
    level = cells.confidence(record)
    caption = (
        f"Each series' mean in its own units, with a {level} interval that allows for dependence. "
        "The effective rows are as many independent values as would give the same precision. The "
        "interval by concentration rests on the estimated tail and mixing, and not on a normal "
        "approximation."
    )
    header = ["Series", "Mean", "Lower", "Upper", "Effective rows", "By concentration"]
    answer: list[Block] = [by_rows("means", caption, header, map(_row, record.means))]
    reasons: dict[str, list[str]] = {}
    for one in record.means:
        if reason := one.reason or one.bound_reason:
            reasons.setdefault(reason, []).append(one.name)
    answer += [Paragraph(f"{listed(names)}: {reason}") for reason, names in reasons.items()]
    subtitle = f"{counted(len(record.means), 'series')}; {level} intervals, each by itself"
    answer += map(Paragraph, record.notes)
    return short_document(f"mixbound mean: {record.source}", subtitle, answer, [], record)


def _row(one: MeanIntervalPart) -> list[Value]:
    effective = (
        "" if one.effective_n_obs is None else f"{one.effective_n_obs:,.0f} of {one.n_obs:,}"
    )
    _, span = cells.with_interval(one.mean, one.bound_lower, one.bound_upper)
    return [
        one.name,
        *cells.estimate_and_ends(one.mean, one.lower, one.upper),
        Cell(effective, one.effective_n_obs),
        "none" if one.bound_lower is None else span,
    ]
