"""The lead's prices, and which of them applies to a review."""

from calendar import monthrange
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from fnmatch import fnmatchcase

from .meters import Unit

DOLLAR_SIGNS = frozenset({"$", "US$", "$US", "USD"})


@dataclass(frozen=True)
class TokenPrice:
    """The price of a million tokens. `total` is for tokens of any class but cache reads, unless the class has one."""

    total: float | None = None
    input: float | None = None
    output: float | None = None
    cache_read: float | None = None
    cache_write: float | None = None

    def of(self, unit: Unit) -> float | None:
        """Return the price of a class, or of tokens with no class, or None if it has none."""
        if unit is Unit.UNCLASSED:
            return self.total
        own: float | None = getattr(self, unit.value)
        if own is None and unit is not Unit.CACHE_READ:
            return self.total
        return own


@dataclass(frozen=True)
class FlatPrice:
    """A subscription for a lane in a loop. `monthly` is for one seat. It runs from `start` to `end`, both included."""

    loop: str
    lane: str
    monthly: float
    seats: int = 1
    start: date | None = None
    end: date | None = None

    def days_between(self, first: date, last: date) -> list[date]:
        """Return the days from `first` to `last` on which it ran."""
        first = max(first, self.start or first)
        last = min(last, self.end or last)
        return [first + timedelta(offset) for offset in range((last - first).days + 1)]

    def price_on(self, day: date) -> float:
        """Return a day's part of its month, so that a calendar month costs exactly the monthly price."""
        _, days_in_month = monthrange(day.year, day.month)
        return self.monthly * self.seats / days_in_month

    def overlaps(self, other: "FlatPrice") -> bool:
        """Return whether both pay for the same lane in the same loop on any day."""
        if (self.loop, self.lane) != (other.loop, other.lane):
            return False
        latest_start = max(self.start or date.min, other.start or date.min)
        return latest_start <= min(self.end or date.max, other.end or date.max)


def flat_price_on(flat_prices: Iterable[FlatPrice], loop: str, lane: str, day: date) -> FlatPrice | None:
    """Return the price that a lane of a loop had on a day."""
    for flat in flat_prices:
        if (flat.loop, flat.lane) == (loop, lane) and flat.days_between(day, day):
            return flat
    return None


@dataclass(frozen=True)
class PriceBook:
    """All the lead's prices, in `currency`. `token_prices` are by a model, a lane or a pattern of them."""

    token_prices: tuple[tuple[str, TokenPrice], ...] = ()
    flat_prices: tuple[FlatPrice, ...] = ()
    currency: str = "$"
    usd_rate: float | None = None

    @property
    def dollar(self) -> float | None:
        """What a US dollar is in the lead's currency. Where that is unknown, no amount in dollars can be added."""
        return 1.0 if is_dollars(self.currency) else self.usd_rate

    @property
    def dollar_sign(self) -> str:
        """The sign for an amount that is shown in US dollars, whatever the lead's currency."""
        return self.currency if is_dollars(self.currency) else "US$"

    def monthly(self, loop: str, lane: str, day: date) -> float | None:
        """Return a lane's flat price for a month and all its seats, as it stood on a day, or None if it had none."""
        flat = flat_price_on(self.flat_prices, loop, lane, day)
        return flat.monthly * flat.seats if flat else None

    def entries_for(self, model: str, lane: str) -> list[tuple[str, TokenPrice]]:
        """Return the model's entry and then the lane's, where they have one. An unknown name is an empty string."""
        prices = dict(self.token_prices)
        entries = [entry_for(prices, model), entry_for(prices, lane)]
        return [(entry, prices[entry]) for entry in entries if entry is not None]


def is_dollars(currency: str) -> bool:
    return currency.strip().upper() in DOLLAR_SIGNS


def entry_for(entries: Collection[str], name: str) -> str | None:
    """Return the entry that prices a model or a lane: its exact name, or else the most specific pattern that fits.

    The order of the entries plays no part, since PostgreSQL doesn't keep the order of a JSON object.
    """
    if not name:
        return None
    if name in entries:
        return name
    fitting = [pattern for pattern in sorted(entries) if fnmatchcase(name, pattern)]
    return max(fitting, key=_specificity, default=None)


def unmatched(entries: Iterable[str], names: Iterable[str]) -> list[str]:
    """Return the entries that fit none of these models and lanes."""
    known = [name for name in names if name]
    return [entry for entry in entries if not _fits_any(entry, known)]


def _fits_any(entry: str, names: list[str]) -> bool:
    return entry in names or any(fnmatchcase(name, entry) for name in names)


def _specificity(pattern: str) -> int:
    return len(pattern.replace("*", "").replace("?", ""))
