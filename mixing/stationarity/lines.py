"""Test for lines in the periodogram: frequencies that stand far above their neighbours."""

import functools
from collections.abc import Sequence

import numpy as np
from scipy import fft
from scipy.special import gammaincc

from mixing.series import FloatArray, IntArray
from mixing.stationarity import tuning

OVERSAMPLING = 4  # A line between Fourier frequencies then loses at most 5% of its height.
N_NEIGHBOURS = 24  # Cosines either side of a slow line, against which it is measured.
SLOPES = np.linspace(0, 2, 9)  # Of the log amplitude; noise has 0, and a random walk 1.


class Lines:
    """Minus the log p-value of the F-test of each frequency against its neighbours."""

    def __init__(self, noise: FloatArray) -> None:
        self.n_obs = len(noise)
        self._size = 2 * fft.next_fast_len(OVERSAMPLING * len(noise) // 2, real=True)
        power = np.abs(fft.rfft(noise, self._size)) ** 2
        power += 1e-9 * power.mean() + 1e-300  # An exact cycle has no neighbours but rounding.
        widest = int(max(tuning.NEIGHBOUR_FACTOR * np.sqrt(len(noise)), tuning.LEAST_NEIGHBOURS))
        # The sums of every fourth value of the spectrum, which is mirrored at its top.
        mirrored = np.concatenate([power, power[-2::-1], np.zeros(OVERSAMPLING * (widest + 2))])
        rows = len(mirrored) // OVERSAMPLING
        sums = mirrored[: rows * OVERSAMPLING].reshape(rows, -1).cumsum(axis=0).ravel()
        sums = np.concatenate([np.zeros(OVERSAMPLING), sums])
        # The adjacent frequencies share the line's own power, so the neighbours start two away.
        at = np.arange(3 * OVERSAMPLING, len(power))
        width = OVERSAMPLING * np.minimum(at // OVERSAMPLING - 1, widest)
        below = sums[at - OVERSAMPLING] - sums[at - width]
        above = sums[at + width + OVERSAMPLING] - sums[at + 2 * OVERSAMPLING]
        self._logs = np.zeros(len(power))
        self._logs[at] = 2 * (width / OVERSAMPLING - 1) * np.log1p(power[at] / (below + above))
        self._logs[-OVERSAMPLING // 2 :] /= 2  # At period 2 there is a cosine but no sine.

    def strongest(self) -> tuple[float, float]:
        """The frequency of the strongest line, and its p-value allowing for the search."""
        top = int(self._logs.argmax())
        # Between Fourier frequencies a search has about two more chances for each one.
        return top / self._size, 1.5 * self.n_obs * float(np.exp(-self._logs[top]))

    def fundamental_p_values(self, periods: Sequence[int]) -> FloatArray:
        """For one line at each period."""
        return np.exp(-self._at(1 / np.array(periods)))

    def harmonic_p_values(self, periods: Sequence[int]) -> FloatArray:
        """For all the harmonics of each period together, by Fisher's combination."""
        frequencies, counts = _harmonics(tuple(periods))
        return gammaincc(counts, np.add.reduceat(self._at(frequencies), counts.cumsum() - counts))

    def _at(self, frequencies: FloatArray) -> FloatArray:
        return self._logs[np.rint(frequencies * self._size).astype(np.intp)]


@functools.lru_cache(maxsize=64)
def _harmonics(periods: tuple[int, ...]) -> tuple[FloatArray, IntArray]:
    frequencies = [np.arange(1, period // 2 + 1) / period for period in periods]
    return np.concatenate(frequencies), np.array(periods) // 2


def waves(ticks: IntArray, frequency: float) -> FloatArray:
    """A cosine and a sine, as two columns."""
    angles = 2 * np.pi * frequency * ticks
    return np.column_stack([np.cos(angles), np.sin(angles)])


def slow_line(values: FloatArray, ticks: IntArray, period: int) -> tuple[float, float]:
    """The p-value of a wave that turns only a few times, and its share of the variance.

    It has few neighbours below it, so the slope of the spectrum matters. The fits with and without
    the wave each take a straight line and the slope that suits them best.
    """
    centre = round(2 * len(values) / period)
    cosines = np.arange(max(1, centre - N_NEIGHBOURS), min(centre + N_NEIGHBOURS, len(values)))
    columns = np.column_stack([ticks, waves(ticks, 1 / period), values])
    band = fft.dct(columns, norm="ortho", axis=0)[cosines]
    logs = np.log(cosines) - np.log(cosines).mean()
    weighted = band * np.exp(np.outer(SLOPES, logs))[..., None]
    parts = np.asarray(np.linalg.qr(weighted, "r"))[:, 1:, 3] ** 2
    left = parts[:, 2].min() / parts.sum(axis=1).min() if parts.all() else 1.0
    share = parts[0, :2].sum() / len(values) / values.var()
    dof = (len(cosines) - 4) * max(1 - tuning.SLOPE_COSINES / centre, 0.0)
    return float(left ** (dof / 2)), float(share)
