"""What the error bounds share in taking a fit and in stating their results."""

from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from lasso.columns import reciprocal
from lasso.errors.least_squares import LeastSquares
from lasso.errors.squared import SquaredErrors
from lasso.fitting.regression import Regression
from mixing.series import FloatArray, InputError, Verdict, listed, round_down, round_up

LARGEST_PREDICTION = 1e36  # A million times the largest unit that data may have.


@dataclass(frozen=True, eq=False)
class ResponseErrors:
    """Errors of each response. An upper bound here holds for its response, not for all at once.

    Attributes
    ----------
    labels : tuple of str
    frobenius, prediction : arrays of shape (n_targets,)
        ‖Δ_j‖₂ and Δ_j'ΓΔ_j.
    share : array of shape (n_targets,)
        ``prediction`` over the variance of that response.
    """

    labels: tuple[str, ...]
    frobenius: FloatArray
    prediction: FloatArray
    share: FloatArray

    @classmethod
    def of(
        cls, regression: Regression, squared_frobenius: FloatArray, prediction: FloatArray
    ) -> "ResponseErrors":
        finite = np.isfinite(prediction)
        share = np.where(finite, prediction, 0.0) * reciprocal(regression.target_variances)
        share[~finite] = np.inf
        return cls(regression.target_labels, np.sqrt(squared_frobenius), prediction, share)

    def __repr__(self) -> str:
        worst = int(np.argmax(self.share))
        return (
            f"ResponseErrors({len(self.labels)} responses; the largest share of variance is "
            f"{round_up(self.share[worst])}, for {self.labels[worst]!r})"
        )


def checked_coef(regression: Regression, coef: Any, name: str = "coef") -> FloatArray:
    """Match the coefficients to the labels, and refuse any too large for floats to measure."""
    table = regression.as_coef(coef, name)
    deviations = regression.feature_scales
    if np.any(np.abs(table).max(axis=1) > LARGEST_PREDICTION / np.where(deviations, deviations, 1)):
        raise InputError(
            f"{name} has an entry of {np.abs(table).max():.0e}; give it in the units of X and Y."
        )
    return table


def collinear_labels(regression: Regression) -> tuple[str, ...]:
    """Return the columns of X that least squares finds constant or collinear."""
    ols = LeastSquares.of(regression)
    return () if isinstance(ols, str) else tuple(compress(regression.feature_labels, ols.collinear))


def judge(regression: Regression, coef: FloatArray, upper: SquaredErrors) -> tuple[Verdict, str]:
    """Compare the bound on tr(Δ'ΓΔ) with the same measure of the fit."""
    if upper.reason:
        return Verdict.INCONCLUSIVE, upper.reason
    size = float(regression.prediction_sizes(coef).sum())
    error, spanned = (100 * regression.share_of_variance(x) for x in (upper.prediction, size))
    comparison = f"the fit's own predictions have {round_down(spanned)}%"
    reason = (
        f"The fit's distance from the best linear predictor is at most {round_up(error)}% of the "
        f"responses' variance, and {comparison if size else 'the fit is empty'}"
        f"{_identification_note(regression)}."
    )
    return Verdict.SUPPORTED if upper.prediction < size else Verdict.INCONCLUSIVE, reason


def _identification_note(regression: Regression) -> str:
    """Return a clause on why the Frobenius error has no bound, or nothing if it has one."""
    ols = LeastSquares.of(regression)
    if isinstance(ols, str) or not ols.unidentified.any():
        return ""
    chosen, fault, remedy = ols.fragile, "vary in too few rows", "them"
    if ols.collinear.any():
        chosen, fault, remedy = ols.collinear, "are constant or collinear", "one of each set"
    return (
        f"; the coefficients' own error has no bound because some columns {fault} "
        f"({listed(compress(regression.feature_labels, chosen))}), so leave {remedy} out"
    )
