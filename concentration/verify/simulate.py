"""Test a claim against simulated paths, with exact binomial limits."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from scipy import special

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
from mixing.series import (
    FloatArray,
    InputError,
    Progress,
    Seed,
    check_count,
    check_probability,
    seeded_map,
)

CHUNK_VALUES = 2**21  # 16 MB of paths at a time, yet enough paths for a loop over time to be quick.
MAX_COUNT = 10**8  # Of the steps in a path, and of the paths: each must fit in memory.
MAX_VALUES = 10**12  # In all the paths together, which takes hours.
LEAST_SIGNIFICANCE = 1e-15  # The beta quantiles fail far below this.
N_RANKS = 64  # Of each kind: geometric for the far tail, and even for the bulk.


class Sampler(Protocol):
    """Anything that draws independent paths, one a row."""

    def sample(self, n_obs: int, /, *, n_paths: int, rng: np.random.Generator) -> Any:
        """Return a centred array of shape (n_paths, n_obs), or what the statistic expects."""


def verify(
    claim: Claim | Function,
    sampler: Sampler,
    n_obs: int,
    *,
    n_paths: int = 10_000,
    significance: float = 0.01,
    statistic: Statistic = None,
    side: Side = "both",
    kind: Kind | None = None,
    all_times: bool = False,
    rng: Seed = None,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> Verification:
    """Test a claimed bound against simulation.

    A true claim is reported as violated with probability at most ``significance``, whatever the
    law of the statistic and over all thresholds together.

    Parameters
    ----------
    claim
        A function, or an object with the method that ``kind`` names.
    sampler
        Anything with ``sample(n_obs, *, n_paths, rng)``. It is called on chunks of paths, which
        are smaller if it has an attribute ``n_series``.
    n_obs, n_paths : int
        Each at most 1e8, with a product of at most 1e12.
    significance : float
    statistic : callable or "mean_square", optional
        Maps a chunk of paths to one number a path, or with ``all_times`` to one for each time. The
        default is the sample mean, or the extreme eigenvalues of a mean of symmetric matrices.
        "mean_square" is the mean of the squares less the sampler's ``variance``.
    side : {"both", "upper", "lower"}
        Whether the claim is about |statistic|, the statistic, or its negative.
    kind : {"tail", "radius", "empirical"}, optional
        The claim is ``probability(deviation)``, which bounds the chance of passing the deviation;
        or ``radius(failure_prob)``, which is passed with at most that chance; or
        ``radius(paths, failure_prob)``, with a radius for each path. The default is the first,
        unless the claim has only a ``radius``.
    all_times : bool
        A radius then has a last axis of length ``n_obs``, and claims that no running mean passes
        its own entry. A tail is then a maximal inequality, about the largest partial sum over T.
    rng, n_jobs, progress
        The result depends on ``rng`` alone.

    Examples
    --------
    >>> from concentration import bernstein_bound, processes
    >>> chain = processes.sticky_chain(0.99)
    >>> print(verify(bernstein_bound(chain.tail, 500), chain, 500, n_paths=1000, rng=0).verdict)
    violated
    """
    function, form = read_claim(claim, kind, side=side, all_times=all_times, statistic=statistic)
    running = {"rng": rng, "n_jobs": n_jobs, "progress": progress}
    return simulate(function, form, sampler, n_obs, n_paths, significance, **running)


def simulate(
    function: Function,
    form: Form,
    sampler: Sampler,
    n_obs: int,
    n_paths: int,
    significance: float,
    **running: Any,
) -> Verification:
    """Do the work of `verify`, for a claim that has been read."""
    significance = check_significance(significance)
    if not form.has_moving_radius:
        sizes = draw_sizes(form, sampler, n_obs, n_paths, **running)
        return _judge_draws(function, form, sizes, int(n_obs), significance)
    measure = functools.partial(shares_of_radius, function, _resolved(form, sampler))
    shares, radii = np.concatenate(_map_paths(measure, sampler, n_obs, n_paths, **running), axis=1)
    level, n_paths, typical = significance / len(FAILURE_PROBS), len(shares), np.median(radii, 0)

    def misses(scale: float) -> Tail:
        counts = np.sum(shares > scale, axis=0)
        lower = special.betaincinv(np.maximum(counts, 1), n_paths - counts + 1, level)
        upper = special.betainccinv(counts + 1, np.maximum(n_paths - counts, 1), level)
        limits = lower * (counts > 0), np.where(counts < n_paths, upper, 1.0)
        return Tail(typical, counts / n_paths, *limits)

    resolution = float(special.betainccinv(1, n_paths, level))
    return judge_moving(
        misses, Experiment(resolution, int(n_obs), form.side, n_paths, significance)
    )


def check_significance(significance: float) -> float:
    """Return a chance of a false alarm at which limits can be computed."""
    if check_probability("significance", significance) < LEAST_SIGNIFICANCE:
        raise InputError(f"`{significance=}` must be at least {LEAST_SIGNIFICANCE:g}.")
    return float(significance)


def shares_of_radius(
    radius: Function, form: Form, paths: Any, n_paths: int, n_obs: int
) -> FloatArray:
    """For each path and failure probability: the most of the radius used, and the last radius."""
    sizes = form.sizes(paths, n_paths, n_obs) * JUST_BELOW
    if form.statistic is None:
        # A mean of exactly 0, but for rounding, must not miss a radius of 0.
        sizes -= 1e-14 * np.abs(paths).reshape(n_paths, -1).max(axis=1, keepdims=True)
    results = np.zeros((2, n_paths, len(FAILURE_PROBS)))
    for index, level in enumerate(FAILURE_PROBS.tolist()):
        given = radius(paths, level) if form.kind == "empirical" else radius(level)
        radii = checked(given, sizes.shape if form.all_times else (n_paths,)).reshape(sizes.shape)
        with np.errstate(divide="ignore", over="ignore"):
            shares = np.divide(sizes, radii, out=np.zeros_like(sizes), where=sizes > 0)
        results[:, :, index] = shares.max(axis=1), radii[:, -1]
    return results


def draw_sizes(form: Form, sampler: Sampler, n_obs: int, n_paths: int, **running: Any) -> Any:
    """Return the largest deviation of each simulated path."""
    measure = functools.partial(_largest_sizes, _resolved(form, sampler))
    return np.concatenate(_map_paths(measure, sampler, n_obs, n_paths, **running))


def verify_draws(claim: Claim, sizes: FloatArray, n_obs: int, significance: float) -> Verification:
    """Test a claim against independent draws of the size of a statistic."""
    return _judge_draws(claim.probability, Form(), sizes, n_obs, significance)


def _judge_draws(
    function: Function, form: Form, sizes: FloatArray, n_obs: int, significance: float
) -> Verification:
    """Judge a claim by limits on the tail that hold at every threshold.

    The chance of reaching the k-th largest of n draws is stochastically at least a Beta(k, n−k+1)
    variable, and that of exceeding it at most one. The ranks k are fixed in advance and share the
    significance.
    """
    n_draws, sizes = len(sizes), np.sort(sizes)
    spaced = np.r_[np.geomspace(1, n_draws, N_RANKS), np.linspace(1, n_draws, N_RANKS)]
    ranks = np.unique(np.round(spaced).astype(np.intp))
    level = significance / len(ranks)
    lower = np.r_[0.0, special.betaincinv(ranks, n_draws - ranks + 1, level)]
    upper = np.r_[special.betainccinv(ranks, n_draws - ranks + 1, level), 1.0]
    thresholds = thresholds_around(sizes[-ranks])
    counts = n_draws - np.searchsorted(sizes, thresholds, side="right")
    passed = np.searchsorted(ranks, counts, side="right")
    tail = Tail(thresholds, counts / n_draws, lower[passed], upper[passed])
    run = Experiment(float(upper[0]), n_obs, form.side, n_draws, significance)
    return judge(function, form.kind, tail, run)


def _map_paths(
    measure: Callable[..., FloatArray], sampler: Sampler, n_obs: int, n_paths: int, **running: Any
) -> list[FloatArray]:
    if not callable(getattr(sampler, "sample", None)):
        raise InputError(f"{sampler=} needs a method sample(n_obs, *, n_paths, rng).")
    n_obs, n_paths = check_count("n_obs", n_obs), check_count("n_paths", n_paths)
    if max(n_obs, n_paths) > MAX_COUNT or n_obs * n_paths > MAX_VALUES:
        raise InputError(
            f"`{n_obs=:g}` with `{n_paths=:g}` is too much to simulate; give at most {MAX_COUNT:g} "
            f"of each, and {MAX_VALUES:g} values in all."
        )
    size = max(1, CHUNK_VALUES // (n_obs * getattr(sampler, "n_series", 1)))
    chunks = [min(size, n_paths - start) for start in range(0, n_paths, size)]
    return seeded_map(functools.partial(_draw, measure, sampler, n_obs), chunks, **running)


def _draw(
    measure: Callable[..., FloatArray],
    sampler: Sampler,
    n_obs: int,
    n_paths: int,
    rng: np.random.Generator,
) -> FloatArray:
    return measure(sampler.sample(n_obs, n_paths=n_paths, rng=rng), n_paths, n_obs)


def _largest_sizes(form: Form, paths: Any, n_paths: int, n_obs: int) -> FloatArray:
    return form.sizes(paths, n_paths, n_obs).max(axis=1)


def _resolved(form: Form, sampler: Any) -> Form:
    """Replace a statistic's name by its function."""
    if form.statistic is None or callable(form.statistic):
        return form
    variance = getattr(sampler, "variance", None)
    if not isinstance(form.statistic, str) or variance is None or form.all_times:
        raise InputError(
            "To simulate this statistic, give `statistic=` as a function of the paths."
        )
    return dataclasses.replace(form, statistic=functools.partial(_mean_square, variance))


def _mean_square(variance: float, paths: Any) -> FloatArray:
    return np.mean(np.square(paths), axis=1) - variance
