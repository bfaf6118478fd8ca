"""Intervals for a tail's shape, and bounds on how far it runs past the sample."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from mixing.series import FloatArray, Verdict
from tails.estimation import tuning
from tails.estimation.band import ANCHOR_RANK
from tails.estimation.dependence import Clustering
from tails.estimation.posterior import DECISIVE, CredibleInterval, ShapeComparison
from tails.estimation.result import CLAIMED_RANK, EXPONENT_CAP
from tails.estimation.shapes import XIS
from tails.estimation.spacings import tie_edges


class TailShape(NamedTuple):
    """θ = 1/γ2, ξ = 1/index, and how far the tail runs past the order statistic at ``anchor``.

    ``rises`` holds that distance's estimate, its upper bound, and the bound if the tail is heavy.
    """

    theta: CredibleInterval
    xi: CredibleInterval
    anchor: int
    rises: FloatArray
    is_mixture: bool = False

    @property
    def exponent(self) -> float:
        return 1 / max(self.theta.estimate, 1 / EXPONENT_CAP)

    @property
    def exponent_interval(self) -> tuple[float, float]:
        low, _, high = self.theta
        return 1 / max(high, 1 / EXPONENT_CAP), 1 / low if low > 1 / EXPONENT_CAP else math.inf


def read_shape(
    marginal: ShapeComparison,
    shocks: ShapeComparison | None,
    clustering: Clustering,
    confidence: float,
) -> TailShape:
    """Read the shape off a series' values, and widen it for what its dependence may hide."""
    score, n_points = float(special.ndtri((1 + confidence) / 2)), marginal.spacings.n_points
    anchor = min(ANCHOR_RANK, n_points // 2)
    xi, rises = marginal.xi(score), marginal.rises(anchor, CLAIMED_RANK, 1 - confidence)
    # The ξ of a GARCH process is close to this autocorrelation, long before its values show it.
    # With a finite variance it is under 1/2.
    error = math.sqrt(marginal.inflation.cluster_size / n_points)
    shortfall = clustering.detected * (
        tuning.CLUSTERING_ROWS / n_points + score * tuning.MODEL_ERROR
    )
    highs = [xi.high, min((1 + shortfall) * clustering.autocorrelation + score * error, 0.5)]
    if shocks:  # A linear filter hides heavy shocks, but keeps their index and passes each one on.
        highs.append(shocks.xi(score).high)
        if shocks.heavy_over_light > 0:
            rises[1:] = np.maximum(rises, shocks.rises(anchor, CLAIMED_RANK, 1 - confidence))[1:]
    xi = xi._replace(high=max(highs))
    is_mixture = marginal.mixtures_over_light() > max(marginal.heavy_over_light, DECISIVE)
    # Rounding can carry a far value half a cell out, and the anchor half a cell in.
    rises += marginal.spacings.cell * np.array([0.5, 1, 1])
    return TailShape(marginal.theta(score), xi, anchor, rises, is_mixture)


def read_few_values(ordered: FloatArray, confidence: float) -> tuple[Verdict, str, TailShape]:
    """Read a series, in units of its extreme, whose values are too few to show a shape."""
    edges = tie_edges(ordered)
    counts = np.diff(edges)
    extreme, neighbour = (counts if -ordered[0] > ordered[-1] else counts[::-1])[:2]
    # Counts that fell like a normal density would put about this many rows beyond the extreme.
    expected_beyond = extreme * (1 if len(counts) == 2 else min(extreme / neighbour, 1) ** 3)
    if expected_beyond >= tuning.EDGE_COUNT:
        reason = "The series takes only a few values and often reaches its limit, so it is bounded."
        bounded = TailShape(
            CredibleInterval(0, 0, 0), CredibleInterval(0, 0.05, 0.1), 1, np.zeros(3)
        )
        return Verdict.SUPPORTED, reason, bounded
    reason = "Too few distinct values lie away from the centre to show the shape of the tail."
    # Hill's sum over the values off the commonest one is ξ times a gamma variable.
    mode = counts.argmax()
    others = np.delete(ordered, slice(*edges[mode : mode + 2]))
    logs = np.log(np.abs(others - ordered[edges[mode]]))
    least_gamma = special.gammaincinv(max(len(logs) - 1, 1), (1 - confidence) / 2)
    # Beyond that there is nothing to go by: no moment past the mean, and thrice the extreme.
    xi = CredibleInterval(0, 0.2, min(max(np.sum(logs - logs.min()) / least_gamma, 1.0), XIS[-1]))
    return (
        Verdict.INCONCLUSIVE,
        reason,
        TailShape(CredibleInterval(0, 1, 4), xi, 1, np.array([0.0, 2, 2])),
    )
