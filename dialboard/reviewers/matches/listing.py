"""The page's lists. They are put in order from the runs alone, and only one page's texts are loaded."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from django.db.models import QuerySet

from postmortems.bots.matching import Pair
from postmortems.match_decisions import PairDecision, match_decisions
from postmortems.models import Decision, StoredRun
from postmortems.parsing.bot_covers import covers
from postmortems.parsing.vocabulary import Match

from .cards import Card, with_likely_match
from .pull_requests import bot_defects, load_pull_requests
from .stakes import NO_STAKE, Stake, Standing, stakes_in

CARDS_ON_A_PAGE = 100


class Listing(StrEnum):
    PROPOSED = "proposed"
    ALONE = "alone"
    DECIDED = "decided"


@dataclass(frozen=True)
class Entry:
    """A card whose texts are not loaded yet."""

    stored: StoredRun
    ids: tuple[str, ...]
    stake: Stake = NO_STAKE


def runs_with_bots() -> QuerySet[StoredRun]:
    return StoredRun.objects.filter(has_bots=True, excluded=False)


def proposed_entries(runs: QuerySet[StoredRun], lane: str, standing: Standing) -> list[Entry]:
    """Return the groups that wait for the lead: the highest stake first, then the newest."""
    entries = []
    for stored in runs.filter(proposed_matches__gt=0):
        stakes = stakes_in(stored.run, standing, lane)
        for defect in bot_defects(stored.run):
            if stored.run.defects[defect.name].match is Match.PROPOSED and (not lane or lane in defect.lanes):
                entries.append(Entry(stored, defect.ids, stakes.get(defect.name, NO_STAKE)))
    return sorted(entries, key=lambda entry: -entry.stake.weight)


def alone_entries(runs: QuerySet[StoredRun], lane: str) -> list[Entry]:
    """Return the unmatched findings of pull requests in which another bot found something.

    Must Fixes come first, starting with the bot that has the fewest, since it is the nearest to being cancelled.
    """
    must_fixes: list[tuple[str, Entry]] = []
    lesser = []
    for stored in runs:
        defects = bot_defects(stored.run)
        must_fix_names = {cover.defect for cover in covers(stored.run)}
        lanes = frozenset().union(*(defect.lanes for defect in defects))
        for defect in defects:
            if len(defect.ids) > 1 or lanes == defect.lanes or (lane and lane not in defect.lanes):
                continue
            if defect.name in must_fix_names:
                must_fixes.append((min(defect.lanes), Entry(stored, defect.ids)))
            else:
                lesser.append(Entry(stored, defect.ids))
    totals = Counter(its_lane for its_lane, _ in must_fixes)
    must_fixes.sort(key=lambda each: (totals[each[0]], each[0]))
    return [entry for _, entry in must_fixes] + lesser


def decided_entries(runs: QuerySet[StoredRun], lane: str) -> list[Entry]:
    """Return the confirmed groups and the split pairs, the latest decision first."""
    decided_runs = runs.filter(id__in=Decision.objects.filter(action__in=Decision.ON_MATCHES).values("run_id"))
    decisions = match_decisions([stored.id for stored in decided_runs])
    dated = []
    for stored in decided_runs:
        for ids, decision in _decided_in(stored, decisions[stored.id], lane).items():
            dated.append((decision.at, Entry(stored, ids)))
    dated.sort(key=lambda each: each[0], reverse=True)
    return [entry for _, entry in dated]


def _decided_in(stored: StoredRun, decisions: Sequence[PairDecision], lane: str) -> dict[tuple[str, ...], PairDecision]:
    """Return the latest decision on each card of one run, by the card's ids."""
    defect_of = {finding_id: defect for defect in bot_defects(stored.run) for finding_id in defect.ids}
    latest: dict[tuple[str, ...], PairDecision] = {}
    for decision in sorted(decisions, key=lambda decision: decision.at):
        pair: Pair = (decision.first, decision.second)
        if decision.first not in defect_of or decision.second not in defect_of:
            continue
        first, second = defect_of[decision.first], defect_of[decision.second]
        if lane and lane not in first.lanes | second.lanes:
            continue
        if decision.same and stored.run.defects[first.name].match is Match.CONFIRMED:
            latest[first.ids] = decision
        else:
            latest[pair] = decision
    return latest


def cards_of(entries: Sequence[Entry]) -> list[Card]:
    """Return the entries with their texts. A finding that stands alone gets its likeliest match beside it."""
    pull_requests = load_pull_requests(entry.stored for entry in entries)
    cards: dict[tuple[str, frozenset[str]], Card] = {}
    for entry in entries:
        pull_request = pull_requests[entry.stored.id]
        # A sweep may have removed a finding since the run was read.
        if not pull_request.has(entry.ids):
            continue
        if len(entry.ids) == 1:
            card = with_likely_match(pull_request, entry.ids[0])
        else:
            card = Card(pull_request, entry.ids, entry.stake.in_words)
        # Two findings that are each other's likeliest match share one card.
        cards.setdefault((entry.stored.id, frozenset(card.ids)), card)
    return sorted(cards.values(), key=lambda card: len(card.ids) == 1)
