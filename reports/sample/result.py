"""The sample that is analysed, with the way back to the data's own units."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mixing import Stationarity, TableStationarity, judge_stationarity
from mixing.series import FloatArray, IntArray
from reports.sample.recipe import Recipe
from reports.sample.timeline import Timeline
from reports.sample.transforms import transformed, undone
from reports.wording import counted


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows and series that are analysed, and how they were chosen.

    Attributes
    ----------
    frame : DataFrame
        Complete and standardised. The index holds dates or the table's row numbers, from 1.
    targets, exog : tuple of str
        The series to predict, and the predictors from the same period.
    dropped : dict
        Why each series that was left out was.
    proportional : tuple of tuple of str
        The groups of series that are copies of one another, up to units.
    notes : tuple of str
        A sentence for each thing that was changed or left out.
    overall_stationarity : TableStationarity
    hindsight : str
        The choice, if any, that a test of the whole sample made, such as "the transforms".
    """

    frame: pd.DataFrame
    targets: tuple[str, ...]
    exog: tuple[str, ...]
    dropped: dict[str, str]
    proportional: tuple[tuple[str, ...], ...]
    notes: tuple[str, ...]
    overall_stationarity: TableStationarity
    hindsight: str
    _recipe: Recipe
    _raw: dict[str, FloatArray]
    _chosen: Timeline
    _kept: Timeline

    @property
    def stationarity(self) -> tuple[Stationarity, ...]:
        """The finding on each column of ``frame``."""
        return self.overall_stationarity.series

    def stationarity_of(self, names: Sequence[str]) -> TableStationarity:
        """The verdict on some of the columns, from their own findings and correlations."""
        if list(names) == list(self.frame):
            return self.overall_stationarity
        findings = dict(zip(self.frame, self.stationarity, strict=True))
        return judge_stationarity(self.frame[list(names)], [findings[name] for name in names])

    @cached_property
    def breaks(self) -> tuple[int, ...]:
        """The positions of the rows that follow a gap in time."""
        return self._kept.breaks

    @property
    def design(self) -> dict[str, Any]:
        """The keywords with which `lasso` makes a lagged design of the sample."""
        return {"targets": self.targets, "exog": self.exog, "breaks": self.breaks}

    @property
    def period(self) -> int | None:
        """The number of rows in a season's cycle."""
        return self._kept.period

    @property
    def steps(self) -> list[dict[str, Any]]:
        """What `rebuild_sample` needs, in JSON's types."""
        return self._recipe.to_steps()

    @cached_property
    def transforms(self) -> dict[str, str]:
        """What was done to each series, in words."""
        return self._recipe.in_words()

    @property
    def seasons(self) -> dict[str, list[int]]:
        """The periods removed from each series that had any."""
        return self._recipe.seasons

    @property
    def ticks(self) -> IntArray:
        """Each row's place in the calendar; its season is this modulo the period."""
        return self._kept.ticks

    @property
    def unscaled(self) -> pd.DataFrame:
        """A new frame of the transformed series, before seasons, means and scales are removed."""
        return pd.DataFrame({name: self._unscaled(name) for name in self.frame}, self.frame.index)

    @cached_property
    def scales(self) -> dict[str, float]:
        """What standardising divided each series by. Halves keep a range within the floats."""
        return {
            name: float(
                np.ptp(self._recipe.without_seasons(name, self._unscaled(name), self._kept) / 2)
                / np.ptp(self.frame[name].to_numpy() / 2)
            )
            for name in self.frame
        }

    def in_file_units(self, name: str, value: float, horizon: int = 1) -> float | None:
        """Undo the logs and differences in a forecast of ``unscaled[name]`` past the last row.

        The result is None where it would depend on the rows in between.
        """
        operations, last = self._recipe.operations[name], int(self._positions[-1])
        return undone(value, self._raw[name], operations, self._chosen, last, horizon)

    @cached_property
    def _positions(self) -> IntArray:
        return np.searchsorted(self._chosen.rows, self._kept.rows)

    def _unscaled(self, name: str) -> FloatArray:
        values = transformed(self._raw[name], self._recipe.operations[name], self._chosen)
        return values[self._positions]

    def __repr__(self) -> str:
        n_rows, n_series = self.frame.shape
        return (
            f"Sample({counted(n_rows, 'row')} of {counted(n_series, 'series')}, "
            f"{counted(len(self.breaks), 'gap')}, {len(self.dropped):,} left out)"
        )
