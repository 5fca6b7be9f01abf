"""A backup is a SQLite database, whichever one it came from. So an old one is upgraded by the same migrations."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model
from django.utils import timezone

from .databases import sqlite

_COPY = "copy"
ROWS_AT_ONCE = 100
# What a database that was only ever started can hold.
_FURNITURE = {"auth", "contenttypes", "sessions", "axes", "postmortems.conventions", "team.costing", "team.invitation"}


class BackupError(Exception):
    pass


def from_a_later_version(executor: MigrationExecutor) -> bool:
    loader = executor.loader
    return any(
        key not in loader.disk_migrations and key[0] in loader.migrated_apps for key in loader.applied_migrations
    )


def _models() -> list[type[Model]]:
    return apps.get_models(include_auto_created=True)


def has_data() -> bool:
    own = [model for model in _models() if _FURNITURE.isdisjoint({model._meta.app_label, model._meta.label_lower})]
    return any(model._base_manager.exists() for model in own)


@contextmanager
def _opened(path: Path) -> Iterator[None]:
    """As a second database, under the name _COPY."""
    unsynced = sqlite(path) | {"OPTIONS": {"init_command": "PRAGMA journal_mode=MEMORY; PRAGMA synchronous=OFF"}}
    connections.settings[_COPY] = connections.configure_settings({DEFAULT_DB_ALIAS: unsynced})[DEFAULT_DB_ALIAS]
    try:
        yield
    finally:
        connections[_COPY].close()
        del connections[_COPY], connections.settings[_COPY]


def _copy_rows(source: str, target: str) -> None:
    """Replace all that the target holds, in one transaction. Not by `save`, which would stamp rows with new times."""
    into, models = connections[target], _models()
    with transaction.atomic(target), into.cursor() as cursor:
        for statement in into.ops.sql_flush(no_style(), [model._meta.db_table for model in models]):
            cursor.execute(statement)
        for model in models:
            fields, quote = model._meta.concrete_fields, into.ops.quote_name
            columns, slots = ", ".join(quote(str(field.column)) for field in fields), ", ".join(["%s"] * len(fields))
            stored = model._base_manager.using(source).order_by().values_list(*(field.attname for field in fields))
            rows = stored.iterator(ROWS_AT_ONCE)
            while batch := list(islice(rows, ROWS_AT_ONCE)):
                cursor.executemany(
                    f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({slots})",
                    [[f.get_db_prep_save(value, into) for f, value in zip(fields, row, strict=True)] for row in batch],
                )
        for statement in into.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _write(path: Path) -> None:
    """As of one moment, while writers go on."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(path)])
        return
    with _opened(path):
        call_command("migrate", database=_COPY, verbosity=0, skip_checks=True)
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            _copy_rows(DEFAULT_DB_ALIAS, _COPY)


def back_up(path: Path | None, occasion: str = "backup") -> Path:
    """The file appears only when it is whole. With a folder, or no path, it is named for its time."""
    if path is None:
        (path := settings.HOME / "backups").mkdir(mode=0o700, exist_ok=True)
    if path.is_dir():
        path /= f"dialboard-{occasion}-{timezone.now():%Y%m%dT%H%M%S.%fZ}.sqlite3"
    if path.exists():
        raise BackupError(f"{path} already exists. Give another name, or a folder.")
    try:
        with tempfile.TemporaryDirectory(prefix=".dialboard-", dir=path.parent) as folder:
            _write(unfinished := Path(folder, "unfinished").absolute())
            unfinished.chmod(0o600)
            with unfinished.open("rb") as file:
                os.fsync(file.fileno())
            unfinished.rename(path)
    except (OSError, DatabaseError) as error:
        raise BackupError(f"No backup was written to {path}: {getattr(error, 'strerror', None) or error}") from error
    return path


@contextmanager
def _checked(path: Path) -> Iterator[None]:
    """Open a copy of a backup, upgraded to this version. The file itself is only read."""
    with tempfile.TemporaryDirectory(prefix=".restoring-", dir=settings.HOME) as folder:
        copy = Path(folder, "copy")
        try:
            shutil.copyfile(path, copy)
            # Someone may give the database's own file, whose latest writes are beside it.
            if (log := Path(f"{path}-wal")).exists():
                shutil.copyfile(log, f"{copy}-wal")
            with closing(sqlite3.connect(copy)) as opened:
                (verdict,) = opened.execute("PRAGMA integrity_check(1)").fetchone()
                opened.execute("SELECT 1 FROM postmortems_document, django_migrations LIMIT 1")
        except OSError as error:
            raise BackupError(f"{path}: {error.strerror or error}") from None
        except sqlite3.Error as error:
            raise BackupError(f"{path} is not a whole Dialboard backup: {error}.") from None
        if verdict != "ok":
            raise BackupError(f"{path} is damaged: {verdict}")
        with _opened(copy):
            if from_a_later_version(MigrationExecutor(connections[_COPY])):
                raise BackupError(f"{path} is from a later version of Dialboard. Upgrade this one first.")
            call_command("migrate", database=_COPY, verbosity=0, skip_checks=True)
            yield


def restore(path: Path, overwrite: bool) -> Path | None:
    """All or nothing. Returns the backup of what was overwritten, if anything was."""
    refusal = BackupError("This Dialboard already has data. --overwrite replaces it, after backing it up.")
    if has_data() and not overwrite:
        raise refusal
    with _checked(path):
        kept = back_up(None, "before-restore") if has_data() and overwrite else None
        with transaction.atomic():
            if has_data() and not kept:
                raise refusal
            _copy_rows(_COPY, DEFAULT_DB_ALIAS)
    return kept
