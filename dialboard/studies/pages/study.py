"""One study, and two arms side by side."""

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from dialboard.accounts.api import PAGE_SIZE
from dialboard.display import words
from dialboard.display.blocks import Section, TextCell, TextTable, absent, cell
from dialboard.rules.table import RefusedError
from dialboard.studies import sections, storing
from dialboard.studies.charts import charts
from dialboard.studies.models import StoredStudy
from dialboard.studies.scoring.arms import A, Arm, B, compare
from dialboard.studies.scoring.scores import LaneScore, Scores
from dialboard.studies.scoring.study import Severity
from dialboard.studies.scoring.writing import JSON_LINES
from dialboard.studies.sections import CaseLinks
from dialboard.studies.selectors import runs_a_week
from dialboard.web.access import for_readers
from dialboard.web.action_forms import LeadForm, page_with_forms
from dialboard.web.downloads import download


class RemoveStudyForm(LeadForm):
    key = "remove"

    def __init__(self, request: HttpRequest, stored: StoredStudy) -> None:
        super().__init__(request)
        self.stored, self.then = stored, reverse("studies")

    def act(self) -> str:
        storing.remove_study(self.stored)
        return "The study is removed."


def _arms(stored: StoredStudy, a: str, b: str) -> dict[str, object]:
    """Only studies by the same scorer are offered."""
    others = storing.studies().filter(scorer=stored.scorer).exclude(pk=stored.pk)[:PAGE_SIZE]
    offered = [(each, [(f"{each.pk}:{lane}", lane) for lane in each.lanes]) for each in (stored, *others)]
    return {"arms": offered, "chosen": [("a", a), ("b", b)], "can_compare": sum(len(arms) for _, arms in offered) > 1}


@for_readers
def study_page(request: HttpRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(StoredStudy.objects.defer("body"), pk=pk)
    scores, link = stored.scores, CaseLinks(reverse("cases", args=[pk]))
    beside, best = charts(scores, link), [f"{pk}:{lane}" for lane in scores.ranked[:2]]
    context = {
        "stored": stored,
        "basis": sections.basis(scores.scorer, scores.min_severity),
        "conclusion": sections.conclusion(scores, runs_a_week()),
        "registrations": stored.registrations.defer("body"),
        "sections": [(section, beside.get(section.id)) for section in sections.sections(scores, link)],
        **_arms(stored, best[0], best[-1]),
    }
    return page_with_forms(request, "studies/study.html", context, RemoveStudyForm(request, stored))


@for_readers
def study_file(request: HttpRequest, pk: int, suffix: str) -> HttpResponse:
    stored = get_object_or_404(storing.studies(), pk=pk)
    if suffix == "json":
        return download(stored.data.encode(), f"study-{pk}-scores.json", "application/json")
    if suffix == "jsonl":
        return download(bytes(stored.body), f"study-{pk}.jsonl", JSON_LINES)
    raise Http404("A study is kept as jsonl, and its scores as json.")


def _arm(text: str) -> tuple[StoredStudy, str]:
    pk, _, lane = text.partition(":")
    stored = storing.studies().filter(pk=int(pk)).first() if pk.isdecimal() and len(pk) < 10 else None
    if not stored or lane not in stored.lanes:
        raise BadRequest("An arm is a study's id and one of its lanes, such as 3:codex.")
    return stored, lane


def _column(lane: LaneScore, only: int) -> dict[str, TextCell]:
    precision, recall, f1 = sections.view_cells(lane)
    tokens = lane.spent.tokens
    return {
        "Caught": sections.caught(lane),
        "Below the gate": cell(f"{lane.below_gate:,}"),
        "Distinct defects that only it caught": cell(f"{only:,}"),
        "Precision": precision,
        "Recall": recall,
        "F1": f1,
        "F1, one to one": sections.share(lane.one_to_one.f1),
        "Tokens": absent("unknown")
        if tokens is None
        else cell("at least " * lane.spent.lower_bound, words.tokens(tokens)),
        "Failures": cell(*sections.named_failures(lane, CaseLinks())) if lane.failures else absent("none"),
    }


def _side_by_side(id_: str, title: str, scores: Scores, names: list[str]) -> Section:
    a, b = _column(scores.lanes[A], scores.only(A, B)), _column(scores.lanes[B], scores.only(B, A))
    rows = [[cell(name), a[name], b[name]] for name in a] if scores.cases else []
    return Section(
        id_, title, [words.count(scores.cases, "held-out case") + "."], [TextTable(["", *names], rows)], "None."
    )


@for_readers
def compare_page(request: HttpRequest) -> HttpResponse:
    asked = [request.GET.get(name, "") for name in (A, B)]
    (first, a), (second, b) = map(_arm, asked)
    second = first if second == first else second
    least = max((Severity(each.min_severity) for each in (first, second)), key=lambda severity: severity.rank)
    context = {"stored": first, "basis": sections.basis(first.scorer, least), **_arms(first, *asked)}
    try:
        found = compare(Arm(first.study, a), Arm(second.study, b), least)
    except RefusedError as refusal:
        return render(request, "studies/compare.html", context | {"refusal": str(refusal)})
    names = [a, b] if first == second else [f"{a} in {first} ({first.pk})", f"{b} in {second} ({second.pk})"]
    context["sections"] = [
        _side_by_side("selected", "On all selected cases", found.selected, names),
        _side_by_side("completed", "On the cases that both completed", found.both_completed, names),
    ]
    return render(request, "studies/compare.html", context)
