"""Bound the moments of a sum of β-mixing values through its cumulants.

A joint cumulant vanishes when its variables split into two independent groups, so each is charged
the dependence across the widest gap among its times. The proofs are in
docs/theory/concentration.md, under "Moments of a sum".
"""

import functools
import math

import numpy as np
from scipy import special

from mixing.series import FloatArray
from tails import Envelope

MAX_ORDER = 12  # Each further even order gains under 1% on the radius.
SPLITS = np.geomspace(1e-12, 1, 40)  # The probabilities of the levels at which to split a moment.


def sum_moments(
    tail: Envelope, betas: FloatArray, lags: FloatArray, variance: float, block_variance: float
) -> dict[int, FloatArray]:
    """Bound |E S_j^k|/n^(k/2) for all j ≤ n, where S_j sums j consecutive values and n is a lag.

    ``betas[i]`` must bound β from ``lags[i]`` on. The result has an array like ``lags`` for each
    order k from 2 to `MAX_ORDER`, with inf where the envelope or the float range gives out.
    """
    moments = {0: np.ones(len(lags)), 1: np.zeros(len(lags))}
    cumulants: dict[int, FloatArray] = {}
    with np.errstate(over="ignore", invalid="ignore"):
        for order, (tied, charges) in _joint_cumulants(tail, betas, variance).items():
            counts = np.diff(np.polyval(_tuple_counts(order), lags - 1))
            spread_out = np.where(charges[:-1] > 0, counts * charges[:-1], 0.0)
            per_step = tied + np.r_[0.0, np.cumsum(spread_out)]
            if order == 2:  # A sum of n values has only n − ℓ pairs at lag ℓ.
                missing = np.r_[0.0, np.cumsum(spread_out * (lags[:-1] + lags[1:] - 1) / 2)] / lags
                per_step = np.fmin(per_step - missing, block_variance)
            cumulants[order] = per_step * lags ** (1 - order / 2)
            moments[order] = cumulants[order] + sum(
                math.comb(order - 1, size - 1) * cumulants[size] * moments[order - size]
                for size in range(2, order - 1)
            )
    return {order: np.fmin(moments[order], np.inf) for order in cumulants}  # NaN is inf − inf.


def _joint_cumulants(
    tail: Envelope, betas: FloatArray, variance: float
) -> dict[int, tuple[float, FloatArray]]:
    """For each order, bound a joint cumulant at any times, and at times with a gap of each lag."""
    orders = range(2, MAX_ORDER + 1)
    distinct, position = np.unique(betas, return_inverse=True)
    covariances = {order: 2 * tail.tail_moment(order, distinct)[position] for order in orders}
    moments = _moments(tail, variance)
    bounds: dict[int, tuple[float, FloatArray]] = {}
    for order in orders:
        anywhere, across = moments[order], covariances[order]
        for size in range(2, order - 1):
            ways, rest = math.comb(order - 1, size - 1), order - size
            term = bounds[size][1] * moments[rest]
            if size < rest:
                term = np.maximum(term, bounds[size][0] * covariances[rest])
            anywhere += ways * bounds[size][0] * moments[rest]
            across = across + ways * term
        bounds[order] = anywhere, np.fmin(across, anywhere)
    return bounds


def _moments(tail: Envelope, variance: float) -> dict[int, float]:
    """Bound each E|ξ|^order by the variance up to a level, and by the envelope above it."""
    levels, moments = tail.quantile(SPLITS), {2: variance}
    for order in range(3, MAX_ORDER + 1):
        integrals = tail.tail_moment(order, SPLITS)
        above = integrals * (1 + 1e-12) - SPLITS * levels**order  # With a margin for rounding.
        splits = levels ** (order - 2) * variance + above
        moments[order] = float(np.fmin.reduce(splits, initial=integrals[-1]))
    return moments


@functools.cache
def _tuple_counts(order: int) -> list[int]:
    """The polynomial in ℓ that counts tuples of times, up to a shift, with no gap above ℓ.

    With d distinct times there are ℓ^(d−1) choices of gaps, for each map onto those times.
    """
    return [
        math.factorial(d) * special.stirling2(order, d, exact=True) for d in range(order, 0, -1)
    ]
