"""The master theorem for any linear fit, from its own residual correlations. No probability enters.

With r = X'(Y − XΘ̂)/T, which is seen, and g = X'W/T, which is bounded, ΓΔ = g − r. The proofs are in
docs/theory/lasso.md, under "Any fit".
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lasso.columns import reciprocal
from lasso.theory.observed.design import Curvatures, Design
from mixing.series import FloatArray

FEW_MISSED = 0, 1, 2
"""The numbers of true predictors that a fit may have missed which get a curvature of their own."""
_ROUNDING = 1e-14  # Of a term that is added and then taken away.


class NormBounds(NamedTuple):
    """Bounds on ‖Δ‖_F and on tr(Δ'ΓΔ), and the form of the theorem behind the second."""

    frobenius: float = math.inf
    prediction: float = math.inf
    method: str = "none"

    def tightest(self, other: "NormBounds") -> "NormBounds":
        best = other if other.prediction < self.prediction else self
        return best._replace(frobenius=min(self.frobenius, other.frobenius))


@dataclass(frozen=True, eq=False)
class Scores:
    """What is known of g = X'W/T on one event.

    Attributes
    ----------
    largest : array of shape (n_features, n_targets)
        A bound on the size of each entry.
    typical : array like ``largest``
        Over a true support of k entries a response, and for predictors of variance 1, a weighted
        sum of squares of g is at most that of these, plus k·``reserve`` times the largest weight.
    without_sparsity : NormBounds
        What the bound on g in the norm of Γ⁺ gives for the fit.
    """

    largest: FloatArray
    typical: FloatArray
    without_sparsity: NormBounds
    reserve: float = 0.0

    def at_least(self, other: "Scores") -> "Scores":
        """Raise each of these bounds to the other's, where that has one."""
        without = self.without_sparsity
        if other.without_sparsity.prediction < math.inf:
            sizes = np.maximum(without[:2], other.without_sparsity[:2]).tolist()
            without = NormBounds(sizes[0], sizes[1], without.method)
        largest = np.maximum(self.largest, other.largest)
        return Scores(largest, np.maximum(self.typical, other.typical), without, self.reserve)


@dataclass(frozen=True, eq=False)
class Estimate:
    """An estimate ``coef`` of Θ*, with its residual correlations ``gradient``, r."""

    design: Design
    coef: FloatArray
    gradient: FloatArray

    @classmethod
    def of(cls, design: Design, coef: FloatArray) -> "Estimate":
        return cls(design, coef, design.regression.residual_cross(coef))

    @cached_property
    def residual_covariance(self) -> FloatArray:
        residuals = self.design.regression.residuals(self.coef)
        return residuals.T @ residuals / len(residuals)

    def within_norm(self, norm: float) -> NormBounds:
        """Bound the errors if tr(g'Γ⁺g) ≤ ``norm``², by the triangle inequality."""
        design = self.design
        gap = self.coef - design.least_squares
        distance = math.sqrt(design.regression.prediction_sizes(gap).sum())
        frobenius = float(np.linalg.norm(gap)) + self._frobenius(norm * norm)
        return NormBounds(frobenius, (distance + norm) * (distance + norm), "no sparsity")

    def within_l1_norm(self, scores: Scores, l1_norm: float) -> NormBounds:
        """Bound the errors if no column of Θ* has an ℓ1 norm above ``l1_norm``."""
        own = np.maximum(np.abs(self.coef) * scores.largest - self.coef * self.gradient, 0.0)
        furthest = (scores.largest + np.abs(self.gradient)).max(axis=0)
        prediction = float(own.sum() + l1_norm * furthest.sum())
        return NormBounds(self._frobenius(prediction), prediction, "l1 norm")

    def within_sparsity(self, scores: Scores, sparsity: int, curvatures: Curvatures) -> NormBounds:
        """Bound the errors if no column of Θ* has more than ``sparsity`` nonzero entries.

        ``curvatures`` are those of `Design.curvatures`, for this sparsity and for `FEW_MISSED`.
        """
        units = curvatures.units[:, None]
        gradient, largest, typical = (
            table * reciprocal(units) for table in (self.gradient, scores.largest, scores.typical)
        )
        # Off the true support the error is the estimate itself, so its cost is nearly known.
        coef = self._on_support(self.coef * units)
        cost = np.abs(coef) * self._on_support(largest) - coef * self._on_support(gradient)
        # A support that the fit misses in few places has more curvature. One that it misses in
        # many leaves fewer places for the fit's own coefficients, whose size then counts.
        cases = [(count, count) for count in FEW_MISSED if count < sparsity]
        cases.append((len(cases), sparsity))
        kappas = np.array([curvatures.values[most] for _, most in cases])
        if not (kappas > 0).all():
            return NormBounds()
        least = np.maximum(kappas * units.min() ** 2, self.design.least_eigenvalue)

        def errors(on: FloatArray, reserve: float) -> NormBounds:
            inside, outside = self._on_support(on), _top(on * (self.coef == 0), sparsity)
            each = np.empty_like(kappas)
            for row, ((fewest, most), kappa) in enumerate(zip(cases, kappas, strict=True)):
                off = 2 * cost - kappa * coef**2
                off = np.maximum(off, 0.0) if fewest == 0 else off
                gains = np.vstack(
                    [np.maximum(inside / kappa - off, 0), outside[fewest:most] / kappa]
                )
                terms = off + _ROUNDING * np.abs(off), outside[:fewest] / kappa
                each[row] = np.vstack([*terms, _top(gains, sparsity - fewest)]).sum(axis=0)
            prediction = float(each.max(axis=0).sum() + reserve / kappas.min())
            if not least.all():
                return NormBounds(math.inf, prediction, "sparse")
            square = np.max(each / least, axis=0).sum() + reserve / np.min(kappas * least)
            return NormBounds(math.sqrt(square), prediction, "sparse")

        # (r + g)² ≤ (1 + η)(r² + g²/η), with equality where g = ηr.
        sizes = [float(_top(table**2, sparsity).sum()) for table in (gradient, typical)]
        ratio = math.sqrt(sizes[1] / sizes[0]) if min(sizes) > 0 else 1.0
        on_average = (1 + ratio) * (gradient**2 + typical**2 / ratio)
        weight = float(np.max(self.design.spreads * reciprocal(curvatures.units))) ** 2
        averaged = errors(on_average, (1 + 1 / ratio) * sparsity * weight * scores.reserve)
        return averaged.tightest(errors((np.abs(gradient) + largest) ** 2, 0.0))

    def least_error(self, sparsity: int) -> float:
        """The least ‖Δ‖_F that any Θ* of this sparsity would leave."""
        return math.sqrt(np.sort(self.coef**2, axis=0)[:-sparsity].sum())

    @cached_property
    def _support_rows(self) -> np.ndarray:
        most = np.count_nonzero(self.coef, axis=0).max()
        return np.argsort(self.coef == 0, axis=0, kind="stable")[:most]

    def _on_support(self, table: FloatArray) -> FloatArray:
        """Gather each column's entries on the fit's support at its top, with zeros below."""
        rows = self._support_rows, np.arange(table.shape[1])
        return np.where(self.coef[rows] == 0, 0.0, table[rows])

    def _frobenius(self, prediction: float) -> float:
        least = self.design.least_eigenvalue
        return math.sqrt(prediction / least) if least > 0 else math.inf


def _top(table: FloatArray, count: int) -> FloatArray:
    """Return the ``count`` largest entries of each column, largest first."""
    if 0 < count < len(table):
        table = np.partition(table, -count, axis=0)[-count:]
    return np.sort(table, axis=0)[::-1][:count]
