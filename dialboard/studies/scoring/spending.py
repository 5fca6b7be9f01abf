"""What a lane's reviews cost. A retry is paid for with the attempts that it replaced."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from .study import OwedReviews


@dataclass(frozen=True)
class LaneSpending:
    """None where an answered review doesn't say. A failed or missing one that doesn't makes it a lower bound."""

    tokens: float | None
    seconds: float | None
    lower_bound: bool
    cost_usd: float | None = None


class SpendingTotals(NamedTuple):
    """`per_round` is the cost of one review of each case: the sum, over the cases, of the mean of their repeats."""

    in_all: LaneSpending
    per_round: LaneSpending


class _UnitTotals(NamedTuple):
    in_all: float | None
    per_round: float | None
    has_gaps: bool


_UNKNOWN = _UnitTotals(None, None, has_gaps=False)


def lane_spending(owed: Sequence[OwedReviews]) -> SpendingTotals:
    tokens = _unit_totals(owed, "tokens")
    seconds = _unit_totals(owed, "seconds")
    dollars = _unit_totals(owed, "cost_usd")
    lower_bound = tokens.has_gaps or seconds.has_gaps or dollars.has_gaps
    return SpendingTotals(
        in_all=LaneSpending(tokens.in_all, seconds.in_all, lower_bound, dollars.in_all),
        per_round=LaneSpending(tokens.per_round, seconds.per_round, lower_bound, dollars.per_round),
    )


def latest_list_price_date(owed: Sequence[OwedReviews]) -> date | None:
    """Return the day of the latest price list that the lane's money rests on, or None if it rests on none."""
    days = []
    for on_case in owed:
        for attempt in (*on_case.given, *on_case.replaced):
            if attempt.list_price_date:
                days.append(attempt.list_price_date)
    return max(days, default=None)


def _unit_totals(owed: Sequence[OwedReviews], unit: str) -> _UnitTotals:
    if not _every_answer_states(owed, unit):
        return _UNKNOWN
    in_all = 0.0
    per_round = 0.0
    has_gaps = False
    for on_case in owed:
        if len(on_case.given) < len(on_case.reviews):
            has_gaps = True
        of_case = 0.0
        for attempt in (*on_case.given, *on_case.replaced):
            amount = getattr(attempt, unit)
            if amount is None:
                has_gaps = True
            else:
                of_case += amount
        in_all += of_case
        per_round += of_case / len(on_case.reviews)
    return _UnitTotals(in_all, per_round, has_gaps)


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
