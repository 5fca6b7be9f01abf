"""Which of the bots' findings on one pull request are the same defect."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

from postmortems.bots.likeness import (
    NEAR_LINES,
    Place,
    WeighedFinding,
    compare_places,
    lines_between,
    weigh_findings,
    word_likeness,
)
from postmortems.parsing.bot_reviews import BotFinding
from postmortems.parsing.vocabulary import Match

Pair = tuple[str, str]
"""Two findings' ids, the lower first."""


@dataclass(frozen=True)
class Decision:
    """The lead's word on whether two findings, named by id in either order, are the same defect."""

    first: str
    second: str
    same: bool


@dataclass(frozen=True)
class Group:
    """The findings of one defect."""

    ids: tuple[str, ...]
    confirmed_pairs: frozenset[Pair] = frozenset()

    @property
    def proposed_pairs(self) -> list[Pair]:
        return [pair for pair in combinations(self.ids, 2) if pair not in self.confirmed_pairs]

    @property
    def match(self) -> Match | None:
        """Confirmed once every pair is, and None for a finding that stands alone."""
        if len(self.ids) == 1:
            return None
        if self.proposed_pairs:
            return Match.PROPOSED
        return Match.CONFIRMED

    def match_of(self, first: str, second: str) -> Match:
        if pair_of(first, second) in self.confirmed_pairs:
            return Match.CONFIRMED
        return Match.PROPOSED


@dataclass(frozen=True)
class Thresholds:
    """The likeness of words that a proposal needs. `benchmarks/matching.py` measures other values."""

    alone: float = 0.40
    """When nothing else speaks for the pair."""
    backed: float = 0.28
    """When the two point at the same lines, or a stronger pair ties their groups together."""


THRESHOLDS = Thresholds()


class _Link(NamedTuple):
    """Two bots' findings that may share a group."""

    pair: Pair
    lanes: tuple[str, str]
    likeness: float
    gap: float
    """The lines between them, or infinity where they can't be compared."""


def pair_of(first: str, second: str) -> Pair:
    return (min(first, second), max(first, second))


def match_findings(
    findings: Mapping[str, Sequence[BotFinding]],
    decisions: Iterable[Decision] = (),
    thresholds: Thresholds = THRESHOLDS,
) -> list[Group]:
    """One group for each defect, in the order of their ids. Every finding is in exactly one.

    `findings` holds all that each lane found, whatever the severity or pass. The lead's decisions come first, and where
    they contradict one another, "not the same" wins. A decision on a finding that is gone is ignored.
    """
    weighed = weigh_findings(findings)
    groups = {each.finding.id: frozenset([each.finding.id]) for each in weighed}
    same: set[Pair] = set()
    split: set[Pair] = set()
    for decision in decisions:
        if decision.first in groups and decision.second in groups:
            decided = same if decision.same else split
            decided.add(pair_of(decision.first, decision.second))

    for first, second in sorted(same):
        if groups[first] is not groups[second] and split.isdisjoint(_pairs_across(groups[first], groups[second])):
            _unite(groups, first, second)

    links = _find_links(weighed, thresholds)
    matching_pairs = {link.pair for link in links} - split
    for link in _leading_links(links, thresholds, trust_lines=_has_several_places(weighed)):
        first, second = link.pair
        if matching_pairs.issuperset(_pairs_across(groups[first], groups[second])):
            _unite(groups, first, second)

    result = []
    for ids in sorted(sorted(group) for group in set(groups.values())):
        result.append(Group(tuple(ids), frozenset(same.intersection(combinations(ids, 2)))))
    return result


def _find_links(weighed: Sequence[WeighedFinding], thresholds: Thresholds) -> list[_Link]:
    """Every two findings that are alike enough to share a group, the most alike first, and then the nearest."""
    links = []
    for first, second in combinations(weighed, 2):
        if first.lane == second.lane or compare_places(first.finding, second.finding) is Place.APART:
            continue
        likeness = word_likeness(first, second)
        if likeness >= thresholds.backed:
            pair = (first.finding.id, second.finding.id)
            gap = lines_between(first.finding, second.finding)
            links.append(_Link(pair, (first.lane, second.lane), round(likeness, 6), math.inf if gap is None else gap))
    return sorted(links, key=lambda link: (-link.likeness, link.gap, link.pair))


def _leading_links(links: Sequence[_Link], thresholds: Thresholds, *, trust_lines: bool) -> list[_Link]:
    """Those of the sorted links that are reason enough to unite two groups.

    Neither finding may be more like another of the other's bot. At the same lines, less alike words will do.
    """
    best: dict[tuple[str, str], float] = {}
    leading = []
    for link in links:
        first, second = link.pair
        first_lane, second_lane = link.lanes
        best_for_first = best.setdefault((first, second_lane), link.likeness)
        best_for_second = best.setdefault((second, first_lane), link.likeness)
        is_best_for_both = link.likeness == best_for_first == best_for_second
        is_near = trust_lines and link.gap <= NEAR_LINES
        if is_best_for_both and (is_near or link.likeness >= thresholds.alone):
            leading.append(link)
    return leading


def _has_several_places(weighed: Sequence[WeighedFinding]) -> bool:
    """Whether lines tell these findings apart. To be near means nothing when every finding is on one line."""
    return len({(each.finding.path, each.finding.last_line) for each in weighed}) > 1


def _pairs_across(first: frozenset[str], second: frozenset[str]) -> Iterable[Pair]:
    return (pair_of(one, other) for one, other in product(first, second))


def _unite(groups: dict[str, frozenset[str]], first: str, second: str) -> None:
    united = groups[first] | groups[second]
    for finding_id in united:
        groups[finding_id] = united
