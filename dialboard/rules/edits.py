"""Every way that an adopted table can change. Each returns the next table, or refuses in words."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from typing import Any, TypeVar

from postmortems.parsing import values

from . import dials
from .dials import Dial, Settings, Value, in_order
from .floors import BUILT_IN_FLOORS, KNOWN_SURFACES, Surface
from .recent_settings import Used
from .scores import LEAST_TOLERANCE, MOST_TOLERANCE
from .support import ScoreLookup, require_support
from .table import (
    Answered,
    Audit,
    Cell,
    CellNote,
    DialRefusedError,
    Exemption,
    RefusedError,
    Table,
    type_of,
    zone_of,
    zone_row,
)

UNDO_DAYS = 14
EXCEPTION_DAYS = 30
MAX_ROWS = 100

NoteT = TypeVar("NoteT", bound=CellNote)
CellT = TypeVar("CellT", bound=Cell)


class EditKind(StrEnum):
    ADOPT = "adopt"
    UP = "up"
    DOWN = "down"
    UNDO = "undo"
    ADD_ROW = "add_row"
    REMOVE_ROW = "remove_row"
    SURFACE = "surface"
    TOLERANCE = "tolerance"
    BUDGET = "budget"
    EXCEPTION = "exception"
    ALARM = "alarm"


@dataclass(frozen=True)
class Edit:
    """`restarts` are the rows whose evidence must start again."""

    table: Table
    kind: EditKind
    profile: str = ""
    dial: str = ""
    restarts: tuple[str, ...] = ()


def _without_cell(notes: Iterable[NoteT], profile: str, name: str) -> list[NoteT]:
    return [note for note in notes if not note.is_at(profile, name)]


def _without_row(notes: Iterable[NoteT], profile: str) -> list[NoteT]:
    return [note for note in notes if note.profile != profile]


# Cells


def stands_at(table: Table, profile: str, dial: Dial, used: Used) -> Value:
    """Return the setting that a cell can't go below without evidence.

    A dial that the lead has not set stands where the row's runs had it. If they don't say, it is no lower than
    its zone's runs had it.
    """
    setting = table.rows[profile].get(dial.name)
    if setting and not table.is_provisional(profile, dial.name):
        return setting
    recent = used(profile).get(dial.name)
    if dial.starter:
        least = dial.starter[zone_of(profile)]
    elif recent:
        return recent
    else:
        least = dial.presumed
    return dial.higher(least, recent or used(zone_row(profile)).get(dial.name, least))


def set_dial(table: Table, profile: str, dial: Dial, to: Value, scores: ScoreLookup, used: Used) -> Edit:
    """Raise a cell, or lower it on evidence. Setting a dial for the first time is no way down either."""
    if table.row(profile).get(dial.name) == to and not table.is_provisional(profile, dial.name):
        raise DialRefusedError("{dial} is already {setting} in {profile}.", dial, to, profile=profile)
    old = stands_at(table, profile, dial, used)
    changed = _with_setting(table, profile, dial, to)
    if not dial.is_below(to, old):
        return Edit(changed, EditKind.UP, profile, dial.name)
    require_support(scores, profile, dial, to)
    return Edit(_with_audit(changed, profile, dial, old), EditKind.DOWN, profile, dial.name, restarts=(profile,))


def _with_setting(table: Table, profile: str, dial: Dial, to: Value) -> Table:
    """Return the table with one cell set. A cell that reaches its old setting needs no more audits, and no mark."""

    def not_reached(cells: list[CellT]) -> list[CellT]:
        return [cell for cell in cells if not cell.is_at(profile, dial.name) or dial.is_below(to, cell.value)]

    settings = table.rows[profile] | {dial.name: to}
    return table.but(
        rows=table.rows | {profile: settings},
        audits=not_reached(table.audits),
        unsupported=not_reached(table.unsupported),
        provisional=_without_cell(table.provisional, profile, dial.name),
        exceptions=_exceptions_still_needed(table, profile, dial, to),
    )


def _exceptions_still_needed(table: Table, profile: str, dial: Dial, setting: Value | None) -> list[Exemption]:
    """Return the table's exceptions, less one that its cell has come down to."""
    needed = []
    for exception in table.exceptions:
        if not exception.is_at(profile, dial.name) or dial.is_below(exception.value, setting):
            needed.append(exception)
    return needed


def _with_audit(table: Table, profile: str, dial: Dial, old: Value) -> Table:
    """Return the table with a cell audited at `old`, or at an earlier and higher setting."""
    earlier = [audit.value for audit in table.audits if audit.is_at(profile, dial.name)]
    audit = Audit(profile=profile, dial=dial.name, value=dial.higher(old, *earlier))
    return table.but(audits=[*_without_cell(table.audits, profile, dial.name), audit])


def undo(table: Table, before: Table, profile: str, name: str) -> Edit:
    """Put a raised cell back as it was `before`, with its audits and its marks."""

    def restored(now: list[NoteT], then: list[NoteT]) -> list[NoteT]:
        its_own = [note for note in then if note.is_at(profile, name)]
        return _without_cell(now, profile, name) + its_own

    settings = dict(table.row(profile))
    old = before.rows[profile].get(name)
    if old is None:
        del settings[name]
    else:
        settings[name] = old
    undone = table.but(
        rows=table.rows | {profile: settings},
        audits=restored(table.audits, before.audits),
        unsupported=restored(table.unsupported, before.unsupported),
        provisional=restored(table.provisional, before.provisional),
        exceptions=_exceptions_still_needed(table, profile, dials.dial(name), old),
    )
    return Edit(undone, EditKind.UNDO, profile, name)


def answer_alarm(table: Table, profile: str, dial: Dial, today: date, restore: bool) -> Edit:
    """Set a cell's audits so far aside.

    Restoring also puts the old setting back, ends the row's exception, and restarts the row, which stops deviations.
    """
    setting = table.row(profile).get(dial.name)
    answer = Answered(profile=profile, dial=dial.name, day=today)
    table = table.but(answered=[*_without_cell(table.answered, profile, dial.name), answer])
    if not restore:
        return Edit(table, EditKind.ALARM, profile, dial.name)

    its_audits = [audit for audit in table.audits_of(profile) if audit.dial == dial.name]
    if its_audits:
        candidates = [audit.value for audit in its_audits]
        if setting:
            candidates.append(setting)
        table = table.but(audits=[audit for audit in table.audits if audit not in its_audits])
        table = _with_setting(table, profile, dial, dial.higher(*candidates))
    exceptions = [exception for exception in table.exceptions if not exception.is_at(profile, dial.name)]
    return Edit(table.but(exceptions=exceptions), EditKind.ALARM, profile, dial.name, restarts=(profile,))


# Rows


def restarts_for_new_row(profile: str, takes_hits: bool) -> tuple[str, ...]:
    """Return the rows that restart when one is added.

    A lucky slice must prove itself again. So must the rest of the zone, if the slice takes hits out of it.
    """
    if values.is_unknown(type_of(profile)):
        raise RefusedError(f"Records read “{type_of(profile)}” as no change type, so that row would have no runs.")
    if takes_hits:
        return (profile, zone_row(profile))
    return (profile,)


def add_row(table: Table, profile: str, today: date, takes_hits: bool) -> Edit:
    """Add a change type's row, as a copy of its zone's."""
    if profile in table.rows:
        raise RefusedError(f"There is already a row {profile}.")
    if len(table.rows) >= MAX_ROWS:
        raise RefusedError(f"A table has at most {MAX_ROWS} rows.")
    rows = table.rows | {profile: table.rows[zone_row(profile)]}
    added = table.but(
        rows=dict(sorted(rows.items())),
        audits=_copied_to(profile, table.audits, copied_on=today),
        answered=_copied_to(profile, table.answered),
        unsupported=_copied_to(profile, table.unsupported),
        provisional=_copied_to(profile, table.provisional),
    )
    return Edit(added, EditKind.ADD_ROW, profile, restarts=restarts_for_new_row(profile, takes_hits))


def _copied_to(profile: str, notes: list[NoteT], **changes: Any) -> list[NoteT]:
    """Return the notes, with a copy for this row of each that its zone's row has and it lacks."""
    its_own = {note.dial for note in notes if note.profile == profile}
    copies = []
    for note in notes:
        if note.profile == zone_row(profile) and note.dial not in its_own:
            copies.append(note.model_copy(update={"profile": profile, **changes}))
    return notes + copies


def remove_row(table: Table, profile: str, scores: ScoreLookup, used: Used) -> Edit:
    """Remove a change type's row: a dial-down for each dial on which it exceeds its zone's, which then restarts."""
    settings = table.row(profile)
    if not type_of(profile):
        raise RefusedError("A zone's own row can't be removed.")
    zone = zone_row(profile)
    for dial in in_order(settings, table.rows[zone]):
        old = stands_at(table, profile, dial, used)
        new = table.rows[zone].get(dial.name, dial.unset)
        if new is None:
            refusal = "{profile} sets {dial}, which its plans would lose. Set it in {zone} first."
            raise DialRefusedError(refusal, dial, profile=profile, zone=zone)
        if dial.is_below(new, old):
            require_support(scores, profile, dial, new)
            table = _with_audit(table, profile, dial, old)
    removed = table.but(
        rows={name: row for name, row in table.rows.items() if name != profile},
        unsupported=_without_row(table.unsupported, profile),
        provisional=_without_row(table.provisional, profile),
        exceptions=[exception for exception in table.exceptions if exception.profile != profile],
    )
    return Edit(removed, EditKind.REMOVE_ROW, profile, restarts=(zone,))


# Surfaces, the tolerance and the budget


def set_surface(table: Table, name: str, surface: Surface | None) -> Edit:
    """Add or change a surface. None removes it."""
    old = table.surfaces.get(name)
    stays_a_floor = surface is not None and surface.floor
    if old and old.floor and not stays_a_floor:
        raise RefusedError(f"{name} is a floor, and a floor can't be removed or lowered.")
    if surface == old:
        raise RefusedError("That changes nothing.")

    surfaces = dict(table.surfaces)
    if surface is not None:
        _require_no_negation(name, surface)
        surfaces[name] = surface
    elif name in KNOWN_SURFACES:
        raise RefusedError(f"{name} is built in, and can't be removed.")
    else:
        del surfaces[name]
    return Edit(table.but(surfaces=surfaces), EditKind.SURFACE)


def _require_no_negation(name: str, surface: Surface) -> None:
    if name not in BUILT_IN_FLOORS:
        return
    for pattern in surface.patterns:
        if pattern.startswith("!"):
            raise RefusedError(f"{name} is a built-in floor, so you can only add paths. “{pattern}” leaves some out.")


def set_tolerance(table: Table, tolerance: float) -> Edit:
    if not LEAST_TOLERANCE <= tolerance <= MOST_TOLERANCE:
        raise RefusedError(f"The tolerance goes from {LEAST_TOLERANCE:.0%} to {MOST_TOLERANCE:.0%}.")
    if tolerance == table.tolerance:
        raise RefusedError("That changes nothing.")
    restarts = tuple(table.rows) if tolerance > table.tolerance else ()
    return Edit(table.but(tolerance=tolerance), EditKind.TOLERANCE, restarts=restarts)


def set_budget(table: Table, notches: int, today: date, why_not_wider: str) -> Edit:
    if abs(notches - table.budget) != 1 or notches < 1:
        raise RefusedError("The budget moves a notch at a time, and is at least one.")
    if notches > table.budget and why_not_wider:
        raise RefusedError(f"The budget can't be widened: {why_not_wider}.")
    return Edit(table.but(budget=notches, budget_since=today), EditKind.BUDGET)


# Exceptions


def grant_exception(table: Table, wanted: Exemption, now_at: Settings, on_floor: bool) -> Edit:
    """Add an exception, in place of any on the same dial and subject. `now_at` is the row's or the item's settings."""
    dial = dials.dial(wanted.dial)
    if not timedelta(0) < wanted.until - wanted.granted <= timedelta(EXCEPTION_DAYS):
        raise RefusedError(f"An exception lasts up to {EXCEPTION_DAYS} days.")
    if not dial.is_below(wanted.value, now_at.get(dial.name)):
        refusal = "{setting} is not below what {subject} has now, so it needs no exception."
        raise DialRefusedError(refusal, dial, wanted.value, subject=wanted.subject)
    if on_floor and dial.floor:
        refusal = "{subject} is on a floor, so {dial} stays {setting}."
        raise DialRefusedError(refusal, dial, dial.floor, subject=wanted.subject)
    kept = []
    for exception in table.in_force(wanted.granted):
        if exception.subject != wanted.subject or exception.dial != wanted.dial:
            kept.append(exception)
    return Edit(table.but(exceptions=[*kept, wanted]), EditKind.EXCEPTION, wanted.profile, wanted.dial)


def end_exception(table: Table, exception_id: int) -> Edit:
    for exception in table.exceptions:
        if exception.id == exception_id:
            kept = [other for other in table.exceptions if other is not exception]
            return Edit(table.but(exceptions=kept), EditKind.EXCEPTION, exception.profile, exception.dial)
    raise RefusedError("That exception has already ended.")
