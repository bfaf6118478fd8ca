"""Tests of whether the past or the predictors tell the mean or the scale of the errors.

Each multiplies a signal that is known before an error by that error, or by its size, and sums over
time. If the errors are independent of all that came before, such a sum is a martingale and nearly
normal. A group of sums gets Bonferroni's p-value.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from lasso.columns import reciprocal
from lasso.theory.observed import tuning
from lasso.theory.observed.design import Design
from mixing.series import FloatArray

MAX_LAG = 24  # Two years of months, or a day of hours.
# Enough rows to show a correlation of 0.04, which is already too small to matter to D.
_MOST_ROWS = 20_000
_COLUMNS_AT_ONCE = 64


@dataclass(frozen=True)
class Signal:
    """The strongest of a group of tests: its p-value, the response, what tells it, and the lag."""

    p_value: float
    target: int = 0
    source: str = ""
    lag: int = 0


class PredictabilityTests:
    """The four groups of tests on residuals with mean 0 and variance 1.

    Fitting lowers each autocorrelation of the residuals by at most ``fitted_share``.
    """

    def __init__(self, design: Design, residuals: FloatArray, fitted_share: float) -> None:
        self.design, self.fitted_share = design, fitted_share
        clipped = _clipped(residuals)
        self.sizes = _standardise(np.abs(clipped))
        self.errors = _standardise(clipped)
        n_obs = len(residuals)
        self.rows = np.linspace(1, n_obs - 1, min(n_obs - 1, _MOST_ROWS)).astype(np.intp)

    def strongest(self, n_lags: int) -> dict[tuple[str, str], Signal]:
        """Return the strongest signal of each moment and source, with p-values for all together."""
        means, scales = self._from_predictors()
        groups = {
            ("mean", "past"): self._mean_from_past(n_lags),
            ("mean", "predictors"): means,
            ("scale", "past"): self._from_own_past(self.sizes, range(1, 2)),
            ("scale", "predictors"): scales,
        }
        found = {}
        for key, signals in groups.items():
            best = min(signals, key=lambda signal: signal.p_value)
            found[key] = replace(best, p_value=min(best.p_value * len(signals) * len(groups), 1.0))
        return found

    def _mean_from_past(self, n_lags: int) -> list[Signal]:
        """Test each error against its own past errors, and against the last of all the others."""
        errors, rows, labels = self.errors, self.rows, self.design.regression.target_labels
        signals = self._from_own_past(errors, range(1, min(MAX_LAG, len(errors) // 8) + 1))
        # Fitting moves a covariance at any lag by at most this share of the one at lag 0.
        shifts = -self.fitted_share * errors[rows].T @ errors[rows]
        for lag in {1, 2, min(n_lags + 1, len(errors) // 2)}:
            later = rows[rows >= lag]
            scores = np.abs(_scores(errors[later - lag], errors[later], shifts))
            p_value, (source, target) = _strongest(scores, sides=2)
            signals.append(Signal(p_value, target, f"the past error of {labels[source]}", lag))
        return signals

    def _from_predictors(self) -> tuple[list[Signal], list[Signal]]:
        """Test the errors, and then their sizes, against functions of each predictor."""
        errors, sizes = self.errors[self.rows], self.sizes[self.rows]
        pairs = _standardise(errors * self.errors[self.rows - 1])
        groups = [
            (
                _scores(np.abs(now), errors),
                _scores(now * before, pairs),  # The autocorrelation of the products x·w.
                _scores(np.abs(now), sizes),
                _scores(now, sizes),
            )
            for now, before in self._predictors()
        ]
        labels, signals = self.design.regression.feature_labels, []
        for parts in zip(*groups, strict=True):
            p_value, (source, target) = _strongest(np.abs(np.vstack(parts)), sides=2)
            signals.append(Signal(p_value, target, labels[source]))
        return signals[:2], signals[2:]

    def _predictors(self) -> Iterator[tuple[FloatArray, FloatArray]]:
        features, scales = self.design.regression.features, reciprocal(self.design.spreads)
        for start in range(0, len(scales), _COLUMNS_AT_ONCE):
            columns = slice(start, start + _COLUMNS_AT_ONCE)
            now, before = (features[rows, columns] for rows in (self.rows, self.rows - 1))
            yield _clipped(now * scales[columns]), _clipped(before * scales[columns])

    def _from_own_past(self, values: FloatArray, lags: range) -> list[Signal]:
        """Test each series alone, and all together, where only a positive sum counts."""
        rows, totals = self.rows, np.zeros((len(values) + 1, values.shape[1]))
        totals[1:] = values
        np.cumsum(totals, axis=0, out=totals)
        spans = [(lag, lag) for lag in lags]
        spans += [(1, length) for length in tuning.WINDOWS if 4 * length <= len(values)]
        now, alone, together = values[rows], [], []
        for first, last in spans:
            past = totals[np.maximum(rows - first + 1, 0)] - totals[np.maximum(rows - last, 0)]
            products = now * past
            sums = products.sum(axis=0)
            shifts = -self.fitted_share * len(rows) * (last - first + 1)
            spread = np.maximum(np.sum(products**2, axis=0), np.sum(past**2, axis=0))
            alone.append(np.abs(sums - sums.clip(shifts, 0)) * reciprocal(np.sqrt(spread)))
            pooled = max(np.sum(products.sum(axis=1) ** 2), np.sum(past**2))
            together.append(sums.sum() / np.sqrt(pooled) if pooled else 0.0)
        p_value, (span, target) = _strongest(np.array(alone), sides=2)
        pooled_p_value, (pooled_span,) = _strongest(np.array(together), sides=1)
        leader = int(np.argmax(alone[pooled_span]))
        return [
            Signal(p_value, target, "its own past", spans[span][1]),
            Signal(pooled_p_value, leader, "its own past", spans[pooled_span][1]),
        ]


def _scores(signals: FloatArray, values: FloatArray, shifts: FloatArray | float = 0) -> FloatArray:
    """Studentise the sum of products of each signal and each standardised series of values.

    The variance is the larger of two estimates, as that from the squared products alone is too
    small just when a skewed sum is large. A sum between 0 and ``shifts`` counts as 0.
    """
    signals, values = signals - signals.mean(axis=0), values.astype(signals.dtype, copy=False)
    sums = signals.T @ values
    sums -= sums.clip(np.minimum(shifts, 0), np.maximum(shifts, 0))
    squares = np.square(signals, out=signals)
    spread = np.maximum(squares.T @ values**2, squares.sum(axis=0)[:, None])
    return sums / np.sqrt(spread + 1e-6)  # Rounding leaves less than that in a constant signal.


def _strongest(scores: FloatArray, sides: int) -> tuple[float, tuple[int, ...]]:
    """Return Bonferroni's p-value for the largest score, and its position."""
    position = np.unravel_index(np.argmax(scores), scores.shape)
    p_value = sides * scores.size * special.ndtr(-float(scores[position]))
    return min(float(p_value), 1.0), tuple(map(int, position))


def _clipped(table: FloatArray) -> FloatArray:
    return table.astype(np.float32).clip(-tuning.CLIP, tuning.CLIP)


def _standardise(table: FloatArray) -> FloatArray:
    """Work in place. A column that varies only by rounding in single precision becomes 0."""
    table -= table.mean(axis=0, dtype=float)
    spreads = np.sqrt(np.einsum("ij,ij->j", table, table, dtype=float) / len(table))
    table *= reciprocal(np.where(spreads > 1e-5, spreads, 0.0))
    return table
