"""A card puts some findings of one pull request side by side, for the lead to decide on."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations

from django.utils.functional import cached_property

from postmortems.bots.likeness import Place, compare_places, word_likeness
from postmortems.bots.matching import Pair
from postmortems.match_decisions import PairDecision

from .pull_requests import LaneFinding, PullRequest

# These only order and pick what the lead is shown, so they are far looser than a proposal's thresholds.
NEAR_LINES_BONUS = 0.2
OTHER_PLACE_PENALTY = 0.1
LIKELY = 0.2


class CardState(StrEnum):
    ALONE = "alone"
    CANDIDATE = "candidate"
    """Two groups that the lead might join."""
    PROPOSED = "proposed"
    CONFIRMED = "confirmed"
    SPLIT = "split"


@dataclass(frozen=True)
class Card:
    pull_request: PullRequest
    ids: tuple[str, ...]
    why: str = ""
    """What hangs on the decision."""

    @property
    def findings(self) -> list[LaneFinding]:
        return [self.pull_request.findings[finding_id] for finding_id in self.ids]

    @cached_property
    def token(self) -> str:
        """What a form sends to name the card, and what it showed."""
        return " ".join([self.pull_request.stored.id, self.pull_request.fingerprint(self.ids), *self.ids])

    @property
    def pairs(self) -> list[Pair]:
        return list(combinations(sorted(self.ids), 2))

    @cached_property
    def state(self) -> CardState:
        decided = {self.pull_request.decided(*pair) for pair in self.pairs}
        if not decided:
            return CardState.ALONE
        if decided == {True}:
            return CardState.CONFIRMED
        if decided == {False}:
            return CardState.SPLIT
        if self._pairs_across_groups():
            return CardState.CANDIDATE
        return CardState.PROPOSED

    @property
    def pairs_in_question(self) -> list[Pair]:
        """The pairs that "different" parts. What the lead confirmed before stays, unless that is the whole card."""
        if self.state is CardState.CANDIDATE:
            return self._pairs_across_groups()
        if self.state is CardState.PROPOSED:
            return [pair for pair in self.pairs if not self.pull_request.decided(*pair)]
        return self.pairs

    @property
    def latest_decision(self) -> PairDecision | None:
        decisions = self.pull_request.decisions
        made = [decisions[pair] for pair in self.pairs if pair in decisions]
        return max(made, key=lambda decision: decision.at, default=None)

    @property
    def may_be_joined(self) -> bool:
        """Whether it shows whole groups, so that "same" takes in no finding that the lead doesn't see."""
        shows_whole_groups = all(set(self.pull_request.groups[each]) <= set(self.ids) for each in self.ids)
        return shows_whole_groups and self.state not in (CardState.ALONE, CardState.CONFIRMED)

    @property
    def may_be_parted(self) -> bool:
        return self.state not in (CardState.ALONE, CardState.SPLIT)

    @property
    def may_lose_one(self) -> bool:
        return len(self.ids) > 2 and self.state in (CardState.PROPOSED, CardState.CONFIRMED)

    @property
    def is_decided(self) -> bool:
        return self.state in (CardState.CONFIRMED, CardState.SPLIT)

    def _pairs_across_groups(self) -> list[Pair]:
        groups = self.pull_request.groups
        return [(first, second) for first, second in self.pairs if groups[first] != groups[second]]


def candidates(pull_request: PullRequest, finding_id: str) -> list[Card]:
    """Return a card for each other group of the pull request, beside this finding's own. The likeliest is first."""
    own_group = pull_request.groups[finding_id]
    others = sorted(set(pull_request.groups.values()) - {own_group})
    others.sort(key=lambda group: -_promise(pull_request, finding_id, group))
    return [Card(pull_request, own_group + group) for group in others]


def with_likely_match(pull_request: PullRequest, finding_id: str) -> Card:
    """Return the card of a finding that stands alone, with the likeliest group of other bots, if one is likely."""
    lane = pull_request.findings[finding_id].lane
    promises = {}
    for group in sorted(set(pull_request.groups.values())):
        has_own_lane = any(pull_request.findings[other].lane == lane for other in group)
        was_split = any(pull_request.decided(finding_id, other) is False for other in group)
        if not has_own_lane and not was_split:
            promises[group] = _promise(pull_request, finding_id, group)
    likely = [group for group, promise in promises.items() if promise >= LIKELY]
    likeliest = max(likely, key=promises.__getitem__, default=())
    return Card(pull_request, (finding_id, *likeliest))


def _promise(pull_request: PullRequest, finding_id: str, group: tuple[str, ...]) -> float:
    """Return how like the group's nearest member a finding is, by its words and its place."""
    own = pull_request.weighed[finding_id]
    promises = []
    for other_id in group:
        other = pull_request.weighed[other_id]
        promise = word_likeness(own, other)
        place = compare_places(own.finding, other.finding)
        if place is Place.NEAR:
            promise += NEAR_LINES_BONUS
        elif place is Place.APART:
            promise -= OTHER_PLACE_PENALTY
        promises.append(promise)
    return max(promises)
