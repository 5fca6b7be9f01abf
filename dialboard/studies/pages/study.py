"""One study's page, and its files."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from dialboard.studies import queries, storing
from dialboard.studies.answers import scores_file
from dialboard.studies.cells import basis
from dialboard.studies.charts import charts
from dialboard.studies.conclusion import conclusion
from dialboard.studies.judging import progress_of_study
from dialboard.studies.links import CaseLinks
from dialboard.studies.models import StoredStudy
from dialboard.studies.rescoring import differing_rescoring
from dialboard.studies.scoring.writing import JSON_LINES
from dialboard.studies.sections import sections
from dialboard.studies.selectors import runs_a_week
from dialboard.studies.verdicts import outcomes_in_study
from dialboard.web.access import for_readers
from dialboard.web.action_forms import LeadForm, page_with_forms
from dialboard.web.downloads import download

from .comparison import StoredArm, arm_picker


class RemoveStudyForm(LeadForm):
    key = "remove"

    def __init__(self, request: HttpRequest, stored: StoredStudy) -> None:
        super().__init__(request)
        self.stored = stored
        self.then = reverse("studies")

    def act(self) -> str:
        storing.remove_study(self.stored)
        return "The study is removed."


@for_readers
def study_page(request: HttpRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(StoredStudy.objects.defer("body"), pk=pk)
    scores = stored.scores
    links = CaseLinks(reverse("cases", args=[pk]))
    charts_by_section = charts(scores, links)
    best_lanes = scores.ranked[:2]
    context = {
        "stored": stored,
        "basis": basis(scores.scorer, scores.min_severity),
        "rescoring": differing_rescoring(stored),
        "conclusion": conclusion(scores, runs_a_week(), links),
        "outcomes": outcomes_in_study(pk),
        "judging": progress_of_study(stored),
        "sections": [(section, charts_by_section.get(section.id)) for section in sections(scores, links)],
        "picker": arm_picker(StoredArm(stored, best_lanes[0]), StoredArm(stored, best_lanes[-1])),
    }
    return page_with_forms(request, "studies/study.html", context, RemoveStudyForm(request, stored))


@for_readers
def study_file(request: HttpRequest, pk: int, suffix: str) -> HttpResponse:
    stored = get_object_or_404(queries.studies(), pk=pk)
    if suffix == "json":
        return download(scores_file(stored), f"study-{pk}-scores.json", "application/json")
    if suffix == "jsonl":
        return download(bytes(stored.body), f"study-{pk}.jsonl", JSON_LINES)
    raise Http404("A study is kept as jsonl, and its scores as json.")
