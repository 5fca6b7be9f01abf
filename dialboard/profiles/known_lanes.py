"""The lanes that the runs show in each loop, and those of them that plans ask for."""

from collections import Counter, defaultdict

from dialboard.figures.lanes import LaneMeasure
from dialboard.rules.lane_sets import RETIRED_AFTER_WEEKS, KnownLanes, loop_lanes, unretired
from dialboard.rules.loops import is_agent_loop
from dialboard.rules.weeks import Week
from dialboard.tallies.caching import cached_until_tallies_change
from dialboard.tallies.scope import Scope, latest_week
from postmortems.parsing.vocabulary import BOTS, STARTER_LOOPS, Loop


@cached_until_tallies_change
def known_lanes(primary: str) -> KnownLanes:
    """Return the lanes of the agents' loops that runs show. Until runs name them, a starter loop has the primary."""
    runs = _runs_by_lane(Scope())
    loops = [*STARTER_LOOPS, *sorted(filter(is_agent_loop, runs.keys() - STARTER_LOOPS))]
    return {loop: loop_lanes(runs[loop], primary) for loop in loops}


@cached_until_tallies_change
def known_bots() -> list[str]:
    return sorted(_runs_by_lane(Scope())[BOTS])


@cached_until_tallies_change
def lanes_in_use(primary: str, adopted_in: Week) -> KnownLanes:
    """Return the known lanes, less those that were retired before the table was adopted, and have not run since.

    No lane is retired later, since leaving it out of the runs would then be a way around the evidence and the floors.
    """
    known = known_lanes(primary)
    last = latest_week(adopted_in.sunday)
    if last is None:
        return known
    first = last + (1 - RETIRED_AFTER_WEEKS)
    before_adoption = _runs_by_lane(Scope(first, last))
    if all(set(lanes.all) <= before_adoption[loop].keys() for loop, lanes in known.items() if before_adoption[loop]):
        return known
    since = _runs_by_lane(Scope(first=last + 1))
    in_use = {}
    for loop, lanes in known.items():
        in_use[loop] = unretired(lanes, primary, before_adoption[loop], since[loop])
    return in_use


def _runs_by_lane(scope: Scope) -> defaultdict[Loop, Counter[str]]:
    """Return, for each loop, how many times each lane was due in a first or a later stage."""
    totals = scope.totals()
    runs: defaultdict[Loop, Counter[str]] = defaultdict(Counter)
    for measure in totals.of(LaneMeasure):
        if measure.figure in ("passes", "partial", "no_answer"):
            runs[measure.loop][measure.lane] += totals[measure].runs
    return runs
