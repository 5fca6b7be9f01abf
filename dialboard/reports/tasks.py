from celery import shared_task

from .snapshots import due_weeks, take_snapshot

WEEKS_A_TASK = 10


@shared_task
def snapshot_weeks() -> None:
    due = due_weeks()
    for week in due[:WEEKS_A_TASK]:
        take_snapshot(week)
    if len(due) > WEEKS_A_TASK:
        snapshot_weeks.delay()
