"""Choose how D is bounded by concentration, from the check of the errors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from lasso.errors.blocks import NoBoundError
from lasso.theory.observed import tuning
from lasso.theory.observed.any_fit import Estimate
from lasso.theory.observed.design import Design
from lasso.theory.observed.deviation import EstimatedDeviation, by_martingale, by_mixing
from lasso.theory.observed.product_model import fit_product_model
from lasso.theory.observed.residuals import ResidualCheck, Residuals, check_residuals
from mixing import Dependence
from mixing.series import Verdict, round_down, round_up
from tails import Envelope

_REFUTATION = 0.001  # What a caller states of the errors stands unless it fails at this level.


@dataclass(frozen=True)
class Stated:
    """What the caller of `assess` says of the data."""

    noise: Envelope | None
    noise_variance: float | None
    envelopes: Sequence[Envelope]
    decay_models: Sequence[Dependence]
    breaks: Sequence[int]
    stationary: bool


def check_and_concentrate(
    estimate: Estimate, stated: Stated, n_lags: int, failure_prob: float, n_jobs: int
) -> tuple[ResidualCheck, EstimatedDeviation]:
    """Check the errors, and bound D as that check allows."""
    design = estimate.design
    try:
        residuals = Residuals.of(design, estimate.coef)
        check = check_residuals(design, residuals, n_lags, stated.breaks)
    except NoBoundError as error:
        residuals, check = None, ResidualCheck(Verdict.INCONCLUSIVE, str(error))
    return check, _concentrate(design, residuals, check, stated, failure_prob, n_jobs)


def _concentrate(
    design: Design,
    residuals: Residuals | None,
    check: ResidualCheck,
    stated: Stated,
    failure_prob: float,
    n_jobs: int,
) -> EstimatedDeviation:
    """Take the martingale route where the errors allow it, and the mixing route where not."""
    if not stated.stationary:
        reason = "Concentration bounds need stationarity, and some series has a break."
        return EstimatedDeviation("none", failure_prob, reason, "stationarity")
    if objection := _objection(design, residuals, stated):
        return EstimatedDeviation("none", failure_prob, objection, "noise")
    ones = np.ones(design.regression.n_targets)
    refuted = residuals is not None and residuals.is_complete and check.p_value < _REFUTATION
    if stated.noise is not None and stated.noise_variance is not None and not refuted:
        return by_martingale(design, stated.noise, stated.noise_variance, ones, failure_prob)
    if residuals is None or check.envelope is None or check.spreads is None:
        return EstimatedDeviation("none", failure_prob, check.reason)
    if check.envelope.index <= 2:
        reason = "The errors' tails may be too heavy for a variance, so no D follows from them."
        return EstimatedDeviation("none", failure_prob, reason, "tails")
    if check.verdict == Verdict.SUPPORTED:
        spreads = np.minimum(check.spreads, math.sqrt(stated.noise_variance or math.inf))
        return by_martingale(design, check.envelope, 1.0, spreads, failure_prob)
    known = stated.envelopes, stated.decay_models, stated.breaks
    try:
        model = fit_product_model(design.regression, residuals.in_units(), *known, n_jobs)
    except NoBoundError as error:
        return EstimatedDeviation("none", failure_prob, str(error))
    return by_mixing(design, model, failure_prob)


def _objection(design: Design, residuals: Residuals | None, stated: Stated) -> str:
    """Say so if the residuals are clearly larger than the caller's variance or envelope allows."""
    if residuals is None or not residuals.is_complete or stated.noise_variance is None:
        return ""
    n_obs, n_targets = residuals.standardised.shape
    margin = -special.ndtri(_REFUTATION / n_targets) * residuals.variance_errors
    least = residuals.variances * np.exp(-margin)
    name = design.regression.target_labels[int(np.argmax(least))]
    if least.max() > stated.noise_variance:
        return (
            f"The errors of {name} have a variance of at least {round_down(least.max())}, and what "
            f"was stated of the noise allows only {round_up(stated.noise_variance)}."
        )
    if stated.noise is None:
        return ""
    level = float(stated.noise.quantile(_REFUTATION / (n_obs * n_targets)))
    largest = float(np.max(np.abs(residuals.in_units())))
    if largest > tuning.ENVELOPE_MARGIN * level:
        return (
            f"One error is about {largest:.3g} in size, and the stated envelope of the noise "
            f"allows only {round_up(level)}."
        )
    return ""
