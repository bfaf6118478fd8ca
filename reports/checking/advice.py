"""What to do next. Options are tried on the data first, and offered only if they help."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import tails
from mixing.series import InputError, Verdict
from reports.checking.forecast import walk_forward
from reports.checking.run import Run
from reports.records.check import Advice, CheckRecord
from reports.records.series import SeriesPart
from reports.sample import Sample
from reports.sample.choose import as_list
from reports.wording import as_flags, counted, flags, listed, quoted

_LEAST_ROWS = 60  # A shorter stretch beside a break would answer nothing.
_LEAST_GAIN = 0.005  # Of the mean's squared error, for more lags to be worth a second run.
_MOST_TRIAL_CELLS = 2_000_000  # In the design of a trial with more lags, which must stay quick.


@dataclass(frozen=True)
class Trials:
    """The sample that was checked, and the means to choose it again under other options."""

    sample: Sample
    choose: Callable[..., Sample]
    run: Run

    def sample_with(self, **changes: Any) -> Sample | None:
        try:
            return self.choose(**changes)
        except InputError:
            return None


def advise(record: CheckRecord, trials: Trials) -> list[Advice]:
    """Return the advice, the most pressing first."""
    used = record.findings.series if record.findings else record.data.columns
    series = [one for one in record.ranked_series() if one.name in used]
    if record.lasso.withheld:
        return [_on_transform(trials), *_on_forecast(record)]
    return [
        *_on_fit(record),
        *_on_forecast(record),
        *_on_break(record, series, trials),
        *_on_outliers(record, series, trials),
        *_on_lags(record, trials),
        *_on_collinearity(record),
        *_on_assumptions(record),
    ]


def _advice(text: str, **keywords: Any) -> Advice:
    return Advice(text=as_flags(text), options=list(flags(keywords)))


def _on_transform(trials: Trials) -> Advice:
    trial = trials.sample_with(transform="auto")
    if trial is not None and not trial.overall_stationarity.withholding:
        return _advice("Treat only the series that are not stationary.", transform="auto")
    names = listed(trials.sample.overall_stationarity.withholding, 2)
    return _advice(f"No transform makes {names} stationary here; leave out or remodel.")


def _on_fit(record: CheckRecord) -> Iterator[Advice]:
    fit = record.lasso
    found, bound = fit.confidence_set, fit.error_bound
    if fit.converged is False:
        yield _advice("The solver stopped short; a larger `penalty=` converges sooner.")
    if found and found.verdict is Verdict.VIOLATED:
        yield _advice("The data refute the sparsity that was given.", sparsity=found.min_sparsity)
    elif found and bound.prediction is None and record.settings.sparsity is None:
        yield _advice("For the distance, use fewer series or lags, or give a known `sparsity=`.")


def _on_forecast(record: CheckRecord) -> Iterator[Advice]:
    own = record.forecast and record.forecast.against.get("own lags")
    if own and own.verdict is Verdict.VIOLATED:
        yield _advice("Each series' own lags forecast better than this fit; prefer them.")


def _on_break(record: CheckRecord, series: list[SeriesPart], trials: Trials) -> Iterator[Advice]:
    dates = Counter(one.stationarity.break_at for one in series if one.stationarity.break_at)
    joint = record.findings and record.findings.stationarity.joint_break
    if not dates and not joint:
        return
    date = joint.at if joint and not dates else dates.most_common(1)[0][0]
    n_before = len(trials.sample.overall_stationarity.at_fault)
    sides = [{side: _as_option(date)} for side in ("start", "end")]
    tried = [(trials.sample_with(**side), side) for side in sides]
    helpful = [
        (len(trial.frame), side)
        for trial, side in tried
        if trial is not None
        and len(trial.frame) >= _LEAST_ROWS
        and not trial.overall_stationarity.withholding
        and len(trial.overall_stationarity.at_fault) < n_before
    ]
    if helpful:
        _, side = max(helpful, key=lambda pair: pair[0])
        yield _advice("Compare with one side of the break.", **side)


def _on_outliers(record: CheckRecord, series: list[SeriesPart], trials: Trials) -> Iterator[Advice]:
    rows = Counter(row for one in series for row in one.tail.drivers)
    if not rows:
        return
    row, n_driven = rows.most_common(1)[0]
    driven = min(
        (one for one in series if row in one.tail.drivers),
        key=lambda one: one.tail.moments_at_least or 0,
    )
    excluded = sorted(map(_as_option, driven.tail.drivers), key=lambda row: (len(row), row))
    trial = trials.sample_with(exclude=[*as_list(record.options["exclude"]), *excluded])
    if trial is None or driven.name not in trial.frame or trial.overall_stationarity.withholding:
        return
    fit = tails.estimate_tail(trial.frame[driven.name], breaks=trial.breaks, rng=0)
    if fit.moments_at_least > (driven.tail.moments_at_least or 0):
        whose = quoted(driven.name) if n_driven == 1 else counted(n_driven, "series")
        text = f"The tail of {whose} hinges on {counted(len(excluded), 'row')}; compare."
        yield _advice(text, exclude=excluded)


def _on_lags(record: CheckRecord, trials: Trials) -> Iterator[Advice]:
    conditions, forecast = record.lasso.conditions, record.forecast
    if not (forecast and conditions and conditions.residuals and conditions.residuals.more_lags):
        return
    n_lags = max(1, 2 * trials.run.n_lags)
    if trials.run.model is not None or trials.sample.frame.size * n_lags > _MOST_TRIAL_CELLS:
        yield _advice("The past still predicts the fit's errors, so more lags may help.")
        return
    run = replace(trials.run, n_lags=n_lags, progress=None)
    try:
        gain = walk_forward(trials.choose(n_lags=n_lags), run).against["mean"].gain
    except InputError:
        return
    if gain > (forecast.against["mean"].gain or 0) + _LEAST_GAIN:
        yield _advice(
            "The past still predicts the errors; more lags forecast better.", n_lags=n_lags
        )


def _on_collinearity(record: CheckRecord) -> Iterator[Advice]:
    bound = record.lasso.error_bound
    if bound.collinear and bound.prediction is not None:
        yield _advice(f"Read no coefficient of {listed(bound.collinear, 2)}: they are collinear.")


def _on_assumptions(record: CheckRecord) -> Iterator[Advice]:
    if record.findings is None:
        return
    if (tail := record.findings.tail).verdict is Verdict.VIOLATED:
        yield _advice(f"Do not assume light tails for {listed(tail.at_fault, 2)}.")
    if (mixing := record.findings.mixing).verdict is Verdict.VIOLATED:
        yield _advice(f"Do not assume geometric mixing for {listed(mixing.at_fault, 2)}.")


def _as_option(row: str) -> str:
    """Spell a row's label as the options that choose rows take it."""
    return row.removeprefix("row ")
