"""The lead's decisions on cards, and undoing them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from postmortems.bots.matching import Pair
from postmortems.match_decisions import PairChange, decide_matches
from postmortems.models import StoredRun
from postmortems.transactions import write_transaction

from .cards import Card
from .pull_requests import PullRequest, load_pull_requests


class Verb(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    REOPEN = "reopen"


class Change(NamedTuple):
    """What the lead had said of two findings, and says now. None is no decision."""

    run_id: str
    first: str
    second: str
    before: bool | None
    after: bool | None


@dataclass(frozen=True)
class Outcome:
    cards: int
    """How many cards were decided."""
    changes: list[Change]


def decide(verb: Verb, tokens: Sequence[str], *, by: str, only: str = "") -> Outcome:
    """Return what was decided on the cards that `tokens` name. A card that has changed since it was shown is left.

    With `only`, the decision is on that one finding against the card's others.
    """
    changes = []
    decided = 0
    joined: set[tuple[str, str]] = set()
    with write_transaction():
        for card in _unchanged_cards(tokens):
            run_id = card.pull_request.stored.id
            findings = {(run_id, finding_id) for finding_id in card.ids}
            # Two joins that share a finding would tie together findings that no card showed side by side.
            if verb is Verb.SAME and not (card.may_be_joined and joined.isdisjoint(findings)):
                continue
            joined |= findings
            decided += 1
            for pair, after in _wanted(verb, card, only).items():
                before = card.pull_request.decided(*pair)
                if before != after:
                    changes.append(Change(run_id, *pair, before, after))
        _store(changes, by)
    return Outcome(decided, changes)


def undo(changes: Sequence[Change], *, by: str) -> int:
    """Return how many of the changes were taken back. One that somebody has overruled since is left."""
    with write_transaction():
        pull_requests = _load(change.run_id for change in changes)
        reversals = []
        for change in changes:
            pull_request = pull_requests.get(change.run_id)
            if pull_request and pull_request.decided(change.first, change.second) == change.after:
                reversals.append(change._replace(before=change.after, after=change.before))
        _store(reversals, by)
    return len(reversals)


def _wanted(verb: Verb, card: Card, only: str) -> dict[Pair, bool | None]:
    if verb is Verb.SAME:
        return dict.fromkeys(card.pairs, True)
    if verb is Verb.REOPEN:
        return dict.fromkeys(card.pairs, None)
    if only:
        return {pair: False for pair in card.pairs if only in pair}
    return dict.fromkeys(card.pairs_in_question, False)


def _unchanged_cards(tokens: Sequence[str]) -> list[Card]:
    named = [token.split() for token in tokens]
    pull_requests = _load(run_id for run_id, *_ in named)
    cards = []
    for run_id, fingerprint, *ids in named:
        pull_request = pull_requests.get(run_id)
        if pull_request and pull_request.has(ids) and pull_request.fingerprint(ids) == fingerprint:
            cards.append(Card(pull_request, tuple(ids)))
    return cards


def _load(run_ids: Iterable[str]) -> dict[str, PullRequest]:
    return load_pull_requests(StoredRun.objects.filter(id__in=set(run_ids)))


def _store(changes: Iterable[Change], by: str) -> None:
    by_run: defaultdict[str, list[PairChange]] = defaultdict(list)
    for change in changes:
        by_run[change.run_id].append((change.first, change.second, change.after))
    decide_matches(by_run, by=by)
