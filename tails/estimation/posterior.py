"""Weigh the shapes against a sample's spacings, and read a verdict and intervals off the result.

A gap that holds n independent points is close to a gamma variable with shape n. Its weight here is
lower, to allow for dependence and for the true law being none of those in the catalogue.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from scipy import special

from mixing.series import FloatArray
from tails.estimation import tuning
from tails.estimation.dependence import Inflation
from tails.estimation.shapes import (
    XIS,
    Shapes,
    expected_gaps,
    heavy_shapes,
    mixture_shapes,
    subweibull_shapes,
)
from tails.estimation.spacings import Spacings, measure_spacings, spaced_ranks

# The Bayes factor that makes a violation. Under the other hypothesis's prior it has mean 1, so by
# Markov's inequality it reaches 20 in at most 5% of samples.
DECISIVE = math.log(20)
# No sample tells an index above 10 from a subweibull tail. Support rules out one of 5 or less.
LEAST_HEAVY_XI, RULED_OUT_XI = 0.1, 0.2
LEAST_LOG_LIKELIHOOD = -600.0  # No set of shapes may underflow to 0.


class CredibleInterval(NamedTuple):
    low: float
    estimate: float
    high: float


class Likelihoods(NamedTuple):
    """Each shape's likelihood, over the largest, and its fitted log scale; and the gaps' weight."""

    shapes: Shapes
    relative: FloatArray
    log_largest: float
    log_scales: FloatArray
    precision: float

    def log_evidence(self, least: float = 0.0, most: float = math.inf) -> float:
        """Return the log marginal likelihood of the shapes with a parameter in this range."""
        parameter = self.shapes.parameter
        prior = self.shapes.prior * ((parameter >= least) & (parameter <= most))
        return self.log_largest + math.log(prior @ self.relative / prior.sum())

    def moments(self, values: FloatArray, prior: FloatArray | float) -> tuple[float, float]:
        """Return the posterior mean and variance of a quantity with one value for each shape."""
        weights = prior * self.relative
        weights /= weights.sum()
        mean = float(weights @ values)
        return mean, float(weights @ (values - mean) ** 2)


class ShapeComparison:
    """What one sample's spacings say of its tail.

    The whole range tells the kinds of shape apart best, so it gives the verdict. Intervals and
    extrapolation discount the core, which need not match the tail.
    """

    def __init__(self, spacings: Spacings, inflation: Inflation) -> None:
        self.spacings, self.inflation = spacings, inflation
        light, self._usual = subweibull_shapes(spacings.one_sided)
        heavy, self._plain = heavy_shapes(spacings.one_sided)
        self._light = self._weigh(light, inflation.shape)
        self._heavy = self._weigh(heavy, inflation.shape)
        self._light_evidence = self._light.log_evidence()
        self.heavy_over_light = self._heavy.log_evidence(LEAST_HEAVY_XI) - self._light_evidence

    def _weigh(self, shapes: Shapes, inflation: float, discount: float = 0.0) -> Likelihoods:
        gaps, n_points = self.spacings.gaps, self.spacings.n_points
        ranks, depths = (each[: len(gaps) + 1] for each in spaced_ranks(n_points))
        clusters = np.minimum(inflation, ranks[1:])  # No larger than all that lie beyond.
        centring = tuning.CENTRE_ERROR / (n_points * depths[1:] ** 2)
        sampling = clusters / (ranks[1:] - ranks[:-1]) + centring
        weights = 1 / (sampling + tuning.MISFIT + discount / n_points * ranks[1:])
        reciprocals, logs = (each[: len(gaps)] for each in expected_gaps(shapes, n_points))
        total = float(weights.sum())
        log_scales = np.log((weights * gaps / total) @ reciprocals)
        fits = -total * log_scales - weights @ logs
        largest = float(fits.max())
        relative = np.exp(np.maximum(fits - largest, LEAST_LOG_LIKELIHOOD))
        return Likelihoods(shapes, relative, largest, log_scales, total)

    def _outer(self, shapes: Shapes) -> Likelihoods:
        # Slow changes of scale inflate the counts, but tell on the outer shape only in part.
        inflation = math.sqrt(self.inflation.shape * self.inflation.cluster_size)
        return self._weigh(shapes, inflation, tuning.CORE_DISCOUNT)

    @functools.cached_property
    def _outer_light(self) -> Likelihoods:
        return self._outer(self._light.shapes)

    @functools.cached_property
    def _outer_heavy(self) -> Likelihoods:
        return self._outer(self._heavy.shapes)

    @functools.cached_property
    def _mixtures(self) -> Likelihoods:
        return self._weigh(mixture_shapes(), self.inflation.shape)

    def mixtures_over_light(self, least_exponent: float = 0.0) -> float:
        return self._mixtures.log_evidence(least_exponent) - self._light_evidence

    @functools.cached_property
    def log_bayes_factor(self) -> float:
        """That of the heavy shapes over the plain subweibull ones or the mixtures, if closer."""
        if self.spacings.one_sided:
            return self.heavy_over_light - max(0, self.mixtures_over_light()) - tuning.HANDICAP
        return self.heavy_over_light - max(-tuning.HANDICAP, self.mixtures_over_light())

    @property
    def is_light(self) -> bool:
        """Whether the subweibull shapes fit, and rule out a low index."""
        # A law with no variance may pass in 1% of samples, not 5%.
        no_variance = self._heavy.log_evidence(0.5, 0.7) + math.log(5)
        rival = max(self._heavy.log_evidence(RULED_OUT_XI, 0.5), no_variance)
        ruled_out = self._light_evidence - rival > DECISIVE
        enough = self.spacings.n_points >= tuning.SUPPORT_POINTS * self.inflation.shape
        return ruled_out and enough and self.heavy_over_light < 0

    def theta(self, score: float) -> CredibleInterval:
        """Estimate θ = 1/γ2 to ``score`` standard errors, supposing a subweibull tail."""
        logs = np.log(self._light.shapes.parameter)
        estimate = self._light.moments(logs, self._usual)[0]
        mean, variance = self._outer_light.moments(logs, 1.0)
        margin = score * math.sqrt(variance + (logs[1] - logs[0]) ** 2 / 4)  # θ lies on a grid.
        low, high = math.exp(min(mean, estimate) - margin), math.exp(max(mean, estimate) + margin)
        # The interval takes in any mixture that the sample leaves open.
        low = min(
            [low, *(1 / each for each in (1, 2) if self.mixtures_over_light(each) > -DECISIVE)]
        )
        return CredibleInterval(low, math.exp(estimate), high)

    def xi(self, score: float) -> CredibleInterval:
        """Estimate ξ = 1/index to ``score`` standard errors, supposing a polynomial tail."""
        found, shapes = self._outer_heavy, self._heavy.shapes

        def interval(prior: FloatArray) -> CredibleInterval:
            mean, variance = found.moments(shapes.parameter, prior)
            # A heavy tail's gaps rise and fall with its level, which the likelihood leaves out.
            margin = score * math.hypot((1 + mean) * variance**0.5, tuning.MODEL_ERROR * mean)
            return CredibleInterval(max(mean - margin, 0.0), mean, mean + margin)

        plain, every = interval(self._plain), interval(shapes.prior)
        # Shapes with a normal core may form a second, heavier mode, which a variance plays down.
        order = np.argsort(shapes.parameter)
        masses = np.cumsum((shapes.prior * found.relative)[order])
        last = shapes.parameter[order[np.searchsorted(masses, special.ndtr(score) * masses[-1])]]
        high = max(plain.high, every.high, float(last + XIS[0] / 2))  # ξ lies on a grid.
        return CredibleInterval(min(plain.low, every.low), plain.estimate, high)

    def rises(self, start: int, end: float, miss: float) -> FloatArray:
        """Extrapolate from rank ``start`` to rank ``end``, which may be below 1.

        Returns the distance, a bound that falls short in at most a share ``miss`` of samples, and
        that bound if the tail is heavy. The less likely a heavy tail is, the more of its
        posterior the first bound may leave out.
        """
        depths = np.log(self.spacings.n_points / np.array([end, start - 0.5]))
        light, light_error = self._log_rise(self._outer_light, 1.0, depths)
        heavy, heavy_error = self._log_rise(self._outer_heavy, self._heavy.shapes.prior, depths)
        heavy_error *= self.inflation.shape**tuning.INFLATION_POWER
        chance, allowed = special.expit(self.heavy_over_light), tuning.HEAVY_MISS_SHARE * miss
        upper, if_heavy = heavy - heavy_error * special.ndtri(
            [allowed / max(chance, allowed), allowed]
        )
        upper = max(upper, light - light_error * special.ndtri(miss / 2))
        return np.exp([light + chance * (heavy - light), upper, if_heavy])

    def _log_rise(
        self, found: Likelihoods, prior: FloatArray | float, depths: FloatArray
    ) -> tuple[float, float]:
        mean, variance = found.moments(
            found.log_scales + np.log(found.shapes.gaps(depths)[0]), prior
        )
        # Dependence also moves the scale of all the outer gaps together.
        shared = min((self.inflation.cluster_size - 1) / self.spacings.n_points, 1.0)
        return mean, math.sqrt(variance + 1 / found.precision + shared + tuning.MODEL_ERROR**2)


def compare_shapes(ordered: FloatArray, inflation: Inflation) -> ShapeComparison | None:
    """Weigh the shapes against a sorted sample; None if it has too few values to show one."""
    spacings = measure_spacings(ordered)
    return ShapeComparison(spacings, inflation) if spacings else None
