"""The exact errors of a fit, where the truth is known."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lasso.fitting.regression import Regression
from lasso.truth.var import Predictor
from mixing.series import FloatArray, InputError, as_table


@dataclass(frozen=True)
class TrueErrors:
    """The quantities that the bounds are about.

    Attributes
    ----------
    frobenius, prediction : float
        ‖Θ̂ − Θ*‖_F and tr(Δ'ΓΔ).
    share : float
        ``prediction`` over the total variance of the responses.
    deviation : float
        ‖X'W/T‖_max, the least D.
    sparsity : int
        The most nonzero coefficients of one response in Θ*.
    """

    frobenius: float
    prediction: float
    share: float
    deviation: float
    sparsity: int


def true_errors(X: Any, Y: Any, fit: Any, truth: Any, *, scales: Any = None) -> TrueErrors:
    """Measure a fit against the best linear predictor.

    Parameters
    ----------
    X, Y
        As in `fit`.
    fit : LinearFit, or coefficients of shape (n_features, n_targets)
    truth : Predictor, or coefficients of that shape
    scales : pair of arrays, optional
        What each column of X, and each of Y, was divided by since ``truth`` described it.

    Examples
    --------
    >>> true_errors([1, -1, 1, -1], [4, -4, 4, -4], [3.0], [4.0])
    TrueErrors(frobenius=1.0, prediction=1.0, share=0.0625, deviation=0.0, sparsity=1)
    """
    regression = Regression.of(X, Y)
    coef = regression.as_coef(truth.coef if isinstance(truth, Predictor) else truth, "truth")
    if scales is not None:
        coef = coef * _unit_changes(scales, coef.shape)
    error = regression.as_coef(fit, "fit") - coef
    prediction = float(regression.prediction_sizes(error).sum())
    return TrueErrors(
        frobenius=float(np.linalg.norm(error)),
        prediction=prediction,
        share=regression.share_of_variance(prediction),
        deviation=exact_deviation(regression, None, coef),
        sparsity=int(np.count_nonzero(coef, axis=0).max()),
    )


def exact_deviation(X: Any, Y: Any, true_coef: Any) -> float:
    """Return ‖X'W/T‖_max for W = Y − XΘ* and centred data: the least D, when Θ* is known.

    >>> exact_deviation([1, -1, 1, -1], [3, -3, 3, -3], [2.0])
    1.0
    """
    regression = Regression.of(X, Y)
    coef = regression.as_coef(true_coef, "true_coef")
    return float(np.abs(regression.residual_cross(coef)).max())


def _unit_changes(scales: Any, shape: tuple[int, ...]) -> FloatArray:
    parts = [as_table(part, "scales", sort=False)[0].ravel() for part in scales]
    if tuple(map(len, parts)) != shape or min(part.min() for part in parts) <= 0:
        raise InputError(f"`scales` must be two arrays of positive numbers, of lengths {shape}.")
    return np.divide.outer(*parts)
