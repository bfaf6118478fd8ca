"""A user's model: anything with ``fit`` and ``predict``, or fitted statsmodels VAR results."""

import copy
import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lasso.columns import reciprocal
from lasso.fitting.fits import LinearFit
from lasso.fitting.moments import Moments
from lasso.fitting.regression import Regression
from mixing.series import FloatArray, InputError, Progress, Seed, seeded_map

N_PROBES = 200  # Rows on which a model must agree with its linearisation.
LINEAR_TOLERANCE = 1e-5  # In standard deviations; wide enough for single precision.
ZERO_SLOPE = 1e-13
BATCH_ROUNDING = 1e-9
_VERBS = ("fit", "predict")


def model_lags(model: Any, n_lags: int | None = None) -> int | None:
    """Return the lag order of fitted VAR results, and ``n_lags`` for any other model.

    An ``n_lags`` that differs from the VAR's order is refused.
    """
    if not is_var(model):
        return n_lags
    if n_lags is not None and n_lags != model.k_ar:
        raise InputError(
            f"The VAR has {model.k_ar} lags, and `{n_lags=}` differs; give `n_lags={model.k_ar}`."
        )
    return int(model.k_ar)


def is_var(model: Any) -> bool:
    """Whether ``model`` follows the protocol of statsmodels' ``VARResults``."""
    return all(hasattr(model, name) for name in ("k_ar", "coefs", "names", "endog"))


def check_model(model: Any) -> None:
    """Refuse what is neither a VAR that a lagged design can hold nor a model to refit."""
    if is_var(model):
        if model.k_ar < 1 or model.trend not in ("c", "n") or model.exog is not None:
            raise InputError(
                "The VAR must have at least one lag, and no trend or exog; refit it with trend='c'."
            )
        return
    holds_data = hasattr(model, "endog")  # A statsmodels model cannot be given other rows.
    if isinstance(model, type) or holds_data or not all(hasattr(model, verb) for verb in _VERBS):
        raise InputError(
            "`model=` takes an object with fit and predict, such as Ridge(), or fitted statsmodels "
            f"VAR results, such as VAR(data).fit(2); {model_name(model)} is neither."
        )


def model_name(model: Any) -> str:
    """Return the model's repr on one line, without a memory address."""
    if is_var(model):
        return f"VAR({model.k_ar})"
    text = " ".join(repr(model).split())
    if text == object.__repr__(model):
        return f"{type(model).__name__}()"
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)


def linear_fit(
    model: Any,
    regression: Regression,
    scales: Mapping[str, float],
    rng: Seed,
    n_jobs: int,
    progress: Progress | None,
) -> LinearFit | None:
    """Return the model's coefficients in the regression's units, or None if it has none."""
    if is_var(model):
        units = np.array([scales.get(name, 1.0) for name in _var_series(model, regression)])
        places, targets = var_places(model, regression)
        coef = np.zeros_like(regression.cross)
        coef[places] = (model.coefs.transpose(0, 2, 1) * units[:, None] / units)[:, :, targets]
        return LinearFit.of(regression, coef)

    x_units, y_scales = reciprocal(regression.feature_scales), regression.target_scales
    task = functools.partial(_linearise, model, regression.features * x_units)
    responses = list((regression.targets * reciprocal(y_scales)).T)
    # One response is enough to find that most models are not linear.
    found = seeded_map(task, responses[:1], rng=rng)
    if found[0] is not None:
        found += seeded_map(task, responses[1:], rng=rng, n_jobs=n_jobs, progress=progress)
    lines = [line for line in found if line is not None]
    if len(lines) < regression.n_targets:
        return None
    offsets, *slopes = np.column_stack(lines) * y_scales
    coef = np.array(slopes) * x_units[:, None]
    intercept = regression.target_means + offsets - regression.feature_means @ coef
    return LinearFit.of(regression, coef, intercept=intercept)


def model_forecasts(
    model: Any, regression: Regression, features: FloatArray, rng: np.random.Generator
) -> FloatArray:
    """Fit a copy of the model to each response, and predict it for new rows.

    The regression's features are standardised in place, which spoils it for any other use.
    """
    x_units = reciprocal(regression.feature_scales)
    training = np.multiply(regression.features, x_units, out=regression.features)
    features = (features - regression.feature_means) * x_units
    forecasts = np.tile(regression.target_means, (len(features), 1))
    for target, scale in enumerate(regression.target_scales):
        if scale > 0:
            fitted = _fitted(model, training, regression.targets[:, target] / scale, rng)
            forecasts[:, target] += scale * _forecast(fitted, features)
    return forecasts


def var_places(model: Any, moments: Moments, horizon: int = 1) -> tuple[np.ndarray, list[int]]:
    """Find the VAR's lags among the predictors, and the responses among the VAR's series.

    The first result has a row for each lag, newest first, and a column for each of those series.
    """
    names = _var_series(model, moments)
    places = {label: place for place, label in enumerate(moments.feature_labels)}
    wanted = [[f"{name}.L{horizon + lag}" for name in names] for lag in range(model.k_ar)]
    if missing := [label for labels in wanted for label in labels if label not in places]:
        raise InputError(
            f"The VAR uses {missing[0]!r}, which is not among the predictors; fit it on the "
            "series that are checked, under the same names."
        )
    if missing := [label for label in moments.target_labels if label not in names]:
        raise InputError(
            f"The VAR does not predict {missing[0]!r}; refit it with that series, or leave the "
            "series out of the targets."
        )
    targets = [names.index(label) for label in moments.target_labels]
    return np.array([[places[label] for label in labels] for labels in wanted]), targets


def _var_series(model: Any, moments: Moments) -> Sequence[str]:
    """Name the VAR's series as the design does: by position, if either side has no names."""
    series = list(dict.fromkeys(name for name, lag in moments.lags if lag))
    names = [str(name) for name in model.names]
    unnamed = names == [f"y{place + 1}" for place in range(len(names))]
    unnamed |= all(name.isdigit() for name in series)
    return series if unnamed and len(series) == len(names) and set(series) != set(names) else names


def _linearise(
    model: Any, features: FloatArray, response: FloatArray, rng: np.random.Generator
) -> FloatArray | None:
    """Return the fitted model's intercept and slopes, if they give its predictions.

    Asking only ``predict`` finds the same in a Pipeline as in a bare model.
    """
    n_features = features.shape[1]
    if not response.any():
        return np.zeros(n_features + 1)
    fitted = _fitted(model, features, response, rng)
    extremes = np.append(features.argmin(axis=0), features.argmax(axis=0))
    seen = features[np.union1d(extremes, rng.integers(len(features), size=N_PROBES))]
    predicted = _predicted(fitted, seen)
    try:
        line = _predicted(fitted, np.eye(n_features + 1, n_features, -1))
    except InputError:  # A linear model can predict anywhere.
        return None
    line[1:] -= line[0]
    line[np.abs(line) < ZERO_SLOPE] = 0.0
    allowed = LINEAR_TOLERANCE * (1 + np.abs(seen) @ np.abs(line[1:]))
    return line if (np.abs(predicted - line[0] - seen @ line[1:]) <= allowed).all() else None


def _fitted(
    model: Any, features: FloatArray, response: FloatArray, rng: np.random.Generator
) -> Any:
    try:
        # A clone forgets any earlier fit, which a warm start would carry into the past.
        fresh = getattr(model, "__sklearn_clone__", lambda: copy.deepcopy(model))()
        if hasattr(fresh, "get_params"):
            unset = [key for key, value in fresh.get_params().items() if value is None]
            seeds = {key: int(rng.integers(2**31)) for key in unset if key.endswith("random_state")}
            if seeds:
                fresh.set_params(**seeds)
        fresh.fit(features.copy(), response.copy())  # The model may write to them.
    except Exception as error:
        raise _failure(model, f"in fit on {len(features):,} rows", error) from error
    return fresh


def _forecast(model: Any, features: FloatArray) -> FloatArray:
    """Predict the rows together, unless the model lets later ones change the first."""
    together = _predicted(model, features)
    if len(features) == 1 or abs(_predicted(model, features[:1])[0] - together[0]) < BATCH_ROUNDING:
        return together
    return np.concatenate([_predicted(model, row[None]) for row in features])


def _predicted(model: Any, features: FloatArray) -> FloatArray:
    try:
        values = np.array(model.predict(features.copy()), float)
    except Exception as error:
        raise _failure(model, "in predict", error) from error
    if values.size != len(features) or not np.isfinite(values).all():
        fault = "NaN or infinity" if values.size == len(features) else f"shape {values.shape}"
        raise InputError(
            f"The model {model_name(model)} returned {fault} for {len(features):,} rows; its "
            "predict must give one finite number for each row."
        )
    return values.ravel()


def _failure(model: Any, where: str, error: Exception) -> InputError:
    cause = next(iter(str(error).splitlines()), "").rstrip(".")
    return InputError(
        f"The model {model_name(model)} raised {type(error).__name__} {where}: {cause}. It must "
        "work on a standardised array and one response."
    )
