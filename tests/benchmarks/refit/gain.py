"""The large-sample interval for a gain at other values of each constant, on the same paths."""

import numpy as np
from scipy.signal import lfilter

from concentration import compare_forecasts
from concentration.forecasts import tuning
from concentration.forecasts.large_sample import share_interval
from tests.benchmarks.calibration._forecast_designs import (
    Case,
    autoregression,
    long_horizon,
    volatile,
)
from tests.benchmarks.harness import Study
from tests.benchmarks.refit._scan import changed


def overshooting(n_obs, rng, slope=0.99, horizon=12):
    """A persistent, skewed AR(1) against 0, by a forecast that is 50% too large.

    The expected gain in squared loss needs only the noise's mean, so one node at 0 stands for it.
    """
    values = lfilter([1], [1, -slope], rng.exponential(size=n_obs + 500) - 1)
    centre = slope**horizon * values[-n_obs - horizon : -horizon]
    noise = 1.0, np.zeros(1), np.ones(1)
    return Case(centre, *noise, values[-n_obs:], 1.5 * centre, np.zeros(n_obs), horizon)


def compared(design, n_obs):
    """Draw a pair of forecasts; return the true gain, and a function that gives its interval."""

    def draw(rng):
        case = design(n_obs, rng)

        def interval():
            series = case.actual, case.forecast, case.benchmark
            found = compare_forecasts(*series, horizon=case.horizon)
            return found.lower, found.upper

        return case.expected_gain("squared"), interval

    return draw


def overfitted(n_obs, n_features):
    """The same for least squares on useless predictors, against 0, while its rows triple."""

    def draw(rng):
        X, y = rng.standard_normal((n_obs, n_features)), rng.standard_normal((n_obs, 1))
        rows = range(n_obs // 3, n_obs)
        forecasts = np.array([X[row] @ np.linalg.lstsq(X[:row], y[:row])[0] for row in rows])
        losses = (y[rows] - forecasts) ** 2, y[rows] ** 2
        return -np.mean(forecasts**2), lambda: share_interval(*losses, 1, 0.05)[1:, 0]

    return draw


SWEEPS = {
    "LEAST_COSINES": (
        (1, 6, 12),
        {
            "AR(0.5), 20": compared(autoregression, 20),
            "volatile, 40": compared(volatile, 40),
        },
    ),
    "HORIZONS_PER_COSINE": (
        (1, 2, 3, 5),
        {f"overshooting, {n_obs}": compared(overshooting, n_obs) for n_obs in (100, 400)},
    ),
    "OVERLAP_ALLOWANCE": (
        (1.0, 1.15, 1.3),
        {f"long horizon, {n_obs}": compared(long_horizon, n_obs) for n_obs in (500, 3000)},
    ),
    "LEARNING_EXPONENT": (
        (1.0, 4.0, 8.0),
        {f"{count} predictors, 90": overfitted(90, count) for count in (10, 27)},
    ),
}


def run(*, seed, quick, n_jobs):
    """Other processes would not see a changed constant, so this runs in one."""
    rng, rows = np.random.default_rng(seed), []
    for name, (values, designs) in SWEEPS.items():
        for label, draw in designs.items():
            truths, intervals = zip(*(draw(rng) for _ in range(20 if quick else 4000)), strict=True)
            for value in values:
                used = "yes" * (value == getattr(tuning, name))
                with changed(tuning, name, value):
                    lower, upper = np.transpose([interval() for interval in intervals])
                coverage, width = np.mean((lower <= truths) & (truths <= upper)), upper - lower
                rows.append(
                    [name, value, used, label, f"{coverage:.3f}", f"{np.median(width):.3g}"]
                )
    header = ["constant", "value", "used", "design, rows", "coverage", "median width"]
    return [Study("The 95% interval, with each constant at several values", header, rows)]
