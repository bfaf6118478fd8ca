"""Estimate the β between values, or windows of values, of one series."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.special import ndtr, ndtri

from mixing.estimation import tuning
from mixing.estimation.cells import Cells, to_cells
from mixing.estimation.expansion import Expansion
from mixing.estimation.histogram import histogram_beta, histogram_bins
from mixing.estimation.lags import Scan, scan_lags
from mixing.estimation.pairs import PairSummary, harmonic_shares, summarise_pairs
from mixing.estimation.pooling import pooled
from mixing.series import (
    Basis,
    FloatArray,
    InputError,
    IntArray,
    Seed,
    check_probability,
    in_time_order,
    round_down,
)

SHOWN_LAGS = 12


@dataclass(frozen=True, eq=False)
class Profile:
    """The estimates at lags chosen from the data, from which `fit_decay` works.

    ``error`` is a rough standard error of ``beta``, and ``detected`` marks the lags at which
    independence is rejected; ``lower`` holds confidence bounds. ``cells`` holds single values,
    whatever the window, and ``operator`` their coefficients at lag 1, which for a Markov chain
    give all the others.
    """

    cells: Cells
    lags: IntArray
    beta: FloatArray
    error: FloatArray
    detected: np.ndarray
    lower: FloatArray
    operator: FloatArray


@dataclass(frozen=True, eq=False)
class BetaEstimate:
    """Estimates of β at several lags.

    Attributes
    ----------
    lags, beta : arrays of shape (n_lags,)
    lower : array of shape (n_lags,)
        Lower confidence bounds that hold at all the lags together. They bound the β of the
        whole process too, which is at least that of two values or windows.
    noise_floor : array of shape (n_lags,)
        What the estimate can read, at this confidence and length, at a lag with no dependence.
    n_obs, window : int
    confidence : float
    method : str
    profile : Profile
    basis : Basis
    """

    lags: IntArray
    beta: FloatArray
    lower: FloatArray
    noise_floor: FloatArray
    n_obs: int
    window: int
    confidence: float
    method: str
    profile: Profile
    basis: Basis = Basis.ESTIMATED

    def __repr__(self) -> str:
        rows = zip(self.lags, self.beta, self.lower, self.noise_floor, strict=True)
        table = [
            f"{lag:>6}  {beta:>6.3f}  {round_down(lower, 2):>8}  {floor:>11.3f}"
            for lag, beta, lower, floor in rows
        ]
        if len(table) > SHOWN_LAGS:
            table[SHOWN_LAGS - 2 : -1] = ["     …"]
        title = (
            f"BetaEstimate(T={self.n_obs}, window={self.window}, {self.confidence:.4g} confidence)"
        )
        return "\n".join([title, "   lag       β  at least  noise floor", *table])


def estimate_beta(
    series: Any,
    lags: Any = None,
    *,
    window: int = 1,
    confidence: float = 0.95,
    method: Literal["series", "histogram"] = "series",
    breaks: Sequence[int] = (),
    rng: Seed = None,
) -> BetaEstimate:
    """Estimate the β between x_t and x_{t+ℓ}, with lower confidence bounds.

    That is the β(ℓ) of the process if it is a Markov chain, and at most β(ℓ) otherwise; a longer
    ``window`` closes the gap for a chain of higher order. Only ranks are used, so an increasing
    transform of the series changes nothing. Conditions (not checked): the series is stationary,
    and long beside its memory, since the bounds are large-sample ones.

    Parameters
    ----------
    series : array of shape (n_obs,)
        Numbers or categories, at least 20 of them. Ties are allowed.
    lags : int or sequence of int, optional
        At most half the length of the series; chosen from the data by default.
    window : int
        Compare the ``window`` values up to t with the ``window`` values from t + ℓ; at most 10.
    confidence : float
        The chance that the lower bounds hold at all the lags together.
    method : {"series", "histogram"}
        A shrunken polynomial series in the ranks, or the histogram estimator [1]_ with T^(1/4)
        bins of equal weight. The lower bounds are the same for both.
    breaks : sequence of int
        The rows that follow a gap in time. No pair reaches across one.
    rng : optional
        Accepted like that of the other estimators; this one draws no random numbers.

    Returns
    -------
    BetaEstimate

    References
    ----------
    .. [1] D. McDonald, C. Shalizi and M. Schervish (2011), "Estimating beta-mixing
       coefficients", AISTATS.

    Examples
    --------
    >>> flips = np.random.default_rng(0).random(20_000) < 0.1  # β(ℓ) = 0.8**ℓ / 2
    >>> estimate = estimate_beta(flips.cumsum() % 2, [1, 2, 5])
    >>> estimate.beta.round(1).tolist(), bool(all(estimate.lower > 0.1))
    ([0.4, 0.3, 0.2], True)
    """
    confidence = check_probability("confidence", confidence)
    if method not in ("series", "histogram"):
        raise InputError(f"{method=} must be 'series' or 'histogram'.")
    series = in_time_order(series, "series")
    cells = to_cells(series, window=window, breaks=breaks)
    scan = scan_lags(cells, lags)
    # Windows need coarse cells, which can miss what two single values show: take the larger.
    views = [cells] if cells.window == 1 else [to_cells(series, breaks=breaks), cells]
    failure_prob = (1 - confidence) / len(views)
    operators, readings = zip(*(_read(view, scan, failure_prob) for view in views), strict=True)
    largest = (np.max(each, axis=0) for each in zip(*readings, strict=True))
    beta, error, noise, detected, own_lower, lower = largest
    own, asked_lags = scan.chosen, scan.lags[scan.asked]
    profile = Profile(
        views[0], scan.lags[own], beta[own], error[own], detected, own_lower, operators[0]
    )

    z_score = -ndtri((1 - confidence) / 2)
    if method == "histogram":
        n_bins = histogram_bins(len(series), cells.window)
        bins = to_cells(series, window=window, breaks=breaks, n_bins=n_bins)
        beta, floor = histogram_beta(bins, asked_lags, z_score)
    else:
        beta = np.maximum(beta[scan.asked], lower)
        floor = z_score * noise[scan.asked]
    return BetaEstimate(
        asked_lags, beta, lower, floor, len(series), cells.window, confidence, method, profile
    )


def _read(cells: Cells, scan: Scan, failure_prob: float) -> tuple[FloatArray, tuple[Any, ...]]:
    """The coefficients at lag 1, then the readings.

    These are β, its error and its noise under independence at every lag; detections and lower
    bounds at the chosen lags; and lower bounds at those asked.
    """
    expansion = Expansion(cells, cells)
    summary = summarise_pairs(expansion, scan.lags, positive_part)
    fitted = pooled(expansion, scan.lags, summary.coefficients, summary.n_pairs)
    error = expansion.reading_error(summary.n_pairs)
    return fitted[0] + expansion.held(scan.lags[:1])[0], (
        expansion.distance(scan.lags, fitted, summary.coefficients, summary.n_pairs),
        error,
        error * np.sqrt(1 + expansion.n_chance_terms),
        _detect(expansion, summary, scan.chosen),
        summary.lower(scan.chosen, failure_prob),
        summary.lower(scan.asked, failure_prob),
    )


def positive_part(expansion: Expansion, coefficients: FloatArray) -> FloatArray:
    """The witness for β: the set where the joint law exceeds the product of its margins."""
    return (expansion.density(coefficients) > 1e-9).astype(float)


def _detect(expansion: Expansion, summary: PairSummary, rows: IntArray) -> np.ndarray:
    """Test every coefficient at each lag, spending most of the level on the smooth ones."""
    n_pairs = summary.n_pairs[rows, None, None]
    # One chance pair of rare values must not count, as it would by the normal approximation.
    peaks = np.abs(expansion.past.scores).max(axis=0)
    sizes = np.abs(summary.coefficients[rows]) - np.outer(peaks, peaks) / n_pairs
    p_values = 2 * ndtr(-sizes * np.sqrt(n_pairs / expansion.variances))
    shares = np.exp(-2 * expansion.roughness)
    adjusted = (p_values * shares.sum() / shares).min(axis=(1, 2))
    return adjusted < tuning.LEVEL * harmonic_shares(len(rows))
