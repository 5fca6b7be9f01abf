"""How many passes a loop may take."""

from collections.abc import Iterator

from dialboard.rules.costs import Amount
from dialboard.rules.yields import Span, found_after, passes_used
from postmortems.parsing import values
from postmortems.parsing.words import Loop, Stage

from .base import Dial, Trial, Value, Work, added, result_of

USUAL_CAP = 3


class Passes(Dial):
    ladder = range(1, values.MAX_PASSES + 1)
    key_to_add = "reviews, with one entry for each pass"

    def __init__(self, loop: Loop) -> None:
        self.loop, self.name = loop, f"{loop}_passes"

    def read(self, value: object) -> Value:
        text = str(value).strip().removesuffix(".0")
        if not (text.isdecimal() and len(text) < 4 and int(text) in self.ladder):
            raise ValueError(f"a whole number from 1 to {values.MAX_PASSES}")
        return int(text)

    def ran_at(self, work: Work) -> Value | None:
        cap = work.run.passes[self.loop].cap
        return max(cap, passes_used(work.run, self.loop) or 0) if cap else None

    def vouches_for(self, work: Work, expected: Value | None) -> Value:
        """A loop with no stated cap that ended on a clean pass would have ended there under any cap."""
        return self.ran_at(work) or self.ladder[-1]

    def skipped(self, work: Work, planned: Value) -> bool:
        """It stopped short of the planned cap, though its last pass was not clean."""
        run, used = work.run, passes_used(work.run, self.loop)
        if used is None or used >= int(planned):
            return False
        if used < 2:
            return used == 0 or any(answer.findings for answer in work.answers[self.loop, Stage.PASS1])
        last = found_after(run, self.loop, used - 1)
        return bool(last.low or (last.high and self.ran_at(work) == used))

    def moved_to(self, work: Work, expected: Value) -> Value | None:
        used = passes_used(work.run, self.loop)
        if used and used > int(expected):
            return self.ran_at(work) or used
        return (used or 1) if self.skipped(work, expected) else super().moved_to(work, expected)

    def trials(self, work: Work, expected: Value | None) -> Iterator[Trial]:
        run, used = work.run, passes_used(work.run, self.loop)
        if run.passes_run[self.loop][Stage.LATER] == 0:
            return
        later = work.answers[self.loop, Stage.LATER]
        answered = bool(used and later) and all(answer.complete for answer in later)
        for target in range(1, used or max(2, run.passes[self.loop].cap or int(expected or USUAL_CAP))):
            findings: Span = found_after(run, self.loop, target)
            (tokens, rough), (seconds, _) = (self._cost(work, target, what) for what in ("tokens", "seconds"))
            yield Trial(target, result_of(findings, answered), findings, tokens, seconds, rough)

    def _cost(self, work: Work, target: int, what: str) -> tuple[Amount | None, bool]:
        """The passes' own where they are listed. Otherwise the loop's, shared out evenly, which is rough."""
        run, used = work.run, passes_used(work.run, self.loop)
        if not used:
            return None, False
        above = [r for r in run.reviews if r.loop is self.loop and r.number > target and not (r.shadow or r.failed)]
        own = [(r.tokens, not r.tokens_lower_bound) if what == "tokens" else (r.wall_clock_s, True) for r in above]
        if listed := added(Amount(value, whole) if value else None for value, whole in own):
            return Amount(listed.value, listed.complete and len(above) >= used - target), False
        spent = [spend for spend in work.spends if spend.review == self.loop and spend.passes]
        passes = sum(count or 0 for count in run.passes_run[self.loop].values())
        share = ((run.passes_run[self.loop][Stage.LATER] or 0) if target == 1 else used - target) / passes
        loop = added(getattr(spend, what) for spend in spent)
        return (Amount(round(loop.value * share), loop.complete), True) if loop else (None, False)
