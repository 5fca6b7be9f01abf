"""The QA pass and the frontend verifier."""

from collections.abc import Iterator

from dialboard.rules.yields import Span
from postmortems.parsing import values
from postmortems.parsing.vocabulary import FRONTEND, QA_PASS, NoCount, Setting, Verifier

from .base import Dial, RunFacts, Trial, Value, result_of

OFF = "off"


class _Verifier(Dial):
    verifier: Verifier
    rough_word = "up to"

    def read(self, value: object) -> Value:
        """YAML makes `off` false."""
        return OFF if value is False or values.key(str(value)[:60]) == "skipped" else super().read(value)

    def lost(self, work: RunFacts) -> list[str]:
        return [self.name] if work.run.verifier_count(self.verifier) is NoCount.FAILED else []

    def _did_not_run(self, work: RunFacts) -> bool:
        return work.run.verifier_count(self.verifier) is NoCount.NOT_RUN

    def _trials(self, work: RunFacts, ran_at: Value) -> Iterator[Trial]:
        """A lighter check might have found the same and cost nearly as much, so only `off` is exact."""
        count = work.run.verifier_count(self.verifier)
        found = count if isinstance(count, int) else 0
        spend = next((spend for spend in work.spends if spend.review == self.verifier), None)
        tokens, seconds = (spend.tokens, spend.seconds) if spend else (None, None)
        for target in self.below(ran_at):
            findings = Span(found if target == OFF else 0, found)
            yield Trial(target, result_of(findings, isinstance(count, int)), findings, tokens, seconds, target != OFF)


class QaPassDial(_Verifier):
    verifier = QA_PASS
    name = "qa_pass"
    ladder = (OFF, "trimmed", "full")
    floor = "full"
    key_to_add = "qa_findings"

    def ran_at(self, work: RunFacts) -> Value | None:
        setting = work.run.verifiers[self.verifier]
        if setting and setting.ran:
            return "trimmed" if setting is Setting.TRIMMED else "full"
        return OFF if self._did_not_run(work) else None

    def trials(self, work: RunFacts, expected: Value | None) -> Iterator[Trial]:
        return self._trials(work, self.ran_at(work) or "full")


class FrontendDial(_Verifier):
    """A record says whether the verifier ran, and not under which setting."""

    verifier = FRONTEND
    name = "frontend"
    ladder = (OFF, "if_needed", "if_visible")
    key_to_add = "frontend_findings"

    def ran_at(self, work: RunFacts) -> Value | None:
        return None

    def vouches_for(self, work: RunFacts, expected: Value | None) -> Value:
        return "if_needed" if expected == OFF else expected or "if_visible"

    def skipped(self, work: RunFacts, planned: Value) -> bool:
        return planned == "if_visible" and "ui" in work.surfaces and self._did_not_run(work)

    def moved_to(self, work: RunFacts, expected: Value) -> Value | None:
        if self.skipped(work, expected):
            return OFF
        setting = work.run.verifiers[self.verifier]
        return "if_needed" if expected == OFF and setting and setting.ran else None

    def trials(self, work: RunFacts, expected: Value | None) -> Iterator[Trial]:
        return self._trials(work, OFF if self._did_not_run(work) else "if_visible")
