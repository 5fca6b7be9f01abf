"""A study's scores. Its JSON is these fields. All are of held-out cases, but for `by_split`.

Scores are stored, so a field that the first rules lacked has a default, and None there means "not counted".
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from .catches import CatchRate, LaneCatches, RequiredByCase, required_by_case
from .consistency import ControlCounts, RepeatCounts, SeverityCalls, control_counts, repeat_counts, severity_calls
from .lane_sets import LaneSets, best_sets
from .overlap import LanePair, catch_shares, lane_pairs
from .precision import FindingCounts, LevelPrecision, PrecisionRecall
from .spending import LaneSpending, SpendingTotals, lane_spending, latest_list_price_date
from .study import OwedReviews, ReviewStatus, Severity, Split, Study

FIRST_RULES = 1
RULES = 2
"""The version of the rules that read and score a study. Raise it when any file would come out differently."""

NAMED_FAILURES = 200
MISSING = "missing"


@dataclass(frozen=True)
class IncompleteReview:
    case: str
    repeat: int
    status: str


@dataclass(frozen=True)
class LaneScore(PrecisionRecall, CatchRate):
    """`failed_reviews` includes `missing_reviews`. `complete` covers the cases that every lane completed.

    `spent` is of all reviews, and `spent_per_round` of one review of each case.
    """

    failed_reviews: int
    missing_reviews: int
    partial_reviews: int
    failures: list[IncompleteReview]
    complete: CatchRate
    by_group: dict[str, CatchRate]
    by_severity: dict[str, CatchRate]
    by_split: dict[str, CatchRate]
    neutral_findings: int
    one_to_one: PrecisionRecall
    by_level: dict[str, LevelPrecision]
    severity_calls: SeverityCalls
    controls: ControlCounts
    repeats: RepeatCounts
    spent: LaneSpending
    spent_per_round: LaneSpending | None = None
    not_judged: int | None = None
    retried_attempts: int | None = None
    list_price_date: date | None = None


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
    pairs: list[LanePair]
    sets: LaneSets
    ignored_keys: list[str] | None = None
    findings_in_approvals: int | None = None

    @property
    def ranked(self) -> list[str]:
        """Return the lanes, the highest catch rate first."""
        return sorted(self.lanes, key=lambda lane: -(self.lanes[lane].catch_rate or 0))

    @property
    def leaders(self) -> list[str]:
        """Return the lanes that share the highest catch rate, or none if there are no defects to catch."""
        highest = self.lanes[self.ranked[0]].catch_rate
        if highest is None:
            return []
        return [lane for lane in self.ranked if self.lanes[lane].catch_rate == highest]

    def only(self, lane: str, other: str) -> int:
        """Return how many distinct defects `lane` caught and `other` did not."""
        if (lane, other) in self._pairs:
            return self._pairs[lane, other].only_a
        return self._pairs[other, lane].only_b

    @cached_property
    def _pairs(self) -> dict[tuple[str, str], LanePair]:
        return {(pair.a, pair.b): pair for pair in self.pairs}


def complete_case_ids(study: Study) -> set[str]:
    """Return the held-out cases that every lane completed."""
    ids = {case.id for case in study.cases if case.split is Split.HELD_OUT}
    for lane in study.lanes:
        for owed in study.owed_by(lane):
            if not owed.complete:
                ids.discard(owed.case.id)
    return ids


def incomplete_reviews(owed: Iterable[OwedReviews]) -> list[IncompleteReview]:
    incomplete = []
    for on_case in owed:
        for repeat, review in on_case.reviews.items():
            if review is None:
                incomplete.append(IncompleteReview(on_case.case.id, repeat, MISSING))
            elif not review.complete:
                incomplete.append(IncompleteReview(on_case.case.id, repeat, str(review.status)))
    return incomplete


def score(study: Study, min_severity: Severity = Severity.LOW) -> Scores:
    required = required_by_case(study.cases, min_severity)
    complete_cases = complete_case_ids(study)
    held_out_cases = [case for case in study.cases if case.split is Split.HELD_OUT]
    defects = sum(len(required[case.id]) for case in held_out_cases)
    lanes = {}
    shares = {}
    round_costs = {}
    caught_by_any: set[int] = set()
    for lane in study.lanes:
        owed = list(study.owed_by(lane))
        held_out = [on_case for on_case in owed if on_case.case.split is Split.HELD_OUT]
        spending = lane_spending(held_out)
        lanes[lane] = _score_lane(owed, held_out, required, complete_cases, spending)
        round_costs[lane] = spending.per_round
        shares[lane] = catch_shares(held_out, required)
        caught_by_any.update(shares[lane])
    return Scores(
        name=study.heading.name,
        scorer=study.heading.scorer,
        min_severity=str(min_severity),
        view="many_to_many",
        cases=len(held_out_cases),
        complete_cases=len(complete_cases),
        calibration_cases=len(study.cases) - len(held_out_cases),
        defects=defects,
        missed_by_all=defects - len(caught_by_any),
        lanes=lanes,
        pairs=lane_pairs(shares, defects),
        sets=best_sets(shares, round_costs),
        ignored_keys=list(study.remarks.ignored_keys),
        findings_in_approvals=study.remarks.findings_in_approvals,
    )


def _score_lane(
    owed: list[OwedReviews],
    held_out: list[OwedReviews],
    required: RequiredByCase,
    complete_cases: Collection[str],
    spending: SpendingTotals,
) -> LaneScore:
    catches = LaneCatches(owed, required, complete_cases)
    findings = FindingCounts(held_out, required)
    incomplete = incomplete_reviews(held_out)
    statuses = [review.status for review in incomplete]
    splits = {on_case.case.split for on_case in owed}
    return LaneScore(
        **vars(catches.in_split(Split.HELD_OUT)),
        **vars(findings.many_to_many()),
        failed_reviews=statuses.count(ReviewStatus.FAILED) + statuses.count(MISSING),
        missing_reviews=statuses.count(MISSING),
        partial_reviews=statuses.count(ReviewStatus.PARTIAL),
        failures=incomplete[:NAMED_FAILURES],
        complete=catches.in_complete_cases(),
        by_group=catches.by_group(),
        by_severity=catches.by_severity(),
        by_split={str(split): catches.in_split(split) for split in Split if split in splits},
        neutral_findings=findings.neutral,
        one_to_one=findings.one_to_one(),
        by_level=findings.by_level(),
        severity_calls=severity_calls(held_out, required),
        controls=control_counts(held_out),
        repeats=repeat_counts(held_out, required),
        spent=spending.in_all,
        spent_per_round=spending.per_round,
        not_judged=findings.not_judged,
        retried_attempts=sum(len(on_case.replaced) for on_case in held_out),
        list_price_date=latest_list_price_date(held_out),
    )
