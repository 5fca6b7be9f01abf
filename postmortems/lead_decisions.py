"""What the lead's decisions on one run come to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from .bots import matching
from .models import Decision
from .moves import MOVING_PATHS
from .parsing import values
from .parsing.record import Facts
from .parsing.run import Run

Action = Decision.Action


@dataclass(frozen=True)
class PairDecision(matching.Decision):
    """The lead's word on two of the bots' findings, with the lower id first."""

    by: str
    at: datetime


@dataclass(frozen=True)
class LeadDecisions:
    """What a run's decisions come to."""

    corrections: dict[str, Any]
    excluded: bool
    deleted: bool
    corrected_at: datetime | None = None
    matches: list[PairDecision] = field(default_factory=list)

    @classmethod
    def of(cls, decisions: Iterable[Decision], run: Run | None = None) -> "LeadDecisions":
        """Apply a run's decisions, in the order they were made. With the `run`, each finds its measured review."""
        corrections: dict[str, Any] = {}
        corrected_at = None
        excluded = False
        deleted = False
        matches: dict[tuple[str, ...], PairDecision] = {}
        for decision in decisions:
            path = present_path(decision, run) if run else decision.path
            if path is None:
                continue
            match decision.action:
                case Action.CORRECT:
                    corrections[path] = decision.value
                    corrected_at = decision.at
                case Action.WITHDRAW:
                    corrections.pop(path, None)
                case Action.EXCLUDE | Action.INCLUDE:
                    excluded = decision.action == Action.EXCLUDE
                case Action.JOIN | Action.SPLIT:
                    first, second = decision.value
                    same = decision.action == Action.JOIN
                    matches[first, second] = PairDecision(first, second, same, decision.by, decision.at)
                case Action.UNDO_MATCH:
                    matches.pop(tuple(decision.value), None)
                case Action.DELETE | Action.ALLOW:
                    # The run starts afresh, but where the lead moved it to.
                    corrections = {moving: corrections[moving] for moving in MOVING_PATHS if moving in corrections}
                    excluded = False
                    deleted = decision.action == Action.DELETE
        return cls(corrections, excluded, deleted, corrected_at, list(matches.values()))

    @property
    def corrected_facts(self) -> Facts:
        """The corrections, less those that moved the run."""
        facts = {path: value for path, value in self.corrections.items() if path not in MOVING_PATHS}
        # A decision is never changed, so it may hold a spelling that the reader no longer gives.
        if facts.get("change_type"):
            facts["change_type"] = values.change_type(facts["change_type"])
        return facts


def present_path(decision: Decision, run: Run) -> str | None:
    """Return the path that a decision is about, now that passes may have new numbers. None if its review has left."""
    if not decision.is_on_a_measured_review:
        return decision.path
    name = decision.path.rpartition(".")[2]
    for review in run.all_reviews:
        if decision.review_id in review.ids:
            return f"{review.path}.{name}"
    return None
