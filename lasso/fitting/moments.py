"""The means and second moments of a regression, which are all that the solver needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from lasso.columns import column_dots, reciprocal, times
from lasso.fitting.design import LaggedSeries, remove_means
from mixing.series import FloatArray, InputError, as_table

NEGLIGIBLE = 1e-12  # A lag with this share of its series' variance is constant, but for rounding.


@dataclass(frozen=True, eq=False)
class Moments:
    """``gram`` is Γ = X'X/T and ``cross`` is X'Y/T, for X and Y less their means."""

    n_obs: int
    feature_means: FloatArray
    target_means: FloatArray
    gram: FloatArray
    cross: FloatArray
    target_variances: FloatArray
    feature_labels: tuple[str, ...]
    target_labels: tuple[str, ...]

    @property
    def n_features(self) -> int:
        return len(self.gram)

    @property
    def n_targets(self) -> int:
        return len(self.target_means)

    @property
    def feature_scales(self) -> FloatArray:
        """The standard deviation of each predictor."""
        return np.sqrt(self.gram.diagonal())

    @property
    def target_scales(self) -> FloatArray:
        return np.sqrt(self.target_variances)

    @property
    def largest_penalty(self) -> float:
        """The smallest λ at which the fit is empty."""
        return 2 * float(np.abs(self.cross).max())

    @property
    def lags(self) -> tuple[tuple[str, int], ...]:
        """Each predictor's series and lag, as the label "name.L3" says; 0 if it is no lag."""
        return _named_lags(self.feature_labels)

    @property
    def ages(self) -> FloatArray:
        """1 for each predictor at the newest lag or at none, and 1 more for each step back."""
        lags = np.array([lag for _, lag in self.lags], float)
        return 1 + np.maximum(lags - lags.min(where=lags > 0, initial=lags.max()), 0)

    @cached_property
    def own_lags(self) -> np.ndarray:
        """Whether each predictor is a lag of each response."""
        codes = {label: code for code, label in enumerate(self.target_labels)}
        owners = [codes.get(name, -1) if lag else -1 for name, lag in self.lags]
        return np.equal.outer(owners, [codes[label] for label in self.target_labels])

    def as_coef(self, coef: Any, name: str = "coef") -> FloatArray:
        """Return coefficients as an array of shape (n_features, n_targets).

        The labels of a DataFrame, a Series or a fit are matched to those of X and Y.
        """
        if type(coef) is np.ndarray and coef.shape == self.cross.shape and coef.dtype == float:
            return coef if np.isfinite(coef).all() else as_table(coef, name)[0]
        rows: Sequence[str] = ()
        if hasattr(coef, "feature_labels"):
            table, rows, columns = coef.coef, coef.feature_labels, coef.target_labels
        else:
            table, columns = as_table(coef, name, sort=False)
            rows = tuple(map(str, coef.index)) if hasattr(coef, "iloc") else ()
        named = not _are_positions(self.feature_labels)
        if named and set(columns) == set(self.feature_labels) != set(rows):
            table, rows, columns = table.T, columns, rows
        if table.shape != self.cross.shape:
            raise InputError(
                f"{name} has shape {table.shape}; give one row for each column of X and one "
                f"column for each response, {self.cross.shape}."
            )
        table = table[label_order(rows, self.feature_labels, name)]
        if self.n_targets == 1:  # A lone column may have any name, such as "coef".
            return table
        return table[:, label_order(columns, self.target_labels, name)]

    def least_squares(self, allowed: np.ndarray) -> FloatArray:
        """Regress each response on the predictors that its column of ``allowed`` marks.

        Among equally good solutions it gives the one that is least in standard units.
        """
        units = reciprocal(self.feature_scales)
        coef, sizes = np.zeros_like(self.cross), allowed.sum(axis=0)
        for size in np.unique(sizes[sizes > 0]):
            targets = np.flatnonzero(sizes == size)[:, None]
            chosen = np.nonzero(allowed.T[sizes == size])[1].reshape(-1, size)
            sets, which = np.unique(chosen, axis=0, return_inverse=True)
            scaling = units[sets][:, :, None] * units[sets][:, None]
            grams = self.gram[sets[:, :, None], sets[:, None]] * scaling
            inverses = np.linalg.pinv(grams, rtol=NEGLIGIBLE, hermitian=True) * scaling
            for place, features, target in zip(which.ravel(), chosen, targets, strict=True):
                coef[features, target] = inverses[place] @ self.cross[features, target]
        return coef

    def residual_cross(self, coef: FloatArray) -> FloatArray:
        """Return X'(Y − XΘ)/T."""
        return self.cross - self.gram_times(coef)

    def share_of_variance(self, squared: float) -> float:
        """Return a squared size as a share of the responses' total variance."""
        return squared / (float(self.target_variances.sum()) or 1.0)

    def prediction_sizes(self, coef: FloatArray) -> FloatArray:
        """Return θ'Γθ for each column θ of ``coef``."""
        return np.maximum(column_dots(coef, self.gram_times(coef)), 0.0)

    def gram_times(self, coef: FloatArray) -> FloatArray:
        """Return ΓΘ."""
        return times(self.gram.T, coef)  # Γ is symmetric, and the sparse product reads it by rows.


def lag_moments(design: LaggedSeries, responses: FloatArray | None = None) -> Moments:
    """Return the moments of X and Y, or of X and other ``responses``, without writing out X.

    Only the products with the newest lag are summed over the rows. Any other pair of lags has the
    same products as the pair one step newer, except at the ends of each unbroken stretch.
    """
    responses = design.responses() if responses is None else responses.copy()
    target_means = remove_means(responses)
    series_means, deviations = design.series_moments
    design = replace(design, table=design.table - series_means)
    columns, rows, step = design.feature_columns, design.rows, len(design.labels)
    older, n_obs = step * max(len(design.lags) - 1, 0), len(rows)

    gram = np.zeros((len(columns), len(columns)))
    # The solver reads one response at a time.
    cross, sums = np.zeros((responses.shape[1], len(columns))).T, np.zeros(len(columns))
    for places, features in design.chunks():
        gram[older:] += features[:, older:].T @ features
        cross += (responses[places].T @ features).T
        sums += np.ones(len(features)) @ features
    if older:
        gram[:older, older:] = gram[older:, :older].T
        gaps = np.flatnonzero(np.diff(rows) > 1)
        entering = design.features(rows[np.append(0, gaps + 1)])[:, :older]
        leaving = design.features(rows[np.append(gaps, -1)])[:, step : older + step]
        edges = np.vstack([entering, leaving])
        signed = np.vstack([entering, -leaving])
        for first in range(older - step, -1, -step):
            block, newer = slice(first, first + step), slice(first + step, first + 2 * step)
            gram[block, :older] = gram[newer, step : older + step] + signed[:, block].T @ edges

    gram -= np.outer(sums, sums / n_obs)
    gram /= n_obs
    constant = gram.diagonal() <= NEGLIGIBLE * deviations[columns] ** 2
    gram[constant] = gram[:, constant] = cross[constant] = 0.0
    means = series_means[columns] + sums / n_obs, target_means
    variances = column_dots(responses, responses) / n_obs
    labels = design.feature_labels, design.target_labels
    return Moments(n_obs, *means, gram, cross / n_obs, variances, *labels)


def label_order(given: Sequence[str], wanted: Sequence[str], name: str) -> slice | list[int]:
    """Return the index that puts ``given`` in the order of ``wanted``, which is as long.

    Where one side has no labels of its own, positions decide.
    """
    if not given or tuple(given) == tuple(wanted):
        return slice(None)
    places = {label: place for place, label in enumerate(given)}
    if len(places) == len(given) and places.keys() == set(wanted):
        return [places[label] for label in wanted]
    if _are_positions(given) or _are_positions(wanted):
        return slice(None)
    odd = min(places.keys() ^ set(wanted), default="a repeated label")
    raise InputError(
        f"The labels of {name} do not match those of the regression, as with {odd!r}; use the "
        "same labels, or pass an array to match by position."
    )


@lru_cache(maxsize=1)  # Every refit of a walk-forward has the same labels.
def _named_lags(labels: tuple[str, ...]) -> tuple[tuple[str, int], ...]:
    parts = (label.rpartition(".L") for label in labels)
    return tuple((name, int(lag) if mark and lag.isdecimal() else 0) for name, mark, lag in parts)


def _are_positions(labels: Sequence[str]) -> bool:
    """Whether these are the labels that an array, or its lags, would be given."""
    return all(label.partition(".L")[0].isdigit() for label in labels)
