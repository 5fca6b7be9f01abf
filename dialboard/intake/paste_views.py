"""Paste a document, or fix one that could not be read."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from dialboard.accounts.models import CostSettings
from dialboard.display.run import sections
from dialboard.tallies.bills import prices_on
from dialboard.tallies.scope import today
from dialboard.web.access import for_leads
from dialboard.web.action_forms import show_refusal
from dialboard.web.fields import RepositoryField
from postmortems.assembly import alone
from postmortems.ingest import Incoming, IngestStatus, Outcome, ingest
from postmortems.models import Document, Source
from postmortems.parsing import UnreadableError
from postmortems.parsing.errors import MAX_BYTES, TooLargeError
from postmortems.parsing.record import Record
from postmortems.readings import try_reading
from postmortems.transactions import write_transaction

from .inbox_views import shown_text

_FIXABLE = (Document.State.UNREADABLE, Document.State.DISMISSED)


class PasteForm(forms.Form):
    """A document's text. With an `original` it is a fix: a new document that takes that one's place and date."""

    text = forms.CharField(
        label="Document",
        strip=False,
        widget=forms.Textarea({"rows": 16, "spellcheck": "false", "class": "code"}),
        help_text="A postmortem or wrap-up in Markdown, or a bare dial block in YAML or JSON.",
    )
    repo = RepositoryField(label="Repository", required=False, help_text="owner/name, if the document names none.")
    record: Record

    def __init__(self, request: HttpRequest, original: Document | None) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.by = request.user.get_username()
        self.original = original
        self.thread = original.thread if original else None
        self.fault_line = None
        if original and not self.is_bound:
            self.initial = {"text": shown_text(original), "repo": original.fallback_repo}
            self.fault_line = original.line

    def clean_text(self) -> bytes:
        # A browser sends every line break as CRLF. With that undone, a paste is the same document as its file.
        body: bytes = self.cleaned_data["text"].replace("\r\n", "\n").encode()
        if len(body) > MAX_BYTES:
            raise forms.ValidationError(f"Not stored: {TooLargeError()}.")
        return body

    def clean(self) -> None:
        if self.errors:
            return
        reading = try_reading(self.cleaned_data["text"], self.cleaned_data["repo"], self.thread)
        if isinstance(reading, UnreadableError):
            self.add_error("text", f"Unreadable: {reading}.")
            self.fault_line = reading.line
        else:
            self.record = reading

    def store(self) -> Outcome | None:
        """Store the document, and return what became of it. If it is refused, the form has the error."""
        with write_transaction():
            if self.original and not Document.objects.filter(pk=self.original.pk, state__in=_FIXABLE).exists():
                self.add_error(None, "The document was fixed or removed after you opened this page.")
                return None
            [outcome] = ingest([self._incoming()])
        if not outcome.counted:
            self.add_error("text", f"Not stored: {outcome.problem}.")
            return None
        return outcome

    def _incoming(self) -> Incoming:
        body = self.cleaned_data["text"]
        repo = self.cleaned_data["repo"]
        if not self.original:
            return Incoming(body, Source.PASTE, self.by, repo, timezone.now())
        return Incoming(
            body, Source.FIX, self.by, repo, self.original.written_at, supersedes=self.original.pk, thread=self.thread
        )


@for_leads
def paste(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    original = _original(request, pk)
    form = PasteForm(request, original)
    context: dict[str, Any] = {"form": form, "original": original}
    if form.is_valid() and "save" not in request.POST:
        context |= _preview(form.record)
    elif form.is_valid() and (outcome := form.store()):
        is_new = outcome.status is IngestStatus.NEW
        messages.success(request, "Stored." if is_new else "This document was already stored.")
        return redirect(outcome.run) if outcome.run else redirect("document", outcome.sent)
    if form.errors:
        show_refusal(request, form)
    return render(request, "intake/paste.html", context)


def _preview(record: Record) -> dict[str, Any]:
    if not record.makes_a_run:
        return {"spending": record}
    run = alone(record)
    return {"run": run, "sections": sections(run, CostSettings.current().attribution, prices_on(today()))}


def _original(request: HttpRequest, pk: int | None) -> Document | None:
    """Return the document to fix. One that no longer waits is refused by the form, so that no typing is lost."""
    if pk is None:
        return None
    original = get_object_or_404(Document, pk=pk)
    if original.state not in _FIXABLE and request.method != "POST":
        raise Http404("This document is not waiting for a fix.")
    return original
