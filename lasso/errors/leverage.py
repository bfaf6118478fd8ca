"""Find the rows that least squares passes through, and how far they move it."""

import numpy as np

from lasso.columns import column_dots, column_groups, reciprocal
from lasso.errors import tuning
from lasso.fitting.moments import Moments
from lasso.fitting.regression import Regression
from mixing.series import FloatArray

# An eigenvalue of the correlation matrix below this share of the largest is rounding error.
RANK_TOLERANCE = 1e-13
# A column takes part in a collinearity if this much of its square lies in the null space.
NULL_SHARE = 1e-8
MAX_ROUNDS = 3


def whiten(gram: FloatArray) -> tuple[FloatArray, np.ndarray]:
    """Return A with A'ΓA = I on the column space, and which columns are collinear."""
    inverse_scales = reciprocal(np.sqrt(gram.diagonal()))
    values, vectors = np.linalg.eigh(gram * np.outer(inverse_scales, inverse_scales))
    kept = values > RANK_TOLERANCE * values[-1]
    collinear = np.sum(vectors[:, ~kept] ** 2, axis=1) > NULL_SHARE
    return inverse_scales[:, None] * vectors[:, kept] / np.sqrt(values[kept]), collinear


def outlying_rows(regression: Regression, leverages: FloatArray, n_fitted: int) -> np.ndarray:
    """Mark the rows of very high leverage, those that they masked, and the row before each.

    In a lagged design, the row before holds the same outlier as its response.
    """
    dropped = np.zeros(regression.n_obs, bool)
    for _ in range(MAX_ROUNDS):
        if dropped.any():
            leverages = _row_leverages(regression, regression.moments_without(dropped))
        odds = tuning.HIGH_LEVERAGE * n_fitted / (np.sum(~dropped) - n_fitted)
        high = (leverages > max(odds / (1 + odds), tuning.SAFE_LEVERAGE)) & ~dropped
        high[:-1] |= high[1:]
        if not high.any() or np.sum(~(dropped | high)) < n_fitted + tuning.MIN_SPARE_ROWS:
            break
        dropped |= high
    return dropped


def newton_step(moments: Moments, whitening: FloatArray, coef: FloatArray) -> FloatArray:
    """Return the move from ``coef`` to least squares, in the directions that the rows show."""
    return whitening @ (whitening.T @ moments.residual_cross(coef))


def _row_leverages(regression: Regression, rest: Moments) -> FloatArray:
    """Return the leverage that each row has among the rows of ``rest``."""
    whitening = whiten(rest.gram)[0]
    centre = (rest.feature_means - regression.feature_means) @ whitening
    parts = column_groups(regression.n_features, regression.n_obs)
    bases = ((regression.features[rows] @ whitening - centre).T for rows in parts)
    return (1 + np.concatenate([column_dots(basis, basis) for basis in bases])) / rest.n_obs
