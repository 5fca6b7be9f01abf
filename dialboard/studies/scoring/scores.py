"""A study's scores. Its JSON is these fields. All are of held-out cases, but for `by_split`."""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_

from . import consistency, overlap
from .catches import Catch, Catches, required
from .consistency import Calls, Controls, Repeats
from .overlap import Pair, Sets, Spent
from .precision import AtLevel, View, views
from .study import ReviewStatus, Severity, Sitting, Split, Study

NAMED_FAILURES = 200
MISSING = "missing"


@dataclass(frozen=True)
class Failure:
    case: str
    repeat: int
    status: str


@dataclass(frozen=True)
class LaneScore(View, Catch):
    """`failed_reviews` includes `missing_reviews`. `complete` covers the cases that every lane completed."""

    failed_reviews: int
    missing_reviews: int
    partial_reviews: int
    failures: list[Failure]
    complete: Catch
    by_group: dict[str, Catch]
    by_severity: dict[str, Catch]
    by_split: dict[str, Catch]
    neutral_findings: int
    one_to_one: View
    by_level: dict[str, AtLevel]
    severity_calls: Calls
    controls: Controls
    repeats: Repeats
    spent: Spent


@dataclass(frozen=True)
class Scores:
    """`view` is that of each lane's own precision and recall, in which a finding may match several defects."""

    name: str
    scorer: str
    min_severity: str
    view: str
    cases: int
    complete_cases: int
    calibration_cases: int
    defects: int
    missed_by_all: int
    lanes: dict[str, LaneScore]
    pairs: list[Pair]
    sets: Sets

    @property
    def ranked(self) -> list[str]:
        return sorted(self.lanes, key=lambda lane: -(self.lanes[lane].catch_rate or 0))

    @cached_property
    def _pairs(self) -> dict[tuple[str, str], Pair]:
        return {(pair.a, pair.b): pair for pair in self.pairs}

    def only(self, lane: str, other: str) -> int:
        """The distinct defects that `lane` caught and `other` did not."""
        return pair.only_a if (pair := self._pairs.get((lane, other))) else self._pairs[other, lane].only_b


def held_out(study: Study, lane: str) -> list[Sitting]:
    return [sitting for sitting in study.sittings(lane) if sitting.case.split is Split.HELD_OUT]


def completed(study: Study) -> set[str]:
    """The held-out cases that every lane completed."""
    cases = {case.id for case in study.cases if case.split is Split.HELD_OUT}
    return cases - {each.case.id for lane in study.lanes for each in study.sittings(lane) if not each.complete}


def failures(sittings: list[Sitting]) -> list[Failure]:
    return [
        Failure(case.id, repeat, str(review.status) if review else MISSING)
        for case, reviews in sittings
        for repeat, review in reviews.items()
        if not review or review.status is not ReviewStatus.OK
    ]


def score(study: Study, least: Severity = Severity.LOW) -> Scores:
    needs, complete = {case.id: required(case, least) for case in study.cases}, completed(study)
    cases = [case for case in study.cases if case.split is Split.HELD_OUT]
    splits = [split for split in Split if any(case.split is split for case in study.cases)]
    lanes, caught = {}, {}
    for lane in study.lanes:
        everything = list(study.sittings(lane))
        sittings = [sitting for sitting in everything if sitting.case.split is Split.HELD_OUT]
        catches, found, failed = Catches(everything, needs, complete), views(sittings, needs), failures(sittings)
        caught[lane] = overlap.caught_bits(sittings, needs)
        partial = sum(each.status == ReviewStatus.PARTIAL for each in failed)
        lanes[lane] = LaneScore(
            **vars(catches.of(Split.HELD_OUT)),
            **vars(found.many),
            failed_reviews=len(failed) - partial,
            missing_reviews=sum(each.status == MISSING for each in failed),
            partial_reviews=partial,
            failures=failed[:NAMED_FAILURES],
            complete=catches.of(Split.HELD_OUT, only_complete=True),
            by_group=catches.by("group"),
            by_severity=catches.by("severity"),
            by_split={str(split): catches.of(split) for split in splits},
            neutral_findings=found.neutral,
            one_to_one=found.one_to_one,
            by_level=found.by_level,
            severity_calls=consistency.severity_calls(sittings, needs),
            controls=consistency.controls(sittings),
            repeats=consistency.repeats(sittings, needs),
            spent=overlap.spent(sittings),
        )
    defects = sum(len(needs[case.id].severities) for case in cases)
    return Scores(
        name=study.heading.name,
        scorer=study.heading.scorer,
        min_severity=str(least),
        view="many_to_many",
        cases=len(cases),
        complete_cases=len(complete),
        calibration_cases=len(study.cases) - len(cases),
        defects=defects,
        missed_by_all=defects - reduce(or_, caught.values(), 0).bit_count(),
        lanes=lanes,
        pairs=overlap.pairs(caught, defects),
        sets=overlap.best_sets(caught, {lane: each.spent for lane, each in lanes.items()}),
    )
