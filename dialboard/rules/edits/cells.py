"""Raise or lower one cell, undo a raise, or answer a cell's alarm."""

from collections.abc import Iterable
from datetime import date
from typing import TypeVar

from dialboard.rules import dials
from dialboard.rules.dials import Dial, Value
from dialboard.rules.recent_settings import Used
from dialboard.rules.support import ScoreLookup, require_support
from dialboard.rules.table import Answered, Audit, Cell, CellNote, DialRefusedError, Exemption, Table, zone_of, zone_row

from .base import Edit, EditKind

UNDO_DAYS = 14

NoteT = TypeVar("NoteT", bound=CellNote)
CellT = TypeVar("CellT", bound=Cell)


def without_cell(notes: Iterable[NoteT], profile: str, name: str) -> list[NoteT]:
    return [note for note in notes if not note.is_at(profile, name)]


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
    return Edit(with_audit(changed, profile, dial, old), EditKind.DOWN, profile, dial.name, restarts=(profile,))


def _with_setting(table: Table, profile: str, dial: Dial, to: Value) -> Table:
    """Return the table with one cell set. A cell that reaches its old setting needs no more audits, and no mark."""

    def not_reached(cells: list[CellT]) -> list[CellT]:
        return [cell for cell in cells if not cell.is_at(profile, dial.name) or dial.is_below(to, cell.value)]

    settings = table.rows[profile] | {dial.name: to}
    return table.but(
        rows=table.rows | {profile: settings},
        audits=not_reached(table.audits),
        unsupported=not_reached(table.unsupported),
        provisional=without_cell(table.provisional, profile, dial.name),
        exceptions=_exceptions_still_needed(table, profile, dial, to),
    )


def _exceptions_still_needed(table: Table, profile: str, dial: Dial, setting: Value | None) -> list[Exemption]:
    """Return the table's exceptions, less one that its cell has come down to."""
    needed = []
    for exception in table.exceptions:
        if not exception.is_at(profile, dial.name) or dial.is_below(exception.value, setting):
            needed.append(exception)
    return needed


def with_audit(table: Table, profile: str, dial: Dial, old: Value) -> Table:
    """Return the table with a cell audited at `old`, or at an earlier and higher setting."""
    earlier = [audit.value for audit in table.audits if audit.is_at(profile, dial.name)]
    audit = Audit(profile=profile, dial=dial.name, value=dial.higher(old, *earlier))
    return table.but(audits=[*without_cell(table.audits, profile, dial.name), audit])


def undo(table: Table, before: Table, profile: str, name: str) -> Edit:
    """Put a raised cell back as it was `before`, with its audits and its marks."""

    def restored(now: list[NoteT], then: list[NoteT]) -> list[NoteT]:
        its_own = [note for note in then if note.is_at(profile, name)]
        return without_cell(now, profile, name) + its_own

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
    table = table.but(answered=[*without_cell(table.answered, profile, dial.name), answer])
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
