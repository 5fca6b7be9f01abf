"""The one way that the table changes: under the writers' lock, from a named version, with a reason."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from dialboard.rules import edits
from dialboard.rules.dials import Dial, Settings, Value
from dialboard.rules.edits import UNDO_DAYS, Edit, EditKind
from dialboard.rules.evidence import Evidence
from dialboard.rules.floors import Surface, floors_among
from dialboard.rules.table import Exemption, RefusedError, Table, profile_name, type_of, zone_of
from dialboard.rules.table_measures import CarriedMeasure, TrialMeasure
from dialboard.rules.weeks import Week
from dialboard.rules.yields import Result
from dialboard.tallies.scope import Scope
from postmortems.models import StoredRun
from postmortems.signals import Cause, Change
from postmortems.tasks import start_rebuild
from postmortems.transactions import write_transaction

from .board import Board
from .models import Restart, Version
from .planning import latest_plan
from .recounting import recount


@dataclass(frozen=True)
class Signature:
    """Who makes a change and why, and the version that they were looking at."""

    version: int
    by: str
    reason: str
    prompt: str = ""


def as_json(found: Evidence) -> dict[str, Any]:
    counts = found.score.counts
    return {
        "profile": found.profile,
        "dial": found.dial,
        "target": found.target,
        "trials": counts.trials,
        "hits": counts.hits,
        "no_answer": counts.no_answer,
        "state": str(found.score.state),
        "clean_runs_needed": found.score.clean_runs_needed,
    }


def _floors(table: Table) -> list[str]:
    return floors_among(table.surfaces, table.surfaces)


def _takes_hits(profile: str) -> bool:
    """Whether a new change-type row would take any hit out of its zone's row."""
    zone, change_type = zone_of(profile), type_of(profile)
    own = Scope(zone=str(zone), change_type=change_type).totals().of(TrialMeasure)
    if any(trial.result is Result.HIT for trial in own):
        return True
    for carried in Scope().totals().of(CarriedMeasure):
        if (carried.zone, carried.change_type, carried.result) == (zone, change_type, Result.HIT):
            return True
    return False


def _require_answers(board: Board, edit: Edit) -> None:
    """Regrouping audits, or scoring them more kindly, could silence an alarm that nobody answered."""
    if edit.kind in (EditKind.ADD_ROW, EditKind.REMOVE_ROW):
        rows = {name for name in board.table.rows if zone_of(name) == zone_of(edit.profile)}
    elif edit.table.tolerance > board.table.tolerance:
        rows = set(board.table.rows)
    else:
        return
    for watch in board.audits:
        if watch.alarm and watch.profile in rows:
            raise RefusedError(f"Answer the audit alarm on {watch.dial} in {watch.profile} first.")


@write_transaction()
def _commit(signature: Signature, make: Callable[[Board], Edit], adopting: bool = False) -> Version:
    board = Board()
    if adopting and board.latest:
        raise RefusedError("The table has already been adopted. Change it a dial at a time.")
    if not adopting and not board.latest:
        raise RefusedError("The table is still a draft. Adopt it first.")
    if signature.version != board.version:
        raise RefusedError(
            f"The table is now at version {board.version}, not {signature.version}. Look at it again first."
        )
    edit = make(board)
    _require_answers(board, edit)
    row = edit.profile and (edit.profile if edit.profile in board.table.rows else profile_name(zone_of(edit.profile)))
    names = [edit.dial] if edit.dial else [each.name for each in board.evidence.dials(row)] if row else []
    version = Version.objects.create(
        number=board.version + 1,
        at=board.now,
        by=signature.by,
        reason=signature.reason,
        prompt=signature.prompt or str(Week.of(board.today)),
        kind=edit.kind,
        profile=edit.profile,
        dial=edit.dial,
        evidence=[as_json(found) for name in names if row for found in board.evidence.cell(row, name).values()],
        data=edit.table.model_dump_json(),
    )
    for profile in edit.restarts:
        Restart.objects.create(profile=profile, at=board.now, reason=f"Version {version.number} of the table")
    if _floors(edit.table) != _floors(board.table):
        start_rebuild()
    # Runs dated ahead of now fall under the new version.
    elif ahead := list(StoredRun.objects.filter(day__gte=board.today, dated_at__gte=board.now)):
        recount([Change(run.pk, run, run) for run in ahead], Cause.REBUILD)
    return version


def adopt(chosen: Mapping[str, Settings], by: str, reason: str = "") -> Version:
    signature = Signature(0, by, reason or "Adopted the draft.")
    return _commit(signature, lambda board: edits.adopt(board.table, chosen, board.used, _takes_hits), adopting=True)


def set_dial(signature: Signature, profile: str, dial: Dial, to: Value) -> Version:
    return _commit(signature, lambda board: edits.set_dial(board.table, profile, dial, to, board.scores, board.used))


def undoable(board: Board) -> set[int]:
    """Raises of the last 14 days on which nothing else has come to rest."""
    recent = Version.objects.filter(at__gt=board.now - timedelta(UNDO_DAYS))
    stacks: dict[tuple[str, str], list[int]] = {}
    for number, kind, profile, dial in recent.values_list("number", "kind", "profile", "dial"):
        if kind == EditKind.UP:
            stacks.setdefault((profile, dial), []).append(number)
        elif kind == EditKind.UNDO:
            stacks[profile, dial] = stacks.get((profile, dial), [])[:-1]
        elif kind in (EditKind.DOWN, EditKind.ALARM):
            stacks.pop((profile, dial), None)
        elif kind == EditKind.REMOVE_ROW:
            # Its items now rest on the zone's row, and its removal may have needed no support only for that raise.
            stacks = {
                cell: stack
                for cell, stack in stacks.items()
                if cell[0] not in (profile, profile_name(zone_of(profile)))
            }
    return {stack[-1] for stack in stacks.values() if stack}


def undo(signature: Signature, number: int) -> Version:
    def make(board: Board) -> Edit:
        if number not in undoable(board):
            raise RefusedError(f"Only a cell's latest raise can be undone, within {UNDO_DAYS} days.")
        before, raised = Version.objects.filter(number__in=(number - 1, number))
        return edits.undo(board.table, before.table, raised.profile, raised.dial)

    return _commit(signature, make)


def add_row(signature: Signature, zone: int, change_type: str) -> Version:
    profile = profile_name(zone, change_type)
    return _commit(signature, lambda board: edits.add_row(board.table, profile, board.today, _takes_hits(profile)))


def remove_row(signature: Signature, profile: str) -> Version:
    return _commit(signature, lambda board: edits.remove_row(board.table, profile, board.scores, board.used))


def set_surface(signature: Signature, name: str, surface: Surface | None) -> Version:
    return _commit(signature, lambda board: edits.set_surface(board.table, name, surface))


def set_tolerance(signature: Signature, tolerance: float) -> Version:
    return _commit(signature, lambda board: edits.set_tolerance(board.table, tolerance))


def set_budget(signature: Signature, notches: int) -> Version:
    return _commit(signature, lambda b: edits.set_budget(b.table, notches, b.today, b.budget.why_not_wider))


def grant_exception(
    signature: Signature, dial: Dial, to: Value, days: int, profile: str = "", repo: str = "", item: str = ""
) -> Version:
    """For a row, or for an item that has a plan."""

    def make(board: Board) -> Edit:
        name = board.ingest_settings.current_name(repo)
        wanted = Exemption(
            id=board.version + 1,
            profile=profile,
            repo=name,
            item=item,
            dial=dial.name,
            value=to,
            granted=board.now,
            until=board.now + timedelta(days),
            reason=signature.reason,
        )
        if profile:
            return edits.grant_exception(board.table, wanted, edits.row(board.table, profile), on_floor=False)
        if not (stored := latest_plan(name, item, board.ingest_settings)):
            raise RefusedError(f"{wanted.subject} has no plan yet. Ask for one first, so that its floors are known.")
        on_floor = bool(floors_among(stored.plan.surfaces, board.table.surfaces))
        return edits.grant_exception(board.table, wanted, stored.plan.dials, on_floor)

    return _commit(signature, make)


def end_exception(signature: Signature, id_: int) -> Version:
    return _commit(signature, lambda board: edits.end_exception(board.table, id_))


def answer_alarm(signature: Signature, profile: str, dial: Dial, restore: bool) -> Version:
    def make(board: Board) -> Edit:
        if not any(watch.alarm and (watch.profile, watch.dial) == (profile, dial.name) for watch in board.audits):
            raise RefusedError(f"There is no alarm on {dial.name} in {profile}.")
        return edits.answer_alarm(board.table, profile, dial, board.today, restore)

    return _commit(signature, make)
