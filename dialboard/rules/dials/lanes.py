"""How many lanes review a loop."""

from collections.abc import Iterator

from dialboard.rules.yields import Answer, Result, Span, ids
from postmortems.parsing.record import Review
from postmortems.parsing.run import reviews_of, total_found
from postmortems.parsing.vocabulary import DUAL, SINGLE, Loop, NoCount, Stage

from .base import Dial, RunFacts, Trial, Value, added, result_of


class LanesDial(Dial):
    ladder = (SINGLE, DUAL)
    floor = DUAL
    key_to_add = "reviews, with an id for each finding"

    def __init__(self, loop: Loop) -> None:
        self.loop, self.name = loop, f"{loop}_lanes"

    def ran_at(self, work: RunFacts) -> Value | None:
        """A lane that was due and failed still counts."""
        run = work.run
        if any(path.startswith(f"findings.{self.loop}.pass1.") for path in run.unsure_zeros):
            return None
        due = [x for x in run.lanes_in(self.loop) if run.lane_count(self.loop, Stage.PASS1, x) is not NoCount.NOT_RUN]
        return DUAL if len(due) > 1 else SINGLE if due else None

    def lost(self, work: RunFacts) -> list[str]:
        failed = {r.lane for r in work.run.reviews if r.loop == self.loop and r.failed and not r.shadow}
        failed |= {a.lane for stage in Stage for a in work.answers[self.loop, stage] if a.count is NoCount.FAILED}
        due = work.run.lanes_in(self.loop)
        return [lane for lane in due if lane in failed] if len(set(due) - failed) < 2 else []

    def skipped(self, work: RunFacts, planned: Value) -> bool:
        return planned == DUAL and (super().skipped(work, planned) or work.run.passes_run[self.loop][Stage.PASS1] == 0)

    def trials(self, work: RunFacts, expected: Value | None) -> Iterator[Trial]:
        if self.ran_at(work) == SINGLE or work.run.passes_run[self.loop][Stage.PASS1] == 0:
            return
        stages = [work.answers[self.loop, stage] for stage in Stage]
        if not stages[0]:
            yield Trial(SINGLE, Result.NO_ANSWER)
            return
        findings = sum((_beyond_primary(work, found) for found in stages), Span(0, 0))
        findings += Span(0, self._reported_again(work) + self._of_any_lane(work))
        result = result_of(findings, all(answer.complete for found in stages for answer in found))
        spent = [spend for spend in work.spends if spend.review == self.loop and spend.lane != work.primary]
        yield Trial(SINGLE, result, findings, added(s.tokens for s in spent), added(s.seconds for s in spent))

    def _of_any_lane(self, work: RunFacts) -> int:
        """Findings with no lane, unless the lanes' own counts account for them."""
        placed = sum(answer.findings for stage in Stage for answer in work.answers[self.loop, stage])
        return max(0, work.unplaced(self.loop) - placed)

    def _reported_again(self, work: RunFacts) -> int:
        """Old ids that only another lane raised in a later pass. They are not new, but may be fixes that failed."""
        run, again = work.run, set[str]()
        for stage in Stage:
            primary = reviews_of(run.reviews, self.loop, stage, work.primary)
            for answer in work.answers[self.loop, stage]:
                if answer.lane == work.primary or not answer.reviews:
                    continue
                for review in reviews_of(run.reviews, self.loop, stage, answer.lane):
                    slot = (review.phase, review.number)
                    known = [r for r in (*primary, *answer.reviews) if (r.phase, r.number) == slot]
                    again |= ids(run, [review]) - ids(run, known)
        return len(again)


def _beyond_primary(work: RunFacts, found: list[Answer]) -> Span:
    """The other lanes' findings in one stage that the primary did not report in the same pass."""
    primary = next((answer for answer in found if answer.lane == work.primary), Answer("", 0, 0, True, []))
    others = [answer for answer in found if answer is not primary and answer.findings]
    if not others:
        return Span(0, 0)
    if not all(answer.reviews for answer in others) or not (primary.reviews or primary.count == 0):
        most = max(answer.findings for answer in others)
        return Span(max(0, most - primary.findings) * primary.complete, sum(answer.findings for answer in others))
    total = Span(0, 0)
    for slot in {(review.phase, review.number) for answer in others for review in answer.reviews}:
        theirs = [r for answer in others for r in answer.reviews if (r.phase, r.number) == slot]
        mine = [r for r in primary.reviews if (r.phase, r.number) == slot]
        span = beyond(work, theirs, mine)
        answered = primary.complete or (mine and not mine[0].failed)
        total += span if answered else Span(0, span.high)
    return total


def beyond(work: RunFacts, reviews: list[Review], baseline: list[Review]) -> Span:
    """What these reviews of one pass found and the baseline did not. Exact where both give ids."""
    run = work.run
    named = len(ids(run, reviews) - ids(run, baseline))
    counted = [review.found for review in reviews if isinstance(review.found, int)]
    baseline_unnamed = sum(review.found for review in baseline if isinstance(review.found, int))
    low = max(0, named - baseline_unnamed, max(counted, default=0) - total_found(baseline, run.defects))
    return Span(low, named + sum(counted))
