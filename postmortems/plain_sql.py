"""Read and write models by SQL, for the queries that every post or page makes.

The ORM takes several times as long to build such a query as the database takes to run it.
"""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Field, Model

M = TypeVar("M", bound=Model)


def select(model: type[M], where: str, parameters: list[Any], deferred: tuple[str, ...] = ()) -> list[M]:
    """Return the rows as the ORM would. A deferred field is read only if it is used."""
    fields = fields_of(model, deferred)
    with connection.cursor() as cursor:
        cursor.execute(f"{_select_from(model, deferred)} WHERE {where}", parameters)
        rows = [list(row) for row in cursor.fetchall()]
    if rows:
        _convert(rows, fields)
    names = [field.attname for field in fields]
    return [model.from_db(DEFAULT_DB_ALIAS, names, row) for row in rows]


def select_values(model: type[Model], names: tuple[str, ...], where: str, parameters: list[Any]) -> list[list[Any]]:
    """Return these fields of each row, as `values_list` would."""
    fields = [field for name in names for field in fields_of(model) if field.name == name]
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {_columns(fields)} FROM {model._meta.db_table} WHERE {where}", parameters)
        rows = [list(row) for row in cursor.fetchall()]
    if rows:
        _convert(rows, fields)
    return rows


def only_row(model: type[M]) -> M:
    """Return the one row of a table of settings, after making it if it is missing."""
    rows = select(model, "id = 1", [])
    return rows[0] if rows else model._default_manager.get_or_create(pk=1)[0]


@cache
def _select_from(model: type[Model], deferred: tuple[str, ...]) -> str:
    return f"SELECT {_columns(fields_of(model, deferred))} FROM {model._meta.db_table}"


def _convert(rows: list[list[Any]], fields: Sequence[Field[Any, Any]]) -> None:
    """Turn what the database gives, such as JSON as text, into each field's own type, by Django's converters."""
    database = connections[DEFAULT_DB_ALIAS]
    for position, field in enumerate(fields):
        column = field.cached_col
        for convert in database.ops.get_db_converters(column) + column.get_db_converters(database):
            for row in rows:
                row[position] = convert(row[position], column, database)


def insert_statement(model: type[Model], fields: Sequence[Field[Any, Any]]) -> str:
    return f"INSERT INTO {model._meta.db_table} ({_columns(fields)}) VALUES {slots(fields)}"


def stored_values(instances: Sequence[Model], fields: Sequence[Field[Any, Any]]) -> list[list[Any]]:
    """Return each instance's values in the form that the database stores."""
    # Each use of `connection` looks up this thread's own, which is slow enough to matter once for every value.
    database = connections[DEFAULT_DB_ALIAS]
    rows = []
    for instance in instances:
        rows.append([field.get_db_prep_save(getattr(instance, field.attname), database) for field in fields])
    return rows


def mark_stored(instance: Model) -> None:
    instance._state.adding = False
    instance._state.db = DEFAULT_DB_ALIAS


@cache
def fields_of(model: type[Model], deferred: tuple[str, ...] = ()) -> list[Field[Any, Any]]:
    return [field for field in model._meta.concrete_fields if field.name not in deferred]


def _columns(fields: Sequence[Field[Any, Any]]) -> str:
    return ", ".join(f'"{field.column}"' for field in fields)


def slots(values: Collection[Any]) -> str:
    """Return a bracketed placeholder for each value. With none it is `(NULL)`, which nothing is IN."""
    return f"({', '.join('%s' for _ in values) or 'NULL'})"
