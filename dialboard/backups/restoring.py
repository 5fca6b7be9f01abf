"""Load a backup."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from dialboard.upgrades import derive_again_if_outdated, is_from_a_later_version
from postmortems.models import IngestSettings

from .copying import all_models, copy_tables, extra_connection, scratch_database
from .writing import BackupError, back_up

# A database that was only ever started can have rows in these, so they don't count as data.
_APPS_WITHOUT_DATA = {"auth", "contenttypes", "sessions", "axes", "web"}
_MODELS_WITHOUT_DATA = {"postmortems.ingestsettings", "team.costsettings", "team.invitation"}


def restore(path: Path, overwrite: bool) -> Path | None:
    """Load a backup, all or nothing. Returns the backup of what was overwritten, if anything was."""
    overwritten = None
    try:
        with _upgraded_copy(path) as source, _as_only_writer():
            if _has_data():
                if not overwrite:
                    raise BackupError("This Dialboard already has data. --overwrite replaces it, after backing it up.")
                overwritten = back_up(None, "before-restore")
            copy_tables(source, DEFAULT_DB_ALIAS)
            derive_again_if_outdated()
    except DatabaseError as error:
        raise BackupError(f"Nothing was restored from {path}: {error}") from error
    return overwritten


def _has_data() -> bool:
    for model in all_models():
        if model._meta.app_label in _APPS_WITHOUT_DATA or model._meta.label_lower in _MODELS_WITHOUT_DATA:
            continue
        if model._base_manager.exists():
            return True
    return False


@contextmanager
def _upgraded_copy(path: Path) -> Iterator[str]:
    """Give the alias of a checked copy of a backup, migrated to this version. The file itself is only read."""
    with tempfile.TemporaryDirectory(prefix=".restoring-", dir=settings.HOME) as folder:
        copy = Path(folder, "copy")
        _copy_file(path, copy)
        _require_sound(path, copy)
        with extra_connection(scratch_database(copy)) as alias:
            if is_from_a_later_version(MigrationExecutor(connections[alias])):
                raise BackupError(f"{path} is from a later version of Dialboard. Upgrade this one first.")
            call_command("migrate", database=alias, verbosity=0, skip_checks=True)
            yield alias


def _copy_file(path: Path, copy: Path) -> None:
    # Someone may give the database's own file, whose latest writes are in a log beside it.
    log = Path(f"{path}-wal")
    try:
        shutil.copyfile(path, copy)
        if log.exists():
            shutil.copyfile(log, f"{copy}-wal")
    except OSError as error:
        raise BackupError(f"{path}: {error.strerror or error}") from None


def _require_sound(path: Path, copy: Path) -> None:
    """Raise BackupError, naming `path`, unless its copy is an undamaged database of Dialboard's."""
    try:
        with closing(sqlite3.connect(copy)) as database:
            (verdict,) = database.execute("PRAGMA integrity_check(1)").fetchone()
            database.execute("SELECT 1 FROM postmortems_document, django_migrations LIMIT 1")
    except sqlite3.Error as error:
        raise BackupError(f"{path} is not a whole Dialboard backup: {error}.") from None
    if verdict != "ok":
        raise BackupError(f"{path} is damaged: {verdict}")


@contextmanager
def _as_only_writer() -> Iterator[None]:
    """Open a transaction that keeps every other writer out, while readers go on. On SQLite any transaction does."""
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # In the order that other writers take them.
            models: list[type[Model]] = [IngestSettings, *all_models()]
            tables = [connection.ops.quote_name(model._meta.db_table) for model in models]
            cursor.execute(f"LOCK TABLE {', '.join(tables)} IN EXCLUSIVE MODE")
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield
