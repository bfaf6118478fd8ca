"""The law of the mean of a finite Markov chain."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from concentration.processes import FiniteChain
from concentration.processes.base import check_law
from concentration.verify.claims import Side, signs
from concentration.verify.laws.base import RESOLUTION, ExactLaw, Limits
from concentration.verify.laws.contour import Walk
from concentration.verify.laws.lattice import Lattice, is_loose
from mixing.series import FloatArray, InputError, check_count

PROBES_PER_TAIL = 40  # Reading the programme's table is cheap, so it gets this many more probes.
RARE_VISIT = 1e-3  # Outlying values are set aside only if a path meets them this seldom.
MAX_CLIPS = 8


class ChainMean(ExactLaw):
    """The sample mean less the stationary mean; ``start`` is the first state, or its law."""

    def __init__(self, chain: FiniteChain, n_obs: int, start: Any = None) -> None:
        law = chain.stationary
        values = chain.raw_values - chain.raw_values[np.argmax(law)]
        self.chain, self.centre = chain, float(law @ values)
        self.walk = Walk(chain.transition, _first_law(law, start), values, n_obs)

    @cached_property
    def lattice(self) -> Lattice:
        """The values on the nearest lattice."""
        return Lattice(self.walk, self.centre)

    @cached_property
    def _clipped(self) -> list[tuple[Lattice, dict[int, float]]]:
        """Finer lattices without the outlying values, and the chance of meeting one, by sign."""
        if not self.lattice.residuals.any():
            return []
        walk, law, sizes = self.walk, self.chain.stationary, np.abs(self.walk.values)
        # The law at each time is at most π times the largest ratio of the first law to π.
        expected = walk.n_obs * np.max(walk.start / law) * law * (1 + 1e-9)
        distinct, found = np.unique(sizes[sizes > 0]), []
        for cut in distinct[1:][distinct[1:] > 4 * distinct[:-1]][-MAX_CLIPS:]:
            visits = {sign: expected[sign * walk.values >= cut].sum() for sign in (1, -1)}
            if sum(visits.values()) < RARE_VISIT:
                kept = np.where(sizes < cut, walk.values, 0.0)
                found.append((Lattice(walk._replace(values=kept), self.centre), visits))
        return found

    def one_side(self, deviations: FloatArray, sign: int) -> Limits:
        lower, upper = self.lattice.one_side(deviations, sign)
        for lattice, visits in self._clipped:
            loose = is_loose(lower, upper)
            least, most = lattice.one_side(deviations[loose], sign)
            lower[loose] = np.maximum(lower[loose], least - visits[-sign])
            upper[loose] = np.minimum(upper[loose], most + visits[sign])
        return lower, upper

    @cached_property
    def _generating(self) -> tuple[FloatArray, dict[int, FloatArray]]:
        walk = self.walk._replace(values=self.chain.values)
        tilts = np.geomspace(0.05 / walk.n_obs, 200, 72) / self.chain.span
        logs = walk.log_generating(np.r_[tilts, -tilts])
        return tilts, {1: logs[: len(tilts)], -1: logs[len(tilts) :]}

    def chernoff_radii(self, depths: FloatArray, sign: int) -> FloatArray:
        tilts, logs = self._generating
        radii = np.maximum(logs[sign] + depths[:, None], 1e-9) / (tilts * self.walk.n_obs)
        best = np.argmin(radii, axis=1)
        around = np.clip(best, 1, len(tilts) - 2)[:, None] + [-1, 0, 1]
        before, at, after = np.log(np.take_along_axis(radii, around, axis=1)).T
        dip = (after - before) ** 2 / np.maximum(8 * (after + before - 2 * at), 1e-12)
        return np.where(best < len(tilts) - 1, np.exp(at - np.minimum(dip, 0.02)), np.nan)

    def probes(self, side: Side, count: int) -> tuple[FloatArray, bool]:
        lattice, n_obs = self.lattice, self.walk.n_obs
        lattices = [lattice, *(finer for finer, _ in self._clipped)]
        sizes, is_all = [], not lattice.residuals.any()
        for each in lattices:
            for sign in signs(side):
                if each.prefers_programme(4 * count):
                    masses = each.masses[::sign]
                    possible = (masses > 0) & (np.cumsum(masses[::-1])[::-1] >= RESOLUTION)
                    sizes.append(each.sizes(np.flatnonzero(possible), sign))
                    continue
                # Spaced by depth, with the bulk and the end of the range, each on a whole sum.
                radii, is_all = super().probes(side, count)[0], False
                end = np.max(sign * each.sizes(np.array([0, n_obs * each.walk.values.max()]), 1))
                wanted = np.r_[radii[np.isfinite(radii)], [end] * bool(np.isnan(radii[-1]))]
                sizes.append(each.sizes(each.levels(n_obs * wanted, sign, n_obs)[0] - 1, sign))
        positive = np.unique(np.concatenate(sizes))
        positive = positive[positive > 0]
        stride = math.ceil(len(positive) / (PROBES_PER_TAIL * count)) or 1
        return positive[::-stride], is_all and stride == 1  # Thinning keeps the end of the range.


def _first_law(stationary: FloatArray, start: Any) -> FloatArray:
    if start is None:
        return stationary
    if np.ndim(start):
        return check_law("start", start, len(stationary))
    if check_count("start", start, minimum=0) >= len(stationary):
        raise InputError(f"{start=} must be a state from 0 to {len(stationary) - 1}, or a law.")
    return np.eye(len(stationary))[int(start)]
