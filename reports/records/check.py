"""The record of ``mixbound check``."""

from typing import Annotated

import msgspec
from msgspec import Meta

from mixing.series import Verdict
from reports.records.fit import FitPart
from reports.records.forecast import ForecastPart, LinksPart
from reports.records.parts import BaseRecord, Part
from reports.records.series import (
    DataPart,
    Findings,
    JointMixingPart,
    OverviewPart,
    SeriesPart,
    TailBoundsPart,
)


class Assumptions(Part, frozen=True, kw_only=True):
    """The verdicts on the whole table."""

    stationarity: Verdict
    mixing: Verdict
    tail: Verdict


class Advice(Part, frozen=True, kw_only=True):
    """With options added, which may be none, the same command runs."""

    text: str
    options: list[str]


class CheckSettings(msgspec.Struct):
    n_lags: float
    failure_prob: float
    seed: int
    sparsity: int | None = None


class CheckRecord(BaseRecord, frozen=True, kw_only=True, tag="check"):
    data: DataPart
    assumptions: Assumptions
    series: Annotated[list[SeriesPart], Meta(min_length=1)]
    joint_mixing: JointMixingPart | None
    tail_bounds: list[TailBoundsPart]
    lasso: FitPart
    forecast: ForecastPart | None = None
    links: LinksPart | None = None
    findings: Findings | None = None
    overview: OverviewPart | None = None
    advice: list[Advice] | None = None

    @property
    def settings(self) -> CheckSettings:
        return msgspec.convert(self.options, CheckSettings)

    @property
    def is_violated(self) -> bool:
        verdicts = [*msgspec.structs.astuple(self.assumptions)]
        if self.lasso.confidence_set is not None:
            verdicts.append(self.lasso.confidence_set.verdict)
        return Verdict.VIOLATED in verdicts

    def ranked_series(self) -> list[SeriesPart]:
        """Return the targets, then the other series that the fit uses, each worst first."""
        targets = set(self.data.targets)
        used = set(self.findings.series) if self.findings else targets
        return sorted(
            self.series,
            key=lambda one: (one.name in targets, one.name in used, one.severity),
            reverse=True,
        )
