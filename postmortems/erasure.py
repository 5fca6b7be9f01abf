"""Erase a deleted run's text, wherever it is kept. Whatever writes is called inside `write_transaction()`."""

import json
import re
from collections.abc import Collection, Iterable, Mapping

from django.db.models import Q, QuerySet

from .models import Decision, Document, IngestSettings, Part
from .parsing.record import Address, Record
from .placement import item_addresses
from .readings import try_reading

State = Document.State
_UNCOUNTED = (State.UNREADABLE, State.DISMISSED, State.HELD, State.REPLACED)
_ADDRESS_ENTRY = re.compile(r"""(?im)(?:^|[{,])[ \t*"'-]{0,20}(repo|pr|item|branch|run)[*"' ]{0,3}:([^\n,}]{1,500})""")
_TITLE = re.compile(r"(?m)^# .{1,500}")


def erase(documents: QuerySet[Document]) -> None:
    """Leave only markers of these documents, which keep the same text out. Uncounted copies of the text go too."""
    markers = list(documents.only("content_hash", "written_repo"))
    marker_ids = [marker.pk for marker in markers]
    _remove_text(Document.objects.filter(Q(pk__in=marker_ids) | Q(superseded_by__in=marker_ids)))
    Document.objects.filter(pk__in=marker_ids).update(state=State.DELETED)
    for marker in markers:
        erase_copies(marker)


def erase_copies(marker: Document) -> None:
    """Erase the uncounted copies of a deleted document, and of its unreadable first tries.

    The same text under another `?repo=` is another repository's document, and stays.
    """
    content_hashes = [marker.content_hash, *marker.supersedes.values_list("content_hash", flat=True)]
    copies = Document.objects.filter(
        content_hash__in=content_hashes, state__in=_UNCOUNTED, fallback_repo__in=("", marker.written_repo)
    )
    _erase_under(marker, list(copies.values_list("pk", flat=True)))


def erase_run(run_id: str, uncounted: Mapping[int, Address], ingest_settings: IngestSettings) -> None:
    """Erase a run's documents, and those that name it but don't count. `uncounted` is from `uncounted_addresses`."""
    documents = list(Document.objects.filter(run_id=run_id, state=State.READ).defer("body", "reading"))
    addresses = {document.stated_address for document in documents} | item_addresses(documents)
    keys = {ingest_settings.current_address(address).key for address in addresses}
    erase(Document.objects.filter(run_id=run_id))
    Decision.objects.filter(run_id=run_id, action__in=Decision.ON_MATCHES).delete()
    naming_it = [pk for pk, address in uncounted.items() if ingest_settings.current_address(address).key in keys]
    still_uncounted = Document.objects.filter(pk__in=naming_it, state__in=_UNCOUNTED)
    _erase_under(documents[0], list(still_uncounted.values_list("pk", flat=True)))
    erase_copies(documents[0])


def uncounted_addresses() -> dict[int, Address]:
    """Return the address that each unreadable, dismissed, held or replaced document names, by its id.

    It reads them all, so call it before taking the lock.
    """
    addresses = {}
    for document in Document.objects.filter(state__in=_UNCOUNTED).iterator(20):
        address = document.record.address if document.reading else _address_in_unreadable(document)
        if address:
            addresses[document.pk] = address
    return addresses


def _address_in_unreadable(document: Document) -> Address | None:
    """Return the run that a text names, by reading only the lines that can name one. None if it names several."""
    text = bytes(document.body).decode("utf-8-sig", errors="replace")
    entries = _ADDRESS_ENTRY.findall(text)
    title = _TITLE.search(text)
    heading = title[0] if title else ""
    by_last_entries = _address_in(entries, heading, document)
    by_first_entries = _address_in(reversed(entries), heading, document)
    if by_first_entries and by_last_entries and by_first_entries.key == by_last_entries.key:
        return by_first_entries
    return None


def _address_in(entries: Iterable[tuple[str, str]], heading: str, document: Document) -> Address | None:
    """Return the address of a postmortem that has only these entries. Where a key repeats, the last counts."""
    values = {key.lower(): value.strip("*\"' \t\r") for key, value in entries}
    lines = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in values.items()]
    text = "\n".join(["---", "type: postmortem", *lines, "---", heading])
    reading = try_reading(text.encode(), document.fallback_repo, document.thread)
    return reading.address if isinstance(reading, Record) else None


def _erase_under(marker: Document, document_ids: Collection[int]) -> None:
    """Erase these documents. They stay out for as long as the marker does, since it supersedes them."""
    if document_ids:
        documents = Document.objects.filter(Q(pk__in=document_ids) | Q(superseded_by__in=document_ids))
        _remove_text(documents)
        documents.update(state=State.SUPERSEDED, superseded_by=marker)


def _remove_text(documents: QuerySet[Document]) -> None:
    Part.objects.filter(document__in=documents).update(body=b"")
    # A cause can quote the text.
    documents.update(body=b"", reading="", cause="")
