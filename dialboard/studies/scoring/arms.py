"""Two arms side by side. An arm is one lane of one study."""

from dataclasses import dataclass, replace

from dialboard.rules.table import RefusedError

from .fingerprints import identity
from .scores import Scores, completed, score
from .study import Heading, Severity, Study

A, B = "a", "b"


@dataclass(frozen=True)
class Arm:
    study: Study
    lane: str


@dataclass(frozen=True)
class Comparison:
    """Each has the lanes A and B. `selected` is every case of either study."""

    selected: Scores
    both_completed: Scores


def compare(a: Arm, b: Arm, least: Severity) -> Comparison:
    scorer, other = a.study.heading.scorer, b.study.heading.scorer
    if scorer != other:
        raise RefusedError(f"One was scored by {scorer} and the other by {other}, so they can't be compared.")
    cases = {case.id: case for case in a.study.cases}
    for case in b.study.cases:
        if identity(cases.setdefault(case.id, case)) != identity(case):
            raise RefusedError(f"Case {case.id} is not the same in the two studies.")
    arms = {A: a, B: b}
    reviews = [replace(r, lane=name) for name, arm in arms.items() for r in arm.study.reviews if r.lane == arm.lane]
    owed = {(name, id_): arm.study.repeats(arm.lane, id_) for name, arm in arms.items() for id_ in cases}
    both = Study(Heading("arms", scorer), list(cases.values()), reviews, owed)
    whole = completed(both)
    return Comparison(score(both, least), score(replace(both, cases=[c for c in both.cases if c.id in whole]), least))
