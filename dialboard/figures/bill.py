"""The bill: all that review cost, whatever it found. Its page is `display.bill`."""

from dataclasses import asdict, dataclass
from datetime import date
from typing import Self

from dialboard.rules import bill_overview
from dialboard.rules.bill_measures import count_bill
from dialboard.rules.bill_overview import RunCost, RunTimes
from dialboard.rules.bills import Bill, BillItem
from dialboard.rules.charges import charges_of
from dialboard.rules.cost_jumps import CostJump, count_pass_costs
from dialboard.rules.list_prices import list_name
from dialboard.rules.measure_keys import Counted
from dialboard.rules.pricing import Charges
from dialboard.rules.reviewed_run import ReviewedRun

from .base import Figure, Period


@dataclass(frozen=True)
class ListPricesUsed:
    """Whose list prices the bill uses, and the day of the latest of them."""

    name: str
    date: date


@dataclass(frozen=True)
class BillFigures(Charges):
    """`usage` has the tokens by class, and `sources` the money by where its price came from."""

    review_share: float | None
    review_share_lower_bound: bool
    previous: Charges
    items: list[BillItem]
    usage: dict[str, int | None]
    sources: dict[str, float]
    list_prices: ListPricesUsed | None
    usd_left_out: float | None
    per_run: RunCost
    time: RunTimes
    jumps: list[CostJump]


@dataclass(frozen=True)
class BillFigure(Figure):
    bill: BillFigures

    @staticmethod
    def count(reviewed: ReviewedRun) -> Counted:
        yield from count_bill(reviewed)
        for spend in reviewed.whole_spends:
            if spend.model:
                yield from count_pass_costs(spend, charges_of(spend))

    @classmethod
    def read(cls, period: Period) -> Self:
        return cls(bill_figures(period.bill))


def bill_figures(bill: Bill) -> BillFigures:
    share = bill_overview.review_share(bill)
    return BillFigures(
        **asdict(bill.total),
        review_share=share.share if share else None,
        review_share_lower_bound=share is not None and share.lower_bound,
        previous=bill.previous,
        items=bill.items,
        usage={unit.value: tokens for unit, tokens in bill_overview.tokens_by_class(bill).items()},
        sources={source.value: money for source, money in bill_overview.money_by_source(bill).items()},
        list_prices=ListPricesUsed(list_name(), bill.list_date) if bill.list_date else None,
        usd_left_out=bill_overview.dollars_left_out(bill),
        per_run=bill_overview.cost_of_a_run(bill),
        time=bill_overview.run_times(bill),
        jumps=bill.jumps,
    )
