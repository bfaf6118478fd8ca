"""Exact probabilities of events that look at a chain's whole path."""

import math

import numpy as np

from concentration.verify.claims import Side, signs
from concentration.verify.laws.base import Limits
from concentration.verify.laws.chain import ChainMean
from concentration.verify.laws.lattice import allow_for_underflow, law_of_sum
from mixing.series import FloatArray


def every_path(law: ChainMean, max_cells: float) -> tuple[FloatArray, FloatArray] | None:
    """Return each path and its probability, unless they hold more than ``max_cells`` values."""
    transition, start, _, n_obs = law.walk
    if n_obs * math.log(len(start)) + math.log(n_obs) > math.log(max_cells):
        return None
    states = np.indices([len(start)] * n_obs).reshape(n_obs, -1).T
    masses = start[states[:, 0]] * transition[states[:, :-1], states[:, 1:]].prod(axis=1)
    return law.chain.values[states[masses > 0]], masses[masses > 0]


def sorted_paths(law: ChainMean, max_cells: float) -> tuple[FloatArray, FloatArray] | None:
    """Return the law of the path's values once sorted, from the joint law of their counts."""
    values, which = np.unique(law.chain.values, return_inverse=True)
    base, n_obs = law.walk.n_obs + 1, law.walk.n_obs
    if len(values) * math.log(base) > math.log(max_cells):
        return None
    # With these values, the digits of the sum count the visits.
    digits = np.r_[0, base ** np.arange(len(values) - 1)]
    masses = law_of_sum(law.walk._replace(values=digits[which]))
    sums = np.flatnonzero(masses)
    counts = sums[:, None] // digits[1:] % base
    counts = np.c_[n_obs - counts.sum(axis=1), counts]
    return np.repeat(np.tile(values, len(sums)), counts.ravel()).reshape(-1, n_obs), masses[sums]


def crossing(law: ChainMean, side: Side, boundaries: FloatArray) -> Limits:
    """Return the chance that S_1, …, S_T pass each boundary, of which there is one a row."""
    lattice = law.lattice
    times, span = np.arange(1, lattice.n_obs + 1), lattice.walk.values.max()
    boundaries = np.minimum(boundaries, 2 * times * law.chain.span)
    levels = {sign: lattice.levels(boundaries, sign, times) for sign in signs(side)}

    def absorbed(limit: int) -> FloatArray:
        total = np.zeros(len(boundaries))

        def absorb(step: int, joint: FloatArray) -> None:
            sums, top = np.arange(joint.shape[2]), (step + 1) * span
            outside = np.zeros(joint.shape[1:], dtype=bool)
            for sign, each in levels.items():
                outside |= (sums if sign > 0 else top - sums) >= each[limit][:, step, None]
            total[:] += np.sum(joint.sum(axis=0), axis=1, where=outside)
            joint *= ~outside

        law_of_sum(lattice.walk, absorb, len(boundaries))
        return np.minimum(total, 1.0)

    lower = absorbed(0)
    return allow_for_underflow(law.walk, lower, absorbed(1) if lattice.residuals.any() else lower)
