"""The answer, as text for a terminal."""

import io
from collections.abc import Iterator
from itertools import chain

import rich.table
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.text import Text

from reports.document import Answer, Block, Bullets, Document, Grid, Paragraph
from reports.render.glyphs import printable

_STYLES = {"supported": "blue", "violated": "bold red", "inconclusive": "yellow", None: ""}
_MARKS = {"supported": "✓", "violated": "✗", "inconclusive": "?", None: ""}
_LABEL_WIDTH = 16
_SCREEN_LINES = 24


def render_text(document: Document, width: int = 80, *, colour: bool = False) -> str:
    """Where leaving out later advice makes it fit one screen, do so, and say how much."""
    n_items = max((len(b.items) for b in document.answer if isinstance(b, Bullets)), default=0)
    whole = _render(document, width, colour, n_items)
    shorter = (_render(document, width, colour, n_shown) for n_shown in range(n_items - 1, 0, -1))
    return next((t for t in chain([whole], shorter) if t.count("\n") < _SCREEN_LINES), whole)


def _render(document: Document, width: int, colour: bool, n_shown: int) -> str:
    output = io.StringIO()
    console = Console(
        file=output, width=width, force_jupyter=False, force_terminal=colour, highlight=False
    )
    console.print(_text(document.title, "bold"))
    console.print(_text(document.subtitle))
    follows_answer = False
    for block in document.answer:
        if isinstance(block, Bullets) and (n_cut := len(block.items) - n_shown) > 0:
            rest = f"{n_cut} more in the full report; save it with -o report.html."
            block = Bullets(block.title, [*block.items[:n_shown], rest])
        if parts := list(_renderables(block)):
            if not follows_answer:
                console.print()
            follows_answer = follows_answer or isinstance(block, Answer)
            for part in parts:
                console.print(part)
    return "\n".join(line.rstrip() for line in output.getvalue().splitlines())


def _renderables(block: Block) -> Iterator[RenderableType]:
    match block:
        case Paragraph() if block.text:
            yield _text(block.text, "bold" if block.lead else "")
        case Answer():
            yield _text(block.question, "bold") + _text(f" {block.remark}")
            if block.lines:
                yield _lines(block)
        case Bullets() if block.items:
            grid = rich.table.Table.grid(padding=(0, 1))
            grid.add_column()
            grid.add_column(overflow="fold")
            for item in block.items:
                grid.add_row(_text("-" if grid.row_count else "Next:", "bold"), _text(item))
            yield grid
        case Grid() if block.rows:
            yield _table(block.shown(len(block.rows)))


def _lines(answer: Answer) -> RenderableType:
    grid = rich.table.Table.grid(padding=(0, 1))
    grid.add_column(width=1)
    grid.add_column(width=_LABEL_WIDTH, overflow="fold")
    grid.add_column(overflow="fold")
    for line in answer.lines:
        mark = _text(_MARKS[line.verdict], _STYLES[line.verdict])
        grid.add_row(mark, _text(line.label), _text(line.text))
    return Padding.indent(grid, 1)


def _table(table: Grid) -> rich.table.Table:
    grid = rich.table.Table.grid(padding=(0, 2))
    grid.show_header = True
    for position, title in enumerate(table.header):
        is_short = all(len(row[position].text) <= 18 for row in table.rows)
        grid.add_column(
            _text(title, "underline"),
            justify="right" if table.is_numeric(position) else "left",
            overflow="fold",
            no_wrap=is_short and len(title) <= 12,
        )
    for row in table.rows:
        grid.add_row(*(_text(cell.text, _STYLES[cell.verdict]) for cell in row))
    return grid


def _text(text: str, style: str = "") -> Text:
    """A `Text` is never read as markup."""
    return Text().append(printable(text), style)
