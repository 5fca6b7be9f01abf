"""Read a table or a plan from the JSON that any version of Dialboard stored.

Format 1 has no `format` key. It kept a built-in floor's patterns among the lead's own, and it told the change
type `bug_fix` from `bug-fix`.
"""

import json
from typing import TypeVar

from postmortems.parsing import values

from . import dials
from .dials import DIALS, Value
from .floors import BUILT_IN_FLOORS, KNOWN_SURFACES, Surface
from .plans import Plan
from .table import FORMAT, Answered, CellNote, Exemption, Table, highest, profile_name, type_of, zone_of

InRowT = TypeVar("InRowT", bound=CellNote | Exemption)

_PATTERNS_OF_FORMAT_1 = {
    "auth": ["**/auth/**", "**/authentication/**", "**/authorization/**", "auth.*"],
    "schema": ["*.sql", "schema.*", "**/schema/**"],
    "migrations": ["**/migrations/**", "**/db/migrate/**", "**/alembic/**"],
    "money": ["**/billing/**", "**/payments/**"],
    "prod_config": ["**/prod/**", "**/production/**", "prod.*", "production.*", "*.prod.*", ".env.production"],
}


def read_table(text: str) -> Table:
    """Return a stored table as it applies today: in today's format, with every dial and every built-in floor."""
    table = table_as_written(text)
    if table.format == 1:
        table = _without_old_patterns(_with_one_row_a_type(table))
    return _with_built_in_floors(table).but(format=FORMAT)


def table_as_written(text: str) -> Table:
    """Return a stored table in its own format, as the lead saw it, with any dials that have been added since."""
    return _with_every_dial(Table.model_validate({"format": 1, **json.loads(text)}))


def read_plan(text: str) -> Plan:
    """Return a stored plan. It keeps the dials that it gave, so its run is held to none that were added since."""
    plan = Plan.model_validate({"format": 1, **json.loads(text)})
    if plan.format == FORMAT:
        return plan
    changes = {
        "format": FORMAT,
        "profile": respelled(plan.profile),
        "origin": respelled(plan.origin),
        "change_type": _one_spelling(plan.change_type),
    }
    return plan.model_copy(update=changes)


def respelled(profile: str) -> str:
    """Return a profile with its change type in the one spelling that runs have."""
    if not type_of(profile):
        return profile
    return profile_name(zone_of(profile), _one_spelling(type_of(profile)))


def _one_spelling(change_type: str) -> str:
    try:
        return values.change_type(change_type)
    except ValueError:  # It is empty, or has only punctuation.
        return change_type


def _with_every_dial(table: Table) -> Table:
    """Give each dial that a row lacks the top of its ladder, which is never less review than the row's runs had."""
    rows = {}
    provisional = list(table.provisional)
    for profile, settings in table.rows.items():
        rows[profile] = dict(settings)
        for name, dial in DIALS.items():
            if name not in settings:
                rows[profile][name] = dial.ladder[-1]
                provisional.append(CellNote(profile=profile, dial=name))
    return table.but(rows=rows, provisional=provisional)


def _with_built_in_floors(table: Table) -> Table:
    """Make each built-in floor a floor, with no pattern that leaves paths out."""
    surfaces = KNOWN_SURFACES | table.surfaces
    for name in BUILT_IN_FLOORS:
        adding = [pattern for pattern in surfaces[name].patterns if not pattern.startswith("!")]
        surfaces[name] = Surface(floor=True, patterns=adding)
    return table.but(surfaces=surfaces)


def _without_old_patterns(table: Table) -> Table:
    surfaces = dict(table.surfaces)
    for name, built_in in _PATTERNS_OF_FORMAT_1.items():
        if name in surfaces:
            own = [pattern for pattern in surfaces[name].patterns if pattern not in built_in]
            surfaces[name] = Surface(floor=True, patterns=own)
    return table.but(surfaces=surfaces)


def _with_one_row_a_type(table: Table) -> Table:
    """Respell the rows. Where two become one, the higher settings win."""
    rows: dict[str, dict[str, Value]] = {}
    for profile, settings in table.rows.items():
        name = respelled(profile)
        rows[name] = highest(rows[name], settings) if name in rows else settings

    unsupported = []
    for cell in _all_respelled(table.unsupported):
        if dials.dial(cell.dial).is_below(rows[cell.profile].get(cell.dial), cell.value):
            unsupported.append(cell)
    return table.but(
        rows=dict(sorted(rows.items())),
        unsupported=unsupported,
        provisional=_all_respelled(table.provisional),
        audits=_all_respelled(table.audits),
        answered=_earliest(_all_respelled(table.answered)),
        exceptions=_all_respelled(table.exceptions),
    )


def _all_respelled(notes: list[InRowT]) -> list[InRowT]:
    changed: list[InRowT] = []
    for note in notes:
        copy = note.model_copy(update={"profile": respelled(note.profile)})
        if copy not in changed:
            changed.append(copy)  # type: ignore[arg-type]
    return changed


def _earliest(answers: list[Answered]) -> list[Answered]:
    """Keep one answer for each cell: the one that sets the fewest audits aside."""
    by_cell: dict[tuple[str, str], Answered] = {}
    for answer in answers:
        kept = by_cell.setdefault((answer.profile, answer.dial), answer)
        if answer.day < kept.day:
            by_cell[answer.profile, answer.dial] = answer
    return list(by_cell.values())
