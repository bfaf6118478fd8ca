"""Refit a model as the sample grows, and compare its forecasts with two simple ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lasso.fitting.design import Columns, LaggedSeries, check_dates, column_positions
from lasso.fitting.models import is_var, model_lags
from lasso.forecasting.gains import Gain, error_margins, gain_over
from lasso.forecasting.refit import Forecaster
from lasso.forecasting.schedule import Refit, schedule
from lasso.selection import check_choice
from mixing.series import (
    Basis,
    InputError,
    IntArray,
    Progress,
    Seed,
    check_count,
    check_failure_prob,
    in_time_order,
    seeded_map,
)

BENCHMARKS = ("mean", "own lags")


@dataclass(frozen=True, eq=False)
class Backtest:
    """Forecasts made from the past alone, and what they gained.

    Attributes
    ----------
    forecasts, actual : DataFrame
        In the data's units, with a column for each target, indexed by the row that is forecast.
    benchmarks : dict of DataFrame
        The forecasts of "mean" and "own lags", refitted when the model was, on the same rows.
    against : dict of Gain
        The gain over each of those.
    next : DataFrame or None
        For each target, the ``forecast`` for ``horizon`` rows after the last, and an interval from
        ``lower`` to ``upper``, which is infinite if the errors are too few. ``coverage`` is the
        share of ``n_checked`` earlier intervals that held their value.
    next_reason : str
        Why ``next`` is None, if it is.
    name : str
        What was fitted.
    n_refits, horizon : int
    window : int or None
    failure_prob : float
    basis : Basis
        That of the robust gains' proven ends. All other intervals are large-sample.
    reason : str
    """

    forecasts: Any
    actual: Any
    benchmarks: dict[str, Any]
    against: dict[str, Gain]
    next: Any
    next_reason: str
    name: str
    n_refits: int
    horizon: int
    window: int | None
    failure_prob: float
    basis: Basis
    reason: str

    @property
    def n_forecasts(self) -> int:
        return len(self.forecasts)

    def __repr__(self) -> str:
        gains = "; ".join(f"against {name}, {gain}" for name, gain in self.against.items())
        return f"Backtest({self.n_forecasts:,} forecasts by {self.name}; {gains})"


def backtest(
    series: Any,
    n_lags: int | None = None,
    *,
    targets: Columns | None = None,
    horizon: int = 1,
    window: int | None = None,
    model: Any = None,
    penalty: float | str | None = None,
    exog: Columns = (),
    breaks: Sequence[int] = (),
    seasons: Mapping[str, int | Sequence[int]] | None = None,
    ticks: Any = None,
    hindsight: str = "",
    failure_prob: float = 0.05,
    rng: Seed = 0,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> Backtest:
    """Forecast the last two thirds of the rows, each from its past, and measure the gain.

    The model is refitted whenever 9% of its rows are new. Scaling, seasonal means, clipping and
    the penalty all come from the rows that it is fitted on.

    Parameters
    ----------
    series, n_lags, targets, exog, breaks
        As in `lagged_design`. VAR results bring their own ``n_lags``. A value of ``exog`` counts as
        known when its row is forecast.
    horizon : int
        How many rows ahead to forecast, directly from the lags known then.
    window : int, optional
        Fit on this many of the latest rows; by default on all.
    model, penalty
        As in `fit_model`, on the standardised training rows. A VAR is refitted by least squares.
        EBIC stands in where a window is too short for "cv" or "theory".
    seasons : mapping, optional
        The period, or periods, whose seasonal means are removed from each named series and added
        to its forecasts, the benchmarks' too.
    ticks : array of int, optional
        Each row's place in the calendar, so that its season is ``ticks % period``.
    hindsight : str
        Names any choice that saw the whole sample, such as "the transforms". The proven ends are
        then assumed.
    failure_prob : float
        δ, the chance that each interval may miss.
    rng : seed
        For a model whose ``random_state`` is None, and for the theory's penalty.
    n_jobs, progress
        The refits are spread over the workers.

    Returns
    -------
    Backtest

    Examples
    --------
    >>> import lasso
    >>> run = backtest(lasso.sparse_var(10, 2, rng=0).sample(600, rng=1), 1)
    >>> run.forecasts.shape, run.against["own lags"].robust.proven_lower > 0
    ((400, 10), True)
    """
    import pandas as pd

    name, failure_prob = check_choice(model, penalty), check_failure_prob(failure_prob)
    n_lags = check_count("n_lags", model_lags(model, n_lags), minimum=0)
    horizon = check_count("horizon", horizon)
    window = None if window is None else check_count("window", window)
    series = in_time_order(series, "series")
    design = LaggedSeries.of(
        series, n_lags, targets=targets, exog=exog, breaks=breaks, horizon=horizon
    )
    if ticks is None:  # Otherwise the caller has placed the rows in time.
        check_dates(series, design)
    refits = schedule(design, horizon, window)
    n_rows, n_refits = len(design.table), len(refits)
    next_reason = _why_no_next(design, breaks)
    if not next_reason:
        refits.append(Refit(design.rows[-(window or n_rows) :], np.array([n_rows - 1 + horizon])))

    # Dividing by a power of 2 changes no digit, and lets the series be in any units.
    powers = np.frexp(np.abs(design.table).max(axis=0))[1]
    table = np.pad(np.ldexp(design.table, -powers), ((0, horizon), (0, 0)))
    calendar = _periods(seasons or {}, design.labels), _ticks(ticks, n_rows, horizon)
    forecaster = Forecaster(
        replace(design, table=table), horizon, model, penalty, *calendar, failure_prob
    )
    parts = seeded_map(forecaster, refits, rng=rng, n_jobs=n_jobs, progress=progress)
    forecast, *others = np.concatenate(parts[:n_refits], axis=1)
    del parts[:n_refits]

    rows = np.concatenate([refit.forecast for refit in refits[:n_refits]])
    index = series.index[rows] if hasattr(series, "iloc") else pd.Index(rows)
    actual, labels = table[rows[:, None], design.targets], list(design.target_labels)
    if hasattr(series, "columns") and series.columns.nlevels == 1:
        labels = series.columns[design.targets].tolist()
    basis, reason = Basis.PROVEN, "Each forecast was made from the past alone"
    if hindsight:
        basis, reason = (
            Basis.ASSUMED,
            f"{reason}, but the choice of {hindsight} saw the whole sample",
        )
    if model is not None and not is_var(model):
        reason += "; the model must learn only from the rows that its fit is given"
    if design.exog:
        reason += "; the predictors from the same period count as known"

    def in_units(values: Any, index: Any = index) -> Any:
        with np.errstate(over="ignore"):  # An interval that passes the largest float is open.
            return pd.DataFrame(np.ldexp(values, powers[design.targets]), index, labels)

    following = None
    if not next_reason:
        centre = parts[-1][0, 0]
        margin, coverage, n_checked = error_margins(actual - forecast, horizon, failure_prob)
        ends = in_units([centre, centre - margin, centre + margin], ["forecast", "lower", "upper"])
        following = ends.T.assign(coverage=coverage, n_checked=n_checked)
    shared = {"index": index, "labels": labels, "horizon": horizon, "failure_prob": failure_prob}
    against = {
        key: gain_over(actual, forecast, other, basis=basis, **shared)
        for key, other in zip(BENCHMARKS, others, strict=True)
    }
    return Backtest(
        forecasts=in_units(forecast),
        actual=in_units(actual),
        benchmarks=dict(zip(BENCHMARKS, map(in_units, others), strict=True)),
        against=against,
        next=following,
        next_reason=next_reason,
        name=name,
        n_refits=n_refits,
        horizon=horizon,
        window=window,
        failure_prob=failure_prob,
        basis=basis,
        reason=reason + ".",
    )


def _why_no_next(design: LaggedSeries, breaks: Sequence[int]) -> str:
    if design.exog:
        return "The next forecast needs future values of the predictors from the same period."
    if len(design.table) - max(breaks, default=0) < len(design.lags):
        return "The next forecast would need lags from before the last gap in time."
    return ""


def _periods(
    seasons: Mapping[str, int | Sequence[int]], labels: Sequence[str]
) -> list[tuple[int, int]]:
    return [
        (column_positions("seasons", name, labels)[0], check_count("period", period, minimum=2))
        for name, periods in seasons.items()
        for period in np.ravel(periods)
    ]


def _ticks(ticks: Any, n_rows: int, horizon: int) -> IntArray:
    """Return the calendar, carried on to the next forecast."""
    ticks = np.arange(n_rows) if ticks is None else np.asarray(ticks)
    if ticks.shape != (n_rows,) or ticks.dtype.kind not in "iu":
        raise InputError(f"`ticks=` must hold one whole number for each of the {n_rows:,} rows.")
    return np.append(ticks, int(ticks[-1]) + np.arange(1, horizon + 1)).astype(np.intp)
