"""The bill's page."""

from dataclasses import dataclass, replace
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from dialboard.display import bill as bill_words
from dialboard.display.bill_sections import breakdowns, key_facts
from dialboard.display.blocks import Text
from dialboard.display.price_sources import sources_section, what_is_missing
from dialboard.rules.bill_measures import BillItemMeasure
from dialboard.rules.cost_jumps import CostJump
from dialboard.rules.meters import ReviewKind
from dialboard.rules.weeks import Week
from dialboard.tallies.forms import filter_choices
from dialboard.tallies.links import Links
from dialboard.tallies.periods import NamedPeriod
from dialboard.tallies.scope import Scope
from dialboard.web.access import for_readers, is_lead

from . import titles
from .queries import requested_report
from .report import Report


@dataclass(frozen=True)
class _PeriodButton:
    label: str
    query: str
    is_current: bool


@for_readers
def bill_page(request: HttpRequest) -> HttpResponse:
    report = requested_report(request.GET, None, unless_asked=NamedPeriod.FOUR_WEEKS)
    bill = report.period.bill
    link = report.period.link
    context = {
        "report": report,
        "period": titles.dates_and_filters(report),
        "periods": [_button(report, period) for period in NamedPeriod],
        "bill": bill,
        "total": bill_words.cost_text(bill.total, bill.currency),
        "tokens": bill_words.tokens_text(bill.total),
        "comparison": bill_words.comparison(bill),
        "price_note": bill_words.price_note(bill),
        "jumps": [_jump(report, jump) for jump in bill.jumps],
        "facts": key_facts(bill, link),
        "missing": what_is_missing(bill, link),
        "sections": [*breakdowns(bill, link), sources_section(bill)],
        "query": urlencode(replace(report.scope, first=report.first).query),
        "can_set_prices": is_lead(request),
    }
    return render(request, "reports/bill.html", context | filter_choices(replace(report.scope, first=report.first)))


def _button(report: Report, period: NamedPeriod) -> _PeriodButton:
    query = urlencode({"period": period.value, "to": report.week} | report.filters)
    is_current = report.scope.first == period.first_week(report.last)
    return _PeriodButton(period.label, query, is_current)


def _jump(report: Report, jump: CostJump) -> Text:
    """Return a jump in words, with a link to the reviewer's runs since."""
    since = Links(Scope(Week.parse(jump.since), report.last, other_than=(), **report.filters))
    kind = ReviewKind.LOOP if jump.lane else ReviewKind.VERIFIER
    runs = since("See the runs", BillItemMeasure(kind, jump.review, jump.lane or ""))
    return [bill_words.jump_sentence(jump, report.period.bill), " ", runs]
