import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy import optimize, stats

import concentration as c
from concentration import catalogue, markov_bound, processes, strategies
from tails import Bounded
from tests.concentration.cases import ar1_mean_spread

STICKY = processes.sticky_chain(0.9)
CYCLE = processes.FiniteChain([[0.1, 0.9, 0], [0, 0.1, 0.9], [0.9, 0, 0.1]])
ANY_CHAIN = st.one_of(
    strategies.chains(),
    strategies.reversible_chains(),
    strategies.independent_chains(),
    strategies.martingales(),
)
PUBLISHED = [name for name, entry in catalogue.items() if "concentration." not in entry.reference]


@given(ANY_CHAIN, strategies.sample_sizes(200), st.sampled_from(["both", "upper", "lower"]))
def test_no_entry_is_refuted(chain, n_obs, side):
    for name in [*PUBLISHED, "markov", "martingale"]:
        bound = catalogue[name].bound(chain, n_obs, side)
        assert c.verify_exact(bound, chain, n_obs, side=side).verdict != "violated", name


@pytest.mark.parametrize(
    ("name", "process", "lacks"),
    [
        ("hoeffding", STICKY, "independent"),
        ("subexponential", STICKY, "independent"),
        ("bennett", processes.GaussianARMA(), "bounded"),
        ("bernstein", processes.KeepOrRedraw(stats.uniform(), 0.5), "independent"),
        ("hoeffding", processes.RandomMatrices([np.eye(2), -np.eye(2)]), "single numbers"),
        ("azuma", STICKY, "martingale"),
        ("paulin", CYCLE, "reversibility"),
        ("lezaud", processes.gaussian_ar1(0.5), "finite Markov chain"),
        ("fan-jiang-sun", processes.FiniteChain([[0, 1], [1, 0]]), "absolute spectral gap"),
        ("rio", processes.FiniteChain([[0, 1], [1, 0]]), "mixing time"),
    ],
)
def test_an_entry_claims_nothing_without_its_hypotheses(name, process, lacks):
    assert lacks in catalogue[name].reason(process)
    assert catalogue[name](process, 10**6, 0.5) == 1
    assert catalogue[name].radius(process, 10**6, 0.05) == math.inf


def test_an_entry_is_no_surer_than_its_process():
    process = processes.IndependentDraws(stats.uniform())
    assert catalogue["bennett"].bound(process, 100).basis == "proven"
    process.tail = Bounded(0.1)
    assert catalogue["bennett"].bound(process, 100).basis == "assumed"


def test_the_manual_gives_each_statement_as_the_code_does():
    page = (Path(__file__).parents[2] / "docs" / "catalogue.md").read_text("utf-8")
    assert [name for name in catalogue if f"`{name}`" not in page] == []
    assert [name for name in PUBLISHED if catalogue[name].statement not in page] == []


def test_entries_at_values_worked_by_hand():
    coin = processes.sticky_chain(0.5)
    exponents = {
        ("bennett", coin): 1e4 * (1.1 * math.log(1.1) - 0.1),
        ("azuma", coin): 50,
        ("freedman", coin): 100 / (2 + 0.2 / 3),
        ("paulin-variance", STICKY): 100 / (18 + 1.6 + 5),
        ("paulin-pseudo", STICKY): 36 / (8 + 8 / 3600 + 2),
        ("paulin-mixing", STICKY): 200 / (9 * 4 * 4),
        ("lezaud", STICKY): 20 / (2.5 + 2 * math.sqrt(1.5)) - 0.04,
        ("glynn-ormoneit", STICKY): 2e4 * (0.1 - 0.001) ** 2 / 100,
        ("rio", STICKY): 200 / (2 * 5) ** 2,
    }
    for (name, chain), exponent in exponents.items():
        assert -math.log(catalogue[name](chain, 10**4, 0.1, side="upper")) == pytest.approx(
            exponent
        )
    signs = np.tile([-1.0, 1.0], 50)  # No sample has a larger variance.
    radius = catalogue["maurer-pontil"].empirical_radius(coin, signs, 0.05)[0]
    assert radius == pytest.approx(math.sqrt(2 * math.log(80) / 99) + 14 * math.log(80) / 297)
    assert catalogue["maurer-pontil"](coin, 100, radius) == pytest.approx(0.05)


@given(strategies.reversible_chains() | strategies.chains(), st.sampled_from([10, 10**4, 10**9]))
def test_markov_bound_is_never_looser_than_an_entry_with_the_same_inputs(chain, n_obs):
    known = {"span": chain.span, "variance": chain.variance, "max_deviation": chain.max_deviation}
    gap = chain.spectral_gap if chain.is_reversible else chain.absolute_spectral_gap
    rivals = {
        ("leon-perron", "fan-jiang-sun", "jiang-sun-fan", "paulin", "lezaud"): {"gap": gap},
        ("paulin-pseudo",): {"gap": None, "pseudo_gap": chain.pseudo_spectral_gap},
        ("paulin-mixing",): {"gap": None, "mixing_time": chain.mixing_time},
        ("paulin-variance",): {"gap": gap, "asymptotic_variance": chain.asymptotic_variance},
    }
    deviations = chain.span * np.geomspace(1e-6, 1, 60)
    for names, given_ in rivals.items():
        ours = markov_bound(n_obs=n_obs, reversible=chain.is_reversible, **known, **given_)
        for name in names:
            theirs = catalogue[name].bound(chain, n_obs).log_probability(deviations)
            assert np.all(ours.log_probability(deviations) <= theirs * (1 - 1e-6) + 1e-6), name


@pytest.mark.parametrize(("gap", "variance"), [(1, 0.1), (0.3, 0.01), (0.01, 0.2)])
def test_the_variance_bound_is_chernoffs_for_the_worst_chain(gap, variance):
    law, values = np.array([1, variance]) / (1 + variance), np.array([-variance, 1])
    steps = (1 - gap) * np.eye(2) + gap * law

    def loss(tilt):
        return math.log(np.linalg.eigvals(steps * np.exp(tilt * values)).real.max()) - 0.05 * tilt

    rate = optimize.minimize_scalar(loss, bounds=(0, 5), options={"xatol": 1e-10}).fun
    bound = markov_bound(gap, 10**6, span=1, variance=variance).candidates[1]
    assert bound.log_probability(0.05) == pytest.approx(math.log(2) + 10**6 * rate, rel=1e-6)


@given(ANY_CHAIN, strategies.sample_sizes(200), st.sampled_from([0, 3, 40]))
def test_markov_bound_holds_from_the_rarest_start(chain, n_obs, burn_in):
    first = np.argmin(chain.stationary)
    start = np.linalg.matrix_power(chain.transition, burn_in)[first]
    ratio = 1 / chain.stationary[first]
    known = {"span": chain.span, "variance": chain.variance, "reversible": chain.is_reversible}
    for measure in (
        {"gap": chain.absolute_spectral_gap, "start_ratio": ratio},
        {"gap": None, "pseudo_gap": chain.pseudo_spectral_gap, "start_ratio": ratio},
        {"gap": None, "mixing_time": chain.mixing_time},
    ):
        bound = markov_bound(n_obs=n_obs, burn_in=burn_in, **known, **measure)
        assert c.verify_exact(bound, chain, n_obs, start=start).verdict != "violated"


def test_markov_bound_is_chebyshevs_at_large_failure_probabilities():
    radius = markov_bound(0.2, 10**4, span=2, variance=1).radius(0.5)
    assert radius == pytest.approx(math.sqrt(STICKY.asymptotic_variance / 10**4 / 0.5), rel=1e-5)


def test_a_rare_start_refutes_the_stationary_bound_and_a_burn_in_restores_it():
    chain = processes.FiniteChain([[1 - 1e-6, 1e-6], [0.9, 0.1]])
    known = {"gap": 0.9, "n_obs": 100, "span": 1, "variance": chain.variance}
    stationary = markov_bound(**known)
    assert c.verify_exact(stationary, chain, 100, start=1).verdict == "violated"
    late = markov_bound(**known, burn_in=500, start_ratio=1 / chain.stationary[1])
    assert late.radius(0.05) == pytest.approx(stationary.radius(0.05))


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_markov_bound_ignores_units(unit):
    radii = [
        markov_bound(0.1, 10**4, span=u, variance=0.01 * u * u).radius(0.05) for u in (1, unit)
    ]
    assert radii[1] == pytest.approx(unit * radii[0], rel=1e-6, abs=0)


def test_compare_against_the_binomial():
    def hoeffding(process, n_obs, deviation):
        return 2 * math.exp(-n_obs * deviation**2 / 2)

    bounds = {"mine": hoeffding, "half": lambda *case: hoeffding(*case) ** 4, "theirs": "hoeffding"}
    found = c.compare(bounds, processes.sticky_chain(0.5), [100, 10**7], failure_prob=[0.05, 1e-9])
    truth = 2 * stats.binom.isf(found.failure_prob / 2, found.n_obs, 0.5) / found.n_obs - 1
    assert np.all((found.truth_lower <= truth + 1e-15) & (truth <= found.truth_upper + 1e-15))
    frame = found.to_frame()
    assert frame["truth"].to_numpy() == pytest.approx(truth, rel=1e-5)
    for label in ("mine", "theirs"):
        expected = np.sqrt(2 * np.log(2 / found.failure_prob) / found.n_obs)
        assert frame[label].to_numpy() == pytest.approx(expected)
    assert found.verdicts == {"mine": "supported", "half": "violated", "theirs": "supported"}
    drawn = [line.get_ydata() for line in found.plot(Figure().subplots()).lines]
    assert np.sort(drawn, axis=None) == pytest.approx(
        np.sort([truth**0, *found.slack.values()], None)
    )


def test_compare_finds_radii_far_from_its_guesses():
    def hoeffding(process, n_obs, deviation):
        return 2 * np.exp(-2 * n_obs * (deviation / process.span) ** 2)

    rare = processes.FiniteChain([[1e-30, 0.5, 0.5]] * 3, [1e14, 0, 1])
    found = c.compare(hoeffding, rare, 10)
    assert found.truth == pytest.approx(0.3, rel=1e-5)
    assert found.radii["hoeffding"] == pytest.approx(1e14 * math.sqrt(math.log(40) / 20))
    seldom_above = processes.FiniteChain([[1 - 1e-4, 1e-4]] * 2)
    assert c.compare(hoeffding, seldom_above, 10, side="upper").truth_upper == 0


def test_compare_simulates_where_it_must_and_says_what_does_not_apply():
    process = processes.GaussianCopula(stats.norm(), 0.5)
    found = c.compare(["chebyshev", "paulin"], process, 20, failure_prob=[0.1, 0.01], rng=0)
    truth = ar1_mean_spread(0.5, 20) * stats.norm.isf(found.failure_prob / 2)
    assert np.all((found.truth_lower < truth) & (truth < found.truth_upper))
    assert found.truth == pytest.approx(truth, rel=0.05)
    assert (found.over, found.basis, found.n_paths) == ("failure_prob", "estimated", 10_000)
    assert "Markov chain" in found.reasons["paulin"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: markov_bound(None, 10, span=1), "gap="),
        (lambda: markov_bound(0, 10, span=1), "gap=0"),
        (lambda: markov_bound(3, 10, span=1), "gap=3"),
        (lambda: markov_bound(1.5, 10, span=1, burn_in=5, start_ratio=2), "no burn-in"),
        (lambda: markov_bound(0.1, 10, span=1, burn_in=5), "start_ratio"),
        (lambda: markov_bound(0.1, 10, span=1, start_ratio=0.5), "at least 1"),
        (lambda: markov_bound(0.1, 10, span=1, variance=-1), "variance"),
        (lambda: markov_bound(None, 10, span=1, mixing_time=1e300), "mixing_time"),
        (lambda: c.verify(lambda t: 1, STICKY, 1e30), "too much to simulate"),
        (lambda: c.verify(lambda t: 1, STICKY, 10, n_paths=1e30), "too much to simulate"),
        (lambda: c.verify(lambda t: 1, STICKY, 10, significance=1e-300), "at least 1e-15"),
        (lambda: catalogue["rio"]("chain", 10, 0.1), "process"),
        (lambda: c.compare(["paulinn"], STICKY, 10), "no bound 'paulinn'"),
        (lambda: c.compare(None, processes.AndrewsAR1(), 10, failure_prob=1e-6), "n_paths"),
    ],
)
def test_impossible_arguments_are_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
