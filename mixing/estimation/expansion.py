"""The joint density of two cells as a series in their scores, and how to shrink its terms.

Relative to independence the density is ``1 + Σ C_jk φ_j(x) φ_k(y)``, where C_jk is the covariance
of past score j with future score k. β is half the mean absolute value of the sum.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from mixing.estimation import tuning
from mixing.estimation.cells import Cells
from mixing.series import FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Expansion:
    """The basis for pairs of a past and a future cell."""

    past: Cells
    future: Cells

    @cached_property
    def variances(self) -> FloatArray:
        """n·Var(C_jk) at a lag past the dependence, by Bartlett's formula."""
        return np.maximum(1.0, 1 + 2 * self.past.correlations.T @ self.future.correlations)

    @cached_property
    def memory(self) -> float:
        """The longest correlation time of a product of scores."""
        return float(self.variances.max())

    @cached_property
    def roughness(self) -> FloatArray:
        """log(jk) for each coefficient."""
        return np.log(np.outer(*(np.arange(1, size + 1) for size in self.variances.shape)))

    @cached_property
    def n_chance_terms(self) -> float:
        """How many coefficients of independent data pass their thresholds, on average."""
        return float(2 * ndtr(-np.sqrt(self._thresholds)).sum())

    @cached_property
    def _thresholds(self) -> FloatArray:
        """For a squared z-score: AIC's price, and twice the log of the count of smoother terms."""
        return 2 + 2 * self.roughness

    @cached_property
    def _with_constants(self) -> tuple[FloatArray, FloatArray]:
        past, future = (
            np.hstack([np.ones((len(c.scores), 1)), c.scores]) for c in (self.past, self.future)
        )
        return np.ascontiguousarray(past.T), future

    def moments(self, counts: FloatArray) -> FloatArray:
        """Sum the products of scores over tables of pairs; index 0 is the constant."""
        past, future = self._with_constants
        return past @ counts @ future

    def held(self, lags: IntArray) -> FloatArray:
        """The coefficients that held values account for at each lag."""
        return self.past.held_share(lags)[:, None, None] * np.eye(len(self.variances))

    def shrink(
        self,
        coefficients: FloatArray,
        n_pairs: FloatArray,
        *,
        extra: float = 0.0,
        noise: FloatArray | float = 1.0,
    ) -> FloatArray:
        """Pull each coefficient toward 0, and to 0 if it is within its threshold.

        ``extra`` raises the thresholds, and ``noise`` multiplies the coefficients' variances.
        """
        squares = coefficients**2
        signal = squares * (n_pairs[..., None, None] / (noise * self.variances))
        # A coefficient near ±1 varies little.
        thresholds = (self._thresholds + extra) * np.maximum(1 - squares, 1e-3)
        kept = 1 - (thresholds / np.maximum(signal, thresholds)) ** 2
        if self.past.is_discrete and self.future.is_discrete:
            z_score = tuning.DIFFUSE_EXTRA * extra - ndtri(tuning.LEVEL)
            kept = np.maximum(kept, self._diffuse_share(signal, z_score))
        return coefficients * kept

    def _diffuse_share(self, signal: FloatArray, z_score: float) -> FloatArray:
        """The factor that leaves the terms with the mean square they would have without noise."""
        # Scores past the effective number of states follow rare ones, whose noise is not normal.
        rows, columns = (round(1 / float(c.weights @ c.weights)) for c in (self.past, self.future))
        common = np.minimum(signal[..., :rows, :columns], tuning.DIFFUSE_CAP)
        power = common.mean(axis=(-2, -1), keepdims=True)
        limit = 1 + z_score * np.sqrt(2 / np.prod(common.shape[-2:]))
        return np.sqrt(1 - 1 / np.where(power > limit, power, 1.0))

    def density(self, coefficients: FloatArray) -> FloatArray:
        """The density less 1, for each pair of cells."""
        return self.past.scores @ coefficients @ np.ascontiguousarray(self.future.scores.T)

    def centred(self, values: FloatArray) -> FloatArray:
        """Functions of a pair of cells, less their means over either cell."""
        values = values - (values @ self.future.weights)[..., None]
        values -= (self.past.weights @ values)[..., None, :]
        return values

    def mean(self, values: FloatArray) -> FloatArray:
        """The mean of functions of a pair of cells, were the two independent."""
        return values @ self.future.weights @ self.past.weights

    def distance(
        self, lags: IntArray, fitted: FloatArray, observed: FloatArray, n_pairs: FloatArray
    ) -> FloatArray:
        """β at each lag, from the shrunken coefficients of all but held values, and the raw ones.

        β is the excess mass on the set where the density exceeds 1. Shrinking finds that set well
        but flattens the mass on it, which the raw coefficients measure without bias.
        """
        held = self.past.held_share(lags)
        # Ripples below density 0 are cut off. Held values take their mass from all the rest.
        excess = self.centred(np.maximum(self.density(fitted), -1.0)) - held[:, None, None]
        inside = excess > 1e-9
        smooth = self.mean(excess * inside)
        raw = self.mean((self.density(observed - self.held(lags)) - held[:, None, None]) * inside)
        noise = tuning.RESTORED_Z**2 * self.mean(self.centred(inside.astype(float)) ** 2) / n_pairs
        share = tuning.RESTORED_SHARE * smooth**4 / (smooth**4 + noise**2 + 1e-300)
        return np.clip(held + smooth + share * (raw - smooth), 0.0, 1.0)

    def reading_error(self, n_pairs: FloatArray) -> FloatArray:
        """The change in β from one standard error in the coefficient that moves it most."""
        past, future = (cells.weights @ np.abs(cells.scores) for cells in (self.past, self.future))
        return (np.sqrt(self.variances) * np.outer(past, future)).max() / (2 * np.sqrt(n_pairs))
