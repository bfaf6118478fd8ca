"""The Lasso on time series: fit it, test its forecasts and its links, and bound its error."""

from lasso.assess import Assessment, assess
from lasso.errors.bound import ErrorBound, SparsityRow, error_bound
from lasso.errors.deviation import DeviationBound, deviation_bound
from lasso.errors.estimate import ErrorEstimate, FitError, estimate_error, fit_error
from lasso.errors.reporting import ResponseErrors
from lasso.fitting.design import lagged_design
from lasso.fitting.fits import LassoFit, LassoPath, LinearFit
from lasso.fitting.models import model_lags
from lasso.fitting.regression import Regression
from lasso.fitting.search import PenaltyChoice
from lasso.fitting.solver import fit, fit_path
from lasso.forecasting.gains import Gain, RobustGain
from lasso.forecasting.walk import Backtest, backtest
from lasso.inference.causality import granger
from lasso.inference.coefficients import Inference, infer
from lasso.inference.links import Links
from lasso.selection import ModelChoice, fit_model, select_penalty
from lasso.theory.calculator import Guarantee, guarantee
from lasso.theory.cases import Landscape, landscape
from lasso.theory.curvature import CurvatureBound, re_by_concentration
from lasso.theory.eigenvalue import RestrictedEigenvalue, restricted_eigenvalue
from lasso.theory.master import Hypothesis, MasterBound, TheoremBound, master_bound
from lasso.theory.minimax import MinimaxBound, minimax_bound
from lasso.theory.noise import NoiseBound, db_by_concentration
from lasso.theory.observed.bound import FitBound
from lasso.theory.observed.deviation import EstimatedDeviation
from lasso.theory.observed.links import Link
from lasso.theory.observed.residuals import ResidualCheck, ResidualTest
from lasso.theory.observed.table import TheoryRow
from lasso.theory.routes import Route
from lasso.truth.errors import TrueErrors, exact_deviation, true_errors
from lasso.truth.examples import PaperExample, paper_example
from lasso.truth.var import VAR, Predictor, sparse_var
from mixing.series import Basis, InputError, Verdict

__all__ = [
    "VAR",
    "Assessment",
    "Backtest",
    "Basis",
    "CurvatureBound",
    "DeviationBound",
    "ErrorBound",
    "ErrorEstimate",
    "EstimatedDeviation",
    "FitBound",
    "FitError",
    "Gain",
    "Guarantee",
    "Hypothesis",
    "Inference",
    "InputError",
    "Landscape",
    "LassoFit",
    "LassoPath",
    "LinearFit",
    "Link",
    "Links",
    "MasterBound",
    "MinimaxBound",
    "ModelChoice",
    "NoiseBound",
    "PaperExample",
    "PenaltyChoice",
    "Predictor",
    "Regression",
    "ResidualCheck",
    "ResidualTest",
    "ResponseErrors",
    "RestrictedEigenvalue",
    "RobustGain",
    "Route",
    "SparsityRow",
    "TheoremBound",
    "TheoryRow",
    "TrueErrors",
    "Verdict",
    "assess",
    "backtest",
    "db_by_concentration",
    "deviation_bound",
    "error_bound",
    "estimate_error",
    "exact_deviation",
    "fit",
    "fit_error",
    "fit_model",
    "fit_path",
    "granger",
    "guarantee",
    "infer",
    "lagged_design",
    "landscape",
    "master_bound",
    "minimax_bound",
    "model_lags",
    "paper_example",
    "re_by_concentration",
    "restricted_eigenvalue",
    "select_penalty",
    "sparse_var",
    "true_errors",
]
