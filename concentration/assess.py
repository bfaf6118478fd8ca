"""From one series to the bounds on its mean, beside the tail that resampling suggests."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from concentration.bounds.base import TailBound
from concentration.bounds.bernstein import bernstein_bound, orlicz_scale
from concentration.bounds.blocking import textbook_bound
from concentration.bounds.mean import mean_bound
from concentration.bounds.merlevede import merlevede_bound
from concentration.bounds.setting import check_model
from concentration.means.error import mean_variance
from concentration.variances import usable_variances
from concentration.verify.simulate import verify_draws
from mixing import MIN_OBS, DecayFit, Dependence, estimate_beta, fit_decay
from mixing.series import (
    Basis,
    FloatArray,
    Seed,
    Verdict,
    as_series,
    check_failure_prob,
    check_units,
    resample_means,
    resampling_block_length,
    round_up,
    standardised,
)
from tails import Envelope, TailFit, estimate_tail

N_DEVIATIONS = 120
MAX_GRID_SPAN = 300.0  # The grid stops at this many typical errors, however loose a bound is.
SIGNIFICANCE = 0.01
MIN_BLOCKS = 10  # With fewer, the resampled tail is too short to support a bound.
DEPENDENT = "The series is dependent, and Bernstein's inequality needs independence."


@dataclass(frozen=True, eq=False)
class BoundCurve:
    """One inequality on the grid of a `MeanAssessment`.

    If it does not apply, ``radius`` is inf and ``reason`` says why. ``probabilities`` then holds
    what its formula would claim, which is no bound, or ones where it cannot be evaluated.
    """

    label: str
    applies: bool
    reason: str
    basis: Basis
    radius: float
    probabilities: FloatArray
    bound: TailBound

    def __repr__(self) -> str:
        return f"{self.label}: {self.reason or round_up(self.radius)}"


@dataclass(frozen=True, eq=False)
class MeanAssessment:
    """Bounds on the error of a series' mean, in its own units.

    Attributes
    ----------
    verdict, reason
        Whether the best bound stays above the resampled tail.
    curves : mapping
        A `BoundCurve` for each of "bernstein", "blocking", "merlevede" and "explicit", the best.
    deviations, resampled : ndarray
        The grid, and the share of block-bootstrap errors beyond each of its points.
    resampled_radius : float
        The bootstrap's quantile at ``failure_prob``, at which every radius is taken. It is rescaled
        to the standard error of `mean_interval`, and remains an estimate and not a bound.
    block_length, n_draws : int
        Those of the bootstrap.
    tail, dependence, variance, block_variance
        What the bounds were given. A variance is None where the data cannot estimate it.
    """

    verdict: Verdict
    reason: str
    curves: Mapping[str, BoundCurve]
    deviations: FloatArray
    resampled: FloatArray
    resampled_radius: float
    failure_prob: float
    block_length: int
    n_draws: int
    n_obs: int
    tail: Envelope
    dependence: Dependence
    variance: float | None
    block_variance: float | None
    basis: Basis = Basis.ESTIMATED

    def __repr__(self) -> str:
        lines = map(str, self.curves.values())
        title = f"Error of the mean at failure probability {self.failure_prob:g} ({self.basis})"
        return "\n  ".join([title, f"block bootstrap: {self.resampled_radius:.3g}", *lines])


def assess(
    series: Any,
    *,
    tail: TailFit | Envelope | None = None,
    decay: DecayFit | Dependence | None = None,
    failure_prob: float = 0.05,
    n_draws: int = 2000,
    breaks: Sequence[int] = (),
    rng: Seed = None,
) -> MeanAssessment:
    """Evaluate the tail bounds for the mean of one series, and compare them with a bootstrap.

    Conditions (not checked): the series is stationary.

    Parameters
    ----------
    series : array of shape (n_obs,)
    tail, decay : optional
        Estimates already made, or an envelope and a decay model to assume. By default both are
        estimated here.
    failure_prob : float
    n_draws : int
    breaks : sequence of int
        The positions of the rows that follow a gap in time.
    rng : seed, optional

    Returns
    -------
    MeanAssessment

    Examples
    --------
    >>> from concentration import processes
    >>> found = assess(processes.gaussian_ar1(0.5).sample(2000, rng=0)[0], rng=0)
    >>> found.curves["bernstein"].applies, found.curves["explicit"].radius > found.resampled_radius
    (False, True)
    """
    values = as_series(series, min_obs=MIN_OBS)
    failure_prob, n_obs = check_failure_prob(failure_prob), len(values)
    check_units(values[:, None], ["0"], "series")
    tail = estimate_tail(values, breaks=breaks) if tail is None else tail
    decay = fit_decay(estimate_beta(values, breaks=breaks)) if decay is None else decay
    envelope = tail.envelope if isinstance(tail, TailFit) else tail
    dependence = decay.model if isinstance(decay, DecayFit) else decay
    check_model(envelope, dependence, n_obs)
    variances = usable_variances(values, envelope, dependence, breaks)
    lightest = _lightest_envelope(tail)
    bounds = {
        "bernstein": bernstein_bound(lightest, n_obs),
        "blocking": textbook_bound(lightest, dependence, n_obs),
        "merlevede": merlevede_bound(envelope, dependence, n_obs, **variances),
        "explicit": mean_bound(envelope, dependence, n_obs, **variances),
    }

    length = resampling_block_length(values)
    draws = resample_means(values, length, n_draws=n_draws, breaks=breaks, rng=rng)
    errors = np.sort(np.abs(draws))
    resampled_radius = _widened_quantile(values, errors, failure_prob)
    radii = [bound.radius(failure_prob / 10) for bound in bounds.values()]
    deviations = _grid(values, errors, radii)
    independent = (decay.best_fit if isinstance(decay, DecayFit) else decay).beta(1) == 0
    refusals = {} if independent else {"bernstein": DEPENDENT}
    curves = {
        name: _curve(bound, deviations, failure_prob, refusals.get(name, ""))
        for name, bound in bounds.items()
    }
    verdict, reason = _judge(curves["explicit"], errors, resampled_radius, n_obs, length)
    return MeanAssessment(
        verdict=verdict,
        reason=reason,
        curves=curves,
        deviations=deviations,
        resampled=1 - np.searchsorted(errors, deviations, side="right") / len(errors),
        resampled_radius=resampled_radius,
        failure_prob=failure_prob,
        block_length=length,
        n_draws=len(errors),
        n_obs=n_obs,
        tail=envelope,
        dependence=dependence,
        **variances,
    )


def _lightest_envelope(tail: TailFit | Envelope) -> Envelope:
    """A fit's tightest envelope may have a lower exponent than Bernstein's inequality takes."""
    if not isinstance(tail, TailFit):
        return tail
    if tail.verdict is Verdict.VIOLATED:
        return tail.envelope
    return min(tail.envelope, tail.subweibull, key=orlicz_scale)


def _widened_quantile(values: FloatArray, errors: FloatArray, failure_prob: float) -> float:
    """Rescale the bootstrap's quantile to the standard error and the t law of `mean_interval`."""
    if not errors.any():
        return 0.0
    found, side = mean_variance(standardised(values)), failure_prob / 2
    ratio = math.sqrt(min(found.variance, 1.0) * values.var() / np.mean(errors**2))
    widening = ratio * special.stdtrit(found.degrees, side) / special.ndtri(side)
    return float(np.quantile(errors, 1 - failure_prob) * widening)


def _grid(values: FloatArray, errors: FloatArray, radii: list[float]) -> FloatArray:
    # Block sums can all be 0, as when a series repeats with the block's period.
    typical = float(errors.mean()) + float(values.std()) / len(values)
    widest = max([errors[-1], typical, *(radius for radius in radii if math.isfinite(radius))])
    return np.geomspace(typical / 10, min(1.2 * widest, MAX_GRID_SPAN * typical), N_DEVIATIONS)


def _curve(
    bound: TailBound, deviations: FloatArray, failure_prob: float, refusal: str
) -> BoundCurve:
    choice = bound.explain(failure_prob)
    reason = refusal or choice.reason
    label = "best explicit bound" if bound.method in ("best", "none") else bound.method
    radius = math.inf if reason else choice.radius
    probabilities = bound.probability(deviations)
    return BoundCurve(label, not reason, reason, Basis.ESTIMATED, radius, probabilities, bound)


def _judge(
    best: BoundCurve, errors: FloatArray, radius: float, n_obs: int, block_length: int
) -> tuple[Verdict, str]:
    if not best.applies:
        return Verdict.INCONCLUSIVE, best.reason
    if radius == 0:
        return Verdict.INCONCLUSIVE, "The resampled means hardly vary, so they test nothing."
    result = verify_draws(best.bound, errors, n_obs, SIGNIFICANCE)
    if result.verdict is Verdict.SUPPORTED and n_obs < MIN_BLOCKS * block_length:
        few = f"The series holds only {n_obs // block_length} blocks"
        return Verdict.INCONCLUSIVE, f"{few}, so the bootstrap understates the error of its mean."
    if result.verdict is not Verdict.SUPPORTED:
        finding = result.reason[0].lower() + result.reason[1:]
        return result.verdict, f"Against the block bootstrap, {finding}"
    ratio = f"{round_up(best.radius / radius, 2)} times its radius"
    return result.verdict, f"The best bound lies above the resampled tail, at {ratio}."
