"""How a document leaves the inbox: another takes its place, or the lead dismisses it."""

from collections import defaultdict
from collections.abc import Iterable

from .erasure import erase
from .models import Document
from .transactions import write_transaction

State = Document.State


def clear_copies(content_hashes: Iterable[str]) -> None:
    """Take a text out of the inbox once a copy, sent with or without `?repo=`, has been read or fixed."""
    documents = Document.objects.defer("body", "reading").order_by("pk")
    waiting = list(documents.filter(content_hash__in=content_hashes, state=State.UNREADABLE))
    settled_by_hash = defaultdict(list)
    for copy in documents.filter(content_hash__in={document.content_hash for document in waiting}):
        settled = successor(copy)
        if settled.state in (State.READ, State.DELETED):
            settled_by_hash[copy.content_hash].append(settled)
    for document in waiting:
        for settled in settled_by_hash[document.content_hash]:
            if document.fallback_repo in ("", settled.written_repo):
                supersede(document.pk, by=settled)
                break


def supersede(waiting_id: int, by: Document) -> None:
    """Let a document take the place of an unreadable one. If it is a deleted run's, the other's text goes too."""
    waiting = Document.objects.filter(pk=waiting_id, state__in=(State.UNREADABLE, State.DISMISSED))
    waiting.update(state=State.SUPERSEDED, superseded_by=by)
    if by.state == State.DELETED:
        erase(Document.objects.filter(pk=by.pk))


def successor(document: Document) -> Document:
    """Return the document that took this one's place, or else itself."""
    return document.superseded_by or document


@write_transaction()
def dismiss(document: Document) -> None:
    """Take a document out of the inbox, with any copy that differs only in having a `?repo=` or in having none."""
    copies = Document.objects.filter(content_hash=document.content_hash, state=State.UNREADABLE)
    if document.fallback_repo:
        copies = copies.filter(fallback_repo__in=("", document.fallback_repo))
    copies.update(state=State.DISMISSED)
    Document.objects.filter(pk=document.pk, state=State.HELD).update(state=State.DISMISSED)
