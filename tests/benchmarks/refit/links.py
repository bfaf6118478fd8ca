"""The tests of links at other values of each constant, on a design that it was chosen for."""

import numpy as np

import lasso
from lasso.inference import tuning
from tests.benchmarks.calibration._links_designs import Design, autoregression
from tests.benchmarks.calibration.links import regression_once, shares
from tests.benchmarks.refit._sweep import sweep


def links(design, rng):
    """false share, power"""
    p_values = lasso.granger(design.sample(rng), design.n_lags).p_value.to_numpy()
    return shares(p_values, design.links())


def regression(case, rng):
    """coverage of zeros, of the others"""
    return regression_once(case, rng)[:2]


def noisy_errors(shape, rng):
    """coverage, width"""
    errors = autoregression(rng, shape[0], 0.95) + 0.75 * rng.standard_normal(shape[0])
    found = lasso.infer(autoregression(rng, shape, 0.9), errors)
    return np.mean(found.p_value > 0.05), np.mean(found.upper - found.lower)


def own_lags(design, rng):
    """coverage of own lags, width"""
    found = lasso.infer(*lasso.lagged_design(design.sample(rng), 1))
    lower, upper = np.diag(found.lower), np.diag(found.upper)
    return np.mean((lower <= design.own) & (design.own <= upper)), np.mean(upper - lower)


SWEEPS = {
    "LEAST_SQUARES_SHARE": ((0.1, 0.25, 0.5), links, Design(60, 200, 0.3, 0.35, "GARCH", 0.3)),
    "VARIANCE_FLOOR": ((0.01, 0.8, 1.0), links, Design(45, 150, 0.3, 0.0, "skewed")),
    "FLOOR_DEGREES": ((1, 200, 1000), links, Design(30, 30, 0.3, 0.0)),
    "UNIT_ROOT_MARGIN": ((0.1, 0.3, 1.0), links, Design(4, 30, 0.3, 0.8)),
    "RESIDUAL_CLIP": ((1.0, 2.0, 100.0), links, Design(12, 300, 0.3, 0.25, "burst")),
    "CHANCE_CONTROLS": ((0.0, 0.5, 1.0), links, Design(100, 100, 0.3, 0.55, layout="ring")),
    "BURST_SIZE": ((1.0, 1.5, 100.0), links, Design(70, 240, 0.3, 0.3, "burst", 0.3)),
    "SLOW_LEVEL_RATIO": ((1.0, 2.0, 100.0), links, Design(10, 400, 0.0, 0.0, "long memory")),
    "NODEWISE_PENALTY": ((0.4, 0.55, 0.7), regression, (80, 160, 0.0)),
    "MA_ROOTS": (((0.0,), tuning.MA_ROOTS, (0.0, 0.5, 0.9)), noisy_errors, (200, 8)),
    "BIAS_ERROR": ((0.0, 0.5, 1.0), own_lags, Design(25, 130, 0.85, 0.0, "t(5)")),
    "MAX_LEVERAGE": ((0.1, 0.5, 0.99), own_lags, Design(8, 60, 0.9, 0.0)),
}


def run(*, seed, quick, n_jobs):
    return [sweep(tuning, SWEEPS, 2 if quick else 200, seed)]
