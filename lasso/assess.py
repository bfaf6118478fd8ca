"""Run the theory's chain on one data set: estimates → tail bound → RE → DB → master theorem."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from concentration.martingale.generating import usable_variance
from lasso.errors.bound import TABLE_SPARSITIES
from lasso.errors.deviation import DeviationBound, deviation_bound
from lasso.fitting.regression import Regression
from lasso.theory.eigenvalue import RestrictedEigenvalue, bracket
from lasso.theory.master import PUBLISHED_PENALTY
from lasso.theory.observed import links
from lasso.theory.observed.any_fit import Estimate
from lasso.theory.observed.bound import FitBound, Theorem
from lasso.theory.observed.design import Design
from lasso.theory.observed.deviation import EstimatedDeviation
from lasso.theory.observed.links import Link
from lasso.theory.observed.noise import (
    concentrated_noise,
    ideal_scores,
    resampled_noise,
    suspected_faults,
)
from lasso.theory.observed.residuals import ResidualCheck
from lasso.theory.observed.route import Stated, check_and_concentrate
from lasso.theory.observed.table import TheoryRow, extrapolation, n_obs_reason
from mixing import Dependence
from mixing.series import (
    Basis,
    InputError,
    Progress,
    Seed,
    Verdict,
    check_count,
    check_failure_prob,
    check_nonnegative,
    check_positive,
)
from tails import Envelope

_RE_EFFORT = 0.2  # The bounds hardly depend on the RE pair, so its search gets this share of work.


@dataclass(frozen=True, eq=False)
class Assessment:
    """What the theory says of one fit.

    Attributes
    ----------
    master, certified : FitBound
        The master theorem for this fit, with D by the bootstrap and by concentration.
    sparsity : int or None
        The k given.
    table : tuple of TheoryRow
        Both bounds for several k.
    explained : float
        The share of the responses' variance that the fit's predictions have.
    residuals : ResidualCheck
    restricted_eigenvalue : RestrictedEigenvalue
        For the k given, or for k = 1, the most favourable.
    bootstrap, concentration
        DB by two routes. ``deviation`` is the bootstrap's D, or the other where it has none.
    theory_penalty_empties_fit : bool
        Whether the Lasso at ``theory_penalty``, which is 4D, has no nonzero coefficient.
    links : tuple of Link
        The five steps that lead to ``certified``, in order.
    n_obs_needed, n_obs_reason
        The T at which ``certified`` would stop being vacuous if every estimate stayed as it is.
    """

    master: FitBound
    certified: FitBound
    sparsity: int | None
    table: tuple[TheoryRow, ...]
    explained: float
    residuals: ResidualCheck
    restricted_eigenvalue: RestrictedEigenvalue
    bootstrap: DeviationBound
    concentration: EstimatedDeviation
    deviation: float
    theory_penalty_empties_fit: bool
    links: tuple[Link, ...]
    n_obs_needed: float
    n_obs_reason: str
    basis: Basis = Basis.ESTIMATED

    @property
    def theory_penalty(self) -> float:
        return PUBLISHED_PENALTY * self.deviation

    @property
    def first_failure(self) -> Link:
        """The first link that is not supported, or else a false one with the name "none"."""
        failures = (link for link in self.links if link.verdict != Verdict.SUPPORTED)
        return next(failures, links.NO_FAILURE)

    @property
    def verdict(self) -> Verdict:
        return Verdict.worst(*(link.verdict for link in self.links))

    @property
    def reason(self) -> str:
        """That of the first link with the worst verdict, or of the last if all are supported."""
        order = self.links if self.first_failure else self.links[::-1]
        return next(link.reason for link in order if link.verdict == self.verdict)

    def __repr__(self) -> str:
        lines = [f"Assessment({self.verdict}, {self.basis})", f"master: {self.master.reason}"]
        lines += [f"errors: {self.residuals.reason}"]
        lines += [f"{link.name}: {link.verdict}. {link.reason}" for link in self.links]
        return "\n  ".join([*lines, self.n_obs_reason])


def assess(
    X: Any,
    Y: Any,
    fit: Any,
    *,
    sparsity: int | None = None,
    l1_norm: float | None = None,
    noise: Envelope | None = None,
    noise_variance: float | None = None,
    failure_prob: float = 0.05,
    min_sparsity: int = 0,
    stationary: bool = True,
    envelopes: Sequence[Envelope] = (),
    decay_models: Sequence[Dependence] = (),
    n_lags: int = 0,
    breaks: Sequence[int] = (),
    rng: Seed = None,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> Assessment:
    """Bound the error of any linear fit by the master theorem, and check its conditions.

    Curvature is certified for the observed design, so all of δ goes to bounding X'W/T. The
    bootstrap does that for ``master``, and a concentration inequality for ``certified``: one for
    martingales if the errors pass as unpredictable, and otherwise one for mixing sequences.
    Conditions (not checked): the series are stationary.

    Parameters
    ----------
    X, Y
        As in `fit`.
    fit : LinearFit, or an array or DataFrame of shape (n_features, n_targets)
        Any estimate of Θ*, such as the Lasso at any penalty.
    sparsity : int, optional
        k, the most nonzero coefficients of one response in Θ*. It is never guessed.
    l1_norm : float, optional
        A bound on the ℓ1 norm of each column of Θ*. Either this or k is needed if p ≥ T.
    noise, noise_variance : tails.Envelope and float, optional
        Declare that each response's errors are independent of the past and of X, with this
        envelope and at most this variance. By default both are estimated from the residuals.
    failure_prob : float
        For each of ``master`` and ``certified``.
    min_sparsity : int
        A smaller k is known to be false, as by `error_bound`, and gets no bound.
    stationary : bool
        False if some series has a break. There is then no bound by concentration.
    envelopes, decay_models : sequences, optional
        Estimates already made for the series behind X and Y, in the units of X. They can only
        make the mixing route more cautious.
    n_lags : int
        The number of lags in X, if it is not a `Regression.lagged`.
    breaks : sequence of int
        The positions of the rows of X that follow a gap in time.
    rng, n_jobs, progress
        For the bootstrap.

    Returns
    -------
    Assessment

    Examples
    --------
    >>> import lasso
    >>> process = lasso.sparse_var(5, 1, rng=0)
    >>> X, Y = lasso.lagged_design(process.sample(2000, rng=0), 1)
    >>> fitted = lasso.fit(X, Y, 0.1)
    >>> found = assess(X, Y, fitted, sparsity=1, rng=0)
    >>> error = lasso.true_errors(X, Y, fitted, process.coef)
    >>> error.frobenius < found.master.frobenius < found.certified.frobenius < 5 * error.frobenius
    True
    """
    _check_kinds(envelopes, decay_models)
    failure_prob = check_failure_prob(failure_prob)
    n_lags = check_count("n_lags", n_lags, minimum=0)
    min_sparsity = check_count("min_sparsity", min_sparsity, minimum=0)
    l1_norm = None if l1_norm is None else check_nonnegative("l1_norm", l1_norm)
    if noise_variance is not None:
        noise_variance = check_positive("noise_variance", noise_variance)
    if noise is not None:
        noise_variance = usable_variance(noise, noise_variance)
    regression = Regression.of(X, Y)
    n_obs, n_features = regression.features.shape
    if sparsity is not None:
        sparsity = min(check_count("sparsity", sparsity), n_features)
    breaks = list(breaks) or regression.breaks
    if regression.source is not None:
        n_lags = n_lags or max(regression.source.lags, default=0)
    pair = bracket(regression.gram, sparsity or 1, regression.feature_labels, _RE_EFFORT)
    estimate = Estimate.of(Design(regression, pair.min_eigenvalue), regression.as_coef(fit, "fit"))

    delayed = [model.shifted(n_lags) for model in decay_models]
    stated = Stated(noise, noise_variance, envelopes, delayed, breaks, stationary)
    check, concentration = check_and_concentrate(estimate, stated, n_lags, failure_prob, n_jobs)
    bootstrap = deviation_bound(
        regression,
        None,
        estimate.coef,
        failure_prob=failure_prob,
        rng=rng,
        n_jobs=n_jobs,
        progress=progress,
    )

    resampled = resampled_noise(estimate, bootstrap, suspected_faults(check))
    concentrated = concentrated_noise(estimate, concentration, resampled)
    sparsities = sorted({sparsity or 1, *(k for k in TABLE_SPARSITIES if k <= n_features)})
    theorem = Theorem(
        fit,
        estimate,
        pair,
        sparsities,
        ideal=ideal_scores(estimate, failure_prob),
        l1_norm=l1_norm,
        min_sparsity=min_sparsity,
    )
    needed = extrapolation(concentration, n_obs, theorem.size)
    bounds = {
        k: (theorem.bound(resampled, k), theorem.bound(concentrated, k))
        for k in [None, *sparsities]
    }
    master, certified = bounds[sparsity]
    deviation = (concentration if resampled.scores is None else bootstrap).deviation
    return Assessment(
        master=master,
        certified=certified,
        sparsity=sparsity,
        table=tuple(
            TheoryRow(k, *pair.best_for(k), *bounds[k], needed(bounds[k][1])) for k in sparsities
        ),
        explained=theorem.share(theorem.size),
        residuals=check,
        restricted_eigenvalue=pair,
        bootstrap=bootstrap,
        concentration=concentration,
        deviation=deviation,
        theory_penalty_empties_fit=PUBLISHED_PENALTY * deviation >= regression.largest_penalty,
        links=(
            links.estimates_link(concentration),
            links.tail_link(concentration),
            links.curvature_link(pair),
            links.deviation_link(
                concentration, bootstrap.deviation, regression.largest_penalty / 2
            ),
            links.theorem_link(certified),
        ),
        n_obs_needed=needed(certified),
        n_obs_reason=n_obs_reason(certified, needed(certified), n_obs),
    )


def _check_kinds(envelopes: Sequence[Any], decay_models: Sequence[Any]) -> None:
    if not all(isinstance(each, Envelope) for each in envelopes):
        raise InputError("`envelopes` holds something else; give each tail fit's .envelope.")
    if not all(isinstance(each, Dependence) for each in decay_models):
        raise InputError("`decay_models` holds something else; give each decay fit's .model.")
