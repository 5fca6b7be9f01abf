"""Every study, qualification and shadow lane, and the lead's uploads."""

from itertools import groupby
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from dialboard.accounts.api import PAGE_SIZE
from dialboard.rules.table import RefusedError
from dialboard.studies import storing
from dialboard.studies.forms import RuleForm, ScoringForm
from dialboard.studies.models import Registration, StoredStudy
from dialboard.studies.scoring.reading import MAX_BYTES
from dialboard.studies.scoring.writing import JSON_LINES
from dialboard.studies.selectors import escapes_as_cases
from dialboard.web.access import for_readers
from dialboard.web.action_forms import LeadForm, page_with_forms
from dialboard.web.downloads import download
from postmortems.parsing import UnreadableError

from .shadows import shadow_lanes


class _Upload(LeadForm):
    file = forms.FileField(help_text="JSON Lines.")
    field_order = ["file", "baseline", "candidate", "new_defects", "extra_false"]

    def act(self) -> str:
        try:
            stored, is_new = self.store(self.cleaned_data["file"].read(MAX_BYTES + 1))
        except UnreadableError as error:
            raise RefusedError(f"nothing was stored, because of {self.cleaned_data['file'].name}: {error}") from None
        self.then = self.then or stored.get_absolute_url()
        return "Stored." if is_new else "That was already stored."

    def store(self, body: bytes) -> tuple[StoredStudy | Registration, bool]:
        raise NotImplementedError


class AddStudyForm(_Upload, ScoringForm):
    key = "add"

    def store(self, body: bytes) -> tuple[StoredStudy, bool]:
        return storing.add_study(body, self.cleaned_data["min_severity"], self.by)


class RegisterForm(_Upload, RuleForm):
    key = "register"

    def store(self, body: bytes) -> tuple[Registration, bool]:
        return storing.register(body, self.rule(), self.by)


class ResultsForm(_Upload):
    key = "results"

    def __init__(self, request: HttpRequest, registration: Registration) -> None:
        super().__init__(request)
        self.registration, self.then = registration, registration.get_absolute_url()

    def store(self, body: bytes) -> tuple[StoredStudy, bool]:
        return storing.load_results(self.registration, body, self.by)


@for_readers
def studies_page(request: HttpRequest) -> HttpResponse:
    page = Paginator(storing.studies(), PAGE_SIZE).get_page(request.GET.get("page"))
    by_scorer = groupby(sorted(page, key=lambda each: each.scorer), lambda each: each.scorer)
    context: dict[str, Any] = {
        "page": page,
        "scorers": [(scorer, list(found)) for scorer, found in by_scorer],
        "registrations": storing.registrations()[:PAGE_SIZE],
        "shadows": shadow_lanes(),
    }
    return page_with_forms(request, "studies/studies.html", context, AddStudyForm(request), RegisterForm(request))


@for_readers
def registration_page(request: HttpRequest, pk: int) -> HttpResponse:
    registration = get_object_or_404(storing.registrations(), pk=pk)
    earlier = storing.registrations().filter(cases_hash=registration.cases_hash, pk__lt=pk)
    context = {
        "registration": registration,
        "rule": registration.rule,
        "verdict": registration.verdict,
        "earlier": [
            each for each in earlier if each.rule.candidate.casefold() == registration.rule.candidate.casefold()
        ],
    }
    return page_with_forms(request, "studies/registration.html", context, ResultsForm(request, registration))


@for_readers
def escapes_file(request: HttpRequest) -> HttpResponse:
    return download(escapes_as_cases(), "escapes.jsonl", JSON_LINES)
