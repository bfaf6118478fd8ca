"""Scores for the fits along a path, lower being better."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from lasso.fitting.fits import LassoPath
from lasso.fitting.moments import Moments
from lasso.fitting.regression import Regression
from lasso.fitting.solver import solve_path
from mixing.series import FloatArray, InputError, seeded_map

Criterion: TypeAlias = Callable[[LassoPath], FloatArray]
"""Called on one piece of the path after another, from large penalties to small."""

N_FOLDS = 5
MIN_CV_ROWS = 20  # Two rows for each fold to be tested on.
EXACT_FIT = 1e-12  # The share of a response's variance below which a residual is rounding error.


def information_criterion(
    moments: Moments, method: str, weights: FloatArray | None = None
) -> Criterion:
    """Return Σ_j T·log(RSS_j/TSS_j) plus the `complexity` of the fit."""
    varies = moments.target_variances > 0

    def criterion(path: LassoPath) -> FloatArray:
        # At an optimum θ'Γθ = c'θ − λ‖θ‖₁/2, which saves a product with the Gram matrix.
        steps, features, targets, values = path.entries
        weight = 1 if weights is None else weights[features, targets]
        paid = path.penalties[steps] / 2 * weight * np.abs(values)
        explained = path.totals(values * moments.cross[features, targets] + paid)
        left = np.maximum(1 - explained[:, varies] / moments.target_variances[varies], EXACT_FIT)
        prices = complexity(moments, method, path.totals())
        return moments.n_obs * np.log(left).sum(axis=1) + prices.sum(axis=1)

    return criterion


def complexity(moments: Moments, method: str, df: np.ndarray) -> FloatArray:
    """Price df coefficients: df·log T for "bic", and df·log p more for "ebic".

    The default fit takes Hannan and Quinn's 2·df·log log T, times T/(T − df − 2) so that a short
    sample is not saturated.
    """
    n_obs = moments.n_obs
    if method == "default":
        return (
            2 * math.log(max(math.log(n_obs), math.e)) * df * n_obs / np.maximum(n_obs - df - 2, 1)
        )
    return df * math.log(n_obs * moments.n_features if method == "ebic" else n_obs)


class CrossValidation:
    """The mean squared error of forecasts for the later half of the sample, in five folds.

    Each fold is fitted on the rows before it, less a gap of T^(1/3) rows. The noise that the
    penalty must beat falls as the root of the rows fitted, so each fold's penalty is scaled to it.
    """

    def __init__(self, regression: Regression, n_jobs: int) -> None:
        n_obs = regression.n_obs
        if n_obs < MIN_CV_ROWS:
            raise InputError(
                f"Cross-validation needs {MIN_CV_ROWS} rows, and there are {n_obs}; use EBIC."
            )
        gap = math.ceil(n_obs ** (1 / 3))
        edges = np.linspace(n_obs // 2, n_obs, N_FOLDS + 1).astype(int).tolist()
        self._folds = [
            _Fold(regression, start - gap, start, stop) for start, stop in pairwise(edges)
        ]
        self._starts: list[FloatArray | None] = [None] * N_FOLDS
        self._n_tested = n_obs - edges[0]
        self._n_jobs = n_jobs

    def __call__(self, path: LassoPath) -> FloatArray:
        tasks = [(*task, path.penalties) for task in zip(self._folds, self._starts, strict=True)]
        results = seeded_map(_test, tasks, rng=0, n_jobs=self._n_jobs)
        self._starts = [last for _, last in results]
        return np.sum([losses for losses, _ in results], axis=0) / self._n_tested


class _Fold:
    def __init__(self, regression: Regression, n_fitted: int, start: int, stop: int) -> None:
        self.fitted = regression.moments(slice(n_fitted))
        self.features, self.targets = (
            regression.features[start:stop],
            regression.targets[start:stop],
        )
        self.feature_shift = self.fitted.feature_means - regression.feature_means
        self.target_shift = self.fitted.target_means - regression.target_means
        self.penalty_scale = math.sqrt(regression.n_obs / n_fitted)


def _test(
    task: tuple[_Fold, FloatArray | None, FloatArray], _: np.random.Generator
) -> tuple[list[float], FloatArray]:
    """Return a fold's squared errors at each penalty, and its last fit to start the next from."""
    fold, start, penalties = task
    coefs = solve_path(fold.fitted, penalties * fold.penalty_scale, start=start).coefs
    targets = fold.targets - fold.target_shift
    forecasts = (fold.features @ coef - fold.feature_shift @ coef for coef in coefs)
    losses = [float(np.sum((targets - forecast) ** 2)) for forecast in forecasts]
    return losses, coefs[-1].copy()
