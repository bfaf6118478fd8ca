"""How far is the fit from the best linear predictor? Fit the whole sample, and bound the error."""

from types import SimpleNamespace
from typing import Any

import numpy as np

import lasso
from lasso.theory.observed.bound import FAULTS
from mixing.series import Basis, FloatArray, Verdict
from reports.checking.assumptions import Estimates
from reports.checking.run import Run
from reports.records.fit import (
    CoefficientsPart,
    Conditions,
    ConfidenceSet,
    Distance,
    FitPart,
    FitTheorem,
    HeadlineBound,
    MasterPart,
    ResponsePart,
    TheoremPart,
    TheoryRowPart,
)
from reports.sample import Sample
from reports.wording import listed

_MOST_NAMED = 12  # In the sentence that withholds the bounds; the record marks them all.
_NULLS = SimpleNamespace(**dict.fromkeys(FitPart.__struct_fields__))  # For what a model lacks.


def fit_part(sample: Sample, estimates: Estimates, run: Run, truth: FloatArray | None) -> FitPart:
    """``truth`` is the best predictor of the standardised series, where it is known."""
    design = lasso.Regression.lagged(sample.frame, run.n_lags, **sample.design)
    choice = lasso.fit_model(
        design,
        model=run.model,
        penalty=run.penalty,
        scales=sample.scales,
        **run.keywords("Fitting"),
    )
    fit, nonstationary = choice.fit, sample.overall_stationarity.withholding
    if fit is None:
        bounds = _no_bounds("The model is not linear, so it has no coefficients to compare.")
    elif nonstationary:
        bounds = _no_bounds(
            "The bounds are withheld because a unit root, a trend or a fixed season is in "
            f"{listed(nonstationary, _MOST_NAMED)}; use --transform auto."
        )
    else:
        bounds = _bounds(design, fit, estimates, run)
    if fit is not None and truth is not None:
        bounds["true_error"] = lasso.true_errors(design, None, fit, truth)
    return FitPart.of(
        fit,
        _NULLS,
        **bounds,
        solver_residual=getattr(fit, "residual", None),
        fit_size=_size(design, fit),
        coefficients=_coefficients(fit),
        model=choice.name,
        penalty_method=choice.method,
        penalty_reason=choice.reason,
        path=choice.path,
        features=design.feature_labels,
        targets=design.target_labels,
        withheld=bool(nonstationary),
    )


def used_series(sample: Sample, fit: FitPart) -> list[str]:
    """Name the targets, and the series that have a nonzero coefficient at some lag."""
    if fit.n_nonzero is None:
        return list(sample.frame)
    labels = {fit.features[row] for row in fit.coefficients.feature}
    used = {*sample.targets, *labels, *(label.rpartition(".L")[0] for label in labels)}
    return [name for name in sample.frame if name in used]


def _size(design: lasso.Regression, fit: lasso.LinearFit | None) -> Distance:
    if fit is None:
        return Distance(frobenius=None, prediction=None)
    share = design.share_of_variance(fit.prediction_size)
    return Distance.of(frobenius=fit.frobenius_size, prediction=fit.prediction_size, share=share)


def _coefficients(fit: lasso.LinearFit | None) -> CoefficientsPart:
    if fit is None:
        return CoefficientsPart(feature=[], target=[], value=[])
    rows, columns = support = np.nonzero(fit.coef)
    weights = getattr(fit, "weights", None)
    weight = None if weights is None else weights[support]
    return CoefficientsPart.of(feature=rows, target=columns, value=fit.coef[support], weight=weight)


def _no_bounds(reason: str) -> dict[str, Any]:
    nothing: dict[str, Any] = {"frobenius": None, "prediction": None}
    nothing |= {"verdict": Verdict.INCONCLUSIVE, "reason": reason, "basis": Basis.ESTIMATED}
    published = TheoremPart(**nothing, hypotheses=[])
    return {
        "error_bound": HeadlineBound(**nothing, method="none", collinear=[], estimate=None),
        "responses": [],
        "master_bound": MasterPart(**nothing, hypotheses=[], published=published, table=[]),
    }


def _bounds(
    design: lasso.Regression, fit: lasso.LinearFit, estimates: Estimates, run: Run
) -> dict[str, Any]:
    found = lasso.fit_error(
        design, None, fit, sparsity=run.sparsity, **run.keywords("Bounding the fit's error")
    )
    region, support = found.confidence_set, np.nonzero(fit.coef)
    is_stationary = estimates.findings.stationarity.verdict != Verdict.VIOLATED
    theory = lasso.assess(
        design,
        None,
        fit,
        sparsity=run.sparsity,
        min_sparsity=region.min_sparsity,
        stationary=is_stationary,
        envelopes=[tail.envelope for tail in estimates.tail.values()],
        decay_models=[decay.model for decay in estimates.decay.values()],
        n_lags=run.n_lags,
        **run.keywords("Checking the theory's conditions"),
    )
    return {
        "error_bound": HeadlineBound.of(
            found,
            frobenius=found.frobenius_upper,
            prediction=found.prediction_upper,
            share=found.share_upper,
            estimate=found if found.method == "estimate" else None,
        ),
        "responses": ResponsePart.each(found.responses.labels, found.responses),
        "confidence_set": ConfidenceSet.of(
            region, lower=region.lower[support], upper=region.upper[support]
        ),
        "master_bound": _master_part(theory),
        "conditions": Conditions.of(
            theory,
            applies=is_stationary,
            bootstrap_deviation=theory.bootstrap,
            concentration_deviation=theory.concentration,
        ),
    }


def _master_part(theory: lasso.Assessment) -> MasterPart:
    table = [
        TheoryRowPart.of(row, row.bound, fault=FAULTS.get(row.bound.fault)) for row in theory.table
    ]
    certified = FitTheorem.of(theory.certified, fault=FAULTS.get(theory.certified.fault))
    fault = FAULTS.get(theory.master.fault)
    return MasterPart.of(theory.master, fault=fault, table=table, certified=certified)
