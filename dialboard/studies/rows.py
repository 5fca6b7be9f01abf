"""The rows that are stored beside a study, so that other pages needn't read its file."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from .lane_names import name_in_runs
from .models import CASE, LaneResult, StoredCase, StoredStudy
from .scoring.catches import caught_ids, required_defects
from .scoring.scores import Scores
from .scoring.study import Case, CaseReview, OwedReviews, Severity, Study, StudyHeading

_CASES_A_BATCH = 500


def store_rows(stored: StoredStudy, study: Study, scores: Scores) -> None:
    cases = _stored_cases(stored, study)
    while batch := list(islice(cases, _CASES_A_BATCH)):
        StoredCase.objects.bulk_create(batch)
    LaneResult.objects.bulk_create(_lane_results(stored, scores))


def read_case(stored: StoredStudy, row: StoredCase) -> tuple[Case, dict[str, OwedReviews]]:
    """Return a stored case, and what each lane of its study owed on it."""
    case, reviews, repeats = CASE.validate_json(row.data)
    owed = {(lane, case.id): repeats.get(lane, 1) for lane in stored.lanes}
    alone = Study(StudyHeading(stored.name, stored.scorer), [case], reviews, owed)
    return case, {lane: alone.owed_on(lane, case) for lane in stored.lanes}


def _stored_cases(stored: StoredStudy, study: Study) -> Iterator[StoredCase]:
    reviews: defaultdict[str, list[CaseReview]] = defaultdict(list)
    for review in study.reviews:
        reviews[review.case].append(review)
    for case in study.cases:
        repeats = {}
        missed = set(required_defects(case, Severity(stored.min_severity)))
        for lane in study.lanes:
            owed = study.owed_on(lane, case)
            missed -= caught_ids(owed.findings)
            if len(owed.reviews) > 1:
                repeats[lane] = len(owed.reviews)
        yield StoredCase(
            study=stored,
            name=case.id,
            group=case.group,
            split=case.split,
            data=CASE.dump_json((case, reviews[case.id], repeats), exclude_defaults=True).decode(),
            missed_by_all=len(missed),
        )


def _lane_results(stored: StoredStudy, scores: Scores) -> Iterator[LaneResult]:
    if not scores.cases:
        return
    variants = defaultdict(list)
    for lane in scores.lanes:
        # A name that no run could give a lane has no yield to stand beside.
        name = name_in_runs(lane)
        if name:
            variants[name].append(lane)
    for name, lanes in variants.items():
        lane_of_that_name = _variant_that_speaks_for(name, lanes)
        if lane_of_that_name:
            lane_score = scores.lanes[lane_of_that_name]
            yield LaneResult(
                study=stored,
                lane=name,
                defects=lane_score.defects,
                distinct_defects=lane_score.distinct_defects,
                caught=lane_score.caught,
                precision=lane_score.precision,
            )


def _variant_that_speaks_for(name: str, lanes: list[str]) -> str | None:
    """Return the only variant, or the one with just that name. Neither "claude (low)" nor "claude (high)" is claude."""
    if len(lanes) == 1:
        return lanes[0]
    for lane in lanes:
        if lane.casefold() == name:
            return lane
    return None
