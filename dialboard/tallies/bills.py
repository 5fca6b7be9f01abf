"""Read the bill of a scope from the tallies."""

from dataclasses import replace
from datetime import date

from dialboard.accounts.models import CostSettings
from dialboard.rules.bills import Bill, BillSources, previous_start
from dialboard.rules.cost_jumps import WEEKS_BEFORE
from dialboard.rules.prices import PriceBook
from dialboard.rules.pricing import DayPrices
from dialboard.rules.weeks import Week

from .caching import cached_until_tallies_change
from .runless_spending import with_runless_spending
from .scope import Scope, first_week, today


def bill_of(scope: Scope, day: date | None = None) -> Bill:
    """Return the bill of these runs. An open start is the first week with runs, and an open end is this week.

    `day` is today, for a caller that knows it already.
    """
    return _bill(scope, CostSettings.current().price_book, day or today())


def prices_on(day: date) -> DayPrices:
    """Return the prices of a run of this day."""
    return DayPrices(CostSettings.current().price_book, day, today())


@cached_until_tallies_change
def _bill(scope: Scope, book: PriceBook, day: date) -> Bill:
    records_start = first_week()
    this_week = Week.of(day)
    first = scope.first or min(records_start or this_week, scope.last or this_week)
    earliest = min(previous_start(first, max(first, scope.last or this_week)), first + -WEEKS_BEFORE)
    reach = replace(scope, first=earliest)
    weekly = with_runless_spending(reach.weekly(), reach)
    # A run that is dated in the future is in an open scope too.
    last = scope.last or max([first, this_week, *weekly])

    unfiltered = None
    if book.flat_prices and (scope.filters or scope.other_than):
        unfiltered = Scope(earliest, scope.last).weekly()
    return Bill(first, last, BillSources(weekly, book, day, records_start, unfiltered))
