"""Two prices for treating runs of values, a gap apart, as independent.

The ``fit`` of each finds the shortest gap that a budget pays for. It returns a layout near the run
length asked for, with that layout's exact price. The proofs are in docs/theory/concentration.md.
"""

import math
from typing import NamedTuple

import numpy as np

from concentration.bounds.setting import Setting
from mixing.series import FloatArray, IntArray
from tails.envelopes.algebra import exp_up


class Runs(NamedTuple):
    """Arrays of layouts, with the logarithm of the probability that each costs."""

    length: FloatArray
    gap: FloatArray
    log_cost: FloatArray


def mean_run_count(n_obs: float, length: FloatArray, gap: FloatArray | float) -> FloatArray:
    """Bound the number of runs that meet the sample, on average over the shifts of the layout."""
    return (n_obs + length - 1) / (length + gap)


class ByProbability:
    """Pay the chance that any run differs from its independent copy, once for all coordinates."""

    def __init__(self, setting: Setting) -> None:
        self.n_obs, self.gaps, self.log_betas = setting.n_obs, setting.lags - 1, setting.log_betas
        self.log_betas_per_step = self.log_betas - np.log(np.maximum(self.gaps, 1))

    def fit(self, length: FloatArray, tilt: FloatArray, log_budget: FloatArray) -> Runs:
        log_allowed = log_budget - math.log(self.n_obs)
        index = np.maximum(
            first_below(self.log_betas, log_allowed + np.log(length)),
            first_below(self.log_betas_per_step, log_allowed),
        )
        gap = self.gaps[index]
        step = np.where(gap > 0, np.minimum(length, gap), length)
        length, gap = step * np.round(length / step), step * np.ceil(gap / step)
        n_gaps = np.maximum(mean_run_count(self.n_obs, length, gap) - 1, 0) * (length + gap) / step
        return Runs(length, gap, self.log_betas[index] + np.log(n_gaps))


class BySize:
    """Pay how far each run's dependence on the past can move the sum, for every coordinate."""

    def __init__(self, setting: Setting) -> None:
        self.n_obs, self.gaps = setting.n_obs, setting.lags - 1
        self.log_sides = math.log(2) + setting.log_coordinates
        moves = setting.tail.tail_moment(1, exp_up(setting.log_betas))
        self.log_first = np.log(moves)
        per_lag = moves * np.diff(self.gaps, append=self.n_obs)
        self.log_total = np.log(np.cumsum(per_lag[::-1])[::-1])

    def fit(self, length: FloatArray, tilt: FloatArray, log_budget: FloatArray) -> Runs:
        log_length, log_price = np.log(length), np.log(tilt) + self.log_sides
        gap = np.zeros(())
        for _ in range(2):  # The number of gaps depends, mildly, on their length.
            log_allowed = log_budget - log_price - np.log(mean_run_count(self.n_obs, length, gap))
            index = np.minimum(
                first_below(self.log_first, log_allowed),
                first_below(self.log_total, log_allowed + log_length),
            )
            gap = self.gaps[index]
        log_move = np.minimum(self.log_first[index], self.log_total[index] - log_length)
        n_gaps = np.maximum(mean_run_count(self.n_obs, length, gap) - 1, 0)
        return Runs(length, gap, log_price + log_move + np.log(n_gaps))


def first_below(decreasing: FloatArray, limit: FloatArray) -> IntArray:
    """Return the first position at or below each limit, or the last if there is none."""
    return np.minimum(np.searchsorted(-decreasing, -limit), len(decreasing) - 1)
