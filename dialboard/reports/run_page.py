"""A run's page, and the addresses to which its forms are sent."""

import json
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from dialboard.accounts.models import CostSettings
from dialboard.display import run as describe_run
from dialboard.display.value_labels import ValueLabel, label_of
from dialboard.profiles.pages.runs import run_standing
from dialboard.rules.weeks import Week
from dialboard.tallies.bills import prices_on
from dialboard.web.access import for_readers, is_lead, posted_from
from dialboard.web.action_forms import act_on
from postmortems.assembly import live_documents, merged
from postmortems.lead_decisions import LeadDecisions
from postmortems.links import find_run
from postmortems.models import Decision, IngestSettings, Source, StoredRun
from postmortems.parsing import fields
from postmortems.parsing.measured import latest_start
from postmortems.parsing.merge import Disagreement
from postmortems.parsing.tree import flatten
from postmortems.parsing.vocabulary import ValueOrigin

from .run_decisions import CorrectionForm, RunDecisionForm, history

_BY_ITS_FILE = "from its file's modification time"
_BY_ITS_COMMENT = "from when its first comment was written"
_BY_ITS_POST = "from when it was first posted"
_BY_ITS_SOURCE = "from when its source says it was written"
_DATED_BY: dict[str, str] = {
    StoredRun.STATED: "as its record states",
    Source.FILE: _BY_ITS_FILE,
    Source.FOLDER: _BY_ITS_FILE,
    Source.GITHUB: _BY_ITS_COMMENT,
    Source.LINEAR: _BY_ITS_COMMENT,
    Source.API: _BY_ITS_POST,
    Source.PASTE: _BY_ITS_POST,
    Source.FIX: _BY_ITS_POST,
}


@dataclass(frozen=True)
class _DisagreementRow:
    """`correction` is the value with which the lead settled it, or an empty string."""

    disagreement: Disagreement
    label: ValueLabel
    correction: str
    can_be_settled: bool


@for_readers
def run_page(request: HttpRequest, pk: str, **refused_forms: Any) -> HttpResponse:
    """Draw a run's page. A view whose form was refused passes that form, under its name in the template."""
    stored = find_run(pk)
    if stored and stored.pk != pk:
        return redirect(stored)
    decisions = list(Decision.objects.filter(run_id=pk).exclude(action__in=Decision.ON_MATCHES))
    if not stored and not decisions:
        raise Http404("There is no such run.")
    standing = LeadDecisions.of(decisions, stored.run if stored else None)
    context = {"id": pk, "history": history(reversed(decisions)), "reason_form": RunDecisionForm(request, pk)}
    if not stored:
        context |= {"key": decisions[-1].address.key, "deleted": standing.deleted}
        return render(request, "reports/deleted_run.html", context | refused_forms, status=410)
    context |= _run_context(request, stored, standing)
    return render(request, "reports/run.html", context | refused_forms)


def _run_context(request: HttpRequest, stored: StoredRun, standing: LeadDecisions) -> dict[str, Any]:
    documents = list(live_documents().filter(run_id=stored.pk).order_by("written_at"))
    disagreements = merged(documents, standing, IngestSettings.current()).disagreements
    correction_form = CorrectionForm(request, stored.pk, stored.run)
    matches_url = f"{reverse('matches')}?run={stored.pk}" if is_lead(request) and not stored.excluded else ""
    attribution = CostSettings.current().attribution
    return {
        "stored": stored,
        "run": stored.run,
        "week": Week.of(stored.day),
        "dated_by": _dated_by(stored),
        "sections": describe_run.sections(stored.run, attribution, prices_on(stored.day), matches_url),
        "origins": describe_run.origins(stored.run),
        "documents": documents,
        "disagreements": [_row(disagreement, standing, correction_form.paths) for disagreement in disagreements],
        "extra": {path: flatten(value) for path, value in stored.run.extra.items()},
        "json": json.dumps(json.loads(stored.data), indent=2, ensure_ascii=False),
        "corrected": {path: label_of(path) for path in standing.corrections},
        "correction_form": correction_form,
        **run_standing(stored, editable=is_lead(request)),
    }


def _dated_by(stored: StoredRun) -> str:
    run = stored.run
    is_measured = run.origin_of("finished_at") is ValueOrigin.MEASUREMENT
    if run.bots_only and is_measured:
        return "by its pull request"
    transcribed = [review for review in run.all_reviews if not review.from_bot]
    if stored.dated_by == StoredRun.STATED and is_measured and latest_start(transcribed):
        return "by its latest measured review"
    return _DATED_BY.get(stored.dated_by, _BY_ITS_SOURCE)


def _row(disagreement: Disagreement, standing: LeadDecisions, correctable_paths: list[str]) -> _DisagreementRow:
    path = disagreement.path
    correction = fields.show(path, standing.corrections[path]) if path in standing.corrections else ""
    return _DisagreementRow(disagreement, label_of(path), correction, path in correctable_paths)


@posted_from("run", "pk")
def correct_run(request: HttpRequest, pk: str) -> HttpResponse:
    stored = find_run(pk)
    if not stored:
        raise Http404("There is no such run.")
    form = CorrectionForm(request, stored.pk, stored.run, sent=True)
    if act_on(request, form):
        return redirect(form.then)
    return run_page(request, stored.pk, correction_form=form)


@posted_from("run", "pk")
def decide_run(request: HttpRequest, pk: str) -> HttpResponse:
    stored = find_run(pk)
    # A deleted run keeps its id, and its page offers to let it back in.
    run_id = stored.pk if stored else pk
    form = RunDecisionForm(request, run_id, sent=True)
    if not form.is_offered():
        raise BadRequest("That is not something that can be done to this run.")
    if act_on(request, form):
        return redirect(form.then)
    return run_page(request, run_id, reason_form=form)
