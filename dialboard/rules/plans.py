"""What an orchestrator asks for, and the plan that it gets. `planner.py` makes one from the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from postmortems.parsing.record import Frozen

from .dials import Value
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
    """`usual` is what `origin`, the item's own row, gave. `audited` is what an audit's dials would have been."""

    format: int = FORMAT
    profile: str
    origin: str
    change_type: str
    surfaces: list[str]
    floors: list[str]
    dials: dict[str, Value]
    usual: dict[str, Value]
    audited: dict[str, Value]
    deviations: list[Deviation]
    over_budget: bool
    notes: list[str]

    @property
    def zone(self) -> int:
        return zone_of(self.profile)


def standard(table: Table, zone: int, change_type: str | None, on_floor: bool) -> tuple[str, dict[str, Value]]:
    """Return the row that an item gets, and its dials, before any exception or deviation."""
    own = table.row_for(zone, change_type)
    if not on_floor:
        return own, dict(table.rows[own])
    profile = table.row_for(min(zone, FLOOR_ZONE), change_type)
    return profile, with_floor(highest(table.rows[profile], table.rows[own]))
