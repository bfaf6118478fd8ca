"""A series' mean in its own units, with a calibrated interval and one by concentration."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from concentration.bounds.mean import mean_bound
from concentration.means import tuning
from concentration.means.error import MeanVariance, margins, mean_variance
from concentration.variances import usable_variances
from mixing import MIN_OBS as MIN_BOUND_OBS
from mixing import estimate_beta, fit_decay
from mixing.series import (
    Basis,
    FloatArray,
    as_table,
    check_failure_prob,
    check_units,
    standardised,
    stretch_ids,
)
from tails import estimate_tail

MIN_OBS = 8
CONSTANT = "The series never varies, so it does not show how far its mean may be off."
PERSISTENT = (
    f"The series is worth fewer than {tuning.MIN_EFFECTIVE} independent values, so it may have no "
    "fixed mean. Give a longer run, or the changes of a series that trends."
)
MEASURES = (
    *("mean", "lower", "upper", "std_error", "effective_n_obs", "reason"),
    *("bound_lower", "bound_upper", "bound_reason"),
)


@dataclass(frozen=True, eq=False, repr=False)
class MeanInterval:
    """The mean of one series or, with an entry for each, of the columns of a table.

    Attributes
    ----------
    mean, lower, upper : float
        The sample mean, and a large-sample interval for its expectation.
    std_error : float
    effective_n_obs : float
        The number of independent values whose mean would be as precise.
    reason : str
        Why the interval is infinite; empty when it is finite.
    bound_lower, bound_upper, bound_reason
        The same for the interval from `mean_bound`, at the estimated tail, decay and variances.
    """

    mean: Any
    lower: Any
    upper: Any
    std_error: Any
    effective_n_obs: Any
    reason: Any
    bound_lower: Any
    bound_upper: Any
    bound_reason: Any
    labels: tuple[str, ...]
    n_obs: int
    failure_prob: float
    basis: Basis = Basis.ESTIMATED

    def table(self) -> Any:
        """Return a DataFrame with a row for each series."""
        import pandas as pd

        columns = {name: np.ravel(getattr(self, name)) for name in MEASURES}
        return pd.DataFrame(columns, list(self.labels))

    def __repr__(self) -> str:
        claims = [*map(_claim, *(np.ravel(getattr(self, name)) for name in MEASURES[:6]))]
        level = f"at failure probability {self.failure_prob:g}; {self.basis}"
        if len(claims) == 1:
            return f"MeanInterval({claims[0]}, {level})"
        lines = (f"{label}: {claim}" for label, claim in zip(self.labels, claims, strict=True))
        return "\n  ".join([f"MeanInterval({level})", *lines])


def mean_interval(
    series: Any, *, failure_prob: float = 0.05, breaks: Sequence[int] = (), bound: bool = True
) -> MeanInterval:
    """Return the mean of a dependent series, such as MCMC output, with an interval for it.

    The standard error comes from an autoregression, or from batch means, an ARMA(1,1) or a
    long-memory model where those show more. The interval is Student's, widened for that estimate's
    own error and on the side of a long tail. Conditions (not checked): stationarity and a finite
    variance.

    Parameters
    ----------
    series : array, Series or DataFrame
        Rows are time. With several columns, each field of the result has an entry for each.
    failure_prob : float
    breaks : sequence of int
        The rows that follow a gap in time, or that start another chain. Chains that disagree widen
        the interval.
    bound : bool
        Whether to compute the interval by concentration, which takes most of the time.

    Returns
    -------
    MeanInterval

    Examples
    --------
    >>> from concentration import processes
    >>> found = mean_interval(10 + processes.gaussian_ar1(0.5).sample(3000, rng=0)[0])
    >>> found.bound_lower < found.lower < 10 < found.upper < found.bound_upper
    True
    >>> round(found.effective_n_obs, -3)
    1000.0
    """
    table, labels = as_table(series, "series", min_obs=MIN_OBS)
    failure_prob = check_failure_prob(failure_prob)
    check_units(table, labels, "series")
    stretch_ids(len(table), breaks)
    rows = [_one(np.ascontiguousarray(values), failure_prob, breaks, bound) for values in table.T]
    measures: Sequence[Any] = rows[0]
    if len(rows) > 1:
        measures = [np.array(column) for column in zip(*rows, strict=True)]
        if hasattr(series, "columns"):
            import pandas as pd

            measures = [pd.Series(column, list(labels)) for column in measures]
    fields = dict(zip(MEASURES, measures, strict=True))
    return MeanInterval(**fields, labels=labels, n_obs=len(table), failure_prob=failure_prob)


def _one(
    values: FloatArray, failure_prob: float, breaks: Sequence[int], bound: bool
) -> tuple[Any, ...]:
    """Return the `MEASURES` of one series."""
    mean, spread = float(values[0] + np.mean(values - values[0])), float(np.std(values - values[0]))
    scores = standardised(values)
    found = mean_variance(scores) if spread else MeanVariance(math.inf, 1.0)
    size, unbounded = 1 / found.variance, (-math.inf, math.inf)
    if size < tuning.MIN_EFFECTIVE:
        reason = PERSISTENT if spread else CONSTANT
        return mean, *unbounded, math.inf, size, reason, *unbounded, reason
    below, above = (spread * margin for margin in margins(scores, found, failure_prob))
    radius, bound_reason = math.inf, "It was not asked for."
    if bound:
        radius, bound_reason = _bound_radius(values, failure_prob, breaks)
        radius = max(radius, below, above)
    interval = mean - below, mean + above, spread * math.sqrt(found.variance), size, ""
    return mean, *interval, mean - radius, mean + radius, bound_reason


def _bound_radius(
    values: FloatArray, failure_prob: float, breaks: Sequence[int]
) -> tuple[float, str]:
    if len(values) < MIN_BOUND_OBS:
        return math.inf, f"Estimating the tail and the dependence needs {MIN_BOUND_OBS} rows."
    tail = estimate_tail(values, breaks=breaks).envelope
    dependence = fit_decay(estimate_beta(values, breaks=breaks)).model
    variances = usable_variances(values, tail, dependence, breaks)
    choice = mean_bound(tail, dependence, len(values), **variances).explain(failure_prob)
    if not choice.reason and 2 * choice.radius > np.ptp(values):
        return math.inf, "The interval by concentration is wider than the range of the data."
    return choice.radius, choice.reason


def _claim(mean: float, lower: float, upper: float, error: float, size: float, reason: str) -> str:
    if reason:
        return f"{mean:.6g} with no interval ({reason})"
    digits = 2 + max(0, math.ceil(math.log10(max(abs(lower), abs(upper)) / error)))
    return (
        f"{mean:.{digits}g}, from {lower:.{digits}g} to {upper:.{digits}g}, worth {size:.0f} values"
    )
