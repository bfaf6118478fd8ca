"""Say how much better one forecast was than another."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from concentration.forecasts import tuning
from concentration.forecasts.betting import betting_interval
from concentration.forecasts.large_sample import margins
from concentration.forecasts.losses import HuberGains, absolute_gains
from mixing.series import (
    Basis,
    FloatArray,
    InputError,
    Verdict,
    as_table,
    check_count,
    check_failure_prob,
    check_units,
    paired,
    round_down,
    round_up,
)

LOSSES = ("squared", "absolute", "huber")
MIN_FORECASTS = 8


@dataclass(frozen=True, eq=False)
class ForecastComparison:
    """The benchmark's mean loss less the forecast's, and two intervals for its expectation.

    Both are for the mean, over these rows, of the gain that could be expected when each forecast
    was made. Neither speaks of a different period.

    Attributes
    ----------
    gain : float
    lower, upper : float
        The large-sample interval.
    proven_lower, proven_upper : float
        The martingale bound; infinite for squared loss.
    basis : Basis
        That of the strongest interval given. The martingale bound's is "assumed", since only the
        caller knows how the forecasts were made.
    reason : str
    loss : str
    n_forecasts : int
        The rows that were scored.
    horizon : int
    failure_prob : float
    thresholds : array or None
        Where Huber's loss turns linear in each row; 0 in the first rows, which are not scored.
    """

    gain: float
    lower: float
    upper: float
    proven_lower: float
    proven_upper: float
    basis: Basis
    reason: str
    loss: str
    n_forecasts: int
    horizon: int
    failure_prob: float
    thresholds: FloatArray | None = None

    @property
    def verdict(self) -> Verdict:
        """Whether the forecast beats the benchmark, by the large-sample interval."""
        return gain_verdict(self.lower, self.upper)

    def __repr__(self) -> str:
        text = f"gain {self.gain:.3g} in {self.loss} loss; {100 * (1 - self.failure_prob):.12g}%: "
        text += f"{round_down(self.lower)} to {round_up(self.upper)}"
        if self.loss != "squared":
            text += f", proven {round_down(self.proven_lower)} to {round_up(self.proven_upper)}"
        return f"ForecastComparison({text})"


def compare_forecasts(
    actual: Any,
    forecast: Any,
    benchmark: Any,
    *,
    loss: str = "squared",
    horizon: int = 1,
    failure_prob: float = 0.05,
) -> ForecastComparison:
    """Estimate the gain of a forecast over a benchmark, and bound it.

    The proven interval holds at any T, with no mixing, stationarity or moments. Its one condition,
    which cannot be checked here, is that both forecasts used nothing from the last ``horizon − 1``
    rows before the one forecast, nor from that row or any later.

    Parameters
    ----------
    actual, forecast, benchmark : arrays or Series of one length
        Row t holds a value and its two forecasts. A forecast may be one number for all rows.
    loss : {"squared", "absolute", "huber"}
        Huber's is e² up to a threshold and linear beyond. The threshold is twice the scale of the
        benchmark's earlier errors, so the first √T rows serve only to set it.
    horizon : int
        How many rows ahead the forecasts were made.
    failure_prob : float
        δ, the chance that a two-sided interval may miss.

    Returns
    -------
    ForecastComparison

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> signal = rng.standard_normal(1000)
    >>> found = compare_forecasts(signal + rng.standard_cauchy(1000), signal, 0, loss="absolute")
    >>> 0 < found.proven_lower < found.gain < found.proven_upper
    True
    """
    if loss not in LOSSES:
        raise InputError(f"`{loss=}` is unknown; choose one of {', '.join(map(repr, LOSSES))}.")
    horizon, failure_prob = check_count("horizon", horizon), check_failure_prob(failure_prob)
    table = _aligned({"actual": actual, "forecast": forecast, "benchmark": benchmark})
    if len(table) < (needed := least_forecasts(horizon)):
        raise InputError(
            f"There are {len(table)} forecasts, and `{horizon=}` needs {needed}; give more."
        )
    errors, shifts = table[:, :1] - table[:, 2:], table[:, 1:2] - table[:, 2:]

    limits, thresholds, spread = None, None, 0.0
    if loss == "squared":
        gains = (shifts * (2 * errors - shifts)).ravel()
    elif loss == "absolute":
        gains, limits = absolute_gains(errors.ravel(), shifts.ravel())
    else:
        huber = HuberGains.of(errors, shifts, horizon)
        gains, limits, spread = huber.gains, huber.limits, huber.spread
        thresholds = huber.thresholds.ravel()

    gain = float(gains.mean())
    below, above = (float(side[0]) for side in margins(gains[:, None], horizon, failure_prob))
    ends = gain - below, gain + above
    proven: tuple[float, float] = -math.inf, math.inf
    basis = Basis.ESTIMATED
    reason = (
        'Squared loss has no proven bound, since one error can be of any size; `loss="huber"` has.'
    )
    if limits is not None:
        # An outcome that T rows never showed may still have a chance of log(2/δ)/T in each.
        unseen, most = horizon * math.log(2 / failure_prob) / len(gains), float(limits.mean())
        below, above = max(below, unseen * (most + gain)), max(above, unseen * (most - gain))
        ends = max(gain - below, -most), min(gain + above, most)
        proven = betting_interval(gains, limits, horizon, failure_prob, spread)
        basis = Basis.ASSUMED
        reason = "The bound is proven if both forecasts used the past alone, which is not checked."
    return ForecastComparison(
        gain, *ends, *proven, basis, reason, loss, len(gains), horizon, failure_prob, thresholds
    )


def least_forecasts(horizon: int) -> int:
    """The fewest forecasts that give an interval in squared loss."""
    return max(MIN_FORECASTS, tuning.HORIZONS_PER_COSINE * horizon)


def gain_verdict(lower: float, upper: float) -> Verdict:
    """Judge the claim that a forecast gains."""
    if lower > 0:
        return Verdict.SUPPORTED
    return Verdict.VIOLATED if upper < 0 else Verdict.INCONCLUSIVE


def _aligned(given: dict[str, Any]) -> FloatArray:
    """Return the series as columns, matched by their labels and in time order."""
    series = {name: values for name, values in given.items() if not np.isscalar(values)}
    lead = next((name for name in series if hasattr(series[name], "iloc")), "actual")
    n_obs = len(as_table(given[lead], lead)[0])
    columns = []
    for name, values in given.items():
        values = (
            paired(given[lead], values, (lead, name))[1] if name in series else [values] * n_obs
        )
        column, _ = as_table(values, name, sort=False)
        if column.shape != (n_obs, 1):
            raise InputError(
                f"{name} has shape {column.shape}; give one series with a value for each of the "
                f"{n_obs} rows of {lead}."
            )
        columns.append(column)
    table = np.hstack(columns)
    check_units(table.reshape(-1, 1), ["actual"], "the forecasts")
    return table
