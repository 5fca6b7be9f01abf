"""Where each price of a bill came from, and what has no price."""

from collections.abc import Iterator
from decimal import Decimal

from dialboard.rules import bill_overview
from dialboard.rules.bill_measures import BilledRunsMeasure
from dialboard.rules.bills import Bill, grouped
from dialboard.rules.list_prices import list_name
from dialboard.rules.meters import CLASSES, Basis, Unit
from dialboard.rules.prices import FlatPrice, PriceBook, TokenPrice, is_dollars
from dialboard.rules.pricing import TOKENS_PRICED_TOGETHER, BillLine, Charges, PriceSource

from . import words
from .blocks import Section, Text, TextCell, TextTable, cell
from .links import RunLinks

CLASS_NAMES = {
    Unit.INPUT: "input",
    Unit.OUTPUT: "output",
    Unit.CACHE_READ: "cache reads",
    Unit.CACHE_WRITE: "cache writes",
    Unit.UNCLASSED: "no class given",
}
SOURCE_NAMES = {
    PriceSource.FLAT: "flat price",
    PriceSource.STATED: "stated cost",
    PriceSource.OWN: "your price",
    PriceSource.LIST: "list price",
}


def sources_section(bill: Bill) -> Section:
    rows = []
    for source, name in SOURCE_NAMES.items():
        lines = [line for line in bill.lines if line.price.source is source]
        for subject, its_lines in sorted(grouped(lines, _subject).items()):
            money = words.money(Charges.of(its_lines).money or 0, bill.currency)
            rows.append([cell(words.sentence(name)), _price(bill, subject, its_lines), cell(money)])
    return Section(
        "prices",
        "Where each price came from",
        ["Prices for tokens are for a million."] if any(line.price.money for line in bill.lines) else [],
        [TextTable(["Kind", "Price", "Money"], rows)],
        "Nothing here has a price.",
        list(_source_notes(bill)),
    )


def _subject(line: BillLine) -> str:
    """Return what a line's price is the price of."""
    if line.price.source is PriceSource.FLAT:
        return words.review(line.meter.review, None, line.meter.lane)
    if line.price.source is PriceSource.OWN:
        return line.price.entry
    if line.price.source is PriceSource.STATED:
        return "As the records give it"
    if line.meter.basis is Basis.LISTED:
        return "As measured, request by request"
    return line.meter.model


def _price(bill: Bill, subject: str, lines: list[BillLine]) -> TextCell:
    meter, price, _ = lines[0]
    if price.source is PriceSource.FLAT:
        return cell(subject, note=["; ".join(_flat_prices(bill, meter.review, meter.lane))])
    if price.source is PriceSource.OWN:
        return cell(subject, note=[token_price_text(dict(bill.book.token_prices)[subject], bill.currency)])
    if price.source is PriceSource.LIST and meter.basis is not Basis.LISTED:
        return cell(subject, note=[_rates_paid(lines, bill.currency)])
    return cell(subject)


def _flat_prices(bill: Bill, loop: str, lane: str) -> Iterator[str]:
    for flat in bill.book.flat_prices:
        if flat.overlaps(FlatPrice(loop, lane, 0, start=bill.first.monday, end=bill.last.sunday)):
            yield flat_price_text(flat, bill.currency)


def flat_price_text(flat: FlatPrice, currency: str) -> str:
    """Return a subscription's terms, such as "$100.00 a month, for 5 seats, from 1 July 2026"."""
    parts = [f"{words.money(flat.monthly * flat.seats, currency)} a month"]
    if flat.seats > 1:
        parts.append(f"for {flat.seats:,} seats")
    if flat.start:
        parts.append(f"from {words.day(flat.start)}")
    if flat.end:
        parts.append(f"until {words.day(flat.end)}")
    return ", ".join(parts)


def token_price_text(price: TokenPrice, currency: str) -> str:
    """Return a price for a million tokens, with each class that has its own."""
    parts = []
    for unit in CLASSES:
        amount = getattr(price, unit.value)
        if amount is not None:
            parts.append(f"{CLASS_NAMES[unit]} {_exact(amount, currency)}")
    if price.total is not None:
        parts.append(("other tokens " if parts else "") + _exact(price.total, currency))
    return ", ".join(parts)


def _rates_paid(lines: list[BillLine], currency: str) -> str:
    """Return each class's price, or its lowest and highest if it changed during the period."""
    by_unit = grouped(lines, lambda line: line.meter.unit)
    parts = []
    for unit in CLASSES:
        rates = sorted({line.price.money * TOKENS_PRICED_TOGETHER for line in by_unit.get(unit, [])})
        if rates:
            ends = dict.fromkeys([_exact(rates[0], currency), _exact(rates[-1], currency)])
            parts.append(f"{CLASS_NAMES[unit]} {' to '.join(ends)}")
    return ", ".join(parts)


def _exact(amount: float, currency: str) -> str:
    """Write a price with all its decimals, since cents would round many of them away."""
    if round(amount, 2) == round(amount, 6):
        return words.money(amount, currency)
    sign = f"{currency} " if currency.isalpha() else currency
    return f"{sign}{Decimal(str(round(amount, 6))):f}"


def _source_notes(bill: Bill) -> Iterator[Text]:
    if bill.list_date:
        yield [
            f"List prices are from {list_name()}, as they stood in each week up to {words.day(bill.list_date)}. "
            "Only a measured review can have a long-context rate."
        ]
    in_dollars = any(line.price.source in (PriceSource.STATED, PriceSource.LIST) for line in bill.lines)
    if in_dollars and (note := _rate_note(bill.book)):
        yield [note]
    if bill.is_filtered and any(item.flat_money for item in bill.items):
        yield ["These runs bear their share of each flat price, by the runs that its lane reviewed."]


def _rate_note(book: PriceBook) -> str:
    if is_dollars(book.currency) or book.usd_rate is None:
        return ""
    return f"US dollars are converted at your rate: {_exact(book.usd_rate, book.currency)} each."


def what_is_missing(bill: Bill, link: RunLinks) -> list[Text]:
    """Return a sentence for each reason why the money is unknown or a lower bound."""
    missing = [line for line in bill.lines if line.is_unpriced]
    has_gaps = any(line.meter.unit in (Unit.TOKEN_GAPS, Unit.DOLLAR_GAPS) for line in missing)
    said = [*_unrecorded(bill, link, has_gaps), *_unpriced_bots(bill, missing)]
    of_tokens = [line for line in missing if line.meter.unit in CLASS_NAMES]
    for (payer, only_reads), lines in sorted(grouped(of_tokens, lambda line: _unpriced(bill.book, line)).items()):
        said.append([_no_price(bill.book, payer, only_reads, lines)])
    if dollars := bill_overview.dollars_left_out(bill):
        said.append([f"{words.money(dollars, 'US$')} is left out, since Settings has no rate for the dollar."])
    return said


def _unrecorded(bill: Bill, link: RunLinks, has_gaps: bool) -> Iterator[Text]:
    unknown = BilledRunsMeasure("unknown" if has_gaps else "silent")
    if runs := bill.sum_of(unknown).runs:
        yield ["No cost of review was recorded in ", link.runs(runs, unknown), "."]
    partial = BilledRunsMeasure("partial")
    if has_gaps and (runs := bill.sum_of(partial).runs):
        yield ["The cost of some reviews was not recorded in ", link.runs(runs, partial), "."]


def _unpriced_bots(bill: Bill, missing: list[BillLine]) -> Iterator[Text]:
    for meter in sorted({line.meter for line in missing if line.meter.unit is Unit.PULL_REQUESTS}):
        days = " for some of the days on which it reviewed" if bill.flat_money(meter.review, meter.lane) else ""
        yield [f"The bot {words.lane(meter.lane)} has no flat price{days}."]


def _unpriced(book: PriceBook, line: BillLine) -> tuple[str, bool]:
    """Return whose price a line lacks, and whether the lead's price for it lacks only cache reads."""
    entries = book.entries_for(line.meter.model, line.meter.paid_by)
    if entries and line.meter.unit is Unit.CACHE_READ:
        return entries[0][0], True
    return line.meter.model or line.meter.paid_by, False


def _no_price(book: PriceBook, payer: str, only_reads: bool, lines: list[BillLine]) -> str:
    if only_reads:
        reads = words.tokens(sum(line.quantity for line in lines))
        return f"Your price for {payer} has none for cache reads, so {reads} of them are left out."
    tokens = words.tokens(Charges.of(lines).tokens or sum(line.quantity for line in lines))
    if not payer:
        return f"{tokens} tokens have no price, since neither their model nor their lane is known."
    if all(line.meter.unit is Unit.UNCLASSED for line in lines):
        return f"{tokens} tokens of {payer} have no class, so they need a single price of yours."
    if not book.dollar:
        return f"{tokens} tokens of {payer} have no price in {book.currency}."
    return f"{tokens} tokens of {payer} have neither a price of yours nor a list price."
