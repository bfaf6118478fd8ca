"""Figures of the fit, its error and its links."""

from collections.abc import Sequence

import numpy as np

from mixing.series import InputError
from reports.figures import style
from reports.figures.style import AnyRecord, Axes, OptionalAxes
from reports.records import CheckRecord

_MOST_BARS = 16
_MOST_MARKS = 1500  # Beyond this the marks overlap, and a vector figure grows heavy.


def plot_coefficients(record: AnyRecord, *, ax: OptionalAxes = None) -> Axes:
    """Map the nonzero coefficients: a mark's area is the size, and its shape the sign."""
    fit = style.typed(record, CheckRecord).lasso
    ax = style.prepare(ax, "Nonzero coefficients", "response", "predictor")
    entries = fit.coefficients
    cells = zip(entries.feature, entries.target, entries.value, strict=True)
    return _matrix(ax, fit.features, fit.targets, list(cells), "Every coefficient is 0.")


def plot_links(record: AnyRecord, *, ax: OptionalAxes = None) -> Axes:
    """Map the links that hold; of many series, those with the strongest links are shown."""
    found = style.typed(record, CheckRecord).links
    if found is None:
        raise InputError("The record has no tests of links; they need two series and a lag.")
    tests = found.tests
    causes: dict[str, int] = {}
    effects: dict[str, int] = {}
    cells = []
    for cause, effect, size, holds in zip(
        tests.cause, tests.effect, tests.size, tests.discovered, strict=True
    ):
        fits = max(len({*causes, cause}), len({*effects, effect})) <= style.MOST_LABELS
        if holds and fits:
            place = causes.setdefault(cause, len(causes)), effects.setdefault(effect, len(effects))
            cells.append((*place, size or 0.0))
    shown = f", {len(cells)} of {found.n_discovered:,}" if len(cells) < found.n_discovered else ""
    ax = style.prepare(ax, f"Links that hold{shown}", "helps to predict", "the past of")
    ax.grid(color=style.WASH, linewidth=0.5)
    ax.set_axisbelow(True)
    return _matrix(ax, list(causes), list(effects), cells, "No link holds.")


def plot_path(record: AnyRecord, *, ax: OptionalAxes = None) -> Axes:
    """Draw the number of nonzero coefficients along the λ path, with the criterion that chose λ."""
    fit = style.typed(record, CheckRecord).lasso
    path = fit.path
    if path is None or fit.penalty is None:
        raise InputError('This fit has no path of penalties; `penalty="ebic"` gives one.')
    ax = style.prepare(ax, "The λ path", "penalty λ", "nonzero coefficients")
    penalties = style.numbers(path.penalties)
    ax.plot(penalties, path.n_nonzero, marker=".", label="nonzero", **style.BOUND)
    ax.axvline(fit.penalty, color=style.INK, linestyle=":", label="λ used")
    ax.locator_params("y", integer=True)
    if path.criterion is not None:
        name = "criterion" if path.method == "default" else path.method.upper()
        criterion = np.array(path.criterion, dtype=float)
        twin = ax.twinx()
        twin.plot(penalties, criterion - np.nanmin(criterion), **style.ALTERNATIVE)
        twin.set_ylabel(f"{name} above its least")
        twin.spines.top.set_visible(False)
        ax.plot([], [], label=name, **style.ALTERNATIVE)
    if np.isfinite(penalties).any():
        ax.set_xlim(np.nanmin(penalties) / 1.2, 1.2 * max(np.nanmax(penalties), fit.penalty))
        style.log_axes(ax, "x")
    return style.legend(ax, 3)


def plot_response_errors(record: AnyRecord, *, ax: OptionalAxes = None) -> Axes:
    """Draw the bound on each response's prediction error, for those where it is largest."""
    fit = style.typed(record, CheckRecord).lasso
    responses = sorted((one.share, one.name) for one in fit.responses if one.share is not None)
    shown = responses[-_MOST_BARS:]
    title = "Error by response" + (f", worst {len(shown)}" if len(shown) < len(responses) else "")
    ax = style.prepare(ax, title, "at most this % of its variance", "")
    ax.barh(range(len(shown)), [100 * share for share, _ in shown], 0.6, color=style.BLUE)
    margin = max(0.6, (5 - len(shown)) / 2)
    ax.set_ylim(-margin, len(shown) - 1 + margin)
    style.name_ticks(ax.yaxis, [name for _, name in shown])
    return ax


def _matrix(
    ax: Axes,
    row_names: Sequence[str],
    column_names: Sequence[str],
    cells: Sequence[tuple[int, int, float]],
    if_empty: str,
) -> Axes:
    rows, columns, values = np.array(cells, dtype=float).reshape(-1, 3).T
    room = np.clip((130 / max(len(row_names), len(column_names), 1)) ** 2, 16, 200)
    largest = np.abs(values).max(initial=0)
    for chosen, marker, colour in [(values > 0, "^", style.BLUE), (values < 0, "v", style.ORANGE)]:
        if chosen.any():
            sizes = np.abs(values[chosen])
            ax.scatter(
                columns[chosen],
                rows[chosen],
                room * np.maximum(sizes / largest, 0.08),
                colour,
                marker=marker,
                linewidths=0,
                label=f"{'positive' if marker == '^' else 'negative'},\nup to {sizes.max():.2g}",
                rasterized=len(values) > _MOST_MARKS,
            )
    ax.set(xlim=(-0.6, len(column_names) - 0.4), ylim=(len(row_names) - 0.4, -0.6))
    style.name_ticks(ax.xaxis, column_names, rotation=60, ha="right", rotation_mode="anchor")
    style.name_ticks(ax.yaxis, row_names)
    if not largest:
        ax.text(0.5, 0.5, if_empty, transform=ax.transAxes, ha="center")
        return ax
    ax.legend(
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize="small",
        handletextpad=0,
        borderaxespad=0,
    )
    return ax
