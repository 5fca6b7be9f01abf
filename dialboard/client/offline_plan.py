"""An item's plan when Dialboard can't be reached. It is never less review than the saved table, or its last plan."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from dialboard.rules.dials import Value
from dialboard.rules.floors import KNOWN_SURFACES, Surface, floors_among, implied, with_floor
from dialboard.rules.lane_sets import LoopLanes, lanes_to_run
from dialboard.rules.plans import standard
from dialboard.rules.table import ZONES, Table, highest, profile_name, starter, zone_of
from postmortems.parsing.surfaces import surface_name
from postmortems.parsing.vocabulary import STARTER_LOOPS, USUAL_LANES

_USUAL_LANES = {loop: LoopLanes(all=sorted(USUAL_LANES), primary=USUAL_LANES[0]) for loop in STARTER_LOOPS}


class _SavedSurface(BaseModel):
    floor: bool
    own: list[str]


class SavedTable(BaseModel):
    """What is needed of the table's export."""

    version: int
    adopted: bool
    profiles: dict[str, dict[str, Value]]
    lanes: dict[str, LoopLanes]
    surfaces: dict[str, _SavedSurface]

    @property
    def is_usable(self) -> bool:
        return self.adopted and all(profile_name(zone) in self.profiles for zone in ZONES)

    def as_table(self) -> Table:
        surfaces = {name: Surface(floor=saved.floor, patterns=saved.own) for name, saved in self.surfaces.items()}
        return Table(rows=self.profiles, surfaces=surfaces)


class EarlierAnswer(BaseModel):
    """What is needed of the last plan that this machine got for the item."""

    dials: dict[str, Value]
    lanes: dict[str, list[str]] = {}
    zone: int
    surfaces: list[str]
    change_type: str = ""


@dataclass(frozen=True)
class AskedItem:
    zone: int
    surfaces: list[str]
    paths: list[str]
    change_type: str


def offline_plan(item: AskedItem, saved: SavedTable | None, earlier: EarlierAnswer | None) -> dict[str, Any]:
    """Return a plan with the keys of the server's. It takes no exception, since nothing could audit one."""
    table = saved.as_table() if saved else Table(rows={}, surfaces=KNOWN_SURFACES)
    surfaces = implied(item.paths, table.surfaces) | set(map(surface_name, item.surfaces))
    if earlier:
        surfaces.update(earlier.surfaces)
    floors = floors_among(surfaces, table.surfaces)
    unknown = sorted(surfaces - table.surfaces.keys())

    if saved and not unknown:
        profile, dials = _from_table(table, item, earlier, on_floor=bool(floors))
        note = f"This plan is from the saved table, version {saved.version}."
    else:
        profile, dials = profile_name(0), _full_review(table)
        cause = f"The saved table doesn't list {', '.join(unknown)}" if saved else "No table is saved"
        note = f"{cause}, so this is full review."
    if earlier:
        dials = highest(dials, earlier.dials)

    takes_every_lane = bool(floors or unknown) or saved is None
    lanes = lanes_to_run(dials, saved.lanes if saved else _USUAL_LANES, takes_every_lane)
    return {
        "id": None,
        "dials": dials,
        "lanes": _with_earlier_lanes(lanes, earlier),
        "profile": profile,
        "zone": zone_of(profile),
        "version": saved.version if saved else None,
        "surfaces": sorted(surfaces),
        "floors": floors,
        "audit": False,
        "audited": {},
        "deviations": [],
        "over_budget": False,
        "notes": [note],
        "url": None,
        "offline": True,
    }


def _from_table(
    table: Table, item: AskedItem, earlier: EarlierAnswer | None, on_floor: bool
) -> tuple[str, dict[str, Value]]:
    """Return the item's row and its dials. An earlier plan keeps it from moving away from zone 0."""
    if earlier is None:
        return standard(table, item.zone, item.change_type, on_floor)
    change_type = item.change_type or earlier.change_type
    profile, dials = standard(table, min(item.zone, earlier.zone), change_type, on_floor)
    if on_floor:
        # The floor may be all that held the earlier plan in its zone. Then the row that is asked for has its say.
        _, asked_for = standard(table, item.zone, change_type, on_floor)
        dials = highest(dials, asked_for)
    return profile, dials


def _with_earlier_lanes(lanes: dict[str, list[str]], earlier: EarlierAnswer | None) -> dict[str, list[str]]:
    joined = dict(lanes)
    if earlier:
        for loop, earlier_lanes in earlier.lanes.items():
            joined[loop] = sorted({*lanes.get(loop, ()), *earlier_lanes})
    return joined


def _full_review(table: Table) -> dict[str, Value]:
    """Return each dial at the most that the starter table or any saved row gives it."""
    rows = [*starter().rows.values(), *table.rows.values()]
    return with_floor(highest(*rows))
