"""The one way from spending to money: a flat price, the stated cost, the lead's price, or the list price."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from functools import lru_cache
from math import fsum
from typing import NamedTuple, Self

from .list_prices import list_price
from .meters import CLASSES, COUNTED_TOKENS, MICRO, Basis, Meter, ReviewKind, Unit
from .prices import FlatPrice, PriceBook, TokenPrice
from .weeks import Week

TOKENS_PRICED_TOGETHER = 1_000_000
_DOLLAR_UNITS = (Unit.MICRODOLLARS, Unit.DOLLAR_GAPS)


class PriceSource(StrEnum):
    """Where a price came from, in the order in which they are tried."""

    FLAT = "flat"
    STATED = "stated"
    OWN = "own"
    LIST = "list"
    MISSING = "missing"


class UnitPrice(NamedTuple):
    """The money for one of a meter's units. `entry` is the lead's entry that gave it, if one did."""

    source: PriceSource
    money: float = 0.0
    entry: str = ""


_MISSING = UnitPrice(PriceSource.MISSING)
_COVERED = UnitPrice(PriceSource.FLAT)


class BillLine(NamedTuple):
    """Some of a meter's units, at one price."""

    meter: Meter
    price: UnitPrice
    quantity: float

    @property
    def money(self) -> float:
        return self.price.money * self.quantity

    @property
    def is_unpriced(self) -> bool:
        return self.price.source is PriceSource.MISSING


@dataclass(frozen=True)
class Charges:
    """What some reviews cost. Unknown is None, and a sum with a part missing is a lower bound."""

    tokens: int | None
    money: float | None
    tokens_lower_bound: bool
    money_lower_bound: bool

    @classmethod
    def of(cls, lines: Iterable[BillLine]) -> Self:
        tokens = []
        money = []
        lacks_tokens = False
        lacks_money = False
        for line in lines:
            if line.meter.unit in COUNTED_TOKENS:
                tokens.append(line.quantity)
            elif line.meter.unit is Unit.TOKEN_GAPS:
                lacks_tokens = True
            if line.is_unpriced:
                lacks_money = True
            else:
                money.append(line.money)
        return cls(
            tokens=round(fsum(tokens)) if tokens else None,
            money=round(fsum(money), 9) if money else None,
            tokens_lower_bound=bool(tokens) and lacks_tokens,
            money_lower_bound=bool(money) and lacks_money,
        )


@dataclass(frozen=True)
class WeekPrices:
    """The prices of one week, as they are known on `today`."""

    book: PriceBook
    week: Week
    today: date

    @property
    def list_day(self) -> date:
        """The day whose list prices the week takes: its Thursday, which has the price of most of its days."""
        return min(self.week.monday + timedelta(3), self.today)

    @property
    def last_day(self) -> date:
        """The week's last day, or today while it lasts."""
        return self.today if Week.of(self.today) == self.week else self.week.sunday

    def lines(self, spending: Mapping[Meter, int]) -> list[BillLine]:
        """Return this spending with its prices. What a flat price covers costs nothing more."""
        return _lines(self.book, self.list_day, self._covered(), spending)

    def _covered(self) -> dict[tuple[str, str], float]:
        """Return, by loop and lane, the share of the week's days that have a flat price. Sums are kept by week."""
        days: dict[tuple[str, str], set[date]] = {}
        for flat in self.book.flat_prices:
            days.setdefault((flat.loop, flat.lane), set()).update(flat.days_between(self.week.monday, self.last_day))
        days_in_week = (self.last_day - self.week.monday).days + 1
        return {payee: len(its_days) / days_in_week for payee, its_days in days.items()}


@dataclass(frozen=True)
class DayPrices:
    """The prices of one run: its week's, except that a flat price covers all of it or none."""

    book: PriceBook
    day: date
    today: date

    @property
    def list_day(self) -> date:
        return WeekPrices(self.book, Week.of(self.day), self.today).list_day

    def lines(self, spending: Mapping[Meter, int]) -> list[BillLine]:
        """Return this spending with its prices. What a flat price covers costs nothing more."""
        covered = {(flat.loop, flat.lane) for flat in self.book.flat_prices if flat.days_between(self.day, self.day)}
        return _lines(self.book, self.list_day, dict.fromkeys(covered, 1.0), spending)


def _lines(
    book: PriceBook, list_day: date, covered: Mapping[tuple[str, str], float], spending: Mapping[Meter, int]
) -> list[BillLine]:
    """Return the lines of some spending. `covered` is the share that has a flat price, by loop and lane."""
    lines = []
    for meter, quantity in spending.items():
        share = covered.get((meter.review, meter.lane), 0) if meter.in_a_loop else 0
        if share:
            lines.append(BillLine(meter, _COVERED, quantity * share))
        price = unit_price(book, meter, list_day) if share < 1 else None
        if price:
            lines.append(BillLine(meter, price, quantity * (1 - share)))
    return lines


@lru_cache(maxsize=256)
def flat_lines(flat: FlatPrice, first: date, last: date) -> Mapping[Week, BillLine]:
    """Return a line for each week in which a flat price ran, with its days from `first` to `last`."""
    days_by_week: dict[Week, list[date]] = {}
    for day in flat.days_between(first, last):
        days_by_week.setdefault(Week.of(day), []).append(day)
    meter = Meter(ReviewKind.LOOP, flat.loop, flat.lane, "", flat.lane, Basis.TOKENS, Unit.DAYS)
    lines = {}
    for week, days in days_by_week.items():
        a_day = fsum(map(flat.price_on, days)) / len(days)
        lines[week] = BillLine(meter, UnitPrice(PriceSource.FLAT, a_day), len(days))
    return lines


def unit_price(book: PriceBook, meter: Meter, day: date) -> UnitPrice | None:
    """Return the price of one unit where no flat price applies, or None for dollars that play no part."""
    if meter.unit is Unit.PULL_REQUESTS:
        return _MISSING
    if meter.basis is Basis.STATED and book.dollar:
        return _by_dollars(PriceSource.STATED, meter.unit, book.dollar)
    if entries := _entries(book, meter.model, meter.paid_by):
        return _by_own_price(entries, meter.unit)
    if not book.dollar:
        return _MISSING
    if meter.basis is Basis.LISTED:
        return _by_dollars(PriceSource.LIST, meter.unit, book.dollar)
    return _by_list_price(meter, day, book.dollar)


@lru_cache(maxsize=1024)
def _entries(book: PriceBook, model: str, lane: str) -> list[tuple[str, TokenPrice]]:
    return book.entries_for(model, lane)


def _by_dollars(source: PriceSource, unit: Unit, dollar: float) -> UnitPrice:
    """Return a price for a review that gives its dollars. Its tokens are paid for by those."""
    if unit is Unit.DOLLAR_GAPS:
        return _MISSING
    return UnitPrice(source, dollar / MICRO if unit is Unit.MICRODOLLARS else 0.0)


def _by_own_price(entries: list[tuple[str, TokenPrice]], unit: Unit) -> UnitPrice | None:
    if unit in _DOLLAR_UNITS:
        return None
    if unit is Unit.TOKEN_GAPS:
        return _MISSING
    for entry, price in entries:
        for_a_million = price.of(unit)
        if for_a_million is not None:
            return UnitPrice(PriceSource.OWN, for_a_million / TOKENS_PRICED_TOGETHER, entry)
    return _MISSING


def _by_list_price(meter: Meter, day: date, dollar: float) -> UnitPrice:
    """Return the list price of a class. A total with no classes has none, since the classes' prices differ so much."""
    if meter.unit not in CLASSES or not meter.model:
        return _MISSING
    price = list_price(meter.model, day)
    for_a_million = price.of(meter.unit) if price else None
    if for_a_million is None:
        return _MISSING
    return UnitPrice(PriceSource.LIST, for_a_million * dollar / TOKENS_PRICED_TOGETHER)
