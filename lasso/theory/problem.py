"""The assumptions of a guarantee, validated and restated as the chain of bounds needs them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from lasso.theory.averages import Variable, check_scale
from lasso.theory.cases import Landscape, landscape
from mixing import Dependence, GeometricMixing, Independent, PolynomialMixing
from mixing.series import InputError, check_positive, check_probability, round_down
from tails import PolynomialTail, Subweibull

Tail = Subweibull | PolynomialTail
TYPING_SLACK = 1.001
"""Lets K = √2, typed to four digits, stand for a normal of variance 1."""


@dataclass(frozen=True)
class Problem:
    """A class of regressions, a sample size and a failure probability.

    ``tail`` holds for each unit projection of X_t and of Y_t, and ``noise_tail``, if there is one,
    for each column of W, or in a true VAR for each unit projection of the innovations. ``decay`` is
    that of the series, before any lags are taken. An upper bound that was not stated is inf.
    """

    n_obs: int
    n_features: int
    n_targets: int
    sparsity: int
    total_sparsity: int
    failure_prob: float
    min_eigenvalue: float
    max_eigenvalue: float
    response_variance: float
    innovation_eigenvalues: tuple[float, float] | None
    coef_norm: float | None
    tail: Tail
    noise_tail: Tail | None
    decay: GeometricMixing | PolynomialMixing | Independent
    n_lags: int
    gaussian: bool
    mixing_coefficient: Literal["alpha", "beta"]
    block_exponent: float | None

    def __post_init__(self) -> None:
        if self.block_exponent is not None:
            check_probability("block_exponent", self.block_exponent)
        if self.mixing_coefficient not in ("alpha", "beta"):
            raise InputError(
                f"`mixing_coefficient={self.mixing_coefficient!r}` must be alpha or beta."
            )
        if self.gaussian and not (isinstance(self.tail, Subweibull) and self.tail.exponent == 2):
            raise InputError("A Gaussian process has `tail_exponent=2`; leave the exponent out.")
        if self.min_eigenvalue > self.predictor_variance * TYPING_SLACK:
            raise InputError(
                f"`min_eigenvalue={self.min_eigenvalue:g}` exceeds the largest variance that "
                f"`tail_scale=` and `max_eigenvalue=` allow, "
                f"{round_down(self.predictor_variance)}; raise those."
            )
        if self.innovation_eigenvalues is not None:
            least = self.innovation_eigenvalues[0]
            most = min(self._noise_variance, self.predictor_variance)
            if least > most * TYPING_SLACK:
                raise InputError(
                    f"The least of `innovation_eigenvalues=`, {least:g}, exceeds the largest "
                    f"variance that the rest allow an innovation, {round_down(most)}; lower it."
                )

    @property
    def dependence(self) -> Dependence:
        """The bound for the rows (X_t, Y_t)."""
        return self.decay.shifted(self.n_lags)

    @property
    def mixing_power(self) -> float:
        """The power at which the decay falls; inf if it is faster than any."""
        return self.decay.exponent if isinstance(self.decay, PolynomialMixing) else math.inf

    @property
    def landscape(self) -> Landscape | None:
        """The place among the published cases, which need geometric β and subweibull tails."""
        if isinstance(self.decay, PolynomialMixing) or isinstance(self.tail, PolynomialTail):
            return None
        if self.mixing_coefficient == "alpha":
            return None
        exponent = self.decay.exponent if isinstance(self.decay, GeometricMixing) else math.inf
        return landscape(exponent, self.tail.exponent)

    @property
    def predictor_variance(self) -> float:
        """A bound on the variance of every unit projection of X_t."""
        return min(self._variance(self.tail), self.max_eigenvalue)

    @property
    def target_variance(self) -> float:
        """A bound on the variance of each response."""
        return min(self._variance(self.tail), self.response_variance)

    @property
    def residual_variance(self) -> float:
        """A bound on that of each column of W. Only what is said of Y or W can lower it."""
        return min(self._noise_variance, self.response_variance)

    @property
    def largest_coef_norm(self) -> float:
        """A bound on ‖θ*‖₂ for each response, from θ*'Σθ* ≤ Var(y)."""
        implied = math.sqrt(self.target_variance / self.min_eigenvalue)
        return min(implied, self.coef_norm or math.inf)

    @property
    def coef_size(self) -> float:
        """A bound on ‖Θ*‖_F, which is the error of estimating Θ* by 0."""
        return self.largest_coef_norm * math.sqrt(min(self.n_targets, self.total_sparsity))

    @cached_property
    def projection(self) -> Variable:
        """Any unit projection of X_t."""
        if self.gaussian:
            return Variable.gaussian(self.predictor_variance)
        return Variable.of(self.tail, self.predictor_variance)

    @cached_property
    def residual(self) -> Variable:
        """Any column of W."""
        return self._error(self.residual_variance, self.largest_coef_norm)

    @cached_property
    def innovation(self) -> Variable:
        """Any unit projection of the innovations of a true VAR(1)."""
        norm = math.sqrt(self.predictor_variance / self.min_eigenvalue)
        return self._error(min(self._noise_variance, self.predictor_variance), norm)

    @property
    def _noise_variance(self) -> float:
        stated = (self.innovation_eigenvalues or (0, math.inf))[1]
        return min(stated, self._variance(self.noise_tail or self.tail))

    def _error(self, variance: float, coef_norm: float) -> Variable:
        """Describe y − θ'x, for a θ of at most this length."""
        if self.gaussian:
            return Variable.gaussian(variance)
        if self.noise_tail is not None:
            return Variable.of(self.noise_tail, variance)
        response = Variable.of(self.tail, max(self.target_variance, self.predictor_variance))
        return response.plus(self.projection.scaled(coef_norm), variance)

    def rate(self, n_obs: float, exponent: float) -> float:
        """Return K²/λ_min·√(s·log(2pq/δ))·T^(−exponent), the bound with its C left out."""
        log_count = math.log(2 * self.n_features * self.n_targets) - math.log(self.failure_prob)
        condition = self.tail.scale**2 / self.min_eigenvalue
        return condition * math.sqrt(self.total_sparsity * log_count) * n_obs**-exponent

    def _variance(self, tail: Tail) -> float:
        return tail.scale**2 / 2 if self.gaussian else tail.moment(2)


def read_tail(scale: float, exponent: float | None, index: float | None, name: str) -> Tail:
    """Return the envelope that the keywords describe; ``name`` is that of the scale."""
    if (exponent is None) == (index is None):
        raise InputError(
            "Give one of `tail_exponent=` (2 is subgaussian, 1 subexponential) and `tail_index=` "
            "(for a polynomial tail)."
        )
    if exponent is not None:
        return Subweibull(check_positive("tail_exponent", exponent), check_scale(name, scale))
    return PolynomialTail(check_positive("tail_index", index), check_scale(name, scale))


def read_eigenvalues(pair: Any) -> tuple[float, float] | None:
    """Return the least and the largest eigenvalue of the innovations' covariance, if given."""
    if pair is None:
        return None
    if np.shape(pair) != (2,):
        raise InputError(f"`innovation_eigenvalues={pair}` must be a pair, (least, largest).")
    least, largest = (check_scale("innovation_eigenvalues", value, power=2) for value in pair)
    if least > largest:
        raise InputError(f"`innovation_eigenvalues={pair}` must have the least first.")
    return least, largest


def read_decay(
    rate: float | None,
    exponent: float,
    power: float | None,
    prefactor: float | None,
    independent: bool,
) -> GeometricMixing | PolynomialMixing | Independent:
    """Return the decay model that the keywords describe."""
    if (rate is not None) + (power is not None) + bool(independent) != 1:
        raise InputError(
            "Give one of `mixing_rate=` (geometric decay), `mixing_power=` (polynomial decay) and "
            "`independent=True`."
        )
    if rate is None and exponent != 1:
        raise InputError(
            f"`mixing_exponent={exponent}` is for geometric decay; give `mixing_rate=`."
        )
    if independent:
        return Independent()
    front = () if prefactor is None else (check_positive("mixing_prefactor", prefactor),)
    if rate is None:
        return PolynomialMixing(check_positive("mixing_power", power), *front)
    exponent = check_positive("mixing_exponent", exponent)
    return GeometricMixing(check_positive("mixing_rate", rate), exponent, *front)
