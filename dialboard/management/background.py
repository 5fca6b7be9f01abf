"""What the worker's and the scheduler's own processes share."""

from pathlib import Path
from typing import Any, ClassVar

from celery.utils.dispatch import Signal
from django.conf import settings
from django.core.management import CommandError, CommandParser

from dialboard.celery import app

from .base import DialboardCommand


class BackgroundCommand(DialboardCommand):
    arguments: ClassVar[list[str]]
    sign_of_life: ClassVar[Signal]

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--heartbeat", type=Path, metavar="FILE", help="touch it with each task, for a health check"
        )

    def handle(self, heartbeat: Path | None, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("Set REDIS_URL. Without it, `dialboard serve` does this work itself.")
        if heartbeat:
            self.sign_of_life.connect(lambda **_: heartbeat.touch(), weak=False)
        app.start(["--quiet", *self.arguments, "--loglevel", "WARNING"])
