import numpy as np
import pytest

import mixing
from tests.benchmarks.calibration._mixing_processes import TUNED, Chain, Linear, long_memory, sticky


def fitted(series, lags=None):
    return mixing.fit_decay(mixing.estimate_beta(series, lags))


@pytest.mark.parametrize("lags", [None, range(1, 11), [1, 2, 5], [100]])
def test_geometric_decay_whichever_lags_were_asked(autoregression, lags):
    fit = fitted(autoregression, lags)
    assert (fit.kind, fit.verdict, fit.exponent) == ("geometric", "supported", 1)
    assert fit.rate == pytest.approx(np.log(2), rel=0.2)
    assert fit.rate_interval[0] < np.log(2) < fit.rate_interval[1]
    assert fit.best_fit.beta(2) == pytest.approx(0.08283, abs=0.02)
    far = np.arange(1, 100)
    assert np.all(fit.model.beta(far) >= mixing.GaussianAR1Mixing(0.5).beta(far))
    assert fit.model.rate > np.log(2) / 3
    assert fit.model.basis == "estimated"


def test_rate_of_a_chain(rng):
    fit = fitted(Chain(sticky(0.9, 2)).sample(20_000, 1, rng)[0])
    assert fit.rate == pytest.approx(-np.log(0.8), rel=0.1)


def test_a_moving_average_decays_faster_than_geometrically(rng):
    assert fitted(Linear((), (1.0,) * 6).sample(50_000, 1, rng)[0]).exponent_interval[1] > 1


def test_independent_data_get_a_model_that_allows_for_unseen_dependence(rng):
    fit = fitted(rng.standard_normal(2000))
    assert (fit.kind, fit.verdict) == ("independent", "supported")
    assert "cannot prove" in fit.reason
    unseen = mixing.GaussianAR1Mixing(2 / np.sqrt(2000))
    assert np.all(fit.model.beta(range(1, 20)) > unseen.beta(range(1, 20)))
    assert fit.model.beta(10) < 1e-4


def test_a_short_series_supports_nothing(rng):
    assert fitted(rng.standard_normal(30)).verdict == "inconclusive"


def test_a_faint_slow_part_sets_the_rate(rng):
    fast, slow = (Linear((root,)).sample(20_000, 1, rng)[0] for root in (0.3, 0.98))
    assert fitted(fast + 0.06 * slow).model.beta(100) > mixing.gaussian_pair_beta(0.08 * 0.98**100)


def test_volatility_clustering_is_dependence(rng):
    fit = fitted(TUNED["stochastic volatility, 0.95"].sample(5000, 1, rng)[0])
    assert fit.kind == "geometric"
    assert fit.rate_interval[0] < -np.log(0.95) < fit.rate_interval[1]


@pytest.mark.parametrize(
    "change",
    [
        lambda noise, rows: noise.cumsum(),
        lambda noise, rows: noise + rows / 1000,
        lambda noise, rows: noise + np.sin(rows / 5),
        lambda noise, rows: rows % 3,
    ],
    ids=["random walk", "trend", "season", "cycle of states"],
)
def test_no_decay(rng, change):
    fit = fitted(change(rng.standard_normal(2000), np.arange(2000)), [1, 2])
    assert (fit.kind, fit.verdict, fit.model.beta(10**6)) == ("no decay", "violated", 1)


def test_a_short_persistent_series_is_no_violation():
    from statsmodels.datasets import macrodata

    fit = fitted(np.diff(np.log(macrodata.load().data["cpi"])))
    assert fit.verdict == "inconclusive"
    assert fit.model.beta(10**5) < 1e-6


def test_autoregression_of_coin_flips_does_not_mix(rng):
    process = Linear((0.5,))
    assert fitted(process.filter(rng.integers(2, size=2000))).verdict == "violated"
    assert fitted(process.filter(rng.random(2000))).verdict == "supported"


def test_a_chaotic_map_does_not_mix():
    path = [0.3]
    for _ in range(1000):
        path.append(4 * path[-1] * (1 - path[-1]))
    assert "fixes its neighbour" in fitted(path).reason


def test_long_memory_is_polynomial(rng):
    fit = fitted(long_memory(0.8, 20_000, 1, rng)[0])
    assert (fit.kind, fit.verdict) == ("polynomial", "inconclusive")
    assert fit.model.exponent < fit.exponent_interval[0] < 0.4 < fit.exponent_interval[1]


def test_a_series_is_not_an_estimate(autoregression):
    with pytest.raises(ValueError, match="estimate_beta"):
        mixing.fit_decay(autoregression)


def test_a_slow_mode_behind_fast_ones_sets_the_rate(rng):
    # Two groups of states that neither level nor spread tells apart, and a quick ring in each.
    order = [0, 4, 5, 1, 6, 2, 3, 7]
    ring = 0.2 + 0.2 * np.roll(np.eye(4), 1, axis=1)
    chain = Chain(np.kron(sticky(0.95, 2), ring)[np.ix_(order, order)])
    far = np.arange(1, 100)
    assert np.all(fitted(chain.sample(2000, 1, rng)[0]).model.beta(far) >= chain.truth(far))


def test_dependence_in_a_tail_slows_the_model(rng):
    process, far = TUNED["ARCH, 0.9"], np.arange(1, 30)
    fit = fitted(process.sample(20_000, 1, rng)[0])
    assert fit.best_fit.beta(20) < process.truth([20])[0]
    assert np.all(fit.model.beta(far) >= process.truth(far))


def test_memory_of_a_chain(rng):
    # β(ℓ) = 0.8^ℓ / 2 is first below 0.05 at lag 11.
    fit = fitted(Chain(sticky(0.9, 2)).sample(20_000, 1, rng)[0])
    assert 7 <= fit.memory_interval[0] <= 11 <= fit.memory_interval[1] <= 22
    assert fit.memory == pytest.approx(11, abs=1)
    assert fitted(rng.standard_normal(2000).cumsum()).memory_interval[1] == np.inf


def test_a_season_in_noise_does_not_mix_on_a_short_path(rng):
    paths = rng.standard_normal((10, 500)) + np.sin(np.pi * np.arange(500) / 6)
    assert {mixing.fit_decay(mixing.estimate_beta(path)).verdict for path in paths} == {"violated"}


def test_a_spectrum_that_dips_between_its_ends_shows_no_slow_part(rng):
    paths = Linear((), (-0.5, 0.4)).sample(20_000, 5, rng)  # β is 0 from lag 3 on.
    assert {(fit.kind, fit.verdict) for fit in map(fitted, paths)} == {("geometric", "supported")}
