"""Exact tails of finite Markov chains and Gaussian processes, and claims tested against them."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from concentration.processes import FiniteChain, GaussianARMA, Process
from concentration.verify.claims import (
    Claim,
    Form,
    Function,
    Kind,
    Side,
    Statistic,
    checked,
    read_claim,
)
from concentration.verify.judge import (
    FAILURE_PROBS,
    JUST_BELOW,
    Experiment,
    Tail,
    Verification,
    judge,
    judge_moving,
    thresholds_around,
)
from concentration.verify.laws import paths
from concentration.verify.laws.base import RESOLUTION, ExactLaw, Limits
from concentration.verify.laws.chain import ChainMean
from concentration.verify.laws.gaussian import GaussianMean, QuadraticForm
from concentration.verify.simulate import shares_of_radius
from mixing.series import Basis, FloatArray, InputError, check_count

MAX_OBS = 10**10  # Rounding grows in proportion to T.
# For one thorough test, and for each of the many cases of a search.
N_PROBES = {True: 50, False: 12}
MAX_CELLS = {True: 4e6, False: 3e5}
MAX_CROSSING_WORK = {True: 3e8, False: 3e7}


def has_exact_tail(process: Any) -> bool:
    """Whether `exact_tail` takes this process: a finite chain, or a Gaussian ARMA process."""
    return isinstance(process, FiniteChain | GaussianARMA)


def exact_tail(
    chain: Process,
    n_obs: int,
    deviation: ArrayLike,
    *,
    side: Side = "both",
    start: ArrayLike | None = None,
    statistic: Statistic = None,
) -> tuple[FloatArray, ...]:
    """Return a lower and an upper limit on P(|sample mean − stationary mean| > deviation).

    They reach down to 1e-300. For a chain with whole values they are equal at small T, and agree
    to about six digits at T = 1e9. They part if the values lie on no lattice, or if a long chain
    hardly moves in T steps. docs/theory/exact.md has the methods.

    Parameters
    ----------
    chain : FiniteChain or GaussianARMA
    n_obs : int
        At most 1e10.
    deviation : float or array
    side : {"both", "upper", "lower"}
    start : int or array of shape (n_states,), optional
        The first state of a chain, or its law. By default the stationary law.
    statistic : "mean_square" or array of shape (n_obs, n_obs), optional
        For a Gaussian process of at most 4,000 steps: the mean of the squares, or x'Ax, less its
        expectation.

    Examples
    --------
    Ten fair signs are all alike with probability 2/1024.

    >>> from concentration.processes import sticky_chain
    >>> [float(limit * 1024) for limit in exact_tail(sticky_chain(0.5), 10, 0.9)]
    [2.0, 2.0]
    >>> print("%.5g %.5g" % exact_tail(sticky_chain(0.9), 10**9, 0.003, side="upper"))
    8.9...e-220 8.9...e-220
    """
    form = Form(side, statistic=statistic)
    deviations = np.asarray(deviation, dtype=float)
    if np.isnan(deviations).any():
        raise InputError("deviation holds NaN; give numbers.")
    limits = _required_law(chain, n_obs, form, start).limits(deviations.ravel(), side)
    return tuple(limit.reshape(deviations.shape)[()] for limit in limits)


def verify_exact(
    claim: Claim | Function,
    chain: Process,
    n_obs: int,
    *,
    side: Side = "both",
    kind: Kind | None = None,
    all_times: bool = False,
    start: ArrayLike | None = None,
    statistic: Statistic = None,
) -> Verification:
    """Test a claim against the exact tail, down to a probability of 1e-300.

    The arguments are those of `verify` and `exact_tail`. A claim for all times needs a finite
    chain and at most a few thousand steps. An empirical radius needs a chain whose paths can be
    listed, up to their order if the radius ignores it.

    Examples
    --------
    >>> from concentration import mean_bound
    >>> chain = FiniteChain([[0.9, 0.1], [0.3, 0.7]])
    >>> print(verify_exact(mean_bound(chain.tail, chain.dependence, 300), chain, 300).verdict)
    supported
    """
    function, form = read_claim(claim, kind, side=side, all_times=all_times, statistic=statistic)
    law = _required_law(chain, n_obs, form, start)
    result = judge_exactly(function, form, law, int(n_obs))
    if result is None:
        raise InputError(
            f"This kind of claim has an exact answer only for a finite chain's mean at a smaller "
            f"size than {n_obs=}; shorten the sample, or use verify."
        )
    return result


def exact_law(process: Any, n_obs: int, statistic: Statistic = None) -> ExactLaw | None:
    """Return the law of the statistic from the stationary start, or None if it is not known."""
    if check_count("n_obs", n_obs) > MAX_OBS:
        raise InputError(f"{n_obs=:g} is too long for an exact tail; give at most {MAX_OBS:g}.")
    if statistic is None:
        return _law_of_mean(process, int(n_obs)) if has_exact_tail(process) else None
    is_form = isinstance(process, GaussianARMA) and not callable(statistic)
    return QuadraticForm(process, int(n_obs), statistic) if is_form else None


@functools.lru_cache(maxsize=256)
def _law_of_mean(process: Any, n_obs: int) -> ExactLaw:
    return (ChainMean if isinstance(process, FiniteChain) else GaussianMean)(process, n_obs)


def _required_law(process: Any, n_obs: int, form: Form, start: Any) -> ExactLaw:
    law = exact_law(process, n_obs, form.statistic)
    if law is None:
        raise InputError(
            "Exact tails are known for the mean of a FiniteChain, and for the mean and quadratic "
            f"forms of a GaussianARMA; use verify for {process!r} or another statistic."
        )
    if start is not None and not isinstance(process, FiniteChain):
        raise InputError("Only a FiniteChain takes `start=`.")
    return law if start is None else ChainMean(process, int(n_obs), start)


def judge_exactly(
    function: Function, form: Form, law: ExactLaw, n_obs: int, *, thorough: bool = True
) -> Verification | None:
    """Test a claim against an exact law; None if that would take too long."""
    run = Experiment(RESOLUTION, n_obs, form.side, basis=Basis.PROVEN)
    if not (form.all_times or form.has_moving_radius):
        sizes, is_complete = law.probes(form.side, N_PROBES[thorough])
        # A claim may dip between two values that can occur.
        if thorough and is_complete and len(sizes):
            sizes = np.r_[sizes, np.convolve(np.sort(sizes), [0.5, 0.5])[:-1]]
        thresholds = thresholds_around(sizes)
        tail = _tail(thresholds, law.limits(thresholds, form.side))
        return judge(function, form.kind, tail, run._replace(is_complete=is_complete))
    if not isinstance(law, ChainMean):
        return None
    if form.kind == "empirical":
        return _empirical(function, form, law, run, thorough)

    count = len(FAILURE_PROBS) if form.kind == "radius" else N_PROBES[thorough]
    if count * law.lattice.work > MAX_CROSSING_WORK[thorough]:
        return None
    crossing = functools.partial(paths.crossing, law, form.side)
    if form.kind == "tail":
        sizes = np.unique(law.probes(form.side, count)[0])
        ranks = np.geomspace(1, len(sizes), count).astype(int) - 1 if len(sizes) else []
        thresholds = thresholds_around(np.r_[sizes[ranks], law.chain.max_deviation / n_obs])
        reached = thresholds <= law.chain.max_deviation
        limits = np.zeros((2, len(thresholds)))
        limits[:, reached] = crossing(np.outer(thresholds[reached], np.full(n_obs, n_obs)))
        return judge(function, "tail", _tail(thresholds, (limits[0], limits[1])), run)
    radii = np.array([checked(function(level), (n_obs,)) for level in FAILURE_PROBS.tolist()])
    sums = radii * np.arange(1, n_obs + 1) / JUST_BELOW
    misses = functools.cache(lambda scale: _tail(radii[:, -1], crossing(scale * sums)))
    return judge_moving(misses, run, find_slack=thorough)


def _empirical(
    radius: Function, form: Form, law: ChainMean, run: Experiment, thorough: bool
) -> Verification | None:
    listed = paths.every_path(law, MAX_CELLS[thorough])
    is_sorted = listed is None
    if is_sorted and not form.all_times:
        listed = paths.sorted_paths(law, MAX_CELLS[thorough])
    if listed is None:
        return None
    rows, masses = listed
    shares, radii = shares_of_radius(radius, form, rows, *rows.shape)
    if is_sorted:
        # A shuffle can show that the order matters, but cannot prove that it does not.
        shuffled = np.random.default_rng(0).permuted(rows, axis=1)
        if not np.allclose(shares_of_radius(radius, form, shuffled, *rows.shape)[1], radii):
            return None
        run = run._replace(basis=Basis.ASSUMED)
    typical = np.quantile(radii, 0.5, axis=0, weights=masses, method="inverted_cdf")
    return judge_moving(lambda scale: _tail(typical, (masses @ (shares > scale),) * 2), run)


def _tail(thresholds: FloatArray, limits: Limits) -> Tail:
    lower, upper = limits
    observed = np.where(upper > RESOLUTION, (lower + upper) / 2, lower)
    return Tail(thresholds, observed, np.where(lower >= RESOLUTION, lower, 0.0), upper)
