"""Does the fit forecast, and which series help to predict which?"""

import numpy as np

import lasso
from mixing.series import InputError
from reports.checking.run import Run
from reports.records.forecast import (
    ForecastPart,
    GainPart,
    LinksPart,
    NextForecast,
    TargetGain,
    TestsPart,
)
from reports.sample import Sample
from reports.sample.timeline import label_text

_MOST_POINTS = 400  # On a curve of the cumulative gain.


def walk_forward(sample: Sample, run: Run) -> lasso.Backtest:
    return lasso.backtest(
        sample.unscaled,
        run.n_lags,
        **sample.design,
        seasons=sample.seasons,
        ticks=sample.ticks,
        hindsight=sample.hindsight,
        model=run.model,
        penalty=run.penalty,
        horizon=run.horizon,
        window=run.window,
        **run.keywords("Forecasting"),
    )


def forecast_part(sample: Sample, run: Run) -> ForecastPart:
    found = walk_forward(sample, run)
    kept = np.unique(np.linspace(0, found.n_forecasts - 1, _MOST_POINTS).round().astype(int))
    against = {
        name: GainPart.of(
            gain,
            targets=TargetGain.each(gain.targets.index, gain.targets),
            cumulative=gain.cumulative.iloc[kept],
        )
        for name, gain in found.against.items()
    }
    times = map(label_text, found.forecasts.index[kept])
    return ForecastPart.of(
        found,
        times=times,
        against=against,
        next=_next_forecasts(found, sample),
        hindsight=sample.hindsight,
    )


def _next_forecasts(found: lasso.Backtest, sample: Sample) -> list[NextForecast]:
    if found.next is None:
        return []
    undone = [
        [sample.in_file_units(name, value, found.horizon) for value in values]
        for name, *values in found.next[["forecast", "lower", "upper"]].itertuples()
    ]
    return NextForecast.each(found.next.index, found.next, in_file_units=undone)


def links_part(sample: Sample, run: Run) -> LinksPart | None:
    if run.n_lags == 0 or sample.frame.shape[1] == 1:
        return None
    progress = run.stage("Testing the links")
    try:
        links = lasso.granger(
            sample.frame, run.n_lags, **sample.design, n_jobs=run.n_jobs, progress=progress
        )
    except InputError:  # The extra lags of a persistent series leave too few rows.
        return None
    table = links.table()
    tests = TestsPart.of(**{name: table[name].to_numpy() for name in TestsPart.__struct_fields__})
    return LinksPart.of(links, tests=tests)
