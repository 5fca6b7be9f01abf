"""All that one run spent on review, in parts that a replay can take away one by one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from postmortems.parsing import Run
from postmortems.parsing.record import Review
from postmortems.parsing.vocabulary import NoCount, Stage

from .charges import Charge, charges_from, charges_of, metered, shared_out
from .costs import Account, Spend, best_tokens
from .loops import agent_loops, is_agent_loop
from .meters import GAPS, OTHER, Basis, Meter, ReviewKind, Spending, Unit
from .outlays import Accounts, RunAccounts, listed_outlays
from .unplaced import Leftover
from .yields import passes_used

_UNKNOWN = Charge("", "", 0, complete=False)


@dataclass(frozen=True)
class Expense:
    """What a lane spent in one pass, or a verifier, or a reviewer that fits neither. No two of a run overlap.

    A verifier has no `lane`, nor has spending whose lane can't be told. `number` is the pass, where there is one and
    it is known. It is `rough` if it is a share of what the lane spent in several passes.
    """

    kind: ReviewKind
    review: str
    lane: str
    spending: Spending
    number: int | None = None
    rough: bool = False

    @property
    def is_by_subscription(self) -> bool:
        """Whether it is a bot's that states no cost."""
        return any(meter.unit is Unit.PULL_REQUESTS for meter in self.spending)


def expenses_from(accounts: RunAccounts, spent: Sequence[Spend], left: Sequence[Leftover]) -> list[Expense]:
    """Return all that a run spent on review, in parts that don't overlap. `spent` is of whole loops and verifiers."""
    run = accounts.run
    found: list[Expense] = []
    for spend in spent:
        if _is_by_subscription(spend):
            found.append(_of_bot(spend))
        elif spend.lane:
            found += _of_lane(accounts, spend)
        else:
            found.append(_expense(charges_of(spend), ReviewKind.VERIFIER, spend.review))
    found += _of_shadow_lanes(accounts, spent)
    for leftover in left:
        found += _of_leftover(run, leftover)
    with_expenses = {expense.review for expense in found if expense.kind is ReviewKind.LOOP}
    for loop in agent_loops(run):
        if _ran(run, loop) and loop not in with_expenses:
            found.append(_expense([_UNKNOWN], ReviewKind.LOOP, loop))
    return found


def review_spending(review: Review) -> Spending:
    """Return what one listed review says that it cost, with its parts. A shadow is metered as if it had steered."""
    account = Account(listed_outlays(review))
    lane = review.lane or ""
    return metered(charges_from([account], account.tokens, lane=lane), ReviewKind.LOOP, review.loop, lane)


def spending_of(some: Iterable[Expense]) -> Spending:
    """Return the sum of these expenses."""
    spending: Spending = Counter()
    for expense in some:
        spending.update(expense.spending)
    return spending


def _expense(
    charges: Iterable[Charge], kind: ReviewKind, review: str, lane: str = "", number: int | None = None
) -> Expense:
    return Expense(kind, review, lane, metered(charges, kind, review, lane), number)


def _is_by_subscription(spend: Spend) -> bool:
    if not spend.lane or is_agent_loop(spend.review):
        return False
    return not any(charge.tokens or charge.dollars for charge in charges_of(spend))


def _of_bot(spend: Spend) -> Expense:
    meter = Meter(ReviewKind.LOOP, spend.review, spend.lane, "", "", Basis.TOKENS, Unit.PULL_REQUESTS)
    return Expense(ReviewKind.LOOP, spend.review, spend.lane, Counter({meter: 1}))


def _ran(run: Run, loop: str) -> bool:
    """Return whether the run says that a loop ran. Every run has the starter loops, even if it never names them."""
    if run.passes_of(loop).used or any(review.loop == loop and review.steered for review in run.reviews):
        return True
    counts = [run.lane_count(loop, Stage.PASS1, lane) for lane in run.lanes_in(loop)]
    return any(isinstance(count, int) or count is NoCount.FAILED for count in counts)


def _of_lane(accounts: RunAccounts, spend: Spend) -> Iterator[Expense]:
    """Yield a lane's expenses in one loop. It has none if nothing says that it ran."""
    run = accounts.run
    if not (_ran(run, spend.review) or any(account.rows for account in spend.accounts)):
        return
    by_pass: defaultdict[int | None, list[Charge]] = defaultdict(list)
    for charge in charges_of(spend):
        by_pass[charge.number].append(charge)
    of_no_pass = by_pass.pop(None, [])
    for number, charges in by_pass.items():
        yield _expense(charges, ReviewKind.LOOP, spend.review, spend.lane, number)
    if of_no_pass:
        weights = {number: weight for number, weight in _pass_weights(run, spend).items() if number not in by_pass}
        yield from _shared_among_passes(_expense(of_no_pass, ReviewKind.LOOP, spend.review, spend.lane), weights)

    # A role's or an agent's total already holds what the lane spent on shadow reviews.
    if not any(charge.tokens or charge.dollars for charge in of_no_pass):
        yield from _of_own_shadows(accounts, spend)


def _of_own_shadows(accounts: RunAccounts, spend: Spend) -> Iterator[Expense]:
    """Yield the expense of the shadow reviews of a lane that also steered the loop, if it had any."""
    shadows = [row for row in accounts.shadows.get(spend.review, []) if row.lane == spend.lane]
    if shadows:
        yield _of_shadows(spend.review, spend.lane, [Account(shadows)])


def _pass_weights(run: Run, spend: Spend) -> dict[int, int]:
    """Return how a lane's total is shared among its passes. Those that list no tokens share what the others leave."""
    turns = _turns(run, spend.review, spend.lane)
    weights = Counter[int]()
    for row in spend.accounts[0].rows:
        if row.pass_id and row.tokens:
            weights[row.pass_id[1]] += row.tokens
    unlisted = [number for number in turns if number not in weights]
    left = spend.tokens.value - weights.total() if spend.tokens else 0
    if left <= 0 and unlisted:
        return turns
    weights.update(dict(zip(unlisted, shared_out(left, [turns[number] for number in unlisted]), strict=True)))
    return dict(weights)


def _turns(run: Run, loop: str, lane: str) -> dict[int, int]:
    """Return a weight for each pass that a lane took part in, by how often it ran. Empty if the passes are unknown."""
    own = [review for review in run.reviews if (review.loop, review.lane, review.shadow) == (loop, lane, False)]
    first = run.passes_due(loop, Stage.PASS1, lane)
    later = run.passes_due(loop, Stage.LATER, lane)
    if later is None:
        return {review.number: 1 for review in own if review.steered}
    left_out = _passes_left_out(own)
    later_numbers = []
    if later:
        last = max(_last_listed(own), passes_used(run, loop) or 0, 2)
        later_numbers = sorted(set(range(2, last + 1)) - left_out)
    turns = dict.fromkeys(later_numbers, later)
    if 1 not in left_out:
        turns[1] = (first or 1) * max(1, len(later_numbers))
    return turns


def _last_listed(reviews: Iterable[Review]) -> int:
    return max((review.number for review in reviews), default=0)


def _passes_left_out(of_a_lane: Sequence[Review]) -> set[int]:
    """Return the passes that a lane is listed as sitting out."""
    not_run = {review.number for review in of_a_lane if review.not_run}
    return not_run - {review.number for review in of_a_lane if review.steered}


def _shared_among_passes(whole: Expense, weights: dict[int, int]) -> list[Expense]:
    """Return an expense for each pass. A gap in the whole is a gap in each of them."""
    numbers = sorted(number for number, weight in weights.items() if weight)
    if not numbers:
        return [whole]
    parts = [Expense(whole.kind, whole.review, whole.lane, Counter(), number, len(numbers) > 1) for number in numbers]
    for meter, quantity in whole.spending.items():
        shares = shared_out(quantity, [weights[number] for number in numbers])
        for part, share in zip(parts, shares, strict=True):
            if meter.unit in GAPS:
                part.spending[meter] = 1
            elif share:
                part.spending[meter] = share
    return parts


def _of_shadow_lanes(accounts: RunAccounts, spent: Sequence[Spend]) -> Iterator[Expense]:
    """Yield the expenses of the lanes that reviewed a loop only in shadow."""
    steering = {(spend.review, spend.lane) for spend in spent if spend.lane}
    for loop, rows in accounts.shadows.items():
        for lane in dict.fromkeys(row.lane or "" for row in rows):
            if (loop, lane) not in steering:
                own = accounts.of_loop.get(loop, Accounts()).of_lane(lane)
                listed = [row for row in rows if (row.lane or "") == lane]
                yield _of_shadows(loop, lane, [Account(listed), Account(own.by_role), Account(own.agents)])


def _of_shadows(loop: str, lane: str, rivals: list[Account]) -> Expense:
    return _expense(charges_from(rivals, best_tokens(rivals), lane=lane), ReviewKind.SHADOW, loop, lane)


def _of_leftover(run: Run, leftover: Leftover) -> Iterator[Expense]:
    """Yield a leftover as part of its loop, if that may have run, or else as `other`."""
    charges = charges_from(leftover.accounts, leftover.tokens)
    if not leftover.is_loop or run.passes_in(leftover.name, Stage.PASS1) == 0:
        yield _expense(charges, ReviewKind.OTHER, OTHER)
        return
    for charge in charges:
        yield _expense([charge], ReviewKind.LOOP, leftover.name, charge.lane, charge.number)
