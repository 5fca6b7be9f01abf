"""What every dial must say of itself, and of a run."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from dialboard.rules.attribution import Attribution
from dialboard.rules.costs import Amount, RunAnswers, Spend
from dialboard.rules.reviewed_run import ReviewedRun
from dialboard.rules.yields import Result, Span, ids
from postmortems.parsing import Run, values
from postmortems.parsing.record import Review
from postmortems.parsing.review_findings import total_found
from postmortems.parsing.run import reviews_of
from postmortems.parsing.vocabulary import Loop, Stage

Value: TypeAlias = int | str
Settings: TypeAlias = Mapping[str, Value]
"""A value for each dial that is set, by the dial's name."""
Slot: TypeAlias = tuple[str | None, int]
"""A phase, and the number of a pass in it."""

OFF = "off"
ON = "on"
NOTHING = Span(0, 0)


@dataclass(frozen=True)
class RunFacts:
    """A run, with what is needed to judge it."""

    run: Run
    primary: str
    attribution: Attribution
    surfaces: frozenset[str] = frozenset()

    @cached_property
    def reviewed(self) -> ReviewedRun:
        return ReviewedRun(self.run, self.attribution)

    @property
    def spends(self) -> list[Spend]:
        """What each lane spent in a whole loop, and what each verifier spent."""
        return self.reviewed.whole_spends

    @property
    def answers(self) -> RunAnswers:
        return self.reviewed.answers

    @cached_property
    def reporters(self) -> defaultdict[tuple[Loop, Slot, str], set[str]]:
        """The lanes that reported each finding, by loop, pass and id. A review that failed reported none."""
        lanes = defaultdict(set)
        for (loop, stage), stage_answers in self.answers.items():
            for answer in stage_answers:
                if not answer.reviews:
                    continue
                for review in reviews_of(self.run.reviews, loop, stage, answer.lane):
                    reported = () if review.failed else ids(self.run, [review])
                    for finding in reported:
                        lanes[loop, slot_of(review), finding].add(answer.lane)
        return lanes

    def lanes_due(self, loop: Loop) -> list[str]:
        """Return the lanes that were asked for any of a loop's passes, whether or not they answered."""
        if not self.has_loop(loop):
            return []
        both_stages = self.answers[loop, Stage.PASS1] + self.answers[loop, Stage.LATER]
        return sorted({answer.lane for answer in both_stages})

    def has_loop(self, loop: Loop) -> bool:
        return loop in self.run.loops

    def sees_whole(self, loop: Loop) -> bool:
        """Say whether the record has all of a loop. A measurement sees only some of its lanes and passes."""
        return self.has_loop(loop) and loop not in self.run.partly_seen

    def real_reviews(self, loop: Loop) -> list[Review]:
        """Return the loop's listed reviews, less the shadows and those that a lane was left out of."""
        return [review for review in self.run.reviews if review.loop == loop and review.steered]

    def unplaced(self, loop: Loop, above: int = 0) -> int:
        """Count the findings that are given for a pass above this one, but for none of its lanes."""
        reviews = [review for review in self.real_reviews(loop) if review.number > above and not review.lane]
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
    covers: frozenset[frozenset[str]] = frozenset()
    """For each of a lane's findings that it did not have alone, the other lanes that reported it."""


def slot_of(review: Review) -> Slot:
    return review.phase, review.number


def result_of(findings: Span, answered: bool) -> Result:
    """Return a trial's result. A possible hit is a hit."""
    if findings.high:
        return Result.HIT
    return Result.CLEAN if answered else Result.NO_ANSWER


def added(amounts: Iterable[Amount | None]) -> Amount | None:
    """Add up the known amounts. The sum is complete only if every one is known and complete."""
    parts = list(amounts)
    known = [amount for amount in parts if amount]
    if not known:
        return None
    complete = len(known) == len(parts) and all(amount.complete for amount in known)
    return Amount(sum(amount.value for amount in known), complete)


class Dial(ABC):
    name: str
    """Its key in the table, in plans and in the API."""
    label: str
    group = "Verifiers"
    """The heading over its column of the table, and over those of the dials like it."""
    ladder: Sequence[Value]
    """Its settings, from the least review to the most."""
    words: Mapping[Value, str] = {}
    """How pages write a setting, where that is more than its name with spaces."""
    starter: Sequence[Value] = ()
    """Its setting in zones 0 to 3 of a new table. Every registered dial has these."""
    floor: Value | None = None
    """The least that an item on a floor surface gets. Such runs are no evidence on this dial."""
    unset: Value | None = None
    """The setting that an orchestrator is taken to use when a plan leaves the dial out."""
    called: Sequence[str] = ()
    """The phrases by which a judgment's text names it, beyond those that the reader of records knows."""
    key_to_add: str
    """What a record must say for the dial's trials to be exact."""
    rough_word = "about"
    needs_shadow = False
    """Whether only a shadow review can show what the dial bought."""
    in_table = True
    """Whether each row has its own setting. If not, it is one switch for all runs, and in no table or plan."""

    @property
    def heading(self) -> str:
        """What its column is called, under its group."""
        return self.label.removeprefix(f"{self.group} ")

    # Its settings

    def read(self, value: object) -> Value:
        """Return the setting that someone wrote. Raises ValueError with what was expected."""
        word = values.key(str(value)[:60])
        if value is False or word == "skipped":  # YAML reads `off` as false.
            word = OFF
        if value is True:
            word = ON
        if word not in self.ladder:
            raise ValueError(f"one of {', '.join(map(str, self.ladder))}")
        return word

    def word(self, value: Value | None) -> str:
        """Write a setting for people."""
        if value is None:
            return "unset"
        return self.words.get(value) or str(value).replace("_", " ")

    def rank(self, value: Value | None) -> int:
        """Return a setting's place on the ladder. With no setting, and no `unset`, the dial is below the ladder."""
        setting = value or self.unset
        return -1 if setting is None else self.ladder.index(setting)

    def is_below(self, value: Value | None, other: Value | None) -> bool:
        return self.rank(value) < self.rank(other)

    def below(self, value: Value | None) -> Sequence[Value]:
        return self.ladder[: max(0, self.rank(value))]

    def higher(self, *settings: Value) -> Value:
        return max(settings, key=self.rank)

    @property
    def presumed(self) -> Value:
        """Where it is taken to stand when neither a row nor the row's runs say."""
        return self.unset or self.ladder[-1]

    def targets(self, setting: Value | None, recent: Value | None) -> Sequence[Value]:
        """Return the lower settings that a cell gathers evidence on. `recent` is what the row's runs had."""
        return self.below(setting or self.ladder[-1])

    def is_called_in(self, text: str) -> bool:
        padded = f"_{values.key(text)}_"
        return any(f"_{values.key(phrase)}_" in padded for phrase in self.called)

    # What it makes of a run

    @abstractmethod
    def ran_at(self, facts: RunFacts) -> Value | None:
        """Return the setting that the run had, if its record tells."""

    @abstractmethod
    def trials(self, facts: RunFacts, expected: Value | None) -> Iterator[Trial]:
        """Yield a trial for each target that the run paid to be above. Where that is unknown, it gave no answer."""

    def trials_under(self, facts: RunFacts, expected: Settings, unaudited: Settings) -> Iterator[Trial]:
        """Yield the trials, for a dial that depends on others. `unaudited` is what such runs usually get."""
        return self.trials(facts, expected.get(self.name))

    def is_seen_in(self, facts: RunFacts) -> bool:
        """Say whether a run that was only measured shows this dial's review. If not, it says nothing of the dial."""
        return False

    def unanswered(self, expected: Value | None) -> Iterator[Trial]:
        """Yield the trials of a run that says nothing of this review: no answer if it was due, and otherwise none."""
        for target in self.below(expected):
            yield Trial(target, Result.NO_ANSWER)

    def at_least(self, facts: RunFacts) -> Value | None:
        """Return the lowest setting that allows what the run did, for a record that doesn't tell the setting."""
        return None

    def had(self, facts: RunFacts, expected: Value | None) -> Value | None:
        """Return how much of this review the run got, as far as its record shows."""
        return self.ran_at(facts) or self.at_least(facts)

    def vouches_for(self, facts: RunFacts, expected: Value | None) -> Value:
        """Return the highest setting that a clean trial of this run speaks for."""
        return self.ran_at(facts) or self.ladder[0]

    def skipped(self, facts: RunFacts, planned: Value) -> bool:
        """Say whether the run left out a review that this setting calls for."""
        ran = self.ran_at(facts)
        return ran is not None and self.is_below(ran, planned)

    def may_have_skipped(self, facts: RunFacts, planned: Value) -> bool:
        """Say whether it skipped one, or an unknown count hides that. That is no answer, but no fault of the run's."""
        return self.skipped(facts, planned)

    def lost(self, facts: RunFacts) -> list[str]:
        """Return the reviewers whose failure left the run with less than its setting."""
        return []

    def moved_to(self, facts: RunFacts, expected: Value) -> Value | None:
        """Return the setting that the run had, if it is known to differ from this one."""
        ran = self.ran_at(facts)
        return None if ran == expected else ran
