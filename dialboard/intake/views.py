from contextlib import suppress

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from dialboard.accounts.api import PAGE_SIZE
from dialboard.accounts.models import CostSettings
from dialboard.display import words
from dialboard.display.run import sections
from dialboard.web import downloads
from dialboard.web.access import for_leads, for_readers, posted_from
from postmortems import postings
from postmortems.assembly import alone
from postmortems.inbox import dismiss as dismiss_document
from postmortems.ingest import Incoming, IngestStatus, ingest, try_reading
from postmortems.models import Document, Posting, Source
from postmortems.parsing import UnreadableError
from postmortems.parsing.document import decode

from .feeds import change_feed
from .forms import PasteForm
from .models import Feed

State = Document.State
MOST_LINES = 10_000


def _text(document: Document) -> str:
    """For showing. Bytes that aren't UTF-8 appear as �, where the lead can see and mend them."""
    body = bytes(document.body)
    text = body.decode(errors="replace")
    with suppress(UnreadableError):
        text = decode(body)
    return text.replace("\0", "\ufffd").replace("\r\n", "\n").replace("\r", "\n")


@for_readers
def inbox(request: HttpRequest) -> HttpResponse:
    dismissed = "dismissed" in request.GET
    documents = Document.objects.filter(state__in=[State.DISMISSED] if dismissed else [State.UNREADABLE, State.HELD])
    page = Paginator(
        documents.defer("body").prefetch_related("postings").order_by("-written_at", "-pk"), PAGE_SIZE
    ).get_page(request.GET.get("page"))
    return render(request, "intake/inbox.html", {"page": page, "dismissed": dismissed})


def _kept(pk: int) -> Document:
    kept = Document.objects.exclude(state=State.DELETED).exclude(superseded_by__state=State.DELETED)
    if not (document := kept.filter(pk=pk).first()):
        raise Http404("There is no such document, or it was deleted with its run.")
    return document


@for_readers
def document_page(request: HttpRequest, pk: int) -> HttpResponse:
    document = _kept(pk)
    lines = _text(document).rstrip("\n").split("\n")
    return render(
        request,
        "intake/document.html",
        {"document": document, "lines": lines[:MOST_LINES], "more": len(lines) > MOST_LINES},
    )


@for_readers
def download(request: HttpRequest, pk: int) -> HttpResponse:
    return downloads.download(bytes(_kept(pk).body), f"document-{pk}.txt", "application/octet-stream")


@posted_from("inbox")
def dismiss(request: HttpRequest, pk: int) -> HttpResponse:
    dismiss_document(get_object_or_404(Document, pk=pk))
    messages.success(request, "Dismissed.")
    return redirect("inbox")


@posted_from("inbox")
def accept(request: HttpRequest, pk: int) -> HttpResponse:
    """With `author`, whatever else its author has written or will write in that source counts too."""
    found = Posting.objects.filter(document=get_object_or_404(Document, pk=pk))
    accepted = 0
    if author := request.POST.get("author"):
        names = set(found.filter(author=author).values_list("feed", flat=True))
        for feed in Feed.objects.all():
            if str(feed) in names:
                accepted += change_feed(feed, logins=sorted({*feed.logins, author}))
    accepted += postings.accept(found)
    messages.success(request, f"Accepted {words.count(accepted, 'document')}.")
    return redirect("inbox")


@for_leads
def paste(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """With `pk`, the text is a fix: a new document that supersedes the unreadable one and keeps its date."""
    waiting = Document.objects.filter(state__in=(State.UNREADABLE, State.DISMISSED))
    original = None if pk is None else get_object_or_404(waiting, pk=pk)
    initial = {"text": _text(original), "repo": original.fallback_repo} if original else {}
    form = PasteForm(request.POST if request.method == "POST" else None, initial=initial)
    context: dict[str, object] = {"form": form, "original": original, "fault_line": original and original.line}
    if not form.is_valid():
        return render(request, "intake/paste.html", context)
    body, repo = form.cleaned_data["text"], form.cleaned_data["repo"]
    thread = original.thread if original else None
    reading = try_reading(body, repo, thread)
    context["fault_line"] = None
    if isinstance(reading, UnreadableError):
        form.add_error("text", f"Unreadable: {reading}.")
        context["fault_line"] = reading.line
    elif "save" in request.POST:
        source, written_at = (Source.FIX, original.written_at) if original else (Source.PASTE, timezone.now())
        [outcome] = ingest([Incoming(body, source, request.user.get_username(), repo, written_at, pk, thread)])
        if outcome.run:
            messages.success(
                request, "Stored." if outcome.status is IngestStatus.NEW else "This document was already stored."
            )
            return redirect(outcome.run)
        form.add_error("text", f"Not stored: {outcome.problem}.")
    else:
        run = alone(reading)
        context |= {"run": run, "sections": sections(run, CostSettings.current().attribution)}
    return render(request, "intake/paste.html", context)
