"""What is worth a message: a week that closed, a floor breach, an audit alarm, and silence."""

from datetime import timedelta

from django.urls import reverse

from dialboard.display import words
from dialboard.intake.feed_status import shortfalls
from dialboard.intake.sweeping import all_tried_since
from dialboard.profiles.board import Board
from dialboard.reports.models import AnnouncedEvent, Snapshot
from dialboard.reports.snapshots import due_weeks
from dialboard.rules.measures import ALL_RUNS
from dialboard.rules.weeks import Week
from dialboard.tallies.scope import Scope
from postmortems.assembly import live_documents
from postmortems.models import Document

from .channels import has_destination
from .message import Message
from .outbox import announce
from .run_alerts import announce_alarms, announce_breaches
from .weekly import weekly_digest

BACKFILL_SETTLES = timedelta(seconds=30)
SILENCE = timedelta(days=7)
# A team usually has records if this many of its last weeks had runs.
USUAL_WEEKS_WITH_RUNS = 3
WEEKS_LOOKED_AT = 4


def announce_all() -> None:
    """Queues a message for each event that has had none. It waits while runs are being rebuilt."""
    board = Board()
    if board.ingest_settings.is_rebuilding:
        return
    _announce_digest(board)
    announce_breaches(board)
    announce_alarms(board)
    _announce_silence(board)


def _announce_digest(board: Board) -> None:
    """Queues last week's digest. After a long sleep, or a backfill, nobody wants one for each earlier week."""
    week = Week.of(board.today) + -1
    if has_destination() and _is_settled(week) and not _is_backfilling(board):
        announce([f"digest {week}"], lambda _: weekly_digest(week))


def _is_settled(week: Week) -> bool:
    """Returns whether the week has a snapshot that is up to date, which it gets once each source has been tried."""
    return Snapshot.objects.filter(monday=week.monday).exists() and week not in due_weeks()


def _is_backfilling(board: Board) -> bool:
    """Returns whether a backfill is under way. It stores a batch at a time, and may not have reached last week."""
    last = Document.objects.only("backfill", "received_at").order_by("pk").last()
    if last is None or not last.backfill:
        return False
    return board.now < last.received_at + BACKFILL_SETTLES


def _announce_silence(board: Board) -> None:
    """Queues an alert if a team that usually has records has had none for a week."""
    last = live_documents().only("received_at").order_by("pk").last()
    if last is None or board.now < last.received_at + SILENCE:
        return
    # Deleting the last run makes an earlier record the last, in the same silence.
    if AnnouncedEvent.objects.filter(key__startswith="silence ", at__gt=last.received_at).exists():
        return
    last_day = board.day_of(last.received_at)
    if not _usually_has_runs(up_to=Week.of(last_day)):
        return
    # Sources get their try first, so that a server that was merely off doesn't cry out as it wakes.
    if not all_tried_since(last.received_at + SILENCE):
        return
    lines = [
        f"No record has arrived since {words.day(last_day)}, and this team usually has them.",
        *shortfalls(),
        "Check the job that posts them, its token, the sources and the inbox.",
    ]
    message = Message("Dialboard: no records for a week", lines, reverse("sources"))
    announce([f"silence {last.pk}"], lambda _: message)


def _usually_has_runs(up_to: Week) -> bool:
    weekly = Scope(up_to + (1 - WEEKS_LOOKED_AT), up_to).weekly()
    weeks_with_runs = [week for week, totals in weekly.items() if totals[ALL_RUNS].runs]
    return len(weeks_with_runs) >= USUAL_WEEKS_WITH_RUNS
