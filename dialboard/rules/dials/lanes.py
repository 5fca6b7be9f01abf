"""How many lanes review a loop."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from dialboard.rules.commits import compares_by_commit, is_compared, surely_alone
from dialboard.rules.names import titled
from dialboard.rules.yields import Answer, Result, Span, ids
from postmortems.parsing.record import Review
from postmortems.parsing.review_findings import total_found
from postmortems.parsing.run import reviews_of
from postmortems.parsing.vocabulary import DUAL, SINGLE, STARTER_LOOPS, Loop, NoCount, Stage

from .base import NOTHING, OFF, Dial, RunFacts, Slot, Trial, Value, added, result_of, slot_of


class LanesDial(Dial):
    ladder = (SINGLE, DUAL)
    key_to_add = "reviews, with an id for each finding"

    def __init__(self, loop: Loop, starter: Sequence[Value] = (), floor: Value | None = None) -> None:
        self.loop = loop
        self.name = f"{loop}_lanes"
        self.label = f"{titled(loop)} lanes"
        self.group = titled(loop)
        self.starter = starter
        self.floor = floor
        if loop not in STARTER_LOOPS:
            self.called = (f"{loop} lane", f"{loop} lanes")

    def ran_at(self, facts: RunFacts) -> Value | None:
        return self._lanes_seen(facts) if facts.sees_whole(self.loop) else None

    def vouches_for(self, facts: RunFacts, expected: Value | None) -> Value:
        return self._lanes_seen(facts) or SINGLE

    def _lanes_seen(self, facts: RunFacts) -> Value | None:
        """Return single or dual, by the lanes that were due in the first pass. One that failed still counts."""
        if any(path.startswith(f"findings.{self.loop}.pass1.") for path in facts.run.unsure_zeros):
            return None
        due = facts.answers[self.loop, Stage.PASS1]
        if not due:
            return None
        return DUAL if len(due) > 1 else SINGLE

    def had(self, facts: RunFacts, expected: Value | None) -> Value | None:
        return OFF if self._never_ran(facts) else self.ran_at(facts)

    def lost(self, facts: RunFacts) -> list[str]:
        if not facts.sees_whole(self.loop):
            return []
        failed = {review.lane for review in facts.real_reviews(self.loop) if review.failed}
        failed |= {answer.lane for answer in self._answers(facts) if answer.count is NoCount.FAILED}
        due = facts.run.lanes_in(self.loop)
        if len(set(due) - failed) >= 2:
            return []
        return [lane for lane in due if lane in failed]

    def skipped(self, facts: RunFacts, planned: Value) -> bool:
        return planned == DUAL and (self.ran_at(facts) == SINGLE or self._never_ran(facts))

    def is_seen_in(self, facts: RunFacts) -> bool:
        return facts.has_loop(self.loop)

    def trials(self, facts: RunFacts, expected: Value | None) -> Iterator[Trial]:
        if not facts.has_loop(self.loop):
            yield from self.unanswered(expected)
        elif self._lanes_seen(facts) != SINGLE and not self._never_ran(facts):
            yield self._trial(facts)

    def _trial(self, facts: RunFacts) -> Trial:
        """Return what the lanes other than the primary bought."""
        if not facts.answers[self.loop, Stage.PASS1]:
            return Trial(SINGLE, Result.NO_ANSWER)
        findings = Span(0, self._reported_again(facts) + self.of_any_lane(facts))
        for stage in Stage:
            findings += _beyond_primary(facts, facts.answers[self.loop, stage])
        answered = all(answer.complete for answer in self._answers(facts))
        if compares_by_commit(facts.run, self.loop):
            findings = Span(self._surely_beyond_primary(facts), findings.high)
            answered = answered and self._all_compared_with_primary(facts)
        spent = [spend for spend in facts.spends if spend.review == self.loop and spend.lane != facts.primary]
        tokens = added(spend.tokens for spend in spent)
        seconds = added(spend.seconds for spend in spent)
        return Trial(SINGLE, result_of(findings, answered), findings, tokens, seconds)

    def _surely_beyond_primary(self, facts: RunFacts) -> int:
        by_lane = Counter[str]()
        for answer in self._answers(facts):
            if answer.lane != facts.primary:
                by_lane[answer.lane] += surely_alone(facts.run, answer.reviews, [facts.primary])
        return max(by_lane.values(), default=0)

    def _all_compared_with_primary(self, facts: RunFacts) -> bool:
        spare_lanes = set(facts.lanes_due(self.loop)) - {facts.primary}
        return all(is_compared(facts.run, self.loop, lane, [facts.primary]) for lane in spare_lanes)

    def _never_ran(self, facts: RunFacts) -> bool:
        return facts.sees_whole(self.loop) and facts.run.passes_in(self.loop, Stage.PASS1) == 0

    def _answers(self, facts: RunFacts) -> list[Answer]:
        return facts.answers[self.loop, Stage.PASS1] + facts.answers[self.loop, Stage.LATER]

    def of_any_lane(self, facts: RunFacts) -> int:
        """Count the findings with no lane, unless the lanes' own counts account for them."""
        placed = sum(answer.findings for answer in self._answers(facts))
        return max(0, facts.unplaced(self.loop) - placed)

    def _reported_again(self, facts: RunFacts) -> int:
        """Count old ids that only another lane raised in a later pass. They may be fixes that failed."""
        run = facts.run
        again: set[str] = set()
        for stage in Stage:
            of_primary = reviews_of(run.reviews, self.loop, stage, facts.primary)
            for answer in facts.answers[self.loop, stage]:
                if answer.lane == facts.primary or not answer.reviews:
                    continue
                for review in reviews_of(run.reviews, self.loop, stage, answer.lane):
                    counted = _in_slot([*of_primary, *answer.reviews], slot_of(review))
                    again |= ids(run, [review]) - ids(run, counted)
        return len(again)


def _in_slot(reviews: Iterable[Review], slot: Slot) -> list[Review]:
    return [review for review in reviews if slot_of(review) == slot]


def _beyond_primary(facts: RunFacts, answers: list[Answer]) -> Span:
    """Count the other lanes' findings in one stage that the primary did not report in the same pass."""
    primary = None
    others = []
    for answer in answers:
        if answer.lane == facts.primary:
            primary = answer
        elif answer.findings:
            others.append(answer)
    if not others:
        return NOTHING
    primary_is_listed = primary is None or primary.reviews or primary.count == 0
    if primary_is_listed and all(answer.reviews for answer in others):
        return _beyond_pass_by_pass(facts, others, primary)
    return _beyond_by_counts(others, primary)


def _beyond_by_counts(others: list[Answer], primary: Answer | None) -> Span:
    """Bound it from the stage's totals, which can't say whose findings were the same."""
    most = max(answer.findings for answer in others)
    total = sum(answer.findings for answer in others)
    if primary is None:
        return Span(most, total)
    if not primary.complete:
        return Span(0, total)
    return Span(max(0, most - primary.findings), total)


def _beyond_pass_by_pass(facts: RunFacts, others: list[Answer], primary: Answer | None) -> Span:
    reviews = []
    for answer in others:
        reviews += answer.reviews
    total = NOTHING
    for slot in set(map(slot_of, reviews)):
        of_primary = _in_slot(primary.reviews, slot) if primary else []
        span = found_beyond(facts, _in_slot(reviews, slot), of_primary)
        is_certain = primary is None or primary.complete or (of_primary and not of_primary[0].failed)
        total += span if is_certain else Span(0, span.high)
    return total


def found_beyond(facts: RunFacts, reviews: list[Review], baseline: list[Review]) -> Span:
    """Count what these reviews of one pass found and the baseline did not. It is exact where both give ids."""
    run = facts.run
    named = len(ids(run, reviews) - ids(run, baseline))
    counted = _bare_counts(reviews)
    low_by_ids = named - sum(_bare_counts(baseline))
    low_by_counts = max(counted, default=0) - total_found(baseline, run.defects)
    return Span(max(0, low_by_ids, low_by_counts), named + sum(counted))


def _bare_counts(reviews: list[Review]) -> list[int]:
    return [review.found for review in reviews if isinstance(review.found, int)]
