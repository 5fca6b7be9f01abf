"""A new lane's time in shadow: its findings in real runs, and what the lead's ratings of them come to."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from postmortems.parsing import Run
from postmortems.parsing.record import Review

from .measure_keys import Measure
from .measures import ShadowMeasure
from .weeks import Week

RATED_NEEDED = 40
USEFUL_PERCENT = 15
WRONG_A_WEEK = 3
MOST_UNNAMED = 50


class Mark(StrEnum):
    USEFUL = "useful"
    NOT_USEFUL = "not_useful"
    WRONG = "wrong"


class ShadowStage(StrEnum):
    IN_SHADOW = "in_shadow"
    SENT_BACK = "sent_back"
    READY = "ready"


@dataclass(frozen=True)
class Shadowed:
    """`key` tells it from the lane's other findings in its run. A plain count gives findings with no id."""

    key: str
    loop: str
    name: str
    title: str | None
    also: list[str]


def _reviews(run: Run) -> Iterator[tuple[str, Review]]:
    """A shadow of a lane that also steered the loop tries another effort, not a new lane."""
    for review in run.reviews:
        if review.shadow and review.lane and review.lane not in run.lanes_in(review.loop):
            yield review.lane, review


def findings(run: Run, lane: str) -> list[Shadowed]:
    found: dict[str, Shadowed] = {}
    for review in (review for name, review in _reviews(run) if name == lane and not review.failed):
        steering = [r for r in run.reviews if r.loop == review.loop and not r.shadow and isinstance(r.found, list)]
        if isinstance(review.found, list):
            for id_ in review.found:
                also = sorted({r.lane for r in steering if r.lane and isinstance(r.found, list) and id_ in r.found})
                title = run.defects[id_].title if id_ in run.defects else None
                found[f"{review.loop}:{id_}"] = Shadowed(f"{review.loop}:{id_}", review.loop, id_, title, also)
        else:
            for place in range(1, min(review.found or 0, MOST_UNNAMED) + 1):
                key = f"{review.loop}/{review.phase or ''}/{review.number}/{place}"
                found[key] = Shadowed(key, review.loop, f"pass {review.number}, finding {place}", None, [])
    return list(found.values())


def count_shadows(run: Run) -> Iterator[tuple[Measure, int]]:
    reviews = list(_reviews(run))
    for lane, review in reviews:
        yield ShadowMeasure(lane, "no_answer" if review.failed or review.found is None else "reviews"), 1
    for lane in {lane for lane, _ in reviews}:
        yield ShadowMeasure(lane, "findings"), len(findings(run, lane))


@dataclass(frozen=True)
class ShadowStanding:
    """The counts are of runs after `sent_back_in`, the last week with too many wrong findings."""

    stage: ShadowStage
    rated: int
    useful: int
    wrong: int
    sent_back_in: Week | None


def standing(ratings: Iterable[tuple[Week, Mark]]) -> ShadowStanding:
    """Each rating comes with the week of its run, so it makes no difference when the lead sat down to rate."""
    counts = Counter(ratings)
    bad = max((week for (week, mark), n in counts.items() if mark is Mark.WRONG and n >= WRONG_A_WEEK), default=None)
    marks = Counter(mark for week, mark in counts.elements() if bad is None or week > bad)
    rated, useful = marks.total(), marks[Mark.USEFUL]
    stage = ShadowStage.SENT_BACK if bad and not rated else ShadowStage.IN_SHADOW
    if rated >= RATED_NEEDED and useful * 100 >= rated * USEFUL_PERCENT:
        stage = ShadowStage.READY
    return ShadowStanding(stage, rated, useful, marks[Mark.WRONG], bad)
