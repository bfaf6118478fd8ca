"""The explicit bound under β-mixing: Chernoff's method on rotating runs, softly truncated.

A plan fixes the run length, the gap, the tilt and the cap, and proves a whole curve
``exp(log_prefactor − slope·t) + floor``. Every plan is valid, so the search below affects tightness
only. It picks one family of plans for all failure probabilities together, so the bound, their
minimum, is exactly monotone and exactly inverted by its radius.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from concentration.bounds.base import Choice, Inapplicable, TailBound, log_remainder
from concentration.bounds.coupling import ByProbability, BySize, first_below, mean_run_count
from concentration.bounds.generating import N_TILTS, RunGenerating
from concentration.bounds.setting import Setting
from mixing.series import FloatArray

METHOD = "rotating blocks"
# Plans are searched at these failure probabilities, the knots, and interpolated between them.
LOG_KNOTS = -math.log(10) * np.array([0.3, 0.7, 1.3, 2, 3, 4, 6, 8, 12, 16, 24, 40, 80, 160, 307])
PLANS_PER_KNOT = 16
FIRST_LENGTHS, FIRST_TILTS = 12, 16  # The coarse grid from which the search narrows.
# The log odds of the coupling's cost and the truncation's, against the exponential term.
FIRST_ODDS = -1.0, 0.0
# The steps of the search, as shares of the coarse grid's. Odds move three times as far.
WIDE_STEPS, NARROW_STEPS = (0.7, 0.5), (0.3, 0.2, 0.1)
# The four coordinates trade against each other, so a step tries every diagonal.
NEIGHBOURS = np.array(list(itertools.product((0.0, -1.0, 1.0), repeat=4))).T


class Plans(NamedTuple):
    """Arrays of plans, in the setting's units."""

    length: FloatArray
    gap: FloatArray
    cap: FloatArray
    slope: FloatArray
    log_prefactor: FloatArray
    log_coupling: FloatArray
    log_truncation: FloatArray

    @property
    def log_floor(self) -> FloatArray:
        """The part of the bound that no deviation reduces."""
        return np.logaddexp(self.log_coupling, self.log_truncation)

    def radii(self, log_prob: FloatArray | float) -> FloatArray:
        """Invert each plan's curve; inf where its floor is too high."""
        return (self.log_prefactor - log_remainder(log_prob, self.log_floor)) / self.slope


@dataclass(frozen=True, repr=False, eq=False)
class _RotatingBlocks(TailBound):
    unit: float
    plans: Plans

    def _log_probability(self, deviations: FloatArray) -> FloatArray:
        exponentials = self.plans.log_prefactor - np.outer(deviations / self.unit, self.plans.slope)
        return np.logaddexp(exponentials, self.plans.log_floor).min(axis=1)

    def _choose(self, failure_prob: float) -> Choice:
        radii = self.plans.radii(math.log(failure_prob))
        best = int(np.argmin(radii))
        plan = Plans(*(values[best] for values in self.plans))
        return self._choice(
            self.unit * radii[best],
            failure_prob,
            {"coupling": plan.log_coupling, "truncation": plan.log_truncation},
            block_length=int(plan.length),
            gap=int(plan.gap),
            truncation_level=float(self.unit * plan.cap),
        )


def rotating_blocks(setting: Setting) -> TailBound:
    """Return the minimum over the plans that the search finds for each kind of coupling."""
    with np.errstate(divide="ignore", over="ignore", under="ignore"):
        generating = RunGenerating(setting)
        couplings: list[ByProbability | BySize] = [ByProbability(setting)]
        if setting.log_betas[0] > -math.inf:  # Independent values cost nothing by either price.
            couplings.append(BySize(setting))
        found = [_PlanSearch(generating, coupling).family() for coupling in couplings]
    table = np.concatenate(found, axis=1)
    plans = Plans(*table)
    useful = np.isfinite(plans.log_prefactor) & (plans.log_floor < 0)
    if not useful.any():
        reason = "Blocks stay dependent at every gap; give a longer series or a faster decay."
        return Inapplicable(METHOD, setting.basis, reason=reason)
    return _RotatingBlocks(METHOD, setting.basis, setting.unit, Plans(*table[:, useful]))


class _PlanSearch:
    """Find good plans for every knot at once.

    A point has four coordinates: the logarithm of the run length, the position of the tilt, and
    the log odds of the shares of the failure probability spent on coupling and on truncation.
    The gap and the cap are the smallest that those shares pay for.
    """

    def __init__(self, generating: RunGenerating, coupling: ByProbability | BySize) -> None:
        self.generating, self.coupling, self.setting = generating, coupling, generating.setting

    def family(self) -> FloatArray:
        """Return the plans along the path of best points, as one row for each field."""
        points = self._best_points()
        knots = np.arange(len(LOG_KNOTS))
        between = np.linspace(0, knots[-1], knots[-1] * PLANS_PER_KNOT + 1)
        log_probs, *path = (np.interp(between, knots, values) for values in (LOG_KNOTS, *points))
        # Where two knots lie in different valleys, the line between them is worse than its ends.
        ends = (points[:, nearest(between).astype(int)] for nearest in (np.floor, np.ceil))
        best = self._best(np.stack([path, *ends], axis=-1), log_probs)
        return np.array(np.broadcast_arrays(*self._plans(log_probs, list(best))))

    def _best_points(self) -> FloatArray:
        """Tune the tilt at several lengths before comparing them, then narrow in on the best."""
        lengths = np.linspace(0, 0.9 * math.log(self.setting.n_obs), FIRST_LENGTHS)
        points = np.zeros((4, len(LOG_KNOTS), FIRST_LENGTHS))
        points[0], (points[2], points[3]) = lengths, FIRST_ODDS
        tilt_step = np.array([0, (N_TILTS - 1) / (FIRST_TILTS - 1), 0, 0]).reshape(4, 1, 1, 1)
        for moves in np.arange(FIRST_TILTS), np.linspace(-1, 1, 9):
            points = self._best(points[..., None] + tilt_step * moves)
        points = self._descend(self._best(points), lengths[1], WIDE_STEPS)
        # A knot that is stuck in a poor valley may find a better one among the others' points.
        points = self._best(np.repeat(points[:, None], len(LOG_KNOTS), axis=1))
        return self._descend(points, lengths[1], NARROW_STEPS)

    def _descend(
        self, points: FloatArray, length_step: float, widths: Sequence[float]
    ) -> FloatArray:
        for width in widths:
            step = np.array([width * length_step, max(1, round(3 * width)), 3 * width, 3 * width])
            points = self._best(points[..., None] + (step[:, None] * NEIGHBOURS)[:, None])
        return points

    def _best(self, trials: FloatArray, knots: FloatArray = LOG_KNOTS) -> FloatArray:
        """Reduce points of shape (4, knots, ..., trials) to the best along the last axis."""
        trials[0] = np.clip(trials[0], 0, math.log(self.setting.n_obs))
        trials[1] = np.clip(trials[1], 0, N_TILTS - 1)
        log_probs = knots.reshape(-1, *[1] * (trials.ndim - 2))
        radii = self._plans(log_probs, list(trials)).radii(log_probs)
        # Rounding settles near ties by position, so the choice does not depend on the units.
        best = np.argmin(np.log(radii).round(9), axis=-1, keepdims=True)
        return np.take_along_axis(trials, best[None], axis=-1)[..., 0]

    def _plans(self, log_prob: FloatArray, point: list[FloatArray]) -> Plans:
        log_length, position, coupling_odds, truncation_odds = point
        setting, levels = self.setting, self.setting.levels
        log_rest = log_prob - np.log1p(np.exp(coupling_odds) + np.exp(truncation_odds))
        tilt = np.round(position).astype(np.intp)
        theta = self.generating.tilts[tilt]
        runs = self.coupling.fit(np.exp(log_length).round(), theta, log_rest + coupling_odds)
        slope = theta * setting.n_obs / (runs.length + runs.gap)

        log_slope, log_n_obs = np.log(slope), math.log(setting.n_obs)
        log_allowed = log_rest + truncation_odds - setting.log_coordinates
        cap = np.minimum(
            first_below(levels.log_excess, log_allowed - log_slope),
            first_below(levels.log_beyond, log_allowed - log_n_obs),
        )
        log_cut = np.minimum(levels.log_excess[cap] + log_slope, levels.log_beyond[cap] + log_n_obs)

        log_each = self.generating.log_bound(runs.length, tilt, cap)
        log_all = _log_mean_power(log_each, mean_run_count(setting.n_obs, runs.length, runs.gap))
        log_prefactor = math.log(2) + setting.log_coordinates + log_all
        costs = runs.log_cost, log_cut + setting.log_coordinates
        return Plans(runs.length, runs.gap, levels.values[cap], slope, log_prefactor, *costs)


def _log_mean_power(log_base: FloatArray, mean_count: FloatArray) -> FloatArray:
    """Return log E base^N, where N takes the two whole values around its mean."""
    share, whole = np.modf(mean_count)
    finite = np.minimum(log_base, 700.0)
    logs = whole * finite + np.log1p(share * np.expm1(finite))
    return np.where(log_base > finite, np.inf, logs)
