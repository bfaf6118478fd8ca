"""Granger tests for every pair of series, with the false discovery rate controlled."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lasso.fitting.design import Columns, LaggedSeries
from lasso.inference.collinear import collinear_groups
from lasso.inference.controls import Controls, Outcomes
from lasso.inference.lags import MAX_DIFFERENCES, LagDesign, Lags, autoregressive_orders
from lasso.inference.links import Links
from lasso.inference.wald import GroupTest, WaldTests
from mixing.series import (
    FloatArray,
    InputError,
    IntArray,
    Progress,
    check_probability,
    seeded_map,
    stretch_ids,
)

MAX_TASKS = 16
MAX_GROUP_SHARE = 0.1  # Of the rows: a robust variance of more columns is too noisy to test with.
SPARE_ROWS = 8  # Beyond one for each own lag of the cause and of the effect.
METHODS = {
    "all": "Each test is a robust Wald test by least squares, given the lags of all other series.",
    "selected": "Each test is a robust Wald test, given the effect's own lags and the other lags "
    "that the Lasso selects for the effect or for the cause.",
}
COLLINEAR = "Its past is constant or is fixed by that of other series, so it adds nothing to test."
SHARED = "Its past is fixed by that of {}, with which it shares any credit."
UNSTABLE = "It is not stationary even after two differences, which extra lags do not mend."
FITTED = "It is constant or is an exact function of the past, so no other series can add to it."


def granger(
    series: Any,
    n_lags: int,
    *,
    targets: Columns | None = None,
    exog: Columns = (),
    breaks: Sequence[int] = (),
    false_discovery_rate: float = 0.05,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> Links:
    """Test, for each pair, whether one series' lags help to predict the other, given all the rest.

    Each test is a Wald test with HC3 errors, and Benjamini and Hochberg's rule picks the links.
    Where the lags number more than a quarter of the rows, the Lasso selects the controls, and the
    tests then need each series to depend on few others. A series near a unit root, or one whose
    errors are autocorrelated, gets extra lags that are not tested. The p-values are large-sample.

    Parameters
    ----------
    series, n_lags, targets, exog, breaks
        As for `lagged_design`. Every series is a cause, and the targets are the effects. A series
        in ``exog`` is tested on its current value together with its lags.
    false_discovery_rate : float
        The expected share of false links among those discovered.
    n_jobs : int
    progress : callable, optional
        Called with the number of tasks done and the number in all.

    Returns
    -------
    Links

    Examples
    --------
    >>> series = np.random.default_rng(0).standard_normal((300, 4))
    >>> series[1:, 2] += 0.5 * series[:-1, 0]
    >>> granger(series, 1)
    Links(1 of 12 at a false discovery rate of 0.05: 0 → 2; estimated)
    """
    rate = check_probability("false_discovery_rate", false_discovery_rate)
    source = LaggedSeries.of(series, n_lags, targets=targets, exog=exog, breaks=breaks)
    if len(source.rows) < (needed := 2 * len(source.lags) + SPARE_ROWS):
        raise InputError(
            f"Testing links at `n_lags={len(source.lags)}` needs {needed} rows that have all their "
            f"lags, and there are {len(source.rows)}; use fewer lags or a longer series."
        )
    lags = Lags(source, stretch_ids(len(source.table), breaks))
    design, controls, outcomes, n_more = _fit(lags)

    causes = controls.partialled([*map(np.flatnonzero, design.tested.T)], design.untested)
    groups = collinear_groups(controls.correlations, causes, design.tested)
    if groups:
        columns = [np.flatnonzero(design.tested[:, group].any(axis=1)) for group in groups]
        most = max(2 * len(source.lags) + 2, MAX_GROUP_SHARE * len(source.rows))
        columns = [each if len(each) <= most else each[:0] for each in columns]
        kept = np.column_stack([design.untested[:, group].any(axis=1) for group in groups])
        causes += controls.partialled(columns, kept)

    size = -(-len(causes) // MAX_TASKS)
    tasks = [causes[start : start + size] for start in range(0, len(causes), size)]
    own, autocorrelated = design.own[:, source.targets], np.flatnonzero(n_more[source.targets])
    test = WaldTests(controls, outcomes, own, autocorrelated)
    done = seeded_map(test, tasks, rng=0, n_jobs=n_jobs, progress=progress)
    tests = [each for part in done for each in part]
    return _links(tests, groups, lags, n_more, "selected" if controls.selects else "all", rate)


def _fit(lags: Lags) -> tuple[LagDesign, Controls, Outcomes, IntArray]:
    """Fit the effects, and once more with further own terms if their errors are autocorrelated.

    The last result counts those terms for each series.
    """
    targets, n_more = lags.source.targets, np.zeros(len(lags.source.labels), np.intp)
    is_slow = np.zeros(len(n_more), bool)
    room = (len(lags.source.rows) - 2 * (lags.n_lags + MAX_DIFFERENCES) - SPARE_ROWS) // 4

    def fit() -> tuple[LagDesign, Controls, Outcomes]:
        design = lags.design(n_more, is_slow)
        controls = Controls(design.regression)
        return design, controls, controls.outcomes(design.own[:, targets])

    found = fit()
    if room > 0:
        residuals, has_noise = found[2].residuals, ~found[2].is_exact
        n_more[targets] = autoregressive_orders(residuals, room) * has_noise
        is_slow[targets] = lags.has_slow_level(found[0], residuals) & has_noise
    if n_more.any() or is_slow.any():
        del found  # One design in memory at a time.
        found = fit()
    return *found, n_more + is_slow


def _links(
    tests: list[GroupTest],
    groups: list[IntArray],
    lags: Lags,
    n_more: IntArray,
    controls: str,
    rate: float,
) -> Links:
    """Label the tests, of the series and then of the groups, and adjust them as one family."""
    import pandas as pd

    source = lags.source
    names, effects, n_series = source.labels, source.target_labels, len(source.labels)
    members = np.eye(len(tests), n_series, dtype=bool)
    for row, group in enumerate(groups, n_series):
        members[row, group] = True
    ranks, is_unstable = np.array([test.rank for test in tests]), members @ lags.is_unstable
    wanted = ~members[:, source.targets] & ((ranks > 0) & ~is_unstable)[:, None]
    measures: dict[str, Any] = {
        name: np.where(wanted, [getattr(test, name) for test in tests], np.nan)
        for name in ("size", "statistic", "p_value")
    }
    measures["adjusted_p_value"] = _adjusted(measures["p_value"])
    measures["discovered"] = measures["adjusted_p_value"] <= rate

    collinear = tuple(tuple(names[member] for member in group) for group in groups)
    rows, columns = np.nonzero(wanted[n_series:])
    shared = {
        "cause": [" + ".join(collinear[row]) for row in rows],
        "effect": [effects[column] for column in columns],
        **{name: values[n_series + rows, columns] for name, values in measures.items()},
    }
    reasons = {
        name: SHARED.format(", ".join(other for other in group if other != name))
        for group in collinear
        for name in group
    }
    is_fitted = (wanted & np.isnan(measures["p_value"])).any(axis=0)
    axes = pd.Index(names, name="cause"), pd.Index(effects, name="effect")
    return Links(
        **{name: pd.DataFrame(values[:n_series], *axes) for name, values in measures.items()},
        degrees_of_freedom=pd.Series(ranks[:n_series], axes[0]),
        collinear=collinear,
        shared=pd.DataFrame(shared),
        withheld_causes={
            name: UNSTABLE if is_unstable[row] else reasons.get(name, COLLINEAR)
            for row, name in enumerate(names)
            if is_unstable[row] or (not ranks[row] and (lags.n_lags or row in source.exog))
        },
        withheld_effects={effects[column]: FITTED for column in np.flatnonzero(is_fitted)},
        extra_lags={
            name: int(count)
            for name, count in zip(names, lags.n_differences + n_more, strict=True)
            if count
        },
        controls=controls,
        reason=METHODS[controls],
        n_obs=len(source.rows),
        n_lags=lags.n_lags,
        false_discovery_rate=rate,
    )


def _adjusted(p_values: FloatArray) -> FloatArray:
    from scipy.stats import false_discovery_control

    adjusted, is_given = p_values.copy(), ~np.isnan(p_values)
    adjusted[is_given] = false_discovery_control(p_values[is_given])
    return adjusted
