"""Estimate the tails and β of the products of X and a fit's residuals, from the worst few."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from concentration.variances import usable_variances
from lasso.columns import column_dots
from lasso.errors.blocks import NoBoundError
from lasso.fitting.regression import Regression
from lasso.theory.averages import Explicit, Union, Variable, split_failure_prob
from mixing import DecayFit, Dependence, estimate_beta, fit_decay, slowest
from mixing.series import FloatArray, Verdict, seeded_map, stretch_ids
from tails import Envelope, estimate_tail, heaviest

Item = TypeVar("Item")

_ROWS_AT_ONCE = 256
# Where estimates are compared, to keep only those that are the worst somewhere.
_LOG_PROBS, _LAGS = -np.geomspace(0.1, 1e3, 40), np.unique(np.geomspace(1, 1e12, 400).round())
SMALL_BETA = 0.01
"""The β below which dependence counts as gone."""


@dataclass(frozen=True)
class ProductModel:
    """Estimates for every column of X, every column of W and every product of the two.

    ``products`` describes the products twice: by their own tails ("direct"), and by those of their
    factors ("product"). ``largest_spread`` is the largest standard deviation among those fitted.
    ``undecayed`` says where β does not decay, and ``decay_verdict`` whether a product proves that.
    """

    feature: Variable
    residual: Variable
    products: dict[str, Variable]
    dependence: Dependence
    decay_verdict: Verdict
    undecayed: tuple[str, ...]
    largest_spread: float
    shape: tuple[int, int]
    screened: tuple[str, ...]

    def radius(self, rule: str, n_obs: int, failure_prob: float) -> float:
        """Bound all pq means of products, before centring, by the rule of this name."""
        inequality, (main, _) = Explicit(self.dependence), split_failure_prob(failure_prob, n_obs)
        union = Union(n_obs, math.log(math.prod(self.shape)), main)
        if rule == "polarisation":
            return inequality.polarised(self.feature, self.residual, union)
        return inequality.means(self.products[rule], union)


def memory(dependence: Dependence) -> float:
    """Return a lag by which β is below `SMALL_BETA`, or inf if there is none."""
    return float(np.min(_LAGS[dependence.beta(_LAGS) < SMALL_BETA], initial=math.inf))


def fit_product_model(
    regression: Regression,
    residuals: FloatArray,
    envelopes: Sequence[Envelope],
    decay_models: Sequence[Dependence],
    breaks: Sequence[int],
    n_jobs: int,
) -> ProductModel:
    """Screen all pq products and fit the worst; raise `NoBoundError` if the sample allows none."""
    features = regression.features
    pairs = _screen(features, residuals, breaks)
    if not pairs:
        raise NoBoundError("No product of a predictor and a residual varies; give noisier data.")
    series = [features[:, i] * residuals[:, j] for i, j in pairs]
    fit = functools.partial(_fit_product, breaks)
    tails, decays = zip(*seeded_map(fit, series, rng=0, n_jobs=n_jobs), strict=True)
    own = [decay.model for decay in decays]
    dependence = slowest(*_uppermost([*own, *decay_models], lambda model: model.log_beta(_LAGS)))
    feature = _fit_columns(features, envelopes, dependence, breaks)
    residual = _fit_columns(residuals, (), dependence, breaks)
    # The worst of many products looks heavier than it is, so either envelope can be the lighter.
    by_rule = {"direct": _heaviest(tails), "product": feature.tail.times(residual.tail)}
    lighter = max(by_rule.values(), key=lambda tail: tail.index)
    product = _with_variances(lighter, series, dependence, breaks)
    names = regression.feature_labels, regression.target_labels
    screened = tuple(f"{names[0][i]} × residual of {names[1][j]}" for i, j in pairs)
    undecayed = [name for name, model in zip(screened, own, strict=True) if memory(model) == np.inf]
    if count := sum(memory(model) == np.inf for model in decay_models):
        undecayed.insert(0, f"{count} of the series")
    return ProductModel(
        feature=feature,
        residual=residual,
        products={rule: replace(product, tail=tail) for rule, tail in by_rule.items()},
        dependence=dependence,
        decay_verdict=Verdict.worst(*(decay.verdict for decay in decays)),
        largest_spread=max(float(values.std()) for values in series),
        shape=(regression.n_features, regression.n_targets),
        screened=screened,
        undecayed=tuple(undecayed),
    )


def _screen(
    features: FloatArray, residuals: FloatArray, breaks: Sequence[int]
) -> list[tuple[int, int]]:
    """Return the pairs with the largest first autocorrelation, long-run variance and fourth moment.

    The long-run variance is truncated at lag 1, since each lag costs a matrix product.
    """
    n_obs, joined = len(features), np.diff(stretch_ids(len(features), breaks)) == 0
    squared_means = (features.T @ residuals / n_obs) ** 2
    second, fourth = _moments(features, residuals, 0, 1), _moments(features, residuals, 0, 2)
    lagged = _moments(features, residuals, 1, 1, joined) - joined.sum() * squared_means / n_obs
    varies = second - squared_means > 1e-9 * second  # Less than that is rounding.
    variances, covariances = (second - squared_means)[varies], np.abs(lagged[varies])
    scores = covariances / variances, variances + 2 * covariances, fourth[varies]
    pairs = np.argwhere(varies)
    return list(dict.fromkeys(tuple(pairs[score.argmax()]) for score in scores if score.size))


def _moments(
    features: FloatArray, residuals: FloatArray, lag: int, power: int, kept: Any = True
) -> FloatArray:
    """Average (x_t·x_{t−lag}·w_t·w_{t−lag})**power over the rows ``kept``, without copying X."""
    n_pairs = len(features) - lag
    right = (residuals[lag:] * residuals[:n_pairs]) ** power * np.reshape(kept, (-1, 1))
    total = np.zeros((features.shape[1], residuals.shape[1]))
    for start in range(0, n_pairs, _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        left = features[lag:][rows] * features[:n_pairs][rows]
        total += (left if power == 1 else left**power).T @ right[rows]
    return total / len(features)


def _fit_product(
    breaks: Sequence[int], values: FloatArray, _: np.random.Generator
) -> tuple[Envelope, DecayFit]:
    decay = fit_decay(estimate_beta(values, breaks=breaks))
    return estimate_tail(values, breaks=breaks).envelope, decay


def _fit_columns(
    table: FloatArray, known: Sequence[Envelope], dependence: Dependence, breaks: Sequence[int]
) -> Variable:
    """Describe every column by the envelopes known and by the widest few columns."""
    second, fourth = column_dots(table, table), np.einsum("ij,ij,ij,ij->j", *[table] * 4)
    tail = _heaviest([*known, estimate_tail(table[:, fourth.argmax()], breaks=breaks).envelope])
    # The long-run variance of an autoregression of order 1, up to a common factor.
    lagged = column_dots(table[1:], table[:-1])
    long_run = second * (second + lagged) / np.where(second > lagged, second - lagged, math.inf)
    widest = [table[:, j] for j in {np.argmax(second), np.argmax(long_run)}]
    return _with_variances(tail, widest, dependence, breaks)


def _with_variances(
    tail: Envelope, series: Sequence[FloatArray], dependence: Dependence, breaks: Sequence[int]
) -> Variable:
    """Add to an envelope the largest variances among these series, where a path can show them."""
    found = [usable_variances(values, tail, dependence, breaks) for values in series]
    variance, block_variance = (
        max(each[name] or math.inf for each in found) for name in ("variance", "block_variance")
    )
    return replace(Variable.of(tail, variance), block_variance=block_variance)


def _heaviest(envelopes: Sequence[Envelope]) -> Envelope:
    return heaviest(*_uppermost(envelopes, lambda tail: tail.quantile_at_log(_LOG_PROBS)))


def _uppermost(items: Sequence[Item], curve: Callable[[Item], Any]) -> list[Item]:
    """Keep the items whose curve is the highest somewhere, so that their maximum stays cheap."""
    return [items[index] for index in np.unique(np.argmax([curve(item) for item in items], axis=0))]
