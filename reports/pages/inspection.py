"""What ``mixbound inspect`` shows."""

from reports.document import Block, Cell, Document, Paragraph
from reports.pages.tables import by_rows
from reports.reading.table import Description
from reports.wording import counted

_MOST_SERIES = 12


def inspection_document(source: str, found: Description) -> Document:
    span = "undated" if found["first"] is None else f"{found['first']} to {found['last']}"
    subtitle = (
        f"{counted(found['n_rows'], 'row')} × {counted(found['n_series'], 'series')}, {span}; "
        f"{counted(found['n_missing'], 'missing value')}"
    )
    rows = [
        (name, Cell("none" if value is None else f"{value:.12g}", value))
        for name, value in list(found["first_values"].items())[:_MOST_SERIES]
    ]
    blocks: list[Block] = [by_rows("series", "", ["Series", "First value"], rows)]
    if (n_more := found["n_series"] - len(rows)) > 0:
        blocks.append(Paragraph(f"There are {n_more:,} more; --json lists them all."))
    blocks += map(Paragraph, found["notes"])
    return Document(f"mixbound inspect: {source}", subtitle, blocks)
