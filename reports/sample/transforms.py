"""What can be done to one series. No difference reaches across a gap."""

from collections.abc import Sequence

import numpy as np

from mixing.series import FloatArray
from reports.sample.timeline import Timeline

LOG, DIFF, GROWTH = "log", "diff", "growth"
FRED_OPERATIONS = {
    1: (),
    2: (DIFF,),
    3: (DIFF, DIFF),
    4: (LOG,),
    5: (LOG, DIFF),
    6: (LOG, DIFF, DIFF),
    7: (GROWTH, DIFF),
}
"""What each of FRED's transformation codes does to a series, in order."""

_SEASONAL = "difference at lag "
_ROUNDING = 5e-14  # Relative error of numbers saved with 15 digits and then differenced twice.
_WORDS = {
    (DIFF,): "difference",
    (DIFF, DIFF): "second difference",
    (LOG,): "log",
    (LOG, DIFF): "log-difference",
    (LOG, DIFF, DIFF): "second log-difference",
    (LOG, DIFF, DIFF, DIFF): "third log-difference",
    (GROWTH, DIFF): "difference of the growth rate",
}


def seasonal_difference(period: int) -> str:
    """Name the operation that subtracts the value one season earlier."""
    return f"{_SEASONAL}{period}"


def transformed(values: FloatArray, operations: Sequence[str], timeline: Timeline) -> FloatArray:
    """Apply operations in order, with NaN where a value cannot be computed."""
    with np.errstate(all="ignore"):
        for operation in operations:
            if operation == LOG:
                values = np.log(values)
            elif operation == GROWTH:
                values = values / _lagged(values, timeline, 1) - 1
            else:
                values = values - _lagged(values, timeline, _lag_of(operation))
            values[np.isinf(values)] = np.nan
    return values


def _lag_of(operation: str) -> int:
    return 1 if operation in (DIFF, GROWTH) else int(operation.removeprefix(_SEASONAL))


def _lagged(values: FloatArray, timeline: Timeline, lag: int) -> FloatArray:
    lagged = np.full(len(values), np.nan)
    is_joined = timeline.stretches[lag:] == timeline.stretches[:-lag]
    lagged[lag:] = np.where(is_joined, values[:-lag], np.nan)
    return lagged


def undone(
    value: float,
    raw: FloatArray,
    operations: Sequence[str],
    timeline: Timeline,
    row: int,
    ahead: int,
) -> float | None:
    """Give the raw value ``ahead`` rows after ``row`` that would be transformed into ``value``.

    None if that depends on rows after ``row``, or on a missing one.
    """
    with np.errstate(all="ignore"):
        for count, operation in reversed(list(enumerate(operations))):
            if operation == LOG:
                value = float(np.exp(value))
                continue
            base = row + ahead - _lag_of(operation)
            if not (0 <= base <= row and timeline.stretches[base] == timeline.stretches[row]):
                return None
            earlier = float(transformed(raw, operations[:count], timeline)[base])
            value = earlier * (1 + value) if operation == GROWTH else earlier + value
    return None if np.isnan(value) else value


def rounding_error(raw: FloatArray, operations: Sequence[str]) -> float:
    """Give the variation that rounding alone could leave in a transformed series."""
    size = float(np.fmax.reduce(abs(raw), initial=0.0))
    if LOG in operations or GROWTH in operations:
        size = 1 + abs(np.log(size or 1.0))
    return _ROUNDING * size


def in_words(operations: Sequence[str], seasons: Sequence[int] = ()) -> str:
    """Say what was done to a series.

    >>> in_words(["log", "diff"], [12])
    'log-difference, then fixed season of 12 removed'
    """
    n_known = max(
        (len(start) for start in _WORDS if tuple(operations[: len(start)]) == start), default=0
    )
    parts = [_WORDS.get(tuple(operations[:n_known])), *operations[n_known:]]
    parts += [f"fixed season of {period} removed" for period in seasons]
    return ", then ".join(filter(None, parts)) or "none"
