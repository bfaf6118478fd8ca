"""Vector autoregressions, with the predictor that a regression on their lags aims at."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np

from mixing.series import (
    FloatArray,
    InputError,
    Seed,
    as_table,
    check_count,
    check_positive,
    check_probability,
    stationary_covariance,
)

NoiseLaw: TypeAlias = Literal["normal", "t", "weibull"]

# A path starts once this share of its zero start is left: far below any Monte Carlo error.
_START_SHARE = 1e-10


@dataclass(frozen=True, eq=False)
class Predictor:
    """The population best linear predictor of Y from X.

    Attributes
    ----------
    coef : ndarray of shape (n_features, n_targets)
        Θ*, with the rows in the order of `lagged_design`.
    covariance : ndarray of shape (n_features, n_features)
        Σ = E XX'.
    residual_covariance : ndarray of shape (n_targets, n_targets)
        E WW', where W = Y − Θ*'X.
    """

    coef: FloatArray
    covariance: FloatArray
    residual_covariance: FloatArray

    @property
    def sparsity(self) -> int:
        """The most nonzero coefficients of one response."""
        return int(np.count_nonzero(self.coef, axis=0).max())

    def __repr__(self) -> str:
        n_features, n_targets = self.coef.shape
        return f"Predictor({n_features=}, {n_targets=}, sparsity={self.sparsity})"


@dataclass(frozen=True, eq=False)
class VAR:
    """The stable process Z_t = coef'(Z_{t−d}, …, Z_{t−1}) + loadings·e_t.

    Parameters
    ----------
    coef : array of shape (n_lags * n_series, n_series)
        The oldest lag comes first, as in `lagged_design`.
    noise : {"normal", "t", "weibull"}
        The law of the entries of e_t, which are independent and symmetric, with variance 1.
    shape : float, optional
        The degrees of freedom of t noise (above 2), or the exponent γ2 of Weibull noise.
    loadings : array of shape (n_series, n_shocks), optional
        The identity by default. A column shared by all the series is a common factor.

    Examples
    --------
    Fitting one lag to an AR(2) aims at its first autocorrelation, 0.5 / (1 − 0.2):

    >>> process = VAR([[0.2], [0.5]])
    >>> process.best_predictor(n_lags=1).coef.round(3)
    array([[0.625]])
    >>> process.sample(100, rng=0).shape
    (100, 1)
    """

    coef: FloatArray
    noise: NoiseLaw = "normal"
    shape: float | None = None
    loadings: FloatArray | None = None

    def __post_init__(self) -> None:
        given: Any = self.coef
        if hasattr(given, "columns") and set(given.index) == set(given.columns):
            given = given.loc[given.columns]
        object.__setattr__(self, "coef", as_table(given, "coef", sort=False)[0])
        if len(self.coef) % self.n_series:
            raise InputError(f"`coef` has shape {self.coef.shape}; give one square block a lag.")
        if self.loadings is not None:
            object.__setattr__(self, "loadings", as_table(self.loadings, "loadings")[0])
            if len(self.loadings) != self.n_series:
                raise InputError(
                    f"`loadings` needs one row for each of the {self.n_series} series."
                )
        _check_noise(self.noise, self.shape)
        if self.radius >= 1:
            raise InputError(
                f"`coef` has spectral radius {self.radius:.4g}, so the process is not stationary; "
                "shrink it below 1."
            )

    @property
    def n_series(self) -> int:
        return self.coef.shape[1]

    @property
    def n_lags(self) -> int:
        return len(self.coef) // self.n_series

    @cached_property
    def radius(self) -> float:
        """The spectral radius: the rate at which the process forgets."""
        return _spectral_radius(self.coef)

    @property
    def burn_in(self) -> int:
        """The number of rows that a path needs to forget a start at zero."""
        decay = math.log(_START_SHARE) / math.log(max(self.radius, _START_SHARE))
        return len(self.coef) + math.ceil(decay)

    def sample(self, n_obs: int, *, rng: Seed = None) -> FloatArray:
        """Draw one stationary path, of shape (n_obs, n_series)."""
        n_rows = check_count("n_obs", n_obs) + self.burn_in
        n_shocks = self.n_series if self.loadings is None else self.loadings.shape[1]
        shocks = _draw(self.noise, self.shape, (n_rows, n_shocks), np.random.default_rng(rng))
        return self.drive(shocks if self.loadings is None else shocks @ self.loadings.T)

    def drive(self, innovations: Any) -> FloatArray:
        """Run the recursion on given innovations, and drop the first ``burn_in`` rows.

        Any serially uncorrelated innovations with this process's covariance leave the best
        predictor unchanged, so this is the way to add stochastic volatility.
        """
        shocks, _ = as_table(innovations, "innovations", min_obs=self.burn_in + 1)
        if shocks.shape[1] != self.n_series:
            raise InputError(
                f"`innovations` needs a column for each of the {self.n_series} series."
            )
        # Time is cut into √T pieces that advance together: once from zero, to learn what each
        # passes on to the next, and again from their true starts.
        length = math.isqrt(len(shocks))
        pieces = np.pad(shocks, ((0, -len(shocks) % length), (0, 0)))
        pieces = pieces.reshape(-1, length, self.n_series)
        starts = np.zeros((len(pieces), len(self.coef)))
        ends = self._advance(starts, pieces.copy())
        power = np.linalg.matrix_power(_companion(self.coef), length)
        for index in range(1, len(pieces)):
            starts[index] = starts[index - 1] @ power + ends[index - 1]
        self._advance(starts, pieces)
        return pieces.reshape(-1, self.n_series)[self.burn_in : len(shocks)]

    def autocovariances(self, max_lag: int) -> FloatArray:
        """Return E Z_t Z_{t+h}' for h = 0, …, ``max_lag``, one matrix after another."""
        n_series, companion = self.n_series, _companion(self.coef)
        shock = np.zeros_like(companion)
        loadings = np.eye(n_series) if self.loadings is None else self.loadings
        shock[-n_series:, -n_series:] = loadings @ loadings.T
        rows = stationary_covariance(companion.T, shock)[-n_series:]
        matrices = []
        for _ in range(check_count("max_lag", max_lag, minimum=0) + 1):
            matrices.append(rows[:, -n_series:])
            rows = rows @ companion
        return np.array(matrices)

    def best_predictor(
        self,
        n_lags: int | None = None,
        *,
        series: Sequence[int] | None = None,
        targets: Sequence[int] | None = None,
    ) -> Predictor:
        """Return what a regression on lags aims at, even if it leaves out lags or series.

        Parameters
        ----------
        n_lags : int, optional
            The number of lags fitted; the true order by default.
        series, targets : sequences of int, optional
            The series whose lags are fitted (by default all), and those predicted (by default
            ``series``).
        """
        n_lags = self.n_lags if n_lags is None else check_count("n_lags", n_lags)
        observed = self._positions("series", range(self.n_series) if series is None else series)
        predicted = observed if targets is None else self._positions("targets", targets)
        lagged, times = self.autocovariances(n_lags), range(n_lags + 1)
        joint = np.block(
            [[lagged[b - a] if b >= a else lagged[a - b].T for b in times] for a in times]
        )
        features = [time * self.n_series + index for time in range(n_lags) for index in observed]
        responses = [n_lags * self.n_series + index for index in predicted]
        covariance, cross = joint[np.ix_(features, features)], joint[np.ix_(features, responses)]
        if n_lags >= self.n_lags and len(observed) == self.n_series:
            # The model is right, and solving would turn its exact zeros into rounding errors.
            padded = np.pad(self.coef, (((n_lags - self.n_lags) * self.n_series, 0), (0, 0)))
            coef = padded[np.ix_(features, predicted)]
        else:
            coef = np.linalg.lstsq(covariance, cross)[0]
        return Predictor(coef, covariance, joint[np.ix_(responses, responses)] - cross.T @ coef)

    def _advance(self, states: FloatArray, pieces: FloatArray) -> FloatArray:
        """Overwrite each piece's innovations with its path, and return the last states."""
        for step in range(pieces.shape[1]):
            pieces[:, step] += states @ self.coef
            states = np.hstack([states[:, self.n_series :], pieces[:, step]])
        return states

    def _positions(self, name: str, given: Sequence[int]) -> list[int]:
        positions = list(given)
        if not positions or len(set(positions) & set(range(self.n_series))) < len(positions):
            raise InputError(
                f"`{name}={positions}` must hold distinct positions from 0 to {self.n_series - 1}."
            )
        return [int(position) for position in positions]

    def __repr__(self) -> str:
        noise = self.noise if self.shape is None else f"{self.noise}({self.shape:g})"
        return (
            f"VAR({self.n_series} series, {self.n_lags} lags, radius {self.radius:.3g}, "
            f"{noise} noise)"
        )


def sparse_var(
    n_series: int,
    sparsity: int,
    *,
    n_lags: int = 1,
    radius: float = 0.6,
    noise: NoiseLaw = "normal",
    shape: float | None = None,
    rng: Seed = None,
) -> VAR:
    """Draw a stable VAR in which each series has exactly ``sparsity`` nonzero coefficients.

    Their places and signs are uniform, and their sizes differ by at most a factor of 2 within a
    lag. They are scaled to the spectral radius ``radius``. See `VAR` for ``noise`` and ``shape``.

    >>> process = sparse_var(20, 3, noise="t", shape=5, rng=0)
    >>> process
    VAR(20 series, 1 lags, radius 0.6, t(5) noise)
    >>> process.best_predictor()
    Predictor(n_features=20, n_targets=20, sparsity=3)
    """
    rng = np.random.default_rng(rng)
    n_series, n_lags = check_count("n_series", n_series), check_count("n_lags", n_lags)
    sparsity, radius = check_count("sparsity", sparsity), check_probability("radius", radius)
    size = (n_lags * n_series, n_series)
    if sparsity > size[0]:
        raise InputError(f"`{sparsity=}` exceeds the {size[0]} lagged values; lower it.")
    support = rng.random(size).argsort(axis=0) < sparsity
    coef = support * rng.uniform(0.5, 1, size) * rng.choice([-1, 1], size)
    # Multiplying lag h by r**h multiplies every root by r.
    lags = np.repeat(np.arange(n_lags, 0, -1), n_series)[:, None]
    return VAR(coef * (radius / _spectral_radius(coef)) ** lags, noise, shape)


def _companion(coef: FloatArray) -> FloatArray:
    """The matrix that takes the row (Z_{t−d}, …, Z_{t−1}) one step on, noise aside."""
    return np.hstack([np.eye(len(coef))[:, coef.shape[1] :], coef])


def _spectral_radius(coef: FloatArray) -> float:
    return float(np.abs(np.linalg.eigvals(_companion(coef))).max())


def _check_noise(noise: str, shape: float | None) -> None:
    if noise not in ("normal", "t", "weibull"):
        raise InputError(f"`{noise=}` is unknown; choose 'normal', 't' or 'weibull'.")
    if (noise == "normal") != (shape is None):
        raise InputError(f"`{noise=}` with `{shape=}`: give a shape for t and Weibull noise only.")
    if shape is not None and check_positive("shape", shape) <= 2 and noise == "t":
        raise InputError(f"t noise with `{shape=}` has no variance; give a shape above 2.")


def _draw(
    noise: NoiseLaw, shape: float | None, size: tuple[int, int], rng: np.random.Generator
) -> FloatArray:
    if shape is None:
        return rng.standard_normal(size)
    if noise == "t":
        return rng.standard_t(shape, size) * math.sqrt(1 - 2 / shape)
    scale = math.exp(-math.lgamma(1 + 2 / shape) / 2)
    return rng.weibull(shape, size) * rng.choice([-scale, scale], size)
