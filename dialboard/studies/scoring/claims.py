"""What it takes to claim that a lane misses almost nothing."""

from dataclasses import dataclass
from math import ceil, log


@dataclass(frozen=True)
class MissRateClaim:
    """To claim a miss rate under `miss_rate`, so many independent defects must all be caught."""

    miss_rate: float = 0.01
    confidence: float = 0.95

    @property
    def defects_needed(self) -> int:
        """Return the number by the exact one-sided test."""
        return ceil(log(1 - self.confidence) / log(1 - self.miss_rate))

    def weeks(self, runs_a_week: float | None) -> int | None:
        """Return how long that takes with one known defect in each run, or None for a team with no runs."""
        if not runs_a_week:
            return None
        return ceil(self.defects_needed / runs_a_week)
