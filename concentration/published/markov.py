"""The error of a Markov chain's mean, from its spectral gap or its mixing time."""

import math
from collections.abc import Iterator

import numpy as np

from concentration.bounds.base import BestBound, TailBound
from concentration.bounds.setting import check_n_obs
from concentration.published import formulas
from concentration.published.formulas import Exponent, ExponentialBound
from mixing.series import (
    Basis,
    FloatArray,
    InputError,
    check_count,
    check_nonnegative,
    check_positive,
)

SMALLEST = 1e-60  # Of a gap, and of a variance in units of span²: their powers must not underflow.


def markov_bound(
    gap: float | None,
    n_obs: int,
    *,
    span: float,
    variance: float | None = None,
    reversible: bool = True,
    mixing_time: int | None = None,
    pseudo_gap: float | None = None,
    max_deviation: float | None = None,
    asymptotic_variance: float | None = None,
    burn_in: int | None = None,
    start_ratio: float | None = None,
) -> TailBound:
    """Bound P(|mean of f(X_t) − its stationary mean| ≥ t) for a Markov chain X.

    The result is the best of the inequalities that the arguments allow, which are kept in its
    ``candidates``. Conditions (not checked): each argument is true of the chain. A gap may be
    understated, and the others overstated. `processes.FiniteChain` defines and computes them all.

    Parameters
    ----------
    gap : float or None
        For a reversible chain, 1 less its second largest eigenvalue. For any other, the absolute
        spectral gap 1 − ‖P − Π‖, which its eigenvalues do not give, or the gap of (P + P*)/2. With
        a burn-in it must be the absolute gap. None if another measure is given.
    n_obs : int
        The steps that are averaged, after any burn-in.
    span : float
        The largest value of f less the smallest.
    variance : float, optional
        The variance of f under the stationary law.
    reversible : bool
    mixing_time : int, optional
        The steps that bring every start within 1/4 of the stationary law, in total variation.
    pseudo_gap : float, optional
        Paulin's pseudo-spectral gap.
    max_deviation : float, optional
        The largest distance of f from its stationary mean; ``span`` by default.
    asymptotic_variance : float, optional
        The limit of T·Var(mean). It is used for a reversible chain.
    burn_in : int, optional
        The steps left out after a start in any law, which needs ``start_ratio`` or
        ``mixing_time``. By default the chain starts in its stationary law.
    start_ratio : float, optional
        The largest ratio of the starting law to the stationary one: 1/π(x) for a start at x.

    Examples
    --------
    >>> markov_bound(0.1, 10**5, span=1)
    TailBound(León–Perron: P(deviation >= 0.0188) <= 0.05; assumed)
    >>> round(markov_bound(0.1, 10**5, span=1, variance=0.01).radius(0.05), 4)
    0.0041
    >>> round(markov_bound(None, 10**5, span=1, mixing_time=7, burn_in=100).radius(0.05), 4)
    0.0193
    """
    n_obs, span = check_n_obs(n_obs), check_positive("span", span)
    largest = min(_share("max_deviation", max_deviation, span), 1.0)
    spread = min(_share("variance", variance, span, span), 1 / 4, largest**2)
    long_run = _share("asymptotic_variance", asymptotic_variance, span, span)
    if start_ratio is not None:
        burn_in = burn_in or 0
        if check_positive("start_ratio", start_ratio) < 1:
            raise InputError(f"{start_ratio=} must be at least 1, as both laws add up to 1.")
    if burn_in is not None:
        burn_in = check_count("burn_in", burn_in, minimum=0)
        if start_ratio is None and mixing_time is None:
            raise InputError(
                "A gap alone does not say how long a start is remembered; with `burn_in=` give "
                "`start_ratio=` or `mixing_time=`."
            )
    if mixing_time is not None:
        mixing_time = check_count("mixing_time", mixing_time)
        if mixing_time > 1 / SMALLEST:
            raise InputError(f"`{mixing_time=:g}` must be at most {1 / SMALLEST:g}.")
    gap = _check_gap("gap", gap, 1 if burn_in else 2)
    gap, pseudo_gap = _gaps(gap, _check_gap("pseudo_gap", pseudo_gap, 1), mixing_time, reversible)

    exponents = dict(_stationary(n_obs, gap, pseudo_gap, spread, largest, long_run, reversible))
    if burn_in is not None:
        for name, exponent in exponents.items():
            exponents[name] = _both_after(exponent, burn_in, start_ratio, gap, mixing_time)
    if mixing_time:
        # McDiarmid's inequality is about the mean from this start, whose bias is at most `shift`.
        left = 0.0 if burn_in is None else 2 * mixing_time * 0.5 ** (burn_in // mixing_time)
        size = n_obs / (9 * mixing_time)
        exponents["Paulin, mixing time"] = formulas.hoeffding(size, 1, shift=left / n_obs)
    bounds = [
        ExponentialBound(name, Basis.ASSUMED, _in_units(exponent, span))
        for name, exponent in exponents.items()
    ]
    return BestBound("best", Basis.ASSUMED, tuple(bounds))


def _stationary(
    n_obs: int,
    gap: float,
    pseudo_gap: float,
    variance: float,
    largest: float,
    asymptotic_variance: float,
    reversible: bool,
) -> Iterator[tuple[str, Exponent]]:
    """Yield the exponents for a stationary start, in units of the span."""
    thinned = pseudo_gap / (1 + math.sqrt(1 - pseudo_gap))  # See docs/theory/exact.md.
    size = formulas.effective_size(n_obs, max(gap, thinned))
    yield "León–Perron" if reversible else "Fan–Jiang–Sun", formulas.hoeffding(size, 1)
    if gap:
        # This is Chernoff's bound for the worst chain, so the other Bernstein forms lie above it.
        yield "worst two-state chain", formulas.two_state(n_obs, gap, variance, largest)
        # Its expansion at 0 bounds the variance. Chebyshev's bound is for both tails together.
        precision = 2 * formulas.effective_size(n_obs, gap) / variance
        yield "Chebyshev", lambda t: math.log(precision) + 2 * np.log(t)
    if pseudo_gap:
        yield "Paulin, pseudo gap", formulas.paulin_pseudo(n_obs, pseudo_gap, variance, largest)
    if reversible and math.isfinite(asymptotic_variance):
        constants = gap, variance, largest, asymptotic_variance
        yield "Paulin, asymptotic variance", formulas.paulin_variance(n_obs, *constants)


def _gaps(
    gap: float, pseudo_gap: float, mixing_time: int | None, reversible: bool
) -> tuple[float, float]:
    """Return the best gap and pseudo-spectral gap that the three measures imply; 0 for none."""
    if not (gap or pseudo_gap or mixing_time):
        raise InputError("Give `gap=`, `mixing_time=` or `pseudo_gap=`.")
    if mixing_time:
        pseudo_gap = max(pseudo_gap, 1 / (2 * mixing_time))
    if reversible:
        from_time = -math.expm1(-math.log(2) / mixing_time) if mixing_time else 0.0
        gap = max(gap, from_time, pseudo_gap / (1 + math.sqrt(1 - pseudo_gap)))
    return gap, pseudo_gap


def _both_after(
    exponent: Exponent, burn_in: int, ratio: float | None, gap: float, mixing_time: int | None
) -> Exponent:
    """Carry a stationary bound p on both tails together over to the law after the burn-in."""

    def after(deviations: FloatArray) -> FloatArray:
        log_p = np.minimum(math.log(2) - exponent(deviations), 0.0)
        logs = [np.zeros_like(log_p)]
        if ratio is not None:
            forgotten = burn_in * np.log1p(-gap) if burn_in else 0.0
            log_chi = forgotten + np.log(ratio - 1) / 2  # The χ² distance from π, to the power ½.
            logs += [log_p + math.log(ratio), np.logaddexp(log_p, log_chi + log_p / 2)]
        if mixing_time and burn_in >= mixing_time:
            logs.append(np.logaddexp(log_p, -(1 + burn_in // mixing_time) * math.log(2)))
        return math.log(2) - np.min(logs, axis=0)

    return after


def _in_units(exponent: Exponent, span: float) -> Exponent:
    return lambda t: np.where(t > span, np.inf, exponent(np.clip(t / span, 1e-300, 1)))


def _share(name: str, value: float | None, span: float, again: float = 1.0) -> float:
    if value is None:
        return math.inf
    return max(check_nonnegative(name, value) / span / again, SMALLEST)


def _check_gap(name: str, value: float | None, most: int) -> float:
    if value is None:
        return 0.0
    if not SMALLEST <= check_positive(name, value) <= most * (1 + 1e-12):
        raise InputError(
            f"{name}={value} must lie between {SMALLEST:g} and {most}; only the right gap of a "
            "chain with no burn-in can pass 1."
        )
    return min(float(value), most)
