"""Tail envelopes: upper bounds H(t) on P(|ξ| ≥ t), and the rules that carry them through algebra.

No rule assumes independence. Each is proved in docs/theory/tails.md.
"""

import functools
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from mixing.series import Basis, FloatArray, InputError, check_nonnegative, check_positive

TINY = float(np.finfo(float).tiny)
# Values of -log(probability) at which quantiles are tabulated. A step is 0.14% of 1 + depth,
# which is about what rounding to the table costs a moment.
DEPTHS = np.expm1(np.linspace(0.0, math.log(1e5), 8192))
# Moments are summed down to a probability of exp(-100), and bounded by a formula beyond it.
SUMMED_DEPTHS = DEPTHS[DEPTHS <= 100]
LOG_2 = math.log(2)


@dataclass(frozen=True)
class Envelope(ABC):
    """An upper bound H(t) on P(|ξ| ≥ t), with the quantiles and moments that follow from it.

    The methods that take levels or probabilities accept arrays, and give a scalar for a scalar.

    Attributes
    ----------
    basis : Basis
        What the bound rests on. An envelope built from others inherits the weakest.
    limit : float
        A level that |ξ| may reach but never exceeds; ``inf`` if there is none.
    index : float
        Every moment of lower order is finite; ``inf`` unless the tail is polynomial.
    """

    basis: Basis = field(default=Basis.ASSUMED, kw_only=True)

    limit = math.inf
    index = math.inf

    @abstractmethod
    def _log_survival(self, level: FloatArray) -> FloatArray:
        """Return log H at levels of 0 or more; values above 0 are clipped by the caller."""

    @abstractmethod
    def _quantile(self, depth: FloatArray) -> FloatArray:
        """Return Q(exp(-depth)) for depths of 0 or more."""

    @abstractmethod
    def _log_tail_moment(self, order: float, prob: FloatArray) -> FloatArray:
        """Return `log_tail_moment` for a positive ``prob`` and an order below the index."""

    def log_survival(self, level: ArrayLike) -> FloatArray:
        """Return log H(level), which is ``-inf`` only where the probability is exactly 0."""
        levels = np.maximum(_within("level", level, -math.inf, math.inf), 0.0)
        with np.errstate(divide="ignore", over="ignore"):
            logs = np.clip(self._log_survival(levels), np.finfo(float).min, 0.0)
        return np.where(levels > self.limit, -np.inf, np.where(levels > 0, logs, 0.0))[()]

    def survival(self, level: ArrayLike) -> FloatArray:
        """Return H(level), which never underflows to 0."""
        return exp_up(self.log_survival(level))

    def quantile_at_log(self, log_prob: ArrayLike) -> FloatArray:
        """Return ``quantile(exp(log_prob))``, for probabilities too small to represent."""
        depth = 0.0 - _within("log_prob", log_prob, -math.inf, 0.0)
        with np.errstate(divide="ignore", over="ignore"):
            return np.asarray(self._quantile(depth))[()]

    def quantile(self, prob: ArrayLike) -> FloatArray:
        """Return Q(prob), the level at which H falls to ``prob``: P(|ξ| > Q(u)) ≤ u."""
        with np.errstate(divide="ignore"):
            return self.quantile_at_log(np.log(_within("prob", prob, 0.0, 1.0)))

    def tail_moment(self, order: float, prob: ArrayLike) -> FloatArray:
        """Bound the integral of Q**order over (0, prob).

        That is the most that an event of probability ``prob`` can add to E|ξ|**order.
        """
        logs = self.log_tail_moment(order, prob)
        with np.errstate(over="ignore"):
            return exp_up(logs)

    def log_tail_moment(self, order: float, prob: ArrayLike) -> FloatArray:
        """Return the log of `tail_moment`, which stays in range at any order and in any units."""
        order, probs = check_positive("order", order), _within("prob", prob, 0.0, 1.0)
        if order >= self.index:
            return np.where(probs > 0, np.inf, -np.inf)[()]
        with np.errstate(divide="ignore", over="ignore"):
            logs = self._log_tail_moment(order, np.maximum(probs, TINY))
        return np.where(probs > 0, logs, -np.inf)[()]

    def moment(self, order: float) -> float:
        """Bound E|ξ|**order; ``inf`` where the envelope allows no such moment."""
        return float(self.tail_moment(order, 1.0))

    def scaled(self, factor: float) -> "Envelope":
        """Return the envelope of ``factor`` times ξ, for a factor of either sign."""
        return self._power(check_positive("abs(factor)", abs(factor)), 1)

    def squared(self) -> "Envelope":
        """Return the envelope of ξ². ξ is subgaussian exactly when this is subexponential."""
        return self._power(1.0, 2)

    def centred(self, mean_bound: float | None = None) -> "Envelope":
        """Return the envelope of ξ − Eξ, given |Eξ| ≤ ``mean_bound`` (default: ``moment(1)``).

        A ``mean_bound`` below the default is taken on trust, so the result is at best ASSUMED.
        """
        shift, basis = self.moment(1), self.basis
        if mean_bound is not None:
            basis = basis if mean_bound >= shift else Basis.weakest(basis, Basis.ASSUMED)
            shift = check_nonnegative("mean_bound", mean_bound)
        elif self.index <= 1:
            raise InputError(f"An index of {self.index:g} bounds no mean; give `mean_bound`.")
        return replace(self._shifted(shift) if shift else self, basis=basis)

    def times(self, other: "Envelope") -> "Envelope":
        """Return the envelope of ξη, where η has the envelope ``other``."""
        found = self._product(other) or other._product(self) or Product(self, other)
        return replace(found, basis=Basis.weakest(self.basis, other.basis))

    def plus(self, other: "Envelope") -> "Envelope":
        """Return the envelope of ξ + η, where η has the envelope ``other``."""
        found = self._sum(other) or other._sum(self) or Sum(self, other)
        return replace(found, basis=Basis.weakest(self.basis, other.basis))

    # A family overrides these four where it has a closed form.
    def _product(self, other: "Envelope") -> "Envelope | None":
        return None

    def _sum(self, other: "Envelope") -> "Envelope | None":
        return None

    def _shifted(self, shift: float) -> "Envelope":
        return Offset(self, shift)

    def _power(self, factor: float, power: int) -> "Envelope":
        return Power(self, factor, power, basis=self.basis)


class Tabulated(Envelope):
    """An envelope known by its quantiles, from which the rest is read off, rounding upward."""

    @abstractmethod
    def _log_far_moment(self, order: float, prob: float) -> float:
        """Bound `log_tail_moment`, however crudely: ``prob`` is tiny."""

    @functools.cached_property
    def _table(self) -> FloatArray:
        return self.quantile_at_log(-DEPTHS)

    def _log_survival(self, level: FloatArray) -> FloatArray:
        return -DEPTHS[np.maximum(np.searchsorted(self._table, level) - 1, 0)]

    def _log_tail_moment(self, order: float, prob: FloatArray) -> FloatArray:
        edges = np.exp(-SUMMED_DEPTHS[::-1])
        heights = order * np.log(self._table[len(edges) - 1 : 0 : -1])
        far = self._log_far_moment(order, edges[0])
        totals = np.logaddexp.accumulate(np.append(far, heights + np.log(np.diff(edges))))
        step = np.maximum(np.searchsorted(edges, prob) - 1, 0)
        width = np.maximum(prob - edges[step], TINY)
        return np.logaddexp(totals[step], heights[step] + np.log(width))

    def _set_range(self, limit: float, index: float) -> None:
        vars(self).update(limit=limit, index=index)


@dataclass(frozen=True)
class Power(Tabulated):
    """The envelope of factor·|ξ|**power."""

    base: Envelope
    factor: float
    power: int

    def __post_init__(self) -> None:
        self._set_range(self.factor * self.base.limit**self.power, self.base.index / self.power)

    def _log_survival(self, level: FloatArray) -> FloatArray:
        roots = (level / self.factor) ** (1 / self.power)
        # Rounding must not carry a level past an atom, which would lose the atom's mass.
        return self.base.log_survival(roots * (1 - 4 * np.finfo(float).eps))

    def _quantile(self, depth: FloatArray) -> FloatArray:
        return self.factor * self.base._quantile(depth) ** self.power

    def _log_far_moment(self, order: float, prob: float) -> float:
        of_base = float(self.base.log_tail_moment(order * self.power, prob))
        return order * math.log(self.factor) + of_base


@dataclass(frozen=True)
class Offset(Tabulated):
    """The envelope H(t − shift) of ξ plus anything no larger than ``shift``."""

    base: Envelope
    shift: float

    def __post_init__(self) -> None:
        self._set_range(self.base.limit + self.shift, self.base.index)

    def _log_survival(self, level: FloatArray) -> FloatArray:
        return self.base.log_survival(level * (1 - 4 * np.finfo(float).eps) - self.shift)

    def _quantile(self, depth: FloatArray) -> FloatArray:
        return self.base._quantile(depth) + self.shift

    def _log_far_moment(self, order: float, prob: float) -> float:
        of_shift = order * math.log(self.shift) + math.log(prob)
        return order * LOG_2 + float(np.logaddexp(self.base.log_tail_moment(order, prob), of_shift))


@dataclass(frozen=True)
class Sum(Tabulated):
    """The envelope with quantiles Q₁(u/2) + Q₂(u/2)."""

    first: Envelope
    second: Envelope

    def __post_init__(self) -> None:
        first, second = self.first, self.second
        self._set_range(first.limit + second.limit, min(first.index, second.index))

    def _quantile(self, depth: FloatArray) -> FloatArray:
        return self.first._quantile(depth + LOG_2) + self.second._quantile(depth + LOG_2)

    def _log_far_moment(self, order: float, prob: float) -> float:
        return (order + 1) * LOG_2 + log_moment_sum((self.first, self.second), order, prob / 2)


@dataclass(frozen=True)
class Product(Tabulated):
    """The envelope with quantiles Q₁(u/2)·Q₂(u/2)."""

    first: Envelope
    second: Envelope

    def __post_init__(self) -> None:
        first, second = self.first, self.second
        self._set_range(first.limit * second.limit, harmonic_sum(first.index, second.index))

    def _quantile(self, depth: FloatArray) -> FloatArray:
        return self.first._quantile(depth + LOG_2) * self.second._quantile(depth + LOG_2)

    def _log_far_moment(self, order: float, prob: float) -> float:
        # Hölder's inequality, with weights that keep each factor below its own index.
        spare = max(1 - order / self.index, np.finfo(float).eps) / 2
        bound = LOG_2
        for part in (self.first, self.second):
            weight = order / part.index + spare
            bound += weight * float(part.log_tail_moment(order / weight, prob / 2))
        return bound


def log_moment_sum(parts: tuple[Envelope, ...], order: float, prob: float) -> float:
    return float(np.logaddexp.reduce([part.log_tail_moment(order, prob) for part in parts]))


def harmonic_sum(first: float, second: float) -> float:
    rate = 1 / first + 1 / second
    return 1 / rate if rate else math.inf


def exp_up(logs: FloatArray | float) -> FloatArray:
    """Exponentiate, giving 0 only for a logarithm of -inf and never through underflow."""
    return np.where(logs == -np.inf, 0.0, np.maximum(np.exp(logs), TINY))[()]


def _within(name: str, value: ArrayLike, low: float, high: float) -> FloatArray:
    values = np.asarray(value, dtype=float)
    inside = (values >= low) & (values <= high)
    if not inside.all():
        raise InputError(f"{name}={values[~inside][0]} must be a number from {low:g} to {high:g}.")
    return values
