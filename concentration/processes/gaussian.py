"""Gaussian autoregressions, started in their exact stationary law."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from concentration.processes.base import Process, markov_variances
from mixing import GaussianAR1Mixing, GaussianVARMixing
from mixing.exact.gaussian import companion_form
from mixing.series import Basis, FloatArray, InputError, check_positive, stationary_covariance
from tails import Subweibull

MANY_PATHS = 500  # From here on, stepping all the paths together beats filtering each.


class _GaussianState(Process):
    """The first ``n_series`` coordinates of a stable Gaussian VAR(1)."""

    def _set_state(self, step: FloatArray, noise: FloatArray, n_series: int) -> None:
        self._step = step
        self._covariance = stationary_covariance(step, noise)
        self._start_root = _root(self._covariance)
        reading = np.eye(n_series, len(step))
        self.variance, self.block_variance = markov_variances(step, self._covariance, reading)
        self.tail = Subweibull(2, math.sqrt(2 * self.variance), prefactor=1, basis=Basis.PROVEN)

    def _draw_state(self, n_paths: int, rng: np.random.Generator) -> FloatArray:
        return rng.standard_normal((n_paths, len(self._step))) @ self._start_root


class GaussianARMA(_GaussianState):
    """X_t = Σ ar_i X_{t−i} + e_t + Σ ma_j e_{t−j}, with e_t independent N(0, noise_scale²).

    Examples
    --------
    >>> process = GaussianARMA(ar=[0.5], ma=[1.0])
    >>> round(process.variance, 6), process.sample(50, n_paths=3, rng=0).shape
    (4.0, (3, 50))
    """

    def __init__(self, ar: ArrayLike = (), ma: ArrayLike = (), noise_scale: float = 1.0) -> None:
        super().__init__(ar=ar, ma=ma, noise_scale=noise_scale)
        ar, ma = np.ravel(ar).astype(float), np.ravel(ma).astype(float)
        if not (np.isfinite(np.r_[ar, ma]).all() and np.all(np.abs(np.roots(np.r_[1, -ar])) < 1)):
            raise InputError(
                f"ar={ar.tolist()} and ma={ma.tolist()} must be finite, with the autoregressive "
                "roots inside the unit circle; otherwise the process is not stationary."
            )
        size = max(len(ar), len(ma), 1) + 1
        self._ar = np.pad(ar, (0, size - len(ar)))
        self._ma = np.pad(np.r_[1, ma], (0, size - len(ma) - 1))
        self._ma *= check_positive("noise_scale", noise_scale)
        step, noise = np.eye(size, k=1), np.outer(self._ma, self._ma)
        step[:, 0] = self._ar
        self._set_state(step, noise, 1)
        self._is_ar1 = len(ar) <= 1 and not ma.any()
        self.is_independent = self.is_martingale_difference = not (ar.any() or ma.any())
        self.dependence = (
            GaussianAR1Mixing(self._ar[0]) if self._is_ar1 else GaussianVARMixing(step, noise)
        )

    def autocovariances(self, n_lags: int) -> FloatArray:
        """Return Cov(X_0, X_k) for k from 0 to ``n_lags`` − 1."""
        carried = self._step[:-1] @ self._covariance[:, 0]
        later = linear_filter(self._ma, self._ar[:-1], np.zeros(n_lags), carried)
        return np.r_[self._covariance[0, 0], later[:-1]]

    def sum_variance(self, n_obs: int) -> tuple[float, float]:
        """Return Var(X_1 + … + X_T), and an allowance for its rounding error."""
        size = len(self._step)
        # The corner of this matrix's (T + 1)-th power is the sum of (T − k)·step^k over k < T.
        summing = linalg.block_diag(self._step, np.eye(2 * size)) + np.eye(3 * size, k=size)
        weights = np.linalg.matrix_power(summing, n_obs + 1)[0, -size:]
        terms = np.r_[2 * weights * self._covariance[:, 0], -n_obs * self._covariance[0, 0]]
        memory = min(n_obs, 1 / (1 - np.abs(np.linalg.eigvals(self._step)).max()))
        return float(terms.sum()), float(1e-14 * size * memory * np.abs(terms).sum())

    def _draw(self, n_paths: int, n_obs: int, rng: np.random.Generator) -> FloatArray:
        carried = self._draw_state(n_paths, rng) @ self._step[:-1].T
        if self._is_ar1 and n_paths >= MANY_PATHS:
            rows, carried = rng.standard_normal((n_obs, n_paths)), carried[:, 0]
            for row in rows:
                row *= self._ma[0]
                row += carried
                carried = self._ar[0] * row
            return rows.T
        return linear_filter(
            self._ma, self._ar[:-1], rng.standard_normal((n_paths, n_obs)), carried
        )


def gaussian_ar1(coefficient: float) -> GaussianARMA:
    """Return the Gaussian AR(1) with variance 1.

    Examples
    --------
    >>> round(gaussian_ar1(0.5).block_variance, 6)
    3.0
    """
    stable = GaussianAR1Mixing(coefficient).coefficient
    return GaussianARMA(ar=[stable], noise_scale=math.sqrt(1 - stable**2))


class GaussianVAR(_GaussianState):
    """Z_t = A_1 Z_{t−1} + … + A_d Z_{t−d} + noise; the arguments are `GaussianVARMixing`'s.

    Paths have shape (n_paths, n_obs, n_series). The tail and the variances hold for every unit
    projection, and ``covariance`` is that of Z_t.

    Examples
    --------
    >>> process = GaussianVAR([[0.6, 0.0], [0.0, 0.0]])
    >>> process.covariance.round(4).tolist(), process.sample(9, n_paths=4, rng=0).shape
    ([[1.5625, 0.0], [0.0, 1.0]], (4, 9, 2))
    """

    def __init__(self, coefs: ArrayLike, noise_covariance: ArrayLike | None = None) -> None:
        super().__init__(coefs=coefs, noise_covariance=noise_covariance)
        self.dependence = mixing = GaussianVARMixing(coefs, noise_covariance)
        self.n_series = len(mixing.noise_covariance)
        self._set_state(*companion_form(mixing.coefs, mixing.noise_covariance), self.n_series)
        self._noise_root = _root(mixing.noise_covariance)
        self.covariance = self._covariance[: self.n_series, : self.n_series]

    def _draw(self, n_paths: int, n_obs: int, rng: np.random.Generator) -> FloatArray:
        state = self._draw_state(n_paths, rng)
        rows = rng.standard_normal((n_obs, n_paths, self.n_series)) @ self._noise_root
        for row in rows:
            state = state @ self._step.T
            state[:, : self.n_series] += row
            row[:] = state[:, : self.n_series]
        return rows.swapaxes(0, 1)


def linear_filter(
    ma: ArrayLike, ar: ArrayLike, shocks: FloatArray, carried: FloatArray
) -> FloatArray:
    """Run each row of shocks through an ARMA filter, given what the past carries into it."""
    from scipy.signal import lfilter

    return lfilter(ma, np.r_[1, np.negative(ar)], shocks, zi=carried)[0]


def _root(covariance: FloatArray) -> FloatArray:
    """Return R with R'R equal to a covariance that may be singular."""
    variances, axes = np.linalg.eigh(covariance)
    return (axes * np.sqrt(np.maximum(variances, 0))).T
