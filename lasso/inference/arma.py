"""The errors' spectrum by restricted likelihood (REML), over a grid of ARMA(1, 1) models.

Persistent predictors fit much of persistent errors by chance, so that the residuals look smaller
and whiter than the errors. The restricted likelihood is that of the residuals, and allows for this.
"""

import numpy as np
from scipy import fft, linalg, special

from lasso.columns import column_dots
from lasso.inference import tuning
from lasso.inference.bands import Bands
from mixing.series import FloatArray

AR_ROOTS = np.cos(np.linspace(0, np.pi, 102)[1:-1])  # Closest near ±1, where they matter most.


def model_spectra(bands: Bands) -> FloatArray:
    """Return each model's spectrum for innovations of variance 1, with a row for each band."""
    squares = 2 - 2 * np.cos((2 * bands.starts + bands.widths) * np.pi / bands.size)
    return np.vstack([ma / _gains(AR_ROOTS, squares) for ma in _gains(tuning.MA_ROOTS, squares)]).T


def innovation_moments(basis: FloatArray, residuals: FloatArray) -> FloatArray:
    """Return σ² and σ⁴, each times the posterior probability, for each model and response.

    ``basis`` is an orthonormal basis of the centred predictors. The errors' cosine transform is
    taken to be independent, so for each MA root one eigenproblem serves all the AR roots.
    """
    n_obs, basis = len(basis), basis[:, column_dots(basis, basis) > 0.5]  # Collinear columns are 0.
    (_, rank), squares = basis.shape, 2 - 2 * np.cos(np.pi * np.arange(1, n_obs) / n_obs)
    table = fft.dct(np.hstack([basis, residuals]), axis=0, norm="ortho")[1:]
    ar_determinants = np.log((1 - AR_ROOTS ** (2 * n_obs)) / (1 - AR_ROOTS**2))
    sums, determinants = [], []
    for ma in _gains(tuning.MA_ROOTS, squares):
        columns, errors = np.hsplit(table / np.sqrt(ma)[:, None], [rank])
        gram, differenced = columns.T @ columns, columns.T * squares
        values, axes = linalg.eigh(differenced @ columns, gram)
        errors = errors - columns @ (axes @ (axes.T @ (columns.T @ errors)))
        gains, cross = _gains(AR_ROOTS, values), axes.T @ (differenced @ errors)
        total = np.outer((1 - AR_ROOTS) ** 2, column_dots(errors, errors))
        total += np.outer(AR_ROOTS, squares @ errors**2)
        sums.append(total - AR_ROOTS[:, None] ** 2 / gains @ cross**2)
        shared = np.log(ma).sum() + np.linalg.slogdet(gram)[1]
        determinants.append(shared + np.log(gains).sum(axis=1) - ar_determinants)
    degrees = n_obs - 1 - rank
    noise = np.maximum(np.vstack(sums) / degrees, np.finfo(float).tiny)
    weights = special.softmax(-(degrees * np.log(noise) + np.hstack(determinants)[:, None]) / 2, 0)
    return np.array([weights * noise, weights * noise**2])


def _gains(roots: FloatArray | tuple[float, ...], squares: FloatArray) -> FloatArray:
    """Return |1 − r·z|² with a row for each root r, given the ``squares`` |1 − z|²."""
    return np.subtract(1, roots)[:, None] ** 2 + np.outer(roots, squares)
