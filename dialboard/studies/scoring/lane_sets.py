"""Which sets of lanes are worth having: what one review by each lane catches on average, against what it costs.

Both sides are of one review, so repeating a lane more often in a study neither costs it more nor earns it more.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from operator import mul
from typing import NamedTuple

from .overlap import as_bits
from .spending import LaneSpending

EVERY_SET_UP_TO = 12
LISTED_UP_TO = 8
LISTED_TIES = 3
BEAM = 8
MAX_MULTIPLICATIONS = 100_000_000
DIGITS = 6


class CostUnit(StrEnum):
    """What sets are compared in, the most telling first."""

    USD = "usd"
    TOKENS = "tokens"
    SECONDS = "seconds"
    LANES = "lanes"


@dataclass(frozen=True)
class LaneSet:
    """It is `best` if no other set catches as much for less, or more for as much."""

    lanes: list[str]
    caught: int | float
    cost: float
    cost_lower_bound: bool
    best: bool


@dataclass(frozen=True)
class LaneSets:
    """Unless `exact`, only promising sets were tried. With many lanes, `listed` is the best sets and single lanes.

    `per_round` is false in scores by the first rules, which summed the catches and the cost of all repeats.
    """

    unit: CostUnit
    exact: bool
    tried: int
    listed: list[LaneSet]
    per_round: bool = False


class _SetTotals(NamedTuple):
    cost: float
    caught: float
    lanes: tuple[str, ...]


class _CatchChances(NamedTuple):
    """What some lanes catch together.

    `misses` has the chance of missing each defect that some lane of the study catches only sometimes. Every other
    defect is either caught or not, and is a bit of `certain`.
    """

    certain: int
    misses: Sequence[float]

    def joined(self, other: "_CatchChances") -> "_CatchChances":
        return _CatchChances(self.certain | other.certain, list(map(mul, self.misses, other.misses)))

    def caught(self) -> float:
        if not self.misses:
            return self.certain.bit_count()
        return round(self.certain.bit_count() + len(self.misses) - sum(self.misses), DIGITS)


def best_sets(shares: Mapping[str, Mapping[int, float]], spending: Mapping[str, LaneSpending]) -> LaneSets:
    """Return the sets worth listing, from each lane's catch shares and the cost of one round of its reviews."""
    unit, costs = _costs_in_one_unit(spending)
    search = _SetSearch(shares, costs)
    exact = len(shares) <= EVERY_SET_UP_TO
    tried = sorted(search.every_set() if exact else search.promising_sets(), key=_cheapest_first)
    lower_bounds = set()
    if unit is not CostUnit.LANES:
        lower_bounds = {lane for lane, spent in spending.items() if spent.lower_bound}
    listed = []
    for totals, best in _worth_listing(tried, list_all=len(shares) <= LISTED_UP_TO):
        is_lower_bound = not lower_bounds.isdisjoint(totals.lanes)
        caught = int(totals.caught) if totals.caught % 1 == 0 else totals.caught
        listed.append(LaneSet(list(totals.lanes), caught, round(totals.cost, DIGITS), is_lower_bound, best))
    return LaneSets(unit, exact, len(tried), listed, per_round=True)


def _costs_in_one_unit(spending: Mapping[str, LaneSpending]) -> tuple[CostUnit, dict[str, float]]:
    """Return each lane's cost in the first unit that every lane has, since an unknown cost is not a low one."""
    for unit, name in ((CostUnit.USD, "cost_usd"), (CostUnit.TOKENS, "tokens"), (CostUnit.SECONDS, "seconds")):
        costs = {lane: getattr(spent, name) for lane, spent in spending.items()}
        if None not in costs.values():
            return unit, costs
    return CostUnit.LANES, dict.fromkeys(spending, 1.0)


def _cheapest_first(totals: _SetTotals) -> tuple[float, float, int, tuple[str, ...]]:
    return round(totals.cost, DIGITS), -totals.caught, len(totals.lanes), totals.lanes


def _worth_listing(cheapest_first: Sequence[_SetTotals], list_all: bool) -> Iterator[tuple[_SetTotals, bool]]:
    """Yield the sets to list, and whether each is unbeaten."""
    most_caught = -1.0
    for (_, caught), tied in groupby(cheapest_first, lambda totals: (round(totals.cost, DIGITS), totals.caught)):
        best = caught > most_caught
        most_caught = max(most_caught, caught)
        for place, totals in enumerate(tied):
            if list_all or len(totals.lanes) == 1 or (best and place < LISTED_TIES):
                yield totals, best


def _unsteady_defects(shares: Mapping[str, Mapping[int, float]]) -> set[int]:
    """Return the defects that some lane caught in only some of its repeats."""
    unsteady = set()
    for of_lane in shares.values():
        for place, share in of_lane.items():
            if share < 1:
                unsteady.add(place)
    return unsteady


class _SetSearch:
    def __init__(self, shares: Mapping[str, Mapping[int, float]], costs: Mapping[str, float]) -> None:
        unsteady = _unsteady_defects(shares)
        self.costs = costs
        self.nothing = _CatchChances(0, [1.0] * len(unsteady))
        self.chances = {}
        for lane, of_lane in shares.items():
            certain = as_bits(of_lane.keys() - unsteady, max(of_lane, default=0))
            misses = [1 - of_lane.get(place, 0) for place in unsteady]
            self.chances[lane] = _CatchChances(certain, misses)

    def every_set(self) -> Iterator[_SetTotals]:
        return self._sets_grown_from(_SetTotals(0, 0, ()), self.nothing, list(self.chances))

    def _sets_grown_from(self, base: _SetTotals, chances: _CatchChances, lanes: Sequence[str]) -> Iterator[_SetTotals]:
        for place, lane in enumerate(lanes):
            joined = chances.joined(self.chances[lane])
            grown = _SetTotals(base.cost + self.costs[lane], joined.caught(), (*base.lanes, lane))
            yield grown
            yield from self._sets_grown_from(grown, joined, lanes[place + 1 :])

    def promising_sets(self) -> Iterator[_SetTotals]:
        """Yield sets grown a lane at a time from a few of each size, until no lane adds anything or work runs out."""
        ranked = self._grown([_SetTotals(0, -1, ())])
        yield from ranked
        multiplications = 0
        while ranked and multiplications < MAX_MULTIPLICATIONS:
            beam = _worth_growing(ranked)
            multiplications += len(beam) * len(self.chances) * len(self.nothing.misses)
            ranked = self._grown(beam)
            yield from _unbeaten(ranked)

    def _grown(self, beam: Sequence[_SetTotals]) -> list[_SetTotals]:
        """Return each set with each lane that adds to it, the cheapest first."""
        grown = {}
        for base in beam:
            chances = self.nothing
            for lane in base.lanes:
                chances = chances.joined(self.chances[lane])
            for lane in self.chances.keys() - set(base.lanes):
                caught = chances.joined(self.chances[lane]).caught()
                if caught > base.caught:
                    lanes = tuple(sorted([*base.lanes, lane]))
                    grown[lanes] = _SetTotals(base.cost + self.costs[lane], caught, lanes)
        return sorted(grown.values(), key=lambda totals: (totals.cost, -totals.caught, totals.lanes))


def _unbeaten(cheapest_first: Sequence[_SetTotals]) -> list[_SetTotals]:
    unbeaten: list[_SetTotals] = []
    for totals in cheapest_first:
        if not unbeaten or totals.caught > unbeaten[-1].caught:
            unbeaten.append(totals)
    return unbeaten


def _worth_growing(cheapest_first: Sequence[_SetTotals]) -> list[_SetTotals]:
    """Return a few unbeaten sets from along the range of cost, and the few that catch most."""
    unbeaten = _unbeaten(cheapest_first)
    chosen = set()
    for step in range(BEAM):
        chosen.add(unbeaten[step * (len(unbeaten) - 1) // (BEAM - 1)])
    most_caught_first = sorted(cheapest_first, key=lambda totals: -totals.caught)
    chosen.update(most_caught_first[: BEAM // 2])
    return sorted(chosen)
