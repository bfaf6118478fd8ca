"""Concentration inequalities as numbers, and the means to test them."""

from concentration import processes
from concentration.assess import BoundCurve, MeanAssessment, assess
from concentration.bounds.base import Choice, TailBound
from concentration.bounds.bernstein import bernstein_bound
from concentration.bounds.blocking import (
    block_partition,
    fixed_blocks_bound,
    textbook_bound,
    yu_coupling_error,
)
from concentration.bounds.gaussian import gaussian_mean_bound, gaussian_quadratic_bound
from concentration.bounds.mean import (
    block_variance_bound,
    chebyshev_bound,
    explicit_bound,
    independent_bound,
    max_bound,
    mean_bound,
    moment_bound,
)
from concentration.bounds.merlevede import (
    MerlevedeConstants,
    calibrate_merlevede_constants,
    derive_merlevede_constants,
    merlevede_bound,
)
from concentration.bounds.sample_size import required_n_obs
from concentration.forecasts.compare import ForecastComparison, compare_forecasts
from concentration.martingale.fixed import martingale_bound
from concentration.martingale.self_normalised import self_normalised_norm, self_normalised_radii
from concentration.means.interval import MeanInterval, mean_interval
from concentration.published.comparison import BoundComparison, compare
from concentration.published.entries import catalogue
from concentration.published.entry import CatalogueEntry
from concentration.published.markov import markov_bound
from concentration.variances import estimate_variances
from concentration.verify.claims import Claim
from concentration.verify.constants import BestConstant, best_constant
from concentration.verify.exact import exact_tail, has_exact_tail, verify_exact
from concentration.verify.falsify import assert_bound_holds, falsify
from concentration.verify.judge import Verification
from concentration.verify.simulate import Sampler, verify
from concentration.verify.trial import Counterexample
from mixing.series import Basis, InputError, Verdict

__all__ = [
    "Basis",
    "BestConstant",
    "BoundComparison",
    "BoundCurve",
    "CatalogueEntry",
    "Choice",
    "Claim",
    "Counterexample",
    "ForecastComparison",
    "InputError",
    "MeanAssessment",
    "MeanInterval",
    "MerlevedeConstants",
    "Sampler",
    "TailBound",
    "Verdict",
    "Verification",
    "assert_bound_holds",
    "assess",
    "bernstein_bound",
    "best_constant",
    "block_partition",
    "block_variance_bound",
    "calibrate_merlevede_constants",
    "catalogue",
    "chebyshev_bound",
    "compare",
    "compare_forecasts",
    "derive_merlevede_constants",
    "estimate_variances",
    "exact_tail",
    "explicit_bound",
    "falsify",
    "fixed_blocks_bound",
    "gaussian_mean_bound",
    "gaussian_quadratic_bound",
    "has_exact_tail",
    "independent_bound",
    "markov_bound",
    "martingale_bound",
    "max_bound",
    "mean_bound",
    "mean_interval",
    "merlevede_bound",
    "moment_bound",
    "processes",
    "required_n_obs",
    "self_normalised_norm",
    "self_normalised_radii",
    "textbook_bound",
    "verify",
    "verify_exact",
    "yu_coupling_error",
]
