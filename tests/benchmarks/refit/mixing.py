"""Refit `mixing.estimation.tuning` and `mixing.decay.tuning`."""

import numpy as np

import mixing
from mixing.decay import tuning as decay_tuning
from mixing.estimation import tuning as estimation_tuning
from tests.benchmarks.calibration._mixing_processes import TUNED, long_memory
from tests.benchmarks.calibration.mixing import ALL_LAGS, LAGS, true_memory, true_rate
from tests.benchmarks.refit._scan import scan


def run(*, seed, quick, n_jobs):
    rng = np.random.default_rng(seed)
    n_paths, sizes = (2, [500]) if quick else (20, [200, 500, 2000])
    cases = [
        (process.truth(ALL_LAGS), process.sample(size, n_paths, rng))
        for process in TUNED.values()
        for size in sizes
    ]

    def log_errors():
        errors = (
            [mixing.estimate_beta(path, LAGS).beta - truth[: len(LAGS)] for path in paths]
            for truth, paths in cases
        )
        return np.array([np.log(np.mean(np.square(each))) / 2 for each in errors])

    short = [(truth, mixing.estimate_beta(path)) for truth, paths in cases for path in paths]
    for name in ("MA(2)", "stochastic volatility, 0.8"):  # Only a long path shows a shape's misfit.
        truth, paths = TUNED[name].truth(ALL_LAGS), TUNED[name].sample(50_000, n_paths // 2, rng)
        short += [(truth, mixing.estimate_beta(path)) for path in paths]
    long = [mixing.estimate_beta(x) for size in sizes for x in long_memory(0.9, size, n_paths, rng)]

    def model_loss(truth, estimate):
        fit, n_obs, rate = mixing.fit_decay(estimate), estimate.n_obs, true_rate(truth)
        loss = np.log(min(fit.model.first_lag_below(1 / n_obs, n_obs), n_obs))
        wrong = [np.any((fit.model.beta(ALL_LAGS) < truth)[truth > 1 / n_obs])]
        wrong.append(not fit.memory_interval[0] <= true_memory(truth) <= fit.memory_interval[1])
        if rate and fit.kind == "geometric" and fit.exponent == 1:
            loss += abs(np.log(fit.rate / rate))
            return loss, *wrong, not fit.rate_interval[0] <= rate <= fit.rate_interval[1], 0
        return loss, *wrong, 0, fit.kind == "polynomial"

    def model_losses():
        unseen = [(0, 0, 0, 0, mixing.fit_decay(each).kind == "geometric") for each in long]
        return np.array([model_loss(*case) for case in short] + unseen, float)

    title = "Decay: logs of the span and the rate's error; wrong models, memories, rates and kinds"
    return [
        scan("β: the log of the RMSE at lags 1 to 10", estimation_tuning, log_errors, quick),
        scan(title, decay_tuning, model_losses, quick),
        scan(title, estimation_tuning, model_losses, quick, ["LEVEL"]),
    ]
