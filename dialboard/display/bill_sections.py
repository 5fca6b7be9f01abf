"""The bill's tables: what the money went on, against the period before."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar

from dialboard.rules import bill_overview
from dialboard.rules.bill_measures import BillItemMeasure, ReviewShareMeasure, RunTimeMeasure, item_kind
from dialboard.rules.bills import Bill, dearest_first, grouped
from dialboard.rules.meters import CLASSES, ReviewKind, Unit
from dialboard.rules.pricing import BillLine, Charges, PriceSource

from . import words
from .bill import change_text, comparable, cost_text, like_for_like, money_text, tokens_text
from .blocks import Section, Text, TextCell, TextTable, absent, cell
from .links import RunLinks
from .price_sources import CLASS_NAMES

K = TypeVar("K", bound=Hashable)
_FLAT_PRICES = "Flat prices"


@dataclass(frozen=True)
class _BillRow:
    """Something that was paid for, with its lines in this period and in the one before."""

    name: TextCell
    now: list[BillLine]
    before: list[BillLine]


def breakdowns(bill: Bill, link: RunLinks) -> list[Section]:
    """Return the bill by loop, lane, verifier and model, and its tokens by class. Empty sections are left out."""
    loops = [_loop_table(bill, link, *loop) for loop in _divided(bill, _loop_of)]
    lanes = _rows(bill, _lane_of, _lane_name)
    verifiers = _rows(bill, _verifier_of, lambda verifier: _verifier_name(bill, link, verifier))
    models = _rows(bill, _model_of, lambda model: cell(model) if model else absent("Model not known"))
    sections = [
        Section("by-loop", "By loop", tables=loops),
        Section("by-lane", "By lane", tables=[_table(bill, "In all loops", lanes)]),
        Section("by-verifier", "By verifier", tables=[_table(bill, "Verifier", verifiers)]),
        Section("by-model", "By model", tables=[_table(bill, "Model", models)]),
        _classes(bill),
    ]
    return [section for section in sections if section.filled]


def _divided(bill: Bill, key: Callable[[BillLine], K | None]) -> dict[K, tuple[list[BillLine], list[BillLine]]]:
    """Return both periods' lines under each key, dearest first. A line whose key is None is left out."""
    now = grouped(bill.lines, key)
    before = grouped(bill.before.lines, key)
    names = [name for name in now | before if name is not None]
    names.sort(key=lambda name: dearest_first(Charges.of(now.get(name, []))))
    return {name: (now.get(name, []), before.get(name, [])) for name in names}


def _rows(bill: Bill, key: Callable[[BillLine], K | None], name_of: Callable[[K], TextCell]) -> list[_BillRow]:
    return [_BillRow(name_of(name), now, before) for name, (now, before) in _divided(bill, key).items()]


def _loop_of(line: BillLine) -> tuple[ReviewKind, str] | None:
    return None if line.meter.kind is ReviewKind.VERIFIER else (item_kind(line.meter.kind), line.meter.review)


def _lane_of(line: BillLine) -> str | None:
    return line.meter.lane if line.meter.in_a_loop else None


def _verifier_of(line: BillLine) -> str | None:
    return line.meter.review if line.meter.kind is ReviewKind.VERIFIER else None


def _model_of(line: BillLine) -> str:
    return _FLAT_PRICES if line.meter.unit is Unit.DAYS else line.meter.model


def _loop_table(bill: Bill, link: RunLinks, kind: ReviewKind, loop: str) -> TextTable:
    """Return a loop's lanes, under their total if there are several."""
    rows = []
    by_lane = _divided(bill, lambda line: line.meter.lane if _loop_of(line) == (kind, loop) else None)
    for lane, (now, before) in by_lane.items():
        name = cell("Fits no loop") if kind is ReviewKind.OTHER else _lane_name(lane)
        note = [*_runs(bill, link, BillItemMeasure(kind, loop, lane))]
        if any(line.meter.kind is ReviewKind.SHADOW for line in now):
            note.append(", shadow reviews included")
        rows.append(_BillRow(TextCell(name.text, note, name.faint), now, before))
    if len(rows) > 1:
        rows.insert(0, _BillRow(cell("All lanes"), *_divided(bill, _loop_of)[kind, loop]))
    return _table(bill, "Other" if kind is ReviewKind.OTHER else words.loop(loop), rows)


def _lane_name(lane: str) -> TextCell:
    return cell(words.lane(lane)) if lane else absent("Lane not known")


def _verifier_name(bill: Bill, link: RunLinks, verifier: str) -> TextCell:
    return cell(words.verifier(verifier), note=_runs(bill, link, BillItemMeasure(ReviewKind.VERIFIER, verifier, "")))


def _runs(bill: Bill, link: RunLinks, measure: BillItemMeasure) -> Text:
    runs = bill.sum_of(measure).runs
    return [link.runs(runs, measure)] if runs else []


def _table(bill: Bill, heading: str, rows: list[_BillRow]) -> TextTable:
    columns = {heading: [row.name for row in rows]}
    if bill.total.money is not None:
        columns["Money and share"] = [_money(bill, row.now) for row in rows]
    columns["Tokens"] = [_tokens(row.now) for row in rows]
    if bill.before.lines:
        columns["Period before"] = [_before(bill, row.now, row.before) for row in rows]
    return TextTable.from_columns(columns)


def money_cell(lines: list[BillLine], currency: str, whole: float | None = None) -> TextCell:
    """Return the money of some lines, with its share of `whole`, or why there is none."""
    charges = Charges.of(lines)
    said = money_text(charges, currency)
    if _is_covered(lines):
        return absent("in a flat price")
    if said is None:
        return absent("no price" if charges.tokens else "unknown")
    return cell(said, note=[f"{words.percent(charges.money / whole)}"] if charges.money and whole else ())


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
    now, earlier = like_for_like(Charges.of(lines), Charges.of(earlier_lines))
    said = cost_text(earlier, bill.currency)
    if said is None:
        return absent("unknown")
    amounts = comparable(now, earlier)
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
        return absent("in a stated, measured or flat price")
    money = money_cell(by_class, currency) if Charges.of(by_class).money is not None else absent("no price")
    if len(by_class) == len(lines) or money.faint:
        return money
    tokens = words.tokens(sum(line.quantity for line in by_class))
    return cell(*money.text, note=[f"for {tokens}; the rest is in a stated, measured or flat price"])


def key_facts(bill: Bill, link: RunLinks) -> dict[str, TextCell]:
    """Return the cost of a run, review's share of all spending, and the runs' time, under their headings."""
    return {
        "Review in an average run": _cost_of_a_run(bill),
        "Review's share of all spending": _share(bill, link),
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
        return absent("unknown", ["No run gives both its reviews' cost and its total."])
    note: Text = ["of the tokens in ", link.runs(share.runs, ReviewShareMeasure("all")), " with a known total"]
    if share.in_dollars:
        note = ["of the stated cost of ", link.runs(share.runs, ReviewShareMeasure("all_usd"))]
    if share.measured:
        note = ["of the tokens in the agents' transcripts"]
    if share.rough:
        return cell(f"about {words.percent(share.share)}", note=[*note, ", some of which give only a lower bound"])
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
