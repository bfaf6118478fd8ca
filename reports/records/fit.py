"""The part of a check's record that describes the fit and its distance from the best predictor."""

from mixing.series import Verdict
from reports.records.parts import Bound, Errors, Finding, Interval, Part, Size


class CoefficientsPart(Part, frozen=True, kw_only=True):
    """The nonzero entries, by position in features and targets; λ·weight penalises each."""

    feature: list[int]
    target: list[int]
    value: list[float]
    weight: list[float] | None = None


class PathPart(Part, frozen=True, kw_only=True):
    method: str
    penalties: list[float]
    n_nonzero: list[int]
    criterion: list[float | None] | None


class Distance(Errors, frozen=True, kw_only=True):
    """share is prediction over the total variance of the responses."""

    share: Bound = None


class HeadlineBound(Finding, frozen=True, kw_only=True):
    frobenius: Bound
    prediction: Bound
    method: str
    collinear: list[str]
    estimate: Distance | None
    share: Bound = None


class ResponsePart(Distance, frozen=True, kw_only=True):
    name: str


class SparsityPart(Errors, frozen=True, kw_only=True):
    sparsity: int
    refuted: bool


class ConfidenceSet(Finding, frozen=True, kw_only=True):
    """lower and upper run over the nonzero coefficients."""

    min_sparsity: int
    frobenius: Bound
    prediction: Bound
    lower: list[Bound]
    upper: list[Bound]
    table: list[SparsityPart]


class HypothesisPart(Part, frozen=True, kw_only=True):
    statement: str
    value: float | None
    required: Bound
    verdict: Verdict
    reason: str


class TheoremPart(Finding, frozen=True, kw_only=True):
    frobenius: Bound
    prediction: Bound
    hypotheses: list[HypothesisPart]


class FitTheorem(TheoremPart, frozen=True, kw_only=True):
    """fault is the condition that makes the bound vacuous, in a clause."""

    published: TheoremPart
    share: Bound = None
    vacuous: bool | None = None
    fault: str | None = None


class TheoryRowPart(FitTheorem, frozen=True, kw_only=True):
    sparsity: int
    curvature: float
    re_tolerance: float
    n_obs_needed: Size
    certified: Distance | None = None


class MasterPart(FitTheorem, frozen=True, kw_only=True):
    """With D by the bootstrap; certified has D by concentration."""

    table: list[TheoryRowPart]
    certified: FitTheorem | None = None


class EigenvaluePart(Finding, frozen=True, kw_only=True):
    sparsity: int
    curvature: float
    re_tolerance: float
    curvature_upper: Bound
    min_eigenvalue: float


class DeviationPart(Finding, frozen=True, kw_only=True):
    deviation: Bound


class ConcentrationPart(DeviationPart, frozen=True, kw_only=True):
    screened: list[str]
    product: Bound
    polarisation: Bound
    direct: Bound
    route: str | None = None


class StepPart(Finding, frozen=True, kw_only=True):
    name: str
    quantity: str
    value: float | None


class ResidualTestPart(Part, frozen=True, kw_only=True):
    moment: str
    source: str
    p_value: float | None
    verdict: Verdict
    reason: str


class ResidualTail(Part, frozen=True, kw_only=True):
    exponent_interval: Interval
    scale_upper: Bound
    moments_at_least: float


class ResidualsPart(Finding, frozen=True, kw_only=True):
    tests: list[ResidualTestPart]
    more_lags: bool
    beta: float | None
    tail: ResidualTail | None


class Conditions(Part, frozen=True, kw_only=True):
    """RE, DB and the chain of steps between them; applies is false after a break."""

    theory_penalty: Bound
    theory_penalty_empties_fit: bool
    n_obs_needed: Size
    n_obs_reason: str
    applies: bool
    restricted_eigenvalue: EigenvaluePart
    bootstrap_deviation: DeviationPart
    concentration_deviation: ConcentrationPart
    links: list[StepPart]
    residuals: ResidualsPart | None = None


class FitPart(Part, frozen=True, kw_only=True):
    """The fit that was checked. What a user's model does not have is null."""

    penalty: float | None
    n_nonzero: int | None
    converged: bool | None
    solver_residual: float | None
    penalty_method: str
    penalty_reason: str
    features: list[str]
    targets: list[str]
    fit_size: Distance
    coefficients: CoefficientsPart
    path: PathPart | None
    withheld: bool
    error_bound: HeadlineBound
    responses: list[ResponsePart]
    confidence_set: ConfidenceSet | None
    master_bound: MasterPart
    conditions: Conditions | None
    model: str | None = None
    clip: float | None = None
    true_error: Distance | None = None
