"""How a document leaves the inbox: another takes its place, or the lead dismisses it."""

from collections import defaultdict
from collections.abc import Iterable

from .assembly import erase
from .models import Document
from .transactions import write_transaction

State = Document.State


def clear_copies(content_hashes: Iterable[str]) -> None:
    """Take a text out of the inbox once a copy, sent with or without `?repo=`, has been read or fixed."""
    documents = Document.objects.defer("body", "reading").order_by("pk")
    waiting = list(documents.filter(content_hash__in=content_hashes, state=State.UNREADABLE))
    settled = defaultdict(list)
    for copy in documents.filter(content_hash__in={document.content_hash for document in waiting}):
        if (found := successor(copy)).state in (State.READ, State.DELETED):
            settled[copy.content_hash].append(found)
    for document in waiting:
        fitting = (d for d in settled[document.content_hash] if document.fallback_repo in ("", d.written_repo))
        if read := next(fitting, None):
            supersede(read, pk=document.pk)


def supersede(document: Document, pk: int) -> None:
    waiting = Document.objects.filter(pk=pk, state__in=(State.UNREADABLE, State.DISMISSED))
    waiting.update(state=State.SUPERSEDED, superseded_by=document)
    if document.state == State.DELETED:
        erase(Document.objects.filter(pk=document.pk))


def successor(document: Document) -> Document:
    return document.superseded_by if document.superseded_by_id and document.superseded_by else document


@write_transaction()
def dismiss(document: Document) -> None:
    """With the copy that differs only in having no `?repo=`, or in having one."""
    copies = Document.objects.filter(content_hash=document.content_hash, state=State.UNREADABLE)
    if document.fallback_repo:
        copies = copies.filter(fallback_repo__in=("", document.fallback_repo))
    copies.update(state=State.DISMISSED)
    Document.objects.filter(pk=document.pk, state=State.HELD).update(state=State.DISMISSED)
