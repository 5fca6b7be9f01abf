"""The measures that a bill is read from, and what one run adds to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from pydantic import AfterValidator

from postmortems.parsing import Run
from postmortems.parsing.vocabulary import Stage

from .attribution import is_reviewer
from .costs import Amount
from .expenses import Expense, spending_of
from .loops import agent_loops, is_agent_loop
from .measure_keys import Counted, Measure
from .meters import GAPS, MICRO, Basis, ReviewKind, Spending, Unit, read_meter, tokens_in
from .reviewed_run import ReviewedRun


def _checked(text: str) -> str:
    return str(read_meter(text))


MeterText: TypeAlias = Annotated[str, AfterValidator(_checked)]


@dataclass(frozen=True)
class MeterMeasure(Measure):
    """What all the reviews added to a meter, whatever they found."""

    topic = "meter"
    title = "On the bill"

    meter: MeterText


@dataclass(frozen=True)
class BillItemMeasure(Measure):
    """Runs that have an item of the bill. A shadow review counts under its loop."""

    topic = "billed"
    title = "On the bill"

    kind: ReviewKind
    review: str
    lane: str


@dataclass(frozen=True)
class BilledRunsMeasure(Measure):
    """Runs by what they say of the cost of review.

    An `unknown` run had reviews, or may have had, and gives the cost of none. A `silent` one is unknown, and doesn't
    even say what ran. A `partial` one gives the cost of only some. Bots that state no cost make a run
    none of these, and one with no other review has `only_bots`.
    """

    topic = "billed_runs"
    title = "Cost of review"

    figure: Literal["unknown", "silent", "partial", "only_bots"]


@dataclass(frozen=True)
class ReviewShareMeasure(Measure):
    """Review's tokens and all tokens in the runs that give both, and the runs in which review's are a lower bound.

    The figures in `usd` are millionths of dollars, in the runs that state both their own cost and every review's.
    """

    topic = "review_share"
    title = "Review's share"

    figure: Literal["review", "all", "lower_bound", "review_usd", "all_usd"]


@dataclass(frozen=True)
class MeasuredShareMeasure(Measure):
    """The tokens that transcripts show, of review and of other work, and the gaps in each. Runs give only review's."""

    topic = "measured_share"
    title = "Measured in transcripts"

    figure: Literal["review", "review_gaps", "other", "other_gaps"]


@dataclass(frozen=True)
class RunTimeMeasure(Measure):
    """Seconds on the wall clock, and in the runs that tell the two apart, seconds at work and seconds of waiting."""

    topic = "run_time"
    title = "Time"

    figure: Literal["elapsed", "split", "active", "idle"]


def item_kind(kind: ReviewKind) -> ReviewKind:
    """Return the kind of the bill's item that spending of this kind is in."""
    return ReviewKind.LOOP if kind is ReviewKind.SHADOW else kind


def count_bill(reviewed: ReviewedRun) -> Counted:
    """Yield what a run adds to the bill."""
    for meter, quantity in spending_of(reviewed.expenses).items():
        yield MeterMeasure(str(meter)), quantity
    for item in {(item_kind(expense.kind), expense.review, expense.lane) for expense in reviewed.expenses}:
        yield BillItemMeasure(*item), 1

    expenses = [expense for expense in reviewed.expenses if not expense.is_by_subscription]
    spending = spending_of(expenses)
    gaps = sum(meter.unit in GAPS for meter in spending)
    if reviewed.run.bots_only and not expenses:
        yield BilledRunsMeasure("only_bots"), 1
    elif _is_silent(reviewed.run, expenses):
        yield BilledRunsMeasure("silent"), 1
        yield BilledRunsMeasure("unknown"), 1
    elif gaps and gaps == len(spending):
        yield BilledRunsMeasure("unknown"), 1
    else:
        yield BilledRunsMeasure("partial"), gaps > 0
        yield from _count_share(reviewed, tokens_in(spending) if spending else Amount(0, complete=True))
    yield from _count_share_in_dollars(reviewed.run, spending)
    yield from _count_measured(reviewed.run)
    yield from _count_time(reviewed.run)


def _is_silent(run: Run, expenses: Sequence[Expense]) -> bool:
    """Return whether a run has no expenses only because it doesn't say what ran."""
    return not expenses and any(run.passes_in(loop, Stage.PASS1) != 0 for loop in agent_loops(run))


def _count_share(reviewed: ReviewedRun, review: Amount | None) -> Counted:
    """A whole that is only a lower bound, or is smaller than its part, would overstate the share."""
    if review is None:
        return
    whole = _all_tokens(reviewed, review)
    if whole and whole >= review.value:
        yield ReviewShareMeasure("all"), whole
        yield ReviewShareMeasure("review"), review.value
        yield ReviewShareMeasure("lower_bound"), not review.complete


def _count_share_in_dollars(run: Run, spending: Spending) -> Counted:
    if not run.cost_usd or run.cost_lower_bound or not spending:
        return
    if any(meter.basis is not Basis.STATED or meter.unit is Unit.DOLLAR_GAPS for meter in spending):
        return
    whole = round(run.cost_usd * MICRO)
    review = sum(quantity for meter, quantity in spending.items() if meter.unit is Unit.MICRODOLLARS)
    if whole >= review:
        yield ReviewShareMeasure("all_usd"), whole
        yield ReviewShareMeasure("review_usd"), review


def _all_tokens(reviewed: ReviewedRun, review: Amount) -> int | None:
    """Return a run's stated total or, if it lists its other agents with their tokens, theirs added to review's."""
    run = reviewed.run
    if run.tokens.total:
        return None if run.tokens.lower_bound else run.tokens.total
    others = [agent for agent in run.agents if not _reviews(reviewed, agent.role)]
    if not others or any(agent.tokens_lower_bound or not agent.tokens for agent in others):
        return None
    return review.value + sum(agent.tokens or 0 for agent in others)


def _reviews(reviewed: ReviewedRun, role: str | None) -> bool:
    """Say whether a role's spending is on the bill."""
    return bool(reviewed.attribution.review_of(role, reviewed.run)) or is_reviewer(role or "")


def _count_measured(run: Run) -> Counted:
    measured = [review for review in run.all_reviews if review.id and is_agent_loop(review.loop)]
    if measured:
        yield MeasuredShareMeasure("review"), sum(review.tokens or 0 for review in measured)
        yield MeasuredShareMeasure("review_gaps"), any(one.tokens is None or one.tokens_lower_bound for one in measured)


def _count_time(run: Run) -> Counted:
    yield RunTimeMeasure("elapsed"), run.wall_clock_s or 0
    if run.active_s is not None and run.idle_s is not None:
        yield RunTimeMeasure("split"), 1
        yield RunTimeMeasure("active"), run.active_s
        yield RunTimeMeasure("idle"), run.idle_s
