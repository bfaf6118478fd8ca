"""Numbers as table cells and as words. A bound is rounded its safe way."""

import math
from collections.abc import Callable, Sequence

from mixing.series import round_down, round_up
from reports.document import Cell
from reports.records import CheckRecord, GuaranteeRecord, MeanRecord, MeansRecord

_VAST = 10
_EMPTY, _NO_BOUND = Cell("", None), Cell("no bound", math.inf)
_OPEN_BELOW, _OPEN_ABOVE = Cell("−∞", -math.inf), Cell("∞", math.inf)


def number(value: float | None) -> Cell:
    """An estimate or a count, or an empty cell where there is none."""
    return _cell(value, approximate)


def upper(value: float | None) -> Cell:
    return _cell(value, round_up, _NO_BOUND)


def lower(value: float | None) -> Cell:
    return _cell(value, round_down, Cell("no bound", -math.inf))


def lower_if_known(value: float | None) -> Cell:
    return _cell(value, round_down)


def ratio(value: float | None) -> Cell:
    return _cell(value, round_down, _NO_BOUND)


def share(value: float | None) -> Cell:
    """An upper bound on a share, as a percentage or, if it is vast, a multiple."""
    if value is not None and value > _VAST:
        return Cell(f"{round_up(value, 2)}×", value)
    return _cell(value, lambda most: percent(most, round_up), _NO_BOUND)


def gain(value: float | None) -> Cell:
    return _cell(value, percent)


def ends(low: float | None, high: float | None) -> list[Cell]:
    """An interval for a share, rounded outwards."""
    return [
        _cell(low, lambda end: percent(end, round_down), _OPEN_BELOW),
        _cell(high, lambda end: percent(end, round_up), _OPEN_ABOVE),
    ]


def estimate_and_ends(value: float | None, low: float | None, high: float | None) -> list[Cell]:
    """Numbers in the data's units, to as many digits as the interval's width warrants."""
    width = high - low if low is not None and high is not None else 0.0
    unit = 10.0 ** (math.floor(math.log10(width)) - 2) if 0 < width < math.inf else 0.0

    def show(rounded: Callable[[float], int]) -> Callable[[float], str]:
        return lambda end: f"{rounded(end / unit) * unit:.14g}" if unit else f"{end:.6g}"

    return [
        _cell(value, show(round)),
        _cell(low, show(math.floor), _OPEN_BELOW),
        _cell(high, show(math.ceil), _OPEN_ABOVE),
    ]


def with_interval(value: float | None, low: float | None, high: float | None) -> tuple[str, str]:
    shown, left, right = estimate_and_ends(value, low, high)
    return shown.text, f"{left.text} to {right.text}"


def benchmark(name: str) -> str:
    return "the mean" if name == "mean" else name


def p_value(value: float | None) -> Cell:
    return _cell(value, lambda chance: round_up(chance, 2))


def rows_needed(value: float | None) -> Cell:
    return _cell(value, lambda size: round_up(size, 2), Cell("none enough", math.inf))


def interval(ends: Sequence[float | None] | None) -> str:
    if ends is None:
        return ""
    low, high = ends
    if low is not None and high is None:
        return f"{round_down(low, 2)} or more"
    left = "−∞" if low is None else round_down(low, 2)
    return f"{left} to {'∞' if high is None else round_up(high, 2)}"


def root(value: float | None) -> float | None:
    """Put a prediction error, which is a squared quantity, on the scale of the series."""
    return None if value is None else math.sqrt(max(value, 0.0))


def approximate(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{float(f'{value:.3g}'):g}"


def percent(value: float, rounded: Callable[[float, int], str] | None = None) -> str:
    """Give two digits, or three where two would hide the distance from 100%.

    >>> percent(0.1649), percent(0.1649, round_up), percent(-0.00041, round_down), percent(0.9962)
    ('16%', '17%', '−0.041%', '99.6%')
    """
    points = round(100 * value, 10)
    digits = 3 if 99 < points < 100 else 2
    shown = float(rounded(points, digits) if rounded else f"{points:.{digits}g}")
    return f"{shown + 0:,g}%".replace("-", "−", shown < 0)


def percent_range(low: float | None, high: float | None) -> str:
    return " to ".join(end.text for end in ends(low, high))


def moments(limit: float) -> str:
    """Word a lower limit on the number of finite moments.

    >>> moments(3.19), moments(1.04)
    ('at least 3.1 moments', 'at least 1 moment')
    """
    shown = round_down(limit, 2)
    return f"at least {shown} moment{'s' * (shown != '1')}"


def confidence(record: CheckRecord | MeansRecord | MeanRecord | GuaranteeRecord) -> str:
    return f"{100 * (1 - record.settings.failure_prob):.12g}%"


def _cell(value: float | None, show: Callable[[float], str], absent: Cell = _EMPTY) -> Cell:
    return absent if value is None else Cell(show(value), value)
