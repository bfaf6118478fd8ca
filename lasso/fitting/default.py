"""The default fit: own lags free, a scale for each response, and outliers clipped while fitting."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from lasso.columns import column_dots, reciprocal
from lasso.fitting import tuning
from lasso.fitting.criteria import EXACT_FIT, complexity, information_criterion
from lasso.fitting.design import LaggedSeries
from lasso.fitting.fits import LassoFit
from lasso.fitting.moments import Moments, lag_moments
from lasso.fitting.search import OVERSHOOT, PenaltyChoice, describe, search
from lasso.fitting.solver import PATH_TOLERANCE, solve_path
from mixing.series import FloatArray, Progress

FALSE_OUTLIER = 0.01  # The chance that Gaussian data show a value large enough to try clipping.


def fit_default(
    design: LaggedSeries, moments: Moments, progress: Progress | None = None
) -> PenaltyChoice:
    """Fit the Lasso to what least squares on own lags leaves, and add the two together.

    ``moments`` are those of ``design``. Own lags stay free in the second step, so without clipping
    the sum is the weighted Lasso of Y on X.
    """
    free, own_coef = _own_lag_fit(moments)
    rest = _residual_moments(moments, own_coef)
    weights = _weights(design, rest, free)

    def choose(data: Moments) -> PenaltyChoice:
        criterion = information_criterion(data, "default", weights)
        rise = tuning.RISE * (moments.n_targets + OVERSHOOT)
        return search(data, "default", criterion, progress, weights, rise)

    residuals = design.responses() - design.times(own_coef)
    residuals -= residuals.mean(axis=0)
    residuals[:, rest.target_variances == 0] = 0.0
    clip = _clipping_level(design, residuals, moments.n_features)
    if math.isfinite(clip):
        choice = choose(_clipped_moments(design, residuals, clip))
        # Outliers that follow the model are its best evidence, and clipping them would bend it.
        unclipped = solve_path(
            rest, [choice.penalty], weights=weights, start=choice.fit.coef, tolerance=PATH_TOLERANCE
        )
        coefs = choice.fit.coef, unclipped.coefs[0]
        fitted = np.hsplit(design.times(np.hstack(coefs)), 2)
        scores = [_laplace_score(rest, residuals - fitted[one], coefs[one]) for one in (0, 1)]
        clip = clip if scores[0] < scores[1] else math.inf
    if math.isinf(clip):
        choice = choose(rest)

    step = choice.fit
    fit = LassoFit.of(
        moments,
        own_coef + step.coef,
        penalty=step.penalty,
        residual=step.residual,
        converged=step.converged,
        weights=weights,
        clip=clip,
        limits=_limits(design, clip) if math.isfinite(clip) else None,
    )
    reason = (
        f"Own lags are unpenalised for {free.any(axis=0).sum():,} of {moments.n_targets:,} "
        "responses. The other penalties follow each response's noise, and grow with the lag. "
    )
    if math.isfinite(clip):
        reason += f"Values beyond {clip:.3g} standard deviations were clipped while fitting. "
    reason += choice.reason.replace(describe("default", step), describe("default", fit))
    # On unclipped data the second step leaves the free coefficients at 0 until others enter.
    counts = np.maximum(choice.n_nonzero, np.count_nonzero(own_coef))
    counts[choice.penalties == fit.penalty] = fit.n_nonzero
    return replace(choice, fit=fit, reason=reason, n_nonzero=counts)


def _own_lag_fit(moments: Moments) -> tuple[np.ndarray, FloatArray]:
    """Return the own lags that BIC prefers to the mean alone, and least squares on them."""
    own = moments.own_lags
    coef, counts = moments.least_squares(own), own.sum(axis=0)
    left = 1 - column_dots(coef, moments.cross) * reciprocal(moments.target_variances)
    bic = moments.n_obs * np.log(np.maximum(left, EXACT_FIT)) + complexity(moments, "bic", counts)
    helps = (bic < 0) & (tuning.ROWS_PER_FREE_LAG * counts <= moments.n_obs)
    return own & helps, coef * helps


def _residual_moments(moments: Moments, coef: FloatArray) -> Moments:
    """Return the moments of X and Y − XΘ, for Θ from least squares; an exact fit leaves 0."""
    variances = moments.target_variances - column_dots(coef, moments.cross)
    varies = variances > EXACT_FIT * moments.target_variances
    cross = moments.residual_cross(coef) * varies
    return replace(moments, cross=cross, target_variances=variances * varies)


def _weights(design: LaggedSeries, rest: Moments, free: np.ndarray) -> FloatArray:
    """Scale each penalty to the response's noise, and to the predictor's spread and age."""
    deviations = design.series_moments[1][design.feature_columns]
    weights = np.outer(rest.target_scales, deviations * rest.ages**tuning.LAG_DECAY).T
    weights[weights == 0] = 1.0  # A constant column or response gets no coefficient in any case.
    weights[free] = 0.0
    return weights


def _clipping_level(design: LaggedSeries, residuals: FloatArray, n_features: int) -> float:
    """Return the level in standard deviations, or inf if no value is too large to be Gaussian."""
    means, deviations = design.series_moments
    series = design.table[design.used]
    largest = max(
        np.max(np.abs(series - means).max(axis=0) * reciprocal(deviations)),
        np.max(np.abs(residuals).max(axis=0) * reciprocal(residuals.std(axis=0))),
    )
    level = max(tuning.LEAST_CLIP, (len(residuals) / math.log(n_features + 1)) ** 0.25)
    gaussian = -ndtri(FALSE_OUTLIER / (2 * (series.size + residuals.size)))
    return level if largest > max(level, gaussian) else math.inf


def _clipped_moments(design: LaggedSeries, residuals: FloatArray, level: float) -> Moments:
    means, deviations = design.series_moments
    table = np.clip(design.table, means - level * deviations, means + level * deviations)
    limits = level * residuals.std(axis=0)
    return lag_moments(replace(design, table=table), np.clip(residuals, -limits, limits))


def _limits(design: LaggedSeries, level: float) -> FloatArray:
    means, deviations = design.series_moments
    seen = np.abs(design.table[design.used] - means).max(axis=0)
    radius = tuning.EXTRAPOLATION * np.maximum(seen, level * deviations)
    return np.array([means - radius, means + radius])[:, design.feature_columns]


def _laplace_score(moments: Moments, errors: FloatArray, coef: FloatArray) -> float:
    """The criterion on the raw data with absolute errors, which a few rows cannot decide."""
    sizes = np.abs(errors - np.sort(errors, axis=0)[len(errors) // 2]).mean(axis=0)
    varies = moments.target_variances > 0
    sizes = np.maximum(sizes[varies] ** 2 / moments.target_variances[varies], EXACT_FIT)
    prices = complexity(moments, "default", np.count_nonzero(coef, axis=0))
    return float(moments.n_obs * np.log(sizes).sum() + prices.sum())
