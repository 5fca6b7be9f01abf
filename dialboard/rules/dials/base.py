"""What every dial must say about a run."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from dialboard.rules.costs import Amount, Attribution, Spend, spends
from dialboard.rules.yields import Answer, Result, Span, answers
from postmortems.parsing import Run, values
from postmortems.parsing.run import total_found
from postmortems.parsing.vocabulary import STARTER_LOOPS, Loop, Stage

Value: TypeAlias = int | str
Settings: TypeAlias = Mapping[str, Value]
"""A value for each dial that is set, by the dial's name."""
NOTHING = Span(0, 0)


@dataclass(frozen=True)
class RunFacts:
    """A run, with what is needed to judge it."""

    run: Run
    primary: str
    attribution: Attribution
    surfaces: frozenset[str] = frozenset()

    @cached_property
    def spends(self) -> list[Spend]:
        """Each lane's in a whole loop, and each verifier's."""
        return [spend for spend in spends(self.run, self.attribution) if spend.stage is None]

    @cached_property
    def answers(self) -> dict[tuple[Loop, Stage], list[Answer]]:
        return {(loop, stage): answers(self.run, loop, stage) for loop in STARTER_LOOPS for stage in Stage}

    def unplaced(self, loop: Loop, above: int = 0) -> int:
        """Findings that are given for a pass above this one, but for none of its lanes."""
        reviews = [r for r in self.run.reviews if r.loop == loop and r.number > above and not (r.lane or r.shadow)]
        return total_found(reviews, self.run.defects)


@dataclass(frozen=True)
class Trial:
    """What the effort above `target` bought in one run. A `rough` cost is a share of a larger one."""

    target: Value
    result: Result
    findings: Span = NOTHING
    tokens: Amount | None = None
    seconds: Amount | None = None
    rough: bool = False


def result_of(findings: Span, answered: bool) -> Result:
    """A possible hit is a hit."""
    return Result.HIT if findings.high else Result.CLEAN if answered else Result.NO_ANSWER


def added(amounts: Iterable[Amount | None]) -> Amount | None:
    parts = list(amounts)
    known = [amount for amount in parts if amount]
    whole = len(known) == len(parts) and all(amount.complete for amount in known)
    return Amount(sum(amount.value for amount in known), whole) if known else None


class Dial(ABC):
    name: str
    ladder: Sequence[Value]
    floor: Value | None = None
    """The least that an item on a floor surface gets. Such runs are no evidence on this dial."""
    unset: Value | None = None
    """What to assume where nothing says how the dial is set."""
    key_to_add: str
    """What a record must say for the dial's trials to be exact."""
    rough_word = "about"
    needs_shadow = False
    """Whether only a shadow review can show what the dial bought."""

    def read(self, value: object) -> Value:
        """Raises ValueError with what was expected."""
        if (word := values.key(str(value)[:60])) not in self.ladder:
            raise ValueError(f"one of {', '.join(map(str, self.ladder))}")
        return word

    def rank(self, value: Value | None) -> int:
        return self.ladder.index(value or self.unset)

    def below(self, value: Value | None) -> Sequence[Value]:
        return self.ladder[: self.rank(value)]

    def higher(self, *settings: Value) -> Value:
        return max(settings, key=self.rank)

    @abstractmethod
    def ran_at(self, work: RunFacts) -> Value | None:
        """The setting that the run had, if its record tells."""

    @abstractmethod
    def trials(self, work: RunFacts, expected: Value | None) -> Iterator[Trial]:
        """One for each target that the run paid to be above. Where that is unknown, it gave no answer."""

    def vouches_for(self, work: RunFacts, expected: Value | None) -> Value:
        """The highest setting that a clean trial of this run speaks for."""
        return self.ran_at(work) or self.ladder[0]

    def skipped(self, work: RunFacts, planned: Value) -> bool:
        """Whether the run left out a review that this setting calls for."""
        ran = self.ran_at(work)
        return ran is not None and self.rank(ran) < self.rank(planned)

    def may_have_skipped(self, work: RunFacts, planned: Value) -> bool:
        """The same, or an unknown count hides it. That is no answer, but no fault of the run's."""
        return self.skipped(work, planned)

    def lost(self, work: RunFacts) -> list[str]:
        """The reviewers whose failure left the run with less than its setting."""
        return []

    def moved_to(self, work: RunFacts, expected: Value) -> Value | None:
        """The setting that the run had, if it is known to differ from this one."""
        ran = self.ran_at(work)
        return ran if ran != expected else None
