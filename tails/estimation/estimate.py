"""Estimate the tail of one dependent series."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special

from mixing.series import (
    FloatArray,
    InputError,
    Seed,
    Verdict,
    as_series,
    check_probability,
    stretch_ids,
)
from tails.envelopes.families import check_exponent
from tails.estimation.band import Band, confidence_band, empirical_band
from tails.estimation.dependence import (
    LEAST_OBS,
    Inflation,
    measure_inflation,
    shocks_and_clustering,
)
from tails.estimation.intervals import TailShape, read_few_values, read_shape
from tails.estimation.posterior import DECISIVE, compare_shapes
from tails.estimation.result import CLAIMED_RANK, TailDiagnostics, TailFit
from tails.estimation.verdict import find_drivers, judge

CURVE_POINTS = 40


def estimate_tail(
    series: Any,
    *,
    exponent: float | None = None,
    confidence: float = 0.95,
    rng: Seed = None,
    breaks: Sequence[int] = (),
) -> TailFit:
    """Estimate the subweibull exponent and constant of a series, or find that it has none.

    The envelope bounds P(|x − Ex| ≥ t) from above, with about the stated confidence, at every t
    out to a probability of 1/(10T). Conditions (not checked here): the series is stationary, and
    its tail does not change character just beyond the sample.

    Parameters
    ----------
    series : array_like of shape (n_obs,)
        At least 20 finite values, in time order.
    exponent : float, optional
        A γ2 to use in place of the estimate.
    confidence : float
        The level of the envelope, of ``scale_upper`` and of the intervals.
    rng : optional
        Accepted as by the other estimators. This one draws nothing.
    breaks : sequence of int
        Positions of the rows that follow a gap in time, for the test of volatility clustering.

    Returns
    -------
    TailFit

    Examples
    --------
    >>> draws = np.random.default_rng(0)
    >>> fit = estimate_tail(draws.laplace(size=5000))
    >>> print(fit.verdict, round(fit.exponent, 1))
    supported 1.0
    >>> fit = estimate_tail(draws.standard_t(3, size=5000))
    >>> print(fit.verdict, fit.finite_moments)
    violated 2
    """
    values = as_series(series, min_obs=LEAST_OBS)
    confidence = check_probability("confidence", confidence)
    if min(confidence, 1 - confidence) < 1e-13:
        raise InputError(f"`{confidence=}` is beyond what data support; keep 1e-12 from 0 and 1.")
    given = None if exponent is None else check_exponent(exponent)
    n_obs, centred = len(values), values - values.mean()
    unit = float(np.abs(centred).max())
    centred /= unit
    centred[np.abs(centred) < 1e-100] = 0.0  # The slope between such values would overflow.
    ordered, distances = np.sort(centred), np.sort(np.abs(centred))[::-1]
    inflation = measure_inflation(centred, distances)
    errors, clustering = shocks_and_clustering(centred, ordered, stretch_ids(n_obs, breaks))

    drivers: tuple[int, ...] = ()
    log_bayes_factor, verdict_without = 0.0, None
    if marginal := compare_shapes(ordered, inflation):
        shocks = None if errors is None else compare_shapes(np.sort(errors), Inflation())
        shape = read_shape(marginal, shocks, clustering, confidence)
        # Subweibull shocks cannot add up to a heavier tail, so both must look heavy.
        log_bayes_factor = min(each.log_bayes_factor for each in (marginal, shocks) if each)
        verdict, reason = judge(marginal, shocks, clustering, shape, given)
        if marginal.heavy_over_light > DECISIVE:
            drivers, verdict_without = find_drivers(centred, ordered, inflation)
    else:
        verdict, reason, shape = read_few_values(ordered, confidence)

    bands = _bands(distances, shape, inflation, confidence)
    typical, upper, heavy = (Band(unit * band.levels, band.probs) for band in bands)
    exponent = given or shape.exponent
    polynomial, stated = heavy.polynomial(1 / shape.xi.high), upper.subweibull(exponent)
    light = stated if given else upper.tightest_subweibull(exponent, 1 / n_obs)
    levels, shares = empirical_band(distances, CURVE_POINTS)
    curve = unit * levels[::-1], shares[::-1]
    return TailFit(
        moments_at_least=polynomial.index,
        exponent=exponent,
        exponent_interval=shape.exponent_interval,
        verdict=verdict,
        reason=reason,
        envelope=polynomial if verdict is Verdict.VIOLATED else light,
        scale=min(typical.subweibull(exponent).scale, stated.scale),
        scale_upper=stated.scale,
        index=1 / shape.xi.estimate,
        index_interval=(polynomial.index, 1 / shape.xi.low if shape.xi.low else math.inf),
        polynomial=polynomial,
        diagnostics=TailDiagnostics(log_bayes_factor, clustering, drivers, verdict_without, *curve),
        n_obs=n_obs,
        confidence=confidence,
    )


def _bands(
    distances: FloatArray, shape: TailShape, inflation: Inflation, confidence: float
) -> list[Band]:
    """Return the estimated tail, its upper bound, and that bound if the tail is heavy."""
    n_obs, level = len(distances), (1 + confidence) / 2
    sample = empirical_band(distances)
    body = sample.from_prob(shape.anchor / n_obs)
    # The few extremes are too erratic for confidence bounds, unless they are a law of their own.
    counted = sample if shape.is_mixture else body
    limits = confidence_band(counted, n_obs, inflation.cluster_size, level).with_points(*sample)
    # The mean is off by its sampling error, and by any extreme that the sample has yet to meet.
    error = special.ndtri(level) * math.sqrt(inflation.mean * (distances @ distances))
    limits = Band(limits.levels + (error + shape.rises[1] / 2) / n_obs, limits.probs)
    return [
        band.with_points(distances[shape.anchor - 1] + rise, CLAIMED_RANK / n_obs)
        for band, rise in zip((body, limits, limits), shape.rises, strict=True)
    ]
