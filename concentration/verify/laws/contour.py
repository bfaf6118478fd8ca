"""The tail of a chain's sum of whole values, from its generating function along a circle."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from concentration.verify.laws.base import UNDERFLOW
from mixing.series import FloatArray, IntArray

LARGEST_TILT = 500.0  # Times the span; exp(−500) leaves room above the smallest float.
FLOOR = 1e-300  # Added to each product of scaled matrices, so that underflow cannot lower it.
ALIAS_DEPTH = 45.0  # Aliasing stays below exp(−45) of Chernoff's bound.
SKIPPED_SHARE = 1e-16  # A run of nodes is skipped if it adds less than this share of the first.
# For two states, the most nodes for one tail and for the whole law; larger chains get fewer.
MAX_NODES, MAX_SUMS = 2**17, 2**21
FEW_STATES = 8  # Up to here, extended precision costs no more than double.
SPLIT = 6


class Walk(NamedTuple):
    """The sum of ``values`` over ``n_obs`` steps of a chain whose first state has law ``start``."""

    transition: FloatArray
    start: FloatArray
    values: Any
    n_obs: int

    def log_generating(self, tilts: FloatArray) -> FloatArray:
        """Return log E exp(tilt·sum), by repeated squaring with the scale kept apart."""
        top = np.where(tilts > 0, self.values.max(), self.values.min())
        weights = np.exp(tilts[:, None] * (self.values - top[:, None]))[:, None]
        row, square = self.start * weights + FLOOR, self.transition * weights
        logs, square_logs = self.n_obs * tilts * top, np.zeros(len(tilts))
        for bit in bin(self.n_obs - 1)[:1:-1]:
            square, gained = _scaled(square)
            square_logs += gained
            if bit == "1":
                row, gained = _scaled(row @ square)
                logs += gained + square_logs
            square, square_logs = square @ square, 2 * square_logs
        return logs + np.log(row.sum(axis=(1, 2)))


class Contour:
    """Limits on P(sum ≥ s), for a walk with whole values from 0 up."""

    def __init__(self, walk: Walk) -> None:
        self.walk, self.span = walk, int(walk.values.max())
        self.top = self.span * walk.n_obs
        self._known: dict[int, tuple[float, float]] = {}

    @cached_property
    def _table(self) -> tuple[FloatArray, FloatArray]:
        tilts = np.geomspace(0.1 / self.walk.n_obs, LARGEST_TILT, 64) / self.span
        return tilts, self.walk.log_generating(tilts)

    def reaching(self, level: int) -> tuple[float, float]:
        """Return the limits for s = ``level``. They are close from about the mean upward."""
        if not 0 < level <= self.top:
            return (1.0, 1.0) if level <= 0 else (0.0, 0.0)
        if level not in self._known:
            self._known[level] = self._integrate(level)
        return self._known[level]

    def _integrate(self, level: int) -> tuple[float, float]:
        tilts, logs = self._table
        for refine in (True, False):
            chernoff = logs - tilts * level
            if chernoff.min() + 1 < math.log(UNDERFLOW):
                return 0.0, UNDERFLOW
            # The half step keeps the tilt finite at the largest sum.
            best = int(np.argmin(chernoff + tilts / 2 - np.log(-np.expm1(-tilts))))
            if refine:
                low, high = tilts[np.clip([best - 1, best + 1], 0, len(tilts) - 1)]
                tilts = np.geomspace(low, high, 33)
                logs = self.walk.log_generating(tilts)
        tilt, log_chernoff = float(tilts[best]), float(chernoff[best])

        n_nodes, log_below, log_above = self._aliasing(tilt, level, log_chernoff)
        circle = _Circle(self.walk, tilt, self.top - level, n_nodes)
        total, error = circle.trapezoid_sum()
        if circle.log_scale > -math.log(UNDERFLOW):
            return 0.0, min(1.0, math.exp(min(log_chernoff, 0) + 1))
        scale = np.exp(np.longdouble(circle.log_scale))
        lower = float(scale * (total - error)) - math.exp(log_below) - math.exp(log_above)
        upper = min(float(scale * (total + error)), math.exp(min(log_chernoff, 0) + 1), 1.0)
        return (lower if lower > UNDERFLOW else 0.0), max(upper, UNDERFLOW)

    def _aliasing(self, tilt: float, level: int, log_chernoff: float) -> tuple[int, float, float]:
        """Return the nodes needed, and the logarithms of what lower and higher sums then add."""
        steps = tilt * 0.5 ** np.arange(16)
        further = self.walk.log_generating(tilt + steps) - (tilt + steps) * level + 1
        wanted = min(log_chernoff, 0) - ALIAS_DEPTH
        for_above = np.maximum(further - wanted, 1) / steps
        needed = math.ceil(max(-wanted / tilt, for_above.min())) | 1
        # Each geometric series has a ratio of at most 1/e, so it is under twice its first term.
        return needed, math.log(2) - tilt * needed, math.log(2) + wanted


def whole_law(walk: Walk) -> tuple[Any, float] | None:
    """Return P(sum = j) by a Fourier transform, and a bound on the error of any run's total.

    That error is absolute, so this serves large probabilities. None if it would take too long.
    """
    from scipy import fft

    top = int(walk.values.max()) * walk.n_obs
    if top * len(walk.values) ** 3 > 8 * MAX_SUMS:
        return None
    n_nodes = fft.next_fast_len(top + 1, real=True)
    circle, nodes = _Circle(walk, 0.0, 0, n_nodes), np.arange(n_nodes // 2 + 1)
    batches = np.array_split(nodes, 1 + len(nodes) * walk.transition.size // MAX_NODES)
    values = np.concatenate([circle.transform(batch)[0] for batch in batches])
    scale = n_nodes * np.exp(circle.log_scale)
    # A run's transform has a mean size of at most 2 + log n; the rest is the FFT's own rounding.
    own = 8 * math.sqrt(n_nodes) * math.log2(2 * n_nodes) + n_nodes
    error = circle.growth(nodes[-1:])[0] * (2 + math.log(n_nodes)) + own * circle.epsilon
    return scale * fft.irfft(values, n_nodes)[top::-1], float(scale * error)


class _Circle:
    """The integrand at the nodes z = tilt + 2πi·n/n_nodes, in units of exp(``log_scale``).

    The tilted transition matrix is conjugated by its Perron vector, which makes its rows add up
    to at most 1. ``room`` is the largest sum less the level.
    """

    def __init__(self, walk: Walk, tilt: float, room: int, n_nodes: int) -> None:
        self.n_states, self.n_steps = len(walk.values), walk.n_obs - 1
        self.real: Any = np.longdouble if self.n_states <= FEW_STATES else np.float64
        self.epsilon = np.finfo(self.real).eps
        self.span, self.room, self.n_nodes = int(walk.values.max()), room, n_nodes
        self.values, self.tilt = (walk.values - self.span).astype(self.real), self.real(tilt)
        weights = np.exp(self.tilt * self.values)
        transition, start = walk.transition.astype(self.real), walk.start.astype(self.real)
        tilted = transition / transition.sum(axis=1, keepdims=True) * weights
        vector: Any = _perron_vector(tilted.astype(float)).astype(self.real)
        conjugated = tilted * (vector / vector[:, None])
        root = conjugated.sum(axis=1).max()
        self.matrix = conjugated / root
        with np.errstate(divide="ignore"):
            logs = np.log(start / start.sum()) + self.tilt * self.values + np.log(vector)
        log_first = np.logaddexp.reduce(logs)
        self.first, self.last = np.exp(logs - log_first), vector.min() / vector
        ends = log_first - np.log(vector.min())
        self.log_scale = ends + self.n_steps * np.log(root) + self.tilt * room - np.log(n_nodes)
        # The roundings in one step, with those of the logarithms above, in units of the last place.
        self.roundings = 4 * self.n_states + 16 + 4 * (tilt * self.span + abs(np.log(root)))

    def trapezoid_sum(self) -> tuple[Any, Any]:
        """Return the sum over all nodes and a bound on its error, evaluating few of them."""
        half = self.n_nodes // 2  # The other half are the complex conjugates.
        spaced = np.r_[np.arange(64), np.geomspace(64, max(half, 64), 32), half]
        nodes = np.unique(np.minimum(spaced, half).astype(np.int64))
        terms, norms = self._evaluate(nodes)
        mass = abs(terms[0] / self._kernel(nodes[:1])[0])
        most = max(8 * MAX_NODES // self.n_states**3, min(16 * self.span, MAX_NODES // 4), 4096)
        while True:
            between = self._between(nodes, norms)
            open_ = np.flatnonzero(between > SKIPPED_SHARE * abs(terms[0]))
            parts = nodes[open_, None] + np.diff(nodes)[open_, None] * np.arange(SPLIT) // SPLIT
            fresh = np.setdiff1d(parts, nodes)
            # A run whose own end terms are large cannot be skipped, however it is split.
            widths, sizes = np.diff(nodes), np.abs(terms) / (abs(terms[0]) + FLOOR)
            needed = widths @ (np.minimum(sizes[:-1], sizes[1:]) * widths > 1e-4)
            if not 0 < len(fresh) <= most - len(nodes) or needed > most:
                break
            order = np.argsort(np.r_[nodes, fresh])
            new_terms, new_norms = self._evaluate(fresh)
            nodes, terms = np.r_[nodes, fresh][order], np.r_[terms, new_terms][order]
            norms = np.concatenate([norms, new_norms])[order]
        counts = np.where(nodes > 0, 2, 1)
        # The last terms cover the final sum and underflow.
        each = (self.growth(nodes) + len(nodes) * self.epsilon) * mass + 1e-290
        rounding = counts @ (each * np.abs(self._kernel(nodes)))
        total = counts @ terms.real
        return total, rounding + 2 * between.sum() + 1e-12 * abs(total)

    def _angles(self, nodes: IntArray) -> Any:
        return 8 * np.arctan(self.real(1)) * nodes / self.n_nodes

    def growth(self, nodes: IntArray) -> Any:
        """Bound the rounding error of `transform`, as a share of its value at the first node."""
        roundings = (self.n_steps + 1) * (self.roundings + 4 * self._angles(nodes) * self.span)
        return np.expm1((roundings + 8000) * self.epsilon)  # With the logarithms of the ends.

    def _kernel(self, nodes: IntArray) -> Any:
        """1/(1 − exp(−z)), whose size falls from node to node."""
        return -1 / np.expm1(-self.tilt - 1j * self._angles(nodes))

    def _evaluate(self, nodes: IntArray) -> tuple[Any, FloatArray]:
        values, norms = self.transform(nodes)
        return values * np.exp(1j * self._angles(nodes) * self.room) * self._kernel(nodes), norms

    def transform(self, nodes: IntArray) -> tuple[Any, FloatArray]:
        """Return the generating function, and the largest absolute row sum of each square."""
        angles = self._angles(nodes)
        phases = np.exp(1j * angles[:, None] * self.values)[:, None]
        row, square = self.first * phases, self.matrix * phases
        alive = np.arange(len(nodes))
        norms = np.ones((len(nodes), max(self.n_steps, 1).bit_length()))
        for power, bit in enumerate(bin(self.n_steps)[:1:-1]):
            norms[alive, power] = norm = np.abs(square.astype(complex)).sum(axis=2).max(axis=1)
            # Drop each node whose term is certain to underflow.
            if norm.min() < 0.5:
                kept = (norm >= 0.5) | (np.log(norm + 1e-4) * (self.n_steps >> power) > -700)
                alive, row, square = alive[kept], row[kept], square[kept]
                if not kept.any():
                    break
            if bit == "1":
                row = row @ square
            square = square @ square
        terms = np.zeros(len(nodes), dtype=row.dtype)
        terms[alive] = row[:, 0] @ self.last
        return terms, norms

    def _between(self, nodes: IntArray, norms: FloatArray) -> FloatArray:
        """Bound the sum of the terms' sizes strictly between each two neighbouring nodes."""
        # A norm is at most the square of the one before, which fills in those of dropped nodes.
        lengths = 2 ** np.arange(norms.shape[1])
        norms = np.exp(np.minimum.accumulate(np.log(norms + 1e-14) / lengths, axis=1) * lengths)
        gaps = np.flatnonzero(np.diff(nodes) > 1)
        widths = nodes[gaps + 1] - nodes[gaps]
        curvature = (2 * np.pi * widths[:, None] / self.n_nodes * lengths * self.span) ** 2 / 32
        rounding = lengths * float(self.roundings + 13 * self.span) * self.epsilon
        highest = np.maximum(norms[gaps], norms[gaps + 1]) + curvature + rounding + 1e-14
        decay = np.exp(np.min(np.log(np.minimum(highest, 1)) * (self.n_steps // lengths), axis=1))
        bounds = np.zeros(len(nodes) - 1)
        bounds[gaps] = 1.01 * decay * (widths - 1) * np.abs(self._kernel(nodes[gaps]))
        return bounds


def _scaled(matrices: FloatArray) -> tuple[FloatArray, FloatArray]:
    raised = matrices + FLOOR
    sizes = raised.max(axis=(1, 2))
    return raised / sizes[:, None, None], np.log(sizes)


def _perron_vector(matrix: FloatArray) -> FloatArray:
    """Return the positive eigenvector, by squaring, so that even its tiny entries are accurate."""
    power = matrix + max(np.abs(np.linalg.eigvals(matrix)).max(), FLOOR) * np.eye(len(matrix))
    for _ in range(48):
        power = power / power.max()
        power = power @ power + FLOOR
    return np.maximum(power.sum(axis=1) / power.max(), 1e-250)
