"""The one way in."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from hashlib import sha256

from django.utils import timezone

from . import queries
from .inbox import clear_copies, successor, supersede
from .models import DELIVERED, Document, IngestSettings, StoredRun
from .parsing.errors import MAX_BYTES, TooLargeError
from .parsing.record import Record, Thread
from .parsing.tree import printable
from .readings import set_reading, try_reading
from .storing import store_new, take_repeat
from .transactions import write_transaction

State = Document.State


@dataclass(frozen=True)
class Incoming:
    """A document as it arrives. `repo` and `thread` stand in for what it doesn't name itself.

    `supersedes` is the id of the unreadable document that it fixes. A `held` one waits for the lead's word, and a
    `backfill` raises no alert.
    """

    body: bytes
    source: str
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
    """What became of a document. `sent` is the id of the text as it was sent, and `document` may be its fix."""

    status: IngestStatus
    document: Document | None = None
    run: StoredRun | None = None
    sent: int | None = None

    @property
    def counted(self) -> bool:
        """Whether the document counts. It then has a `run`, unless it holds sums of spending."""
        return self.status in (IngestStatus.NEW, IngestStatus.SEEN)

    @property
    def problem(self) -> str:
        if self.status is IngestStatus.DELETED:
            return "the lead deleted this run, so it was not stored"
        if self.document:
            return self.document.problem
        return str(TooLargeError())


class _Arrival:
    """An incoming document on its way through ingest.

    `draft` is the row that it would be if it were new. `document` becomes the row that holds its text.
    """

    def __init__(self, incoming: Incoming) -> None:
        reading = try_reading(incoming.body, incoming.repo, incoming.thread)
        self.took_thread = isinstance(reading, Record) and reading.took_thread
        self.names_its_run = isinstance(reading, Record) and reading.names_repo and not reading.took_thread
        self.incoming = incoming
        self.draft = self._unread_draft()
        set_reading(self.draft, reading)
        if incoming.held:
            self.draft.state = State.HELD
        self.document = self.draft
        self.is_new = False

    def _unread_draft(self) -> Document:
        incoming = self.incoming
        thread = incoming.thread or Thread()
        content_hash = sha256(incoming.body).hexdigest()
        # The same text in another repository or thread is another document, unless it names its run itself.
        fallback_repo = incoming.repo or ""
        if self.names_its_run:
            fallback_repo = ""
        identity = f"{content_hash}{fallback_repo}"
        if self.took_thread:
            identity += f"#{thread.pr}:{thread.item}"
        return Document(
            digest=sha256(identity.encode()).hexdigest(),
            content_hash=content_hash,
            source=incoming.source,
            origin=printable(incoming.origin)[-300:],
            fallback_repo=fallback_repo,
            thread_pr=thread.pr,
            thread_item=thread.item,
            delivered=incoming.source in DELIVERED,
            backfill=incoming.backfill,
            written_at=incoming.written_at,
            body=incoming.body,
        )

    def stored_as(self, same_text: Sequence[Document]) -> Document | None:
        """Return the one of these stored documents, all with its text, that it repeats."""
        for document in same_text:
            if document.digest == self.draft.digest:
                return document
        # A digest depends on the reading, so the same document may have had another under an earlier reader.
        for document in same_text:
            same_repo = self.names_its_run or document.fallback_repo == self.draft.fallback_repo
            if same_repo and document.thread == self.draft.thread:
                return document
        return None


def ingest(batch: Sequence[Incoming]) -> list[Outcome]:
    """Store a batch in one transaction, and return what became of each document, in order."""
    # Parsing needs no lock, so other writers go ahead meanwhile.
    by_position = {}
    for position, incoming in enumerate(batch):
        if len(incoming.body) <= MAX_BYTES:
            by_position[position] = _Arrival(incoming)
    with write_transaction() as ingest_settings:
        runs = _store(list(by_position.values()), ingest_settings)
    return [_outcome(by_position.get(position), runs) for position in range(len(batch))]


def _store(arrivals: list[_Arrival], ingest_settings: IngestSettings) -> dict[str, StoredRun]:
    """Give each arrival its stored document. Returns the runs of those documents, by id."""
    # Of identical documents in one batch the earliest is kept, so that a run's date doesn't depend on their order.
    earliest_first = sorted(arrivals, key=lambda arrival: (arrival.incoming.held, arrival.incoming.written_at))
    unseen = _take_repeats(earliest_first, ingest_settings)
    runs = store_new(_distinct_drafts(unseen), ingest_settings)
    _refresh_documents(arrivals, runs)
    for arrival in arrivals:
        if arrival.incoming.supersedes:
            _apply_fix(arrival.incoming.supersedes, arrival.document)
    other_run_ids = {successor(arrival.document).run_id for arrival in arrivals} - runs.keys()
    if other_run_ids:
        runs |= queries.stored_runs(other_run_ids)
    return runs


def _take_repeats(arrivals: list[_Arrival], ingest_settings: IngestSettings) -> list[_Arrival]:
    """Deal with the arrivals that are already stored. Returns the others."""
    stored_by_hash = defaultdict(list)
    for document in queries.documents_with_text({arrival.draft.content_hash for arrival in arrivals}):
        stored_by_hash[document.content_hash].append(document)
    unseen = []
    repeats_by_document = defaultdict(list)
    for arrival in arrivals:
        if stored := arrival.stored_as(stored_by_hash[arrival.draft.content_hash]):
            repeats_by_document[stored].append(arrival)
        else:
            unseen.append(arrival)
    for document, repeats in repeats_by_document.items():
        letting_in = take_repeat(document, [arrival.draft for arrival in repeats], ingest_settings)
        for arrival in repeats:
            arrival.document = document
            arrival.is_new = arrival.draft is letting_in
    return unseen


def _distinct_drafts(unseen: list[_Arrival]) -> list[Document]:
    """Return the first draft of each document, and make it the document of the arrivals that are the same."""
    drafts_by_digest: dict[str, Document] = {}
    for arrival in unseen:
        arrival.document = drafts_by_digest.setdefault(arrival.draft.digest, arrival.draft)
        arrival.is_new = arrival.document is arrival.draft
    return list(drafts_by_digest.values())


def _refresh_documents(arrivals: list[_Arrival], built_runs: dict[str, StoredRun]) -> None:
    """Load again each document that may have changed: any but a new one that is in a run just built."""
    stale = []
    for arrival in arrivals:
        if arrival.document is not arrival.draft or arrival.document.run_id not in built_runs:
            stale.append(arrival)
    if not stale:
        return
    fresh = queries.documents_with_text({arrival.document.content_hash for arrival in stale})
    fresh_by_id = {document.pk: document for document in fresh}
    for arrival in stale:
        arrival.document = fresh_by_id[arrival.document.pk]


def _apply_fix(unreadable_id: int, fix: Document) -> None:
    if fix.state == State.READ:
        supersede(unreadable_id, by=fix)
        clear_copies(Document.objects.filter(pk=unreadable_id).values_list("content_hash", flat=True))


def _outcome(arrival: _Arrival | None, runs: dict[str, StoredRun]) -> Outcome:
    """Return what became of an arrival. None stands for a document that was too large to read."""
    if arrival is None:
        return Outcome(IngestStatus.TOO_LARGE)
    sent = arrival.document.pk
    document = successor(arrival.document)
    if document.state == State.HELD:
        return Outcome(IngestStatus.HELD, document, sent=sent)
    if document.state not in (State.READ, State.DELETED):
        return Outcome(IngestStatus.UNREADABLE, document, sent=sent)
    run = runs.get(document.run_id)
    if document.state == State.DELETED or not (run or document.has_sums):
        return Outcome(IngestStatus.DELETED, document, sent=sent)
    if arrival.is_new and arrival.draft.state == State.READ:
        return Outcome(IngestStatus.NEW, document, run, sent)
    return Outcome(IngestStatus.SEEN, document, run, sent)
