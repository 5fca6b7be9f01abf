"""Every run that did not go as planned, and the deviations that were granted and have no run yet."""

from collections.abc import Iterable

from django import forms
from django.core.exceptions import BadRequest
from django.core.paginator import Page
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from dialboard.display import compliance, dial_words, words
from dialboard.display.blocks import Link, Section, Text, TextCell, TextTable, cell
from dialboard.profiles import advice
from dialboard.profiles.board import Board
from dialboard.profiles.models import StoredPlan
from dialboard.rules.compliance import NOTABLE
from dialboard.rules.table_measures import ComplianceMeasure
from dialboard.tallies.forms import ScopeForm, filter_choices
from dialboard.tallies.links import Links
from dialboard.tallies.scope import Scope
from dialboard.web.access import for_readers
from dialboard.web.action_forms import page_with_forms
from dialboard.web.api import problems
from dialboard.web.paging import PAGE_SIZE, CountedRows, page_of
from postmortems.models import StoredRun

from .budget import BUDGET_FIGURES, BudgetFigure, BudgetForm, budget_section
from .forms import choices_of

_STATUS_CHOICES = [(str(status), compliance.STATUSES[status]) for status in NOTABLE]


class _DeviationFilters(ScopeForm):
    status = forms.ChoiceField(choices=_STATUS_CHOICES, required=False)
    budget = forms.ChoiceField(choices=choices_of(BUDGET_FIGURES), required=False)

    def statuses(self) -> list[str]:
        """Returns the verdict that was chosen, or all that the page lists."""
        if self.cleaned_data["status"]:
            return [self.cleaned_data["status"]]
        return list(NOTABLE)

    def budget_figure(self) -> BudgetFigure | None:
        return BUDGET_FIGURES.get(self.cleaned_data["budget"])


@for_readers
def deviations_page(request: HttpRequest) -> HttpResponse:
    filters = _DeviationFilters(request.GET)
    if not filters.is_valid():
        raise BadRequest(problems(filters))
    board = Board()
    scope = filters.scope()
    page = page_of(request, _chosen_runs(filters, board))
    context = {
        "board": board,
        "version": board.version,
        "page": page,
        "status": filters.cleaned_data["status"],
        "statuses": _STATUS_CHOICES,
        "tally": _verdict_counts(scope),
        "listed": _runs_section(page, filters.budget_figure()),
        "awaited": _awaited_section(),
        "budget": budget_section(board.budget),
        "notices": list(advice.proposals(board)),
    }
    budget_form = BudgetForm(request, board, notches=board.table.budget + 1)
    return page_with_forms(request, "profiles/deviations.html", context | filter_choices(scope), budget_form)


def _chosen_runs(filters: _DeviationFilters, board: Board) -> QuerySet[StoredRun] | CountedRows[StoredRun]:
    scope = filters.scope()
    statuses = filters.statuses()
    figure = filters.budget_figure()
    if figure:
        return _with_verdict(figure.runs(scope, board.budget), statuses)
    measures = [ComplianceMeasure(status) for status in statuses]
    return CountedRows(_with_verdict(scope.runs(), statuses), scope.count(*measures))


def _with_verdict(runs: QuerySet[StoredRun], statuses: list[str]) -> QuerySet[StoredRun]:
    return runs.filter(judged__status__in=statuses, excluded=False).select_related("judged")


def _verdict_counts(scope: Scope) -> list[tuple[str, Link]]:
    """Returns each verdict's label, with its number of runs as a link to them."""
    totals = scope.totals()
    link = Links(scope)
    labels = {**compliance.STATUSES, "floors_not_checked": "Floors not checked"}
    counts = []
    for status, label in labels.items():
        measure = ComplianceMeasure(status)
        counts.append((label, link(totals[measure].total, measure)))
    return counts


def _runs_section(page: "Page[StoredRun]", figure: BudgetFigure | None) -> Section:
    title = words.count(page.paginator.count, "run")
    empty = "No run here deviated, ran below its plan or breached a floor."
    if figure:
        title = f"{title} {figure.description}, of the budget's deviations"
        empty = "None."
    table = TextTable(["Run", "Verdict", *compliance.COLUMNS], _run_rows(page))
    return Section("deviations", title, tables=[table], empty=empty)


def _run_rows(runs: Iterable[StoredRun]) -> list[list[TextCell]]:
    """Returns a row for each way in which a run differs from its plan."""
    rows = []
    for stored in runs:
        judgment = stored.judged.compliance
        note = f"{stored.day.day} {stored.day:%b %Y}"
        if judgment.profile:
            note += f" · {judgment.profile}"
        run = cell(Link(stored.key, stored.get_absolute_url()), note=[note])
        verdict = cell(compliance.STATUSES[judgment.status])
        for difference in compliance.rows(judgment):
            rows.append([run, verdict, *difference])
    return rows


def _awaited_section() -> Section:
    rows = []
    for stored in StoredPlan.objects.filter(awaited=True, deviates=True).reverse()[:PAGE_SIZE]:
        item = cell(Link(str(stored), stored.get_absolute_url()))
        for deviation in stored.plan.deviations:
            note: Text = []
            if stored.plan.over_budget and deviation.notches > 0:
                note = ["over budget"]
            change = cell(dial_words.moved(deviation.dial, deviation.old, deviation.new), note=note)
            rows.append([item, change, cell(deviation.reason)])
    return Section("awaited", "Granted, with no run yet", tables=[TextTable(["Item", "Change", "Reason"], rows)])
