"""DB before any data, by concentration, for rows centred at their sample means."""

import math
from dataclasses import dataclass

from lasso.theory.averages import (
    Explicit,
    Inequality,
    Union,
    Variable,
    checked_variable,
    split_failure_prob,
)
from mixing import Dependence
from mixing.series import Basis, check_count, check_probability, round_up
from tails import Envelope


@dataclass(frozen=True)
class NoiseBound:
    """‖X'W/T‖_max ≤ ``deviation``, except with probability ``failure_prob``, by two rules."""

    product: float
    polarisation: float
    failure_prob: float
    basis: Basis

    @property
    def deviation(self) -> float:
        """D, by the better rule. The choice does not depend on the data, so it is free."""
        return min(self.product, self.polarisation)

    def __repr__(self) -> str:
        return (
            f"NoiseBound(D = {round_up(self.product)} by products, {round_up(self.polarisation)} "
            f"by polarisation; fails with probability <= {self.failure_prob:g}, {self.basis})"
        )


def db_by_concentration(
    feature_tail: Envelope,
    residual_tail: Envelope,
    dependence: Dependence,
    n_obs: int,
    *,
    n_features: int,
    n_targets: int = 1,
    failure_prob: float = 0.05,
) -> NoiseBound:
    """Prove DB for a sample yet to be drawn, by a union over the pq means of X_ti·W_tj.

    Parameters
    ----------
    feature_tail, residual_tail : tails.Envelope
        Hold for every centred column of X, and of the best linear predictor's error W.
    dependence : mixing.Dependence
        Bounds β for the process of rows (X_t, Y_t), which must be strictly stationary.
    n_obs, n_features, n_targets : int
    failure_prob : float

    Returns
    -------
    NoiseBound

    Examples
    --------
    >>> from mixing import GeometricMixing
    >>> from tails import Subweibull
    >>> tail = Subweibull(2, 1.5)
    >>> bound = db_by_concentration(tail, tail, GeometricMixing(1), 10**6, n_features=500)
    >>> bound.deviation < 0.1
    True
    """
    return noise_bound(
        Explicit(dependence),
        checked_variable(feature_tail, dependence, n_obs),
        checked_variable(residual_tail, dependence, n_obs),
        n_obs,
        shape=(check_count("n_features", n_features), check_count("n_targets", n_targets)),
        failure_prob=check_probability("failure_prob", failure_prob),
    )


def noise_bound(
    inequality: Inequality,
    feature: Variable,
    residual: Variable,
    n_obs: int,
    *,
    shape: tuple[int, int],
    failure_prob: float,
) -> NoiseBound:
    """Do the work of `db_by_concentration` with any inequality; ``shape`` is (p, q)."""
    union = Union(n_obs, math.log(math.prod(shape)), split_failure_prob(failure_prob, n_obs)[0])
    shift = centring_shift(inequality, feature, residual, n_obs, shape, failure_prob)
    stated = feature.tail, residual.tail, inequality.dependence
    return NoiseBound(
        inequality.products(feature, residual, union) + shift,
        inequality.polarised(feature, residual, union) + shift,
        failure_prob,
        Basis.weakest(Basis.ASSUMED, *(each.basis for each in stated)),
    )


def centring_shift(
    inequality: Inequality,
    feature: Variable,
    residual: Variable,
    n_obs: int,
    shape: tuple[int, int],
    failure_prob: float,
) -> float:
    """Bound max |x̄|·max |w̄|, which centring adds to D, at its share of ``failure_prob``."""
    share = split_failure_prob(failure_prob, n_obs)[1] / 2
    return math.prod(
        inequality.means(variable, Union(n_obs, math.log(count), share))
        for variable, count in zip((feature, residual), shape, strict=True)
    )
