from celery import shared_task

from .digests import outbox, triggers
from .snapshots import due_weeks, may_close, take_snapshot

WEEKS_A_TASK = 10


@shared_task
def snapshot_weeks() -> None:
    if not (due := due_weeks()) or not may_close():
        return
    for week in due[:WEEKS_A_TASK]:
        take_snapshot(week)
    if len(due) > WEEKS_A_TASK:
        snapshot_weeks.delay()


@shared_task
def send_messages() -> None:
    triggers.announce_all()
    outbox.send_due()
