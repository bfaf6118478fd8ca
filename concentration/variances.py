"""Upper estimates, from one path, of the variances that sharpen a bound."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special

from concentration.means.error import mean_variance
from mixing import MIN_OBS, Dependence, GeometricMixing
from mixing.series import (
    FloatArray,
    as_series,
    autocovariance,
    check_probability,
    long_run_variance,
    resampling_block_length,
    standardised,
    stretch_ids,
)
from tails import Envelope
from tails.envelopes.algebra import TINY

NEGLIGIBLE_BETA = 1e-3  # At a fifth of the path: the most that a decay of another shape may leave.


def estimate_variances(
    series: Any, *, confidence: float = 0.95, breaks: Sequence[int] = ()
) -> tuple[float, float]:
    """Return large-sample upper confidence limits on the variance and the block variance.

    The block variance is the largest Var(S_j)/j. It is read from the autocovariances out to the
    resampling block length and from the long-run variance, and counts as an average of as many
    squares as there are blocks. It is at least the limit that `mean_interval`'s standard error
    implies. Conditions: a finite variance, geometric decay, and a path of many decay times.

    Examples
    --------
    >>> variance, block_variance = estimate_variances(np.random.default_rng(0).normal(size=10**5))
    >>> 1 < variance < block_variance < 1.2
    True
    """
    values = as_series(series, min_obs=MIN_OBS)
    confidence, n_obs = check_probability("confidence", confidence), len(values)
    scores = standardised(values)
    spread = float(np.ptp(values) / np.ptp(scores))
    length = resampling_block_length(scores)
    # Zeros at each break keep these lags from reaching across it.
    starts = np.flatnonzero(np.diff(stretch_ids(n_obs, breaks))) + 1
    padded = np.insert(scores, np.repeat(starts, length), 0.0)
    covariances = autocovariance(padded, length)
    per_step = np.cumsum(2 * np.cumsum(covariances) - covariances[0]) / np.arange(1, length + 2)
    largest = max(per_step.max(), float(long_run_variance(padded))) / covariances[0]

    variance = _upper_factor(2 * n_obs / (long_run_variance(scores**2) + 2 / n_obs), confidence)
    variance /= 1 - min(largest / n_obs, 0.5)  # The sample mean absorbs this share.
    block_variance = largest * variance * _upper_factor(n_obs / length, confidence)
    of_mean = mean_variance(scores)
    implied = of_mean.variance * _upper_factor(of_mean.degrees, confidence)
    block_variance = max(block_variance, n_obs * min(implied, variance))  # Var(mean) ≤ Var(x).
    square = max(spread * spread, TINY)
    return float(variance) * square, float(block_variance) * square


def usable_variances(
    values: FloatArray, envelope: Envelope, dependence: Dependence, breaks: Sequence[int] = ()
) -> dict[str, Any]:
    """Return `estimate_variances` as keywords for a bound, or None for what a path cannot show.

    That is an infinite variance, and the variance of sums whose dependence outlasts the path.
    """
    settles = (
        isinstance(dependence, GeometricMixing)
        or dependence.beta(len(values) // 5) < NEGLIGIBLE_BETA
    )
    is_shown = envelope.index > 2 and settles
    found = estimate_variances(values, breaks=breaks) if is_shown else (None, None)
    return dict(zip(("variance", "block_variance"), found, strict=True))


def _upper_factor(n_squares: Any, confidence: float) -> float:
    """The upper confidence limit of a variance, over its estimate from this many normal squares."""
    degrees = max(float(n_squares), 2.0)
    return degrees / special.chdtri(degrees, confidence)
