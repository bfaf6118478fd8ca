"""The parts of a check's record that describe the data and each series."""

from typing import Annotated, Any

from msgspec import Meta

from mixing.series import Basis, Verdict
from reports.records.calculator import BoundPart
from reports.records.parts import Bound, Finding, Interval, Part


class DataPart(Part, frozen=True, kw_only=True):
    """How the input was read, and the sample that was kept."""

    source: str
    sha256: str
    n_rows_read: int
    n_series_read: int
    n_obs: int
    n_series: int
    first: str
    last: str
    columns: list[str]
    notes: list[str]
    dropped: dict[str, str]
    targets: list[str]
    exog: list[str]
    breaks: list[int]
    period: int | None
    proportional: list[list[str]]
    steps: list[dict[str, Any]]


class OverviewPart(Part, frozen=True, kw_only=True):
    """Each series' range over runs of rows that start at times, in standard deviations."""

    times: list[str]
    low: list[list[float]]
    high: list[list[float]]


class StationarityPart(Finding, frozen=True, kw_only=True):
    cause: str | None
    withholds_bounds: bool
    period: int | None
    adf_statistic: float | None
    adf_pvalue: float | None
    kpss_statistic: float | None
    kpss_pvalue: float | None
    break_at: str | None


class MixingPart(Finding, frozen=True, kw_only=True):
    """The lists run over the lags. memory is the first lag at which β is below 0.05."""

    kind: str
    rate: float | None
    rate_interval: Interval
    exponent: float | None
    exponent_interval: Interval
    lags: Annotated[list[int], Meta(min_length=1)]
    beta: Annotated[list[float], Meta(min_length=1)]
    lower: Annotated[list[float], Meta(min_length=1)]
    noise_floor: list[float]
    best_fit: list[float]
    envelope: list[float]
    model: str
    memory: int | None = None
    memory_interval: Interval = None


class ClusteringPart(Part, frozen=True, kw_only=True):
    detected: bool
    p_value: float | None
    reason: str


class Survival(Part, frozen=True, kw_only=True):
    levels: list[float]
    survival: list[float]


class TailCurves(Part, frozen=True, kw_only=True):
    levels: list[float]
    envelope: list[float]
    subweibull: list[float]
    polynomial: list[float]


class TailPart(Finding, frozen=True, kw_only=True):
    """Scales and levels are in standard deviations."""

    exponent: float
    exponent_interval: Interval
    exponent_at_cap: bool
    scale: float | None
    scale_upper: Bound
    index: float | None
    index_interval: Interval
    finite_moments: int | None
    claimed_prob: float
    claimed_level: Bound
    clustering: ClusteringPart
    drivers: list[str]
    verdict_without_drivers: Verdict | None
    observed: Survival
    curves: TailCurves
    moments_at_least: float | None = None


class SeriesPart(Part, frozen=True, kw_only=True):
    name: str
    transform: str
    stationarity: StationarityPart
    mixing: MixingPart
    tail: TailPart

    @property
    def verdicts(self) -> tuple[Verdict, Verdict, Verdict]:
        return self.stationarity.verdict, self.mixing.verdict, self.tail.verdict

    @property
    def is_heavy(self) -> bool:
        return self.tail.verdict is Verdict.VIOLATED

    @property
    def severity(self) -> tuple[bool, int, int, float]:
        """A key that orders by the checks that fail, those left open, and then β at lag 1."""
        counts = self.verdicts.count(Verdict.VIOLATED), self.verdicts.count(Verdict.INCONCLUSIVE)
        return self.stationarity.withholds_bounds, *counts, self.mixing.beta[0]


class JointMixingPart(Part, frozen=True, kw_only=True):
    reason: str
    basis: Basis
    lags: list[int]
    lower: list[float]
    upper: list[float]
    directions: list[str]


class TailBoundsPart(Finding, frozen=True, kw_only=True):
    """Bounds on one series' mean; the curves run over the deviations."""

    series: str
    deviations: list[float]
    resampled: list[float]
    resampled_radius: float
    block_length: int
    n_draws: int
    bounds: list[BoundPart]


class JointBreakPart(Part, frozen=True, kw_only=True):
    series: list[str]
    at: str
    p_value: float
    reason: str


class StationarityFinding(Finding, frozen=True, kw_only=True):
    at_fault: list[str]
    joint_break: JointBreakPart | None


class MixingFinding(Finding, frozen=True, kw_only=True):
    cause: str | None
    at_fault: list[str]
    long_memory: list[str]
    memory_interval: Interval
    slowest: str


class TailFinding(Finding, frozen=True, kw_only=True):
    at_fault: list[str]
    moments_at_least: float
    exponent_interval: Interval
    heaviest: str


class Findings(Part, frozen=True, kw_only=True):
    """On these series together: all of them or, given targets, those that the fit uses."""

    series: list[str]
    stationarity: StationarityFinding
    mixing: MixingFinding
    tail: TailFinding
