"""The bill's tables: what the money went on, against the period before."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

from dialboard.rules import bill_overview
from dialboard.rules.bill_measures import BillItemMeasure, ReviewShareMeasure, RunTimeMeasure, item_kind
from dialboard.rules.bills import Bill, dearest_first, grouped
from dialboard.rules.meters import CLASSES, ReviewKind, Unit
from dialboard.rules.pricing import BillLine, Charges, PriceSource

from . import words
from .bill import change_text, comparable, cost_text, money_text, tokens_text
from .blocks import Link, Section, Text, TextCell, TextTable, absent, cell
from .links import RunLinks
from .price_sources import CLASS_NAMES

K = TypeVar("K", bound=Hashable)
_FLAT_PRICES = "Flat prices"


@dataclass(frozen=True)
class _Breakdown(Generic[K]):
    """One way to divide a bill. `key` gives a line's row, or None if it has no place in this table."""

    heading: str
    key: Callable[[BillLine], K | None]
    name: Callable[[K], TextCell]


def breakdowns(bill: Bill, link: RunLinks) -> list[Section]:
    """Return the bill by loop, lane, verifier and model, and its tokens by class. Empty sections are left out."""
    by_loop = _Breakdown("Loop", _loop_of, lambda loop: _loop_name(bill, link, *loop))
    by_lane = _Breakdown("Lane", _lane_of, lambda lane: _lane_name(bill, link, *lane))
    by_verifier = _Breakdown("Verifier", _verifier_of, lambda name: _verifier_name(bill, link, name))
    by_model = _Breakdown("Model", _model_of, lambda model: cell(model) if model else absent("Model not known"))
    sections = [
        Section("loops", "By loop", tables=[_table(bill, by_loop)]),
        Section("by-lane", "By lane", tables=[_table(bill, by_lane)]),
        Section("by-verifier", "By verifier", tables=[_table(bill, by_verifier)]),
        Section("by-model", "By model", tables=[_table(bill, by_model)]),
        _classes(bill),
    ]
    return [section for section in sections if section.filled]


def _loop_of(line: BillLine) -> tuple[ReviewKind, str] | None:
    return None if line.meter.kind is ReviewKind.VERIFIER else (item_kind(line.meter.kind), line.meter.review)


def _lane_of(line: BillLine) -> tuple[str, str] | None:
    return (line.meter.review, line.meter.lane) if line.meter.in_a_loop else None


def _verifier_of(line: BillLine) -> str | None:
    return line.meter.review if line.meter.kind is ReviewKind.VERIFIER else None


def _model_of(line: BillLine) -> str:
    return _FLAT_PRICES if line.meter.unit is Unit.DAYS else line.meter.model


def _loop_name(bill: Bill, link: RunLinks, kind: ReviewKind, loop: str) -> TextCell:
    measures = [item.measure for item in bill.items if (item.kind, item.review) == (kind, loop) and item.runs]
    name = "Other" if kind is ReviewKind.OTHER else words.loop(loop)
    note = ["reviewers' spending that fits no loop"] if kind is ReviewKind.OTHER else []
    return cell(link.any_of(name, measures) if measures else name, note=note)


def _lane_name(bill: Bill, link: RunLinks, loop: str, lane: str) -> TextCell:
    note: list[str | Link] = [words.loop(loop), *_runs(bill, link, BillItemMeasure(ReviewKind.LOOP, loop, lane), ", ")]
    in_shadow = [line.meter for line in bill.lines if line.meter.kind is ReviewKind.SHADOW]
    if any((meter.review, meter.lane) == (loop, lane) for meter in in_shadow):
        note.append(", with shadow reviews")
    return cell(words.lane(lane) or "Lane not known", note=note)


def _verifier_name(bill: Bill, link: RunLinks, verifier: str) -> TextCell:
    return cell(words.verifier(verifier), note=_runs(bill, link, BillItemMeasure(ReviewKind.VERIFIER, verifier, "")))


def _runs(bill: Bill, link: RunLinks, measure: BillItemMeasure, before: str = "") -> Text:
    runs = bill.sum_of(measure).runs
    return [before, link.runs(runs, measure)] if runs else []


def _table(bill: Bill, breakdown: _Breakdown[K]) -> TextTable:
    """Return a row for all that either period paid for, dearest first."""
    now = grouped(bill.lines, breakdown.key)
    before = grouped(bill.before.lines, breakdown.key)
    keys = [key for key in now | before if key is not None]
    keys.sort(key=lambda key: dearest_first(Charges.of(now.get(key, []))))
    columns = {breakdown.heading: [breakdown.name(key) for key in keys]}
    if bill.total.money is not None:
        columns["Money"] = [_money(bill, now.get(key, [])) for key in keys]
    columns["Tokens"] = [_tokens(now.get(key, [])) for key in keys]
    if before:
        columns["Period before"] = [_before(bill, now.get(key, []), before.get(key, [])) for key in keys]
    return TextTable.from_columns(columns)


def money_cell(lines: list[BillLine], currency: str, whole: float | None = None) -> TextCell:
    """Return the money of some lines, with its share of `whole`, or why there is none."""
    charges = Charges.of(lines)
    said = money_text(charges, currency)
    if _is_covered(lines):
        return absent("in a flat price")
    if said is None:
        return absent("no price" if charges.tokens else "unknown")
    return cell(said, note=[f"{words.percent(charges.money / whole)} of the bill"] if charges.money and whole else ())


def _is_covered(lines: list[BillLine]) -> bool:
    """Return whether these lines are all paid for by a flat price that is not among them."""
    return bool(lines) and all(line.price.source is PriceSource.FLAT and not line.price.money for line in lines)


def _money(bill: Bill, lines: list[BillLine]) -> TextCell:
    return money_cell(lines, bill.currency, bill.total.money) if lines else absent("nothing")


def _tokens(lines: list[BillLine]) -> TextCell:
    if all(line.meter.unit is Unit.DAYS for line in lines):
        return absent("none")
    said = tokens_text(Charges.of(lines))
    return cell(said) if said else absent("unknown")


def _before(bill: Bill, lines: list[BillLine], earlier_lines: list[BillLine]) -> TextCell:
    """The change is given only between two whole periods."""
    if not earlier_lines:
        return absent("nothing")
    if _is_covered(earlier_lines):
        return absent("in a flat price")
    earlier = Charges.of(earlier_lines)
    said = cost_text(earlier, bill.currency)
    if said is None:
        return absent("unknown")
    amounts = comparable(Charges.of(lines), earlier)
    if amounts is None or bill.so_far or bill.before.starts_before_records:
        return cell(said)
    return cell(said, note=[f"{change_text(*amounts)} since"])


def _classes(bill: Bill) -> Section:
    by_unit = grouped(bill.lines, lambda line: line.meter.unit)
    rows = []
    if any(unit in by_unit for unit in CLASSES):
        for unit, tokens in bill_overview.tokens_by_class(bill).items():
            if tokens is not None:
                name = cell(words.sentence(CLASS_NAMES[unit]))
                rows.append([name, cell(words.tokens(tokens)), _class_money(by_unit[unit], bill.currency)])
    intro = "Every other number of tokens leaves out cache reads."
    return Section("classes", "Tokens by class", [intro], [TextTable(["Class", "Tokens", "Money"], rows)])


def _class_money(lines: list[BillLine], currency: str) -> TextCell:
    """A flat price, a stated cost and a measured list price are for all classes together, and have no part here."""
    by_class = [
        line for line in lines if line.price.money or line.price.source in (PriceSource.OWN, PriceSource.MISSING)
    ]
    if not by_class:
        return absent("not priced by class")
    money = money_cell(by_class, currency) if Charges.of(by_class).money is not None else absent("no price")
    if len(by_class) == len(lines) or money.faint:
        return money
    return cell(*money.text, note=[f"for {words.tokens(sum(line.quantity for line in by_class))} priced by class"])


def key_facts(bill: Bill, link: RunLinks) -> dict[str, TextCell]:
    """Return the cost of a run, review's share of all spending, and the runs' time, under their headings."""
    return {
        "Review in an average run": _cost_of_a_run(bill),
        "Review's share of all tokens": _share(bill, link),
        "Time in an average run": _time(bill, link),
    }


def _cost_of_a_run(bill: Bill) -> TextCell:
    cost = bill_overview.cost_of_a_run(bill)
    tokens = round(cost.tokens) if cost.tokens else None
    charges = Charges(tokens, cost.money, cost.tokens_lower_bound, cost.money_lower_bound)
    said = cost_text(charges, bill.currency)
    if said is None:
        return absent("unknown", ["No run gives what its reviews cost."])
    if not cost.runs:
        return cell(said, note=["in flat prices"])
    note = f"over {words.count(cost.runs, 'run')}"
    if tokens and cost.money is not None:
        note = f"{tokens_text(charges)} tokens, {note}"
    return cell(said, note=[note])


def _share(bill: Bill, link: RunLinks) -> TextCell:
    share = bill_overview.review_share(bill)
    if share is None:
        return absent("unknown", ["No run gives both its reviews' tokens and its total."])
    note: Text = ["in ", link.runs(share.runs, ReviewShareMeasure("all")), " with a known total"]
    return cell(words.at_least(share.lower_bound), words.percent(share.share), note=note)


def _time(bill: Bill, link: RunLinks) -> TextCell:
    times = bill_overview.run_times(bill)
    if times.active_s is not None and times.idle_s is not None:
        idle = words.duration(times.idle_s / times.split_runs) if times.idle_s else "no time"
        note: Text = [f"and {idle} idle, in ", link.runs(times.split_runs, RunTimeMeasure("split")), " with both"]
        return cell(f"{words.duration(times.active_s / times.split_runs)} active", note=note)
    if times.elapsed_s is None:
        return absent("unknown", ["No run gives its wall clock."])
    note = ["on the wall clock of ", link.runs(times.runs, RunTimeMeasure("elapsed")), ". None tells idle time apart."]
    return cell(words.duration(times.elapsed_s / times.runs), note=note)
