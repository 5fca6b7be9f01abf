"""Reviewers' tokens that fit no pass: those of a review that didn't run, or of a lane that can't be told."""

from collections.abc import Sequence

from .costs import Amount, Spend
from .outlays import Accounts, Outlay, RunAccounts

_NONE = Amount(0, complete=True)


def unplaced_tokens(accounts: RunAccounts, spent: Sequence[Spend]) -> dict[str, Amount]:
    """Return what a run's reviewers spent beyond `spent`, by the review that they work for or else by their role."""
    unplaced: dict[str, Amount] = {}
    for loop, of_loop in accounts.of_loop.items():
        lanes = [spend for spend in spent if spend.review == loop and spend.lane]
        _add(unplaced, loop, _left_over(of_loop, lanes, _shadow_lanes(accounts, loop)))
    verifiers_that_ran = {spend.review for spend in spent if not spend.lane}
    for verifier in accounts.of_verifier.keys() - verifiers_that_ran:
        _add(unplaced, verifier, _left_over(accounts.of_verifier[verifier], [], set()))
    for name, of_other in accounts.of_others.items():
        _add(unplaced, name, _left_over(of_other, [], set()))
    return unplaced


def _add(unplaced: dict[str, Amount], name: str, tokens: Amount) -> None:
    if tokens.value:
        earlier = unplaced.get(name, _NONE)
        unplaced[name] = Amount(earlier.value + tokens.value, earlier.complete and tokens.complete)


def _shadow_lanes(accounts: RunAccounts, loop: str) -> set[str]:
    """Return the lanes that reviewed a loop in shadow. Their tokens have a pass, though it is no part of yield."""
    shadows = [review for review in accounts.run.reviews if review.shadow]
    return {review.lane for review in shadows if review.loop == loop and review.lane}


def _left_over(accounts: Accounts, placed: list[Spend], shadows: set[str]) -> Amount:
    """Return the most that any one account leaves over, since the three describe the same spending."""
    most = _NONE
    for rows in (accounts.listed, accounts.by_role, accounts.agents):
        left = _left_in(rows, placed, shadows) if rows else _NONE
        if left.value > most.value:
            most = left
    return most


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
