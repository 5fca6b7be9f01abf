"""The list of a study's cases."""

from django import forms
from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from dialboard.display import words
from dialboard.display.blocks import Section, TextCell, TextTable, absent, cell
from dialboard.studies import queries
from dialboard.studies.links import CaseLinks, linked
from dialboard.studies.models import StoredCase, StoredStudy
from dialboard.studies.rows import read_case
from dialboard.studies.scoring.catches import caught_ids, required_defects
from dialboard.studies.scoring.study import Case, Finding, OwedReviews, Severity, Split
from dialboard.web.access import for_readers
from dialboard.web.api import problems
from dialboard.web.paging import page_of

from .case import case_sections, names_cell


class CaseFilterForm(forms.Form):
    case = forms.CharField(required=False)
    group = forms.CharField(required=False)
    ungrouped = forms.BooleanField(required=False)
    split = forms.CharField(required=False)
    lane = forms.CharField(required=False)
    missed = forms.BooleanField(required=False)

    def matching(self, cases: QuerySet[StoredCase]) -> QuerySet[StoredCase]:
        """Return the cases that pass the filters. The lane chooses whose catches are shown, and filters nothing."""
        chosen = self.cleaned_data
        if chosen["group"]:
            cases = cases.filter(group=chosen["group"])
        if chosen["ungrouped"]:
            cases = cases.filter(group="")
        if chosen["split"]:
            cases = cases.filter(split=chosen["split"])
        if chosen["missed"]:
            cases = cases.filter(missed_by_all__gt=0)
        return cases


def _name_cell(case: Case, links: CaseLinks) -> TextCell:
    note = words.setting(case.split)
    if case.group:
        note = f"{case.group} · {note}"
    return cell(linked(case.id, links.of_case(case.id)), note=[note])


def _false_findings_cell(owed_by_lane: dict[str, OwedReviews], findings: list[Finding]) -> TextCell:
    reviews = []
    for owed in owed_by_lane.values():
        reviews += owed.given
    if all(review.failed for review in reviews):
        return absent("no answer")
    false = sum(finding.is_false for finding in findings)
    not_judged = sum(not finding.judged for finding in findings)
    if not_judged:
        return cell(str(false), note=[f"{not_judged} not judged"])
    return cell(str(false))


def _case_row(stored: StoredStudy, row: StoredCase, chosen_lane: str, links: CaseLinks) -> list[TextCell]:
    case, owed_by_lane = read_case(stored, row)
    if chosen_lane:
        owed_by_lane = {chosen_lane: owed_by_lane[chosen_lane]}
    findings: list[Finding] = []
    for owed in owed_by_lane.values():
        findings += owed.findings
    required = required_defects(case, Severity(stored.min_severity))
    caught = required.keys() & caught_ids(findings)
    missed = [defect_id for defect_id in required if defect_id not in caught]
    incomplete_lanes = [lane for lane, owed in owed_by_lane.items() if not owed.complete]
    return [
        _name_cell(case, links),
        cell(f"{len(caught)} of {len(required)}") if case.defects else absent("a control"),
        names_cell(missed),
        _false_findings_cell(owed_by_lane, findings),
        names_cell(incomplete_lanes),
    ]


def _case_list(request: HttpRequest, stored: StoredStudy, form: CaseFilterForm) -> HttpResponse:
    lane = form.cleaned_data["lane"]
    links = CaseLinks(reverse("cases", args=[stored.pk]))
    page = page_of(request, form.matching(stored.cases.all()))
    columns = ["Case", f"Caught by {lane or 'any lane'}", "Missed", "False findings", "Not completed by"]
    table = TextTable(columns, [_case_row(stored, row, lane, links) for row in page])
    title = words.count(page.paginator.count, "case")
    context = {
        "stored": stored,
        "section": Section("cases", title, ["Distinct defects, caught in any repeat."], [table], "No case matches."),
        "page": page,
        "chosen": form.cleaned_data,
        "groups": stored.cases.exclude(group="").order_by("group").values_list("group", flat=True).distinct(),
        "splits": [(split.value, words.sentence(words.setting(split))) for split in Split],
    }
    return render(request, "studies/cases.html", context)


@for_readers
def cases_page(request: HttpRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(queries.studies(), pk=pk)
    form = CaseFilterForm(request.GET)
    if not form.is_valid():
        raise BadRequest(problems(form))
    if form.cleaned_data["lane"] not in ("", *stored.lanes):
        raise BadRequest("lane: the study has no such lane.")
    if not form.cleaned_data["case"]:
        return _case_list(request, stored, form)
    row = get_object_or_404(stored.cases, name=form.cleaned_data["case"])
    context = {"stored": stored, "case": row, "sections": case_sections(stored, row)}
    return render(request, "studies/case.html", context)
