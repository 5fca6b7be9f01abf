"""Escapes, beside the settings that their runs had."""

from collections.abc import Callable, Iterable, Mapping

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from dialboard.accounts.api import PAGE_SIZE
from dialboard.display import compliance, words
from dialboard.display.blocks import Link, Section, TextTable, absent, cell
from dialboard.profiles.escapes import EscapeForm, escapes, record_escape, with_runs
from dialboard.profiles.judging import PlansAndTables, settings_had
from dialboard.profiles.models import Escape
from dialboard.rules.dials import Dial, Value
from dialboard.tallies.scope import Scope
from dialboard.web.access import for_readers, posted_from
from postmortems.models import Document, StoredRun


def listed(
    found: Iterable[Escape], had: Callable[[Mapping[str, Value]], str] = compliance.settings, name_runs: bool = True
) -> list[TextTable]:
    pairs = with_runs(list(found))
    plans_and_tables = PlansAndTables([stored for _, stored in pairs])
    zone = plans_and_tables.ingest_settings.zone
    rows = [
        [
            cell(
                Link(escape.title, escape.link) if escape.link else escape.title,
                note=[
                    " · ".join(filter(None, [escape.severity, escape.by, words.day(escape.at.astimezone(zone).date())]))
                ],
            ),
            *[cell(Link(stored.key, stored.get_absolute_url()))] * name_runs,
            cell(said) if (said := had(settings_had(plans_and_tables.case(stored)))) else absent("unknown"),
        ]
        for escape, stored in pairs
    ]
    return [TextTable(["Defect", *["Run"] * name_runs, "The run had"], rows)]


def by_setting(scope: Scope, each: Dial) -> Section:
    latest = escapes().filter(document__run_id__in=scope.runs().values("pk"))[:PAGE_SIZE]
    return Section(
        "escapes",
        "Escapes",
        ["Defects found after the merge, in this row's runs. They are shown, not scored."],
        listed(latest, lambda had: words.setting(had[each.name]) if each.name in had else ""),
        empty="None has been recorded in this row.",
    )


@for_readers
def escapes_page(request: HttpRequest) -> HttpResponse:
    page = Paginator(escapes(), PAGE_SIZE).get_page(request.GET.get("page"))
    section = Section(
        "escapes",
        words.count(page.paginator.count, "escape"),
        tables=listed(page),
        empty="A lead records one on its run's page, and a job by POST /api/v1/escapes/.",
    )
    return render(request, "profiles/escapes.html", {"page": page, "section": section})


@posted_from("run", "pk")
def record(request: HttpRequest, pk: str) -> HttpResponse:
    stored, form = get_object_or_404(StoredRun, pk=pk), EscapeForm(request.POST)
    if not form.is_valid():
        return render(request, "profiles/escape.html", {"stored": stored, "escape_form": form})
    try:
        _, is_new = record_escape(pk, form, request.user.get_username())
    except Document.DoesNotExist:
        raise Http404("There is no such run.") from None
    messages.success(request, "The escape is recorded." if is_new else "That escape was already recorded.")
    return redirect(stored)
