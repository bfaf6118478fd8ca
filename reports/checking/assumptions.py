"""What do the data allow one to assume? Each series' estimates, and the verdicts on them all."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

import concentration
import mixing
import tails
from mixing.estimation.joint import MIN_JOINT_OBS
from mixing.series import FloatArray, Verdict, seeded_map
from reports.checking.run import Run
from reports.records.calculator import BoundPart
from reports.records.series import (
    Findings,
    JointBreakPart,
    MixingPart,
    SeriesPart,
    StationarityFinding,
    StationarityPart,
    Survival,
    TailBoundsPart,
    TailCurves,
    TailPart,
)
from reports.sample import Sample
from reports.sample.timeline import label_text

_N_ASSESSED = 4  # Series whose means get tail bounds: the mildest, and the worst few.
_N_LEVELS = 32  # Points at which an envelope is stored; enough for a smooth curve.
_NEAREST = 0.5  # Standard deviations from the mean at which the stored curves start.


@dataclass(frozen=True)
class Estimates:
    """``decay`` and ``tail`` are by series; the verdicts in ``findings`` are on the whole table."""

    series: list[SeriesPart]
    decay: dict[str, mixing.DecayFit]
    tail: dict[str, tails.TailFit]
    joint: mixing.JointBetaEstimate | None
    findings: Findings


def estimate_all(sample: Sample, run: Run) -> Estimates:
    names, index = list(sample.frame), sample.frame.index
    results = seeded_map(
        functools.partial(_estimate, breaks=sample.breaks),
        [sample.frame[name].to_numpy() for name in names],
        rng=run.seed,
        n_jobs=run.n_jobs,
        progress=run.stage("Estimating mixing and tails"),
    )
    betas, decays, tail_fits = zip(*results, strict=True)
    findings, decays, joint = _judge(names, decays, tail_fits, sample, run)
    series = [
        SeriesPart(
            name=name,
            transform=sample.transforms[name],
            stationarity=StationarityPart.of(found, break_at=_label(index, found.break_row)),
            mixing=_mixing_part(beta, decay),
            tail=_tail_part(tail, index),
        )
        for name, found, beta, decay, tail in zip(
            names, sample.stationarity, betas, decays, tail_fits, strict=True
        )
    ]
    decay_of, tail_of = (dict(zip(names, fits, strict=True)) for fits in (decays, tail_fits))
    return Estimates(series, decay_of, tail_of, joint, findings)


def findings_on(names: list[str], sample: Sample, estimates: Estimates, run: Run) -> Findings:
    """Judge some of the series together."""
    if len(names) == len(estimates.series):
        return estimates.findings
    decays = [estimates.decay[name] for name in names]
    return _judge(names, decays, [estimates.tail[name] for name in names], sample, run)[0]


def tail_bounds(sample: Sample, estimates: Estimates, run: Run) -> list[TailBoundsPart]:
    run.stage("Bounding the means")
    usable = [one for one in estimates.series if one.stationarity.verdict != Verdict.VIOLATED]
    ranked = [one.name for one in sorted(usable, key=lambda one: one.severity, reverse=True)]
    parts = []
    for name in dict.fromkeys(ranked[:1] + ranked[-1:] + ranked[1 : _N_ASSESSED - 1]):
        result = concentration.assess(
            sample.frame[name],
            tail=estimates.tail[name],
            decay=estimates.decay[name],
            breaks=sample.breaks,
            failure_prob=run.failure_prob,
            rng=run.seed,
        )
        bounds = [
            BoundPart.of(curve, name="best" if key == "explicit" else key)
            for key, curve in result.curves.items()
        ]
        parts.append(TailBoundsPart.of(result, series=name, bounds=bounds))
    return parts


def _estimate(
    values: FloatArray, rng: np.random.Generator, breaks: Sequence[int]
) -> tuple[mixing.BetaEstimate, mixing.DecayFit, tails.TailFit]:
    beta = mixing.estimate_beta(values, breaks=breaks, rng=rng)
    return beta, mixing.fit_decay(beta), tails.estimate_tail(values, breaks=breaks, rng=rng)


def _judge(
    names: list[str],
    decays: Sequence[mixing.DecayFit],
    tail_fits: Sequence[tails.TailFit],
    sample: Sample,
    run: Run,
) -> tuple[Findings, tuple[mixing.DecayFit, ...], mixing.JointBetaEstimate | None]:
    """Give the verdicts on these series together, their decays as judged, and the joint β."""
    stationarity, joint = sample.stationarity_of(names), None
    if len(names) > 1 and len(sample.frame) >= MIN_JOINT_OBS:
        run.stage("Looking for joint dependence")
        joint = mixing.estimate_joint_beta(sample.frame[names], breaks=sample.breaks, rng=run.seed)
    judged = mixing.judge_mixing(decays, names, joint=joint, stationarity=stationarity)
    found = stationarity.joint_break
    joint_break = found and JointBreakPart.of(found, at=_label(sample.frame.index, found.row))
    findings = Findings.of(
        series=names,
        stationarity=StationarityFinding.of(stationarity, joint_break=joint_break),
        mixing=judged,
        tail=tails.judge_tails(tail_fits, names),
    )
    return findings, judged.series, joint


def _mixing_part(estimate: mixing.BetaEstimate, decay: mixing.DecayFit) -> MixingPart:
    best_fit, envelope = decay.best_fit.beta(estimate.lags), decay.model.beta(estimate.lags)
    return MixingPart.of(
        decay, estimate, best_fit=best_fit, envelope=envelope, model=decay.model.claim
    )


def _tail_part(fit: tails.TailFit, index: Any) -> TailPart:
    found = fit.diagnostics
    levels = np.geomspace(_NEAREST, max(fit.claimed_level, *found.curve_levels), _N_LEVELS)
    return TailPart.of(
        fit,
        found,
        drivers=[_label(index, row) for row in found.drivers],
        observed=Survival.of(levels=found.curve_levels, survival=found.curve_survival),
        curves=TailCurves.of(
            levels=levels,
            envelope=fit.envelope.survival(levels),
            subweibull=fit.subweibull.survival(levels),
            polynomial=fit.polynomial.survival(levels),
        ),
    )


def _label(index: Any, row: int | None) -> str | None:
    return None if row is None else label_text(index[row])
