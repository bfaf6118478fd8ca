"""Decay models: upper bounds on β(ℓ) at every lag, which the tail bounds take as input."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mixing.series import (
    Basis,
    FloatArray,
    InputError,
    check_count,
    check_positive,
    round_down,
    round_up,
)


@dataclass(frozen=True, repr=False)
class Dependence(ABC):
    """A non-increasing upper bound on the β-mixing coefficients of a process.

    β(ℓ) is the total variation distance, in [0, 1], between the joint law of the past and of the
    future ℓ steps later and the product of their laws. A subclass gives its logarithm at positive
    lags, and the claim it makes in words.

    Attributes
    ----------
    basis : Basis
        What the bound rests on; keyword-only, and assumed unless stated.
    """

    basis: Basis = field(default=Basis.ASSUMED, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "basis", Basis(self.basis))

    @abstractmethod
    def _log_beta(self, lags: FloatArray) -> FloatArray:
        """Bound log β at a one-dimensional array of positive lags; the caller clips at 0."""

    @property
    @abstractmethod
    def claim(self) -> str:
        """The bound as a formula, rounded the safe way."""

    def log_beta(self, lag: ArrayLike) -> Any:
        """Return log β(lag), a float or an array like ``lag``; it is -inf where β is 0."""
        lags = np.asarray(lag, dtype=float)
        if np.isnan(lags).any():
            raise InputError("lag holds NaN; give a number of time steps.")
        logs = np.zeros(lags.shape)
        positive = lags > 0
        with np.errstate(over="ignore", divide="ignore"):  # Both stand for a β of 0.
            logs[positive] = np.minimum(self._log_beta(lags[positive]), 0.0)
        return logs if logs.ndim else float(logs)

    def beta(self, lag: ArrayLike) -> Any:
        """Return β(lag), a float or an array like ``lag``; it is 1 at lags of 0 or less."""
        betas = np.exp(self.log_beta(lag))
        return betas if betas.ndim else float(betas)

    def first_lag_below(self, level: float, max_lag: int) -> float:
        """Return the first lag at which the bound is under ``level``, or inf if past ``max_lag``.

        >>> GeometricMixing(0.5).first_lag_below(0.05, 100)
        8.0
        """
        lag = bisect_left(range(max_lag + 1), True, lo=1, key=lambda lag: self.beta(lag) < level)
        return float(lag) if lag <= max_lag else np.inf

    def shifted(self, n_lags: int) -> "Dependence":
        """Return the bound for (Z_{t−d}, …, Z_t), the rows of a design with d = ``n_lags``.

        Rows ℓ apart hold values only ℓ − d apart, so their β is at most β(ℓ − d).

        >>> Independent().shifted(2).beta([2, 3]).tolist()
        [1.0, 0.0]
        """
        n_lags = check_count("n_lags", n_lags, minimum=0)
        return _Shifted(self, n_lags, basis=self.basis) if n_lags else self

    def __repr__(self) -> str:
        return f"{type(self).__name__.lstrip('_')}({self.claim}; {self.basis})"


@dataclass(frozen=True, repr=False)
class GeometricMixing(Dependence):
    """β(ℓ) ≤ prefactor · exp(−rate · ℓ^exponent).

    Parameters
    ----------
    rate, exponent, prefactor : float
        The constants c, γ1 and the factor in front, all positive.

    Examples
    --------
    >>> round(GeometricMixing(0.5).beta(10), 5)
    0.01348
    """

    rate: float
    exponent: float = 1.0
    prefactor: float = 2.0

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("rate", "exponent", "prefactor"):
            object.__setattr__(self, name, check_positive(name, getattr(self, name)))

    def _log_beta(self, lags: FloatArray) -> FloatArray:
        return np.log(self.prefactor) - self.rate * lags**self.exponent

    @property
    def claim(self) -> str:
        power = "" if self.exponent == 1 else f"^{round_down(self.exponent)}"
        return f"β(ℓ) ≤ {round_up(self.prefactor)}·exp(−{round_down(self.rate)}·ℓ{power})"


@dataclass(frozen=True, repr=False)
class PolynomialMixing(Dependence):
    """β(ℓ) ≤ prefactor · ℓ^(−exponent).

    Parameters
    ----------
    exponent, prefactor : float
        Both positive.

    Examples
    --------
    >>> round(PolynomialMixing(2).beta(10), 5)
    0.01
    """

    exponent: float
    prefactor: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("exponent", "prefactor"):
            object.__setattr__(self, name, check_positive(name, getattr(self, name)))

    def _log_beta(self, lags: FloatArray) -> FloatArray:
        return np.log(self.prefactor) - self.exponent * np.log(lags)

    @property
    def claim(self) -> str:
        return f"β(ℓ) ≤ {round_up(self.prefactor)}·ℓ^−{round_down(self.exponent)}"


@dataclass(frozen=True, repr=False)
class Independent(Dependence):
    """β(ℓ) = 0 at every positive lag.

    >>> Independent().beta([0, 1]).tolist()
    [1.0, 0.0]
    """

    def _log_beta(self, lags: FloatArray) -> FloatArray:
        return np.full(lags.shape, -np.inf)

    @property
    def claim(self) -> str:
        return "β(ℓ) = 0"


@dataclass(frozen=True, repr=False)
class MDependent(Dependence):
    """Values more than ``order`` steps apart are independent, as in a moving average.

    >>> MDependent(2).beta([2, 3]).tolist()
    [1.0, 0.0]
    """

    order: int

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "order", check_count("order", self.order, minimum=0))

    def _log_beta(self, lags: FloatArray) -> FloatArray:
        return np.where(lags > self.order, -np.inf, 0.0)

    @property
    def claim(self) -> str:
        return f"β(ℓ) = 0 for ℓ > {self.order}"


@dataclass(frozen=True, repr=False)
class NoDecay(Dependence):
    """β(ℓ) ≤ ``level`` at every lag; at 1, all that can be said of a process that does not mix.

    >>> NoDecay().beta(10**6)
    1.0
    """

    level: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "level", check_positive("level", self.level))

    def _log_beta(self, lags: FloatArray) -> FloatArray:
        return np.full(lags.shape, np.log(self.level))

    @property
    def claim(self) -> str:
        return f"β(ℓ) ≤ {round_up(self.level)}"


@dataclass(frozen=True, repr=False)
class _Shifted(Dependence):
    source: Dependence
    n_lags: int

    def _log_beta(self, lags: FloatArray) -> FloatArray:
        return self.source.log_beta(lags - self.n_lags)

    @property
    def claim(self) -> str:
        return f"{self.source.claim}, delayed by {self.n_lags}"


@dataclass(frozen=True, repr=False)
class _Slowest(Dependence):
    models: tuple[Dependence, ...]

    def _log_beta(self, lags: FloatArray) -> FloatArray:
        return np.max([model.log_beta(lags) for model in self.models], axis=0)

    @property
    def claim(self) -> str:
        if len(self.models) > 3:  # More would not fit on a line.
            return f"the largest of {len(self.models)} bounds on β(ℓ)"
        return "the larger of " + " and ".join(model.claim for model in self.models)


def slowest(*models: Dependence) -> Dependence:
    """Return the largest of several bounds at each lag, on the weakest of their bases.

    It bounds each of the processes. It does not bound their joint process, which can mix more
    slowly than any of them.

    >>> slowest(MDependent(1), PolynomialMixing(1)).beta([1, 4]).tolist()
    [1.0, 0.25]
    """
    if not models or not all(isinstance(model, Dependence) for model in models):
        raise InputError("slowest takes one or more decay models, each as its own argument.")
    if len(models) == 1:
        return models[0]
    return _Slowest(models, basis=Basis.weakest(*(model.basis for model in models)))
