"""The queries that every post makes, as SQL. The ORM takes longer to build each than the database takes to run it."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Field, Model

from .models import Decision, Document, IngestSettings, PullRequest, StoredRun

M = TypeVar("M", bound=Model)
State = Document.State


def locked_settings() -> IngestSettings | None:
    """Return the row of settings, once no other transaction holds it. On SQLite only one is ever open."""
    lock = " FOR UPDATE" if connection.features.has_select_for_update else ""
    rows = _select(IngestSettings, f"id = 1{lock}", [])
    return rows[0] if rows else None


def documents_with_text(content_hashes: Collection[str]) -> list[Document]:
    where = f"content_hash IN {_slots(content_hashes)} ORDER BY id"
    return _select(Document, where, [*content_hashes], deferred=("body", "reading"))


def documents_of_items(repos: Collection[str], items: Collection[str]) -> list[Document]:
    """Return the read documents, and the markers of deleted ones, with any of the items in any of the repositories."""
    where = f"item IN {_slots(items)} AND repo IN {_slots(repos)} AND state IN ('{State.READ}', '{State.DELETED}')"
    return _select(Document, where, [*items, *repos], deferred=("body", "reading"))


def documents_of_branches(repos: Collection[str], branches: Collection[str], labels: Collection[str]) -> list[Document]:
    """Return the same for any of the branches, in any of the repositories and under any of the labels."""
    where = f"branch IN {_slots(branches)} AND repo IN {_slots(repos)} AND label IN {_slots(labels)}"
    where += f" AND state IN ('{State.READ}', '{State.DELETED}')"
    return _select(Document, where, [*branches, *repos, *labels], deferred=("body", "reading"))


def decisions_of_items(repos: Collection[str], items: Collection[str]) -> list[Decision]:
    """Return the decisions with no pull request that have any of the items in any of the repositories."""
    return _select(Decision, f"item IN {_slots(items)} AND repo IN {_slots(repos)} AND pr IS NULL", [*items, *repos])


def documents_of_runs(run_ids: Collection[str]) -> list[Document]:
    where = f"run_id IN {_slots(run_ids)} AND state = '{State.READ}'"
    return _select(Document, where, [*run_ids], deferred=("body",))


def decisions_of_runs(run_ids: Collection[str]) -> list[Decision]:
    return _select(Decision, f"run_id IN {_slots(run_ids)} ORDER BY id", [*run_ids])


def pull_requests(numbers: Collection[int]) -> list[PullRequest]:
    where = f"number IN {_slots(numbers)} ORDER BY id"
    return _select(PullRequest, where, [*numbers], deferred=("seen", "gathering"))


def stored_runs(run_ids: Collection[str]) -> dict[str, StoredRun]:
    return {stored.pk: stored for stored in _select(StoredRun, f"id IN {_slots(run_ids)}", [*run_ids])}


def insert_documents(documents: Sequence[Document]) -> None:
    """Store new documents, in order, and give each its id."""
    if not documents:
        return
    fields = _fields(Document, deferred=("id",))
    digests = [document.digest for document in documents]
    with connection.cursor() as cursor:
        cursor.executemany(_insert(Document, fields), _rows(documents, fields))
        # Not RETURNING, which the SQLite of some supported systems lacks.
        cursor.execute(f"SELECT digest, id FROM {Document._meta.db_table} WHERE digest IN {_slots(digests)}", digests)
        ids_by_digest = dict(cursor.fetchall())
    for document in documents:
        document.pk = ids_by_digest[document.digest]
        _mark_stored(document)


def save_runs(runs: Sequence[StoredRun]) -> None:
    """Store runs, each in place of any that has its id."""
    fields = _fields(StoredRun)
    updates = [f'"{field.column}" = excluded."{field.column}"' for field in fields if not field.primary_key]
    statement = f"{_insert(StoredRun, fields)} ON CONFLICT (id) DO UPDATE SET {', '.join(updates)}"
    with connection.cursor() as cursor:
        cursor.executemany(statement, _rows(runs, fields))
    for stored in runs:
        _mark_stored(stored)


def _select(model: type[M], where: str, parameters: list[Any], deferred: tuple[str, ...] = ()) -> list[M]:
    """Return the rows as the ORM would. A deferred field is read only if it is used."""
    fields = _fields(model, deferred)
    with connection.cursor() as cursor:
        cursor.execute(f"{_select_from(model, deferred)} WHERE {where}", parameters)
        rows = [list(row) for row in cursor.fetchall()]
    if rows:
        _convert(rows, fields)
    names = [field.attname for field in fields]
    return [model.from_db(DEFAULT_DB_ALIAS, names, row) for row in rows]


@cache
def _select_from(model: type[Model], deferred: tuple[str, ...]) -> str:
    return f"SELECT {_columns(_fields(model, deferred))} FROM {model._meta.db_table}"


def _convert(rows: list[list[Any]], fields: Sequence[Field[Any, Any]]) -> None:
    """Turn what the database gives, such as JSON as text, into each field's own type, by Django's converters."""
    database = connections[DEFAULT_DB_ALIAS]
    for position, field in enumerate(fields):
        column = field.cached_col
        for convert in database.ops.get_db_converters(column) + column.get_db_converters(database):
            for row in rows:
                row[position] = convert(row[position], column, database)


def _insert(model: type[Model], fields: Sequence[Field[Any, Any]]) -> str:
    return f"INSERT INTO {model._meta.db_table} ({_columns(fields)}) VALUES {_slots(fields)}"


def _rows(instances: Sequence[Model], fields: Sequence[Field[Any, Any]]) -> list[list[Any]]:
    """Return each instance's values in the form that the database stores."""
    # Each use of `connection` looks up this thread's own, which is slow enough to matter once for every value.
    database = connections[DEFAULT_DB_ALIAS]
    rows = []
    for instance in instances:
        rows.append([field.get_db_prep_save(getattr(instance, field.attname), database) for field in fields])
    return rows


def _mark_stored(instance: Model) -> None:
    instance._state.adding = False
    instance._state.db = DEFAULT_DB_ALIAS


@cache
def _fields(model: type[Model], deferred: tuple[str, ...] = ()) -> list[Field[Any, Any]]:
    return [field for field in model._meta.concrete_fields if field.name not in deferred]


def _columns(fields: Sequence[Field[Any, Any]]) -> str:
    return ", ".join(f'"{field.column}"' for field in fields)


def _slots(values: Collection[Any]) -> str:
    """Return a bracketed placeholder for each value. With none it is `(NULL)`, which nothing is IN."""
    return f"({', '.join('%s' for _ in values) or 'NULL'})"
