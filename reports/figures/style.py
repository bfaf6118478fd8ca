"""What the figures share: colours, line styles, and labels that keep users' text as text."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

from mixing.series import InputError
from reports.records import Record
from reports.records.loading import as_record
from reports.render.glyphs import drawable
from reports.wording import listed

if TYPE_CHECKING:
    import matplotlib.axes

Axes: TypeAlias = "matplotlib.axes.Axes"
OptionalAxes: TypeAlias = "matplotlib.axes.Axes | None"
AnyRecord: TypeAlias = Record | dict[str, Any]
Kind = TypeVar("Kind")

# From Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PURPLE = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
INK, GREY, WASH = "#1b1f24", "#6b737c", "#dfe2e6"
BOUND: dict[str, Any] = {"color": BLUE, "linewidth": 2}
ALTERNATIVE: dict[str, Any] = {"color": ORANGE, "linestyle": "--", "linewidth": 1.4}
OBSERVED: dict[str, Any] = {"color": INK, "linestyle": "", "marker": "o", "markersize": 3}

MOST_LABELS = 30
_LONGEST_LABEL = 24


def prepare(ax: OptionalAxes, title: str, x_label: str, y_label: str) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(layout="constrained").add_subplot()
    ax.set_title(title, loc="left", fontsize="medium", weight="bold", parse_math=False)
    ax.set(xlabel=x_label, ylabel=y_label)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def legend(ax: Axes, n_columns: int = 2) -> Axes:
    """Put the legend under the axes, where it can hide nothing."""
    from matplotlib.transforms import offset_copy

    anchor = offset_copy(ax.transAxes, ax.figure, y=-30, units="points")  # type: ignore[arg-type]
    ax.legend(
        loc="upper center",
        bbox_to_anchor=(0.47, 0),
        bbox_transform=anchor,
        ncols=n_columns,
        frameon=False,
        fontsize="small",
        columnspacing=1.2,
    )
    return ax


def log_axes(ax: Axes, names: str) -> None:
    """Make "x", "y" or "xy" logarithmic, with plain labels that stay apart over any range."""
    from matplotlib import ticker

    for name in names:
        ax.set(**{f"{name}scale": "log"})
        axis = getattr(ax, f"{name}axis")
        low, high = sorted(axis.get_view_interval())
        steps = (1, 2, 3, 5, 7) if high < 6 * low else (1, 2, 5) if high < 150 * low else (1,)
        axis.set_major_locator(ticker.LogLocator(subs=steps, numticks=8))
        axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
        axis.set_minor_locator(ticker.NullLocator())


def label(name: str) -> str:
    """Shorten a user's name in the middle, as names often differ only at their ends."""
    if len(name) > _LONGEST_LABEL:
        name = f"{name[: _LONGEST_LABEL - 9]}…{name[-8:]}"
    return drawable(name)


def numbers(values: Sequence[float | None]) -> np.ndarray:
    """Return what a log axis can show; a null or a zero leaves a gap."""
    array = np.array(values, dtype=float)
    return np.where(array > 0, array, np.nan)


def name_ticks(axis: Any, names: Sequence[str], **text: Any) -> None:
    """Name every tick where the names fit, and otherwise some at even steps."""
    step = -(-len(names) // (MOST_LABELS if len(names) <= MOST_LABELS else MOST_LABELS // 2))
    size = "small" if len(names) <= MOST_LABELS // 2 else "x-small"
    labels = list(map(label, names[:: step or 1]))
    axis.set_ticks(range(0, len(names), step or 1), labels, fontsize=size, parse_math=False, **text)


def typed(record: AnyRecord, kind: type[Kind]) -> Kind:
    """Take a record as `Report.to_dict` gives it, or as `Report.record` does."""
    found = as_record(record)
    if not isinstance(found, kind):
        raise InputError(f"This figure needs a {kind.__name__}, not a {type(found).__name__}.")
    return found


def find(parts: Mapping[str, Kind], name: str) -> Kind:
    if name in parts:
        return parts[name]
    choices = listed(parts) or "none"
    raise InputError(f"The record has no such figure for {name!r}; it has one for {choices}.")
