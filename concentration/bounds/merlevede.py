"""The Merlevède–Peligrad–Rio form, with its two constants given, derived or calibrated.

The two-term form is Lemma 13 of Wong, Li and Tewari (2020). It builds on Theorem 1 of Merlevède,
Peligrad and Rio (2011), which has three terms.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from concentration.bounds.base import Choice, Inapplicable, TailBound, log_remainder
from concentration.bounds.bernstein import with_subweibull_shape
from concentration.bounds.mean import mean_bound
from concentration.bounds.setting import check_model
from mixing import Dependence, GeometricMixing
from mixing.series import Basis, FloatArray, InputError, as_series, check_positive, round_up
from tails import Bounded, Envelope, Subweibull

METHOD = "Merlevède–Peligrad–Rio"
MIN_EXPONENT = 0.02  # C2 is about (log T)^(2/γ2), which must stay in the float range.
MIN_OBS = 5
VARIANCE_REGIME = 0.05  # The failure probability at which the Gaussian term fixes C2.
DERIVED_DOWN_TO = 1e-12  # Derived constants hold out to the radius at this probability.
FAR_LAG = 2.0**40  # Past the start of any decay, yet exact in floating point.
N_DERIVED = 500  # Deviations at which the two curves are compared; each step is rounded up.


@dataclass(frozen=True, repr=False)
class MerlevedeConstants:
    """The constants C1 and C2, to which the lemma gives no values.

    Attributes
    ----------
    c1, c2 : float
    basis : Basis
        Assumed when given, estimated when calibrated, and that of the inputs when derived.
    max_deviation : float
        The end of the range in which they hold; past it the bound stays level.
    """

    c1: float
    c2: float
    basis: Basis = Basis.ASSUMED
    max_deviation: float = math.inf

    def __post_init__(self) -> None:
        check_positive("c1", self.c1)
        check_positive("c2", self.c2)
        object.__setattr__(self, "basis", Basis(self.basis))

    def checked_against(self, derived: "MerlevedeConstants") -> "MerlevedeConstants":
        """Return these with the basis of ``derived`` if they claim no more, and else as assumed."""
        is_weaker = self.c1 >= derived.c1 and self.c2 >= derived.c2
        is_covered = is_weaker and self.max_deviation <= derived.max_deviation
        return replace(self, basis=derived.basis if is_covered else Basis.ASSUMED)

    def __repr__(self) -> str:
        return f"MerlevedeConstants(C1={round_up(self.c1)}, C2={round_up(self.c2)}; {self.basis})"


@dataclass(frozen=True)
class _TwoTerms:
    """The two exponents of the inequality, before they are divided by the constants."""

    n_obs: float
    scale: float
    exponent: float

    def heavy(self, deviation: ArrayLike) -> FloatArray:
        return (np.divide(deviation, self.scale) * self.n_obs) ** self.exponent

    def gaussian(self, deviation: ArrayLike) -> FloatArray:
        return np.divide(deviation, self.scale) ** 2 * self.n_obs

    def cover(
        self, deviations: FloatArray, log_probs: FloatArray, anchor: float, basis: Basis
    ) -> MerlevedeConstants:
        """Take the C2 whose term is 0.05 at ``anchor``, then the least C1 that covers the rest."""
        c2 = float(self.gaussian(anchor)) / -math.log(VARIANCE_REGIME)
        with np.errstate(divide="ignore"):
            log_needed = log_remainder(log_probs, -self.gaussian(deviations) / c2)
        c1 = float(np.max(self.heavy(deviations) / (math.log(self.n_obs) - log_needed)))
        # Where the Gaussian term is enough by itself, any C1 will do.
        return MerlevedeConstants(max(c1, 1e-12), c2, basis, float(deviations[-1]))


@dataclass(frozen=True, repr=False, eq=False)
class MerlevedeBound(TailBound):
    """The inequality at one sample size, with the ``constants`` that it uses."""

    form: _TwoTerms
    constants: MerlevedeConstants

    def _log_terms(self, deviations: ArrayLike) -> tuple[FloatArray, FloatArray]:
        form, constants = self.form, self.constants
        within = np.minimum(deviations, constants.max_deviation)
        heavy = math.log(form.n_obs) - form.heavy(within) / constants.c1
        return heavy, -form.gaussian(within) / constants.c2

    def _log_probability(self, deviations: FloatArray) -> FloatArray:
        logs = np.maximum(np.logaddexp(*self._log_terms(deviations)), np.finfo(float).min)
        return np.where(deviations > self.form.scale / self.form.n_obs, logs, 0.0)

    def _choose(self, failure_prob: float) -> Choice:
        radius = self._search_radius(failure_prob)
        heavy, gaussian = self._log_terms(radius)
        terms = {"heavy tail": heavy, "concentration": gaussian}
        reason = "The constants do not reach so small a probability; use mean_bound."
        return self._choice(radius, failure_prob, terms, reason=reason)


def merlevede_bound(
    tail: Envelope,
    dependence: Dependence,
    n_obs: int,
    *,
    constants: MerlevedeConstants | None = None,
    variance: float | None = None,
    block_variance: float | None = None,
) -> TailBound:
    """Bound the mean of a geometrically mixing subweibull series by the published lemma.

    This is Wong, Li and Tewari's Lemma 13, which follows from Merlevède, Peligrad and Rio's
    inequality. With 1/γ = 1/γ1 + 1/γ2 > 1, T > 4 and t > K/T,
    ``P(|mean| > t) <= T exp(-(tT/K)^γ/C1) + exp(-t²T/(K² C2))``.

    Parameters
    ----------
    tail, dependence, n_obs, variance, block_variance
        As for `mean_bound`. If a hypothesis fails, the result does not apply and says which.
        A bounded envelope counts as γ2 = 2, and the exact β of a chain or an ARMA as γ1 = 1.
    constants : MerlevedeConstants, optional
        By default from `derive_merlevede_constants`, which alone uses the variances. Constants
        that were proven for another T or process count as assumed, unless they hold here too.

    Examples
    --------
    >>> model = Subweibull(2, 1), GeometricMixing(1), 10_000
    >>> given = merlevede_bound(*model, constants=MerlevedeConstants(c1=2, c2=9))
    >>> round(given.radius(0.05), 4)
    0.0519
    >>> merlevede_bound(Subweibull(2, 1), GeometricMixing(1, exponent=2), 10_000).applies
    False
    """
    check_model(tail, dependence, n_obs)
    basis = Basis.weakest(tail.basis, dependence.basis)
    try:
        form = _form(tail, dependence, n_obs)
    except InputError as failed_hypothesis:
        return Inapplicable(METHOD, basis, reason=str(failed_hypothesis))
    if constants is None or constants.basis is Basis.PROVEN:
        variances = {"variance": variance, "block_variance": block_variance}
        derived = derive_merlevede_constants(tail, dependence, n_obs, **variances)
        constants = derived if constants is None else constants.checked_against(derived)
    return MerlevedeBound(METHOD, Basis.weakest(basis, constants.basis), form, constants)


def derive_merlevede_constants(
    tail: Envelope,
    dependence: Dependence,
    n_obs: int,
    *,
    variance: float | None = None,
    block_variance: float | None = None,
) -> MerlevedeConstants:
    """Return constants that put the form above `mean_bound`, and so prove it, at this T.

    They hold out to the deviation at which `mean_bound` is 1e-12. C2 makes the Gaussian term meet
    `mean_bound` at probability 0.05, and C1 is then the least that covers the whole range.

    Examples
    --------
    >>> derive_merlevede_constants(Subweibull(2, 1), GeometricMixing(1), 10_000)
    MerlevedeConstants(C1=..., C2=...; assumed)
    """
    proven = mean_bound(tail, dependence, n_obs, variance=variance, block_variance=block_variance)
    form = _form(tail, dependence, n_obs)
    anchor, end = proven.radius(VARIANCE_REGIME), proven.radius(DERIVED_DOWN_TO)
    deviations = np.r_[0.0, np.geomspace(anchor / 10, end, N_DERIVED)]
    # Both curves fall, so covering each step's left value at its right end covers the step.
    return form.cover(deviations[1:], proven.log_probability(deviations[:-1]), anchor, proven.basis)


def calibrate_merlevede_constants(
    tail: Envelope, dependence: Dependence, n_obs: int, errors: ArrayLike
) -> MerlevedeConstants:
    """Return the constants that simulated or resampled errors of the mean call for.

    The rule is that of `derive_merlevede_constants`, with the observed tail in place of a proven
    one. One process can show that a pair is too small, never that it is large enough for all.

    Examples
    --------
    >>> errors = np.random.default_rng(0).normal(0, 0.01, size=5000)
    >>> calibrate_merlevede_constants(Subweibull(2, 1), GeometricMixing(1), 10_000, errors)
    MerlevedeConstants(C1=..., C2=1.2...; estimated)
    """
    form = _form(tail, dependence, check_model(tail, dependence, n_obs))
    sizes = np.sort(np.abs(as_series(errors, "errors", min_obs=round(1 / VARIANCE_REGIME))))
    log_probs = np.log(np.arange(len(sizes), 0, -1) / len(sizes))
    anchor = float(np.quantile(sizes, 1 - VARIANCE_REGIME)) or sizes[-1]
    return form.cover(sizes, log_probs, anchor, Basis.ESTIMATED)


def _form(tail: Envelope, dependence: Dependence, n_obs: int) -> _TwoTerms:
    """Check the lemma's hypotheses."""
    tail = Bounded(tail.limit).weakened(2) if tail.limit < math.inf else with_subweibull_shape(tail)
    if not isinstance(tail, Subweibull):
        raise InputError("This form needs a subweibull tail; mean_bound takes any envelope.")
    if tail.exponent < MIN_EXPONENT:
        raise InputError(f"The constants overflow for γ2 below {MIN_EXPONENT}; use mean_bound.")
    exponent = 1 / (1 / _mixing_exponent(dependence) + 1 / tail.exponent)
    if exponent >= 1:
        raise InputError(
            f"This form needs 1/γ1 + 1/γ2 above 1, and it is {1 / exponent:.3g}; "
            "state a smaller exponent, or use mean_bound."
        )
    if n_obs < MIN_OBS:
        raise InputError(f"This form needs at least {MIN_OBS} observations; got {n_obs=}.")
    scale = tail.weakened(tail.exponent).scale if tail.prefactor > 2 else tail.scale
    return _TwoTerms(float(n_obs), scale, exponent)


def _mixing_exponent(dependence: Dependence) -> float:
    """Return the stated γ1, or 1 for another model whose log β falls in proportion to the lag."""
    if isinstance(dependence, GeometricMixing):
        return dependence.exponent
    near, far = dependence.log_beta([FAR_LAG, 2 * FAR_LAG])
    if not far <= 1.99 * near < -1:
        raise InputError("This form needs a geometric decay model; mean_bound takes any decay.")
    return 1.0
