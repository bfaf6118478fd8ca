"""The sentences that say what choosing the sample did."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

import numpy as np
import pandas as pd

from reports.sample.timeline import Timeline, label_text
from reports.wording import counted, listed

Value = TypeVar("Value")

_MOST_GROUPS = 3


def grouped(by_name: Mapping[str, Value]) -> dict[Value, list[str]]:
    """Gather the names that share a value, so that one sentence serves them all."""
    groups: dict[Value, list[str]] = {}
    for name, value in by_name.items():
        groups.setdefault(value, []).append(name)
    return groups


def row_notes(
    n_rows: int, observed: Timeline, chosen: Timeline, kept: Timeline, labels: pd.Index
) -> Iterator[str]:
    """Account for every row of the table that is not in the sample, and for the gaps."""
    counts = [n_rows, *(len(timeline.rows) for timeline in (observed, chosen, kept))]
    reasons = [
        "in which every series is missing",
        "outside the dates or rows asked for",
        "that a missing value or a difference leaves incomplete",
    ]
    for n_lost, reason in zip((-np.diff(counts)).tolist(), reasons, strict=True):
        if n_lost:
            yield f"Left out {counted(n_lost, 'row')} {reason}."
    if breaks := kept.breaks:
        yield (
            f"No lag or difference reaches across a gap; the sample has "
            f"{counted(len(breaks), 'gap')}, the first before {label_text(labels[breaks[0]])}."
        )
    if not kept.is_regular:
        yield "The dates are unevenly spaced, so one lag is one row, whatever time it spans."


def transform_notes(
    transform: str, at_first: Mapping[str, str], done: Mapping[str, str]
) -> Iterator[str]:
    """Say what was done at first, by the file's codes or to all alike, and what was added."""
    if transform not in ("file", "auto", "none"):
        yield f"Transformed every series ({next(iter(done.values()))})."
    elif any(words != "none" for words in at_first.values()):
        yield "Applied the file's FRED transformation codes."
    for words, names in grouped({n: done[n] for n in done if done[n] != at_first[n]}).items():
        count = counted(len(names), "series")
        yield f"Transformed {count} that did not look stationary ({words}): {listed(names)}."


def series_notes(
    dropped: Mapping[str, str], proportional: tuple[tuple[str, ...], ...]
) -> Iterator[str]:
    """Name the series that were left out, and those that repeat another."""
    for reason, names in grouped(dropped).items():
        if len(names) == 1:
            yield f"Left out {listed(names)}: {reason}."
        else:
            yield f"Left out {len(names):,} series ({listed(names)}): in each case {reason}."
    if proportional:
        copies = "; ".join(map(listed, proportional[:_MOST_GROUPS]))
        more = len(proportional) - _MOST_GROUPS
        rest = f"; and {counted(more, 'more group')}" if more > 0 else ""
        yield f"These series are duplicates or proportional: {copies}{rest}."
