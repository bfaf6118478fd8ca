"""Cut time into blocks long enough for their sums of scores to be nearly independent.

A score is the product x_ti·w_tj of a predictor, or a combination of predictors, and an error.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import fft, special

from lasso.columns import column_dots, column_groups, reciprocal
from lasso.errors import tuning
from lasso.errors.dependence import (
    Pooled,
    correlation_length,
    fft_size,
    hidden_variance,
    periodogram,
    undetectable_length,
)
from mixing.series import FloatArray


class NoBoundError(Exception):
    """The sample cannot support a bound. The message gives the reason and the remedy."""


@dataclass(frozen=True, eq=False)
class Blocks:
    """Consecutive stretches of rows, whose lengths differ by at most 1.

    Attributes
    ----------
    rows : tuple of slice
    predictors : Pooled
    squared_sums : array of shape (n_features,)
        Of each predictor's scores with the standardised errors, added over the responses.
    degrees : float
        The degrees of freedom of a variance from the blocks (Satterthwaite): one less than their
        number if the predictors vary equally in all, and fewer if some blocks dominate.
    correlated : bool
        Whether the scores are significantly autocorrelated.
    edge_factor : float
        The factor by which correlation across the blocks' edges may raise the scores' variance.
    hidden : float
        That factor, times the one by which the residuals may understate the variance.
    """

    rows: tuple[slice, ...]
    predictors: Pooled
    squared_sums: FloatArray
    degrees: float
    correlated: bool
    edge_factor: float
    hidden: float

    @classmethod
    def choose(
        cls, features: FloatArray, residuals: FloatArray, n_active: int | None = None
    ) -> "Blocks":
        """Follow the scores' own dependence, or raise `NoBoundError` if no block is long enough.

        A response was fitted on at most ``n_active`` of the ``features``. By default it was fitted
        on all, and they must then be orthogonal.
        """
        n_obs = len(features)
        n_fitted = features.shape[1] if n_active is None else n_active
        require_rows(n_obs, n_fitted)
        predictors, errors = Pooled.of(features), Pooled.of(residuals)
        hidden = hidden_variance(predictors, errors, n_active)
        sums = (features.T @ residuals) ** 2 @ reciprocal(column_dots(residuals, residuals) / n_obs)
        squared_means = float(sums @ reciprocal(column_dots(features, features))) / n_obs
        likely, least = correlation_length(predictors, errors, n_fitted, squared_means)
        # A block must leave out few enough rows for the fit to stand without it.
        longest = min(n_obs / tuning.MIN_BLOCKS, (n_obs - n_fitted - 1) / 2)
        shortfall = max(
            hidden * least / (tuning.MAX_LOSS * longest),
            (hidden - 1) / (tuning.MAX_HIDDEN * (1 - n_fitted / n_obs)),
        )
        if shortfall > 1:
            raise NoBoundError(
                f"The predictors and the errors are too persistent to measure the fit's error from "
                f"{n_obs} rows; difference the series, use fewer of them, or use about "
                f"{math.ceil(n_obs * shortfall)} rows or more."
            )
        unseen = undetectable_length(n_obs, max(1, sums.size) * errors.n_columns)
        aim = max(likely, unseen) / tuning.AIMED_LOSS
        length = min(longest, max(aim, n_obs / tuning.MAX_BLOCKS, 2))
        edges = np.linspace(0, n_obs, round(n_obs / length) + 1).round().astype(int)
        rows = tuple(slice(*pair) for pair in pairwise(edges.tolist()))
        edge_factor = 1 + min(likely / length, 1) + min(unseen / length, tuning.MAX_LOSS)
        sizes = np.add.reduceat(predictors.products[0] + np.finfo(float).eps, edges[:-1])
        degrees = (1 - 1 / len(rows)) * float(sizes.sum() ** 2 / (sizes @ sizes))
        return cls(rows, predictors, sums, degrees, likely > 0, edge_factor, hidden * edge_factor)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def length(self) -> int:
        return max(rows.stop - rows.start for rows in self.rows)

    def quantile(self, tail_prob: float) -> float:
        """Return Student's upper quantile, for a standard error made from these blocks."""
        return -float(special.stdtrit(self.degrees, tail_prob))

    def sums(self, weights: FloatArray, residuals: FloatArray) -> FloatArray:
        """Sum the scores over each block, into shape (n_targets, n_blocks, n_features)."""
        sums = np.empty((residuals.shape[1], len(self), weights.shape[1]))
        for block, rows in enumerate(self.rows):
            np.matmul(residuals[rows].T, weights[rows], out=sums[:, block])
        return sums

    def groups(self, n_features: int, n_targets: int) -> list[slice]:
        """Split the responses into groups whose block sums fit in memory."""
        return column_groups(len(self) * max(len(self), n_features), n_targets)

    def standard_errors(self, weights: FloatArray, residuals: FloatArray) -> FloatArray:
        """Return the standard error of each entry of ``weights'·errors``.

        It is the larger of two estimates. The jackknife over blocks assumes nothing, but on skewed
        data it tends to be smallest when the sum is furthest off. Bartlett's formula from the two
        spectra is steady, but assumes that weights and errors are independent.
        """
        n_obs, total = len(weights), weights.T @ residuals
        spread, inverse_sizes = np.zeros_like(total), reciprocal(column_dots(weights, weights))
        for rows in self.rows:
            share = (column_dots(weights[rows], weights[rows]) * inverse_sizes)[:, None]
            gap = weights[rows].T @ residuals[rows] - share * total
            spread += (gap / np.maximum(1 - share, 1 / n_obs)) ** 2
        spread *= (1 - 1 / len(self)) ** 2  # So even blocks give the plain sum of squares.
        # The taper is flat for one block's length, so it sees what the blocks cut off.
        size = fft_size(n_obs)
        taper = np.clip(2 - np.abs(fft.fftfreq(size, 1 / size)) / self.length, 0, 1)
        spectra = np.empty((residuals.shape[1], size // 2 + 1))
        for group in column_groups(*residuals.shape):
            spectra[group] = fft.rfft(fft.irfft(periodogram(residuals[:, group].T)) * taper).real
        spectra[:, 1:-1] *= 2
        groups = column_groups(*weights.shape)
        bartlett = np.vstack([periodogram(weights[:, group].T) @ spectra.T for group in groups])
        bartlett *= n_obs / size
        return np.sqrt(np.maximum(self.edge_factor * spread, self.hidden * bartlett))


def require_rows(n_obs: int, n_fitted: int, remedy: str = "use more rows or fewer lags") -> None:
    """Raise `NoBoundError` unless the residuals of ``n_fitted`` coefficients can show the noise."""
    needed = max(tuning.MIN_ROWS, n_fitted + 1 + tuning.MIN_SPARE_ROWS)
    if n_obs < needed:
        raise NoBoundError(
            f"Measuring the noise beside {n_fitted} coefficients a response needs {needed} rows, "
            f"and there are {n_obs}; {remedy}."
        )
