"""Restarts of a row's evidence that come from outside the table's own changes."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date

from dialboard.rules import edits
from dialboard.rules.case_counts import hits_in
from dialboard.rules.measures import Measure, Topic
from dialboard.tallies.updates import Recounted
from postmortems.models import StoredRun
from postmortems.signals import Cause
from postmortems.transactions import write_transaction

from .board import Board
from .models import Restart

_CAUSES = {Cause.DECISION: "A correction, exclusion or deletion", Cause.EDIT: "An edited comment or file"}


def _restart(profiles: Iterable[str], reason: str, by: str = "") -> None:
    Restart.objects.bulk_create(Restart(profile=profile, by=by, reason=reason) for profile in sorted(profiles))


@write_transaction()
def restart(profile: str, by: str, reason: str) -> None:
    """The lead's word. An empty profile is every row."""
    table = Board().outline
    if profile:
        edits.row(table, profile)
    _restart([profile] if profile else table.rows, reason, by)


def after_new_primary(lane: str, **_: object) -> None:
    _restart(Board().outline.rows, f"The primary lane became {lane}")


def after_recount(runs: list[Recounted], cause: Cause, **_: object) -> None:
    """A hit that the lead's hand, or a change of settings, takes out of a row restarts it."""
    # A postmortem often settles a wrap-up's possible hit, and a row that restarted each time would never clear.
    if cause is Cause.DOCUMENTS:
        return
    table = Board().outline

    def hits(run: StoredRun | None, counts: Mapping[Measure, int]) -> set[tuple[str, str, date | None]]:
        if not run:
            return set()
        # Moving a hit far into the past removes it too. A new time zone moves none by more than a day.
        day, found = run.day if cause is Cause.DECISION else None, set()
        for name in hits_in(counts):
            topic, *parts = name.split("/")
            zone, change_type = (run.zone, run.change_type) if topic == Topic.TRIAL else (int(parts[0]), parts[1])
            if zone is not None:
                found.add((table.row_for(zone, change_type), "/".join(parts[-3:]), day))
        return found

    before = Counter(hit for each in runs for hit in hits(each.change.old, each.old))
    after = Counter(hit for each in runs for hit in hits(each.change.new, each.new))
    what = _CAUSES.get(cause, "Counting the runs again")
    _restart({profile for profile, _, _ in before - after}, f"{what} removed a hit")
