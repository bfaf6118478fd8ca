"""The exponents of the published inequalities, and the bound that an exponent gives."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from concentration.bounds.base import TailBound
from concentration.bounds.bernstein import bennett_function
from mixing.series import FloatArray

Exponent: TypeAlias = Callable[[FloatArray], FloatArray]
"""Maps deviations t to x, where P(mean ≥ t) ≤ exp(−x)."""

LARGEST_RATIO = 1e150  # Its square is finite.


@dataclass(frozen=True, repr=False, eq=False)
class ExponentialBound(TailBound):
    """exp(−exponent) for each of ``n_sides`` tails."""

    exponent: Exponent
    n_sides: int = 2

    def _log_probability(self, deviations: FloatArray) -> FloatArray:
        return math.log(self.n_sides) - self.exponent(deviations)


def hoeffding(n_obs: float, span: float, shift: float = 0.0) -> Exponent:
    """2T(t − shift)²/span²."""
    return lambda t: 2 * n_obs * _ratio(np.maximum(t - shift, 0), span) ** 2


def bernstein(n_obs: float, quadratic: float, linear: float) -> Exponent:
    """Tt²/(quadratic + linear·t)."""
    return lambda t: n_obs * (t / (quadratic / t + linear))


def bennett(n_obs: float, variance: float, largest: float) -> Exponent:
    """(Tσ²/b²)·h(bt/σ²)."""
    unit = variance / largest
    return lambda t: n_obs * unit / largest * bennett_function(_ratio(t, unit))


def effective_size(n_obs: float, gap: float) -> float:
    """T(1 − λ)/(1 + λ), with λ = max(1 − gap, 0)."""
    return n_obs * min(gap / max(2 - gap, 1), 1)


def jiang_sun_fan(n_obs: float, gap: float, variance: float, largest: float) -> Exponent:
    """Bernstein's exponent with the variance times (1 + λ)/(1 − λ)."""
    linear = 1 / 3 if gap >= 1 else 5 / gap
    return bernstein(n_obs, 2 * variance / effective_size(1, gap), 2 * linear * largest)


def paulin_variance(
    n_obs: float, gap: float, variance: float, largest: float, asymptotic_variance: float
) -> Exponent:
    """Tt²/(2σ²_as + 1.6σ² + 10bt/γ)."""
    return bernstein(n_obs, 2 * asymptotic_variance + 1.6 * variance, 10 * largest / gap)


def paulin_pseudo(n_obs: float, pseudo_gap: float, variance: float, largest: float) -> Exponent:
    """Tt²γ/(8σ²(1 + 1/(Tγ)) + 20bt)."""
    size = n_obs * pseudo_gap
    return bernstein(size, 8 * variance * (1 + 1 / size), 20 * largest)


def lezaud(n_obs: float, gap: float, variance: float, largest: float) -> Exponent:
    """Tt²γ/(4σ²(1 + h(5bt/σ²))) − γ/5, with h(x) = (√(1 + x) − 1 + x/2)/2."""
    unit = variance / largest

    def exponent(t: FloatArray) -> FloatArray:
        u = _ratio(t, unit)
        h = (np.sqrt(1 + 5 * u) - 1 + 5 * u / 2) / 2
        return n_obs * gap * unit / largest * (u / (4 + 4 * h)) * u - gap / 5

    return exponent


def maurer_pontil_radius(
    n_obs: int, span: float, sample_variance: FloatArray, failure_prob: float
) -> FloatArray:
    """The one-sided radius, from the unbiased sample variance."""
    depth = math.log(2 / failure_prob)
    return np.sqrt(2 * sample_variance * depth / n_obs) + 7 * span * depth / (3 * (n_obs - 1))


def maurer_pontil(n_obs: int, span: float) -> Exponent:
    """Invert `maurer_pontil_radius` at the largest sample variance, T·span²/(4(T − 1))."""

    def exponent(t: FloatArray) -> FloatArray:
        u = _ratio(t, span)
        return (n_obs - 1) * 8 * (u / (1 + np.sqrt(1 + 56 * u / 3))) ** 2 - math.log(2)

    return exponent


def two_state(n_obs: float, gap: float, variance: float, largest: float) -> Exponent:
    """T times the rate of the worst chain with this gap, variance and largest value.

    That chain has the values ``largest`` and −variance/largest, and redraws its state with
    probability ``gap``. The rate is the relative entropy of the likeliest flows between its states
    that give a mean of t (docs/theory/exact.md).
    """
    gap, spread = min(gap, 1.0), variance / largest / largest
    law = np.array([[1.0], [spread]]) / (1 + spread)  # Of the low state and the high one.

    def exponent(t: FloatArray) -> FloatArray:
        u = np.minimum(t / largest, 1 - 1e-12)
        shares = np.array([1 - u, spread + u]) / (1 + spread)
        coupling = 4 * (1 - gap) / gap**2 * np.prod(shares / law, axis=0)
        root = 1 + np.sqrt(1 + coupling)
        tilted = np.array([2 * shares[::-1], coupling / root + 2 * shares]) / root
        steps = np.array([gap * law[::-1], 1 - gap + gap * law])  # To leave, and to stay.
        change = tilted / steps - 1
        change -= np.clip(change, -1e-14, 1e-14)  # Its rounding error, taken against us.
        rate = np.sum(shares * steps * bennett_function(change), axis=(0, 1))
        return np.where(t > largest, np.inf, n_obs * rate)

    return exponent


def _ratio(deviations: FloatArray, scale: float) -> FloatArray:
    return np.minimum(deviations / scale, LARGEST_RATIO)
