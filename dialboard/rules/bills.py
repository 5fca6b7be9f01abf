"""The bill of a period: its weeks' spending, each at the prices of its week, and the flat prices of its days."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import date
from functools import cached_property
from math import fsum
from typing import TypeVar

from .bill_measures import BilledRunsMeasure, BillItemMeasure, item_kind
from .cost_jumps import WEEKS_BEFORE, CostJump, cost_jumps
from .measure_keys import Measure, Sum, Totals
from .measures import ALL_RUNS
from .metered_weeks import MeteredWeek, metered_week
from .meters import Meter, ReviewKind, Unit
from .prices import FlatPrice, PriceBook
from .pricing import BillLine, Charges, UnitPrice, WeekPrices, flat_lines
from .weeks import Week

K = TypeVar("K", bound=Hashable)
_SILENT_RUNS = BilledRunsMeasure("silent")


@dataclass(frozen=True)
class BillItem:
    """A lane in a loop, a verifier, or `other`. `flat_money` is the part of its money that is a flat price."""

    review: str
    lane: str | None
    tokens: int | None
    money: float | None
    tokens_lower_bound: bool
    money_lower_bound: bool
    flat_money: float
    kind: ReviewKind
    runs: int

    @property
    def is_verifier(self) -> bool:
        return self.kind is ReviewKind.VERIFIER

    @property
    def charges(self) -> Charges:
        return Charges(self.tokens, self.money, self.tokens_lower_bound, self.money_lower_bound)

    @property
    def measure(self) -> BillItemMeasure:
        """The measure of its runs."""
        return BillItemMeasure(self.kind, self.review, self.lane or "")


@dataclass(frozen=True)
class BillSources:
    """What a bill is made from. The sums are by week, and reach back over the period before.

    `unfiltered` has every run's sums where `weekly` has only some runs', so that flat prices can be shared out.
    `records_start` is the first week with any run. No flat price counts before it, since nothing is known of then.
    """

    weekly: Mapping[Week, Totals]
    book: PriceBook
    today: date
    records_start: Week | None
    unfiltered: Mapping[Week, Totals] | None = None


class Bill:
    """What review cost from one week to another. Each part is worked out when it is first asked for."""

    def __init__(self, first: Week, last: Week, sources: BillSources) -> None:
        self.first = first
        self.last = last
        self.book = sources.book
        self.currency = sources.book.currency
        self.today = sources.today
        self._sources = sources
        self._sums: dict[Measure, Sum] = {}
        self._weekly = {week: totals for week, totals in sources.weekly.items() if first <= week <= last}

    def sum_of(self, measure: Measure) -> Sum:
        """Return a measure's sum over the period."""
        if measure not in self._sums:
            weekly = [totals[measure] for totals in self._weekly.values()]
            self._sums[measure] = Sum(sum(week.total for week in weekly), sum(week.runs for week in weekly))
        return self._sums[measure]

    @cached_property
    def runs(self) -> int:
        return self.sum_of(ALL_RUNS).total

    @cached_property
    def total(self) -> Charges:
        return _with_silent_runs(Charges.of(self.lines), self.sum_of(_SILENT_RUNS))

    @cached_property
    def weeks(self) -> dict[Week, Charges]:
        """The charges of each week that has runs or a flat price, oldest first. They add up to the total."""
        charges = {}
        for week in sorted({*self._weekly, *self._flat_by_week}):
            of_flat_prices = self._flat_by_week.get(week, [])
            if week in self._weekly:
                metered = self._metered[week]
                its_charges = Charges.of(metered.lines + of_flat_prices) if of_flat_prices else metered.charges
                charges[week] = _with_silent_runs(its_charges, self._weekly[week][_SILENT_RUNS])
            else:
                charges[week] = Charges.of(of_flat_prices)
        return charges

    @cached_property
    def lines(self) -> list[BillLine]:
        """One line for each meter and price."""
        quantities = defaultdict(list)
        of_spending = [metered.lines for metered in self._metered.values()]
        for lines in [*of_spending, *self._flat_by_week.values()]:
            for meter, price, quantity in lines:
                quantities[meter, price].append(quantity)
        return sorted(BillLine(meter, price, fsum(parts)) for (meter, price), parts in quantities.items())

    @cached_property
    def items(self) -> list[BillItem]:
        """The dearest first, and `other` last."""
        items = []
        for (kind, review, lane), lines in grouped(self.lines, _item_of).items():
            flat_money = Charges.of(line for line in lines if line.meter.unit is Unit.DAYS).money or 0.0
            runs = self.sum_of(BillItemMeasure(kind, review, lane)).runs
            charges = asdict(Charges.of(lines))
            items.append(BillItem(review, lane or None, **charges, flat_money=flat_money, kind=kind, runs=runs))
        return sorted(items, key=lambda item: (item.kind is ReviewKind.OTHER, dearest_first(item.charges)))

    @cached_property
    def before(self) -> "Bill":
        """The bill of the period of the same length just before."""
        return Bill(previous_start(self.first, self.last), self.first + -1, self._sources)

    @cached_property
    def with_weeks_before(self) -> "Bill":
        """The bill of this period and the eight weeks before it, for a chart."""
        return Bill(self.first + -WEEKS_BEFORE, self.last, self._sources)

    @property
    def previous(self) -> Charges:
        return self.before.total

    @property
    def so_far(self) -> bool:
        """Whether the period has not ended."""
        return self.today <= self.last.sunday

    @property
    def days(self) -> int:
        """How many of the period's days have come."""
        return max(0, (min(self.today, self.last.sunday) - self.first.monday).days + 1)

    @property
    def is_filtered(self) -> bool:
        """Whether it is of only some runs, which bear a share of each flat price."""
        return self._sources.unfiltered is not None

    @property
    def starts_before_records(self) -> bool:
        """Whether some of its weeks lie before the first run, so that they are no fair comparison."""
        return self._sources.records_start is None or self.first < self._sources.records_start

    @cached_property
    def jumps(self) -> list[CostJump]:
        return cost_jumps(self._sources.weekly, self.first, self._latest_prices.week)

    @cached_property
    def list_date(self) -> date | None:
        """The day of the latest list prices in it, if it has any."""
        weeks = [week for week, metered in self._metered.items() if metered.has_list_prices]
        return self._prices_of(max(weeks)).list_day if weeks else None

    def price(self, spending: Mapping[Meter, int]) -> Charges:
        """Return what a part of this period's spending cost. What a flat price covers costs nothing."""
        return Charges.of(self.lines_for(spending))

    def lines_for(self, spending: Mapping[Meter, int]) -> list[BillLine]:
        """Return the lines of a part of the spending. Where a price changed, the part has its share of each.

        A meter that the period doesn't have takes the price of the period's last week.
        """
        lines = []
        for meter, quantity in spending.items():
            if not quantity:
                continue
            if meter not in self._price_shares:
                lines += self._latest_prices.lines({meter: quantity})
                continue
            for price, share in self._price_shares[meter]:
                lines.append(BillLine(meter, price, quantity * share))
        return lines

    def flat_money(self, loop: str, lane: str) -> float:
        """Return the flat price of a lane in a loop over the period. It is saved only if that lane goes everywhere."""
        for item in self.items:
            if (item.kind, item.review, item.lane) == (ReviewKind.LOOP, loop, lane):
                return item.flat_money
        return 0.0

    @cached_property
    def _price_shares(self) -> dict[Meter, list[tuple[UnitPrice, float]]]:
        quantities = Counter[Meter]()
        for metered in self._metered.values():
            quantities.update(metered.spending)
        shares = defaultdict(list)
        for line in self.lines:
            if line.meter in quantities:
                shares[line.meter].append((line.price, line.quantity / quantities[line.meter]))
        return dict(shares)

    @cached_property
    def _latest_prices(self) -> WeekPrices:
        return self._prices_of(min(self.last, max([Week.of(self.today), *self._weekly])))

    def _prices_of(self, week: Week) -> WeekPrices:
        return WeekPrices(self.book, week, self.today)

    @cached_property
    def _metered(self) -> dict[Week, MeteredWeek]:
        return {week: metered_week(totals, self._prices_of(week)) for week, totals in self._weekly.items()}

    @cached_property
    def _flat_by_week(self) -> dict[Week, list[BillLine]]:
        by_week = defaultdict(list)
        for flat in self.book.flat_prices:
            for week, line in self._flat_lines(flat).items():
                by_week[week].append(line)
        return dict(by_week)

    def _flat_lines(self, flat: FlatPrice) -> dict[Week, BillLine]:
        """Return a flat price by week, for the days of the period that have come."""
        if self._sources.records_start is None:
            return {}
        first = max(self.first, self._sources.records_start)
        lines = flat_lines(flat, first.monday, min(self.last.sunday, self.today))
        share = self._share_of(flat, lines)
        if not share:
            return {}
        return {week: BillLine(meter, price, days * share) for week, (meter, price, days) in lines.items()}

    def _share_of(self, flat: FlatPrice, weeks: Iterable[Week]) -> float:
        """Return the share of a flat price that these runs bear: their share of the runs that its lane reviewed."""
        unfiltered = self._sources.unfiltered
        if unfiltered is None:
            return 1.0
        measure = BillItemMeasure(ReviewKind.LOOP, flat.loop, flat.lane)
        these = sum(self._weekly[week][measure].runs for week in weeks if week in self._weekly)
        every = sum(unfiltered[week][measure].runs for week in weeks if week in unfiltered)
        return these / every if every else 0.0


def previous_start(first: Week, last: Week) -> Week:
    """Return the first week of the period of the same length that ends just before `first`."""
    weeks = (last.monday - first.monday).days // 7 + 1
    return first + -weeks


def grouped(lines: Iterable[BillLine], key: Callable[[BillLine], K]) -> dict[K, list[BillLine]]:
    groups = defaultdict(list)
    for line in lines:
        groups[key(line)].append(line)
    return dict(groups)


def dearest_first(charges: Charges) -> tuple[float, int]:
    return -(charges.money or 0), -(charges.tokens or 0)


def _item_of(line: BillLine) -> tuple[ReviewKind, str, str]:
    return item_kind(line.meter.kind), line.meter.review, line.meter.lane


def _with_silent_runs(charges: Charges, silent: Sum) -> Charges:
    """Return the charges as lower bounds, if some runs don't say what ran."""
    if not silent.runs:
        return charges
    return replace(charges, tokens_lower_bound=charges.tokens is not None, money_lower_bound=charges.money is not None)
