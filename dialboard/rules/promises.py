"""What replay promised for some cuts on the day that they were made. It is stored, and never worked out again."""

from hashlib import sha256
from typing import Self

from postmortems.parsing.record import Frozen

from .prices import PriceBook
from .table import Table, type_of, zone_of

ALL_ROWS = "all"
"""The profile of a promise about every run, as a bot's is."""


class RowPromise(Frozen):
    """The saving over one row's runs, less any flat price. An empty `profile` stands for the runs with no zone.

    Under ALL_ROWS the saving is a bot's, and so includes its flat price.
    """

    profile: str
    other_than: tuple[str, ...] = ()
    """The change types that had rows of their own."""
    runs: int = 0
    """All of the row's runs in the replay, whether or not a cut touched them."""
    tokens: int | None = None
    money: float | None = None

    @classmethod
    def of_row(cls, table: Table, profile: str) -> Self:
        """Return the row as this table divides the runs, with nothing promised yet."""
        other_than = () if type_of(profile) else tuple(table.types_in(zone_of(profile)))
        return cls(profile=profile, other_than=other_than)


class FlatPromise(Frozen):
    """The monthly price of a lane that goes everywhere."""

    loop: str
    lane: str
    monthly: float


class Promise(Frozen):
    """`rows` are those whose runs the cuts touch. `prices` is a mark of the prices that gave its money."""

    rows: list[RowPromise]
    flat: list[FlatPromise] = []
    currency: str = ""
    prices: str = ""
    missed_low: int = 0
    missed_high: int = 0
    lower_bound: bool = False
    at_most: bool = False

    @property
    def runs(self) -> int:
        return sum(row.runs for row in self.rows)

    @property
    def tokens(self) -> int | None:
        known = [row.tokens for row in self.rows if row.tokens is not None]
        return sum(known) if known else None

    @property
    def money(self) -> float | None:
        known = [row.money for row in self.rows if row.money is not None]
        return sum(known) if known else None

    @property
    def tokens_a_run(self) -> float | None:
        return self.tokens / self.runs if self.runs and self.tokens is not None else None

    @property
    def money_a_run(self) -> float | None:
        return self.money / self.runs if self.runs and self.money is not None else None


def mark_of(book: PriceBook) -> str:
    """Return a short text that changes whenever a price for tokens does."""
    prices = [(entry, vars(price)) for entry, price in sorted(book.token_prices, key=lambda pair: pair[0])]
    return sha256(repr([book.currency, book.usd_rate, prices]).encode()).hexdigest()[:12]
