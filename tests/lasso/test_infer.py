import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import linalg, signal, special

import lasso
from lasso.inference import arma, tuning
from tests.benchmarks.calibration._links_designs import Design, autoregression
from tests.benchmarks.calibration.links import regression_once
from tests.benchmarks.harness import significantly_below


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_long_regression_agrees_with_statsmodels(rng):
    X = rng.standard_normal((20_000, 3)) * [1, 1e-9, 1e9]
    y = X @ [1, 2e9, 0] + X[:, 0] * rng.standard_normal(20_000)
    scales = X.std(axis=0)
    found, peer = lasso.infer(X, y), sm.OLS(y, sm.add_constant(X / scales)).fit(cov_type="HC3")
    assert found.coef[:, 0] * scales == pytest.approx(peer.params[1:], abs=1e-4)
    assert found.std_error[:, 0] * scales == pytest.approx(peer.bse[1:], rel=0.03)
    assert found.lower[:, 0] * scales == pytest.approx(peer.conf_int()[1:, 0], abs=1e-3)


def test_autocorrelated_errors_get_their_long_run_variance(rng):
    X, errors = np.split(autoregression(rng, (20_000, 3), 0.7), [2], axis=1)
    expected = np.sqrt((1 + 0.7**2) / (1 - 0.7**2) / 20_000)
    assert lasso.infer(X, errors).std_error[:, 0] == pytest.approx([expected] * 2, rel=0.07)


def test_a_coefficient_that_drifts_gets_its_long_run_variance(rng):
    """The errors are white, and yet their products with the predictor are autocorrelated."""
    x, slope = rng.choice([-1.0, 1.0], 40_000), autoregression(rng, 40_000, 0.8)
    expected = np.sqrt((1 + 0.8) / (1 - 0.8) / 40_000)
    assert lasso.infer(x, slope * x).std_error[0, 0] == pytest.approx(expected, rel=0.15)


def test_own_lags_are_covered_where_least_squares_is_biased(rng):
    design, ours, theirs = Design(30, 300, 0.7, 0.0), 0, 0
    for _ in range(8):
        X, Y = lasso.lagged_design(design.sample(rng), 1)
        found, plain = lasso.infer(X, Y), np.diag(lasso.fit(X, Y, 0).coef)
        ours += np.sum((np.diag(found.lower) < 0.7) & (np.diag(found.upper) > 0.7))
        theirs += np.sum(np.abs(plain - 0.7) < np.diag(found.upper - found.coef))
    assert not significantly_below(ours, 240, 0.95)
    assert significantly_below(theirs, 240, 0.95)


def test_very_persistent_own_lags_are_covered_among_many(rng):
    found = lasso.infer(*lasso.lagged_design(Design(130, 500, 0.995, 0.0).sample(rng), 1))
    covers = (np.diag(found.lower) < 0.995) & (np.diag(found.upper) > 0.995)
    assert not significantly_below(covers.sum(), covers.size, 0.95)


@pytest.mark.parametrize(
    "design",
    [Design(30, 40, 0.9, 0.0), Design(30, 130, 0.9, 0.0)],
    ids=["selected", "all"],
)
def test_persistent_own_lags_are_covered_in_short_samples(rng, design):
    hits = 0
    for _ in range(10):
        found = lasso.infer(*lasso.lagged_design(design.sample(rng), 1))
        hits += np.sum((np.diag(found.lower) < 0.9) & (np.diag(found.upper) > 0.9))
    assert not significantly_below(hits, 300, 0.95)


def test_own_lags_need_no_names(rng):
    series = Design(12, 60, 0.9, 0.0, n_lags=3).sample(rng)
    X, Y = lasso.lagged_design(series, 3, breaks=[30])
    named = lasso.infer(*lasso.lagged_design(pd.DataFrame(series).add_prefix("x"), 3, breaks=[30]))
    np.testing.assert_allclose(
        lasso.infer(5 - 2 * X[:, ::-1], Y).p_value[::-1], named.p_value, 1e-4
    )


def test_own_lags_that_outnumber_the_rows_are_selected_like_the_rest(rng):
    found = lasso.infer(*lasso.lagged_design(pd.DataFrame({"y": rng.standard_normal(90)}), 50))
    assert not significantly_below(np.sum(found.p_value > 0.05), 50, 0.95)


def test_an_own_lag_does_not_take_the_credit_of_persistent_predictors(rng):
    hits = 0
    for _ in range(30):
        draws = autoregression(rng, (200, 101), 0.85)
        X = draws[:, 1:] + 0.6 * draws[:, :-1]
        y = signal.lfilter([1], [1, -0.4], 0.6 * X[:, :10:2].sum(axis=1) + rng.standard_normal(200))
        found = lasso.infer(np.column_stack([y[:-1], X[1:]]), y[1:])
        hits += found.lower[0, 0] < 0.4 < found.upper[0, 0]
    assert not significantly_below(hits, 30, 0.95)


def test_a_link_is_covered_where_own_lags_take_part_of_it(rng):
    design, hits = Design(30, 40, 0.9, 0.3), 0
    truth = design.links()
    for _ in range(30):
        found = lasso.infer(*lasso.lagged_design(design.sample(rng), 1))
        hits += np.sum(((found.lower < truth) & (truth < found.upper))[truth != 0])
    assert not significantly_below(hits, 450, 0.95)


@pytest.mark.parametrize("case", [(350, 110, 0.95), (150, 8, 0.95)], ids=["selected", "all"])
def test_persistent_errors_that_persistent_predictors_fit_by_chance(rng, case):
    n_nonzero = min(5, case[1] // 2)
    hits = sum(round(n_nonzero * regression_once(case, rng)[1]) for _ in range(60))
    assert not significantly_below(hits, 60 * n_nonzero, 0.95)


def test_the_restricted_likelihood_is_that_of_the_residuals(rng):
    """The cosine transform diagonalises covariances that are ratios of (1 − r)² + r·Δ'Δ."""
    X, y = autoregression(rng, (30, 3), 0.8), autoregression(rng, (30, 1), 0.8)
    contrasts = linalg.null_space(sm.add_constant(X).T)
    steps, residuals = np.diff(np.eye(30), axis=0), contrasts.T @ y[:, 0]
    variances, likelihoods = [], []
    for roots in itertools.product(tuning.MA_ROOTS, arma.AR_ROOTS):
        ma, ar = ((1 - root) ** 2 * np.eye(30) + root * steps.T @ steps for root in roots)
        shape = contrasts.T @ ma @ np.linalg.solve(ar, contrasts)
        variances.append(residuals @ np.linalg.solve(shape, residuals) / 26)
        likelihoods.append(-(26 * np.log(variances[-1]) + np.linalg.slogdet(shape)[1]) / 2)
    found = arma.innovation_moments(linalg.orth(X - X.mean(axis=0)), y)[0, :, 0]
    assert found == pytest.approx(special.softmax(likelihoods) * variances, rel=1e-4)


def test_a_burst_does_not_choose_the_controls(rng):
    design = Design(70, 240, 0.4, 0.35, "burst", 0.4)
    found, truth = lasso.infer(*lasso.lagged_design(design.sample(rng), 1)), design.coef()
    covers = ((found.lower < truth) & (truth < found.upper))[truth != 0]
    assert not significantly_below(covers.sum(), covers.size, 0.95)


def test_a_correlate_of_a_true_predictor_is_cleared_among_many(rng):
    X = rng.standard_normal((150, 400))
    X[:, 1] += X[:, 0]
    found = lasso.infer(X, X[:, 0] + rng.standard_normal(150), failure_prob=0.001)
    assert found.controls == "selected"
    assert 0 < found.lower[0, 0] < 1 < found.upper[0, 0]
    assert found.lower[1, 0] < 0 < found.upper[1, 0]


@pytest.mark.parametrize("n_features", [4, 60])
def test_collinear_columns_are_withheld_and_named(rng, n_features):
    X = pd.DataFrame(rng.standard_normal((100, n_features))).add_prefix("x")
    X = X.assign(total=X["x0"] + X["x1"], flat=3.0)
    Y = pd.DataFrame({"y": X["x2"] + rng.standard_normal(100), "exact": X["x3"], "level": 1.0})
    found = lasso.infer(X, Y)
    table = found.table()
    assert set(found.withheld) == {"x0", "x1", "total", "flat"}
    assert table.loc[("y", "total"), ["lower", "upper"]].tolist() == [-np.inf, np.inf]
    assert table.loc[("y", "x2"), "p_value"] < 1e-6
    assert table.loc[("exact", "x3"), "coef"] == pytest.approx(1)
    assert (table.loc["exact", "p_value"] < 0.05).sum() == 1
    assert table["p_value"].isna().sum() == 4 * 3
    text = str(found.summary())
    assert all(word in text for word in ["std err", "P>|t|", "[0.025", "total: It is constant"])
