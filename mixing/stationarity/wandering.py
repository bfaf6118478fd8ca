"""Test for positive evidence of a unit root, against a null that includes persistent series.

The slowest cosine transforms of a path are nearly independent normals, with variances that follow
the spectrum. A random walk's rise as 1/ω² to the lowest frequency, while a stationary series'
level off at ω = c, the number of decay times in the path. The likelihood of the first shape is
set against the best of the second. Both may lie on a floor of noise, or fall off more steeply.
"""

import functools

import numpy as np
from scipy import fft

from mixing.series import FloatArray
from mixing.stationarity import tuning

N_COSINES = 100
# The promise: the level holds for a path of this many decay times. A long path must span more, up
# to the second number, unless that would rule out a decay time as short as the third, in rows.
MIN_SPAN, LONG_SPAN, DECAY_ROWS = 20.0, 50.0, 100
MIN_SLOW_SHARE = 0.1  # With less of the variance in a drift or a trend, differencing would harm.
PLAUSIBLE_WALK = 0.5  # With a smaller p-value a unit root remains an open question.
N_SLOWEST = 8  # The cosines that count toward that share.
CORNERS = 1.55 ** np.arange(7)  # Where a spectrum may bend, in multiples of the least span.


def unit_root_p_value(values: FloatArray) -> float:
    """The chance that a stationary series looks this much like a random walk.

    It is inf for a series that is plainly less persistent than the promise allows. Such a series
    raises no false alarm, and so need not count in a correction for the number of series.
    """
    power = slow_cosines(values) ** 2
    if power[:N_SLOWEST].sum() <= MIN_SLOW_SHARE * len(values) * values.var():
        return np.inf
    walk, stationary = _log_likelihoods(power, len(values))
    if stationary - walk > MIN_SPAN * 0.75:  # At the least span, the gap is about half the span.
        return np.inf
    return float(np.exp(min(0.0, np.log(tuning.RATIO_SCALE) + stationary - walk)))


def explains_wandering(values: FloatArray, residuals: FloatArray, n_parameters: int) -> bool:
    """Whether a fit leaves stationary residuals, and with them beats a random walk by BIC."""
    if residuals.var() < 1e-12 * values.var():
        return True
    walk = _log_likelihoods(slow_cosines(values) ** 2, len(values))[0]
    fitted = _log_likelihoods(slow_cosines(residuals) ** 2, len(values))[1]
    price = n_parameters * np.log(min(N_COSINES, len(values))) / 2
    return fitted - price > walk and unit_root_p_value(residuals) > PLAUSIBLE_WALK


def slow_cosines(values: FloatArray) -> FloatArray:
    """The slowest cosine transforms, past the mean."""
    return fft.dct(values, norm="ortho")[1 : N_COSINES + 1].copy()


def least_span(n_obs: int) -> float:
    """The fewest decay times in a path for which the single test holds its level."""
    return min(max(n_obs / DECAY_ROWS, MIN_SPAN), LONG_SPAN)


def spectral_shapes(n_obs: int, spans: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The cosines' variances by (span, variant, cosine), and the prior weight of each variant.

    The first variant is plain, and the commonest. The others lie on a floor of noise, or fall off.
    """
    cosines = np.arange(1, min(N_COSINES + 1, n_obs))
    squares = (2 * n_obs * np.sin(np.pi * cosines / (2 * n_obs))) ** 2
    floors = 1 + squares / (MIN_SPAN * CORNERS[:, None]) ** 2
    variants = np.vstack([np.ones(len(squares)), floors, 1 / floors[1:]])
    weights = np.r_[tuning.PLAIN_ODDS * len(variants), np.ones(len(variants) - 1)]
    return variants / (spans[:, None, None] ** 2 + squares), weights / weights.sum()


def _log_likelihoods(power: FloatArray, n_obs: int) -> tuple[float, float]:
    """The mean over the random walks and the best over the stationary shapes, scale aside."""
    walks, stationary = (
        offsets - len(power) / 2 * np.log(inverses @ power + 1e-300)
        for inverses, offsets in _shapes(n_obs)
    )
    return float(np.logaddexp.reduce(walks)), float(stationary.max())


@functools.lru_cache(maxsize=4)
def _shapes(n_obs: int) -> list[tuple[FloatArray, FloatArray]]:
    """For each family, the inverse spectra, and the part of the log-likelihood that is fixed."""
    shapes, weights = spectral_shapes(n_obs, np.r_[0, least_span(n_obs) * CORNERS])
    families = [(shapes[0], np.log(weights)), (np.concatenate(shapes[1:]), 0.0)]
    return [(1 / spectra, prior - np.log(spectra).sum(axis=1) / 2) for spectra, prior in families]
