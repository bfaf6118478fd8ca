import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import lasso
from mixing.series import InputError
from tests.benchmarks.calibration._links_designs import Design, least_squares_p_values
from tests.benchmarks.harness import significantly_above


def sample(design, seed=0):
    return design.sample(np.random.default_rng(seed))


def pairs(links):
    return set(links.table(discovered_only=True)[["cause", "effect"]].itertuples(False, None))


FRAME = pd.DataFrame(sample(Design(4, 500, 0.2, 0.4)), columns=list("abcd"))
TRUE = {("a", "b"), ("c", "d")}
WIDE = Design(60, 150, 0.3, 0.7, "t(5)", 0.3)


@pytest.mark.parametrize("n_lags", [1, 3])
def test_the_statistic_is_that_of_least_squares_with_hc3_errors(n_lags):
    frame = pd.DataFrame(sample(Design(4, 2000, 0.0, 0.1, "shared volatility")), columns=[*"abcd"])
    links, (X, Y) = lasso.granger(frame, n_lags), lasso.lagged_design(frame, n_lags)
    fit = sm.OLS(Y["b"], sm.add_constant(X)).fit(cov_type="HC3")
    for cause in "acd":
        names = [f"{cause}.L{lag + 1}" for lag in range(n_lags)]
        wald = fit.wald_test(names, scalar=True)
        assert links.statistic.loc[cause, "b"] == pytest.approx(wald.statistic, rel=2e-3)
        without = sm.OLS(Y["b"], sm.add_constant(X.drop(columns=names))).fit()
        size = np.sign(fit.params[names].sum()) * np.sqrt(1 - fit.ssr / without.ssr)
        assert links.size.loc[cause, "b"] == pytest.approx(size)


def test_the_layout_of_the_result():
    links = lasso.granger(FRAME, 2, false_discovery_rate=0.01)
    assert pairs(links) == TRUE
    assert links.size.loc["a", "b"] > 0 > links.size.loc["c", "d"]
    assert (links.discovered.dtypes == "bool").all()
    assert np.isnan(np.diag(links.p_value)).all()
    assert (links.n_tests, links.n_discovered, links.n_obs, links.extra_lags) == (12, 2, 498, {})
    table = links.table()
    assert table["adjusted_p_value"].tolist() == pytest.approx(
        sm.stats.multipletests(table["p_value"], method="fdr_bh")[1]
    )
    one = lasso.granger(FRAME, 2, targets="b").p_value
    pd.testing.assert_frame_equal(one, links.p_value[["b"]])


def test_a_link_through_a_third_series_is_not_a_link():
    series = np.random.default_rng(0).standard_normal((1000, 3))
    series[1:, 1] += series[:-1, 0]
    series[1:, 2] += series[:-1, 1]
    assert pairs(lasso.granger(series, 2, false_discovery_rate=0.01)) == {("0", "1"), ("1", "2")}
    assert lasso.granger(series[:, [0, 2]], 2).discovered.loc["0", "1"]


@pytest.mark.parametrize("design", [Design(6, 300, 0.9, 0.2), WIDE], ids=["all", "selected"])
def test_units_order_and_workers_do_not_matter(design):
    series, calls = sample(design), []
    expected = lasso.granger(series, 1).statistic.to_numpy()
    changed = (series + 100) * np.geomspace(1e-80, 1e80, design.n_series)
    found = lasso.granger(changed[:, ::-1], 1).statistic.to_numpy()[::-1, ::-1]
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-6)
    spread = lasso.granger(series, 1, n_jobs=2, progress=lambda *done: calls.append(done))
    np.testing.assert_array_equal(spread.statistic, expected)
    assert calls[-1] == (len(calls), len(calls))


def test_more_columns_than_rows():
    design = Design(60, 150, 0.3, 0.8, "t(5)", 0.3, n_lags=3)
    links = lasso.granger(sample(design), 3)
    found, truth = links.discovered.to_numpy(), design.links() != 0
    assert (links.controls, found[truth].mean() > 0.9) == ("selected", True)
    assert found[~truth].sum() <= 4


@pytest.mark.parametrize("n_others", [0, 130])
@pytest.mark.parametrize("gap", [0.0, 1e-3])
def test_collinear_series_share_their_credit(n_others, gap):
    noise = np.random.default_rng(1).standard_normal((500, n_others + 1))
    frame = FRAME.assign(twin=3 * FRAME["a"] + gap * noise[:, -1]).join(pd.DataFrame(noise[:, :-1]))
    links = lasso.granger(frame, 1, false_discovery_rate=0.001)
    assert links.collinear == (("a", "twin"),)
    assert pairs(links) == {("a + twin", "b"), ("c", "d")}
    assert links.p_value.loc[["a", "twin"], "b"].isna().all() == (gap == 0)
    assert ("twin" in links.withheld_causes.get("a", "")) == (gap == 0)


def test_only_the_lags_that_are_not_collinear_are_counted():
    links = lasso.granger(FRAME.assign(late=FRAME["a"].shift(2)).dropna(), 3)
    assert links.degrees_of_freedom.tolist() == [2, 3, 3, 3, 2]
    assert links.discovered.loc["a", ["b", "late"]].all()


def test_every_missing_p_value_has_its_reason():
    thrice = FRAME["c"].to_numpy()[::-1].cumsum().cumsum().cumsum()
    frame = FRAME.assign(flat=0.1, trend=0.1 * np.arange(500), wild=thrice)
    links = lasso.granger(frame, 1)
    table = links.table()
    assert (table["p_value"].isna() == (table["reason"] != "")).all()
    assert set(links.withheld_causes) == {"flat", "trend", "wild"}
    assert "not stationary" in links.withheld_causes["wild"]
    assert set(links.withheld_effects) == {"flat", "trend"}
    assert pairs(links) >= TRUE


@pytest.mark.parametrize("n_sums", [1, 2])
def test_integrated_series_get_extra_lags_and_keep_their_level(n_sums):
    series, n_false = np.random.default_rng(0).standard_normal((30, 200, 6)) + 0.2, 0
    for _ in range(n_sums):
        series = series.cumsum(axis=1)
    for table in series:
        links = lasso.granger(table, 1)
        n_false += np.sum(links.p_value.to_numpy() < 0.05)
    assert min(links.extra_lags.values()) == n_sums
    assert not significantly_above(n_false, 30 * 30, 0.05)


@pytest.mark.parametrize(
    "design", [Design(10, 400, 0.0, 0.0, "long memory"), Design(30, 200, 0.8, 0.0)], ids=str
)
def test_slow_series_that_are_independent_keep_their_level(design):
    ours, theirs, tested = 0, 0, ~np.eye(design.n_series, dtype=bool)
    for seed in range(n_runs := 12_000 // tested.sum()):
        series = sample(design, seed)
        ours += np.sum(lasso.granger(series, 1).p_value.to_numpy()[tested] < 0.05)
        theirs += np.sum(least_squares_p_values(series, 1)[tested] < 0.05)
    assert not significantly_above(ours, n_runs * tested.sum(), 0.05)
    assert significantly_above(theirs, n_runs * tested.sum(), 0.05)


def test_a_factor_behind_growing_series_is_not_a_link():
    """Each block of five series has weak links, which add up to a root of 1.02."""
    design = Design(100, 210, 0.3, 0.18, "normal", 0.3, layout="blocks")
    found = np.array([lasso.granger(sample(design, seed), 1).p_value for seed in range(4)])
    nulls = found[(design.links() == 0) & ~np.isnan(found)]
    assert len(nulls) > 30_000
    assert not significantly_above(np.sum(nulls < 0.001), len(nulls), 0.001)


def test_dates_set_the_order_and_masks_are_refused():
    dated = FRAME.set_axis(pd.date_range("1980", periods=len(FRAME), freq="MS"))
    for table in dated[::-1], dated[::-1].reset_index(names="date"):
        assert pairs(lasso.granger(table, 1, false_discovery_rate=0.01)) == TRUE
    X, Y = lasso.lagged_design(dated, 1)
    np.testing.assert_allclose(lasso.infer(X, Y[::-1]).coef, lasso.infer(X, Y).coef)
    with pytest.raises(InputError, match="masked"):
        lasso.granger(np.ma.masked_greater(FRAME.to_numpy(), 2), 1)


def test_a_link_between_cointegrated_series_is_found():
    links = lasso.granger(sample(Design(2, 500, 1.0, 0.3, layout="cointegrated")), 1)
    assert pairs(links) == {("0", "1")}


def test_a_rare_event_is_not_a_false_cause():
    """With two events the HC3 variance has two squares to go on, and is often far too small."""
    series = np.random.default_rng(0).standard_normal((400, 41))
    series[:, 0] = np.isin(np.arange(400), [100, 250])
    assert lasso.granger(series, 1).p_value.iloc[0].min() > stats.norm.sf(3.5)


def test_no_lag_reaches_across_a_break():
    """The link holds only from the last row of one stretch to the first of the next."""
    series, breaks = np.random.default_rng(0).standard_normal((900, 2)), np.arange(3, 900, 3)
    series[breaks, 1] += 2 * series[breaks - 1, 0]
    assert lasso.granger(series, 1).discovered.loc["0", "1"]
    assert lasso.granger(series, 1, breaks=breaks).p_value.loc["0", "1"] > 0.01


@pytest.mark.parametrize("n_lags", [0, 1])
@pytest.mark.parametrize("n_others", [0, 150])
def test_exog_is_tested_on_its_current_value(n_lags, n_others):
    noise = pd.DataFrame(np.random.default_rng(0).standard_normal((500, n_others + 1)))
    frame = FRAME.assign(a=FRAME["a"] + noise[0]).join(noise)
    links = lasso.granger(frame, n_lags, targets=["a", "c"], exog=list(map(str, noise)))
    assert links.discovered.loc["0"].tolist() == [True, False]
    assert links.degrees_of_freedom["0"] == n_lags + 1


@pytest.mark.parametrize("shape", [(30, 2), (11, 3), (30, 200), (50, 1)])
def test_the_smallest_tables(shape):
    series = np.random.default_rng(0).standard_normal(shape)
    links = lasso.granger(series, 1, false_discovery_rate=0.01)
    assert (links.n_tests, links.n_discovered) == (shape[1] * (shape[1] - 1), 0)
    assert repr(links).startswith("Links(0 of")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: lasso.granger(FRAME[:30], 12), "fewer lags"),
        (lambda: lasso.granger(FRAME, 1, false_discovery_rate=1), "false_discovery_rate"),
        (lambda: lasso.granger(FRAME[["a", "a"]], 1), "named 'a'"),
        (lambda: lasso.infer(FRAME[:5], FRAME["a"][:5]), "rows"),
        (lambda: lasso.infer(FRAME, FRAME["a"], failure_prob=1e-300), "failure_prob"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
