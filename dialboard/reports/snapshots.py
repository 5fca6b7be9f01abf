"""Snapshots of closed weeks. What is due is worked out from the database, so no missed run loses anything."""

from datetime import datetime, time

from django.db.models import Max

from dialboard.intake.sweeping import all_tried_since
from dialboard.rules.weeks import Week
from dialboard.tallies.models import WeekVersion
from dialboard.tallies.scope import last_closed_week, today
from postmortems.models import IngestSettings
from postmortems.transactions import write_transaction

from .contents import as_markdown, opening_lines
from .figures import build_report
from .models import Snapshot


def due_weeks() -> list[Week]:
    """Closed weeks since the first run that have no snapshot or have changed since it, newest first."""
    versions = dict(WeekVersion.objects.values_list("monday", "version"))
    if not versions or IngestSettings.current().rebuild_after is not None:
        return []
    checked = dict(Snapshot.objects.order_by().values_list("monday").annotate(Max("checked_version")))
    last = last_closed_week()
    # One mistyped year must not make a snapshot of every empty week since.
    weeks = {*map(Week, versions), *max(Week(min(versions)), last + -52).through(last)}
    closed = sorted((week for week in weeks if week <= last), reverse=True)
    return [week for week in closed if checked.get(week.monday) != versions.get(week.monday, 0)]


def may_close() -> bool:
    """Each source gets one more try after a week ends."""
    return all_tried_since(datetime.combine(Week.of(today()).monday, time(), IngestSettings.current().zone))


@write_transaction()
def take_snapshot(week: Week) -> None:
    """Holds the writers' lock, so the figures are of one moment and two workers can't both add a revision."""
    version = WeekVersion.objects.filter(monday=week.monday).values_list("version", flat=True).first() or 0
    report = build_report(week, week)
    last = Snapshot.objects.filter(monday=week.monday).last()
    if last and report.figures.items() <= last.figures.items():
        last.checked_version = version
        last.save(update_fields=["checked_version"])
        return
    Snapshot.objects.create(
        monday=week.monday,
        revision=last.revision + 1 if last else 1,
        checked_version=version,
        figures=report.as_json(),
        markdown=as_markdown(report),
        opening=opening_lines(report),
    )
