"""Refit `mixing.stationarity.tuning`."""

from unittest.mock import patch

import numpy as np

import mixing
from mixing.stationarity import tuning
from mixing.stationarity.lines import slow_line
from mixing.stationarity.wandering import MIN_SPAN, unit_root_p_value
from tests.benchmarks.calibration._mixing_processes import Linear
from tests.benchmarks.calibration._stationarity_processes import (
    MILD,
    NOT_STATIONARY,
    STATIONARY_TUNED,
    garch,
    independent,
)
from tests.benchmarks.calibration._stationarity_tables import (
    STATIONARY_TABLES,
    flipped,
    table,
    with_factor,
)
from tests.benchmarks.harness import Study
from tests.benchmarks.refit._scan import scan

TOO_PERSISTENT = "AR(1), 0.95"
HARD_TO_PASS = [
    with_factor(garch(0.1, 0.89), 2000, 4),
    STATIONARY_TABLES["AR(0.5), 34×40"],
    *[table(sample, 200, 1) for sample in (garch(0.1, 0.85), Linear((0.9,)).sample)] * 10,
    *[table(STATIONARY_TUNED["AR(2), sharp cycle"], 200, 1)] * 3,
]
# The period, the rows, the shape over one turn, and the noise.
SEASONS = [
    (17, 300, lambda turns: 0.8 * np.sin(2 * np.pi * turns), MILD),
    (168, 2000, lambda turns: 2.5 * (turns % 1), MILD),
    (24, 40_000, lambda turns: 2 * np.sin(2 * np.pi * turns), independent("standard_t", 1.5)),
]


def ratio_study(n_paths, rng):
    """The scale at which the p-value is exact, for the most persistent series that is promised."""
    rows, levels = [], np.array([0.04, 0.01, 0.001])
    for n_obs in (60, 200, 1000):
        paths = Linear((np.exp(-MIN_SPAN / n_obs),)).sample(n_obs, n_paths, rng)
        quantiles = np.quantile(list(map(unit_root_p_value, paths)), levels, method="lower")
        rows.append([n_obs, *(f"{scale:.4f}" for scale in tuning.RATIO_SCALE * levels / quantiles)])
    return Study(f"RATIO_SCALE, at present {tuning.RATIO_SCALE}", ["T", *levels], rows)


def slope_study(n_paths, rng):
    """The value at which a random walk shows a wave of few turns in 5% of runs."""
    rows, period = [], 100
    for n_turns in (1.5, 2, 4):
        ticks = np.arange(int(n_turns * period))
        walks = rng.standard_normal((n_paths, len(ticks))).cumsum(axis=1)
        with patch.object(tuning, "SLOPE_COSINES", 0):
            quantile = np.quantile([slow_line(walk, ticks, period)[0] for walk in walks], 0.05)
        rows.append([n_turns, f"{2 * n_turns * (1 - np.log(0.05) / np.log(quantile)):.2f}"])
    return Study(f"SLOPE_COSINES, at present {tuning.SLOPE_COSINES}", ["turns", "refitted"], rows)


def run(*, seed, quick, n_jobs):
    rng = np.random.default_rng(seed)
    n_tables, samplers = 1 if quick else 20, dict(STATIONARY_TUNED)
    del samplers[TOO_PERSISTENT]
    cases = []
    for _ in range(n_tables):
        cases += [(with_factor(sample, 240, 5)(rng), False) for sample in samplers.values()]
        cases += [(sample(240, 1, rng).T, True) for sample, _ in NOT_STATIONARY.values()]
        cases += [(draw(rng), False) for draw in HARD_TO_PASS]
        cases.append((flipped(0.5, 240, 5)(rng), True))
        cases.append((STATIONARY_TABLES["AR(0.9), 150×30"](rng), False))
        cases.append((rng.standard_normal((120, 3)).cumsum(axis=0), True))

    seasons = [
        (period, shape(np.arange(n_obs) / period) + noise(n_obs, 1, rng)[0])
        for period, n_obs, shape, noise in SEASONS * n_tables
    ]

    def losses():
        rows = []
        for values, is_faulty in cases:
            verdict = mixing.judge_stationarity(values).verdict
            is_missed = verdict != ("violated" if is_faulty else "supported")
            rows.append((is_missed, verdict == "violated" and not is_faulty))
        rows += [(mixing.check_stationarity(x).period != period, 0) for period, x in seasons]
        return np.array(rows, float)

    names = [
        name
        for name in vars(tuning)
        if name.isupper() and name not in ("RATIO_SCALE", "SLOPE_COSINES")
    ]
    return [
        ratio_study(2000 if quick else 40_000, rng),
        slope_study(200 if quick else 4000, rng),
        scan("Verdicts and periods that are missed; false alarms", tuning, losses, quick, names),
    ]
