"""The check of the errors, and D by concentration, at other values of each constant."""

import numpy as np

import lasso
from lasso.theory.observed import tuning
from lasso.theory.observed.any_fit import Estimate
from lasso.theory.observed.design import Design
from lasso.theory.observed.route import Stated, check_and_concentrate
from mixing.series import Verdict
from tails import Bounded
from tests.benchmarks.calibration._master_designs import draw
from tests.benchmarks.refit._sweep import sweep


def concentrated(X, Y, noise=None, noise_variance=None):
    regression = lasso.Regression.of(X, Y)
    estimate = Estimate.of(Design(regression), lasso.select_penalty(regression, None).fit.coef)
    return check_and_concentrate(
        estimate, Stated(noise, noise_variance, (), (), (), True), 1, 0.05, 1
    )


def alarms(case, rng):
    """alarms on t3 errors, on these"""
    checks = (concentrated(*draw(name, *case[1:], rng)[:2])[0] for name in ("t3", case[0]))
    return [check.verdict == Verdict.VIOLATED for check in checks]


def misses(case, rng):
    """D too small, log of D over the exact one"""
    X, Y, truth = draw(*case, rng)
    ratio = concentrated(X, Y)[1].deviation / lasso.exact_deviation(X, Y, truth)
    return ratio < 1, np.log(ratio) if ratio < np.inf else np.nan


def objections(shape, rng):
    """objections to a true envelope, to one that an error passes fivefold"""
    X, noise = rng.standard_normal(shape), rng.uniform(-1, 1, shape[0])
    samples = noise, np.append(noise[1:], 5.0)
    return [concentrated(X, y, Bounded(1), 1.0)[1].fault == "noise" for y in samples]


SWEEPS = {
    "CLIP": ((2.0, 3.0, 100.0), alarms, ("a burst", 300, 6, 2)),
    "WINDOWS": (((), (16,), (4, 16, 64)), alarms, ("stochastic volatility", 150, 3, 2)),
    "LEAST_SQUARES_SHARE": ((0.0, 0.25, 0.6), misses, ("t5", 200, 45, 2)),
    "ENVELOPE_MARGIN": ((1.0, 2.0, 6.0), objections, (100, 10)),
}


def run(*, seed, quick, n_jobs):
    return [sweep(tuning, SWEEPS, 2 if quick else 200, seed)]
