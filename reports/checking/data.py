"""Open the input, and describe the sample that was taken from it."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from mixing.series import InputError
from reports.examples import EXAMPLES
from reports.reading import Table, read
from reports.records.series import DataPart, OverviewPart
from reports.sample import Sample
from reports.sample.timeline import label_text
from reports.wording import as_flags, listed

_MOST_RUNS = 160
_SHORTEST_RUN = 3  # Rows. The record keeps a run's rounded range, and not the rows themselves.


def open_table(data: Any, example: str | None, reading: dict[str, Any]) -> tuple[Table, str, str]:
    """Return the table, its name in the report, and its argument on a command line."""
    if (data is None) == (example is None):
        raise InputError('Give the data or `example="macro"`, but not both.')
    if example is None:
        table = read(data, **reading)
        name = Path(data).name if isinstance(data, str | os.PathLike) else "FILE"
        return table, table.source, f"./{name}" if name[:1] == "-" and name != "-" else name
    if example not in EXAMPLES:
        raise InputError(f"There is no example {example!r}; choose from {listed(EXAMPLES)}.")
    return read(EXAMPLES[example](), **reading), f"{example} example", f"--example={example}"


def data_part(table: Table, sample: Sample, source: str) -> DataPart:
    index = sample.frame.index
    return DataPart.of(
        sample,
        source=source,
        sha256=table.sha256,
        n_rows_read=table.frame.shape[0],
        n_series_read=table.frame.shape[1],
        n_obs=len(index),
        n_series=sample.frame.shape[1],
        first=label_text(index[0]),
        last=label_text(index[-1]),
        columns=sample.frame.columns,
        notes=map(as_flags, [*table.notes, *sample.notes]),
    )


def overview_part(sample: Sample) -> OverviewPart:
    values = sample.frame.to_numpy()
    n_runs = min(_MOST_RUNS, len(values) // _SHORTEST_RUN)
    starts = np.arange(n_runs) * len(values) // n_runs
    return OverviewPart(
        times=[label_text(label) for label in sample.frame.index[starts]],
        low=np.minimum.reduceat(values, starts).T.round(1).tolist(),
        high=np.maximum.reduceat(values, starts).T.round(1).tolist(),
    )
