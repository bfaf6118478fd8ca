"""The section of a check on the walk-forward forecasts."""

from functools import partial

from reports import figures
from reports.document import Cell, Figure, Folded, Gallery, Grid, Paragraph, Section
from reports.pages import cells
from reports.pages.answer import FORECAST, NOT_RECORDED
from reports.pages.tables import Rows, by_rows
from reports.records.check import CheckRecord
from reports.records.forecast import ForecastPart, RobustGainPart, Share
from reports.wording import counted, without_remedy


def forecast_section(record: CheckRecord) -> Section:
    found = record.forecast
    if found is None:
        return Section(FORECAST, [Paragraph(NOT_RECORDED)])
    level = cells.confidence(record)
    rows = "all earlier rows" if found.window is None else f"the last {found.window:,} rows"
    words = (
        f"The fit was made {counted(found.n_refits, 'time')}, on {rows}, and forecast "
        f"{counted(found.horizon, 'row')} ahead from {found.times[0]} to {found.times[-1]}. The "
        "benchmarks are the running mean, and least squares on each target's own lags."
    )
    caption = (
        "The squared error saved so far, as a share of the benchmark's total. A steady rise is a "
        "lasting gain, and a jump is one event."
    )
    draw = partial(figures.plot_cumulative_gain, record)
    return Section(
        FORECAST,
        [
            Paragraph(words, in_appendix=True),
            Paragraph(without_remedy(found.reason)),
            _pooled(found, level),
            Gallery([Figure("gain", caption, draw, (9.0, 2.5), in_appendix=True)]),
            Folded("Each target", [_by_target(found, level), _next(record, found, level)]),
            Paragraph(found.next_reason),
        ],
    )


def _pooled(found: ForecastPart, level: str) -> Grid:
    rows: Rows = [
        (cells.benchmark(name), *_share(gain), *_proven_share(gain.robust))
        for name, gain in found.against.items()
    ]
    caption = (
        f"The share of each benchmark's loss that the fit saves, over all targets, at {level}. The "
        "interval for squared error is a large-sample one. That for Huber's loss is a martingale "
        "bound on the expected gain over these rows, and needs no mixing, stationarity or moments."
    )
    header = ["Against", "Gain", "Lower", "Upper", "Huber gain", "Huber lower", "Huber upper"]
    return by_rows("forecast", caption, header, rows, appendix_rows=len(rows))


def _by_target(found: ForecastPart, level: str) -> Grid:
    rows: Rows = [
        (gains[0].name, *(cell for gain in gains for cell in _share(gain)))
        for gains in zip(*(gain.targets for gain in found.against.values()), strict=True)
    ]
    header = ["Target"]
    for name in found.against:
        header += [f"Gain on {name}", f"Lower, {name}", f"Upper, {name}"]
    caption = f"The gain in squared error for each target; each {level} interval holds alone."
    n_printed = len(rows) if 1 < len(rows) <= 8 else 0
    return by_rows("gains", caption, header, rows, sortable=True, appendix_rows=n_printed)


def _next(record: CheckRecord, found: ForecastPart, level: str) -> Grid:
    transforms = {one.name: one.transform for one in record.series}
    rows: Rows = []
    for one in found.next:
        forecast = cells.estimate_and_ends(*one.forecast_and_ends)
        after = transforms[one.name] if one.is_transformed else ""
        rows.append((one.name, *forecast, after, cells.gain(one.coverage), one.n_checked))
    caption = (
        f"The next forecast in the data's units, with a {level} interval from the earlier errors. "
        "The coverage is how often such intervals held in the walk-forward."
    )
    header = ["Target", "Forecast", "Lower", "Upper", "After", "Coverage", "Intervals checked"]
    return by_rows("next", caption, header, rows, sortable=True)


def _share(found: Share) -> list[Cell]:
    return [cells.gain(found.gain), *cells.ends(found.lower, found.upper)]


def _proven_share(found: RobustGainPart) -> list[Cell]:
    return [cells.gain(found.gain), *cells.ends(found.proven_lower, found.proven_upper)]
