"""Check the errors of the best linear predictor: are they unpredictable, and how heavy?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import special

from lasso.columns import column_dots, reciprocal
from lasso.errors.blocks import NoBoundError, require_rows
from lasso.theory.observed import tuning
from lasso.theory.observed.design import Design
from lasso.theory.observed.predictability import MAX_LAG, PredictabilityTests, Signal
from lasso.theory.observed.product_model import memory
from mixing import estimate_beta, fit_decay
from mixing.series import Basis, FloatArray, Verdict
from tails import Envelope, TailFit, estimate_tail, heaviest

FALSE_ALARMS = 0.05
"""The chance that independent errors fail the check, over all four tests and all responses."""
_MOST_POOLED = 2**18
_ROUNDING = 1e-20  # A residual variance below this share of the response's is rounding error.


@dataclass(frozen=True)
class ResidualTest:
    """Whether ``source`` ("past" or "predictors") tells the errors' ``moment`` ("mean" or "scale").

    ``p_value`` allows for all four tests and all responses. ``response`` is the most predictable.
    """

    moment: str
    source: str
    p_value: float
    response: str
    verdict: Verdict
    reason: str


@dataclass(frozen=True, eq=False)
class ResidualCheck:
    """What the residuals say of the errors W.

    Attributes
    ----------
    verdict : Verdict
        On the errors being unpredictable. Inconclusive if there are too few rows to tell; there
        are then no tests, and the other fields are None or inf.
    tests : tuple of ResidualTest
    more_lags : bool
        Whether recent errors tell the next ones, so that more lags would help.
    beta, memory, slowest : float, float, str
        For the most predictable response, ``slowest``: the estimate of β(1) of its errors, and the
        lag by which a cautious model of β is below 0.01.
    tail : tails.TailFit
        Of the errors in standard deviations: pooled over the responses, or those of ``heaviest``
        if that one has too many extremes to agree with the pool.
    kurtosis : float
        The mean fourth power of the errors in standard deviations; 3 for normal ones.
    envelope : tails.Envelope
        Serves every response's errors, in standard deviations.
    spreads : array of shape (n_targets,)
        Upper estimates of those standard deviations.
    """

    verdict: Verdict
    reason: str
    tests: tuple[ResidualTest, ...] = ()
    more_lags: bool = False
    beta: float = math.inf
    memory: float = math.inf
    slowest: str | None = None
    tail: TailFit | None = None
    heaviest: str | None = None
    kurtosis: float = math.inf
    envelope: Envelope | None = None
    spreads: FloatArray | None = field(default=None, repr=False)
    basis: Basis = Basis.ESTIMATED

    @property
    def p_value(self) -> float:
        """That of the whole check."""
        return min((test.p_value for test in self.tests), default=1.0)

    def __repr__(self) -> str:
        return f"ResidualCheck({self.verdict}: {self.reason})"


@dataclass(frozen=True, eq=False)
class Residuals:
    """Stand-ins for W, from least squares on every column or else on the fit's support.

    ``standardised`` has columns of variance 1, or 0. ``variances`` allow for the ``n_fitted``
    degrees of freedom used. Unless ``is_complete``, they may hold signal that the fit missed.
    """

    standardised: FloatArray
    variances: FloatArray
    n_fitted: int
    is_complete: bool

    @classmethod
    def of(cls, design: Design, coef: FloatArray) -> "Residuals":
        """Raise `NoBoundError` if too few rows are left over, or there is no noise."""
        regression, (n_obs, n_features) = design.regression, design.regression.features.shape
        rank = n_obs if design.is_wide else design.rank
        n_active = np.maximum(np.count_nonzero(coef, axis=0), 1)
        # The best s of p columns absorb up to about s·(1 + 2·log(p/s)) degrees of freedom.
        n_fitted = np.ceil(n_active * (1 + 2 * np.log(n_features / n_active)))
        is_complete = rank <= tuning.LEAST_SQUARES_SHARE * n_obs or rank <= n_fitted.max()
        if is_complete:
            n_fitted = np.full_like(n_fitted, rank)
        require_rows(n_obs, int(n_fitted.max()))
        refitted = design.least_squares if is_complete else regression.least_squares(coef != 0)
        residuals = regression.residuals(refitted)
        squares = column_dots(residuals, residuals)
        squares[squares < _ROUNDING * n_obs * regression.target_variances] = 0.0
        if not squares.any():
            raise NoBoundError("The predictors leave no error at all; give noisier data.")
        residuals *= reciprocal(np.sqrt(squares / n_obs))
        return cls(residuals, squares / (n_obs - 1 - n_fitted), int(n_fitted.max()), is_complete)

    def in_units(self) -> FloatArray:
        return self.standardised * np.sqrt(self.variances)

    @cached_property
    def kurtoses(self) -> FloatArray:
        return np.einsum("ij,ij,ij,ij->j", *[self.standardised] * 4) / len(self.standardised)

    @property
    def variance_errors(self) -> FloatArray:
        """The standard error of the logarithm of each variance."""
        degrees = len(self.standardised) - 1 - self.n_fitted
        return np.sqrt((np.maximum(self.kurtoses, 3.0) - 1) / degrees)


def check_residuals(
    design: Design, residuals: Residuals, n_lags: int, breaks: Sequence[int]
) -> ResidualCheck:
    """Run the four tests, and estimate the errors' β and tails."""
    values, labels = residuals.standardised, design.regression.target_labels
    fitted_share = (residuals.n_fitted + 1) / len(values)
    signals = PredictabilityTests(design, values, fitted_share).strongest(n_lags)
    tests = tuple(_judged(*key, signal, labels) for key, signal in signals.items())
    failed = [test for test in tests if test.verdict == Verdict.VIOLATED]
    reason = " ".join(test.reason for test in failed) or (
        "Neither the past nor the predictors tell the mean or the scale of the errors."
    )
    # Within the lags fitted, incomplete residuals may only hold what the fit left out.
    first_lag = 1 if residuals.is_complete else n_lags + 1
    lag = signals["mean", "past"].lag
    more_lags = tests[0].verdict == Verdict.VIOLATED and first_lag <= lag <= MAX_LAG
    noisy = residuals.variances > 0
    slowest = min(signals["mean", "past"], signals["scale", "past"], key=lambda one: one.p_value)
    target = slowest.target if noisy[slowest.target] else int(np.argmax(noisy))
    beta = estimate_beta(values[:, target], breaks=breaks)
    tail, odd_one, envelope = _tails(values if noisy.all() else values[:, noisy])
    # Pooled, since a column whose variance comes out too low has a low kurtosis as well.
    variance_error = math.sqrt(np.mean(residuals.variance_errors[noisy] ** 2))
    return ResidualCheck(
        verdict=Verdict.VIOLATED if failed else Verdict.SUPPORTED,
        reason=reason + " More lags would help." * more_lags,
        tests=tests,
        more_lags=more_lags,
        beta=float(beta.beta[0]),
        memory=memory(fit_decay(beta).model),
        slowest=labels[target],
        tail=tail,
        heaviest=None if odd_one is None else labels[np.flatnonzero(noisy)[odd_one]],
        kurtosis=float(residuals.kurtoses[noisy].mean()),
        envelope=envelope,
        spreads=np.sqrt(residuals.variances * (1 + variance_error)),
    )


def _judged(moment: str, source: str, signal: Signal, labels: Sequence[str]) -> ResidualTest:
    response = labels[signal.target]
    if signal.p_value >= FALSE_ALARMS:
        reason = f"There is no sign that the {moment} of the errors follows from the {source}."
        return ResidualTest(moment, source, signal.p_value, response, Verdict.SUPPORTED, reason)
    reason = {
        ("mean", "past"): f"The error of {response} can be predicted from {signal.source}, up to "
        f"lag {signal.lag}.",
        ("mean", "predictors"): f"The error of {response} depends on {signal.source} in a way "
        "that no linear fit can follow.",
        ("scale", "past"): f"Large errors come in clusters, most clearly in {response}.",
        ("scale", "predictors"): f"The size of the error of {response} depends on {signal.source}.",
    }[moment, source]
    return ResidualTest(moment, source, signal.p_value, response, Verdict.VIOLATED, reason)


def _tails(values: FloatArray) -> tuple[TailFit, int | None, Envelope]:
    """Fit the pool of all columns, and also the column with most extremes if it has too many."""
    n_obs, sizes = len(values), np.abs(values, dtype=np.float32)
    # A long table is cut to a stretch about its largest value, which can only look heavier.
    length = max(_MOST_POOLED // values.shape[1], 1)
    start = max(min(int(np.argmax(sizes.max(axis=1))) - length // 2, n_obs - length), 0)
    # Row by row, so that responses that are extreme together count as one cluster.
    pooled = estimate_tail(values[start : start + length].ravel())
    shares = np.array([1 / math.sqrt(n_obs), 1 / n_obs])
    levels = np.quantile(sizes, 1 - shares)
    counts = np.array([np.sum(sizes > level, axis=0) for level in levels])
    p_values = special.bdtrc(counts - 1, n_obs, shares[:, None])
    if p_values.min() * p_values.size >= FALSE_ALARMS:
        return pooled, None, pooled.envelope
    column = int(np.argmin(p_values.min(axis=0)))
    own = estimate_tail(values[:, column])
    return own, column, heaviest(pooled.envelope, own.envelope)
