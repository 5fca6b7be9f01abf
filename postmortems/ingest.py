"""The one way in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from hashlib import sha256

from django.utils import timezone

from .assembly import assemble, erase, place
from .inbox import clear_copies, successor, supersede
from .models import SWEPT, Document, IngestSettings, Source, StoredRun
from .parsing import UnreadableError, read_document
from .parsing.errors import MAX_BYTES, TooLargeError
from .parsing.record import Record, Thread
from .parsing.tree import printable
from .signals import Cause
from .transactions import write_transaction

State = Document.State


@dataclass(frozen=True)
class Incoming:
    body: bytes
    source: Source
    origin: str = ""
    repo: str | None = None
    written_at: datetime = field(default_factory=timezone.now)
    supersedes: int | None = None
    thread: Thread | None = None
    held: bool = False
    backfill: bool = False


class IngestStatus(StrEnum):
    NEW = "new"
    SEEN = "seen"
    UNREADABLE = "unreadable"
    HELD = "held"
    TOO_LARGE = "too_large"
    DELETED = "deleted"


@dataclass(frozen=True)
class Outcome:
    """`sent` is the id of the text as it was sent. `document` is its fix, if it has one."""

    status: IngestStatus
    document: Document | None = None
    run: StoredRun | None = None
    sent: int | None = None

    @property
    def problem(self) -> str:
        if self.status is IngestStatus.DELETED:
            return "the lead deleted this run, so it was not stored"
        return self.document.problem if self.document else str(TooLargeError())


def ingest(batch: Sequence[Incoming]) -> list[Outcome]:
    """Store a batch in one transaction, and say what became of each document, in order."""
    # Parsing needs no lock, so other writers go ahead meanwhile.
    drafts = [_draft(incoming) if len(incoming.body) <= MAX_BYTES else None for incoming in batch]
    with write_transaction() as ingest_settings:
        digests = {draft.digest for draft in drafts if draft}
        seen = Document.objects.defer("body", "reading").in_bulk(digests, field_name="digest")
        # Of identical documents in one batch, the earliest is kept, so a run's date doesn't depend on their order.
        latest_first = sorted(filter(None, drafts), key=lambda d: (d.state == State.HELD, d.written_at))[::-1]
        new = {draft.digest: draft for draft in latest_first if draft.digest not in seen}
        runs = _store(list(new.values())[::-1], ingest_settings) if new else {}
        new |= _vouch([(seen[d.digest], d) for d in latest_first if d.digest in seen], ingest_settings)
        # A new document that made its run is stored as it was drafted. Any other may have changed state since.
        stored = {digest: draft for digest, draft in new.items() if draft.pk and draft.run_id in runs}
        if others := digests - stored.keys():
            stored |= Document.objects.defer("body", "reading").in_bulk(others, field_name="digest")
        for incoming, draft in zip(batch, drafts, strict=True):
            if draft and incoming.supersedes and stored[draft.digest].state == State.READ:
                supersede(stored[draft.digest], pk=incoming.supersedes)
                clear_copies(Document.objects.filter(pk=incoming.supersedes).values_list("content_hash", flat=True))
        ids = {successor(document).run_id for document in stored.values()}
        if unread := ids - {""} - runs.keys():
            runs |= StoredRun.objects.order_by().in_bulk(unread)
    return [
        _outcome(stored[draft.digest], runs, is_new=new.get(draft.digest) is draft and draft.state == State.READ)
        if draft
        else Outcome(IngestStatus.TOO_LARGE)
        for draft in drafts
    ]


def _vouch(again: list[tuple[Document, Document]], ingest_settings: IngestSettings) -> dict[str, Document]:
    """Each stored text has come again, as its draft. Returns the drafts that let in one that was kept out."""
    waiting, moved, let_in = {}, set(), {}
    for document, draft in again:
        if draft.state == State.HELD:
            if document.state == State.REPLACED:
                Document.objects.filter(pk=document.pk).update(state=State.HELD)
            continue
        unread = document.state in (State.HELD, State.REPLACED)
        if unread or (document.state == State.DISMISSED and draft.state == State.READ):
            waiting[document.pk], let_in[document.digest] = document, draft
        # A comment is dated by its creation, whichever copy is swept first. A stranger's copy dates nothing.
        redated = document.pk in waiting or (not draft.delivered and draft.written_at < document.written_at)
        if document.pk in waiting and not draft.delivered:
            document.thread_pr, document.thread_item = draft.thread_pr, draft.thread_item
        if redated or draft.delivered > document.delivered:
            document.delivered |= draft.delivered
            if redated:
                document.written_at, document.source, document.origin = draft.written_at, draft.source, draft.origin
                moved.add(document.run_id)
            document.save(update_fields=["delivered", "written_at", "source", "origin"])
    admit(list(waiting.values()), ingest_settings)
    if moved - {""}:
        assemble(moved - {""}, ingest_settings, Cause.DOCUMENTS)
    return let_in


def admit(documents: list[Document], ingest_settings: IngestSettings) -> None:
    """Read documents that were kept out of the merge, and let them in."""
    for document in documents:
        set_reading(document, try_reading(bytes(document.body), document.fallback_repo, document.thread))
    if documents:
        _store(documents, ingest_settings)


def try_reading(body: bytes, repo: str | None, thread: Thread | None = None) -> Record | UnreadableError:
    try:
        return read_document(body, repo or None, thread)
    except UnreadableError as error:
        return error


def set_reading(document: Document, reading: Record | UnreadableError) -> None:
    if isinstance(reading, Record):
        document.state, document.cause, document.line = State.READ, "", None
        document.record, document.reading = reading, reading.model_dump_json()
    else:
        document.state, document.cause, document.line = State.UNREADABLE, printable(reading.cause), reading.line
        document.reading = document.run_id = ""


def _draft(incoming: Incoming) -> Document:
    reading = try_reading(incoming.body, incoming.repo, incoming.thread)
    # The same text under another fallback repository is another document, unless it names its own.
    thread, took_thread = incoming.thread or Thread(), isinstance(reading, Record) and reading.took_thread
    own = isinstance(reading, Record) and reading.names_repo and not took_thread
    fallback, where = "" if own else incoming.repo or "", f"#{thread.pr}:{thread.item}" if took_thread else ""
    content_hash = sha256(incoming.body).hexdigest()
    document = Document(
        digest=sha256(f"{content_hash}{fallback}{where}".encode()).hexdigest(),
        content_hash=content_hash,
        source=incoming.source,
        origin=printable(incoming.origin)[-300:],
        fallback_repo=fallback,
        thread_pr=thread.pr,
        thread_item=thread.item,
        delivered=incoming.source not in SWEPT,
        backfill=incoming.backfill,
        written_at=incoming.written_at,
        body=incoming.body,
    )
    set_reading(document, reading)
    if incoming.held:
        document.state = State.HELD
    return document


def _store(documents: list[Document], ingest_settings: IngestSettings) -> dict[str, StoredRun]:
    readable = [document for document in documents if document.state == State.READ]
    for document in readable:
        document.point_at(document.record.address, ingest_settings)
        document.first_run_id = document.run_id
    for document in documents:
        if document.pk:
            document.save()
    Document.objects.bulk_create([document for document in documents if not document.pk])
    affected = place({(document.repo, document.item) for document in readable})
    runs = assemble(affected | {document.run_id for document in readable}, ingest_settings, Cause.DOCUMENTS)
    if with_copies := {d.content_hash for d in documents if d.fallback_repo or d.state == State.UNREADABLE}:
        clear_copies(with_copies)
    # Only a deleted run fails to be built from a readable document.
    if unbuilt := [document.pk for document in readable if document.run_id not in runs]:
        erase(Document.objects.filter(pk__in=unbuilt).exclude(run_id__in=runs))
    return runs


def _outcome(sent: Document, runs: dict[str, StoredRun], is_new: bool) -> Outcome:
    document = successor(sent)
    if document.state not in (State.READ, State.DELETED):
        return Outcome(
            IngestStatus.HELD if document.state == State.HELD else IngestStatus.UNREADABLE, document, sent=sent.pk
        )
    if document.state == State.DELETED or document.run_id not in runs:
        return Outcome(IngestStatus.DELETED, document, sent=sent.pk)
    return Outcome(IngestStatus.NEW if is_new else IngestStatus.SEEN, document, runs[document.run_id], sent.pk)
