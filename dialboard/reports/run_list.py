"""The run list, and the list of the lead's decisions."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from dialboard.display import run_cells, words
from dialboard.display.blocks import TextCell, absent
from dialboard.figures.base import in_order
from dialboard.figures.descriptions import describe
from dialboard.rules.measures import EXCLUDED_RUNS
from dialboard.tallies.forms import filter_choices
from dialboard.web.access import for_readers
from dialboard.web.api import problems
from dialboard.web.paging import page_of
from postmortems.models import Decision, StoredRun
from postmortems.parsing import Run
from postmortems.parsing.vocabulary import BOTS, PLAN, POST_PR, QA_PASS, STARTER_LOOPS, STARTER_VERIFIERS

from .queries import RunSearchForm
from .run_decisions import history

_STARTER_HEADINGS = {PLAN: "Plan findings", POST_PR: "Post-PR findings", QA_PASS: "QA findings"}
MOST_OTHER_COLUMNS = 4


@dataclass(frozen=True)
class _FindingsColumn:
    name: str
    is_verifier: bool

    @property
    def heading(self) -> str:
        if self.name in _STARTER_HEADINGS:
            return _STARTER_HEADINGS[self.name]
        return words.verifier(self.name) if self.is_verifier else words.loop(self.name)

    def is_in(self, run: Run) -> bool:
        if run.bots_only:
            return self.name == BOTS and not self.is_verifier
        return self.name in (run.verifiers if self.is_verifier else run.findings)

    def cell(self, run: Run) -> TextCell:
        if not self.is_in(run):
            return absent("not stated")
        if self.is_verifier:
            return run_cells.verifier_findings(run, self.name)
        return run_cells.loop_findings(run, self.name)


@for_readers
def run_list(request: HttpRequest) -> HttpResponse:
    form = RunSearchForm(request.GET)
    if not form.is_valid():
        raise BadRequest(problems(form))
    page = page_of(request, form.rows())
    behind = form.cleaned_data["behind"]
    without = form.cleaned_data["without"]
    context = {
        "page": page,
        **_table(list(page)),
        "q": form.cleaned_data["q"],
        "pr": form.cleaned_data["pr"],
        "behind": ",".join(map(str, behind)),
        "without": ",".join(map(str, without)),
        "other_than": ",".join(form.cleaned_data["other_than"]),
        "figure": behind and describe(behind),
        "other_figure": without and describe(without),
        "excluded": 0 if behind or form.is_search else form.scope().count(EXCLUDED_RUNS),
        "excluded_measure": EXCLUDED_RUNS,
    }
    return render(request, "reports/runs.html", context | filter_choices(form.scope()))


def _table(page: Sequence[StoredRun]) -> dict[str, object]:
    """Return the headings and rows of a page. Past a few, the other loops and verifiers share one column."""
    columns = [_FindingsColumn(PLAN, False), _FindingsColumn(POST_PR, False), _FindingsColumn(QA_PASS, True)]
    others = _other_columns(page)
    if len(others) <= MOST_OTHER_COLUMNS:
        columns += others
        others = []
    rows = []
    for stored in page:
        own = [(column.heading, column.cell(stored.run)) for column in columns]
        shared = [(column.heading, column.cell(stored.run)) for column in others if column.is_in(stored.run)]
        rows.append((stored, own, shared))
    return {"headings": [column.heading for column in columns], "has_shared_column": bool(others), "rows": rows}


def _other_columns(page: Sequence[StoredRun]) -> list[_FindingsColumn]:
    """Return a column for each loop and verifier that these runs name beyond the starter ones."""
    loops: set[str] = set()
    verifiers: set[str] = set()
    for stored in page:
        loops.update(stored.run.loops)
        verifiers.update(stored.run.verifiers)
    columns = [_FindingsColumn(name, False) for name in in_order(loops.difference(STARTER_LOOPS))]
    columns += [_FindingsColumn(name, True) for name in in_order(verifiers.difference(STARTER_VERIFIERS))]
    return columns


@for_readers
def decision_list(request: HttpRequest) -> HttpResponse:
    page = page_of(request, Decision.objects.exclude(action__in=Decision.ON_MATCHES).reverse())
    return render(request, "reports/decisions.html", {"page": page, "history": history(page)})
