"""The lead's ratings of what shadow lanes found."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import QuerySet

from dialboard.rules.measures import ShadowMeasure
from dialboard.rules.shadows import ShadowFinding, shadow_findings
from dialboard.rules.table import RefusedError
from dialboard.rules.weeks import Week
from dialboard.tallies.scope import Scope
from postmortems.assembly import anchor
from postmortems.models import StoredRun
from postmortems.transactions import write_transaction

from .models import Rating
from .scoring.shadow_standing import Mark, ShadowStanding, standing

_RUNS_A_QUERY = 25


class FindingAddress(NamedTuple):
    run_id: str
    key: str


@dataclass(frozen=True)
class FindingToRate:
    """A shadow's finding, with the run that it is in."""

    stored: StoredRun
    finding: ShadowFinding

    @property
    def address(self) -> FindingAddress:
        return FindingAddress(self.stored.pk, self.finding.key)

    @property
    def title(self) -> str | None:
        defect = self.stored.run.defects.get(self.finding.defect_id or "")
        return defect.title if defect else None

    @property
    def also_found_by(self) -> list[str]:
        """Return the lanes that steered the same loop and named the same defect."""
        lanes = set()
        for review in self.stored.run.reviews:
            if review.shadow or not review.lane or review.loop != self.finding.loop:
                continue
            if isinstance(review.found, list) and self.finding.defect_id in review.found:
                lanes.add(review.lane)
        return sorted(lanes)


@dataclass(frozen=True)
class LaneRatings:
    marks: Mapping[FindingAddress, Mark]
    standing: ShadowStanding


def all_findings(lane: str) -> Iterator[FindingToRate]:
    """Yield what a lane found as a shadow, the newest run first."""
    runs = Scope().runs(ShadowMeasure(lane, "findings"))
    return _findings_in(runs.iterator(_RUNS_A_QUERY), lane)


def findings_at(
    lane: str, addresses: Collection[FindingAddress], runs: QuerySet[StoredRun] | None = None
) -> dict[FindingAddress, FindingToRate]:
    """Return the findings at those addresses, leaving out any that has gone from its run or isn't in `runs`."""
    if runs is None:
        runs = StoredRun.objects.all()
    named_runs = runs.order_by().in_bulk({address.run_id for address in addresses})
    findings = {}
    for finding in _findings_in(named_runs.values(), lane):
        if finding.address in addresses:
            findings[finding.address] = finding
    return findings


def _findings_in(runs: Iterable[StoredRun], lane: str) -> Iterator[FindingToRate]:
    for stored in runs:
        for finding in shadow_findings(stored.run, lane):
            yield FindingToRate(stored, finding)


def lane_ratings(lane: str) -> LaneRatings:
    """Return a lane's marks. One on a finding that has gone from its run, or on an excluded run, doesn't count."""
    rows = Rating.objects.filter(lane=lane).order_by("pk").values_list("document__run_id", "finding", "mark")
    stored_marks = {FindingAddress(run_id, key): Mark(mark) for run_id, key, mark in rows}
    marks = {}
    weekly_marks = []
    for address, finding in findings_at(lane, stored_marks, StoredRun.objects.filter(excluded=False)).items():
        marks[address] = stored_marks[address]
        weekly_marks.append((Week.of(finding.stored.day), stored_marks[address]))
    return LaneRatings(marks, standing(weekly_marks))


@write_transaction()
def rate(lane: str, marks: Mapping[FindingAddress, Mark], by: str) -> None:
    """Give findings these marks in place of any that they had. Raises RefusedError if one has gone from its run."""
    if len(findings_at(lane, marks)) < len(marks):
        raise RefusedError("One of those findings is no longer in its run. Look at the page again.")
    for address, mark in marks.items():
        Rating.objects.filter(lane=lane, finding=address.key, document__run_id=address.run_id).delete()
        Rating.objects.create(document=anchor(address.run_id), lane=lane, finding=address.key, mark=mark, by=by)
