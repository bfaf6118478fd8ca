"""Series whose expectation is 0. Each takes a generator and a shape (n_obs, n_paths)."""

import numpy as np
from scipy import signal

BURN_IN = 1000


def arma(ar=(), ma=(), noise=np.random.Generator.standard_normal):
    def sample(rng, shape):
        draws = noise(rng, (shape[0] + BURN_IN, shape[1]))
        return signal.lfilter(np.r_[1, ma], np.r_[1, np.negative(ar)], draws, axis=0)[BURN_IN:]

    return sample


def unit_ar1(rho):
    return lambda rng, shape: arma([rho])(rng, shape) * np.sqrt(1 - rho**2)


def exponential(rng, shape):
    return rng.exponential(size=shape) - 1


def lognormal(rho, spread=1.0):
    return lambda rng, shape: np.exp(spread * unit_ar1(rho)(rng, shape)) - np.exp(spread**2 / 2)


def squares(rho):
    return lambda rng, shape: unit_ar1(rho)(rng, shape) ** 2 - 1


def events(rho, level, share):
    return lambda rng, shape: (unit_ar1(rho)(rng, shape) > level) - share


def with_noise(rho, spread):
    return lambda rng, shape: spread * unit_ar1(rho)(rng, shape) + rng.standard_normal(shape)


def two_scales(fast, slow, spread):
    return lambda rng, shape: unit_ar1(fast)(rng, shape) + spread * unit_ar1(slow)(rng, shape)


def metropolis(step):
    """A random-walk Metropolis chain for the exponential law, started from that law."""

    def sample(rng, shape):
        path, limits = step * rng.standard_normal(shape), rng.exponential(size=shape)
        state = rng.exponential(size=shape[1])
        for move, limit in zip(path, limits, strict=True):
            move[:] = state = state + move * ((state + move > 0) & (move < limit))
        return path - 1

    return sample


def long_memory(d):
    def sample(rng, shape):
        lags = np.arange(1, 10 * shape[0])
        weights = np.cumprod(np.r_[1, (lags - 1 + d) / lags])
        draws = rng.standard_normal((len(weights) + shape[0] - 1, shape[1]))
        return signal.fftconvolve(draws, weights[:, None], "valid", axes=0)

    return sample
