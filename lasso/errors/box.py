"""Intervals for all the coefficients at once, and the worst error of a sparse Θ* inside them."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from lasso.columns import column_dots, reciprocal
from lasso.errors.blocks import Blocks
from lasso.errors.least_squares import LeastSquares
from lasso.errors.leverage import newton_step, whiten
from lasso.errors.memory import independent_columns
from lasso.fitting.regression import Regression
from mixing.series import FloatArray

# Multipliers tried on the constraint of `Box.worst_error`, in units of a typical weight·error².
MULTIPLIERS = np.geomspace(1.2, 7, 5)
# Up to this probability, no mean of correlated squared normals has a heavier tail than one alone.
MAX_SUPPORT_FAILURE = 0.2
ROUNDING = 1e-9  # Of sd(y)/sd(x): keeps rounding error in a noiseless fit from excluding 0.
# How the failure probability is shared among the parts of the confidence set.
BOX_SHARE, SUPPORT_SHARE, BALL_SHARE = 0.5, 0.25, 0.25


@dataclass(frozen=True, eq=False)
class Box:
    """The set ``|Θ* − centre| ≤ slack + z·errors``, with limits on z.

    Attributes
    ----------
    centre, slack, errors : arrays of shape (n_features, n_targets)
        An infinite slack marks a coefficient that the data say nothing about.
    nonzero_slack : array of shape (n_features, n_targets)
        A slack, no larger, that serves for the nonzero entries of Θ*.
    largest : float
        The limit on every z.
    budget : float
        The limit on the mean of z² over the nonzero entries of Θ*, padded to k a response. They
        are unknown but not random, so this needs no allowance for the number of entries.
    """

    centre: FloatArray
    slack: FloatArray
    nonzero_slack: FloatArray
    errors: FloatArray
    largest: float
    budget: float

    @classmethod
    def around(
        cls,
        regression: Regression,
        centre: FloatArray,
        slack: FloatArray,
        errors: FloatArray,
        blocks: Blocks,
        n_independent: float,
        failure_prob: float,
    ) -> "Box":
        """Set the limits on z, for responses that are worth ``n_independent`` uncorrelated ones."""
        units = np.outer(reciprocal(regression.gram.diagonal()), regression.target_variances)
        slack = slack + ROUNDING * np.sqrt(units)
        largest = blocks.quantile(BOX_SHARE * failure_prob / (2 * centre.size))
        support_failure = min(SUPPORT_SHARE * failure_prob, MAX_SUPPORT_FAILURE)
        budget = 1 / float(special.fdtri(blocks.degrees, n_independent, support_failure))
        return cls(centre, slack, slack, errors, largest, budget)

    @classmethod
    def from_least_squares(
        cls, regression: Regression, ols: LeastSquares, failure_prob: float
    ) -> "Box":
        slack = np.abs(ols.bias) + np.abs(ols.memory_bias)
        slack[ols.unidentified] = np.inf
        errors = ols.blocks.standard_errors(ols.influence, ols.residuals)
        if ols.outliers.any():  # Two standard errors must hold the pull of those rows.
            rest = regression.moments_without(ols.outliers)
            pull = newton_step(rest, whiten(rest.gram)[0], ols.coef)
            errors = np.maximum(errors, np.abs(pull) / 2)
        parts = ols.coef - ols.bias, slack, errors * np.sqrt(1 + ols.bias_noise), ols.blocks
        return cls.around(regression, *parts, independent_columns(ols.residuals), failure_prob)

    def widened(self, extra: FloatArray, extra_if_nonzero: FloatArray) -> "Box":
        return dataclasses.replace(
            self, slack=self.slack + extra, nonzero_slack=self.nonzero_slack + extra_if_nonzero
        )

    @cached_property
    def half_width(self) -> FloatArray:
        return self.slack + self.largest * self.errors

    @cached_property
    def forced(self) -> np.ndarray:
        """The entries whose interval excludes 0."""
        return np.abs(self.centre) > self.half_width

    @property
    def min_sparsity(self) -> int:
        return int(self.forced.sum(axis=0).max())

    def worst_error(
        self, coef: FloatArray, weights: FloatArray, sparsity: int
    ) -> tuple[float, FloatArray]:
        """Bound Σ weights·(coef − Θ*)² over sparse Θ* in the box: in all, and for each response.

        Each Lagrange multiplier on the budget gives a valid bound on the total, which splits
        into one maximum for each entry and one sort for each response.
        """
        gap = np.abs(coef - self.centre) + self.nonzero_slack
        curvature = weights * self.errors**2
        if_zero = weights * coef**2
        z_if_zero = np.maximum(np.abs(self.centre) - self.slack, 0.0) * reciprocal(self.errors)
        n_free = sparsity - self.forced.sum(axis=0)

        def dual(multiplier: float) -> FloatArray:
            peak = weights * gap * self.errors * reciprocal(multiplier - curvature)
            z = np.where(multiplier > curvature, np.minimum(peak, self.largest), self.largest)
            if_nonzero = weights * (gap + z * self.errors) ** 2 + multiplier * (self.budget - z**2)
            as_padding = multiplier * (self.budget - z_if_zero**2)
            gains = np.maximum(if_nonzero - if_zero, as_padding).clip(0) * ~self.forced
            certain = np.where(self.forced, if_nonzero, if_zero).sum(axis=0)
            return certain + largest_sums(gains, n_free)

        responses = dual(0.0)
        totals = [dual(size * curvature.mean()).sum() for size in MULTIPLIERS]
        return float(min(responses.sum(), *totals)), responses

    def worst_prediction(
        self, coef: FloatArray, gram: FloatArray, sparsity: int
    ) -> tuple[float, FloatArray]:
        """Do as `worst_error` for tr(Δ'ΓΔ).

        Split Δ at an anchor, the centre's forced entries. Only the square of the part from the
        anchor to Θ*, which is as sparse as Θ*, needs a diagonal bound; the rest is exact.
        """
        anchor = self.centre * self.forced
        weights = prediction_weights(gram, self.forced, sparsity - self.forced.sum(axis=0))
        gradient = gram @ (coef - anchor)
        step = gradient * reciprocal(weights)
        rest = column_dots(gradient, coef - anchor - step)
        total, responses = self.worst_error(anchor + step, weights, sparsity)
        return max(total + float(rest.sum()), 0.0), np.maximum(responses + rest, 0.0)


def largest_sums(values: FloatArray, counts: np.ndarray) -> FloatArray:
    """Add up the ``counts[j]`` largest entries of each column j."""
    descending = -np.sort(-values.T, axis=1)[:, : max(0, counts.max())]
    return np.sum(descending, axis=1, where=np.arange(descending.shape[1]) < counts[:, None])


def prediction_weights(gram: FloatArray, used: np.ndarray, n_free: np.ndarray) -> FloatArray:
    """Return w with Δ'ΓΔ ≤ Σ w·Δ², if column j of Δ is 0 off ``used`` and ``n_free[j]`` others.

    These are Gershgorin's row sums of the correlations among the entries that can be nonzero.
    """
    inverse_scales = reciprocal(np.sqrt(gram.diagonal()))
    correlations = np.abs(gram) * np.outer(inverse_scales, inverse_scales)
    np.fill_diagonal(correlations, 0.0)
    # An entry outside ``used`` takes up one of the free places itself.
    n_others = np.maximum(n_free - ~used, 0)
    row_sums = correlations @ used + correlations.max(axis=1)[:, None] * n_others
    return gram.diagonal()[:, None] * (1 + np.minimum(row_sums, correlations.sum(axis=1)[:, None]))
