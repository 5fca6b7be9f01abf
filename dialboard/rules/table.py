"""The table of profiles, as one version of its history holds it."""

import re
from datetime import date, datetime
from typing import Any, Self

from postmortems.parsing import values
from postmortems.parsing.record import Frozen

from . import dials
from .dials import DIALS, Dial, Settings, Value, in_order
from .floors import KNOWN_SURFACES, Surface, floors_among
from .names import in_sentence
from .scores import DEFAULT_TOLERANCE

ZONES = range(4)
FORMAT = 2
"""The version of the JSON that tables and plans are stored as. `stored.py` reads the earlier ones."""


class RefusedError(Exception):
    """A rule forbids it. The message says which, in words for the person who asked."""

    @property
    def in_words(self) -> str:
        """The message for a page, which names a dial by its label."""
        return str(self)


class DialRefusedError(RefusedError):
    """A refusal that names `{dial}` and perhaps a `{setting}`: by their keys in the API, and in words on a page."""

    def __init__(self, template: str, dial: Dial, setting: Value | None = None, **details: str) -> None:
        super().__init__(template.format(dial=dial.name, setting=setting, **details))
        label = dial.label if template.startswith("{dial}") else in_sentence(dial.label)
        self._in_words = template.format(dial=label, setting=dial.word(setting), **details)

    @property
    def in_words(self) -> str:
        return self._in_words


def profile_name(zone: int, change_type: str | None = None) -> str:
    return f"zone-{zone}/{change_type}" if change_type else f"zone-{zone}"


def read_profile(text: str) -> str:
    """Return the profile that someone wrote. Raises ValueError with what was expected."""
    match = re.fullmatch(r"(?:zone[ _-]?)?([0-3])(?: ?/ ?(.+))?", text.strip().lower())
    if not match:
        raise ValueError("a profile such as zone-2 or zone-2/docs")
    change_type = values.change_type(match[2]) if match[2] else None
    return profile_name(int(match[1]), change_type)


def zone_of(profile: str) -> int:
    return int(profile.removeprefix("zone-")[0])


def type_of(profile: str) -> str:
    return profile.partition("/")[2]


def zone_row(profile: str) -> str:
    """Return the row of a profile's whole zone."""
    return profile_name(zone_of(profile))


def highest(*settings: Settings) -> dict[str, Value]:
    """Return each dial's highest setting. One that any leaves unset is never set below what unset stands for."""
    best = {}
    for dial in in_order(*settings):
        stated = [one[dial.name] for one in settings if dial.name in one]
        value = dial.higher(*stated)
        is_set_everywhere = len(stated) == len(settings)
        if is_set_everywhere or not dial.is_below(value, dial.unset):
            best[dial.name] = value
    return best


class CellNote(Frozen):
    """Something that the table records about one dial of one row."""

    profile: str
    dial: str

    def is_at(self, profile: str, dial: str) -> bool:
        return self.profile == profile and self.dial == dial


class Cell(CellNote):
    value: Value


class Audit(Cell):
    """A dial-down's old setting. A row that was copied shares its zone's audits up to that day."""

    copied_on: date | None = None


class Answered(CellNote):
    """Audits up to this day no longer count."""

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
    trial: int | None = None
    """The id of the trial that granted it."""

    @property
    def subject(self) -> str:
        return self.profile or f"{self.repo} item {self.item}"

    def is_at(self, profile: str, dial: str) -> bool:
        return self.profile == profile and self.dial == dial

    def is_for_item(self, repo: str, item: str) -> bool:
        return not self.profile and self.repo == repo and self.item == item


class Table(Frozen):
    """`unsupported` holds what recent runs used, for the cells that were adopted below it.

    A `provisional` cell is of a dial that is newer than the table. It stands at the top of its ladder until the lead
    sets it.
    """

    format: int = FORMAT
    rows: dict[str, dict[str, Value]]
    surfaces: dict[str, Surface] = KNOWN_SURFACES
    tolerance: float = DEFAULT_TOLERANCE
    budget: int = 1
    budget_since: date | None = None
    unsupported: list[Cell] = []
    provisional: list[CellNote] = []
    audits: list[Audit] = []
    answered: list[Answered] = []
    exceptions: list[Exemption] = []

    def but(self, **changes: Any) -> Self:
        """Return a copy with these fields changed."""
        return self.model_copy(update=changes)

    @property
    def floors(self) -> list[str]:
        return floors_among(self.surfaces, self.surfaces)

    def row(self, profile: str) -> Settings:
        """Return a row's settings. Raises RefusedError if there is no such row."""
        if profile not in self.rows:
            raise RefusedError(f"There is no row {profile}. The rows are {', '.join(self.rows)}.")
        return self.rows[profile]

    def row_for(self, zone: int, change_type: str | None) -> str:
        """Return the row that such an item takes: its change type's, or else its zone's."""
        own = profile_name(zone, change_type)
        return own if own in self.rows else profile_name(zone)

    def types_in(self, zone: int) -> list[str]:
        """Return the change types that have a row of their own."""
        return [type_of(profile) for profile in self.rows if zone_of(profile) == zone and type_of(profile)]

    def is_provisional(self, profile: str, dial: str) -> bool:
        return any(cell.is_at(profile, dial) for cell in self.provisional)

    def in_force(self, at: datetime) -> list[Exemption]:
        return [exception for exception in self.exceptions if exception.granted <= at < exception.until]

    def exception_on(self, profile: str, dial: str, at: datetime) -> Exemption | None:
        """Return the exception that holds a cell down at that moment: the lowest, if there are several."""
        on_cell = [exception for exception in self.in_force(at) if exception.is_at(profile, dial)]
        return min(on_cell, key=lambda exception: dials.dial(dial).rank(exception.value), default=None)

    def audits_of(self, profile: str) -> list[Audit]:
        """Return a row's audits, with those of its removed change-type rows, whose items it has taken over."""
        audits = []
        for audit in self.audits:
            if self.row_for(zone_of(audit.profile), type_of(audit.profile)) == profile:
                audits.append(audit)
        return audits


def starter() -> Table:
    rows = {}
    for zone in ZONES:
        rows[profile_name(zone)] = {name: dial.starter[zone] for name, dial in DIALS.items()}
    return Table(rows=rows)
