"""What the worker's and the scheduler's own processes share."""

from pathlib import Path
from typing import Any, ClassVar

from celery.signals import setup_logging
from celery.utils.dispatch import Signal
from django.conf import settings
from django.core.management import CommandError, CommandParser

from .base import DialboardCommand

_REDIS_SCHEMES = ("redis://", "rediss://", "redis+socket://")


class BackgroundCommand(DialboardCommand):
    """Runs a Celery service until it is stopped. It touches the heartbeat file at each `sign_of_life`."""

    sign_of_life: ClassVar[Signal]

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--heartbeat", type=Path, metavar="FILE", help="touch it with each task, for a health check"
        )

    def handle(self, heartbeat: Path | None, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("Set REDIS_URL. Without it, `dialboard serve` does this work itself.")
        if not settings.REDIS_URL.lower().startswith(_REDIS_SCHEMES):
            raise CommandError("REDIS_URL must be an address such as redis://host:6379/0, or rediss:// for TLS.")
        if heartbeat:
            self.sign_of_life.connect(lambda **_: heartbeat.touch(), weak=False)
        setup_logging.connect(_keep_our_logging)
        self.run_service()

    def run_service(self) -> None:
        """Runs the service. Not through Celery's command line, which obeys variables such as BROKER_URL and APP."""
        raise NotImplementedError


def _keep_our_logging(**_: Any) -> None:
    """Does nothing. Celery replaces the log's handlers unless its `setup_logging` signal has a receiver."""
