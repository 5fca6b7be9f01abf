"""The dial-downs that the table's history holds. They are read from the versions, so old ones need no other record."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from .cut_trials import LoweredCell, Stint
from .dials import Value, dial
from .edits import Edit, EditKind
from .table import Audit, Table, type_of, zone_of

LOWERING = (EditKind.ADOPT, EditKind.DOWN, EditKind.REMOVE_ROW)
MOVING_CELLS = (*LOWERING, EditKind.UP, EditKind.UNDO, EditKind.ALARM)


@dataclass(frozen=True)
class DatedTable:
    """The table after one change."""

    at: datetime
    kind: str
    table: Table


def cells_dialled_down(before: Table | None, edit: Edit) -> dict[str, list[LoweredCell]]:
    """Return, by row, the cells that an edit lowers on evidence. Each of them is left with an audit."""
    by_row = defaultdict(list)
    for audit in edit.table.audits:
        old = _lowered_from(before, edit, audit)
        to = _setting(edit.table, audit.profile, audit.dial)
        if old and to and dial(audit.dial).is_below(to, old):
            by_row[audit.profile].append(LoweredCell(profile=audit.profile, dial=audit.dial, old=old, to=to))
    return dict(by_row)


def _lowered_from(before: Table | None, edit: Edit, audit: Audit) -> Value | None:
    """Return what an audited cell had before the edit, or None if the edit can't have lowered it."""
    if edit.kind is EditKind.ADOPT or before is None:
        return audit.value
    if edit.kind not in LOWERING or audit.profile != edit.profile or edit.dial not in ("", audit.dial):
        return None
    if before.is_provisional(audit.profile, audit.dial):
        return audit.value
    return before.rows[audit.profile].get(audit.dial, audit.value)


def _setting(table: Table, profile: str, name: str) -> Value | None:
    """Return what the table gives this row's items, which is their zone's setting if the row has been removed."""
    row = table.row_for(zone_of(profile), type_of(profile))
    return table.rows[row].get(name, dial(name).unset)


def stints_of(cells: Sequence[LoweredCell], start: datetime, later: Sequence[DatedTable]) -> list[Stint]:
    """Return when a dial-down held. It stops when all its cells are raised, and goes on if that is undone."""
    stints = []
    since: datetime | None = start
    for change in later:
        holds = any(_holds(cell, change.table) for cell in cells)
        if since and not holds:
            stints.append(Stint(start=since, end=change.at))
            since = None
        elif holds and not since:
            if change.kind != EditKind.UNDO:
                break  # That is another dial-down.
            since = change.at
    if since:
        stints.append(Stint(start=since))
    return stints


def _holds(cell: LoweredCell, table: Table) -> bool:
    return not dial(cell.dial).is_below(cell.to, _setting(table, cell.profile, cell.dial))
