"""Estimate a squared error ‖Θ̂ − Θ*‖²_M from block sums of scores, with its upper bound.

With e = Θ_ols − Θ*, exactly ``‖Θ̂ − Θ*‖² = ‖Θ̂ − Θ_ols‖² − ‖e‖² + 2⟨Θ̂ − Θ*, e⟩``. The first term
is seen, and the others are estimated from what each block b adds to Θ_ols (e_b) and to Θ̂ (f_b).
docs/theory/errors.md derives the estimate and its margin.

The first axis of every array here runs over the two norms: Frobenius, then prediction.
"""

from typing import NamedTuple

import numpy as np

from lasso.columns import column_dots, reciprocal
from lasso.errors import tuning
from lasso.errors.least_squares import LeastSquares
from lasso.errors.squared import SquaredErrors
from lasso.fitting.descent import RIDGE
from lasso.fitting.regression import Regression
from mixing.series import FloatArray

ROUNDING_MARGIN = 1 + 1e-9  # For a fit without noise, whose estimate is its error.


class Estimator(NamedTuple):
    """A fit that follows the noise as least squares on its nonzero coefficients does.

    Attributes
    ----------
    coef : array of shape (n_features, n_targets)
    selection_degrees : float or array of shape (n_targets,)
        The degrees of freedom spent on choosing each response's penalty from its own data.
    ridge : array of shape (n_features, n_targets), optional
        What a ridge penalty adds to the diagonal of Γ.
    """

    coef: FloatArray
    selection_degrees: float | FloatArray = 0.0
    ridge: FloatArray | None = None


class _Terms(NamedTuple):
    """What an estimate and its bound are made from. Each term adds up over responses.

    Attributes
    ----------
    distance : array of shape (2, n_targets)
        ‖Θ̂ − Θ_ols‖².
    correction, allowance : arrays of shape (2, n_targets)
        What taking the feedback bias out of Θ_ols adds to it, and what that may have missed.
    selection, memory : arrays of shape (2, n_targets)
        What choosing the response's own penalty adds to the error, and what long memory may add.
    slopes, jackknife : arrays of shape (2, n_targets, n_blocks)
        ⟨Θ̂ − Θ_ols, e_b⟩, and ⟨2f_b − e_b, e_b⟩ from the residuals of the fit without block b.
    noise, shared : arrays of shape (2, n_targets, n_blocks, n_blocks)
        ⟨e_a, e_b⟩ and ⟨f_a, e_b⟩.
    """

    distance: FloatArray
    correction: FloatArray
    allowance: FloatArray
    selection: FloatArray
    memory: FloatArray
    slopes: FloatArray
    jackknife: FloatArray
    noise: FloatArray
    shared: FloatArray


def risks(
    regression: Regression, ols: LeastSquares, tail_prob: float, fit: Estimator | None = None
) -> tuple[SquaredErrors, SquaredErrors]:
    """Return estimates of the errors of ``fit``, by default least squares, and upper bounds."""
    parts, sums = [], [np.zeros(())] * len(_Terms._fields)
    for group in ols.blocks.groups(regression.n_features, regression.n_targets):
        terms = _terms(regression, ols, fit or Estimator(ols.coef), group)
        parts.append(_risk(terms, ols, tail_prob))
        sums = [total + term.sum(axis=1) for total, term in zip(sums, terms, strict=True)]
    estimate, upper = _risk(_Terms(*sums), ols, tail_prob)
    estimates, uppers = np.concatenate(parts, axis=2)
    unknown = np.array([np.inf if ols.unidentified.any() else 0.0, 0.0])
    return (
        SquaredErrors(estimate + unknown, estimates + unknown[:, None]),
        SquaredErrors(upper + unknown, uppers + unknown[:, None]),
    )


def squared_norms(regression: Regression, coef: FloatArray) -> FloatArray:
    """Return θ'θ and θ'Γθ for each column θ of ``coef``."""
    return np.array([column_dots(coef, coef), regression.prediction_sizes(coef)])


def _risk(terms: _Terms, ols: LeastSquares, tail_prob: float) -> FloatArray:
    """Add to the estimate a margin for its sampling error, and one for its bias."""
    blocks = ols.blocks
    quantile = max(blocks.quantile(tail_prob), 0.0)
    inflation = blocks.hidden if blocks.correlated else blocks.edge_factor
    net = 2 * terms.shared - terms.noise
    noise, fitted_noise = _traces(terms.noise), np.maximum(_traces(terms.shared), 0.0)
    active_share = np.minimum(fitted_noise * reciprocal(noise), 1.0)
    unbiased = terms.distance + terms.correction + terms.selection + _traces(net)

    linear = np.sum(terms.slopes**2, axis=-1)
    active = _off_diagonal_spread(terms.shared)
    inactive = _off_diagonal_spread(terms.noise - terms.shared)
    crowded = _off_diagonal_spread(net) * ols.rank / (len(ols.residuals) - ols.rank - 1)
    variance = 4 * (linear - inactive).clip(0) + 2 * (inactive + crowded + inflation * active)

    # A squared norm is skewed: in one dimension the bound is (|Δ| + t·σ)². Here σ² is the variance
    # for each unit of squared error, or that of a coefficient left out of the fit if larger.
    seen = terms.distance + np.maximum(terms.correction, 0.0) + terms.memory + fitted_noise
    left_out = inactive * reciprocal(np.maximum(noise - fitted_noise, np.sqrt(inactive)))
    skew = np.maximum((linear + active) * reciprocal(seen), left_out)
    skew *= np.maximum(quantile**2 + 1 - 2 * active_share, 0.0)

    uneven = tuning.UNEVEN_ALLOWANCE * np.linalg.norm(terms.jackknife.clip(0), axis=-1)
    # Feedback also flattens the residuals, so its correction counts towards what they hide.
    persistent = (blocks.hidden - 1) * _traces(net) - np.abs(terms.correction)
    bias = np.maximum(uneven, persistent) + np.abs(terms.allowance) + terms.memory
    standard_error = np.sqrt(inflation * variance)
    upper = unbiased.clip(0) + quantile * standard_error + inflation * skew + bias
    # An unbiased estimate can fall to 0, which no error is. This much cannot be told from 0.
    estimate = np.maximum(unbiased, np.minimum(standard_error, upper) / 2)
    return np.array([estimate, upper * ROUNDING_MARGIN])


def _terms(regression: Regression, ols: LeastSquares, fit: Estimator, group: slice) -> _Terms:
    """Return the terms of one group of responses."""
    gap = fit.coef[:, group] - ols.coef[:, group]
    n_active = np.minimum(np.count_nonzero(fit.coef[:, group], axis=0), ols.rank)
    _, noise, shared = _block_products(regression, ols, fit, group, ols.deleted)
    jackknife = _diagonals(2 * shared - noise)
    sums, noise, shared = _block_products(regression, ols, fit, group, ols.residuals)
    # Long memory may move Θ* by anything up to its bias, and is taken to move it away from the fit.
    slow, away = ols.memory_bias[:, group], regression.gram @ gap
    furthest = gap + slow * np.where(column_dots(away, slow) < 0, -1, 1)
    slopes = np.array([np.einsum("jbi,ij->jb", each, furthest) for each in sums])
    # A block that is noisier than its leverage explains pulls Θ_ols towards its own e_b. That
    # shifts its slope by a known amount, which is no part of the estimate's variance.
    own = _diagonals(noise - shared)
    slopes += own - own.sum(axis=-1, keepdims=True) * ols.block_shares[:, None]

    bias = ols.bias[:, group]
    # The estimate of the bias has noise of its own, which is no part of the distance.
    added = column_dots(2 * gap + bias, bias) - ols.bias_noise * _traces(noise[0])
    # In the norm of a Γ that is made from the same rows, feedback acts only through the columns
    # in use, the intercept and the response's own lag. Its square errs on the high side already.
    if not ols.trimmed:
        bias = bias * np.minimum((n_active + 2) / (ols.rank + 2), 1.0)
    linear = 2 * column_dots(away, bias)
    correction = np.array([added, linear + regression.prediction_sizes(bias)])
    allowance = np.array([added, linear])
    one_degree = _traces(shared).clip(0) / np.maximum(n_active, 1)
    selection = 2 * np.broadcast_to(fit.selection_degrees, regression.n_targets)[group] * one_degree
    distance = squared_norms(regression, gap)
    memory = np.abs(squared_norms(regression, furthest) - distance)
    return _Terms(
        distance, correction, allowance, selection, memory, slopes, jackknife, noise, shared
    )


def _block_products(
    regression: Regression, ols: LeastSquares, fit: Estimator, group: slice, residuals: FloatArray
) -> tuple[tuple[FloatArray, FloatArray], FloatArray, FloatArray]:
    """Return (e_b, Γe_b), ⟨e_a, e_b⟩ and ⟨f_a, e_b⟩."""
    errors = ols.blocks.sums(ols.influence, residuals[:, group])
    scores = ols.blocks.sums(regression.features, residuals[:, group])
    scores /= regression.n_obs
    weighted = errors @ regression.gram if ols.trimmed else scores
    noise = np.array([errors @ errors.mT, errors @ weighted.mT])
    if fit.coef is ols.coef:
        return (errors, weighted), noise, noise
    shared, coef = np.zeros_like(noise), fit.coef[:, group]
    for target in np.flatnonzero(coef.any(axis=0)):
        support = np.flatnonzero(coef[:, target])
        restricted = regression.gram[support[:, None], support]
        restricted.flat[:: len(support) + 1] *= 1 + RIDGE
        if fit.ridge is not None:
            restricted += np.diag(fit.ridge[:, group][support, target])
        active_scores = scores[target][:, support].T
        moves = np.linalg.solve(restricted, active_scores).T
        shared[:, target] = [moves @ each[target][:, support].T for each in (errors, weighted)]
    return (errors, weighted), noise, shared


def _diagonals(matrices: FloatArray) -> FloatArray:
    return np.einsum("...aa->...a", matrices)


def _traces(matrices: FloatArray) -> FloatArray:
    return _diagonals(matrices).sum(axis=-1)


def _off_diagonal_spread(matrices: FloatArray) -> FloatArray:
    """Return the sum of squares of each matrix's off-diagonal entries about their mean."""
    n_entries, diagonals = matrices.shape[-1] * (matrices.shape[-1] - 1), _diagonals(matrices)
    squares = np.einsum("...ab,...ab->...", matrices, matrices) - np.sum(diagonals**2, axis=-1)
    total = matrices.sum(axis=(-2, -1)) - diagonals.sum(axis=-1)
    return np.maximum(squares - total**2 / n_entries, 0.0)
