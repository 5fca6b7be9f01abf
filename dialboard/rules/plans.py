"""What an orchestrator asks for, and the plan that it gets. `planner.py` makes one from the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from postmortems.parsing.record import Frozen
from postmortems.parsing.vocabulary import SINGLE, Loop

from .dials import OFF, ON, LaneDial, Settings, Value, in_order, lane_dial_name, lanes_off
from .floors import FLOOR_ZONE, with_floor
from .table import FORMAT, Table, highest, zone_of

AUDIT_ONE_IN = 5

Asker: TypeAlias = Literal["agent", "human"]


@dataclass(frozen=True)
class RequestedDeviation:
    """A deviation as it is asked for. `dial` may be ZONE."""

    dial: str
    to: Value
    reason: str
    by: Asker = "agent"


@dataclass(frozen=True)
class PlanRequest:
    repo: str
    item: str
    zone: int
    surfaces: frozenset[str]
    change_type: str = ""
    deviations: Sequence[RequestedDeviation] = ()


class Deviation(Frozen):
    """A granted move from the table. `notches` is above zero for more review."""

    dial: str
    old: Value | None
    new: Value
    notches: int
    reason: str
    by: Asker = "agent"


class Plan(Frozen):
    """`usual` is what `origin`, the item's own row, gave. `audited` is what an audit's dials would have been.

    `dials` has a lane only once something has set it. `lanes` are those to run, and are empty in an older plan.
    """

    format: int = FORMAT
    profile: str
    origin: str
    change_type: str
    surfaces: list[str]
    floors: list[str]
    dials: dict[str, Value]
    lanes: dict[Loop, list[str]] = {}
    usual: dict[str, Value]
    audited: dict[str, Value]
    deviations: list[Deviation]
    over_budget: bool
    notes: list[str]

    @property
    def zone(self) -> int:
        return zone_of(self.profile)

    @property
    def settings(self) -> dict[str, Value]:
        """What its run is held to: its dials, with each lane that it asks for by name."""
        settings = without_lanes_on(self.dials)
        for loop, lanes in self.lanes.items():
            if self._chooses_lanes(loop):
                settings |= {lane_dial_name(loop, lane): ON for lane in lanes}
        return settings

    def _chooses_lanes(self, loop: Loop) -> bool:
        """Say whether the loop's lanes are more than the usual names for "single" or "dual", which any lanes meet."""
        if self.dials.get(f"{loop}_lanes") == SINGLE:
            return False
        return len(self.lanes[loop]) > 2 or bool(lanes_off(self.usual | self.dials | self.audited, loop))


def without_lanes_on(settings: Settings) -> dict[str, Value]:
    """Return the settings, less the lanes that are on. Such a lane need not run, as under "single"."""
    kept = dict(settings)
    for dial in in_order(settings):
        if isinstance(dial, LaneDial) and settings[dial.name] != OFF:
            del kept[dial.name]
    return kept


def raised_to_floor(settings: Settings) -> dict[str, Value]:
    """Return the settings with each dial at or above its floor, and every lane on."""
    raised = with_floor(settings)
    for dial in in_order(settings):
        if isinstance(dial, LaneDial):
            raised[dial.name] = ON
    return raised


def standard(table: Table, zone: int, change_type: str | None, on_floor: bool) -> tuple[str, dict[str, Value]]:
    """Return the row that an item gets, and its dials, before any exception or deviation."""
    own = table.row_for(zone, change_type)
    if not on_floor:
        return own, dict(table.rows[own])
    profile = table.row_for(min(zone, FLOOR_ZONE), change_type)
    return profile, raised_to_floor(highest(table.rows[profile], table.rows[own]))
