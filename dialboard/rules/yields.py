"""What the reviews of one run found."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from postmortems.parsing import Run
from postmortems.parsing.record import Review
from postmortems.parsing.review_findings import Defect, first_reports, standing, total_found
from postmortems.parsing.run import reviews_of
from postmortems.parsing.vocabulary import Count, Loop, NoCount, Stage, Verifier, count_key

from .commits import compares_by_commit, surely_alone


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
    """What one lane said in one stage of a loop.

    `passes` are those that the count covers, or 0 if that is unknown. `reviews` are the lane's listed reviews, less
    repeated ids, if they account for the count. Where it is not `complete`, `missing` says why: a pass failed, its
    count is unknown, or both.
    """

    lane: str
    count: Count
    passes: int
    complete: bool
    reviews: list[Review]
    missing: tuple[NoCount, ...] = ()

    @property
    def findings(self) -> int:
        return self.count if isinstance(self.count, int) else 0

    @property
    def has_ids(self) -> bool:
        """Whether every finding has an id."""
        if not self.reviews:
            return False
        return all(isinstance(review.found, list) or not review.found for review in self.reviews)


def answers(run: Run, loop: Loop, stage: Stage) -> list[Answer]:
    """Return an answer for each lane that was due in this stage."""
    lanes = [lane for lane in run.lanes_in(loop) if _was_due(run, loop, stage, lane)]
    if not lanes:
        return []
    reviews = first_reports(run.reviews) if run.reviews else []
    return [_answer(run, loop, stage, lane, reviews_of(reviews, loop, stage, lane)) for lane in lanes]


def _was_due(run: Run, loop: Loop, stage: Stage, lane: str) -> bool:
    count = run.lane_count(loop, stage, lane)
    if count is NoCount.UNKNOWN and run.is_transcribed(loop, lane):
        return run.passes_due(loop, stage, lane) != 0
    return count is not NoCount.NOT_RUN


def _answer(run: Run, loop: Loop, stage: Stage, lane: str, listed: list[Review]) -> Answer:
    """A correction or another document can overrule the `listed` reviews, which then say nothing of single passes."""
    count = run.lane_count(loop, stage, lane)
    due = run.passes_due(loop, stage, lane) or 1
    if not isinstance(count, int):
        return _no_count(run, lane, count, listed, due)
    missing_part = run.missing_part(loop, stage, lane)
    answered = [review for review in listed if review.found is not None]
    if not _accounts_for(run, answered, count, due):
        answered = []
    if missing_part:
        also_missing = _missing_from(listed, due) if answered else ()
        return Answer(lane, count, 0, False, answered, tuple(sorted({missing_part, *also_missing})))
    if not answered:
        return Answer(lane, count, due, True, [])
    missing = _missing_from(listed, due)
    return Answer(lane, count, len(answered), not missing, answered, missing)


def _accounts_for(run: Run, answered: list[Review], count: int, due: int) -> bool:
    """Return whether these reviews add up to the count. For a zero, every pass must be among them."""
    if not answered or total_found(answered, run.defects) != count:
        return False
    return count > 0 or len(answered) >= due


def _no_count(run: Run, lane: str, why: NoCount, listed: list[Review], due: int) -> Answer:
    """Return the answer of a lane that has no count for a stage. It keeps the clean passes that are listed."""
    missing = _missing_from(listed, due)
    if not listed or not missing or total_found(listed, run.defects):
        return Answer(lane, why, 0, False, [], (why,))
    clean = [review for review in listed if review.found is not None]
    return Answer(lane, why, 0, False, clean, missing if why in missing else (why,))


def _missing_from(listed: list[Review], due: int) -> tuple[NoCount, ...]:
    """Return the reasons why these reviews are not a whole answer for the passes that were due."""
    missing = []
    if any(review.failed for review in listed):
        missing.append(NoCount.FAILED)
    if sum(review.failed or review.found is not None for review in listed) < due:
        missing.append(NoCount.UNKNOWN)
    return tuple(missing)


def missing_from_verifier(run: Run, verifier: Verifier) -> tuple[NoCount, ...]:
    """Return why a verifier that was due has no count, or only a partial one. There is at most one reason."""
    if run.measured_only and run.setting_of(verifier) is None:
        return ()
    count = run.verifier_count(verifier)
    why = run.partial_counts.get(count_key(verifier)) if isinstance(count, int) else count
    if why is None or why is NoCount.NOT_RUN:
        return ()
    return (why,)


def result(stage_answers: Iterable[Answer]) -> Result:
    """Return a stage's result with all its lanes together. It is clean only if every one of them answered."""
    given = list(stage_answers)
    if any(answer.findings for answer in given):
        return Result.HIT
    if given and all(answer.complete for answer in given):
        return Result.CLEAN
    return Result.NO_ANSWER


def ids(run: Run, reviews: Iterable[Review]) -> frozenset[str]:
    """Return the ids of the Must Fixes that these reviews reported and that stood."""
    reported: list[str] = []
    for review in reviews:
        if isinstance(review.found, list):
            reported += review.found
    return standing(reported, run.defects)


def set_aside(run: Run, loop: Loop) -> list[Defect]:
    """Return the defects that a loop reported and that are no yield, since they were refuted or lesser."""
    if not run.defects:
        return []
    reported: set[str] = set()
    for review in run.reviews:
        if review.loop == loop and review.steered and isinstance(review.found, list):
            reported.update(review.found)
    return [run.defects[name] for name in sorted(reported - standing(reported, run.defects))]


def only(run: Run, mine: Answer, stage_answers: list[Answer]) -> Span:
    """Return how many of this lane's findings no other lane reported in the stage."""
    others = [answer for answer in stage_answers if answer is not mine]
    if loop := _loop_that_compares_by_commit(run, [mine, *others]):
        other_lanes = set(run.lanes_in(loop)) - {mine.lane}
        return Span(surely_alone(run, mine.reviews, other_lanes), mine.findings)
    if mine.has_ids:
        return _only_by_ids(run, mine, others)
    if not all(other.complete for other in others):
        return Span(0, mine.findings)
    theirs = sum(other.findings for other in others)
    return Span(max(0, mine.findings - theirs), mine.findings)


def _loop_that_compares_by_commit(run: Run, stage_answers: list[Answer]) -> Loop | None:
    for answer in stage_answers:
        if answer.reviews and compares_by_commit(run, answer.reviews[0].loop):
            return answer.reviews[0].loop
    return None


def _only_by_ids(run: Run, mine: Answer, others: list[Answer]) -> Span:
    """A finding is surely this lane's alone only in a pass that every other lane answered."""
    own = ids(run, mine.reviews)
    sure = own
    unnamed = 0
    for other in others:
        theirs = ids(run, other.reviews)
        own -= theirs
        sure -= theirs
        if not other.complete:
            sure &= ids(run, _in_passes_answered_by(other, mine.reviews))
        if isinstance(other.count, int):
            unnamed += other.count - len(theirs)
    return Span(max(0, len(sure) - unnamed), len(own))


def _in_passes_answered_by(other: Answer, reviews: list[Review]) -> list[Review]:
    answered = set()
    for review in other.reviews:
        if not review.failed and not review.found_lower_bound:
            answered.add((review.phase, review.number))
    return [review for review in reviews if (review.phase, review.number) in answered]


def passes_used(run: Run, loop: Loop) -> int | None:
    """Return the number of passes in a loop's longest phase. Findings overrule a count that is too low for them."""
    used = run.passes_of(loop).used
    if used is None:
        return None
    for review in run.reviews:
        if review.loop == loop and review.steered:
            used = max(used, review.number)
    if run.passes_in(loop, Stage.LATER):
        return max(used, 2)
    if run.passes_in(loop, Stage.PASS1):
        return max(used, 1)
    return used


def found_after(run: Run, loop: Loop, target: int) -> Span:
    """Return the findings in the passes above `target`, which is at least 1. Lumped counts give only an upper end.

    So does an id that is reported again: it is no new finding, but that pass may have caught a fix that didn't work.
    """
    total = Span(0, 0)
    for answer in answers(run, loop, Stage.LATER):
        if answer.reviews:
            new = _found_above(run, answer.reviews, target)
            total += Span(new, _reported_after(run, loop, answer.lane, target))
        elif target == 1:
            total += Span(answer.findings, answer.findings)
        else:
            total += Span(0, answer.findings)
    return total


def _reported_after(run: Run, loop: Loop, lane: str, target: int) -> int:
    return _found_above(run, reviews_of(run.reviews, loop, Stage.LATER, lane), target)


def _found_above(run: Run, reviews: list[Review], target: int) -> int:
    return total_found([review for review in reviews if review.number > target], run.defects)


def still_finding(run: Run, loop: Loop) -> Span | None:
    """Return whether a loop's last pass had a finding: 1, 0, or either. None if the loop didn't reach its cap."""
    used = passes_used(run, loop)
    cap = run.passes_of(loop).cap
    if not used or not cap or used < cap:
        return None
    last = answers(run, loop, Stage.PASS1 if used == 1 else Stage.LATER)
    findings = _in_last_pass(run, loop, used, last)
    surely = findings.low > 0 or _reported_again(run, loop, used, last)
    in_doubt = not last or not all(answer.complete for answer in last)
    return Span(int(surely), int(findings.high > 0 or in_doubt))


def _in_last_pass(run: Run, loop: Loop, used: int, last: list[Answer]) -> Span:
    if used > 1:
        return found_after(run, loop, used - 1)
    total = sum(answer.findings for answer in last)
    return Span(total, total)


def _reported_again(run: Run, loop: Loop, used: int, last: list[Answer]) -> bool:
    """Return whether the last pass lists a Must Fix, even one that an earlier pass reported."""
    return any(_reported_after(run, loop, answer.lane, used - 1) for answer in last if answer.reviews)
