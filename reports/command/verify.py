"""``mixbound verify`` and ``compare``: from named or users' bounds and a process to a record."""

import functools
import math
import runpy
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

import concentration
from concentration import Verification
from concentration.processes import Process, named_process
from mixing.series import InputError, Progress
from reports.records.testing import (
    ComparedBound,
    ComparisonPart,
    ComparisonRecord,
    VerificationPart,
    VerificationRecord,
)
from reports.wording import listed

Inequality: TypeAlias = Callable[[Any, int, float], float]

_MOST_THRESHOLDS = 400
_CURVES = ("thresholds", "claimed", "observed", "lower", "upper")
_UNCHECKED = (
    "Bernstein's inequality is for independent values. It is applied here without that hypothesis, "
    "to show what dependence does to it."
)


def verify(options: dict[str, Any], n_jobs: int, progress: Progress) -> VerificationRecord:
    name = options["bound"]
    inequality = _inequality(name, options["side"])
    process: Process | None
    if options["falsify"]:
        found = concentration.falsify(inequality, side=options["side"], rng=options["seed"])
        process, result = (found.process, found.verification) if found else (None, None)
    else:
        process = named_process(options["process"], options["parameter"])
        result = _test(inequality, process, options, n_jobs=n_jobs, progress=progress)
    notes = [process.violation] if process else []
    if process and name == "bernstein":
        notes.append("" if process.is_independent else _UNCHECKED)
    elif process and result and name in concentration.catalogue:
        notes.append(concentration.catalogue[name].bound(process, result.n_obs).reason)
    return VerificationRecord.made_by(
        ["verify"],
        options,
        process=process and repr(process),
        notes=list(filter(None, notes)),
        verification=result and _thinned(result),
    )


def compare(options: dict[str, Any], n_jobs: int) -> ComparisonRecord:
    process = named_process(options["process"], options["parameter"])
    bounds = {name: concentration.catalogue.get(name) or _own(name) for name in options["bound"]}
    failure_prob = options["failure_prob"] or [0.05]
    found = concentration.compare(
        bounds or None,
        process,
        options["n_obs"] or ([1000] if len(failure_prob) > 1 else [100, 1000, 10_000]),
        failure_prob=failure_prob,
        **{name: options[name] for name in ("side", "n_paths", "significance")},
        rng=options["seed"],
        n_jobs=n_jobs,
    )
    compared = ComparedBound.each(found.radii, found, verdict=found.verdicts, reason=found.reasons)
    part = ComparisonPart.of(found, bounds=compared)
    return ComparisonRecord.made_by(["compare"], options, process=repr(process), comparison=part)


def _test(
    inequality: Inequality, process: Process, options: dict[str, Any], **running: Any
) -> Verification:
    n_obs, side = options["n_obs"], options["side"]
    claim = SimpleNamespace(probability=functools.partial(inequality, process, n_obs))
    if not options["exact"]:
        sizes = {name: options[name] for name in ("n_paths", "significance")}
        return concentration.verify(
            claim, process, n_obs, side=side, rng=options["seed"], **sizes, **running
        )
    if not concentration.has_exact_tail(process):
        raise InputError("This process has no exact tail; give --process chain, ar1 or arma.")
    return concentration.verify_exact(claim, process, n_obs, side=side)


def _thinned(result: Verification) -> VerificationPart:
    step = math.ceil(len(result.thresholds) / _MOST_THRESHOLDS)
    worst = np.searchsorted(result.thresholds[:-1], result.worst_threshold)
    kept = np.union1d(np.arange(0, len(result.thresholds), step), [worst])
    return VerificationPart.of(result, **{name: getattr(result, name)[kept] for name in _CURVES})


def _inequality(name: str, side: Any) -> Inequality:
    if name == "bernstein":
        return lambda process, n_obs, deviation: concentration.bernstein_bound(
            process.tail, n_obs
        ).probability(deviation)
    if name in concentration.catalogue:
        return functools.partial(concentration.catalogue[name], side=side)
    return _own(name)


def _own(name: str) -> Inequality:
    """Load the function that FILE.py:FUNCTION names. A fault in that file is bad input."""
    path, _, function = name.rpartition(":")
    if not Path(path).is_file():
        names = listed(concentration.catalogue, len(concentration.catalogue))
        raise InputError(f"There is no bound {name!r}; give FILE.py:FUNCTION, or one of {names}.")

    def guarded(call: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return call(*arguments)
        except (Exception, SystemExit) as error:
            is_unsuited = isinstance(error, AttributeError) and isinstance(error.obj, Process)
            remedy = "choose another --process, such as chain" if is_unsuited else "mend that file"
            raise InputError(f"{name} raised {error!r}; {remedy}.") from error

    inequality = guarded(runpy.run_path, path).get(function)
    if not callable(inequality):
        raise InputError(
            f"{path} defines no function {function!r}; name one of (process, n_obs, deviation)."
        )
    return functools.partial(guarded, inequality)
