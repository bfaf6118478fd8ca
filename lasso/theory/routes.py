"""Routes from assumptions to an error bound: each chains an inequality, RE, DB and the theorem."""

import math
from dataclasses import dataclass, replace

from concentration.bounds.setting import MAX_OBS
from lasso.theory.averages import Explicit, Gaussian, Textbook, Union
from lasso.theory.chain import LEAST_SHARE, Chain
from lasso.theory.innovations import InnovationChain
from lasso.theory.master import PUBLISHED_PENALTY
from lasso.theory.problem import Problem
from mixing import Independent
from mixing.series import Verdict, round_up

NAMES = "explicit", "Case I", "Case II", "independent subgaussian", "Gaussian", "polynomial", "VAR"
_RATE_SHARE = 0.5  # The routes with a rate ask for half of λ_min, as the paper does.


@dataclass(frozen=True)
class Route:
    """One way to a guarantee. Numbers that it does not give are infinite.

    Attributes
    ----------
    verdict : Verdict
        Violated if the route's assumptions are not those given; inconclusive if T < T0, or if
        the bound is no better than that for estimating Θ* by 0.
    min_obs : float
        T0, the sample size from which the route applies.
    constant, rate_exponent : float
        C and κ in ``bound = C·K²/λ_min·√(s·log(2pq/δ))·T^(−κ)``.
    penalty, bound, prediction : float
        λ, and the bounds on ‖Δ‖_F and tr(Δ'ΓΔ) for the Lasso at that λ.
    published : float
        The published master theorem's bound on ‖Δ‖_F from the same RE and DB, at λ = 4D.
    curvature, re_tolerance, deviation : float
        α, τ and D at T. They hold even if T < T0: RE and DB each fail with probability ≤ δ/2.
    block_exponent, combined_exponent : float or None
        ε in Case I, and γ in Case II.
    """

    name: str
    verdict: Verdict
    reason: str
    min_obs: float = math.inf
    constant: float = math.inf
    rate_exponent: float = 0.5
    penalty: float = math.inf
    bound: float = math.inf
    prediction: float = math.inf
    published: float = math.inf
    curvature: float = 0.0
    re_tolerance: float = 0.0
    deviation: float = math.inf
    block_exponent: float | None = None
    combined_exponent: float | None = None

    @property
    def applies(self) -> bool:
        """Whether the route gives a bound at this T."""
        return self.bound < math.inf

    def __repr__(self) -> str:
        return f"Route({self.name}: {self.reason})"


def all_routes(problem: Problem, target: float) -> tuple[tuple[Route, ...], float]:
    """Evaluate every route whose assumptions are those given, and say why the others are not.

    Also return the T from which the best of them bounds the error by ``target``.
    """
    obstacles = _obstacles(problem)
    routes = {name: Route(name, Verdict.VIOLATED, why) for name, why in obstacles.items()}
    tightest: dict[Chain, Route] = {}
    if problem.mixing_coefficient == "beta" and "explicit" not in obstacles:
        chain, exponent = Chain(problem, Explicit(problem.dependence)), _rate_exponent(problem)
        tightest[chain] = _tightest("explicit", chain, exponent)
        for name in {"Case II", "independent subgaussian", "polynomial"} - set(obstacles):
            min_obs = chain.min_obs(_RATE_SHARE, start=tightest[chain].min_obs)
            routes[name] = _at_rate(name, chain, min_obs, exponent)
    if "Case II" not in obstacles and problem.landscape is not None:
        gamma = problem.landscape.combined_exponent
        routes["Case II"] = replace(routes["Case II"], combined_exponent=gamma)
    if "Case I" not in obstacles:
        routes["Case I"] = _case_one(problem)
    if "Gaussian" not in obstacles:
        chain = Chain(problem, Gaussian(problem.dependence, problem.mixing_coefficient))
        exponent = min(0.5, problem.mixing_power)
        tightest[chain] = _tightest("explicit", chain, exponent)
        routes["Gaussian"] = _at_rate("Gaussian", chain, chain.min_obs(_RATE_SHARE), exponent)
    if tightest:
        routes["explicit"] = min(tightest.values(), key=lambda route: (route.bound, route.min_obs))
    if "VAR" not in obstacles and problem.innovation_eigenvalues is not None:
        chain = InnovationChain(chain, tightest[chain].min_obs, problem.innovation_eigenvalues[0])
        routes["VAR"] = tightest[chain] = _tightest("VAR", chain, exponent)
    useful_obs = math.inf
    for chain, route in sorted(tightest.items(), key=lambda pair: pair[1].min_obs):
        if route.min_obs < useful_obs:
            useful_obs = min(useful_obs, chain.useful_obs(target, route.min_obs))
    if min(route.bound for route in routes.values()) <= target:
        useful_obs = min(useful_obs, problem.n_obs)
    return tuple(routes[name] for name in NAMES), useful_obs


def _obstacles(problem: Problem) -> dict[str, str]:
    """For each route that the assumptions rule out, the reason."""
    if math.isinf(problem.predictor_variance * problem.residual_variance):
        reason = (
            "The tail allows an infinite variance, or one too large to compute; give a lighter "
            "tail, or `max_eigenvalue=` and `response_variance=`."
        )
        return dict.fromkeys(NAMES, reason)
    found, place = {}, problem.landscape
    if not problem.gaussian:
        found["Gaussian"] = "It needs a Gaussian process; give `gaussian=True`."
    if problem.innovation_eigenvalues is None:
        found["VAR"] = "It needs a true VAR; give `innovation_eigenvalues=`."
    if problem.mixing_coefficient == "alpha":
        spared = {"explicit", "Gaussian", "VAR"} if problem.gaussian else {"Gaussian"}
        reason = "It needs a bound on β; one on α serves only Gaussians."
        return found | dict.fromkeys(set(NAMES) - spared, reason)
    if place is None:
        found["Case I"] = found["Case II"] = "It needs geometric mixing and subweibull tails."
    else:
        found["polynomial"] = "It is for polynomial tails or polynomial mixing."
        if not place.case_one:
            found["Case I"] = "It needs γ1 ≥ 1 and γ2 ≥ 2."
        if not place.case_two:
            found["Case II"] = f"It needs γ < 1, and γ is {place.combined_exponent:.3g}."
    if not (isinstance(problem.dependence, Independent) and place and place.tail_exponent >= 2):
        found["independent subgaussian"] = "It needs independent rows and γ2 ≥ 2."
    return found


def _rate_exponent(problem: Problem) -> float:
    """The rate of a mean of products: 1/2 unless their tail or their mixing is too poor for it."""
    return max(0.0, min(0.5, (1 - 2 / problem.tail.index) / (1 + 1 / problem.mixing_power)))


def _tightest(name: str, chain: Chain, exponent: float) -> Route:
    """The chain at T itself, with all the curvature it proves and the least λ it allows."""
    n_obs, min_obs = chain.problem.n_obs, chain.min_obs(LEAST_SHARE)
    route = _unfinished(name, chain, min_obs, exponent)
    if (theorem := chain.tightest(n_obs)) is None:
        return route
    route = replace(route, min_obs=min(min_obs, n_obs))
    return _finished(route, chain, theorem.penalty, theorem.frobenius, theorem.prediction)


def _case_one(problem: Problem) -> Route:
    """Blocks of T^ε rows. Without an ε, those that give the least T0."""
    free = Textbook(problem.dependence)
    chain, exponent = Chain(problem, free), problem.block_exponent
    first = Chain(problem, replace(free, block_exponent=exponent))
    min_obs = first.min_obs(_RATE_SHARE)
    if exponent is None and min_obs < math.inf:
        union = Union(int(min_obs), math.log(problem.n_features), problem.failure_prob / 2)
        length = free.explain(problem.projection.centred_square(), union).block_length
        exponent = math.log(length or 1) / math.log(min_obs)
    route = _at_rate("Case I", chain, min_obs, (1 - (exponent or 0)) / 2, first)
    if math.isinf(min_obs) and exponent is not None:
        route = replace(route, reason=f"No T up to {MAX_OBS:.0e} proves RE; try another ε.")
    return replace(route, block_exponent=exponent)


def _at_rate(
    name: str, chain: Chain, min_obs: float, exponent: float, first: Chain | None = None
) -> Route:
    """Fix C from the chain ``first`` at T0, with α − kτ ≥ λ_min/2 and λ = 4D.

    The bound at T rests on the chain at T, not on the rate: if that chain falls short, C rises.
    """
    problem, n_obs = chain.problem, chain.problem.n_obs
    route = _unfinished(name, chain, min_obs, exponent)
    if math.isinf(min_obs):
        return route
    root_sparsity = math.sqrt(problem.total_sparsity)
    error_per_deviation = 3 * root_sparsity / _RATE_SHARE / problem.min_eigenvalue
    at_start = (first or chain).deviation(int(min_obs))
    constant = error_per_deviation * at_start / problem.rate(min_obs, exponent)
    deviation = max(route.deviation, at_start * (min_obs / n_obs) ** exponent)
    if n_obs < min_obs or chain.share(n_obs) <= 0 or math.isinf(deviation):
        return replace(route, constant=constant)
    penalty = PUBLISHED_PENALTY * deviation
    bound = max(error_per_deviation * deviation, chain.theorem(deviation, penalty).frobenius)
    return _finished(route, chain, penalty, bound, 3 * deviation * root_sparsity * bound)


def _unfinished(name: str, chain: Chain, min_obs: float, exponent: float) -> Route:
    """The route with its RE and DB at T, but no bound."""
    n_obs = chain.problem.n_obs
    if math.isinf(min_obs):
        reason = f"No T up to {MAX_OBS:.0e} proves RE; it needs lighter tails or faster mixing."
    elif n_obs < min_obs:
        reason = f"The theory promises nothing below T = {round_up(min_obs)}, and T is {n_obs:g}."
    else:
        reason = "RE and DB do not both hold at this T; give more rows."
    pair = chain.curvature(n_obs)
    return Route(
        name,
        Verdict.INCONCLUSIVE,
        reason,
        min_obs,
        rate_exponent=exponent,
        curvature=pair.curvature,
        re_tolerance=pair.re_tolerance,
        deviation=chain.deviation(n_obs),
    )


def _finished(route: Route, chain: Chain, penalty: float, bound: float, prediction: float) -> Route:
    problem = chain.problem
    published = chain.theorem(route.deviation, PUBLISHED_PENALTY * route.deviation).published
    trivial = problem.coef_size
    claim = (
        f"With λ = {penalty:.5g} the error is at most {round_up(bound)}, except with "
        f"probability {problem.failure_prob:g}"
    )
    vacuous = f"{claim}, but that is vacuous: Θ* is within {round_up(trivial)} of 0."
    return replace(
        route,
        verdict=Verdict.SUPPORTED if bound < trivial else Verdict.INCONCLUSIVE,
        reason=f"{claim}." if bound < trivial else vacuous,
        constant=bound / problem.rate(problem.n_obs, route.rate_exponent),
        penalty=penalty,
        bound=bound,
        prediction=prediction,
        published=published.frobenius,
    )
