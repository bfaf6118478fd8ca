"""The assumptions of a bound on the mean, and the moments of sums that follow from them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from concentration.bounds.cumulants import sum_moments
from mixing import Dependence
from mixing.series import Basis, FloatArray, InputError, check_count, check_positive
from tails import Envelope
from tails.envelopes.algebra import TINY, exp_up

MAX_OBS = int(1e40)  # Keeps T⁶, the size of the highest moment used, within the float range.
LAG_RATIO = 1.04  # β is read at every lag to 25, then at lags this far apart.
N_LEVELS = 160
USUAL_DEPTH = 25.0  # −log of the smallest failure probability in common use.
MAX_LEVEL = 1e60  # In units of E|ξ|; its fourth power, and the inverse, must stay finite.
MIN_VARIANCE = 1e-100  # In the same units; a smaller one is raised, lest its square underflow.
MAX_DEPTH = 710.0  # −log of the smallest float.


@dataclass(frozen=True)
class Levels:
    """A discrete law above |ξ|: P(|ξ| > ``values[i]``) ≤ exp(−``depths[i]``).

    ``log_excess`` bounds E(|ξ| − value)₊, and ``log_beyond`` bounds P(|ξ| > value). Unlike the
    depth, both know when an envelope has ended.
    """

    depths: FloatArray
    values: FloatArray
    log_beyond: FloatArray
    log_excess: FloatArray


class Setting:
    """Validated assumptions, restated in units of the envelope's first moment.

    Every bound works in these units and multiplies its radius by ``unit``, which makes it
    equivariant in scale and keeps high powers in range.
    """

    def __init__(
        self,
        tail: Envelope,
        dependence: Dependence,
        n_obs: int,
        variance: float | None = None,
        block_variance: float | None = None,
        log_coordinates: float = 0.0,
    ) -> None:
        self.n_obs = float(check_model(tail, dependence, n_obs))
        self.log_coordinates = log_coordinates
        self.dependence = dependence
        self.unit = tail.moment(1)
        self.tail = tail.scaled(1 / self.unit) if math.isfinite(self.unit) else tail
        self.block_variance = self._in_units("block_variance", block_variance)
        variance = self._in_units("variance", variance)
        given = min(variance, self.block_variance)
        self.variance = min(given, self.tail.moment(2))
        self.basis = model_basis(tail, dependence, assumes=given < math.inf or log_coordinates > 0)

    def _in_units(self, name: str, variance: float | None) -> float:
        if variance is None or np.array_equal(variance, math.inf):
            return math.inf
        return max(check_positive(name, variance) / self.unit / self.unit, MIN_VARIANCE)

    @cached_property
    def levels(self) -> Levels:
        """The envelope on a grid that reaches any probability a bound could need."""
        log_values = math.log(self.n_obs) + self.log_coordinates
        depths = np.geomspace(1, MAX_DEPTH + log_values, N_LEVELS) - 0.95
        if math.isfinite(self.tail.index):
            # A polynomial tail's quantile is exponential in the depth, so it needs even steps too.
            depths = np.union1d(depths, np.linspace(0, USUAL_DEPTH + log_values, N_LEVELS)[1:])
        values = self.tail.quantile_at_log(-depths)
        usable = (values > 1 / MAX_LEVEL) & (values < MAX_LEVEL)
        depths, values = depths[usable], values[usable]
        ended = values >= self.tail.limit
        probs = exp_up(-depths)
        integrals = self.tail.tail_moment(1, probs)
        # The margin covers the subtraction; past the smallest float nothing is subtracted.
        excess = integrals * (1 + 1e-9) - np.exp(-depths) * values
        log_excess = np.where(ended, -np.inf, np.log(excess))
        return Levels(depths, values, np.where(ended, -np.inf, -depths), log_excess)

    @cached_property
    def lags(self) -> FloatArray:
        """The lags at which β is read."""
        return lag_grid(self.n_obs)

    @cached_property
    def log_betas(self) -> FloatArray:
        """log β at `lags`, made non-increasing: a bound at one lag holds at all later ones."""
        return np.minimum.accumulate(self.dependence.log_beta(self.lags))

    def mean_moment(self, order: int, length: FloatArray | float) -> FloatArray:
        """Bound |E (S_j/length)^order| for every j ≤ length ≤ T; S_j sums j consecutive values."""
        return self.mean_moments([order], length)[0]

    def mean_moments(self, orders: Sequence[int], length: FloatArray | float) -> list[FloatArray]:
        """Return `mean_moment` for several orders, which share the search among the lags."""
        index = np.minimum(np.searchsorted(self.lags, length), len(self.lags) - 1)
        # The table is for the next lag up, and each of its terms grows at least in proportion.
        ratio = self.lags[index] / length**2
        with np.errstate(over="ignore"):
            return [
                self._sum_moments[order][index]
                * np.maximum(ratio ** (order / 2 - 1) / length, TINY)
                for order in orders
            ]

    @cached_property
    def mean_variance(self) -> float:
        """A bound on the variance of the sample mean."""
        return float(self.mean_moment(2, self.n_obs))

    @cached_property
    def _sum_moments(self) -> dict[int, FloatArray]:
        betas = exp_up(self.log_betas)
        return sum_moments(self.tail, betas, self.lags, self.variance, self.block_variance)


def check_model(tail: Envelope, dependence: Dependence, n_obs: int) -> int:
    """Refuse arguments of the wrong kind, and return the sample size as a whole number."""
    if not isinstance(tail, Envelope):
        raise InputError(f"{tail=} must be an envelope, such as tails.Subweibull(2, 1.5).")
    if not isinstance(dependence, Dependence):
        raise InputError(f"{dependence=} must be a decay model, such as mixing.GeometricMixing(1).")
    return check_n_obs(n_obs)


def model_basis(tail: Envelope, dependence: Dependence, *, assumes: bool) -> Basis:
    """Return the weaker basis of the two, or at best assumed for a bound that ``assumes`` more.

    That is a given variance, or that the decay is of all coordinates jointly.
    """
    return Basis.weakest(tail.basis, dependence.basis, Basis.ASSUMED if assumes else Basis.PROVEN)


def check_n_obs(n_obs: int) -> int:
    """Return a sample size from 1 to `MAX_OBS` as a whole number."""
    if check_count("n_obs", n_obs) > MAX_OBS:
        raise InputError(f"{n_obs=:g} must be at most {MAX_OBS:g}.")
    return int(n_obs)


def lag_grid(last: float) -> FloatArray:
    """Return whole numbers from 1 to ``last``. Each stands for the lags up to the next."""
    count = math.ceil(math.log(last) / math.log(LAG_RATIO))
    return np.unique(np.r_[np.floor(LAG_RATIO ** np.arange(count)), float(last)])
