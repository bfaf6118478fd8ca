"""Bounds on the mean of a β-mixing series with any envelope, by name and at their best."""

import math
from collections.abc import Callable

from concentration.bounds.base import BestBound, Inapplicable, TailBound
from concentration.bounds.explicit import rotating_blocks
from concentration.bounds.moments import chebyshev, envelope_only, fourth_moment, higher_moments
from concentration.bounds.setting import Setting
from mixing import Dependence, Independent
from mixing.series import InputError, check_count, check_nonnegative
from tails import Envelope
from tails.envelopes.algebra import TINY

ALL_METHODS = rotating_blocks, chebyshev, fourth_moment, higher_moments, envelope_only


def mean_bound(
    tail: Envelope,
    dependence: Dependence,
    n_obs: int,
    *,
    variance: float | None = None,
    block_variance: float | None = None,
) -> TailBound:
    """Bound P(|sample mean − its expectation| ≥ t) by the best inequality that applies.

    The candidates are `explicit_bound`, `moment_bound`, `chebyshev_bound`, and the bound
    that the envelope gives under any dependence. Conditions (not checked): the series is strictly
    stationary, ``tail`` bounds its distance from its expectation, and ``dependence`` its β.

    Parameters
    ----------
    tail : tails.Envelope
    dependence : mixing.Dependence
    n_obs : int
        The sample size T.
    variance : float, optional
        A bound on the variance of one value. By default the envelope supplies one.
    block_variance : float, optional
        A number v with Var(S_j) ≤ v·j for the sum S_j of any j consecutive values. The long-run
        variance is one only if no autocorrelation is negative. By default β supplies one.

    Returns
    -------
    TailBound

    Examples
    --------
    >>> from mixing import GeometricMixing
    >>> from tails import Subweibull
    >>> bound = mean_bound(Subweibull(2, 1.5), GeometricMixing(0.7), 10_000, block_variance=3)
    >>> bound.radius(0.05) < 0.07
    True
    >>> bound.probability(bound.radius(1e-4)) <= 1e-4
    True
    """
    return _best(Setting(tail, dependence, n_obs, variance, block_variance), *ALL_METHODS)


def max_bound(
    tail: Envelope,
    dependence: Dependence,
    n_obs: int,
    n_coordinates: int | None = None,
    *,
    log_coordinates: float | None = None,
    variance: float | None = None,
    block_variance: float | None = None,
) -> TailBound:
    """Bound the largest error among the sample means of many coordinates of one process.

    ``dependence`` must bound the β of the joint process, which lets the coupling be paid for once.
    Nothing can check that, so the basis is at best assumed.
    The other arguments are those of `mean_bound` and must hold for every coordinate. Give either
    ``n_coordinates`` or, for a number too large to write, its natural logarithm.

    Examples
    --------
    >>> from mixing import GeometricMixing
    >>> from tails import Subweibull
    >>> model = Subweibull(1, 1), GeometricMixing(1), 10**9
    >>> max_bound(*model, 100).radius(0.05) < max_bound(*model, log_coordinates=900).radius(0.05)
    True
    """
    if (n_coordinates is None) == (log_coordinates is None):
        raise InputError(f"Give exactly one of {n_coordinates=} and {log_coordinates=}.")
    if log_coordinates is None:
        log_coordinates = math.log(check_count("n_coordinates", n_coordinates))
    log_count = check_nonnegative("log_coordinates", log_coordinates)
    setting = Setting(tail, dependence, n_obs, variance, block_variance, log_count)
    return _best(setting, *ALL_METHODS)


def explicit_bound(
    tail: Envelope,
    dependence: Dependence,
    n_obs: int,
    *,
    variance: float | None = None,
    block_variance: float | None = None,
) -> TailBound:
    """Bound the mean by Chernoff's method on rotating blocks, with soft truncation.

    For runs of length b, gaps of length B, a tilt θ and a cap M, with N about T/(b + B) runs,
    ``P(|mean| >= t) <= 2 exp(N (Λ(θ) - θ t)) + coupling + truncation``, where Λ bounds the
    cumulant generating function of one run's capped mean. All four are optimised. The arguments
    and conditions are those of `mean_bound`.

    Examples
    --------
    >>> from mixing import MDependent
    >>> from tails import Bounded
    >>> choice = explicit_bound(Bounded(1), MDependent(3), 10**6).explain(0.01)
    >>> choice.gap, choice.terms["coupling"]
    (3, 0.0)
    """
    return _best(Setting(tail, dependence, n_obs, variance, block_variance), rotating_blocks)


def independent_bound(tail: Envelope, n_obs: int, *, variance: float | None = None) -> TailBound:
    """Bound the mean of independent values with any envelope.

    This is `explicit_bound` with no gaps. It sharpens Bennett's inequality after truncation, and
    for a polynomial envelope it takes the Fuk–Nagaev form. Independence is not checked, so the
    basis is at best assumed.

    Examples
    --------
    Hoeffding's inequality gives 0.0859 here.

    >>> from tails import Bounded
    >>> round(independent_bound(Bounded(1), 1000).radius(0.05), 3)
    0.086
    """
    return explicit_bound(tail, Independent(), n_obs, variance=variance)


def chebyshev_bound(
    tail: Envelope,
    dependence: Dependence,
    n_obs: int,
    *,
    variance: float | None = None,
    block_variance: float | None = None,
) -> TailBound:
    """Return ``Var(mean)/t²``, with Rio's covariance inequality for what is not given.

    The arguments and conditions are those of `mean_bound`.

    Examples
    --------
    >>> from mixing import Independent
    >>> from tails import Bounded
    >>> round(chebyshev_bound(Bounded(1), Independent(), 100).probability(0.5), 6)
    0.04
    """
    return _best(Setting(tail, dependence, n_obs, variance, block_variance), chebyshev)


def moment_bound(
    tail: Envelope,
    dependence: Dependence,
    n_obs: int,
    *,
    variance: float | None = None,
    block_variance: float | None = None,
) -> TailBound:
    """Return the best bound from the moments of the mean, which its cumulants under mixing bound.

    These are ``E mean^k/t^k`` for even k up to 12, and Cantelli's inequality for the squared mean.
    The arguments and conditions are those of `mean_bound`.

    Examples
    --------
    >>> from mixing import Independent
    >>> from tails import Bounded
    >>> round(moment_bound(Bounded(1), Independent(), 10**4).radius(0.05), 4)
    0.0259
    """
    setting = Setting(tail, dependence, n_obs, variance, block_variance)
    return _best(setting, chebyshev, fourth_moment, higher_moments)


def block_variance_bound(
    tail: Envelope, dependence: Dependence, n_obs: int, *, variance: float | None = None
) -> float:
    """Return a v with Var(S_j) ≤ v·j for every j ≤ ``n_obs``, by Rio's covariance inequality.

    Examples
    --------
    >>> from mixing import MDependent
    >>> from tails import Bounded
    >>> round(block_variance_bound(Bounded(1), MDependent(1), 10**6), 4)
    3.0
    """
    setting = Setting(tail, dependence, n_obs, variance)
    return max(setting.mean_variance * setting.n_obs * setting.unit * setting.unit, TINY)


def _best(setting: Setting, *methods: Callable[[Setting], TailBound]) -> TailBound:
    if math.isinf(setting.unit):
        reason = "The envelope allows an infinite mean; it needs a tail index above 1."
        return Inapplicable("none", setting.basis, reason=reason)
    bounds = tuple(method(setting) for method in methods)
    return bounds[0] if len(bounds) == 1 else BestBound("best", setting.basis, bounds)
