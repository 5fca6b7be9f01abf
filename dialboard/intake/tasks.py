from celery import shared_task
from django.db import transaction

from . import pulls, sweeping


@shared_task
def sweep_step() -> None:
    feed = sweeping.claim()
    if not feed:
        return
    try:
        sweeping.step(feed)
    finally:
        sweeping.release(feed)
    sweep_step.delay()


@shared_task
def refresh_pull_facts() -> None:
    if pulls.refresh_facts():
        refresh_pull_facts.delay()


def start_sweeping() -> None:
    """Start on what is due as soon as this transaction commits, without waiting for the schedule."""
    transaction.on_commit(sweep_step.delay, robust=True)
    transaction.on_commit(refresh_pull_facts.delay, robust=True)
