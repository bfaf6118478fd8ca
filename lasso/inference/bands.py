"""Spectra in bands of frequency, from which variances under autocorrelated errors follow.

The variance of Σ_t q_t·e_t is the sum over frequencies of the power of q times the spectrum of e.
Band k holds 2k + 1 frequencies, so the bands are finest where persistent series have their power.
"""

import math

import numpy as np
from scipy import fft

from mixing.series import FloatArray


class Bands:
    """The frequencies of ``n_obs`` rows, padded with as many zeros."""

    def __init__(self, n_obs: int) -> None:
        self.n_obs, self.size = n_obs, 2 * fft.next_fast_len(n_obs, real=True)
        # Centring empties the lowest frequency, so the first two bands are one.
        self.starts = np.r_[0, np.arange(2, math.isqrt(self.size // 2 - 1) + 1) ** 2]
        self.widths = np.diff(np.r_[self.starts, self.size // 2 + 1])

    def transform(self, table: FloatArray) -> np.ndarray:
        """Return the Fourier transform of each column, scaled to keep its sum of squares."""
        return fft.rfft(table, self.size, axis=0) * math.sqrt(2 / self.size)

    def power(self, transform: np.ndarray) -> FloatArray:
        """Return each column's sum of squares in each band."""
        return np.add.reduceat(transform.real**2 + transform.imag**2, self.starts)

    def spectrum(self, table: FloatArray) -> FloatArray:
        """Return each column's spectrum in each band, which is 1 throughout for white noise."""
        power = self.power(self.transform(table))
        totals = np.maximum(power.sum(axis=0), np.finfo(float).tiny)
        return power / totals * (self.widths.sum() / self.widths[:, None])

    def covariances(self, table: FloatArray, spectra: FloatArray) -> FloatArray:
        """Return the covariance matrix of table'e, for noise e with each of these spectra."""
        parts = np.split(self.transform(table), self.starts[1:])
        return np.tensordot(spectra.T, [(part.conj().T @ part).real for part in parts], 1)
