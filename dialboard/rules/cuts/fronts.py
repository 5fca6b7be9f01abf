"""Pareto fronts: the combinations that no other beats, by saving as much and missing fewer findings."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .cut import Cut


class FrontPoint(NamedTuple):
    """`saving` is a whole number of tiny units, so that equal sums compare equal. Less `bother` settles a tie."""

    missed: int
    saving: int
    bother: int
    cuts: tuple[Cut, ...]


NO_CUT = FrontPoint(0, 0, 0, ())


def front_of(points: Iterable[FrontPoint]) -> list[FrontPoint]:
    """Return the points that no other beats. Each misses more than the one before it, and saves more."""
    front: list[FrontPoint] = []
    for point in sorted(points, key=_best_first):
        if not front or point.saving > front[-1].saving:
            front.append(point)
    return front


def combined(first: Sequence[FrontPoint], second: Sequence[FrontPoint]) -> list[FrontPoint]:
    """Return the front of all the sums of a point from each. The two must be about different findings and costs."""
    best: dict[int, tuple[int, int, tuple[Cut, ...], tuple[Cut, ...]]] = {}
    # This is the search's inner loop, so it makes a point only of the pairs that last.
    for missed, saving, bother, cuts in first:
        for more_missed, more_saving, more_bother, more_cuts in second:
            rival = best.get(missed + more_missed)
            both_save = saving + more_saving
            if rival is None or both_save > rival[0] or (both_save == rival[0] and bother + more_bother < rival[1]):
                best[missed + more_missed] = (both_save, bother + more_bother, cuts, more_cuts)
    points = []
    for missed, (saving, bother, cuts, more_cuts) in best.items():
        points.append(FrontPoint(missed, saving, bother, cuts + more_cuts))
    return front_of(points)


def _best_first(point: FrontPoint) -> tuple[int, int, int]:
    return point.missed, -point.saving, point.bother
