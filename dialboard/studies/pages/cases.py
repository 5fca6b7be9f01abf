"""A study's cases, down to each finding."""

from collections.abc import Iterator

from django import forms
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from dialboard.accounts.api import PAGE_SIZE, problems
from dialboard.display import words
from dialboard.display.blocks import Section, Text, TextCell, TextTable, absent, cell, listed
from dialboard.studies import storing
from dialboard.studies.models import CASE, StoredCase, StoredStudy
from dialboard.studies.scoring.catches import gated, required
from dialboard.studies.scoring.study import (
    Case,
    CaseReview,
    Finding,
    Heading,
    KnownDefect,
    ReviewStatus,
    Severity,
    Sitting,
    Study,
)
from dialboard.studies.sections import CaseLinks
from dialboard.web.access import for_readers


class _CaseFilters(forms.Form):
    case = forms.CharField(required=False)
    group = forms.CharField(required=False)
    split = forms.CharField(required=False)
    lane = forms.CharField(required=False)


def _sittings(stored: StoredStudy, row: StoredCase) -> tuple[Case, dict[str, Sitting]]:
    case, reviews, repeats = CASE.validate_json(row.data)
    owed = {(lane, case.id): repeats.get(lane, 1) for lane in stored.lanes}
    alone = Study(Heading(stored.name, stored.scorer), [case], reviews, owed)
    return case, {lane: next(alone.sittings(lane)) for lane in stored.lanes}


def _names(names: list[str]) -> TextCell:
    return cell(", ".join(names)) if names else absent("none")


def _summary(stored: StoredStudy, row: StoredCase, lane: str, link: CaseLinks) -> list[TextCell]:
    case, sittings = _sittings(stored, row)
    wanted = required(case, Severity(stored.min_severity)).severities.keys()
    chosen = [sittings[lane]] if lane else list(sittings.values())
    caught = wanted & gated(finding for sitting in chosen for finding in sitting.findings)
    answered = any(r and r.status is not ReviewStatus.FAILED for sitting in chosen for r in sitting.reviews.values())
    false = sum(not finding.matches for sitting in chosen for finding in sitting.findings)
    return [
        cell(link(case.id, case=case.id), note=[" · ".join(filter(None, [case.group, words.setting(case.split)]))]),
        cell(f"{len(caught)} of {len(wanted)}") if case.defects else absent("a control"),
        _names([id_ for id_ in wanted if id_ not in caught]),
        cell(str(false)) if answered else absent("no answer"),
        _names([name for name, sitting in sittings.items() if not sitting.complete and lane in ("", name)]),
    ]


def _defect(defect: KnownDefect, least: Severity, sittings: dict[str, Sitting]) -> list[TextCell]:
    def by(gates: bool) -> Iterator[str]:
        for lane, sitting in sittings.items():
            said = [
                r.reported for r in sitting.reviews.values() if r and any(defect.id in f.matches for f in r.reported)
            ]
            if times := sum((defect.id in gated(findings)) is gates for findings in said):
                yield f"{lane} ({times} of {len(sitting.reviews)})" if len(sitting.reviews) > 1 else lane

    kind = "neutral" if defect.neutral else "" if defect.is_required(least) else "not counted"
    severity = cell(str(defect.severity or "unknown"), note=[kind] if kind else ())
    return [
        cell(defect.id, note=[defect.title] if defect.title else ()),
        severity,
        _names(list(by(True))),
        _names(list(by(False))),
    ]


def _finding(finding: Finding) -> Text:
    marks = [
        finding.title,
        finding.severity,
        finding.level,
        "verified" * finding.verified,
        "not gating" * (not finding.gating),
    ]
    said = ", ".join(filter(None, marks))
    return [" + ".join(finding.matches) or "unmatched", f" ({said})" if said else ""]


def _review(lane: str, repeat: int, review: CaseReview | None, repeated: bool) -> list[TextCell]:
    name = cell(lane, note=[f"repeat {repeat}"] if repeated else ())
    if not review:
        return [name, cell("missing"), absent("no answer"), absent("unknown")]
    nothing = absent("no answer" if review.status is ReviewStatus.FAILED else "nothing")
    cost = [
        *([f"{words.tokens(review.tokens)} tokens"] if review.tokens is not None else []),
        *([words.duration(review.seconds)] if review.seconds is not None else []),
    ]
    return [
        name,
        cell(str(review.status), note=[review.verdict] if review.verdict else ()),
        cell(*listed(map(_finding, review.reported), last=", ")) if review.reported else nothing,
        cell(", ".join(cost)) if cost else absent("unknown"),
    ]


def _one_case(stored: StoredStudy, row: StoredCase) -> list[Section]:
    case, sittings = _sittings(stored, row)
    defects = [_defect(defect, Severity(stored.min_severity), sittings) for defect in case.defects]
    reviews = [
        _review(lane, repeat, review, len(sitting.reviews) > 1)
        for lane, sitting in sittings.items()
        for repeat, review in sitting.reviews.items()
    ]
    table = TextTable(["Defect", "Severity", "Caught by", "Below the gate"], defects)
    return [
        Section("defects", "Known defects", tables=[table], empty="None: it is a control."),
        Section("reviews", "Reviews", tables=[TextTable(["Lane", "Status", "Findings", "Cost"], reviews)]),
    ]


@for_readers
def cases_page(request: HttpRequest, pk: int) -> HttpResponse:
    stored, form = get_object_or_404(storing.studies(), pk=pk), _CaseFilters(request.GET)
    if not form.is_valid():
        raise BadRequest(problems(form))
    asked = form.cleaned_data
    if asked["lane"] not in ("", *stored.lanes):
        raise BadRequest("lane: the study has no such lane.")
    if asked["case"]:
        row = get_object_or_404(stored.cases, name=asked["case"])
        return render(request, "studies/case.html", {"stored": stored, "case": row, "sections": _one_case(stored, row)})
    rows = stored.cases.filter(**{name: asked[name] for name in ("group", "split") if asked[name]})
    page, link = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page")), CaseLinks(reverse("cases", args=[pk]))
    columns = ["Case", f"Caught by {asked['lane'] or 'any lane'}", "Missed", "False findings", "Not completed by"]
    section = Section(
        "cases",
        words.count(page.paginator.count, "case"),
        ["Distinct defects, caught in any repeat."],
        [TextTable(columns, [_summary(stored, row, asked["lane"], link) for row in page])],
        "No case matches.",
    )
    groups = stored.cases.exclude(group="").order_by("group").values_list("group", flat=True).distinct()
    choices = {"lane": stored.lanes, "group": groups, "split": ["held_out", "calibration"]}
    filters = [(name, options, asked[name]) for name, options in choices.items()]
    return render(
        request, "studies/cases.html", {"stored": stored, "section": section, "page": page, "filters": filters}
    )
