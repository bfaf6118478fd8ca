"""Large-sample intervals for the mean of a dependent, skewed series, and for a ratio of losses."""

import numpy as np
from scipy import fft, special

from concentration.forecasts import tuning
from mixing.series import FloatArray, autocovariance


def margins(
    values: FloatArray, horizon: int, failure_prob: float, trend: FloatArray | None = None
) -> tuple[FloatArray, FloatArray]:
    """Return how far each column's expectation may lie below its mean, and how far above.

    The long-run variance is the mean square of the first 0.4·T^(2/3) cosine transforms, with
    Student's quantile (Lazarus, Lewis, Stock and Watson, 2018), and the margin is at least
    Diebold and Mariano's, which sums the autocovariances below the horizon. On the side of the
    longer tail the variance grows with the expectation, at the rate that the skewness gives, as in
    the score interval for a count. The expectation may follow any multiple of ``trend``, which is
    not counted as long-run variance.
    """
    n_obs = len(values)
    n_cosines = max(round(0.4 * n_obs ** (2 / 3)), tuning.LEAST_COSINES)
    n_cosines = min(n_cosines, n_obs // (tuning.HORIZONS_PER_COSINE * horizon))
    if not n_cosines:
        return np.full(values.shape[1], np.inf), np.full(values.shape[1], np.inf)
    centred = values - values.mean(axis=0)
    sizes = np.abs(centred).max(axis=0)
    centred /= np.where(sizes > 0, sizes, 1.0)
    squares = centred**2
    variances = squares.sum(axis=0) / (n_obs - 1)
    cosines = fft.dct(centred, axis=0, norm="ortho")[1 : n_cosines + 1 + (trend is not None)]
    if trend is not None:
        shape = fft.dct(trend, norm="ortho")[1 : len(cosines) + 1]
        cosines -= np.outer(shape, shape @ cosines / (shape @ shape))
    long_run = np.sum(cosines**2, axis=0) / n_cosines
    overlap = 2 * horizon - 1
    truncated = variances * (n_obs - 1) / (n_obs - overlap)
    if horizon > 1:
        covariances = np.maximum(autocovariance(centred, horizon - 1)[1:], 0)
        truncated += 2 * covariances.sum(axis=0) * n_obs / (n_obs - overlap)
        truncated *= tuning.OVERLAP_ALLOWANCE
    degrees = n_cosines, n_cosines if horizon > 1 else n_obs - 1
    first, second = special.stdtrit(degrees, failure_prob / 2) ** 2
    margin = np.sqrt(np.maximum(first * long_run, second * truncated) / n_obs)
    variances[sizes == 0] = 1.0
    tilt = margin * np.mean(squares * centred, axis=0) / (2 * variances**2)
    below, above = (np.maximum(side * tilt + np.hypot(1, tilt), 1) for side in (-1, 1))
    return sizes * margin * below, sizes * margin * above


def share_interval(
    losses: FloatArray, benchmark: FloatArray, horizon: int, failure_prob: float
) -> FloatArray:
    """Return the share of a benchmark's loss that a walk-forward saves, and its two ends.

    Each row of the result has an entry for each column, and a last one for the columns' mean.
    The delta method is applied to the logarithm of the ratio, so no end exceeds 1.
    """
    means = benchmark.mean(axis=0)
    ratios = losses.mean(axis=0) / means
    losses, benchmark = losses / means, benchmark / means
    influences = losses - ratios * benchmark
    # A ratio is biased by O(1/T), which a mean of many ratios keeps while its noise shrinks.
    bias = -horizon * np.mean(influences * benchmark) / len(losses)
    ratios = np.append(ratios, ratios.mean())
    influences = np.column_stack([influences, influences.mean(axis=1)])
    # An overfitted model's loss falls steeply while its training rows triple. That is no noise.
    learning_curve = np.linspace(1, 3, len(losses)) ** -tuning.LEARNING_EXPONENT
    below, above = margins(influences, horizon, failure_prob, learning_curve)
    if len(means) > 1:
        below[-1] += max(bias, 0.0)
        above[-1] -= min(bias, 0.0)
    with np.errstate(over="ignore"):
        return 1 - np.array(
            [ratios, ratios * np.exp(above / ratios), ratios / np.exp(below / ratios)]
        )
