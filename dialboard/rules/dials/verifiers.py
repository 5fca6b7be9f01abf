"""Verifiers: the QA pass, the frontend verifier, and any other that the runs show."""

from collections.abc import Iterator

from dialboard.rules.names import titled
from dialboard.rules.yields import Span
from postmortems.parsing.vocabulary import FRONTEND, QA_PASS, NoCount, Setting, Verifier, count_key

from .base import OFF, Dial, RunFacts, Trial, Value, result_of

TRIMMED = "trimmed"
FULL = "full"
IF_NEEDED = "if_needed"
IF_VISIBLE = "if_visible"


class VerifierDial(Dial):
    """A check that runs once, and gives a count of findings. It has the name of its verifier."""

    ladder: tuple[Value, ...] = (OFF, TRIMMED, FULL)
    rough_word = "up to"

    def __init__(self, verifier: Verifier = "") -> None:
        """A subclass names itself in its body, and needs no argument."""
        if verifier:
            self.name = verifier
            self.label = titled(verifier)
            self.called = (verifier,)
        self.key_to_add = count_key(self.name)

    def stated(self, facts: RunFacts) -> Setting | None:
        """Return what the record says that the verifier did."""
        return facts.run.verifiers.get(self.name)

    def did_run(self, facts: RunFacts) -> bool:
        stated = self.stated(facts)
        return stated is not None and stated.ran

    def did_not_run(self, facts: RunFacts) -> bool:
        return self._is_named(facts) and facts.run.verifier_count(self.name) is NoCount.NOT_RUN

    def ran_at(self, facts: RunFacts) -> Value | None:
        if self.did_run(facts):
            return TRIMMED if self.stated(facts) is Setting.TRIMMED else FULL
        return OFF if self.did_not_run(facts) else None

    def lost(self, facts: RunFacts) -> list[str]:
        if self._is_named(facts) and facts.run.verifier_count(self.name) is NoCount.FAILED:
            return [self.name]
        return []

    def is_seen_in(self, facts: RunFacts) -> bool:
        return facts.run.setting_of(self.name) is not None

    def trials(self, facts: RunFacts, expected: Value | None) -> Iterator[Trial]:
        if not self._is_named(facts):
            yield from self.unanswered(expected)
        elif not self.did_not_run(facts):
            for target in self.below(self.ran_at(facts) or self.ladder[-1]):
                yield self._trial(facts, target)

    def _trial(self, facts: RunFacts, target: Value) -> Trial:
        """Return what it bought. Only `off` is exact: a lighter check might have found the same, for as much."""
        count = facts.run.verifier_count(self.name)
        found = count if isinstance(count, int) else 0
        is_exact = target == OFF
        findings = Span(found if is_exact else 0, found)
        result = result_of(findings, answered=isinstance(count, int))
        for spend in facts.spends:
            if spend.review == self.name and not spend.lane:
                return Trial(target, result, findings, spend.tokens, spend.seconds, rough=not is_exact)
        return Trial(target, result, findings, rough=not is_exact)

    def _is_named(self, facts: RunFacts) -> bool:
        return self.name in facts.run.verifiers


class QaPassDial(VerifierDial):
    name = QA_PASS
    label = "QA pass"
    starter = (FULL, FULL, TRIMMED, OFF)
    floor = FULL


class FrontendDial(VerifierDial):
    """A record says whether this verifier ran, and not under which setting."""

    name = FRONTEND
    label = "Frontend verifier"
    ladder = (OFF, IF_NEEDED, IF_VISIBLE)
    starter = (IF_VISIBLE, IF_VISIBLE, IF_NEEDED, OFF)

    def ran_at(self, facts: RunFacts) -> Value | None:
        return None

    def at_least(self, facts: RunFacts) -> Value | None:
        return IF_NEEDED if self.did_run(facts) else None

    def had(self, facts: RunFacts, expected: Value | None) -> Value | None:
        if self.did_run(facts):
            return self.higher(IF_NEEDED, expected or IF_NEEDED)
        return OFF if self.did_not_run(facts) else None

    def vouches_for(self, facts: RunFacts, expected: Value | None) -> Value:
        return self.higher(IF_NEEDED, expected or IF_VISIBLE)

    def skipped(self, facts: RunFacts, planned: Value) -> bool:
        return planned == IF_VISIBLE and "ui" in facts.surfaces and self.did_not_run(facts)

    def moved_to(self, facts: RunFacts, expected: Value) -> Value | None:
        if self.skipped(facts, expected):
            return OFF
        if expected == OFF and self.did_run(facts):
            return IF_NEEDED
        return None
