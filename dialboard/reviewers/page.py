"""The Reviewers page: which reviewer can we cancel?"""

from dataclasses import dataclass, replace

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse

from dialboard.display import words
from dialboard.display.blocks import TextTable
from dialboard.figures.base import review_order
from dialboard.intake.feed_status import shortfalls
from dialboard.profiles.cutting import CutPlanner
from dialboard.rules.bills import Bill
from dialboard.tallies.caching import stamp_read_once
from dialboard.tallies.forms import ScopeForm, filter_choices, latest_or_this_week
from dialboard.tallies.periods import NamedPeriod
from dialboard.tallies.scope import Scope
from dialboard.web.access import for_readers
from dialboard.web.action_forms import page_with_forms
from dialboard.web.api import problems
from postmortems.parsing.vocabulary import BOTS

from .addresses import reviewers_url
from .bot_verdict import bots_verdict
from .choice import choose_bot
from .lane_table import lane_table
from .lane_verdict import lanes_verdict
from .overlap import Overlap, overlap_of
from .price_form import BotPricesForm
from .verdicts import Verdict
from .work import LaneWork, work_by_loop

_DAYS_A_MONTH = 30


@dataclass(frozen=True)
class LoopSection:
    loop: str
    title: str
    verdict: Verdict
    table: TextTable
    overlap: Overlap | None
    has_marks: bool


@dataclass(frozen=True)
class _PeriodTab:
    label: str
    url: str
    is_current: bool


@for_readers
@stamp_read_once()
def reviewers_page(request: HttpRequest) -> HttpResponse:
    planner = CutPlanner(requested_scope(request))
    by_loop = work_by_loop(planner.scope.totals())
    sections = [_section(lanes, planner) for lanes in by_loop.values()]
    sections.sort(key=_first_things_first)
    context = {
        "period_line": period_line(planner.bill, planner.scope),
        "tabs": _period_tabs(planner.scope),
        "has_any_lane": bool(by_loop or work_by_loop(Scope().totals())),
        "has_bots": bool(planner.board.bots.known),
        "shortfalls": list(shortfalls()),
        "sections": sections,
        "has_charts": any(section.overlap for section in sections),
        "currency": planner.bill.currency,
    }
    prices = BotPricesForm(request, _paces(by_loop.get(BOTS, []), planner))
    return page_with_forms(request, "reviewers/reviewers.html", context | filter_choices(planner.scope), prices)


def requested_scope(request: HttpRequest) -> Scope:
    """Return the runs that are asked for. With no period they are all, since a sweep brings months at once."""
    form = ScopeForm(request.GET)
    if not form.is_valid():
        raise BadRequest(problems(form))
    scope = form.scope()
    if scope.first or scope.last:
        return scope
    return replace(scope, last=latest_or_this_week())


def period_line(bill: Bill, scope: Scope) -> str:
    line = f"{words.day(bill.first.monday)} to {words.day(bill.last.sunday)}"
    for name, value in scope.filters.items():
        line += f", {name.replace('_', ' ')} {value}"
    return line


def _section(lanes: list[LaneWork], planner: CutPlanner) -> LoopSection:
    loop = lanes[0].loop
    verdict = bots_verdict(choose_bot(planner.board), planner) if loop == BOTS else lanes_verdict(lanes, planner)
    return LoopSection(
        loop=loop,
        title=words.loop(loop),
        verdict=verdict,
        table=lane_table(lanes, planner),
        overlap=overlap_of(lanes, planner.scope.totals()),
        has_marks=any(work.addressed or work.dismissed for work in lanes),
    )


def _first_things_first(section: LoopSection) -> tuple[object, ...]:
    """Return a key that puts the bots first, then the loops with a lane to drop, then those with most lanes."""
    return section.loop != BOTS, not section.verdict.actions, -len(section.table.rows), review_order(section.loop)


def _period_tabs(scope: Scope) -> list[_PeriodTab]:
    last = latest_or_this_week()
    tabs = []
    for period in NamedPeriod:
        its_scope = replace(scope, first=period.first_week(last), last=last)
        tabs.append(_PeriodTab(period.label, reviewers_url(its_scope), its_scope == scope))
    return tabs


def _paces(bots: list[LaneWork], planner: CutPlanner) -> dict[str, str]:
    """Return the bots to ask about, each with how many reviews it gave a month. One that is off keeps its price."""
    priced = {flat.lane for flat in planner.bill.book.flat_prices if flat.loop == BOTS}
    days = planner.bill.days
    paces = {}
    for work in bots:
        if work.lane in priced & planner.board.bots.off:
            continue
        given = work.reviews - work.failed
        a_month = round(given * _DAYS_A_MONTH / max(1, days))
        if days >= _DAYS_A_MONTH and a_month:
            paces[work.lane] = f"about {words.count(a_month, 'review')} a month here"
        else:
            paces[work.lane] = f"{words.count(given, 'review')} here"
    return paces
