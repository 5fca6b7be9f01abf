"""One pull request's findings, with their text, their groups and the lead's decisions."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import combinations

from django.utils.functional import cached_property

from postmortems.bots.likeness import WeighedFinding, weigh_findings
from postmortems.bots.matching import Pair, pair_of
from postmortems.match_decisions import PairDecision, bot_findings, match_decisions
from postmortems.models import StoredRun
from postmortems.parsing import Run
from postmortems.parsing.bot_reviews import BotFinding


@dataclass(frozen=True)
class LaneFinding:
    lane: str
    finding: BotFinding


@dataclass(frozen=True)
class BotDefect:
    """A group of findings as its run holds it, which is without their text."""

    name: str
    ids: tuple[str, ...]
    lanes: frozenset[str]


@dataclass(frozen=True)
class PullRequest:
    stored: StoredRun
    by_lane: dict[str, list[BotFinding]]
    decisions: dict[Pair, PairDecision]

    @cached_property
    def findings(self) -> dict[str, LaneFinding]:
        findings = {}
        for lane, own_findings in self.by_lane.items():
            for finding in own_findings:
                findings[finding.id] = LaneFinding(lane, finding)
        return findings

    @cached_property
    def weighed(self) -> dict[str, WeighedFinding]:
        return {each.finding.id: each for each in weigh_findings(self.by_lane)}

    @cached_property
    def groups(self) -> dict[str, tuple[str, ...]]:
        """For each finding's id, the ids of its whole group."""
        groups: dict[str, tuple[str, ...]] = {finding_id: (finding_id,) for finding_id in self.findings}
        for defect in bot_defects(self.stored.run):
            if self.has(defect.ids):
                groups |= dict.fromkeys(defect.ids, defect.ids)
        return groups

    def has(self, ids: Iterable[str]) -> bool:
        return all(finding_id in self.findings for finding_id in ids)

    def decided(self, first: str, second: str) -> bool | None:
        """Return whether the lead called two findings the same, or None if there is no decision."""
        decision = self.decisions.get(pair_of(first, second))
        return decision.same if decision else None

    def fingerprint(self, ids: Sequence[str]) -> str:
        """Return a hash of all that a decision on these findings rests on, by which a stale page is known."""
        texts = []
        for finding_id in ids:
            finding = self.findings[finding_id].finding
            texts.append([finding.title, finding.text, self.groups[finding_id]])
        decided = [self.decided(first, second) for first, second in combinations(ids, 2)]
        return sha256(json.dumps([texts, decided]).encode()).hexdigest()[:12]


def bot_defects(run: Run) -> list[BotDefect]:
    ids = defaultdict(list)
    lanes = defaultdict(set)
    for review in run.reviews:
        for finding in review.findings:
            if finding.id and finding.defect and review.lane:
                ids[finding.defect].append(finding.id)
                lanes[finding.defect].add(review.lane)
    return [BotDefect(name, tuple(sorted(ids[name])), frozenset(lanes[name])) for name in sorted(ids)]


def load_pull_requests(runs: Iterable[StoredRun]) -> dict[str, PullRequest]:
    """Return the runs' pull requests, by run id."""
    by_id = {stored.id: stored for stored in runs}
    findings = bot_findings(by_id)
    decisions = match_decisions(by_id)
    pull_requests = {}
    for run_id, stored in by_id.items():
        by_pair = {(decision.first, decision.second): decision for decision in decisions[run_id]}
        pull_requests[run_id] = PullRequest(stored, findings[run_id], by_pair)
    return pull_requests
