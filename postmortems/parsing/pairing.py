"""How measured reviews meet the run's own account of them. A measured review and its self-report are one review."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from .counts import SettledCounts
from .measured import in_time_order
from .paths import CountPath
from .record import Facts, Review
from .review_findings import first_reports, total_found
from .run import passes_left_out, reviews_of
from .statement import defects_in
from .vocabulary import Loop, NoCount, Stage, weight

UNPAIRED = "measured"
"""The phase of the unpaired reviews, which keeps their paths apart from those of the stated ones."""

_MEASURED_FIELDS = ("id", "same_as", "started_at", "commit", "findings")


@dataclass
class Pairing:
    """`placed` have the pass of their self-report, or one of their own. The `unpaired` change no count.

    `beyond_ids` has, by a review's path, how many more findings were measured than its self-report gives ids for.
    """

    placed: list[Review] = field(default_factory=list)
    unpaired: list[Review] = field(default_factory=list)
    beyond_ids: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)


def pair(measured: Iterable[Review], stated: SettledCounts) -> Pairing:
    """Pair numbered measured reviews by loop, lane and order with those that the other documents state."""
    by_lane = defaultdict(list)
    for review in measured:
        by_lane[review.loop, review.lane or ""].append(review)
    pairing = Pairing()
    for (loop, lane), reviews in by_lane.items():
        twins = _stated_reviews(stated, loop, lane, len(reviews))
        if len(twins) == len(reviews):
            for review, twin in zip(reviews, twins, strict=True):
                _place_on(twin, review, pairing)
        elif not twins and _leaves_room(stated, loop, lane, len(reviews)):
            pairing.placed += reviews
        else:
            pairing.unpaired += [review.model_copy(update={"phase": UNPAIRED}) for review in reviews]
            pairing.warnings.append(_why_unpaired(loop, lane, len(reviews), len(twins)))
    pairing.placed = in_time_order(pairing.placed)
    return pairing


def _stated_reviews(stated: SettledCounts, loop: Loop, lane: str, measured: int) -> list[Review]:
    """Return a lane's reviews in order, as they are listed or else as the number of passes implies.

    A transcript shows attempts and shadows like any review, so those count where that makes the numbers agree.
    """
    listed = [review for review in stated.reviews if (review.loop, review.lane) == (loop, lane) and not review.not_run]
    phases = list(dict.fromkeys(review.phase for review in listed))
    listed.sort(key=lambda review: (phases.index(review.phase), review.number, review.shadow))
    steered = [review for review in listed if review.steered]
    for candidates in (steered, _with_parts(steered), _with_parts(listed)):
        if len(candidates) == measured:
            return candidates
    passes = _passes_stated(stated, loop, lane)
    if passes <= len(steered) or any(phases):
        return steered
    by_number = {review.number: review for review in steered}
    return [by_number.get(number) or Review(loop=loop, number=number, lane=lane) for number in range(1, passes + 1)]


def _with_parts(reviews: list[Review]) -> list[Review]:
    rows: list[Review] = []
    for review in reviews:
        rows += review.parts or [review]
    return rows


def _passes_stated(stated: SettledCounts, loop: Loop, lane: str) -> int:
    """Return the number of passes that a lane took part in, or 0 if that is not known."""
    counts = stated.loops.get(loop)
    if counts is None or lane not in counts.findings[Stage.PASS1]:
        return 0
    passes = 0
    for stage in Stage:
        ran = counts.passes_run[stage]
        if ran is None or passes_left_out(stated.reviews, loop, stage, lane):
            return 0
        if counts.findings[stage][lane] is not NoCount.NOT_RUN:
            passes += ran
    return passes


def _leaves_room(stated: SettledCounts, loop: Loop, lane: str, measured: int) -> bool:
    """Return whether the other documents give no count for the lane, and allow this many passes."""
    counts = stated.loops.get(loop)
    if counts is None:
        return True
    if any(isinstance(counts.findings[stage].get(lane), int) for stage in Stage):
        return False
    if any(review.loop == loop and not review.lane for review in stated.reviews):
        return False
    return counts.used is None or measured <= counts.used


def _place_on(twin: Review, review: Review, pairing: Pairing) -> None:
    """Give the review its self-report's place. A number never takes the place of stated ids, however large."""
    place = {name: getattr(twin, name) for name in ("number", "phase", "attempt", "shadow")}
    changes: dict[str, Any] = place | {"role": twin.role or review.role, "measured_only": False}
    if twin.shadow:
        # A shadow's path holds its model and effort.
        changes |= {"model": twin.model, "effort": twin.effort}
    if twin.found and isinstance(twin.found, list) and (review.size or 0) > len(twin.found):
        pairing.beyond_ids[twin.path] += (review.size or 0) - len(twin.found)
        pairing.warnings.append(
            f"{twin.loop}, {twin.lane}: {review.size} findings were measured in pass {twin.number}, and the run's own "
            f"account has ids for {len(twin.found)}. The larger count and the ids were kept."
        )
        changes["found"] = None
    pairing.placed.append(review.model_copy(update=changes))


def _why_unpaired(loop: Loop, lane: str, measured: int, stated: int) -> str:
    were_measured = "1 review was measured" if measured == 1 else f"{measured} reviews were measured"
    return (
        f"{loop}, {lane}: {were_measured}, but the run's own account lists {stated or 'no such number'}, "
        "so they could not be paired. Its own counts were kept, and only one account of the cost is billed."
    )


def with_measured_details(reviews: list[Review], placed: Iterable[Review]) -> list[Review]:
    """Return the merged reviews, each with the ids, start, commit and named findings of its measurement."""
    by_path = defaultdict(list)
    for review in placed:
        by_path[review.path].append(review)
    detailed = []
    for review in reviews:
        measured = by_path.get(review.path)
        detailed.append(review.model_copy(update=_details(measured)) if measured else review)
    return detailed


def _details(measured: list[Review]) -> dict[str, Any]:
    """Return the details of one pass. Where it adds up several reviews, it answers to the ids of all of them."""
    first, *others = measured
    details = {name: getattr(first, name) for name in _MEASURED_FIELDS}
    for other in others:
        details["same_as"] = [*details["same_as"], *other.ids]
        details["findings"] = [*details["findings"], *other.findings]
        if other.commit != first.commit:
            details["commit"] = None
    return details


def counts_beyond_ids(pairing: Pairing, reviews: list[Review], facts: Facts, corrected: Collection[str]) -> Facts:
    """Return the counts that are larger than the listed ids, since more findings were measured."""
    if not pairing.beyond_ids:
        return {}
    beyond = Counter[CountPath]()
    for review in reviews:
        if review.steered and f"{review.path}.found" not in corrected:
            beyond[CountPath(review.loop, review.stage, review.lane or "")] += pairing.beyond_ids[review.path]
    counts = {}
    for path, more in (+beyond).items():
        if str(path) not in corrected:
            listed = total_found(reviews_of(first_reports(reviews), *path), defects_in(facts))
            counts[str(path)] = max(listed + more, facts.get(str(path)), key=weight)
    return counts
