"""One week's spending at that week's prices, kept for as long as neither changes."""

from dataclasses import dataclass
from functools import lru_cache

from .bill_measures import MeterMeasure
from .measure_keys import Totals
from .meters import Meter, read_meter
from .pricing import BillLine, Charges, PriceSource, WeekPrices


@dataclass(frozen=True)
class MeteredWeek:
    """A week's spending, and its lines and charges without the flat prices."""

    spending: dict[Meter, int]
    lines: list[BillLine]
    charges: Charges
    has_list_prices: bool


class _Same:
    """Makes a key of a week's sums. The tallies give the same object for as long as the week is unchanged."""

    def __init__(self, totals: Totals) -> None:
        self.totals = totals

    def __hash__(self) -> int:
        return id(self.totals)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.totals is self.totals


def metered_week(totals: Totals, prices: WeekPrices) -> MeteredWeek:
    """Return a week at its prices. A post changes one week, so the others' are used again."""
    return _metered_week(_Same(totals), prices)


@lru_cache(maxsize=256)
def _metered_week(same: _Same, prices: WeekPrices) -> MeteredWeek:
    totals = same.totals
    spending = {read_meter(measure.meter): totals[measure].total for measure in totals.of(MeterMeasure)}
    lines = prices.lines(spending)
    has_list_prices = any(line.price.source is PriceSource.LIST for line in lines)
    return MeteredWeek(spending, lines, Charges.of(lines), has_list_prices)
