"""The deviation bound ‖X'W/T‖_max ≤ D, by a multiplier bootstrap over blocks of time."""

import dataclasses
import functools
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lasso.columns import column_dots, reciprocal
from lasso.errors import tuning
from lasso.errors.blocks import Blocks, NoBoundError
from lasso.errors.least_squares import LeastSquares
from lasso.errors.memory import lost_to_centring
from lasso.errors.reporting import checked_coef
from lasso.fitting.regression import Regression
from mixing.series import (
    Basis,
    FloatArray,
    Progress,
    Seed,
    Verdict,
    check_failure_prob,
    round_up,
    seeded_map,
)

N_DRAWS = 999
MIN_EXCEEDANCES = 10  # A quantile with fewer draws beyond it gives way to the union bound.
ENTRIES_AT_ONCE = 512  # Keeps their draws in the processor's cache.


@dataclass(frozen=True)
class DeviationBound:
    """``‖X'W/T‖_max ≤ deviation``, except with probability about ``failure_prob``.

    The verdict is inconclusive, and ``deviation`` is ``inf``, if the sample is too short.
    Otherwise ``standard_errors`` has one for each entry of X'W/T, with ``degrees`` of freedom.
    """

    deviation: float
    failure_prob: float
    verdict: Verdict
    reason: str
    basis: Basis = Basis.ESTIMATED
    standard_errors: FloatArray | None = field(default=None, compare=False)
    degrees: float = 0.0

    def __repr__(self) -> str:
        return (
            f"DeviationBound(P(max |X'W/T| > {round_up(self.deviation)}) <= "
            f"{self.failure_prob:g}, {self.basis})"
        )


def deviation_bound(
    X: Any,
    Y: Any,
    coef: Any,
    *,
    failure_prob: float = 0.05,
    rng: Seed = None,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> DeviationBound:
    """Bound the largest entry of X'W/T, where W = Y − XΘ* is the best predictor's error.

    The residuals of ``coef`` stand in for W, scaled up for the coefficients fitted. Their
    products with X are summed over blocks of time, and the blocks get random multipliers.

    Conditions (not checked): the series are stationary, and ``coef`` is a sensible estimate of Θ*.

    Parameters
    ----------
    X, Y
        As in `fit`.
    coef : array of shape (n_features, n_targets)
    failure_prob, rng, n_jobs, progress

    Examples
    --------
    For one pair of independent standard normal series the answer is a little over 2/√T:

    >>> x, y = np.random.default_rng(0).standard_normal((2, 10_000))
    >>> 0.02 < deviation_bound(x, y, [0.0], rng=0).deviation < 0.03
    True
    """
    failure_prob = check_failure_prob(failure_prob)
    regression = Regression.of(X, Y)
    coef = checked_coef(regression, coef)
    features, residuals = regression.features, regression.residuals(coef)
    n_obs, n_active = regression.n_obs, np.count_nonzero(coef, axis=0)
    try:
        blocks = _blocks(regression, residuals, int(n_active.max()))
        shifts = np.abs(features.T @ lost_to_centring(regression.targets, residuals)) / n_obs
    except NoBoundError as error:
        return DeviationBound(math.inf, failure_prob, Verdict.INCONCLUSIVE, str(error))
    residuals /= np.sqrt(n_obs * (n_obs - n_active - 1))
    errors = blocks.standard_errors(features, residuals)
    tail_prob = tuning.NOMINAL_SHARE * failure_prob

    n_beyond = math.floor(tail_prob * (N_DRAWS + 1))
    if n_beyond < MIN_EXCEEDANCES or not errors.any():
        deviation = errors.max() * blocks.quantile(tail_prob / (2 * errors.size))
    else:
        rng = np.random.default_rng(rng)
        work = functools.partial(_maxima, blocks, features, _multipliers(blocks, rng))
        relative = errors / errors.max()
        groups = [(residuals[:, group], relative[:, group]) for group in blocks.groups(*coef.shape)]
        # A tall design is quicker to go through here than to send to the workers.
        n_jobs = n_jobs if len(groups) > 1 else 1
        maxima = seeded_map(work, groups, rng=rng, n_jobs=n_jobs, progress=progress)
        deviation = errors.max() * np.sort(np.max(maxima, axis=0))[-n_beyond]
    deviation += shifts.max()
    errors += shifts / 2  # So that two standard errors or more hold long memory's shift as well.
    reason = (
        f"Over {len(blocks)} blocks of about {blocks.length} rows, no predictor's sample "
        f"covariance with an error exceeds {round_up(deviation)}, except with probability "
        f"{failure_prob:g}."
    )
    found = float(deviation), failure_prob, Verdict.SUPPORTED, reason
    return DeviationBound(*found, standard_errors=errors, degrees=blocks.degrees)


def _blocks(regression: Regression, residuals: FloatArray, n_active: int) -> Blocks:
    """Suit the slowest predictor as well as the average one, since a maximum may rest on it."""
    features = regression.features
    units = reciprocal(column_dots(residuals, residuals) / len(residuals))
    pooled = Blocks.choose(features, residuals, n_active)
    if regression.n_features <= min(n_active / tuning.DENSE, regression.n_obs / 2):
        ols = LeastSquares.of(regression)
        if isinstance(ols, str):
            raise NoBoundError(ols)
        pooled = dataclasses.replace(pooled, hidden=max(pooled.hidden, ols.blocks.hidden))
    # The autocovariance at lag one of each predictor's scores.
    error_products = np.einsum("tj,tj,j->t", residuals[1:], residuals[:-1], units)
    lagged = np.einsum("ti,ti,t->i", features[1:], features[:-1], error_products)
    lagged -= pooled.squared_sums / len(residuals)
    column = np.argmax(lagged * reciprocal(regression.gram.diagonal()))
    slowest = Blocks.choose(features[:, [column]], residuals, 0)
    if len(slowest) >= len(pooled):
        return pooled
    return dataclasses.replace(slowest, hidden=max(pooled.hidden, slowest.edge_factor))


def _multipliers(blocks: Blocks, rng: np.random.Generator) -> FloatArray:
    """Draw multivariate Student multipliers, since the variances come from few blocks."""
    spread = np.sqrt(blocks.degrees / rng.chisquare(blocks.degrees, (N_DRAWS, 1)))
    return (rng.standard_normal((N_DRAWS, len(blocks))) * spread).astype(np.float32)


def _maxima(
    blocks: Blocks,
    features: FloatArray,
    multipliers: FloatArray,
    group: tuple[FloatArray, FloatArray],
    _: np.random.Generator,
) -> FloatArray:
    """Return each draw's largest entry over a group of responses."""
    residuals, errors = group
    sums = blocks.sums(features, residuals).transpose(1, 2, 0).reshape(len(blocks), -1)
    sums -= sums.mean(axis=0)
    sums *= errors.ravel() * reciprocal(np.linalg.norm(sums, axis=0))
    maxima = np.zeros(len(multipliers))
    for start in range(0, sums.shape[1], ENTRIES_AT_ONCE):
        draws = multipliers @ sums[:, start : start + ENTRIES_AT_ONCE].astype(np.float32)
        maxima = np.maximum(maxima, np.abs(draws, out=draws).max(axis=1))
    return maxima
