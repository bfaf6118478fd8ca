"""The mean of martingale differences, with weights whose size is bounded in advance."""

import math
from dataclasses import dataclass

import numpy as np

from concentration.bounds.base import TailBound
from concentration.martingale.generating import TRUNCATION_SHARE, CappedError, usable_variance
from mixing.series import Basis, FloatArray, check_count, check_positive
from tails import Envelope

# The caps tried are those that some error passes with probability exp(−depth).
_CAP_DEPTHS = np.geomspace(1, 720, 24)
_N_TILTS = 256
_LIGHT_SHARE = 0.05


def martingale_bound(
    tail: Envelope, n_obs: int, *, variance: float | None = None, max_weight: float = 1.0
) -> TailBound:
    """Bound the mean of x_t·w_t, where nothing earlier tells the mean of the error w_t.

    Conditions (not checked): given the past and x_t, w_t has mean 0 and obeys ``tail`` and
    ``variance``; no |x_t| exceeds ``max_weight``; the mean of x_t² is at most 1. With the default
    weight this is a bound for the mean of any martingale differences. No mixing is needed.

    Parameters
    ----------
    tail : tails.Envelope
    n_obs : int
    variance : float, optional
        By default that of the envelope.
    max_weight : float

    Returns
    -------
    TailBound

    Examples
    --------
    >>> from tails import PolynomialTail
    >>> bound = martingale_bound(PolynomialTail(5, 1.4), 10_000, variance=1)
    >>> 0.02 < bound.radius(0.05) < 0.03
    True
    """
    variance, n_obs = usable_variance(tail, variance), check_count("n_obs", n_obs)
    max_weight = check_positive("max_weight", max_weight)
    slopes, intercepts = np.empty((2, len(_CAP_DEPTHS), _N_TILTS))
    with np.errstate(divide="ignore", over="ignore"):
        for row, depth in enumerate(_CAP_DEPTHS):
            error = CappedError(tail, variance, -depth - math.log(n_obs))
            tilts = error.tilts(2 * math.sqrt((depth + 1) / n_obs), max_weight, _N_TILTS)
            slopes[row] = n_obs * tilts / error.unit
            intercepts[row] = n_obs * tilts**2 * error.variance_factor(tilts * max_weight) / 2
    basis = Basis.weakest(Basis.ASSUMED, tail.basis)
    return MartingaleBound("martingale", basis, slopes, intercepts)


def martingale_radius(
    tail: Envelope,
    variance: float,
    n_obs: int,
    log_prob: float,
    max_weight: float = 1.0,
    n_weights: int = 1,
) -> float:
    """Return the radius of `martingale_bound`, for ``n_weights`` series of weights at once."""
    # A subweibull cap rises so slowly that a small share of the probability pays for it.
    share = TRUNCATION_SHARE if tail.index < math.inf else _LIGHT_SHARE
    error = CappedError(tail, variance, log_prob + math.log(share / n_obs))
    depth = math.log(2 * n_weights / (1 - share)) - log_prob
    tilts = error.tilts(math.sqrt(2 * depth / n_obs), max_weight, _N_TILTS)
    radii = depth / (tilts * n_obs) + tilts * error.variance_factor(tilts * max_weight) / 2
    return error.unit * float(radii.min())


@dataclass(frozen=True, repr=False, eq=False)
class MartingaleBound(TailBound):
    """Chernoff's bound on a sum of capped martingale differences, for each cap and tilt."""

    slopes: FloatArray
    intercepts: FloatArray

    def _log_probability(self, deviations: FloatArray) -> FloatArray:
        best = np.zeros_like(deviations)
        for row, depth in enumerate(_CAP_DEPTHS):
            gains = np.minimum(np.outer(deviations, self.slopes[row]), np.finfo(float).max)
            capped = math.log(2) + np.min(self.intercepts[row] - gains, axis=1)
            best = np.minimum(best, np.logaddexp(-depth, capped))
        return best
