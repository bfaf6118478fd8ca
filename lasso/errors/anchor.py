"""Find a fit whose error can be measured, as near as possible to the one that was given.

A table of coefficients may depend on the data in any way. But its gradient X'(Y − XΘ̂)/T shows the
penalty at which a Lasso or a ridge regression would be most like it. Its error is at most that
fit's, plus the distance between the two, which is 0 if it is such a fit.
"""

import math
from collections.abc import Iterator

import numpy as np

from lasso.columns import column_dots, reciprocal
from lasso.errors.least_squares import LeastSquares
from lasso.errors.risk import Estimator
from lasso.fitting.fits import LassoFit, LinearFit
from lasso.fitting.regression import Regression
from lasso.fitting.solver import solve
from mixing.series import FloatArray

EXACT = 1e-6  # Of sd(x)·sd(y): an optimality condition met this closely is met.
SAME_FIT = 0.01  # Fits whose squared distance is below this share of their error count as one.
SAME_SCALES = 0.25  # The spread of log weights; adaptive ones have about 1, even on pure noise.
RIDGE_DEGREES = 2.0  # What tuning the shrinkage costs the James–Stein estimator.
MAX_SWEEPS = 200  # A Lasso that needs more from so near a start is close to least squares.


def anchor(regression: Regression, fit: LinearFit, ols: LeastSquares) -> Estimator:
    """Return the Lasso, ridge or least-squares fit that is nearest to ``fit``."""
    noise = column_dots(ols.residuals, ols.residuals) / regression.n_obs**2
    if isinstance(fit, LassoFit) and fit.converged and _has_fixed_weights(regression, fit):
        # Free coefficients that BIC only just admits would jump to 0 on a little less signal.
        n_free = 0 if fit.weights is None else np.sum((fit.weights == 0) & (fit.coef != 0), axis=0)
        threshold = np.sqrt(n_free * math.log(regression.n_obs))
        is_marginal = regression.prediction_sizes(fit.coef) < (threshold + 2) ** 2 * noise
        return Estimator(fit.coef, threshold * is_marginal)

    def distance(other: Estimator) -> float:
        return float(regression.prediction_sizes(other.coef - fit.coef).sum())

    plain = Estimator(ols.coef)
    if distance(plain) <= SAME_FIT * ols.rank * noise.sum() / 2:
        return plain
    return min([*_candidates(regression, fit.coef), plain], key=distance)


def _has_fixed_weights(regression: Regression, fit: LassoFit) -> bool:
    """Whether the penalties follow only the columns' scales and lags, unlike adaptive ones."""
    if fit.weights is None:
        return True
    deviations = regression.feature_scales[:, None]
    used = (fit.weights > 0) & np.isfinite(fit.weights) & (deviations > 0)

    def centred_logs(values: FloatArray) -> FloatArray:
        logs = np.log(np.where(used, values, 1.0))
        return (logs - logs.sum(axis=0) / used.sum(axis=0).clip(1)) * used

    ages = centred_logs(regression.ages[:, None])
    for logs in (centred_logs(fit.weights), centred_logs(fit.weights) - centred_logs(deviations)):
        logs -= ages * np.sum(ages * logs) / (np.sum(ages**2) or 1.0)
        if np.sum(logs**2) <= SAME_SCALES**2 * used.sum():
            return True
    return False


def _candidates(regression: Regression, coef: FloatArray) -> Iterator[Estimator]:
    deviations = regression.feature_scales[:, None]
    gradient = regression.residual_cross(coef)
    tolerance = EXACT * deviations * regression.target_scales
    # A penalty applies to the coefficients as they stand, or to those of standardised columns.
    choices = (deviations, np.ones_like(deviations))
    for scales in choices:
        shrunk = scales**2 * coef
        size = column_dots(gradient, coef).clip(0) * reciprocal(column_dots(shrunk, coef))
        if np.all(np.abs(gradient - size * shrunk) <= tolerance):
            yield Estimator(coef, RIDGE_DEGREES, scales**2 * size)
            return
    for scales in choices:
        weights = scales * np.max(np.abs(gradient) * reciprocal(scales), axis=0)
        lasso = solve(regression, 2.0, weights=weights, start=coef, max_sweeps=MAX_SWEEPS)
        if lasso.converged:
            # Tuning chases the jumps of the path, and gains as the cube root of their number.
            yield Estimator(lasso.coef, np.cbrt(regression.n_features))
