"""Reviewers' spending that fits no pass: that of a review that didn't run, or of a lane that can't be told."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from .charges import shared_out
from .costs import Account, Amount, Spend
from .outlays import Accounts, Outlay, RunAccounts

_NONE = Amount(0, complete=True)


@dataclass(frozen=True)
class Leftover:
    """What one loop, verifier or role spent beyond its passes. `accounts` hold the rows that are left of each."""

    name: str
    is_loop: bool
    accounts: list[Account]

    @property
    def tokens(self) -> Amount | None:
        """The most that any one account leaves over, since they describe the same spending."""
        known = [account.tokens for account in self.accounts if account.tokens]
        return max(known, key=lambda amount: amount.value, default=None)


def leftovers(accounts: RunAccounts, spent: Sequence[Spend]) -> list[Leftover]:
    """Return what a run's reviewers spent beyond `spent`, by the review that they work for or else by their role."""
    found = []
    for loop, of_loop in accounts.of_loop.items():
        found.append(_leftover_of_loop(loop, of_loop, spent, accounts.shadows.get(loop, [])))
    verifiers_that_ran = {spend.review for spend in spent if not spend.lane}
    for verifier, of_verifier in accounts.of_verifier.items():
        if verifier not in verifiers_that_ran:
            found.append(Leftover(verifier, False, _left_over(of_verifier, [], set())))
    for name, of_other in accounts.of_others.items():
        found.append(Leftover(name, False, _left_over(of_other, [], set())))
    return [leftover for leftover in found if leftover.accounts]


def _leftover_of_loop(loop: str, accounts: Accounts, spent: Sequence[Spend], shadows: Sequence[Outlay]) -> Leftover:
    placed = [spend for spend in spent if spend.review == loop and spend.lane]
    shadow_lanes = {row.lane for row in shadows if row.lane}
    return Leftover(loop, True, _left_over(accounts, placed, shadow_lanes))


def unplaced_tokens(left: Sequence[Leftover]) -> dict[str, Amount]:
    """Return the tokens of the leftovers, by name."""
    unplaced: dict[str, Amount] = {}
    for leftover in left:
        if tokens := leftover.tokens:
            earlier = unplaced.get(leftover.name, _NONE)
            unplaced[leftover.name] = Amount(earlier.value + tokens.value, earlier.complete and tokens.complete)
    return unplaced


def _left_over(accounts: Accounts, placed: list[Spend], shadows: set[str]) -> list[Account]:
    """Return what is left of each account, where anything is. A shadow lane's spending has a pass."""
    with_a_pass = {spend.lane for spend in placed} | shadows
    telling = _rows_with_a_cost(accounts)
    left = []
    for rows in telling:
        rows_left = [row for row in rows if row.lane and row.lane not in with_a_pass]
        of_no_lane = [row for row in rows if not row.lane]
        if placed and len(telling) > 1:
            of_no_lane = _not_accounted_for(of_no_lane, _tokens_of_lanes(rows, placed), placed)
        rows_left += of_no_lane
        if rows_left:
            left.append(Account(rows_left))
    return left


def _rows_with_a_cost(accounts: Accounts) -> list[list[Outlay]]:
    """Return the rows that give tokens or dollars, of each account that has any."""
    telling = []
    for rows in (accounts.listed, accounts.by_role, accounts.agents):
        with_a_cost = [row for row in rows if row.tokens or row.has_dollars]
        if with_a_cost:
            telling.append(with_a_cost)
    return telling


def _tokens_of_lanes(rows: list[Outlay], placed: list[Spend]) -> int:
    lanes = {spend.lane for spend in placed}
    return sum(row.tokens or 0 for row in rows if row.lane in lanes)


def _not_accounted_for(of_no_lane: list[Outlay], of_placed_lanes: int, placed: list[Spend]) -> list[Outlay]:
    """Return the rows of no known lane, less the tokens that another account has given to the lanes."""
    amounts = [spend.tokens for spend in placed if spend.tokens]
    if sum(amount.complete for amount in amounts) == len(placed):
        return []
    from_other_accounts = max(0, sum(amount.value for amount in amounts) - of_placed_lanes)
    stated = [row.tokens or 0 for row in of_no_lane]
    shares = shared_out(max(0, sum(stated) - from_other_accounts), stated)
    return [_shrunk(row, tokens) for row, tokens in zip(of_no_lane, shares, strict=True) if tokens]


def _shrunk(row: Outlay, tokens: int) -> Outlay:
    """Return the row with fewer tokens. Its classes and its money are of the whole, so a part has none."""
    if tokens == row.tokens:
        return row
    return replace(row, tokens=tokens, usage=None, cost_usd=None, list_usd=None)
