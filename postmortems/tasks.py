from celery import shared_task
from django.db import transaction

from .rebuild import rebuild_step, request_rebuild


@shared_task
def continue_rebuild() -> None:
    """One step a task, so that a long rebuild never holds up the embedded worker's other work."""
    if rebuild_step():
        continue_rebuild.delay()


def start_rebuild() -> None:
    request_rebuild()
    transaction.on_commit(continue_rebuild.delay, robust=True)
