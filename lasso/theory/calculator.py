"""What the theory promises before any data: every route side by side, and the lower bound."""

import math
from dataclasses import dataclass
from typing import Literal

from concentration.bounds.setting import check_n_obs
from lasso.theory.averages import check_scale
from lasso.theory.cases import Landscape
from lasso.theory.master import check_sparsity
from lasso.theory.minimax import MinimaxBound, check_room, minimax_bound
from lasso.theory.problem import (
    TYPING_SLACK,
    Problem,
    Tail,
    read_decay,
    read_eigenvalues,
    read_tail,
)
from lasso.theory.routes import NAMES, Route, all_routes
from mixing.series import Basis, InputError, Verdict, check_count, check_probability, round_up
from tails import PolynomialTail


@dataclass(frozen=True)
class Guarantee:
    """Every route to a bound on the Lasso's error. The properties are those of the best one.

    ``useful_obs`` is the T from which the bound is at most ``target_error``, or inf.
    """

    routes: tuple[Route, ...]
    landscape: Landscape | None
    lower_bound: MinimaxBound
    n_obs: int
    failure_prob: float
    target_error: float
    useful_obs: float
    basis: Basis = Basis.ASSUMED

    def route(self, name: str) -> Route:
        """Return the route of this name."""
        if name not in NAMES:
            raise InputError(f"There is no route {name!r}; choose one of {', '.join(NAMES)}.")
        return self.routes[NAMES.index(name)]

    @property
    def best(self) -> Route:
        """The route with the least bound or, if none applies yet, with the least T0."""
        return min(
            self.routes,
            key=lambda route: (route.bound, route.min_obs, route.verdict == Verdict.VIOLATED),
        )

    @property
    def case(self) -> str:
        """The published cases that cover the assumptions, or "outside"."""
        return "outside" if self.landscape is None else self.landscape.case

    @property
    def min_obs(self) -> float:
        return self.best.min_obs

    @property
    def penalty(self) -> float:
        return self.best.penalty

    @property
    def bound(self) -> float:
        return self.best.bound

    @property
    def prediction(self) -> float:
        return self.best.prediction

    @property
    def verdict(self) -> Verdict:
        return self.best.verdict

    @property
    def reason(self) -> str:
        return self.best.reason

    @property
    def useful_reason(self) -> str:
        """``useful_obs`` in a sentence."""
        if math.isinf(self.useful_obs):
            return "No sample size makes the bound useful."
        size = round_up(self.useful_obs)
        return f"The bound falls below {self.target_error:.3g} from T = {size}."

    def __repr__(self) -> str:
        lines = [
            f"Guarantee(T = {self.n_obs:g}, δ = {self.failure_prob:g}, {self.case}, {self.basis})"
        ]
        lines.append(f"  {'route':<24}{'C':>10}{'T0':>10}{'λ':>10}{'bound':>10}")
        for route in self.routes:
            if route.verdict != Verdict.VIOLATED:
                numbers = route.constant, route.min_obs, route.penalty, route.bound
                lines.append(f"  {route.name:<24}" + "".join(f"{round_up(x):>10}" for x in numbers))
        notes = f"{self.best.name}: {self.reason}", self.useful_reason, self.lower_bound.reason
        return "\n  ".join(["\n".join(lines), *notes])


def guarantee(
    *,
    n_obs: int,
    n_features: int,
    sparsity: int,
    min_eigenvalue: float,
    tail_scale: float,
    n_targets: int = 1,
    total_sparsity: int | None = None,
    failure_prob: float = 0.05,
    tail_exponent: float | None = None,
    tail_index: float | None = None,
    mixing_rate: float | None = None,
    mixing_exponent: float = 1.0,
    mixing_power: float | None = None,
    mixing_prefactor: float | None = None,
    independent: bool = False,
    n_lags: int = 0,
    gaussian: bool = False,
    mixing_coefficient: Literal["alpha", "beta"] = "beta",
    max_eigenvalue: float | None = None,
    response_variance: float | None = None,
    coef_norm: float | None = None,
    noise_scale: float | None = None,
    innovation_eigenvalues: tuple[float, float] | None = None,
    target_error: float | None = None,
    block_exponent: float | None = None,
) -> Guarantee:
    """Say what the theory promises about the Lasso's error, and from what sample size.

    Each route proves RE and DB by concentration, with δ/2 for each, and applies the sharp master
    theorem. Conditions (not checked): the rows (X_t, Y_t) are strictly stationary and meet the
    assumptions below, and the Lasso is fitted to centred data with the route's penalty.

    Parameters
    ----------
    n_obs, n_features, n_targets, sparsity, total_sparsity : int
        T, p, q, k and s, as in `master_bound`.
    min_eigenvalue : float
        A lower bound on λ_min(Σ), where Σ is the covariance matrix of X_t.
    tail_scale, tail_exponent, tail_index : float
        Every unit projection ξ of X_t, or of Y_t, has P(|ξ − Eξ| ≥ t) ≤ 2exp(−(t/K)^γ2) or, with
        ``tail_index`` for ``tail_exponent``, at most (K/t)^index. A unit normal has K = √2.
    mixing_rate, mixing_exponent, mixing_power, mixing_prefactor, independent
        Give one of: β(ℓ) ≤ 2exp(−cℓ^γ1), by c and γ1; β(ℓ) ≤ ℓ^(−power); independence.
        ``mixing_prefactor`` replaces the factor in front.
    n_lags : int
        If the decay is that of a series, the number of its lags in X_t.
    gaussian : bool
        Whether the process is Gaussian, which sets γ2 to 2.
    mixing_coefficient : {"beta", "alpha"}
        The coefficient that the decay bounds. Only the Gaussian route can use α.
    max_eigenvalue, response_variance, coef_norm, noise_scale : float, optional
        Bounds on λ_max(Σ), on the variance of each response, on the length of a column of Θ*, and
        on K for a column of W. Each tightens the result, and follows from the rest if left out.
    innovation_eigenvalues : (float, float), optional
        Declares that X_t holds the lags of a true VAR with independent innovations, and Y_t some
        of its series. The pair brackets the eigenvalues of the innovations' covariance, and
        ``noise_scale`` must then hold for their every unit projection.
    target_error : float, optional
        The bound that counts as useful; by default, the largest that ‖Θ*‖_F can be.
    block_exponent : float, optional
        Case I's ε, between 0 and 1. By default, the one with the least T0.
    failure_prob : float

    Returns
    -------
    Guarantee

    Examples
    --------
    >>> model = dict(tail_exponent=2, tail_scale=1.5, mixing_rate=0.7, min_eigenvalue=1)
    >>> small = guarantee(n_obs=1000, n_features=100, sparsity=3, **model)
    >>> small.case, small.bound, 1e5 < small.min_obs < 1e6
    ('Cases I and II', inf, True)
    >>> large = guarantee(n_obs=10**9, n_features=100, sparsity=3, **model)
    >>> large.lower_bound.frobenius < large.bound < 0.05
    True
    """
    n_features = check_count("n_features", n_features)
    sparsity, total_sparsity = check_sparsity(sparsity, n_targets, total_sparsity)
    check_room(sparsity, total_sparsity, n_features, n_targets)
    if gaussian and tail_exponent is None and tail_index is None:
        tail_exponent = 2.0
    shape = tail_exponent, tail_index
    problem = Problem(
        n_obs=check_n_obs(n_obs),
        n_features=n_features,
        n_targets=int(n_targets),
        sparsity=sparsity,
        total_sparsity=total_sparsity,
        failure_prob=check_probability("failure_prob", failure_prob),
        min_eigenvalue=check_scale("min_eigenvalue", min_eigenvalue, power=2),
        max_eigenvalue=_optional("max_eigenvalue", max_eigenvalue, 2) or math.inf,
        response_variance=_optional("response_variance", response_variance, 2) or math.inf,
        innovation_eigenvalues=read_eigenvalues(innovation_eigenvalues),
        coef_norm=_optional("coef_norm", coef_norm),
        tail=read_tail(tail_scale, *shape, "tail_scale"),
        noise_tail=None if noise_scale is None else read_tail(noise_scale, *shape, "noise_scale"),
        decay=read_decay(mixing_rate, mixing_exponent, mixing_power, mixing_prefactor, independent),
        n_lags=check_count("n_lags", n_lags, minimum=0),
        gaussian=gaussian,
        mixing_coefficient=mixing_coefficient,
        block_exponent=block_exponent,
    )
    target = _optional("target_error", target_error) or problem.coef_size
    routes, useful_obs = all_routes(problem, target)
    return Guarantee(
        routes,
        problem.landscape,
        _lower_bound(problem),
        problem.n_obs,
        problem.failure_prob,
        target,
        useful_obs,
    )


def _optional(name: str, value: float | None, power: int = 1) -> float | None:
    return None if value is None else check_scale(name, value, power)


def _lower_bound(problem: Problem) -> MinimaxBound:
    """The minimax bound for the noisiest independent Gaussian regression in the class."""
    if problem.innovation_eigenvalues is not None:
        return MinimaxBound(
            0.0, "The lower bound is not proved for the narrower class of true VARs."
        )
    variance = _normal_variance(problem.tail)
    if not problem.min_eigenvalue <= variance * TYPING_SLACK < math.inf:
        return MinimaxBound(0.0, "No Gaussian design fits these tails, so there is no lower bound.")
    # The signal takes up some of the variance that the tail allows a response.
    information = problem.total_sparsity * math.log(2 * problem.n_features)
    noise = min(variance, problem.target_variance) / (1 + 2 * information / problem.n_obs)
    if problem.noise_tail is not None:
        noise = min(noise, _normal_variance(problem.noise_tail))
    return minimax_bound(
        n_obs=problem.n_obs,
        n_features=problem.n_features,
        n_targets=problem.n_targets,
        sparsity=problem.sparsity,
        total_sparsity=problem.total_sparsity,
        noise_variance=noise,
        max_eigenvalue=problem.min_eigenvalue,
        coef_norm=problem.coef_norm,
        failure_prob=problem.failure_prob,
    )


def _normal_variance(tail: Tail) -> float:
    """The largest σ² at which exp(−t²/2σ²), and so a normal tail, stays below the envelope."""
    if isinstance(tail, PolynomialTail):
        return tail.scale**2 * math.e / tail.index
    power = 2 / tail.exponent
    if power <= 1:
        return tail.scale**2 / 2 if power == 1 else 0.0
    tangent = math.log(2) / (power - 1)  # The value of t²/2σ² at which the two tails touch.
    return tail.scale**2 * (power * tangent) ** power / (2 * tangent)
