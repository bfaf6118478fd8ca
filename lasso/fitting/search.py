"""Walk down a path of penalties until a criterion has passed its minimum."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from lasso.columns import reciprocal
from lasso.fitting.criteria import Criterion, information_criterion
from lasso.fitting.fits import LassoFit
from lasso.fitting.moments import Moments
from lasso.fitting.solver import solve, solve_path
from mixing.series import FloatArray, IntArray, Progress

NAMES = {
    "ebic": "EBIC",
    "bic": "BIC",
    "cv": "Cross-validation",
    "theory": "The theory",
    "default": "The Hannan–Quinn criterion",
}
GRID_RATIO = 0.88  # The criteria are flat near their minima, so a finer grid gains nothing.
PIECE = 4  # Penalties solved at a time; few, since the last piece is the dearest and is wasted.
# The grid ends at this share of the noise level sd(x)·sd(y)/√T, where shrinkage is negligible.
SMALLEST_PENALTY = 0.01
SATURATION = 0.5  # A response with more coefficients than this share of T is fitting its noise.
# The search ends once the penalty is half the best one and the fit twice as large, with this many
# more coefficients a response.
OVERSHOOT = 5
SATURATED = "any smaller penalty would give a response more coefficients than half the rows"


@dataclass(frozen=True, eq=False)
class PenaltyChoice:
    """A chosen penalty, its fit, and the path that was searched.

    Attributes
    ----------
    fit : LassoFit
    method : str
        The method that decided, which is "ebic" where BIC ran towards a saturated fit.
    reason : str
        Says so if the fit is empty, or lies at an end of the path.
    penalties, n_nonzero : arrays
        The path, from the largest penalty down.
    criterion : array or None
        The value minimised at each penalty; None for the theory's penalty.
    """

    fit: LassoFit
    method: str
    reason: str
    penalties: FloatArray
    n_nonzero: IntArray
    criterion: FloatArray | None

    @property
    def is_saturating(self) -> bool:
        """Whether the search ended at its best fit because the next had too many coefficients."""
        return SATURATED in self.reason

    @property
    def penalty(self) -> float:
        return self.fit.penalty

    def __repr__(self) -> str:
        return f"PenaltyChoice({self.method}: {self.fit})"


def search_by_information(
    moments: Moments, method: str, progress: Progress | None = None
) -> PenaltyChoice:
    """Choose by "ebic", or by "bic" unless that runs towards a saturated fit."""
    choice = search(moments, method, information_criterion(moments, method), progress)
    if method == "ebic" or not choice.is_saturating:
        return choice
    choice = search_by_information(moments, "ebic", progress)
    return replace(choice, reason=f"BIC ran towards a saturated fit, so {choice.reason}")


def search(
    moments: Moments,
    method: str,
    criterion: Criterion,
    progress: Progress | None = None,
    weights: FloatArray | None = None,
    rise: float = math.inf,
) -> PenaltyChoice:
    """Return the best fit on the path that starts where no penalised coefficient has entered.

    The search also ends once the criterion lies ``rise`` above its least value.
    """
    grid = _grid(moments, weights)
    values: list[float] = []
    counts: list[int] = []
    best, best_coef = 0, None
    for index, (coef, count, value) in enumerate(_unsaturated(moments, grid, weights, criterion)):
        values.append(value)
        counts.append(count)
        if value < values[best]:
            best, best_coef = index, coef
        if progress is not None:
            progress(index + 1, len(grid))
        overfitted = 2 * counts[best] + OVERSHOOT * moments.n_targets
        if (grid[index] <= grid[best] / 2 and count >= overfitted) or value > values[best] + rise:
            break
    if progress is not None:
        progress(len(grid), len(grid))

    fit = solve(moments, grid[best], weights=weights, start=best_coef)
    reason = describe(method, fit)
    if best == len(values) - 1 < len(grid) - 1:
        reason += f"; {SATURATED}"
    elif 0 < best == len(grid) - 1:
        reason += "; it is the smallest worth trying, so the fit is least squares in effect"
    path = grid[: len(values)], np.array(counts), np.array(values)
    return PenaltyChoice(fit, method, reason + ".", *path)


def describe(method: str, fit: LassoFit) -> str:
    """Say which penalty was chosen, or given, and what it keeps."""
    kept = f"keeps {fit.n_nonzero:,} of {fit.coef.size:,} coefficients"
    outcome = kept if fit.n_nonzero else "leaves the fit empty"
    if method == "given":
        return f"The given penalty {outcome}"
    return f"{NAMES[method]} chose the penalty {fit.penalty:.3g}, which {outcome}"


def _grid(moments: Moments, weights: FloatArray | None) -> FloatArray:
    per_weight = 1.0 if weights is None else reciprocal(weights)
    largest = 2 * float(np.max(np.abs(moments.cross) * per_weight))
    sizes = np.outer(moments.feature_scales, moments.target_scales) * per_weight
    if largest == 0 or not sizes.any():
        return np.zeros(1)
    noise_level = sizes[sizes > 0].min() / math.sqrt(moments.n_obs)
    n_steps = math.log(min(SMALLEST_PENALTY * noise_level, largest) / largest, GRID_RATIO)
    return largest * GRID_RATIO ** np.arange(math.ceil(n_steps) + 1)


def _unsaturated(
    moments: Moments, grid: FloatArray, weights: FloatArray | None, criterion: Criterion
) -> Iterator[tuple[FloatArray, int, float]]:
    """Yield each fit, its size and its criterion, solving only as far as the caller reads."""
    start = None
    for first in range(0, len(grid), PIECE):
        path = solve_path(moments, grid[first : first + PIECE], weights=weights, start=start)
        sizes = path.totals()
        for index, value in enumerate(criterion(path)):
            if first + index > 0 and sizes[index].max() > SATURATION * moments.n_obs:
                return
            yield path.coefs[index], int(sizes[index].sum()), float(value)
        start = path.coefs[-1]
