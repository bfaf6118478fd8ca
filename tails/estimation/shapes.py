"""The catalogues of tail shapes that a sample is compared with, and their prior weights.

A shape is a quantile function of the distance from the centre, up to location and scale, tabulated
by depth s = -log(probability of lying farther out). A subweibull shape rises like s**θ, where
θ = 1/γ2 is the Weibull tail coefficient. A polynomial one rises like exp(ξs), where ξ = 1/index is
the extreme value index.
"""

import functools
import itertools
from dataclasses import dataclass

import numpy as np
from scipy import special

from mixing.series import FloatArray
from tails.estimation import tuning
from tails.estimation.spacings import spaced_ranks

DEPTHS = np.geomspace(0.005, 30, 384)
PROBS = np.exp(-DEPTHS)
NORMAL = -special.ndtri(PROBS / 2)
THETAS = 2 ** (np.arange(-26, 22) / 8)
XIS = np.concatenate([np.arange(1, 24) / 40, np.arange(12, 20) / 20, np.geomspace(1, 4, 11)])


@dataclass(frozen=True, eq=False)
class Shapes:
    """Shapes, one to a column, each with a ``parameter`` such as θ or ξ, and a prior weight."""

    log_quantiles: FloatArray
    parameter: FloatArray
    prior: FloatArray

    def gaps(self, depths: FloatArray) -> FloatArray:
        """Return the gaps between the quantiles at falling depths, with a row for each gap."""
        position = np.interp(np.log(depths), np.log(DEPTHS), np.arange(len(DEPTHS)))
        below = np.minimum(position.astype(int), len(DEPTHS) - 2)
        low, high = self.log_quantiles[below], self.log_quantiles[below + 1]
        return -np.diff(np.exp(low + (position - below)[:, None] * (high - low)), axis=0)


@functools.lru_cache(maxsize=64)
def expected_gaps(shapes: Shapes, n_points: int) -> tuple[FloatArray, FloatArray]:
    """Return the reciprocals and logs of the gaps to expect, which a table's series share."""
    gaps = shapes.gaps(spaced_ranks(n_points)[1])
    return 1 / gaps, np.log(gaps)


@functools.cache
def subweibull_shapes(one_sided: bool) -> tuple[Shapes, FloatArray]:
    """Return the shapes of a skewed law's longer side, or of both sides of a symmetric law.

    Half of their prior is on named laws, and half flat in log θ. The array is a second prior,
    whose second half favours the usual exponents, and serves a point estimate.
    """
    theta, probs = THETAS[:, None], PROBS / 2 if one_sided else PROBS
    weibull, logistic = -np.log(probs), np.log(2 / probs - 1)
    if one_sided:
        usual = [weibull**theta]
        unusual = [logistic**theta, (-special.ndtri(probs / 2)) ** (2 * theta)]
        named = [(special.gammainccinv(shape, probs), 1.0) for shape in (1, 2, 5)]
    else:
        # A sum of Weibull terms, as in a vector autoregression, has a narrow normal core.
        with_core = NORMAL * (1 + NORMAL**2 / 3) ** (theta - 0.5)
        usual = [weibull**theta, special.gammainccinv(theta, probs) ** theta]
        usual.append(np.where(theta > 1, with_core, usual[-1]))
        unusual = [logistic**theta]
        secant = -np.log(np.tan(np.pi * probs / 4))
        normal_product = special.gammainccinv(0.65, probs)  # This gamma law is close to it.
        named = [(NORMAL, 0.5), *((q, 1.0) for q in (weibull, logistic, secant, normal_product))]
    quantiles, named_thetas = zip(*named, strict=True)
    thetas = np.append(np.tile(THETAS, len(usual + unusual)), named_thetas)
    bell = np.exp(-0.5 * (np.log(THETAS * (1 if one_sided else 2)) / tuning.EXPONENT_SPREAD) ** 2)
    centred = np.ravel([bell] * len(usual) + [0 * bell] * len(unusual))

    def prior(weights: FloatArray) -> FloatArray:
        return np.append(weights / weights.sum(), [1 / len(named)] * len(named))

    shapes = _catalogue([*usual, *unusual, *quantiles], thetas, prior(np.ones_like(centred)))
    return shapes, prior(centred)


@functools.cache
def heavy_shapes(one_sided: bool) -> tuple[Shapes, FloatArray]:
    """Return Student and Pareto shapes; for a skewed law also log-logistic, Fréchet and lognormal.

    After them come those whose power sets in only outside a normal core. The array is a second
    prior, which leaves these out.
    """
    xi, rare = XIS[:, None], tuning.RARE_SHAPE_WEIGHT
    plain = [(-special.stdtrit(1 / xi, PROBS / 2), 1.0), (PROBS**-xi, 1.0 if one_sided else rare)]
    if one_sided:  # The lognormal thins out about as slowly as the Pareto law with that ξ.
        skewed = (2 / PROBS - 1) ** xi, (-np.log1p(-PROBS / 2)) ** -xi, np.exp(2 * xi * NORMAL)
        plain += [(each, 1.0) for each in skewed]
    levels = np.geomspace(1e-3, 1e14, 300)
    stable, noisy = (XIS[(least < XIS) & (XIS < 1)] for least in (1 / 2, 1 / 3))
    cored = [_stable_tail(levels, 1 / each) for each in stable]
    # Student's law under normal noise is close to a mixture with three parts in four normal.
    cored += [1.5 * special.ndtr(-levels) + special.stdtr(1 / each, -levels) / 2 for each in noisy]
    logs = [np.interp(np.log(DEPTHS), np.log(-np.log(tail)), np.log(levels)) for tail in cored]

    quantiles, weights = zip(*plain, strict=True)
    xis = np.concatenate([np.tile(XIS, len(plain)), stable, noisy])
    prior = np.repeat([*weights, rare], [*[len(XIS)] * len(plain), len(cored)])
    prior *= np.interp(xis, XIS, np.gradient(XIS) * np.exp(-XIS))  # The standard exponential law.
    is_plain = np.arange(len(xis)) < len(xis) - len(cored)
    return _catalogue([*quantiles, np.exp(logs)], xis, prior), prior * is_plain


def _stable_tail(levels: FloatArray, index: float) -> FloatArray:
    """Return P(|x| > level) for a symmetric stable law with a mean, by Zolotarev's integral."""
    logits, step = np.linspace(-70, 12, 330, retstep=True)
    angles = np.pi / 2 * special.expit(logits)
    ratios = levels[:, None] * np.sin(angles) / np.sin(index * (np.pi / 2 - angles))
    factors = np.cos((index - 1) * (np.pi / 2 - angles)) / np.sin(angles)
    heights = np.exp(-factors * np.minimum(ratios, 1e6) ** (index / (index - 1)))
    return heights @ (step * special.expit(logits) * special.expit(-logits))


@functools.cache
def mixture_shapes() -> Shapes:
    """Return subweibull laws that mimic heavy ones: a light core with a share of larger draws.

    Their parameter is γ2. Those that mix two scales of one law count double. Two logistic laws and
    three normal ones count little, since only a long sample tells them from Student's.
    """
    levels, rare = np.geomspace(1e-3, 2e4, 500), tuning.RARE_SHAPE_WEIGHT
    scaled = levels / np.array([1, 2, 2.5, 3, 4, 5, 7, 10, 15, 25, 50, 100, 300])[:, None]
    normal, uniform = 2 * special.ndtr(-scaled), np.maximum(1 - scaled / 2, 0)
    laplace, jump = np.exp(-scaled), special.ndtr(10 - 5 * scaled)
    logistic, shares = 2 * special.expit(-scaled), 2 ** -np.arange(1.5, 13, 0.75)
    pairs = [
        (core, wide, 2 - (core is laplace or wide is laplace), 1 + (core is wide))
        for core, wide in itertools.combinations_with_replacement(
            [uniform, normal, laplace, jump], 2
        )
        if core is not jump
    ]
    rows = [
        ((1 - share) * core[0] + share * tail, exponent, weight)
        for core, wide, exponent, weight in [*pairs, (logistic, logistic, 1, rare)]
        for share, tail in itertools.product(shares, wide[1:])
    ]
    rows += [
        ((1 - share - far) * normal[0] + share * normal[middle] + far * tail, 2, rare)
        for share, middle in itertools.product((0.4, 0.2, 0.1, 0.05), (1, 3, 5))
        for far, tail in itertools.product(share / 2 ** np.arange(1, 6), normal[middle + 3 : 10])
    ]
    tails, exponents, prior = map(np.array, zip(*rows, strict=True))
    quantiles = np.array([np.interp(DEPTHS, row, levels) for row in -np.log(tails + 1e-300)])
    # The small slope keeps the gaps of a bounded law positive.
    return _catalogue([quantiles + DEPTHS / 1000], exponents, prior)


def _catalogue(quantiles: list[FloatArray], parameter: FloatArray, prior: FloatArray) -> Shapes:
    return Shapes(np.log(np.vstack(quantiles)).T.copy(), parameter, prior / prior.sum())
