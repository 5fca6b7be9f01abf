"""What a row's latest runs had, and the draft table that is made of it."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from .dials import DIALS, Dial, LaneDial, RunFacts, Settings, Value, dials_of, is_open
from .floors import floors_among
from .table import Table, starter

DRAFT_RUNS = 30

Used: TypeAlias = Callable[[str], Settings]
"""What a profile's latest runs used."""


@dataclass
class _Sightings:
    """The settings that runs stated for one dial, and the least that the other runs must have had."""

    dial: Dial
    stated: Counter[Value] = field(default_factory=Counter)
    bounds: list[Value] = field(default_factory=list)

    def add(self, facts: RunFacts) -> None:
        setting = self.dial.ran_at(facts)
        if setting:
            self.stated[setting] += 1
            return
        bound = self.dial.at_least(facts)
        if bound:
            self.bounds.append(bound)

    def usual(self, if_unstated: Value | None) -> Value | None:
        """Return the commonest stated setting, the higher in a tie. Where most runs state none, their bounds count."""
        candidates = []
        if self.stated:
            candidates.append(max(self.stated, key=lambda value: (self.stated[value], self.dial.rank(value))))
        elif self.bounds and if_unstated:
            candidates.append(if_unstated)
        if len(self.bounds) > self.stated.total():
            candidates += self.bounds
        return self.dial.higher(*candidates) if candidates else None


def _sightings(latest: Sequence[RunFacts], table: Table) -> list[_Sightings]:
    by_dial: dict[str, _Sightings] = {}
    for facts in latest:
        on_floor = floors_among(facts.surfaces, table.surfaces)
        for dial in dials_of(facts):
            # A lane is on until the lead turns it off, however rarely it runs.
            if isinstance(dial, LaneDial):
                continue
            # What a floor forced is not the row's doing.
            if not (on_floor and dial.floor):
                by_dial.setdefault(dial.name, _Sightings(dial)).add(facts)
    return [seen for seen in by_dial.values() if not _is_rare_role(seen, len(latest))]


def _is_rare_role(seen: _Sightings, runs: int) -> bool:
    """Say whether it is the effort of a role that few runs name, which says nothing of the row."""
    is_effort = seen.dial.name not in DIALS and not is_open(seen.dial)
    return is_effort and seen.stated.total() * 2 < runs


def used_by(latest: Sequence[RunFacts], table: Table, excepted: Collection[str] = ()) -> dict[str, Value]:
    """Return what these runs had on each dial that they tell of.

    `excepted` names the dials that have had an exception. What one allowed must not pass for the row's own, which
    an unset dial could then be set to.
    """
    used = {}
    for seen in _sightings(latest, table):
        dial = seen.dial
        usual = seen.usual(if_unstated=dial.presumed if is_open(dial) else None)
        if usual is None:
            continue
        used[dial.name] = dial.higher(usual, dial.presumed) if dial.name in excepted else usual
    return used


def drafted_row(profile: str, latest: Sequence[RunFacts]) -> dict[str, Value]:
    """Return a zone's row before adoption: what its latest runs had, and starter values where they don't say.

    It has no open dials, since only the lead adds those.
    """
    outline = starter()
    starter_values = outline.rows[profile]
    settings = dict(starter_values)
    for seen in _sightings(latest, outline):
        usual = seen.usual(if_unstated=starter_values.get(seen.dial.name))
        if usual and not is_open(seen.dial):
            settings[seen.dial.name] = usual
    return settings
