"""The exact search for the combinations of cuts that miss least for what they save.

Cuts in different loops or verifiers touch different findings and costs, and so do cuts in different rows. So each
loop is searched row by row, and the fronts are added up. A cut of all runs ties a loop's rows together, and only it
can save a flat price, so the rows are searched once under each choice of such cuts.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import TypeAlias

from dialboard.rules.dials import LaneDial, LanesDial, dial

from .cut import Cut, CutReplay, Lowered, lowest_of
from .fronts import NO_CUT, FrontPoint, combined, front_of
from .past_runs import PastRuns
from .savings import SavingUnit
from .sums import ReplaySums

MAX_SETTINGS = 256
"""The most settings of one loop that are tried: its sets of lanes, times its caps, times its efforts."""

RowRule: TypeAlias = Callable[[str, Lowered], bool]
"""Says whether a row may have these settings of one loop or verifier."""

_PARTS_OF_THE_BILL = 10**15
_ROUNDING = 10**4
"""How many of those parts a sum of rounded savings may be off by."""


@dataclass(frozen=True)
class BestCombinations:
    """`front` starts with what misses least. `left_out` are the cuts that the limit kept out of the search."""

    front: list[FrontPoint]
    left_out: list[Cut]

    def reaching(self, share: float) -> FrontPoint | None:
        """Return the combination that misses least of those that save this share of the bill, if any does."""
        for point in self.front:
            if point.saving + _ROUNDING >= share * _PARTS_OF_THE_BILL:
                return point
        return None


def share_of_bill(point: FrontPoint) -> float:
    return point.saving / _PARTS_OF_THE_BILL


def best_combinations(past: PastRuns, singles: Sequence[CutReplay], allows: RowRule) -> BestCombinations:
    """Return the front of all combinations of these cuts that save something, and that every row allows."""
    total = past.pricer.total
    if not total:
        return BestCombinations([], [])
    front = [NO_CUT]
    left_out = []
    for related in _related_cuts(past, singles):
        tried, beyond_limit = _within_limit(related)
        left_out += beyond_limit
        front = combined(front, _RelatedSearch(past, tried, allows, total).front())
    return BestCombinations([point for point in front if point.saving > 0], left_out)


def _related_cuts(past: PastRuns, singles: Sequence[CutReplay]) -> list[list[CutReplay]]:
    """Return the cuts in groups that share no loop or verifier. A role's effort may join two loops."""
    dials_by_part: defaultdict[tuple[str, bool], set[str]] = defaultdict(set)
    for batches in past.by_row.values():
        for batch in batches:
            for part, dials in batch.dials_by_part.items():
                dials_by_part[part] |= dials
    groups: list[set[str]] = []
    for _, dials in sorted(dials_by_part.items()):
        joined = dials.union(*[group for group in groups if group & dials])
        groups = [group for group in groups if not group & dials]
        groups.append(joined)
    related = []
    for group in groups:
        related.append([single for single in singles if single.changes[0].dial in group])
    return related


def _within_limit(related: list[CutReplay]) -> tuple[list[Cut], list[Cut]]:
    """Return the cuts to try, and those left out. The lower settings that save most are taken first."""
    targets: defaultdict[str, set[object]] = defaultdict(set)
    tried = []
    left_out = []
    for single in sorted(related, key=lambda single: -(single.share_saved or 0)):
        [cut] = single.changes
        if isinstance(dial(cut.dial), LanesDial):
            # It is only one more set of lanes.
            tried.append(cut)
            continue
        with_it = targets | {cut.dial: targets[cut.dial] | {cut.to}}
        if prod(len(lower) + 1 for lower in with_it.values()) <= MAX_SETTINGS:
            targets[cut.dial].add(cut.to)
            tried.append(cut)
        else:
            left_out.append(cut)
    return tried, left_out


class _RelatedSearch:
    """The search among the cuts of one loop or verifier."""

    def __init__(self, past: PastRuns, cuts: Sequence[Cut], allows: RowRule, total: float) -> None:
        self._past = past
        self._allows = allows
        self._parts_a_unit = _PARTS_OF_THE_BILL / total
        self._cuts_by_profile: defaultdict[str, list[Cut]] = defaultdict(list)
        for cut in cuts:
            self._cuts_by_profile[cut.profile].append(cut)
        self._effects: dict[tuple[str, Lowered], tuple[int, int] | None] = {}

    def front(self) -> list[FrontPoint]:
        points = []
        for of_all_runs in _choices(self._cuts_by_profile[""]):
            front = [FrontPoint(0, self._flat_saving(of_all_runs), _bother(of_all_runs), of_all_runs)]
            for row in sorted(self._past.by_row):
                front = combined(front, self._front_of_row(row, of_all_runs))
            points += front
        return front_of(points)

    def _flat_saving(self, of_all_runs: tuple[Cut, ...]) -> int:
        pricer = self._past.pricer
        if pricer.unit is not SavingUnit.MONEY:
            return 0
        return round(pricer.flat_money([lowest_of(of_all_runs)]) * self._parts_a_unit)

    def _front_of_row(self, row: str, of_all_runs: tuple[Cut, ...]) -> list[FrontPoint]:
        """Return what a row's own cuts and these give together. It is empty if the row doesn't allow these."""
        further = [cut for cut in self._cuts_by_profile[row] if _goes_further(cut, of_all_runs)]
        points = []
        for its_own in _choices(further):
            effect = self._effect(row, lowest_of(of_all_runs + its_own))
            if effect is not None:
                missed, saving = effect
                points.append(FrontPoint(missed, saving, _bother(its_own), its_own))
        return front_of(points)

    def _effect(self, row: str, lowered: Lowered) -> tuple[int, int] | None:
        """Return the most that these settings miss in a row and what they save, or None if it doesn't allow them."""
        if (row, lowered) not in self._effects:
            self._effects[row, lowered] = self._replay_row(row, lowered)
        return self._effects[row, lowered]

    def _replay_row(self, row: str, lowered: Lowered) -> tuple[int, int] | None:
        if not self._allows(row, lowered):
            return None
        sums = ReplaySums()
        for batch in self._past.by_row[row]:
            batch.add_findings_and_costs(sums, lowered | self._past.already_off)
        return sums.high, round(self._past.pricer.net_saving(sums) * self._parts_a_unit)


def _choices(cuts: Sequence[Cut]) -> Iterator[tuple[Cut, ...]]:
    """Yield each choice of these cuts that has a dial at most once. A single review needs no lane turned off."""
    by_dial: dict[str, list[Cut | None]] = {}
    for cut in cuts:
        by_dial.setdefault(cut.dial, [None]).append(cut)
    for picks in product(*by_dial.values()):
        choice = tuple(cut for cut in picks if cut)
        if not any(_is_within(cut, choice) for cut in choice):
            yield choice


def _is_within(cut: Cut, others: Sequence[Cut]) -> bool:
    """Say whether it turns off a lane of a loop that one of the others makes single."""
    its_dial = dial(cut.dial)
    return isinstance(its_dial, LaneDial) and any(other.dial == its_dial.single_or_dual.name for other in others)


def _goes_further(cut: Cut, of_all_runs: Sequence[Cut]) -> bool:
    for other in of_all_runs:
        if other.dial == cut.dial and not dial(cut.dial).is_below(cut.to, other.to):
            return False
    return not _is_within(cut, of_all_runs)


def _bother(cuts: Sequence[Cut]) -> int:
    """Return a weight that favours few cuts, and then `single`, which a table always allows, over a named lane."""
    lanes = [cut for cut in cuts if isinstance(dial(cut.dial), LaneDial)]
    return 100 * len(cuts) + len(lanes)
