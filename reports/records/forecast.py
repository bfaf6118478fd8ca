"""The parts of a check's record on the walk-forward forecasts and on the links."""

from mixing.series import Basis, Verdict
from reports.records.parts import Bound, Part


class Share(Part, frozen=True, kw_only=True):
    """A share of the benchmark's loss, with its large-sample interval."""

    gain: Bound
    lower: Bound
    upper: Bound


class RobustGainPart(Share, frozen=True, kw_only=True):
    """In Huber's loss, with the ends of the martingale bound."""

    proven_lower: Bound
    proven_upper: Bound
    basis: Basis


class TargetGain(Share, frozen=True, kw_only=True):
    name: str


class GainPart(Share, frozen=True, kw_only=True):
    """In squared error, pooled over the targets; cumulative runs over the forecast's times."""

    verdict: Verdict
    robust: RobustGainPart
    targets: list[TargetGain]
    cumulative: list[Bound]


class NextForecast(Part, frozen=True, kw_only=True):
    """Of the transformed series; coverage is that of n_checked earlier intervals.

    in_file_units has the forecast and both ends with the transform undone, where it can be.
    """

    name: str
    forecast: float | None
    lower: Bound
    upper: Bound
    coverage: float | None
    n_checked: int
    in_file_units: list[float | None]

    @property
    def is_transformed(self) -> bool:
        return self.in_file_units[0] is None

    @property
    def forecast_and_ends(self) -> list[float | None]:
        """In the file's units, unless the transform cannot be undone."""
        return (
            [self.forecast, self.lower, self.upper] if self.is_transformed else self.in_file_units
        )


class ForecastPart(Part, frozen=True, kw_only=True):
    name: str
    reason: str
    basis: Basis
    n_forecasts: int
    n_refits: int
    horizon: int
    window: int | None
    hindsight: str
    times: list[str]
    against: dict[str, GainPart]
    next: list[NextForecast]
    next_reason: str


class TestsPart(Part, frozen=True, kw_only=True):
    """Each list runs over the tests, strongest first; cause and effect are series' names."""

    cause: list[str]
    effect: list[str]
    size: list[float | None]
    statistic: list[float | None]
    p_value: list[float | None]
    adjusted_p_value: list[float | None]
    discovered: list[bool]


class LinksPart(Part, frozen=True, kw_only=True):
    reason: str
    basis: Basis
    false_discovery_rate: float
    n_tests: int
    n_discovered: int
    controls: str
    collinear: list[list[str]]
    extra_lags: dict[str, int]
    withheld_causes: dict[str, str]
    withheld_effects: dict[str, str]
    tests: TestsPart
