import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from concentration import estimate_variances, mean_interval
from mixing.series import InputError
from tests.benchmarks.calibration._mean_processes import (
    arma,
    lognormal,
    long_memory,
    unit_ar1,
    with_noise,
)
from tests.benchmarks.harness import significantly_below
from tests.concentration.cases import ar1_mean_spread

SERIES = unit_ar1(0.5)(np.random.default_rng(0), (20_000, 1))[:, 0]


def n_covered(found):
    return np.sum((found.lower <= 0) & (found.upper >= 0))


def test_a_long_autoregression_gets_its_closed_form():
    found, spread = mean_interval(5 + SERIES), ar1_mean_spread(0.5, len(SERIES))
    assert found.mean == pytest.approx(5 + SERIES.mean())
    assert found.std_error == pytest.approx(spread, rel=0.05)
    assert found.effective_n_obs == pytest.approx(len(SERIES) / 3, rel=0.1)
    assert found.upper - found.lower == pytest.approx(2 * 1.96 * spread, rel=0.05)
    assert found.bound_lower < found.lower < 5 < found.upper < found.bound_upper < 5 + 8 * spread


def test_negative_correlation_is_worth_more_than_its_rows():
    series = unit_ar1(-0.5)(np.random.default_rng(0), (20_000, 1))
    assert mean_interval(series, bound=False).effective_n_obs == pytest.approx(60_000, rel=0.15)


@pytest.mark.parametrize(
    ("process", "n_obs"), [(arma([0.9]), 400), (lognormal(0.7), 400), (with_noise(0.98, 0.3), 2000)]
)
def test_coverage_where_the_plain_interval_fails(process, n_obs):
    paths = process(np.random.default_rng(3), (n_obs, 400))
    assert not significantly_below(n_covered(mean_interval(paths, bound=False)), 400, 0.95)
    assert significantly_below(np.sum(stats.ttest_1samp(paths, 0).pvalue > 0.05), 400, 0.95)


def test_a_slowly_fading_level_under_noise_is_covered():
    paths = arma([0.95], [-0.82])(np.random.default_rng(4), (1000, 5000))
    assert not significantly_below(n_covered(mean_interval(paths, bound=False)), 5000, 0.95)


def test_the_limit_on_the_block_variance_covers_a_slowly_fading_level():
    paths = arma([0.95], [-0.8])(np.random.default_rng(4), (1000, 600))
    n_above = sum(estimate_variances(path)[1] > (0.2 / 0.05) ** 2 for path in paths.T)
    assert not significantly_below(n_above, 600, 0.95)


def test_long_memory_gets_its_slower_rate():
    paths = long_memory(0.25)(np.random.default_rng(0), (2000, 40))
    found = mean_interval(paths, bound=False)
    assert np.median(found.std_error) == pytest.approx(paths.mean(axis=0).std(), rel=0.3)


def test_a_short_memory_that_resembles_a_long_one_keeps_its_width():
    paths = arma([0.85], [-0.6])(np.random.default_rng(0), (600, 200))
    truth = (1 - 0.6) / (1 - 0.85) / math.sqrt(600)
    assert np.median(mean_interval(paths, bound=False).std_error) == pytest.approx(truth, rel=0.2)


def test_the_interval_extends_towards_a_long_tail():
    found = mean_interval(np.exp(SERIES[:300]), bound=False)
    mirrored = mean_interval(-np.exp(SERIES[:300]), bound=False)
    assert found.upper - found.mean > 1.05 * (found.mean - found.lower)
    assert (mirrored.lower, mirrored.upper) == pytest.approx((-found.upper, -found.lower))


def test_chains_that_disagree_are_not_trusted():
    breaks, offsets = [1000, 2000, 3000], np.repeat([0.4, -0.4, -0.4, 0.4], 1000)
    agreeing = mean_interval(SERIES[:4000], breaks=breaks, bound=False)
    apart = mean_interval(SERIES[:4000] + offsets, breaks=breaks, bound=False)
    assert apart.std_error > 0.4 / math.sqrt(4) > 4 * agreeing.std_error


@pytest.mark.parametrize(
    ("series", "cause"),
    [(SERIES[:500].cumsum(), "trends"), (np.arange(99), "trends"), (np.full(50, 0.1), "varies")],
)
def test_no_interval_is_invented(series, cause):
    found = mean_interval(series)
    assert (found.lower, found.upper, found.bound_upper) == (-math.inf, math.inf, math.inf)
    assert cause in found.reason
    assert cause in repr(found)


def test_a_bound_wider_than_the_data_is_not_given():
    found = mean_interval(SERIES[:30])
    assert math.isfinite(found.upper)
    assert (found.bound_upper, "range" in found.bound_reason) == (math.inf, True)
    assert "rows" in mean_interval(SERIES[:10] * (-1) ** np.arange(10)).bound_reason


def test_a_table_keeps_its_labels_and_units():
    frame = pd.DataFrame({"a": SERIES[:500], "b": 1e-20 * (SERIES[:500] + 1e3)})
    found = mean_interval(frame)
    assert found.upper["b"] * 1e20 - 1e3 == pytest.approx(found.upper["a"])
    assert found.table().loc["a", "lower"] == mean_interval(frame["a"]).lower


@pytest.mark.parametrize(
    "series",
    [np.arange(1000) % 2, np.arange(100) == 0, np.r_[SERIES[:99], 1e12], np.sin(np.arange(900))],
    ids=["alternating", "one event", "outlier", "sine"],
)
def test_awkward_series_get_an_ordered_interval(series):
    found = mean_interval(series)
    assert found.bound_lower <= found.lower < found.mean < found.upper <= found.bound_upper


@pytest.mark.parametrize(
    ("series", "options", "cause"),
    [
        (SERIES[:5], {}, "rows"),
        (SERIES, {"failure_prob": 1e-300}, "failure_prob"),
        (SERIES * 1e80, {}, "rescale"),
        (SERIES, {"breaks": [0], "bound": False}, "breaks"),
        (np.r_[SERIES, np.nan], {}, "NaN"),
    ],
)
def test_bad_input_is_named(series, options, cause):
    with pytest.raises(InputError, match=cause):
        mean_interval(series, **options)
