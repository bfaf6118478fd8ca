"""The interval for a mean at other values of each constant, on processes that it was chosen for."""

import numpy as np

from concentration.means import tuning
from tests.benchmarks.calibration import _mean_processes as series
from tests.benchmarks.calibration.mean import measure
from tests.benchmarks.harness import Study
from tests.benchmarks.refit._scan import changed

VALUES = {
    "MIN_EFFECTIVE": (2, 5, 10),
    "SERIES_BIAS": (1, 3, 5),
    "BATCH_BIAS": (0, 1, 3),
    "BATCH_RATIO": (1, 1.8, 3),
    "SKEWNESS_RATIO": (0, 1.25, 2),
    "LONG_MEMORY_LEVEL": (0.001, 0.01, 0.5),
}
CASES = {
    "AR(0.3)": (series.arma([0.3]), 100),
    "AR(0.9)": (series.arma([0.9]), 400),
    "lognormal AR(0.9)": (series.lognormal(0.9), 400),
    "rare events": (series.events(0.8, 1.6449, 0.05), 500),
    "faint slow level": (series.with_noise(0.98, 0.3), 2000),
    "long memory": (series.long_memory(0.25), 400),
}
RANDOM_WALK = series.arma([1.0]), 400


def run(*, seed, quick, n_jobs):
    """Other processes would not see a changed constant, so this runs in one."""
    rows, size = [], {"n_batches": 1, "n_paths": 20} if quick else {"n_batches": 8}
    for name, values in VALUES.items():
        for value in values:
            row = [name, value, "yes" * (value == getattr(tuning, name))]
            with changed(tuning, name, value):
                for case in CASES.values():
                    runs, covered, _, width = measure(
                        *case, rng=np.random.default_rng(seed), **size
                    )
                    row.append(f"{covered / runs:.3f}, {width:.2f}")
                runs, _, finite, _ = measure(*RANDOM_WALK, rng=np.random.default_rng(seed), **size)
            rows.append([*row, f"{1 - finite / runs:.3f}"])
    header = ["constant", "value", "used", *CASES, "random walks refused"]
    return [Study("Coverage and width over the truth", header, rows)]
