"""Where each row lies in time: gaps, seasons and the ranges that options name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixing.series import InputError, IntArray
from reports.reading import Table
from reports.wording import quoted

_MONTH_DAYS = 365.25 / 12
_LONGEST_HOLIDAY = 4  # Trading days; a whole week without data is a gap.
_SHORTEST_SESSION = 20  # Rows; with a gap every night, shorter days would leave little to lag.
_REGULAR_SHARE = 0.6  # Of steps that are near the typical one, in a calendar with gaps.
_DATE_RANGE = re.compile(r"\.\.|:(?=\s*\d{4})|^:|:$")  # Not the colon of a clock time.
_ROW_RANGE = re.compile(r":|\.\.")


@dataclass(frozen=True)
class Timeline:
    """The rows of a table that are in play.

    ``rows`` are positions in the table. ``ticks`` count steps of the calendar, gaps included, and
    so give the season. Rows are adjacent in time only where their ``stretches`` agree.
    ``periods`` are the lengths of the calendar's cycles, shortest first, after any that was given.
    """

    rows: IntArray
    ticks: IntArray
    stretches: IntArray
    periods: tuple[int, ...] = ()
    is_regular: bool = True

    def keep(self, is_kept: NDArray[np.bool_]) -> "Timeline":
        """Leave rows out, with a gap wherever one was."""
        kept = np.flatnonzero(is_kept)
        stretches = self.stretches[kept] + kept - np.arange(len(kept))
        return Timeline(self.rows[kept], self.ticks[kept], stretches, self.periods, self.is_regular)

    @property
    def period(self) -> int | None:
        """The length of the main cycle."""
        return self.periods[0] if self.periods else None

    @property
    def breaks(self) -> tuple[int, ...]:
        """The positions of the rows that follow a gap."""
        return tuple((np.flatnonzero(np.diff(self.stretches)) + 1).tolist())

    def n_usable(self, n_lags: int) -> int:
        """Count the rows whose lags all lie in their own stretch."""
        n_rows = max(0, len(self.rows) - n_lags)
        return int(np.count_nonzero(self.stretches[n_lags:] == self.stretches[:n_rows]))


def observed_timeline(table: Table) -> Timeline:
    """Lay out the rows that hold any value. A market's holidays make no gap; other absences do."""
    frame = table.frame
    rows = np.flatnonzero(~np.logical_and.reduce(list(map(np.isnan, table.series.values()))))
    if isinstance(frame.index, pd.DatetimeIndex) and len(rows) > 1:
        return _dated_timeline(rows, frame.index[rows])
    count = np.arange(len(rows))
    if frame.shape[1] == 1:  # Nothing tells a holiday from a hole in the one series.
        return Timeline(rows, rows, rows - count)
    return Timeline(rows, count, np.zeros_like(count))


def _dated_timeline(rows: IntArray, times: pd.DatetimeIndex) -> Timeline:
    gaps = np.diff(times.to_numpy()) / np.timedelta64(1, "D")
    step, periods = _step_and_periods(float(np.median(gaps)))
    days = times.to_numpy().astype("datetime64[D]")
    by_weekday = np.bincount(times.day_of_week, minlength=7)
    is_open = by_weekday > by_weekday.max() / 2
    if round(step, 1) == 1 and not is_open.all():
        steps = np.maximum(1, np.busday_count(days[:-1], days[1:], weekmask=is_open.tolist()))
        week = int(is_open.sum())
        return _stepped(rows, steps, 1 + _LONGEST_HOLIDAY, (week, round(week * 365.25 / 7)))
    if np.mean(abs(gaps / step - 1) < 0.25) < _REGULAR_SHARE:
        count = np.arange(len(rows))
        return Timeline(rows, count, np.zeros_like(count), is_regular=False)
    steps = np.maximum(1, (gaps / step).round()).astype(np.intp)
    is_night = (steps > 1) & (days[1:] > days[:-1])
    if step < 0.25 and is_night.mean() > 1 / _SHORTEST_SESSION:
        return replace(_stepped(rows, np.where(is_night, 1, steps), 1, ()), is_regular=False)
    return _stepped(rows, steps, 1, periods)


def _step_and_periods(days: float) -> tuple[float, tuple[int, ...]]:
    """Give the calendar's step in days, and the number of steps in a day, a week and a year."""
    months = round(days / _MONTH_DAYS)
    if months and abs(days / months - _MONTH_DAYS) < 1:
        return months * _MONTH_DAYS, (12 // months,) if months in (1, 2, 3, 4, 6) else ()
    if days < 1 and abs(1 / days - round(1 / days)) < 1e-6:
        return days, tuple(round(cycle / days) for cycle in (1, 7, 12 * _MONTH_DAYS))
    return days, {1.0: (7, 365), 7.0: (52,)}.get(days, ())


def _stepped(rows: IntArray, steps: IntArray, longest: int, periods: tuple[int, ...]) -> Timeline:
    ticks = np.concatenate([[0], np.cumsum(steps)])
    return Timeline(rows, ticks, np.concatenate([[0], np.cumsum(steps > longest)]), periods)


def row_labels(frame: pd.DataFrame) -> pd.Index:
    """Give the dates or, for an undated table, the row numbers from 1."""
    is_dated = isinstance(frame.index, pd.DatetimeIndex)
    return frame.index if is_dated else pd.RangeIndex(1, len(frame) + 1)


def label_text(label: object) -> str:
    """Write a date or a row number for a sentence."""
    if isinstance(label, pd.Timestamp):
        return str(label).removesuffix(" 00:00:00")
    return f"row {label}"


def is_chosen(
    labels: pd.Index, start: str | None, end: str | None, exclude: Sequence[str]
) -> NDArray[np.bool_]:
    """Flag the rows from ``start`` to ``end`` that no range excludes; every end is inclusive."""
    chosen = _within(labels, start, None, "`start=`") & _within(labels, None, end, "`end=`")
    mark = _DATE_RANGE if isinstance(labels, pd.DatetimeIndex) else _ROW_RANGE
    for text in exclude:
        ends = mark.split(text, maxsplit=1)
        excluded = _within(labels, ends[0], ends[-1], "`exclude=`")
        if not excluded.any():
            raise InputError(
                f"`exclude=` has {quoted(text)}, which covers no row; give FIRST:LAST between "
                f"{label_text(labels[0])} and {label_text(labels[-1])}."
            )
        chosen &= ~excluded
    return chosen


def _within(
    labels: pd.Index, first: str | None, last: str | None, option: str
) -> NDArray[np.bool_]:
    inside = np.ones(len(labels), dtype=bool)
    if first:
        inside &= labels >= _span(first.strip(), labels, option)[0]
    if last:
        inside &= labels <= _span(last.strip(), labels, option)[1]
    return inside


def _span(text: str, labels: pd.Index, option: str) -> tuple[object, object]:
    """Give the first and the last moment of a year, quarter, month, day or row."""
    if not isinstance(labels, pd.DatetimeIndex):
        if text.isdecimal():
            return int(text), int(text)
        raise InputError(
            f"{option} has {quoted(text)}, but the rows have no dates; give row numbers from 1 to "
            f"{len(labels)}."
        )
    refusal = InputError(
        f"{option} has {quoted(text)}, which is not a date; write it like 2020, 2020Q1, 2020-03 "
        "or 2020-03-31."
    )
    if not re.fullmatch(r"\d{4}(-?Q\d|[-/]\d\d?([-/]\d\d?([T ][\d:.]+)?)?)?", text, re.IGNORECASE):
        raise refusal
    try:
        period = pd.Period(text)
        return period.start_time, period.end_time
    except ValueError as error:
        raise refusal from error
