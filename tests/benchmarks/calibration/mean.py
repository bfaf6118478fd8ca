"""The coverage and the width of the interval for a mean."""

import numpy as np

from concentration import mean_interval
from mixing.series import seeded_map
from tests.benchmarks.calibration import _mean_processes as series
from tests.benchmarks.harness import Study, rate, significantly_below

PROMISED, N_PATHS = 0.93, 250
# A name, a process and its length. Only the first, and long memory, helped to choose the method.
CASES = [
    ("AR(0.9)", series.arma([0.9]), 400),
    ("AR(2)", series.arma([1.2, -0.4]), 150),
    ("ARMA(1,1)", series.arma([0.8], [-0.45]), 500),
    ("lognormal AR(0.6)", series.lognormal(0.6, 0.8), 300),
    ("squared AR(0.7)", series.squares(0.7), 250),
    ("AR(0.8), skewed noise", series.arma([0.8], noise=series.exponential), 300),
    ("Metropolis chain", series.metropolis(1.5), 2000),
    ("faint slow level", series.with_noise(0.99, 0.25), 3000),
    ("ARMA(1,1), slow", series.arma([0.96], [-0.82]), 1500),
]
UNPROMISED = [
    ("two time scales", series.two_scales(0.7, 0.98, 0.4), 1000),
    ("long memory", series.long_memory(0.25), 400),
    ("Pareto(1.5)", lambda rng, shape: rng.pareto(1.5, shape) - 2, 400),
]


def batch(case, rng):
    process, n_obs, bound, n_paths = case
    found = mean_interval(process(rng, (n_obs, n_paths)), bound=bound)
    ends = (found.bound_lower, found.bound_upper) if bound else (found.lower, found.upper)
    return np.column_stack([found.mean, *ends])


def measure(process, n_obs, n_batches, rng, n_jobs=1, *, bound=False, n_paths=N_PATHS):
    """Return the number of runs, how many cover, how many are finite, and the median width."""
    tasks = [(process, n_obs, bound, n_paths)] * n_batches
    means, lower, upper = np.concatenate(seeded_map(batch, tasks, rng=rng, n_jobs=n_jobs)).T
    n_covered = np.sum((lower <= 0) & (upper >= 0))
    more = [process(rng, (n_obs, N_PATHS)).mean(axis=0) for _ in range(2 * n_batches)]
    truth = np.ptp(np.quantile(np.concatenate([means, *more]), [0.025, 0.975]))
    return len(means), n_covered, np.isfinite(upper).sum(), np.median(upper - lower) / truth


def bootstrap(values, n_draws=1000):
    """The stationary bootstrap of arch, at the block length that it recommends."""
    from arch.bootstrap import StationaryBootstrap, optimal_block_length

    length = optimal_block_length(values)["stationary"].iloc[0]
    return StationaryBootstrap(length, values, seed=0).conf_int(np.mean, n_draws).ravel()


def lookalike_once(fit, rng):
    """Whether each interval covers on a path of the fitted autoregression, with its residuals."""
    process = series.arma(fit.params[1:], noise=lambda rng, shape: rng.choice(fit.resid, shape))
    values = process(rng, (len(fit.model.endog), 1))[:, 0]
    found, peer = mean_interval(values, bound=False), bootstrap(values, 300)
    return found.lower <= 0 <= found.upper, peer[0] <= 0 <= peer[1]


def real_series(rng, n_jobs):
    from arch.data import core_cpi, vix
    from statsmodels.tsa.ar_model import ar_select_order

    prices, rows = core_cpi.load().to_numpy().ravel(), []
    tables = {"VIX": vix.load()["vix"].dropna(), "core inflation": 1200 * np.diff(np.log(prices))}
    for name, values in zip(tables, map(np.asarray, tables.values()), strict=True):
        found, fit = mean_interval(values), ar_select_order(values, 24, "aic").model.fit()
        covers = np.mean(seeded_map(lookalike_once, [fit] * 300, rng=rng, n_jobs=n_jobs), axis=0)
        widths = found.upper - found.lower, found.bound_upper - found.bound_lower
        widths = *widths, np.ptp(bootstrap(values)), np.ptp(values)
        rows.append([name, *(f"{x:.1f}" for x in widths), *(f"{x:.2f}" for x in covers)])
    header = ["series", "ours", "by concentration", "arch", "range", "ours covers", "arch covers"]
    return Study("Widths on real series", header, rows)


def run(*, seed, quick, n_jobs):
    rng, rows, bounds, faults = np.random.default_rng(seed), [], [], []
    for case in CASES[::3] if quick else CASES + UNPROMISED:
        name, process, n_obs = case
        runs, covered, finite, width = measure(process, n_obs, 1 if quick else 8, rng, n_jobs)
        rows.append([name, n_obs, rate(covered, runs), f"{finite / runs:.2f}", f"{width:.2f}"])
        if case in CASES and significantly_below(covered, runs, PROMISED):
            faults.append(f"the interval covers in under 93% of runs on {name}")
        options = {"bound": True, "n_paths": 2 if quick else 20}
        runs, covered, finite, width = measure(process, n_obs, 2, rng, n_jobs, **options)
        bounds.append([name, n_obs, rate(covered, runs), f"{finite / runs:.2f}", f"{width:.2f}"])
        if significantly_below(covered, runs, 0.95):
            faults.append(f"the interval by concentration under-covers on {name}")
    header = ["process", "T", "covers", "finite", "width"]
    return [
        Study("The 95% interval", header, rows, faults),
        *([] if quick else [real_series(rng, n_jobs)]),
        Study("The interval by concentration", header, bounds, detail=True),
    ]
