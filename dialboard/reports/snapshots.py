"""Snapshots of closed weeks. What is due is worked out from the database, so no missed run loses anything."""

from datetime import datetime, time
from typing import Any

from django.db.models import Max

from dialboard.intake.sweeping import all_tried_since
from dialboard.rules.weeks import Week
from dialboard.tallies.models import WeekVersion
from dialboard.tallies.scope import last_closed_week, today
from postmortems.models import IngestSettings
from postmortems.transactions import write_transaction

from .contents import as_markdown
from .models import Snapshot
from .report import build_report

# One mistyped year must not make a snapshot of every empty week since.
EMPTY_WEEKS_BACK = 52


def due_weeks() -> list[Week]:
    """Returns the closed weeks that have no snapshot or have changed since their last one, newest first.

    None is due while runs are being rebuilt, since the figures are then partial.
    """
    versions = dict(WeekVersion.objects.values_list("monday", "version"))
    if not versions or IngestSettings.current().is_rebuilding:
        return []
    checked_versions = dict(Snapshot.objects.order_by().values_list("monday").annotate(Max("checked_version")))
    due = []
    for week in _closed_weeks({Week(monday) for monday in versions}):
        if checked_versions.get(week.monday) != versions.get(week.monday, 0):
            due.append(week)
    return sorted(due, reverse=True)


def _closed_weeks(weeks_with_runs: set[Week]) -> list[Week]:
    """Returns those of the weeks that have closed, and the recent empty weeks since the first of them."""
    last = last_closed_week()
    first = max(min(weeks_with_runs), last + -EMPTY_WEEKS_BACK)
    weeks = weeks_with_runs.union(first.through(last))
    return [week for week in weeks if week <= last]


def sources_have_been_tried() -> bool:
    """Returns whether each source has had one more try since the last week ended."""
    this_week = Week.of(today())
    midnight = datetime.combine(this_week.monday, time(), IngestSettings.current().zone)
    return all_tried_since(midnight)


@write_transaction()
def take_snapshot(week: Week) -> None:
    """Stores the week's report as a new revision, unless its figures are those of the latest one.

    It holds the writers' lock, so the figures are of one moment and two workers can't both add a revision.
    """
    version = WeekVersion.objects.filter(monday=week.monday).values_list("version", flat=True).first() or 0
    report = build_report(week, week)
    latest = Snapshot.objects.filter(monday=week.monday).last()
    if latest and _still_matches(latest, report.figures):
        latest.checked_version = version
        latest.checked_figures = report.figures
        latest.save(update_fields=["checked_version", "checked_figures"])
        return
    Snapshot.objects.create(
        monday=week.monday,
        revision=latest.revision + 1 if latest else 1,
        checked_version=version,
        figures=report.as_json(),
        markdown=as_markdown(report, long=True),
    )


def _still_matches(snapshot: Snapshot, figures: dict[str, Any]) -> bool:
    """Returns whether the figures are the snapshot's. The advice that it also holds is no figure."""
    stored = snapshot.checked_figures or snapshot.figures
    stored_figures = {name: value for name, value in stored.items() if name in figures}
    return _is_unchanged(stored_figures, figures)


def _is_unchanged(old: Any, new: Any) -> bool:
    """Returns whether two pieces of JSON are equal, apart from keys that only the new one has.

    An upgrade can add keys at any depth, and that is no change to the week.
    """
    if isinstance(old, dict) and isinstance(new, dict):
        return all(key in new and _is_unchanged(old[key], new[key]) for key in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_is_unchanged, old, new))
    return bool(old == new)
