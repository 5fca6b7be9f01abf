"""The findings that only one bot had, which are those that the planner would miss without it."""

from collections.abc import Sequence

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from dialboard.display import words
from dialboard.display.blocks import Link, TextCell, TextTable, absent, cell
from dialboard.profiles.cutting import CutPlanner, cuts_url
from dialboard.rules.cuts import bot_cut
from dialboard.rules.cuts.measures import SavingMeasure
from dialboard.rules.cuts.parts import replay_part
from dialboard.tallies.caching import stamp_read_once
from dialboard.tallies.sheets import sheets_of
from dialboard.web.access import for_readers
from dialboard.web.paging import page_of
from postmortems.models import StoredRun
from postmortems.parsing import Run
from postmortems.parsing.bot_covers import covers
from postmortems.parsing.record import NamedFinding
from postmortems.parsing.review_findings import Defect

from .addresses import matches_url, reviewers_url
from .page import period_line, requested_scope

RUNS_A_PAGE = 40
COLUMNS = ["Finding", "Severity", "Pull request", "Its alone", "The bot's mark"]


@for_readers
@stamp_read_once()
def findings_page(request: HttpRequest) -> HttpResponse:
    planner = CutPlanner(requested_scope(request))
    lane = request.GET.get("lane", "").strip().lower()
    if not lane:
        return redirect(reviewers_url(planner.scope))
    if lane not in planner.board.bots.known:
        raise Http404("No pull request has a bot of that name.")
    replayed = planner.singles.replay(bot_cut(lane))
    page = page_of(request, _runs_surest_first(planner, lane), RUNS_A_PAGE)
    context = {
        "name": words.lane(lane),
        "period_line": period_line(planner.bill, planner.scope),
        "replayed": replayed,
        "findings": words.span(replayed.missed.low, replayed.missed.high),
        "table": TextTable(COLUMNS, _rows(planner, lane, list(page))),
        "page": page,
        "reviewers_url": reviewers_url(planner.scope),
        "planner_url": cuts_url(planner.scope, [bot_cut(lane)]),
        "matches_url": matches_url(lane),
    }
    return render(request, "reviewers/findings.html", context)


def _runs_surest_first(planner: CutPlanner, lane: str) -> list[str]:
    cut = bot_cut(lane)
    sure = set(planner.scope.runs(SavingMeasure(cut.dial, cut.to, "low")).values_list("pk", flat=True))
    return sorted(planner.past.runs_missing([cut]), key=lambda run_id: run_id not in sure)


def _rows(planner: CutPlanner, lane: str, run_ids: Sequence[str]) -> list[list[TextCell]]:
    sure = []
    possible = []
    for stored, sheet in sheets_of(run_ids):
        lowered = planner.past.settings_of([bot_cut(lane)], stored.zone, stored.change_type)
        for part in sheet.parts:
            missed = replay_part(part.outline, lowered).missed
            for place in sorted(missed.ids):
                defect_id = part.names[place]
                if place in missed.sure_ids:
                    sure.append(_row(stored, lane, defect_id, cell("Surely")))
                else:
                    doubt = _doubt(stored.run, lane, defect_id, planner.board.bots.off)
                    possible.append(_row(stored, lane, defect_id, cell("Perhaps", note=[doubt])))
            if missed.unnamed:
                unnamed = absent(f"{words.count(missed.unnamed, 'finding')} with no name")
                possible.append([unnamed, absent("not given"), _pull_request(stored), cell("Perhaps"), absent("none")])
    return sure + possible


def _row(stored: StoredRun, lane: str, defect_id: str, how_sure: TextCell) -> list[TextCell]:
    finding = _own_finding(stored.run, lane, defect_id)
    title = finding.title or defect_id
    return [
        cell(Link(title, finding.url) if finding.url else title, note=[finding.place] if finding.place else []),
        cell(finding.severity) if finding.severity else absent("not given"),
        _pull_request(stored),
        how_sure,
        cell(words.sentence(finding.mark)) if finding.mark else absent("none"),
    ]


def _own_finding(run: Run, lane: str, defect_id: str) -> NamedFinding:
    """Return the defect in this bot's words, or in a postmortem's where no comment of the bot was read."""
    for review in run.reviews_by_bot(lane):
        for finding in review.findings:
            if finding.defect == defect_id and finding.must_fix:
                return finding
    defect = run.defects.get(defect_id, Defect())
    return NamedFinding(title=defect.title, severity=defect.severity)


def _doubt(run: Run, lane: str, defect_id: str, off: frozenset[str]) -> str:
    for cover in covers(run):
        if (cover.lane, cover.defect) == (lane, defect_id) and cover.proposed - off:
            others = ", ".join(map(words.lane, sorted(cover.proposed - off)))
            return f"proposed match with {others}"
    return "not all that the other bots found is known"


def _pull_request(stored: StoredRun) -> TextCell:
    return cell(Link(stored.key, stored.get_absolute_url()), note=[words.day(stored.day)])
