"""The whole job: from a raw file to the answers to the four questions."""

import functools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

import lasso
from mixing.series import Seed, check_count, check_failure_prob
from reports.checking.advice import Trials, advise
from reports.checking.assumptions import estimate_all, findings_on, tail_bounds
from reports.checking.data import data_part, open_table, overview_part
from reports.checking.fit import fit_part, used_series
from reports.checking.forecast import forecast_part, links_part
from reports.checking.run import Run, StageProgress
from reports.examples import best_predictor
from reports.records.check import Assumptions, CheckRecord
from reports.report import Report
from reports.sample import choose_sample
from reports.sample.choose import Names

_RECORDED = ("horizon", "window", "penalty", "sparsity", "failure_prob", "seed")


def check(
    data: Any = None,
    *,
    example: str | None = None,
    n_lags: int | None = None,
    model: Any = None,
    horizon: int = 1,
    window: int | None = None,
    target: Names = None,
    columns: Names = None,
    exog: Names = None,
    start: object = None,
    end: object = None,
    exclude: str | Sequence[str] = (),
    transform: str = "file",
    period: int | None = None,
    sparsity: int | None = None,
    penalty: float | str | None = None,
    failure_prob: float = 0.05,
    rng: Seed = 0,
    n_jobs: int = 1,
    progress: StageProgress | None = None,
    **reading: Any,
) -> Report:
    """Judge a fit: its forecasts, its distance from the best predictor, its links, its assumptions.

    Coefficients and errors are in standard deviations, and forecasts in the data's units.

    Parameters
    ----------
    data : path, "-", DataFrame, Series, array or list of lists
        Rows are time. "-" is standard input.
    example : {"macro", "var"}
        In place of ``data``: US macro data, or a simulated VAR whose truth is known.
    n_lags : int, optional
        1 by default, or the order of a fitted VAR that is given as ``model``.
    model : optional
        In place of the default fit: anything with ``fit`` and ``predict``, or statsmodels' VAR
        results. One that is not linear gets no bound on its distance.
    horizon, window
        Of the walk-forward; see `lasso.backtest`. The other answers are for one row ahead.
    target, columns, exog, start, end, exclude, transform, period
        The design and the sample; see `reports.sample.choose_sample`.
    sparsity : int, optional
        k, the most nonzero coefficients of one response. It is never guessed.
    penalty : float or {"ebic", "bic", "cv", "theory"}, optional
        In place of the default fit, the plain Lasso at this λ or by this rule.
    failure_prob : float
        δ, the chance that an error bound may fail.
    rng : seed
        The record keeps a whole-number seed, which is drawn from ``rng`` unless that is one.
    n_jobs : int
        Cores to use, or -1 for all. The numbers do not depend on it.
    progress : callable, optional
        Called with the name of a stage, its steps done, and its steps in all.
    **reading
        The keywords of `reports.reading.read`, such as ``sheet`` and ``time_column``.

    Returns
    -------
    Report

    Examples
    --------
    >>> record = check(example="macro").to_dict()
    >>> record["forecast"]["against"]["mean"]["gain"] > 0
    True
    """
    n_lags = lasso.model_lags(model, n_lags)
    run = Run(
        seed=_whole_seed(rng),
        failure_prob=check_failure_prob(failure_prob),
        sparsity=None if sparsity is None else check_count("sparsity", sparsity),
        n_lags=1 if n_lags is None else check_count("n_lags", n_lags, minimum=0),
        model=model,
        penalty=penalty,
        horizon=horizon,
        window=window,
        n_jobs=n_jobs,
        progress=progress,
    )
    choices: dict[str, Any] = {"n_lags": run.n_lags, "columns": columns, "exog": exog}
    choices |= {"start": start, "end": end, "exclude": exclude}
    choices |= {"transform": transform, "period": period}

    run.stage("Reading")
    table, source, argument = open_table(data, example, reading)
    choose = functools.partial(choose_sample, table, targets=target, **choices, n_jobs=n_jobs)
    sample = choose(progress=run.stage("Testing stationarity"))
    forecast = forecast_part(sample, run)
    estimates = estimate_all(sample, run)
    fit = fit_part(sample, estimates, run, truth=best_predictor(example, sample, run.n_lags))

    options = {"target": target, **choices, **reading}
    options |= {name: getattr(run, name) for name in _RECORDED}
    whole = estimates.findings
    record = CheckRecord.made_by(
        ["check", argument],
        options,
        data=data_part(table, sample, source),
        overview=overview_part(sample),
        forecast=forecast,
        lasso=fit,
        links=links_part(sample, run),
        assumptions=Assumptions(
            stationarity=whole.stationarity.verdict,
            mixing=whole.mixing.verdict,
            tail=whole.tail.verdict,
        ),
        findings=findings_on(used_series(sample, fit), sample, estimates, run),
        series=estimates.series,
        joint_mixing=estimates.joint,
        tail_bounds=tail_bounds(sample, estimates, run),
    )
    run.stage("Trying the advice")
    advice = advise(record, Trials(sample, choose, run))
    path = Path(data) if isinstance(data, str | os.PathLike) else None
    return Report(msgspec.structs.replace(record, advice=advice), source=path)


def _whole_seed(rng: Seed) -> int:
    if isinstance(rng, int | np.integer):
        return check_count("seed", rng, minimum=0)
    return int(np.random.default_rng(rng).integers(2**32))
