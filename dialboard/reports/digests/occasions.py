"""What is worth a message: a week that closed, a floor breach, an audit alarm, and silence."""

from datetime import timedelta

from django.db.models import Min, QuerySet
from django.urls import reverse
from django.utils import timezone

from dialboard.display import conduct, words
from dialboard.intake.feeds import shortfalls
from dialboard.intake.sweeping import all_tried_since
from dialboard.profiles import advice
from dialboard.profiles.board import Board
from dialboard.reports.models import Snapshot
from dialboard.reports.snapshots import due_weeks
from dialboard.rules.conduct import Status
from dialboard.rules.measures import ALL_RUNS, Topic
from dialboard.rules.scores import Alarm
from dialboard.rules.weeks import Week
from dialboard.tallies.scope import Scope
from postmortems.assembly import live_documents
from postmortems.models import Document, StoredRun

from .channels import destinations
from .message import Message
from .outbox import announce

NEWS_FOR = timedelta(days=7)
SILENCE = timedelta(days=7)
USUAL_WEEKS, OF_WEEKS = 3, 4
NAMED_RUNS = 10


def digest(week: Week, opening: list[str]) -> Message:
    return Message(f"Dial report, {week}", opening, reverse("report", args=[week]))


def announce_all() -> None:
    board = Board()
    if board.conventions.rebuild_after is None:
        for look in (_closed_week, _breaches, _alarms, _silence):
            look(board)


def _closed_week(board: Board) -> None:
    """Only the latest: after a long sleep, or a backfill, nobody wants one for each."""
    week = Week.of(board.today) + -1
    snapshot = Snapshot.objects.filter(monday=week.monday).only("opening").last()
    if snapshot and destinations() and week not in due_weeks():
        announce([f"digest {week}"], lambda _: digest(week, snapshot.opening))


def _news(board: Board, runs: QuerySet[StoredRun]) -> dict[int, StoredRun]:
    """The recent runs that came by no backfill, by their first document, which stays when a run is renamed."""
    recent = runs.filter(day__gte=board.today - NEWS_FOR, excluded=False).in_bulk()
    documents = live_documents().filter(run_id__in=recent)
    old = set(documents.filter(backfill=True).values_list("run_id", flat=True))
    firsts = Document.objects.filter(run_id__in=recent.keys() - old).values_list("run_id").annotate(Min("pk"))
    return {first: recent[id_] for id_, first in firsts}


def _breaches(board: Board) -> None:
    breached = StoredRun.objects.filter(judged__status=Status.BREACH).select_related("judged")
    runs = {f"breach {first}": stored for first, stored in _news(board, breached).items()}

    def write(keys: list[str]) -> Message:
        lines = [f"{runs[key].key} {conduct.breach(runs[key].judged.conduct)}." for key in keys[:NAMED_RUNS]]
        lines += [f"And {len(keys) - NAMED_RUNS:,} more."] * (len(keys) > NAMED_RUNS)
        path = runs[keys[0]].get_absolute_url() if len(keys) == 1 else f"{reverse('deviations')}?status={Status.BREACH}"
        return Message(f"Dialboard: {words.count(len(keys), 'floor breach', 'floor breaches')}", lines, path)

    announce(runs, write)


def _alarms(board: Board) -> None:
    """An alarm is announced once, and again only if it returns after the lead has answered it."""
    answered = {(each.profile, each.dial): each.day for each in board.table.answered}
    notices = {
        f"alarm {watch.profile} {watch.dial} {answered.get((watch.profile, watch.dial))}": advice.alarm(watch)
        for watch in board.audits
        if watch.alarm is Alarm.UNANSWERED or (watch.alarm and _news(board, Scope().runs(*watch.measures)))
    }
    announce(
        notices,
        lambda keys: Message("Dialboard: audit alarm", [notices[key].text for key in keys], notices[keys[0]].url),
    )


def _silence(board: Board) -> None:
    """Sources get their try first, so that a server that was merely off doesn't cry out as it wakes."""
    last = live_documents().only("received_at").order_by("pk").last()
    if not last or timezone.now() < last.received_at + SILENCE:
        return
    week = Week.of(board.day_of(last.received_at))
    weekly = Scope(week + (1 - OF_WEEKS), week).weekly([Topic.RUNS])
    if sum(ALL_RUNS in totals.sums for totals in weekly.values()) < USUAL_WEEKS:
        return
    if all_tried_since(last.received_at + SILENCE):
        said = (
            f"No record has arrived since {words.day(board.day_of(last.received_at))}, and this team usually has them."
        )
        cure = "Check the job that posts them, its token, the sources and the inbox."
        announce(
            [f"silence {last.pk}"],
            lambda _: Message("Dialboard: no records for a week", [said, *shortfalls(), cure], reverse("sources")),
        )
