"""``mixbound mean``: each series' mean over all the rows that it has, in its own units."""

import functools
from dataclasses import fields
from typing import Any

import numpy as np

import concentration
from mixing.series import FloatArray, InputError, check_failure_prob, seeded_map
from reports.checking.data import open_table
from reports.reading.options import Options
from reports.records.means import MeanIntervalPart, MeansRecord
from reports.sample.choose import find_columns
from reports.sample.recipe import Recipe
from reports.sample.timeline import observed_timeline
from reports.wording import as_flags, counted, quoted


def mean_intervals(options: dict[str, Any], n_jobs: int) -> MeansRecord:
    failure_prob = check_failure_prob(options["failure_prob"])
    reading = {field.name: options[field.name] for field in fields(Options)}
    table, source, argument = open_table(options.pop("data"), options.pop("example"), reading)
    names = find_columns(options["columns"] or [], list(table.frame)) or list(table.frame)
    recipe = Recipe(options["start"], options["end"], options["exclude"])
    timeline = recipe.choose_rows(table, observed_timeline(table))
    tasks, notes = [], list(map(as_flags, table.notes))
    for name in names:
        present = timeline.keep(~np.isnan(table.series[name][timeline.rows]))
        tasks.append((name, table.series[name][present.rows], present.breaks))
    interval = functools.partial(_interval, failure_prob=failure_prob)
    results = seeded_map(interval, tasks, rng=options["seed"], n_jobs=n_jobs)
    means = [result for result in results if isinstance(result, MeanIntervalPart)]
    refusals = [result for result in results if isinstance(result, str)]
    if not means:
        raise InputError(refusals[0])
    if n_partial := sum(one.n_obs < len(timeline.rows) for one in means):
        notes.append(f"Missing values are left out of {counted(n_partial, 'series')}.")
    if table.codes:
        notes.append("The file's FRED codes are not applied.")
    notes += refusals
    return MeansRecord.made_by(
        ["mean", argument], options, source=source, sha256=table.sha256, notes=notes, means=means
    )


def _interval(
    task: tuple[str, FloatArray, tuple[int, ...]], _: np.random.Generator, failure_prob: float
) -> MeanIntervalPart | str:
    name, values, breaks = task
    try:
        found = concentration.mean_interval(values, failure_prob=failure_prob, breaks=breaks)
    except InputError as error:
        return f"{quoted(name)} has no interval: {error}"
    return MeanIntervalPart.of(found, name=name)
