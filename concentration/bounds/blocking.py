"""Blocking in closed form: the partition, Yu's lemma, and two bounds that can be done by hand."""

import math
from dataclasses import dataclass

import numpy as np

from concentration.bounds.base import Choice, Inapplicable, TailBound, log_remainder
from concentration.bounds.bernstein import (
    NOT_SUBEXPONENTIAL,
    bennett_function,
    bernstein_exponent,
    bernstein_radius,
    orlicz_scale,
)
from concentration.bounds.setting import (
    MAX_LEVEL,
    MAX_OBS,
    Setting,
    check_model,
    lag_grid,
    model_basis,
)
from mixing import Dependence
from mixing.series import (
    FloatArray,
    InputError,
    check_count,
    check_nonnegative,
    check_positive,
)
from tails import Envelope
from tails.envelopes.algebra import exp_up


@dataclass(frozen=True)
class Partition:
    """Consecutive blocks of row positions, dealt in turn to ``odd`` and ``even``."""

    odd: tuple[range, ...]
    even: tuple[range, ...]


def block_partition(n_obs: int, block_length: int) -> Partition:
    """Cut the rows into blocks, of which only the last can be short.

    Examples
    --------
    >>> block_partition(7, 3)
    Partition(odd=(range(0, 3), range(6, 7)), even=(range(3, 6),))
    """
    rows, length = range(check_count("n_obs", n_obs)), check_count("block_length", block_length)
    blocks = tuple(rows[start : start + length] for start in rows[::length])
    return Partition(blocks[::2], blocks[1::2])


def yu_coupling_error(
    dependence: Dependence, n_blocks: int, gap: int, *, spread: float = 1.0
) -> float:
    """Bound how far E f(blocks) is from its value for independent copies of the blocks.

    Yu's lemma: with ``gap`` rows left out between consecutive blocks and sup f − inf f at most
    ``spread``, the two differ by at most ``(n_blocks - 1) β(gap + 1) spread``.

    Examples
    --------
    >>> from mixing import PolynomialMixing
    >>> round(yu_coupling_error(PolynomialMixing(2), n_blocks=6, gap=9), 9)
    0.05
    """
    n_gaps = check_count("n_blocks", n_blocks) - 1
    beta = float(exp_up(dependence.log_beta(check_count("gap", gap, minimum=0) + 1)))
    return min(1.0, n_gaps * beta) * check_nonnegative("spread", spread)


@dataclass(frozen=True, repr=False, eq=False)
class _OddEvenBlocks(TailBound):
    """One curve for each block length."""

    lengths: FloatArray
    spreads: FloatArray
    largests: FloatArray
    log_couplings: FloatArray
    log_prefactor: float

    def _log_probability(self, deviations: FloatArray) -> FloatArray:
        exponents = bernstein_exponent(deviations[:, None], self.spreads, self.largests)
        return np.logaddexp(self.log_prefactor - exponents, self.log_couplings).min(axis=1)

    def _choose(self, failure_prob: float) -> Choice:
        exponents = self.log_prefactor - log_remainder(math.log(failure_prob), self.log_couplings)
        radii = bernstein_radius(exponents, self.spreads, self.largests)
        best = np.argmin(radii)
        costs, length = {"coupling": self.log_couplings[best]}, int(self.lengths[best])
        return self._choice(radii[best], failure_prob, costs, block_length=length, gap=length)


def textbook_bound(
    tail: Envelope,
    dependence: Dependence,
    n_obs: int,
    *,
    block_length: int | None = None,
    log_coordinates: float = 0.0,
) -> TailBound:
    """Bound the mean by Yu's lemma, and Bernstein's inequality on the odd and the even blocks.

    With n blocks of length B, μ = ⌈n/2⌉ and K the Orlicz norm of one value,
    ``P(|mean| >= t) <= 4 exp(-min(u²/μ, u)/4) + (n - 2) β(B + 1)``, where u = tT/(2KB).
    This is the published route, kept for comparison: `mean_bound` is several times tighter.

    Parameters
    ----------
    tail, dependence, n_obs
        As for `mean_bound`. The envelope must be subexponential.
    block_length : int, optional
        By default the best for each deviation, among those that leave at least two blocks.
    log_coordinates : float
        To bound the largest of p means, as `max_bound` does, log p.

    Examples
    --------
    >>> from mixing import GeometricMixing
    >>> from tails import Bounded
    >>> textbook_bound(Bounded(1), GeometricMixing(1), 10**4).explain(0.05).block_length
    11
    """
    n_obs = check_model(tail, dependence, n_obs)
    log_prefactor = math.log(4) + check_nonnegative("log_coordinates", log_coordinates)
    if block_length is None:
        lengths = lag_grid(max(1, n_obs // 2))
    else:
        lengths = np.array([check_count("block_length", block_length)], dtype=float)
    method, basis = "textbook blocking", model_basis(tail, dependence, assumes=log_coordinates > 0)
    scale = orlicz_scale(tail)
    if math.isinf(scale):
        return Inapplicable(method, basis, reason=NOT_SUBEXPONENTIAL)
    n_blocks = np.ceil(float(n_obs) / lengths)
    largests = 2 * scale * lengths / float(n_obs)
    with np.errstate(divide="ignore"):
        log_couplings = np.log(np.maximum(n_blocks - 2, 0)) + dependence.log_beta(lengths + 1)
    spreads = largests * np.sqrt(np.ceil(n_blocks / 2))
    return _OddEvenBlocks(method, basis, lengths, spreads, largests, log_couplings, log_prefactor)


@dataclass(frozen=True, repr=False, eq=False)
class _FixedBlocks(TailBound):
    """``exp(log_prefactor − weight·h(t/unit))`` above a floor; h is Bennett's function."""

    log_prefactor: float
    weight: float
    unit: float
    log_costs: dict[str, float]
    layout: dict[str, float]

    def _log_probability(self, deviations: FloatArray) -> FloatArray:
        exponents = self.weight * bennett_function(np.minimum(deviations / self.unit, 1e300))
        log_floor = np.logaddexp.reduce(list(self.log_costs.values()))
        return np.logaddexp(self.log_prefactor - exponents, log_floor)

    def _choose(self, failure_prob: float) -> Choice:
        radius = self._search_radius(failure_prob)
        reason = "Coupling and truncation cost too much; widen the gap or raise the level."
        return self._choice(radius, failure_prob, self.log_costs, reason=reason, **self.layout)


def fixed_blocks_bound(
    tail: Envelope,
    dependence: Dependence,
    n_obs: int,
    *,
    gap: int,
    truncation_level: float,
    n_groups: int = 2,
    log_coordinates: float = 0.0,
    variance: float | None = None,
    block_variance: float | None = None,
) -> TailBound:
    """Return Bennett's inequality on rotating blocks, at choices that you fix.

    With B = ``gap``, M = ``truncation_level``, r = ``n_groups``, n = ⌈T/B⌉, N = n + r − 2,
    b = (r − 1)B, y = bM, and V the bound on the variance of a sum of b values,
    ``P(|mean| > t) <= (n - 2) β(B + 1) + T H(M) + 2 exp(-(NV/(r y²)) h((r - 1) tTy/(NV)))``,
    where h(u) = (1 + u) log(1 + u) − u. The other arguments are those of `max_bound`.

    Examples
    --------
    >>> from mixing import GeometricMixing
    >>> from tails import Bounded
    >>> model = Bounded(1), GeometricMixing(1), 10**4
    >>> fixed_blocks_bound(*model, gap=15, truncation_level=1, n_groups=4).explain(0.05)
    Choice(fixed blocks: P(deviation >= 0.0...) <= 0.05, blocks of 45 with gaps of 15, ...)
    """
    gap, n_groups = check_count("gap", gap), check_count("n_groups", n_groups, minimum=2)
    level = check_positive("truncation_level", truncation_level)
    log_count = check_nonnegative("log_coordinates", log_coordinates)
    setting = Setting(tail, dependence, n_obs, variance, block_variance, log_count)
    if math.isinf(setting.variance) or math.isinf(setting.unit):
        reason = "The envelope allows an infinite variance; use mean_bound."
        return Inapplicable("fixed blocks", setting.basis, reason=reason)
    if gap * n_groups > MAX_OBS or not 1 / MAX_LEVEL < level / setting.unit < MAX_LEVEL:
        raise InputError(
            f"Keep `gap=` times `n_groups=` below {MAX_OBS:g}, and `{truncation_level=}` within "
            f"{MAX_LEVEL:g} times the envelope's scale."
        )
    length, n_blocks = (n_groups - 1) * gap, math.ceil(setting.n_obs / gap)
    n_runs = n_blocks + n_groups - 2
    spread = float(setting.mean_moment(2, length)) * (setting.unit / level) ** 2
    log_beyond = -math.inf if level >= tail.limit else float(tail.log_survival(level))
    log_gaps = math.log(n_blocks - 2) if n_blocks > 2 else -math.inf
    costs = {
        "coupling": log_gaps + dependence.log_beta(gap + 1),
        "truncation": math.log(setting.n_obs) + log_beyond + log_count,
    }
    layout = {"block_length": length, "gap": gap, "truncation_level": level}
    weight, unit = n_runs * spread / n_groups, n_runs * spread * gap * level / setting.n_obs
    log_prefactor = math.log(2) + log_count
    return _FixedBlocks("fixed blocks", setting.basis, log_prefactor, weight, unit, costs, layout)
