"""Every run that did not go as planned, and the budget for going above the table."""

from collections.abc import Iterable, Iterator
from typing import Literal

from django import forms
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from dialboard.accounts.api import PAGE_SIZE, problems
from dialboard.display import compliance, words
from dialboard.display.blocks import Link, Section, Text, TextCell, TextTable, absent, cell
from dialboard.profiles import advice, changes
from dialboard.profiles.board import Board
from dialboard.profiles.changes import Signature
from dialboard.profiles.models import StoredPlan, Version
from dialboard.rules.compliance import NOTABLE
from dialboard.rules.scores import DECISIVE
from dialboard.rules.table_measures import ComplianceMeasure, PayoffMeasure
from dialboard.rules.watches import Budget
from dialboard.rules.yields import Result
from dialboard.tallies.forms import ScopeForm, filter_choices
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope
from dialboard.web.access import for_readers
from dialboard.web.action_forms import page_with_forms
from postmortems.models import StoredRun

from .forms import ChangeForm, choices_of

_STATUSES = [(str(status), compliance.STATUSES[status]) for status in NOTABLE]
_BEHIND_BUDGET: dict[str, tuple[str, list[Result | Literal["tokens", "findings"]]]] = {
    "paid_off": ("that paid off", [Result.HIT]),
    "answered": ("that answered", [Result.HIT, Result.CLEAN]),
    "no_answer": ("that gave no answer", [Result.NO_ANSWER]),
    "costed": ("whose cost is known", ["tokens", "findings"]),
}


class _DeviationFilters(ScopeForm):
    status = forms.ChoiceField(choices=_STATUSES, required=False)
    budget = forms.ChoiceField(choices=choices_of(_BEHIND_BUDGET), required=False)


class BudgetForm(ChangeForm):
    key = "budget"
    notches = forms.IntegerField(min_value=1, help_text="It moves one notch at a time.")

    def change(self, signature: Signature) -> Version:
        return changes.set_budget(signature, self.cleaned_data["notches"])


def _rows(runs: Iterable[StoredRun]) -> Iterator[list[TextCell]]:
    for stored in runs:
        found = stored.judged.compliance
        note = [" · ".join(filter(None, [f"{stored.day.day} {stored.day:%b %Y}", found.profile]))]
        start = [cell(Link(stored.key, stored.get_absolute_url()), note=note), cell(compliance.STATUSES[found.status])]
        yield from ([*start, *row] for row in compliance.rows(found))


def _tally(scope: Scope) -> list[tuple[str, Link]]:
    totals, link = scope.totals(), Links(scope)
    names = {**compliance.STATUSES, "floors_not_checked": "Floors not checked"}
    return [
        (label, link(totals[ComplianceMeasure(name)].total, ComplianceMeasure(name))) for name, label in names.items()
    ]


def _budget(budget: Budget) -> Section:
    def url(figure: str) -> str:
        """Here, since the run list filters by week and the budget moves on a day."""
        return f"{reverse('deviations')}?budget={figure}#deviations"

    def cost(tokens: float | None, runs: str) -> TextCell:
        return absent("unknown") if tokens is None else cell(Link(words.tokens(tokens), runs))

    counts = budget.counts
    hits, trials = Link(f"{counts.hits:,}", url("paid_off")), Link(words.count(counts.trials, "run"), url("answered"))
    unanswered: Text = [Link(f"{counts.no_answer:,}", url("no_answer")), " more gave no answer"]
    followed = Links(Scope()).url(PayoffMeasure("table", "tokens"))
    rows = [
        [cell("Paid off"), cell(hits, " of ", trials, note=unanswered if counts.no_answer else ())],
        [cell("Pay-off score"), cell(f"{budget.score:.3g}", note=[f"{DECISIVE} is needed to widen the budget"])],
        [cell("Tokens a finding, in deviations"), cost(budget.tokens_a_finding, url("costed"))],
        [cell("Tokens a finding, by the table"), cost(budget.table_tokens_a_finding, followed)],
    ]
    return Section(
        "budget",
        f"The budget is {words.count(budget.notches, 'notch', 'notches')}",
        ["Going further up is granted but flagged. These are the agents' upward deviations since it last moved."],
        [TextTable(["", ""], rows)],
        notes=[[f"It can't be widened: {why}." if (why := budget.why_not_wider) else "It can be widened by a notch."]],
    )


def _awaited() -> Section:
    plans = StoredPlan.objects.filter(awaited=True, deviates=True).reverse()[:PAGE_SIZE]
    rows = [
        [
            cell(Link(str(stored), stored.get_absolute_url())),
            cell(
                compliance.moved(each.dial, each.old, each.new),
                note=["over budget"] * (stored.plan.over_budget and each.notches > 0),
            ),
            cell(each.reason),
        ]
        for stored in plans
        for each in stored.plan.deviations
    ]
    return Section("awaited", "Granted, with no run yet", tables=[TextTable(["Item", "Change", "Reason"], rows)])


@for_readers
def deviations_page(request: HttpRequest) -> HttpResponse:
    form, board = _DeviationFilters(request.GET), Board()
    if not form.is_valid():
        raise BadRequest(problems(form))
    scope, status = form.scope(), form.cleaned_data["status"]
    wanted = [status] if status else NOTABLE
    which, figures = _BEHIND_BUDGET.get(form.cleaned_data["budget"], ("", []))
    runs = scope.runs(*(PayoffMeasure("deviations", figure) for figure in figures))
    runs = runs.filter(judged__status__in=wanted, excluded=False).select_related("judged")
    if which:
        pages = Paginator(runs.filter(day__range=(board.budget.first, board.budget.last)), PAGE_SIZE)
    else:
        pages = Paginator(runs, PAGE_SIZE)
        pages.count = scope.count(*(ComplianceMeasure(each) for each in wanted))
    page = pages.get_page(request.GET.get("page"))
    context = {
        "board": board,
        "version": board.version,
        "page": page,
        "status": status,
        "statuses": _STATUSES,
        "tally": _tally(scope),
        "listed": Section(
            "deviations",
            words.count(pages.count, "run") + (f" {which}, of the budget's deviations" if which else ""),
            tables=[TextTable(["Run", "Verdict", *compliance.COLUMNS], list(_rows(page)))],
            empty="None." if which else "No run here deviated, ran below its plan or breached a floor.",
        ),
        "awaited": _awaited(),
        "budget": _budget(board.budget),
        "notices": list(advice.proposals(board)),
    }
    budget = BudgetForm(request, board, notches=board.table.budget + 1)
    return page_with_forms(request, "profiles/deviations.html", context | filter_choices(scope), budget)
