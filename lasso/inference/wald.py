"""The robust Wald test that a group of columns adds nothing to each response."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from lasso.columns import column_dots, reciprocal
from lasso.inference import tuning
from lasso.inference.bands import Bands
from lasso.inference.controls import EXACT, Controls, Outcomes, Partialled
from mixing.series import FloatArray, IntArray

CACHE_CELLS = 2**16


@dataclass(frozen=True, eq=False)
class GroupTest:
    """A group's test for each response. ``rank`` counts the columns that are not collinear."""

    statistic: FloatArray
    p_value: FloatArray
    size: FloatArray
    rank: int


class WaldTests:
    """What the tests of all groups share. Columns and responses are standardised.

    ``own`` marks each response's own columns, and ``autocorrelated`` lists the responses whose
    errors may be so.
    """

    def __init__(
        self, controls: Controls, outcomes: Outcomes, own: np.ndarray, autocorrelated: IntArray
    ) -> None:
        self.features, self.outcomes = controls.regression.features, outcomes
        self.persistence = np.max(own * controls.persistence[:, None], axis=0)
        self.autocorrelated, self.bands = autocorrelated, Bands(len(self.features))
        self.spectra = self.bands.spectrum(outcomes.residuals[:, autocorrelated])
        # The share of the errors' variance that controls picked by chance take from the residuals.
        self.overfit = tuning.CHANCE_CONTROLS * controls.threshold**2 if controls.selects else 0.0

    def __call__(self, groups: list[Partialled], rng: object = None) -> list[GroupTest]:
        return [self._test(group) for group in groups]

    def _test(self, group: Partialled) -> GroupTest:
        n_obs, coef = len(self.features), self.outcomes.coef[group.tested]
        basis = group.values(self.features)
        squares, axes = np.linalg.eigh(basis.T @ basis)
        axes, lengths = axes[:, squares > EXACT * n_obs], np.sqrt(squares[squares > EXACT * n_obs])
        basis, rank = basis @ (axes / lengths), len(lengths)
        if not rank:
            missing = np.full(coef.shape[1], np.nan)
            return GroupTest(missing, missing, missing, 0)

        # The scores are the debiased coefficients of the orthonormal basis.
        correction = basis.T @ self.outcomes.residuals
        scores = correction + (axes * lengths).T @ coef
        residuals = basis @ -correction
        residuals += self.outcomes.residuals
        left = 1 - self.outcomes.leverage
        if not (is_fitted := coef.any(axis=0)).all():
            left = np.where(is_fitted, left, left * (1 - column_dots(basis.T, basis.T))[:, None])
        degrees = np.maximum(left.sum(axis=0), 1.0)
        explained = column_dots(scores, scores)
        unexplained = np.maximum(column_dots(residuals, residuals), EXACT**2)

        residuals /= np.maximum(left * np.sqrt(np.abs(1 - group.leverage))[:, None], EXACT)
        floor = tuning.VARIANCE_FLOOR ** np.minimum(degrees / tuning.FLOOR_DEGREES, 1.0)
        statistic = np.minimum(
            _quadratic(scores, _sandwich(basis, residuals)),
            explained / unexplained * degrees / floor,
        )
        # HC3 errors are already too large by T/degrees, which pays for that much feedback.
        whole = self.features[:, group.tested] @ (axes / lengths)
        excess = self._feedback(whole, basis, scores, group.subdiagonal)
        statistic /= np.maximum((1 + excess) * degrees / n_obs, 1.0) * (1 + self.overfit)
        if len(some := self.autocorrelated):
            spectral = _quadratic(scores[:, some], self.bands.covariances(basis, self.spectra))
            statistic[some] *= np.minimum(spectral * reciprocal(explained[some]), 1.0)

        signs = np.sign((axes / lengths).sum(axis=0) @ scores)
        size = signs * np.sqrt(explained / (explained + unexplained))
        spare = np.maximum(degrees - rank + 1, 1.0)  # Hotelling's law, as V is an estimated matrix.
        p_value = special.fdtrc(rank, spare, statistic / rank * spare / degrees)
        # A response that the controls alone fit exactly leaves nothing to test.
        is_void = explained + unexplained < EXACT * n_obs
        statistic[is_void] = p_value[is_void] = size[is_void] = np.nan
        return GroupTest(statistic, p_value, size, rank)

    def _feedback(
        self, whole: FloatArray, basis: FloatArray, scores: FloatArray, subdiagonal: float
    ) -> FloatArray:
        """Return the share by which the bias of a response's own lags adds to a score's variance.

        Least squares makes an own-lag coefficient too small by about b, which leaves the errors an
        autocorrelation of b·r^(k−1) at lag k, where r is the response's persistence. Against a
        cause with autocorrelation ρ^k, that adds 2bρ/(1 − ρr).

        ρ is the larger of those of the ``whole`` columns and of the ``basis``, since the second is
        lowest just where a chance relation is strongest.
        """
        n_obs = len(basis)
        bias = max(subdiagonal, 0.0) + 3 / n_obs  # The intercept and the own lag add the 3.
        cause = np.maximum(_autocorrelations(whole, scores), _autocorrelations(basis, scores))
        cause = np.clip(cause + 3 / n_obs, 0.0, 1 - 1 / n_obs)
        return 2 * bias * cause / (1 - cause * self.persistence)


def _autocorrelations(table: FloatArray, weights: FloatArray) -> FloatArray:
    """Return the first autocorrelation of each column of ``table @ weights``."""
    squares = column_dots(weights, table.T @ table @ weights)
    return column_dots(weights, table[1:].T @ table[:-1] @ weights) * reciprocal(squares)


def _sandwich(basis: FloatArray, errors: FloatArray) -> FloatArray:
    """Return Σ_t e_t²·q_t·q_t' for each column e of ``errors``, which may be overwritten."""
    if basis.shape[1] == 1:
        return (basis.T**2 @ np.square(errors, out=errors)).reshape(-1, 1, 1)
    rows, errors = np.ascontiguousarray(basis.T), np.ascontiguousarray(errors.T)
    size = max(1, CACHE_CELLS // basis.size)
    scaled = (rows * errors[start : start + size, None] for start in range(0, len(errors), size))
    return np.concatenate([part @ part.swapaxes(1, 2) for part in scaled])


def _quadratic(scores: FloatArray, covariances: FloatArray) -> FloatArray:
    """Return s'V⁻¹s for each column s and its matrix V."""
    ridge = 1e-13 * np.trace(covariances, axis1=1, axis2=2) + EXACT**4
    covariances += ridge[:, None, None] * np.eye(len(scores))
    return np.einsum("ij,jik->j", scores, np.linalg.solve(covariances, scores.T[..., None]))
