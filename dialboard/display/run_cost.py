"""What one run's reviews cost, as a section of its page."""

from collections.abc import Iterator
from dataclasses import dataclass

from dialboard.rules.costs import Spend
from dialboard.rules.expenses import spending_of
from dialboard.rules.meters import CLASSES, ReviewKind
from dialboard.rules.pricing import BillLine, Charges, DayPrices, PriceSource
from dialboard.rules.reviewed_run import ReviewedRun
from postmortems.parsing import Run

from . import run_cells, words
from .bill import tokens_text
from .bill_sections import money_cell
from .blocks import Section, Text, TextCell, TextTable, absent, cell
from .price_sources import CLASS_NAMES, SOURCE_NAMES


@dataclass(frozen=True)
class _CostRow:
    """Only a lane that steered its loop, or a verifier, has a `spend`."""

    name: str
    lines: list[BillLine]
    spend: Spend | None = None


def cost_section(reviewed: ReviewedRun, prices: DayPrices) -> Section:
    lines = prices.lines(spending_of(reviewed.expenses))
    rows = list(_rows(reviewed, lines))
    columns = {"Review": [cell(row.name) for row in rows], "Tokens": [_tokens(row.lines) for row in rows]}
    if Charges.of(lines).money is not None:
        columns["Money"] = [_money(row.lines, prices.book.currency) for row in rows]
    columns["Time"] = [run_cells.seconds(row.spend.seconds) if row.spend else absent("") for row in rows]
    columns["Model and effort"] = [_setup(row.spend) for row in rows]
    unplaced = [[cell(words.review(name)), run_cells.tokens(tokens)] for name, tokens in reviewed.unplaced.items()]
    tables = [TextTable.from_columns(columns), TextTable(["Spent in no pass", "Tokens"], unplaced)]
    return Section("cost", "Review cost", (), tables, "No review is known to have run.", list(_notes(lines, prices)))


def _rows(reviewed: ReviewedRun, lines: list[BillLine]) -> Iterator[_CostRow]:
    """Yield each lane and verifier, each shadow lane, and the total, which has what was spent in no pass too."""
    for spend in reviewed.whole_spends:
        if _is_an_unbilled_bot(reviewed.run, spend):
            continue
        kind = ReviewKind.LOOP if spend.lane else ReviewKind.VERIFIER
        name = words.reviewer(spend.review, None, spend.lane)
        yield _CostRow(name, _lines_of(lines, kind, spend.review, spend.lane), spend)
    for expense in reviewed.expenses:
        if expense.kind is ReviewKind.SHADOW:
            name = f"{words.review(expense.review, None, expense.lane)}, in shadow"
            yield _CostRow(name, _lines_of(lines, expense.kind, expense.review, expense.lane))
    charges = Charges.of(lines)
    if charges.tokens or charges.money:
        yield _CostRow("All review", lines)


def _is_an_unbilled_bot(run: Run, spend: Spend) -> bool:
    """Return whether it is a bot that states no cost for this run. A subscription is in the bill, and in no run."""
    if not run.is_swept(spend.review, spend.lane):
        return False
    own = [review for review in run.reviews if review.from_bot and review.lane == spend.lane]
    return all(review.cost_usd is None and review.tokens is None for review in own)


def _lines_of(lines: list[BillLine], kind: ReviewKind, review: str, lane: str) -> list[BillLine]:
    return [line for line in lines if (line.meter.kind, line.meter.review, line.meter.lane) == (kind, review, lane)]


def _tokens(lines: list[BillLine]) -> TextCell:
    said = tokens_text(Charges.of(lines))
    classes = []
    for unit in CLASSES:
        if tokens := sum(line.quantity for line in lines if line.meter.unit is unit):
            classes.append(f"{words.tokens(tokens)} {CLASS_NAMES[unit]}")
    note = [", ".join(classes)] if classes else []
    return cell(said, note=note) if said else absent("unknown", note)


def _money(lines: list[BillLine], currency: str) -> TextCell:
    money = money_cell(lines, currency)
    if money.faint:
        return money
    sources = {line.price.source for line in lines}
    names = [name for source, name in SOURCE_NAMES.items() if source in sources and source is not PriceSource.FLAT]
    if PriceSource.FLAT in sources:
        names.append("beyond flat prices")
    return cell(*money.text, note=[", ".join(names)])


def _setup(spend: Spend | None) -> TextCell:
    if spend is None:
        return absent("")
    return run_cells.known(", ".join(filter(None, [spend.model, spend.effort])) or None)


def _notes(lines: list[BillLine], prices: DayPrices) -> Iterator[Text]:
    if any(line.price.source is PriceSource.LIST for line in lines):
        yield [f"List prices are as of {words.day(prices.list_day)}. A subscription may cost less."]
