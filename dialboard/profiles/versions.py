"""Store an edit as the next version of the table, with all that follows from it."""

from dataclasses import dataclass

from dialboard.rules.dial_downs import cells_dialled_down
from dialboard.rules.edits import Edit, EditKind
from dialboard.rules.evidence import Evidence
from dialboard.rules.table import zone_row
from dialboard.rules.weeks import Week
from postmortems.models import StoredRun
from postmortems.parsing.vocabulary import BOTS
from postmortems.signals import Cause, Change
from postmortems.tasks import start_rebuild

from .board import Board
from .lane_guard import require_lanes_kept
from .models import Restart, Version
from .promising import promise_for_dial_down
from .recounting import recount
from .row_evidence import EvidenceEntry


@dataclass(frozen=True)
class Signature:
    """Who makes a change and why, and the version that they were looking at."""

    version: int
    by: str
    reason: str
    prompt: str = ""


def store_version(board: Board, edit: Edit, signature: Signature) -> Version:
    """Store the edit, dated at the board's moment. The caller holds the writers' lock."""
    require_lanes_kept(board, edit)
    version = Version.objects.create(
        number=board.version + 1,
        at=board.now,
        by=signature.by,
        reason=signature.reason,
        prompt=signature.prompt or str(Week.of(board.today)),
        kind=edit.kind,
        profile=edit.profile,
        dial=edit.dial,
        evidence=[EvidenceEntry.of(evidence).model_dump() for evidence in _evidence_before(board, edit)],
        promises=_promises(board, edit),
        data=edit.table.model_dump_json(),
    )
    restarts = list(edit.restarts)
    if board.bots.known and edit.table.tolerance > board.table.tolerance:
        restarts.append(BOTS)
    for profile in restarts:
        Restart.objects.create(profile=profile, at=board.now, reason=f"Version {version.number} of the table")
    if edit.table.floors != board.table.floors:
        start_rebuild()
    else:
        _recount_runs_dated_ahead(board)
    return version


def _promises(board: Board, edit: Edit) -> dict[str, object]:
    """Return, by row, what replay promises for each dial-down that the edit makes."""
    promises: dict[str, object] = {}
    for profile, cells in cells_dialled_down(board.table, edit).items():
        promises[profile] = promise_for_dial_down(board, edit.table, profile, cells).model_dump(mode="json")
    return promises


def _evidence_before(board: Board, edit: Edit) -> list[Evidence]:
    evidence: list[Evidence] = []
    for profile, name in _cells_changed(board, edit):
        evidence += board.evidence.cell(profile, name).values()
    return evidence


def _cells_changed(board: Board, edit: Edit) -> list[tuple[str, str]]:
    """Return the row and the dial of each cell whose evidence bears on an edit. A new row had its zone's."""
    if edit.kind is EditKind.ADOPT:
        return [(audit.profile, audit.dial) for audit in edit.table.audits if audit.profile in board.table.rows]
    if edit.kind is EditKind.TRIAL:
        granted = [exception for exception in edit.table.exceptions if exception not in board.table.exceptions]
        return [(exception.profile, exception.dial) for exception in granted]
    if not edit.profile:
        return []
    row = edit.profile if edit.profile in board.table.rows else zone_row(edit.profile)
    if edit.dial:
        return [(row, edit.dial)]
    return [(row, dial.name) for dial in board.evidence.dials(row)]


def _recount_runs_dated_ahead(board: Board) -> None:
    """Judge them again, since they fall under the new version."""
    ahead = StoredRun.objects.filter(day__gte=board.today, dated_at__gte=board.now)
    changes = [Change(run.pk, run, run) for run in ahead]
    if changes:
        recount(changes, Cause.REBUILD, board.ingest_settings)
