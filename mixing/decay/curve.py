"""Fit A·exp(−c·ℓ^γ) to the estimates of β, with intervals from the profile of the misfit."""

import functools
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from mixing.decay import tuning
from mixing.estimation import tuning as estimation_tuning
from mixing.estimation.beta import Profile
from mixing.series import FloatArray

EXPONENTS = np.array([0.25, 0.35, 0.5, 0.6, 0.7, 0.85, 1.0, 1.2, 1.5, 2.0])
PLAIN = int(np.flatnonzero(EXPONENTS == 1)[0])
FASTEST, RATE_STEP = 6.0, 0.04  # The grid of rates: its top, and its spacing in logarithm.


@dataclass(frozen=True)
class Interval:
    """An estimate and its confidence interval; an end that the data leave open is 0 or inf."""

    estimate: float
    lower: float
    upper: float


def misfit_limit() -> float:
    """The χ² that is ruled out. The level is strict, since errors at nearby lags go together."""
    return float(chdtri(1, estimation_tuning.LEVEL))


def interval_from_misfit(grid: FloatArray, misfit: FloatArray) -> Interval:
    """The best point of an increasing grid, and the first points either side that are ruled out."""
    allowed = np.flatnonzero(misfit <= misfit.min() + misfit_limit())
    ends = np.concatenate([[0.0], grid, [np.inf]])
    return Interval(*map(float, (grid[misfit.argmin()], ends[allowed[0]], ends[allowed[-1] + 2])))


@dataclass(frozen=True)
class DecayCurve:
    """The rate at γ = 1, the exponent γ, and the rate at the exponent's estimate."""

    plain_rate: Interval
    exponent: Interval
    rate: Interval


def fit_curve(profile: Profile) -> DecayCurve:
    """Fit by weighted least squares on a grid; γ is 1 unless the data rule that out."""
    heights = non_increasing(profile)
    readings = np.array([heights, np.tanh(tuning.FLATTENING * heights) / tuning.FLATTENING])
    weights = 1 / (profile.error**2 + (heights**2 / 2) ** 2)
    rates, shapes, squares = _shapes(len(profile.cells.codes), tuple(profile.lags))
    explained = np.tensordot(weights * readings, shapes, (1, 2)) ** 2 / (squares @ weights)
    misfits = (weights * readings**2).sum(axis=1)[:, None, None] - explained
    preferred = misfits[0 if profile.cells.is_discrete else 1]

    def rate_at(row: int) -> Interval:
        each = [interval_from_misfit(rates, misfit) for misfit in misfits[:, row]]
        best = float(rates[preferred[row].argmin()])
        return Interval(best, min(i.lower for i in each), max(i.upper for i in each))

    exponent = interval_from_misfit(EXPONENTS, misfits.min(axis=(0, 2)))
    plain = rate_at(PLAIN)
    if exponent.lower < 1 < exponent.upper:
        return DecayCurve(plain, Interval(1.0, exponent.lower, exponent.upper), plain)
    return DecayCurve(plain, exponent, rate_at(int(np.searchsorted(EXPONENTS, exponent.estimate))))


@functools.lru_cache(maxsize=8)
def _shapes(n_obs: int, lags: tuple[int, ...]) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The grid of rates, then the curves and their squares by (exponent, rate, lag)."""
    rates = np.exp(np.arange(np.log(1 / n_obs), np.log(FASTEST), RATE_STEP))
    spans = np.array(lags) ** EXPONENTS[:, None] - 1
    shapes = np.exp(-np.minimum(rates[:, None] * spans[:, None, :], 50.0))
    return rates, shapes, shapes**2


def non_increasing(profile: Profile) -> FloatArray:
    """Lift each estimate to the largest that is detected later, since β(ℓ) cannot rise."""
    later = np.maximum.accumulate((profile.beta * profile.detected)[::-1])[::-1]
    return np.maximum(profile.beta, later)
