"""From the dials to the lanes that run. An orchestrator can work this out from the table's export alone."""

from collections.abc import Collection, Mapping
from typing import TypeAlias

from postmortems.parsing.record import Frozen
from postmortems.parsing.vocabulary import DUAL, SINGLE, USUAL_LANES, Loop

from .dials import Settings, lanes_off

RETIRED_AFTER_WEEKS = 13
RETIRED_AFTER_REVIEWS = 30


class LoopLanes(Frozen):
    """`all` are the lanes that the runs show in a loop, and `primary` is the one that reviews alone.

    Where there is only one, `spare` joins it when two are needed.
    """

    all: list[str]
    primary: str
    spare: str | None = None


KnownLanes: TypeAlias = Mapping[Loop, LoopLanes]


def loop_lanes(runs_by_lane: Mapping[str, int], primary: str) -> LoopLanes:
    """Return a loop's lanes. If the team's primary lane never took part, the lane with most runs stands for it."""
    lanes = sorted(runs_by_lane) or [primary]
    its_primary = primary
    if primary not in lanes:
        its_primary = max(lanes, key=lambda lane: runs_by_lane[lane])
    if len(lanes) > 1:
        return LoopLanes(all=lanes, primary=its_primary)
    partners = [lane for lane in (primary, *USUAL_LANES) if lane != its_primary]
    return LoopLanes(all=lanes, primary=its_primary, spare=partners[0])


def unretired(lanes: LoopLanes, primary: str, before_adoption: Mapping[str, int], since: Collection[str]) -> LoopLanes:
    """Return a loop's lanes, less those with no review in the weeks before adoption or since. Its primary stays.

    A few reviews are too few to tell that a lane is gone.
    """
    if max(before_adoption.values(), default=0) < RETIRED_AFTER_REVIEWS:
        return lanes
    staying = {lanes.primary, *before_adoption, *since}
    if len(staying) > 1:
        return LoopLanes(all=sorted(staying), primary=lanes.primary)
    return loop_lanes({lanes.primary: 1}, primary)


def lanes_to_run(settings: Settings, known: KnownLanes, on_floor: bool) -> dict[Loop, list[str]]:
    """Return each loop's lanes: never none, two or more under `dual`, and all of them on a floor.

    Where the settings leave too few, lanes come back on, so this never fails.
    """
    return {loop: _lanes_of_loop(settings, loop, lanes, on_floor) for loop, lanes in known.items()}


def _lanes_of_loop(settings: Settings, loop: Loop, lanes: LoopLanes, on_floor: bool) -> list[str]:
    single_or_dual = settings.get(f"{loop}_lanes")
    if single_or_dual == SINGLE and not on_floor:
        return [lanes.primary]
    running = set(lanes.all)
    if not on_floor:
        running -= lanes_off(settings, loop)
    needed = 2 if single_or_dual == DUAL else 1
    for lane in [lanes.primary, *lanes.all, lanes.spare]:
        if lane and len(running) < needed:
            running.add(lane)
    return sorted(running)


def why_too_few(settings: Settings, loop: Loop, lanes: LoopLanes) -> str:
    """Say why the lanes that these settings turn off can't all be off. It is empty if they can."""
    off = lanes_off(settings, loop).intersection(lanes.all)
    if not off:
        return ""
    left = len(lanes.all) - len(off)
    single_or_dual = settings.get(f"{loop}_lanes")
    if not left:
        return "the loop would have no lane left"
    if single_or_dual == SINGLE and lanes.primary in off:
        return f"a single review is by the primary lane, {lanes.primary}, so that lane must be on"
    if single_or_dual and left < 2:
        return "a dual review needs two lanes that are on. To keep only one, make it the primary and choose single"
    return ""
