"""What lanes catch together. A lane has a distinct defect if any repeat caught it, and pays for every repeat."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby
from typing import Literal, NamedTuple

from .catches import Required, gated
from .study import ReviewStatus, Sitting

EVERY_SET_UP_TO = 12
LISTED_UP_TO = 8
BEAM = 8
LISTED_TIES = 3


def caught_bits(sittings: Iterable[Sitting], needs: Mapping[str, Required]) -> int:
    """One bit for each required defect, in the same order for every lane."""
    bits = bytearray(b"0")
    for sitting in sittings:
        caught, wanted = gated(sitting.findings), needs[sitting.case.id].severities
        bits += bytes(b"01"[id_ in caught] for id_ in wanted) if caught else b"0" * len(wanted)
    return int(bits, 2)


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    both: int
    only_a: int
    only_b: int
    neither: int


def pairs(caught: Mapping[str, int], defects: int) -> list[Pair]:
    found, alone = [], {lane: bits.bit_count() for lane, bits in caught.items()}
    for a, b in combinations(caught, 2):
        both = (caught[a] & caught[b]).bit_count()
        found.append(Pair(a, b, both, alone[a] - both, alone[b] - both, defects - alone[a] - alone[b] + both))
    return found


@dataclass(frozen=True)
class Spent:
    """None where an answered review doesn't say. A failed or missing one that doesn't makes it a lower bound."""

    tokens: float | None
    seconds: float | None
    lower_bound: bool


def spent(sittings: Iterable[Sitting]) -> Spent:
    owed = [review for sitting in sittings for review in sitting.reviews.values()]
    answered = [review for review in owed if review and review.status is not ReviewStatus.FAILED]
    totals: dict[str, float | None] = {}
    for unit in ("tokens", "seconds"):
        known = answered and all(getattr(review, unit) is not None for review in answered)
        totals[unit] = sum(getattr(review, unit, None) or 0 for review in owed) if known else None
    stated = [unit for unit, total in totals.items() if total is not None]
    gaps = any(getattr(review, unit, None) is None for review in owed for unit in stated)
    return Spent(totals["tokens"], totals["seconds"], gaps)


@dataclass(frozen=True)
class LaneSet:
    """It is `best` if no other set catches as much for less, or more for as much."""

    lanes: list[str]
    caught: int
    cost: float
    cost_lower_bound: bool
    best: bool


@dataclass(frozen=True)
class Sets:
    """Unless `exact`, only promising sets were tried. With many lanes, `listed` is the best sets and single lanes."""

    unit: Literal["tokens", "seconds", "lanes"]
    exact: bool
    tried: int
    listed: list[LaneSet]


class _Tried(NamedTuple):
    cost: float
    caught: int
    lanes: tuple[str, ...]


def best_sets(caught: Mapping[str, int], spending: Mapping[str, Spent]) -> Sets:
    """Cost is in the first unit that every lane has, since an unknown cost is not a low one."""
    units: tuple[Literal["tokens", "seconds"], ...] = ("tokens", "seconds")
    unit = next((u for u in units if all(getattr(each, u) is not None for each in spending.values())), None)
    costs = {lane: float(getattr(each, unit)) if unit else 1.0 for lane, each in spending.items()}
    exact = len(caught) <= EVERY_SET_UP_TO
    search = _every_set(list(caught), caught, costs, _Tried(0, 0, ()), 0) if exact else _promising(caught, costs)
    tried = sorted(search, key=lambda each: (round(each.cost, 6), -each.caught, len(each.lanes), each.lanes))
    listed, most = [], -1
    for (cost, catches), alike in groupby(tried, lambda each: (round(each.cost, 6), each.caught)):
        best, most = catches > most, max(most, catches)
        for tie, each in enumerate(alike):
            if len(caught) <= LISTED_UP_TO or len(each.lanes) == 1 or (best and tie < LISTED_TIES):
                partial = bool(unit) and any(spending[lane].lower_bound for lane in each.lanes)
                listed.append(LaneSet(list(each.lanes), catches, cost, partial, best))
    return Sets(unit or "lanes", exact, len(tried), listed)


def _every_set(
    rest: Sequence[str], caught: Mapping[str, int], costs: Mapping[str, float], so_far: _Tried, bits: int
) -> Iterator[_Tried]:
    for place, lane in enumerate(rest):
        more = bits | caught[lane]
        grown = _Tried(so_far.cost + costs[lane], more.bit_count(), (*so_far.lanes, lane))
        yield grown
        yield from _every_set(rest[place + 1 :], caught, costs, grown, more)


def _promising(caught: Mapping[str, int], costs: Mapping[str, float]) -> Iterator[_Tried]:
    """Grow sets a lane at a time, keeping a few of each size from along the range of cost that nothing beats."""
    beam = [_Tried(0, -1, ())]
    while beam:
        grown: dict[tuple[str, ...], _Tried] = {}
        for each in beam:
            bits = 0
            for lane in each.lanes:
                bits |= caught[lane]
            for lane in caught:
                if (catches := (bits | caught[lane]).bit_count()) > each.caught:
                    lanes = tuple(sorted([*each.lanes, lane]))
                    grown[lanes] = _Tried(each.cost + costs[lane], catches, lanes)
        ranked = sorted(grown.values(), key=lambda each: (each.cost, -each.caught, each.lanes))
        front: list[_Tried] = []
        for each in ranked:
            if not front or each.caught > front[-1].caught:
                front.append(each)
        yield from ranked if not beam[0].lanes else front
        spread = {front[place * (len(front) - 1) // (BEAM - 1)] for place in range(BEAM)} if front else set()
        beam = sorted(spread | set(sorted(ranked, key=lambda each: -each.caught)[: BEAM // 2]))
