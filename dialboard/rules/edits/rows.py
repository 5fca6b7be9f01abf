"""Add or remove the row of a change type."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from dialboard.rules.dials import in_order
from dialboard.rules.recent_settings import Used
from dialboard.rules.support import ScoreLookup, require_support
from dialboard.rules.table import DialRefusedError, Exemption, RefusedError, Table, type_of, zone_row
from postmortems.parsing import values

from .base import Edit, EditKind
from .cells import NoteT, stands_at, with_audit

MAX_ROWS = 100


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
        exceptions=_with_trials_of_zone(profile, table.exceptions),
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


def _with_trials_of_zone(profile: str, exceptions: list[Exemption]) -> list[Exemption]:
    """Return the exceptions, with a copy for this row of its zone's trials. Its items were in them, and stay so."""
    copies = []
    for exception in exceptions:
        if exception.trial and exception.profile == zone_row(profile):
            copies.append(exception.model_copy(update={"profile": profile}))
    return exceptions + copies


def _without_row(notes: Iterable[NoteT], profile: str) -> list[NoteT]:
    return [note for note in notes if note.profile != profile]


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
            table = with_audit(table, profile, dial, old)
    removed = table.but(
        rows={name: row for name, row in table.rows.items() if name != profile},
        unsupported=_without_row(table.unsupported, profile),
        provisional=_without_row(table.provisional, profile),
        exceptions=[exception for exception in table.exceptions if exception.profile != profile],
    )
    return Edit(removed, EditKind.REMOVE_ROW, profile, restarts=(zone,))
