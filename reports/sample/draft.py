"""A sample in the making: which series are still in, and what has been done to each."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from mixing import Stationarity, prefers_logs
from mixing.series import FloatArray, InputError
from mixing.series.seasons import LONGEST_PLAIN_PERIOD
from mixing.stationarity.check import MIN_STRETCH
from mixing.stationarity.season import shows_season
from reports.sample.recipe import Recipe, keep_complete
from reports.sample.rectangle import largest_rectangle
from reports.sample.timeline import Timeline
from reports.sample.transforms import (
    DIFF,
    GROWTH,
    LOG,
    rounding_error,
    seasonal_difference,
    transformed,
)
from reports.wording import counted, quoted

MIN_ROWS = 30
"""The fewest rows, after lagging, from which anything is estimated."""

MORE_ROWS = "give a longer series"
INCOMPLETE = "its missing values would shorten or break up the sample"
_MOST_SEASONS = 3  # Such as a day, a week and a year.
_MOST_DIFFERENCES = 2
_LEAST_SHARE_LEFT = 0.9


def check_rows(timeline: Timeline, n_lags: int, remedy: str) -> None:
    """Refuse too few rows, with the number that is needed."""
    n_rows = len(timeline.rows)
    is_fragmented = not timeline.n_usable(MIN_STRETCH - 1)
    if is_fragmented or timeline.n_usable(n_lags) < MIN_ROWS:
        is_for_lags = not is_fragmented and timeline.n_usable(min(1, n_lags)) >= MIN_ROWS
        gaps = f" with {counted(len(timeline.breaks), 'gap')}" if timeline.breaks else ""
        if 2 * len(timeline.breaks) > n_rows:
            remedy = (
                "if a series has a lower frequency than the rows, give a file of its rows alone"
            )
        raise InputError(
            f"Too few rows: the sample has {n_rows:,}{gaps}, and with {counted(n_lags, 'lag')} at "
            f"least {MIN_ROWS + n_lags:,} consecutive rows are needed; "
            f"{'lower `n_lags=`' if is_for_lags else remedy}."
        )


@dataclass
class Draft:
    """Rows give way to a ``named`` series, and there is no sample without an ``essential`` one."""

    raw: dict[str, FloatArray]
    recipe: Recipe
    timeline: Timeline
    n_lags: int
    named: Collection[str]
    essential: Collection[str]
    dropped: dict[str, str] = field(default_factory=dict)
    n_differences: Counter[str] = field(default_factory=Counter)
    exact: set[str] = field(default_factory=set)  # The series that are exact trends or seasons.

    def drop(self, name: str, reason: str) -> None:
        """Leave a series out for good."""
        if name in self.essential:
            raise InputError(
                f"The series {quoted(name)} cannot be used, because {reason}; name another "
                "with `targets=` or `exog=`, or change `transform=`."
            )
        self.dropped[name] = reason
        if len(self.dropped) == len(self.raw):
            raise InputError(
                f"No series is left: the last, {quoted(name)}, was left out because {reason}; "
                "give other series, or change `transform=`."
            )

    def complete(self) -> tuple[dict[str, FloatArray], Timeline]:
        """Give the largest complete sample in which every series varies."""
        while True:
            series = self._usable()
            is_known = ~np.stack([np.isnan(values) for values in series.values()]).T
            is_named = np.array([name in self.named for name in series])
            is_kept = largest_rectangle(is_known, is_named, self.timeline, self.n_lags, MIN_ROWS)
            chosen = {
                name: series[name] for name, keep in zip(series, is_kept, strict=True) if keep
            }
            kept, timeline = keep_complete(chosen, self.timeline)
            may_name_fewer = len(self.named) > 1 and not is_known.all()
            remedy = "name fewer series that have gaps" if may_name_fewer else MORE_ROWS
            check_rows(timeline, self.n_lags, remedy)
            constant = [
                name
                for name, values in kept.items()
                if self._is_constant(name, self.recipe.without_seasons(name, values, timeline))
            ]
            if not constant:
                return kept, timeline
            for name in constant:
                self.drop(name, self._why_constant(name, " on the complete rows"))

    def treat(self, name: str, finding: Stationarity) -> bool:
        """Take the mildest treatment not yet tried, if there is one that leaves a series."""
        operations, seasons = self.recipe.operations[name], self.recipe.seasons.get(name, [])
        period = finding.period
        if not period and not self.n_differences[name]:  # A yearly cycle can pass for a walk.
            year = max(self.timeline.periods, default=0)
            period = year if year > LONGEST_PLAIN_PERIOD and self._shows(name, year) else None
        if period and period not in seasons and len(seasons) < _MOST_SEASONS:
            return self._adopt(name, operations, sorted([*seasons, period]))
        if period := finding.period:  # The season's shape drifts, so its means did not remove it.
            others = [other for other in seasons if period % other]
            return self._can_difference(name, period) and self._adopt(
                name, [*operations, seasonal_difference(period)], others
            )
        self.n_differences[name] += 1
        order = self.n_differences[name]
        if order > _MOST_DIFFERENCES:
            return False
        if not operations or (order == 2 and operations in ([DIFF], [LOG, DIFF])):
            use_log = prefers_logs(self.raw[name], self.timeline.breaks, order)
            operations = [LOG] * use_log + [DIFF] * (order - 1)
        return self._adopt(name, [*operations, DIFF], seasons)

    def remove_season(self, period: int) -> None:
        """Remove a given season from each series that shows it."""
        for name in self.complete()[0]:
            if self._shows(name, period, is_given=True):
                self._adopt(name, self.recipe.operations[name], [period])

    def copy(self) -> "Draft":
        """A draft that can be changed without changing this one."""
        recipe = self.recipe.only(list(self.raw))
        return replace(
            self, recipe=recipe, dropped=dict(self.dropped), n_differences=self.n_differences.copy()
        )

    def _adopt(self, name: str, operations: list[str], seasons: list[int]) -> bool:
        """Refuse what leaves a constant, as it does of an exact trend or season."""
        trial = replace(self.recipe, seasons={name: seasons})
        values = transformed(self.raw[name], operations, self.timeline)
        series, timeline = keep_complete({name: values}, self.timeline)
        if timeline.n_usable(self.n_lags) < MIN_ROWS:
            return False
        values = trial.without_seasons(name, series[name], timeline)
        if np.ptp(values) <= rounding_error(self.raw[name], operations):
            self.exact.add(name)
            return False
        self.recipe.operations[name], self.recipe.seasons[name] = operations, seasons
        return True

    def _shows(self, name: str, period: int, *, is_given: bool = False) -> bool:
        values = transformed(self.raw[name], self.recipe.operations[name], self.timeline)
        series, kept = keep_complete({name: values}, self.timeline)
        values = self.recipe.without_seasons(name, series[name], kept)
        return shows_season(values, kept.stretches, kept.ticks, period, is_given=is_given)

    def _can_difference(self, name: str, period: int) -> bool:
        """Allow one seasonal difference, if the rows that it costs every series are few."""
        is_first = set(self.recipe.operations[name]) <= {LOG, DIFF, GROWTH}
        n_left = self.timeline.n_usable(period + self.n_lags)
        return is_first and n_left >= max(2 * MIN_ROWS, _LEAST_SHARE_LEFT * len(self.timeline.rows))

    def _usable(self) -> dict[str, FloatArray]:
        usable = {}
        for name, raw in self.raw.items():
            if name in self.dropped:
                continue
            values = transformed(raw, self.recipe.operations[name], self.timeline)
            if LOG in self.recipe.operations[name] and (raw <= 0).any():
                self.drop(name, "it has a value of 0 or less, which has no log")
            elif np.isnan(values).all():
                self.drop(name, f"it has no {'' if np.isnan(raw).all() else 'consecutive '}values")
            elif self._is_constant(name, values):
                self.drop(name, self._why_constant(name, ""))
            else:
                usable[name] = values
        return usable

    def _is_constant(self, name: str, values: FloatArray) -> bool:
        spread = float(np.fmax.reduce(values)) - float(np.fmin.reduce(values))
        return spread <= rounding_error(self.raw[name], self.recipe.operations[name])

    def _why_constant(self, name: str, where: str) -> str:
        raw = self.raw[name]
        is_changed = self.recipe.operations[name] or name in self.recipe.seasons
        if is_changed and np.nanmin(raw) < np.nanmax(raw):
            return f"it is constant{where} once transformed, as an exact trend or season is"
        return f"it is constant{where}"
