"""Tell a table of very persistent stationary series from one that holds random walks.

One path of ten decay times looks much like a random walk, but twenty such paths do not look like
twenty walks. The columns' spans are taken as draws from a mixture, fitted by maximum likelihood.
"""

import numpy as np
from scipy.special import chdtri, logsumexp

from mixing.series import FloatArray
from mixing.stationarity.wandering import DECAY_ROWS, least_span, spectral_shapes

SPANS = np.r_[0, 20 * 1.45 ** np.arange(-3, 8)]  # In decay times; a random walk has 0.
N_SHARED = 16  # The slowest cosines, by which the columns' dependence on each other is measured.
N_EM_STEPS = 60


def is_merely_persistent(cosines: FloatArray, is_slow: np.ndarray, n_obs: int) -> bool:
    """Whether spans too short for the single test explain the table, with no walk needed.

    ``cosines`` has the `slow_cosines` of each series in a row, and ``is_slow`` marks those that
    could be walks. The likelihood ratios are divided by the design effect among these, so that
    one walk that many columns share counts once.
    """
    shapes, weights = spectral_shapes(n_obs, SPANS)
    scales = np.log(1 / shapes @ cosines.T**2 + 1e-300)
    fits = -(np.log(shapes).sum(axis=2, keepdims=True) + cosines.shape[1] * scales) / 2
    by_span = logsumexp(fits + np.log(weights)[:, None], axis=1)
    is_stationary = n_obs / DECAY_ROWS <= SPANS  # A longer decay time counts as a unit root.
    design_effect = _design_effect(cosines[is_slow])
    stationary, promised, either = (
        _best_mixture(by_span[allowed]) / design_effect
        for allowed in (is_stationary, ~is_stationary | (least_span(n_obs) <= SPANS), SPANS >= 0)
    )
    least_gain = chdtri(1, 0.1) / 2  # A one-sided likelihood-ratio test at 5%.
    return bool(stationary - promised > least_gain >= either - stationary)


def _best_mixture(log_likelihoods: FloatArray) -> float:
    """The largest log-likelihood over the weights of the rows, by EM; a column is a series."""
    top = log_likelihoods.max(axis=0)
    likelihoods = np.exp(log_likelihoods - top)
    weights = np.full(len(likelihoods), 1 / len(likelihoods))
    for _ in range(N_EM_STEPS):
        weights *= (likelihoods / (weights @ likelihoods)).mean(axis=1)
    return float((np.log(weights @ likelihoods) + top).sum())


def _design_effect(cosines: FloatArray) -> float:
    """Kish's 1 + (n − 1)·r², where r² is the mean squared correlation beyond chance."""
    slow = cosines[:, :N_SHARED] / (np.linalg.norm(cosines[:, :N_SHARED], axis=0) + 1e-300)
    slow /= np.linalg.norm(slow, axis=1, keepdims=True)
    others = ((slow.T @ slow) ** 2).sum() / len(slow) - 1
    return float(1 + max(N_SHARED * others - (len(slow) - 1), 0) / (N_SHARED - 1))
