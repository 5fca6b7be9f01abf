"""How many passes a loop may take."""

from collections.abc import Iterator

from dialboard.rules.costs import Amount
from dialboard.rules.yields import Span, found_after, passes_used
from postmortems.parsing import values
from postmortems.parsing.vocabulary import Loop, Stage

from .base import Dial, RunFacts, Trial, Value, added, result_of

USUAL_CAP = 3


class PassesDial(Dial):
    ladder = range(1, values.MAX_PASSES + 1)
    key_to_add = "reviews, with one entry for each pass"

    def __init__(self, loop: Loop) -> None:
        self.loop, self.name = loop, f"{loop}_passes"

    def read(self, value: object) -> Value:
        text = str(value).strip().removesuffix(".0")
        if not (text.isdecimal() and len(text) < 4 and int(text) in self.ladder):
            raise ValueError(f"a whole number from 1 to {values.MAX_PASSES}")
        return int(text)

    def rank(self, value: Value | None) -> int:
        """A loop that never ran is below the ladder."""
        return -1 if value == 0 else super().rank(value)

    def ran_at(self, work: RunFacts) -> Value | None:
        cap = work.run.passes[self.loop].cap
        return max(cap, passes_used(work.run, self.loop) or 0) if cap else None

    def vouches_for(self, work: RunFacts, expected: Value | None) -> Value:
        """A loop with no stated cap that ended on a clean pass would have ended there under any cap."""
        return self.ran_at(work) or self.ladder[-1]

    def skipped(self, work: RunFacts, planned: Value) -> bool:
        """It stopped short of the planned cap, though its last pass was not clean."""
        used = self._used(work)
        if used is None or used >= int(planned):
            return False
        if used < 2:
            first = work.answers[self.loop, Stage.PASS1]
            return used == 0 or bool(work.unplaced(self.loop)) or any(answer.findings for answer in first)
        last = self._found(work, used - 1)
        return bool(last.low or (last.high and self.ran_at(work) == used))

    def may_have_skipped(self, work: RunFacts, planned: Value) -> bool:
        used = self._used(work)
        if used is None or self.skipped(work, planned):
            return True
        return used < int(planned) and not self._answered(work, used - 1)

    def moved_to(self, work: RunFacts, expected: Value) -> Value | None:
        """0 for a loop that never ran."""
        used = self._used(work)
        if used and used > int(expected):
            return self.ran_at(work) or used
        return used if self.skipped(work, expected) else super().moved_to(work, expected)

    def trials(self, work: RunFacts, expected: Value | None) -> Iterator[Trial]:
        used = self._used(work)
        most = max(2, work.run.passes[self.loop].cap or int(expected or USUAL_CAP)) if used is None else used
        for target in range(1, most):
            findings = self._found(work, target)
            (tokens, rough), (seconds, _) = (self._cost(work, target, what) for what in ("tokens", "seconds"))
            yield Trial(target, result_of(findings, self._answered(work, target)), findings, tokens, seconds, rough)

    def _used(self, work: RunFacts) -> int | None:
        """Where the record doesn't say, a clean first pass or a cap of 1 still tells."""
        used = passes_used(work.run, self.loop)
        return 1 if used is None and work.run.passes_run[self.loop][Stage.LATER] == 0 else used

    def _found(self, work: RunFacts, target: int) -> Span:
        """Findings with no lane may be the ones that the lanes' own counts give, so they are not added."""
        placed, unplaced = found_after(work.run, self.loop, target), work.unplaced(self.loop, target)
        return Span(max(placed.low, unplaced), max(placed.high, unplaced))

    def _answered(self, work: RunFacts, target: int) -> bool:
        """Whether every lane answered in every pass above `target`, which may be 0."""
        used, found = self._used(work), work.answers[self.loop, Stage.LATER if target else Stage.PASS1]
        if not (used and found):
            return False
        listed = [r for r in work.run.reviews if r.loop == self.loop and not r.shadow]
        above = {(r.phase, r.number) for r in listed if r.number > target}
        all_listed = len({(r.phase, r.number) for r in listed}) >= self._passes(work)
        return all(
            answer.complete or (all_listed and above <= {(r.phase, r.number) for r in answer.reviews if not r.failed})
            for answer in found
        )

    def _passes(self, work: RunFacts) -> int:
        """In all phases."""
        return sum(count or 0 for count in work.run.passes_run[self.loop].values())

    def _cost(self, work: RunFacts, target: int, what: str) -> tuple[Amount | None, bool]:
        """The passes' own where they are listed. Otherwise the loop's, shared out evenly, which is rough."""
        run, used = work.run, passes_used(work.run, self.loop)
        if not used:
            return None, False
        above = [r for r in run.reviews if r.loop == self.loop and r.number > target and not (r.shadow or r.failed)]
        own = [(r.tokens, not r.tokens_lower_bound) if what == "tokens" else (r.wall_clock_s, True) for r in above]
        if listed := added(Amount(value, whole) if value else None for value, whole in own):
            return Amount(listed.value, listed.complete and len(above) >= used - target), False
        spent = [spend for spend in work.spends if spend.review == self.loop and spend.passes]
        share = ((run.passes_run[self.loop][Stage.LATER] or 0) if target == 1 else used - target) / self._passes(work)
        loop = added(getattr(spend, what) for spend in spent)
        return (Amount(round(loop.value * share), loop.complete), True) if loop else (None, False)
