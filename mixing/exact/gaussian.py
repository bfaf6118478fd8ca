"""The β of Gaussian pairs and autoregressions."""

from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erfc

from mixing.exact.powers import MAX_LAG, log_of_powers
from mixing.models import Dependence
from mixing.series import Basis, FloatArray, InputError, IntArray, as_square
from mixing.series.autoregression import stationary_root

# Below this correlation β is linear in it to ten digits, and the integral would lose more.
LOG_LINEAR_BELOW = np.log(1e-6)
# The trapezoid rule in log |u| resolves the integrand's bend near 0 at every scale.
_STEP = 0.15
_NODES = np.exp(np.arange(-30, 2.5, _STEP))
_WEIGHTS = _STEP * _NODES * np.exp(-(_NODES**2) / 2) * np.sqrt(2 / np.pi)
# Each lag of a VAR costs a singular value decomposition, so only lags with few significant binary
# digits get one: the first number of digits up to a state of the third size, and then the second.
SMALL_DIGITS, LARGE_DIGITS, SMALL_STATE = 7, 4, 32
RANK_TOLERANCE = 1e-13  # A direction with a smaller share of the spread is rounding error.


def gaussian_pair_beta(correlation: ArrayLike) -> Any:
    """Return the β between two jointly Gaussian variables, for one correlation or an array.

    The sum and the difference of the pair are independent under both the joint law and the
    product law, so the distance is a single integral. It is about ``|r|/π`` for small r.

    Examples
    --------
    >>> round(gaussian_pair_beta(0.9), 5)
    0.51488
    """
    size = np.abs(np.asarray(correlation, dtype=float))
    if not np.all(size <= 1):
        raise InputError(f"{correlation=} must lie between -1 and 1.")
    with np.errstate(divide="ignore"):
        betas = np.exp(_log_beta_bound(np.log(size).reshape(-1, 1))).reshape(size.shape)
    return betas if betas.ndim else float(betas)


@dataclass(frozen=True, repr=False)
class GaussianAR1Mixing(Dependence):
    """The exact β of a stationary Gaussian AR(1): that of a pair with correlation a^ℓ.

    Examples
    --------
    >>> GaussianAR1Mixing(0.5).beta([1, 2, 3]).round(5).tolist()
    [0.18461, 0.08283, 0.04024]
    """

    coefficient: float
    basis: Basis = field(default=Basis.PROVEN, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "coefficient", np.asarray(self.coefficient)[()])
        if not (isinstance(self.coefficient, Real) and abs(self.coefficient) < 1):
            raise InputError(
                f"coefficient={self.coefficient} must lie strictly between -1 and 1; "
                "otherwise the process is not stationary."
            )

    def _log_beta(self, lags: FloatArray) -> FloatArray:
        logs = np.maximum(np.floor(lags), 1) * np.log(abs(self.coefficient))
        return np.where(lags < 1, 0.0, _log_beta_bound(logs[:, None]))

    @property
    def claim(self) -> str:
        return f"the β of a Gaussian AR(1) with coefficient {self.coefficient:g}"


@dataclass(frozen=True, repr=False, eq=False)
class GaussianVARMixing(Dependence):
    """A bound on the β of the Gaussian process Z_t = A_1 Z_{t−1} + … + A_d Z_{t−d} + noise.

    β(ℓ) depends only on the canonical correlations r_i between the last d values of the past and
    the first d of the future. The bound is at most ``√(−¼ Σ log(1 − r_i²))`` (Pinsker's
    inequality), and is exact for one series at one lag.

    Parameters
    ----------
    coefs : array of shape (n_series, n_series) or (n_lags, n_series, n_series)
        A_1 to A_d, which act on column vectors. The process must be stable.
    noise_covariance : array of shape (n_series, n_series), optional
        The identity by default; it may be singular. If that makes some series collinear to the
        last digit, a fainter direction cannot be ruled out. The bound then covers that
        direction's own memory too, and the basis is at best assumed. Frames are matched by label.

    Examples
    --------
    >>> round(GaussianVARMixing([[0.5, 0.0], [0.0, 0.3]]).beta(5), 4)
    0.0112
    """

    coefs: Any
    noise_covariance: Any = None
    _step: FloatArray = field(init=False)
    _dropped: Dependence | None = field(init=False, default=None)
    _known: dict[int, FloatArray] = field(init=False, default_factory=dict)
    basis: Basis = field(default=Basis.PROVEN, kw_only=True)

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __post_init__(self) -> None:
        super().__post_init__()
        coefs, noise = _aligned(self.coefs, self.noise_covariance)
        step, dropped = _whitened_step(coefs, noise)
        for name, value in {"coefs": coefs, "noise_covariance": noise, "_step": step}.items():
            object.__setattr__(self, name, value)
        if np.any(np.abs(dropped) > 1e-9):
            object.__setattr__(self, "_dropped", GaussianVARMixing(dropped))
            object.__setattr__(self, "basis", Basis.weakest(self.basis, Basis.ASSUMED))

    def _log_beta(self, lags: FloatArray) -> FloatArray:
        if not lags.size:
            return lags
        whole, position = np.unique(np.clip(lags, 1, MAX_LAG).astype(np.intp), return_inverse=True)
        logs = _log_beta_bound(self._log_correlations(whole + len(self.coefs) - 1))
        if self._dropped is not None:
            logs = np.maximum(logs, self._dropped.log_beta(whole + len(self.coefs) - 1))
        return np.where(lags < 1, 0.0, np.minimum.accumulate(logs)[position])

    def _log_correlations(self, steps: IntArray) -> FloatArray:
        """Bound the log canonical correlations of states this many steps apart, a row for each."""
        n_digits = SMALL_DIGITS if len(self._step) <= SMALL_STATE else LARGE_DIGITS
        rests = steps % (1 << np.maximum(np.frexp(steps)[1] - n_digits, 0).astype(np.intp))
        heads = (steps - rests).tolist()
        if missing := sorted(set(heads) - self._known.keys()):
            found = log_of_powers(
                self._step, np.array(missing), lambda stack: np.linalg.svd(stack, compute_uv=False)
            )
            self._known.update(zip(missing, np.minimum(found, 0.0), strict=True))
        logs = np.array([self._known[head] for head in heads])
        if rests.any():  # r_i(j + k) ≤ r_i(j)·r_1(k).
            logs[rests > 0] += self._log_correlations(rests[rests > 0])[:, :1]
        return logs

    @property
    def claim(self) -> str:
        n_lags, n_series, _ = self.coefs.shape
        return f"a bound on the β of a Gaussian VAR({n_lags}) of {n_series} series"


def companion_form(coefs: FloatArray, noise: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Write a VAR(d) as a VAR(1) of its last d values: the matrix, and the noise's covariance."""
    n_lags, n_series, _ = coefs.shape
    companion = np.eye(n_lags * n_series, k=-n_series)
    companion[:n_series] = np.hstack(list(coefs))
    return companion, np.pad(noise, (0, len(companion) - n_series))


def _aligned(coefs: Any, covariance: Any) -> tuple[FloatArray, FloatArray]:
    """Check the matrices, and put those with the same labels in the order of the first."""
    try:
        given = list(coefs) if np.ndim(coefs) == 3 else [coefs]
    except ValueError as error:
        raise InputError("coefs must be square matrices of one size.") from error
    labels = next((each.index for each in given if hasattr(each, "columns")), None)

    def square(matrix: Any, name: str) -> FloatArray:
        if not hasattr(matrix, "columns"):
            matrix = np.ma.atleast_2d(matrix)
        elif labels is not None and labels.is_unique and set(labels) == set(matrix.columns):
            matrix = matrix.loc[labels] if set(labels) == set(matrix.index) else matrix
        return as_square(matrix, name)

    stack = np.array([square(each, "coefs") for each in given])
    size = stack.shape[1]
    noise = np.eye(size) if covariance is None else square(covariance, "noise_covariance")
    _check_covariance(noise, size)
    stack.flags.writeable = noise.flags.writeable = False  # What is derived from them is kept.
    return stack, noise


def _check_covariance(matrix: FloatArray, n_series: int) -> None:
    if matrix.shape == (n_series, n_series) and np.diag(matrix).min() >= 0 and matrix.any():
        spread = np.sqrt(np.diag(matrix))
        units = np.outer(spread, spread)  # Judged as correlations, so that no unit hides a fault.
        scaled = matrix / np.where(units > 0, units, 1.0)
        is_symmetric = np.abs(scaled - scaled.T).max() <= 1e-8 and not matrix[units == 0].any()
        if is_symmetric and np.linalg.eigvalsh(scaled)[0] >= -1e-8:
            return
    raise InputError(
        f"noise_covariance must be a {n_series} × {n_series} covariance matrix other than 0."
    )


def _whitened_step(coefs: FloatArray, noise: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The companion matrix, in coordinates where the stationary state has covariance I.

    Also its action on the directions that were dropped for having no variance.
    """
    companion, state_noise = companion_form(coefs, noise)
    root = stationary_root(companion, state_noise)
    spread = np.abs(root).max(axis=1)
    varies = spread > 0
    spread = spread[varies]
    axes, sizes, _ = np.linalg.svd(root[varies] / spread[:, None], full_matrices=False)
    step = axes.T @ (companion[varies][:, varies] * spread / spread[:, None]) @ axes
    rank = np.count_nonzero(sizes > RANK_TOLERANCE * sizes[0])
    return step[:rank, :rank] * sizes[:rank] / sizes[:rank, None], step[rank:, rank:]


def _log_beta_bound(log_correlations: FloatArray) -> FloatArray:
    """Bound log β for each row of log canonical correlations, largest first.

    The canonical pairs are independent of each other, so the distance is at most the first
    pair's plus the others'.
    """
    shortfall = np.minimum(log_correlations[:, 0] - LOG_LINEAR_BELOW, 0.0)
    live = np.isfinite(shortfall)
    scaled = np.exp(log_correlations[live] - shortfall[live, None])
    correlations = np.minimum(scaled, 1 - 1e-16)
    split = _pair_distance(correlations[:, 0]) + _divergence_bound(correlations[:, 1:])
    betas = np.where(scaled[:, 0] < 1, np.minimum(split, _divergence_bound(correlations)), 1.0)
    shortfall[live] += np.log(betas)
    return shortfall


def _pair_distance(correlations: FloatArray) -> FloatArray:
    """The product law's mass less the joint law's, where the product's density is the larger."""
    offset = -np.log1p(-(correlations**2)) / correlations
    total = np.zeros(len(correlations))
    for part in np.array_split(np.arange(len(total)), 1 + len(total) // 4096):
        size, start = correlations[part, None], offset[part, None]
        product = erfc(np.sqrt((1 - size) * (start + _NODES**2 / (1 + size)) / 2))
        total[part] = (product - erfc(np.sqrt((start + _NODES**2) / 2))) @ _WEIGHTS
    return total


def _divergence_bound(correlations: FloatArray) -> FloatArray:
    """The smaller of Pinsker's bound and Le Cam's, which uses the Hellinger affinity."""
    information = -np.log1p(-(correlations**2)).sum(axis=1) / 2
    log_squared_affinity = -information - np.log1p(-(correlations**2) / 4).sum(axis=1)
    return np.sqrt(np.minimum(information / 2, np.abs(np.expm1(log_squared_affinity))))
