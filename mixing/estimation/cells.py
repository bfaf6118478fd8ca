"""Group a series into cells by rank, and give the cells an orthonormal basis."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import ndtr, ndtri

from mixing.estimation import tuning
from mixing.ranks import is_categorical, rank_codes
from mixing.series import FloatArray, InputError, IntArray, autocovariance, check_count, stretch_ids

MIN_OBS = 20
# A series keeps its values as cells if there are no more than this, with so many rows for each.
MAX_STATES, ROWS_PER_STATE = 64, 4
# Its law is taken as continuous if this share of its runs, of at least so many, bring a new value.
CONTINUOUS_SHARE, MIN_RUNS = 0.9, 10
MAX_CELLS = 80  # Numbers get four cells for each polynomial degree; the cost grows as the square.
MAX_CATEGORIES = 96  # Rarer categories share one cell.
MAX_WINDOW = 10  # Even two cells for each value then make 1,024 cells for a window.
WINDOW_CELLS = 256  # The cells of a window, where two or more for each value fit in it.
MAX_WINDOW_SCORES = 64
CORRELATION_ROWS = 2**16  # More rows than this no longer change a standard error.


@dataclass(frozen=True, eq=False)
class Cells:
    """A series, or its windows, as a sequence of cells.

    Attributes
    ----------
    codes : array of shape (n_rows,)
        The cell of each value or window, in time order.
    ranks : array of shape (n_rows,)
        The same before grouping: each distinct value has its own number.
    stretches : array of shape (n_rows,)
        The unbroken stretch that each belongs to.
    weights : array of shape (n_cells,)
        The share of the rows in each cell.
    scores : array of shape (n_cells, n_scores)
        Functions of the cell that are centred and orthonormal under ``weights``, smoothest first.
        For a numeric series the first follows its level and the second its spread.
    window : int
    is_discrete : bool
        Whether every value has a cell of its own.
    """

    codes: IntArray
    ranks: IntArray
    stretches: IntArray
    weights: FloatArray
    scores: FloatArray
    window: int
    is_discrete: bool

    def score_series(self, n_scores: int) -> FloatArray:
        """The first scores along the path, with shape (n_rows, n_scores) or narrower."""
        return self.scores[:, :n_scores].T.take(self.codes, axis=1).T

    def held_share(self, lags: IntArray) -> FloatArray:
        """The share of the pairs at each lag that lie in one run of a continuous series.

        Such a value was held, as a stale price or a rejected Metropolis step is. Independent draws
        never repeat, so all this mass counts toward β, though no smooth function can show it.
        """
        runs = self._long_runs
        if not len(runs):
            return np.zeros(len(lags))
        lengths = np.bincount(self.stretches)
        return np.array([_n_pairs(runs, lag) / _n_pairs(lengths, lag) for lag in lags])

    @functools.cached_property
    def _long_runs(self) -> IntArray:
        if self.is_discrete or self.window > 1 or not _is_continuous(self.ranks):
            return np.zeros(0, dtype=np.intp)
        ends = np.flatnonzero(np.diff(self.ranks) | np.diff(self.stretches)) + 1
        lengths = np.diff(ends, prepend=0, append=len(self.ranks))
        return lengths[lengths > 1]

    @functools.cached_property
    def correlations(self) -> FloatArray:
        """Each score's autocorrelations at lags 1 to 2√T, with those within noise set to 0."""
        n_rows = min(len(self.codes), CORRELATION_ROWS)
        path = self.scores.T.take(self.codes[-n_rows:], axis=1).T
        found = autocovariance(path, min(int(2 * np.sqrt(n_rows)), n_rows - 1))[1:]
        return np.where(np.abs(found) > 2 / np.sqrt(n_rows), found, 0.0)


def to_cells(
    series: Any, *, window: int = 1, breaks: Sequence[int] = (), n_bins: int | None = None
) -> Cells:
    """Group a series by rank; equal values share a cell, so ties never invent an order in time.

    The cells are equally wide in normal score, which resolves the tails, unless ``n_bins`` asks
    for that many of equal weight.
    """
    window = check_count("window", window)
    if window > MAX_WINDOW:
        raise InputError(
            f"{window=} has more cells than one path can fill; use at most {MAX_WINDOW}."
        )
    values = rank_codes(series, min_obs=MIN_OBS + 2 * (window - 1))
    stretches = stretch_ids(len(values), breaks)
    categorical = is_categorical(series)
    if categorical:
        values = _by_frequency(values)
    counts = np.bincount(values)
    room = MAX_CATEGORIES if window == 1 else max(2, int(WINDOW_CELLS ** (1 / window) + 1e-9))
    most = MAX_CATEGORIES if categorical else min(MAX_STATES, len(values) // ROWS_PER_STATE)
    degree = int(tuning.DEGREE_FACTOR * len(values) ** 0.25)
    is_discrete = len(counts) <= min(room, most) and (categorical or not _is_continuous(values))
    if is_discrete and not categorical and len(counts) > degree + 1:
        is_discrete = _has_rough_dependence(values, counts)
    if is_discrete:
        codes = values
    elif categorical and window == 1:
        codes = np.minimum(values, room - 1)
    elif n_bins or window > 1:
        codes = _equal_weights(counts, min(n_bins or room, room))[values]
    else:
        codes = _equal_normal_scores(counts, min(4 * degree, MAX_CELLS))[values]
    if window > 1:
        return _window_cells(codes, stretches, window, is_discrete)
    weights = np.bincount(codes) / len(codes)
    degree = len(weights) - 1 if is_discrete or categorical else min(degree, len(weights) - 1)
    scores = _orthonormal(_polynomials(weights, degree), weights)
    return Cells(codes, values, stretches, weights, scores, window, is_discrete or categorical)


def _is_continuous(ranks: IntArray) -> bool:
    """Whether a value seldom comes back once the series has left it."""
    n_runs = np.count_nonzero(np.diff(ranks)) + 1
    return bool(n_runs >= MIN_RUNS and ranks.max() + 1 >= CONTINUOUS_SHARE * n_runs)


def _has_rough_dependence(values: IntArray, counts: IntArray) -> bool:
    """Whether numbers behave as labels of states, and not as rounded measurements.

    Take the table of consecutive values less what independence predicts. Rounding leaves it smooth,
    so that adjacent cells agree, while with labels they are unrelated. Only labels need a full
    basis; on rounded data its many terms would add noise, which can triple β, so the test is
    strict.
    """
    size = len(counts)
    table = np.bincount(values[:-1] * size + values[1:], minlength=size**2).reshape(size, size)
    excess = table - np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    signal = (excess**2).sum() - table.sum()  # A count's variance is its mean.
    shared = ((excess[1:] * excess[:-1]).sum() + (excess[:, 1:] * excess[:, :-1]).sum()) / 2
    error = np.sqrt(2.5 * (table * (table - 1.0)).sum())
    return bool(signal - shared > max(-ndtri(tuning.LEVEL**2) * error, signal / 2))


def _n_pairs(lengths: IntArray, lag: int) -> int:
    return int(np.maximum(lengths - lag, 0).sum())


def _by_frequency(values: IntArray) -> IntArray:
    """Renumber categories, commonest and then earliest first, so that their names do not count."""
    _, first, counts = np.unique(values, return_index=True, return_counts=True)
    return np.argsort(np.lexsort((first, -counts)))[values]


def _equal_weights(counts: IntArray, n_cells: int) -> IntArray:
    middles = (counts.cumsum() - counts / 2) / counts.sum()
    return _renumbered((middles * n_cells).astype(np.intp))


def _equal_normal_scores(counts: IntArray, n_cells: int) -> IntArray:
    n_obs = counts.sum()
    limit = min(-ndtri(2 / n_obs), 3.0)
    edges = ndtr(np.linspace(-limit, limit, n_cells + 1)[1:-1])
    return _renumbered(np.searchsorted(edges * n_obs, counts.cumsum() - counts / 2))


def _renumbered(increasing: IntArray) -> IntArray:
    """Close the gaps that empty cells leave."""
    return np.cumsum(np.diff(increasing, prepend=increasing[0]) > 0)


def _polynomials(weights: FloatArray, degree: int) -> FloatArray:
    """Chebyshev's, in the rank: any basis of increasing degree gives the same scores."""
    return np.cos(np.arccos(2 * weights.cumsum() - weights - 1)[:, None] * np.arange(degree + 1))


def _orthonormal(functions: FloatArray, weights: FloatArray) -> FloatArray:
    """Orthonormalise the columns in order, and drop the first, which is constant."""
    roots = np.sqrt(weights)[:, None]
    return np.linalg.qr(functions * roots)[0][:, 1:] / roots


def _window_cells(codes: IntArray, stretches: IntArray, window: int, is_discrete: bool) -> Cells:
    """Cells for each run of ``window`` values, with products of polynomials as their scores."""
    marginal = np.bincount(codes) / len(codes)
    shape = (len(marginal),) * window
    whole = stretches[: 1 - window] == stretches[window - 1 :]
    runs = np.ravel_multi_index(tuple(sliding_window_view(codes, window).T), shape)[whole]
    seen, runs, counts = np.unique(runs, return_inverse=True, return_counts=True)
    if len(seen) < 2:
        raise InputError(f"The stretches between breaks are too short for {window=}.")
    single = np.insert(_orthonormal(_polynomials(marginal, shape[0] - 1), marginal), 0, 1, axis=1)
    n_scores = (
        MAX_WINDOW_SCORES if is_discrete else int(tuning.DEGREE_FACTOR * window * len(runs) ** 0.25)
    )
    degrees = sorted(itertools.product(range(shape[0]), repeat=window), key=_roughness)
    kept = np.array(degrees[: min(n_scores, MAX_WINDOW_SCORES) + 1])
    products = single[np.array(np.unravel_index(seen, shape)).T[:, None], kept].prod(axis=2)
    weights = counts / len(runs)
    scores = _orthonormal(products, weights)
    return Cells(runs, runs, stretches[window - 1 :][whole], weights, scores, window, is_discrete)


def _roughness(degrees: tuple[int, ...]) -> tuple[int, int]:
    return sum(degrees), sum(map(bool, degrees))
