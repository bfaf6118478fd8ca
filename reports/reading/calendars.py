"""Dates written as numbers, in one column (202403, 2024.25, Unix time) or in parts."""

import re

import numpy as np
import pandas as pd

from mixing.series import FloatArray
from reports.reading.dates import DAY_ZERO, MONTHS, TIME_TYPE, YEARS, Times, assembled, steps_of

HOUR, DAY, YEAR = 3_600, 86_400, 31_556_952
PARTS = {
    "year": ("year|yr|yy|yyyy|jahr|année|año|ann?o|jaar", YEARS.stop),
    "quarter": ("quarter|qtr|q|quartal|trimestre", 4),
    "month": ("month|mon|mo|mm|mn|monat|mois|m[eê]se?|maand", 12),
    "week": ("week|wk|woche|semaine|semana", 53),
    "day": ("day|dy|dd|tag|jour", 31),
    "day_of_year": ("doy|[jy]?day|day[ _]?of[ _]?year", 366),
    "hour": ("hour|hr|hh|hour[ _]?ending", 25),
    "minute": ("minute|min|mn|mm", 59),
    "second": ("second|sec|ss", 60),
}
"""The names of each part of a date, and its largest value."""

# Seasons such as DJF and DJ are dated by their second month.
_MONTH_WORDS = MONTHS | {"djfmamjjasondj"[i : i + n]: i + 1 for i in range(12) for n in (2, 3)}
_DAY_COUNTS = (10_000, 80_000)  # From 1927.
_UNIX_TIMES = (1e8, 5e9)  # From 1973, in seconds; each finer unit has a range of its own.
_DIGITS = "%Y%m%d%H%M%S"
_CLOCK_STEPS = (60, 300, 600, 900, 1800, HOUR, 4 * HOUR, DAY, 7 * DAY)
_FIRST_LOGGED = np.datetime64("2005")  # Counts near 10⁹ are more often a series in large units.
_NAMES = {part: re.compile(f"[#<]?({PARTS[part][0]})[>_]?", re.IGNORECASE) for part in PARTS}
_MOST = 0.6  # The share of steps that are the usual one, with room for weekends and holidays.


def dates_from_numbers(values: FloatArray, day_zero: str = DAY_ZERO) -> Times | None:
    """Read a column as dates, with NaT for a number that is none; or give None."""
    times = _from_digits(values)
    return _from_count(values, day_zero) if times is None else times


def is_calendar(values: FloatArray, *, may_count: bool) -> bool:
    """Whether numbers, or the first of them whatever faults follow, make a regular calendar.

    Unless they ``may_count``, it must be one that a series which merely rises could not make.
    """
    if not (values[0] >= YEARS.start or (values[0] > 1 and _is_month_point_year(values[0]))):
        return False
    for part in (values[:24], values):
        if len(part) < 3 or len(pd.unique(part)) < len(part):
            return False
        if is_regular(times := _from_digits(part)):
            is_plain = not (part % 1).any() and (part[0] < YEARS.stop or np.ptp(part) < len(part))
            if may_count or not is_plain:
                return True
        elif (times := _from_count(part, DAY_ZERO)) is not None and _fits(part, times, may_count):
            return True
    return False


def is_regular(times: Times | None) -> bool:
    """Whether distinct dates are mostly one day, month or year apart; months vary by 18%."""
    if times is None or len(steps := steps_of(times)) < max(2, len(times) - 1):
        return False
    return bool(np.mean(steps <= 1.2 * steps.min()) > _MOST)


def restates(values: FloatArray, times: Times, step: float) -> bool:
    """Whether numbers are these times again, to within a step in seconds or, as digits, a year."""
    seconds = (times - np.datetime64("1970")) / np.timedelta64(1, "s")
    if (abs(_seconds(values, DAY_ZERO) - seconds) <= max(step, DAY)).all():
        return True
    years = 1970 + seconds / YEAR
    return any((abs(values / 10**n - years) <= 1.01).all() for n in (0, 1, 2, 4, 6, 8, 10))


def is_named_for(part: str, label: str) -> bool:
    """Whether a column is named for one part of a date."""
    return _NAMES[part].fullmatch(label) is not None


def part_number(word: str, part: str) -> float:
    """Read "Mar", "M03", "Q3" or "W12" as one part of a date, or give NaN."""
    word = word.lower().rstrip(".")
    match = re.fullmatch(rf"(?:{part[0]}|{PARTS[part][0]}) ?(\d\d?)", word)
    if match and part in ("quarter", "month", "week"):
        return float(match[1])
    word = word[3:] if word[:3] in MONTHS and word[3:] in MONTHS else word  # DECJAN is January.
    return _MONTH_WORDS.get(word, np.nan) if part == "month" else np.nan


def _from_digits(values: FloatArray) -> Times | None:
    """Read 2024, 20241 (a quarter), 202403, 20240331 and so on to the second, or 3.2024."""
    if np.isin(values % 10, [1, 2, 3, 4]).all() and np.isin(values // 10, YEARS).all():
        return assembled({"year": values // 10, "quarter": values % 10})
    if _is_month_point_year(values).all():
        return assembled({"year": (10_000 * (values % 1)).round(), "month": values // 1})
    for n_more in range(0, 12, 2):
        years = values // 10**n_more
        is_possible = (years >= (1000 if n_more < 6 else 1900)) & (years < YEARS.stop)
        if is_possible.mean() > _MOST:
            if (values[is_possible] % 1).any():
                return None if n_more else _from_fractional_years(values)
            digits = np.where(is_possible, values, 0).astype(np.int64).astype(str)
            times = pd.to_datetime(digits, format=_DIGITS[: n_more + 2], errors="coerce")
            return times.to_numpy(TIME_TYPE) if times.notna().mean() > _MOST else None
    return None


def _is_month_point_year(values: FloatArray) -> np.ndarray:
    years = np.round(10_000 * (values % 1), 6)
    return (values >= 1) & (values < 13) & (years >= 1900) & (years < 2100) & (years % 1 == 0)


def _from_fractional_years(values: FloatArray) -> Times | None:
    """Read 1960.1 to 1960.4 as quarters, 1871.01 to 1871.12 as months, and 1969.083 as R does."""
    years, fraction = np.divmod(values, 1)
    for months, tolerance in [
        (30 * fraction - 3, 1e-2),
        (100 * fraction - 1, 1e-2),
        (12 * fraction, 0.07),
        (12 * fraction - 0.5, 0.15),  # The middle of each month, whose lengths differ.
    ]:
        whole = months.round()
        if ((abs(months - whole) < tolerance) & (whole >= 0) & (whole < 12)).all():
            return assembled({"year": years, "month": whole + 1})
    return None


def _seconds(values: FloatArray, day_zero: str) -> FloatArray:
    """Give each count as seconds since 1970, in the unit that its size shows, or else NaN."""
    start = np.datetime64(day_zero, "s").astype(float)
    is_days = (_DAY_COUNTS[0] <= values) & (values <= _DAY_COUNTS[1])
    seconds = (start + DAY * np.where(is_days, values, np.nan)).round()
    for unix in (values, values / 1e3, values / 1e6, values / 1e9):
        seconds = np.where((_UNIX_TIMES[0] <= unix) & (unix <= _UNIX_TIMES[1]), unix, seconds)
    return seconds


def _from_count(values: FloatArray, day_zero: str) -> Times | None:
    seconds = _seconds(values, day_zero)
    return (1e6 * seconds).round().astype(TIME_TYPE) if np.isnan(seconds).mean() < 0.1 else None


def _fits(counts: FloatArray, times: Times, may_count: bool) -> bool:
    """Any smooth series is a regular count of days, so a count must fit a calendar exactly."""
    dates, steps, is_unix = pd.DatetimeIndex(times), steps_of(times), counts[0] > _DAY_COUNTS[1]
    if is_regular(times):
        if dates.is_normalized and (dates.day.nunique() == 1 or dates.is_month_end.all()):
            return True
        if steps.min() in _CLOCK_STEPS and np.mean(steps == steps.min()) > _MOST:
            return may_count or (is_unix and bool((dates.second == 0).all()))
    # A logger's clock need not be even, but it only rises, and by under an hour as a rule.
    is_rising = len(times) >= 10 and dates.is_monotonic_increasing and times[0] >= _FIRST_LOGGED
    return bool(may_count and is_rising and len(steps) and np.median(steps) < HOUR)
