"""Find a fixed season, and tell it from the drifting cycle of a seasonal autoregression.

Both put lines in the periodogram. In an autoregression, what is left about each season's mean is
still correlated a period later. Filtering that correlation out removes the lines, while those of
a fixed season survive.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from mixing.series import FloatArray, IntArray, autocovariance, seasonal_means, standardised
from mixing.series.seasons import LONGEST_PLAIN_PERIOD
from mixing.stationarity import tuning
from mixing.stationarity.lines import Lines, slow_line, waves

MIN_CYCLES = 4  # With fewer, a season of unknown length cannot be told from a wandering level.
MIN_KNOWN_CYCLES = 1.4  # One and a half, less what differences and missing values take.
COMMON_PERIODS = (4, 7, 12, 24, 52, 365)  # A line at one of these needs less evidence.
MAX_HARMONIC = 24  # The strongest line may be this high a harmonic of the season.
MIN_SHARE = 0.04  # Less of the variance than this is a calendar effect, not a season.
PLAUSIBLE = 0.05  # A search with a larger p-value offers no period.
MAX_PERSISTENCE = 0.9  # A cycle more correlated than this from turn to turn counts as fixed.
MAX_ROWS = 2**16  # A season above MIN_SHARE is unmistakable long before this.


@dataclass(frozen=True)
class Season:
    """The likeliest period, in rows, and the p-value of there being no fixed season.

    ``cycle_p_value`` is that of there being no cycle at all, whether fixed or drifting.
    ``persistence`` is the correlation ``lag`` rows apart that a fixed season does not explain.
    """

    period: int | None = None
    p_value: float = 1.0
    cycle_p_value: float = 1.0
    persistence: float = 0.0
    lag: int = 1

    def removed_from(self, values: FloatArray, ticks: IntArray) -> FloatArray:
        """Take a fixed season out, so that it does not pass for a movement in level."""
        if not (self.period and self.p_value < PLAUSIBLE**2):
            return values
        values = standardised(values)
        rest = values - seasonal_means(values, ticks, self.period)[ticks % self.period]
        return rest.round(9)  # An exact season leaves nothing, rather than its rounding errors.

    def filtered(self, centred: FloatArray) -> FloatArray:
        """Likewise for a drifting cycle. Rank or clip first, since this breaks ties unevenly."""
        first = centred[: self.lag] * np.sqrt(1 - self.persistence**2)
        return np.r_[first, centred[self.lag :] - self.persistence * centred[: -self.lag]]


def find_season(
    values: FloatArray, stretches: IntArray, ticks: IntArray, known: Sequence[int] = ()
) -> Season:
    """Examine a series with variance 1; the ``known`` periods are preferred, the first the most."""
    found = _search(values[stretches == np.bincount(stretches).argmax()][-MAX_ROWS:], known)
    for period in known:
        if period == found.period and found.p_value < PLAUSIBLE**2:
            break
        is_slow = period > min(LONGEST_PLAIN_PERIOD, len(values) / MIN_CYCLES)
        if is_slow and period <= len(values) / MIN_KNOWN_CYCLES:
            p_value, share = slow_line(values, ticks, period)
            if share >= MIN_SHARE and p_value < max(found.p_value * PLAUSIBLE, PLAUSIBLE**2):
                p_value = min(p_value, found.p_value)
                return Season(period, p_value, p_value)
    return found


def shows_season(
    values: FloatArray, stretches: IntArray, ticks: IntArray, period: int, *, is_given: bool
) -> bool:
    """Whether a season that is given, or is the calendar's, shows in one series taken alone."""
    found = find_season(standardised(values), stretches - stretches[0], ticks, [period])
    return found.period == period and found.p_value < (PLAUSIBLE if is_given else PLAUSIBLE / 5)


def _search(values: FloatArray, known: Sequence[int]) -> Season:
    """Search one stretch, since the phase after a gap is unknown."""
    if len(values) < 4 * MIN_CYCLES or not (noise := _innovations(values)).any():
        return Season()
    known = [period for period in known if period * MIN_CYCLES <= len(values)]
    lines = Lines(noise)
    cycle_p_value, candidates = _periods(lines, known)
    # The search can land on a harmonic of an autoregression's lag, but its correlations cannot.
    n_lags = len(values) // MIN_CYCLES
    covariances = autocovariance(noise, n_lags)
    peak = 2 + int(covariances[2:].argmax())
    if not candidates:
        stands_out = covariances[peak] > 2 * covariances[peak - 1]  # A step lifts every lag.
        return Season(persistence=_persistence(noise, peak, n_lags) * stands_out, lag=peak)
    frequency = _refined(noise, lines.strongest()[0])
    wave = waves(np.arange(len(noise)), frequency)
    line = wave @ np.linalg.lstsq(wave, noise, rcond=1e-6)[0]
    line_share, own = 0.0, 0
    if lines.strongest()[1] < PLAUSIBLE:
        line_share, own = line @ line / (noise @ noise), _period_of(frequency, len(noise), known)
        multiples = (round(k / frequency) for k in range(2, MAX_HARMONIC + 1))
        candidates |= {own, *(each for each in multiples if each * MIN_CYCLES <= len(values))}
    period = _best_period(noise, sorted(candidates - {0}), known)
    if (share := _seasonal_share(noise, period)) < tuning.LINE_SHARE * line_share:
        period = own  # A long period costs BIC a mean for each season, though one line would do.
    if max(share, line_share) < MIN_SHARE:
        return Season()
    persistence, lag = max(
        (_persistence(noise - line, lag, n_tried), lag)
        for lag, n_tried in [(period, 1), (peak, n_lags)]
    )
    p_value = cycle_p_value
    if persistence:
        p_value = max(p_value, _periods(Lines(noise[lag:] - persistence * noise[:-lag]), known)[0])
    return Season(period, p_value, cycle_p_value, persistence, lag)


def _innovations(values: FloatArray) -> FloatArray:
    """Remove positive first-order correlation, so that slow movement does not leak upward."""
    centred = values - values.mean()
    slope = max(centred[1:] @ centred[:-1], 0.0) / (centred @ centred or 1.0)
    noise = centred[1:] - slope * centred[:-1]
    # One huge value would flood every frequency, and two would make a comb.
    ordered, n_clipped = np.sort(noise), 2 + int(len(noise) / tuning.CLIPPED_ROWS)
    low, high = ordered[n_clipped], ordered[-1 - n_clipped]
    if high - low < 1e-300:
        return np.zeros(len(noise))
    noise = noise.clip(low, high) / (high - low)
    return noise - noise.mean()


def _periods(lines: Lines, known: Sequence[int]) -> tuple[float, set[int]]:
    """The p-value of all the searches together, and the periods that they point to."""
    longest = (lines.n_obs + 1) // MIN_CYCLES
    common = [period for period in (*COMMON_PERIODS, *known) if period <= longest]
    every = range(2, min(LONGEST_PLAIN_PERIOD, longest) + 1)
    groups = [(common, lines.fundamental_p_values), (every, lines.harmonic_p_values)]
    searches = [(lines.strongest()[1], 0)]
    for periods, test in [*groups, (known, lines.harmonic_p_values)]:
        if periods:
            p_values = test(periods)
            best = int(p_values.argmin())
            searches.append((len(periods) * float(p_values[best]), periods[best]))
    p_value = min(1.0, len(searches) * min(searches)[0])
    return p_value, {period for p_value, period in searches if p_value < PLAUSIBLE}


def _refined(noise: FloatArray, frequency: float) -> float:
    """The top of the parabola through the periodogram at and beside a line."""
    step, rows = 1 / (8 * len(noise)), np.arange(len(noise))
    low, middle, high = (
        np.linalg.norm(noise @ waves(rows, frequency + move)) for move in (-step, 0, step)
    )
    move = (high - low) / (2 * max(2 * middle - low - high, 1e-300))
    return float(np.clip(frequency + step * np.clip(move, -2, 2), 8 * step, 0.5))


def _period_of(frequency: float, n_obs: int, known: Sequence[int]) -> int:
    """The nearest whole period, or a usual one that stays within 1/8 of a turn over the path."""
    near = (each for each in (*known, *COMMON_PERIODS) if abs(frequency - 1 / each) < 1 / 8 / n_obs)
    return next(near, round(1 / frequency))


def _best_period(noise: FloatArray, candidates: list[int], known: Sequence[int]) -> int:
    """The best by BIC, unless a known period explains at least half as much."""
    shares = {period: _seasonal_share(noise, period) for period in [*candidates, *known]}

    def criterion(period: int) -> float:
        gain = -len(noise) * np.log(max(1 - shares[period], 1e-3))
        return gain - period * np.log(len(noise))

    best = max(candidates, key=criterion)
    return next((period for period in known if shares[period] > shares[best] / 2), best)


def _about_means(noise: FloatArray, period: int) -> FloatArray:
    seasons = np.arange(len(noise)) % period
    return noise - (np.bincount(seasons, noise) / np.bincount(seasons))[seasons]


def _seasonal_share(noise: FloatArray, period: int) -> float:
    """The share of the variance that a mean for each season explains, beyond chance."""
    rest = _about_means(noise, period)
    return float(1 - rest @ rest / (noise @ noise) * len(noise) / max(len(noise) - period, 1))


def _persistence(noise: FloatArray, lag: int, n_tried: int) -> float:
    """An upper limit on the correlation about each season's mean; 0 if none is shown."""
    rest, n_pairs = _about_means(noise, lag), len(noise) - lag
    if n_pairs < 2 * lag or rest.var() < 1e-9:
        return 0.0
    found = rest[lag:] @ rest[:-lag] / n_pairs / rest.var()
    found += (1 + 3 * max(found, 0.0)) * lag / len(noise)  # Kendall's correction of the bias.
    error = 1 / np.sqrt(n_pairs)
    is_shown = found > -ndtri(PLAUSIBLE / 2 / n_tried) * error
    return float(min(found + error, MAX_PERSISTENCE)) if is_shown else 0.0
