"""Set each tuned constant to a few values, and simulate a design that it was chosen for."""

import numpy as np

from mixing.series import seeded_map
from tests.benchmarks.harness import Study
from tests.benchmarks.refit._scan import changed


def sweep(tuning, sweeps, n_runs, seed):
    """``sweeps`` gives each constant's values, a function of (design, rng), and a design.

    The function's docstring names its results. Other processes would not see a changed
    constant, so this runs in one.
    """
    assert set(sweeps) == set(filter(str.isupper, vars(tuning)))
    rows = []
    for name, (values, once, case) in sweeps.items():
        for value in values:
            used = "yes" * (value == getattr(tuning, name))
            with changed(tuning, name, value):
                runs = np.ma.masked_invalid(seeded_map(once, [case] * n_runs, rng=seed))
            errors = runs.std(axis=0) / np.sqrt(n_runs)
            result = ", ".join(map("{:.3f} ± {:.3f}".format, runs.mean(axis=0), errors))
            rows.append([name, value, used, case, once.__doc__, result])
    header = ["constant", "value", "used", "design", "measures", "result"]
    return Study("Each constant at three values", header, rows)
