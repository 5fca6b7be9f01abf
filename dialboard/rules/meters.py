"""Spending in a form that is summed first and priced later, since prices change with no recount."""

from collections import Counter
from collections.abc import Mapping
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from .costs import Amount

OTHER = "other"
"""The review of spending that fits no loop and no verifier."""

MICRO = 1_000_000
"""Dollars are counted in millionths, since tallies hold whole numbers."""


class ReviewKind(StrEnum):
    LOOP = "loop"
    SHADOW = "shadow"
    VERIFIER = "verifier"
    OTHER = "other"


class Basis(StrEnum):
    """What a record gives beside its tokens: no money, its own cost, or a measurement's list price."""

    TOKENS = "tokens"
    STATED = "stated"
    LISTED = "listed"


class Unit(StrEnum):
    """What a meter counts. A gap is a review whose tokens, or whose dollars, are not known in full.

    A bot spends none of the team's tokens, so its `pull_requests` are a gap that only a flat price fills.
    """

    UNCLASSED = "unclassed"
    INPUT = "input"
    OUTPUT = "output"
    CACHE_WRITE = "cache_write"
    CACHE_READ = "cache_read"
    TOKEN_GAPS = "token_gaps"
    MICRODOLLARS = "microdollars"
    DOLLAR_GAPS = "dollar_gaps"
    PULL_REQUESTS = "pull_requests"
    DAYS = "days"


CLASSES = (Unit.INPUT, Unit.OUTPUT, Unit.CACHE_READ, Unit.CACHE_WRITE)
COUNTED_TOKENS = frozenset({Unit.UNCLASSED, Unit.INPUT, Unit.OUTPUT, Unit.CACHE_WRITE})
"""The units that a number of tokens adds up. It leaves out cache reads."""
GAPS = frozenset({Unit.TOKEN_GAPS, Unit.DOLLAR_GAPS, Unit.PULL_REQUESTS})


class Meter(NamedTuple):
    """Something that is counted and has one price. A name that is unknown is an empty string.

    A verifier has no `lane`. `paid_by` is the lane whose price applies where the model has none.
    """

    kind: ReviewKind
    review: str
    lane: str
    model: str
    paid_by: str
    basis: Basis
    unit: Unit

    def __str__(self) -> str:
        return ":".join(self)

    @property
    def in_a_loop(self) -> bool:
        return self.kind in (ReviewKind.LOOP, ReviewKind.SHADOW)


Spending: TypeAlias = Counter[Meter]


@lru_cache(maxsize=8192)
def read_meter(text: str) -> Meter:
    """Return the meter that is written as this text. Raises ValueError if there is none."""
    kind, review, lane, model, paid_by, basis, unit = text.split(":")
    return Meter(ReviewKind(kind), review, lane, model, paid_by, Basis(basis), Unit(unit))


def tokens_in(spending: Mapping[Meter, int]) -> Amount | None:
    """Return the tokens, without cache reads, or None if none are known."""
    total = 0
    complete = True
    for meter, quantity in spending.items():
        if meter.unit in COUNTED_TOKENS:
            total += quantity
        elif meter.unit is Unit.TOKEN_GAPS and quantity:
            complete = False
    return Amount(total, complete) if total else None
