from django.apps import AppConfig
from django.db.backends.signals import connection_created

from .sqlite_write_queue import take_turns


class DialboardConfig(AppConfig):
    name = "dialboard"

    def ready(self) -> None:
        # Shared tasks go to whichever Celery app is the default, so it must exist before any is queued.
        from . import celery  # noqa: F401

        connection_created.connect(take_turns)
