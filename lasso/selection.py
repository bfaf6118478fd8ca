"""Choose the fit: the default, the paper's Lasso with one penalty, or a user's model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from lasso.errors.deviation import deviation_bound
from lasso.fitting.criteria import CrossValidation
from lasso.fitting.default import fit_default
from lasso.fitting.fits import LinearFit
from lasso.fitting.models import check_model, linear_fit, model_name
from lasso.fitting.regression import Regression
from lasso.fitting.search import PenaltyChoice, describe, search, search_by_information
from lasso.fitting.solver import solve
from lasso.theory.master import PUBLISHED_PENALTY
from mixing.series import InputError, Progress, Seed, check_failure_prob, check_nonnegative

METHODS = ("ebic", "bic", "cv", "theory")


@dataclass(frozen=True, eq=False)
class ModelChoice:
    """A fit, and how it came about.

    Attributes
    ----------
    fit : LinearFit or None
        A `LassoFit` unless a model was given; None if that model is not linear.
    method : str
        "default", "given" for a given penalty, "model", or the method that chose the penalty.
    name, reason : str
    path : PenaltyChoice or None
        The penalties that were searched. A given penalty has those of EBIC.
    """

    fit: LinearFit | None
    method: str
    name: str
    reason: str
    path: PenaltyChoice | None

    def __repr__(self) -> str:
        return f"ModelChoice({self.name}: {self.fit or 'not linear'})"


def fit_model(
    X: Any,
    Y: Any = None,
    *,
    model: Any = None,
    penalty: float | str | None = None,
    scales: Mapping[str, float] | None = None,
    failure_prob: float = 0.05,
    rng: Seed = None,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> ModelChoice:
    """Fit the default, the paper's Lasso, or a model of your own.

    The default is a Lasso that is built to forecast. It leaves a response's own lags unpenalised
    where they help, scales each penalty to the predictor, its lag and the response's noise, and
    clips outliers while fitting. It knows lags by the labels that `lagged_design` gives a
    DataFrame, and `Regression.lagged` gives any table.

    Parameters
    ----------
    X, Y
        As in `fit`; or X is a `Regression`.
    model : object, optional
        Anything with ``fit`` and ``predict``; a copy is fitted to each standardised response on the
        standardised X. Or fitted statsmodels VAR results, whose coefficients are taken as they are.
    penalty : float or {"ebic", "bic", "cv", "theory"}, optional
        Fit the paper's Lasso at this λ, or at the one that `select_penalty` chooses.
    scales : mapping, optional
        What each series has been divided by since the VAR was fitted.
    failure_prob, rng, n_jobs, progress
        As in `select_penalty`.

    Returns
    -------
    ModelChoice

    Examples
    --------
    >>> import lasso
    >>> series = lasso.sparse_var(10, 1, rng=0).sample(500, rng=0)
    >>> fit_model(Regression.lagged(series, 1))
    ModelChoice(the default fit: LassoFit(penalty=... with weights, ... coefficients nonzero))
    """
    name = check_choice(model, penalty)
    regression = Regression.of(X, Y)
    if model is not None:
        fit = linear_fit(model, regression, scales or {}, rng, n_jobs, progress)
        reason = f"{name} is not linear in the predictors, so it has no coefficients to bound."
        if fit is not None:
            reason = f"{name} keeps {fit.n_nonzero:,} of {fit.coef.size:,} coefficients."
        return ModelChoice(fit, "model", name, reason, None)
    if penalty is None:
        path = fit_default(regression.lagged_series(), regression, progress)
    else:
        method = penalty if isinstance(penalty, str) else "ebic"
        options: dict[str, Any] = {"rng": rng, "n_jobs": n_jobs, "progress": progress}
        path = select_penalty(regression, None, method, failure_prob=failure_prob, **options)
    if penalty is None or isinstance(penalty, str):
        return ModelChoice(path.fit, path.method, name, path.reason, path)
    given = solve(regression, penalty, start=path.fit.coef)
    return ModelChoice(given, "given", name, describe("given", given) + ".", path)


def check_choice(model: Any, penalty: float | str | None) -> str:
    """Refuse a model or a penalty that cannot be fitted, and return the name of what will be."""
    if model is not None:
        if penalty is not None:
            raise InputError("A model has its own penalty; give `model=` or `penalty=`, not both.")
        check_model(model)
        return model_name(model)
    if isinstance(penalty, str) and penalty not in METHODS:
        raise InputError(f"`{penalty=}` must be a number or one of {', '.join(METHODS)}.")
    if penalty is not None and not isinstance(penalty, str):
        check_nonnegative("penalty", penalty)
    return "the default fit" if penalty is None else "the Lasso"


def select_penalty(
    X: Any,
    Y: Any,
    method: str = "ebic",
    *,
    failure_prob: float = 0.05,
    rng: Seed = None,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> PenaltyChoice:
    """Choose the Lasso's penalty λ from the data.

    The path starts at the empty fit and is extended until the criterion has clearly passed its
    minimum. It never includes a fit in which a response has more than T/2 coefficients.

    Parameters
    ----------
    X, Y
        As in `fit`.
    method : {"ebic", "bic", "cv", "theory"}
        EBIC is ``Σ_j T·log RSS_j + df_j·(log T + log p)``: Chen and Chen's with γ = ½, and
        df·log p for the log of the binomial coefficient. BIC leaves out the log p. "cv"
        forecasts the later half of the sample from its past, across a gap. "theory" is four times
        the `deviation_bound` of the EBIC fit, as the master theorem asks.
    failure_prob, rng
        For the theory's deviation bound.
    n_jobs : int
        Workers for the folds or the bootstrap.
    progress : callable, optional
        Given the penalties tried and the most that may be.

    Returns
    -------
    PenaltyChoice

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((200, 30))
    >>> choice = select_penalty(X, X[:, 4] + rng.standard_normal(200))
    >>> choice.fit.n_nonzero, int(choice.fit.coef.argmax())
    (2, 4)
    """
    if method not in METHODS:
        raise InputError(f"{method=} is unknown; choose one of {', '.join(map(repr, METHODS))}.")
    failure_prob = check_failure_prob(failure_prob)
    regression = Regression.of(X, Y)
    if method == "cv":
        return search(regression, method, CrossValidation(regression, n_jobs), progress)
    if method != "theory":
        return search_by_information(regression, method, progress)

    pilot = search_by_information(regression, "ebic", progress)
    options: dict[str, Any] = {"failure_prob": failure_prob, "rng": rng, "n_jobs": n_jobs}
    bound = deviation_bound(regression, None, pilot.fit.coef, **options)
    if math.isinf(bound.deviation):
        raise InputError(f"The theory's penalty has no deviation bound to use. {bound.reason}")
    fit = solve(regression, PUBLISHED_PENALTY * bound.deviation)
    return replace(
        pilot, fit=fit, method=method, reason=describe(method, fit) + ".", criterion=None
    )
