"""Take the units out of a series, and find the series that differ only in them."""

import numpy as np

from mixing.series.types import FloatArray, IntArray

SAME = 1e-6  # Standardised columns this close are one column, saved with different rounding.


def standardised(values: FloatArray) -> FloatArray:
    """Give each column mean 0 and variance 1, in any units that floats can hold.

    A constant column becomes 0.

    >>> standardised(np.array([[1e300, 7.0], [-1e300, 7.0]])).tolist()
    [[1.0, 0.0], [-1.0, 0.0]]
    """
    # A power of two divides exactly, and then no square overflows or underflows.
    scaled = np.ldexp(values, -np.frexp(np.abs(values).max(axis=0))[1])
    scaled -= scaled[0].copy()
    scaled -= scaled.mean(axis=0)
    spread = np.sqrt(np.einsum("t...,t...->...", scaled, scaled) / len(scaled))
    scaled /= np.where(spread > 0, spread, 1.0)
    return scaled


def proportional_groups(values: FloatArray) -> list[IntArray]:
    """Group the standardised columns that are equal up to sign, without comparing all pairs.

    >>> proportional_groups(standardised(np.array([[1.0, 0, -2], [2, 5, -4], [4, 1, -8]])))
    [array([0, 2])]
    """
    probe = np.cos(np.arange(len(values)) ** 1.5)  # Any fixed direction without a pattern serves.
    keys = abs(probe @ values) / len(values)
    leader, order = np.arange(values.shape[1]), np.argsort(keys)
    for rank, column in enumerate(order):
        nearest = np.searchsorted(keys[order], keys[column] - SAME)
        for other in order[nearest:rank]:
            if 1 - abs(values[:, column] @ values[:, other]) / len(values) < SAME**2:
                leader[column] = leader[other]
                break
    shared = dict.fromkeys(leader[np.bincount(leader)[leader] > 1])
    return [np.flatnonzero(leader == each) for each in shared]
