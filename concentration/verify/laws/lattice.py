"""A chain's values as whole multiples of a step, and the dynamic programme for their sum."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from concentration.verify.laws.base import UNDERFLOW, Limits
from concentration.verify.laws.contour import Contour, Walk, whole_law
from mixing.series import FloatArray, IntArray

MAX_WORK = 2e9  # Cells of the programme's table visited in all: a few seconds.
ROUNDED_WORK = 1e8  # What is spent on values that lie on no lattice.
CONTOUR_WORK = 1e6  # One tail by the contour takes about as long as this many cells.
MAX_STEPS = 10_000  # The most lattice steps between the least and the greatest value.
ROUNDED_STEPS = 400  # The most for values on no lattice, if the programme cannot afford more.
TIE = 16 * np.finfo(float).eps  # Numbers that differ by this share of their size count as equal.
LOOSE = 1e-4  # Limits further apart than this share call for another method.


class Lattice:
    """The mean of a walk less ``centre``, with each value a multiple of ``step`` plus a residual.

    The value of the commonest state must be 0, so that a rare, huge one costs no precision.
    """

    def __init__(self, walk: Walk, centre: float) -> None:
        self.centre, self.n_obs = centre, walk.n_obs
        self.step, multiples, self.residuals = _round(walk.values, walk.n_obs)
        self.multiples = {sign: sign * multiples for sign in (1, -1)}
        self._contours = {
            sign: Contour(walk._replace(values=signed - signed.min()))
            for sign, signed in self.multiples.items()
        }
        self.walk = self._contours[1].walk
        # About how many cells `law_of_sum` visits.
        per_sum = max(len(multiples), len(multiples) ** 2 / 30)
        self.work = per_sum * float(self.n_obs) ** 2 * self.walk.values.max() / 2
        self.mean_residuals = _mean_range(walk._replace(values=self.residuals))

    @cached_property
    def masses(self) -> FloatArray:
        """P(sum = j), from the least sum up."""
        return law_of_sum(self.walk)

    def levels(self, sums: FloatArray, sign: int, counts: IntArray | int) -> list[FloatArray]:
        """Return the least whole sums of ``counts`` steps that surely, and maybe, pass ``sums``."""
        residuals = sign * (self.residuals if np.ndim(counts) else self.mean_residuals)
        least, ties = self.multiples[sign].min(), (TIE, -TIE if residuals.any() else TIE)
        widest = 2.0 * self.n_obs * np.ptp(self.multiples[sign]) + 2
        levels = []
        for residual, share in zip((residuals.min(), residuals.max()), ties, strict=True):
            parts = sums, counts * sign * self.centre, -counts * residual
            with np.errstate(over="ignore"):
                tie = share * sum(map(np.abs, parts))
                passed = np.clip((sum(parts) + tie) / self.step, -widest, widest)
            levels.append(np.floor(passed) + 1 - counts * least)
        return levels

    def sizes(self, levels: FloatArray | IntArray, sign: int) -> FloatArray:
        """Return the least deviation of a path with each whole sum."""
        multiples = (levels + self.n_obs * self.multiples[sign].min()) / self.n_obs
        sizes = self.step * multiples - sign * self.centre
        sizes = np.where(np.abs(sizes) > TIE * abs(self.centre), sizes, 0.0)
        return sizes + (sign * self.mean_residuals).min()

    def prefers_programme(self, n_levels: int) -> bool:
        """Whether the whole law costs less than this many tails by the contour."""
        by_contour = CONTOUR_WORK * n_levels * (1 + self.walk.transition.size / 16)
        known = "masses" in vars(self)
        return known or self.work <= min(MAX_WORK, max(by_contour, ROUNDED_WORK / 4))

    def one_side(self, deviations: FloatArray, sign: int) -> Limits:
        """Return limits on P(sign·(mean − centre) > deviation)."""
        widest = 4 * (self.step * self.walk.values.max() + abs(self.centre))
        sums = self.n_obs * np.clip(deviations, -widest, widest)
        surely, maybe = np.array(self.levels(sums, sign, self.n_obs)).astype(np.int64)
        levels, where = np.unique(np.r_[surely, maybe], return_inverse=True)
        if not self.prefers_programme(len(levels)):
            found = self._by_contours(levels, sign)
            if found is not None:
                return found[0, where[: len(surely)]], found[1, where[len(surely) :]]
        reaching = np.minimum(np.r_[np.cumsum(self.masses[::-sign])[::-1], 0.0], 1.0)
        lower, upper = reaching[np.clip([surely, maybe], 0, len(reaching) - 1)]
        return allow_for_underflow(self.walk, lower, upper, maybe < len(reaching) - 1)

    def _by_contours(self, levels: IntArray, sign: int) -> FloatArray | None:
        """Return limits at each level, or None if one is loose and the programme can do better."""
        limits = np.empty((2, len(levels)))
        for index, level in enumerate(levels.tolist()):
            known = self._by_transform(level, sign) if "_whole" in vars(self) else (0.0, 1.0)
            if is_loose(*known):
                found = self._by_contour(level, sign)
                if is_loose(*found):
                    if self.work <= MAX_WORK:
                        return None
                    known = self._by_transform(level, sign)
                known = max(known[0], found[0]), min(known[1], found[1])
            limits[:, index] = known
        return limits

    @cached_property
    def _whole(self) -> tuple[Any, float] | None:
        return whole_law(self.walk)

    def _by_transform(self, level: int, sign: int) -> tuple[float, float]:
        if self._whole is None:
            return 0.0, 1.0
        masses, error = self._whole
        total = float(masses[::sign][max(level, 0) :].sum())
        return max(total - error - TIE, 0.0), min(total + error + TIE, 1.0)

    def _by_contour(self, level: int, sign: int) -> tuple[float, float]:
        if self.sizes(np.array(level + 1), sign) >= 0:
            return self._contours[sign].reaching(level)
        other = self._contours[-sign]
        lower, upper = other.reaching(other.top - level + 1)
        return (1 - upper) * (1 - TIE), min((1 - lower) * (1 + TIE), 1.0)


def is_loose(lower: Any, upper: Any) -> Any:
    """Whether limits are too far apart to stand for one number."""
    return upper - lower > np.maximum(LOOSE * upper, 100 * UNDERFLOW)


def law_of_sum(
    walk: Walk, absorb: Callable[[int, FloatArray], None] | None = None, copies: int = 1
) -> FloatArray:
    """Return P(sum = j) for whole values from 0 up. No term is subtracted, so none loses digits.

    After each step, ``absorb(step, joint)`` may remove mass from the joint law of the state and
    the sum, of shape (n_states, copies, n_sums).
    """
    n_states = len(walk.values)
    moved = np.tile(walk.start[:, None, None], (1, copies, 1))
    for step in range(walk.n_obs):
        joint = np.zeros((n_states, copies, moved.shape[2] + walk.values.max()))
        for rows, masses, offset in zip(joint, moved, walk.values, strict=True):
            rows[:, offset : offset + moved.shape[2]] = masses
        if absorb is not None:
            absorb(step, joint)
        moved = (walk.transition.T @ joint.reshape(n_states, -1)).reshape(joint.shape)
    return joint.sum(axis=0)[0]


def allow_for_underflow(
    walk: Walk, lower: FloatArray, upper: FloatArray, possible: FloatArray | bool = True
) -> Limits:
    """Widen the programme's smallest results, unless no path is rare enough to underflow."""
    rarest = min(each[each > 0].min() for each in (walk.transition, walk.start))
    if walk.n_obs * math.log(rarest) > math.log(UNDERFLOW):
        return lower, upper
    return lower * (lower > UNDERFLOW), np.maximum(upper, UNDERFLOW * possible)


def _mean_range(walk: Walk) -> FloatArray:
    """Return an interval that holds the walk's mean, but for a probability below any float."""
    ends = np.array([walk.values.min(), walk.values.max()])
    if ends.any():
        tilts = np.geomspace(1e-7, 100, 60) / np.ptp(ends)
        for index, sign in enumerate((-1, 1)):
            radii = (walk.log_generating(sign * tilts) + 750) / (tilts * walk.n_obs)
            ends[index] = sign * min(radii.min(), sign * ends[index])
    return ends


def _round(values: FloatArray, n_obs: int) -> tuple[float, FloatArray, FloatArray]:
    """Return the coarsest lattice through the values, or else the closest affordable one."""
    affordable = 2 * ROUNDED_WORK / len(values) / n_obs**2
    for most in (16, MAX_STEPS):
        steps = np.ptp(values) / np.arange(1, most + 1)[:, None]
        multiples = np.round(values / steps)
        residuals = values - multiples * steps
        rounding = TIE / 4 * np.abs(values)
        residuals = np.where(
            np.abs(residuals) <= rounding, 0.0, residuals + np.sign(residuals) * rounding
        )
        errors = np.ptp(residuals, axis=1)
        if not errors.all():
            best = int(np.argmin(errors))
            break
    else:
        errors = errors[: int(min(max(affordable, ROUNDED_STEPS), MAX_STEPS))]
        best = int(np.argmax(errors <= 2 * errors.min()))
    return float(steps[best, 0]), multiples[best].astype(np.int64), residuals[best]
