"""What a run counts for a new lane that reviews it in shadow. Rating those findings is part of `studies`."""

from collections.abc import Iterator
from dataclasses import dataclass

from postmortems.parsing import Run
from postmortems.parsing.record import Review

from .measure_keys import Measure
from .measures import ShadowMeasure

MOST_UNNAMED = 50


@dataclass(frozen=True)
class ShadowFinding:
    """`key` tells it from the lane's other findings in its run. A plain count gives findings with no `defect_id`."""

    key: str
    loop: str
    name: str
    defect_id: str | None = None


def count_shadows(run: Run) -> Iterator[tuple[Measure, int]]:
    """Yield each new lane's answered reviews, unanswered reviews and findings."""
    for lane, reviews in _reviews_by_new_lane(run).items():
        for review in reviews:
            answered = not review.failed and review.found is not None
            yield ShadowMeasure(lane, "reviews" if answered else "no_answer"), 1
        yield ShadowMeasure(lane, "findings"), len(shadow_findings(run, lane))


def shadow_findings(run: Run, lane: str) -> list[ShadowFinding]:
    """Return what a new lane found in a run. A defect that several passes of one loop name is one finding."""
    findings = {}
    for review in _reviews_by_new_lane(run).get(lane, []):
        if not review.failed:
            for finding in _findings_of(review):
                findings[finding.key] = finding
    return list(findings.values())


def _reviews_by_new_lane(run: Run) -> dict[str, list[Review]]:
    """Return the shadow reviews by lane. One by a lane that also steered the loop tries an effort, and is left out."""
    reviews: dict[str, list[Review]] = {}
    for review in run.reviews:
        if not review.shadow or review.not_run:
            continue
        if review.lane and review.lane not in run.lanes_in(review.loop):
            reviews.setdefault(review.lane, []).append(review)
    return reviews


def _findings_of(review: Review) -> Iterator[ShadowFinding]:
    if isinstance(review.found, list):
        for defect_id in review.found:
            yield ShadowFinding(f"{review.loop}:{defect_id}", review.loop, defect_id, defect_id)
        return
    for place in range(1, min(review.found or 0, MOST_UNNAMED) + 1):
        key = f"{review.loop}/{review.phase or ''}/{review.number}/{place}"
        yield ShadowFinding(key, review.loop, f"pass {review.number}, finding {place}")
