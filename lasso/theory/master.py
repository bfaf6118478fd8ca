"""The master theorem: from RE, DB and a penalty to the Lasso's error. No probability enters."""

import math
from dataclasses import dataclass

from mixing.series import Basis, Verdict, check_count, check_nonnegative, round_down, round_up

PUBLISHED_PENALTY = 4
"""The published theorem asks for λ of at least this many times D."""
CONE = 16
"""At λ = 4D a column of the error has ‖Δ‖₁² ≤ CONE·k·‖Δ‖₂²."""
_PUBLISHED_CONE = 32


@dataclass(frozen=True)
class Hypothesis:
    """One inequality that a theorem asks for: ``value`` must reach ``required``."""

    statement: str
    value: float
    required: float
    verdict: Verdict
    reason: str

    @property
    def shortfall(self) -> float:
        """The factor by which ``value`` is too small; at most 1 if the hypothesis holds."""
        return self.required / self.value if 0 < self.value < math.inf else math.inf

    def __repr__(self) -> str:
        return f"Hypothesis({self.verdict}: {self.reason})"


@dataclass(frozen=True, repr=False)
class TheoremBound:
    """Bounds on ‖Δ‖_F and on tr(Δ'ΓΔ), which are infinite unless every hypothesis holds."""

    frobenius: float
    prediction: float
    hypotheses: tuple[Hypothesis, ...]
    basis: Basis

    @property
    def verdict(self) -> Verdict:
        """Whether the numbers given meet all the hypotheses."""
        return Verdict.worst(*(hypothesis.verdict for hypothesis in self.hypotheses))

    @property
    def reason(self) -> str:
        """Why each failed hypothesis fails or, if none does, why each holds."""
        return " ".join(each.reason for each in self.hypotheses if each.verdict == self.verdict)

    def __repr__(self) -> str:
        if self.verdict != Verdict.SUPPORTED:
            return f"{type(self).__name__}(no bound. {self.reason})"
        return (
            f"{type(self).__name__}(frobenius <= {round_up(self.frobenius)}, "
            f"prediction <= {round_up(self.prediction)}, {self.basis})"
        )


@dataclass(frozen=True, repr=False)
class MasterBound(TheoremBound):
    """The sharp theorem's bounds, with the paper's as ``published``."""

    published: TheoremBound
    penalty: float
    sparsity: int
    total_sparsity: int


def master_bound(
    *,
    curvature: float,
    re_tolerance: float,
    deviation: float,
    sparsity: int,
    penalty: float,
    n_targets: int = 1,
    total_sparsity: int | None = None,
    solver_residual: float = 0.0,
    basis: Basis = Basis.ASSUMED,
) -> MasterBound:
    """Bound the error Δ of the minimiser of (1/T)‖Y − XΘ‖²_F + λ‖vec Θ‖₁.

    Conditions (not checked): v'Γv ≥ α‖v‖₂² − τ‖v‖₁² for all v, and ‖X'W/T‖_∞ ≤ D.

    *Sharp.* With P = λ/2 + D and N = λ/2 − D, if λ > 2D and α > τk(λ/N)², then
    ``‖Δ‖_F <= P√s / (α − τk)`` and ``tr(Δ'ΓΔ) <= P²s / (α − τk)``.

    *Published* [1]_. If λ ≥ 4D and α ≥ 32sτ, then ``‖Δ‖_F <= 4λ√s / α`` and
    ``tr(Δ'ΓΔ) <= 32λ²s / α``. The paper prints ‖Δ'ΓΔ‖²_F for that trace, which is false.

    Parameters
    ----------
    curvature, re_tolerance, deviation, penalty : float
        α, τ, D and λ, none negative. D may be infinite, and then λ too.
    sparsity : int
        k, the most nonzero coefficients of one response.
    n_targets, total_sparsity : int
        s is ``total_sparsity`` if that is given, and k·``n_targets`` otherwise.
    solver_residual : float
        How far X'(Y − XΘ̂)/T is from its optimality conditions. It adds to D.
    basis : Basis
        The weakest basis of the inputs, which the result inherits.

    Returns
    -------
    MasterBound

    References
    ----------
    .. [1] K. C. Wong, Z. Li and A. Tewari (2020), Annals of Statistics 48(2), 1124-1142.

    Examples
    --------
    >>> given = dict(curvature=1, re_tolerance=0, deviation=0.05, sparsity=4)
    >>> bound = master_bound(**given, penalty=0.25)
    >>> bound
    MasterBound(frobenius <= 0.35, prediction <= 0.123, assumed)
    >>> bound.published
    TheoremBound(frobenius <= 2, prediction <= 8, assumed)
    >>> master_bound(**given, penalty=0.04)
    MasterBound(no bound. λ > 2D fails by a factor of 2.5: the penalty is 0.04 and must pass 0.1.)
    """
    curvature = check_nonnegative("curvature", curvature)
    tolerance = check_nonnegative("re_tolerance", re_tolerance)
    penalty = penalty if penalty == deviation == math.inf else check_nonnegative("penalty", penalty)
    noise = deviation if deviation == math.inf else check_nonnegative("deviation", deviation)
    noise += check_nonnegative("solver_residual", solver_residual)
    sparsity, total = check_sparsity(sparsity, n_targets, total_sparsity)

    hypotheses = [_compare("λ > 2D", "the penalty", penalty, 2 * noise)]
    if penalty > 2 * noise:
        cone = sparsity * (2 * penalty / (penalty - 2 * noise)) ** 2
        hypotheses += [
            _compare("α > τk(λ/(λ/2 − D))²", "the curvature", curvature, tolerance * cone)
        ]
    elif curvature <= 4 * sparsity * tolerance:  # Then no penalty would do either.
        hypotheses += [_compare("α > 4τk", "the curvature", curvature, 4 * sparsity * tolerance)]
    frobenius = prediction = math.inf
    if _all_hold(hypotheses):
        numerator = (penalty / 2 + noise) * math.sqrt(total)
        frobenius = numerator / (curvature - tolerance * sparsity)
        prediction = numerator * frobenius
    published = _published(curvature, tolerance, noise, total, penalty, basis)
    return MasterBound(
        frobenius, prediction, tuple(hypotheses), basis, published, penalty, sparsity, total
    )


def check_sparsity(sparsity: int, n_targets: int, total_sparsity: int | None) -> tuple[int, int]:
    """Return k and s. No response can have more nonzero coefficients than all together."""
    sparsity, n_targets = check_count("sparsity", sparsity), check_count("n_targets", n_targets)
    if total_sparsity is None:
        return sparsity, sparsity * n_targets
    total = check_count("total_sparsity", total_sparsity)
    return min(sparsity, total), total


def _published(
    curvature: float, tolerance: float, noise: float, total: int, penalty: float, basis: Basis
) -> TheoremBound:
    hypotheses = [
        _compare("λ ≥ 4D", "the penalty", penalty, PUBLISHED_PENALTY * noise),
        _compare("α ≥ 32sτ", "the curvature", curvature, _PUBLISHED_CONE * total * tolerance),
    ]
    if not _all_hold(hypotheses):
        return TheoremBound(math.inf, math.inf, tuple(hypotheses), basis)
    ratio = penalty / curvature
    return TheoremBound(
        4 * math.sqrt(total) * ratio, 32 * total * penalty * ratio, tuple(hypotheses), basis
    )


def _compare(statement: str, name: str, value: float, required: float) -> Hypothesis:
    """Judge ``statement``, whose own sign says if it is strict. Both sides at 0 never pass."""
    strict = ">" in statement
    holds = value > required or (0 < value == required < math.inf and not strict)
    if holds:
        reason = f"{statement} holds: {name} is {round_down(value)} against {round_up(required)}."
    elif required == math.inf:
        reason = f"{statement} fails: its right side has no finite bound."
    else:
        factor = f" by a factor of {required / value:.3g}" if value > 0 else ""
        goal = "pass" if strict or required == 0 else "reach"
        reason = (
            f"{statement} fails{factor}: {name} is {round_down(value)} and must {goal} "
            f"{round_up(required)}."
        )
    verdict = Verdict.SUPPORTED if holds else Verdict.VIOLATED
    return Hypothesis(statement, value, required, verdict, reason)


def _all_hold(hypotheses: list[Hypothesis]) -> bool:
    return all(hypothesis.verdict == Verdict.SUPPORTED for hypothesis in hypotheses)
