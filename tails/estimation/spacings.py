"""Reduce a sample to the gaps between about thirty order statistics, which fix its tail's shape."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from mixing.series import FloatArray, IntArray
from tails.estimation import tuning

N_RANKS = 32
# Values this close, as a share of the spread, differ only by the rounding of earlier arithmetic.
TIE_TOLERANCE = 1e-7
LEAST_POINTS, LEAST_DISTINCT = 10, 3
SKEW_SCORE = -special.ndtri(0.001 / 2)  # A sign test at 0.1%, so that few of a wide table fail it.


@dataclass(frozen=True, eq=False)
class Spacings:
    """The gaps between distances from the centre, at the first of `spaced_ranks`, farthest first.

    ``cell`` is the least gap between unequal distances: the step of rounded data, else about 0.
    """

    gaps: FloatArray
    n_points: int
    one_sided: bool
    cell: float


@functools.lru_cache
def spaced_ranks(n_points: int) -> tuple[IntArray, FloatArray]:
    """Return ranks evenly spaced in logit, from the extreme inward, and their mean depths.

    A point's depth is -log(probability of lying farther out).
    """
    logits = np.linspace(-math.log(n_points - 1), special.logit(tuning.INNERMOST_SHARE), N_RANKS)
    ranks = np.unique(np.round(n_points * special.expit(logits)).astype(np.intp))
    return ranks, special.digamma(n_points + 1) - special.digamma(ranks)


def tie_edges(ordered: FloatArray) -> IntArray:
    """Return the position at which each group of equal sorted values starts, then the length."""
    trimmed = len(ordered) // 20
    spread, whole = abs(ordered[-1 - trimmed] - ordered[trimmed]), abs(ordered[-1] - ordered[0])
    apart = np.abs(ordered[1:] - ordered[:-1]) > TIE_TOLERANCE * max(spread, TIE_TOLERANCE * whole)
    return np.flatnonzero(np.concatenate([[True], apart, [True]]))


def measure_spacings(ordered: FloatArray) -> Spacings | None:
    """Return the spacings of a sorted sample; None if it has too few values to show a shape."""
    ordered = _without_atom(ordered)
    if len(ordered) < LEAST_POINTS:
        return None
    distances, one_sided = _distances(ordered)
    edges = tie_edges(np.append(distances, 0.0))[:-1]  # The last group lies at the centre.
    if len(edges) <= LEAST_DISTINCT or len(distances) < LEAST_POINTS:
        return None
    # Each distinct distance is placed at its group's mean depth, which undoes any rounding.
    depths = np.cumsum(1 / np.arange(len(distances), 0, -1))[::-1]
    knots = np.add.reduceat(depths[: edges[-1]], edges[:-1]) / np.diff(edges)
    levels = distances[edges[:-1]]
    cell = float(np.min(levels - np.append(levels[1:], 0.0)))
    if edges[1] > 1:  # The farthest of several tied extremes lay at the outer edge of their cell.
        knots, levels = np.append(depths[0], knots), np.append(levels[0] + cell / 2, levels)
    wanted = spaced_ranks(len(distances))[1]
    gaps = np.diff(np.interp(-wanted[wanted >= knots[-1] - 1e-9], -knots, -levels))
    return Spacings(gaps, len(distances), one_sided, cell) if len(gaps) > 1 else None


def _without_atom(ordered: FloatArray) -> FloatArray:
    """Drop one dominant value, such as the zeros of a zero-heavy series."""
    edges = tie_edges(ordered)
    counts = np.diff(edges)
    top = counts.argmax()
    if counts[top] <= tuning.ATOM_RATIO * np.delete(counts, top).max(initial=0):
        return ordered
    return np.delete(ordered, slice(edges[top], edges[top + 1]))


def _distances(ordered: FloatArray) -> tuple[FloatArray, bool]:
    """Return falling distances from the centre, or from the median on a side clearly the longer."""
    n_obs, half = len(ordered), len(ordered) // 2
    centred = ordered - _centre(ordered)
    distances = np.sort(np.abs(centred))[::-1]
    # The sign test: under symmetry, the farthest tenth (or 20 points) falls on either side alike.
    level = distances[max(n_obs // 10, min(n_obs // 3, 20))] * (1 - TIE_TOLERANCE)
    above, below = n_obs - np.searchsorted(centred, level), np.searchsorted(centred, -level)
    longer = centred[::-1] if above > below else -centred
    is_skewed = abs(above - below) > SKEW_SCORE * math.sqrt(above + below)
    if is_skewed and longer[0] >= distances[0] * (1 - TIE_TOLERANCE):
        return longer[:half] - (longer[half] + longer[-1 - half]) / 2, True
    return distances, False


def _centre(ordered: FloatArray) -> float:
    """Return the median, or the mid-quartile where a dip in density makes the median erratic."""
    half, quarter, window = len(ordered) // 2, len(ordered) // 4, max(1, len(ordered) // 20)
    rows = np.array([quarter - window, quarter + window, half - window])
    outer, inner, middle = ordered[-1 - rows] - ordered[rows]
    position = quarter if middle > (outer - inner) / 2 + TIE_TOLERANCE * outer else half
    return float(ordered[position] + ordered[-1 - position]) / 2
