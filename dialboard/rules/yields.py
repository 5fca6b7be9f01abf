"""What the reviews of one run found."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from postmortems.parsing import Run
from postmortems.parsing.record import Review
from postmortems.parsing.run import first_reports, reviews_of, standing, total_found
from postmortems.parsing.vocabulary import Count, Loop, NoCount, Stage


class Result(StrEnum):
    HIT = "hit"
    NO_ANSWER = "no_answer"
    CLEAN = "clean"


@dataclass(frozen=True)
class Span:
    """A number that counts alone can only bound."""

    low: int
    high: int

    def __add__(self, other: "Span") -> "Span":
        return Span(self.low + other.low, self.high + other.high)


@dataclass(frozen=True)
class Answer:
    """One lane in one stage of a loop. `reviews` are its passes, less repeats, if they account for its count."""

    lane: str
    count: Count
    passes: int
    complete: bool
    reviews: list[Review]

    @property
    def findings(self) -> int:
        return self.count if isinstance(self.count, int) else 0

    @property
    def has_ids(self) -> bool:
        return bool(self.reviews) and all(isinstance(review.found, list) or not review.found for review in self.reviews)


def answers(run: Run, loop: Loop, stage: Stage) -> list[Answer]:
    """An answer for each lane that was due in this stage."""
    found = []
    due = run.passes_run[loop][stage] or 1
    reviews = first_reports(run.reviews)
    for lane in run.lanes_in(loop):
        count = run.lane_count(loop, stage, lane)
        if count is NoCount.NOT_RUN:
            continue
        listed = reviews_of(reviews, loop, stage, lane)
        answered = [review for review in listed if review.found is not None]
        whole = len(answered) >= due and not any(review.failed for review in listed)
        # A correction or another document can overrule the list, which then says nothing of single passes.
        total = total_found(listed, run.defects)
        if not isinstance(count, int):
            found.append(Answer(lane, count, 0, False, [] if total or whole else answered))
        elif answered and total == count and (count or len(answered) >= due):
            found.append(Answer(lane, count, len(answered), whole, answered))
        else:
            found.append(Answer(lane, count, due, True, []))
    return found


def result(found: Iterable[Answer]) -> Result:
    found = list(found)
    if any(answer.findings for answer in found):
        return Result.HIT
    return Result.CLEAN if found and all(answer.complete for answer in found) else Result.NO_ANSWER


def ids(run: Run, reviews: Iterable[Review]) -> frozenset[str]:
    return standing(
        [name for review in reviews if isinstance(review.found, list) for name in review.found], run.defects
    )


def only(run: Run, mine: Answer, others: list[Answer]) -> Span:
    """How many of this lane's findings no other lane reported in the stage."""
    if not mine.has_ids:
        certain = all(other.complete for other in others)
        return Span(max(0, mine.findings - sum(other.findings for other in others)) if certain else 0, mine.findings)
    own = ids(run, mine.reviews) - ids(run, (review for other in others for review in other.reviews))
    sure = own
    for other in others:
        if not other.complete:
            answered = {(review.phase, review.number) for review in other.reviews if not review.failed}
            sure &= ids(run, (review for review in mine.reviews if (review.phase, review.number) in answered))
    unnamed = sum(other.findings - len(ids(run, other.reviews)) for other in others if isinstance(other.count, int))
    return Span(max(0, len(sure) - unnamed), len(own))


def passes_used(run: Run, loop: Loop) -> int | None:
    """The longest phase. Findings overrule a count of passes that is too low for them."""
    used = run.passes[loop].used
    if used is None:
        return None
    listed = [review.number for review in run.reviews if review.loop == loop and not review.shadow]
    ran = run.passes_run[loop]
    return max(used, *listed, 2 if ran[Stage.LATER] else 1 if ran[Stage.PASS1] else 0)


def found_after(run: Run, loop: Loop, target: int) -> Span:
    """Findings in the passes above `target`, which is at least 1. Lumped counts give only an upper end.

    So does an id that is reported again: it is no new finding, but that pass may have caught a fix that didn't work.
    """
    low = high = 0
    for answer in answers(run, loop, Stage.LATER):
        if answer.reviews:
            low += total_found([review for review in answer.reviews if review.number > target], run.defects)
            high += _reported_after(run, loop, answer.lane, target)
        else:
            low, high = low + (answer.findings if target == 1 else 0), high + answer.findings
    return Span(low, high)


def _reported_after(run: Run, loop: Loop, lane: str, target: int) -> int:
    later = reviews_of(run.reviews, loop, Stage.LATER, lane)
    return total_found([review for review in later if review.number > target], run.defects)


def still_finding(run: Run, loop: Loop) -> Span | None:
    """Whether a loop that reached its cap had a finding in its last pass: 1, 0, or either. None if it didn't."""
    used, cap = passes_used(run, loop), run.passes[loop].cap
    if not used or not cap or used < cap:
        return None
    last = answers(run, loop, Stage.PASS1 if used == 1 else Stage.LATER)
    total = sum(answer.findings for answer in last)
    found = Span(total, total) if used == 1 else found_after(run, loop, used - 1)
    doubt = not last or not all(answer.complete for answer in last)
    still_open = any(answer.reviews and _reported_after(run, loop, answer.lane, used - 1) for answer in last)
    return Span(int(found.low > 0 or still_open), int(found.high > 0 or doubt))
