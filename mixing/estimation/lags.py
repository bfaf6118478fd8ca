"""Check the lags that a user asks for, or choose them from the data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

from mixing.estimation import tuning
from mixing.estimation.cells import Cells
from mixing.series import InputError, IntArray, autocovariance, check_count

MIN_PAIRS = 10
FIRST_LAGS = 12  # Every lag up to a year of months is examined; later ones thin out.
LAG_RATIO = 2**0.5
MEMORY_ROWS = 2**18  # Enough to see a memory of tens of thousands of steps.


@dataclass(frozen=True, eq=False)
class Scan:
    """All the lags to examine, in increasing order, and where each kind lies among them."""

    lags: IntArray
    asked: IntArray
    chosen: IntArray


def scan_lags(cells: Cells, lags: Any) -> Scan:
    """Join the lags asked for to those the data suggest, which every estimate draws on."""
    chosen = chosen_lags(cells)
    asked = chosen if lags is None else checked_lags(lags, cells.stretches, cells.window)
    joined = np.union1d(asked, chosen)
    return Scan(joined, np.searchsorted(joined, asked), np.searchsorted(joined, chosen))


def checked_lags(lags: Any, stretches: IntArray, window: int = 1) -> IntArray:
    """Return the lags in the order given, if the series is long enough for each."""
    given = np.ravel(lags).tolist()
    if not given:
        raise InputError("lags is empty; give at least one lag, or None to choose them.")
    whole = [check_count("lag", lag) for lag in given]
    longest = longest_lag(stretches, window)
    if max(whole) > longest:
        raise InputError(
            f"lag {max(whole)} is too long for this series, which has enough pairs only up to "
            f"lag {longest}; use shorter lags or a longer series."
        )
    return np.array(whole)


def longest_lag(stretches: IntArray, window: int = 1) -> int:
    """Half the series, or less where the longest stretches would leave too few pairs."""
    lengths = np.sort(np.bincount(stretches))[::-1]
    # The pairs at step s number the most, over k, of the k longest stretches' total less k·s.
    steps = (lengths.cumsum() - MIN_PAIRS) // np.arange(1, len(lengths) + 1)
    longest = int(min(steps.max(), len(stretches) // 2)) - (window - 1)
    if longest < 1:
        raise InputError(
            f"The series has fewer than {MIN_PAIRS} pairs at lag 1; give longer unbroken "
            "stretches or a shorter window."
        )
    return longest


def chosen_lags(cells: Cells) -> IntArray:
    """The first lags, then ever sparser ones until well after the correlations die out.

    Where a correlation stands out in a range of lags, such as at a season, the largest stands
    for that range.
    """
    path = cells.score_series(2)[-MEMORY_ROWS:]
    limit = min(longest_lag(cells.stretches, cells.window), max(len(path) // 4, MIN_PAIRS // 2))
    lags = list(range(1, min(FIRST_LAGS, limit) + 1))
    found = autocovariance(path, limit + cells.window - 1)
    # Bartlett's standard error at each lag, were the correlations to end just before it.
    errors = np.sqrt((2 * np.cumsum(found**2, axis=0) - found[0] ** 2 + 1e-12) / len(path))
    z_scores = (np.abs(found[1:]) / errors[:-1]).max(axis=1)[cells.window - 1 :]
    stands_out = z_scores > -ndtri(tuning.LEVEL / (4 * limit))
    horizon = min(limit, 3 * int(np.flatnonzero(stands_out).max(initial=0) + 1))
    end = lags[-1]
    while end < horizon:
        start, end = end, min(round(end * LAG_RATIO), limit)
        peak = start + int(z_scores[start:end].argmax())
        lags.append(peak + 1 if stands_out[peak] else end)
    return np.array(lags)
