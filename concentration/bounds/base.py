"""What every tail bound offers: a probability, a radius, and an account of its choices."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mixing.series import Basis, FloatArray, InputError, check_probability, round_up
from tails.envelopes.algebra import TINY, exp_up

# Far above the rounding error of any formula here, so a radius errs on the safe side.
SAFE_SIDE = 1 + 1e-10
SEARCH_POINTS, SEARCH_ROUNDS = 128, 6  # These narrow the range of floats to one part in 10⁹.
BATCH = 1000  # Deviations at a time, as a bound may hold hundreds of curves for each.
UNREACHED = (
    "No deviation is that unlikely under this bound; allow a larger failure probability, or give "
    "a longer series."
)


@dataclass(frozen=True, repr=False)
class Choice:
    """How a bound reached its radius at one failure probability.

    Attributes
    ----------
    method : str
        The inequality that gave the radius.
    radius, failure_prob : float
        The claim: a deviation of ``radius`` or more has probability at most ``failure_prob``.
    terms : mapping
        The probabilities that add up to ``failure_prob``, by name.
    block_length, gap : int or None
        The length of the runs treated as independent, and the steps left out between two.
    truncation_level : float or None
        The level at which single values are capped.
    reason : str
        Why the radius is infinite, and the remedy; empty when it is finite.
    """

    method: str
    radius: float
    failure_prob: float
    basis: Basis
    terms: Mapping[str, float] = field(default_factory=dict)
    block_length: int | None = None
    gap: int | None = None
    truncation_level: float | None = None
    reason: str = ""

    def __repr__(self) -> str:
        if self.reason:
            return f"Choice({self.method}: no finite radius. {self.reason})"
        parts = [f"P(deviation >= {round_up(self.radius)}) <= {round_up(self.failure_prob)}"]
        if self.block_length is not None:
            parts.append(f"blocks of {self.block_length} with gaps of {self.gap}")
        if self.truncation_level is not None:
            parts.append(f"truncated at {self.truncation_level:.3g}")
        return f"Choice({self.method}: {', '.join(parts)}; {self.basis})"


@dataclass(frozen=True, repr=False, eq=False)
class TailBound(ABC):
    """An upper bound on P(|statistic| ≥ deviation) at every deviation.

    Attributes
    ----------
    method : str
        The name of the inequality.
    basis : Basis
        The weakest basis among the inputs.
    reason : str
        Why the inequality does not apply, and the remedy; empty when it does.
    """

    method: str
    basis: Basis
    reason: str = field(default="", kw_only=True)

    @abstractmethod
    def _log_probability(self, deviations: FloatArray) -> FloatArray:
        """Bound the logarithm at a one-dimensional array of positive, finite deviations."""

    def _choose(self, failure_prob: float) -> Choice:
        """Invert ``_log_probability``. A bound with an inverse in closed form overrides this."""
        return self._choice(self._search_radius(failure_prob), failure_prob)

    def _choice(
        self,
        radius: float,
        failure_prob: float,
        log_costs: Mapping[str, Any] | None = None,
        *,
        reason: str = UNREACHED,
        **layout: Any,
    ) -> Choice:
        """Round a radius up, or give the reason for inf. Concentration gets what is not spent."""
        claim = self.method, float(radius) * SAFE_SIDE, failure_prob, self.basis
        if math.isinf(radius):
            return Choice(*claim, reason=reason, **layout)
        costs = {name: math.exp(log_cost) for name, log_cost in (log_costs or {}).items()}
        terms = {"concentration": failure_prob - sum(costs.values()), **costs}
        return Choice(*claim, terms, **layout)

    def _search_radius(self, failure_prob: float) -> float:
        """Invert ``_log_probability`` on ever finer grids, and return the safe end."""
        low, high = TINY, 1 / TINY
        for _ in range(SEARCH_ROUNDS):
            grid = np.exp(np.linspace(math.log(low), math.log(high), SEARCH_POINTS))
            enough = self._log_probability(grid[1:]) <= math.log(failure_prob)
            if not enough.any():
                break
            first = int(np.argmax(enough))
            low, high = grid[first : first + 2]
        return high if high < 0.5 / TINY else math.inf

    @property
    def applies(self) -> bool:
        """Whether the hypotheses hold. If not, every probability is 1 and every radius inf."""
        return not self.reason

    def log_probability(self, deviation: ArrayLike) -> Any:
        """Return the logarithm of `probability`, which does not underflow."""
        deviations = np.asarray(deviation, dtype=float)
        if not (deviations >= 0).all():
            bad = deviations[~(deviations >= 0)][0]
            raise InputError(f"deviation={bad} must be 0 or more: it is a distance from the mean.")
        logs = np.where(np.isinf(deviations), -np.inf, 0.0)
        inside = (deviations > 0) & np.isfinite(deviations)
        batches = np.array_split(deviations[inside], 1 + inside.sum() // BATCH)
        with np.errstate(divide="ignore", over="ignore"):
            logs[inside] = np.minimum(np.concatenate([*map(self._log_probability, batches)]), 0.0)
        return logs if logs.ndim else float(logs)

    def probability(self, deviation: ArrayLike) -> Any:
        """Bound the chance of a deviation at least this large; a float, or an array like it."""
        probabilities = exp_up(self.log_probability(deviation))
        return probabilities if probabilities.ndim else float(probabilities)

    def explain(self, failure_prob: float) -> Choice:
        """Return the radius with the method, blocks, truncation level and terms behind it."""
        with np.errstate(divide="ignore", over="ignore"):
            return self._choose(check_probability("failure_prob", failure_prob))

    def radius(self, failure_prob: ArrayLike) -> Any:
        """Return the least deviation whose `probability` is at most ``failure_prob``, or inf.

        The result is a float, or an array like ``failure_prob``.
        """
        levels = np.asarray(failure_prob)
        radii = np.reshape([self.explain(level).radius for level in levels.flat], levels.shape)
        return radii if radii.ndim else float(radii)

    def __repr__(self) -> str:
        return repr(self.explain(0.05)).replace("Choice", "TailBound", 1)


@dataclass(frozen=True, repr=False, eq=False)
class Inapplicable(TailBound):
    """An inequality whose hypotheses fail, which therefore claims nothing."""

    def _log_probability(self, deviations: FloatArray) -> FloatArray:
        return np.zeros_like(deviations)

    def _choose(self, failure_prob: float) -> Choice:
        return self._choice(math.inf, failure_prob, reason=self.reason)


@dataclass(frozen=True, repr=False, eq=False)
class BestBound(TailBound):
    """The smallest of several bounds on one statistic, which are kept in ``candidates``."""

    candidates: tuple[TailBound, ...]

    def _log_probability(self, deviations: FloatArray) -> FloatArray:
        return np.min([bound._log_probability(deviations) for bound in self.candidates], axis=0)

    def _choose(self, failure_prob: float) -> Choice:
        choices = [bound._choose(failure_prob) for bound in self.candidates]
        return min(choices, key=lambda choice: choice.radius)


def log_remainder(log_total: FloatArray | float, log_spent: FloatArray | float) -> FloatArray:
    """Return log(total − spent), which is -inf where nothing is left."""
    return log_total + np.log(-np.expm1(np.minimum(np.subtract(log_spent, log_total), 0.0)))
