"""What a bill says beyond its sums: review's share of all spending, the cost of a run, and time."""

from dataclasses import dataclass

from .bill_measures import BilledRunsMeasure, MeasuredShareMeasure, ReviewShareMeasure, RunTimeMeasure
from .bills import Bill
from .meters import CLASSES, MICRO, Unit
from .pricing import Charges, PriceSource


@dataclass(frozen=True)
class ReviewShare:
    """Review's share of all tokens, in the `runs` that give both or, if it is `measured`, in the transcripts.

    It is `rough` if the other work's tokens are a lower bound, which makes the share too large. It is `in_dollars`
    only where no tokens tell it.
    """

    share: float
    lower_bound: bool
    runs: int
    measured: bool = False
    rough: bool = False
    in_dollars: bool = False


@dataclass(frozen=True)
class RunCost:
    """What review cost in an average run, over the `runs` that give any cost or had no review."""

    tokens: float | None
    money: float | None
    tokens_lower_bound: bool
    money_lower_bound: bool
    runs: int


@dataclass(frozen=True)
class RunTimes:
    """The wall clock of the `runs` that give one, and active and idle time in the `split_runs` that tell them apart."""

    elapsed_s: int | None
    runs: int
    active_s: int | None
    idle_s: int | None
    split_runs: int


def review_share(bill: Bill) -> ReviewShare | None:
    """Return the share in the transcripts, or else in the runs' own totals. The two overlap, so are never added."""
    return _measured_share(bill) or _stated_share(bill) or _share_in_dollars(bill)


def _measured_share(bill: Bill) -> ReviewShare | None:
    other = bill.sum_of(MeasuredShareMeasure("other")).total
    review = bill.sum_of(MeasuredShareMeasure("review"))
    # Where the transcripts show no review, though the bill does, they are of other work.
    runs = bill.runs - bill.sum_of(BilledRunsMeasure("only_bots")).runs
    if not other or (runs and not review.total):
        return None
    rough = bill.sum_of(MeasuredShareMeasure("other_gaps")).total > 0
    lower_bound = bill.sum_of(MeasuredShareMeasure("review_gaps")).total > 0 and not rough
    return ReviewShare(review.total / (review.total + other), lower_bound, review.runs, measured=True, rough=rough)


def _stated_share(bill: Bill) -> ReviewShare | None:
    whole = bill.sum_of(ReviewShareMeasure("all"))
    if not whole.runs:
        return None
    review = bill.sum_of(ReviewShareMeasure("review"))
    return ReviewShare(review.total / whole.total, bill.sum_of(ReviewShareMeasure("lower_bound")).runs > 0, whole.runs)


def _share_in_dollars(bill: Bill) -> ReviewShare | None:
    whole = bill.sum_of(ReviewShareMeasure("all_usd"))
    if not whole.runs:
        return None
    review = bill.sum_of(ReviewShareMeasure("review_usd"))
    return ReviewShare(review.total / whole.total, False, whole.runs, in_dollars=True)


def cost_of_a_run(bill: Bill) -> RunCost:
    """Return the average. A run that gives no cost is left out, except that every run shares the flat prices."""
    runs = bill.runs - bill.sum_of(BilledRunsMeasure("unknown")).runs - bill.sum_of(BilledRunsMeasure("only_bots")).runs
    flat = sum(item.flat_money for item in bill.items)
    total = bill.total
    money = None
    if bill.runs and total.money is not None:
        money = flat / bill.runs + (total.money - flat) / max(runs, 1)
    is_partial = bill.sum_of(BilledRunsMeasure("partial")).runs > 0
    lacks_prices = any(line.meter.unit is not Unit.TOKEN_GAPS for line in bill.lines if line.is_unpriced)
    return RunCost(
        tokens=total.tokens / runs if total.tokens and runs else None,
        money=money,
        tokens_lower_bound=total.tokens_lower_bound and is_partial,
        money_lower_bound=total.money_lower_bound and (is_partial or lacks_prices or not runs),
        runs=runs,
    )


def run_times(bill: Bill) -> RunTimes:
    elapsed = bill.sum_of(RunTimeMeasure("elapsed"))
    split_runs = bill.sum_of(RunTimeMeasure("split")).runs
    return RunTimes(
        elapsed_s=elapsed.total or None,
        runs=elapsed.runs,
        active_s=bill.sum_of(RunTimeMeasure("active")).total if split_runs else None,
        idle_s=bill.sum_of(RunTimeMeasure("idle")).total if split_runs else None,
        split_runs=split_runs,
    )


def tokens_by_class(bill: Bill) -> dict[Unit, int | None]:
    """Return the tokens of each class, and those with no class. A class of which no run gives any is None."""
    by_class = {}
    for unit in (*CLASSES, Unit.UNCLASSED):
        quantities = [line.quantity for line in bill.lines if line.meter.unit is unit]
        by_class[unit] = round(sum(quantities)) if quantities else None
    return by_class


def money_by_source(bill: Bill) -> dict[PriceSource, float]:
    """Return the money that each kind of price gave, for the kinds that the bill uses."""
    by_source = {}
    for source in PriceSource:
        money = Charges.of(line for line in bill.lines if line.price.source is source).money
        if money is not None:
            by_source[source] = money
    return by_source


def dollars_left_out(bill: Bill) -> float | None:
    """Return the dollars that records give, and that are not in the bill because it is in another currency."""
    left_out = []
    for line in bill.lines:
        if line.meter.unit is Unit.MICRODOLLARS and line.is_unpriced:
            left_out.append(line.quantity)
    return sum(left_out) / MICRO if left_out else None
