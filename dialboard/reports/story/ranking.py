"""Reviewers, ranked by what only they found, for the money."""

from collections import Counter
from dataclasses import dataclass
from math import inf

from dialboard.display import words
from dialboard.display.blocks import Text, TextCell, TextTable, absent, cell
from dialboard.figures.base import Period
from dialboard.figures.findings import FindingsFigure, ReviewerYield
from dialboard.rules.bills import BillItem
from dialboard.rules.yields import Span
from postmortems.parsing.vocabulary import BOTS

from .cautions import FEW_RUNS
from .units import StoryUnit

MOST_ROWS = 9
ROWS_OF_A_CUT_TABLE = 6
BEST_ROWS = 2


@dataclass(frozen=True)
class RankedReviewer:
    """`paid_for` are its own findings in the runs that its `cost` covers."""

    reviewer: ReviewerYield
    item: BillItem | None
    cost: float | None
    paid_for: Span

    @property
    def name(self) -> str:
        return words.reviewer(self.reviewer.review, None, self.reviewer.lane or "")

    @property
    def is_bot(self) -> bool:
        return self.reviewer.review == BOTS and self.reviewer.lane is not None

    @property
    def alone(self) -> Span:
        return Span(self.reviewer.only_low, self.reviewer.only_high)

    @property
    def has_a_rank(self) -> bool:
        """Whether its cost can be set against its findings."""
        return self.cost is not None and (self.paid_for.high > 0 or self.alone.high == 0)

    def cost_of_each(self, findings: int) -> float:
        return (self.cost or 0) / findings if findings else inf

    @property
    def place(self) -> tuple[float, ...]:
        """The key that sorts the best first. A finding that may be its alone counts for it, as in the evidence.

        A bot goes by the low end, since the high end counts every finding whose match is not confirmed yet.
        """
        if self.has_a_rank:
            ends = [self.cost_of_each(self.paid_for.high), self.cost_of_each(self.paid_for.low)]
        else:
            ends = [-self.alone.high, -self.alone.low]
        if self.is_bot:
            ends.reverse()
        return not self.has_a_rank, *ends, self.cost or 0


@dataclass(frozen=True)
class Ranking:
    """A verdict on the weakest reviewer, and a table, which leaves out its middle rows if it is long.

    `to_cancel` is that reviewer, unless another lane of its loop has no rank and so may be weaker.
    """

    verdict: Text
    to_cancel: ReviewerYield | None
    table: TextTable


def rank_reviewers(period: Period) -> Ranking:
    unit, ranked = _in_best_unit(period)
    weakest = _weakest(ranked)
    rows = [_cells(entry, unit, period) for entry in ranked]
    shown = _shown(ranked, weakest)
    table = TextTable(_columns(unit), _with_breaks(rows, shown))
    if weakest is None:
        return Ranking([], None, table)
    to_cancel = None if _unranked_beside(weakest, ranked) else weakest.reviewer
    return Ranking(_verdict(weakest, ranked, unit), to_cancel, table)


def whole_table(period: Period) -> TextTable:
    """Return the ranking with every reviewer in it."""
    unit, ranked = _in_best_unit(period)
    return TextTable(_columns(unit), [_cells(entry, unit, period) for entry in ranked])


def _in_best_unit(period: Period) -> tuple[StoryUnit, list[RankedReviewer]]:
    """Return the reviewers ranked in the bill's unit, or in tokens if those give the cost of more of them."""
    unit = StoryUnit.of(period.bill)
    ranked = _ranked(period, unit)
    if all(entry.is_bot for entry in ranked):
        # No bot tells its tokens.
        in_money = StoryUnit(period.currency)
        return in_money, _ranked(period, in_money)
    with_a_cost = sum(entry.cost is not None for entry in ranked)
    with_tokens = sum(entry.item.tokens is not None for entry in ranked if entry.item)
    if with_tokens > with_a_cost:
        return StoryUnit(None), _ranked(period, StoryUnit(None))
    return unit, ranked


def _ranked(period: Period, unit: StoryUnit) -> list[RankedReviewer]:
    items = {(item.review, item.lane, item.is_verifier): item for item in period.bill.items}
    ranked = []
    for reviewer in period.figure(FindingsFigure).reviewers:
        item = items.get((reviewer.review, reviewer.lane, reviewer.lane is None))
        paid_for = reviewer.with_known_cost(period.totals)
        if item and item.flat_money and unit.is_money:
            paid_for = Span(reviewer.only_low, reviewer.only_high)
        cost = unit.amount(item.charges) if item else None
        ranked.append(RankedReviewer(reviewer, item, cost, paid_for))
    return sorted(ranked, key=lambda entry: entry.place)


def _columns(unit: StoryUnit) -> list[str]:
    costs = ["Cost", "Cost of each"] if unit.is_money else ["Tokens", "Tokens for each"]
    return ["Reviewer", "Only it found", *costs]


def _sharing_a_loop(ranked: list[RankedReviewer]) -> list[RankedReviewer]:
    """Return the lanes that have a rank, and whose loop has another lane."""
    lanes = [entry for entry in ranked if entry.reviewer.lane]
    lanes_in_loop = Counter(entry.reviewer.review for entry in lanes)
    return [entry for entry in lanes if entry.has_a_rank and lanes_in_loop[entry.reviewer.review] > 1]


def _rivals(ranked: list[RankedReviewer]) -> list[RankedReviewer]:
    """Return those among whom the weakest is sought: the lanes that could be cancelled, or else everyone.

    Bots are left out, since the Reviewers page chooses among them.
    """
    ranked = [entry for entry in ranked if not entry.is_bot]
    sharing = _sharing_a_loop(ranked)
    if len(sharing) > 1:
        return sharing
    return [entry for entry in ranked if entry.has_a_rank]


def _weakest(ranked: list[RankedReviewer]) -> RankedReviewer | None:
    rivals = _rivals(ranked)
    return rivals[-1] if len(rivals) > 1 else None


def _unranked_beside(weakest: RankedReviewer, ranked: list[RankedReviewer]) -> list[RankedReviewer]:
    """Return the other lanes of its loop whose cost is not known."""
    return [entry for entry in ranked if entry.reviewer.review == weakest.reviewer.review and not entry.has_a_rank]


def _verdict(weakest: RankedReviewer, ranked: list[RankedReviewer], unit: StoryUnit) -> Text:
    reviewer = weakest.reviewer
    name = f"{words.lane(reviewer.lane)} {words.in_loop(reviewer.review)}" if reviewer.lane else weakest.name
    subject = "lane" if weakest in _sharing_a_loop(ranked) else "reviewer"
    alone = "no finding of its own"
    if weakest.alone.high:
        alone = f"{words.findings(weakest.alone.low, weakest.alone.high)} that no other had"
    cost = weakest.item and unit.hedged(weakest.item.charges)
    said = [f"The weakest {subject} is {name}: {cost} for {alone}."]
    at_best = weakest.cost_of_each(weakest.paid_for.high)
    if unranked := _unranked_beside(weakest, ranked):
        said.append(f" {words.lane(unranked[0].reviewer.lane or '')} has no known cost, so it may be weaker.")
    elif any(other.cost_of_each(other.paid_for.low) > at_best for other in _rivals(ranked)[:-1]):
        said.append(" Ids are missing, so another may be weaker.")
    if reviewer.runs < FEW_RUNS:
        said.append(f" That rests on only {words.count(reviewer.runs, 'run')}.")
    return said


def _shown(ranked: list[RankedReviewer], weakest: RankedReviewer | None) -> set[int]:
    """Return the places that the table has room for: the best, the weakest, and the last of those with a rank."""
    places = list(range(len(ranked)))
    if len(places) <= MOST_ROWS:
        return set(places)
    shown = set(places[:BEST_ROWS])
    if weakest:
        shown.add(ranked.index(weakest))
    with_a_rank = [place for place in places if ranked[place].has_a_rank]
    for place in [*reversed(with_a_rank), *places]:
        if len(shown) < ROWS_OF_A_CUT_TABLE:
            shown.add(place)
    return shown


def _with_breaks(rows: list[list[TextCell]], shown: set[int]) -> list[list[TextCell]]:
    """Return the rows that are shown, with a row that counts each stretch that is left out."""
    kept = []
    left_out = 0
    for place, row in enumerate(rows):
        if place not in shown:
            left_out += 1
            continue
        if left_out:
            kept.append(_break(left_out))
        left_out = 0
        kept.append(row)
    if left_out:
        kept.append(_break(left_out))
    return kept


def _break(left_out: int) -> list[TextCell]:
    return [absent(f"{left_out:,} more"), absent(""), absent(""), absent("")]


def _cells(entry: RankedReviewer, unit: StoryUnit, period: Period) -> list[TextCell]:
    alone = words.span(entry.alone.low, entry.alone.high)
    found = cell(period.link(alone, entry.reviewer.found_alone)) if entry.alone.high else cell(alone)
    return [cell(entry.name), found, _cost(entry, unit), _cost_of_each(entry, unit)]


def _cost(entry: RankedReviewer, unit: StoryUnit) -> TextCell:
    if entry.item and entry.cost is not None:
        return cell(words.at_least(unit.is_lower_bound(entry.item.charges)), unit.number(entry.cost))
    if entry.item and entry.item.money is None and (entry.item.tokens or entry.is_bot):
        return absent("no price")
    return absent("unknown")


def _cost_of_each(entry: RankedReviewer, unit: StoryUnit) -> TextCell:
    if entry.cost is None or not entry.has_a_rank:
        return absent("unknown")
    if not entry.paid_for.high:
        return absent("no finding")
    return cell(unit.for_each(entry.cost, entry.paid_for, with_unit=False))
