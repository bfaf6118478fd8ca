"""Covariances of observed predictors with unpredictable errors, whatever the predictors do.

The proofs are in docs/theory/martingale.md. Nothing is tuned on the predictors for free: a prior
is fixed before they are seen, and each choice pays its divergence from that prior.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from concentration.martingale.generating import TRUNCATION_SHARE, CappedError, usable_variance
from mixing.series import FloatArray, as_table, check_count, check_probability, check_units
from tails import Envelope

# Every value of the constants below gives a valid bound.
_PRIOR_WIDTH = 1.5  # Of the Cauchy priors about the first rows.
_TILT_WINDOWS = 0.1, 0.3  # The half-widths of the posterior of the tilt, as shares of its centre.
_N_TILTS = 64
_TILT_GRID = 0.85 ** np.arange(_N_TILTS)  # As shares of the best tilt for normal errors.
_PRIOR_DECAY = 2  # The prior of a tilt falls as this power of its ratio to the likeliest.
_RIDGES = np.geomspace(1e-9, 1, 19)  # As shares of T.
_BINS = 32  # For each unit of √|z|.
_CHUNK = 2**17  # Cells at a time, so that X is never copied.
RANK_TOLERANCE = 1e-13
"""An eigenvalue of a correlation matrix below this share of the largest is rounding error."""


def self_normalised_radii(
    X: Any,
    tail: Envelope,
    *,
    variance: float | None = None,
    n_targets: int = 1,
    failure_prob: float = 0.05,
) -> FloatArray:
    """Bound the sample covariance of each column of X with each of ``n_targets`` series of errors.

    Except with probability ``failure_prob``, |Σ (x_ti − x̄_i)·w_tj|/T is at most radius i for
    every i and j. Conditions (not checked): given the past and row t of X, each w_tj has mean 0
    and obeys ``tail`` and ``variance``. X need not mix, be stationary or have moments.

    Parameters
    ----------
    X : array of shape (n_obs, n_features)
    tail : tails.Envelope
    variance : float, optional
        By default that of the envelope.
    n_targets : int
    failure_prob : float

    Returns
    -------
    array of shape (n_features,)

    Examples
    --------
    >>> from tails import Subweibull
    >>> walk = np.random.default_rng(0).standard_normal(10_000).cumsum()
    >>> radius = self_normalised_radii(walk, Subweibull(2, 2**0.5), variance=1).item()
    >>> bool(2 < 100 * radius / walk.std() < 6)
    True
    """
    predictors, centred, error, log_prob = _checked(X, tail, variance, n_targets, failure_prob)
    return predictors.radii(error, log_prob - math.log(centred.shape[1] * n_targets)).values


def self_normalised_norm(
    X: Any,
    tail: Envelope,
    *,
    variance: float | None = None,
    n_targets: int = 1,
    failure_prob: float = 0.05,
) -> float:
    """Bound the root mean square of the part of the errors that X explains by chance.

    That is √(tr(g'Γ⁺g)/q) for g = X'W/T and Γ = X'X/T. X is centred, and may be collinear.
    The arguments and conditions are those of `self_normalised_radii`.

    >>> from tails import Bounded
    >>> X = np.random.default_rng(0).standard_normal((10_000, 4))
    >>> 0.03 < self_normalised_norm(X, Bounded(1)) < 0.1
    True
    """
    predictors, centred, error, log_prob = _checked(X, tail, variance, n_targets, failure_prob)
    scaled = centred / np.where(predictors.spreads > 0, predictors.spreads, 1.0)
    correlation = scaled.T @ scaled / len(scaled)
    return predictors.norm(correlation, np.linalg.eigvalsh(correlation), error, log_prob)


def cap_errors(
    tail: Envelope, variance: float, n_obs: int, n_targets: int, failure_prob: float
) -> tuple[CappedError, float]:
    """Cap all the errors, and return the logarithm of the probability that is left."""
    log_prob = math.log(failure_prob)
    error = CappedError(tail, variance, log_prob + math.log(TRUNCATION_SHARE / (n_obs * n_targets)))
    return error, log_prob + math.log(1 - TRUNCATION_SHARE)


class Radii(NamedTuple):
    """For each column, |covariance| ≤ ``values`` + ``slopes``·log E, where E has mean at most δ."""

    values: FloatArray
    slopes: FloatArray


class _Posteriors(NamedTuple):
    """Uniform laws for the tilt, within a share ``window``, and the intercept, within ``shift``."""

    tilts: FloatArray
    window: float
    shift: float
    divergence: FloatArray


@dataclass(frozen=True, eq=False)
class Predictors:
    """What the bounds need of X.

    Attributes
    ----------
    spreads : array of shape (n_features,)
        The standard deviations.
    counts : array of shape (n_features, n_bins)
        A histogram of each standardised column's sizes.
    offsets, units : arrays of shape (n_features,)
        The centre and the unit that were known in advance, in standard deviations.
    estimated : bool
        Whether those are the process's own. The offsets are then estimates from above.
    """

    n_obs: int
    spreads: FloatArray
    counts: FloatArray
    offsets: FloatArray
    units: FloatArray
    estimated: bool

    @classmethod
    def of(cls, centred: FloatArray, *, estimated: bool = False) -> "Predictors":
        """Anchor the priors at each column's first value, and at its first move from there.

        If ``estimated``, anchor them at the process's mean and standard deviation, which are
        constants and so allow narrower priors. The bounds then rest on estimates of those.
        """
        n_obs, n_features = centred.shape
        spreads = np.sqrt(np.einsum("ij,ij->j", centred, centred) / n_obs)
        divisors = np.where(spreads > 0, spreads, 1.0)
        n_bins = int(_BINS * n_obs**0.25) + 2
        counts, units = np.zeros(n_features * n_bins), np.zeros(n_features)
        step = max(n_bins, _CHUNK // n_features)
        for rows in (centred[start : start + step] for start in range(0, n_obs, step)):
            sizes = np.abs(rows) * (_BINS**2 / divisors)
            bins = np.sqrt(sizes, out=sizes).astype(np.intp) + n_bins * np.arange(n_features)
            counts += np.bincount(bins.ravel(), minlength=len(counts))
            if not estimated and (still := np.flatnonzero((units == 0) & (spreads > 0))).size:
                moves = np.abs(rows[:, still] - centred[0, still])
                units[still] = moves[np.argmax(moves > 0, axis=0), np.arange(len(still))]
        table = counts.reshape(n_features, n_bins)
        table = table[:, : np.flatnonzero(table.any(axis=0))[-1] + 1]
        if estimated:
            # Three standard errors of the mean of an autoregression of order 1.
            lagged = np.einsum("ij,ij->j", centred[1:], centred[:-1]) / (n_obs * divisors**2)
            offsets = 3 * np.sqrt((1 + lagged.clip(0)) / (1 - lagged.clip(0)) / n_obs)
            return cls(n_obs, spreads, table, offsets, np.ones(n_features), True)
        units = np.where(units > 0, units / divisors, 1.0)
        return cls(n_obs, spreads, table, centred[0] / divisors, units, False)

    def radii(self, error: CappedError, log_prob: float) -> Radii:
        """Bound each column's covariance with the errors, each failing with exp(``log_prob``)."""
        n_obs, depth = self.n_obs, math.log(2) - log_prob
        normal = math.sqrt(2 * depth / n_obs)
        tops = (np.arange(1, self.counts.shape[1] + 1) / _BINS)[:, None] ** 2
        options = (
            self._on_grid(normal, error)
            if self.estimated
            else self._on_windows(normal, error, tops)
        )
        radii, tried = [], []
        for tilts, window, shift, divergence in options:
            squares = tilts**2 * (1 + window**2 / 3)
            surplus = error.variance_factor(tops * tilts * (1 + window) + shift) - 1
            weighted = np.minimum(surplus * (tops**2 * squares + shift**2 / 3), 1e290)
            generating = (n_obs * (squares + shift**2 / 3) + self.counts @ weighted) / 2
            with np.errstate(over="ignore"):
                radii.append((depth + divergence + generating) / tilts)
            tried.append(tilts)
        table, scales = np.hstack(radii), error.unit * self.spreads / n_obs
        best = np.where(self.spreads > 0, table.min(axis=1), 0.0)
        return Radii(scales * best, scales / np.hstack(tried)[table.argmin(axis=1)])

    def _on_grid(self, normal: float, error: CappedError) -> Iterator[_Posteriors]:
        """A grid of tilts, and a uniform prior on the intercept."""
        tilts, shift = normal * _TILT_GRID, math.sqrt(1 / self.n_obs)
        widening = np.log1p(np.outer(self.offsets, tilts) / shift)
        # The generating function takes off where tilt × predictor × cap passes the cap's depth.
        # A predictor with the errors' tails has a largest value of about a third of the cap.
        likeliest = min(normal, 3 * error.depth / error.cap**2)
        weights = special.log_softmax(-_PRIOR_DECAY * np.abs(np.log(tilts / likeliest)))
        yield _Posteriors(tilts, 0.0, shift, widening - weights)

    def _on_windows(
        self, normal: float, error: CappedError, tops: FloatArray
    ) -> Iterator[_Posteriors]:
        """Cauchy priors on the intercept and on the logarithm of the tilt."""
        tilts, shift = error.tilts(2 * normal, tops.max(), _N_TILTS), math.sqrt(3 / self.n_obs)
        logs = np.log(np.outer(self.units, tilts / normal))
        for window in _TILT_WINDOWS:
            furthest = np.maximum(logs + math.log1p(window), -logs - math.log1p(-window))
            centres = np.abs(np.outer(self.offsets, tilts * (1 + window)))
            divergence = _divergence(furthest, 2 * window / (1 + window))
            divergence += _divergence((centres + shift) / normal, 2 * shift / normal)
            yield _Posteriors(tilts, window, shift, divergence)

    def norm(
        self, correlation: FloatArray, eigenvalues: np.ndarray, error: CappedError, log_prob: float
    ) -> float:
        """Bound the root of any fixed average of g'Γ⁺g over the series of errors."""
        rank = int(np.sum(eigenvalues > RANK_TOLERANCE * eigenvalues[-1]))
        if rank == 0:
            return 0.0
        least = eigenvalues[-rank] / self.units.max() ** 2
        if np.ptp(self.units) > 0:
            eigenvalues = np.linalg.eigvalsh(correlation / np.outer(self.units, self.units))
        rounded = np.maximum(eigenvalues, 0) + RANK_TOLERANCE * eigenvalues[-1]
        # The intercept's ridge is 1/p of the others'; ``shift`` is then its weight beside theirs.
        shift = float(np.mean((self.offsets / self.units) ** 2))
        log_det = np.log1p(rounded / _RIDGES[:, None]).sum(axis=1)
        log_det += np.log1p(len(eigenvalues) / _RIDGES) + math.log1p(shift)
        squares = (log_det + 2 * (math.log(len(_RIDGES)) - log_prob)) / self.n_obs
        squares *= 1 + _RIDGES * (1 + shift) / least
        return error.unit * math.sqrt(error.proxy * squares.min())


def _divergence(distance: FloatArray, length: float) -> FloatArray:
    """Bound that from the Cauchy prior of a uniform law of this length, reaching this far out."""
    return np.log1p((distance / _PRIOR_WIDTH) ** 2) + math.log(math.pi * _PRIOR_WIDTH / length)


def _checked(
    X: Any, tail: Envelope, variance: float | None, n_targets: int, failure_prob: float
) -> tuple[Predictors, FloatArray, CappedError, float]:
    table, labels = as_table(X, "X", min_obs=2)
    check_units(table, labels, "X")
    centred = table - table[0]
    centred -= centred.mean(axis=0)
    counts = len(table), check_count("n_targets", n_targets)
    level = check_probability("failure_prob", failure_prob)
    capped = cap_errors(tail, usable_variance(tail, variance), *counts, level)
    return Predictors.of(centred), centred, *capped
