"""Draw a cautious curve over the estimates of β, for the bounds to use."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mixing.decay import tuning
from mixing.decay.curve import misfit_limit
from mixing.estimation.beta import BetaEstimate
from mixing.models import GeometricMixing, PolynomialMixing
from mixing.series import Basis, FloatArray


@dataclass(frozen=True)
class Majorant:
    """The lowest curves of a given decay that cover an estimate and its errors."""

    estimate: BetaEstimate

    def geometric(self, rate: float) -> GeometricMixing:
        """The curve for a rate's lower confidence limit, slowed by what the limit cannot see."""
        lags, heights = self._heights
        # No faster than the slowest function at lag 1, which in a Markov chain sets the last rate
        # even if it adds little to β at first. Nor than a chain whose correlation, about π·β, is
        # just too small to be seen.
        unseen = min(np.pi * 2 * misfit_limit() ** 0.5 * self.estimate.profile.error[0], 0.7)
        slowest = -tuning.RATE_MARGIN * np.log(max(self._correlation, unseen))
        share = min((self.estimate.n_obs / tuning.LONG_PATH) ** tuning.LENGTH_POWER, 1)
        # A late, isolated dependence must not lift the early lags far past 1.
        rate = min(
            share * min(self.tail_margin * rate, slowest), ((3 - np.log(heights)) / lags).min()
        )
        prefactor = (heights * np.exp(rate * lags)).max()
        return GeometricMixing(rate, 1.0, prefactor, basis=Basis.ESTIMATED)

    def polynomial(self, exponent: float) -> PolynomialMixing:
        """The curve that falls as this power of the lag."""
        lags, heights = self._heights
        return PolynomialMixing(exponent, (heights * lags**exponent).max(), basis=Basis.ESTIMATED)

    @property
    def tail_margin(self) -> float:
        """The share of the observed rate that can be relied on past the observed range.

        Dependence that lives in a tail outlasts its early decay, in runs too rare for a path to
        show. So the share is the normal law's kurtosis over that of the slowest function.
        """
        return min(max(3 / self._kurtosis, 1 / tuning.MAX_SLOWDOWN), 1.0)

    @cached_property
    def _correlation(self) -> float:
        """That of the slowest function of a value, at lag 1; one path cannot show it nearer 1."""
        largest = np.abs(np.linalg.eigvals(self.estimate.profile.operator)).max()
        return float(min(largest, 1 - 1 / self.estimate.n_obs))

    @cached_property
    def _kurtosis(self) -> float:
        """That of the function of a value that is most correlated with itself at lag 1."""
        cells, operator = self.estimate.profile.cells, self.estimate.profile.operator
        values, vectors = np.linalg.eigh(operator + operator.T)
        return float(cells.weights @ (cells.scores @ vectors[:, np.abs(values).argmax()]) ** 4)

    @cached_property
    def _heights(self) -> tuple[FloatArray, FloatArray]:
        """Upper limits up to the last lag that shows dependence, and every positive lower bound."""
        estimate, profile = self.estimate, self.estimate.profile
        # β scales with the variance of that function, which a rare state leaves uncertain.
        memory = (1 + self._correlation) / (1 - self._correlation)
        relative_error = np.sqrt(max(self._kurtosis - 1, 0.0) * memory / estimate.n_obs)
        errors = profile.error + relative_error * profile.beta
        count = int(np.flatnonzero(profile.detected).max(initial=0)) + 1
        upper = (profile.beta + misfit_limit() ** 0.5 * errors)[:count]
        shown = estimate.lower > 0
        lags = np.concatenate([profile.lags[:count], estimate.lags[shown]]).astype(float)
        return lags, np.minimum(np.concatenate([upper, estimate.lower[shown]]), 1.0)
