"""The two regressions behind every test: of the responses, and of the tested columns, on the rest.

The other columns are the *controls*. Where rows are ample all of them are used, which is least
squares. Otherwise the Lasso selects them twice, once for each regression, so that a control is
missed only if it matters little to both (Belloni, Chernozhukov and Hansen's double selection).
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from lasso.columns import column_dots, reciprocal, unit_columns
from lasso.fitting.moments import Moments
from lasso.fitting.regression import Regression
from lasso.fitting.solver import solve_path
from lasso.inference import tuning
from mixing.series import FloatArray, IntArray

RIDGE = 1e-12  # For each column of a correlation matrix, so that collinear ones can be solved.
EXACT = 1e-8  # A column that keeps less than this share of its variance is exactly collinear.
MAX_ROUNDS = 8  # Of the scaled Lasso, which stops sooner once its noise level has settled.
CHUNK_CELLS = 2**20


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Least squares of each response on its controls.

    ``leverage`` has a column for each response, or one for all. It counts the intercept.
    """

    coef: FloatArray
    residuals: FloatArray
    leverage: FloatArray

    @property
    def is_exact(self) -> np.ndarray:
        """Whether the controls leave nothing of each response, which has variance 1."""
        return column_dots(self.residuals, self.residuals) < EXACT * len(self.residuals)


@dataclass(frozen=True, eq=False)
class Partialled:
    """The columns ``tested`` less their least-squares fit on the controls, as weights on X.

    ``leverage`` is that of the controls if they were selected, and 0 if `Outcomes` has counted it.
    ``subdiagonal`` is the mean of the first subdiagonal of their hat matrix.
    """

    tested: IntArray
    columns: IntArray
    weights: FloatArray
    leverage: FloatArray
    subdiagonal: float

    def values(self, features: FloatArray) -> FloatArray:
        """Write out those residuals."""
        is_whole = len(self.columns) == features.shape[1]
        return (features if is_whole else features[:, self.columns]) @ self.weights


def needs_selection(n_obs: int, n_features: int) -> bool:
    """Whether the columns are too many for least squares to be powerful."""
    return n_features > tuning.LEAST_SQUARES_SHARE * n_obs


class Controls:
    """Chooses the controls of one design. It works on correlations, so units do not matter."""

    def __init__(self, regression: Regression) -> None:
        self.regression = regression
        self.selects = needs_selection(regression.n_obs, regression.n_features)
        self.threshold = math.sqrt(2 * math.log(max(regression.n_features, 2)) / regression.n_obs)
        self.scales = reciprocal(regression.feature_scales)
        self.correlations = regression.gram * self.scales * self.scales[:, None]

    def outcomes(self, kept: np.ndarray) -> Outcomes:
        """Fit each response. ``kept`` marks the controls that it has whatever the Lasso says."""
        regression = self.regression
        cross = regression.cross * self.scales[:, None]
        coef = np.zeros_like(cross)
        if self.selects:
            units = reciprocal(regression.target_scales)
            first = self._scaled_lasso(cross * units, np.where(kept, 0.0, 1.0))
            errors = regression.residuals(first * self.scales[:, None] * regression.target_scales)
            # What the penalty takes from a strong control draws in its chance correlates.
            is_free = kept | (np.abs(first) > self.threshold)
            penalties = np.where(is_free, 0.0, np.sqrt(np.maximum(self.co_volatility(errors), 1.0)))
            sizes = np.abs(self._scaled_lasso(cross * units, penalties))
            leverages = []
            for target in range(regression.n_targets):
                chosen = self._strongest(sizes[:, target], kept[:, target])
                root = self._inverse_root(chosen)
                coef[chosen, target] = root @ (root.T @ cross[chosen, target])
                leverages.append(self._hat(chosen, root)[0])
        else:
            root, leverage, _ = self._whole
            coef, leverages = root @ (root.T @ cross), [leverage]
        coef *= self.scales[:, None]
        return Outcomes(coef, regression.residuals(coef), np.array(leverages).T)

    def partialled(
        self, groups: Sequence[IntArray], kept: np.ndarray, loadings: FloatArray | None = None
    ) -> list[Partialled]:
        """Take the controls out of each group of columns.

        ``kept`` marks the controls that a group has whatever the Lasso says, and ``loadings``
        multiplies the penalty on the others. Both have a column for each group.
        """
        if not self.selects:
            return [*map(self._on_all, groups)]
        found, size = [], max(1, CHUNK_CELLS // 4 // len(kept) // max(1, *map(len, groups)))
        for start in range(0, len(groups), size):
            part = slice(start, start + size)
            penalties = np.where(kept[:, part], 0.0, 1.0 if loadings is None else loadings[:, part])
            found += self._on_selected(groups[part], penalties)
        return found

    def basis(self, columns: IntArray) -> Iterator[FloatArray]:
        """Yield an orthonormal basis of these columns, a few vectors at a time."""
        n_obs, weights = self.regression.n_obs, np.zeros((len(self.scales), len(columns)))
        weights[columns] = self._inverse_root(columns) * self.scales[columns, None]
        features = self.regression.features
        if 2 * len(columns) < len(weights):
            features, weights = features[:, columns], weights[columns]
        for part in np.array_split(weights, 1 + n_obs * len(columns) // (8 * CHUNK_CELLS), axis=1):
            yield features @ part / math.sqrt(n_obs)

    def co_volatility(self, table: FloatArray) -> FloatArray:
        """Return the mean of x²·v² for standardised columns x of the design and v of ``table``.

        It is the factor by which shared volatility raises the variance of a chance correlation.
        """
        return unit_columns(self.regression.features).T ** 2 @ unit_columns(table) ** 2 / len(table)

    @cached_property
    def persistence(self) -> FloatArray:
        """The first autocorrelation of each column."""
        features = self.regression.features
        return column_dots(features[1:], features[:-1]) * self.scales**2 / len(features)

    @cached_property
    def _whole(self) -> tuple[FloatArray, FloatArray, float]:
        root = self._inverse_root(np.arange(len(self.scales)))
        return root, *self._hat(slice(None), root)

    def _inverse_root(self, columns: IntArray) -> FloatArray:
        """Return W such that WW' inverts the correlations of these columns."""
        block = self.correlations[np.ix_(columns, columns)]
        block[np.diag_indices_from(block)] = 1 + RIDGE * len(block)
        return linalg.lapack.dtrtri(np.linalg.cholesky(block).T)[0] if len(block) else block

    def _on_all(self, group: IntArray) -> Partialled:
        everything, (root, _, subdiagonal) = np.arange(len(self.scales)), self._whole
        precision = root @ root[group].T
        solved = np.linalg.solve(precision[group], precision.T).astype(float, copy=False)
        weights = self._in_units(solved.T, group, everything)
        return Partialled(group, everything, weights, np.zeros(1), subdiagonal)

    def _on_selected(self, groups: Sequence[IntArray], penalties: FloatArray) -> list[Partialled]:
        """Regress each column on all the others, and pool what the Lasso picks for a group."""
        tested, counts = np.concatenate(groups), [len(group) for group in groups]
        kept = penalties == 0
        penalties[tested, np.repeat(np.arange(len(groups)), counts)] = 0.0
        weights = np.repeat(penalties, counts, axis=1)
        weights[tested, np.arange(len(tested))] = np.inf
        sizes = np.abs(self._scaled_lasso(self.correlations[:, tested], weights))
        pooled = [
            part.max(axis=1, initial=0.0) for part in np.split(sizes, np.cumsum(counts)[:-1], 1)
        ]
        found = []
        for group, size, always in zip(groups, pooled, kept.T, strict=True):
            size[group] = 0.0
            chosen = self._strongest(size, always)
            root = self._inverse_root(chosen)
            fitted = root @ (root.T @ self.correlations[np.ix_(chosen, group)])
            columns = np.concatenate([group, chosen])
            order = np.argsort(columns)
            weights = np.vstack([np.eye(len(group)), -fitted])
            weights = self._in_units(weights, group, columns)
            found.append(
                Partialled(group, columns[order], weights[order], *self._hat(chosen, root))
            )
        return found

    def _scaled_lasso(self, cross: FloatArray, weights: FloatArray) -> FloatArray:
        """Return the coefficients at σ times the threshold √(2·log p/T).

        The responses have variance 1. Each one's noise level σ is that of its own residuals, found
        by iteration (Sun and Zhang's scaled Lasso).
        """
        n_obs, (n_features, n_responses) = self.regression.n_obs, cross.shape
        coef, noise, active = np.zeros_like(cross), np.ones(n_responses), np.arange(n_responses)
        for _ in range(MAX_ROUNDS):
            if not len(active):
                break
            ones, part = np.ones(len(active)), cross[:, active]
            moments = Moments(
                n_obs, np.zeros(n_features), 0 * ones, self.correlations, part, ones, (), ()
            )
            levels = weights[:, active] * noise[active]
            coef[:, active] = fit = solve_path(
                moments, [2 * self.threshold], weights=levels, start=coef[:, active]
            ).coefs[0]
            # At a solution θ'Γθ is θ'c less the penalty, so the residuals need no product with Γ.
            paid = self.threshold * column_dots(np.abs(fit), np.where(fit != 0, levels, 0.0))
            level = np.sqrt(np.maximum(1 - column_dots(fit, part) - paid, EXACT))
            is_moving = level < 0.9 * noise[active]
            noise[active] = level
            active = active[is_moving]
        return coef

    def _strongest(self, sizes: FloatArray, kept: np.ndarray) -> IntArray:
        """Return the controls selected, but no more than least squares would be trusted with."""
        chosen = np.flatnonzero((sizes > 0) & ~kept)
        room = max(0, int(tuning.LEAST_SQUARES_SHARE * self.regression.n_obs) - kept.sum())
        chosen = chosen[np.argsort(-sizes[chosen])[:room]]
        return np.union1d(chosen, np.flatnonzero(kept))

    def _hat(self, columns: IntArray | slice, root: FloatArray) -> tuple[FloatArray, float]:
        """Return the diagonal of the hat matrix, and the mean of the entries next to it."""
        features, root = self.regression.features, root * self.scales[columns, None]
        parts = np.array_split(features, 1 + len(features) * len(root) // CHUNK_CELLS)
        squares, products = [], 0.0
        for part in parts:
            whitened = part[:, columns] @ root
            squares.append(column_dots(whitened.T, whitened.T))
            products += np.vdot(whitened[1:], whitened[:-1])
        return (np.concatenate(squares) + 1) / len(features), products / len(features) ** 2

    def _in_units(self, weights: FloatArray, group: IntArray, columns: IntArray) -> FloatArray:
        return weights * self.scales[columns, None] * reciprocal(self.scales[group])
