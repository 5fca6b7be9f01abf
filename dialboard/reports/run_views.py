"""The run list, a run's page, and what the lead does there."""

import json
from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from dialboard.accounts.api import PAGE_SIZE, problems
from dialboard.accounts.models import CostSettings
from dialboard.display import run as describe_run
from dialboard.profiles.pages.runs import run_standing
from dialboard.rules.measures import EXCLUDED_RUNS
from dialboard.rules.weeks import Week
from dialboard.tallies import links
from dialboard.tallies.forms import filter_choices
from dialboard.web.access import for_readers, posted_from
from postmortems.assembly import LeadDecisions, live_documents, merged
from postmortems.decisions import NoSuchRunError, decide
from postmortems.models import Decision, Document, IngestSettings, Source, StoredRun
from postmortems.parsing import fields
from postmortems.parsing.tree import flatten
from postmortems.parsing.vocabulary import QA_PASS, STARTER_LOOPS

from .forms import CorrectionForm, ReasonForm, RunSearchForm
from .paging import run_pages

Action = Decision.Action
_DATED_BY: dict[str, str] = {
    StoredRun.STATED: "as its record states",
    **dict.fromkeys((Source.FILE, Source.FOLDER), "from its file's modification time"),
    **dict.fromkeys((Source.GITHUB, Source.LINEAR), "from when its first comment was written"),
}
_DONE = {
    Action.WITHDRAW: "The correction is withdrawn.",
    Action.EXCLUDE: "The run is excluded from every figure.",
    Action.INCLUDE: "The run counts again.",
    Action.DELETE: "The run and its documents are deleted.",
    Action.ALLOW: "The run's documents can be posted again.",
}


def find_run(id_: str) -> StoredRun | None:
    """A link that was given out before the run joined another, or its repository was renamed, still leads to it."""
    moved = Document.objects.filter(first_run_id=id_).values("run_id")
    return StoredRun.objects.filter(pk=id_).first() or StoredRun.objects.filter(pk__in=moved).first()


@for_readers
def run_list(request: HttpRequest) -> HttpResponse:
    form = RunSearchForm(request.GET)
    if not form.is_valid():
        raise BadRequest(problems(form))
    page = run_pages(form).get_page(request.GET.get("page"))
    behind, without = form.cleaned_data["behind"], form.cleaned_data["without"]
    context = {
        "page": page,
        "rows": [
            (
                stored,
                [
                    *(describe_run.findings(stored.run, loop) for loop in STARTER_LOOPS),
                    describe_run.verifier_findings(stored.run, QA_PASS),
                ],
            )
            for stored in page
        ],
        "q": form.cleaned_data["q"],
        "pr": form.cleaned_data["pr"],
        "behind": ",".join(map(str, behind)),
        "without": ",".join(map(str, without)),
        "other_than": form.cleaned_data["other_than"],
        "figure": behind and links.describe(behind),
        "other_figure": without and links.describe(without),
        "excluded": 0 if behind or form.is_search else form.scope().count(EXCLUDED_RUNS),
        "excluded_measure": EXCLUDED_RUNS,
    }
    return render(request, "reports/runs.html", context | filter_choices(form.scope()))


@for_readers
def run_page(request: HttpRequest, pk: str, **forms: Any) -> HttpResponse:
    stored = find_run(pk)
    if stored and stored.pk != pk:
        return redirect(stored)
    decisions = list(Decision.objects.filter(run_id=pk))
    standing = LeadDecisions.of(decisions)
    context: dict[str, Any] = {"id": pk, "history": _history(reversed(decisions)), "reason_form": ReasonForm()}
    if not stored:
        if not decisions:
            raise Http404("There is no such run.")
        context |= {"key": decisions[-1].address.key, "deleted": standing.deleted}
        return render(request, "reports/deleted_run.html", context | forms, status=410)
    documents = list(live_documents().filter(run_id=pk).order_by("written_at"))
    context |= {
        "stored": stored,
        "run": stored.run,
        "week": Week.of(stored.day),
        "dated_by": _DATED_BY.get(stored.dated_by, "from when it was first posted"),
        "sections": describe_run.sections(stored.run, CostSettings.current().attribution),
        "documents": documents,
        **run_standing(stored),
        "disagreements": merged(documents, standing, IngestSettings.current()).disagreements,
        "extra": {path: flatten(value) for path, value in stored.run.extra.items()},
        "json": json.dumps(json.loads(stored.data), indent=2, ensure_ascii=False),
        "corrected": list(standing.corrections),
        "correction_form": CorrectionForm(stored.run),
    }
    return render(request, "reports/run.html", context | forms)


@posted_from("run", "pk")
def correct_run(request: HttpRequest, pk: str) -> HttpResponse:
    if not (stored := StoredRun.objects.filter(pk=pk).first()):
        raise Http404("There is no such run.")
    form = CorrectionForm(stored.run, request.POST)
    if not form.is_valid():
        return run_page(request, pk, correction_form=form)
    return _decide(request, pk, Action.CORRECT, "Corrected.", **form.cleaned_data)


@posted_from("run", "pk")
def decide_run(request: HttpRequest, pk: str) -> HttpResponse:
    """The button's value is the action, and for a withdrawal the path after a space."""
    action, _, path = request.POST.get("action", "").partition(" ")
    corrected = LeadDecisions.of(Decision.objects.filter(run_id=pk)).corrections
    if action not in _DONE or (path not in corrected if action == Action.WITHDRAW else path):
        raise BadRequest("That is not something that can be done to this run.")
    form = ReasonForm(request.POST)
    if not form.is_valid():
        return run_page(request, pk, reason_form=form)
    return _decide(request, pk, Action(action), _DONE[Action(action)], path=path, **form.cleaned_data)


def _decide(request: HttpRequest, pk: str, action: Decision.Action, done: str, **details: Any) -> HttpResponse:
    try:
        decide(pk, action, by=request.user.get_username(), **details)
    except NoSuchRunError:
        raise Http404("There is no such run.") from None
    messages.success(request, done)
    return redirect("decisions") if action in (Action.DELETE, Action.ALLOW) else redirect("run", pk)


@for_readers
def decision_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(Decision.objects.reverse(), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "reports/decisions.html", {"page": page, "history": _history(page)})


def _history(decisions: Iterable[Decision]) -> list[tuple[Decision, str]]:
    return [(d, fields.show(d.path, d.value) if d.action == Action.CORRECT else "") for d in decisions]
