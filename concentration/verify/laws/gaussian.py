"""The laws of the mean and of quadratic forms of a Gaussian process."""

import math
from typing import Any

import numpy as np
from scipy import linalg, special

from concentration.processes import GaussianARMA
from concentration.verify.laws.base import UNDERFLOW, ExactLaw, Limits
from mixing.series import FloatArray, InputError, as_table

MAX_FORM_OBS = 4000  # The eigenvalues of a larger matrix take minutes.
ALIAS_DEPTH = 35.0
TOLERANCE = 1e-10
MAX_TERMS = 2**19  # Nodes times eigenvalues in one batch.
EPSILON = float(np.finfo(float).eps)


class GaussianMean(ExactLaw):
    """The sample mean, which is normal."""

    def __init__(self, process: GaussianARMA, n_obs: int) -> None:
        variance, error = process.sum_variance(n_obs)
        self.spreads = np.sqrt(np.maximum([variance - error, variance + error], 1e-300)) / n_obs

    def one_side(self, deviations: FloatArray, sign: int) -> Limits:
        with np.errstate(over="ignore"):
            lower, upper = np.sort(special.ndtr(-deviations / self.spreads[:, None]), axis=0)
        return lower * (1 - 1e-12), np.maximum(upper * (1 + 1e-12), UNDERFLOW)

    def chernoff_radii(self, depths: FloatArray, sign: int) -> FloatArray:
        return self.spreads[0] * np.sqrt(2 * depths)


class QuadraticForm(ExactLaw):
    """x'Ax less its mean, which is a weighted sum of independent, centred χ² variables."""

    def __init__(self, process: GaussianARMA, n_obs: int, form: Any) -> None:
        if n_obs > MAX_FORM_OBS:
            raise InputError(
                f"{n_obs=} is too long for a quadratic form; give at most {MAX_FORM_OBS}."
            )
        covariance = linalg.toeplitz(process.autocovariances(n_obs))
        if isinstance(form, str):
            self.weights = linalg.eigvalsh(covariance) / n_obs
        else:
            matrix = as_table(form, "statistic")[0]
            if matrix.shape != covariance.shape or not (matrix + matrix.T).any():
                raise InputError(f"statistic must be a {n_obs} × {n_obs} form that is not 0.")
            variances, axes = linalg.eigh(covariance)
            root = axes * np.sqrt(np.maximum(variances, 0))
            self.weights = linalg.eigvalsh(root.T @ (matrix + matrix.T) @ root) / 2
        self.unit = float(np.abs(self.weights).max())
        self.rounding = 8 * n_obs * EPSILON  # The eigenvalues' rounding error, in that unit.
        self.weights = self.weights[np.abs(self.weights) > self.rounding * self.unit] / self.unit
        self.n_obs = n_obs

    def one_side(self, deviations: FloatArray, sign: int) -> Limits:
        limits = np.empty((2, len(deviations)))
        for index, deviation in enumerate(np.clip(deviations, -1e30 * self.unit, 1e30 * self.unit)):
            if deviation >= 0:
                limits[:, index] = self._beyond(sign * self.weights, deviation / self.unit)
            else:
                lower, upper = self._beyond(-sign * self.weights, -deviation / self.unit)
                limits[:, index] = 1 - upper - EPSILON, 1 - lower
        return np.maximum(limits[0], 0.0), limits[1]

    def chernoff_radii(self, depths: FloatArray, sign: int) -> FloatArray:
        tilts, logs = _log_generating(sign * self.weights)
        radii = np.min((logs + depths[:, None]) / tilts, axis=1) - sign * self.weights.sum()
        return self.unit * radii

    def _beyond(self, weights: FloatArray, deviation: float) -> tuple[float, float]:
        """Return limits on P(Σ weight·χ² > level), by the trapezoid rule along a vertical line."""
        level = weights.sum() + deviation
        if weights.max() < 0 <= level:
            return 0.0, 0.0
        tilts, logs = _log_generating(weights)
        chernoff = logs - tilts * level
        if chernoff.min() < math.log(UNDERFLOW):
            return 0.0, UNDERFLOW
        # Of the tilts that lose little against the best, the least leaves most room above it.
        heights = (chernoff - np.log(tilts))[:-1]
        best = int(np.argmax(heights <= heights.min() + 0.5))
        tilt, wanted = tilts[best], min(chernoff[best], 0) - ALIAS_DEPTH
        for_above = np.maximum(chernoff[best + 1 :] - wanted, 1) / (tilts[best + 1 :] - tilt)
        step = 2 * np.pi / max(-wanted / tilt, for_above.min())
        total, error = _trapezoid_sum(2 * weights / (1 - 2 * tilt * weights), tilt, level, step)
        tilted_squares = self.n_obs + np.sum(1 / (1 - 2 * tilt * weights))
        margin = math.exp(min(2 * tilt * self.rounding * tilted_squares, 700) + 1e-11)
        scale = math.exp(chernoff[best])
        lower = (scale * (total - error) - 4 * math.exp(wanted)) / margin
        return max(lower, 0.0), min(max(scale * (total + error), UNDERFLOW) * margin, 1.0)


def _log_generating(weights: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return tilts from near 0 to near the first pole, with log E exp(tilt·Σ weight·χ²)."""
    odds = np.geomspace(1e-3, 1e12, 400)
    tilts = odds / (1 + 2 * odds * max(weights.max(), 0))
    tilts = tilts[odds * weights.max() < 1e7]
    return tilts, -np.log1p(-2 * tilts[:, None] * weights).sum(axis=1) / 2


def _trapezoid_sum(
    scales: FloatArray, tilt: float, level: float, step: float
) -> tuple[float, float]:
    """Integrate exp(−iω·level)·Π(1 − iω·scale)^(−1/2)/(tilt + iω) over ω, divided by 2π."""
    total, size, done, batch = 0.0, 0.0, 0, 64
    while True:
        angles = step * np.arange(done, done + batch)
        products = angles[:, None] * scales
        phases = np.arctan(products).sum(axis=1) / 2 - angles * level - np.arctan(angles / tilt)
        sizes = np.exp(-np.log1p(products**2).sum(axis=1) / 4) / np.hypot(tilt, angles)
        total += sizes @ np.cos(phases) - (0 if done else sizes[0] / 2)
        size += sizes @ (len(scales) + np.abs(angles * level) + 100)
        # Beyond the last node the size falls at least as fast as this power of ω.
        squares, last = products[-1] ** 2, angles[-1]
        power = np.sum(squares / (1 + squares)) / 2 + last**2 / (last**2 + tilt**2)
        by_size = last / step / (power - 1) if power > 1 else math.inf
        rotation = max(abs(math.sin(step * level / 2)), 1e-300)
        by_parts = (len(scales) / 2 + 1) / power / rotation
        remainder = sizes[-1] * min(by_size, by_parts)
        done, batch = done + batch, min(2 * batch, max(64, MAX_TERMS // len(scales)))
        if remainder < TOLERANCE * abs(total) or done > MAX_TERMS / len(scales) + 2**12:
            return step * total / np.pi, step * (remainder + 8 * EPSILON * size) / np.pi
