"""What a replay's sums are worth, at the prices of the period's bill."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from dialboard.rules.bills import Bill
from dialboard.rules.dials import OFF, lane_dial_name
from dialboard.rules.lane_sets import KnownLanes
from dialboard.rules.meters import COUNTED_TOKENS, ReviewKind, read_meter
from dialboard.rules.pricing import Charges, PriceSource
from dialboard.rules.yields import Span
from postmortems.parsing.vocabulary import SINGLE, Loop

from .cut import Cut, CutReplay, DialTarget, Lowered
from .sums import ReplaySums

LEAST_PRICED_SHARE = 0.5


class SavingUnit(StrEnum):
    MONEY = "money"
    TOKENS = "tokens"


@dataclass(frozen=True)
class SavingPricer:
    """`staying` are the dials of the lanes that some run would keep. `of_all_runs` is false under any filter."""

    bill: Bill
    lanes: KnownLanes
    staying: Collection[str]
    of_all_runs: bool

    @cached_property
    def unit(self) -> SavingUnit:
        """Money, unless most tokens have no price. A share of the money would then leave most spending out."""
        if not self.bill.total.money:
            return SavingUnit.TOKENS
        unpriced = 0.0
        for line in self.bill.lines:
            if line.meter.unit in COUNTED_TOKENS and line.price.source is PriceSource.MISSING:
                unpriced += line.quantity
        tokens = self.bill.total.tokens or 0
        if tokens - unpriced < LEAST_PRICED_SHARE * tokens:
            return SavingUnit.TOKENS
        return SavingUnit.MONEY

    @property
    def total(self) -> float | None:
        """The period's bill, in the unit."""
        return self._in_unit(self.bill.total)

    def priced(self, cuts: Sequence[Cut], sums: ReplaySums, flat_money: float = 0.0) -> CutReplay:
        saved = self._price(sums.saved)
        added = self._price(sums.added)
        tokens = None
        if saved.tokens is not None:
            tokens = max(0, saved.tokens - (added.tokens or 0))
        money = None
        if saved.money is not None or flat_money:
            money = round(max(0.0, (saved.money or 0) - (added.money or 0) + flat_money), 9)
        is_money = self.unit is SavingUnit.MONEY
        in_unit = money if is_money else tokens
        has_gaps = saved.money_lower_bound if is_money else saved.tokens_lower_bound
        return CutReplay(
            changes=tuple(cuts),
            runs=sums.runs,
            judged=sums.judged,
            no_answer=sums.no_answer,
            protected=sums.protected,
            missed=Span(sums.low, sums.high),
            tokens_saved=tokens,
            money_saved=money,
            share_saved=in_unit / self.total if in_unit is not None and self.total else None,
            lower_bound=sums.lower_bound or has_gaps,
            rough=sums.rough,
            at_most=sums.at_most,
        )

    def net_saving(self, sums: ReplaySums) -> float:
        """Return the saving in the unit, without flat prices. What is unknown adds nothing, and it may be negative."""
        saving = self._in_unit(self._price(sums.saved)) or 0.0
        if sums.added:
            saving -= self._in_unit(self._price(sums.added)) or 0.0
        return saving

    def flat_money(self, everywhere: Collection[Lowered]) -> float:
        """Return the flat prices of the lanes that go under every one of these settings, and that no run keeps."""
        money = 0.0
        for (loop, lane), price in self._cancellable.items():
            if all(self._takes_away(lowered, loop, lane) for lowered in everywhere):
                money += price
        return money

    @cached_property
    def flat_lanes_kept(self) -> list[tuple[Loop, str]]:
        """The lanes whose flat price no cut can save."""
        return [lane for lane in self._flat_prices if lane not in self._cancellable]

    @cached_property
    def _flat_prices(self) -> dict[tuple[Loop, str], float]:
        prices = {}
        for item in self.bill.items:
            if item.kind is ReviewKind.LOOP and item.lane and item.flat_money:
                prices[item.review, item.lane] = item.flat_money
        return prices

    @cached_property
    def _cancellable(self) -> dict[tuple[Loop, str], float]:
        if not self.of_all_runs:
            return {}
        return {lane: price for lane, price in self._flat_prices.items() if lane_dial_name(*lane) not in self.staying}

    def _takes_away(self, lowered: Lowered, loop: Loop, lane: str) -> bool:
        if DialTarget(lane_dial_name(loop, lane), OFF) in lowered:
            return True
        is_single = DialTarget(f"{loop}_lanes", SINGLE) in lowered
        return is_single and loop in self.lanes and lane != self.lanes[loop].primary

    def _price(self, quantities: Mapping[str, int]) -> Charges:
        return self.bill.price({read_meter(meter): quantity for meter, quantity in quantities.items()})

    def _in_unit(self, charges: Charges) -> float | None:
        return charges.money if self.unit is SavingUnit.MONEY else charges.tokens
