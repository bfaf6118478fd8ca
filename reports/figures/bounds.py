"""Figures of tail bounds, beside the tail that they bound where that is known."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from mixing.series import InputError
from reports.figures import style
from reports.figures.style import AnyRecord, Axes, OptionalAxes
from reports.records import CheckRecord, ComparisonRecord, MeanRecord, VerificationRecord
from reports.records.calculator import BoundPart

BOUND_TITLES = {
    "bernstein": "Bernstein",
    "blocking": "textbook blocking",
    "merlevede": "Merlevède",
    "best": "best explicit",
}
_LINES: dict[str, dict[str, Any]] = {
    "bernstein": {"color": style.GREEN, "linestyle": ":", "linewidth": 1.8},
    "blocking": {"color": style.PURPLE, "linestyle": "-.", "linewidth": 1.6},
    "merlevede": style.ALTERNATIVE,
    "best": style.BOUND,
}
_DEVIATION, _CHANCE = "error of the mean", "chance of a larger error"


def plot_tail_bounds(record: AnyRecord, name: str, *, ax: OptionalAxes = None) -> Axes:
    """Draw the bounds on one series' mean against its block-bootstrap tail."""
    parts = style.typed(record, CheckRecord).tail_bounds
    found = style.find({part.series: part for part in parts}, name)
    ax = style.prepare(ax, f"Mean of {style.label(name)}", _DEVIATION, _CHANCE)
    ax.plot(found.deviations, style.numbers(found.resampled), label="resampled", **style.OBSERVED)
    _draw_bounds(ax, found.deviations, found.bounds)
    return _finish(ax, 1 / found.n_draws)


def plot_mean_bounds(record: AnyRecord, *, ax: OptionalAxes = None) -> Axes:
    """Draw the bounds that ``mixbound bound mean`` computed."""
    record = style.typed(record, MeanRecord)
    found = record.mean
    ax = style.prepare(ax, "Bounds on the mean", _DEVIATION, _CHANCE)
    _draw_bounds(ax, found.deviations, found.bounds)
    return _finish(ax, record.settings.failure_prob / 1000)


def plot_verification(record: AnyRecord, *, ax: OptionalAxes = None) -> Axes:
    """Draw the claim that ``mixbound verify`` tested against the true tail."""
    found = style.typed(record, VerificationRecord).verification
    if found is None:
        raise InputError("The search found no counterexample, so there is nothing to draw.")
    ax = style.prepare(ax, "The claim against the truth", _DEVIATION, _CHANCE)
    thresholds, floor = found.thresholds, found.resolution / 10
    is_exact = found.n_paths is None
    if not is_exact:
        lower = np.maximum(found.lower, floor)
        ax.fill_between(thresholds, lower, found.upper, color=style.WASH, label="confidence band")
    truth = "exact tail" if is_exact else "simulated tail"
    ax.plot(thresholds, np.maximum(found.observed, floor / 2), "--", color=style.INK, label=truth)
    ax.plot(thresholds, np.maximum(found.claimed, floor / 2), label="claim", **style.BOUND)
    if found.worst_threshold is not None:
        ax.axvline(found.worst_threshold, color=style.ORANGE, linestyle=":", label="worst point")
    # Start where the tail begins to fall, since the least thresholds are next to 0.
    falling = [each for each, p in zip(thresholds, found.observed, strict=True) if p < 0.9]
    ax.set_xlim(min(falling, default=thresholds[0]) / 1.5, thresholds[-1])
    return _finish(ax, floor)


def plot_comparison(record: AnyRecord, *, ax: OptionalAxes = None) -> Axes:
    """Draw the slack of each bound that ``mixbound compare`` set against the truth."""
    found = style.typed(record, ComparisonRecord).comparison
    is_over_size = found.over == "n_obs"
    ax = style.prepare(ax, "Bounds against the truth", "T" if is_over_size else "δ", "slack")
    ax.axhline(1, color=style.INK, linewidth=0.8)
    places = found.n_obs if is_over_size else found.failure_prob
    looks = zip(itertools.cycle("os^vD"), itertools.cycle(["-", "--", ":", "-."]))
    for bound, (marker, line) in zip(found.bounds, looks, strict=False):
        slack, name = style.numbers(bound.slack), style.label(bound.name).replace("$", r"\$")
        if np.isfinite(slack).any():
            ax.plot(places, slack, marker=marker, linestyle=line, markersize=3.5, label=f" {name}")
    style.log_axes(ax, "xy")
    return style.legend(ax, 5) if len(ax.lines) > 1 else ax


def _draw_bounds(ax: Axes, deviations: list[float], bounds: Sequence[BoundPart]) -> None:
    for bound in bounds:
        # A formula that does not apply is still drawn if it has values, to show what it misses.
        if bound.name in _LINES and (bound.applies or min(bound.probabilities) < 1):
            title = BOUND_TITLES[bound.name] + ("" if bound.applies else " (does not apply)")
            line = _LINES[bound.name]
            ax.plot(deviations, style.numbers(bound.probabilities), label=title, **line)
    ax.set_xlim(deviations[0], deviations[-1])


def _finish(ax: Axes, floor: float) -> Axes:
    ax.set_ylim(floor, 1.5)
    style.log_axes(ax, "xy")
    return style.legend(ax) if ax.lines else ax
