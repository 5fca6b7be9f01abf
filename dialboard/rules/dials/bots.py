"""Whether the team keeps a review bot."""

from collections.abc import Iterator

from dialboard.rules.yields import Result
from postmortems.parsing.vocabulary import BOTS

from .base import OFF, ON, RunFacts, Settings, Trial, Value, added, result_of
from .one_lane import LaneDial


class BotDial(LaneDial):
    """One switch for all runs, floor or not. Its hit is a finding for which no other bot has a confirmed match."""

    floor = None
    in_table = False
    key_to_add = "confirmed matches, and an answer from each bot"

    def __init__(self, lane: str) -> None:
        super().__init__(BOTS, lane)
        self.label = f"Bot {lane}"

    def ran_at(self, facts: RunFacts) -> Value | None:
        """Return on for a bot that left something. Silence doesn't show that it was off."""
        return ON if self.lane in facts.lanes_due(self.loop) else None

    def had(self, facts: RunFacts, expected: Value | None) -> Value | None:
        return None

    def trials_under(self, facts: RunFacts, expected: Settings, unaudited: Settings) -> Iterator[Trial]:
        if not self.ran_at(facts):
            return
        overlap = facts.reviewed.bots.overlap
        findings = overlap.missed({self.lane}).span
        covers = frozenset(finding.confirmed for finding in overlap.of_lane(self.lane) if finding.confirmed)
        spent = self._spends(facts)
        tokens = added(spend.tokens for spend in spent)
        seconds = added(spend.seconds for spend in spent)
        yield Trial(OFF, result_of(findings, self._answered(facts)), findings, tokens, seconds, covers=covers)

    def awaits_confirming(self, facts: RunFacts, trial: Trial) -> bool:
        """Say whether a hit would be a clean run if the lead confirmed its proposed matches."""
        overlap = facts.reviewed.bots.overlap
        if trial.result is not Result.HIT or any(count.lane == self.lane for count in overlap.unnamed):
            return False
        return self._answered(facts) and all(finding.others for finding in overlap.of_lane(self.lane))

    def _answered(self, facts: RunFacts) -> bool:
        return self.lane in facts.reviewed.bots.answered
