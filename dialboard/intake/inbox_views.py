"""The inbox, a document's page, and what a lead does with a document that waits."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from dialboard.display import words
from dialboard.web import downloads
from dialboard.web.access import for_readers, posted_from
from dialboard.web.paging import page_of
from postmortems import postings
from postmortems.inbox import dismiss as dismiss_document
from postmortems.models import Document, Posting
from postmortems.parsing.document import decode
from postmortems.transactions import write_transaction

from .feeds import list_author_of
from .models import Feed

State = Document.State
MOST_LINES = 10_000
_NOT_WAITING = "Nothing was changed: this document is no longer waiting."


def shown_text(document: Document) -> str:
    """Return a document's text for a page. Bytes that aren't UTF-8 appear as �, so that the lead can mend them."""
    text = decode(bytes(document.body), errors="replace")
    return text.replace("\0", "\ufffd").replace("\r\n", "\n").replace("\r", "\n")


@for_readers
def inbox(request: HttpRequest) -> HttpResponse:
    dismissed = "dismissed" in request.GET
    states = [State.DISMISSED] if dismissed else [State.UNREADABLE, State.HELD]
    documents = Document.objects.filter(state__in=states).defer("body").prefetch_related("postings")
    page = page_of(request, documents.order_by("-written_at", "-pk"))
    context = {"page": page, "dismissed": dismissed, "advice": _advice_on_held(list(page))}
    return render(request, "intake/inbox.html", context)


def _advice_on_held(documents: list[Document]) -> list[str]:
    kinds = {document.source for document in documents if document.state == State.HELD}
    advice = {feed.definition.advice_on_held for feed in Feed.objects.filter(kind__in=kinds).only("kind")}
    return sorted(advice - {""})


def _kept_document(pk: int) -> Document:
    kept = Document.objects.exclude(state=State.DELETED).exclude(superseded_by__state=State.DELETED)
    document = kept.filter(pk=pk).first()
    if not document:
        raise Http404("There is no such document, or it was deleted with its run.")
    return document


@for_readers
def document_page(request: HttpRequest, pk: int) -> HttpResponse:
    document = _kept_document(pk)
    lines = shown_text(document).rstrip("\n").split("\n")
    context = {"document": document, "lines": lines[:MOST_LINES], "more": len(lines) > MOST_LINES}
    return render(request, "intake/document.html", context)


@for_readers
def download(request: HttpRequest, pk: int) -> HttpResponse:
    return downloads.download(bytes(_kept_document(pk).body), f"document-{pk}.txt", "application/octet-stream")


@posted_from("inbox")
def dismiss(request: HttpRequest, pk: int) -> HttpResponse:
    with write_transaction():
        document = get_object_or_404(Document, pk=pk)
        dismiss_document(document)
    if document.state in (State.UNREADABLE, State.HELD, State.DISMISSED):
        messages.success(request, "Dismissed.")
    else:
        messages.error(request, _NOT_WAITING)
    return redirect("inbox")


@posted_from("inbox")
def accept(request: HttpRequest, pk: int) -> HttpResponse:
    """Count a held document. With `author`, all else that its author has written or will write there counts too."""
    with write_transaction():
        document = get_object_or_404(Document, pk=pk)
        if document.state != State.HELD:
            messages.error(request, _NOT_WAITING)
            return redirect("inbox")
        copies = Posting.objects.filter(document=document)
        accepted = 0
        if author := request.POST.get("author"):
            accepted += list_author_of(copies, author)
        accepted += postings.accept(copies)
    messages.success(request, f"Accepted {words.count(accepted, 'document')}.")
    return redirect("inbox")
