"""What a group of runs cost on average, and how they went."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import NamedTuple, TypeAlias

from dialboard.rules.measure_keys import Totals
from dialboard.rules.meters import Meter, Spending, read_meter

from .estimates import Estimate
from .measures import SampleFigure, SampleMeasure, SampleMeterMeasure, names_in

Pricer: TypeAlias = Callable[[Mapping[Meter, int]], float | None]
"""Gives what some spending costs, or None unless all of it has a price."""


class LedgerUnit(StrEnum):
    TOKENS = "tokens"
    MONEY = "money"


class BilledReviewer(NamedTuple):
    """A lane in a loop or, with no lane, a verifier."""

    review: str
    lane: str


_NO_SPENDER = BilledReviewer("", "")


class Sample:
    """The runs behind some sums, or those of them that `takes` accepts, given the dials that a run audited."""

    def __init__(self, totals: Totals, takes: Callable[[frozenset[str]], bool], price: Pricer) -> None:
        self._price = price
        self._sums = Counter[tuple[SampleFigure, BilledReviewer]]()
        self._runs = Counter[tuple[SampleFigure, BilledReviewer]]()
        self._spending: defaultdict[BilledReviewer, Spending] = defaultdict(Counter)
        for measure, its_sum in totals.sums.items():
            if isinstance(measure, SampleMeasure) and takes(names_in(measure.audited)):
                key = (measure.figure, BilledReviewer(measure.review, measure.lane))
                self._sums[key] += its_sum.total
                self._runs[key] += its_sum.runs
            elif isinstance(measure, SampleMeterMeasure) and takes(names_in(measure.audited)):
                meter = read_meter(measure.meter)
                self._spending[BilledReviewer(meter.review, meter.lane)][meter] += its_sum.total
        self.runs = self._runs["runs", _NO_SPENDER]

    @property
    def spenders(self) -> set[BilledReviewer]:
        return {spender for figure, spender in self._runs if figure in ("tokens", "only_money", "no_cost")}

    @property
    def loops(self) -> set[str]:
        return {spender.review for figure, spender in self._runs if figure == "passes"}

    def share_told(self, review: str) -> float:
        """Return the share of the runs that say who did this review, or that nobody did."""
        return self._runs["told", BilledReviewer(review, "")] / self.runs

    def share_with(self, spender: BilledReviewer) -> float:
        """Return the share of the runs in which it reviewed."""
        ran = self._runs["tokens", spender] + self._runs["only_money", spender] + self._runs["no_cost", spender]
        return ran / self.runs

    def cost(self, spender: BilledReviewer, unit: LedgerUnit) -> Estimate | None:
        """Return what it cost a run, or None if no run says. A review with no cost is taken to be like its others."""
        if not self.share_with(spender):
            return Estimate()
        if unit is LedgerUnit.TOKENS:
            return self._tokens(spender)
        return self._money(spender)

    def _tokens(self, spender: BilledReviewer) -> Estimate | None:
        known = self._runs["tokens", spender]
        if not known:
            return None
        runs = known / self.share_with(spender)
        return Estimate.of_mean(
            self._sums["tokens", spender] / runs, self._sums["tokens_squared", spender] / runs, runs
        )

    def _money(self, spender: BilledReviewer) -> Estimate | None:
        known = self._runs["tokens", spender] + self._runs["only_money", spender]
        money = self._price(self._spending[spender]) if known else None
        if money is None:
            return None
        runs = known / self.share_with(spender)
        mean = money / runs
        tokens = self._tokens(spender)
        if tokens:
            return Estimate(mean, mean * tokens.error / tokens.value)
        # Only tokens tell the spread. Without them, take a review's cost to vary by half of itself.
        return Estimate.of_mean(mean, 1.25 * mean**2 / self.share_with(spender), runs)

    def passes(self, loop: str) -> Estimate | None:
        return self._mean("passes", "passes_squared", BilledReviewer(loop, ""))

    def seconds(self) -> Estimate | None:
        return self._mean("seconds", "seconds_squared", _NO_SPENDER)

    def rework(self) -> Estimate | None:
        """Return the share of the settled pull requests that were reworked, rejected or reverted."""
        settled = self._runs["settled", _NO_SPENDER]
        if not settled:
            return None
        return Estimate.of_share(self._runs["reworked", _NO_SPENDER], settled)

    def _mean(self, figure: SampleFigure, squared: SampleFigure, spender: BilledReviewer) -> Estimate | None:
        runs = self._runs[figure, spender]
        if not runs:
            return None
        return Estimate.of_mean(self._sums[figure, spender] / runs, self._sums[squared, spender] / runs, runs)
