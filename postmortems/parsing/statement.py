"""What one document, or several once merged, state of a run's reviews."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from . import paths
from .bot_loop import BotLoop
from .record import Facts, Review
from .review_findings import Defect
from .vocabulary import STARTER_LOOPS, STARTER_VERIFIERS, Count, Loop, NoCount, Stage, Verifier


@dataclass
class Statement:
    """The facts and reviews from which counts are settled. A `corrected` path is taken as it stands."""

    facts: Facts
    reviews: list[Review]
    primary_lane: str
    corrected: Collection[str] = ()
    bots: BotLoop = field(default_factory=BotLoop)
    written_lanes: dict[Loop, set[str]] = field(init=False)
    """For each loop, the lanes that `findings` gives a count for."""

    def __post_init__(self) -> None:
        self.written_lanes = {}
        for path in self.facts:
            if counted := paths.count_path(path):
                self.written_lanes.setdefault(counted.loop, set()).add(counted.lane)

    def loops(self) -> list[Loop]:
        named = {paths.loop_of(path) for path in self.facts}
        named.update(review.loop for review in self.reviews)
        return _starters_first(STARTER_LOOPS, named)

    def verifiers(self) -> list[Verifier]:
        return _starters_first(STARTER_VERIFIERS, map(paths.verifier_of, self.facts))

    def count(self, path: str) -> Count | None:
        written: Count | None = self.facts.get(path)
        return NoCount(written) if isinstance(written, str) else written

    def written_count(self, loop: Loop, stage: Stage, lane: str) -> Count | None:
        return self.count(str(paths.CountPath(loop, stage, lane)))

    def missing_part(self, path: str, count: Count) -> NoCount | None:
        """Why this count is partial. A larger count from another document, or a correction, is whole."""
        marked_count, reason = self.facts.get(paths.partial(path), (None, None))
        if marked_count != count or path in self.corrected:
            return None
        return NoCount(reason)


def defects_in(facts: Facts) -> dict[str, Defect]:
    by_id: dict[str, dict[str, Any]] = {}
    for path, value in facts.items():
        if path.startswith("defects."):
            _, key, name = path.split(".", 2)
            by_id.setdefault(name, {})[key] = value
    return {name: Defect(**parts) for name, parts in by_id.items()}


def _starters_first(starters: tuple[str, ...], named: Iterable[str | None]) -> list[str]:
    others = {name for name in named if name and name not in starters}
    return [*starters, *sorted(others)]
