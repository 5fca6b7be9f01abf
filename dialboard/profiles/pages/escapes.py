"""Escapes, beside the settings that their runs had."""

from collections.abc import Iterable
from datetime import tzinfo
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from dialboard.display import dial_words, words
from dialboard.display.blocks import Link, Section, TextCell, TextTable, absent, cell
from dialboard.profiles.escapes import (
    EscapeForm,
    edit_escape,
    escapes,
    printable_title,
    record_escape,
    remove_escape,
    with_settings,
)
from dialboard.profiles.models import Escape
from dialboard.profiles.proposed_escapes import proposed_escapes
from dialboard.rules.dials import Dial, Settings
from dialboard.tallies.scope import Scope
from dialboard.web.access import for_readers, is_lead, posted_from
from dialboard.web.action_forms import LeadForm, page_with_forms, show_refusal
from dialboard.web.paging import PAGE_SIZE, page_of
from postmortems.models import Document, IngestSettings, StoredRun

from .proposed_escapes import AcceptProposalForm, DismissProposalForm

PROPOSALS_SHOWN = 20


class EditEscapeForm(LeadForm):
    key = "edit"

    def __init__(self, request: HttpRequest, escape: Escape, stored: StoredRun) -> None:
        super().__init__(request)
        self.escape = escape
        self.then = stored.get_absolute_url()
        self.fields: dict[str, forms.Field] = EscapeForm().fields

    def current_values(self) -> dict[str, Any]:
        stored = Escape.objects.filter(pk=self.escape.pk).values("title", "severity", "link").first()
        return dict(stored or {})

    def clean_title(self) -> str:
        return printable_title(self.cleaned_data["title"])

    def act(self) -> str:
        edit_escape(self.escape, **self.cleaned_data)
        return "The escape is saved."


class RemoveEscapeForm(LeadForm):
    key = "remove"

    def __init__(self, request: HttpRequest, escape: Escape, stored: StoredRun) -> None:
        super().__init__(request)
        self.escape = escape
        self.then = stored.get_absolute_url()

    def act(self) -> str:
        remove_escape(self.escape)
        return f"The escape “{self.escape.title}” is removed."


def escape_table(
    listed: Iterable[Escape], editable: bool, only: Dial | None = None, name_runs: bool = True
) -> TextTable:
    """Return a row for each escape, with its run's settings, or with `only` one dial's."""
    time_zone = IngestSettings.current().zone
    rows = []
    for escape, stored, settings in with_settings(list(listed)):
        row = [_defect(escape, time_zone)]
        if name_runs:
            row.append(cell(Link(stored.key, stored.get_absolute_url())))
        row.append(_had(settings, only))
        if editable:
            row.append(cell(Link("Edit or remove", reverse("escape", args=[escape.pk]))))
        rows.append(row)

    columns = ["Defect", "Run", "The run had"] if name_runs else ["Defect", "The run had"]
    if editable:
        columns.append("")
    return TextTable(columns, rows)


def _defect(escape: Escape, time_zone: tzinfo) -> TextCell:
    title = Link(escape.title, escape.link) if escape.link else escape.title
    details = [escape.severity, escape.by, words.day(escape.at.astimezone(time_zone).date())]
    return cell(title, note=[" · ".join(filter(None, details))])


def _had(settings: Settings, only: Dial | None) -> TextCell:
    if only is None and settings:
        return cell(dial_words.settings(settings))
    if only and only.name in settings:
        return cell(only.word(settings[only.name]))
    return absent("unknown")


def escapes_by_setting(scope: Scope, dial: Dial, editable: bool) -> Section:
    latest = escapes().filter(document__run_id__in=scope.runs().values("pk"))[:PAGE_SIZE]
    return Section(
        "escapes",
        "Escapes",
        ["Defects found after the merge, in this row's runs. They are shown, not scored."],
        [escape_table(latest, editable, only=dial)],
        empty="None has been recorded in this row.",
    )


@for_readers
def escapes_page(request: HttpRequest) -> HttpResponse:
    page = page_of(request, escapes())
    section = Section(
        "escapes",
        words.count(page.paginator.count, "escape"),
        tables=[escape_table(page, editable=is_lead(request))],
        empty="A lead records one on its run's page, and a job by POST /api/v1/escapes/.",
    )
    proposals = proposed_escapes()
    return page_with_forms(
        request,
        "profiles/escapes.html",
        {"page": page, "section": section, "proposals": proposals[:PROPOSALS_SHOWN], "proposed": len(proposals)},
        AcceptProposalForm(request),
        DismissProposalForm(request),
    )


@for_readers
def escape_page(request: HttpRequest, pk: int) -> HttpResponse:
    escape = escapes().filter(pk=pk).first()
    if escape is None:
        raise Http404("There is no such escape. It may have been removed.")
    stored = get_object_or_404(StoredRun, pk=escape.document.run_id)
    section = Section("escapes", "As it is recorded", tables=[escape_table([escape], editable=False)])
    return page_with_forms(
        request,
        "profiles/edit_escape.html",
        {"section": section, "stored": stored},
        EditEscapeForm(request, escape, stored),
        RemoveEscapeForm(request, escape, stored),
    )


@posted_from("run", "pk")
def record(request: HttpRequest, pk: str) -> HttpResponse:
    stored = get_object_or_404(StoredRun, pk=pk)
    form = EscapeForm(request.POST)
    if not form.is_valid():
        show_refusal(request, form)
        return render(request, "profiles/escape.html", {"stored": stored, "escape_form": form})
    try:
        _, is_new = record_escape(pk, form, request.user.get_username())
    except Document.DoesNotExist:
        raise Http404("There is no such run.") from None
    messages.success(request, "The escape is recorded." if is_new else "That escape was already recorded.")
    return redirect(stored)
