"""Lanes that transcripts show compare only where they reviewed the same commit, since each counts its own passes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from postmortems.parsing import Run
from postmortems.parsing.record import Review
from postmortems.parsing.review_findings import total_found
from postmortems.parsing.vocabulary import Loop


def compares_by_commit(run: Run, loop: Loop) -> bool:
    """Say whether any of a loop's reviews is known only from a transcript."""
    return any(review.from_transcript for review in run.reviews if review.loop == loop)


def same_commit(one: Review, other: Review) -> bool:
    """Say whether both are known to have reviewed one commit. A short hash matches the whole."""
    if not (one.commit and other.commit):
        return False
    return one.commit.startswith(other.commit) or other.commit.startswith(one.commit)


def by_commit(reviews: Iterable[Review]) -> list[list[Review]]:
    """Return the reviews of each commit, in order. One whose commit is unknown stands alone."""
    groups: list[list[Review]] = []
    for review in reviews:
        group = next((group for group in groups if same_commit(group[0], review)), None)
        if group:
            group.append(review)
        else:
            groups.append([review])
    return groups


def side_by_side(reviews: Iterable[Review]) -> list[list[Review]]:
    """Return the reviews that looked at one commit together: each lane's first of it, then each lane's second."""
    groups: list[list[Review]] = []
    for of_commit in by_commit(reviews):
        turns = Counter[str | None]()
        by_turn = defaultdict(list)
        for review in of_commit:
            turns[review.lane] += 1
            by_turn[turns[review.lane]].append(review)
        groups += by_turn.values()
    return groups


def is_whole(review: Review) -> bool:
    """Say whether a review's count is all that it found."""
    return review.found is not None and not review.failed and not review.found_lower_bound


def counterparts(run: Run, review: Review, lanes: Collection[str]) -> list[Review]:
    """Return these lanes' reviews of the same commit, in the same loop."""
    of_lanes = [other for other in run.reviews if other.loop == review.loop and other.lane in lanes]
    return [other for other in of_lanes if other.steered and same_commit(review, other)]


def is_compared(run: Run, loop: Loop, lane: str, others: Collection[str]) -> bool:
    """Say whether each commit that a lane reviewed also has a whole answer from one of the other lanes."""
    own = [review for review in run.reviews if (review.loop, review.lane) == (loop, lane) and review.steered]
    return bool(own) and all(any(map(is_whole, counterparts(run, review, others))) for review in own)


def surely_alone(run: Run, reviews: Iterable[Review], others: Collection[str]) -> int:
    """Return how many of one lane's findings the other lanes cannot have had, on the commits that they all answered."""
    alone = 0
    for group in by_commit(reviews):
        theirs = counterparts(run, group[0], others)
        if {review.lane for review in theirs} == set(others) and all(map(is_whole, theirs)):
            mine = max(total_found([review], run.defects) for review in group)
            alone += max(0, mine - total_found(theirs, run.defects))
    return alone
