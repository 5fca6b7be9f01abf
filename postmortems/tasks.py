from celery import shared_task
from django.db import transaction

from .rebuild import rebuild_step, request_rebuild


@shared_task
def continue_rebuild() -> None:
    """Do one step of a rebuild and queue the next, so that a long one never holds up the worker's other work."""
    if rebuild_step():
        continue_rebuild.delay()


def start_rebuild() -> None:
    """Make a rebuild due, and have the worker begin it once the transaction commits."""
    request_rebuild()
    transaction.on_commit(continue_rebuild.delay, robust=True)
