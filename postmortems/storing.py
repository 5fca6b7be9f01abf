"""Store documents that ingest has read, and build their runs. Callers are inside `write_transaction()`."""

from collections.abc import Sequence

from . import queries
from .assembly import assemble
from .erasure import erase
from .inbox import clear_copies
from .links import remember_run
from .models import Document, IngestSettings, StoredRun
from .placement import place
from .readings import read_again, set_reading
from .review_places import index_reviews, is_contradicted
from .signals import Cause
from .spending_sums import has_later_versions, take_sums

State = Document.State


def store_new(drafts: Sequence[Document], ingest_settings: IngestSettings) -> dict[str, StoredRun]:
    """Store documents that have never come before. Returns the runs that this changed, by id."""
    for draft in _readable(drafts):
        draft.point_at(draft.record.address, ingest_settings)
        draft.first_run_id = draft.run_id
    queries.insert_documents(drafts)
    return _build_runs(drafts, ingest_settings)


def admit(documents: Sequence[Document], ingest_settings: IngestSettings) -> None:
    """Read stored documents that were kept out of the merge, and let them in."""
    for document in documents:
        earlier_id = document.run_id
        set_reading(document, read_again(document))
        if document.state == State.READ and not document.has_sums:
            document.point_at(document.record.address, ingest_settings)
            document.first_run_id = document.first_run_id or document.run_id
        document.save()
        remember_run(document, earlier_id)
    _build_runs(documents, ingest_settings)


def take_repeat(document: Document, drafts: Sequence[Document], ingest_settings: IngestSettings) -> Document | None:
    """Update a stored document whose text has come again, as these drafts, the earliest first.

    Returns the draft that let it in, if it had been kept out.
    """
    trusted_drafts = [draft for draft in drafts if draft.state != State.HELD]
    if not trusted_drafts:
        # A stranger's copy dates nothing and lets nothing in, but the lead can accept it again.
        if document.state == State.REPLACED:
            Document.objects.filter(pk=document.pk).update(state=State.HELD)
        return None
    if not document.delivered and any(draft.delivered for draft in trusted_drafts):
        document.delivered = True
        document.save(update_fields=["delivered"])
    if _is_let_in(document, trusted_drafts[0]):
        _let_in(document, trusted_drafts, ingest_settings)
        return trusted_drafts[0]
    _backdate(document, trusted_drafts, ingest_settings)
    _restate(document, trusted_drafts[-1], ingest_settings)
    return None


def _restate(document: Document, draft: Document, ingest_settings: IngestSettings) -> None:
    """Make a collected document the latest word again, if another has overruled it since.

    A lead who changes what counts as a review, and then changes it back, collects the very same bytes.
    """
    if document.state != State.READ or draft.written_at <= document.written_at:
        return
    if has_later_versions(document) or is_contradicted(document):
        document.written_at = draft.written_at
        document.save(update_fields=["written_at"])
        _build_runs([document], ingest_settings)


def _is_let_in(document: Document, draft: Document) -> bool:
    if document.state in (State.DISMISSED, State.UNREADABLE):
        return draft.state == State.READ
    return document.state in (State.HELD, State.REPLACED)


def _let_in(document: Document, drafts: Sequence[Document], ingest_settings: IngestSettings) -> None:
    _take_origin(document, drafts[0])
    if swept := _first_swept(drafts):
        document.thread_pr = swept.thread_pr
        document.thread_item = swept.thread_item
    admit([document], ingest_settings)


def _backdate(document: Document, drafts: Sequence[Document], ingest_settings: IngestSettings) -> None:
    """Date a comment by its creation, whichever copy of it was swept first."""
    swept = _first_swept(drafts)
    if swept and swept.written_at < document.written_at:
        _take_origin(document, swept)
        document.save(update_fields=["written_at", "source", "origin"])
        if document.run_id:
            assemble({document.run_id}, ingest_settings, Cause.DOCUMENTS)


def _first_swept(drafts: Sequence[Document]) -> Document | None:
    return next((draft for draft in drafts if not draft.delivered), None)


def _take_origin(document: Document, draft: Document) -> None:
    document.written_at = draft.written_at
    document.source = draft.source
    document.origin = draft.origin


def _build_runs(documents: Sequence[Document], ingest_settings: IngestSettings) -> dict[str, StoredRun]:
    """Build the runs of documents that were just stored, and settle their copies in the inbox."""
    readable = _readable(documents)
    take_sums(documents, ingest_settings)
    index_reviews(readable)
    affected_runs = place(readable)
    affected_runs |= {document.run_id for document in readable}
    runs = assemble(affected_runs, ingest_settings, Cause.DOCUMENTS)
    may_have_copies = {document.content_hash for document in documents if _may_have_copies(document)}
    if may_have_copies:
        clear_copies(may_have_copies)
    # A readable document is in no run only if it joined another, or if its run is deleted.
    unbuilt = [document.pk for document in readable if document.run_id not in runs]
    if unbuilt:
        erase(Document.objects.filter(pk__in=unbuilt).exclude(run_id__in=runs))
    return runs


def _may_have_copies(document: Document) -> bool:
    """Return whether the same text can be another document too, as it can unless it names its own repository."""
    return bool(document.fallback_repo) or document.state == State.UNREADABLE


def _readable(documents: Sequence[Document]) -> list[Document]:
    """Return the documents that belong in a run."""
    return [document for document in documents if document.state == State.READ and not document.has_sums]
