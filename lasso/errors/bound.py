"""The error of any estimate, from a confidence set for the best linear predictor."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lasso.errors import tuning
from lasso.errors.blocks import NoBoundError
from lasso.errors.box import Box
from lasso.errors.confidence import ball_bound, box_bound
from lasso.errors.debiased import Debiased
from lasso.errors.least_squares import LeastSquares
from lasso.errors.reporting import ResponseErrors, checked_coef, collinear_labels, judge
from lasso.errors.squared import SquaredErrors
from lasso.fitting.regression import Regression
from mixing.series import (
    Basis,
    FloatArray,
    Progress,
    Seed,
    Verdict,
    check_count,
    check_failure_prob,
    round_up,
)

TABLE_SPARSITIES = (1, 2, 3, 5, 10, 20)


@dataclass(frozen=True)
class SparsityRow:
    """The bounds if no response has more than ``sparsity`` nonzero coefficients."""

    sparsity: int
    frobenius: float
    prediction: float
    refuted: bool


@dataclass(frozen=True, eq=False)
class ErrorBound:
    """How far an estimate can be from the best linear predictor; ``inf`` where that is unknown.

    Attributes
    ----------
    frobenius, prediction : float
        Upper bounds on ‖Θ̂ − Θ*‖_F and on tr(Δ'ΓΔ), which is a squared quantity.
    lower, upper : arrays of shape (n_features, n_targets)
        Intervals that hold all the entries of Θ* at once.
    responses : ResponseErrors
    table : tuple of SparsityRow
        The bounds at other sparsities, from the same confidence set.
    sparsity : int or None
    min_sparsity : int
        Any smaller sparsity is refuted.
    frobenius_size, prediction_size : float
        ‖Θ̂‖_F and tr(Θ̂'ΓΘ̂).
    collinear : tuple of str
        Columns of X that are constant or collinear. Their intervals are infinite.
    verdict : Verdict
        Violated if ``sparsity`` is refuted; supported if the prediction bound is below the size
        of the estimate; otherwise inconclusive.
    reason : str
    failure_prob : float
    basis : Basis
    """

    frobenius: float
    prediction: float
    lower: FloatArray
    upper: FloatArray
    responses: ResponseErrors
    table: tuple[SparsityRow, ...]
    sparsity: int | None
    min_sparsity: int
    frobenius_size: float
    prediction_size: float
    collinear: tuple[str, ...]
    verdict: Verdict
    reason: str
    failure_prob: float
    basis: Basis = Basis.ESTIMATED

    def __repr__(self) -> str:
        return (
            f"ErrorBound(frobenius <= {round_up(self.frobenius)}, prediction <= "
            f"{round_up(self.prediction)}, sparsity={self.sparsity}, {self.verdict})"
        )


def error_bound(
    X: Any,
    Y: Any,
    coef: Any,
    *,
    sparsity: int | None = None,
    failure_prob: float = 0.05,
    rng: Seed = None,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> ErrorBound:
    """Bound the distance from any estimate to the best linear predictor Θ*.

    The bound is the distance from ``coef`` to the furthest point of a confidence set for Θ*. The
    set does not depend on ``coef``, which may therefore be chosen from the data in any way. With
    T > p, `fit_error` is tighter.

    The conditions are those of `estimate_error`, but for the number of rows.

    Parameters
    ----------
    X, Y
        As in `fit`.
    coef : array of shape (n_features, n_targets)
    sparsity : int, optional
        k, the most nonzero coefficients of one response in Θ*. It tightens the bounds, and is
        needed unless T is at least p + 13.
    failure_prob : float
        For each of the two bounds, and for the intervals.
    rng : seed, optional
        Accepted like that of the other bounds. This one draws nothing at random.
    n_jobs, progress
        For the approximate inverse of Γ, when p is near T or above it.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((500, 10))
    >>> y = X[:, 0] - X[:, 1] + rng.standard_normal(500)
    >>> error_bound(X, y, np.zeros(10), sparsity=1).verdict
    <Verdict.VIOLATED: 'violated'>
    """
    failure_prob = check_failure_prob(failure_prob)
    regression = Regression.of(X, Y)
    coef = checked_coef(regression, coef)
    if sparsity is not None:
        sparsity = min(check_count("sparsity", sparsity), regression.n_features)
    boxes = _Boxes(regression, sparsity, failure_prob, n_jobs, progress)
    ball = ball_bound(regression, coef, failure_prob)

    def at(k: int) -> tuple[SquaredErrors, Box | None, bool]:
        """Return the bounds at one sparsity, the intervals, and whether they refute it."""
        box = boxes.at(k)
        if isinstance(box, str):
            return SquaredErrors.unbounded(regression.n_targets, box), None, False
        if box.min_sparsity <= k:
            return box_bound(regression, box, coef, k).tightest(ball), box, False
        name = regression.target_labels[int(np.argmax(box.forced.sum(axis=0)))]
        reason = (
            f"A sparsity of {k} is refuted, since {box.min_sparsity} coefficients of response "
            f"{name!r} have intervals that exclude 0; state a larger one."
        )
        return SquaredErrors.unbounded(regression.n_targets, reason), boxes.plain, True

    sparsities = {k for k in TABLE_SPARSITIES if k <= regression.n_features} | {sparsity or 1}
    outcomes = {k: at(k) for k in sorted(sparsities)}
    table = [SparsityRow(k, e.frobenius, e.prediction, no) for k, (e, _, no) in outcomes.items()]
    upper, box, refuted = outcomes[sparsity] if sparsity else (ball, boxes.plain, False)
    verdict, reason = judge(regression, coef, upper)
    centre, half_width = (box.centre, box.half_width) if box else (np.zeros_like(coef), np.inf)
    least = boxes.plain.min_sparsity if boxes.plain else 0
    return ErrorBound(
        frobenius=upper.frobenius,
        prediction=upper.prediction,
        lower=centre - half_width,
        upper=centre + half_width,
        responses=ResponseErrors.of(regression, *upper.responses),
        table=tuple(table),
        sparsity=sparsity,
        min_sparsity=max([least, *(row.sparsity + 1 for row in table if row.refuted)]),
        frobenius_size=float(np.linalg.norm(coef)),
        prediction_size=float(regression.prediction_sizes(coef).sum()),
        collinear=collinear_labels(regression),
        verdict=Verdict.VIOLATED if refuted else verdict,
        reason=reason,
        failure_prob=failure_prob,
    )


class _Boxes:
    """The intervals that this sample allows: those of least squares, or the debiased ones."""

    def __init__(
        self,
        regression: Regression,
        sparsity: int | None,
        failure_prob: float,
        n_jobs: int,
        progress: Progress | None,
    ) -> None:
        ols, n_obs = LeastSquares.of(regression), regression.n_obs
        self.plain = self.debiased = None
        self.obstacle = ols if isinstance(ols, str) else ""
        if not isinstance(ols, str):
            self.plain = Box.from_least_squares(regression, ols, failure_prob)
        crowded = regression.n_features > min(
            tuning.CROWDED * n_obs, n_obs - 1 - tuning.MIN_SPARE_ROWS
        )
        if crowded and (self.plain is None or sparsity is not None):
            try:
                self.debiased = Debiased.of(regression, sparsity, failure_prob, n_jobs, progress)
            except NoBoundError as error:
                self.obstacle = str(error)

    def at(self, sparsity: int) -> Box | str:
        """Return the intervals at one sparsity, or the reason for there being none."""
        try:
            return self.debiased.at(sparsity) if self.debiased else self.plain or self.obstacle
        except NoBoundError as error:
            return self.plain or str(error)
