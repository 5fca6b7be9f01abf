"""The lead's ratings of what shadow lanes found."""

from collections.abc import Mapping

from django.db.models import QuerySet

from dialboard.rules import shadows
from dialboard.rules.measures import ShadowMeasure
from dialboard.rules.shadows import Mark, ShadowStanding
from dialboard.rules.table import RefusedError
from dialboard.rules.weeks import Week
from dialboard.tallies.scope import Scope
from postmortems.assembly import anchor
from postmortems.models import StoredRun
from postmortems.transactions import write_transaction

from .models import Rating


def shadowed_runs(lane: str) -> QuerySet[StoredRun]:
    return Scope().runs(ShadowMeasure(lane, "findings"))


def marks(lane: str) -> tuple[dict[tuple[str, str], Mark], ShadowStanding]:
    """By run and finding. One on a finding that has gone from its run, or on an excluded run, doesn't count."""
    rows = Rating.objects.filter(lane=lane).order_by("pk").values_list("document__run_id", "finding", "mark")
    runs = StoredRun.objects.filter(excluded=False).order_by().in_bulk({id_ for id_, _, _ in rows})
    standing = {(id_, each.key) for id_, stored in runs.items() for each in shadows.findings(stored.run, lane)}
    found = {(id_, key): Mark(mark) for id_, key, mark in rows if (id_, key) in standing}
    return found, shadows.standing((Week.of(runs[id_].day), mark) for (id_, _), mark in found.items())


@write_transaction()
def rate(lane: str, given: Mapping[tuple[str, str], Mark], by: str) -> None:
    runs = StoredRun.objects.order_by().in_bulk({id_ for id_, _ in given})
    for (id_, key), mark in given.items():
        if id_ not in runs or key not in {each.key for each in shadows.findings(runs[id_].run, lane)}:
            raise RefusedError("One of those findings is no longer in its run. Look at the page again.")
        Rating.objects.filter(lane=lane, finding=key, document__run_id=id_).delete()
        Rating.objects.create(document=anchor(id_), lane=lane, finding=key, mark=mark, by=by)
