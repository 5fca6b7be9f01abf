"""A run: what its documents say once they are merged and reconciled."""

from typing import Any

from pydantic import Field

from .record import Agent, Frozen, Review
from .vocabulary import Acceptance, Count, Loop, NoCount, Setting, Stage, Verdict, Verifier, count_key


class Passes(Frozen):
    used: int | None
    cap: int | None


class Size(Frozen):
    files_changed: int | None
    additions: int | None
    deletions: int | None


class RoleTokens(Frozen):
    source: str
    role: str
    tokens: int
    lower_bound: bool


class Tokens(Frozen):
    total: int | None
    lower_bound: bool
    sources: dict[str, int]
    by_role: list[RoleTokens]


class Judgment(Frozen):
    verdict: Verdict
    dial: str | None
    text: str | None


class Defect(Frozen):
    severity: str | None = None
    outcome: str | None = None
    title: str | None = None

    @property
    def refuted(self) -> bool:
        return self.outcome in ("refuted", "false_positive", "invalid", "withdrawn")

    @property
    def lesser(self) -> bool:
        """A severity that isn't known to be lesser stays a Must Fix, since doubt keeps a dial up."""
        return self.severity in (
            *("should_fix", "could_fix", "nice_to_have", "nit", "nitpick", "minor", "low"),
            *("suggestion", "optional", "consider", "info", "note", "question", "non_blocking"),
        )


class Run(Frozen):
    """One piece of agent work. Unknown values are null; a count is a number or says why it is not."""

    key: str
    repo: str
    pr: int | None
    item: str | None
    finished_at: str | None
    has_dials: bool
    plan: str | None
    zone: int | None
    effective_zone: int | None
    change_type: str | None
    surfaces: list[str] | None
    deviations: str | None
    lanes: list[str] | None
    fallback_cause: str | None
    passes: dict[Loop, Passes]
    passes_run: dict[Loop, dict[Stage, int | None]]
    findings: dict[Loop, dict[Stage, dict[str, Count]]]
    verifiers: dict[Verifier, Setting | None]
    qa_findings: Count
    frontend_findings: Count
    unsure_zeros: list[str]
    reviews: list[Review]
    defects: dict[str, Defect]
    wall_clock_s: int | None
    pr_size: Size
    tokens: Tokens
    spend_ratio: float | None
    agents: list[Agent]
    judgment: Judgment | None
    acceptance: Acceptance | None
    rework_commits: int | None
    from_pull_request: list[str] = Field([], description="The values that its pull request gave, not its documents.")
    changed_surfaces: list[str] = Field([], description="What its pull request's paths imply.")
    extra: dict[str, Any]
    warnings: list[str]

    @property
    def touched(self) -> list[str]:
        """Floors are checked on these, so naming one surface hides no other that the paths show."""
        return [*(self.surfaces or ()), *self.changed_surfaces]

    @property
    def loops(self) -> list[Loop]:
        """The starter loops, then any others that its records name."""
        return list(self.findings)

    def lanes_in(self, loop: Loop) -> list[str]:
        return list(self.findings[loop][Stage.PASS1])

    def lane_count(self, loop: Loop, stage: Stage, lane: str) -> Count:
        """The count to measure by: a zero is unknown unless the review is known to have run."""
        return self._sure(f"findings.{loop}.{stage}.{lane}", self.findings[loop][stage][lane])

    def verifier_count(self, verifier: Verifier) -> Count:
        return self._sure(count_key(verifier), getattr(self, count_key(verifier)))

    def _sure(self, path: str, count: Count) -> Count:
        return NoCount.UNKNOWN if path in self.unsure_zeros else count


def standing(found: list[str], defects: dict[str, Defect]) -> frozenset[str]:
    """The ids that are yield: Must Fixes that nobody refuted."""
    return frozenset(
        name for name in found if not (name in defects and (defects[name].refuted or defects[name].lesser))
    )


def reviews_of(reviews: list[Review], loop: Loop, stage: Stage, lane: str) -> list[Review]:
    """One lane's reviews in a stage. Shadows are no part of yield."""
    return [
        review
        for review in reviews
        if review.loop == loop
        and review.lane == lane
        and not review.shadow
        and (review.number == 1) == (stage is Stage.PASS1)
    ]


def first_reports(reviews: list[Review]) -> list[Review]:
    """The reviews, less the ids that an earlier pass of their loop reported. Phases are in the order listed."""
    phases = {phase: order for order, phase in enumerate(dict.fromkeys((r.loop, r.phase) for r in reviews))}
    places = [(phases[review.loop, review.phase], review.number) for review in reviews]
    first: dict[tuple[Loop, str], tuple[int, int]] = {}
    for review, place in zip(reviews, places, strict=True):
        if isinstance(review.found, list) and not review.shadow:
            for name in review.found:
                first[review.loop, name] = min(place, first.get((review.loop, name), place))
    kept = []
    for review, place in zip(reviews, places, strict=True):
        new = review.found
        if isinstance(new, list) and not review.shadow:
            new = [name for name in new if first[review.loop, name] == place]
        kept.append(review if new == review.found else review.model_copy(update={"found": new}))
    return kept


def total_found(reviews: list[Review], defects: dict[str, Defect]) -> int:
    """Findings in these reviews, with an id that is reported twice counted once."""
    ids = [name for review in reviews if isinstance(review.found, list) for name in review.found]
    return len(standing(ids, defects)) + sum(r.found for r in reviews if isinstance(r.found, int))
