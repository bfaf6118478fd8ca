"""The standard error of a series' mean, and the interval that follows from it."""

import math
from typing import NamedTuple

import numpy as np
from scipy import fft, linalg, special

from concentration.means import tuning
from mixing.series import FloatArray, fit_autoregression

N_BATCHES = 30  # Schmeiser's rule for batch means: more than 30 gain little.


class MeanVariance(NamedTuple):
    """An estimate of the variance of the mean, about as precise as a χ² with ``degrees``."""

    variance: float
    degrees: float


def mean_variance(scores: FloatArray) -> MeanVariance:
    """Estimate the variance of the mean of a standardised series; inf at a unit root."""
    n_obs = len(scores)
    max_order = min(int(10 * math.log10(n_obs)), n_obs // 5)
    found, criterion = _autoregressive(scores, max_order, tuning.SERIES_BIAS)
    if (length := n_obs // N_BATCHES) < 2:
        return found
    batches = scores[n_obs % length :].reshape(-1, length).mean(axis=1)
    slow, _ = _autoregressive(batches - batches.mean(), 1, tuning.BATCH_BIAS)
    variance = slow.variance * len(batches) * length / n_obs
    if variance > tuning.BATCH_RATIO * found.variance:
        found = MeanVariance(variance, min(found.degrees, slow.degrees))
    # An autoregression cuts off a level that fades slowly. A model of one counts if it fits best.
    size = 2 * fft.next_fast_len(n_obs, real=True)
    power = np.abs(fft.rfft(scores, size)[1:]) ** 2 * (2 / size / n_obs)
    cosines = np.cos(2 * np.pi * np.arange(1, len(power) + 1) / size)
    fits = _arma(power, cosines, n_obs), _long_memory(power, cosines, n_obs)
    rival, best = min(fits, key=lambda fit: fit[1])
    return max(found, rival) if best <= criterion else found


def margins(scores: FloatArray, found: MeanVariance, failure_prob: float) -> tuple[float, float]:
    """Return how far below and above the sample mean the interval reaches.

    A sample that lacks its share of a long tail has both a low mean and a low variance. So the
    t interval is extended on that side by the first term of its Cornish–Fisher expansion.
    """
    error, side = math.sqrt(found.variance), failure_prob / 2
    skewness = tuning.SKEWNESS_RATIO * float(np.mean(scores * scores * scores)) * min(error, 1.0)
    shift = skewness * (2 * special.ndtri(side) ** 2 + 1) / 6
    radius = -special.stdtrit(found.degrees, side)
    return float(error * (radius + max(-shift, 0.0))), float(error * (radius + max(shift, 0.0)))


def _autoregressive(
    values: FloatArray, max_order: int, bias_rows: float
) -> tuple[MeanVariance, float]:
    """Return σ²/(T·(1 − Σφ)²) for the autoregression that AIC picks, and its criterion.

    The degrees of freedom come from the delta method. The sum Σφ is first raised by its bias,
    about (``bias_rows``·Σφ + order·(1 − Σφ))/T.
    """
    # Zeros at both ends make this the Yule–Walker fit, which uses every row and is stable.
    n_obs, padded = len(values), np.pad(values, max_order)
    whole = np.zeros(len(padded), np.intp)
    fit = fit_autoregression(padded, whole, max_order, min_order=1, criterion="aic")
    noise = float(fit.noise_covariance[0, 0]) * fit.n_rows / (n_obs - fit.order - 1)
    gap = 1 - float(fit.coefs.sum())
    spread = linalg.solve_triangular(fit.factor, np.ones(fit.order), lower=True)
    degrees = 1 / (2 * noise * (spread @ spread) / gap**2 + 1 / n_obs)
    gap -= (bias_rows * max(1 - gap, 0.0) + fit.order * gap) / n_obs
    found = MeanVariance(noise / n_obs / gap**2 if gap > 0 else math.inf, max(degrees, 1.0))
    return found, _criterion(noise * (n_obs - fit.order - 1) / n_obs, fit.order, n_obs)


def _arma(power: FloatArray, cosines: FloatArray, n_obs: int) -> tuple[MeanVariance, float]:
    """Do as `_autoregressive` for Whittle's fit of (1 − φL)·x = (1 + θL)·ε, with θ < 0."""
    from scipy import optimize

    def fit(theta: float) -> tuple[float, float]:
        filtered = power / (1 + 2 * theta * cosines + theta**2)
        phi = float(filtered @ cosines / filtered.sum())
        return float(filtered.sum()) * (1 - phi**2), phi

    theta = float(optimize.minimize_scalar(lambda each: fit(each)[0], bounds=(-0.99, 0)).x)
    noise, phi = fit(theta)
    # By the delta method, log((1 + θ)/(1 − φ)) has this variance, in units of 1/T.
    spread = 2 * (1 + phi * theta) / ((1 - phi) * (1 + theta))
    gap = 1 - phi - tuning.SERIES_BIAS * max(phi, 0.0) / n_obs
    variance = noise * (1 + theta) ** 2 / n_obs / gap**2 if gap > 0 else math.inf
    return MeanVariance(variance, max(n_obs / (2 * spread + 1), 1.0)), _criterion(noise, 2, n_obs)


def _long_memory(power: FloatArray, cosines: FloatArray, n_obs: int) -> tuple[MeanVariance, float]:
    """Likewise for fractional noise (1 − L)^(−d)·ε, which counts only if d is clearly above 0."""
    from scipy import optimize

    logs = np.log(2 - 2 * cosines)
    fit = optimize.minimize_scalar(lambda d: power @ np.exp(d * logs), bounds=(0, 0.49))
    d, error = fit.x, math.sqrt(6 / n_obs) / math.pi
    if d < -special.ndtri(tuning.LONG_MEMORY_LEVEL) * error:
        return MeanVariance(0.0, 1.0), math.inf
    factor = math.gamma(1 - 2 * d) / (1 + 2 * d) / math.gamma(1 + d) / math.gamma(1 - d)
    # Near d = ½ the formula explodes, as it can by chance in a short series.
    variance = min(float(fit.fun * factor * n_obs ** (2 * d - 1)), 1 / tuning.MIN_EFFECTIVE)
    degrees = max(2 / (2 * math.log(n_obs) * error) ** 2, 1.0)
    return MeanVariance(variance, degrees), _criterion(fit.fun, 1, n_obs)


def _criterion(noise: float, n_parameters: int, n_obs: int) -> float:
    """Hannan and Quinn's criterion, by which short memory and long memory are compared."""
    return n_obs * math.log(noise) + 2 * n_parameters * math.log(math.log(n_obs))
