"""Read every document again and rebuild the runs, a step at a time.

The place reached is stored with each step, so a rebuild that is cut off goes on where it stopped,
and posts get their turn in between.
"""

from collections.abc import Iterable, Mapping, Sequence

from django.db.models import F

from .assembly import assemble, deleted_among, live_documents
from .erasure import erase, erase_copies
from .inbox import clear_copies
from .links import hand_over
from .models import Decision, Document, IngestSettings
from .parsing.record import Record
from .placement import Placement
from .readings import READING_COLUMNS, Reading, read_again, set_reading
from .restating import Restatement, follow_restatements
from .review_places import index_reviews
from .signals import Cause
from .spending_sums import take_sums
from .transactions import write_transaction

STEP = 200
State = Document.State
_READ_AGAIN = (State.READ, State.UNREADABLE)


@write_transaction()
def request_rebuild() -> None:
    """Make a rebuild due, from the first document."""
    IngestSettings.objects.update(rebuild_after=0, rebuilds=F("rebuilds") + 1)


def finish_rebuild() -> None:
    while rebuild_step():
        pass


def rebuild_step() -> bool:
    """Do the next step of a rebuild, if one is due. Returns whether there is more to do."""
    before = IngestSettings.current()
    if before.rebuild_after is None:
        return False
    following = Document.objects.filter(pk__gt=before.rebuild_after).order_by("pk")
    step_ids = list(following.values_list("pk", flat=True)[:STEP])
    # Parsing needs no lock, so other writers go ahead meanwhile.
    readings = _read_with_neighbours(step_ids)
    with write_transaction() as ingest_settings:
        is_overtaken = _progress(ingest_settings) != _progress(before)
        if not is_overtaken:
            _rebuild([*step_ids, *readings], readings, ingest_settings)
            ingest_settings.rebuild_after = step_ids[-1] if len(step_ids) == STEP else None
            ingest_settings.save(update_fields=["rebuild_after"])
    return ingest_settings.is_rebuilding


def _progress(ingest_settings: IngestSettings) -> tuple[int, int | None]:
    return ingest_settings.rebuilds, ingest_settings.rebuild_after


def _read_with_neighbours(document_ids: Sequence[int]) -> dict[int, Reading]:
    """Return new readings of these documents, by id.

    Where one has a new address, the rest of its run is read too, so that the run moves or parts in one step.
    """
    readings = {}
    changing_runs = set()
    for document in Document.objects.filter(pk__in=document_ids, state__in=_READ_AGAIN).defer("reading").iterator(20):
        readings[document.pk] = read_again(document)
        if document.state == State.READ and not _keeps_its_address(document, readings[document.pk]):
            changing_runs.add(document.run_id)
    neighbours = Document.objects.filter(run_id__in=changing_runs, state=State.READ).exclude(pk__in=document_ids)
    for document in neighbours.defer("reading").iterator(20):
        readings[document.pk] = read_again(document)
    return readings


def _keeps_its_address(document: Document, reading: Reading) -> bool:
    return document.has_sums or (isinstance(reading, Record) and reading.address == document.stated_address)


def _rebuild(document_ids: Sequence[int], readings: Mapping[int, Reading], ingest_settings: IngestSettings) -> None:
    documents = list(Document.objects.filter(pk__in=document_ids).defer("body").order_by("pk"))
    earlier_states = {document.pk: document.state for document in documents}
    placement = Placement(ingest_settings)
    _point_decisions(documents, placement, is_first_step=not ingest_settings.rebuild_after)
    restatements = _take_readings(documents, readings, placement)
    follow_restatements(restatements, placement, ingest_settings)
    take_sums(documents, ingest_settings)
    index_reviews(document for document in documents if document.state == State.READ)
    affected_runs = placement.finish()
    _settle_inbox(documents, earlier_states)
    assemble(affected_runs, ingest_settings, Cause.REBUILD)


def _point_decisions(documents: Iterable[Document], placement: Placement, is_first_step: bool) -> None:
    """Let decisions follow their repository's alias.

    All move in the first step. One that is made after it, on a run that has yet to move, goes with its documents.
    """
    decisions = Decision.objects.all()
    if not is_first_step:
        decisions = decisions.filter(run_id__in={document.run_id for document in documents})
    for decision in decisions:
        placement.point(decision, decision.stated_address)


def _take_readings(
    documents: Iterable[Document], readings: Mapping[int, Reading], placement: Placement
) -> list[Restatement]:
    """Save each document with its new reading and address. Returns those that were in a run and state another."""
    restatements = []
    for document in documents:
        was_counted = document.state == State.READ
        if document.pk in readings and document.state in _READ_AGAIN:
            _save_reading(document, readings[document.pk])
        if document.has_sums:
            continue
        stated = document.record.address if document.state == State.READ else document.stated_address
        if was_counted and stated != document.stated_address:
            restatements.append(Restatement(document, document.stated_address, document.run_id))
        if document.state == State.READ or document.run_id:
            placement.point(document, stated)
            placement.include(document)
    return restatements


def _save_reading(document: Document, reading: Reading) -> None:
    earlier = [getattr(document, column) for column in READING_COLUMNS]
    set_reading(document, reading)
    if earlier != [getattr(document, column) for column in READING_COLUMNS]:
        document.save(update_fields=READING_COLUMNS)


def _settle_inbox(documents: Iterable[Document], earlier_states: Mapping[int, str]) -> None:
    """Deal with the documents that the new readings put in the inbox or took out of it, and with their copies."""
    newly_read_ids = []
    for document in documents:
        match earlier_states[document.pk], document.state:
            case State.READ, State.UNREADABLE:
                hand_over(document)
            case State.UNREADABLE, State.READ:
                newly_read_ids.append(document.pk)
            case _, State.DELETED:
                erase_copies(document)
    clear_copies({document.content_hash for document in documents})
    if newly_read_ids:
        newly_read = live_documents().filter(pk__in=newly_read_ids)
        deleted_runs = deleted_among(set(newly_read.values_list("run_id", flat=True)))
        erase(newly_read.filter(run_id__in=deleted_runs))
