"""The alerts that runs raise: a floor breach and an audit alarm. Neither is raised for old or backfilled runs."""

from collections import defaultdict
from datetime import timedelta

from django.db.models import QuerySet
from django.urls import reverse

from dialboard.display import compliance, words
from dialboard.profiles import advice
from dialboard.profiles.awaited_plans import overdue_plans
from dialboard.profiles.board import Board
from dialboard.reports.models import AnnouncedEvent
from dialboard.rules.compliance import ComplianceStatus
from dialboard.rules.evidence import PLAN_DAYS
from dialboard.rules.scores import Alarm
from dialboard.rules.watches import AuditWatch
from dialboard.tallies.scope import Scope
from postmortems.assembly import live_documents
from postmortems.models import Document, StoredRun

from .message import Message
from .outbox import announce, mark_announced

NEWS_FOR = timedelta(days=7)
NAMED_RUNS = 10


def announce_breaches(board: Board) -> None:
    """Queues one message about the recent floor breaches that have had none."""
    breaches = _unannounced_breaches(board)
    run_ids = [stored.pk for stored in breaches.values()]
    news_ids = _not_backfilled(StoredRun.objects.filter(pk__in=run_ids))
    news = {key: stored for key, stored in breaches.items() if stored.pk in news_ids}
    # A backfilled breach must not become news when its run gets another record.
    mark_announced(breaches.keys() - news.keys())
    announce(news, lambda keys: _breach_message([news[key] for key in keys]))


def _unannounced_breaches(board: Board) -> dict[str, StoredRun]:
    """Returns the recent runs that breach a floor and have had no alert, by the key of that event.

    A breach is known by its run's documents, which stay when the run is renamed, joined or edited.
    """
    breaching = _recent(board, StoredRun.objects.filter(judged__status=ComplianceStatus.BREACH))
    runs = breaching.select_related("judged").in_bulk()
    keys_by_run = defaultdict(list)
    all_keys = []
    for run_id, document_id in Document.objects.filter(run_id__in=runs).order_by("pk").values_list("run_id", "pk"):
        key = f"breach {document_id}"
        keys_by_run[run_id].append(key)
        all_keys.append(key)
    announced = set(AnnouncedEvent.objects.in_bulk(all_keys))
    unannounced = {}
    for run_id, keys in keys_by_run.items():
        if announced.isdisjoint(keys):
            unannounced[keys[0]] = runs[run_id]
    return unannounced


def _breach_message(runs: list[StoredRun]) -> Message:
    lines = [f"{stored.key} {compliance.breach(stored.judged.compliance)}." for stored in runs[:NAMED_RUNS]]
    if len(runs) > NAMED_RUNS:
        lines.append(f"And {len(runs) - NAMED_RUNS:,} more.")
    path = f"{reverse('deviations')}?status={ComplianceStatus.BREACH}"
    if len(runs) == 1:
        path = runs[0].get_absolute_url()
    return Message(f"Dialboard: {words.count(len(runs), 'floor breach', 'floor breaches')}", lines, path)


def announce_alarms(board: Board) -> None:
    """Queues one message about the new audit alarms. One that returns after the lead has answered it is new again."""
    answered_on = {(answer.profile, answer.dial): answer.day for answer in board.table.answered}
    notices = {}
    for watch in board.audits:
        if watch.alarm and _is_news(board, watch):
            last_answer = answered_on.get((watch.profile, watch.dial))
            notices[f"alarm {watch.profile} {watch.dial} {last_answer}"] = advice.alarm(watch)
    announce(notices, lambda keys: _alarm_message([notices[key] for key in keys]))


def _is_news(board: Board, watch: AuditWatch) -> bool:
    """Returns whether an audit behind the alarm is recent, or an audit's plan has just become overdue."""
    if watch.measures:
        recent_audits = _recent(board, Scope().runs(*watch.measures))
        if _not_backfilled(recent_audits):
            return True
    if watch.alarm is not Alarm.UNANSWERED:
        return False
    just_overdue = overdue_plans(board.now).filter(at__gt=board.now - timedelta(PLAN_DAYS) - NEWS_FOR)
    return any(watch.dial in stored.plan.audited for stored in just_overdue)


def _alarm_message(notices: list[advice.Notice]) -> Message:
    return Message("Dialboard: audit alarm", [notice.text for notice in notices], notices[0].url)


def _recent(board: Board, runs: QuerySet[StoredRun]) -> QuerySet[StoredRun]:
    """Returns those of the runs that are dated in the last week. A history that is posted shows only by its dates."""
    return runs.filter(day__gte=board.today - NEWS_FOR, excluded=False)


def _not_backfilled(runs: QuerySet[StoredRun]) -> set[str]:
    """Returns the ids of those of the runs that have a document which came by no backfill."""
    documents = live_documents().filter(run_id__in=runs.values("pk"), backfill=False)
    return set(documents.values_list("run_id", flat=True))
