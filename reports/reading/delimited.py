"""Text with one row on each line: its encoding, its separator and its cells."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import charset_normalizer
import numpy as np
import pandas as pd

from mixing.series import InputError, IntArray
from reports.reading.body import Body
from reports.reading.cells import Kind, Row, is_comment, kind_of
from reports.reading.columns import Sheet
from reports.reading.header import HEAD_ROWS, Header, find_header
from reports.reading.limits import MAX_ROWS, check_shape
from reports.reading.numbers import evident_decimal, is_number
from reports.reading.options import Options
from reports.wording import quoted

# A table is not prose, so take the first encoding in which it is valid, however odd it looks.
_BY_VALIDITY: dict[str, Any] = {"steps": 1, "chunk_size": 1, "threshold": 100}
_BY_VALIDITY |= {"cp_isolation": ["utf_8", "utf_16", "utf_32", "cp1252"]}
_NOT_TEXT = (
    "The input is in an unknown format, or is text that does not fit the encoding taken; save it "
    "as CSV in UTF-8, or name its encoding with `encoding=`."
)
_SEPARATORS = "\t;|, "  # A later one can stand inside the cells that an earlier one divides.
_ONE_COLUMN = "\x1f"  # Stands for the separator of a file that has none.
_PADDED_DECIMALS = re.compile(r"^-?\d+,0\d+$", re.MULTILINE)
_UNSPACED = re.compile(r"(?<=\d)(?=-\d+\.\d)")  # In fixed widths a minus sign may take the space.
_HEAD_BYTES = 2**22  # Many rows of even the widest table.
# These spare a column the slow path; the other marks are found there.
_COMMON_MARKS = ["", ".", "..", "-", "?", "NA", "N/A", "n/a", "ND", "NaN", "nan", "null", "#N/A"]


def read_delimited(path: Path, options: Options, notes: list[str]) -> Sheet:
    """Read the first table in a text file."""
    try:
        return _read(path, options.encoding or _encoding(path, notes), options, notes)
    except UnicodeError as error:
        raise InputError(_NOT_TEXT) from error
    except csv.Error as error:
        raise InputError("A quotation mark is not closed; correct it.") from error


def _encoding(path: Path, notes: list[str]) -> str:
    with path.open("rb") as stream:
        start = stream.read(_HEAD_BYTES).rstrip(bytes(range(128, 256)))  # Whole characters only.
    match = charset_normalizer.from_bytes(start, preemptive_behaviour=False, **_BY_VALIDITY).best()
    if match is None:
        raise InputError(_NOT_TEXT)
    if not match.encoding.startswith("utf"):
        notes.append(
            f"The text is not Unicode, and was taken as Windows-1252 ({match.encoding}); if the "
            "names look wrong, give `encoding=`, such as cp1251 for Cyrillic."
        )
    return match.encoding


def _read(path: Path, encoding: str, options: Options, notes: list[str]) -> Sheet:
    with _opened(path, encoding, options.skip_rows, False) as stream:
        lines = [line.lstrip("\ufeff") for line in stream.readlines(_HEAD_BYTES)[:HEAD_ROWS]]
        is_plain = encoding == "utf_8" and stream.newlines != "\r"
    if any("\0" in line for line in lines):
        raise InputError(_NOT_TEXT)
    separator = _choose_separator(lines, options.decimal)
    if is_unspaced := separator == " " and any(map(_UNSPACED.search, lines)):
        lines = [_UNSPACED.sub(" ", line) for line in lines]
    header = find_header(_rows(lines, separator), separator, options, notes)
    rest = iter(lines)  # A quoted name may span lines, so count those that the rows above take.
    list(islice(_rows(rest, separator), len(header.above)))
    n_above = options.skip_rows + len(lines) - len(list(rest))

    sample = [row[i] for row in header.sample for i in header.positions(Kind.NUMBER)]
    options = replace(options, decimal=options.decimal or evident_decimal(sample))
    # Where the first rows leave the decimal mark open, the whole table must settle it as text.
    is_open = separator == ";" or (separator != "," and "." in "".join(sample))
    is_open &= not options.decimal
    textual = [i for i, kind in enumerate(header.kinds) if is_open or kind == Kind.WORD]
    settings = {
        "sep": r"\s+" if separator == " " else separator,
        "decimal": options.decimal or ".",
        "dtype": dict.fromkeys(textual, object) or None,
        # Skipping spaces is slower. In a lone column it is what shows a line of spaces as blank.
        "skipinitialspace": header.n_filled == 1 or any(separator + " " in line for line in lines),
    }
    # pandas reads a path on several cores, but can be trusted to skip one plain line only.
    is_plain &= n_above == len(header.above) <= any(header.names) and not is_unspaced
    opened = partial(_opened, path, encoding, n_above, is_unspaced)
    cells = _parse(opened, path if is_plain else None, n_above, header, settings)
    check_shape(len(cells), len(header.names))
    cells.index = pd.RangeIndex(len(cells), name="line") + n_above + 1
    with opened() as stream:
        n_cells = _count_cells(cells, stream, header)
    return Body(header, cells, n_cells, options).first_table(notes)


@contextmanager
def _opened(path: Path, encoding: str, n_skipped: int, is_unspaced: bool) -> Iterator[TextIO]:
    with path.open(encoding=encoding) as stream:
        for _ in range(min(n_skipped, MAX_ROWS)):
            stream.readline()
        yield io.StringIO(_UNSPACED.sub(" ", stream.read())) if is_unspaced else stream


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """Split lines into stripped cells; a quoted cell may span lines."""

    def tidy(line: str) -> str:
        if line.count('"') % 2 and (separator == " " or is_comment([line])):
            line = line.replace('"', "")  # What prose leaves open must not swallow the table.
        return line.replace("\t", " ").strip() + "\n" if separator == " " else line

    for row in csv.reader(map(tidy, lines), delimiter=separator, skipinitialspace=True):
        yield [cell.strip() for cell in row]


def _choose_separator(lines: list[str], decimal: str | None) -> str:
    """Take the first separator under which nearly the most digits stand in numbers and dates."""
    filled = [line.strip() for line in lines if line.strip() and not is_comment([line.lstrip()])]
    spread = list(dict.fromkeys(filled[len(filled) // 3 :]))  # Below any preamble.
    sample = [line[-200:] for line in spread[:: 1 + len(spread) // 15]]
    text = "".join(line for line in lines if line.strip()[-200:] in sample)
    marks = [mark for mark in _SEPARATORS if mark in text and (mark != decimal or '"' in text)]
    scores = {mark: _score(sample, mark) for mark in [*marks, _ONE_COLUMN]}
    enough = max(1, 0.8 * max(scores.values()))
    best = next((mark for mark in marks if scores[mark] >= enough), _ONE_COLUMN)
    if scores[_ONE_COLUMN] < enough:
        return best
    # 1,05 is one number rather than two, and so is 1,5 under a single name.
    has_one_name = best not in filled[0] and kind_of(filled[0]) == Kind.WORD
    is_single = has_one_name and all(map(is_number, filled[1:2]))
    return _ONE_COLUMN if is_single or _PADDED_DECIMALS.search("\n".join(filled[:200])) else best


def _score(lines: list[str], separator: str) -> int:
    rows = (row for line in lines for row in _rows([line], separator))
    if separator == " ":  # It may only have split a date that stands before another separator.
        rows = (r for r in rows if r and (is_number(r[-1]) or not re.search("[,;|]", r[-1])))
    cells = (cell for row in rows if len(row) > 1 or separator == _ONE_COLUMN for cell in row)
    values = (cell for cell in cells if kind_of(cell) in (Kind.NUMBER, Kind.DATE))
    return sum(map(str.isdigit, "".join(values)))


def _parse(
    opened: Callable[[], Any], path: Path | None, n_above: int, header: Header, settings: Any
) -> pd.DataFrame:
    """Parse with pandas, making room for any row that is too long."""
    numeric = [i for i in range(len(header.names)) if i not in (settings["dtype"] or ())]
    with opened() as stream:  # pandas would cut the first row short.
        width = max(len(header.names), len(next(_rows(stream, header.separator))))
    while True:
        # NA stays a word in text, and counts as a cell beyond the names. One list is quicker.
        marks = {i: [""] for i in range(width)} | dict.fromkeys(numeric, _COMMON_MARKS)
        try:
            with opened() as stream, warnings.catch_warnings(action="ignore"):
                return pd.read_csv(
                    path or stream,
                    skiprows=n_above if path else 0,
                    compression=None,
                    names=range(width),
                    index_col=False,
                    keep_default_na=False,
                    na_values=marks if len(numeric) < width else _COMMON_MARKS,
                    skip_blank_lines=False,
                    **settings,
                )
        except pd.errors.ParserError as error:
            if too_long := re.search(r"in line (\d+), saw (\d+)", str(error)):
                check_shape(int(too_long[1]), width := max(int(too_long[2]), 1 + 3 * width // 2))
                continue
            cause = f"The rows cannot be split into cells ({quoted(error)})"
            if unclosed := re.search(r"EOF inside string starting at row (\d+)", str(error)):
                line = int(unclosed[1]) + 1 + (0 if path else n_above)
                cause = f"A cell in line {line} has a quotation mark left open"
            raise InputError(f"{cause}; correct it.") from error


def _count_cells(cells: pd.DataFrame, lines: TextIO, header: Header) -> IntArray:
    """pandas pads short and empty rows, so count on the lines that do not end where they should."""
    width, separator = len(header.names), header.separator
    is_odd = (cells[header.n_filled - 1].isna() | cells.iloc[:, width:].notna().any(axis=1)).values
    counts = []
    for is_wanted, line in zip(np.trim_zeros(is_odd, "b").tolist(), lines, strict=False):
        if line.count('"') % 2 or (is_wanted and '"' in line):
            count = len(next(_rows(chain([line], lines), separator)))
        elif is_wanted:
            count = len(line.split()) if separator == " " else line.count(separator) + 1
        if is_wanted:
            counts.append(count if line.strip(separator + " \t\n" + '"' * (width > 1)) else 0)
    n_cells = np.full(len(cells), width)
    n_cells[np.flatnonzero(is_odd)[: len(counts)]] = counts
    return n_cells
