"""Check a sample's stationarity, and treat or leave out the series that withhold the bounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from mixing import Stationarity, check_stationarity_many
from mixing.series import InputError, Progress
from reports.reading import Table
from reports.sample.draft import Draft
from reports.sample.recipe import standard_frame
from reports.sample.timeline import Timeline


class Checked(NamedTuple):
    """A draft's standardised frame, its rows, and the finding on each column."""

    frame: pd.DataFrame
    timeline: Timeline
    findings: tuple[Stationarity, ...]


@dataclass
class Treatment:
    """``left_out`` records whether a series was dropped for what the checks found."""

    table: Table
    transform: str
    period: int | None
    targets: Sequence[str]
    exog: Sequence[str]
    n_jobs: int
    progress: Progress | None
    left_out: bool = False

    def apply(self, draft: Draft) -> tuple[Draft, Checked]:
        """Treat what fails and check again, until nothing changes.

        A treatment costs rows. Where that leaves too few, the last sample that had enough stands.
        """
        if self.transform == "auto" and self.period:
            draft.remove_season(self.period)
        checked = self._check(draft)
        while failing := self._failing(checked, draft):
            trial = draft.copy()
            if not sum(
                self._treat_or_drop(trial, name, finding) for name, finding in failing.items()
            ):
                break
            try:
                draft, checked = trial, self._check(trial)
            except InputError:
                break
        return draft, checked

    def _check(self, draft: Draft) -> Checked:
        series, kept = draft.complete()
        frame = standard_frame(self.table, draft.recipe, series, kept)
        del series
        findings = check_stationarity_many(
            frame,
            period=kept.periods,
            breaks=kept.breaks,
            ticks=kept.ticks,
            n_jobs=self.n_jobs,
            progress=self.progress,
        )
        return Checked(frame, kept, findings)

    def _failing(self, checked: Checked, draft: Draft) -> dict[str, Stationarity]:
        found = dict(zip(checked.frame, checked.findings, strict=True))
        failing = {name: finding for name, finding in found.items() if finding.withholds_bounds}
        if self.transform != "auto":
            # Where a target withholds the bounds, changing its predictors would gain nothing.
            return failing if self.targets and not failing.keys() & self.targets else {}
        if any(finding.cause in ("unit root", "trend") for finding in failing.values()):
            # The table is known to be nonstationary, so no further series raises a false alarm.
            failing |= {
                name: finding
                for name, finding in found.items()
                if finding.may_need_difference and not draft.n_differences[name]
            }
        return failing

    def _treat_or_drop(self, draft: Draft, name: str, finding: Stationarity) -> bool:
        """Treat a series, or else leave it out if the rest make a sample; say if either was."""
        may_treat = self.transform in ("file", "auto")
        if may_treat and draft.treat(name, finding):
            return True
        rest = draft.raw.keys() - draft.dropped.keys() - {name}
        has_predictor = draft.n_lags or rest & set(self.exog)
        if name in self.targets or not (finding.cause and rest - set(self.exog) and has_predictor):
            return False
        if name in draft.exact:
            reason = "it is an exact trend or season"
        else:
            reason = f"it is not stationary{' even when transformed' * may_treat} ({finding.cause})"
        draft.dropped[name], self.left_out = reason, True
        return True
