"""The master theorem's verdict on one fit: its best form, whether it is vacuous, and why."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lasso.fitting.fits import LassoFit
from lasso.theory.eigenvalue import RestrictedEigenvalue
from lasso.theory.master import Hypothesis, MasterBound, TheoremBound, master_bound
from lasso.theory.observed.any_fit import FEW_MISSED, Estimate, NormBounds, Scores
from mixing.series import Basis, Verdict, round_down, round_up

FAULTS = {
    "sparsity": "the data refute the sparsity",
    "stationarity": "some series has a break",
    "noise": "the residuals contradict what was stated of the noise",
    "tails": "the errors have heavy tails",
    "dependence": "the errors can be predicted",
    "volatility": "the size of the errors can be predicted",
    "curvature": "some predictors are too nearly collinear",
    "sample size": "there are too few rows for so many predictors",
    "signal": "the fit is empty",
}
"""The conditions that can be at fault, and what each means."""
_ABSURD_SHARE = 10  # A larger share of the variance is not worth putting in a sentence.


@dataclass(frozen=True)
class FitBound:
    """The master theorem's bounds for one fit; inf where it gives none.

    Attributes
    ----------
    frobenius, prediction : float
        Bounds on ‖Δ‖_F and on tr(Δ'ΓΔ), which is a squared quantity.
    share : float
        ``prediction`` over the total variance of the responses. It may exceed 1.
    method : {"no sparsity", "sparse", "l1 norm", "large penalty", "none"}
        The form of the theorem that gave ``prediction``.
    vacuous : bool
        Whether ``prediction`` is no smaller than the variance that the fit explains.
    faults : tuple of str
        If so, the conditions at fault, foremost first. They are keys of `FAULTS`.
    verdict : Verdict
        Supported unless it is vacuous; violated if the data refute the sparsity.
    sparsity : int
        The k assumed, which is p if none was given.
    curvature : float
        The least certified eigenvalue of the predictors' correlations over a response's support
        and any k more columns.
    published : TheoremBound
        The paper's form, which needs the plain Lasso, a given k and λ ≥ 4D.
    """

    frobenius: float
    prediction: float
    share: float
    method: str
    vacuous: bool
    faults: tuple[str, ...]
    verdict: Verdict
    reason: str
    sparsity: int
    curvature: float
    hypotheses: tuple[Hypothesis, ...]
    published: TheoremBound
    basis: Basis

    @property
    def fault(self) -> str:
        """The foremost condition at fault, or "" if the bound is not vacuous."""
        return self.faults[0] if self.faults else ""

    def __repr__(self) -> str:
        if math.isinf(self.prediction):
            return f"FitBound(no bound. {self.reason})"
        return (
            f"FitBound(frobenius <= {round_up(self.frobenius)}, prediction <= "
            f"{round_up(self.prediction)}, {'vacuous, ' * self.vacuous}{self.basis})"
        )


@dataclass(frozen=True, eq=False)
class Noise:
    """One method's bounds on g, or the ``reason`` for having none, and what may inflate them."""

    scores: Scores | None
    deviation: float
    basis: Basis
    reason: str
    suspects: tuple[str, ...]


class Theorem:
    """The theorem for one fit, at each of several sparsities and for any bounds on g.

    ``ideal`` is g as it would be for independent normal errors. It only serves to tell whether
    the errors or the design are to blame for a vacuous bound.
    """

    def __init__(
        self,
        fit: object,
        estimate: Estimate,
        pair: RestrictedEigenvalue,
        sparsities: Sequence[int],
        *,
        ideal: Scores,
        l1_norm: float | None,
        min_sparsity: int,
    ) -> None:
        self.fit, self.estimate, self.pair, self.ideal = fit, estimate, pair, ideal
        self.l1_norm, self.min_sparsity = l1_norm, min_sparsity
        design, support = estimate.design, estimate.coef != 0
        self.size = float(design.regression.prediction_sizes(estimate.coef).sum())
        self.curvatures = design.curvatures(support, sorted({*FEW_MISSED, *sparsities}))
        # The error has at most |Ŝ| + k nonzeros, so the RE pair is one more source of curvature.
        for units, values in self.curvatures:
            for count, found in values.items():
                from_pair = pair.curvature - pair.re_tolerance * (count + support.sum(axis=0))
                np.maximum(found, from_pair / (units.max() ** 2 or 1), out=found)

    def bound(self, noise: Noise, sparsity: int | None) -> FitBound:
        """Return the least bound that the theorem's forms give, and judge it."""
        design = self.estimate.design
        errors = NormBounds() if noise.scores is None else self._errors(noise.scores, sparsity)
        curvature = design.min_eigenvalue
        if sparsity is not None:
            curvature = float(self.curvatures[0].values[sparsity].min())
        faults: tuple[str, ...]
        if sparsity is not None and (least := self._least_sparsity(errors, sparsity)) > sparsity:
            errors, faults, verdict = NormBounds(), ("sparsity",), Verdict.VIOLATED
            reason = f"The data refute k = {sparsity}: k is at least {least}."
            published = _inapplicable("k is not refuted", reason, noise.basis, verdict)
        else:
            faults = self._faults(noise, errors, sparsity, curvature)
            verdict = Verdict.INCONCLUSIVE if faults else Verdict.SUPPORTED
            reason = self._reason(noise, errors, sparsity, faults)
            published = self._published(noise, sparsity)
        return FitBound(
            frobenius=errors.frobenius,
            prediction=errors.prediction,
            share=self.share(errors.prediction),
            method=errors.method,
            vacuous=bool(faults),
            faults=faults,
            verdict=verdict,
            reason=reason,
            sparsity=sparsity or design.regression.n_features,
            curvature=curvature,
            hypotheses=(_curvature_hypothesis(curvature, errors),),
            published=published,
            basis=noise.basis,
        )

    def _errors(self, scores: Scores, sparsity: int | None) -> NormBounds:
        best = scores.without_sparsity
        if self.l1_norm is not None:
            best = best.tightest(self.estimate.within_l1_norm(scores, self.l1_norm))
        if sparsity is None:
            return best
        for sharp in self._at_penalty(float(scores.largest.max()), sparsity, Basis.ESTIMATED):
            best = best.tightest(NormBounds(sharp.frobenius, sharp.prediction, "large penalty"))
        for curvatures in self.curvatures:
            best = best.tightest(self.estimate.within_sparsity(scores, sparsity, curvatures))
        return best

    def _at_penalty(self, deviation: float, sparsity: int, basis: Basis) -> list[MasterBound]:
        """Apply the theorem for the plain Lasso to each certified pair; nothing for another fit."""
        fit, pair = self.fit, self.pair
        if not (isinstance(fit, LassoFit) and fit.is_plain):
            return []
        # The optimality conditions are checked on these data, which need not be the fit's own.
        coef, gradient = self.estimate.coef, self.estimate.gradient
        nearest = np.where(coef == 0, gradient, np.sign(coef) * fit.penalty)
        residual = np.abs(gradient - nearest.clip(-fit.penalty / 2, fit.penalty / 2)).max()
        return [
            master_bound(
                curvature=curvature,
                re_tolerance=tolerance,
                deviation=deviation,
                sparsity=sparsity,
                penalty=fit.penalty,
                n_targets=coef.shape[1],
                solver_residual=residual,
                basis=basis,
            )
            for curvature, tolerance in {
                (pair.curvature, pair.re_tolerance): None,
                (pair.min_eigenvalue, 0.0): None,
            }
        ]

    def _published(self, noise: Noise, sparsity: int | None) -> TheoremBound:
        if sparsity is None:
            reason = "The published form needs the sparsity k, which is never guessed."
            return _inapplicable("k is given", reason, noise.basis)
        if forms := self._at_penalty(noise.deviation, sparsity, noise.basis):
            return min((form.published for form in forms), key=lambda bound: bound.frobenius)
        reason = "The published form is only for the Lasso with one penalty on every coefficient."
        return _inapplicable("the fit is the plain Lasso", reason, noise.basis)

    def _least_sparsity(self, errors: NormBounds, sparsity: int) -> int:
        """A k is also refuted if the fit is further from every k-sparse Θ* than its bound."""
        too_far = self.estimate.least_error(sparsity) > errors.frobenius * (1 + 1e-6)
        return max(self.min_sparsity, sparsity + too_far)

    def _faults(
        self, noise: Noise, errors: NormBounds, sparsity: int | None, curvature: float
    ) -> tuple[str, ...]:
        if errors.prediction < self.size:
            return ()
        if self.size == 0:
            return (*noise.suspects[: noise.scores is None], "signal")
        ideal = self._errors(self.ideal, sparsity).prediction
        is_flat = sparsity is not None and curvature == 0
        design = ("curvature",) * is_flat + ("sample size",)
        if ideal < self.size:
            return noise.suspects or design
        # Both are at fault. The errors come first if they more than double the bound.
        if errors.prediction > 2 * ideal or noise.scores is None:
            return noise.suspects + design
        return design + noise.suspects

    def share(self, prediction: float) -> float:
        """Divide by the total variance of the responses."""
        total = float(self.estimate.design.regression.target_variances.sum())
        return prediction / total if total else prediction and math.inf

    def _reason(
        self, noise: Noise, errors: NormBounds, sparsity: int | None, faults: tuple[str, ...]
    ) -> str:
        if noise.scores is None:
            return noise.reason
        if math.isinf(errors.prediction) and sparsity is None:
            return (
                "With so few rows for the predictors, a bound needs the sparsity k or the ℓ1 norm "
                "of the true coefficients."
            )
        if math.isinf(errors.prediction):
            return (
                f"No curvature can be certified for the fit's predictors and any {sparsity} more, "
                "as some are too nearly collinear; drop columns or add rows."
            )
        causes = ", and ".join(FAULTS[fault] for fault in faults[:2])
        if faults and self.share(errors.prediction) > _ABSURD_SHARE:
            return f"The bound is vacuous, at many times the whole variance: {causes}."
        assumed = {"no sparsity": "no sparsity assumed", "l1 norm": "the given ℓ1 norm"}
        claim = (
            f"With {assumed.get(errors.method, f'k = {sparsity}')}, the fit's prediction error is "
            f"at most {round_up(100 * self.share(errors.prediction))}% of the variance"
        )
        explained = f"the fit explains {round_down(100 * self.share(self.size))}%"
        if not faults:
            return f"{claim}; {explained}."
        return f"{claim}. That is vacuous, as {explained}: {causes}."


def _curvature_hypothesis(curvature: float, errors: NormBounds) -> Hypothesis:
    if curvature > 0:
        reason = f"κ > 0 holds: the curvature is {round_down(curvature)}."
        return Hypothesis("κ > 0", curvature, 0.0, Verdict.SUPPORTED, reason)
    spared = ", which the prediction bound does without" * (errors.prediction < math.inf)
    reason = f"κ > 0 is not certified{spared}."
    return Hypothesis("κ > 0", 0.0, 0.0, Verdict.INCONCLUSIVE, reason)


def _inapplicable(
    statement: str, reason: str, basis: Basis, verdict: Verdict = Verdict.INCONCLUSIVE
) -> TheoremBound:
    return TheoremBound(math.inf, math.inf, (Hypothesis(statement, 0, 1, verdict, reason),), basis)
