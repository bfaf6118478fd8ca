"""Set a claim beside a known or simulated tail, and give the verdict."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from concentration.verify.claims import Function, Kind, Side, evaluate
from mixing.series import Basis, FloatArray, Verdict, round_down, round_up

# A claim that stays above this probability out to FAR times the largest deviation is vacuous.
INFORMATIVE = 0.5
FAR = 10.0
N_BEYOND = 48
MAX_RESOLUTION = 0.1  # A run that cannot resolve this probability supports nothing.
# Thresholds sit this far below the values attained, so that claims about > and ≥ are read alike.
JUST_BELOW = 1 - 1e-9
ROUNDING = 1 + 1e-9  # A claim that is exact may differ from the exact tail in its last digits.
UNDECIDED = 1.01  # An exact upper limit this far above the claim leaves it open.
SMALLEST = 1e-305  # Stands for 0 under a logarithm or a division.
FAILURE_PROBS = np.array([0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 1e-3, 1e-4, 1e-6, 1e-9, 1e-15, 1e-30])
SLACK_HALVINGS = 12  # These find a moving radius's slack to a quarter of a per cent.
MAX_SLACK = 100.0


class Tail(NamedTuple):
    """P(statistic passes threshold), and limits between which it lies."""

    thresholds: FloatArray
    observed: FloatArray
    lower: FloatArray
    upper: FloatArray


class Experiment(NamedTuple):
    """How a tail was found. ``is_complete`` says that no case lies between those tested."""

    resolution: float
    n_obs: int
    side: Side
    n_paths: int | None = None
    significance: float = 0.0
    basis: Basis = Basis.ESTIMATED
    is_complete: bool = False


@dataclass(frozen=True, repr=False, eq=False)
class Verification:
    """The outcome of testing a claim.

    Attributes
    ----------
    verdict : Verdict
        Violated if the claim lies below ``lower`` anywhere. Inconclusive if the claim is vacuous or
        the run too small. Otherwise supported, which reaches no further down than ``resolution``.
    reason : str
    basis : Basis
        Estimated for a simulated tail. For an exact one it is proven, unless the claim is only
        supported at a sample of the thresholds. A proof of support takes the claim to fall as the
        deviation grows, and is withheld if it is seen to rise.
    thresholds, claimed, observed : ndarray
        Ascending deviations, with the claimed and the observed probability of exceeding each.
        For a radius that moves with the path or the time, each is the median final radius.
    lower, upper : ndarray
        Limits on the true probabilities. Each holds at all thresholds together, except with
        probability ``significance``.
    worst_threshold : float
        Where the claim is furthest below ``lower``, or else where its slack is least.
    slack : float
        The least ratio of the claim's radius to a threshold, at that threshold's ``lower``
        probability. It is below 1 for a violated claim, and inf for a very loose one.
    excess : float
        The largest ratio of ``lower`` to the claimed probability; above 1 for a violated claim.
    resolution : float
        The smallest probability that the test could tell from 0.
    n_obs : int
    n_paths : int or None
        None for an exact tail.
    significance : float
    side : {"both", "upper", "lower"}
    """

    verdict: Verdict
    reason: str
    basis: Basis
    thresholds: FloatArray
    claimed: FloatArray
    observed: FloatArray
    lower: FloatArray
    upper: FloatArray
    worst_threshold: float
    slack: float
    excess: float
    resolution: float
    n_obs: int
    n_paths: int | None
    significance: float
    side: Side

    def __repr__(self) -> str:
        return f"Verification({self.verdict}: {self.reason})"


def thresholds_around(attained: FloatArray) -> FloatArray:
    """Return thresholds just below the positive values, and on out to `FAR` times the largest."""
    positive = np.unique(attained[attained > 0])
    if not len(positive):
        return np.ones(1)  # A statistic that is always 0 has no scale.
    beyond = positive[-1] * np.geomspace(2 - JUST_BELOW, FAR, N_BEYOND)
    return np.r_[positive * JUST_BELOW, beyond]


def judge(function: Function, kind: Kind, tail: Tail, run: Experiment) -> Verification:
    """Compare a claimed tail or radius with ``tail`` at each of its thresholds."""
    if kind == "tail":
        claimed = np.minimum(evaluate(function, tail.thresholds), 1.0)
        slacks = _slacks(tail, claimed, tail.lower > claimed * ROUNDING)
    else:
        claimed, slacks = _from_radius(function, tail)
    flaw = ""
    if not tail.observed.any():
        flaw = "The statistic is always 0, so no claim about it could fail."
        if run.side != "both":
            flaw = "The statistic never deviates to this side, so no claim about it could fail."
    elif claimed.min() > INFORMATIVE:
        flaw = (
            f"The claim is vacuous here: it allows a probability above {INFORMATIVE} even at "
            f"{FAR:g} times the largest deviation."
        )
    # If the claim falls, as the tail does, this settles every threshold between two tested.
    covers = bool(np.all(tail.upper <= np.maximum(np.r_[claimed[1:], 0], run.resolution)))
    is_complete = run.is_complete or (covers and tail.upper[0] <= claimed[0] == 1)
    falls = np.all(claimed <= np.maximum(np.minimum.accumulate(claimed) * UNDECIDED, SMALLEST))
    run = run._replace(is_complete=bool(is_complete and falls))
    return _conclude(tail, claimed, slacks, flaw, run, "Deviations beyond {:.4g} have")


def judge_moving(
    misses: Callable[[float], Tail], run: Experiment, *, find_slack: bool = True
) -> Verification:
    """Judge a moving radius; ``misses(scale)`` is for its multiples at each of `FAILURE_PROBS`."""
    tail, low, high = misses(1.0), 1 / MAX_SLACK, MAX_SLACK

    def is_refuted(at: Tail) -> bool:
        return bool(np.any(at.lower > FAILURE_PROBS * ROUNDING))

    low, high = (low, JUST_BELOW) if is_refuted(tail) else (1.0, high)
    for _ in range(SLACK_HALVINGS if find_slack else 0):
        slack = math.sqrt(low * high)
        low, high = (low, slack) if is_refuted(misses(1 / slack)) else (slack, high)
    slacks = np.full(len(FAILURE_PROBS), math.inf)
    slacks[np.argmax(tail.lower / FAILURE_PROBS)] = low if high < MAX_SLACK else math.inf
    flaw = ""
    if not (tail.observed.any() or misses(1 / FAR).observed.any()):
        flaw = f"The claim is vacuous here: it is never missed, even at 1/{FAR:g} of its radius."
    subject = "Misses of the radius, which is typically {:.4g}, have"
    return _conclude(tail, FAILURE_PROBS.copy(), slacks, flaw, run, subject)


def _conclude(
    tail: Tail, claimed: FloatArray, slacks: FloatArray, flaw: str, run: Experiment, subject: str
) -> Verification:
    excesses = tail.lower / np.maximum(claimed, SMALLEST)
    least = round_up(run.resolution, 2)
    slack, verdict, basis = float(slacks.min()), Verdict.INCONCLUSIVE, run.basis
    worst = int(np.argmin(slacks)) if math.isfinite(slack) else int(np.argmin(claimed))
    undecided = tail.upper > np.maximum(claimed * UNDECIDED, run.resolution)
    if excesses.max() > ROUNDING:
        worst, verdict = int(np.argmax(excesses)), Verdict.VIOLATED
        reason = (
            f"{subject.format(tail.thresholds[worst])} probability at least "
            f"{round_down(tail.lower[worst])}, where the claim allows {round_up(claimed[worst])}."
        )
    elif flaw:
        reason = flaw
    elif run.resolution > MAX_RESOLUTION:
        reason = f"These paths resolve no probability below {least}; simulate more."
    elif run.n_paths is None and undecided.any():
        at = tail.thresholds[np.argmax(undecided)]
        reason = f"At a deviation of {at:.4g} the claim lies between the limits on the exact tail."
    else:
        room = f", with a slack of {round_down(slack)}" if math.isfinite(slack) else ""
        verdict, basis = Verdict.SUPPORTED, basis if run.is_complete else Basis.ESTIMATED
        reason = f"No threshold refutes the claim, down to a probability of {least}{room}."
    return Verification(
        verdict=verdict,
        reason=reason,
        basis=basis,
        claimed=claimed,
        **tail._asdict(),
        worst_threshold=float(tail.thresholds[worst]),
        slack=slack,
        excess=float(excesses.max()),
        resolution=run.resolution,
        n_obs=run.n_obs,
        n_paths=run.n_paths,
        significance=run.significance,
        side=run.side,
    )


def _from_radius(radius: Function, tail: Tail) -> tuple[FloatArray, FloatArray]:
    """Return the probabilities that a radius claims at the thresholds, and its slacks there.

    It is refuted where its value just below the true probability does not pass the threshold.
    """
    compared = (tail.lower > 0) & (tail.lower <= INFORMATIVE)
    near = np.maximum(tail.lower / ROUNDING**3, SMALLEST)
    shares = np.geomspace(SMALLEST, 1, 8) ** 0.01  # So that a gross fault shows its size.
    tried = np.outer(near[tail.lower > 0][:: 1 + len(near) // 16], shares).ravel()
    levels = np.unique(np.r_[near[tail.lower > 0], np.maximum(tried, SMALLEST), FAILURE_PROBS])
    radii = evaluate(radius, levels)
    least = np.minimum.accumulate(radii)
    claimed = np.r_[levels, 1.0][np.searchsorted(-least, -tail.thresholds)]
    ratios = least[np.minimum(np.searchsorted(levels, near), len(levels) - 1)] / tail.thresholds
    return claimed, np.where(compared | (tail.lower > claimed), ratios, math.inf)


def _slacks(tail: Tail, claimed: FloatArray, refuted: Any) -> FloatArray:
    """At each threshold, the claim's radius at the lower limit, over that threshold."""
    depths = -np.log(np.maximum(np.minimum.accumulate(claimed), SMALLEST))
    wanted = -np.log(np.maximum(tail.lower, SMALLEST))
    radii = np.interp(wanted, np.r_[0.0, depths], np.r_[0.0, tail.thresholds], right=math.inf)
    with np.errstate(over="ignore"):
        ratios = radii / tail.thresholds
    slacks = np.where(refuted, np.minimum(ratios, JUST_BELOW), np.maximum(ratios, 1.0))
    compared = refuted | ((tail.lower > 0) & (tail.lower <= INFORMATIVE))
    return np.where(compared, slacks, math.inf)
