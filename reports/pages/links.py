"""The section of a check on which series help to predict which."""

from functools import partial

from reports import figures
from reports.document import Block, Bullets, Figure, Folded, Gallery, Grid, Paragraph, Section
from reports.pages import cells
from reports.pages.answer import LINKS, why_no_links
from reports.pages.tables import Columns, by_columns
from reports.records.check import CheckRecord
from reports.records.forecast import LinksPart
from reports.wording import listed, quoted

_MOST_PRINTED = 8


def links_section(record: CheckRecord) -> Section:
    found = record.links
    if found is None:
        return Section(LINKS, [Paragraph(why_no_links(record))])
    words = (
        f"{found.n_discovered:,} of {found.n_tests:,} links hold at a "
        f"{cells.percent(found.false_discovery_rate)} false discovery rate. A link says that one "
        "series' past helps to predict another, given all the rest. It is about prediction, and "
        "not about cause."
    )
    blocks: list[Block] = [Paragraph(words, in_appendix=True), Paragraph(found.reason)]
    if found.n_discovered:
        caption = "The links that hold. A mark's area is the partial correlation."
        size = (6.0, 5.0) if len(record.series) > 12 else (4.4, 3.3)
        blocks.append(
            Gallery([Figure("links", caption, partial(figures.plot_links, record), size)])
        )
    blocks += [Folded("Every test", [_tests(found)]), Bullets("Special cases", _notes(found))]
    return Section(LINKS, blocks)


def _tests(found: LinksPart) -> Grid:
    tests = found.tests
    columns: Columns[int] = {
        "From": lambda i: tests.cause[i],
        "To": lambda i: tests.effect[i],
        "Size": lambda i: tests.size[i],
        "χ²": lambda i: tests.statistic[i],
        "p-value": lambda i: cells.p_value(tests.p_value[i]),
        "Adjusted": lambda i: cells.p_value(tests.adjusted_p_value[i]),
        "Holds": lambda i: tests.discovered[i],
    }
    caption = (
        "Granger tests, strongest first. The size is a partial correlation, and the p-values are "
        "adjusted by Benjamini and Hochberg's rule."
    )
    order = range(len(tests.cause))
    n_printed = max(3, min(found.n_discovered, _MOST_PRINTED))
    return by_columns("links", caption, columns, order, sortable=True, appendix_rows=n_printed)


def _notes(found: LinksPart) -> list[str]:
    notes = [f"{listed(group)} are collinear, and share their credit." for group in found.collinear]
    if found.extra_lags:
        notes.append(f"Extra lags allow for the persistence of {listed(found.extra_lags)}.")
    withheld = found.withheld_causes | found.withheld_effects
    return notes + [f"{quoted(name)}: {reason}" for name, reason in withheld.items()]
