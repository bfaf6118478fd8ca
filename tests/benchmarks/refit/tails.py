"""Refit the constants of `tails.estimation.tuning`, one at a time, on the laws marked as tuned on.

Each constant trades a risk against a cost. If an exact test shows the risk to be above 5% on some
law, the refitted value is the safest candidate. Otherwise it is the cheapest that is no riskier
than the value in use, if that saves a twentieth of the cost. All candidates see the same samples.
"""

import functools

import numpy as np

from mixing.series import seeded_map
from tails.estimation import tuning
from tests.benchmarks.calibration import tails as study
from tests.benchmarks.harness import Study, significantly_above
from tests.benchmarks.refit._scan import changed

MOST_RISK, LEAST_SAVING = 0.05, 0.05
N_RUNS, QUICK_RUNS = 150, 2

# A measure is an outcome of the calibration study, the rows in a sample, and the laws, by name.
PLAIN = "normal", "Laplace", "Gumbel", "Weibull 0.7", "generalised normal 4", "Weibull 1.3"
ERROR = "error", 500, (*PLAIN, "half-normal, copula AR(0.5)", "Weibull 0.4")
LOOSENESS = "looseness", 500, PLAIN[:3]
EXPONENT_MISSED = "exponent missed", 2000, ("half-normal, copula AR(0.5)", "Weibull 3, held")
FAR_INDEX_MISSED = "index missed", 20_000, ("Pareto 1.5", "GARCH(0.30, 0.60)")
MIXED_INDEX_MISSED = "index missed", 2000, ("Student 2.5 under noise",)
GARCH_INDEX_MISSED = "index missed", 500, ("GARCH(0.12, 0.87)",)
RARE_INDEX_MISSED = "index missed", 2000, ("stable 1.8", "Pareto 3, random sign")
FEW_MOMENTS = "1 / moments", 1000, ("Student 3", "normal", "GARCH(0.10, 0.85)")
HEAVY_MISSED = "envelope misses", 200, ("Student 3, copula AR(0.9)", "Student 5", "Pareto 1.5")
PERSISTENT_MISSED = "envelope misses", 2000, ("Student 3, copula AR(0.98)",)
ZEROS_MISSED = "index missed", 2000, ("Student 1.9, 70% zeros", "Pareto 1.5, 70% zeros")
MISFIT_ALARMS = "violated", 20_000, ("expon with 3.0% at 5 times the scale",)
SKEWED_ALARMS = "violated", 2000, ("square of logistic", "expon with 3.0% at 5 times the scale")
UNDETECTED = "inconclusive", 2000, ("Student 3", "Pareto 3")
SHORT_SUPPORT = "supported", 60, ("Student 3, copula AR(0.98)", "GARCH(0.10, 0.85)")
GARCH_SUPPORT = "supported", 2000, ("GARCH(0.10, 0.85)",)
NO_SUPPORT = "inconclusive", 500, ("normal, copula AR(0.9)", "Poisson 4, copula AR(0.5)")
NO_LONG_SUPPORT = "inconclusive", 20_000, ("half-normal, copula AR(0.5)",)
TIES_MISSED = "envelope misses", 200, ("Poisson 0.3", "rounded normal", "exponential, 70% zeros")
TIES_LOOSE = "looseness", 200, ("Bernoulli 0.1, copula AR(0.5)", "exponential, 70% zeros")
HELD = "clustering", 2000, ("Weibull 3, held", "negative binomial(2, 0.3), held")

TRADES = {
    "INNERMOST_SHARE": ((0.6, 0.99), EXPONENT_MISSED, ERROR),
    "ATOM_RATIO": ((2.5, 1e6), ZEROS_MISSED, TIES_LOOSE),
    "HELD_SHARE": ((0.02, 0.6), HELD, NO_SUPPORT),
    "EDGE_COUNT": ((3, 20), TIES_MISSED, TIES_LOOSE),
    "MISFIT": ((0, 0.005), MISFIT_ALARMS, UNDETECTED),
    "CENTRE_ERROR": ((0, 1.5), SKEWED_ALARMS, UNDETECTED),
    "CORE_DISCOUNT": ((0, 0.5), MIXED_INDEX_MISSED, FEW_MOMENTS),
    "EXPONENT_SPREAD": ((0.4, 1), EXPONENT_MISSED, ERROR),
    "RARE_SHAPE_WEIGHT": ((0.05, 1), RARE_INDEX_MISSED, FEW_MOMENTS),
    "HANDICAP": ((0, 1.6), SKEWED_ALARMS, UNDETECTED),
    "SUPPORT_POINTS": ((0, 200), SHORT_SUPPORT, NO_SUPPORT),
    "LEAST_CLUSTERING": ((0, 0.1), GARCH_SUPPORT, NO_LONG_SUPPORT),
    "MODEL_ERROR": ((0.05, 0.3), FAR_INDEX_MISSED, LOOSENESS),
    "INFLATION_POWER": ((0, 0.6), PERSISTENT_MISSED, LOOSENESS),
    "CLUSTERING_ROWS": ((0, 1500), GARCH_INDEX_MISSED, FEW_MOMENTS),
    "HEAVY_MISS_SHARE": ((0.03, 0.2), HEAVY_MISSED, LOOSENESS),
}


def measured(measure, seed, n_runs):
    name, n_obs, laws = measure
    rng, cases = np.random.default_rng(seed), {case.name: case for case in study.all_cases()}
    cells = [study.simulate(cases[law], n_obs, n_runs, rng) for law in laws]
    if name == "1 / moments":
        return np.mean([1 / runs["moments"] for runs in cells])
    if name in ("looseness", "error"):
        return np.mean([(np.mean if name == "error" else np.median)(runs[name]) for runs in cells])
    return max(runs[name].mean() for runs in cells)


def trade(setting, rng, seed, n_runs):
    """The risk and the cost with one constant changed."""
    name, value = setting
    with changed(tuning, name, value):
        return [measured(measure, seed, n_runs) for measure in TRADES[name][1:]]


def refitted(trades, n_runs):
    """``trades`` maps each value to its risk and cost, with the value in use first."""
    used, (risk, cost) = next(iter(trades.items()))
    if significantly_above(round(risk * n_runs), n_runs, MOST_RISK, level=0.05):
        return min(trades, key=trades.get)
    better = [v for v, (r, c) in trades.items() if r <= risk and c < (1 - LEAST_SAVING) * cost]
    return min(better, key=lambda value: trades[value][1], default=used)


def run(*, seed, quick, n_jobs):
    candidates = {name: [getattr(tuning, name), *TRADES[name][0]] for name in TRADES}
    settings = [(name, value) for name, values in candidates.items() for value in values]
    work = functools.partial(trade, seed=seed, n_runs=QUICK_RUNS if quick else N_RUNS)
    found = dict(zip(settings, seeded_map(work, settings, rng=seed, n_jobs=n_jobs), strict=True))
    rows = []
    for name, values in candidates.items():
        trades = {value: found[name, value] for value in values}
        best = refitted(trades, QUICK_RUNS if quick else N_RUNS)
        shown = (f"{value:g}: {risk:.3f}, {cost:.3f}" for value, (risk, cost) in trades.items())
        kinds = ", ".join(measure[0] for measure in TRADES[name][1:])
        rows.append([name, f"{getattr(tuning, name):g}", f"{best:g}", kinds, "; ".join(shown)])
    return [
        Study(
            "Tail constants", ["constant", "in use", "refitted", "risk, cost", "candidates"], rows
        )
    ]
