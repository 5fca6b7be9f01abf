"""The table of profiles, as one version of its history holds it."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime

from postmortems.parsing import values
from postmortems.parsing.record import Frozen

from .dials import DIALS, RunFacts, Value, dials_of
from .floors import KNOWN_SURFACES, Surface, floors_among
from .scores import DEFAULT_TOLERANCE

ZONES = range(4)
DRAFT_RUNS = 30
_STARTER: dict[str, Sequence[Value]] = {
    "plan_lanes": ("dual", "single", "single", "single"),
    "post_pr_lanes": ("dual", "single", "single", "single"),
    "plan_passes": (3, 3, 1, 1),
    "post_pr_passes": (3, 3, 1, 1),
    "frontend": ("if_visible", "if_visible", "if_needed", "off"),
    "qa_pass": ("full", "full", "trimmed", "off"),
}


class RefusedError(Exception):
    """A rule forbids it. The message says which, in words for the person who asked."""


def profile_name(zone: int, change_type: str | None = None) -> str:
    return f"zone-{zone}/{change_type}" if change_type else f"zone-{zone}"


def read_profile(text: str) -> str:
    """Raises ValueError with what was expected."""
    if not (match := re.fullmatch(r"(?:zone[ _-]?)?([0-3])(?: ?/ ?(.+))?", text.strip().lower())):
        raise ValueError("a profile such as zone-2 or zone-2/docs")
    return profile_name(int(match[1]), match[2] and values.label(match[2]))


def zone_of(profile: str) -> int:
    return int(profile[5])


def type_of(profile: str) -> str:
    return profile.partition("/")[2]


class Cell(Frozen):
    profile: str
    dial: str
    value: Value


class Audit(Cell):
    """A dial-down's old setting. A row that was copied shares its zone's audits up to that day."""

    copied_on: date | None = None


class Answered(Frozen):
    """Audits up to this day no longer count."""

    profile: str
    dial: str
    day: date


class Exemption(Frozen):
    """An exception: one dial runs lower for a while, in one row or for one item."""

    id: int
    profile: str = ""
    repo: str = ""
    item: str = ""
    dial: str
    value: Value
    granted: datetime
    until: datetime
    reason: str

    @property
    def subject(self) -> str:
        return self.profile or f"{self.repo} item {self.item}"


class Table(Frozen):
    """`unsupported` holds what recent runs used, for the cells that were adopted below it."""

    rows: dict[str, dict[str, Value]]
    surfaces: dict[str, Surface] = KNOWN_SURFACES
    tolerance: float = DEFAULT_TOLERANCE
    budget: int = 1
    budget_since: date | None = None
    unsupported: list[Cell] = []
    audits: list[Audit] = []
    answered: list[Answered] = []
    exceptions: list[Exemption] = []

    def row_for(self, zone: int, change_type: str | None) -> str:
        return name if (name := profile_name(zone, change_type)) in self.rows else profile_name(zone)

    def types_in(self, zone: int) -> list[str]:
        """The change types that have a row of their own."""
        return [type_of(name) for name in self.rows if zone_of(name) == zone and type_of(name)]

    def in_force(self, at: datetime) -> list[Exemption]:
        return [each for each in self.exceptions if each.granted <= at < each.until]

    def audits_of(self, profile: str) -> list[Audit]:
        """With those of its removed change-type rows, whose items it has taken over."""
        return [each for each in self.audits if self.row_for(zone_of(each.profile), type_of(each.profile)) == profile]


def starter() -> Table:
    return Table(rows={profile_name(zone): {name: by[zone] for name, by in _STARTER.items()} for zone in ZONES})


def used_by(latest: Sequence[RunFacts], table: Table) -> dict[str, Value]:
    """Each dial's most common setting in these runs, the higher in a tie. A floor's doing is not the row's."""
    seen: dict[str, Counter[Value]] = {}
    dials = {}
    for work in latest:
        on_floor = floors_among(work.surfaces, table.surfaces)
        for each in dials_of(work):
            if not (on_floor and each.floor) and (value := each.ran_at(work)):
                dials[each.name] = each
                seen.setdefault(each.name, Counter())[value] += 1
    return {
        name: max(counts, key=lambda value: (counts[value], dials[name].rank(value)))
        for name, counts in seen.items()
        # A role that few runs name is no habit of the row.
        if name in DIALS or counts.total() * 2 >= len(latest)
    }
