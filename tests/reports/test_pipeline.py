import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from jsonschema import validate
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from statsmodels.tsa.api import VAR

import reports
from reports.records.loading import schema
from tests.reports.conftest import simulate_var

CHECKS = ("stationarity", "mixing", "tail")


def verdicts(record):
    return {one["name"]: [one[key]["verdict"] for key in CHECKS] for one in record["series"]}


def coefficients(fit):
    entries = fit["coefficients"]
    coef = np.zeros((len(fit["features"]), len(fit["targets"])))
    coef[entries["feature"], entries["target"]] = entries["value"]
    return coef


def ten_records(make):
    return [reports.check(make(seed)).to_dict() for seed in range(100, 110)]


def test_a_gaussian_var_has_all_three_checks_supported():
    records = ten_records(lambda seed: simulate_var(5000, 3, seed))
    assert sum(set(record["assumptions"].values()) == {"supported"} for record in records) >= 8


def test_student_t3_has_a_violated_tail():
    records = ten_records(lambda seed: np.random.default_rng(seed).standard_t(3, 5000))
    assert sum(record["series"][0]["tail"]["verdict"] == "violated" for record in records) >= 8


def test_a_random_walk_violates_stationarity_and_has_its_bounds_withheld():
    records = ten_records(lambda seed: np.random.default_rng(seed).normal(size=5000).cumsum())
    violated = [record for record in records if record["assumptions"]["stationarity"] == "violated"]
    assert len(violated) >= 8
    for record in violated:
        bound = record["lasso"]["error_bound"]
        assert bound["prediction"] is bound["frobenius"] is None
        assert "--transform auto" in bound["reason"]
        assert record["forecast"]["against"]["mean"]["gain"] > 0.9


def test_the_fit_is_scikit_learns_at_half_the_penalty():
    data = simulate_var(400, 5, seed=1)
    fit = reports.check(data, penalty=0.1).to_dict()["lasso"]
    standard = ((data - data.mean()) / data.std(ddof=0)).to_numpy()
    peer = Lasso(alpha=0.05, tol=1e-12).fit(standard[:-1], standard[1:])
    assert fit["penalty"] == 0.1
    np.testing.assert_allclose(coefficients(fit), peer.coef_.T, atol=1e-4)


def test_the_headline_and_the_master_theorem_cover_the_true_error():
    data = simulate_var(4000, 4, seed=2)
    fit = reports.check(data, sparsity=2, penalty=0.25).to_dict()["lasso"]
    scales = data.std(ddof=0).to_numpy()
    truth = (0.4 * np.eye(4) + 0.2 * np.roll(np.eye(4), 1, axis=1)) * scales[:, None] / scales
    error = np.linalg.norm(coefficients(fit) - truth)
    master = fit["master_bound"]
    assert error <= fit["error_bound"]["frobenius"] <= 1.5 * error
    assert error <= master["frobenius"] < master["published"]["frobenius"]


def test_the_example_answers_all_four_questions(macro):
    record = macro.to_dict()
    fit = record["lasso"]
    assert (record["data"]["n_obs"], record["data"]["n_series"]) == (202, 7)
    assert record["forecast"]["against"]["mean"]["lower"] > 0
    assert 0 < fit["error_bound"]["prediction"] < fit["fit_size"]["prediction"]
    assert fit["master_bound"]["prediction"] > 0
    assert record["links"]["n_tests"] == 7 * 6
    assert record["findings"]["tail"]["moments_at_least"] > 1


@pytest.mark.parametrize(
    "options", [{}, {"n_lags": 2, "columns": ["x1", "x4", "x5"], "target": "x4"}]
)
def test_the_simulated_example_shows_its_true_error_under_every_bound(options):
    fit = reports.check(example="var", **options).to_dict()["lasso"]
    master = fit["master_bound"]
    for bound in (fit["error_bound"], master, master["certified"]):
        assert 0 < fit["true_error"]["share"] < bound["share"]
    assert master["share"] < fit["fit_size"]["share"] / 3


def test_a_linear_model_gets_the_whole_report_and_another_only_no_distance():
    data = simulate_var(300, 3, seed=0)
    linear = reports.check(data, model=LinearRegression()).to_dict()["lasso"]
    standard = ((data - data.mean()) / data.std(ddof=0)).to_numpy()
    peer = LinearRegression().fit(standard[:-1], standard[1:])
    np.testing.assert_allclose(coefficients(linear), peer.coef_.T, atol=1e-8)
    assert linear["error_bound"]["share"] > 0

    report = reports.check(data, model=KNeighborsRegressor(20))
    validate(report.to_dict(), schema())
    assert report.to_dict()["forecast"]["against"]["mean"]["gain"] > 0
    assert report.to_dict()["lasso"]["error_bound"]["prediction"] is None
    assert "KNeighborsRegressor(n_neighbors=20)" in report.to_html()


def test_var_results_bring_their_lag_order_and_their_units():
    data = simulate_var(300, 3, seed=0) * [1, 100, 0.01]
    results = VAR(data).fit(2)
    fit = reports.check(data, model=results).to_dict()["lasso"]
    peer = reports.check(data, n_lags=2, penalty=0).to_dict()["lasso"]
    np.testing.assert_allclose(coefficients(fit), coefficients(peer), atol=1e-4)
    with pytest.raises(ValueError, match="lag"):
        reports.check(data, model=results, n_lags=1)


def test_the_next_forecast_is_in_the_files_units():
    levels = 500 + simulate_var(600, 1, seed=0).cumsum()
    record = reports.check(levels, transform="diff").to_dict()
    value, low, high = record["forecast"]["next"][0]["in_file_units"]
    last, before = levels["x0"].iloc[-1], levels["x0"].iloc[-2]
    assert value == pytest.approx(last + 0.6 * (last - before), abs=0.3)
    assert high - low == pytest.approx(2 * 1.96, rel=0.2)


def test_a_target_is_not_blamed_for_a_series_that_the_fit_does_not_use():
    data = simulate_var(3000, 2, seed=0)
    rng = np.random.default_rng(1)
    data["wild"], data["walk"] = rng.standard_t(1.5, 3000), rng.normal(size=3000).cumsum()
    report = reports.check(data, target="x0")
    record = report.to_dict()
    assert record["findings"]["series"] == ["x0", "x1"]
    assert record["lasso"]["error_bound"]["prediction"] > 0
    assert "wild" not in repr(report)
    assert report.tables()["series"]["Series"][0] == "x0"


def test_a_correlation_that_flips_violates_stationarity():
    first, noise = np.random.default_rng(0).standard_normal((2, 2000))
    second = np.repeat([0.9, -0.9], 1000) * first + 0.19**0.5 * noise
    record = reports.check(np.column_stack([first, second])).to_dict()
    assert record["assumptions"]["stationarity"] == "violated"
    assert int(record["findings"]["stationarity"]["joint_break"]["at"][4:]) == pytest.approx(
        1000, abs=50
    )


def test_a_sparsity_that_is_too_small_is_refuted_and_gives_no_master_bound():
    report = reports.check(simulate_var(4000, 4, seed=3), sparsity=1, penalty=0.5)
    fit = report.to_dict()["lasso"]
    assert fit["confidence_set"]["min_sparsity"] == 2
    assert fit["master_bound"]["frobenius"] is None
    assert report.is_violated
    assert "--sparsity 2" in " ".join(repr(report).split())


@pytest.mark.parametrize("outlier", [0, 1e300])
def test_the_shortest_sample_gets_a_report_even_with_a_huge_outlier(outlier):
    data = simulate_var(31, 2, seed=4)
    data.iloc[0, 0] += outlier
    assert reports.check(data).to_dict()["data"]["n_obs"] == 31


def test_more_predictors_than_rows_need_a_sparsity():
    report = reports.check(simulate_var(60, 70, seed=4))
    bound = report.to_dict()["lasso"]["error_bound"]
    assert bound["prediction"] is None
    assert "sparsity" in bound["reason"]


def test_a_duplicate_column_leaves_only_the_prediction_bound():
    data = simulate_var(500, 3, seed=5).assign(copy=lambda frame: -3 * frame["x0"])
    bound = reports.check(data).to_dict()["lasso"]["error_bound"]
    assert bound["frobenius"] is None
    assert bound["prediction"] > 0
    assert set(bound["collinear"]) == {"x0.L1", "copy.L1"}


def test_a_variance_break_keeps_the_bound_from_the_data_but_not_the_theorys():
    data = simulate_var(4000, 2, seed=6)
    data.iloc[2000:] *= 3
    record = reports.check(data).to_dict()
    assert record["series"][0]["stationarity"]["cause"] == "variance break"
    assert record["lasso"]["error_bound"]["prediction"] > 0
    assert record["lasso"]["conditions"]["concentration_deviation"]["deviation"] is None


def test_no_lag_reaches_across_an_excluded_range():
    data = simulate_var(200, 1, seed=7)
    fit = reports.check(data, exclude="101:110", penalty=0).to_dict()["lasso"]
    values = data["x0"].to_numpy()
    rows = np.r_[1:100, 111:200]
    slope = np.polyfit(values[rows - 1], values[rows], 1)[0]
    assert fit["coefficients"]["value"] == pytest.approx([slope], rel=1e-5)


def test_no_lags_with_exog_is_a_plain_regression():
    rng = np.random.default_rng(8)
    data = pd.DataFrame(rng.normal(size=(300, 3)), columns=["y", "a", "b"])
    data["y"] += 2 * data["a"]
    fit = reports.check(data, n_lags=0, target="y", exog=["a", "b"]).to_dict()["lasso"]
    assert (fit["features"], fit["targets"]) == (["a", "b"], ["y"])
    assert coefficients(fit)[:, 0] == pytest.approx([2 / 5**0.5, 0], abs=0.08)


def test_every_kind_of_input_gives_the_numbers_of_the_file(tmp_path):
    data = simulate_var(120, 2, seed=9).round(6).set_axis(["0", "1"], axis=1)
    np.savetxt(tmp_path / "data.csv", data, fmt="%.6f", delimiter=",")
    expected = reports.check(tmp_path / "data.csv").to_dict()
    for source in (data, data.to_numpy(), data.to_numpy().tolist()):
        record = reports.check(source).to_dict()
        assert (record["series"], record["lasso"]) == (expected["series"], expected["lasso"])


def test_the_numbers_do_not_depend_on_the_workers(macro):
    assert reports.check(example="macro", n_jobs=2).to_dict() == macro.to_dict()


@settings(max_examples=8)
@given(
    seed=st.integers(0, 1000),
    units=st.lists(st.sampled_from([1e-9, 0.3, 1, 1e9]), min_size=3, max_size=3),
    shift=st.sampled_from([0, -7, 1e6]),
    order=st.permutations(range(3)),
)
def test_units_shifts_and_column_order_change_nothing(seed, units, shift, order):
    data = simulate_var(150, 3, seed, noise=lambda rng, shape: rng.standard_t(5, shape))
    before = reports.check(data).to_dict()
    after = reports.check(((data + shift) * units).iloc[:, order]).to_dict()
    assert verdicts(after) == verdicts(before)
    for key in ("frobenius", "prediction"):
        expected = before["lasso"]["error_bound"][key]
        assert after["lasso"]["error_bound"][key] == pytest.approx(expected, rel=1e-3)


@settings(max_examples=40)
@given(
    values=arrays(
        float,
        st.tuples(st.integers(25, 90), st.integers(1, 4)),
        elements=st.floats(allow_nan=False, allow_infinity=False) | st.integers(-2, 2),
    ),
    noise=st.sampled_from([0, 1e-12, 1]),
    n_lags=st.integers(1, 3),
    sparsity=st.none() | st.integers(1, 3),
    transform=st.sampled_from(["file", "auto"]),
)
def test_any_finite_table_gives_a_valid_record_or_a_refusal(
    values, noise, n_lags, sparsity, transform
):
    options = {"n_lags": n_lags, "sparsity": sparsity, "transform": transform}
    values = values + noise * np.random.default_rng(0).normal(size=values.shape)
    try:
        report = reports.check(values, missing="none", **options)
    except ValueError as error:
        refusal = str(error)
    else:
        validate(json.loads(report.to_json()), schema())
        assert "nan" not in repr(report).split()
        return
    assert refusal.startswith(("Too few rows", "No series is left")), refusal


def test_fred_md_gets_a_bound_below_the_fits_size_once_it_is_stationary(shared_data):
    path = shared_data / "fredmd_current.csv"
    raw = reports.check(path)
    unsteady = [one for one in raw.to_dict()["series"] if one["stationarity"]["withholds_bounds"]]
    assert unsteady
    assert any(one["name"] in repr(raw) for one in unsteady)
    assert raw.to_dict()["lasso"]["error_bound"]["prediction"] is None

    report = reports.check(path, transform="auto")
    assert len(repr(report).splitlines()) <= 24
    record = report.to_dict()
    assert record["data"]["n_obs"] >= 700
    assert record["data"]["n_series"] >= 115
    assert record["lasso"]["error_bound"]["share"] < 1
    shown = " ".join(repr(report).split())
    n_cut = sum(piece["text"] not in shown for piece in record["advice"])
    assert n_cut == 0 or f"{n_cut} more" in shown

    # The spring of 2020 widens the bound past the fit's size; the spikes of 2001 and 2008 must not.
    for penalty in (None, "ebic"):
        fit = reports.check(path, transform="auto", end="2019", penalty=penalty).to_dict()["lasso"]
        assert fit["error_bound"]["prediction"] < fit["fit_size"]["prediction"]


def test_an_interval_that_passes_the_largest_float_is_open():
    values = np.where(np.arange(31) == 1, 0, 1.7e308)
    [found] = reports.check(values, missing="none").to_dict()["forecast"]["next"]
    assert found["upper"] is None
    assert found["lower"] < found["forecast"]


@pytest.mark.parametrize("large_rows", [[0, 1], [38, 39]])
def test_a_range_beyond_the_floats_gives_a_valid_record(large_rows):
    values = np.random.default_rng(0).normal(size=(40, 2))
    values[large_rows, 0] = 1.7e308, -1.7e308
    validate(json.loads(reports.check(values, missing="none").to_json()), schema())
