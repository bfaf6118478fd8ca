"""The multi-response Lasso, at one penalty or along a path."""

from typing import Any

import numpy as np

from lasso.fitting.descent import descend
from lasso.fitting.fits import LassoFit, LassoPath
from lasso.fitting.moments import Moments
from lasso.fitting.regression import Regression
from mixing.series import FloatArray, InputError, check_count, check_nonnegative, check_positive

TOLERANCE = 1e-6  # Of λ/2: enough for the support and the bounds not to depend on column order.
PATH_TOLERANCE = 9e-4  # A path is for comparing fits, and three digits can halve its cost.
MAX_SWEEPS = 2000
# With more columns than rows a long jump in λ lets in far more coefficients than can stay, so
# the solver steps down by halves. Below the last of these the support has long been full.
HALVINGS = 0.5 ** np.arange(1, 15)


def fit(
    X: Any,
    Y: Any,
    penalty: float,
    *,
    weights: Any = None,
    start: Any = None,
    tolerance: float = TOLERANCE,
    max_sweeps: int = MAX_SWEEPS,
) -> LassoFit:
    """Minimise ``‖Y − XΘ − intercept‖²_F / T + λ‖vec Θ‖₁``.

    X and Y are centred but not rescaled. scikit-learn's ``alpha`` is λ/2.

    Parameters
    ----------
    X : array or DataFrame of shape (n_obs, n_features)
    Y : array or DataFrame of shape (n_obs, n_targets) or (n_obs,)
    penalty : float
        λ, 0 or more.
    weights : array or DataFrame of shape (n_features, n_targets), optional
        Multiply each coefficient's penalty. A weight of 0 leaves it unpenalised.
    start : array of shape (n_features, n_targets), optional
        A nearby solution, which saves time.
    tolerance : float
        The optimality conditions are met to within this share of λ/2.
    max_sweeps : int
        The most passes over one response's coefficients.

    Returns
    -------
    LassoFit

    Examples
    --------
    >>> result = fit([-1.0, 1.0], [-3.0, 3.0], penalty=2.0)
    >>> result, result.coef.round(6).tolist()
    (LassoFit(penalty=2, 1 of 1 coefficients nonzero), [[2.0]])
    """
    regression = Regression.of(X, Y)
    weights = None if weights is None else regression.as_coef(weights, "weights")
    return solve(
        regression,
        penalty,
        weights=weights,
        start=start,
        tolerance=tolerance,
        max_sweeps=max_sweeps,
    )


def fit_path(
    X: Any,
    Y: Any,
    penalties: Any,
    *,
    tolerance: float = PATH_TOLERANCE,
    max_sweeps: int = MAX_SWEEPS,
) -> LassoPath:
    """Fit the Lasso at each of ``penalties``, sharing one Gram matrix.

    The other arguments are those of `fit`.

    Returns
    -------
    LassoPath
        In the order of ``penalties``, whatever that is.

    Examples
    --------
    >>> fit_path([-1.0, 1.0], [-3.0, 3.0], [2.0, 8.0, 4.0]).coefs.round(6).ravel().tolist()
    [2.0, 0.0, 1.0]
    """
    return solve_path(Regression.of(X, Y), penalties, tolerance=tolerance, max_sweeps=max_sweeps)


def solve(
    moments: Moments, penalty: float, *, weights: FloatArray | None = None, **options: Any
) -> LassoFit:
    """Do the work of `fit` from the data's moments."""
    path = solve_path(moments, [penalty], weights=weights, **options)
    return LassoFit.of(
        moments,
        path.coefs[0],
        penalty=float(penalty),
        weights=weights,
        residual=float(path.residuals[0]),
        converged=bool(path.converged[0]),
    )


def solve_path(
    moments: Moments,
    penalties: Any,
    *,
    weights: FloatArray | None = None,
    start: Any = None,
    tolerance: float = TOLERANCE,
    max_sweeps: int = MAX_SWEEPS,
) -> LassoPath:
    """Do the work of `fit_path` from the data's moments. A weight of inf excludes a predictor."""
    penalties = np.array([check_nonnegative("penalty", value) for value in np.ravel(penalties)])
    if not penalties.size:
        raise InputError("penalties is empty; give at least one.")
    if weights is not None and weights.min() < 0:
        raise InputError(f"weights holds {weights.min():g}; every weight must be 0 or more.")
    tolerance = check_positive("tolerance", tolerance)
    max_sweeps = check_count("max_sweeps", max_sweeps)
    is_cold_and_wide = start is None and moments.n_features >= moments.n_obs
    warm_up = moments.largest_penalty * HALVINGS if is_cold_and_wide else np.empty(0)
    steps = sorted({*penalties.tolist(), *warm_up[warm_up > penalties.max()]}, reverse=True)
    places = [steps.index(penalty) for penalty in penalties.tolist()]

    weights = np.ones((moments.n_features, 1)) if weights is None else weights
    start = np.zeros_like(moments.cross) if start is None else moments.as_coef(start, "start")
    cross, weights, start = (
        np.require(table.T, float, ["C", "W"]) for table in (moments.cross, weights, start)
    )
    scales = moments.feature_scales, moments.target_scales
    # An unpenalised coefficient has no λ to measure its gradient by, so the noise level serves.
    limits = tolerance, tolerance / moments.n_obs**0.5, max_sweeps
    coefs = np.empty((len(steps), *cross.shape))
    residuals, converged = np.empty(coefs.shape[:2]), np.empty(coefs.shape[:2], bool)
    problem = moments.gram, cross, np.array(steps) / 2, weights
    descend(*problem, *scales, *limits, start, coefs, residuals, converged)

    if places != list(range(len(steps))):
        coefs = coefs[places]
    return LassoPath(
        penalties=penalties,
        coefs=coefs.transpose(0, 2, 1),
        intercepts=moments.target_means - coefs @ moments.feature_means,
        residuals=residuals.max(axis=1)[places],
        converged=np.all(converged[places], axis=1),
        feature_labels=moments.feature_labels,
        target_labels=moments.target_labels,
    )
