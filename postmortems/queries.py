"""The queries that every post makes."""

from collections.abc import Collection, Sequence

from django.db import connection

from .models import Decision, Document, IngestSettings, PullRequest, Revert, StoredRun
from .plain_sql import fields_of, insert_statement, mark_stored, select, slots, stored_values

State = Document.State


def locked_settings() -> IngestSettings | None:
    """Return the row of settings, once no other transaction holds it. On SQLite only one is ever open."""
    lock = " FOR UPDATE" if connection.features.has_select_for_update else ""
    rows = select(IngestSettings, f"id = 1{lock}", [])
    return rows[0] if rows else None


def documents_with_text(content_hashes: Collection[str]) -> list[Document]:
    where = f"content_hash IN {slots(content_hashes)} ORDER BY id"
    return select(Document, where, [*content_hashes], deferred=("body", "reading"))


def documents_of_items(repos: Collection[str], items: Collection[str]) -> list[Document]:
    """Return the read documents, and the markers of deleted ones, with any of the items in any of the repositories."""
    where = f"item IN {slots(items)} AND repo IN {slots(repos)} AND state IN ('{State.READ}', '{State.DELETED}')"
    return select(Document, where, [*items, *repos], deferred=("body", "reading"))


def documents_of_branches(repos: Collection[str], branches: Collection[str], labels: Collection[str]) -> list[Document]:
    """Return the same for any of the branches, in any of the repositories and under any of the labels."""
    where = f"branch IN {slots(branches)} AND repo IN {slots(repos)} AND label IN {slots(labels)}"
    where += f" AND state IN ('{State.READ}', '{State.DELETED}')"
    return select(Document, where, [*branches, *repos, *labels], deferred=("body", "reading"))


def decisions_of_items(repos: Collection[str], items: Collection[str]) -> list[Decision]:
    """Return the decisions with no pull request that have any of the items in any of the repositories."""
    return select(Decision, f"item IN {slots(items)} AND repo IN {slots(repos)} AND pr IS NULL", [*items, *repos])


def documents_of_runs(run_ids: Collection[str]) -> list[Document]:
    where = f"run_id IN {slots(run_ids)} AND state = '{State.READ}'"
    return select(Document, where, [*run_ids], deferred=("body",))


def decisions_of_runs(run_ids: Collection[str]) -> list[Decision]:
    return select(Decision, f"run_id IN {slots(run_ids)} ORDER BY id", [*run_ids])


def pull_requests(numbers: Collection[int]) -> list[PullRequest]:
    where = f"number IN {slots(numbers)} ORDER BY id"
    return select(PullRequest, where, [*numbers], deferred=("seen", "gathering"))


def reverts_of(numbers: Collection[int]) -> list[Revert]:
    """Return the standing reverts of the pull requests with these numbers, in any repository."""
    return select(Revert, f"target IN {slots(numbers)} AND NOT withdrawn", [*numbers])


def stored_runs(run_ids: Collection[str]) -> dict[str, StoredRun]:
    return {stored.pk: stored for stored in select(StoredRun, f"id IN {slots(run_ids)}", [*run_ids])}


def insert_documents(documents: Sequence[Document]) -> None:
    """Store new documents, in order, and give each its id."""
    if not documents:
        return
    fields = fields_of(Document, deferred=("id",))
    digests = [document.digest for document in documents]
    with connection.cursor() as cursor:
        cursor.executemany(insert_statement(Document, fields), stored_values(documents, fields))
        # Not RETURNING, which the SQLite of some supported systems lacks.
        cursor.execute(f"SELECT digest, id FROM {Document._meta.db_table} WHERE digest IN {slots(digests)}", digests)
        ids_by_digest = dict(cursor.fetchall())
    for document in documents:
        document.pk = ids_by_digest[document.digest]
        mark_stored(document)


def save_runs(runs: Sequence[StoredRun]) -> None:
    """Store runs, each in place of any that has its id."""
    fields = fields_of(StoredRun)
    updates = [f'"{field.column}" = excluded."{field.column}"' for field in fields if not field.primary_key]
    statement = f"{insert_statement(StoredRun, fields)} ON CONFLICT (id) DO UPDATE SET {', '.join(updates)}"
    with connection.cursor() as cursor:
        cursor.executemany(statement, stored_values(runs, fields))
    for stored in runs:
        mark_stored(stored)
