"""A study, as its file states it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field

from postmortems.parsing.tree import printable

MAX_REPEATS = 100
MAX_A_LINE = 500


def _text(value: object) -> object:
    return str(value) if type(value) is int else value


@lru_cache(maxsize=4096)
def _name(text: str) -> str:
    """Cached, so that the rows of a large study share their names."""
    if not (name := printable(text)):
        raise ValueError("some text")
    return name


def _keyword(value: object) -> object:
    return value.strip().lower().replace("-", "_").replace(" ", "_") if isinstance(value, str) else value


def _unless_unknown(value: object) -> object:
    return None if _keyword(value) in ("unknown", "") else value


def _number(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("a number")
    return _unless_unknown(value) if isinstance(value, str) else value


Name = Annotated[str, Field(max_length=200), BeforeValidator(_text), AfterValidator(_name)]
Title = Annotated[str, BeforeValidator(_text), AfterValidator(lambda text: printable(text)[:300].rstrip())]
KEYWORD = BeforeValidator(_keyword)
OR_UNKNOWN = BeforeValidator(_unless_unknown)
Amount = Annotated[Annotated[float, Field(ge=0, le=1e13, allow_inf_nan=False)] | None, BeforeValidator(_number)]
Repeat = Annotated[int, Field(ge=1, le=MAX_REPEATS), BeforeValidator(_number)]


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
    CERTAIN = "certain"
    SUPPORTED = "supported"
    QUESTION = "question"


class ReviewStatus(StrEnum):
    OK = "ok"
    PARTIAL = "partial"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Heading:
    """With `repeats`, every lane owes that many reviews of every case."""

    name: Name
    scorer: Name
    repeats: Repeat | None = None


@dataclass(frozen=True, slots=True)
class KnownDefect:
    id: Name
    severity: Annotated[Annotated[Severity, KEYWORD] | None, OR_UNKNOWN] = None
    neutral: bool = False
    title: Title = ""

    def is_required(self, least: Severity) -> bool:
        """One of unknown severity is never left out."""
        return not self.neutral and (self.severity is None or self.severity.rank >= least.rank)


@dataclass(frozen=True, slots=True)
class Case:
    id: Name
    defects: Annotated[tuple[KnownDefect, ...], Field(max_length=MAX_A_LINE)]
    group: Title = ""
    split: Annotated[Split, KEYWORD] = Split.HELD_OUT


@dataclass(frozen=True, slots=True)
class Finding:
    matches: Annotated[tuple[Name, ...], AfterValidator(lambda ids: tuple(sorted(set(ids))))] = ()
    gating: bool = True
    verified: bool = False
    level: Annotated[Annotated[Level, KEYWORD] | None, OR_UNKNOWN] = None
    severity: Annotated[Annotated[Severity, KEYWORD] | None, OR_UNKNOWN] = None
    title: Title = ""


@lru_cache(maxsize=4096)
def _shared(finding: Finding) -> Finding:
    """Most of a large study's findings are alike, and one copy will do."""
    return finding


@dataclass(frozen=True, slots=True)
class CaseReview:
    case: Name
    lane: Name
    repeat: Repeat = 1
    status: Annotated[ReviewStatus, KEYWORD] = ReviewStatus.OK
    verdict: Annotated[Annotated[Name, KEYWORD] | None, OR_UNKNOWN] = None
    tokens: Amount = None
    seconds: Amount = None
    findings: Annotated[tuple[Annotated[Finding, AfterValidator(_shared)], ...], Field(max_length=MAX_A_LINE)] = ()

    @property
    def reported(self) -> tuple[Finding, ...]:
        """What a failed review says counts for nothing."""
        return () if self.status is ReviewStatus.FAILED else self.findings


class Sitting(NamedTuple):
    """All that one lane owed on one case, by repeat. None is a review that is missing."""

    case: Case
    reviews: Mapping[int, CaseReview | None]

    @property
    def complete(self) -> bool:
        return all(review and review.status is ReviewStatus.OK for review in self.reviews.values())

    @property
    def findings(self) -> Iterator[Finding]:
        return (finding for review in self.reviews.values() if review for finding in review.reported)


@dataclass(frozen=True)
class Study:
    """`owed` says how many repeats a lane owes on a case, where the study was cut from others."""

    heading: Heading
    cases: Sequence[Case]
    reviews: Sequence[CaseReview]
    owed: Mapping[tuple[str, str], int] = field(default_factory=dict)

    @cached_property
    def lanes(self) -> list[str]:
        return sorted({review.lane for review in self.reviews} | {lane for lane, _ in self.owed})

    @cached_property
    def _rows(self) -> dict[tuple[str, str], dict[int, CaseReview]]:
        rows: defaultdict[tuple[str, str], dict[int, CaseReview]] = defaultdict(dict)
        for review in self.reviews:
            rows[review.lane, review.case][review.repeat] = review
        return dict(rows)

    @cached_property
    def _most(self) -> tuple[dict[str, int], dict[str, int]]:
        """The highest repeat of each lane, and of each case."""
        lanes: dict[str, int] = {}
        cases: dict[str, int] = {}
        for review in self.reviews:
            lanes[review.lane] = max(review.repeat, lanes.get(review.lane, 1))
            cases[review.case] = max(review.repeat, cases.get(review.case, 1))
        return lanes, cases

    def repeats(self, lane: str, case: str) -> int:
        """A repeat is owed where both the lane and the case have had it, so a subset may be repeated alone."""
        lanes, cases = self._most
        stated = self.owed.get((lane, case), self.heading.repeats)
        return stated or min(lanes.get(lane, 1), cases.get(case, lanes.get(lane, 1)))

    def sittings(self, lane: str) -> Iterator[Sitting]:
        for case in self.cases:
            rows = self._rows.get((lane, case.id), {})
            yield Sitting(case, {n: rows.get(n) for n in range(1, self.repeats(lane, case.id) + 1)})
