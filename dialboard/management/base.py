"""What Dialboard's commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from dialboard.backups import BackupError, back_up
from dialboard.home import setup_lock
from dialboard.upgrades import derive_again_if_outdated, is_from_a_later_version
from postmortems.models import Document, IngestSettings
from postmortems.rebuild import STEP, rebuild_step

_SETUP_LOCK = int.from_bytes(b"dials")


def whereabouts() -> str:
    """Return where the data is, in words."""
    if settings.DATABASE_URL:
        return f"PostgreSQL's database {connection.settings_dict['NAME']}"
    return str(settings.HOME)


def set_up_database() -> None:
    """Create or upgrade the database, and make a rebuild due if other code derived its runs."""
    with _one_at_a_time():
        executor = MigrationExecutor(connection)
        if is_from_a_later_version(executor):
            raise CommandError(f"The data in {whereabouts()} is from a later version of Dialboard. Upgrade this one.")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            is_upgrade = bool(executor.loader.applied_migrations)
            if is_upgrade and connection.vendor == "sqlite":
                backup = back_up(None, "before-upgrade")
                print(f"Upgrading the database. It is backed up as {backup}", file=sys.stderr)
            call_command("migrate", verbosity=0, skip_checks=True)
        derive_again_if_outdated()


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Wait until no other command is setting up the database. Those that share a PostgreSQL may not share a folder."""
    if connection.vendor == "sqlite":
        with setup_lock(settings.HOME):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_SETUP_LOCK])
        # An error ends the command, and the lock goes with its connection.
        yield
        cursor.execute("SELECT pg_advisory_unlock(%s)", [_SETUP_LOCK])


def finish_rebuild_with_progress() -> None:
    """Finish any rebuild that is due. A command calls it before it prints anything that comes from the runs."""
    done_through = IngestSettings.current().rebuild_after
    if done_through is None:
        return
    with progress_bar() as progress:
        task = progress.add_task("Rebuilding", total=Document.objects.filter(pk__gt=done_through).count())
        while rebuild_step():
            progress.advance(task, STEP)


def progress_bar() -> Progress:
    """Return a progress bar that shows only on a terminal."""
    console = Console(stderr=True)
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )


class DialboardCommand(BaseCommand):
    """A command that sets up the database first, and ends with a plain message when it fails."""

    requires_system_checks = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--no-color",
        "--force-color",
        "--traceback",
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        return super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)

    def run_from_argv(self, argv: list[str]) -> None:
        # With --traceback Django lets an error through, where it would print it behind "CommandError: ".
        try:
            super().run_from_argv([*argv[:2], "--traceback", *argv[2:]])
        except CommandError as error:
            print(error, file=sys.stderr)
            sys.exit(error.returncode)

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            set_up_database()
            return super().execute(*args, **options)
        except BackupError as error:
            raise CommandError(str(error)) from error
        except DatabaseError as error:
            raise CommandError(f"The data in {whereabouts()} could not be used: {error}") from error
