"""The row of transformation codes in FRED-MD and FRED-QD."""

import re
from collections.abc import Sequence

from reports.reading.cells import Row

_CODE_LABEL = re.compile(r"transform(ation)?s?:?|tcodes?:?", re.IGNORECASE)


def is_fred_row(row: Row) -> bool:
    """Whether a row holds codes or factor flags, which look like data."""
    return any(_CODE_LABEL.fullmatch(cell) or cell.lower() == "factors" for cell in row)


def find_codes(rows: Sequence[Row], names: Row, notes: list[str]) -> dict[str, int]:
    """Give the code under each name, or 0 if it is no whole number."""
    for row in rows:
        if any(map(_CODE_LABEL.fullmatch, row)):
            notes.append("Read the FRED transformation codes below the names.")
            codes = [re.fullmatch(r"(-?\d+)([.,]0*)?", cell) for cell in row]
            return {n: int(code[1]) if code else 0 for n, code in zip(names, codes, strict=False)}
    return {}
