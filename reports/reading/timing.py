"""Find the columns that give the time, restate it, or merely number the rows."""

import re
from contextlib import suppress
from itertools import chain
from typing import TypeAlias

import numpy as np
import pandas as pd

from mixing.series import FloatArray, InputError
from reports.reading import calendars
from reports.reading.calendars import DAY, PARTS, dates_from_numbers, is_calendar, is_named_for
from reports.reading.cells import is_time_name, text_of
from reports.reading.columns import (
    UNNAMED,
    Sheet,
    arrays_of,
    dates_in,
    listing,
    numbers_in,
    place,
    shown,
)
from reports.reading.dates import (
    CLOCK,
    YEARS,
    Times,
    assembled,
    parse_clocks,
    parse_dates,
    periods_of,
    steps_of,
)
from reports.reading.options import NONE, Options, keyword
from reports.wording import counted, position_of, quoted

Timing: TypeAlias = tuple[np.ndarray, list[str]]
"""The date of each row, or else a number that ranks it, and the columns that this came from."""

_COUNTER = re.compile(
    r"unnamed: .*|rownames|rows?|row[ _.]?(names|id|number)|index|idx|id|obs|no\.?|nr|#"
    r"|t|step|sec(onds)?|elapsed.*|[wmq]date|\.\.\.1",
    re.IGNORECASE,
)
_HINT = re.compile(r"(?i:(?<![a-z])(time|dat[eu]|year|period|when|created|(at|ts|dt)$))|Time|Date")
_BESIDE_A_YEAR = [("month", "day"), ("month",), ("day_of_year",), ("quarter",), ("week",)]
_WHOLE_YEAR = ["M13", "Q05", "S03", "Annual", "annual", "Year", "Total"]
_SAMPLE = 200  # Cells that are tried before a whole column is.


def find_time(sheet: Sheet, options: Options, notes: list[str]) -> Timing | None:
    """Give the time of each row, if any column holds it."""
    frame = sheet.frame
    if options.time_column == NONE:
        with suppress(InputError):  # Times that repeat cannot order the rows, but are no series.
            if (timing := _detect(sheet, options)) and not pd.Index(timing[0]).is_unique:
                notes.append(f"Kept the rows in file order, and left out {listing(timing[1])}.")
                return np.arange(len(frame)), timing[1]
        return None
    if options.time_column is not None:
        return _chosen(sheet, options.time_column, options)
    if not (timing := _detect(sheet, options)):
        if unread := listing(filter(is_time_name, frame)):
            notes.append(f"Could not read {unread} as dates, so the rows stay in file order.")
        for label in [label for label in numbers_in(frame) if label not in sheet.levels][:1]:
            if is_calendar(frame[label].to_numpy(), may_count=True):
                notes.append(
                    f"Kept {quoted(label)} as a series, since its name does not suggest a time; "
                    f"give {keyword(time_column=label)} if it is one."
                )
    elif numbers := [c for c in timing[1] if frame[c].dtype == float and c not in sheet.levels]:
        notes.append(f"Took the time from {listing(timing[1])}; `time_column=` overrules that.")
        if (counts := frame[numbers[0]]).max() > 100 * counts.min() > 1e10:
            change = place(frame, np.argmax(abs(np.log10(counts / counts.iloc[0])) > 2))
            notes.append(f"The unit of the timestamps changes in {change}; read each in its own.")
    return timing


def continues(frame: pd.DataFrame, n_above: int, options: Options) -> bool:
    """Whether the rows from ``n_above`` on carry on the time of those before, at the same pace."""
    label = next(iter(numbers_in(frame)), "")
    if timing := _detect(Sheet(frame), options):
        times = np.where(pd.isna(timing[0]), np.nan, timing[0].astype(float))
    elif not (label and _is_counter(label, times := frame[label].to_numpy(), frame)):
        return False
    above, below = np.split(times, [n_above])
    paces = [np.median(steps) for part in (above, below) if len(steps := np.diff(np.unique(part)))]
    is_apart = n_above and (above.max() < below.min() or above.min() > below.max())
    return bool(is_apart and (not paces or max(paces) < 2.5 * min(paces)))


def one_frequency(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Of rows at several frequencies, such as years and then quarters, keep the commonest."""
    dates = _main_dates(frame)
    has_years = any(is_named_for("year", c) and not frame[c].is_unique for c in frame)
    for position, label in enumerate(frame):
        if label == dates and frame[label].dtype == object:
            periods = periods_of(frame[label].to_numpy())
        elif has_years and label.lower() in ("period", "quarter", "month"):
            is_year = frame[label].isin(_WHOLE_YEAR if dates else [*_WHOLE_YEAR, "", np.nan])
            periods = np.where(is_year, "year", label.lower())
        elif position < 3 and _may_be_time(label) and frame[label].dtype == float:
            years, months = np.divmod(cells := frame[label].to_numpy(), 100)
            if not (YEARS.start <= cells[0] and np.isin(months[cells > 9999], range(1, 14)).all()):
                continue
            if not np.isin(np.where(cells > 9999, years, cells), YEARS).all():
                continue
            periods = np.where((cells <= 9999) | (months == 13), "year", "month")  # 13: the total.
        else:
            continue
        if len(counts := pd.Series(periods[periods != ""]).value_counts()) > 1:
            row = np.argmax(is_other := np.isin(periods, counts.index[1:]))
            notes.append(
                f"The rows have mixed frequencies; kept those for each {counts.index[0]} and "
                f"skipped {counted(is_other.sum(), 'other')}, from "
                f"{quoted(text_of(frame[label].iloc[row]))} in {place(frame, row)}."
            )
            return frame[~is_other]
    return frame


def is_redundant(label: str, values: FloatArray, frame: pd.DataFrame, times: Times | None) -> bool:
    """Whether a column of numbers that does not give the time is no series either."""
    is_named = is_time_name(label)
    if _is_counter(label, values, frame):
        return True
    if times is None:  # Whatever its name, it is a series unless it mostly counts on.
        return is_named and (_counts_on(values) or dates_from_numbers(values) is not None)
    for part in (part for part in PARTS if is_named_for(part, label)):  # As year beside date.
        dates = pd.DatetimeIndex(times)
        own = dates.isocalendar().week if part == "week" else getattr(dates, part)
        is_fixed = part in ("hour", "minute") and len(set(values)) == 1
        if is_fixed or np.array_equal(own.to_numpy(float, na_value=np.nan), values):
            return True
    is_near = values[0] >= YEARS.start and calendars.restates(values[:1], times[:1], 400 * DAY)
    if not (is_named or is_near) or not len(steps := steps_of(times)):
        return False
    rises = np.diff(values[np.argsort(times, stable=True)])
    if is_named and (rises > 0).all():
        return True
    is_ordered = (rises >= 0).all() or values[0] > 1e8
    return bool(is_ordered and calendars.restates(values, times, 1.2 * np.median(steps)))


def _counts_on(values: FloatArray) -> bool:
    steps = np.diff(values, append=values[-1])
    return bool(max(np.mean(steps >= 0), np.mean(steps <= 0)) > 0.7)


def _is_counter(label: str, values: FloatArray, frame: pd.DataFrame) -> bool:
    """Whether a column numbers the rows. Under any other name a straight line is a series."""
    is_named = bool(_COUNTER.fullmatch(label))
    if not (is_named or label == frame.columns[0]) or min(frame.shape) < 2:
        return False
    steps = np.diff(values)
    is_straight = bool(steps[0]) and np.allclose(steps, steps[0], rtol=1e-6, atol=0)
    if not is_named or all(other.startswith(UNNAMED) for other in frame):
        is_unnamed_first = is_named and label == frame.columns[0] and len(steps) > 9
        return is_straight and (is_unnamed_first or (values[0] in (0, 1) and steps[0] == 1))
    # Row labels may have gaps, any order, or several runs.
    is_label = label.startswith((UNNAMED, "rownames")) and (values.round() == values).all()
    return is_straight or bool(is_label and (pd.Index(values).is_unique or np.median(steps) == 1))


def _chosen(sheet: Sheet, name: str, options: Options) -> Timing:
    frame = sheet.frame
    label = frame.columns[position_of(name, list(map(shown, frame)), "`time_column=`")]
    if (parts := _from_parts(frame) or _from_cycle(frame)) and parts[1][0] == label:
        return parts
    if timing := _from_column(label, sheet, options):
        return timing
    if frame[label].dtype != float or frame[label].hasnans:
        raise InputError(
            f"Column {quoted(shown(label))} holds neither dates nor a number in every row; name "
            'another with `time_column=`, or give `time_column="none"` if the rows are in order.'
        )
    return frame[label].to_numpy(), [label]


def _detect(sheet: Sheet, options: Options) -> Timing | None:
    """Try dates, then their parts, then numbers that are named or regular, then a counter."""
    frame = sheet.frame
    if dates := _main_dates(frame):
        return _from_column(dates, sheet, options)
    if timing := _from_parts(frame) or _from_cycle(frame):
        return timing
    numbers = arrays_of(frame)
    named = list(filter(is_time_name, numbers))
    regular = (c for c, own in numbers.items() if is_calendar(own, may_count=_may_be_time(c)))
    for label in chain(named, regular):
        if timing := _from_column(label, sheet, options):
            return timing
    for label in filter(_may_be_time, numbers):
        if label in named or YEARS.start < numbers[label][0] < YEARS.stop:
            steps = np.diff(numbers[label]) * np.sign(numbers[label][-1] - numbers[label][0])
            # Decimal years that are not months still rank the rows.
            is_even = len(steps) > 9 and np.quantile(steps, 0.7) < min(1, 1.5 * steps.min())
            if (steps > 0).all() and (label in named or is_even):
                return numbers[label], [label]
            is_stepped = set(steps) == {0, steps.max(initial=0)}
            if label == frame.columns[0] and _is_nameless(label) and is_stepped:
                return _from_column(label, sheet, options)  # Years, with several rows for each.
    return None


def _is_nameless(label: str) -> bool:
    return label.isdecimal() or _COUNTER.fullmatch(label) is not None


def _may_be_time(label: str) -> bool:
    return bool(_is_nameless(label) or is_time_name(label) or _HINT.search(label))


def _main_dates(frame: pd.DataFrame) -> str | None:
    """Choose among columns of dates; a clock time such as 18.00.00 has the form of a date too."""

    def likeness(label: str) -> tuple[bool, int, bool]:
        is_clock = _is_clock(frame[label]) and "dat" not in label.lower()
        return not is_clock, frame[label].iloc[:_SAMPLE].nunique(), is_time_name(label)

    return max(dates_in(frame), key=likeness, default=None)


def _is_clock(column: pd.Series) -> bool:
    return column.dtype == object and all(map(CLOCK.fullmatch, column.iloc[:_SAMPLE]))


def _from_column(label: str, sheet: Sheet, options: Options) -> Timing | None:
    cells = sheet.frame[label].to_numpy()
    if cells.dtype == object:
        times = parse_dates(cells, options.day_first)
        is_dated = not np.isnat(times).all() or label in dates_in(sheet.frame)
        return _with_clock(times, [label], sheet.frame) if is_dated else None
    dates = dates_from_numbers(cells, sheet.day_zero) if cells.dtype == float else cells
    return None if dates is None else _with_clock(dates, [label], sheet.frame)


def _from_parts(frame: pd.DataFrame) -> Timing | None:
    """Build dates from named columns, such as year and quarter, or year, month, day and hour."""
    if not (year := _part("year", frame, [])) or 100 < np.nanmax(year[0]) < 1000:
        return None
    # Where each year stands once, a day or a quarter is a finding about it, and so a series.
    for layout in _BESIDE_A_YEAR[: 2 if pd.Index(year[0]).is_unique else None]:
        found = {part: own for part in layout if (own := _part(part, frame, year[1]))}
        if len(found) == len(layout):
            times = assembled({"year": year[0]} | {part: own[0] for part, own in found.items()})
            return _with_clock(times, year[1] + [own[1][0] for own in found.values()], frame)
    return None


def _from_cycle(frame: pd.DataFrame) -> Timing | None:
    """Find years beside parts that no name marks, by the regular calendar that they make."""
    labels = numbers_in(frame)[:7]
    start = next((i for i, c in enumerate(labels[:3]) if frame[c].iloc[0] in YEARS), len(labels))
    labels = labels[start : start + 5]
    if len(labels) < 2 or not re.fullmatch(rf"({UNNAMED})?\d+|period", labels[1], re.IGNORECASE):
        return None
    for layout in [("quarter",), ("month",), ("month", "day"), ("week",), ("day_of_year",)]:
        parts = ["year", *layout, *(["hour", "minute"] if "day" in layout[-1] else [])]
        timing = _from_parts(frame[labels[: len(parts)]].set_axis(parts[: len(labels)], axis=1))
        if timing and len(timing[1]) > len(layout) and calendars.is_regular(timing[0]):
            index, steps = pd.Index(timing[0]), steps_of(timing[0])
            is_ordered = index.is_monotonic_increasing or index.is_monotonic_decreasing
            # Days 1 to 31 of each year would pass for weeks, with a long gap after them.
            if is_ordered and ("day" in layout or steps.mean() < 1.4 * steps.min()):
                return timing[0], labels[: len(timing[1])]
    return None


def _with_clock(times: Times, used: list[str], frame: pd.DataFrame) -> Timing:
    """Add to days a column of clock times or, where they repeat, hours, minutes and seconds."""
    if pd.DatetimeIndex(times[:_SAMPLE]).dropna().is_normalized:
        for label, dtype in frame.dtypes.drop(used).items():
            is_digits = dtype.kind == "f" and label.strip("<>").lower() == "time"  # 930 or 93000.
            if is_digits and (last := frame[label].max()) > 99 and not pd.Index(times).is_unique:
                digits = (frame[label] * (100 if last <= 2400 else 1)).map("{:06.0f}".format)
                return times + parse_clocks(digits.to_numpy()), [*used, label]
            if dtype.kind == "O" and _is_clock(frame[label]):
                return times + parse_clocks(frame[label].to_numpy()), [*used, label]
    for part in ("hour", "minute", "second"):
        if not (found := _part(part, frame, used)) or pd.Index(times).is_unique:
            break
        times, used = times + found[0].astype(f"timedelta64[{part[0]}]"), used + found[1]
    return times, used


def _part(part: str, frame: pd.DataFrame, used: list[str]) -> Timing | None:
    """Find the column that holds one part of a date, by its name or words, and give its numbers."""
    firsts = filter(_is_nameless, frame.columns[:3] if part == "year" else [])
    unnamed = [label for label in firsts if frame[label].iloc[0] in YEARS]
    for label, dtype in frame.dtypes.drop(used).items():
        if dtype.kind == "O" and not np.isnan(calendars.part_number(frame[label].iloc[0], part)):
            words, distinct = pd.factorize(frame[label])
            if len(distinct) < 4 and label.lower() not in (part, "period"):
                continue  # M1 and M2 are more often series.
            values = np.array([calendars.part_number(word, part) for word in distinct])[words]
        elif dtype.kind == "f" and (is_named_for(part, label) or label in unnamed):
            # A year is often written on its first row alone.
            values = (frame[label].ffill() if part == "year" else frame[label]).to_numpy()
        else:
            continue
        if (fits := np.isin(values, range(PARTS[part][1] + 1))).mean() > 0.9:
            return np.where(fits, values, np.nan), [label]  # The others are refused by name.
    return None
