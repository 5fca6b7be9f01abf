"""What the Reviewers page needs beyond the report's figures: each lane's reviews, and what any two lanes share."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import permutations
from typing import Literal, Self, TypeAlias

from dialboard.rules.measure_keys import Counted, Measure
from dialboard.rules.reviewed_run import ReviewedRun
from dialboard.rules.yields import Answer, ids
from postmortems.parsing import Run
from postmortems.parsing.bot_covers import Cover, covers
from postmortems.parsing.bot_reviews import FindingMark
from postmortems.parsing.run import reviews_of
from postmortems.parsing.vocabulary import BOTS, Loop, NoCount, Stage

from .base import Figure, Period

WorkCount: TypeAlias = Literal[
    "reviews", "failed", "unknown", "cut_short", "compared", "unconfirmed", "addressed", "dismissed"
]


@dataclass(frozen=True)
class LaneWorkMeasure(Measure):
    """A lane in a loop. `reviews` include the `failed` ones, and those whose answer is `unknown`.

    `cut_short` counts a bot's reviews that may have more findings than were read.
    `compared` counts the runs in which another lane answered too. The rest count a bot's findings: those that only
    a proposed match covers, and those that it has marked.
    """

    topic = "work"
    title = "Reviewer"

    loop: str
    lane: str
    figure: WorkCount


@dataclass(frozen=True)
class SharedFindingsMeasure(Measure):
    """A lane's findings in the runs that `other` answered too, and the least and the most that `other` also had."""

    topic = "overlap"
    title = "Shared findings"

    loop: str
    lane: str
    other: str
    figure: Literal["findings", "low", "high"]


@dataclass
class _Found:
    """What a lane found in all the passes of a loop."""

    ids: set[str] = field(default_factory=set)
    unnamed: int = 0

    @property
    def count(self) -> int:
        return len(self.ids) + self.unnamed


@dataclass(frozen=True)
class ReviewersFigure(Figure):
    """It is no part of the report, and has no keys in its JSON."""

    @staticmethod
    def count(reviewed: ReviewedRun) -> Counted:
        run = reviewed.run
        found_in: defaultdict[Loop, defaultdict[str, _Found]] = defaultdict(lambda: defaultdict(_Found))
        for (loop, stage), answers in reviewed.answers.items():
            for answer in answers:
                yield from _count_reviews(run, loop, stage, answer)
                if isinstance(answer.count, int):
                    its_ids = ids(run, answer.reviews)
                    found_in[loop][answer.lane].ids |= its_ids
                    found_in[loop][answer.lane].unnamed += max(0, answer.count - len(its_ids))
        for loop, by_lane in found_in.items():
            bots_covers = covers(run) if loop == BOTS else []
            yield from _count_shared(loop, by_lane, bots_covers)
            yield from _count_bots_findings(run, bots_covers)
        for review in run.reviews:
            if review.from_bot and review.lane and review.found_lower_bound:
                yield LaneWorkMeasure(BOTS, review.lane, "cut_short"), 1

    @classmethod
    def read(cls, period: Period) -> Self:
        return cls()


def _count_reviews(run: Run, loop: Loop, stage: Stage, answer: Answer) -> Counted:
    """Count a lane's reviews in a stage. Where they are not listed, an answer that is missing counts as one review."""
    due = run.passes_due(loop, stage, answer.lane) or 1
    yield LaneWorkMeasure(loop, answer.lane, "reviews"), due
    if not answer.missing:
        return
    listed = reviews_of(run.reviews, loop, stage, answer.lane)
    if NoCount.FAILED in answer.missing:
        failed = sum(review.failed for review in listed)
        yield LaneWorkMeasure(loop, answer.lane, "failed"), max(1, failed)
    if NoCount.UNKNOWN in answer.missing:
        unknown = sum(review.found is None and not review.failed for review in listed)
        yield LaneWorkMeasure(loop, answer.lane, "unknown"), max(1, unknown)


def _count_shared(loop: Loop, by_lane: dict[str, _Found], bots_covers: list[Cover]) -> Counted:
    if len(by_lane) < 2:
        return
    proposed = Counter[tuple[str, str]]()
    for cover in bots_covers:
        proposed.update((cover.lane, other) for other in cover.proposed)
    for lane in by_lane:
        yield LaneWorkMeasure(loop, lane, "compared"), 1
    for (lane, mine), (other, theirs) in permutations(by_lane.items(), 2):
        if not mine.count:
            continue
        same_ids = len(mine.ids & theirs.ids)
        at_most = min(mine.count, theirs.count, same_ids + mine.unnamed + theirs.unnamed)
        yield SharedFindingsMeasure(loop, lane, other, "findings"), mine.count
        yield SharedFindingsMeasure(loop, lane, other, "low"), max(0, same_ids - proposed[lane, other])
        yield SharedFindingsMeasure(loop, lane, other, "high"), at_most


def _count_bots_findings(run: Run, bots_covers: list[Cover]) -> Counted:
    if not bots_covers:
        return
    marks = {}
    for review in run.reviews:
        for finding in review.findings:
            if finding.must_fix and finding.mark:
                marks[review.lane, finding.defect] = finding.mark
    for cover in bots_covers:
        if cover.proposed and not cover.confirmed:
            yield LaneWorkMeasure(BOTS, cover.lane, "unconfirmed"), 1
        mark = marks.get((cover.lane, cover.defect))
        if mark is FindingMark.ADDRESSED:
            yield LaneWorkMeasure(BOTS, cover.lane, "addressed"), 1
        elif mark is FindingMark.DISMISSED:
            yield LaneWorkMeasure(BOTS, cover.lane, "dismissed"), 1
