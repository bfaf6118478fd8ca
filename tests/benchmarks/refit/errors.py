"""Refit the constants of `lasso.errors.tuning`, each on a design that it is there to guard.

Each is tried at a bolder and a more cautious value, on the same samples. The refitted value is the
boldest at which no bound is given and wrong in more than 5% of the runs.
"""

import functools

import numpy as np

from lasso.errors import tuning
from mixing.series import seeded_map
from tests.benchmarks.calibration import _errors_designs as designs
from tests.benchmarks.calibration.errors import FAILURE_PROB, one_run
from tests.benchmarks.harness import Study
from tests.benchmarks.refit._scan import changed

RUNS, QUICK_RUNS = 200, 2


def trials():
    """Each constant's bolder and more cautious values, and its design."""
    drifting = designs.regression("drifting coefficient", 250, (3, 1), designs.drifting)
    persistent = designs.persistent("persistent scores 0.94", 150, (2, 1), 0.94)
    rebound = designs.var("rebound", 240, designs.own_lags(6, 0.3), designs.common_shock(-20, 15))
    return {
        "NOMINAL_SHARE": (1.0, 0.25, drifting),
        "MIN_ROWS": (20, 40, designs.var("own lag 0.5", 24, designs.own_lags(1, 0.5))),
        "MIN_SPARE_ROWS": (6, 20, designs.var("sparse VAR", 40, designs.sparse(32), n_targets=2)),
        "MIN_BLOCKS": (24, 6, drifting),
        "MAX_BLOCKS": (128, 32, designs.regression("drifting", 2000, (8, 4), designs.drifting)),
        "AIMED_LOSS": (0.2, 0.025, designs.persistent("persistent scores", 600, (10, 5), 0.7)),
        "MAX_LOSS": (0.4, 0.1, persistent),
        "MAX_HIDDEN": (5.0, 1.0, designs.persistent("persistent scores 0.9", 200, (25, 5), 0.9)),
        "DENSE": (1.0, 0.1, designs.persistent("persistent scores 0.9", 200, (50, 20), 0.9)),
        "UNEVEN_ALLOWANCE": (1.0, 3.0, designs.bursts()[0]),
        "SAFE_LEVERAGE": (0.5, 0.05, rebound),
        "HIGH_LEVERAGE": (30.0, 3.0, rebound),
        "MEMORY_EVIDENCE": (2.0, 0.0, designs.long_memory(300, [0.3] * 6, persistence=0.3)),
        "MEMORY_ERRORS": (1.0, 3.0, designs.long_memory(300, [0.4])),
        "CROWDED": (0.95, 0.5, designs.var("sparse VAR", 150, designs.sparse(130, 1), n_targets=4)),
    }


def run_at(name, value, design, rng):
    with changed(tuning, name, value):
        return one_run(design, rng)


def measure(name, value, design, n_runs, seed, n_jobs):
    """The worst share of wrong bounds, and the median bound over the true error."""
    work = functools.partial(run_at, name, value)
    ratios = np.array(seeded_map(work, [design] * n_runs, rng=seed, n_jobs=n_jobs))
    given = ratios[np.isfinite(ratios)]
    return np.mean(ratios < 1, axis=0).max(), np.median(given) if given.size else np.inf


def run(*, seed, quick, n_jobs):
    rows, n_runs = [], QUICK_RUNS if quick else RUNS
    for name, (bold, cautious, design) in trials().items():
        values = bold, getattr(tuning, name), cautious
        found = [measure(name, value, design, n_runs, seed, n_jobs) for value in values]
        holding = (v for v, (wrong, _) in zip(values, found, strict=True) if wrong <= FAILURE_PROB)
        cells = [f"{v:.3g}: {w:.1%}, {r:.2f}" for v, (w, r) in zip(values, found, strict=True)]
        rows.append([name, design.label, *cells, f"{next(holding, cautious):.3g}"])
    header = ["constant", "design (T, p, q)", "bolder", "in use", "more cautious", "refitted"]
    return [Study("Value: worst share wrong, median of bound over error", header, rows)]
