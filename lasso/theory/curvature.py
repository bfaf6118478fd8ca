"""RE before any data, by concentration, for rows centred at their sample means."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from lasso.theory.averages import (
    Explicit,
    Inequality,
    Union,
    Variable,
    checked_variable,
    split_failure_prob,
)
from lasso.theory.master import CONE
from mixing import Dependence
from mixing.series import (
    Basis,
    check_count,
    check_positive,
    check_probability,
    round_down,
    round_up,
)
from tails import Envelope

# A net of mesh ε has (1 + 2/ε)^m points and loses a factor 1 − 2ε². Near 1/6 the two balance.
_NET_POINTS, _NET_LOSS = 13, 17 / 18


@dataclass(frozen=True)
class CurvatureBound:
    """v'Γv ≥ α‖v‖₂² − τ‖v‖₁² for all v, except with probability ``failure_prob``.

    ``subset_size`` is the m of the route over m-sparse vectors, or None for the entrywise route.
    With too few rows the statement is true but useless: its ``margin``, α − 16kτ, is negative.
    """

    curvature: float
    re_tolerance: float
    sparsity: int
    subset_size: int | None
    failure_prob: float
    basis: Basis

    @property
    def margin(self) -> float:
        """α − 16kτ."""
        return self.curvature - CONE * self.sparsity * self.re_tolerance

    def __repr__(self) -> str:
        route = "entrywise" if self.subset_size is None else f"{self.subset_size}-sparse vectors"
        return (
            f"CurvatureBound(α = {round_down(self.curvature)}, τ = {round_up(self.re_tolerance)}, "
            f"{route}; fails with probability <= {self.failure_prob:g}, {self.basis})"
        )


def re_by_concentration(
    tail: Envelope,
    dependence: Dependence,
    n_obs: int,
    *,
    n_features: int,
    sparsity: int,
    min_eigenvalue: float,
    failure_prob: float = 0.05,
) -> CurvatureBound:
    """Prove RE for the Gram matrix of a sample yet to be drawn, with the best α − 16kτ.

    If no entry of Γ − Σ exceeds η, then (α, τ) = (λ_min, η). If |v'(Γ − Σ)v| ≤ η for all m-sparse
    unit v, then (α, τ) = (λ_min − η, 2η/(m − 1)). The better route and the best m are taken.

    Parameters
    ----------
    tail : tails.Envelope
        Holds for every unit projection of the centred row X_t, not just for its columns.
    dependence : mixing.Dependence
        Bounds β for the process of rows, which must be strictly stationary.
    n_obs, n_features, sparsity : int
    min_eigenvalue : float
        A lower bound on λ_min(Σ), where Σ is the covariance matrix of X_t.
    failure_prob : float

    Returns
    -------
    CurvatureBound

    Examples
    --------
    >>> from mixing import GeometricMixing
    >>> from tails import Subweibull
    >>> model = Subweibull(2, 1.5), GeometricMixing(1)
    >>> sizes = dict(n_features=500, sparsity=2, min_eigenvalue=1)
    >>> [re_by_concentration(*model, n_obs, **sizes).margin > 0 for n_obs in (10**4, 10**7)]
    [False, True]
    """
    return curvature_bound(
        Explicit(dependence),
        checked_variable(tail, dependence, n_obs),
        n_obs,
        n_features=check_count("n_features", n_features),
        sparsity=check_count("sparsity", sparsity),
        min_eigenvalue=check_positive("min_eigenvalue", min_eigenvalue),
        failure_prob=check_probability("failure_prob", failure_prob),
    )


def curvature_bound(
    inequality: Inequality,
    projection: Variable,
    n_obs: int,
    *,
    n_features: int,
    sparsity: int,
    min_eigenvalue: float,
    failure_prob: float,
    gaussian: bool = False,
) -> CurvatureBound:
    """Do the work of `re_by_concentration` with any inequality.

    A Gaussian projection deviates in proportion to its own variance, so the flattest direction
    loses only its share of what the widest can.
    """
    ratio = min(1.0, min_eigenvalue / projection.variance) if gaussian else 1.0
    basis = Basis.weakest(projection.tail.basis, inequality.dependence.basis, Basis.ASSUMED)
    main, centring = split_failure_prob(failure_prob, n_obs)
    shift = inequality.means(projection, Union(n_obs, math.log(n_features), centring))

    def square_radius(log_count: float) -> float:
        return inequality.squares(projection, Union(n_obs, log_count, main))

    def pair(loss: float, tolerance: float, size: int | None) -> CurvatureBound:
        tolerance += shift * shift
        if n_features <= CONE * sparsity:  # Then ‖v‖₁² ≤ p‖v‖₂² is the better use of τ.
            loss, tolerance = loss + n_features * tolerance, 0.0
        return CurvatureBound(min_eigenvalue - loss, tolerance, sparsity, size, failure_prob, basis)

    # An entry is half the difference of two squared unit projections, of which there are p².
    pairs = [pair(0.0, square_radius(2 * math.log(n_features)), None)]
    for size in _subset_sizes(n_features, CONE * sparsity / ratio):
        log_count = float(_log_net_size(n_features, size))
        if log_count > projection.tail.index * math.log(n_obs + 1) / 2:
            continue  # Under a polynomial tail, one of so many means is sure to be far off.
        loss = square_radius(log_count) / _NET_LOSS
        tolerance = 2 * loss / (size - 1) if size < n_features else 0.0
        pairs.append(pair(ratio * loss, tolerance, size))
    return max(pairs, key=lambda bound: bound.margin)


def log_subsets(n_features: int, size: Any) -> Any:
    """Return the logarithm of C(p, m)."""
    return -math.log(n_features + 1) - special.betaln(n_features - size + 1.0, size + 1.0)


def _log_net_size(n_features: int, size: Any) -> Any:
    return log_subsets(n_features, size) + size * math.log(_NET_POINTS)


def _subset_sizes(n_features: int, cone: float) -> tuple[int, ...]:
    """The best m if η grows as the root of the net's log size, and if it grows as its square."""
    sizes = np.unique(np.geomspace(min(2, n_features), n_features, 400).round())
    tolerance_cost = np.where(sizes < n_features, 2 * cone / np.maximum(sizes - 1, 1), 0.0)
    logs = _log_net_size(n_features, sizes)
    return tuple({int(sizes[np.argmin(logs**power * (1 + tolerance_cost))]) for power in (0.5, 2)})
