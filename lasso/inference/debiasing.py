"""The debiased estimate of each coefficient, and its variance under dependent errors."""

import itertools
import math

import numpy as np
from scipy import fft, special

from lasso.columns import column_dots, reciprocal, unit_columns
from lasso.inference import tuning
from lasso.inference.arma import innovation_moments, model_spectra
from lasso.inference.bands import Bands
from lasso.inference.controls import CHUNK_CELLS, EXACT, Controls, Partialled
from mixing.series import FloatArray, IntArray

BATCH_LEVEL = 0.01  # Of the test by which batch means show a variance to be too small.


class Debiasing:
    """The responses' residuals, from which any column's estimates follow.

    ``own`` marks each response's own lags.
    """

    def __init__(self, controls: Controls, own: np.ndarray) -> None:
        outcomes = controls.outcomes(own)
        self.controls, self.outcomes, self.own = controls, outcomes, own
        self.n_obs, self.bands = controls.regression.n_obs, Bands(controls.regression.n_obs)
        self._hats: dict[bytes, FloatArray] = {}
        residuals, left = outcomes.residuals, 1 - outcomes.leverage
        self.degrees = np.maximum(left.sum(axis=0), 1.0)
        self.variances = column_dots(residuals, residuals) / self.degrees
        self.variances += EXACT**2 * controls.regression.target_variances  # Above rounding error.
        self.squares = (residuals / np.maximum(left, EXACT)) ** 2
        # Residuals lack the power that the fit took, most of all in the bands of its columns.
        hats = np.column_stack([self._hat_spectrum(np.flatnonzero(c)) for c in outcomes.coef.T])
        taken = np.add.reduceat(hats, self.bands.starts) / self.bands.widths[:, None]
        restored = self.degrees / self.n_obs / (1 - np.minimum(taken, tuning.MAX_LEVERAGE))
        spectra = self.bands.spectrum(residuals)
        self.spectra = spectra * restored
        self.ceilings = spectra / np.maximum(1 - taken, EXACT) ** 2
        self.models = model_spectra(self.bands)
        self.moments = self._innovation_moments()
        # Whether each error moves each predictor of the next row, at the universal threshold.
        changes = unit_columns(np.diff(controls.regression.features, axis=0))
        moves = changes.T @ unit_columns(residuals[:-1])
        self.feedback = own | (moves**2 > 2 * self.n_obs * math.log(own.size * self.n_obs))

    def estimates(self) -> FloatArray:
        """Return the coefficients, their standard errors and their degrees of freedom."""
        n_features, size = self.controls.regression.n_features, 1 + 2 * CHUNK_CELLS // self.n_obs
        singles, kept = list(np.arange(n_features)[:, None]), np.zeros((n_features,) * 2, bool)
        columns = self.controls.partialled(singles, kept, self._loadings())
        parts = (columns[start : start + size] for start in range(0, n_features, size))
        return np.concatenate([*map(self._estimate, parts)], axis=1)

    def _innovation_moments(self) -> FloatArray:
        """Model the errors whose residuals are positively autocorrelated; the others get zeros.

        A response with own lags is left out, since the likelihood cannot tell them from AR errors.
        """
        coef, errors = self.outcomes.coef, self.outcomes.residuals
        errors = errors * reciprocal(np.sqrt(self.variances))
        is_autocorrelated = column_dots(errors[1:], errors[:-1]) > EXACT
        wanted = np.flatnonzero(is_autocorrelated & ~self.own.any(axis=0))
        moments = np.zeros((2, self.models.shape[1], coef.shape[1]))
        for some in wanted[:, None] if self.controls.selects or not len(wanted) else [wanted]:
            basis = np.hstack([*self.controls.basis(np.flatnonzero(coef[:, some].any(axis=1)))])
            moments[..., some] = innovation_moments(basis, errors[:, some])
        return moments

    def _loadings(self) -> FloatArray | None:
        """Return the factors on the penalty with which each column selects its controls.

        A missed control biases a nonzero coefficient, so the penalty is low. But a control picked
        by chance biases a column that errors move, so there it is high, except for the own lags of
        a driven response: one with several other controls, or with one that no error moves.
        """
        controls = self.controls
        if not controls.selects:
            return None
        volatility = controls.co_volatility(controls.regression.features)
        variances = np.maximum(volatility - 2 * controls.correlations**2, 1)
        # Bartlett's variance of the correlation of two independent AR(1) series.
        both = np.maximum(np.outer(controls.persistence, controls.persistence), 0.0)
        is_moved, others = self.feedback.any(axis=1), (self.outcomes.coef != 0) & ~self.own
        is_driven = (others.sum(axis=0) > 1) | others[~is_moved].any(axis=0)
        is_high = is_moved & ~(self.own @ is_driven)
        factors = np.where(is_high, np.sqrt((1 + both) / (1 - both)), tuning.NODEWISE_PENALTY)
        return np.sqrt(variances) * factors

    def _estimate(self, columns: list[Partialled]) -> FloatArray:
        regression, residuals = self.controls.regression, self.outcomes.residuals
        tested = np.concatenate([column.tested for column in columns])
        weights = np.zeros((regression.n_features, len(columns)))
        for place, column in enumerate(columns):
            weights[column.columns, place] = column.weights[:, 0]
        basis = regression.features @ weights
        squares = column_dots(basis, basis)
        is_identified = squares > EXACT * self.n_obs * regression.gram.diagonal()[tested]
        units = (is_identified * reciprocal(np.sqrt(squares)))[:, None]
        basis *= units.T

        transforms = self.bands.transform(basis)
        bias = self._feedback_bias(transforms, tested, [column.columns for column in columns])
        leverages = [column.leverage for column in columns]
        variances, degrees = self._variances(basis, transforms, leverages)
        if self.controls.selects:
            # What one control picked by chance adds to the bias.
            shares = self.controls.threshold**2 * self.controls.persistence[tested, None]
            chance = shares * (basis[1:].T @ residuals[:-1])
            variances += bias**2 + chance**2
            bias -= tuning.CHANCE_CONTROLS * chance
            whole = regression.features[:, tested] * units.T
            units = units / self._attenuation(basis, whole, tested)
        else:
            variances += (tuning.BIAS_ERROR * bias) ** 2
        coef = self.outcomes.coef[tested] + units * (basis.T @ residuals - bias)
        std_error = np.where(units > 0, units * np.sqrt(variances), np.inf)
        return np.array([coef, std_error, degrees])

    def _attenuation(self, basis: FloatArray, whole: FloatArray, tested: IntArray) -> FloatArray:
        """Return the share of an omitted column's effect that each response's controls leave."""
        shares = np.ones((len(tested), self.outcomes.coef.shape[1]))
        for share, coef in zip(shares.T, self.outcomes.coef.T, strict=True):
            for part in self.controls.basis(np.flatnonzero(coef)):
                share -= (coef[tested] == 0) * column_dots(part.T @ basis, part.T @ whole)
        return np.clip(shares, 1 / self.n_obs, 1.0)

    def _variances(
        self, basis: FloatArray, transforms: np.ndarray, leverages: list[FloatArray]
    ) -> tuple[FloatArray, FloatArray]:
        """Return the variances of basis'errors, and their degrees of freedom (Satterthwaite's).

        The larger of the HC3 and the classical variance is raised by the factor that the errors'
        spectrum implies: that of the residuals or, if larger, that of the ARMA models, up to what
        the fit can have hidden. Batch means replace the result where they show it to be too small.
        """
        power = self.bands.power(transforms).T
        inflation = power @ self.spectra
        counts = self.bands.widths * (2 * self.n_obs / self.bands.size)
        degrees = inflation**2 * reciprocal(power**2 / counts @ self.spectra**2)
        gains = power @ self.models
        mean, square = gains @ self.moments[0], gains**2 @ self.moments[1]
        modelled = np.minimum(mean, power @ self.ceilings)
        spread = square * reciprocal(mean**2) - 1 + 2 / self.degrees
        degrees = np.where(modelled > inflation, 2 * reciprocal(spread), degrees)
        shares = basis.T**2 / np.maximum(1 - np.array(leverages), EXACT)
        variances = np.maximum(shares @ self.squares, np.outer(shares.sum(axis=1), self.variances))
        variances *= np.maximum(np.maximum(inflation, modelled), 1.0)

        n_batches = math.isqrt(self.n_obs)
        pairs = (np.array_split(table, n_batches) for table in (basis, self.outcomes.residuals))
        batched = sum((left.T @ right) ** 2 for left, right in zip(*pairs, strict=True))
        is_larger = batched > variances * special.chdtri(n_batches, BATCH_LEVEL) / n_batches
        degrees = np.where(is_larger, n_batches - 1, np.clip(degrees, 2.0, self.degrees.max()))
        return np.where(is_larger, batched, variances), np.maximum(degrees, 1.0)

    def _feedback_bias(
        self, transforms: np.ndarray, tested: IntArray, fitted: list[IntArray]
    ) -> FloatArray:
        """Estimate the mean of basis'errors, which is not 0 if errors move later predictors.

        It is −Σ_k τ_k·Σ_t q_(t+k)·e_t, where τ_k is the mean of the hat matrix's k-th subdiagonal
        (Mikusheva and Sølvsten). The fit has taken a share of both factors, which is put back.
        A column that the error moves stays moved for as long as it persists, which is longer than q
        does, so the share left of q is then the geometric mean of q's and the whole column's.
        """
        size, n_obs = self.bands.size, self.n_obs
        hats = np.column_stack([self._hat_spectrum(columns) for columns in fitted])
        subdiagonals = fft.irfft(hats, size, axis=0)[:n_obs]
        subdiagonals[0] = 0.0
        leads = transforms * fft.rfft(subdiagonals, size, axis=0).conj()
        leads = fft.irfft(leads, size, axis=0)[:n_obs] * math.sqrt(size / 2)
        taken = np.minimum(column_dots(np.abs(transforms) ** 2, hats), tuning.MAX_LEVERAGE)
        whole = self.controls.regression.features[:, tested] * self.controls.scales[tested]
        left = 1 - column_dots(np.abs(self.bands.transform(whole)) ** 2, hats) / n_obs
        slower = np.sqrt((1 - taken) / np.maximum(left, 1 / n_obs))
        bias = -(leads / (1 - taken) ** 2).T @ self.outcomes.residuals
        return np.where(self.feedback[tested], slower[:, None] * bias, bias)

    def _hat_spectrum(self, columns: IntArray) -> FloatArray:
        """Return the share of each frequency that these columns and the intercept fit."""
        if (key := columns.tobytes()) not in self._hats:
            parts = [np.full((self.n_obs, 1), self.n_obs**-0.5)]
            total = sum(
                (np.abs(self.bands.transform(part)) ** 2).sum(axis=1)
                for part in itertools.chain(parts, self.controls.basis(columns))
            )
            self._hats = {key: total * self.bands.size / 2 / self.n_obs}
        return self._hats[key]
