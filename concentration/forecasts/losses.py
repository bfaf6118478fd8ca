"""The gain of a forecast in a loss of bounded slope, and the limit that was known beforehand."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mixing.series import FloatArray

HUBER_SCALES = 2.0  # Huber's loss turns linear at this many scales of the benchmark's errors.
NORMAL_MEDIAN = 0.6745  # Of |Z|.
LARGEST = 1e100  # In thresholds. Past it an error counts as this much, so that squares are floats.
UPDATE_RATIO = 1.1  # A running statistic is renewed when its rows have grown by this factor.


def absolute_gains(errors: FloatArray, shifts: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return |e| − |e − shift| and its limit, for the benchmark's errors e = y − b.

    ``shifts`` is the forecast less the benchmark. A huge error does not cancel the gain's digits.
    """
    limits = np.abs(shifts)
    return np.sign(shifts) * np.clip(2 * errors - shifts, -limits, limits), limits


@dataclass(frozen=True, eq=False)
class HuberGains:
    """Huber's loss, e² up to a threshold c and 2c|e| − c² beyond, averaged over the columns.

    The first √T errors set the first threshold. Rows forecast before those were known are not
    scored: ``gains``, ``limits`` and the benchmark's ``losses`` leave them out, and their
    ``thresholds`` are 0. ``spread`` is the root mean square of the first √T gains.
    """

    gains: FloatArray
    limits: FloatArray
    losses: FloatArray
    thresholds: FloatArray
    spread: float

    @classmethod
    def of(
        cls, errors: FloatArray, shifts: FloatArray, horizon: int, *, standardise: bool = False
    ) -> "HuberGains":
        """Take the arguments of `absolute_gains`, as tables with a column for each target.

        With ``standardise``, each loss is in units of its own threshold.
        """
        n_pilot = math.isqrt(len(errors))
        first = n_pilot + horizon - 1
        thresholds = HUBER_SCALES * running(_scales, np.abs(errors), n_pilot, horizon, 0.0)
        used = thresholds.copy()
        used[:n_pilot] = thresholds[first]
        if standardise:
            units = np.where(used > 0, used, np.inf)
            with np.errstate(over="ignore"):
                errors, shifts, used = np.clip([errors, shifts, used] / units, -LARGEST, LARGEST)
        ours, theirs = np.clip(errors - shifts, -used, used), np.clip(errors, -used, used)
        limits = 2 * used * np.abs(shifts)
        gains = (theirs - ours) * (2 * errors - theirs - ours) + 2 * ours * shifts
        gains = np.clip(gains, -limits, limits).mean(axis=1)
        losses = np.mean(theirs * (2 * errors - theirs), axis=1)
        spread = math.hypot(*gains[:n_pilot]) / math.sqrt(n_pilot)
        return cls(gains[first:], limits.mean(axis=1)[first:], losses[first:], thresholds, spread)


def running(
    statistic: Callable[[FloatArray], FloatArray],
    values: FloatArray,
    least: int,
    horizon: int,
    unknown: float,
) -> FloatArray:
    """Give each row a statistic of rows that ended at least ``horizon`` rows before it.

    Where fewer than ``least`` had, it gets ``unknown``.
    """
    result, n_known = np.full(values.shape, unknown), least
    while n_known + horizon <= len(values):
        n_next = max(n_known + 1, int(UPDATE_RATIO * n_known))
        result[n_known + horizon - 1 : n_next + horizon - 1] = statistic(values[:n_known])
        n_known = n_next
    return result


def _scales(sizes: FloatArray) -> FloatArray:
    """Estimate each column's scale by its median, or by its mean if most errors are negligible."""
    medians, means = np.sort(sizes, axis=0)[len(sizes) // 2], sizes.mean(axis=0)
    return np.maximum(medians / NORMAL_MEDIAN, means / np.sqrt(len(sizes)))
