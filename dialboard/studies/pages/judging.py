"""The page on which the lead judges one case's findings. It is given nothing but the blind form of the case."""

from collections.abc import Sequence
from typing import NamedTuple

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from dialboard.rules.table import RefusedError
from dialboard.studies import judging
from dialboard.studies.models import Judging
from dialboard.studies.scoring.draft import BlindCase, BlindFinding, Judgements
from dialboard.studies.verdicts import how_it_ended
from dialboard.web.access import for_leads
from dialboard.web.action_forms import LeadForm, page_with_forms

# A finding's field has the ids of the defects that it matches, each behind a prefix, or one of the two words.
_FINDING_PREFIX = "finding-"
_DEFECT_PREFIX = "defect-"
_NO_DEFECT = "none"
_NOT_JUDGED = "undecided"


class _FindingRow(NamedTuple):
    finding: BlindFinding
    matches: tuple[str, ...] | None


class _CaseLink(NamedTuple):
    number: int
    id: str
    left: int


class JudgeForm(LeadForm):
    """It saves the findings that it names, and leaves the others, so that the page can send one at a time."""

    key = "judge"

    def __init__(self, request: HttpRequest, judging_id: int, then: str) -> None:
        super().__init__(request)
        self.judging_id = judging_id
        self.sent = request.POST
        self.then = then

    def act(self) -> str:
        changes = {}
        for name, values in self.sent.lists():
            if name.startswith(_FINDING_PREFIX):
                changes[name.removeprefix(_FINDING_PREFIX)] = _matches_in(values)
        judging.save_judgements(self.judging_id, changes, self.by)
        return "Saved, and the study is scored again."


def _matches_in(values: Sequence[str]) -> tuple[str, ...] | None:
    if _NOT_JUDGED in values:
        return None
    if _NO_DEFECT not in values:
        return tuple({value.removeprefix(_DEFECT_PREFIX) for value in values})
    if len(values) > 1:
        raise RefusedError("A finding can't match both a defect and none.")
    return ()


class VerdictForm(LeadForm):
    key = "verdict"
    registration = forms.IntegerField()

    def __init__(self, request: HttpRequest, judging_id: int) -> None:
        super().__init__(request)
        self.judging_id = judging_id

    def act(self) -> str:
        registration = judging.settle_as_it_stands(self.judging_id, self.cleaned_data["registration"])
        self.then = registration.get_absolute_url()
        return f"It settled {registration}: {how_it_ended(registration)}."


def _case_links(cases: Sequence[BlindCase], judgements: Judgements) -> list[_CaseLink]:
    links = []
    for number, case in enumerate(cases, start=1):
        left = sum(finding.key not in judgements for finding in case.findings)
        links.append(_CaseLink(number, case.id, left))
    return links


def _first_with_work(links: Sequence[_CaseLink]) -> _CaseLink:
    for link in links:
        if link.left:
            return link
    return links[0]


def _link_numbered(links: Sequence[_CaseLink], number: str) -> _CaseLink:
    for link in links:
        if str(link.number) == number:
            return link
    raise Http404("The study has no such case to judge.")


@for_leads
def judging_page(request: HttpRequest, pk: int) -> HttpResponse:
    stored_judging = get_object_or_404(Judging, pk=pk)
    cases = stored_judging.draft.left_to_the_lead
    if not cases:
        return redirect(stored_judging.study)
    judgements = judging.judgements_of(stored_judging.draft)
    links = _case_links(cases, judgements)
    current = _first_with_work(links)
    if "case" in request.GET:
        current = _link_numbered(links, request.GET["case"])
    following = _first_with_work(links[current.number :] + links[: current.number])
    case = cases[current.number - 1]
    context = {
        "stored": stored_judging.study,
        "progress": judging.progress_of(stored_judging),
        "awaited": judging.awaited_verdicts(stored_judging.study),
        "has_verdict": stored_judging.study.registrations.exists(),
        "links": links,
        "current": current,
        "defects": case.defects,
        "rows": [_FindingRow(finding, judgements.get(finding.key)) for finding in case.findings],
    }
    next_case = current if "stay" in request.POST else following
    judge_form = JudgeForm(request, pk, then=f"{request.path}?case={next_case.number}")
    return page_with_forms(request, "studies/judging.html", context, judge_form, VerdictForm(request, pk))
