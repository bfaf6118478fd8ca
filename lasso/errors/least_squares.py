"""The least-squares fit, whose error Γ⁻¹X'W/T is linear in the noise and so can be measured."""

from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from lasso.columns import column_dots, reciprocal
from lasso.errors import tuning
from lasso.errors.blocks import Blocks, NoBoundError, require_rows
from lasso.errors.feedback import feedback
from lasso.errors.leverage import newton_step, outlying_rows, whiten
from lasso.errors.memory import lost_to_centring
from lasso.errors.squared import SquaredErrors
from lasso.fitting.regression import Regression
from mixing.series import FloatArray

FULL_LEVERAGE = 1 - 1e-9

_FITTED: "WeakKeyDictionary[Regression, LeastSquares | str]" = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """Least squares in the column space of X, with what is needed to measure its error.

    Attributes
    ----------
    coef, bias, memory_bias : arrays of shape (n_features, n_targets)
        Θ_ols, the estimated mean of Θ_ols − Θ* from feedback, and what long memory may add to it.
    bias_noise : float
        The variance of ``bias`` over that of ``coef``.
    influence : array of shape (n_obs, n_features)
        XΓ⁺/T, so that Θ_ols − Θ* = influence'·W.
    rank : int
    residuals, deleted : arrays of shape (n_obs, n_targets)
        Residuals corrected for each block's leverage, and those of the fit without their block.
    blocks : Blocks
    block_shares : array of shape (2, n_blocks)
        Each block's share of the Frobenius and of the prediction error, were the noise even.
    collinear, fragile : boolean arrays of shape (n_features,)
        Coefficients that the data do not identify, and those that rest on rows of leverage 1.
    outliers : boolean array of shape (n_obs,)
    trimmed : bool
        Whether those rows were given no weight.
    radii : dict
        The bounds on its own error found so far, by failure probability.
    """

    coef: FloatArray
    bias: FloatArray
    memory_bias: FloatArray
    bias_noise: float
    influence: FloatArray
    rank: int
    residuals: FloatArray
    deleted: FloatArray
    blocks: Blocks
    block_shares: FloatArray
    collinear: np.ndarray
    fragile: np.ndarray
    outliers: np.ndarray
    trimmed: bool
    radii: dict[float, SquaredErrors] = field(default_factory=dict)

    @classmethod
    def of(cls, regression: Regression) -> "LeastSquares | str":
        """Fit once for each regression, or give the reason why the error cannot be measured."""
        if regression not in _FITTED:
            try:
                _FITTED[regression] = cls._fit(regression)
            except NoBoundError as error:
                _FITTED[regression] = str(error)
        return _FITTED[regression]

    def without_outliers(self, regression: Regression) -> "LeastSquares":
        """Fit again with no weight on those rows, or raise `NoBoundError`."""
        refit = self._fit(regression, self.outliers, self.coef)
        return replace(refit, collinear=self.collinear, fragile=self.fragile)

    @classmethod
    def _fit(
        cls,
        regression: Regression,
        dropped: np.ndarray | None = None,
        start: FloatArray | None = None,
    ) -> "LeastSquares":
        """Give ``dropped`` rows no weight, and keep ``start`` where only they show anything."""
        n_obs = regression.n_obs
        if regression.n_features >= n_obs >= tuning.MIN_ROWS:
            remedy = "use fewer series or lags, or bound the error at a stated sparsity"
            require_rows(n_obs, regression.n_features, remedy)
        moments = regression if dropped is None else regression.moments_without(dropped)
        whitening, collinear = whiten(moments.gram)
        coef = np.zeros_like(moments.cross) if start is None else start
        coef = coef + newton_step(moments, whitening, coef)
        whitening *= np.sqrt(n_obs / moments.n_obs)
        rank, targets = whitening.shape[1], regression.targets
        require_rows(n_obs, rank)
        # One array holds an orthogonal basis and then, block by block, the influence.
        influence = np.empty(regression.features.shape)
        basis = np.matmul(regression.features, whitening, out=influence[:, :rank])
        residuals = regression.residuals(coef)
        if dropped is not None:
            targets = targets.copy()
            for table in (basis, residuals, targets):
                table -= table.mean(axis=0, where=~dropped[:, None])
                table[dropped] = 0.0
        memory_bias = whitening @ (basis.T @ lost_to_centring(targets, residuals)) / n_obs
        blocks = Blocks.choose(basis, residuals)
        fed_back, bias_noise = feedback(blocks, residuals, rank, absorbed=True)
        bias = -whitening @ (basis.T @ fed_back) / n_obs
        del fed_back, targets
        typical = np.sqrt(column_dots(residuals, residuals) / (n_obs - rank - 1))
        deleted, exposure = residuals.copy(), np.zeros(regression.n_features)
        for rows in blocks.rows:
            directions, leverages = _leverages(basis[rows], n_obs)
            influence[rows] = basis[rows] @ whitening.T / n_obs
            seen, exact = directions.T @ residuals[rows], leverages > FULL_LEVERAGE
            for table, power in ((residuals, 0.5), (deleted, 1.0)):
                restored = seen / (1 - np.minimum(leverages, FULL_LEVERAGE))[:, None] ** power
                restored[exact] = typical  # It is fitted exactly, and shows nothing of its error.
                table[rows] += directions @ (restored - seen)
            exposure += np.sum((directions[:, exact].T @ influence[rows]) ** 2, axis=0)
        deleted *= np.sqrt(1 - (rank + 1) / n_obs)
        sizes = np.array(
            [np.einsum("ti,ti->t", influence, influence), blocks.predictors.products[0]]
        )
        sizes = np.add.reduceat(sizes, [rows.start for rows in blocks.rows], axis=1)
        leverages = (1 + blocks.predictors.products[0]) / n_obs
        return cls(
            coef=coef,
            bias=bias,
            memory_bias=memory_bias,
            bias_noise=bias_noise,
            influence=influence,
            rank=rank,
            residuals=residuals,
            deleted=deleted,
            blocks=blocks,
            block_shares=sizes * reciprocal(sizes.sum(axis=1, keepdims=True)),
            collinear=collinear,
            # Above half of its variance, so that one dummy does not take every coefficient with it.
            fragile=exposure > column_dots(influence, influence) / 2,
            outliers=outlying_rows(regression, leverages, rank + 1) if dropped is None else dropped,
            trimmed=dropped is not None,
        )

    @property
    def unidentified(self) -> np.ndarray:
        """The coefficients whose error has no bound."""
        return self.collinear | self.fragile


def _leverages(basis: FloatArray, n_obs: int) -> tuple[FloatArray, FloatArray]:
    """Return the eigenvectors and eigenvalues of one block of the hat matrix."""
    design = np.column_stack([basis, np.ones(len(basis))]) / np.sqrt(n_obs)
    if len(design) <= design.shape[1]:
        leverages, directions = np.linalg.eigh(design @ design.T)
        return directions, leverages
    leverages, vectors = np.linalg.eigh(design.T @ design)
    kept = leverages > 1 - FULL_LEVERAGE
    return design @ (vectors[:, kept] / np.sqrt(leverages[kept])), leverages[kept]
