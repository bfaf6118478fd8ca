"""Bring each layout to one row for each time and one column for each series."""

import re
from itertools import compress

import numpy as np
import pandas as pd

from mixing.series import FloatArray, InputError
from reports.reading.calendars import is_regular, part_number
from reports.reading.cells import is_time_name, name_from, text_of
from reports.reading.columns import (
    UNNAMED,
    Sheet,
    arrays_of,
    dates_in,
    fault,
    listing,
    numbers_in,
    place,
    shown,
    words_in,
)
from reports.reading.dates import MONTHS, WEEKDAY, YEARS, Times, parse_dates, periods_of, steps_of
from reports.reading.limits import check_shape
from reports.reading.options import Options, keyword
from reports.reading.timing import Timing, find_time, is_redundant, one_frequency
from reports.wording import counted, position_of, quoted

_PERIOD_WORD = re.compile(
    rf"(?i){WEEKDAY}|\w+[td]ag|\w{{3,}}di|winter|spring|summer|autumn|fall|wet|dry|monsoon|djf|mam"
    r"|jja|son|morning|afternoon|evening|night|[ap]m|[hsq]|day|week|quarter|half|st|nd|rd|th|to"
    rf"|i+|iv|{'|'.join(MONTHS)}"
)
_PERIOD_NAME = re.compile(
    r"(?i)(day|hour|week|month|season|period|time|quarter|year|shift|saison|zeit|jour)s?(?![a-z])"
)
_STEP_NAME = re.compile(r"(?i)t|time|(time)?_?step|iter(ation)?|epoch")
_CLOSING_NAME = re.compile(r"(?i)(?<![a-z])(clos|end)")
_IDENTIFIER = re.compile(
    r"(?i)id|code|key|firm|unit|store|item|group|series|country|state|sym|tick|var"
)
_CLOCK_MONTHS = (3, 4, 9, 10, 11)  # Clocks go back at night in these, in either hemisphere.
_DATED_SHARE = 0.7  # Of the columns; the rest may be codes, totals or averages.
_LONG_REPEATS = 1.3  # Rows for each date, below which repeated dates are a mistake.


def arrange(sheet: Sheet, options: Options, notes: list[str], *, allow_text: bool) -> pd.DataFrame:
    """Give the series, oldest row first, indexed by their dates if they have any."""
    frame = sheet.frame
    if options.time_column is None:
        _check_one_calendar(frame.drop(columns=list(sheet.levels)))
    empty = [c for c, values in arrays_of(frame).items() if _is_empty(values)]
    frame = frame.drop(columns=[label for label in empty if label.startswith(UNNAMED)])
    if options.time_column is None:
        frame = _turned(frame, options, notes)
    frame = one_frequency(frame, notes)
    timing = find_time(sheet._replace(frame=frame), options, notes)
    times, used = timing or (options.time_column is None and _repeated_steps(frame)) or (None, [])
    dates = times if times is not None and times.dtype.kind == "M" else None
    if dates is not None and np.isnat(dates).any():
        is_dated = _are_dated(frame, dates, [*used, *sheet.levels], notes)
        frame, times, dates = frame[is_dated], dates[is_dated], dates[is_dated]
    numbers = {label: values for label, values in arrays_of(frame).items() if label not in used}
    redundant = [
        c for c in numbers if c in sheet.levels or is_redundant(c, numbers[c], frame, dates)
    ]
    keys = [] if times is None else _series_keys(frame.drop(columns=used), times)
    if names := listing(label for label in redundant if label not in [*sheet.levels, *keys]):
        notes.append(f"Left out what only numbers the rows or restates their time: {names}.")
    series = frame[[label for label in numbers if label not in redundant and label not in keys]]
    if all(_is_empty(numbers[label]) for label in series):
        raise InputError("The input has no column of numbers besides the time; give some series.")
    if times is not None and keys:
        series = _pivoted(series, times, frame[keys], options.value, notes)
        return series.reset_index(drop=True) if dates is None else series
    if dates is not None and (months := _grid_months(series, dates, used, options, notes)):
        return _unrolled(series, dates, months, options.value or "value", notes)

    if texts := [c for c in frame.columns.drop([*used, *numbers]) if c not in sheet.levels]:
        if not allow_text:
            raise fault(frame[texts[0]], 0, "which is no number; drop that column")
        if not used and options.time_column is None and texts[0] == frame.columns[0]:
            _check_not_across(series, frame[texts[0]])
        notes.append(f"Left out what is text or a further date, not numbers: {listing(texts)}.")
    if options.value is not None:
        raise InputError(
            "`value=` is for a long table, whose dates repeat, and this is not one; choose series "
            "with `columns=`."
        )
    series = series if times is None else _in_time_order(series, times, notes)
    return series.reset_index(drop=True) if dates is None else series


def _is_empty(values: FloatArray) -> bool:
    return bool(np.isnan(values[0]) and np.isnan(values).all())


def _check_one_calendar(frame: pd.DataFrame) -> None:
    """Refuse tables side by side whose rows differ in date."""
    is_number = [True, *(dtype.kind == "f" for dtype in frame.dtypes), False]
    dated = [frame.columns.get_loc(c) for c in dates_in(frame)]
    starts = [i for i in dated if is_number[i] and is_number[i + 2]]
    starts = [i for i in starts if frame.iloc[:200, i].nunique() > 1]
    is_closing = [bool(_CLOSING_NAME.search(frame.columns[i])) for i in starts]
    for other, closes in zip(starts[1:], is_closing[1:], strict=True):
        if closes <= is_closing[0] and not frame.iloc[:, other].equals(frame.iloc[:, starts[0]]):
            raise InputError(
                f"The dates in column {other + 1} differ from those in column {starts[0] + 1}, as "
                "in tables side by side; merge the tables on one column of dates or, if one of "
                "these dates every series, name it with `time_column=`."
            )


def _check_not_across(series: pd.DataFrame, names: pd.Series) -> None:
    """Refuse named rows under many columns that are only numbered, as forecasting contests use."""
    is_numbered = all(re.fullmatch(r"([A-Za-z]_?)?\d*", shown(label)) for label in series)
    is_wide = series.shape[1] > len(series) or series.iloc[:, -1].isna().mean() > 0.5
    if is_numbered and is_wide and series.shape[1] > 12 and not is_time_name(names.name):
        raise InputError(
            f"The rows have names, such as {quoted(names.iloc[0])}, and the columns only numbers, "
            "so each row may be a series; if so, save the table with one column for each series, "
            'and if each row is a time point, give `time_column="none"`.'
        )


def _are_dated(frame: pd.DataFrame, times: Times, used: list[str], notes: list[str]) -> np.ndarray:
    """Flag the rows with a date. One without is refused, unless it has no value either."""
    is_undated, values = np.isnat(times), frame[[c for c in numbers_in(frame) if c not in used]]
    if (is_wrong := is_undated & (values.notna().any(axis=1) | is_undated.all())).any():
        cause = "which is not a date like the rest; correct or remove it"
        raise fault(frame[used[0]], np.argmax(is_wrong), cause)
    count, start = counted(is_undated.sum(), frame.index.name), place(frame, is_undated.argmax())
    notes.append(f"Skipped {count} with neither a date nor a value, from {start}.")
    return ~is_undated


def _in_time_order(series: pd.DataFrame, times: np.ndarray, notes: list[str]) -> pd.DataFrame:
    ordered = series.set_axis(pd.Index(times))
    if not (times[1:] > times[:-1]).all():
        _check_unique(ordered.index, series)
        was = "newest first" if ordered.index.is_monotonic_decreasing else "out of order"
        notes.append(f"The rows were {was}, and were put in time order.")
        ordered = ordered.sort_index()
    if times.dtype.kind == "M" and len(times) > 12:
        ends = ordered.index[:6].to_numpy(), ordered.index[-6:].to_numpy()
        steps = [pd.Timedelta(seconds=np.median(steps_of(end))) for end in ends]
        if max(steps) > 2.5 * min(steps) and all(map(is_regular, ends)):
            early, late = (re.sub("^0 days | 00:00:00", "", str(step)) for step in steps)
            notes.append(
                f"The rows may have mixed frequencies: the first are {early} apart and the last "
                f"{late}. All were kept."
            )
    return ordered


def _check_unique(keys: pd.Index, frame: pd.DataFrame) -> None:
    """Refuse a repeated time, and advise file order only where that is the order in time."""
    if not (is_repeat := keys.duplicated()).any():
        return
    later, times = int(np.argmax(is_repeat)), keys.get_level_values(0)
    is_intraday = isinstance(times, pd.DatetimeIndex) and not times.is_normalized
    message, in_order, repeats = "is a duplicate, in {}; remove one", times, times[is_repeat]
    if is_intraday and all(t.month in _CLOCK_MONTHS and not 3 < t.hour < 23 for t in repeats):
        message = "repeats at a clock change, in {}; write the times in UTC or with their offset"
        in_order = times[~is_repeat]
    elif len(repeats) > 1 and times[later] != times[later - 1]:
        message = "comes again, as in a second table or frequency, in {}; keep one of them"
    if is_intraday and keys.nlevels == 1 and in_order.is_monotonic_increasing:
        message += ', or give `time_column="none"` if each row is an observation of its own'
    places = f"{place(frame, np.argmax(keys == keys[later]))} and {place(frame, later)}"
    raise InputError(f"The date {text_of(times[later])} {message.format(places)}.")


def _repeated_steps(frame: pd.DataFrame) -> Timing | None:
    """Find the count of steps in a long table without dates, where each series repeats it."""
    for label in filter(_STEP_NAME.fullmatch, numbers_in(frame)):
        keys = _series_keys(frame.drop(columns=label), steps := frame[label].to_numpy())
        if keys and not (_PERIOD_NAME.search(keys[0]) or frame.duplicated([label, *keys]).any()):
            return steps, [label]
    return None


def _series_keys(frame: pd.DataFrame, times: Times) -> list[str]:
    """In a long table, give the columns that say which series a row belongs to."""
    if (times[1:] > times[:-1]).all() or len(times) < _LONG_REPEATS * len(pd.unique(times)):
        return []
    counts, n_per_date = frame.nunique(dropna=False), pd.Series(times).value_counts().max()
    words = [c for c in words_in(frame) if 1 < counts[c] <= len(times) / _LONG_REPEATS]
    for label in words + [label for label in numbers_in(frame) if counts[label] == n_per_date]:
        if pd.MultiIndex.from_arrays([times, frame[label]]).is_unique:
            return [label]
    return words


def _are_periods(key: pd.Series, times: Times) -> bool:
    """Whether the names in a long table are rather the days, hours or seasons within each date."""
    if _PERIOD_NAME.search(key.name):
        return True
    if key.name == "id" or (_IDENTIFIER.search(key.name) and re.search(r"\d", str(key.iloc[0]))):
        return False
    if key.dtype == float:  # Small even numbers that count within one date, or through a calendar.
        steps = np.diff(np.unique(key))
        is_within = times[0] == times[1] or key.nunique() in (12, 24, 52, 53, 365, 366)
        return bool(is_within and key.max() <= 2400 and np.median(steps) == steps.min())
    words = (re.findall(r"[^\W\d]+|\d{5}", name) for name in key.unique())
    return bool(np.mean([all(map(_PERIOD_WORD.fullmatch, own)) for own in words]) > 0.7)


def _pivoted(
    series: pd.DataFrame, times: Times, keys: pd.DataFrame, value: str | None, notes: list[str]
) -> pd.DataFrame:
    labels, by = list(series.dropna(axis=1, how="all")), listing(keys)
    if sum(label.lower() in MONTHS for label in labels) >= 12:
        raise InputError(f"The table has a year × month grid for each {by}; keep one of them.")
    for label, key in keys.items():
        if _are_periods(key, times):
            raise InputError(
                f"Column {quoted(shown(label))} seems to divide each date into shorter periods, "
                f"such as {quoted(text_of(key.iloc[0]))}, and not to name series; write the whole "
                "time in one column or, if it does name series, call that column 'id'."
            )
    if value is None and len(labels) > 1:
        raise InputError(
            f"The table is in long format, with a row for each date and {by}; choose which of "
            f"{listing(labels)} to read with `value=`."
        )
    chosen = labels[0 if value is None else position_of(value, [*map(shown, labels)], "`value=`")]
    names = list(map(name_from, keys.to_numpy()))
    _check_unique(index := pd.MultiIndex.from_arrays([times, names]), series)
    check_shape(*index.levshape)
    notes.append(
        f"The table is in long format; made a series of {listing([chosen])} for each {by}."
    )
    return series[chosen].set_axis(index).unstack()[list(dict.fromkeys(names))]


def _turned(frame: pd.DataFrame, options: Options, notes: list[str]) -> pd.DataFrame:
    """Transpose a table whose column names are dates; leave any other as it is."""
    numbers = numbers_in(frame)
    dated = [] if dates_in(frame) else list(compress(numbers, periods_of(numbers)))
    if len(dated) < max(3, _DATED_SHARE * len(numbers)):
        return frame
    others = frame.drop(columns=dated)
    years = pd.DatetimeIndex(parse_dates(dated, options.day_first)).dropna().year
    if find_time(Sheet(others), options, []) or not years.isin(YEARS).all():
        return frame
    labels = words_in(others) or [c for c in others if not c.startswith(UNNAMED)][:1]
    if not labels and len(frame) > len(dated):
        raise InputError(
            "The columns are named like dates but the rows have no names, so time could run down "
            'or across; give `time_column="none"` if each column is a series, or else add a '
            "column that names each row."
        )
    labels = [c for c in labels if frame[c].is_unique][:1] or [
        c for c in labels if frame[c].nunique() > 1
    ]
    names = [name_from(row) or str(i) for i, row in enumerate(frame[labels].to_numpy())]
    if (is_repeat := pd.Index(names).duplicated()).any():
        raise fault(frame[labels[0]], is_repeat.argmax(), "which is a duplicate name; rename it")
    notes.append("Time runs across the columns, so each row was read as a series.")
    check_shape(len(dated), len(names))
    places = pd.Index(frame.columns.get_indexer(dated) + 1, name="column")
    turned = pd.DataFrame(frame[dated].to_numpy().T, places, names)
    turned.insert(0, f"{UNNAMED}date", pd.Series(dated, places, object))
    return turned


def _grid_months(
    series: pd.DataFrame, times: Times, used: list[str], options: Options, notes: list[str]
) -> dict[int, str]:
    """Give the column of each month in a year × month or year × quarter grid; else nothing."""
    starts, labels = pd.DatetimeIndex(times[:12]), list(series)
    days = [re.sub(r"(?i)^(day|d)?[ _]?0?", "", label) for label in labels]
    if len(used) > 1 and starts.is_month_start.all() and days == list(map(str, range(1, 32))):
        raise InputError("The table is a month × day grid; save it with one row for each day.")
    if not (starts.is_normalized and starts.is_year_start.all() and pd.Index(times).is_unique):
        return {}
    are_twelve = 12 <= len(labels) <= 13  # Perhaps with their total.
    if options.time_column and not options.value and all(shown(c).isdecimal() for c in labels):
        return {}
    words = {label: "m" * (are_twelve and label.isdecimal()) + label for label in labels}
    for part, step in [("month", 1), ("quarter", 3)]:
        found = {part_number(word, part): label for label, word in reversed(words.items())}
        months = {m: found[n] for n, m in enumerate(range(1, 13, step), 1) if n in found}
        if len(months) * step == 12 and len(labels) < 2 * len(months):
            if labels.index(months[1]) == labels.index(months[13 - step]) + 1:
                raise InputError(
                    f"The grid starts with {quoted(labels[0])}, so each row may span two calendar "
                    f"years; save it with one row for each {part}."
                )
            return months
    if are_twelve and options.value is not None:
        return dict(enumerate(labels[:12], 1))
    if are_twelve and not options.time_column:
        advice = f"Years beside {len(labels)} columns could be a year × month grid; give "
        advice += '`value="value"` for one monthly series'
        if labels[0].startswith(UNNAMED):
            annual = keyword(time_column=shown(used[0]))
            raise InputError(f"{advice}, or {annual} for {len(labels)} annual ones.")
        notes.append(f"{advice} if the columns are months.")
    return {}


def _unrolled(
    series: pd.DataFrame, years: Times, months: dict[int, str], name: str, notes: list[str]
) -> pd.DataFrame:
    others = listing(label for label in series if label not in months.values())
    notes.append(
        f"The table is a year × {'month' if len(months) == 12 else 'quarter'} grid, and was read "
        f"as one series{others and ' without ' + others}."
    )
    starts = years.astype("datetime64[M]")[:, None] + np.array(list(months)) - 1
    values = series[list(months.values())].to_numpy().ravel()
    return pd.DataFrame({name: values}, starts.ravel().astype(years.dtype)).sort_index()
