"""The false share and the power of the Granger tests, and the coverage of single coefficients."""

import numpy as np
from scipy import stats

import lasso
from mixing.series import seeded_map
from tests.benchmarks.calibration._links_designs import (
    Design,
    autoregression,
    least_squares_p_values,
)
from tests.benchmarks.harness import Study

RATE, COVERAGE = 0.05, 0.93
SHARE_OF_PEER, WIDEST_POWER = 0.95, 0.8
WIDEST = "220 × 200, one link of 0.45 each"
# Designs and their numbers of runs. These helped to choose the method: the wide ones of 70, 40 and
# 110 series, the first two of 220 series, the first of each kind with weak links, and the first
# two short ones.
KINDS = {
    "clustered volatility, factor": [
        (Design(30, 600, 0.4, 0.22, "GARCH", 0.3), 120),
        (Design(12, 250, 0.2, 0.25, "GARCH", 0.6, layout="hubs"), 300),
        (Design(15, 800, 0.3, 0.17, "shared volatility", 0.4, 2), 150),
    ],
    "t, skewed or rounded noise": [
        (Design(25, 400, 0.4, 0.2, "t(5)", 0.2, layout="ring"), 120),
        (Design(10, 600, 0.2, 0.17, "t(3)", 0.3, 3), 200),
        (Design(15, 250, 0.5, 0.25, "skewed"), 200),
        (Design(15, 300, 0.3, 0.12, "rounded", layout="blocks"), 150),
    ],
    "persistent": [
        (Design(12, 500, 0.78, 0.14, "GARCH", 0.3), 200),
        (Design(16, 700, 0.94, 0.09, "t(5)", 0.4), 150),
        (Design(12, 400, 0.92, 0.0, "normal", 0.3), 300),
        (Design(28, 240, 0.82, 0.0, "t(5)", 0.2), 300),
    ],
    "unit roots": [
        (Design(10, 250, 1.0, 0.0, "GARCH", 0.4, 2), 200),
        (Design(10, 400, 1.0, 0.25, "t(5)", 0.3, layout="cointegrated"), 200),
    ],
    "too few lags": [
        (Design(8, 900, 0.2, 0.0, "slow level"), 200),
        (Design(15, 300, 0.3, 0.0, "AR noise", 0.3), 200),
        (Design(14, 700, 0.1, 0.0, "long memory"), 200),
    ],
    "wide": [
        (Design(16, 40, 0.4, 0.0, "t(5)", 0.3), 200),
        (Design(70, 110, 0.4, 0.0, "GARCH", 0.5), 120),
        (Design(60, 180, 0.3, 0.0, "skewed", 0.5), 120),
        (Design(120, 400, 0.2, 0.17, "t(5)", 0.2, layout="blocks"), 20),
        (Design(40, 240, 0.5, 0.35, "skewed", 0.3, 4, "hubs"), 50),
        (Design(110, 220, 0.75, 0.22, "shared volatility"), 40),
        (Design(80, 260, 0.3, 0.4, "burst", 0.3), 40),
        (Design(90, 190, 0.65, 0.3, "t(5)", 0.2, layout="ring"), 40),
        (Design(50, 230, 0.6, 0.3, "GARCH", 0.2, 2), 40),
    ],
    WIDEST: [
        (Design(220, 200, 0.25, 0.45, "GARCH", 0.35, layout="ring"), 12),
        (Design(220, 200, 0.4, 0.45, "shared volatility", 0.2, layout="ring"), 12),
        (Design(220, 200, 0.0, 0.45, "t(5)", layout="ring"), 12),
        (Design(220, 200, 0.2, 0.45, "skewed", layout="ring"), 12),
    ],
    "weak links, factor": [
        (Design(100, 210, 0.3, 0.17, "normal", 0.3, layout="blocks"), 150),
        (Design(60, 160, 0.4, 0.12, "t(5)", 0.5, layout="blocks"), 150),
    ],
    # Each block of five series has a root of 1.02.
    "weak links, factor, explosive": [
        (Design(100, 210, 0.3, 0.18, "normal", 0.3, layout="blocks"), 150),
        (Design(80, 180, 0.5, 0.13, "t(5)", 0.5, layout="blocks"), 150),
    ],
    "short and persistent": [
        (Design(30, 40, 0.9, 0.0), 300),
        (Design(30, 130, 0.9, 0.0), 150),
        (Design(50, 45, 0.93, 0.0, "GARCH", 0.3), 150),
        (Design(36, 50, 0.85, 0.15, "skewed"), 150),
        (Design(45, 200, 0.93, 0.0, "GARCH", 0.2), 90),
    ],
}
QUICK = {
    "clustered volatility": [(Design(10, 300, 0.4, 0.25, "GARCH", 0.3), 30)],
    "persistent": [(Design(10, 300, 0.9, 0.0), 30)],
    "wide": [(Design(60, 150, 0.3, 0.45, "t(5)", layout="ring"), 4)],
}
# Rows, columns, and the autocorrelation of both the predictors and the errors. The first two helped
# to choose the method, as did the first of each persistent kind.
REGRESSIONS = {
    "regressions, autocorrelated errors": [
        ((250, 8, 0.7), 300),
        ((200, 300, 0.4), 40),
        ((100, 150, 0.2), 80),
    ],
    "regressions, persistent errors, all controls": [
        ((150, 8, 0.95), 300),
        ((320, 45, 0.87), 200),
        ((90, 5, 0.88), 300),
    ],
    "regressions, persistent errors, selected": [
        ((350, 110, 0.95), 100),
        ((300, 85, 0.92), 100),
        ((220, 130, 0.88), 100),
    ],
}
QUICK_REGRESSIONS = {"regressions, autocorrelated errors": [((300, 6, 0.8), 40)]}


def shares(p_values, links):
    """The false share and the power of Benjamini and Hochberg's rule."""
    tested = ~np.eye(len(links), dtype=bool) & ~np.isnan(p_values)
    found = stats.false_discovery_control(p_values[tested]) <= RATE
    n_true = np.sum(found & (links[tested] != 0))
    return (found.sum() - n_true) / max(found.sum(), 1), n_true / max(np.count_nonzero(links), 1)


def links_once(design, rng):
    series, links = design.sample(rng), design.links()
    ours = shares(lasso.granger(series, design.n_lags).p_value.to_numpy(), links)
    if 2 * design.n_series * design.n_lags >= design.n_obs:
        return *ours, np.nan, np.nan
    return *ours, *shares(least_squares_p_values(series, design.n_lags), links)


def mean_and_error(values):
    return np.mean(values), np.std(values, ddof=1) / np.sqrt(len(values))


def link_faults(runs, kind):
    """The peer sets the power to be matched only where it keeps its own false share."""
    share, error = mean_and_error(runs[:, 0])
    if share - 3 * error > RATE:
        yield "the false share is above 5%"
    gain, error = mean_and_error(runs[:, 1] - SHARE_OF_PEER * runs[:, 3])
    if runs[:, 2].mean() <= RATE and gain + 3 * error < 0:
        yield "the power is below 0.95 of the peer's"
    if kind == WIDEST and runs[:, 1].mean() < WIDEST_POWER:
        yield "the power is below 0.8"


def link_studies(kinds, rng, n_jobs):
    summary, detail, faults = [], [], []
    for kind, designs in kinds.items():
        runs = [
            np.array(seeded_map(links_once, [design] * count, rng=rng, n_jobs=n_jobs))
            for design, count in designs
        ]
        for (design, _), found in zip(designs, runs, strict=True):
            detail.append([design, *link_cells(found, found if design.strength else None)])
            faults += [f"{fault} on {design}" for fault in link_faults(found, kind)]
        linked = [
            found for found, (design, _) in zip(runs, designs, strict=True) if design.strength
        ]
        pooled = np.concatenate(runs), np.concatenate(linked) if linked else None
        summary.append([kind, *link_cells(*pooled)])
    header = ["false share", "power", "peer's false share", "peer's power"]
    return [
        Study("`granger` at a false discovery rate of 0.05", ["designs", *header], summary, faults),
        Study("`granger` by design", ["design", *header], detail, detail=True),
    ]


def link_cells(runs, linked):
    means = runs.mean(axis=0), np.full(4, np.nan) if linked is None else linked.mean(axis=0)
    others = means[1][1], means[0][2], means[1][3]
    false_share = "{:.3f}±{:.3f}".format(*mean_and_error(runs[:, 0]))
    return [false_share, *("" if np.isnan(value) else f"{value:.2f}" for value in others)]


def coverages(found, truth, own):
    covers = (found.lower <= truth) & (truth <= found.upper)
    masks = truth == 0, (truth != 0) & ~own, (truth != 0) & own
    return [covers[mask].mean() if mask.any() else np.nan for mask in masks]


def autoregression_once(design, rng):
    truth = design.coef()
    own = np.eye(*truth.shape, k=design.n_series - len(truth), dtype=bool)
    found = lasso.infer(*lasso.lagged_design(design.sample(rng), design.n_lags))
    return coverages(found, truth, own)


def regression_once(case, rng):
    """Neighbouring predictors are correlated, and the errors grow with the first of them."""
    n_obs, n_features, rho = case
    draws, truth = autoregression(rng, (n_obs, n_features + 2), rho), np.zeros((n_features, 1))
    X, truth[:10:2] = draws[:, 2:] + 0.6 * draws[:, 1:-1], 0.6
    errors = draws[:, :1] * np.sqrt(0.5 + X[:, :1] ** 2 / 3)
    return coverages(lasso.infer(X, X @ truth + errors), truth, np.zeros_like(truth, bool))


def coefficient_studies(kinds, regressions, rng, n_jobs):
    stationary = {
        kind: [(autoregression_once, design, max(3, count // 3)) for design, count in designs]
        for kind, designs in kinds.items()
        if not kind.endswith(("unit roots", "too few lags", "explosive"))
    }
    for kind, cases in regressions.items():
        stationary[kind] = [(regression_once, *case) for case in cases]
    summary, detail, faults = [], [], []
    for kind, cases in stationary.items():
        runs = [
            np.array(seeded_map(once, [case] * count, rng=rng, n_jobs=n_jobs))
            for once, case, count in cases
        ]
        for (_, case, _), found in zip(cases, runs, strict=True):
            detail.append([case, *coverage_cells(found)])
            if (found.mean(axis=0) + 3 * stats.sem(found) < COVERAGE).any():
                faults.append(f"intervals cover in under 93% of runs on {case}")
        summary.append([kind, *coverage_cells(np.concatenate(runs))])
    header = ["zeros", "links", "own lags"]
    return [
        Study("Coverage of `infer`'s 95% intervals", ["designs", *header], summary, faults),
        Study("`infer` by design", ["design", *header], detail, detail=True),
    ]


def coverage_cells(runs):
    given = (column[~np.isnan(column)] for column in runs.T)
    return [f"{column.mean():.3f}" if len(column) else "" for column in given]


def run(*, seed, quick, n_jobs):
    rng = np.random.default_rng(seed)
    kinds, regressions = (QUICK, QUICK_REGRESSIONS) if quick else (KINDS, REGRESSIONS)
    return [
        *link_studies(kinds, rng, n_jobs),
        *coefficient_studies(kinds, regressions, rng, n_jobs),
    ]
