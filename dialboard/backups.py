"""A backup is a SQLite database, whichever one it came from. So an old one is upgraded by the same migrations."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model
from django.utils import timezone

from postmortems.models import IngestSettings

from .databases import sqlite

ROWS_AT_ONCE = 100
# What a database that was only ever started can hold.
_FURNITURE = {
    "auth",
    "contenttypes",
    "sessions",
    "axes",
    "postmortems.ingestsettings",
    "team.costsettings",
    "team.invitation",
}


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
def _opened(database: dict[str, Any]) -> Iterator[str]:
    """The alias of a further connection."""
    alias = uuid4().hex
    connections.settings[alias] = connections.configure_settings({DEFAULT_DB_ALIAS: database})[DEFAULT_DB_ALIAS]
    try:
        yield alias
    finally:
        connections[alias].close()
        del connections[alias], connections.settings[alias]


def _scratch(path: Path) -> dict[str, Any]:
    return sqlite(path) | {"OPTIONS": {"init_command": "PRAGMA journal_mode=MEMORY; PRAGMA synchronous=OFF"}}


def _last_id(alias: str, table: str, column: str) -> int:
    """The highest ever given out, though its row may have gone."""
    with connections[alias].cursor() as cursor:
        if connections[alias].vendor == "sqlite":
            cursor.execute("SELECT MAX(seq) FROM sqlite_sequence WHERE name = %s", [table])
        else:
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", [table, column])
        return cursor.fetchone()[0] or 0


def _carry_ids(source: str, target: str, table: str, column: str) -> None:
    """Only ever upwards: links and sent alerts name ids, and PostgreSQL doesn't roll a sequence back."""
    if (last := _last_id(source, table, column)) <= _last_id(target, table, column):
        return
    with connections[target].cursor() as cursor:
        if connections[target].vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, column, last])


def _copy_rows(source: str, target: str) -> None:
    """Replace all that the target holds, in one transaction. Not by `save`, which would stamp rows with new times."""
    into = connections[target]
    with transaction.atomic(target), into.cursor() as cursor:
        for model in _models():
            table, fields, quote = model._meta.db_table, model._meta.concrete_fields, into.ops.quote_name
            # Not TRUNCATE, which would empty the table for a backup that is under way, too.
            cursor.execute(f"DELETE FROM {quote(table)}")
            columns, slots = ", ".join(quote(str(field.column)) for field in fields), ", ".join(["%s"] * len(fields))
            stored = model._base_manager.using(source).order_by().values_list(*(field.attname for field in fields))
            rows = stored.iterator(ROWS_AT_ONCE)
            while batch := list(islice(rows, ROWS_AT_ONCE)):
                cursor.executemany(
                    f"INSERT INTO {quote(table)} ({columns}) VALUES ({slots})",
                    [[f.get_db_prep_save(value, into) for f, value in zip(fields, row, strict=True)] for row in batch],
                )
            if counted := model._meta.auto_field:
                _carry_ids(source, target, table, str(counted.column))


def _write(path: Path) -> None:
    """As of one moment, while writers go on. By a connection of its own, since a restore calls it in a transaction."""
    with _opened(dict(connection.settings_dict)) as source, connections[source].cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("VACUUM INTO %s", [str(path)])
            return
        with _opened(_scratch(path)) as target:
            call_command("migrate", database=target, verbosity=0, skip_checks=True)
            with transaction.atomic(source):
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                _copy_rows(source, target)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def back_up(path: Path | None, occasion: str = "backup") -> Path:
    """The file appears only when it is whole. With a folder, or no path, it is named for its time."""
    try:
        if path is None:
            (path := settings.HOME / "backups").mkdir(mode=0o700, exist_ok=True)
        if path.is_dir():
            path /= f"dialboard-{occasion}-{timezone.now():%Y%m%dT%H%M%S.%fZ}.sqlite3"
        if path.exists():
            raise BackupError(f"{path} already exists. Give another name, or a folder.")
        with tempfile.TemporaryDirectory(prefix=".dialboard-", dir=path.parent) as folder:
            _write(unfinished := Path(folder, "unfinished").absolute())
            unfinished.chmod(0o600)
            _sync(unfinished)
            unfinished.rename(path)
        # Not every file system can sync a folder.
        with suppress(OSError):
            _sync(path.parent)
    except (OSError, DatabaseError) as error:
        raise BackupError(f"No backup was written to {path}: {getattr(error, 'strerror', None) or error}") from error
    return path


@contextmanager
def _checked(path: Path) -> Iterator[str]:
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
        with _opened(_scratch(copy)) as alias:
            if from_a_later_version(MigrationExecutor(connections[alias])):
                raise BackupError(f"{path} is from a later version of Dialboard. Upgrade this one first.")
            call_command("migrate", database=alias, verbosity=0, skip_checks=True)
            yield alias


@contextmanager
def _only_writer() -> Iterator[None]:
    """Readers go on. On SQLite any transaction is one."""
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # In the order that other writers take them.
            models: list[type[Model]] = [IngestSettings, *_models()]
            tables = (connection.ops.quote_name(model._meta.db_table) for model in models)
            cursor.execute(f"LOCK TABLE {', '.join(tables)} IN EXCLUSIVE MODE")
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield


def restore(path: Path, overwrite: bool) -> Path | None:
    """All or nothing. Returns the backup of what was overwritten, if anything was."""
    try:
        with _checked(path) as source, _only_writer():
            if (occupied := has_data()) and not overwrite:
                raise BackupError("This Dialboard already has data. --overwrite replaces it, after backing it up.")
            kept = back_up(None, "before-restore") if occupied else None
            _copy_rows(source, DEFAULT_DB_ALIAS)
    except DatabaseError as error:
        raise BackupError(f"Nothing was restored from {path}: {error}") from error
    return kept
