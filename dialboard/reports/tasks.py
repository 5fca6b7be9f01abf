from celery import shared_task

from .digests import outbox, triggers
from .snapshots import due_weeks, sources_have_been_tried, take_snapshot

WEEKS_PER_TASK = 10


@shared_task
def snapshot_weeks() -> None:
    """Takes the snapshots that are due, a few in each task, so that a long history holds up no other work."""
    due = due_weeks()
    if not due or not sources_have_been_tried():
        return
    for week in due[:WEEKS_PER_TASK]:
        take_snapshot(week)
    if len(due) > WEEKS_PER_TASK:
        snapshot_weeks.delay()


@shared_task
def send_messages() -> None:
    """Queues the digest and the alerts that are new, and sends what is waiting."""
    triggers.announce_all()
    outbox.send_due()
