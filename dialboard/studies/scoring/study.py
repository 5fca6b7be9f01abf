"""A study, as its file states it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Annotated

from pydantic import AfterValidator, Field

from .fields import KEYWORD, NUMBER, OR_UNKNOWN, Dollars, Name, Quantity, Title

MAX_REPEATS = 100
MAX_ATTEMPTS = 100
MAX_A_LINE = 500

RepeatNumber = Annotated[int, Field(ge=1, le=MAX_REPEATS), NUMBER]
AttemptNumber = Annotated[int, Field(ge=0, le=MAX_ATTEMPTS), NUMBER]


class Severity(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


class Split(StrEnum):
    HELD_OUT = "held_out"
    CALIBRATION = "calibration"


class Level(StrEnum):
    """How sure the reviewer was of a finding."""

    CERTAIN = "certain"
    SUPPORTED = "supported"
    QUESTION = "question"


class ReviewStatus(StrEnum):
    OK = "ok"
    PARTIAL = "partial"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class StudyHeading:
    """The study's own line. With `repeats`, every lane owes that many reviews of every case."""

    name: Name
    scorer: Name
    repeats: RepeatNumber | None = None


@dataclass(frozen=True, slots=True)
class KnownDefect:
    id: Name
    severity: Annotated[Annotated[Severity, KEYWORD] | None, OR_UNKNOWN] = None
    neutral: bool = False
    title: Title = ""

    def is_required(self, min_severity: Severity) -> bool:
        """Say whether a lane is expected to catch it. One of unknown severity is never left out."""
        if self.neutral:
            return False
        return self.severity is None or self.severity.rank >= min_severity.rank


@dataclass(frozen=True, slots=True)
class Case:
    """A change whose defects are known. One with no defects is a control."""

    id: Name
    defects: Annotated[tuple[KnownDefect, ...], Field(max_length=MAX_A_LINE)]
    group: Title = ""
    split: Annotated[Split, KEYWORD] = Split.HELD_OUT


def _sorted_once(ids: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(set(ids)))


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing that a review reported. Until it is `judged`, nobody has compared it with the known defects."""

    matches: Annotated[tuple[Name, ...], AfterValidator(_sorted_once)] = ()
    gating: bool = True
    verified: bool = False
    level: Annotated[Annotated[Level, KEYWORD] | None, OR_UNKNOWN] = None
    severity: Annotated[Annotated[Severity, KEYWORD] | None, OR_UNKNOWN] = None
    title: Title = ""
    judged: bool = True

    @property
    def is_false(self) -> bool:
        return self.judged and not self.matches


@lru_cache(maxsize=4096)
def _shared(finding: Finding) -> Finding:
    """Return an equal finding that was read before, if there is one. Most of a large study's findings are alike."""
    return finding


@dataclass(frozen=True, slots=True)
class CaseReview:
    """One attempt by a lane at one repeat of a case."""

    case: Name
    lane: Name
    repeat: RepeatNumber = 1
    status: Annotated[ReviewStatus, KEYWORD] = ReviewStatus.OK
    verdict: Annotated[Annotated[Name, KEYWORD] | None, OR_UNKNOWN] = None
    tokens: Quantity = None
    seconds: Quantity = None
    findings: Annotated[tuple[Annotated[Finding, AfterValidator(_shared)], ...], Field(max_length=MAX_A_LINE)] = ()
    cost_usd: Dollars = None
    attempt: AttemptNumber = 1
    list_price_date: date | None = None
    """The day of the price list, if `cost_usd` is a list price."""
    error: Title | None = field(default=None, compare=False)
    """Why it was not completed. It bears on no score, so two lines that differ only in this are one review."""

    @property
    def complete(self) -> bool:
        return self.status is ReviewStatus.OK

    @property
    def failed(self) -> bool:
        return self.status is ReviewStatus.FAILED

    @property
    def reported(self) -> tuple[Finding, ...]:
        """Return the findings that count. What a failed review says counts for nothing."""
        return () if self.status is ReviewStatus.FAILED else self.findings


class OwedReviews:
    """All that one lane owed on one case. `reviews` is by repeat, with None for one that is missing.

    `replaced` holds the attempts that a retry took the place of. They cost something, and count for nothing else.
    """

    __slots__ = ("case", "given", "replaced", "reviews")

    def __init__(
        self, case: Case, reviews: Mapping[int, CaseReview | None], replaced: Sequence[CaseReview] = ()
    ) -> None:
        self.case = case
        self.reviews = reviews
        self.replaced = replaced
        self.given = [review for review in reviews.values() if review]

    @property
    def complete(self) -> bool:
        return all(review and review.complete for review in self.reviews.values())

    @property
    def findings(self) -> Iterator[Finding]:
        for review in self.given:
            yield from review.reported


@dataclass(frozen=True)
class ReadingRemarks:
    """What the reader passed over or overruled, which the scores must not hide."""

    ignored_keys: Sequence[str] = ()
    findings_in_approvals: int = 0


def _attempt_rank(review: CaseReview) -> tuple[bool, bool, int]:
    """Return a key by which a complete attempt beats a partial one, that a failed one, and a later an earlier."""
    return review.complete, not review.failed, review.attempt


@dataclass(frozen=True)
class Study:
    """Cases and their reviews. `owed` gives the repeats by lane and case, where the study was cut from others."""

    heading: StudyHeading
    cases: Sequence[Case]
    reviews: Sequence[CaseReview]
    owed: Mapping[tuple[str, str], int] = field(default_factory=dict)
    remarks: ReadingRemarks = field(default=ReadingRemarks(), compare=False)

    @cached_property
    def lanes(self) -> list[str]:
        reviewing = {review.lane for review in self.reviews}
        owing = {lane for lane, _ in self.owed}
        return sorted(reviewing | owing)

    def lane_named(self, name: str) -> str | None:
        """Return the study's own spelling of a lane, or None if it has no such lane."""
        for lane in self.lanes:
            if lane.casefold() == name.casefold():
                return lane
        return None

    def repeats(self, lane: str, case_id: str) -> int:
        """Return how many reviews a lane owes on a case.

        Unless the study says, a repeat is owed where both the lane and the case have had it, so that a subset may be
        repeated alone.
        """
        stated = self.owed.get((lane, case_id), self.heading.repeats)
        if stated:
            return stated
        of_lane = self._highest_repeat_by_lane.get(lane, 1)
        of_case = self._highest_repeat_by_case.get(case_id, of_lane)
        return min(of_lane, of_case)

    def owed_by(self, lane: str) -> Iterator[OwedReviews]:
        for case in self.cases:
            yield self.owed_on(lane, case)

    def held_out_by(self, lane: str) -> list[OwedReviews]:
        return [owed for owed in self.owed_by(lane) if owed.case.split is Split.HELD_OUT]

    def owed_on(self, lane: str, case: Case) -> OwedReviews:
        reviews: dict[int, CaseReview | None] = dict.fromkeys(range(1, self.repeats(lane, case.id) + 1))
        replaced = []
        for attempt in self._attempts.get((lane, case.id), ()):
            if reviews[attempt.repeat]:
                replaced.append(attempt)
            else:
                reviews[attempt.repeat] = attempt
        return OwedReviews(case, reviews, tuple(replaced))

    @cached_property
    def _attempts(self) -> dict[tuple[str, str], list[CaseReview]]:
        """Return the reviews by lane and case. In each repeat, the attempt that counts comes before the others."""
        attempts = defaultdict(list)
        for review in self.reviews:
            attempts[review.lane, review.case].append(review)
        for of_one_case in attempts.values():
            of_one_case.sort(key=_attempt_rank, reverse=True)
        return dict(attempts)

    @cached_property
    def _highest_repeat_by_lane(self) -> dict[str, int]:
        highest: dict[str, int] = {}
        for review in self.reviews:
            highest[review.lane] = max(review.repeat, highest.get(review.lane, 1))
        return highest

    @cached_property
    def _highest_repeat_by_case(self) -> dict[str, int]:
        highest: dict[str, int] = {}
        for review in self.reviews:
            highest[review.case] = max(review.repeat, highest.get(review.case, 1))
        return highest
