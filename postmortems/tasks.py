from celery import shared_task

from .rebuild import rebuild_step


@shared_task
def continue_rebuild() -> None:
    """One step a task, so that a long rebuild never holds up the embedded worker's other work."""
    if rebuild_step():
        continue_rebuild.delay()
