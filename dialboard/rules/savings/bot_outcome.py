"""How turning off some bots has turned out. A bot is off for everyone, so there is no audit and no control."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from dialboard.rules.prices import PriceBook
from dialboard.rules.promises import FlatPromise, Promise
from postmortems.parsing.vocabulary import BOTS

from .comparison import ERRORS_FOR_A_RISE, LEAST_AUDITS, RiseKind
from .entries import LedgerEntry
from .estimates import Estimate
from .following import LEAST_RUNS_IGNORING
from .outcome import KEPT_PROMISE, LEAST_RUNS, CutVerdict, EscapeCounts

MOST_REVIEWS_COUNTED = 50
"""A cancelled bot's pull requests are read one by one, and only until there are this many."""


@dataclass(frozen=True)
class Subscriptions:
    """What the bots of a cut cost. `prices` are those that stood when it was made, and the rest are `unpriced`.

    `still_paid` bots have a price with no last day. `others_rose_by` is how much more a month the other bots cost.
    """

    prices: list[FlatPromise]
    unpriced: list[str]
    still_paid: list[str]
    others_rose_by: float

    @property
    def monthly(self) -> float:
        return sum(price.monthly for price in self.prices)


def subscriptions(lanes: Iterable[str], book: PriceBook, start: date, end: date) -> Subscriptions:
    """Return the prices of the bots that were off from `start` to `end`."""
    gone = sorted(lanes)
    of_bots = [flat for flat in book.flat_prices if flat.loop == BOTS]
    prices = []
    unpriced = []
    for lane in gone:
        begun = [flat for flat in of_bots if flat.lane == lane and (flat.start or date.min) <= start]
        if begun:
            latest = max(begun, key=lambda flat: flat.start or date.min)
            prices.append(FlatPromise(loop=BOTS, lane=lane, monthly=latest.monthly * latest.seats))
        else:
            unpriced.append(lane)
    still_paid = set()
    for flat in of_bots:
        # A bot that is turned back on gets a new price, which says nothing of the time when it was off.
        first_day = flat.start or date.min
        if flat.lane in gone and flat.end is None and (first_day <= start or first_day < end):
            still_paid.add(flat.lane)
    rose_by = 0.0
    for other in {flat.lane for flat in of_bots}.difference(gone):
        rose_by += max(0.0, (book.monthly(BOTS, other, end) or 0) - (book.monthly(BOTS, other, start) or 0))
    return Subscriptions(prices, unpriced, sorted(still_paid), rose_by)


@dataclass(frozen=True)
class BotOutcome:
    entry: LedgerEntry
    is_counting: bool
    """The runs are being counted again, so it has no figures."""
    promise: Promise
    escapes: EscapeCounts
    reverts: EscapeCounts
    still_reviewing: Mapping[str, int]
    """For each bot that has not stopped, the pull requests that it has reviewed since."""
    subscriptions: Subscriptions
    money_saved: float | None
    """What the bots' flat prices have cost less since, or None if none of them has one."""
    currency: str

    @property
    def runs_since(self) -> int:
        return self.reverts.runs_since

    @property
    def has_few_runs(self) -> bool:
        return self.runs_since < LEAST_RUNS or self.reverts.runs_before < LEAST_AUDITS

    @cached_property
    def rises(self) -> list[RiseKind]:
        """Where the cost has moved to: the other bots' prices, or reverts."""
        rises = []
        monthly = self.subscriptions.monthly
        if monthly and self.subscriptions.others_rose_by > KEPT_PROMISE * monthly:
            rises.append(RiseKind.LANE)
        if not self.has_few_runs:
            since = Estimate.of_share(self.reverts.since, self.reverts.runs_since)
            before = Estimate.of_share(self.reverts.before, self.reverts.runs_before)
            if (since - before).low(ERRORS_FOR_A_RISE) > 0:
                rises.append(RiseKind.REWORK)
        return rises

    @cached_property
    def verdict(self) -> CutVerdict:
        if self.is_counting:
            return CutVerdict.COUNTING
        if max(self.still_reviewing.values(), default=0) >= LEAST_RUNS_IGNORING:
            return CutVerdict.NOT_FOLLOWED
        if not self.runs_since:
            return CutVerdict.NO_RUNS
        if self.escapes.have_risen:
            return CutVerdict.ESCAPES
        if self.rises:
            return CutVerdict.MOVED
        if self.money_saved is None:
            return CutVerdict.UNKNOWN
        if self.subscriptions.still_paid:
            return CutVerdict.STILL_PAID
        if self.has_few_runs or self.money_saved <= 0:
            return CutVerdict.THIN
        return CutVerdict.WORKED
