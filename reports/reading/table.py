"""Read any source into a table of series."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from mixing.series import FloatArray
from reports.reading.columns import arrays_of, shown
from reports.reading.layouts import arrange
from reports.reading.limits import MAX_CELLS, TooLargeError
from reports.reading.options import Options
from reports.reading.sentinels import without_sentinels
from reports.reading.sources import read_file, read_object
from reports.reading.storage import STANDARD_INPUT, on_disk
from reports.wording import counted


class Description(TypedDict):
    """What ``mixbound inspect --json`` prints."""

    n_rows: int
    n_series: int
    columns: list[str]
    first: str | None
    last: str | None
    n_missing: int
    first_values: dict[str, float | None]
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Table:
    """A table as it was read, before any transform.

    Attributes
    ----------
    frame : DataFrame
        Floats, with NaN where a value is missing, oldest row first. Dated rows have a
        DatetimeIndex.
    notes : tuple of str
        A sentence for each thing that was skipped, reordered or taken as missing.
    codes : dict
        The FRED transformation code of each series, if the file has them.
    source : str
        The file's name, or the kind of object.
    sha256 : str
        The digest of the file's bytes, or of an object's values.
    """

    frame: pd.DataFrame
    notes: tuple[str, ...]
    codes: dict[str, int]
    source: str
    sha256: str

    @cached_property
    def series(self) -> dict[str, FloatArray]:
        """Each column by name."""
        return arrays_of(self.frame)

    def describe(self) -> Description:
        """Give what ``mixbound inspect --json`` prints."""
        index = self.frame.index
        is_dated = isinstance(index, pd.DatetimeIndex)
        firsts = {name: values[np.isnan(values).argmin()] for name, values in self.series.items()}
        return {
            "n_rows": len(index),
            "n_series": len(self.series),
            "columns": list(self.series),
            "first": index[0].date().isoformat() if is_dated else None,
            "last": index[-1].date().isoformat() if is_dated else None,
            "n_missing": sum(int(np.isnan(values).sum()) for values in self.series.values()),
            "first_values": {n: None if np.isnan(x) else float(x) for n, x in firsts.items()},
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        n_rows, n_series = self.frame.shape
        return f"Table({self.source}: {counted(n_rows, 'row')} of {counted(n_series, 'series')})"


def read(
    source: Any,
    *,
    missing: str | float | Sequence[str | float] | None = None,
    value: str | None = None,
    sheet: str | None = None,
    time_column: str | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    skip_rows: int | None = None,
    header: int | str | None = None,
) -> Table:
    """Read the first table of time series in a file or an object.

    Parameters
    ----------
    source : path, "-", DataFrame, Series, array or list of lists
        "-" is standard input, and a frame may be pandas' or polars'.
    missing : sequence of str, or "none"
        More marks for a missing value. With "none", no other number is taken for one.
    value : str
        The column to spread into series, in a long table that has several; or the name for the
        one series of a year × month grid.
    sheet : str
        The sheet of a workbook, or the file in a zip archive.
    time_column : str
        The column that gives the time, or "none" to take the rows as they come.
    day_first : bool
        Whether 01/02/2024 is in February, where the other dates do not settle it.
    decimal : {".", ","}
        The decimal mark, where the other numbers do not settle it.
    encoding : str
        The encoding of a text file, such as "cp1251".
    skip_rows : int
        The number of lines of a text file, or rows of a sheet, to ignore at the top.
    header : int or "none"
        The number of rows of names that come first, after any that are skipped.

    Raises
    ------
    InputError
        With one sentence that names the cause, and the option that settles it.

    Examples
    --------
    >>> table = read([["month", "price"], ["2024-02", "$1,250.50"], ["2024-01", "n/a"]])
    >>> table.frame["price"].tolist()
    [nan, 1250.5]
    >>> table.notes
    ('The rows were newest first, and were put in time order.',)
    """
    marks = () if missing is None else tuple(map(str, np.atleast_1d(missing)))
    options = Options(
        marks, value, sheet, time_column, day_first, decimal, encoding, skip_rows or 0, header
    )
    try:
        return _read(source, options)
    except MemoryError as error:
        raise TooLargeError(
            f"The input is too large for the memory that is free (the limit is {MAX_CELLS:,} "
            "cells where memory allows); save a part of it and give that."
        ) from error


def _read(source: Any, options: Options) -> Table:
    notes: list[str] = []
    if is_file := isinstance(source, str | os.PathLike):
        name = "standard input" if source == STANDARD_INPUT else Path(source).name
        with on_disk(source) as path, path.open("rb") as stream:
            sheet = read_file(path, options, notes)
            digest = hashlib.file_digest(stream, "sha256")
    else:
        name = "array" if isinstance(source, np.ndarray) else type(source).__name__
        sheet = read_object(source, options, notes)
    frame = arrange(sheet, options, notes, allow_text=is_file or not sheet.levels)
    if (names := pd.Index(map(shown, frame))).is_unique:  # Else a position is another one's name.
        frame = frame.set_axis(names, axis=1)
    frame = without_sentinels(frame, options, notes)
    if not is_file:
        values = np.array([*arrays_of(frame).values()])  # The caller may change the original.
        frame = pd.DataFrame(values.T, frame.index, frame.columns, copy=False)
        digest = hashlib.sha256(values.data)
    codes = {label: code for label, code in sheet.codes.items() if label in frame}
    return Table(frame, tuple(notes), codes, name, digest.hexdigest())
