"""A fit's own error, estimated from the data with no assumption of sparsity."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from lasso.errors import tuning
from lasso.errors.anchor import SAME_FIT, anchor
from lasso.errors.bound import ErrorBound, error_bound
from lasso.errors.least_squares import LeastSquares
from lasso.errors.outliers import robust_risks
from lasso.errors.reporting import ResponseErrors, checked_coef, collinear_labels, judge
from lasso.errors.risk import squared_norms
from lasso.errors.squared import SquaredErrors
from lasso.fitting.fits import LinearFit
from lasso.fitting.regression import Regression
from lasso.fitting.solver import solve
from mixing.series import (
    Basis,
    FloatArray,
    Progress,
    Seed,
    Verdict,
    check_failure_prob,
    round_up,
)


@dataclass(frozen=True, eq=False)
class ErrorEstimate:
    """How far a fit is from the best linear predictor; ``inf`` where that is unknown.

    Attributes
    ----------
    fit : LinearFit
    frobenius, prediction, share : float
        Estimates of ‖Θ̂ − Θ*‖_F, of tr(Δ'ΓΔ), which is a squared quantity, and of that as a share
        of the responses' total variance.
    frobenius_upper, prediction_upper, share_upper : float
        Upper bounds, each failing with probability about ``failure_prob`` or less.
    responses, response_estimates : ResponseErrors
        The upper bounds and the estimates, for each response.
    collinear : tuple of str
        Columns of X that are constant or collinear, which leaves the Frobenius error undefined.
    long_memory : tuple of str
        Responses whose bounds were widened because they may have long memory.
    block_length : int
        The length of the stretches of time treated as independent; 0 without least squares.
    verdict : Verdict
        Supported if the prediction bound is below the size of the fit, else inconclusive.
    reason : str
    failure_prob : float
    basis : Basis
    """

    fit: LinearFit
    frobenius: float
    prediction: float
    share: float
    frobenius_upper: float
    prediction_upper: float
    share_upper: float
    responses: ResponseErrors
    response_estimates: ResponseErrors
    collinear: tuple[str, ...]
    long_memory: tuple[str, ...]
    block_length: int
    verdict: Verdict
    reason: str
    failure_prob: float
    basis: Basis = Basis.ESTIMATED

    @property
    def coef(self) -> FloatArray:
        return self.fit.coef

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(frobenius {self.frobenius:.3g} <= "
            f"{round_up(self.frobenius_upper)}, prediction {self.prediction:.3g} <= "
            f"{round_up(self.prediction_upper)}, {self.verdict})"
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FitError(ErrorEstimate):
    """The error of any linear fit. It has the attributes of `ErrorEstimate`, and these.

    Attributes
    ----------
    method : {"estimate", "confidence set", "none"}
        Where the bounds come from. Only the first has estimates. With the second, the verdict is
        violated if the sparsity is refuted.
    confidence_set : ErrorBound
    """

    method: str
    confidence_set: ErrorBound


def estimate_error(
    X: Any,
    Y: Any,
    penalty: float,
    *,
    start: Any = None,
    failure_prob: float = 0.05,
    rng: Seed = None,
) -> ErrorEstimate:
    """Fit the Lasso and estimate its distance from the best linear predictor Θ*.

    The distance from the Lasso to least squares is seen. What least squares itself gets wrong,
    and how much of that the Lasso shares, are estimated from blocks of time. No model and no
    sparsity are assumed. The bounds widen for bursts, heavy tails and long memory.

    Conditions: the series are stationary with a finite variance (not checked), and T is at least
    30 and p + 13. The probability is a large-sample one; docs/accuracy/errors.md measures it.

    Parameters
    ----------
    X, Y, penalty, start
        As in `fit`.
    failure_prob : float
    rng : seed, optional
        Accepted like that of the other bounds. This one draws nothing at random.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((500, 10))
    >>> Y = X + rng.standard_normal((500, 10))
    >>> result = estimate_error(X, Y, penalty=0.1)
    >>> bool(np.linalg.norm(result.coef - np.eye(10)) < result.frobenius_upper < 0.4)
    True
    """
    failure_prob = check_failure_prob(failure_prob)
    regression = Regression.of(X, Y)
    fit = solve(regression, penalty, start=start)
    estimate, upper = _measure(regression, fit, failure_prob)
    return _result(regression, fit, estimate, upper, failure_prob)


def fit_error(
    X: Any,
    Y: Any,
    fit: Any,
    *,
    sparsity: int | None = None,
    failure_prob: float = 0.05,
    rng: Seed = None,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> FitError:
    """Bound the distance from any linear fit to the best linear predictor Θ*, as tightly as we can.

    A Lasso, with or without weights and clipping, a ridge regression and least squares are
    measured as in `estimate_error`, even if only their coefficients are given. Any other fit is
    bounded through the nearest Lasso, or by `error_bound` where that is tighter or T is too small.

    Parameters
    ----------
    X, Y
        As in `fit`.
    fit : LinearFit, or an array or DataFrame of shape (n_features, n_targets)
    sparsity, failure_prob, rng, n_jobs, progress
        As in `error_bound`.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((1000, 20))
    >>> Y = rng.standard_normal((1000, 5))
    >>> found = fit_error(X, Y, np.linalg.lstsq(X - X.mean(axis=0), Y)[0])
    >>> found.method, round(found.share, 2), found.share_upper < 0.04
    ('estimate', 0.02, True)
    """
    regression = Regression.of(X, Y)
    coef = checked_coef(regression, fit, "fit")
    if not (isinstance(fit, LinearFit) and np.array_equal(fit.coef, coef)):
        fit = LinearFit.of(regression, coef)
    options: dict[str, Any] = {"sparsity": sparsity, "n_jobs": n_jobs, "progress": progress}
    region = error_bound(regression, None, coef, failure_prob=failure_prob, **options)
    estimate, upper = _measure(regression, fit, region.failure_prob)
    method = "estimate"
    if estimate.prediction == np.inf:
        each = region.responses.frobenius**2, region.responses.prediction
        totals = np.array([region.frobenius**2, region.prediction])
        upper = upper.tightest(SquaredErrors(totals, np.array(each)))
        method = "confidence set" if upper.prediction < np.inf else "none"
    found = _result(regression, fit, estimate, upper, region.failure_prob)
    if method == "none":
        found = replace(found, verdict=region.verdict, reason=region.reason)
    return FitError(**vars(found), method=method, confidence_set=region)


def _measure(
    regression: Regression, fit: LinearFit, failure_prob: float
) -> tuple[SquaredErrors, SquaredErrors]:
    """Return the estimate and the upper bound."""
    ols, unknown = LeastSquares.of(regression), SquaredErrors.unbounded(regression.n_targets)
    if isinstance(ols, str):
        return unknown, SquaredErrors.unbounded(regression.n_targets, ols)
    nearest = anchor(regression, fit, ols)
    estimate, upper = robust_risks(regression, ols, tuning.NOMINAL_SHARE * failure_prob, nearest)
    distances = squared_norms(regression, fit.coef - nearest.coef)
    is_same = distances[1].sum() <= SAME_FIT * estimate.prediction
    return estimate if is_same else unknown, upper.plus(distances)


def _result(
    regression: Regression,
    fit: LinearFit,
    estimate: SquaredErrors,
    upper: SquaredErrors,
    failure_prob: float,
) -> ErrorEstimate:
    found = LeastSquares.of(regression)
    ols = None if isinstance(found, str) else found
    verdict, reason = judge(regression, fit.coef, upper)
    slow = compress(regression.target_labels, map(np.any, ols.memory_bias.T) if ols else ())
    return ErrorEstimate(
        fit=fit,
        frobenius=estimate.frobenius,
        prediction=estimate.prediction,
        share=regression.share_of_variance(estimate.prediction),
        frobenius_upper=upper.frobenius,
        prediction_upper=upper.prediction,
        share_upper=regression.share_of_variance(upper.prediction),
        responses=ResponseErrors.of(regression, *upper.responses),
        response_estimates=ResponseErrors.of(regression, *estimate.responses),
        collinear=collinear_labels(regression),
        long_memory=tuple(slow),
        block_length=ols.blocks.length if ols else 0,
        verdict=verdict,
        reason=reason,
        failure_prob=failure_prob,
    )
