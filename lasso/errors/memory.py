"""What a sample cannot show of movements slower than itself: long memory, and a shared trend.

Centring removes the slowest movement of every series. With short memory that is a share 1/T of its
covariances. With long memory of order d it is a share T^(2d − 1), and least squares is biased by
more than any resampling of the sample can reveal.
"""

import math

import numpy as np
from scipy import fft, special

from lasso.columns import column_dots, reciprocal, unit_columns
from lasso.errors import tuning
from lasso.errors.blocks import NoBoundError
from mixing.series import FloatArray

ORDERS = np.linspace(0, 0.8, 41)
MAX_ORDER = 0.49  # From d = 1/2 the variance is infinite. The bias is near its limit by then.
MAX_AR_LAGS = 12
N_BANDS = 2048  # Frequencies that differ by under 1% are taken together.
# A factor's k-th cosine has the variance 1/(k² + c²) + s: a walk if c = 0, seen through noise s.
REVERSIONS = np.r_[0, np.geomspace(0.5, 200, 14)]
NOISE_LEVELS = np.r_[0, np.geomspace(1e-4, 3e-3, 6)]
N_COSINES = 96
UNIT_ROOT_DEVIANCE = 3.84  # The 2.5% point of a likelihood ratio at the edge of its range.


def memory_orders(targets: FloatArray) -> FloatArray:
    """Return an upper limit on d for each column that shows long memory, and 0 for the others.

    ARFIMA(k, d, 0) is fitted by Whittle's likelihood, with k by BIC. It must beat d = 0 either
    for that column, or for all the columns together.
    """
    n_obs, n_series = targets.shape
    power = fft.dct(unit_columns(targets), axis=0, norm="ortho", overwrite_x=True)
    power **= 2
    power += np.finfo(float).eps
    edges = np.unique(np.geomspace(1, n_obs, N_BANDS).round().astype(int))
    bands = np.add.reduceat(power, edges[:-1], axis=0)
    frequencies = np.pi * (edges[:-1] + edges[1:] - 1) / (2 * n_obs)
    lags = np.arange(min(MAX_AR_LAGS, n_obs // 8) + 1)
    cosines = np.cos(np.outer(lags, frequencies))
    differenced = (bands * (2 * np.sin(frequencies[:, None] / 2)) ** (2 * d) for d in ORDERS)
    covariances = np.array([(cosines @ spectrum).T for spectrum in differenced])
    covariances[..., 0] *= 1 + 1e-9
    # The diagonal of a Toeplitz matrix's Cholesky factor is the innovations' scale at each order.
    factors = np.linalg.cholesky(covariances[..., np.abs(lags - lags[:, None])])
    deviances = 2 * n_obs * np.log(np.diagonal(factors, axis1=-2, axis2=-1))
    bic, hannan_quinn = (
        np.min(deviances + lags * cost, axis=-1)
        for cost in (math.log(n_obs), 2 * math.log(math.log(n_obs)))
    )
    # Short memory and noise both bias d at high frequencies, so the slowest √T have the last word.
    n_low = math.isqrt(n_obs)
    slopes = 2 * np.outer(ORDERS, np.log(np.arange(1, n_low + 1)))
    local = n_low * np.log(np.exp(slopes) @ power[1 : n_low + 1]) - slopes.sum(
        axis=1, keepdims=True
    )
    weights = np.full((n_series, 1), independent_columns(targets) / n_series)
    alone = _gain(hannan_quinn) > tuning.MEMORY_EVIDENCE + 2 * math.log(n_series)
    together = _gain(bic @ weights) > tuning.MEMORY_EVIDENCE
    least, most = (_upper_limit(local @ weights, errors) for errors in (1, tuning.MEMORY_ERRORS))
    common = np.clip(_upper_limit(bic @ weights, 1), least, most) * together
    own = _upper_limit(local, tuning.MEMORY_ERRORS) * alone
    return np.minimum(np.maximum(own, common), MAX_ORDER)


def _gain(criteria: FloatArray) -> FloatArray:
    return criteria[0] - criteria.min(axis=0)


def _upper_limit(deviances: FloatArray, n_errors: float) -> FloatArray:
    """Return for each column the largest d within that many standard errors of the best."""
    return np.max(ORDERS[:, None] * (deviances <= deviances.min(axis=0) + n_errors**2), axis=0)


def lost_to_centring(targets: FloatArray, residuals: FloatArray) -> FloatArray:
    """Return V, such that long memory may shift ``weights'·errors`` by ``weights'·V``.

    A column of V has the shape of the response's slowest √T cosines and the size of the residual's,
    times the number of them that the sample mean is worth. It is 0 without long memory.
    """
    require_no_shared_trend(targets)
    orders, n_low = memory_orders(targets), math.isqrt(len(targets))
    if not orders.any():
        return np.zeros(targets.shape)
    shape, errors = (
        fft.dct(table, axis=0, norm="ortho")[: n_low + 1].copy() for table in (targets, residuals)
    )
    mean_power = special.gamma(1 - 2 * orders) * np.sinc(orders) / (1 + 2 * orders)
    low_power = np.sum((np.pi * np.arange(1, n_low + 1)[:, None]) ** (-2 * orders), axis=0)
    worth, power = (mean_power / low_power - 1 / n_low) * (orders > 0), column_dots(shape, shape)
    # What is lost adds to the predictors' variance too, which limits how far it can move the fit.
    worth /= 1 + worth * power * reciprocal(column_dots(targets, targets))
    shape *= worth * np.sqrt(column_dots(errors, errors) * reciprocal(power))
    return fft.idct(shape, n=len(targets), axis=0, norm="ortho")


def require_no_shared_trend(targets: FloatArray) -> None:
    """Raise `NoBoundError` if one factor that may be a random walk carries most of the responses.

    Each series can pass a unit-root test for its own noise, which their common factor averages out.
    """
    (n_obs, n_series), (correlations, units) = targets.shape, _correlations(targets)
    values, vectors = np.linalg.eigh(correlations)
    if n_series == 1 or values[-1] <= (n_series + 1) / 2:
        return
    factor = targets @ (units * vectors[:, -1])
    power = fft.dct(factor)[1 : N_COSINES + 1] ** 2 + np.finfo(float).eps
    speeds = 2 * n_obs / np.pi * np.sin(np.pi * np.arange(1, len(power) + 1) / (2 * n_obs))
    variances = 1 / (speeds**2 + REVERSIONS[:, None, None] ** 2) + NOISE_LEVELS[:, None]
    deviances = len(power) * np.log(1 / variances @ power) + np.log(variances).sum(axis=-1)
    if deviances[0].min() - deviances.min() < UNIT_ROOT_DEVIANCE:
        raise NoBoundError(
            "The series move together along a path that cannot be told from a random walk, as "
            "cointegrated levels do, so they may have no best linear predictor; difference them."
        )


def independent_columns(table: FloatArray) -> float:
    """Return the number of uncorrelated columns whose mean square would be as steady."""
    correlations = _correlations(table)[0]
    squares = np.sum(correlations**2)
    return float(np.trace(correlations) ** 2 / squares) if squares > 0 else 1.0


def _correlations(table: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the correlations of centred columns, and what scales each to a mean square of 1."""
    products = table.T @ table / len(table)
    units = reciprocal(np.sqrt(products.diagonal()))
    return products * np.outer(units, units), units
