"""The settings that the stages of a check share."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from mixing.series import Progress

StageProgress: TypeAlias = Callable[[str, int, int], None]


@dataclass(frozen=True, kw_only=True)
class Run:
    """See `reports.check`."""

    seed: int
    failure_prob: float
    sparsity: int | None
    n_lags: int
    model: Any
    penalty: float | str | None
    horizon: int
    window: int | None
    n_jobs: int
    progress: StageProgress | None

    def stage(self, name: str) -> Progress | None:
        """Announce a stage, and return the callback for its steps."""
        if self.progress is None:
            return None
        self.progress(name, 0, 0)
        return functools.partial(self.progress, name)

    def keywords(self, stage: str) -> dict[str, Any]:
        """Announce a stage, and return the keywords that the long steps of `lasso` all take."""
        workers = {"n_jobs": self.n_jobs, "progress": self.stage(stage)}
        return {"failure_prob": self.failure_prob, "rng": self.seed, **workers}
