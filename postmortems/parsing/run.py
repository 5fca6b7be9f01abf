"""A run: what its documents say once they are merged and reconciled."""

from collections.abc import Iterable
from typing import Any

from pydantic import ConfigDict, Field

from .paths import CountPath
from .record import Agent, Frozen, Review
from .review_findings import Defect
from .vocabulary import (
    BOTS,
    Acceptance,
    Count,
    Loop,
    NoCount,
    Setting,
    Stage,
    ValueOrigin,
    Verdict,
    Verifier,
    count_key,
)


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


class Run(Frozen):
    """One piece of agent work. Unknown values are null; a count is a number or says why it is not.

    Each verifier has its count under a key of its own, such as `a11y_findings`.
    """

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Count] = Field(init=False)

    key: str
    repo: str
    pr: int | None
    item: str | None
    branch: str | None = None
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
    partial_counts: dict[str, NoCount] = Field({}, description="Counts that are lower bounds, and why.")
    partly_seen: list[Loop] = Field([], description="Loops whose lanes and passes are only lower bounds.")
    measured_only: bool = Field(False, description="All its documents are measurements.")
    bots_only: bool = Field(False, description="Only what review bots said of it is known.")
    reviews: list[Review]
    unpaired_reviews: list[Review] = Field(
        default_factory=list, description="Measured reviews that could not be paired with its own. No part of yield."
    )
    defects: dict[str, Defect]
    wall_clock_s: int | None
    active_s: int | None = Field(None, description="The part of the wall clock in which agents worked.")
    idle_s: int | None = Field(None, description="The part of the wall clock in which the run waited.")
    pr_size: Size
    tokens: Tokens
    cost_usd: float | None = Field(None, description="What the whole run says that it cost, review included.")
    cost_lower_bound: bool = False
    spend_ratio: float | None
    agents: list[Agent]
    judgment: Judgment | None
    acceptance: Acceptance | None
    rework_commits: int | None
    reverted: bool | None = Field(None, description="Whether it was undone after it merged.")
    from_pull_request: list[str] = Field([], description="The values that its pull request gave, not its documents.")
    changed_surfaces: list[str] = Field([], description="What its pull request's paths imply.")
    other_surfaces: list[str] = Field([], description="What its other documents name, beyond `surfaces`.")
    main_origin: ValueOrigin | None = Field(None, description="Where its values came from, except `other_origins`.")
    other_origins: dict[str, ValueOrigin] = Field({}, description="By path, where each other value came from.")
    extra: dict[str, Any]
    warnings: list[str]

    @property
    def touched(self) -> list[str]:
        """Every source's surfaces. Floors are checked on these, so naming one surface hides no other."""
        return [*(self.surfaces or ()), *self.changed_surfaces, *self.other_surfaces]

    @property
    def all_reviews(self) -> list[Review]:
        return [*self.reviews, *self.unpaired_reviews]

    @property
    def loops(self) -> list[Loop]:
        """The starter loops, then any others that its records name. A measurement has only those that it saw."""
        if self.measured_only:
            return [loop for loop in self.findings if self.passes_in(loop, Stage.PASS1) is not None]
        return list(self.findings)

    def lanes_in(self, loop: Loop) -> list[str]:
        """The lanes that were due in a loop. There are none if the run says nothing of them."""
        if loop not in self.findings:
            return []
        return list(self.findings[loop][Stage.PASS1])

    def passes_of(self, loop: Loop) -> Passes:
        """The passes used and the cap, as stated. Both are unknown for a loop that the run doesn't have."""
        return self.passes.get(loop) or Passes(used=None, cap=None)

    def passes_in(self, loop: Loop, stage: Stage) -> int | None:
        """How many passes ran in a stage, if that is known."""
        if loop not in self.passes_run:
            return None
        return self.passes_run[loop][stage]

    def passes_due(self, loop: Loop, stage: Stage, lane: str) -> int | None:
        """How many of a stage's passes a lane was asked for: those that ran, less those that it was left out of."""
        if self.is_transcribed(loop, lane) or self.is_swept(loop, lane):
            return len(reviews_of(self.reviews, loop, stage, lane))
        ran = self.passes_in(loop, stage)
        if ran is None:
            return None
        return max(0, ran - passes_left_out(self.reviews, loop, stage, lane))

    def is_transcribed(self, loop: Loop, lane: str) -> bool:
        """Whether only transcripts tell of a lane. Nothing was asked of it beyond the reviews that they show."""
        if not self.reviews:
            return False
        own = [review for review in self.reviews if review.loop == loop and review.lane == lane]
        return bool(own) and all(review.from_transcript for review in own)

    def reviews_by_bot(self, lane: str) -> list[Review]:
        """One bot's reviews, in the order of its passes."""
        own = [review for review in self.reviews if review.loop == BOTS and review.lane == lane and review.steered]
        return sorted(own, key=lambda review: review.number)

    def is_swept(self, loop: Loop, lane: str) -> bool:
        """Whether a lane is a bot whose comments were read. It too has only the passes that it shows."""
        return loop == BOTS and any(review.from_bot and review.lane == lane for review in self.reviews)

    @property
    def zone_is_filled_in(self) -> bool:
        """Whether a measurement gave its zone, which says where to count the run and not how it was reviewed."""
        if self.zone is None or self.origin_of("effective_zone") is ValueOrigin.CORRECTION:
            return False
        return self.origin_of("zone") is ValueOrigin.MEASUREMENT

    def lane_count(self, loop: Loop, stage: Stage, lane: str) -> Count:
        """The count to measure by. A zero is unknown unless the review is known to have run."""
        if loop not in self.findings or str(CountPath(loop, stage, lane)) in self.unsure_zeros:
            return NoCount.UNKNOWN
        return self.findings[loop][stage].get(lane, NoCount.UNKNOWN)

    def missing_part(self, loop: Loop, stage: Stage, lane: str) -> NoCount | None:
        """Why a lane's count is only "at least", if it is. Such a count covers an unknown number of passes."""
        return self.partial_counts.get(str(CountPath(loop, stage, lane)))

    def setting_of(self, verifier: Verifier) -> Setting | None:
        return self.verifiers.get(verifier)

    def verifier_count(self, verifier: Verifier) -> Count:
        """The count to measure by. It is unknown for a verifier that the run doesn't have."""
        key = count_key(verifier)
        if verifier not in self.verifiers or key in self.unsure_zeros:
            return NoCount.UNKNOWN
        count: Count = getattr(self, key)
        return count

    def origin_of(self, path: str) -> ValueOrigin | None:
        """Where the known value at this path came from."""
        return self.other_origins.get(path, self.main_origin)


def reviews_of(reviews: Iterable[Review], loop: Loop, stage: Stage, lane: str) -> list[Review]:
    """One lane's reviews in a stage, without shadows and the passes that it was left out of."""
    in_lane = [review for review in reviews if review.loop == loop and review.lane == lane]
    return [review for review in in_lane if review.steered and review.stage is stage]


def billed_reviews(run: Run) -> list[Review]:
    """The reviews whose cost counts. A lane's unpaired reviews and its stated ones are rival accounts, never added.

    The measurement wins, unless it saw fewer reviews and the stated ones come to more tokens.
    """
    reviews = run.reviews
    for payee in dict.fromkeys((review.loop, review.lane) for review in run.unpaired_reviews):
        measured = [review for review in run.unpaired_reviews if (review.loop, review.lane) == payee]
        stated = [review for review in reviews if (review.loop, review.lane) == payee and not review.not_run]
        if len(measured) >= len(stated) or _tokens_of(measured) >= _tokens_of(stated):
            reviews = [review for review in reviews if (review.loop, review.lane) != payee] + measured
    return reviews


def _tokens_of(reviews: Iterable[Review]) -> int:
    return sum(review.tokens or 0 for review in reviews)


def passes_left_out(reviews: Iterable[Review], loop: Loop, stage: Stage, lane: str) -> int:
    """How many passes of a stage a lane was left out of on purpose."""
    left_out = [review for review in reviews if review.not_run and not review.shadow]
    return sum((review.loop, review.stage, review.lane) == (loop, stage, lane) for review in left_out)
