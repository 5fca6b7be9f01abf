"""The numbers that a story opens with: the bill, the findings, the cost of each, and the escapes."""

from dataclasses import dataclass, field

from dialboard.display import words
from dialboard.display.bill import change_text
from dialboard.display.blocks import Text, in_a_row, plain
from dialboard.figures.base import Period
from dialboard.figures.findings import FindingsFigure, FindingsMeasure, findings_with_known_cost
from dialboard.figures.lanes import FoundMeasure
from dialboard.rules.bill_overview import cost_of_a_run
from dialboard.rules.bills import Bill
from dialboard.rules.measures import ALL_RUNS
from dialboard.rules.yields import Span
from postmortems.parsing.vocabulary import BOTS

from .units import StoryUnit

UNKNOWN = "unknown"


@dataclass(frozen=True)
class KeyFigure:
    """One number, the `hedge` that goes before it, such as "at least", and the page that it leads to."""

    label: str
    value: str
    url: str = ""
    hedge: str = ""
    notes: list[Text] = field(default_factory=list)

    @property
    def sentence(self) -> str:
        return f"{self.label}: {self.hedge}{self.value}."

    @property
    def line(self) -> str:
        """Its sentence and its notes."""
        return plain(in_a_row([[self.sentence], *self.notes]))


def review_cost(bill: Bill, url: str = "", notes: list[Text] | None = None) -> KeyFigure:
    unit = StoryUnit.of(bill)
    amount = unit.amount(bill.total)
    if amount is None:
        return KeyFigure("Review cost", UNKNOWN, notes=notes or [])
    hedge = words.at_least(unit.is_lower_bound(bill.total))
    return KeyFigure("Review cost", unit.written(amount), url, hedge, notes or [])


def runs_and_their_cost(period: Period) -> Text:
    """Say how many runs there were and what one cost, against the period before."""
    bill = period.bill
    unit = StoryUnit.of(bill)
    runs = period.link.runs(period.runs, ALL_RUNS)
    a_run = cost_of_a_run(bill)
    amount = unit.amount(a_run)
    if amount is None:
        return [runs, "."]
    previous = unit.amount(cost_of_a_run(bill.before))
    change = f", {change_text(amount, previous)}" if previous else ""
    return [runs, f". A run cost {unit.hedged(a_run)}{change}."]


def findings(period: Period) -> KeyFigure:
    found = period.figure(FindingsFigure).findings
    if found is None:
        return KeyFigure("Findings", UNKNOWN, notes=[["No review has a known count."]])
    if found.lower_bound and not found.high:
        return KeyFigure("Findings", "none known", notes=[["Some reviews gave no count."]])
    note = "Must Fixes, each counted once."
    if found.low < found.high:
        note = "Must Fixes. Some lack ids."
        if period.totals[FoundMeasure(BOTS)].total:
            note = "Must Fixes. Some may be the same."
    url = period.link.url(FindingsMeasure("high")) if found.high else ""
    hedge = words.at_least(found.lower_bound and found.low == found.high)
    if found.lower_bound and not hedge:
        note += " Some counts are missing."
    return KeyFigure("Findings", words.span(found.low, found.high), url, hedge, [[note]])


def cost_of_a_finding(period: Period) -> KeyFigure:
    """Return the bill over the findings that it paid for. Those of reviews with no known cost are left out."""
    label = "Cost of a finding"
    bill = period.bill
    unit = StoryUnit.of(bill)
    amount = unit.amount(bill.total)
    found = period.figure(FindingsFigure).findings
    if amount is None or found is None:
        return KeyFigure(label, UNKNOWN)
    if not found.high and not found.lower_bound:
        return KeyFigure(label, "no finding")
    paid_for = findings_with_known_cost(period.totals)
    if any(item.flat_money for item in bill.items):
        paid_for = Span(found.low, found.high)
    if not paid_for.high:
        return KeyFigure(label, UNKNOWN)
    if found.lower_bound or unit.is_lower_bound(bill.total):
        return KeyFigure(label, unit.for_each(amount, paid_for), hedge="about ")
    return KeyFigure(label, unit.for_each(amount, paid_for))


def escapes(recorded: int, url: str = "") -> KeyFigure:
    """Nobody can know that nothing escaped, so there is no zero."""
    if not recorded:
        return KeyFigure("Escapes", "none recorded")
    return KeyFigure("Escapes", f"{recorded:,}", url, notes=[["Defects found after the merge."]])
