"""The first section of a check: the four questions, each with its answer, and what to do next."""

import shlex
from collections.abc import Iterator
from functools import partial

from mixing.series import Basis, Verdict, round_down
from reports import figures
from reports.document import Answer, Block, Bullets, Figure, Gallery, Line, Paragraph
from reports.pages import cells
from reports.records.check import Advice, CheckRecord
from reports.records.fit import FitTheorem
from reports.records.forecast import ForecastPart, GainPart
from reports.records.series import Findings, MixingFinding, TailFinding
from reports.wording import counted, listed, quoted

FORECAST = "Does the fit forecast?"
DISTANCE = "How far is it from the best linear predictor?"
LINKS = "Which links hold up?"
ASSUMPTIONS = "What can be assumed?"
NOT_RECORDED = "The release that saved this record did not ask."

_N_NAMES = 2
_BRIEF = 160  # Characters: two lines of a terminal.
_MOMENTS_FOR_VARIANCES = 4  # A squared error has a variance only if the series has these.


def answer_blocks(record: CheckRecord) -> list[Block]:
    return [
        *_overview(record),
        _forecast(record),
        _distance(record),
        _links(record),
        _assumptions(record),
        Bullets("What to do next", list(map(_step, record.advice or []))),
        Paragraph(_changes(record)),
    ]


def why_no_links(record: CheckRecord) -> str:
    if record.findings is None:
        return NOT_RECORDED
    return "A link needs two series, a lag, and enough rows to test it."


def _overview(record: CheckRecord) -> Iterator[Block]:
    if record.overview is not None:
        caption = "Each series' range over time, in standard deviations from its mean."
        height = min(3.6, 1.3 + 0.22 * len(record.series))
        draw = partial(figures.plot_series, record)
        yield Gallery([Figure("overview", caption, draw, (9.0, height), in_appendix=True)])


def _forecast(record: CheckRecord) -> Answer:
    found = record.forecast
    if found is None:
        return Answer(FORECAST, NOT_RECORDED)
    level = cells.confidence(record)
    lines = [
        Line(f"against {cells.benchmark(name)}", _gain(gain, level), gain.verdict)
        for name, gain in found.against.items()
    ]
    robust = found.against["mean"].robust
    low, high = robust.proven_lower, robust.proven_upper
    if low is not None and high is not None and low < high:
        span = cells.percent_range(low, high)
        if high > 1:  # An expected gain can exceed the loss that came about.
            span = f"at least {cells.percent(low, round_down)}"
        basis = "proven" if robust.basis is Basis.PROVEN else f"given {found.hindsight}"
        lines.append(Line("in a robust loss", f"{span} less than the mean's ({basis})"))
    ahead = f" {found.horizon} rows ahead" if found.horizon > 1 else ""
    source = "from earlier rows" if found.hindsight else "from the past alone"
    return Answer(
        FORECAST,
        f"{counted(found.n_forecasts, 'forecast')}{ahead}, each {source}",
        [*lines, *_next(found, level)],
    )


def _gain(found: GainPart, level: str) -> str:
    if found.gain is None:
        return "that benchmark makes no error"
    low, high = found.lower, found.upper
    if low == high == 0:
        return "the fit makes the same forecasts"
    if found.gain < 0:
        low, high = (None if end is None else -end for end in (high, low))
    size = f"{cells.percent(abs(found.gain))} {'less' if found.gain >= 0 else 'more'}"
    return f"{size} squared error ({level}: {cells.percent_range(low, high)})"


def _next(found: ForecastPart, level: str) -> Iterator[Line]:
    for one in found.next if len(found.next) <= _N_NAMES else []:
        value, low, high = one.forecast_and_ends
        name = quoted(one.name) + ", transformed," * one.is_transformed
        if value is not None:
            forecast, span = cells.with_interval(value, low, high)
            yield Line("next forecast", f"{name} {forecast} ({level}: {span})")


def _distance(record: CheckRecord) -> Answer:
    fit = record.lasso
    bound, master = fit.error_bound, fit.master_bound
    if fit.withheld:
        names = [one.name for one in record.ranked_series() if one.stationarity.withholds_bounds]
        text = f"{listed(names, 3)} {'is' if len(names) == 1 else 'are'} not stationary"
        return Answer(DISTANCE, "", [Line("withheld", text)])
    if fit.conditions is None:
        return Answer(DISTANCE, bound.reason)
    if bound.share is not None:
        text = f"at most {cells.share(bound.share).text} of the variance"
        if fit.fit_size.share is not None:
            text += f"; the fit explains {cells.percent(fit.fit_size.share)}"
    elif bound.prediction is not None:
        text = f"at most {cells.upper(cells.root(bound.prediction)).text} in root prediction error"
    else:
        text = bound.reason
    assumed = record.settings.sparsity
    lines = [Line("from the data", text)]
    given = f", if k is at most {assumed}" if assumed else ", with no sparsity assumed"
    lines.append(Line("master theorem", _theorem(master, given)))
    if master.certified is not None and not master.certified.vacuous:
        lines.append(
            Line("by concentration", _theorem(master.certified, ", from the errors' tails"))
        )
    if fit.true_error is not None and fit.true_error.share is not None:
        known = f"{cells.percent(fit.true_error.share)}, known because the data are simulated"
        lines.append(Line("the true error", known))
    return Answer(DISTANCE, "", lines)


def _theorem(found: FitTheorem, if_useful: str) -> str:
    if found.vacuous is None:
        return found.reason
    cause = f", as {found.fault}" if found.fault else ""
    if found.share is None:
        return f"no bound{cause}"
    most = f"at most {cells.share(found.share).text}"
    return f"{most}: vacuous{cause}" if found.vacuous else most + if_useful


def _links(record: CheckRecord) -> Answer:
    found = record.links
    if found is None:
        return Answer(LINKS, why_no_links(record))
    remark = (
        f"{found.n_discovered:,} of {found.n_tests:,}, at a "
        f"{cells.percent(found.false_discovery_rate)} false discovery rate"
    )
    tests = found.tests
    held = [position for position, is_found in enumerate(tests.discovered) if is_found]
    links = [f"{tests.cause[position]} → {tests.effect[position]}" for position in held]
    shown = sorted(links, key=lambda link: len(link) > _BRIEF // 3)[:3]  # A large group waits.
    while len(shown) > 1 and len(", ".join(shown)) > _BRIEF // 3:
        shown.pop()
    text = ", ".join(shown + ["…"] * (len(held) > len(shown)))
    return Answer(LINKS, remark, [Line("help to predict", text)] if held else [])


def _assumptions(record: CheckRecord) -> Answer:
    found, whole = record.findings, record.assumptions
    if found is None:
        verdicts = {"stationarity": whole.stationarity, "mixing": whole.mixing, "tails": whole.tail}
        return Answer(ASSUMPTIONS, "", [Line(name, each, each) for name, each in verdicts.items()])
    is_one = len(found.series) == 1
    lines = [
        Line("stationarity", _stationarity(record, found), found.stationarity.verdict),
        Line("mixing", _memory(record, found.mixing, is_one), found.mixing.verdict),
        Line("tails", _moments(found.tail, is_one), found.tail.verdict),
        Line("so", _meaning(record, found)),
    ]
    remark = ""
    if len(found.series) < len(record.series):
        remark = f"Of the {len(found.series):,} of {len(record.series):,} series that the fit uses"
        if record.is_violated and Verdict.VIOLATED not in [line.verdict for line in lines]:
            remark += "; the whole table has a violation"
    return Answer(ASSUMPTIONS, remark, lines)


def _stationarity(record: CheckRecord, findings: Findings) -> str:
    found = findings.stationarity
    if found.verdict is not Verdict.VIOLATED:
        is_clear = found.verdict is Verdict.SUPPORTED
        return "no sign against it" if is_clear else "neither refuted nor confirmed"
    at_fault = [one for one in record.ranked_series() if one.name in found.at_fault]
    causes = dict.fromkeys(one.stationarity.cause for one in at_fault if one.stationarity.cause)
    if not causes and found.joint_break:
        pair = listed(dict.fromkeys(found.joint_break.series))
        return f"a correlation of {pair} changes at {found.joint_break.at}"
    return f"{', '.join(causes) or 'a fault'} in {_some([one.name for one in at_fault])}"


def _some(names: list[str]) -> str:
    return listed(names, 1 if len(names) > _N_NAMES else _N_NAMES)


def _memory(record: CheckRecord, found: MixingFinding, is_one: bool) -> str:
    least, most = found.memory_interval or (None, None)
    whose = "" if is_one else f" (slowest: {found.slowest})"
    if found.cause == "joint break":
        return "a changed correlation is a dependence that does not die out"
    if found.verdict is Verdict.VIOLATED and found.slowest not in found.at_fault:
        return f"dependence does not die out in {_some(found.at_fault)}"
    if most is None:
        beta = [one.mixing.beta[0] for one in record.series if one.name == found.slowest]
        first = f"β(1) = {beta[0]:.2f}; " if beta else ""
        return f"{first}memory of {least or 1:,.0f} or more lags{whose}"
    span = f"{least:,.0f} to " if least is not None and least < most else ""
    return f"β falls below 0.05 within {span}{counted(int(most), 'lag')}{whose}"


def _moments(found: TailFinding, is_one: bool) -> str:
    text = cells.moments(found.moments_at_least)
    if found.verdict is not Verdict.VIOLATED:
        text += f"; exponent {cells.interval(found.exponent_interval)}"
    return text if is_one else f"{text} (heaviest: {found.heaviest})"


def _meaning(record: CheckRecord, found: Findings) -> str:
    """Say what the findings mean for the other answers."""
    if record.lasso.withheld:
        return "the forecast test stands, but there is no fixed best predictor"
    stationarity, mixing, tail = found.stationarity, found.mixing, found.tail
    if stationarity.verdict is Verdict.VIOLATED:
        return "the distance and the links are averages over the sample"
    if mixing.verdict is Verdict.VIOLATED:
        return "the distance shrinks slowly with more rows; the gain stands"
    if tail.verdict is Verdict.VIOLATED and tail.moments_at_least < _MOMENTS_FOR_VARIANCES:
        return "squared errors are erratic; trust the Huber gain most"
    if stationarity.verdict is mixing.verdict is tail.verdict is Verdict.SUPPORTED:
        return "the data bear out what the theory assumes"
    return "nothing is refuted; “?” marks what the data cannot confirm"


def _step(advice: Advice) -> str:
    return f"{advice.text} Add {shlex.join(advice.options)}" if advice.options else advice.text


def _changes(record: CheckRecord) -> str:
    """Say what was done to the data: in full if that is brief, and otherwise by counts."""
    notes = " ".join(record.data.notes)
    if len(notes) <= _BRIEF:
        return notes
    counts = [
        *change_counts(record),
        f"{counted(len(record.data.notes), 'note')} in the full report",
    ]
    return f"Data: {'; '.join(counts)}."


def change_counts(record: CheckRecord) -> list[str]:
    data = record.data
    n_rows, dropped = data.n_rows_read - data.n_obs, data.dropped
    n_changed = sum(one.transform != "none" for one in record.series)
    counts = [
        n_rows and f"{counted(n_rows, 'row')} left out",
        dropped and f"{counted(len(dropped), 'series')} left out ({listed(dropped, _N_NAMES)})",
        n_changed and f"{counted(n_changed, 'series')} transformed",
        data.breaks and counted(len(data.breaks), "gap"),
    ]
    return [str(count) for count in counts if count]
