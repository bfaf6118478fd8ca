"""Figures of dependence and tails."""

import numpy as np

from mixing.series import InputError, Verdict
from reports.figures import style
from reports.figures.style import AnyRecord, Axes, OptionalAxes
from reports.records import CheckRecord, GuaranteeRecord
from reports.records.loading import as_record
from reports.records.series import SeriesPart

_LANDSCAPE_RANGE = (0.1, 12.0)
_POLYNOMIAL = 0.125  # Where a decay or a tail with no exponent is drawn: at the edge.
_LEAST_EXPONENT = 0.17  # Smaller ones are drawn here, clear of that edge.
_MARKERS = {
    "supported": ("all supported", "o", style.BLUE),
    "inconclusive": ("some inconclusive", "s", style.GREY),
    "violated": ("some violated", "x", style.ORANGE),
}


def plot_beta(record: AnyRecord, name: str, *, ax: OptionalAxes = None) -> Axes:
    """Draw a series' β by lag, with its lower bound, noise floor, fitted decay and envelope."""
    found = _series(record, name).mixing
    ax = style.prepare(ax, f"Dependence of {style.label(name)}", "lag", "β")
    lags = found.lags
    ax.fill_between(lags, found.noise_floor, color=style.WASH, label="noise floor")
    ax.plot(lags, found.beta, label="estimate", zorder=3, clip_on=False, **style.OBSERVED)
    ax.plot(lags, found.lower, "^", color=style.GREEN, markersize=3.5, label="lower bound")
    ax.plot(lags, found.best_fit, label="fitted decay", **style.ALTERNATIVE)
    ax.plot(lags, found.envelope, label="envelope used", **style.BOUND)
    ax.set_ylim(0, 1.05 * max(*found.envelope, *found.beta, *found.noise_floor))
    _lag_axis(ax, lags)
    return style.legend(ax, 3)


def plot_joint_beta(record: AnyRecord, *, ax: OptionalAxes = None) -> Axes:
    """Draw the bracket on the β of all the series together."""
    found = style.typed(record, CheckRecord).joint_mixing
    if found is None:
        raise InputError("The record has too few series or rows for a joint β; use plot_beta.")
    ax = style.prepare(ax, "Dependence of the series together", "lag", "β")
    ax.plot(found.lags, found.lower, "^-", color=style.GREEN, label="lower bound")
    ax.plot(found.lags, found.upper, label="upper, if a Gaussian VAR", **style.ALTERNATIVE)
    ax.set_ylim(-0.02, 1.05)
    _lag_axis(ax, found.lags)
    return style.legend(ax)


def plot_tail(record: AnyRecord, name: str, *, ax: OptionalAxes = None) -> Axes:
    """Draw a series' survival curve under its envelope, with the alternative that was not used."""
    found = _series(record, name).tail
    title = f"Tail of {style.label(name)}"
    ax = style.prepare(ax, title, "distance from the mean (standard deviations)", "chance beyond")
    curves, observed = found.curves, found.observed
    other, unused = ("polynomial", curves.polynomial)
    if curves.envelope == curves.polynomial:
        other, unused = "subweibull", curves.subweibull
    ax.plot(style.numbers(observed.levels), observed.survival, label="data", **style.OBSERVED)
    levels = curves.levels
    ax.plot(levels, style.numbers(curves.envelope), label="envelope used", **style.BOUND)
    ax.plot(levels, style.numbers(unused), label=f"{other} fit", **style.ALTERNATIVE)
    ax.set(xlim=(0.9 * levels[0], 1.1 * levels[-1]), ylim=(found.claimed_prob, 1.5))
    style.log_axes(ax, "xy")
    return style.legend(ax, 3)


def plot_landscape(record: AnyRecord, *, ax: OptionalAxes = None) -> Axes:
    """Place a check's series, or a guarantee's exponents, on the (γ1, γ2) plane."""
    ax = style.prepare(ax, "The landscape", "mixing exponent γ1", "tail exponent γ2")
    low, high = _LANDSCAPE_RANGE
    mixing = np.geomspace(_LEAST_EXPONENT, high, 200)
    # Case II is 1/γ1 + 2/γ2 > 1, which every γ2 meets when γ1 is at most 1.
    edge = 2 / np.maximum(1 - 1 / mixing, 2 / high)
    ax.fill_between(mixing, _LEAST_EXPONENT, edge, color="#e8f1f8", linewidth=0, label="Case II")
    ax.fill_between([1, high], 2, high, fc="none", ec="#b5bbc2", hatch="///", label="Case I")
    found = as_record(record)
    for verdict, points in _landscape_points(found).items():
        name, marker, colour = _MARKERS[verdict]
        places = np.array(points, dtype=float).T
        places = np.where(
            places == 0, _POLYNOMIAL, np.fmin(np.maximum(places, _LEAST_EXPONENT), 10)
        )
        name = name if isinstance(found, CheckRecord) else "the constants given"
        ax.plot(*places, marker, color=colour, markersize=5, fillstyle="none", label=name)
    ax.set(xscale="log", yscale="log", xlim=(low, high), ylim=(low, high))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks([_POLYNOMIAL, 0.25, 0.5, 1, 2, 4, 10], ["none", *"¼½124", "≥10"])
        axis.set_ticks([], minor=True)
    return style.legend(ax, 3)


def _landscape_points(record: AnyRecord) -> dict[str, list[tuple[float | None, float | None]]]:
    if isinstance(record, GuaranteeRecord):
        place = record.guarantee.landscape
        return {"supported": [(place.mixing_exponent, place.tail_exponent)]} if place else {}
    points: dict[str, list[tuple[float | None, float | None]]] = {}
    for one in style.typed(record, CheckRecord).series:
        by_kind = {"geometric": one.mixing.exponent, "independent": np.inf}
        point = by_kind.get(one.mixing.kind, 0.0), 0.0 if one.is_heavy else one.tail.exponent
        points.setdefault(Verdict.worst(*one.verdicts), []).append(point)
    return points


def _series(record: AnyRecord, name: str) -> SeriesPart:
    return style.find({one.name: one for one in style.typed(record, CheckRecord).series}, name)


def _lag_axis(ax: Axes, lags: list[int]) -> None:
    if lags[-1] > 30:
        style.log_axes(ax, "x")
    else:
        ax.locator_params("x", integer=True)
