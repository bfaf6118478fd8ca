"""The mean of a Gaussian process and of its squares, which need no blocks."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from concentration.bounds.base import Choice, TailBound
from concentration.bounds.setting import check_model, lag_grid
from mixing import Dependence
from mixing.series import Basis, FloatArray, InputError, check_nonnegative, check_positive
from tails import Subweibull


@dataclass(frozen=True, repr=False, eq=False)
class _GaussianQuadratic(TailBound):
    frobenius: float  # ‖Q‖_F/T
    operator: float  # ‖Q‖_op/T
    log_prefactor: float

    def _log_probability(self, deviations: FloatArray) -> FloatArray:
        ratios, skew = deviations / self.frobenius, self.operator / self.frobenius
        ratios = np.minimum(ratios, 1e300)
        return self.log_prefactor - (ratios / (1 + np.sqrt(1 + 2 * skew * ratios))) ** 2

    def _choose(self, failure_prob: float) -> Choice:
        exponent = self.log_prefactor - math.log(failure_prob)
        radius = 2 * (self.frobenius * math.sqrt(exponent) + self.operator * exponent)
        return self._choice(radius, failure_prob)


@dataclass(frozen=True, repr=False, eq=False)
class _NormalTail(TailBound):
    spread: float
    log_prefactor: float

    def _log_probability(self, deviations: FloatArray) -> FloatArray:
        return self.log_prefactor + special.log_ndtr(-deviations / self.spread)

    def _choose(self, failure_prob: float) -> Choice:
        quantile = -special.ndtri_exp(math.log(failure_prob) - self.log_prefactor)
        return self._choice(self.spread * quantile, failure_prob)


def gaussian_quadratic_bound(
    variance: float,
    dependence: Dependence,
    n_obs: int,
    *,
    coefficient: Literal["alpha", "beta"] = "beta",
    log_coordinates: float = 0.0,
) -> TailBound:
    """Bound |mean of Z_t² − E Z²| for a centred, stationary Gaussian process.

    With Q the covariance matrix of the sample, the deviation reaches ``2(‖Q‖_F √x + ‖Q‖_op x)/T``
    with probability at most 2 exp(−x) (Laurent and Massart). Both norms follow from the bound
    sin(2πα(ℓ)) on the correlation at lag ℓ.

    Parameters
    ----------
    variance : float
        A bound on E Z².
    dependence : mixing.Dependence
    n_obs : int
    coefficient : {"beta", "alpha"}
        The mixing coefficient that the curve in ``dependence`` bounds; α is at most β/2.
    log_coordinates : float
        To bound the largest deviation among p such processes, log p.

    Examples
    --------
    >>> from mixing import GeometricMixing
    >>> decay = GeometricMixing(0.7, prefactor=0.2)
    >>> gaussian_quadratic_bound(1.0, decay, 10_000, coefficient="alpha")
    TailBound(Gaussian quadratic form: P(deviation >= 0.05...) <= 0.05; assumed)
    """
    frobenius, operator = _covariance_norms(variance, dependence, n_obs, coefficient)
    log_prefactor = math.log(2) + check_nonnegative("log_coordinates", log_coordinates)
    basis = Basis.weakest(Basis.ASSUMED, dependence.basis)
    return _GaussianQuadratic("Gaussian quadratic form", basis, frobenius, operator, log_prefactor)


def gaussian_mean_bound(
    variance: float,
    dependence: Dependence,
    n_obs: int,
    *,
    coefficient: Literal["alpha", "beta"] = "beta",
    log_coordinates: float = 0.0,
) -> TailBound:
    """Bound the mean of a Gaussian process, which is normal with variance at most ‖Q‖_op/T.

    The arguments are those of `gaussian_quadratic_bound`.

    Examples
    --------
    >>> from mixing import Independent
    >>> round(gaussian_mean_bound(1.0, Independent(), 100).radius(0.05), 4)
    0.196
    """
    _, operator = _covariance_norms(variance, dependence, n_obs, coefficient)
    log_prefactor = math.log(2) + check_nonnegative("log_coordinates", log_coordinates)
    basis = Basis.weakest(Basis.ASSUMED, dependence.basis)
    return _NormalTail("Gaussian mean", basis, math.sqrt(operator), log_prefactor)


def _covariance_norms(
    variance: float, dependence: Dependence, n_obs: int, coefficient: str
) -> tuple[float, float]:
    """Bound ‖Q‖_F/T and ‖Q‖_op/T."""
    if coefficient not in ("alpha", "beta"):
        raise InputError(f"{coefficient=} must be 'alpha' or 'beta'.")
    variance = check_positive("variance", variance)
    size = float(check_model(Subweibull(2, 1), dependence, n_obs))
    lags = lag_grid(size)
    alphas = dependence.beta(lags[:-1]) / (2 if coefficient == "beta" else 1)
    correlations, counts = np.sin(2 * np.pi * np.minimum(alphas, 0.25)), np.diff(lags)
    frobenius = math.sqrt(min(1 + 2 * counts @ correlations**2, size) / size)
    operator = min((1 + 2 * counts @ correlations) / size, frobenius)
    return variance * frobenius, variance * operator
