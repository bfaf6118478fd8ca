"""The chain from estimates to an error bound, judged one link at a time."""

import math
from dataclasses import dataclass

from lasso.theory.eigenvalue import RestrictedEigenvalue
from lasso.theory.observed.bound import FitBound
from lasso.theory.observed.deviation import EstimatedDeviation
from lasso.theory.observed.product_model import SMALL_BETA, memory
from mixing.series import Basis, Verdict, round_down, round_up


@dataclass(frozen=True)
class Link:
    """One step of the chain. ``quantity`` says what ``value`` is; it is inf if there is none."""

    name: str
    verdict: Verdict
    value: float
    quantity: str
    basis: Basis
    reason: str

    def __repr__(self) -> str:
        return f"Link({self.name}: {self.verdict}. {self.reason})"


class _NoLink(Link):
    def __bool__(self) -> bool:
        return False


NO_FAILURE: Link = _NoLink(
    "none", Verdict.SUPPORTED, math.inf, "", Basis.ESTIMATED, "All links hold."
)
"""Stands for the first failure of a chain that has none. It is false, and can still be printed."""


def estimates_link(estimated: EstimatedDeviation) -> Link:
    """Do the estimated β and tails allow means of products to concentrate at all?"""
    model, verdict, lag, reason = estimated.model, Verdict.INCONCLUSIVE, math.inf, estimated.reason
    if estimated.route == "martingale":
        verdict, lag = Verdict.SUPPORTED, 1
        reason = "The errors have a variance and cannot be predicted, so no mixing is needed."
    elif model is not None:
        lag = memory(model.dependence)
        index = max(product.tail.index for product in model.products.values())
        subject = f"the {len(model.screened)} worst products of a predictor and a residual"
        if math.isinf(lag):
            verdict = Verdict.worst(verdict, model.decay_verdict)
            reason = (
                f"β cannot be seen to decay in {', or in '.join(model.undecayed[:2])}; difference "
                "the persistent series, add lags or use more rows."
            )
        elif index <= 2:
            reason = (
                f"The tails of {subject} may be too heavy for a variance (index "
                f"{round_down(index, 2)}); leave out the extreme rows or series."
            )
        else:
            verdict = Verdict.SUPPORTED
            tail = (
                "subweibull" if math.isinf(index) else f"polynomial (index {round_down(index, 2)})"
            )
            reason = f"For {subject}, tails are {tail} and β is below {SMALL_BETA} by lag {lag:g}."
    quantity = f"lag at which β falls below {SMALL_BETA}"
    return Link("estimates", verdict, lag, quantity, estimated.basis, reason)


def tail_link(estimated: EstimatedDeviation) -> Link:
    """Is the mean of one product known more closely than a single value is?"""
    radius, verdict = estimated.single, Verdict.INCONCLUSIVE
    claim = f"The mean of any one product is within {round_up(radius)} of its expectation"
    if math.isinf(radius):
        reason = "The estimates give no finite bound on the mean of a product."
    elif radius < estimated.spread:
        verdict = Verdict.SUPPORTED
        reason = f"{claim}, except with probability {estimated.failure_prob:g}."
    else:
        spread = round_down(estimated.spread)
        reason = f"{claim}, which is vacuous: single values vary by only {spread}."
    return Link("tail bound", verdict, radius, "radius of one mean", estimated.basis, reason)


def curvature_link(pair: RestrictedEigenvalue) -> Link:
    """Is the design curved in every nearly sparse direction?"""
    return Link("RE", pair.verdict, pair.margin, "α − 16kτ", pair.basis, pair.reason)


def deviation_link(estimated: EstimatedDeviation, resampled: float, signal: float) -> Link:
    """Does the largest covariance of a predictor and a response, ``signal``, stand out from D?"""
    deviation, verdict = estimated.deviation, Verdict.INCONCLUSIVE
    claim = f"Concentration gives D = {round_up(deviation)}"
    if resampled < math.inf:
        claim += f" against the bootstrap's {round_up(resampled)}"
    largest = f"the largest covariance of a predictor and a response, {round_down(signal)}"
    if math.isinf(deviation):
        reason = estimated.reason
    elif deviation >= signal:
        reason = f"{claim}, which is vacuous beside {largest}."
    else:
        verdict, reason = Verdict.SUPPORTED, f"{claim}, which is below {largest}."
    return Link("DB", verdict, deviation, "D", estimated.basis, reason)


def theorem_link(bound: FitBound) -> Link:
    """Is the prediction bound by concentration smaller than the fit itself?"""
    root, quantity = math.sqrt(bound.prediction), "root prediction error"
    return Link("master theorem", bound.verdict, root, quantity, bound.basis, bound.reason)
