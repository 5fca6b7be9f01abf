"""Reviewers' tokens that fit no pass: those of a review that didn't run, or of a lane that can't be told."""

from collections.abc import Sequence
from dataclasses import dataclass

from .costs import Amount, Spend
from .outlays import Accounts, Outlay, RunAccounts


@dataclass(frozen=True)
class Unplaced:
    """Tokens that are in no Spend. They have the `review` that their role works for, or else the `role` itself."""

    review: str
    role: str
    tokens: Amount


def unplaced_tokens(accounts: RunAccounts, spent: Sequence[Spend]) -> list[Unplaced]:
    """Return what the run's reviewers spent beyond `spent`."""
    found = []
    for review, of_review in accounts.of_review.items():
        placed = [spend for spend in spent if spend.review == review and spend.stage is None]
        if tokens := _left_over(of_review, placed, _shadow_lanes(accounts, review)):
            found.append(Unplaced(review, "", tokens))
    for role, of_role in accounts.of_other_roles.items():
        if tokens := _left_over(of_role, [], set()):
            found.append(Unplaced("", role, tokens))
    return found


def _shadow_lanes(accounts: RunAccounts, loop: str) -> set[str]:
    """Return the lanes that reviewed a loop in shadow. Their tokens have a pass, though it is no part of yield."""
    return {review.lane for review in accounts.run.reviews if review.shadow and review.loop == loop and review.lane}


def _left_over(accounts: Accounts, placed: list[Spend], shadows: set[str]) -> Amount | None:
    """Return the most that any one account leaves over, since the three describe the same spending."""
    if any(not spend.lane for spend in placed):
        return None  # A verifier that ran takes all its rows, whatever their lanes.
    amounts = [_left_in(rows, placed, shadows) for rows in (accounts.listed, accounts.by_role, accounts.agents) if rows]
    most = max(amounts, key=lambda amount: (amount.value, amount.complete), default=None)
    return most if most and most.value else None


def _left_in(rows: list[Outlay], placed: list[Spend], shadows: set[str]) -> Amount:
    lanes = {spend.lane for spend in placed}
    of_other_lanes = 0
    of_no_lane = 0
    of_placed_lanes = 0
    complete = True
    for row in rows:
        tokens = row.tokens or 0
        if row.lane in lanes:
            of_placed_lanes += tokens
        elif row.lane not in shadows:
            complete = complete and not row.lower_bound
            if row.lane:
                of_other_lanes += tokens
            else:
                of_no_lane += tokens
    return Amount(of_other_lanes + _not_accounted_for(of_no_lane, of_placed_lanes, placed), complete)


def _not_accounted_for(of_no_lane: int, of_placed_lanes: int, placed: list[Spend]) -> int:
    """Return the tokens of no known lane, less those that another account has given to the lanes."""
    amounts = [spend.tokens for spend in placed if spend.tokens]
    if placed and sum(amount.complete for amount in amounts) == len(placed):
        return 0
    from_other_accounts = max(0, sum(amount.value for amount in amounts) - of_placed_lanes)
    return max(0, of_no_lane - from_other_accounts)
