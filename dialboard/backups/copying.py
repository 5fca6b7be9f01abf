"""Copy every table from one database to another, of either kind. A database is named by its connection's alias."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.apps import apps
from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import Field, Model
from django.db.utils import ConnectionHandler

from dialboard.databases import sqlite

ROWS_AT_ONCE = 100


def all_models() -> list[type[Model]]:
    return apps.get_models(include_auto_created=True)


@contextmanager
def extra_connection(database_settings: dict[str, Any]) -> Iterator[str]:
    """Open a further connection, and give its alias."""
    alias = uuid4().hex
    configured = ConnectionHandler({DEFAULT_DB_ALIAS: database_settings})[DEFAULT_DB_ALIAS]
    connections[alias] = configured.copy(alias)
    try:
        yield alias
    finally:
        connections[alias].close()
        del connections[alias]


def scratch_database(path: Path) -> dict[str, Any]:
    """Return the settings of a SQLite file that is thrown away if anything fails, and so needs no syncs."""
    return sqlite(path) | {"OPTIONS": {"init_command": "PRAGMA journal_mode=MEMORY; PRAGMA synchronous=OFF"}}


def copy_tables(source: str, target: str) -> None:
    """Replace all that the target holds with the source's rows, in one transaction."""
    with transaction.atomic(target):
        for model in all_models():
            _copy_table(model, source, target)
            if model._meta.auto_field:
                _carry_last_id(source, target, model._meta.db_table, str(model._meta.auto_field.column))


def _copy_table(model: type[Model], source: str, target: str) -> None:
    """Replace one table's rows. It uses plain SQL, since `save` would stamp them with new times."""
    quote = connections[target].ops.quote_name
    table = quote(model._meta.db_table)
    fields = model._meta.concrete_fields
    columns = ", ".join(quote(str(field.column)) for field in fields)
    slots = ", ".join("%s" for _ in fields)
    field_names = [field.attname for field in fields]
    rows = model._base_manager.using(source).order_by().values_list(*field_names).iterator(ROWS_AT_ONCE)
    with connections[target].cursor() as cursor:
        # Not TRUNCATE, which would empty the table for a backup that is under way, too.
        cursor.execute(f"DELETE FROM {table}")
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            prepared_rows = [_prepared(row, fields, target) for row in batch]
            cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES ({slots})", prepared_rows)


def _prepared(row: Sequence[Any], fields: Sequence[Field[Any, Any]], target: str) -> list[Any]:
    """Return the row's values in the form that the target stores."""
    connection = connections[target]
    return [field.get_db_prep_save(value, connection) for field, value in zip(fields, row, strict=True)]


def _last_id(alias: str, table: str, column: str) -> int:
    """Return the highest id ever given out, though its row may have gone."""
    with connections[alias].cursor() as cursor:
        if connections[alias].vendor == "sqlite":
            cursor.execute("SELECT MAX(seq) FROM sqlite_sequence WHERE name = %s", [table])
        else:
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", [table, column])
        return cursor.fetchone()[0] or 0


def _carry_last_id(source: str, target: str, table: str, column: str) -> None:
    """Raise the target's counter of ids to the source's.

    It never goes down: links and sent alerts name ids, and PostgreSQL doesn't roll a sequence back.
    """
    last_id = _last_id(source, table, column)
    if last_id <= _last_id(target, table, column):
        return
    with connections[target].cursor() as cursor:
        if connections[target].vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last_id])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, column, last_id])
