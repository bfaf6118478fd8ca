"""The section of a check on stationarity, dependence and tails."""

from functools import partial

from mixing.series import round_down
from reports import figures
from reports.document import Cell, Figure, Folded, Gallery, Grid, Paragraph, Section
from reports.pages import cells
from reports.pages.answer import ASSUMPTIONS
from reports.pages.tables import Columns, Rows, by_columns, by_rows
from reports.pages.tail_bounds import tail_bounds_blocks
from reports.records.check import CheckRecord
from reports.records.series import SeriesPart, TailPart
from reports.wording import as_flags, counted, quoted

_N_DRAWN = 8  # Series with figures of their own; the record has the curves of all.
_N_PRINTED = 10


def assumptions_section(record: CheckRecord) -> Section:
    series = record.ranked_series()
    others = series[1:_N_DRAWN]
    return Section(
        ASSUMPTIONS,
        [
            Paragraph(
                "One path can show that dependence is there, but cannot prove that it dies out, "
                "and it says nothing of the tail past its own extremes. So every number here is "
                "estimated, and the envelopes that the bounds use lie above the best fit.",
                in_appendix=True,
            ),
            _verdicts(record),
            _overview(series),
            Gallery([*_series_figures(record, series[:1], 0), *_joint_figures(record)]),
            Paragraph(record.joint_mixing.reason if record.joint_mixing else ""),
            Folded(
                f"Dependence and tails of the next {counted(len(others), 'series')}",
                [Gallery(_series_figures(record, others, 1))],
            ),
            Folded("Test statistics", [_statistics(series)]),
            Folded("The estimated constants", [_mixing_table(series), _tail_table(series)]),
            Folded("The reason for each verdict", [_reasons(series)]),
            Folded("Tail bounds against the resampled tail", tail_bounds_blocks(record)),
        ],
    )


def _verdicts(record: CheckRecord) -> Grid:
    found, whole = record.findings, record.assumptions
    rows = [
        ["Stationary", whole.stationarity, as_flags(found.stationarity.reason) if found else ""],
        ["Mixing", whole.mixing, as_flags(found.mixing.reason) if found else ""],
        ["Light tails", whole.tail, as_flags(found.tail.reason) if found else ""],
    ]
    is_whole = found is None or len(found.series) == len(record.series)
    header = ["Assumption", "Verdict", "Finding" if is_whole else "In the series that the fit uses"]
    return by_rows("assumptions", "The verdicts on the whole table (estimated).", header, rows)


def _statistics(series: list[SeriesPart]) -> Grid:
    columns: Columns[SeriesPart] = {
        "Series": lambda one: one.name,
        "ADF": lambda one: one.stationarity.adf_statistic,
        "ADF p": lambda one: cells.p_value(one.stationarity.adf_pvalue),
        "KPSS": lambda one: one.stationarity.kpss_statistic,
        "Found": lambda one: one.stationarity.cause or "",
        "β(1)": lambda one: one.mixing.beta[0],
        "Memory": lambda one: cells.interval(one.mixing.memory_interval),
        "Moments": lambda one: cells.lower_if_known(one.tail.moments_at_least),
        "Tail γ2": lambda one: "" if one.is_heavy else cells.interval(one.tail.exponent_interval),
    }
    caption = (
        "Each series, targets and the most troubled first. The memory is the lag at which β falls "
        "below 0.05, and the moments a lower limit on how many are finite. Intervals are at 95%. A "
        "tail that is heavier than any subweibull has no γ2."
    )
    return by_columns(
        "statistics", caption, columns, series, sortable=True, appendix_rows=_N_PRINTED
    )


def _overview(series: list[SeriesPart]) -> Grid:
    rows: Rows = [
        [one.name, *one.verdicts, one.mixing.beta[0], one.mixing.kind, _exponent(one.tail)]
        for one in series
    ]
    header = ["Series", "Stationary", "Mixing", "Light tails", "β(1)", "Decay", "Tail γ2"]
    caption = (
        "Every series, targets and the most troubled first (estimated). "
        "β(1) runs from 0, independent, to 1; γ2 is 2 for "
        "a Gaussian tail, 1 for an exponential one, and less for a heavier one."
    )
    return by_rows("series", caption, header, rows, sortable=True)


def _exponent(tail: TailPart) -> Cell:
    if tail.exponent_at_cap:
        return Cell(f"at least {round_down(tail.exponent)}", tail.exponent)
    return cells.number(tail.exponent)


def _series_figures(record: CheckRecord, series: list[SeriesPart], start: int) -> list[Figure]:
    return [
        Figure(
            f"{key}-{position}",
            f"{quoted(one.name)}: {part.reason}",
            partial(plot, record, one.name),
        )
        for position, one in enumerate(series, start)
        for key, part, plot in [
            ("mixing", one.mixing, figures.plot_beta),
            ("tail", one.tail, figures.plot_tail),
        ]
    ]


def _joint_figures(record: CheckRecord) -> list[Figure]:
    caption = (
        "Each series by its estimated exponents. The theory covers the shaded cases; “none” marks "
        "a polynomial decay or tail, or no decay. An independent series stands at the right edge."
    )
    drawn = [Figure("landscape", caption, partial(figures.plot_landscape, record))]
    if record.joint_mixing:
        caption = "The theory needs the β of the joint process, which single series can hide."
        drawn.append(Figure("joint", caption, partial(figures.plot_joint_beta, record)))
    return drawn


def _mixing_table(series: list[SeriesPart]) -> Grid:
    columns: Columns[SeriesPart] = {
        "Series": lambda one: one.name,
        "β(1) at least": lambda one: cells.lower(one.mixing.lower[0]),
        "Rate c": lambda one: one.mixing.rate,
        "Interval for c": lambda one: cells.interval(one.mixing.rate_interval),
        "Exponent": lambda one: one.mixing.exponent,
        "Interval for exponent": lambda one: cells.interval(one.mixing.exponent_interval),
        "Envelope used": lambda one: one.mixing.model,
    }
    caption = "Dependence (estimated). The exponent is γ1, or the power of a polynomial decay."
    return by_columns("mixing", caption, columns, series, sortable=True)


def _tail_table(series: list[SeriesPart]) -> Grid:
    columns: Columns[SeriesPart] = {
        "Series": lambda one: one.name,
        "γ2": lambda one: _exponent(one.tail),
        "Interval for γ2": lambda one: cells.interval(one.tail.exponent_interval),
        "K at most": lambda one: cells.upper(one.tail.scale_upper),
        "Index": lambda one: one.tail.index if one.is_heavy else None,
        "Interval for index": lambda one: cells.interval(
            one.tail.index_interval if one.is_heavy else None
        ),
        "Volatility clusters": lambda one: one.tail.clustering.detected,
    }
    caption = (
        "Tails (estimated), over the observed range. A heavy tail has a polynomial index, below "
        "which its moments exist."
    )
    return by_columns("tails", caption, columns, series, sortable=True)


def _reasons(series: list[SeriesPart]) -> Grid:
    rows = [
        [one.name, as_flags(one.stationarity.reason), one.mixing.reason, _tail_reason(one.tail)]
        for one in series
    ]
    header = ["Series", "Stationary", "Mixing", "Light tails"]
    return by_rows("reasons", "Why each series has its verdicts.", header, rows, sortable=True)


def _tail_reason(tail: TailPart) -> str:
    if not tail.drivers:
        return tail.reason
    rows, verdict = ", ".join(tail.drivers), tail.verdict_without_drivers
    return f"{tail.reason} Without {rows} the verdict is {verdict}."
