"""How many passes a loop may take."""

from collections.abc import Iterator, Sequence

from dialboard.rules.costs import Amount
from dialboard.rules.names import titled
from dialboard.rules.yields import Answer, Span, found_after, passes_used
from postmortems.parsing import values
from postmortems.parsing.record import Review
from postmortems.parsing.vocabulary import STARTER_LOOPS, Loop, Stage

from .base import Dial, RunFacts, Slot, Trial, Value, added, result_of, slot_of

USUAL_CAP = 3


class PassesDial(Dial):
    ladder = range(1, values.MAX_PASSES + 1)
    key_to_add = "reviews, with one entry for each pass"

    def __init__(self, loop: Loop, starter: Sequence[Value] = ()) -> None:
        self.loop = loop
        self.name = f"{loop}_passes"
        self.label = f"{titled(loop)} passes"
        self.group = titled(loop)
        self.starter = starter
        if loop not in STARTER_LOOPS:
            self.called = (f"{loop} pass", f"{loop} passes")

    def read(self, value: object) -> Value:
        text = str(value).strip().removesuffix(".0")
        if not (text.isdecimal() and len(text) < 4 and int(text) in self.ladder):
            raise ValueError(f"a whole number from 1 to {values.MAX_PASSES}")
        return int(text)

    @property
    def presumed(self) -> Value:
        return USUAL_CAP

    def targets(self, setting: Value | None, recent: Value | None) -> Sequence[Value]:
        return self.below(setting or recent or self.presumed)

    def ran_at(self, facts: RunFacts) -> Value | None:
        """Return the stated cap, or the passes used where the run went past it."""
        cap = facts.run.passes_of(self.loop).cap
        if not cap:
            return None
        return max(cap, passes_used(facts.run, self.loop) or 0)

    def at_least(self, facts: RunFacts) -> Value | None:
        return self._used(facts) or None

    def had(self, facts: RunFacts, expected: Value | None) -> Value | None:
        """Return the stated cap, or else the passes used: 0 for a loop that never ran."""
        used = self._used(facts)
        if used == 0:
            return 0
        return self.ran_at(facts) or used

    def vouches_for(self, facts: RunFacts, expected: Value | None) -> Value:
        """Return the cap. A loop with none that ended on a clean pass would have ended there under any cap."""
        return self.ran_at(facts) or self.ladder[-1]

    def skipped(self, facts: RunFacts, planned: Value) -> bool:
        """Say whether it stopped short of the planned cap, though its last pass was not clean."""
        used = self._used(facts)
        if used is None or used >= int(planned):
            return False
        if used == 0:
            return True
        if used == 1:
            first_pass = facts.answers[self.loop, Stage.PASS1]
            return facts.unplaced(self.loop) > 0 or any(answer.findings for answer in first_pass)
        in_last_pass = self._found_above(facts, used - 1)
        stopped_by_its_cap = self.ran_at(facts) == used
        return in_last_pass.low > 0 or (in_last_pass.high > 0 and stopped_by_its_cap)

    def may_have_skipped(self, facts: RunFacts, planned: Value) -> bool:
        used = self._used(facts)
        if used is None or self.skipped(facts, planned):
            return True
        return used < int(planned) and not self._answered_above(facts, used - 1)

    def moved_to(self, facts: RunFacts, expected: Value) -> Value | None:
        """Return the cap that the run had, if it is known to differ: 0 for a loop that never ran."""
        used = self._used(facts)
        if used and used > int(expected):
            return self.ran_at(facts) or used
        if self.skipped(facts, expected):
            return used
        return super().moved_to(facts, expected)

    def is_seen_in(self, facts: RunFacts) -> bool:
        return facts.has_loop(self.loop)

    def trials(self, facts: RunFacts, expected: Value | None) -> Iterator[Trial]:
        if not facts.has_loop(self.loop):
            yield from self.unanswered(expected)
            return
        most = self._seen(facts)
        if most is None:
            cap = facts.run.passes[self.loop].cap or expected or USUAL_CAP
            most = max(2, int(cap))
        for target in range(1, most):
            yield self._trial(facts, target)

    def _trial(self, facts: RunFacts, target: int) -> Trial:
        """Return what the passes above `target` bought. Their cost is rough where they don't list their own."""
        findings = self._found_above(facts, target)
        result = result_of(findings, self._answered_above(facts, target))
        used = passes_used(facts.run, self.loop) or self._last_transcribed(facts)
        if not used:
            return Trial(target, result, findings)

        above = self._reviews_above(facts, target)
        all_listed = len(above) >= used - target
        own_tokens = _bounded(added(map(_tokens, above)), all_listed)
        own_seconds = _bounded(added(map(_seconds, above)), all_listed)

        spent = [spend for spend in facts.spends if spend.review == self.loop and spend.passes]
        share = self._share_above(facts, target, used)
        tokens = own_tokens or _part(added(spend.tokens for spend in spent), share)
        seconds = own_seconds or _part(added(spend.seconds for spend in spent), share)
        return Trial(target, result, findings, tokens, seconds, rough=tokens is not own_tokens)

    def _reviews_above(self, facts: RunFacts, target: int) -> list[Review]:
        """Return the listed reviews of the passes above `target` that answered."""
        return [review for review in facts.real_reviews(self.loop) if review.number > target and not review.failed]

    def _used(self, facts: RunFacts) -> int | None:
        return self._seen(facts) if facts.sees_whole(self.loop) else None

    def _seen(self, facts: RunFacts) -> int | None:
        """Return the passes that the record shows. Where it doesn't say, a clean first pass or a cap of 1 tells."""
        used = passes_used(facts.run, self.loop)
        if used is None and facts.run.passes_run[self.loop][Stage.LATER] == 0:
            return 1
        return self._last_transcribed(facts) if used is None else used

    def _last_transcribed(self, facts: RunFacts) -> int | None:
        """Return the last pass that transcripts show. The loop may have had more, of which they say nothing."""
        return max((review.number for review in facts.real_reviews(self.loop) if review.from_transcript), default=None)

    def _found_above(self, facts: RunFacts, target: int) -> Span:
        """Count the findings above `target`. Those with no lane may be in the lanes' counts, so aren't added."""
        placed = found_after(facts.run, self.loop, target)
        unplaced = facts.unplaced(self.loop, target)
        return Span(max(placed.low, unplaced), max(placed.high, unplaced))

    def _answered_above(self, facts: RunFacts, target: int) -> bool:
        """Say whether every lane answered in every pass above `target`, which may be 0."""
        answers = facts.answers[self.loop, Stage.LATER if target else Stage.PASS1]
        if not self._seen(facts) or not answers:
            return False
        incomplete = [answer for answer in answers if not answer.complete]
        if not incomplete:
            return True
        listed = facts.real_reviews(self.loop)
        if len(set(map(slot_of, listed))) < self._in_all_phases(facts):
            return False
        above = {slot_of(review) for review in listed if review.number > target}
        return all(above <= _answered_slots(answer) for answer in incomplete)

    def _in_all_phases(self, facts: RunFacts) -> int:
        return sum(passes or 0 for passes in facts.run.passes_run[self.loop].values())

    def _share_above(self, facts: RunFacts, target: int, used: int) -> float:
        """Return the share of the loop's passes that lay above `target`."""
        above = used - target
        if target == 1:
            above = facts.run.passes_run[self.loop][Stage.LATER] or 0
        return above / max(1, self._in_all_phases(facts))


def _answered_slots(answer: Answer) -> set[Slot]:
    return {slot_of(review) for review in answer.reviews if not review.failed}


def _tokens(review: Review) -> Amount | None:
    return Amount(review.tokens, not review.tokens_lower_bound) if review.tokens else None


def _seconds(review: Review) -> Amount | None:
    return Amount(review.wall_clock_s, True) if review.wall_clock_s else None


def _bounded(amount: Amount | None, all_listed: bool) -> Amount | None:
    """Return the amount, as a lower bound unless every pass was listed."""
    return Amount(amount.value, amount.complete and all_listed) if amount else None


def _part(amount: Amount | None, share: float) -> Amount | None:
    return Amount(round(amount.value * share), amount.complete) if amount else None
