"""Whether one lane takes part in a loop."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from dialboard.rules.commits import compares_by_commit, is_compared
from dialboard.rules.costs import Spend
from dialboard.rules.names import titled
from dialboard.rules.yields import Answer, Span, ids, only
from postmortems.parsing.run import reviews_of
from postmortems.parsing.vocabulary import DUAL, Loop, Stage

from .base import NOTHING, OFF, ON, Dial, RunFacts, Settings, Trial, Value, added, result_of, slot_of
from .lanes import LanesDial


def lane_dial_name(loop: Loop, lane: str) -> str:
    return f"{loop}_lane.{lane}"


def lanes_off(settings: Settings, loop: Loop) -> frozenset[str]:
    """Return the loop's lanes that these settings turn off."""
    prefix = lane_dial_name(loop, "")
    turned_off = [name for name, setting in settings.items() if setting == OFF]
    return frozenset(name.removeprefix(prefix) for name in turned_off if name.startswith(prefix))


@dataclass(frozen=True)
class _Findings:
    """A lane's findings in one stage: how many it had alone, and who else reported each of the others."""

    alone: Span
    covers: frozenset[frozenset[str]]


class LaneDial(Dial):
    """Its hit is a finding that no lane which stays on reported in the same pass."""

    ladder = (OFF, ON)
    unset = ON
    floor: Value | None = ON
    key_to_add = "reviews, with an id for each finding"

    def __init__(self, loop: Loop, lane: str) -> None:
        self.loop = loop
        self.lane = lane
        self.name = lane_dial_name(loop, lane)
        self.label = f"{titled(loop)} lane {lane}"
        self.group = titled(loop)
        self.single_or_dual = LanesDial(loop)

    @property
    def heading(self) -> str:
        return self.lane

    def word(self, value: Value | None) -> str:
        return super().word(value or ON)

    def ran_at(self, facts: RunFacts) -> Value | None:
        """Return on for a lane that was due, even if it failed. It was off only if the record has all the others."""
        due = facts.lanes_due(self.loop)
        if self.lane in due:
            return ON
        if due and facts.sees_whole(self.loop):
            return OFF
        return None

    def had(self, facts: RunFacts, expected: Value | None) -> Value | None:
        """Return the setting, unless it adds nothing to "single" or "dual"."""
        if expected is None and len(facts.lanes_due(self.loop)) <= 2:
            return None
        return self.ran_at(facts)

    def may_have_skipped(self, facts: RunFacts, planned: Value) -> bool:
        return facts.has_loop(self.loop) and self.ran_at(facts) != ON

    def moved_to(self, facts: RunFacts, expected: Value) -> Value | None:
        return None if facts.run.is_transcribed(self.loop, self.lane) else super().moved_to(facts, expected)

    def is_seen_in(self, facts: RunFacts) -> bool:
        return facts.has_loop(self.loop)

    def trials(self, facts: RunFacts, expected: Value | None) -> Iterator[Trial]:
        return self.trials_under(facts, {self.name: expected} if expected else {}, unaudited={})

    def trials_under(self, facts: RunFacts, expected: Settings, unaudited: Settings) -> Iterator[Trial]:
        """Yield what the lane added to those that stay on. A primary that ran alone by right is no spare lane."""
        due = facts.lanes_due(self.loop)
        if self.lane not in due:
            return
        wanted_more = expected.get(self.single_or_dual.name) == DUAL
        if due == [facts.primary] and not wanted_more:
            return
        yield self._trial(facts, gone=lanes_off(unaudited, self.loop))

    def _trial(self, facts: RunFacts, gone: Collection[str]) -> Trial:
        findings = Span(0, self.single_or_dual.of_any_lane(facts))
        covers: set[frozenset[str]] = set()
        answered = True
        for stage in Stage:
            answers = facts.answers[self.loop, stage]
            staying = [other for other in answers if other.lane != self.lane and other.lane not in gone]
            for mine in answers:
                if mine.lane == self.lane:
                    in_stage = self._findings(facts, stage, mine, staying)
                    findings += in_stage.alone
                    covers |= in_stage.covers
                    answered = answered and mine.complete
        if compares_by_commit(facts.run, self.loop):
            stay_on = set(facts.lanes_due(self.loop)) - {self.lane, *gone}
            answered = answered and is_compared(facts.run, self.loop, self.lane, stay_on)
        spent = self._spends(facts)
        tokens = added(spend.tokens for spend in spent)
        seconds = added(spend.seconds for spend in spent)
        return Trial(OFF, result_of(findings, answered), findings, tokens, seconds, covers=frozenset(covers))

    def _spends(self, facts: RunFacts) -> list[Spend]:
        return [spend for spend in facts.spends if spend.review == self.loop and spend.lane == self.lane]

    def _findings(self, facts: RunFacts, stage: Stage, mine: Answer, staying: list[Answer]) -> _Findings:
        """Sort the lane's findings. One with no id may be its alone, and so may an old id that it raised again."""
        if not mine.findings and not mine.reviews:
            return _Findings(NOTHING, frozenset())
        run = facts.run
        stay_on = {other.lane for other in staying}
        alone = set()
        covers = set()
        listed = reviews_of(run.reviews, self.loop, stage, self.lane) if mine.reviews else []
        for review in listed:
            for finding in ids(run, [review]):
                cover = facts.reporters[self.loop, slot_of(review), finding] & stay_on
                if cover:
                    covers.add(frozenset(cover))
                else:
                    alone.add(finding)
        without_id = mine.findings - len(ids(run, mine.reviews))
        at_most = len(alone) + without_id
        surely = only(run, mine, staying).low if at_most else 0
        return _Findings(Span(surely, at_most), frozenset(covers))
