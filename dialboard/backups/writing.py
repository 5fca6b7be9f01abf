"""Write a backup."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection, connections, transaction
from django.utils import timezone

from .copying import copy_tables, extra_connection, scratch_database


class BackupError(Exception):
    """A backup could not be written or restored. The message says why, for the operator."""


def back_up(path: Path | None, occasion: str = "backup") -> Path:
    """Write a backup and return its path. Given a folder, or no path, it names the file for its time."""
    try:
        if path is None:
            path = settings.HOME / "backups"
            path.mkdir(mode=0o700, exist_ok=True)
        if path.is_dir():
            path /= f"dialboard-{occasion}-{timezone.now():%Y%m%dT%H%M%S.%fZ}.sqlite3"
        if path.exists():
            raise BackupError(f"{path} already exists. Give another name, or a folder.")
        _write_whole(path)
    except OSError as error:
        raise BackupError(f"No backup was written to {path}: {error.strerror or error}") from error
    except DatabaseError as error:
        raise BackupError(f"No backup was written to {path}: {error}") from error
    return path


def _write_whole(path: Path) -> None:
    """Write the file under another name, so that it appears only when it is whole and on the disk."""
    with tempfile.TemporaryDirectory(prefix=".dialboard-", dir=path.parent) as folder:
        unfinished = Path(folder, "unfinished").absolute()
        _copy_database(unfinished)
        unfinished.chmod(0o600)
        # Windows syncs only a file that is open for writing.
        _sync(unfinished, os.O_RDWR)
        unfinished.rename(path)
    # Windows, and some file systems elsewhere, can't sync a folder.
    with suppress(OSError):
        _sync(path.parent, os.O_RDONLY)


def _copy_database(path: Path) -> None:
    """Copy the database as of one moment, while writers go on.

    It reads by a connection of its own, since a restore calls it inside a transaction.
    """
    with extra_connection(dict(connection.settings_dict)) as source, connections[source].cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("VACUUM INTO %s", [str(path)])
            return
        with extra_connection(scratch_database(path)) as target:
            call_command("migrate", database=target, verbosity=0, skip_checks=True)
            with transaction.atomic(source):
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                copy_tables(source, target)


def _sync(path: Path, open_flags: int) -> None:
    descriptor = os.open(path, open_flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
