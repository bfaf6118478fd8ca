"""Build a table from plain values. A bare number is an estimate; a bound comes as a `Cell`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

from mixing.series import Verdict
from reports.document import Cell, Grid
from reports.pages import cells

Item = TypeVar("Item")
Value: TypeAlias = Cell | str | float | None
Rows: TypeAlias = list[Sequence[Value]]
Columns: TypeAlias = Mapping[str, Callable[[Item], Value]]
"""Each heading, and what stands under it in an item's row."""


def by_rows(
    name: str, caption: str, header: Sequence[str], rows: Iterable[Iterable[Value]], **layout: Any
) -> Grid:
    """``layout`` holds the other fields of a `Grid`."""
    return Grid(name, caption, header, [list(map(_cell, row)) for row in rows], **layout)


def by_columns(
    name: str, caption: str, columns: Columns[Item], items: Iterable[Item], **layout: Any
) -> Grid:
    """Give each item a row."""
    rows = ([column(item) for column in columns.values()] for item in items)
    return by_rows(name, caption, list(columns), rows, **layout)


def _cell(value: Value) -> Cell:
    match value:
        case Cell():
            return value
        case str():
            return Cell(value, value, value if isinstance(value, Verdict) else None)
        case bool():
            return _cell("yes" if value else "no")
    return cells.number(value)
