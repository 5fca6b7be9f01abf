from celery import shared_task

from . import pulls, sweeping


@shared_task
def sweep_step() -> None:
    if not (feed := sweeping.claim()):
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
