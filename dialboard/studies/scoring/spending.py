"""What a lane's reviews cost. A retry is paid for with the attempts that it replaced."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .study import OwedReviews


@dataclass(frozen=True)
class LaneSpending:
    """None where an answered review doesn't say. A failed or missing one that doesn't makes it a lower bound."""

    tokens: float | None
    seconds: float | None
    lower_bound: bool
    cost_usd: float | None = None


class _UnitTotal(NamedTuple):
    amount: float | None
    has_gaps: bool = False


def total_spending(owed: Sequence[OwedReviews]) -> LaneSpending:
    """Return what all of a lane's reviews cost."""
    return _spending(owed, averaged=False)


def spending_per_round(owed: Sequence[OwedReviews]) -> LaneSpending:
    """Return what one review of each case costs: the sum, over the cases, of the mean of their repeats."""
    return _spending(owed, averaged=True)


def _spending(owed: Sequence[OwedReviews], averaged: bool) -> LaneSpending:
    tokens = _unit_total(owed, "tokens", averaged)
    seconds = _unit_total(owed, "seconds", averaged)
    dollars = _unit_total(owed, "cost_usd", averaged)
    lower_bound = tokens.has_gaps or seconds.has_gaps or dollars.has_gaps
    return LaneSpending(tokens.amount, seconds.amount, lower_bound, dollars.amount)


def _unit_total(owed: Sequence[OwedReviews], unit: str, averaged: bool) -> _UnitTotal:
    if not _every_answer_states(owed, unit):
        return _UnitTotal(None)
    total = 0.0
    has_gaps = False
    for on_case in owed:
        attempts = [*on_case.given, *on_case.replaced]
        amounts = [getattr(attempt, unit) for attempt in attempts]
        if None in amounts or len(on_case.given) < len(on_case.reviews):
            has_gaps = True
        stated = sum(amount for amount in amounts if amount)
        total += stated / len(on_case.reviews) if averaged else stated
    return _UnitTotal(total, has_gaps)


def _every_answer_states(owed: Sequence[OwedReviews], unit: str) -> bool:
    """Say whether the lane answered at all, and gave this unit in every answer."""
    answered = False
    for on_case in owed:
        for review in on_case.given:
            if review.failed:
                continue
            if getattr(review, unit) is None:
                return False
            answered = True
    return answered
