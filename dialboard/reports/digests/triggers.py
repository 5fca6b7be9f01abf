"""What is worth a message: a week that closed, a floor breach, an audit alarm, and silence."""

from collections import defaultdict
from datetime import timedelta

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from dialboard.display import compliance, words
from dialboard.intake.feeds import shortfalls
from dialboard.intake.sweeping import all_tried_since
from dialboard.profiles import advice
from dialboard.profiles.board import Board, overdue_plans
from dialboard.reports.models import Occasion, Snapshot
from dialboard.reports.snapshots import due_weeks
from dialboard.rules.compliance import ComplianceStatus
from dialboard.rules.evidence import PLAN_DAYS
from dialboard.rules.measures import ALL_RUNS
from dialboard.rules.scores import Alarm
from dialboard.rules.watches import AuditWatch
from dialboard.rules.weeks import Week
from dialboard.tallies.scope import Scope
from postmortems.assembly import live_documents
from postmortems.models import Document, StoredRun

from .channels import destinations
from .message import Message
from .outbox import announce, pass_over

NEWS_FOR = timedelta(days=7)
BACKFILL_SETTLES = timedelta(seconds=30)
SILENCE = timedelta(days=7)
USUAL_WEEKS, OF_WEEKS = 3, 4
NAMED_RUNS = 10


def digest(week: Week, opening: list[str]) -> Message:
    return Message(f"Dial report, {week}", opening, reverse("report", args=[week]))


def announce_all() -> None:
    board = Board()
    if board.ingest_settings.rebuild_after is None:
        for look in (_closed_week, _breaches, _alarms, _silence):
            look(board)


def _closed_week(board: Board) -> None:
    """Only the latest: after a long sleep, or a backfill, nobody wants one for each."""
    week = Week.of(board.today) + -1
    snapshot = Snapshot.objects.filter(monday=week.monday).only("opening").last()
    if snapshot and destinations() and week not in due_weeks() and not _backfilling(board):
        announce([f"digest {week}"], lambda _: digest(week, snapshot.opening))


def _backfilling(board: Board) -> bool:
    """`dialboard ingest` stores a batch at a time, and may not have reached last week yet."""
    last = Document.objects.only("backfill", "received_at").order_by("pk").last()
    return bool(last and last.backfill and board.now < last.received_at + BACKFILL_SETTLES)


def _recent(board: Board, runs: QuerySet[StoredRun]) -> QuerySet[StoredRun]:
    """A history can also be posted, and then only its dates show what it is."""
    return runs.filter(day__gte=board.today - NEWS_FOR, excluded=False)


def _news(runs: QuerySet[StoredRun]) -> set[str]:
    """The ids of those with a document that came by no backfill."""
    return set(live_documents().filter(run_id__in=runs.values("pk"), backfill=False).values_list("run_id", flat=True))


def _breaches(board: Board) -> None:
    breached = _recent(board, StoredRun.objects.filter(judged__status=ComplianceStatus.BREACH))
    found = breached.select_related("judged").in_bulk()
    # A breach is known by its run's documents, which stay when the run is renamed, joined or edited.
    keys_of = defaultdict(list)
    for id_, pk in Document.objects.filter(run_id__in=found).order_by("pk").values_list("run_id", "pk"):
        keys_of[id_].append(f"breach {pk}")
    known = Occasion.objects.in_bulk([key for keys in keys_of.values() for key in keys]).keys()
    unknown = {keys[0]: found[id_] for id_, keys in keys_of.items() if known.isdisjoint(keys)}
    news = _news(StoredRun.objects.filter(pk__in=[stored.pk for stored in unknown.values()]))
    runs = {key: stored for key, stored in unknown.items() if stored.pk in news}
    pass_over(unknown.keys() - runs.keys())

    def write(keys: list[str]) -> Message:
        lines = [f"{runs[key].key} {compliance.breach(runs[key].judged.compliance)}." for key in keys[:NAMED_RUNS]]
        lines += [f"And {len(keys) - NAMED_RUNS:,} more."] * (len(keys) > NAMED_RUNS)
        path = (
            runs[keys[0]].get_absolute_url()
            if len(keys) == 1
            else f"{reverse('deviations')}?status={ComplianceStatus.BREACH}"
        )
        return Message(f"Dialboard: {words.count(len(keys), 'floor breach', 'floor breaches')}", lines, path)

    announce(runs, write)


def _alarm_is_news(board: Board, watch: AuditWatch) -> bool:
    if watch.measures and _news(_recent(board, Scope().runs(*watch.measures))):
        return True
    lapsed = overdue_plans(board.now).filter(at__gt=board.now - timedelta(PLAN_DAYS) - NEWS_FOR)
    return watch.alarm is Alarm.UNANSWERED and any(watch.dial in stored.plan.audited for stored in lapsed)


def _alarms(board: Board) -> None:
    """An alarm is announced once, and again only if it returns after the lead has answered it."""
    answered = {(each.profile, each.dial): each.day for each in board.table.answered}
    notices = {
        f"alarm {watch.profile} {watch.dial} {answered.get((watch.profile, watch.dial))}": advice.alarm(watch)
        for watch in board.audits
        if watch.alarm and _alarm_is_news(board, watch)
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
    # Deleting the last run makes an earlier record the last, in the same silence.
    if Occasion.objects.filter(key__startswith="silence ", at__gt=last.received_at).exists():
        return
    week = Week.of(board.day_of(last.received_at))
    weekly = Scope(week + (1 - OF_WEEKS), week).weekly()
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
