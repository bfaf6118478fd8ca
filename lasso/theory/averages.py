"""How far sample means of variables, of squares and of products can deviate, by each inequality.

This module only describes the summands. The inequalities are those of `concentration`.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

import concentration
from concentration.bounds.setting import check_model
from mixing import Dependence
from mixing.series import InputError, check_positive
from tails import Bounded, Envelope, PolynomialTail, Subweibull, heaviest

# Beyond this, exp(x) overflows.
_MAX_LOG = 700.0
_MAX_SCALE = 1e30
_SHARES = np.geomspace(1e-6, 1, 300)  # Probabilities of the far tail, 5% apart.


@dataclass(frozen=True)
class Variable:
    """What is known of a centred variable: an envelope, and bounds on moments; inf is unknown."""

    tail: Envelope
    variance: float
    fourth_moment: float = math.inf
    block_variance: float = math.inf

    @classmethod
    def of(cls, tail: Envelope, variance: float | None = None) -> "Variable":
        """Take the moments from the envelope, unless a smaller variance is known."""
        variance, share = min(tail.moment(2), variance or math.inf), 1.0
        if isinstance(tail, Subweibull | PolynomialTail):  # Whose tail moments are exact.
            # The fourth moment is largest if the far tail takes all of the variance.
            share = np.min(_SHARES[tail.tail_moment(2, _SHARES) >= variance], initial=1.0)
        return cls(tail, variance, float(tail.tail_moment(4, share)))

    @classmethod
    def gaussian(cls, variance: float) -> "Variable":
        """Describe a normal variable with at most this variance."""
        return cls(Subweibull(2, math.sqrt(2 * variance), 1), variance, 3 * variance * variance)

    def scaled(self, factor: float) -> "Variable":
        square = factor * factor
        return Variable(
            self.tail.scaled(factor), self.variance * square, self.fourth_moment * square * square
        )

    def plus(self, other: "Variable", variance: float) -> "Variable":
        """Describe the sum or the difference, whose variance the caller knows."""
        norm = self.fourth_moment**0.25 + other.fourth_moment**0.25
        total = Variable.of(self.tail.plus(other.tail), variance)
        return replace(total, fourth_moment=min(total.fourth_moment, norm * norm * norm * norm))

    def times(self, other: "Variable") -> "Variable":
        """Describe the product with an uncorrelated variable, which is centred."""
        variance = math.sqrt(self.fourth_moment) * math.sqrt(other.fourth_moment)
        return Variable(self.tail.times(other.tail), variance)

    def centred_square(self) -> "Variable":
        """Describe ξ² − Eξ², which is at most max(ξ², Eξ²) in size."""
        square = self.tail.squared()
        if not isinstance(square, Subweibull):
            floor = Bounded(self.variance, basis=square.basis)
            return Variable(heaviest(square, floor), self.fourth_moment)
        # Raising the prefactor covers that maximum too, and Bernstein's inequality needs the form.
        log_prefactor = min((self.variance / square.scale) ** square.exponent, _MAX_LOG)
        prefactor = max(square.prefactor, math.exp(log_prefactor))
        tail = Subweibull(square.exponent, square.scale, prefactor, basis=square.basis)
        return Variable(tail, self.fourth_moment)


def check_scale(name: str, value: Any, power: int = 1) -> float:
    """Return a scale, or this power of one, whose fourth power and those of products are finite."""
    limit = _MAX_SCALE**power
    if not 1 / limit <= check_positive(name, value) <= limit:
        raise InputError(
            f"`{name}={value:g}` must lie between {1 / limit:g} and {limit:g}; change the units."
        )
    return float(value)


def checked_variable(tail: Envelope, dependence: Dependence, n_obs: int) -> Variable:
    """Validate a caller's assumptions, and describe a variable by its envelope alone."""
    check_model(tail, dependence, n_obs)
    check_scale("The envelope's median", float(tail.quantile(0.5)))
    if math.isinf(tail.moment(2)):
        raise InputError("The envelope allows an infinite variance; it needs a tail index above 2.")
    return Variable.of(tail)


def split_failure_prob(failure_prob: float, n_obs: int) -> tuple[float, float]:
    """Return the parts of δ for the second moments and for the sample means.

    The means enter squared, so their weight falls as T^(−1/2), and so does their part.
    """
    centring = failure_prob / (3 + math.sqrt(min(n_obs, 1e6)) / 20)
    return failure_prob - centring, centring


class Union(NamedTuple):
    """A claim about exp(``log_count``) means of ``n_obs`` values at once."""

    n_obs: int
    log_count: float
    failure_prob: float


@dataclass(frozen=True)
class Inequality(ABC):
    """Gives the radius within which every mean of a `Union` lies about its expectation."""

    dependence: Dependence

    @abstractmethod
    def means(self, variable: Variable, union: Union) -> float:
        """Return the radius for means of variables that ``variable`` describes."""

    def squares(self, variable: Variable, union: Union) -> float:
        """Return the radius for means of their squares."""
        return self.means(variable.centred_square(), union)

    def products(self, first: Variable, second: Variable, union: Union) -> float:
        """Return the radius for means of products of uncorrelated pairs, by the product rule."""
        return self.means(first.times(second), union)

    def polarised(self, first: Variable, second: Variable, union: Union) -> float:
        """Return the same from 4xw = (x + w)² − (x − w)², with x and w at unit variance."""
        left, right = math.sqrt(first.variance), math.sqrt(second.variance)
        if math.isinf(left * right):
            return math.inf
        total = first.scaled(1 / left).plus(second.scaled(1 / right), variance=2.0)
        both_signs = union._replace(log_count=union.log_count + math.log(2))
        return left * right * self.squares(total, both_signs) / 2


@dataclass(frozen=True)
class Explicit(Inequality):
    """The best explicit bound for any envelope under β-mixing."""

    def means(self, variable: Variable, union: Union) -> float:
        bound = concentration.max_bound(
            variable.tail,
            self.dependence,
            union.n_obs,
            log_coordinates=union.log_count,
            variance=variable.variance,
            block_variance=variable.block_variance,
        )
        return bound.radius(union.failure_prob)


@dataclass(frozen=True)
class Textbook(Inequality):
    """Yu's lemma and Bernstein's inequality, on blocks of T^ε rows or else of the best length."""

    block_exponent: float | None = None

    def means(self, variable: Variable, union: Union) -> float:
        return self.explain(variable, union).radius

    def explain(self, variable: Variable, union: Union) -> concentration.Choice:
        """Return the radius with the block length behind it."""
        length = None
        if self.block_exponent is not None:
            length = math.ceil(union.n_obs**self.block_exponent)
        bound = concentration.textbook_bound(
            variable.tail,
            self.dependence,
            union.n_obs,
            block_length=length,
            log_coordinates=union.log_count,
        )
        return bound.explain(union.failure_prob)


@dataclass(frozen=True)
class Gaussian(Inequality):
    """Laurent and Massart's inequality, for jointly Gaussian processes under α- or β-mixing."""

    coefficient: Literal["alpha", "beta"] = "beta"

    def means(self, variable: Variable, union: Union) -> float:
        return self._radius(concentration.gaussian_mean_bound, variable, union)

    def squares(self, variable: Variable, union: Union) -> float:
        return self._radius(concentration.gaussian_quadratic_bound, variable, union)

    def products(self, first: Variable, second: Variable, union: Union) -> float:
        return math.inf  # A product is not Gaussian; only polarisation applies.

    def _radius(self, inequality: Any, variable: Variable, union: Union) -> float:
        options = {"coefficient": self.coefficient, "log_coordinates": union.log_count}
        bound = inequality(variable.variance, self.dependence, union.n_obs, **options)
        return bound.radius(union.failure_prob)
