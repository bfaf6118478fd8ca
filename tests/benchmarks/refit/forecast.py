"""Refit the constants of the default fit, on simulated series and on FRED-MD if present."""

import numpy as np

import lasso
from lasso.fitting import tuning
from tests.benchmarks.harness import SHARED_DATA
from tests.benchmarks.refit._scan import scan

# Rows, true lags, fitted lags, the noise's degrees of freedom, and the size of a burst.
DESIGNS = [
    (300, 1, 1, 2.5, 1),
    (200, 1, 4, 3, 1),
    (300, 3, 3, 10, 1),
    (240, 1, 2, 5, 20),
    (60, 1, 8, 10, 1),
]


def cases(quick, rng):
    for n_obs, true_lags, n_lags, shape, burst in DESIGNS * (1 if quick else 3):
        process = lasso.sparse_var(12, 2, n_lags=true_lags, noise="t", shape=shape, rng=rng)
        values = process.sample(n_obs, rng=rng)
        values[-40:-38] *= burst
        yield values, n_lags, None
    if SHARED_DATA.is_dir() and not quick:
        from reports.reading import read
        from reports.sample import choose_sample

        frame = choose_sample(read(SHARED_DATA / "fredmd_current.csv"), n_lags=4).unscaled
        yield frame, 4, list(frame)[1::2]


def run(*, seed, quick, n_jobs):
    drawn = list(cases(quick, np.random.default_rng(seed)))

    def losses():
        runs = (lasso.backtest(data, n_lags, targets=targets) for data, n_lags, targets in drawn)
        return np.log(np.concatenate([1 - run.against["own lags"].targets["gain"] for run in runs]))

    title = "The default fit: the log of each target's squared error"
    return [scan(title, tuning, losses, quick)]
