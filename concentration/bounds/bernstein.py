"""Bernstein's inequality for weighted sums of independent subexponential variables."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from concentration.bounds.base import Choice, Inapplicable, TailBound
from concentration.bounds.setting import check_model
from mixing import Independent
from mixing.series import Basis, FloatArray, InputError, as_table, check_nonnegative
from tails import Envelope, LawEnvelope, Subweibull

BERNSTEIN_CONSTANT = 0.25  # Proved in docs/theory/concentration.md.
NOT_SUBEXPONENTIAL = (
    "Bernstein's inequality needs a bounded envelope, or a subweibull one with an exponent of at "
    "least 1; mean_bound takes any."
)


@dataclass(frozen=True, repr=False, eq=False)
class _Bernstein(TailBound):
    spread: float  # K‖a‖₂
    largest: float  # K‖a‖∞
    log_prefactor: float

    def _log_probability(self, deviations: FloatArray) -> FloatArray:
        return self.log_prefactor - bernstein_exponent(deviations, self.spread, self.largest)

    def _choose(self, failure_prob: float) -> Choice:
        exponent = self.log_prefactor - math.log(failure_prob)
        radius = bernstein_radius(exponent, self.spread, self.largest)
        return self._choice(float(radius), failure_prob)


def bernstein_bound(
    tail: Envelope, n_obs: int, *, weights: ArrayLike | None = None, log_coordinates: float = 0.0
) -> TailBound:
    """Bound a weighted sum of independent, centred, subexponential variables.

    ``P(|Σ a_i ξ_i| >= t) <= 2 exp(-min(t²/(K‖a‖₂)², t/(K‖a‖∞))/4)``, where K is the Orlicz norm
    that ``tail`` implies. Conditions (not checked): independence, and ``tail`` holds for each ξ_i.
    So the basis is at best assumed.

    Parameters
    ----------
    tail : tails.Envelope
    n_obs : int
    weights : array of shape (n_obs,), optional
        By default each is 1/T, which gives the sample mean.
    log_coordinates : float
        To bound the largest of p such sums, log p.

    Examples
    --------
    >>> from tails import Subweibull
    >>> bernstein_bound(Subweibull(1, 1), 10_000)
    TailBound(Bernstein: P(deviation >= 0.108) <= 0.05; assumed)
    >>> bernstein_bound(Subweibull(0.5, 1), 10_000).applies
    False
    """
    n_obs = check_model(tail, Independent(), n_obs)
    length, largest = (n_obs**-0.5, 1 / n_obs) if weights is None else _norms(weights, n_obs)
    log_prefactor = math.log(2) + check_nonnegative("log_coordinates", log_coordinates)
    scale, basis = orlicz_scale(tail), Basis.weakest(tail.basis, Basis.ASSUMED)
    if math.isinf(scale):
        return Inapplicable("Bernstein", basis, reason=NOT_SUBEXPONENTIAL)
    return _Bernstein("Bernstein", basis, scale * length, scale * largest, log_prefactor)


def bernstein_exponent(deviation: ArrayLike, spread: ArrayLike, largest: ArrayLike) -> FloatArray:
    """Return minus the logarithm of the one-sided bound."""
    ratios = np.divide(deviation, spread) ** 2, np.divide(deviation, largest)
    return BERNSTEIN_CONSTANT * np.minimum(*ratios)


def bernstein_radius(exponent: ArrayLike, spread: ArrayLike, largest: ArrayLike) -> FloatArray:
    """Invert `bernstein_exponent`."""
    ratio = np.divide(exponent, BERNSTEIN_CONSTANT)
    return np.maximum(np.sqrt(ratio) * spread, ratio * largest)


def bennett_function(u: FloatArray) -> FloatArray:
    """h(u) = (1 + u) log(1 + u) − u. Near 0, where that cancels, a close lower bound stands in."""
    exact = (1 + u) * np.log1p(np.maximum(u, np.nextafter(-1, 0))) - u
    return np.where(np.abs(u) < 1e-4, u**2 / (2 + 2 * u / 3), exact * (1 - 1e-11))


def orlicz_scale(tail: Envelope) -> float:
    """Return a K with E exp(|ξ|/K) ≤ 2, or inf if the envelope is not known to have one."""
    tail = with_subweibull_shape(tail)
    if not (isinstance(tail, Subweibull) and tail.exponent >= 1):
        return tail.limit / math.log(2)
    # Q(exp(−s)) is concave in s, so its tangent at s = 1 puts |ξ| below offset + slope·Exp(1).
    level = float(tail.quantile_at_log(-1.0))
    slope = level / (tail.exponent * (1 + math.log(tail.prefactor)))
    offset = level - slope
    scales = level * np.geomspace(1, 2 / math.log(2), 1000)[1:]
    return float(scales[np.argmax(offset / scales - np.log1p(-slope / scales) <= math.log(2))])


def with_subweibull_shape(tail: Envelope) -> Envelope:
    """Replace the table of an unbounded law by a subweibull envelope above it, if it has one."""
    if isinstance(tail, LawEnvelope) and 0.1 <= tail.top_exponent < math.inf:
        exponent = math.floor(10 * tail.top_exponent) / 10  # The law's own is rounded up.
        return Subweibull(exponent, tail.least_scale(exponent), basis=tail.basis)
    return tail


def _norms(weights: ArrayLike, n_obs: int) -> tuple[float, float]:
    sizes = np.abs(as_table(weights, "weights")[0])
    if sizes.shape != (n_obs, 1) or not sizes.any():
        raise InputError(f"weights must hold {n_obs=} numbers, not all 0; got {sizes.size}.")
    largest = float(sizes.max())
    return largest * float(np.linalg.norm(sizes / largest)), largest
