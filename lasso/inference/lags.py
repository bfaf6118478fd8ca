"""The design of the Granger tests: the lags that are tested, and extra ones that are not.

A series near a unit root is tested on its changes, with its level one lag further back as a
control. That is the test of its lags with one untested lag added (Toda and Yamamoto; Hecq,
Margaritella and Smeekes), written so that the tested columns are stationary.
"""

import math
from dataclasses import dataclass

import numpy as np

from lasso.columns import column_dots, reciprocal, unit_columns
from lasso.fitting.design import LaggedSeries
from lasso.fitting.regression import Regression
from lasso.inference import tuning
from lasso.inference.controls import EXACT, needs_selection
from lasso.inference.weights import capping_weights, row_sizes, weighted
from mixing.series import FloatArray, IntArray, fit_autoregression

MAX_DIFFERENCES = 2
UNIT_ROOT_POINT = 20.7  # The 1% point of Dickey and Fuller's T(1 − ρ̂).
ROUNDING = 1e-13  # Of a series' largest value: any smaller spread is that of a constant.


@dataclass(frozen=True, eq=False)
class LagDesign:
    """A regression with standardised columns.

    ``tested`` marks each series' own lags and ``untested`` its extra controls. Both are boolean,
    with a row for each column of the design and a column for each series. ``weights`` are the
    factors by which the rows were scaled.
    """

    regression: Regression
    tested: np.ndarray
    untested: np.ndarray
    weights: FloatArray

    @property
    def own(self) -> np.ndarray:
        """Marks all the columns of each series."""
        return self.tested | self.untested


class Lags:
    """The series and their differences, from which designs are written out.

    Attributes
    ----------
    n_differences : array
        How often each series is differenced.
    is_unstable : boolean array
        Whether it is near a unit root even then.
    """

    def __init__(self, source: LaggedSeries, stretches: IntArray) -> None:
        self.source, self.n_lags = source, len(source.lags)
        self._starts = np.searchsorted(stretches, stretches)
        table = source.table * reciprocal(np.abs(source.table).max(axis=0))
        self._tables = [np.asfortranarray(table)]
        self.n_differences = np.zeros(len(source.labels), np.intp)
        self.is_unstable = self._is_near_unit_root(0)
        while self.is_unstable.any() and len(self._tables) <= MAX_DIFFERENCES:
            table = table - table[self._back(np.arange(len(table)), 1)]
            rows = self._rows_past(len(self._tables) - 1)
            table[:, np.ptp(table[rows], axis=0) < ROUNDING] = 0.0  # An exact trend.
            self._tables.append(np.asfortranarray(table))
            self.n_differences += self.is_unstable
            self.is_unstable &= self._is_near_unit_root(len(self._tables) - 1)

    def design(self, n_more: IntArray, is_slow: np.ndarray) -> LagDesign:
        """Write out the regression, with ``n_more`` further lags of each series as controls.

        A series that ``is_slow`` also gets a moving average of its earlier values.
        """
        source, n_lags, rows = self.source, self.n_lags, self.source.rows
        layout = []  # The series, how often it is differenced, and the lag.
        for series, order in enumerate(self.n_differences.tolist()):
            lags = range(series not in source.exog, n_lags + n_more[series] + 1)
            layout += [(series, order, lag) for lag in lags]
            layout += [(series, lower, n_lags + 1) for lower in range(order)]
        has_trend = bool(self.n_differences.any())
        features = np.empty((len(rows), len(layout) + is_slow.sum() + has_trend), order="F")
        tested, untested = np.zeros((2, features.shape[1], len(source.labels)), bool)
        selects = needs_selection(*features.shape)
        weights = self._row_weights() if selects else np.ones(len(rows))
        for column, (series, order, lag) in enumerate(layout):
            values = self._tables[order][:, series][self._back(rows, lag)]
            features[:, column] = _standardised(values, weights)
            (tested if lag <= n_lags else untested)[column, series] = True
        for column, series in enumerate(np.flatnonzero(is_slow).tolist(), len(layout)):
            features[:, column] = _standardised(self._slow_average(series), weights)
            untested[column, series] = True
        if has_trend:
            features[:, -1] = _standardised(rows / rows[-1], weights)
            untested[-1] = self.n_differences > 0
        for lags, extra in zip(tested.T, untested.T, strict=True):
            if selects and extra.any():
                features[:, lags] = _innovations(features[:, lags], features[:, extra])
        targets = np.column_stack(
            [_standardised(self._stationary(target)[rows], weights) for target in source.targets]
        )
        regression = Regression.centred_in_place(features, targets, rows, (), ())
        return LagDesign(regression, tested, untested, weights)

    def has_slow_level(self, design: LagDesign, residuals: FloatArray) -> np.ndarray:
        """Test whether each effect's moving average predicts its residuals, as under long memory.

        A few lags show little of such a level, yet other slow series stand in for it.
        """
        features, is_own, ratios = design.regression.features, design.own, []
        for series, errors in zip(self.source.targets, residuals.T, strict=True):
            own = features[:, is_own[:, series]]
            level = _standardised(self._slow_average(series), design.weights)
            level -= own @ np.linalg.lstsq(own.T @ own, own.T @ level, rcond=None)[0]
            ratios.append(level @ errors / max(np.linalg.norm(level * errors), ROUNDING))
        return np.array(ratios) > tuning.SLOW_LEVEL_RATIO

    def _slow_average(self, series: int) -> FloatArray:
        """Return the sum of the √T centred values before each row's tested lags."""
        values, ends = self._stationary(series), self.source.rows - self.n_lags
        sums = np.r_[0.0, np.cumsum(values - values.mean())]
        return sums[ends] - sums[np.maximum(ends - math.isqrt(len(values)), 0)]

    def _stationary(self, series: int) -> FloatArray:
        return self._tables[self.n_differences[series]][:, series]

    def _back(self, rows: IntArray, lag: int) -> IntArray:
        """An extra lag stops at the start of its stretch, so that it costs no row."""
        return np.maximum(rows - lag, self._starts[rows])

    def _rows_past(self, n_first: int) -> IntArray:
        """Return the rows that have more than this many before them in their stretch."""
        return np.flatnonzero(np.arange(len(self._starts)) - self._starts > n_first)

    def _row_weights(self) -> FloatArray:
        """Scale down the rows whose lags are large. A row's own values count only in a burst."""
        sizes = row_sizes(np.column_stack([*map(self._stationary, range(len(self.n_differences)))]))
        rows, lags = self.source.rows, range(1, max(self.n_lags, 1) + 1)
        past = np.max([sizes[self._back(rows, lag)] for lag in lags], axis=0)
        return capping_weights(np.maximum(past, sizes[rows] / tuning.BURST_SIZE), np.median(past))

    def _is_near_unit_root(self, order: int) -> np.ndarray:
        table, rows = self._tables[order], self._rows_past(order)
        if len(rows) < 3:
            return np.zeros(table.shape[1], bool)
        now, before = (part - part.mean(axis=0) for part in (table[rows], table[rows - 1]))
        squares = column_dots(before, before)
        slopes = column_dots(now, before) * reciprocal(squares)
        margin = min(UNIT_ROOT_POINT / len(rows), tuning.UNIT_ROOT_MARGIN)
        return (slopes > 1 - margin) & (squares > ROUNDING**2 * len(rows))


def autoregressive_orders(residuals: FloatArray, most: int) -> IntArray:
    """Return the order, by BIC, of the autocorrelation left in each column of residuals."""
    most = min(most, math.ceil(len(residuals) ** (1 / 3)))
    scores = np.clip(unit_columns(residuals), -tuning.RESIDUAL_CLIP, tuning.RESIDUAL_CLIP)
    whole = np.zeros(len(residuals), np.intp)
    return np.array([fit_autoregression(column, whole, most).order for column in scores.T])


def _innovations(lags: FloatArray, extra: FloatArray) -> FloatArray:
    """Return a series' tested lags less their fit on its untested ones, standardised again.

    The hypothesis is the same. But a shock that many series share is then in one column of each,
    where the Lasso can find it, and not in a small difference between columns that share a trend.
    """
    left = lags - extra @ np.linalg.lstsq(extra, lags, rcond=None)[0]
    return unit_columns(left * (column_dots(left, left) > EXACT * len(left)))


def _standardised(values: FloatArray, weights: FloatArray) -> FloatArray:
    """Return a column for weighted least squares with an intercept, with mean square 1."""
    centred = weighted(values, weights)
    spread = math.sqrt(centred @ centred / len(values))
    return centred / spread if spread > ROUNDING else 0 * centred
