"""The error of any linear fit, and the designs in which a plain sandwich estimate fails."""

import contextlib
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn.linear_model import Ridge

import lasso
import reports
from lasso.errors import memory, tuning
from lasso.errors.anchor import anchor
from lasso.errors.blocks import NoBoundError
from lasso.errors.least_squares import LeastSquares
from mixing.series import InputError
from tests.benchmarks.calibration import _errors_designs as designs
from tests.benchmarks.calibration.errors import own_ratios, ridge, thresholded, tuned_lasso
from tests.benchmarks.harness import SHARED_DATA, significantly_above


def draws(design, n_runs):
    return [design.draw(np.random.default_rng(seed)) for seed in range(n_runs)]


def is_wrong_too_often(design, n_runs=20):
    """For the Lasso, the default fit, the bound for any estimate, and the deviation bound."""
    wrong = []
    for data in draws(design, n_runs):
        own = lasso.estimate_error(data, None, lasso.select_penalty(data, None).penalty)
        default = lasso.fit_error(data, None, lasso.fit_model(data).fit)
        error = data.prediction_sizes(own.coef - design.coef).sum()
        deviation = np.abs(data.cross - data.gram @ design.coef).max()
        wrong.append(
            [
                own_ratios(data, design.coef, own).min() < 1,
                own_ratios(data, design.coef, default).min() < 1,
                lasso.error_bound(data, None, own.coef).prediction < error,
                lasso.deviation_bound(data, None, own.coef, rng=0).deviation < deviation,
            ]
        )
        assert own.prediction_upper < np.inf
    return [significantly_above(count, n_runs, 0.05) for count in np.sum(wrong, axis=0)]


OWN_LAGS = designs.own_lags(6, 0.3)
HARD = {
    "burst": designs.var("", 240, OWN_LAGS, designs.burst(2, 20, start=20)),
    "burst with a factor": designs.var("", 240, OWN_LAGS, designs.burst(3, 20, designs.factor)),
    "fall and rebound": designs.var("", 240, OWN_LAGS, designs.common_shock(-20, 15, 5)),
    "wrong row": designs.wrong_entries(240, 6, 1, 20),
    "long memory 0.3": designs.long_memory(500, [0.3] * 6),
    "long memory 0.4": designs.long_memory(500, [0.4] * 6),
    "tail index 2.7": designs.var("", 300, OWN_LAGS, designs.student(2.7)),
}


@pytest.mark.parametrize("name", HARD)
def test_a_hard_design_is_answered_and_covered(name):
    assert not any(is_wrong_too_often(HARD[name]))


@pytest.mark.parametrize(
    ("name", "constant", "value"),
    [
        ("burst", "UNEVEN_ALLOWANCE", 0.0),
        ("fall and rebound", "SAFE_LEVERAGE", np.inf),
        ("long memory 0.4", "MEMORY_EVIDENCE", np.inf),
    ],
)
def test_without_its_allowance_a_hard_design_is_not_covered(name, constant, value, monkeypatch):
    monkeypatch.setattr(tuning, "SAFE_LEVERAGE", np.inf)
    monkeypatch.setattr(tuning, constant, value)
    assert is_wrong_too_often(HARD[name], 12)[0]


def test_the_refit_without_outliers_is_least_squares_on_the_other_rows():
    rng = np.random.default_rng(0)
    X, Y = rng.standard_normal((2, 300, 4))
    X[100:103] += [[60], [-20], [10]]  # The first of these rows masks the last.
    data = lasso.Regression.of(X, Y)
    ols = LeastSquares.of(data)
    refit = ols.without_outliers(data)
    X, Y = (np.delete(table, range(99, 103), axis=0) for table in (X, Y))
    np.testing.assert_allclose(refit.coef, np.linalg.lstsq(X - X.mean(axis=0), Y)[0])
    plain = lasso.Regression.of(X, Y)
    assert not LeastSquares.of(plain).outliers.any()


def checked(design, seed, **options):
    """The report's part on the fit, and the true error as a share of the variance."""
    table = pd.DataFrame(design.draw(np.random.default_rng(seed)).source.table)
    part = reports.check(table, **options).to_dict()["lasso"]
    coef, entries = np.zeros_like(design.coef), part["coefficients"]
    coef[entries["feature"], entries["target"]] = entries["value"]
    data = lasso.Regression.lagged(table / table.std(), 1)
    truth = design.coef * np.outer(table.std(), 1 / table.std())
    return part, data.prediction_sizes(coef - truth).sum() / data.target_variances.sum()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {"penalty": "ebic"}) for name in ("burst", "fall and rebound", "long memory 0.3")),
        *((name, {}) for name in ("burst with a factor", "tail index 2.7")),
        ("wrong row", {"model": Ridge(50)}),
    ],
)
def test_the_report_covers_each_kind_of_fit(name, options):
    part, share = checked(HARD[name], 3, **options)
    assert share < part["error_bound"]["share"] < np.inf


def test_the_report_gives_cointegrated_levels_no_bound():
    part, _ = checked(designs.cointegrated(300, 6, spread=4.0), 0)
    assert part["error_bound"]["share"] is None


def test_the_order_of_long_memory_is_bounded_and_short_memory_has_none():
    data = draws(designs.long_memory(20_000, [0.2, 0.35]), 1)[0]
    short = designs.autoregress(np.random.default_rng(0).standard_normal((20_000, 1)), 0.95)
    excess = memory.memory_orders(data.targets) - [0.2, 0.35]
    assert np.all((excess >= 0) & (excess < 0.25))  # Four standard errors from √T cosines.
    assert memory.memory_orders(short - short.mean()) == 0
    assert lasso.estimate_error(data, None, 0.1).long_memory == ("0", "1")


@pytest.mark.parametrize("noise", [0, 3])
def test_a_shared_walk_is_seldom_taken_for_stationary_even_through_noise(noise):
    rng, n_passed = np.random.default_rng(0), 0
    for _ in range(2000):
        factor = rng.standard_normal(300).cumsum() + noise * rng.standard_normal(300)
        with contextlib.suppress(NoBoundError):
            memory.require_no_shared_trend(np.outer(factor - factor.mean(), [1, 2]))
            n_passed += 1
    assert n_passed <= 0.05 * 2000


def test_cointegrated_levels_get_no_bound_and_a_stationary_factor_does():
    levels = [lasso.fit_error(data, None, np.eye(6)) for data in draws(designs.trends()[0], 30)]
    assert not significantly_above(sum(found.method != "none" for found in levels), 30, 0.05)
    assert "cointegrated" in levels[0].reason
    factor = designs.var("", 300, designs.own_lags(6, 0.8), designs.factor)
    assert all(lasso.estimate_error(data, None, 0.1).share_upper < 1 for data in draws(factor, 20))


SPARSE = designs.var("", 400, designs.sparse(15))


@pytest.mark.parametrize(
    ("model", "method", "looseness"),
    [
        (lambda data: np.linalg.solve(data.gram, data.cross), "estimate", 1.4),
        (ridge, "estimate", 1.4),
        (tuned_lasso, "estimate", 1.5),
        (lambda data: lasso.fit_model(data).fit, "estimate", 1.4),
        (thresholded, "confidence set", 2.2),
    ],
    ids=["least squares", "ridge", "tuned Lasso", "default", "thresholded"],
)
def test_each_kind_of_fit_has_a_tight_bound(model, method, looseness):
    samples = draws(SPARSE, 8)
    found = [lasso.fit_error(data, None, model(data)) for data in samples]
    ratios = [own_ratios(data, SPARSE.coef, one) for data, one in zip(samples, found, strict=True)]
    assert {one.method for one in found} == {method}
    assert not significantly_above(np.sum(np.array(ratios) < 1, axis=0).max(), 8, 0.05)
    assert np.median(ratios) < looseness


def test_the_estimate_for_ridge_is_its_closed_form_risk():
    rng = np.random.default_rng(0)
    data = lasso.Regression.of(rng.standard_normal((2000, 20)), rng.standard_normal((2000, 200)))
    smoother = np.linalg.solve(data.gram + np.eye(20) / 10, data.gram)
    found = lasso.fit_error(data, None, smoother @ np.linalg.solve(data.gram, data.cross))
    degrees = np.sum(smoother**2)
    assert degrees * 0.95 < found.prediction * 2000 / 200 < degrees * 1.3


def test_an_adaptive_lasso_is_not_taken_for_one_with_fixed_weights():
    rng = np.random.default_rng(0)
    data = lasso.Regression.of(rng.standard_normal((400, 30)), rng.standard_normal((400, 100)))
    weights = np.linalg.solve(data.gram, data.cross) ** -4
    adaptive = lasso.fit(data, None, 2 * 0.075**5, weights=weights)
    assert lasso.fit_error(data, None, adaptive).prediction_upper > adaptive.prediction_size > 0


@pytest.mark.parametrize("horizon", [1, 6])
def test_the_default_fit_has_an_estimate_although_its_penalties_grow_with_the_lag(horizon):
    shocks = np.random.default_rng(0).standard_t(3, (400, 4)) * [1, 10, 100, 1000]
    data = lasso.Regression.lagged(lfilter([1], [1, -0.5], shocks, axis=0), 12, horizon=horizon)
    fit = lasso.fit_model(data).fit
    assert anchor(data, fit, LeastSquares.of(data)).coef is fit.coef
    assert lasso.fit_error(data, None, fit).method == "estimate"


def test_a_sparsity_above_the_number_of_predictors_is_that_number():
    data = draws(SPARSE, 1)[0]
    huge, full = (lasso.error_bound(data, None, SPARSE.coef, sparsity=k) for k in (10**30, 15))
    assert (huge.sparsity, huge.prediction) == (15, full.prediction)


def test_the_plain_lasso_gets_what_estimate_error_gives():
    data = draws(SPARSE, 1)[0]
    own = lasso.estimate_error(data, None, 0.2)
    found = lasso.fit_error(data, None, own.fit, sparsity=3)
    assert (found.prediction, found.frobenius_upper) == (own.prediction, own.frobenius_upper)
    assert found.share_upper == pytest.approx(own.prediction_upper / data.targets.var(0).sum())
    assert found.confidence_set.sparsity == 3


def test_a_wide_design_falls_back_on_the_confidence_set():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((120, 150))
    y = X[:, 0] + X[:, 1] + rng.standard_normal(120) / 4
    fit = lasso.fit(X, y, 0.2)
    without, refuted, found = (lasso.fit_error(X, y, fit, sparsity=k) for k in (None, 1, 2))
    assert (without.method, without.share_upper) == ("none", np.inf)
    assert "sparsity" in without.reason
    assert (refuted.method, refuted.verdict) == ("none", "violated")
    assert (found.method, found.prediction) == ("confidence set", np.inf)
    assert np.var(X @ fit.coef[:, 0] - X[:, 0] - X[:, 1]) < found.prediction_upper < 1


def test_the_estimate_is_above_zero_beside_a_fit_that_is_not_empty():
    for seed in range(40):
        shocks = np.random.default_rng(seed).standard_normal((200, 3))
        data = lasso.Regression.lagged(lfilter([1], [1, -0.5], shocks, axis=0), 4)
        found = lasso.estimate_error(data, None, 0.15)
        assert found.prediction_upper / 20 < found.prediction < found.prediction_upper
        assert found.response_estimates.frobenius.min() > 0


def test_proportional_series_have_an_estimate_above_zero():
    path = SHARED_DATA.parent / "cases" / "estimate_zero.csv"
    if not path.exists():
        pytest.skip("the shared cases are absent")
    table = pd.read_csv(path)
    data = lasso.Regression.lagged(table / table.std(), 1)
    assert lasso.fit_error(data, None, lasso.select_penalty(data, None).fit).share > 1e-4


def test_a_frame_of_coefficients_is_read_by_its_labels():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.standard_normal((200, 3)), columns=list("abc"))
    Y = pd.DataFrame({"y": X.a, "z": -X.c}) + rng.standard_normal((200, 2))
    coef = pd.DataFrame(lasso.fit(X, Y, 0.1).coef, X.columns, Y.columns)
    for bound in (lasso.error_bound, lasso.fit_error):
        shuffled = bound(X, Y, coef.iloc[::-1, ::-1]).responses.prediction
        np.testing.assert_allclose(shuffled, bound(X, Y, coef).responses.prediction)
        assert shuffled.max() < 0.3


@pytest.mark.parametrize("bound", [lasso.fit_error, lasso.error_bound, lasso.deviation_bound])
def test_extreme_units_and_probabilities_are_answered_or_refused(bound):
    data = draws(designs.long_memory(200, [0.4] * 2), 1)[0]
    X, Y, coef = data.features, data.targets, np.eye(2) / 2

    def size(*arguments, **options):
        found = bound(*arguments, rng=0, **options)
        return getattr(found, "deviation", None) or found.responses.prediction[0]

    for unit in (1e-28, 1e28):
        assert size(X * unit, Y * unit, coef) / unit**2 == pytest.approx(size(X, Y, coef), rel=1e-3)
    sizes = [size(X, Y, coef, failure_prob=prob) for prob in (0.999, 0.05, 1e-12)]
    assert 0 < sizes[0] < sizes[1] < sizes[2] < np.inf
    with pytest.raises(InputError, match="failure_prob"):
        bound(X, Y, coef, failure_prob=1e-300)
    with pytest.raises(InputError):
        bound(X * 1e80, Y * 1e80, coef)
    with pytest.raises(InputError):
        bound(X, Y, coef * 1e200)


@pytest.mark.parametrize(("outlier", "n_copies"), [(0, 1), (1000, 2)])
def test_a_tall_design_is_copied_once_and_again_for_an_outlier(outlier, n_copies, monkeypatch):
    monkeypatch.setattr("lasso.columns.GROUP_ENTRIES", 2**16)
    series = np.random.default_rng(0).standard_normal((20_000, 2))
    series[5000] += outlier
    data = lasso.Regression.lagged(series, 75)
    fit = lasso.fit(data, None, 0.03)
    tracemalloc.start()
    lasso.fit_error(data, None, fit)
    lasso.deviation_bound(data, None, fit, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (n_copies + 0.6) * data.features.nbytes
