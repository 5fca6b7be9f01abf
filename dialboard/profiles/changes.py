"""The one way that the table changes: under the writers' lock, from a named version, with a reason."""

from collections.abc import Callable, Mapping
from datetime import timedelta

from dialboard.rules import adoption, dials, edits
from dialboard.rules.dials import Dial, Settings, Value
from dialboard.rules.edits import UNDO_DAYS, Edit, EditKind
from dialboard.rules.floors import Surface, floors_among
from dialboard.rules.table import DialRefusedError, Exemption, RefusedError, profile_name, zone_of, zone_row
from postmortems.parsing import values
from postmortems.transactions import write_transaction

from . import trials
from .board import Board
from .models import Version
from .planning import latest_plan
from .row_evidence import RowEvidence
from .versions import Signature as Signature
from .versions import store_version


@write_transaction()
def adopt(chosen: Mapping[str, Settings], by: str, reason: str = "") -> Version:
    board = Board()
    if board.latest:
        raise RefusedError("The table has already been adopted. Change it a dial at a time.")
    edit = adoption.adopt(board.table, chosen, RowEvidence(board))
    edit = trials.carried_into(board, edit)
    return store_version(board, edit, Signature(0, by, reason or "Adopted the draft."))


@write_transaction()
def _commit(signature: Signature, make_edit: Callable[[Board], Edit]) -> Version:
    board = Board()
    if not board.latest:
        raise RefusedError("The table is still a draft. Adopt it first.")
    if signature.version != board.version:
        raise RefusedError(
            f"The table is now at version {board.version}, not {signature.version}. Look at it again first."
        )
    edit = make_edit(board)
    _require_alarms_answered(board, edit)
    return store_version(board, edit, signature)


def _require_alarms_answered(board: Board, edit: Edit) -> None:
    """Refuse to regroup audits, or to score them more kindly, while that could silence an unanswered alarm."""
    if edit.kind in (EditKind.ADD_ROW, EditKind.REMOVE_ROW):
        rows = {profile for profile in board.table.rows if zone_of(profile) == zone_of(edit.profile)}
    elif edit.table.tolerance > board.table.tolerance:
        rows = set(board.table.rows)
    else:
        return
    for watch in board.audits:
        if watch.alarm and watch.profile in rows:
            refusal = "Answer the audit alarm on {dial} in {profile} first."
            raise DialRefusedError(refusal, dials.dial(watch.dial), profile=watch.profile)


def set_dial(signature: Signature, profile: str, dial: Dial, to: Value) -> Version:
    return _commit(signature, lambda board: edits.set_dial(board.table, profile, dial, to, board.scores, board.used))


def undoable(board: Board) -> set[int]:
    """Return the versions that can be undone: raises of the last 14 days on which nothing else has come to rest."""
    recent = Version.objects.filter(at__gt=board.now - timedelta(UNDO_DAYS))
    raises: dict[tuple[str, str], list[int]] = {}
    for number, kind, profile, name in recent.values_list("number", "kind", "profile", "dial"):
        of_cell = raises.setdefault((profile, name), [])
        if kind == EditKind.UP:
            of_cell.append(number)
        elif kind == EditKind.UNDO:
            del of_cell[-1:]
        elif kind in (EditKind.DOWN, EditKind.ALARM):
            of_cell.clear()
        elif kind == EditKind.REMOVE_ROW:
            _forget_raises(raises, profile)
    return {numbers[-1] for numbers in raises.values() if numbers}


def _forget_raises(raises: dict[tuple[str, str], list[int]], removed_row: str) -> None:
    """Drop a removed row's raises, and its zone's: the removal may have needed no support only because of one."""
    for (profile, _), numbers in raises.items():
        if profile in (removed_row, zone_row(removed_row)):
            numbers.clear()


def undo(signature: Signature, number: int) -> Version:
    def make_edit(board: Board) -> Edit:
        if number not in undoable(board):
            raise RefusedError(f"Only a cell's latest raise can be undone, within {UNDO_DAYS} days.")
        before, raised = Version.objects.filter(number__in=(number - 1, number))
        return edits.undo(board.table, before.table, raised.profile, raised.dial)

    return _commit(signature, make_edit)


def add_row(signature: Signature, zone: int, change_type: str) -> Version:
    profile = profile_name(zone, values.change_type(change_type))

    def make_edit(board: Board) -> Edit:
        return edits.add_row(board.table, profile, board.today, RowEvidence(board).takes_hits(profile))

    return _commit(signature, make_edit)


def remove_row(signature: Signature, profile: str) -> Version:
    return _commit(signature, lambda board: edits.remove_row(board.table, profile, board.scores, board.used))


def set_surface(signature: Signature, name: str, surface: Surface | None) -> Version:
    return _commit(signature, lambda board: edits.set_surface(board.table, name, surface))


def set_tolerance(signature: Signature, tolerance: float) -> Version:
    return _commit(signature, lambda board: edits.set_tolerance(board.table, tolerance))


def set_budget(signature: Signature, notches: int) -> Version:
    def make_edit(board: Board) -> Edit:
        return edits.set_budget(board.table, notches, board.today, board.budget.why_not_wider)

    return _commit(signature, make_edit)


def grant_exception(
    signature: Signature, dial: Dial, to: Value, days: int, profile: str = "", repo: str = "", item: str = ""
) -> Version:
    """Grant an exception to a row, or to an item that has a plan."""

    def make_edit(board: Board) -> Edit:
        wanted = Exemption(
            id=board.version + 1,
            profile=profile,
            repo=board.ingest_settings.current_name(repo),
            item=item,
            dial=dial.name,
            value=to,
            granted=board.now,
            until=board.now + timedelta(days),
            reason=signature.reason,
        )
        if profile:
            return edits.grant_exception(board.table, wanted, board.table.row(profile), on_floor=False)
        stored = latest_plan(wanted.repo, item, board.ingest_settings)
        if stored is None:
            raise RefusedError(f"{wanted.subject} has no plan yet. Ask for one first, so that its floors are known.")
        on_floor = bool(floors_among(stored.plan.surfaces, board.table.surfaces))
        return edits.grant_exception(board.table, wanted, stored.plan.dials, on_floor)

    return _commit(signature, make_edit)


def end_exception(signature: Signature, exception_id: int) -> Version:
    return _commit(signature, lambda board: edits.end_exception(board.table, exception_id))


def answer_alarm(signature: Signature, profile: str, dial: Dial, restore: bool) -> Version:
    def make_edit(board: Board) -> Edit:
        alarmed = [(watch.profile, watch.dial) for watch in board.audits if watch.alarm]
        if (profile, dial.name) not in alarmed:
            raise DialRefusedError("There is no alarm on {dial} in {profile}.", dial, profile=profile)
        if restore:
            trials.restore_cell(board, profile, dial.name)
        return edits.answer_alarm(board.table, profile, dial, board.today, restore)

    return _commit(signature, make_edit)
