import numpy as np
import pandas as pd
import pytest

import mixing
from mixing.estimation.cells import to_cells
from tests.benchmarks.calibration._mixing_processes import TUNED, Chain, Linear, Refresh, sticky

LAGS = [1, 2, 3, 5]


def assert_same(first, second):
    for field in ("lags", "beta", "lower", "noise_floor"):
        np.testing.assert_array_equal(getattr(first, field), getattr(second, field))


@pytest.mark.parametrize(
    "name", ["AR(1), 0.5", "ARCH, 0.5", "hidden Markov, 2 means", "chain, 2 states"]
)
def test_estimates_and_bounds_are_near_the_truth(name, rng):
    truth = TUNED[name].truth(LAGS)
    estimate = mixing.estimate_beta(TUNED[name].sample(20_000, 1, rng)[0], LAGS)
    assert estimate.beta == pytest.approx(truth, abs=0.015)
    assert np.all(estimate.lower <= truth)
    assert estimate.lower[0] > 0.7 * truth[0]


def test_keeping_the_last_value_of_a_continuous_law(rng):
    estimate = mixing.estimate_beta(Refresh(0.5).sample(20_000, 1, rng)[0], LAGS)
    assert estimate.beta == pytest.approx(0.5 ** np.array(LAGS), abs=0.015)


@pytest.mark.parametrize("method", ["series", "histogram"])
@pytest.mark.parametrize("transform", [np.exp, lambda x: 1e-9 * x**3, lambda x: x + 1e6, pd.Series])
def test_increasing_transforms_change_nothing(autoregression, transform, method):
    plain = mixing.estimate_beta(autoregression, method=method)
    assert_same(mixing.estimate_beta(transform(autoregression), method=method), plain)


def test_lags_keep_their_order_and_do_not_affect_each_other(autoregression):
    some, many = (mixing.estimate_beta(autoregression, lags) for lags in ([40, 2], range(1, 41)))
    assert some.lags.tolist() == [40, 2]
    assert some.beta == pytest.approx(many.beta[[39, 1]])


def test_chosen_lags_follow_the_memory_and_find_a_late_echo(rng):
    assert mixing.estimate_beta(rng.standard_normal(5000)).lags.max() == 12
    assert mixing.estimate_beta(Linear((0.97,)).sample(5000, 1, rng)[0]).lags.max() > 100
    echo = mixing.estimate_beta(Linear((), (0,) * 52 + (0.6,)).sample(5000, 1, rng)[0])
    assert echo.lags[echo.lower > 0].tolist() == [53]


def test_ties_invent_no_dependence(rng):
    rainfall = np.maximum(rng.standard_normal(5000) - 1, 0)
    estimate = mixing.estimate_beta(rainfall, LAGS)
    assert not estimate.lower.any()
    assert estimate.beta.max() < 0.01


def test_names_of_categories_do_not_count(rng):
    states = Chain(sticky(0.6, 40)).sample(20_000, 1, rng)[0]
    names = np.array([f"state {number}" for number in rng.permutation(40)])[states]
    estimate = mixing.estimate_beta(names, LAGS)
    assert estimate.lower[0] > 0.9 * (0.6 - 1 / 40)
    assert_same(mixing.estimate_beta(pd.Series(states, dtype="category"), LAGS), estimate)


def test_a_window_sees_what_pairs_cannot(rng):
    # Each value is the parity of the last two, mostly: any two values are independent.
    bits, flips = [0, 1], rng.random(10_000) < 0.1
    for flip in flips:
        bits.append(bits[-1] ^ bits[-2] ^ int(flip))
    assert mixing.estimate_beta(bits, 1).beta[0] < 0.02
    windowed = mixing.estimate_beta(bits, 1, window=2)
    truth = 0.9**2 - 0.25  # The likeliest of four continuations is the only one above ¼.
    assert 0.9 * truth < windowed.lower[0] <= truth
    assert windowed.beta[0] == pytest.approx(truth, abs=0.02)


def test_windows_add_nothing_to_a_markov_chain(autoregression):
    estimate = mixing.estimate_beta(autoregression, [1, 2], window=3)
    assert estimate.beta == pytest.approx([0.18461, 0.08283], abs=0.025)


@pytest.mark.parametrize("method", ["series", "histogram"])
def test_no_pair_reaches_across_a_break(rng, method):
    values = rng.standard_normal(6000)
    starts = np.arange(3, 6000, 3)
    values[starts] = values[starts - 1]
    assert mixing.estimate_beta(values, 1, method=method).lower[0] > 0.15
    kept_apart = mixing.estimate_beta(values, 1, method=method, breaks=starts)
    assert kept_apart.lower[0] == 0
    assert kept_apart.beta[0] <= kept_apart.noise_floor[0]


def test_histogram_method_matches_numpy(autoregression):
    values = autoregression[:4096]
    edges = np.quantile(values, np.linspace(0, 1, 9))
    joint = np.histogram2d(values[:-2], values[2:], [edges, edges])[0] / 4094
    expected = np.abs(joint - np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum() / 2
    assert mixing.estimate_beta(values, 2, method="histogram").beta[0] == pytest.approx(expected)


def test_alpha_and_rho_of_a_gaussian_pair(autoregression):
    correlations = 0.5 ** np.array([1, 2])
    truths = {
        mixing.estimate_rho: correlations,
        mixing.estimate_alpha: np.arcsin(correlations) / (2 * np.pi),
    }
    for estimator, truth in truths.items():
        estimate = estimator(autoregression, [1, 2])
        assert estimate.value == pytest.approx(truth, rel=0.2)
        assert np.all((truth / 2 < estimate.lower) & (estimate.lower <= truth))


def test_alpha_and_rho_of_independent_data_have_no_lower_bound(rng):
    noise = rng.standard_normal(2000)
    assert not mixing.estimate_alpha(noise).lower.any()
    assert not mixing.estimate_rho(noise).lower.any()


def test_awkward_series_give_numbers(awkward):
    estimate = mixing.estimate_beta(awkward)
    assert np.all((estimate.lower >= 0) & (estimate.lower <= estimate.beta) & (estimate.beta <= 1))
    assert np.all(mixing.fit_decay(estimate).model.beta(estimate.lags) >= estimate.lower)


@pytest.mark.parametrize(
    ("series", "options", "message"),
    [
        (np.ones(100), {}, "constant"),
        (np.r_[np.arange(99.0), np.nan], {}, "NaN.*row 99"),
        (pd.Series(["a", "b", None] * 20, dtype="category"), {}, "NaN.*row 2"),
        (["a", "b", None] * 20, {}, "NaN.*row 2"),
        ([1.5, "oops", 2.5] * 20, {}, "'oops'.*row 1"),
        (np.arange(10), {}, "at least 20"),
        (np.arange(100), {"lags": [1, 51]}, "lag 51 is too long.*up to lag 50"),
        (np.arange(100), {"lags": 31, "breaks": [33, 66]}, "up to lag 30"),
        (np.arange(100), {"lags": [0]}, "lag=0"),
        (np.arange(100), {"lags": []}, "empty"),
        (np.arange(100), {"window": 11}, "window=11"),
        (np.arange(100), {"confidence": 95}, "confidence=95"),
        (np.arange(100), {"method": "kernel"}, "method='kernel'"),
    ],
)
def test_bad_input_is_named(series, options, message):
    with pytest.raises(ValueError, match=message):
        mixing.estimate_beta(series, **options)


def test_many_numbered_states_keep_their_dependence(rng):
    chain = TUNED["chain, 40 states"]
    estimate = mixing.estimate_beta(chain.sample(10_000, 1, rng)[0], LAGS)
    assert estimate.beta == pytest.approx(chain.truth(LAGS), abs=0.02)


def test_a_hidden_factor_is_followed_below_the_noise_of_one_lag(rng):
    process, lags = TUNED["stochastic volatility, 0.95"], [10, 20, 30]
    estimates = [mixing.estimate_beta(x, lags) for x in process.sample(2000, 20, rng)]
    means = np.mean([estimate.beta for estimate in estimates], axis=0)
    assert means == pytest.approx(process.truth(lags), rel=0.3)


@pytest.mark.parametrize("step", [0.1, 0.25])
@pytest.mark.parametrize(("coefficient", "truth"), [(0.0, 0.0), (0.5, 0.18461)])
def test_rounding_does_not_raise_beta(coefficient, truth, step, rng):
    paths = (Linear((coefficient,)).sample(500, 25, rng) / step).round()
    found = [mixing.estimate_beta(path, 1).beta[0] for path in paths]
    assert np.mean(found) == pytest.approx(truth, abs=0.025)
    assert max(found) < truth + 0.08


def test_rounded_numbers_are_not_taken_for_labels():
    paths = (3 * Linear((0.5,)).sample(500, 1500, np.random.default_rng(0))).round()
    assert not any(to_cells(path).is_discrete for path in paths)
