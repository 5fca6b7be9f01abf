"""What keeps a lane on, whatever its own evidence says."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from postmortems.parsing.vocabulary import Loop

from . import dials
from .dials import Dial, LaneDial, LanesDial, Settings, lanes_off
from .lane_sets import KnownLanes, why_too_few
from .names import in_sentence
from .table_measures import CarriedMeasure, CoverMeasure, TrialMeasure
from .yields import Result

HitMeasure: TypeAlias = TrialMeasure | CarriedMeasure | CoverMeasure
"""The kinds of measure that may stand for a hit."""


class LoweredForNow(NamedTuple):
    """A dial that runs below the table for a while. With no `profile`, it may be in any row."""

    profile: str
    dial: str
    by: str
    """What lowered it, in words: "a deviation"."""


def loop_of_lanes(dial: Dial) -> Loop | None:
    """Return the loop whose set of lanes this dial changes, if it is such a dial."""
    if isinstance(dial, LaneDial | LanesDial):
        return dial.loop
    return None


def share_lanes(dial: Dial, other: Dial) -> bool:
    """Say whether these are two dials on one loop's lanes, so that each one's evidence may rest on the other."""
    loop = loop_of_lanes(dial)
    return loop is not None and loop == loop_of_lanes(other) and dial.name != other.name


@dataclass(frozen=True)
class LaneHolds:
    known: KnownLanes = field(default_factory=dict)
    lowered: Sequence[LoweredForNow] = ()

    def why_held(self, profile: str, settings: Settings, dial: Dial) -> str:
        """Say why no evidence can take a row's lanes down by this dial. It is empty if evidence can."""
        loop = loop_of_lanes(dial)
        if loop is None:
            return ""
        if loop in self.known:
            too_few = why_too_few({**settings, dial.name: dial.ladder[0]}, loop, self.known[loop])
            if too_few:
                return too_few
        for lowered in self.lowered:
            other = dials.dial(lowered.dial)
            if lowered.profile in ("", profile) and share_lanes(dial, other):
                return f"{in_sentence(other.label)} is lowered by {lowered.by}, and lanes cover for each other"
        return ""


def has_lanes_to_spare(lane: LaneDial, settings: Settings, known: KnownLanes) -> bool:
    """Say whether this lane is one of more lanes than a row with these settings must keep on."""
    if lane.loop not in known or lane.lane not in known[lane.loop].all:
        return False
    needed = 2 if lane.single_or_dual.name in settings else 1
    return len(known[lane.loop].all) > needed


def holds_a_dial_up(measure: HitMeasure, settings: Settings, known: KnownLanes) -> bool:
    """Say whether a run with this measure is a hit in a row with these settings.

    A lane's hits hold nothing up while its loop has too few lanes to do without one.
    """
    its_dial = dials.dial(measure.dial)
    if isinstance(its_dial, LaneDial):
        if not has_lanes_to_spare(its_dial, settings, known):
            return False
        if isinstance(measure, CoverMeasure):
            return measure.is_lost_without(lanes_off(settings, its_dial.loop))
    return not isinstance(measure, CoverMeasure) and measure.result is Result.HIT
