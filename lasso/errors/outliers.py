"""Widen a bound for rows of very high leverage, as after a burst or a wrong entry.

Least squares passes through such rows, so nothing in its residuals shows their errors. The error
is therefore measured a second time, from least squares on the other rows.
"""

import numpy as np

from lasso.errors.blocks import NoBoundError
from lasso.errors.least_squares import LeastSquares
from lasso.errors.risk import Estimator, risks
from lasso.errors.squared import SquaredErrors
from lasso.fitting.regression import Regression


def robust_risks(
    regression: Regression, ols: LeastSquares, tail_prob: float, fit: Estimator
) -> tuple[SquaredErrors, SquaredErrors]:
    """Return the larger of `risks` with and without the outlying rows."""
    estimate, upper = risks(regression, ols, tail_prob, fit)
    dropped = ols.outliers
    if not dropped.any():
        return estimate, upper
    # If the best predictor's errors on those rows are orthogonal to its predictions, these lie on
    # the sphere whose diameter joins 0 to the responses. That serves where the refit says nothing.
    centre = regression.targets[dropped] / 2
    gap = regression.features[dropped] @ fit.coef - centre
    added = (np.linalg.norm(gap, axis=0) + np.linalg.norm(centre, axis=0)) ** 2 / regression.n_obs
    added = np.array([np.zeros_like(added), added])
    fallback = SquaredErrors(upper.totals + added.sum(axis=1), upper.responses + added)
    try:
        found, bound = risks(regression, ols.without_outliers(regression), tail_prob, fit)
    except NoBoundError:
        return estimate, fallback
    margin = bound.prediction - found.prediction
    if margin > max(found.prediction, fallback.prediction):
        return estimate, upper.widest(bound.tightest(fallback))
    return estimate.widest(found), upper.widest(bound)
