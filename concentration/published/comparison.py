"""Set several bounds beside the true radius, over sample sizes or failure probabilities."""

import functools
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from concentration.processes import Process
from concentration.published.entries import catalogue
from concentration.published.entry import CatalogueEntry
from concentration.verify.claims import Form, Function, Side, evaluate, signs
from concentration.verify.exact import exact_law
from concentration.verify.laws.base import RESOLUTION, ExactLaw
from concentration.verify.simulate import check_significance, draw_sizes
from mixing.series import (
    Basis,
    FloatArray,
    InputError,
    IntArray,
    Seed,
    Verdict,
    check_count,
    check_probability,
)

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

EXACT_HALVINGS = 18  # The true radius then has about five digits.
CLAIM_HALVINGS = 45
MAX_STEPS = 42  # A radius is sought within a factor of exp(42), or about 1e18, of its guess.
FEWEST_MISSES = 10  # Simulated paths expected beyond the true radius.


@dataclass(frozen=True, repr=False, eq=False)
class BoundComparison:
    """Radii for the sample mean, with a row for each pair of sample size and failure probability.

    Attributes
    ----------
    n_obs, failure_prob : ndarray
    truth, truth_lower, truth_upper : ndarray
        The least deviation that is passed with at most that probability, and limits on it.
    radii, slack : dict of ndarray
        By label: the bound's radius, which is inf where it has none, and its ratio to ``truth``.
    verdicts : dict of Verdict
        Violated if a radius is below ``truth_lower``, and inconclusive if none is finite.
    reasons : dict of str
        Why a bound has no radius; empty if it has one.
    side : {"both", "upper", "lower"}
    n_paths : int or None
        None if the truth is exact.
    """

    n_obs: IntArray
    failure_prob: FloatArray
    truth: FloatArray
    truth_lower: FloatArray
    truth_upper: FloatArray
    radii: Mapping[str, FloatArray]
    slack: Mapping[str, FloatArray]
    verdicts: Mapping[str, Verdict]
    reasons: Mapping[str, str]
    side: Side
    n_paths: int | None

    @property
    def over(self) -> str:
        """The field that varies, "n_obs" or "failure_prob"."""
        is_one_size = np.ptp(self.n_obs) == 0 and len(self.n_obs) > 1
        return "failure_prob" if is_one_size else "n_obs"

    @property
    def basis(self) -> Basis:
        """What the truth rests on."""
        return Basis.PROVEN if self.n_paths is None else Basis.ESTIMATED

    @property
    def verdict(self) -> Verdict:
        """Violated if any bound is, and otherwise supported if any bound is."""
        order = Verdict.VIOLATED, Verdict.SUPPORTED, Verdict.INCONCLUSIVE
        return min(self.verdicts.values(), key=order.index)

    def to_frame(self, *, slack: bool = False) -> "pd.DataFrame":
        """Return the truth and each bound's radius, or with ``slack`` its ratio to the truth."""
        import pandas as pd

        index = pd.MultiIndex.from_arrays(
            [self.n_obs, self.failure_prob], names=["n_obs", "failure_prob"]
        )
        return pd.DataFrame({"truth": self.truth, **(self.slack if slack else self.radii)}, index)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each bound's slack over the field that varies, and return the axes."""
        slack = self.to_frame(slack=True).assign(truth=1.0).replace(np.inf, np.nan)
        other = "n_obs" if self.over == "failure_prob" else "failure_prob"
        lines = slack.groupby(slack.index.names).first().unstack(other).dropna(axis=1, how="all")
        if lines.columns.get_level_values(other).nunique() == 1:
            lines = lines.droplevel(other, axis=1)
        return lines.plot(ax=ax, loglog=True, marker=".", ylabel="radius over the true one")

    def __repr__(self) -> str:
        table = self.to_frame().T.to_string(float_format="{:.4g}".format)
        refuted = [name for name, verdict in self.verdicts.items() if verdict is Verdict.VIOLATED]
        return table + f"\nRefuted: {', '.join(refuted)}" * bool(refuted)


def compare(
    bounds: Any,
    process: Process,
    n_obs: ArrayLike,
    *,
    failure_prob: ArrayLike = 0.05,
    side: Side = "both",
    n_paths: int = 10_000,
    significance: float = 0.01,
    rng: Seed = None,
    n_jobs: int = 1,
) -> BoundComparison:
    """Set the radii of several bounds beside the true one, which is exact where it can be.

    Parameters
    ----------
    bounds : list, dict or None
        Names in `catalogue`, entries, or functions ``bound(process, n_obs, deviation)``; a dict
        gives them labels. None takes every entry that applies.
    process : processes.Process
    n_obs, failure_prob : number or list
        Each pair of them gives a row.
    side : {"both", "upper", "lower"}
    n_paths, significance, rng, n_jobs
        For a process with no exact tail, as in `verify`.

    Examples
    --------
    >>> from concentration.processes import sticky_chain
    >>> found = compare(["leon-perron", "paulin"], sticky_chain(0.9), [10**3, 10**6])
    >>> found.slack["leon-perron"].round(2).tolist(), found.slack["paulin"].round(2).tolist()
    ([1.39, 1.39], [2.04, 1.48])
    """
    if not isinstance(process, Process):
        raise InputError(f"{process=} must be one of concentration.processes.")
    chosen, form = _labelled(bounds, process), Form(side)
    sizes = [check_count("n_obs", size) for size in np.ravel(n_obs)]
    levels = np.array([check_probability("failure_prob", each) for each in np.ravel(failure_prob)])
    if not (sizes and len(levels) and levels.min() >= RESOLUTION):
        raise InputError(f"Give at least one n_obs, and failure_prob of at least {RESOLUTION:g}.")
    level = check_significance(significance) / (len(sizes) * len(levels))
    laws, generator = [exact_law(process, size) for size in sizes], np.random.default_rng(rng)
    if laws[0] is None and levels.min() * check_count("n_paths", n_paths) < FEWEST_MISSES:
        raise InputError(
            f"A simulated truth at failure_prob={levels.min():g} needs "
            f"`n_paths={math.ceil(FEWEST_MISSES / levels.min())}` or more."
        )
    running = {"rng": generator, "n_jobs": n_jobs}
    truths = [
        _exact_radii(law, levels, side, process.max_deviation)
        if law
        else _simulated_radii(draw_sizes(form, process, size, n_paths, **running), levels, level)
        for size, law in zip(sizes, laws, strict=True)
    ]
    truth, lower, upper = np.concatenate(truths, axis=1)

    radii, verdicts, reasons = {}, {}, {}
    for label, bound in chosen.items():
        scales = np.where(truth > 0, truth, 1.0).reshape(len(sizes), -1)
        rows = zip(sizes, scales, strict=True)
        radii[label] = np.concatenate([_radii(bound, process, *row, levels, side) for row in rows])
        verdicts[label], reasons[label] = Verdict.SUPPORTED, ""
        if np.any(radii[label] < lower * (1 - 1e-9)):
            verdicts[label] = Verdict.VIOLATED
        elif np.isinf(radii[label]).all():
            verdicts[label] = Verdict.INCONCLUSIVE
            reasons[label] = "The bound never falls to this failure probability."
            if isinstance(bound, CatalogueEntry):
                reasons[label] = bound.bound(process, sizes[-1], side).explain(levels[0]).reason
    slack = {
        label: np.divide(each, truth, out=np.full(len(truth), np.inf), where=truth > 0)
        for label, each in radii.items()
    }
    grid = np.repeat(sizes, len(levels)), np.tile(levels, len(sizes))
    paths = None if laws[0] else int(n_paths)
    return BoundComparison(*grid, truth, lower, upper, radii, slack, verdicts, reasons, side, paths)


def _labelled(bounds: Any, process: Process) -> dict[str, Function]:
    if bounds is None:
        bounds = [name for name, entry in catalogue.items() if not entry.reason(process)]
    if isinstance(bounds, str) or not isinstance(bounds, Iterable):
        bounds = [bounds]
    pairs = bounds.items() if isinstance(bounds, Mapping) else (("", each) for each in bounds)
    chosen: dict[str, Function] = {}
    for given, bound in pairs:
        bound = catalogue.get(bound, bound) if isinstance(bound, str) else bound
        if not callable(bound):
            raise InputError(
                f"There is no bound {bound!r}; give a function, or one of {', '.join(catalogue)}."
            )
        label = str(given or getattr(bound, "name", getattr(bound, "__name__", "bound")))
        chosen[f"{label} {len(chosen) + 1}" if label in {*chosen, "truth"} else label] = bound
    if not chosen:
        raise InputError("There is no bound to compare; give at least one.")
    return chosen


def _radii(
    bound: Function, process: Process, n_obs: int, scales: Any, levels: FloatArray, side: Side
) -> FloatArray:
    if isinstance(bound, CatalogueEntry):
        return bound.radius(process, n_obs, levels, side=side)
    claim = functools.partial(bound, process, n_obs)
    return _bracket(lambda radii: evaluate(claim, radii) <= levels, scales, CLAIM_HALVINGS)[1]


def _exact_radii(law: ExactLaw, levels: FloatArray, side: Side, largest: float) -> FloatArray:
    guesses = [law.chernoff_radii(-np.log(levels / 2), sign) for sign in signs(side)]
    guess = np.nan_to_num(np.fmax.reduce(guesses), nan=largest)
    lower, _ = _bracket(lambda radii: law.limits(radii, side)[0] <= levels, guess, EXACT_HALVINGS)
    _, upper = _bracket(lambda radii: law.limits(radii, side)[1] <= levels, guess, EXACT_HALVINGS)
    if not lower.all():
        upper[law.limits(np.zeros(1), side)[1] <= levels] = 0.0
    return np.array([(lower + upper) / 2, lower, upper])


def _simulated_radii(sizes: FloatArray, levels: FloatArray, significance: float) -> FloatArray:
    """Return the sample's quantiles, with the order statistics that bracket the true ones."""
    n_paths = len(sizes)
    descending, ranks = np.r_[np.inf, np.maximum(np.sort(sizes)[::-1], 0), 0], np.arange(n_paths)
    at_most = special.bdtr(ranks, n_paths, levels[:, None])  # That so many paths pass the truth.
    low, high = np.sum(at_most < 1 - significance, axis=1), np.sum(at_most <= significance, axis=1)
    return descending[np.array([np.floor(levels * n_paths).astype(int) + 1, low + 1, high])]


def _bracket(
    is_enough: Callable[[FloatArray], Any], guess: FloatArray, n_halvings: int
) -> tuple[FloatArray, FloatArray]:
    """Return radii just below and just above the least that are enough; 0 or inf past the range."""
    # Widen by steps, as a formula may overflow far from where it is meant to be used.
    steps = np.zeros(len(guess))
    while (short := ~is_enough(guess * np.exp(steps)) & (steps < MAX_STEPS)).any():
        steps += short
    while (long := is_enough(guess * np.exp(steps - 1)) & (steps > -MAX_STEPS)).any():
        steps -= long
    low, high = guess * np.exp(steps - 1), guess * np.exp(steps)
    for _ in range(n_halvings):
        middle = (low + high) / 2
        enough = is_enough(middle)
        low, high = np.where(enough, low, middle), np.where(enough, middle, high)
    return np.where(steps > -MAX_STEPS, low, 0.0), np.where(steps < MAX_STEPS, high, np.inf)
