"""A debiased estimate, a standard error and an interval for each coefficient."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from lasso.columns import reciprocal, unit_columns
from lasso.fitting.regression import Regression
from lasso.inference.controls import Controls, needs_selection
from lasso.inference.debiasing import Debiasing
from lasso.inference.weights import capping_weights, row_sizes, weighted
from mixing.series import Basis, FloatArray, InputError, check_failure_prob

MIN_OBS = 10
# A lag's changes match those of its series a row earlier, but for gaps in the rows.
MIN_MATCH, MATCHED_ROWS = 0.8, 1000
COLLINEAR = "It is constant or is fixed by other columns, so its own coefficient is not identified."


@dataclass(frozen=True, eq=False, repr=False)
class Inference:
    """Large-sample inference on each coefficient by itself.

    Attributes
    ----------
    coef, std_error, p_value, lower, upper : arrays of shape (n_features, n_targets)
        The p-value is two-sided, and each interval misses with probability ``failure_prob``.
    withheld : mapping
        Why a predictor has no estimates. Its ``coef`` and ``p_value`` are NaN, and its interval is
        the whole line.
    controls : {"all", "selected"}
        Whether the other predictors entered by least squares or through the Lasso.
    """

    coef: FloatArray
    std_error: FloatArray
    p_value: FloatArray
    lower: FloatArray
    upper: FloatArray
    withheld: Mapping[str, str]
    controls: str
    failure_prob: float
    n_obs: int
    feature_labels: tuple[str, ...]
    target_labels: tuple[str, ...]
    basis: Basis = Basis.ESTIMATED

    def table(self) -> Any:
        """Return a DataFrame with a row for each response and predictor."""
        import pandas as pd

        labels = self.target_labels, self.feature_labels
        index = pd.MultiIndex.from_product(labels, names=["target", "feature"])
        names = "coef", "std_error", "p_value", "lower", "upper"
        return pd.DataFrame({name: getattr(self, name).T.ravel() for name in names}, index)

    def summary(self) -> Any:
        """Return statsmodels' summary, a table for each response, as text, HTML, LaTeX or CSV."""
        from statsmodels.iolib.summary import Summary
        from statsmodels.iolib.table import SimpleTable
        from statsmodels.iolib.tableformatting import fmt_params

        side, summary = self.failure_prob / 2, Summary()
        header = ["coef", "std err", "t", "P>|t|", f"[{side:g}", f"{1 - side:g}]"]
        ratios = self.coef * reciprocal(self.std_error)
        columns = self.coef, self.std_error, ratios, self.p_value, self.lower, self.upper
        styles = ".4g", ".4g", ".3f", ".3f", ".4g", ".4g"
        for label, rows in zip(self.target_labels, np.transpose(columns), strict=True):
            cells = [[*map(format, row, styles)] for row in rows]
            title = f"Response {label}: debiased estimates from {self.n_obs} rows"
            summary.tables.append(
                SimpleTable(cells, header, list(self.feature_labels), title, txt_fmt=fmt_params)
            )
        notes = [f"{label}: {reason}" for label, reason in self.withheld.items()]
        robust = "Standard errors are robust to heteroskedasticity and autocorrelation."
        summary.add_extra_txt([robust, *notes])
        return summary

    def __repr__(self) -> str:
        return (
            f"Inference({np.sum((self.lower > 0) | (self.upper < 0))} of {self.coef.size} "
            f"intervals exclude 0, each at failure probability {self.failure_prob:g}; {self.basis})"
        )


def infer(X: Any, Y: Any = None, *, failure_prob: float = 0.05) -> Inference:
    """Estimate each coefficient of the best linear predictor, with a robust interval.

    The Lasso selects the controls of each response and of each predictor, and the fit is debiased
    along what the latter leave (the desparsified Lasso, with both regressions refitted by least
    squares). Rows in which many predictors are large are first scaled down. With at most a quarter
    as many columns as rows, all are controls and no row is scaled. The estimate is also corrected
    for the bias that arises when an error moves later predictors, as in any autoregression.
    A response's own lags are always controls, and are recognised with or without their names.
    Conditions (not checked): the rows are stationary and in time order and, where controls are
    selected, each response and predictor depends on few columns.

    Parameters
    ----------
    X, Y
        As for `fit`, with any number of columns.
    failure_prob : float
        The chance that one given interval misses. Use `granger` to test many links at once.

    Returns
    -------
    Inference

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((100, 300))
    >>> found = infer(X, 2 * X[:, 0] + rng.standard_normal(100))
    >>> (found.p_value[:3, 0] < 0.01).tolist()
    [True, False, False]
    """
    failure_prob, regression = check_failure_prob(failure_prob), Regression.of(X, Y)
    if (n_obs := regression.n_obs) < MIN_OBS:
        raise InputError(f"X has {n_obs} rows; at least {MIN_OBS} are needed for intervals.")
    selects = needs_selection(n_obs, regression.n_features)
    controls = Controls(_with_bursts_scaled_down(regression) if selects else regression)
    coef, std_error, degrees = Debiasing(controls, _own_lags(regression)).estimates()

    is_withheld = np.isinf(std_error)
    radius = -special.stdtrit(degrees, failure_prob / 2) * std_error
    ratios = np.abs(coef) / np.maximum(std_error, 1e-16 * np.abs(coef) + np.finfo(float).tiny)
    labels = regression.feature_labels
    return Inference(
        coef=np.where(is_withheld, np.nan, coef),
        std_error=std_error,
        p_value=np.where(is_withheld, np.nan, 2 * special.stdtr(degrees, -ratios)),
        lower=coef - radius,
        upper=coef + radius,
        withheld={labels[row]: COLLINEAR for row in np.flatnonzero(is_withheld[:, 0])},
        controls="selected" if controls.selects else "all",
        failure_prob=failure_prob,
        n_obs=n_obs,
        feature_labels=labels,
        target_labels=regression.target_labels,
    )


def _own_lags(regression: Regression) -> np.ndarray:
    """Mark each response's lags, by their names or because they repeat its changes a row later."""
    tables = regression.features[-MATCHED_ROWS:], regression.targets[-MATCHED_ROWS:]
    changes = np.diff(np.hstack(tables), axis=0)
    changes -= changes.mean(axis=0)
    changes = np.sign(changes) * np.sqrt(np.abs(changes))  # So that a jump at a gap counts little.
    n_features, own = regression.n_features, regression.own_lags
    matches = unit_columns(changes[1:, :n_features]).T @ unit_columns(changes[:-1])
    matches = np.abs(matches) / (len(changes) - 1)
    follows = (matches > MIN_MATCH) & (matches == matches.max(axis=0))
    found = follows[:, n_features:]
    while found.any():
        own = own | found
        found = follows[:, :n_features] @ found & ~own
    return own & (2 * own.sum(axis=0) <= regression.n_obs)  # More would leave too few residuals.


def _with_bursts_scaled_down(regression: Regression) -> Regression:
    sizes = row_sizes(regression.features)
    weights = capping_weights(sizes, float(np.median(sizes)))
    tables = weighted(regression.features, weights), weighted(regression.targets, weights)
    labels = regression.feature_labels, regression.target_labels
    return Regression.centred_in_place(*tables, regression.rows, *labels)
