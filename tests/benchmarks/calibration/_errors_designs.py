"""Regressions whose best linear predictor is known, for measuring the bounds from the data.

No part of the methods was changed in response to a design marked †.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_toeplitz
from scipy.signal import fftconvolve, lfilter

from lasso import VAR, Regression, sparse_var

BURN_IN = 300


@dataclass(frozen=True)
class Design:
    """``draw(rng)`` gives a `Regression`."""

    name: str
    n_obs: int
    coef: np.ndarray
    draw: Callable

    @property
    def sparsity(self):
        return max(1, int(np.count_nonzero(self.coef, axis=0).max()))

    @property
    def label(self):
        return f"{self.name} ({self.n_obs}, {self.coef.shape[0]}, {self.coef.shape[1]})"


def autoregress(shocks, persistence):
    """An AR(1) with the variance of its shocks, in each column."""
    return lfilter([np.sqrt(1 - persistence**2)], [1, -persistence], shocks, axis=0)


def normal(rng, size):
    return rng.standard_normal(size)


def student(degrees):
    return lambda rng, size: rng.standard_t(degrees, size)


def weibull(exponent):
    return lambda rng, size: rng.weibull(exponent, size) * rng.choice([-1, 1], size)


def lognormal(rng, size):
    return rng.lognormal(sigma=0.8, size=size) - np.exp(0.32)


def skewed(rng, size):
    return rng.exponential(size=size) - 1


def volatile(rng, size):
    """One stochastic volatility, whose logarithm has standard deviation 0.5, for all series."""
    log_volatility = autoregress(normal(rng, (BURN_IN + size[0], 1)), 0.9)[BURN_IN:] / 2
    return np.exp(log_volatility) * normal(rng, size)


def garch(rng, size):
    shocks, variance = normal(rng, (BURN_IN + size[0], size[1])), np.ones(size[1])
    for row in shocks:
        row *= np.sqrt(variance)
        variance = 0.05 + 0.15 * row**2 + 0.8 * variance
    return shocks[BURN_IN:]


def broken(rng, size):
    """The standard deviation triples for the last 70 rows."""
    return normal(rng, size) * np.where(np.arange(size[0]) < size[0] - 70, 1, 3)[:, None]


def factor(rng, size):
    return normal(rng, size) + normal(rng, (size[0], 1))


def own_lags(n_series, *weights):
    """Separate autoregressions, with ``weights`` from lag 1 on."""
    return VAR(np.vstack([np.eye(n_series) * weight for weight in reversed(weights)]))


def banded(n_series):
    """Each series follows itself and its two neighbours."""
    return VAR(0.4 * np.eye(n_series) + 0.2 * (np.eye(n_series, k=1) + np.eye(n_series, k=-1)))


def sparse(n_series, sparsity=3, **options):
    return sparse_var(n_series, sparsity, rng=n_series, **options)


def var(name, n_obs, process, noise=normal, *, n_lags=1, n_seen=None, n_targets=None):
    """Fit ``n_lags`` lags of the first ``n_seen`` series to the first ``n_targets``."""
    seen = range(n_seen or process.n_series)
    targets = seen[:n_targets]

    def draw(rng):
        shocks = noise(rng, (process.burn_in + n_obs + n_lags, process.n_series))
        return Regression.lagged(process.drive(shocks)[:, seen], n_lags, targets=targets)

    coef = process.best_predictor(n_lags, series=seen, targets=targets).coef
    return Design(name, n_obs, coef, draw)


def regression(name, n_obs, shape, errors, *, persistence=0.0, noise=normal):
    """Autoregressive predictors, of which three matter, and ``errors(rng, X)`` added."""
    coef = 0.5 * (np.random.default_rng(0).random(shape).argsort(axis=0) < 3)

    def draw(rng):
        X = autoregress(noise(rng, (BURN_IN + n_obs, shape[0])), persistence)
        return Regression.of(X[BURN_IN:], (X @ coef + errors(rng, X, shape[1]))[BURN_IN:])

    return Design(name, n_obs, coef, draw)


def persistent(name, n_obs, shape, persistence, noise=normal):
    """Predictors and errors are both autoregressive, so their products are too."""

    def errors(rng, X, n_targets):
        return autoregress(noise(rng, (len(X), n_targets)), persistence)

    return regression(name, n_obs, shape, errors, persistence=abs(persistence), noise=noise)


def drifting(rng, X, n_targets):
    """A coefficient wanders: X and the errors are white, but their product is not."""
    size = (len(X), n_targets)
    return X[:, :1] * autoregress(normal(rng, size), 0.8) + normal(rng, size)


def proportional(rng, X, n_targets):
    """The errors' standard deviation is the size of the first predictor."""
    return X[:, :1] * normal(rng, (len(X), n_targets))


def moving_average(rng, X, n_targets):
    """Each error is the mean of four shocks, as when forecasts overlap."""
    return lfilter(np.full(4, 0.25), [1], normal(rng, (len(X), n_targets)), axis=0)


def ordinary():
    """Stationary, with short memory and four moments."""
    return [
        var("sparse VAR", 200, sparse(50)),
        var("sparse VAR", 1000, sparse(20)),
        var("sparse VAR", 200, sparse(7)),
        var("sparse VAR", 50, sparse(5, 2)),
        var("sparse VAR", 200, sparse(160), n_targets=10),
        var("sparse VAR", 200, sparse(30), n_targets=1),
        var("t5 noise", 200, sparse(20), student(5)),
        var("stochastic volatility", 200, sparse(40), volatile),
        var("stochastic volatility", 200, sparse(7), volatile, n_targets=1),
        var("common factor", 200, own_lags(20, 0.4), factor),
        var("own lag 0.5", 200, own_lags(50, 0.5)),
        var("own lag 0.9", 200, own_lags(20, 0.9)),
        var("own lag 0.5", 100, own_lags(1, 0.5)),
        var("own lag 0.95", 200, own_lags(1, 0.95)),
        var("one lag of two", 400, own_lags(20, 0.2, 0.6)),
        persistent("persistent scores 0.8", 200, (20, 20), 0.8),
        persistent("persistent scores 0.9", 1000, (20, 20), 0.9),
        persistent("persistent scores 0.8", 200, (5, 1), 0.8),
        var("Weibull 0.7 noise", 200, sparse(25), weibull(0.7)),
        var("GARCH", 300, sparse(20), garch),
        var("GARCH", 300, own_lags(1, 0.3), garch, n_lags=2),
        var("variance break", 240, sparse(24), broken),
        var("dense truth", 200, sparse(20, 20)),
        var("omitted series", 300, sparse(30, 4, radius=0.9), n_seen=15),
        var("own lag 0.97", 500, own_lags(10, 0.97)),
        var("sparse VAR", 30, sparse(3, 1)),
        persistent("alternating scores", 200, (10, 10), -0.7),
        regression("drifting coefficient", 400, (8, 4), drifting),
        regression("proportional noise", 100, (4, 1), proportional),
        var("stochastic volatility", 400, own_lags(20, 0.6), volatile),
        regression("drifting coefficient", 250, (3, 1), drifting),
        var("Weibull 0.5 noise", 160, sparse(22, 2), weibull(0.5)),
        var(
            "GARCH with a factor",
            400,
            sparse(12),
            lambda rng, size: garch(rng, size) + garch(rng, (size[0], 1)),
        ),
        var("sparse VAR", 200, sparse(250, 2), n_targets=20),
        var("own lag 0.5", 200, own_lags(250, 0.5), n_targets=10),
        var("t5 noise", 100, sparse(150, 1), student(5), n_targets=20),
        var("GARCH", 150, sparse(180, 2, radius=0.7), garch, n_targets=20),
        persistent("persistent scores 0.6", 240, (260, 4), 0.6),
        var("lognormal noise †", 250, sparse(21), lognormal),
        var("variance break †", 320, banded(24), broken),
        var("variance break †", 300, sparse(8, 2), broken, n_targets=2),
        var("banded VAR †", 160, banded(20), student(5)),
        var("one lag of three †", 300, sparse(20, 4, n_lags=3, radius=0.9)),
        var("own lag −0.6 †", 60, own_lags(2, -0.6), skewed, n_lags=2, n_targets=1),
        persistent("persistent scores 0.6, skewed †", 240, (24, 20), 0.6, skewed),
        persistent("persistent scores 0.85 †", 600, (10, 1), 0.85),
        regression("drifting coefficient, t5 †", 500, (2, 2), drifting, noise=student(5)),
        var("Weibull 0.6 noise †", 240, banded(20), weibull(0.6)),
        var("volatile, omitted series †", 200, sparse(14, 3, radius=0.9), volatile, n_seen=6),
        regression("moving-average errors †", 180, (6, 2), moving_average, persistence=0.7),
        var("stochastic volatility †", 160, sparse(170, 2), volatile, n_targets=20),
        persistent("persistent scores 0.4 †", 200, (210, 6), 0.4),
    ]


def too_persistent():
    """A handful of effectively independent rows for each coefficient."""
    return [
        var("own lag 0.98", 200, own_lags(20, 0.98)),
        persistent("persistent scores 0.9", 200, (50, 20), 0.9),
        persistent("persistent scores 0.9", 100, (5, 5), 0.9),
        persistent("persistent scores 0.97", 200, (5, 5), 0.97),
        persistent("persistent scores 0.97", 200, (1, 1), 0.97),
        persistent("persistent scores 0.94", 150, (2, 1), 0.94),
    ]


def burst(n_rows, size, noise=normal, start=None):
    """``n_rows`` consecutive rows, anywhere by default, are ``size`` times as large."""

    def shocks(rng, shape):
        values = noise(rng, shape)
        first = shape[0] - (start or rng.integers(n_rows + 1, 100))
        values[first : first + n_rows] *= size
        return values

    return shocks


def common_shock(*sizes):
    """One shock to all the series in a few consecutive rows, as in the spring of 2020.

    Without ``sizes`` it lasts three rows, and is normal with a standard deviation of 20.
    """

    def shocks(rng, shape):
        values, path = normal(rng, shape), sizes or 20 * normal(rng, 3)
        first = shape[0] - rng.integers(len(path) + 2, 100)
        values[first : first + len(path)] += np.outer(path, np.linspace(0.5, 1.5, shape[1]))
        return values

    return shocks


def wrong_entries(n_obs, n_series, n_rows, size, mark=""):
    """An AR(0.5) with a few rows recorded wrongly, which the next rows do not follow."""

    def draw(rng):
        series = autoregress(normal(rng, (BURN_IN + n_obs + 1, n_series)), 0.5)[BURN_IN:]
        first = rng.integers(n_obs - n_rows)
        series[first : first + n_rows] += size * normal(rng, (n_rows, n_series))
        return Regression.lagged(series, 1)

    return Design(f"{n_rows} wrong rows{mark}", n_obs, 0.5 * np.eye(n_series), draw)


def multivariate_student(degrees):
    """All the series of a row share one heavy-tailed scale."""
    return lambda rng, size: normal(rng, size) / np.sqrt(rng.chisquare(degrees, (size[0], 1)))


def pareto(index):
    return lambda rng, size: rng.pareto(index, size) - 1 / (index - 1)


def gaussian(name, n_obs, covariances, n_lags=1, noise=normal):
    """Independent series, each with one column of ``covariances`` as its autocovariances."""
    length = n_obs + n_lags
    circle = np.vstack([covariances[:length], covariances[length - 2 : 0 : -1]])
    gains = np.sqrt(np.fft.rfft(circle, axis=0).real.clip(0))

    def draw(rng):
        shocks = np.fft.rfft(noise(rng, circle.shape), axis=0)
        return Regression.lagged(np.fft.irfft(gains * shocks, axis=0)[:length], n_lags)

    own = np.array([solve_toeplitz(row[:n_lags], row[1 : n_lags + 1]) for row in covariances.T])
    return Design(name, n_obs, np.vstack([np.diag(lag) for lag in own.T[::-1]]), draw)


def fractional(memories, length=4000, persistence=0.0):
    """The autocorrelations of ARFIMA(1, d, 0) for each d."""
    lags, memories = np.arange(1, length)[:, None], np.asarray(memories, float)
    steps = np.vstack([np.ones_like(memories), (lags - 1 + memories) / (lags - memories)])
    correlations = np.cumprod(steps, axis=0)
    weights = persistence ** np.abs(np.arange(-100, 101))[:, None]
    both_sides = np.vstack([correlations[100:0:-1], correlations])
    filtered = fftconvolve(both_sides, weights, mode="valid", axes=0)
    return filtered / filtered[0]


def long_memory(n_obs, memories, n_lags=1, persistence=0.0, noise=normal, name=None):
    covariances = fractional(memories, n_obs + 200, persistence)
    return gaussian(name or f"long memory {max(memories)}", n_obs, covariances, n_lags, noise)


def noisy_memory(n_obs, memories, signal, mark=""):
    """White noise makes up all but the share ``signal`` of the variance."""
    covariances = fractional(memories, n_obs + 200)
    covariances[1:] *= signal
    return gaussian(f"long memory in noise{mark}", n_obs, covariances)


def cointegrated(n_obs, n_series, n_trends=1, spread=1.0, n_targets=None, mark=""):
    """Random walks seen through noise. The coefficients are the limit of least squares."""
    loadings = np.random.default_rng(0).uniform(0.5, 1.5, (n_series, n_trends))

    def draw(rng):
        trends = normal(rng, (n_obs + 1, n_trends)).cumsum(axis=0)
        levels = trends @ loadings.T + spread * normal(rng, (n_obs + 1, n_series))
        return Regression.lagged(levels, 1, targets=range(n_targets or n_series))

    coef = (loadings @ np.linalg.pinv(loadings))[:, :n_targets]
    return Design(f"levels with {n_trends} trends{mark}", n_obs, coef, draw)


def contaminated(n_obs, n_series, degrees, mark=""):
    """An AR(0.7) seen through Student's noise of the same variance."""

    def draw(rng):
        signal = autoregress(normal(rng, (BURN_IN + n_obs + 1, n_series)), 0.7)[BURN_IN:]
        noise = rng.standard_t(degrees, signal.shape) * np.sqrt(1 - 2 / degrees)
        return Regression.lagged(signal + noise, 1)

    return Design(f"additive t{degrees} outliers{mark}", n_obs, 0.35 * np.eye(n_series), draw)


def bursts():
    return [
        var("burst of 2", 240, own_lags(6, 0.3), burst(2, 20, start=20)),
        var("burst of 3, factor", 240, own_lags(6, 0.3), burst(3, 20, factor)),
        var("burst of 2", 200, own_lags(20, 0.5), burst(2, 10)),
        var("burst of 6", 300, sparse(8), burst(6, 8)),
        var("burst of 2", 150, own_lags(2, 0.3), burst(2, 15), n_lags=2, n_targets=1),
        var("one outlier", 200, own_lags(6, 0.5), burst(1, 30)),
        var("fall and rebound", 240, own_lags(6, 0.3), common_shock(-20, 15, 5)),
        var("common shock", 240, own_lags(6, 0.3), common_shock()),
        var("fall and rebound", 240, own_lags(20, 0.5), common_shock(-20, 15, 5)),
        wrong_entries(240, 6, 1, 20),
        wrong_entries(400, 3, 2, 40, " †"),
        var("fall and rebound †", 160, banded(5), common_shock(-6, -25, 22), n_lags=2),
        var("burst of 2, factor †", 400, sparse(4, 2), burst(2, 50, factor), n_lags=2),
        var("burst of 4", 700, banded(10), burst(4, 25)),
        var("burst of 2 †", 120, own_lags(1, 0.5), burst(2, 20)),
    ]


def long_memories():
    return [
        long_memory(500, [0.4] * 6),
        long_memory(500, [0.3] * 6),
        long_memory(200, [0.2] * 20),
        long_memory(300, [0.4]),
        long_memory(500, [0.4] * 4, n_lags=6),
        long_memory(1000, [0.45, 0, 0, 0, 0]),
        long_memory(400, [0.3] * 8, persistence=0.5, name="long memory 0.3, own lag 0.5"),
        long_memory(100, [0.4] * 6),
        noisy_memory(600, [0.4] * 5, 0.4),
        noisy_memory(1500, [0.35] * 2, 0.6, " †"),
        long_memory(150, [0.35] * 3, n_lags=2, name="long memory 0.35 †"),
        long_memory(2000, [0.1, 0.25, 0.4], noise=student(5), name="mixed memories, t5 †"),
        long_memory(400, [0.48] * 5, name="long memory 0.48 †"),
    ]


def heavy_tails():
    """Without a fourth moment."""
    return [
        var("t2.5 noise", 300, sparse(8), student(2.5)),
        var("multivariate t2.5", 300, own_lags(10, 0.4), multivariate_student(2.5)),
        var("Pareto 2.7 noise", 200, own_lags(6, 0.5), pareto(2.7)),
        contaminated(400, 10, 2.5),
        var("t2.1 noise †", 500, banded(5), student(2.1)),
        var("Pareto 2.2 noise †", 150, own_lags(2, 0.6), pareto(2.2), n_targets=1),
        contaminated(250, 3, 3, " †"),
    ]


def trends():
    return [
        cointegrated(300, 6),
        cointegrated(300, 6, 2, spread=3.0),
        cointegrated(200, 3, n_targets=1),
        cointegrated(500, 4, spread=8.0),
        cointegrated(400, 8, 3, spread=5.0),
        cointegrated(150, 4, 2, spread=2.0, mark=" †"),
        cointegrated(200, 5, 5, spread=0.0, mark=" †"),
    ]
