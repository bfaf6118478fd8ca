"""Bounds from a few moments of the mean, which need no blocks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from concentration.bounds.base import Choice, Inapplicable, TailBound, log_remainder
from concentration.bounds.cumulants import MAX_ORDER
from concentration.bounds.setting import Setting
from mixing.series import FloatArray
from tails.envelopes.algebra import TINY


@dataclass(frozen=True, repr=False, eq=False)
class _Markov(TailBound):
    """Markov's inequality for the best of several powers of the mean."""

    orders: FloatArray
    log_norms: FloatArray  # The deviations at which each bound is 1.

    def _log_probability(self, deviations: FloatArray) -> FloatArray:
        return np.min(self.orders * (self.log_norms - np.log(deviations)[:, None]), axis=1)

    def _choose(self, failure_prob: float) -> Choice:
        log_radii = self.log_norms - math.log(failure_prob) / self.orders
        return self._choice(np.exp(log_radii.min()), failure_prob)


@dataclass(frozen=True, repr=False, eq=False)
class _FourthMoment(TailBound):
    """Cantelli's inequality for the squared mean, in units of the bound on its expectation."""

    unit: float
    log_variance: float
    log_coordinates: float

    def _log_probability(self, deviations: FloatArray) -> FloatArray:
        log_square = 2 * (np.log(deviations) - math.log(self.unit))
        log_odds = 2 * log_remainder(log_square, 0.0) - self.log_variance
        return self.log_coordinates - np.logaddexp(0, log_odds)

    def _choose(self, failure_prob: float) -> Choice:
        log_odds = log_remainder(self.log_coordinates - math.log(failure_prob), 0.0)
        log_square = np.logaddexp(0, (log_odds + self.log_variance) / 2)
        return self._choice(self.unit * float(np.exp(log_square / 2)), failure_prob)


@dataclass(frozen=True, repr=False, eq=False)
class _AnyDependence(TailBound):
    """What holds under any dependence: a mean is no more spread out than one value."""

    setting: Setting

    def _log_probability(self, deviations: FloatArray) -> FloatArray:
        setting, levels = self.setting, self.setting.levels
        deviations = deviations / setting.unit
        union = math.log(setting.n_obs) + setting.tail.log_survival(deviations)
        margins = deviations[:, None] - levels.values
        convex = levels.log_excess - np.log(np.clip(margins, TINY, 1 / TINY))
        least = np.min(convex, axis=1, where=margins > 0, initial=0.0)
        return np.minimum(union, least) + setting.log_coordinates

    def _choose(self, failure_prob: float) -> Choice:
        setting, levels = self.setting, self.setting.levels
        log_each = math.log(failure_prob) - setting.log_coordinates
        largest = float(setting.tail.quantile_at_log(log_each - math.log(setting.n_obs)))
        radius = np.min(levels.values + np.exp(levels.log_excess - log_each), initial=largest)
        return self._choice(setting.unit * max(radius, TINY), failure_prob)


def chebyshev(setting: Setting) -> TailBound:
    """Return Var(mean)/t² for each coordinate."""
    return _markov("Chebyshev", setting, [2])


def higher_moments(setting: Setting) -> TailBound:
    """Return the least of E mean^k/t^k over the even k from 4 up, for each coordinate."""
    return _markov("higher moments", setting, range(4, MAX_ORDER + 1, 2))


def fourth_moment(setting: Setting) -> TailBound:
    """Return s²/(s² + (t² − V)²), where V and s² bound the mean and variance of mean²."""
    method, variance = "fourth moment", setting.mean_variance
    fourth = float(setting.mean_moment(4, setting.n_obs))
    if math.isinf(fourth):
        return _no_moment(method, setting, 4)
    unit, log_variance = setting.unit * math.sqrt(variance), math.log(fourth / variance**2 - 1)
    return _FourthMoment(method, setting.basis, unit, log_variance, setting.log_coordinates)


def envelope_only(setting: Setting) -> TailBound:
    """Return the smaller of T·H(t) and E(|ξ| − w)₊/(t − w), the latter at the best w."""
    return _AnyDependence("envelope", setting.basis, setting)


def _markov(method: str, setting: Setting, orders: Sequence[int]) -> TailBound:
    moments = np.array(setting.mean_moments(orders, setting.n_obs))
    if np.isinf(moments).all():
        return _no_moment(method, setting, orders[0])
    log_moments = np.log(np.maximum(moments, TINY)) + setting.log_coordinates
    powers = np.array(orders, dtype=float)
    return _Markov(method, setting.basis, powers, math.log(setting.unit) + log_moments / powers)


def _no_moment(method: str, setting: Setting, order: int) -> TailBound:
    reason = f"The envelope allows an infinite moment of order {order}; mean_bound needs none."
    return Inapplicable(method, setting.basis, reason=reason)
