"""Bounds on g = X'W/T in three ways: by the bootstrap, by concentration, and for ideal errors."""

import math

import numpy as np
from scipy import special

from lasso.columns import column_dots, reciprocal
from lasso.errors.confidence import ball_bound
from lasso.errors.deviation import DeviationBound
from lasso.theory.observed.any_fit import Estimate, NormBounds, Scores
from lasso.theory.observed.bound import Noise
from lasso.theory.observed.deviation import EstimatedDeviation
from lasso.theory.observed.residuals import ResidualCheck
from mixing.series import Basis, FloatArray, Verdict

_HEAVY_KURTOSIS = 6.0  # That of the Laplace law.


def resampled_noise(
    estimate: Estimate, bootstrap: DeviationBound, suspects: tuple[str, ...]
) -> Noise:
    """Bound g by the bootstrap's standard errors, with δ/4 for each of three statements."""
    errors, design, scores = bootstrap.standard_errors, estimate.design, None
    if errors is not None:
        share, degrees = bootstrap.failure_prob / 4, bootstrap.degrees
        largest = -special.stdtrit(degrees, share / (2 * errors.size))
        n_effective = _effective_responses(
            estimate.residual_covariance, column_dots(errors, errors)
        )
        typical = math.sqrt(special.fdtri(n_effective, degrees, 1 - share))
        without = NormBounds()
        if not design.is_wide:
            ball = ball_bound(design.regression, estimate.coef, bootstrap.failure_prob)
            if ball.prediction < math.inf:
                without = NormBounds(ball.frobenius, ball.prediction, "no sparsity")
        scores = Scores(largest * errors, typical * errors, without)
    return Noise(scores, bootstrap.deviation, bootstrap.basis, bootstrap.reason, suspects)


def concentrated_noise(estimate: Estimate, found: EstimatedDeviation, resampled: Noise) -> Noise:
    """Bound g by concentration. If that rests on estimates, it may not undercut the bootstrap.

    It could do so only where the errors' check has missed some dependence, such as long memory.
    """
    scores = None
    if found.entries is not None and found.deviation < 1e100:  # Beyond, its square may overflow.
        without = estimate.within_norm(found.norm) if found.norm < math.inf else NormBounds()
        typical = found.entries if found.typical is None else found.typical
        scores = Scores(found.entries, typical, without, found.reserve)
        if found.basis == Basis.ESTIMATED and resampled.scores is not None:
            scores = scores.at_least(resampled.scores)
    blamed = (found.fault,) if found.fault else resampled.suspects
    return Noise(scores, found.deviation, found.basis, found.reason, blamed)


def ideal_scores(estimate: Estimate, failure_prob: float) -> Scores:
    """Describe g as it would be, roughly, for independent normal errors of the same size."""
    design = estimate.design
    scales = np.sqrt(estimate.residual_covariance.diagonal() / design.regression.n_obs)
    errors, without = np.outer(design.spreads, scales), NormBounds()
    if not design.is_wide:
        without = estimate.within_norm(math.sqrt(design.rank) * float(np.linalg.norm(scales)))
    return Scores(-special.ndtri(failure_prob / (2 * errors.size)) * errors, errors, without)


def suspected_faults(check: ResidualCheck) -> tuple[str, ...]:
    """Name the ways in which the errors differ from independent normal ones."""
    failed = {test.moment for test in check.tests if test.verdict == Verdict.VIOLATED}
    found = {
        "tails": _HEAVY_KURTOSIS < check.kurtosis < math.inf,
        "dependence": "mean" in failed,
        "volatility": "scale" in failed,
    }
    return tuple(name for name, holds in found.items() if holds)


def _effective_responses(covariance: FloatArray, weights: FloatArray) -> float:
    """Satterthwaite's count of independent terms in a weighted sum of one square a response."""
    scales = np.sqrt(weights / (weights.max() or 1)) * reciprocal(np.sqrt(covariance.diagonal()))
    weighted = covariance * np.outer(scales, scales)
    return max(1.0, float(np.trace(weighted) ** 2 / (np.sum(weighted**2) or 1)))
