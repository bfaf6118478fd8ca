"""What each command does with its options."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

from mixing.series import InputError, cluster
from reports.command.progress import show_progress
from reports.document import Document
from reports.report import Report, load
from reports.saving import check_destination
from reports.wording import as_flags

_WIDEST = 110  # Longer lines are hard to read, however wide the terminal is.


def run(options: dict[str, Any]) -> int:
    action, as_json = options.pop("action"), options.pop("json")
    if action == "inspect":
        return _inspect(options, as_json)
    source = Path(os.path.expanduser(options["data"])) if options.get("data") else None
    full, force = options.pop("full"), options.pop("force")
    destinations = [check_destination(path, source, force=force) for path in options.pop("output")]
    is_strict = options.pop("strict", False)
    report = _report(action, options)
    for destination in destinations:
        report.save(destination, full=full, force=force)
    if as_json:
        print(report.to_json())
    else:
        _show(report.document())
    with suppress(OSError):
        for destination in destinations:
            print(f"Saved {destination}", file=sys.stderr)
    return int(is_strict and report.is_violated)


def _report(action: str, options: dict[str, Any]) -> Report:
    """Each command imports only what it needs, so that the calculator starts quickly."""
    match action:
        case "check":
            from reports.checking.pipeline import check

            seed = options.pop("seed")
            with _workers(options) as n_jobs, show_progress() as progress:
                return check(**options, rng=seed, n_jobs=n_jobs, progress=progress)
        case "mean":
            from reports.checking.means import mean_intervals

            with _workers(options) as n_jobs:
                return Report(mean_intervals(options, n_jobs))
        case "bound mean" | "bound lasso":
            from reports.command.calculator import bound_lasso, bound_mean

            return Report(bound_mean(options) if action == "bound mean" else bound_lasso(options))
        case "verify":
            from reports.command.verify import verify

            with _workers(options) as n_jobs, show_progress() as progress:
                return Report(verify(options, n_jobs, partial(progress, "Simulating")))
        case "compare":
            from reports.command.verify import compare

            with _workers(options) as n_jobs:
                return Report(compare(options, n_jobs))
    return load(options["data"])


def _inspect(options: dict[str, Any], as_json: bool) -> int:
    from reports.pages.inspection import inspection_document
    from reports.reading import read

    table = read(options.pop("data"), **options)
    found = table.describe()
    found["notes"] = list(map(as_flags, table.notes))
    if as_json:
        print(json.dumps(found, allow_nan=False))
    else:
        _show(inspection_document(table.source, found))
    return 0


@contextmanager
def _workers(options: dict[str, Any]) -> Iterator[int]:
    """Take out the options that say where to run, which the record must not depend on."""
    n_jobs, address = options.pop("jobs"), options.pop("scheduler")
    if address is not None and n_jobs is not None:
        raise InputError("--scheduler uses every worker of the cluster; leave out --jobs.")
    with nullcontext() if address is None else cluster(address):
        yield -1 if address is not None else 1 if n_jobs is None else n_jobs


def _show(document: Document) -> None:
    from reports.render.terminal import render_text

    width = min(shutil.get_terminal_size().columns, _WIDEST)
    print(render_text(document, width, colour=sys.stdout.isatty()))
