"""How the scores depend on their past, judged from residuals that a fit has flattened."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import fft, special

from lasso.columns import column_groups, unit_columns
from mixing.series import FloatArray

SCORE_LAGS = 12  # A year of monthly data.
SIGNIFICANT = -special.ndtri(0.01 / 2)  # An autocorrelation of the scores is tested at 1%.
MAX_LEVERAGE = 0.98  # Keeps 1/(1 − h) finite.


@dataclass(frozen=True, eq=False)
class Pooled:
    """The second moments in time of a table's standardised columns, summed over the columns.

    Attributes
    ----------
    products : list of arrays
        For each lag from 0, the inner product of every row with the row that many earlier.
    power : array
        The periodogram from frequency 0 to π, on a grid fine enough for lags up to T/8.
    """

    n_columns: int
    products: list[FloatArray]
    power: FloatArray

    @classmethod
    def of(cls, table: FloatArray) -> "Pooled":
        n_obs = len(table)
        products = [np.zeros(n_obs - lag) for lag in range(min(SCORE_LAGS, n_obs // 4) + 1)]
        power = np.zeros(fft_size(n_obs) // 2 + 1)
        for series in _standardised(table):
            power += periodogram(series).sum(axis=0)
            for lag, total in enumerate(products):
                total += np.einsum("it,it->t", series[:, lag:], series[:, : n_obs - lag])
        return cls(table.shape[1], products, power)


def fft_size(n_obs: int) -> int:
    return 2 * fft.next_fast_len((n_obs + n_obs // 6) // 2 + 1, real=True)


def periodogram(series: FloatArray) -> FloatArray:
    """Return the periodogram of each row, whose inverse transform is its autocovariance."""
    spectrum = fft.rfft(series, fft_size(series.shape[1]))
    return (spectrum.real**2 + spectrum.imag**2) / series.shape[1]


def hidden_variance(features: Pooled, residuals: Pooled, n_active: int | None) -> float:
    """Return the factor, 1 or more, by which the residuals understate the scores' variance.

    Persistent predictors have a high leverage h at low frequencies, so the fit removes just the
    part of persistent errors that moves its coefficients. The residuals' power over 1 − h,
    averaged with weights h/(1 − h), undoes that. The factor is 1 for white errors.
    """
    n_obs, power = len(features.products[0]), residuals.power[1:]
    leverages = features.power[1:] / n_obs
    if n_active is not None:
        leverages *= n_active / features.n_columns
        leverages /= 1 + leverages - n_active / n_obs  # Columns compete for a frequency.
    leverages = np.minimum(leverages, MAX_LEVERAGE)
    seen = leverages @ power
    if seen <= 0:
        return 1.0
    restored = np.average(power / (1 - leverages), weights=leverages / (1 - leverages))
    return max(1.0, float(restored * (1 - leverages.mean()) * leverages.sum() / seen))


def correlation_length(
    features: Pooled, residuals: Pooled, n_fitted: int, squared_means: float
) -> tuple[float, float]:
    """Return R, such that blocks of length B lose about R/B of the scores' long-run variance.

    R = 2Σh|ρ_h| / (1 + 2Σ|ρ_h|), where ρ_h is the autocorrelation of all the scores pooled. It
    comes twice: from the ρ_h that are significant, and from the least that they can be.
    ``squared_means`` sums the squares of the standardised scores' means.
    """
    n_obs, variance = len(features.products[0]), features.products[0] @ residuals.products[0]
    if variance == 0:
        return 0.0, 0.0
    # Fitting gives the residuals of two rows a covariance of minus their entry of the hat matrix.
    absorbed = residuals.products[0].mean() * n_fitted / (features.n_columns * (n_obs - n_fitted))
    # A shrunken fit leaves the scores a mean, whose square is seen with the noise of T rows added.
    mean_part = max(squared_means - variance / n_obs**2, 0.0)
    pairs = zip(features.products[1:], residuals.products[1:], strict=True)
    terms = ((x * (w + absorbed * x) - mean_part) / variance for x, w in pairs)
    sizes, errors = np.array([(abs(term.sum()), np.linalg.norm(term)) for term in terms]).T
    excess = np.maximum(sizes - SIGNIFICANT * errors, 0.0)
    lags = np.arange(1, len(sizes) + 1)
    likely, least = (2 * lags @ rho / (1 + 2 * rho.sum()) for rho in (sizes * (excess > 0), excess))
    return float(likely), float(least)


def undetectable_length(n_obs: int, n_scores: int) -> float:
    """Return the standard error of R for independent scores: a length that cannot be ruled out."""
    return 2 * float(np.linalg.norm(np.arange(SCORE_LAGS + 1))) / (n_obs * n_scores) ** 0.5


def _standardised(table: FloatArray) -> Iterator[FloatArray]:
    return (unit_columns(table[:, group]).T.copy() for group in column_groups(*table.shape))
