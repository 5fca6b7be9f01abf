"""Which other bots had each of a bot's Must Fixes, and how sure that is."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import product

from .review_findings import Defect, standing
from .run import Run
from .vocabulary import BOTS, Match


@dataclass(frozen=True)
class Cover:
    """One Must Fix of one lane, and the other lanes that had it as a Must Fix too, in any pass.

    A lane is `confirmed` only if the lead confirmed the match of those two lanes' own findings.
    """

    lane: str
    defect: str
    confirmed: frozenset[str]
    proposed: frozenset[str]


def covers(run: Run) -> list[Cover]:
    """Return a cover for each Must Fix that a lane of the loop `bots` has an id for."""
    found = []
    for defect_id, reports in _reports(run).items():
        defect = run.defects.get(defect_id, Defect())
        for lane, own in reports.items():
            others = reports.keys() - {lane}
            confirmed = {other for other in others if _is_confirmed(defect, own, reports[other])}
            found.append(Cover(lane, defect_id, frozenset(confirmed), frozenset(others - confirmed)))
    return found


def _reports(run: Run) -> dict[str, dict[str, list[str]]]:
    """Return, by defect and then by each lane that counts it, the ids of that lane's Must Fixes in it."""
    reviews = [review for review in run.reviews if review.loop == BOTS and review.steered]
    finding_ids = defaultdict(list)
    for review in reviews:
        for finding in review.findings:
            if finding.id and finding.must_fix:
                finding_ids[finding.defect, review.lane].append(finding.id)
    reports: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
    for review in reviews:
        if review.lane and isinstance(review.found, list):
            for defect_id in sorted(standing(review.found, run.defects)):
                reports[defect_id][review.lane] = finding_ids[defect_id, review.lane]
    return reports


def _is_confirmed(defect: Defect, own: list[str], others: list[str]) -> bool:
    """Return whether each of a lane's findings is confirmed to be one of another lane's.

    Ids that a postmortem or a correction gives to two lanes are its word that they had the same defect.
    """
    if defect.match is not Match.PROPOSED:
        return True
    confirmed = set()
    for one, other in product(own, others):
        if defect.match_of(one, other) is Match.CONFIRMED:
            confirmed.add(one)
    return bool(own) and confirmed.issuperset(own)
