"""What the theorem needs of the observed design: its spectrum and its sparse eigenvalues."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from concentration.martingale.self_normalised import RANK_TOLERANCE
from lasso.columns import reciprocal, unit_columns
from lasso.fitting.regression import Regression
from lasso.theory.cone_search import smallest_eigenvalue
from lasso.theory.observed.sparse_eigenvalue import sparse_eigenvalues
from mixing.series import FloatArray

_SAME_UNITS = 1.05  # Standard deviations within this factor make Γ as good as the correlations.


class Curvatures(NamedTuple):
    """For each k, a bound on the least eigenvalue over each response's support and k more columns.

    The predictors are divided by ``units``.
    """

    units: FloatArray
    values: dict[int, FloatArray]


@dataclass(frozen=True, eq=False)
class Design:
    """A regression's predictors, each scaled to variance 1. A constant one stays 0.

    ``floor`` is a lower bound on λ_min(Γ), in the predictors' own units.
    """

    regression: Regression
    floor: float = 0.0

    @cached_property
    def spreads(self) -> FloatArray:
        return self.regression.feature_scales

    @cached_property
    def correlation(self) -> FloatArray:
        return self.regression.gram * np.outer(*[reciprocal(self.spreads)] * 2)

    @property
    def is_wide(self) -> bool:
        """Whether there are too many predictors for least squares to leave any residuals."""
        return int(np.count_nonzero(self.spreads)) >= self.regression.n_obs - 1

    @cached_property
    def spectrum(self) -> tuple[FloatArray, FloatArray]:
        """The eigenvalues of the correlation matrix, in rising order, and their vectors.

        A wide design has only T of them here, as any others are 0.
        """
        if not self.is_wide:
            return np.linalg.eigh(self.correlation)
        columns = unit_columns(self.regression.features)
        values, vectors = np.linalg.eigh(columns @ columns.T)
        n_obs, n_features = columns.shape
        return values / n_obs, unit_columns(columns.T @ vectors) / n_features**0.5

    @cached_property
    def rank(self) -> int:
        values = self.spectrum[0]
        return int(np.sum(values > RANK_TOLERANCE * values[-1]))

    @cached_property
    def least_squares(self) -> FloatArray:
        """Θ_ols; with collinear columns, one solution among many."""
        values, vectors = self.spectrum
        kept = slice(len(values) - self.rank, None)
        whitening = reciprocal(self.spreads)[:, None] * vectors[:, kept] / np.sqrt(values[kept])
        return whitening @ (whitening.T @ self.regression.cross)

    @cached_property
    def min_eigenvalue(self) -> float:
        """A lower bound on the least eigenvalue of the correlations of the columns that vary."""
        if self.is_wide or not 0 < self.rank == np.count_nonzero(self.spreads):
            return 0.0
        return max(smallest_eigenvalue(self.spectrum[0][-self.rank :]), 0.0)

    @property
    def least_eigenvalue(self) -> float:
        """A lower bound on λ_min(Γ), in the predictors' own units."""
        return max(self.min_eigenvalue * float(self.spreads.min()) ** 2, self.floor)

    def curvatures(self, support: np.ndarray, sparsities: Sequence[int]) -> list[Curvatures]:
        """Certify sparse eigenvalues of the correlations, and then of Γ itself if it differs."""
        gram, spreads = self.regression.gram, self.spreads
        views = [(spreads, self.correlation, self.spectrum, self.min_eigenvalue)]
        if not self.is_wide and spreads.max() > _SAME_UNITS * spreads.min() > 0:
            views.append((np.ones_like(spreads), gram, np.linalg.eigh(gram), self.least_eigenvalue))
        found = []
        for units, matrix, spectrum, least in views:
            values = np.maximum(sparse_eigenvalues(matrix, spectrum, support, sparsities), least)
            found.append(Curvatures(units, dict(zip(sparsities, values, strict=True))))
        return found
