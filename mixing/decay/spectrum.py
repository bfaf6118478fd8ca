"""Find the slowest dependence in a series from the low end of its spectrum.

Dependence that is faint at every lag but lasts for many, as in volatility clustering or long
memory, adds up at low frequencies. In nested bands of them, Whittle's likelihood compares a flat
spectrum with those of geometric and of polynomial decay, each over a floor of white noise.
"""

import functools
from dataclasses import dataclass

import numpy as np
from scipy import fft

from mixing.decay import tuning
from mixing.decay.curve import Interval, interval_from_misfit, misfit_limit
from mixing.series import FloatArray, IntArray

BINS_PER_BAND, BAND_RATIO = 6, 4.0  # Each band is the lowest quarter of the one before.
MIN_BAND = 12  # The fewest frequencies in a band.
FLOORS = 10 ** np.arange(-7, 0.9, 0.2)  # The white noise, relative to the spectrum's peak.
MEMORIES = np.arange(0.05, 0.8, 0.025)  # The d of a spectrum like ω^(−2d).


@dataclass(frozen=True)
class SlowPart:
    """The slowest component that stands out.

    Attributes
    ----------
    rate : Interval
        Its rate, if it decays geometrically.
    memory : Interval or None
        Its d, if long memory fits better; correlations then fall like ℓ^(2d − 1).
    """

    rate: Interval
    memory: Interval | None


def slow_part(scores: FloatArray) -> SlowPart | None:
    """Return the slowest component of a series with variance 1, or None if its spectrum is flat."""
    bands = _bands(len(scores))
    power = np.abs(fft.rfft(scores)[1:]) ** 2 / len(scores) + 1e-9
    means = np.add.reduceat(power, bands.starts) / np.diff(bands.starts, append=len(power))
    geometric = bands.geometric.deviance(means)
    has_peak = bands.flat.deviance(means)[0] - geometric.min(axis=0) > tuning.NOT_FLAT
    if not has_peak.any():
        return None
    lowest = int(np.flatnonzero(has_peak)[-1])
    # One band wider sees the floor as well as the peak, unless the spectrum rises again there.
    fitted = lowest - 1 if lowest and has_peak[lowest - 1] else lowest
    rate = interval_from_misfit(bands.rates, geometric[:, fitted])

    polynomial = bands.polynomial.deviance(means)
    gain = geometric.min(axis=0) - polynomial.min(axis=0)
    best = int(gain[: lowest + 1].argmax())
    memory = None
    if gain[best] > tuning.LONG_MEMORY and gain[best:].min() > -misfit_limit():
        memory = interval_from_misfit(MEMORIES, polynomial[:, best])
    return SlowPart(rate, memory)


class _Family:
    """Spectral shapes on a grid (parameter, floor, bin), each free up to a factor."""

    def __init__(self, shapes: FloatArray, weights: FloatArray) -> None:
        self._totals, self._n_floors = weights.sum(axis=0), shapes.shape[1]
        self._shares = (weights / self._totals).T
        self._inverses = np.ascontiguousarray(1 / shapes.reshape(-1, len(weights)).T)
        self._geometric_means = np.exp(-self._shares @ np.log(self._inverses))

    def deviance(self, means: FloatArray) -> FloatArray:
        """Twice the negative log-likelihood of each parameter in each band, at the best floor."""
        scales = (means * self._shares) @ self._inverses * self._geometric_means
        best = scales.reshape(len(scales), -1, self._n_floors).min(axis=2)
        return 2 * self._totals * np.log(best.T)


@dataclass(frozen=True, eq=False)
class _Bands:
    starts: IntArray
    rates: FloatArray
    flat: _Family
    geometric: _Family
    polynomial: _Family


@functools.lru_cache(maxsize=4)
def _bands(n_obs: int) -> _Bands:
    """Bins of frequencies that widen geometrically, and each family's shapes on them."""
    top = n_obs // 2
    n_steps = int(BINS_PER_BAND * np.log(top) / np.log(BAND_RATIO)) + 1
    tops = np.rint(top / BAND_RATIO ** (np.arange(n_steps) / BINS_PER_BAND)).astype(np.intp)
    edges = np.union1d(tops, [0])
    limits = tops[::BINS_PER_BAND]
    inside = edges[1:, None] <= limits[limits >= min(MIN_BAND, top)]
    weights = np.minimum(np.diff(edges), tuning.MAX_BIN_WEIGHT)[:, None] * inside.astype(float)
    gains = (2 * np.sin(np.pi * np.sqrt((edges[:-1] + 1.0) * edges[1:]) / n_obs)) ** 2
    rates = np.exp(np.arange(np.log(1 / n_obs), np.log(4), 0.15))
    corners = (2 * np.sinh(rates[:, None] / 2)) ** 2
    peaks = corners / (corners + gains), (gains / gains[0]) ** -MEMORIES[:, None]
    geometric, polynomial = (_Family(peak[:, None] + FLOORS[:, None], weights) for peak in peaks)
    flat = _Family(np.ones((1, 1, len(gains))), weights)
    return _Bands(edges[:-1], rates, flat, geometric, polynomial)
