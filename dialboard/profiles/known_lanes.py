"""The lanes that the runs show in each loop."""

from collections import Counter, defaultdict

from dialboard.figures.lanes import LaneMeasure
from dialboard.rules.lane_sets import KnownLanes, loop_lanes
from dialboard.tallies.caching import cached_until_tallies_change
from dialboard.tallies.scope import Scope
from postmortems.parsing.vocabulary import STARTER_LOOPS, Loop


@cached_until_tallies_change
def known_lanes(primary: str) -> KnownLanes:
    """Return the lanes of every loop that any run shows. Until runs name them, a starter loop has the primary."""
    totals = Scope().totals()
    runs: defaultdict[Loop, Counter[str]] = defaultdict(Counter)
    for measure in totals.of(LaneMeasure):
        if measure.figure in ("passes", "partial", "no_answer"):
            runs[measure.loop][measure.lane] += totals[measure].runs
    loops = [*STARTER_LOOPS, *sorted(runs.keys() - STARTER_LOOPS)]
    return {loop: loop_lanes(runs[loop], primary) for loop in loops}
