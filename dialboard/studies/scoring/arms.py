"""Two arms side by side. An arm is one lane of one study."""

from dataclasses import dataclass, replace

from dialboard.rules.table import RefusedError

from .fingerprints import identity
from .scores import Scores, complete_case_ids, score
from .study import Case, Severity, Study, StudyHeading

FIRST_ARM = "a"
SECOND_ARM = "b"


@dataclass(frozen=True)
class Arm:
    study: Study
    lane: str


@dataclass(frozen=True)
class ArmComparison:
    """Each has the two arms as its lanes. `selected` is every case of either study."""

    selected: Scores
    both_completed: Scores


def compare(first: Arm, second: Arm, min_severity: Severity) -> ArmComparison:
    """Score two arms on the same cases. Raises RefusedError if their scorers or their cases disagree."""
    selected = _as_one_study(first, second)
    completed_ids = complete_case_ids(selected)
    completed_cases = [case for case in selected.cases if case.id in completed_ids]
    both_completed = replace(selected, cases=completed_cases)
    return ArmComparison(score(selected, min_severity), score(both_completed, min_severity))


def _as_one_study(first: Arm, second: Arm) -> Study:
    scorer = first.study.heading.scorer
    other_scorer = second.study.heading.scorer
    if scorer != other_scorer:
        raise RefusedError(f"One was scored by {scorer} and the other by {other_scorer}, so they can't be compared.")
    cases = _cases_of_either(first.study, second.study)
    reviews = []
    owed = {}
    for name, arm in ((FIRST_ARM, first), (SECOND_ARM, second)):
        for review in arm.study.reviews:
            if review.lane == arm.lane:
                reviews.append(replace(review, lane=name))
        for case in cases:
            owed[name, case.id] = arm.study.repeats(arm.lane, case.id)
    return Study(StudyHeading("arms", scorer), cases, reviews, owed)


def _cases_of_either(first: Study, second: Study) -> list[Case]:
    cases = {case.id: case for case in first.cases}
    for case in second.cases:
        kept = cases.setdefault(case.id, case)
        if identity(kept) != identity(case):
            raise RefusedError(f"Case {case.id} is not the same in the two studies.")
    return list(cases.values())
