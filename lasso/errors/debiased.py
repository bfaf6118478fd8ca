"""Intervals for a sparse Θ* when there are too many predictors for least squares.

For any sparse centre c and any instruments Z, let θ_d = c + Z'(Y − Xc)/T and R = I − Z'X/T. Then
exactly θ* − θ_d = R(θ* − c) − Z'W/T. The last term is linear in the noise. The other, the
remainder, is small because R has small entries and θ* − c has few.
"""

import functools
import math
from dataclasses import dataclass

import numpy as np

from lasso.columns import column_dots, reciprocal, unit_columns
from lasso.errors.blocks import Blocks, NoBoundError
from lasso.errors.box import Box, largest_sums
from lasso.errors.feedback import feedback
from lasso.errors.memory import independent_columns, lost_to_centring
from lasso.fitting.descent import RIDGE
from lasso.fitting.moments import Moments
from lasso.fitting.regression import Regression
from lasso.fitting.solver import solve_path
from mixing.series import FloatArray, Progress, seeded_map

# Half-penalties for regressing one column on the others, in units of 1/√T. Below the last, the
# regression is near saturation and its instrument is mostly noise.
THRESHOLDS = np.geomspace(3, 0.35, 7)
SMALL_REMAINDER = 0.3  # A smaller one would cost more in noise than it saves.
FIRST_COLUMNS, COLUMNS_AT_ONCE = 16, 128
MAX_ROUNDS, SETTLED = 100, 0.999  # Every round's intervals are valid; later ones are narrower.


@dataclass(frozen=True, eq=False)
class Debiased:
    """The debiased estimate, with what bounds its remainder.

    Attributes
    ----------
    box : Box
        Around θ_d, for the noise alone.
    pilot : array of shape (n_features, n_targets)
        The centre c.
    mismatch : array of shape (n_features, n_features)
        |R| for standardised columns.
    scales : array of shape (n_features, 1)
    """

    box: Box
    pilot: FloatArray
    mismatch: FloatArray
    scales: FloatArray

    @classmethod
    def of(
        cls,
        regression: Regression,
        sparsity: int | None,
        failure_prob: float,
        n_jobs: int,
        progress: Progress | None,
    ) -> "Debiased":
        """Build the estimate with ``sparsity`` in mind; it serves for any other as well."""
        n_obs, scales = regression.n_obs, regression.feature_scales[:, None]
        if not scales.all():
            name = regression.feature_labels[int(np.argmin(scales))]
            raise NoBoundError(f"Column {name!r} is constant and has no coefficient; leave it out.")
        features = unit_columns(regression.features)
        correlations = regression.gram / (scales * scales.T)
        pilot = _stepwise(regression, correlations, scales)
        n_active = np.count_nonzero(pilot, axis=0)
        residuals = regression.targets - features @ pilot
        blocks = Blocks.choose(features, residuals, int(n_active.max()))
        slow = lost_to_centring(regression.targets, residuals)

        aim = sparsity or max(1, n_active.max())
        work = functools.partial(_inverse_rows, correlations, n_obs, aim)
        # The columns nearest to another are the likeliest to rule out a bound, and quick to try.
        nearest = np.argsort(np.partition(np.abs(correlations), -2)[:, -2])[-FIRST_COLUMNS:]
        mismatch = np.abs(work(nearest) @ correlations - np.eye(len(scales))[nearest])
        _contraction(mismatch, pilot != 0, 1)
        groups = np.array_split(np.arange(len(scales)), math.ceil(len(scales) / COLUMNS_AT_ONCE))
        inverse = np.vstack(seeded_map(work, groups, rng=0, n_jobs=n_jobs, progress=progress))
        influence = features @ inverse.T / (n_obs * scales.T)
        n_fitted = np.count_nonzero(inverse) / len(inverse)
        bias = influence.T @ -feedback(blocks, residuals, n_fitted, absorbed=False)[0]
        centre = pilot / scales + influence.T @ residuals - bias
        slack = np.abs(bias) + np.abs(influence.T @ slow)
        residuals *= np.sqrt(n_obs / (n_obs - n_active - 1))
        errors = blocks.standard_errors(influence, residuals)
        parts = centre, slack, errors, blocks, independent_columns(residuals)
        box = Box.around(regression, *parts, failure_prob)
        mismatch = np.abs(np.eye(len(scales)) - inverse @ correlations)
        return cls(box, pilot / scales, mismatch, scales)

    def at(self, sparsity: int) -> Box:
        """Return the intervals for a Θ* with at most ``sparsity`` nonzeros a response."""
        used = self.pilot != 0
        n_free = np.full(used.shape[1], sparsity)
        contraction = _contraction(self.mismatch, used, sparsity)
        # ``distance`` bounds |θ* − c| wherever that can be nonzero.
        known = (np.abs(self.box.centre - self.pilot) + self.box.half_width) * self.scales
        distance = np.broadcast_to(known.max(axis=0) / (1 - contraction), known.shape)
        for _ in range(MAX_ROUNDS):
            anywhere, inside = self._remainders(distance, n_free)
            box = self.box.widened(anywhere / self.scales, inside / self.scales)
            if box.min_sparsity > sparsity or np.sum(known + inside) > SETTLED * distance.sum():
                break
            distance = known + inside
            n_free = sparsity - np.sum(box.forced & used, axis=0)
        return box

    def _remainders(
        self, distance: FloatArray, n_free: np.ndarray
    ) -> tuple[FloatArray, FloatArray]:
        """Bound |R(θ* − c)|, given ``n_free`` nonzeros of θ* off the support of c.

        The first bound holds anywhere, and the second where θ* or c is nonzero: R has a zero
        diagonal, so one of the free entries is moved only by the others.
        """
        used = self.pilot != 0
        from_pilot = self.mismatch @ (distance * used)
        largest_entries = self.mismatch.max(axis=1)
        anywhere, from_others = (
            from_pilot + np.outer(largest_entries, largest_sums(distance * ~used, counts))
            for counts in (n_free, n_free - 1)
        )
        return anywhere, np.where(used, anywhere, from_others)


def _contraction(mismatch: FloatArray, used: np.ndarray, sparsity: int) -> FloatArray:
    """Return each response's largest remainder for a unit of distance, which must be below 1."""
    n_free = np.minimum(sparsity, np.sum(~used, axis=0))
    contraction = np.max(mismatch @ used + np.outer(mismatch.max(axis=1), n_free), axis=0)
    if contraction.max() >= 1:
        raise NoBoundError(
            "The columns are too correlated, for this many rows, to tell that many coefficients a "
            "response apart from the rest; use fewer series or lags, or more rows."
        )
    return contraction


def _stepwise(regression: Regression, correlations: FloatArray, scales: FloatArray) -> FloatArray:
    """Fit standardised columns by forward selection, while the best is unlikely to be noise."""
    cross = regression.cross / scales
    threshold = 2 * math.log(2 * len(cross)) / regression.n_obs
    # The entries of R are at least about 1/√T, so a larger support could have no bound.
    max_size = min(len(cross), math.isqrt(regression.n_obs))
    pilot = np.zeros_like(cross)
    for target, variance in enumerate(regression.target_variances):
        support: list[int] = []
        while len(support) < max_size:
            coef = pilot[support, target]
            gradient = cross[:, target] - coef @ correlations[support]
            gradient[support] = 0.0
            best = int(np.argmax(np.abs(gradient)))
            left = max(variance - coef @ cross[support, target], RIDGE * variance)
            if gradient[best] ** 2 <= threshold * left:
                break
            support.append(best)
            restricted = correlations[np.ix_(support, support)]
            pilot[support, target] = np.linalg.lstsq(restricted, cross[support, target])[0]
    return pilot


def _inverse_rows(
    correlations: FloatArray, n_obs: int, sparsity: int, columns: np.ndarray, _: object = None
) -> FloatArray:
    """Return some rows of an approximate inverse, from the Lasso of each column on the others.

    A smaller penalty trades remainder for noise. Each row takes the penalty that gives it the
    narrowest interval, a choice that looks at X alone.
    """
    own = np.equal.outer(columns, np.arange(len(correlations)))
    rows, coefs = own.astype(float), np.zeros(own.shape)
    widths = np.full(len(columns), np.inf)
    live = np.arange(len(columns))
    for threshold in THRESHOLDS / math.sqrt(n_obs):
        coefs[live] = _lasso_on_others(correlations, columns[live], threshold, coefs[live])
        candidates = own[live] - coefs[live]
        products = candidates @ correlations
        inverse_diagonal = reciprocal(products[own[live]])
        remainder = (
            (2 * sparsity - 1) * np.abs(products * ~own[live]).max(axis=1) * inverse_diagonal
        )
        noise = np.sqrt(np.abs(column_dots(products.T, candidates.T))) * inverse_diagonal
        width = np.divide(noise, 1 - remainder, out=np.full(len(live), np.inf), where=remainder < 1)
        better = width <= widths[live]
        rows[live[better]] = (candidates * inverse_diagonal[:, None])[better]
        widths[live[better]] = width[better]
        live = live[better & (remainder > SMALL_REMAINDER)]
        if not live.size:
            break
    return rows


def _lasso_on_others(
    correlations: FloatArray, columns: np.ndarray, threshold: float, start: FloatArray
) -> FloatArray:
    size, n_columns = len(correlations), len(columns)
    means, labels = (np.zeros(size), np.zeros(n_columns)), (("",) * size, ("",) * n_columns)
    moments = Moments(
        size + 1, *means, correlations, correlations[:, columns], means[1] + 1, *labels
    )
    weights = np.where(np.equal.outer(np.arange(size), columns), np.inf, 1.0)
    return solve_path(moments, [2 * threshold], weights=weights, start=start.T).coefs[0].T
