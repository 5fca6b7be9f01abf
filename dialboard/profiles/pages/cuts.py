"""The planner: the page on which a lead names a goal or ticks cuts, and sees what that would have done."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from dialboard.display import bot_ledger, cut_words
from dialboard.profiles.cut_questions import PlannerQuestion
from dialboard.profiles.cutting import CutPlanner, cuts_url, period_query
from dialboard.rules.cuts import Cut
from dialboard.tallies.forms import filter_choices, latest_or_this_week
from dialboard.tallies.periods import NamedPeriod
from dialboard.tallies.scope import Scope, first_week
from dialboard.web.access import for_readers
from dialboard.web.api import problems
from dialboard.web.paging import page_of

from . import cuts_sections, cuts_verdict
from .cancelling import cancel_form
from .cuts_cautions import cautions
from .cuts_verdict import ChosenCuts
from .trials import trial_form

RUNS_A_PAGE = 8


class _PeriodTab(NamedTuple):
    label: str
    url: str
    is_current: bool


@for_readers
def cuts_page(request: HttpRequest) -> HttpResponse:
    question = PlannerQuestion(request.GET)
    # A goal is typed on this page, so a bad one is answered on it.
    if question.errors.keys() - {"goal"}:
        raise BadRequest(problems(question))
    planner = CutPlanner(_scope_of(question, request))
    ticked = question.cleaned_data["cut"]
    no_lane = planner.singles.row_lanes.why_no_lane(ticked)
    chosen = None if no_lane else cuts_verdict.choose(planner, ticked, question.share)
    cuts = chosen.replayed.changes if chosen else ticked
    shown, folded = cuts_sections.cut_rows(planner, cuts)
    context = {
        "goal": cuts_verdict.goal_text(question.share) if question.share else request.GET.get("goal", "")[:60],
        "goal_errors": question.errors.get("goal"),
        "period": period_query(planner.scope),
        "period_line": cuts_verdict.period_line(planner),
        "tabs": _period_tabs(planner.scope, ticked, question.share),
        "has_runs": first_week() is not None,
        "ticked": ticked,
        "no_lane": no_lane,
        "verdict": cuts_verdict.verdict(planner, chosen, question.share),
        "cautions": cautions(planner, chosen),
        "shown": shown,
        "folded": folded,
        "already_made": [cut_words.label(cut) for cut in planner.singles.already_made],
        "cancelled": bot_ledger.named(planner.board.bots.cancelled),
        "plot": cuts_sections.best_combinations_chart(planner, chosen.replayed if chosen else None, question.share),
    }
    if chosen:
        context["chosen"] = [row for row in shown if row.is_ticked]
        context |= _about_chosen(request, planner, chosen)
    status = 400 if question.errors or no_lane else 200
    return render(request, "profiles/cuts.html", context | filter_choices(planner.scope), status=status)


def _scope_of(question: PlannerQuestion, request: HttpRequest) -> Scope:
    """Return the runs that are asked for. With no period, they are those of the last quarter that has any."""
    scope = question.scope()
    if request.GET.keys() & {"period", "from", "to", "week"}:
        return scope
    last = latest_or_this_week()
    return replace(scope, first=NamedPeriod.QUARTER.first_week(last), last=last)


def _period_tabs(scope: Scope, ticked: Sequence[Cut], goal: float | None) -> list[_PeriodTab]:
    last = latest_or_this_week()
    percent = goal * 100 if goal else None
    tabs = []
    for period in NamedPeriod:
        its_scope = replace(scope, first=period.first_week(last), last=last)
        tabs.append(_PeriodTab(period.label, cuts_url(its_scope, ticked, percent), its_scope == scope))
    return tabs


def _about_chosen(request: HttpRequest, planner: CutPlanner, chosen: ChosenCuts) -> dict[str, Any]:
    cuts = chosen.replayed.changes
    page = page_of(request, planner.past.runs_missing(cuts), RUNS_A_PAGE)
    return {
        "trial": trial_form(request, planner.board, cuts, planner.scope),
        "cancel": cancel_form(request, planner.board, cuts, planner.scope),
        "smaller_step": cuts_verdict.saving_with_no_miss(planner, chosen),
        "instead": cuts_verdict.startable_instead(planner, chosen.startable) if chosen.startable else None,
        "page": page,
        "missed": cuts_sections.missed_findings(planner, cuts, list(page)),
    }
