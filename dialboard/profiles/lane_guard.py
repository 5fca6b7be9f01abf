"""The check that every edit of the table passes, so that no route takes away lanes that need each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from dialboard.rules.dials import ON, LaneDial, Settings, Value, dial, lanes_off
from dialboard.rules.edits import Edit, EditKind
from dialboard.rules.lane_sets import LoopLanes, why_too_few
from dialboard.rules.names import spelled
from dialboard.rules.table import DialRefusedError, Exemption, RefusedError, Table, type_of, zone_of
from postmortems.parsing.vocabulary import SINGLE, Loop

from .board import Board
from .models import Version
from .planning import latest_plan


@dataclass(frozen=True)
class _Shift:
    """What a row's items, or one item, get before an edit and after it. `profile` is the row with their evidence."""

    subject: str
    profile: str
    before: Settings
    after: Settings

    def going(self, loop: Loop) -> frozenset[str]:
        return lanes_off(self.after, loop) - lanes_off(self.before, loop)

    def turns_single(self, loop: Loop) -> bool:
        name = f"{loop}_lanes"
        return self.after.get(name) == SINGLE and self.before.get(name) != SINGLE


def require_lanes_kept(board: Board, edit: Edit) -> None:
    """Raise RefusedError if an edit leaves a loop too few lanes, or takes away two that cover for each other.

    Only what goes down is checked, so going up is never refused.
    """
    if edit.kind is EditKind.UP:
        _require_a_change(board.table, edit)
    for shift in _shifts(board, edit):
        for loop, lanes in board.lanes_in_use.items():
            why = _why_refused(board, edit, shift, loop, lanes)
            if why:
                raise RefusedError(f"The {spelled(loop)} lanes of {shift.subject} can't go down that far: {why}.")


def _require_a_change(table: Table, edit: Edit) -> None:
    raised = dial(edit.dial)
    if isinstance(raised, LaneDial) and raised.name not in table.rows[edit.profile]:
        raise DialRefusedError("{dial} is already {setting} in {profile}.", raised, ON, profile=edit.profile)


def _shifts(board: Board, edit: Edit) -> Iterator[_Shift]:
    old = board.table
    new = edit.table
    for profile in sorted(old.rows.keys() | new.rows.keys()):
        old_row = old.row_for(zone_of(profile), type_of(profile))
        new_row = new.row_for(zone_of(profile), type_of(profile))
        yield _Shift(profile, old_row, _in_force(old, old_row, board.now), _in_force(new, new_row, board.now))
    for exception in new.in_force(board.now):
        if not exception.profile and exception not in old.exceptions:
            yield from _item_shift(board, exception)


def _in_force(table: Table, profile: str, now: datetime) -> Settings:
    """Return a row's settings, with those of its exceptions."""
    settings = dict(table.rows[profile])
    for exception in table.in_force(now):
        if exception.profile == profile:
            settings[exception.dial] = exception.value
    return settings


def _item_shift(board: Board, granted: Exemption) -> Iterator[_Shift]:
    stored = latest_plan(granted.repo, granted.item, board.ingest_settings)
    if stored is None:
        return
    before: dict[str, Value] = stored.plan.dials | stored.plan.audited
    for exception in board.table.in_force(board.now):
        if exception.is_for_item(granted.repo, granted.item):
            before[exception.dial] = exception.value
    profile = board.table.row_for(stored.plan.zone, stored.plan.change_type)
    yield _Shift(granted.subject, profile, before, before | {granted.dial: granted.value})


def _why_refused(board: Board, edit: Edit, shift: _Shift, loop: Loop, lanes: LoopLanes) -> str:
    going = shift.going(loop)
    if not going and not shift.turns_single(loop):
        return ""
    too_few = why_too_few(shift.after, loop, lanes)
    if too_few or not going:
        return too_few
    if edit.kind is EditKind.DOWN:
        # Its evidence already counts every lane that is off as no cover.
        return ""
    if edit.kind is EditKind.UNDO:
        return _why_no_undo(edit, shift, loop, board.now)
    if edit.kind is EditKind.REMOVE_ROW and len(going) > 1:
        return f"{' and '.join(sorted(going))} would go together, and the evidence on each assumes that the rest stay"
    if edit.kind is EditKind.REMOVE_ROW:
        return ""
    return why_not_together(board, shift.profile, loop, lanes_off(shift.after, loop))


def _why_no_undo(edit: Edit, shift: _Shift, loop: Loop, now: datetime) -> str:
    """Say which lanes went down while this one was back on, since their evidence may rest on it."""
    raised = Version.objects.filter(kind=EditKind.UP, profile=edit.profile, dial=edit.dial)
    for version in raised.reverse():
        before_raise = Version.objects.get(number=version.number - 1).table
        off_then = lanes_off(_in_force(before_raise, edit.profile, now), loop)
        if off_then >= shift.going(loop):
            gone_since = lanes_off(shift.after, loop) - off_then
            if gone_since:
                return f"{' and '.join(sorted(gone_since))} went off after the raise, and lanes cover for each other"
            break
    return ""


def why_not_together(board: Board, profile: str, loop: Loop, off: frozenset[str]) -> str:
    """Say which of these lanes cover for each other in a row. It is empty if none do.

    They do if, in at least the tolerance of one lane's runs, it had a finding that only these lanes reported too.
    """
    for lane in sorted(off):
        others = off - {lane}
        if not others:
            continue
        its_dial = LaneDial(loop, lane)
        shared = board.evidence.shared_only_with(profile, its_dial, others)
        answered = board.evidence.answered(profile, its_dial)
        if shared and shared >= round(answered * board.table.tolerance, 9):
            return (
                f"{' and '.join(sorted(off))} cover for each other. In {shared:,} of {answered:,} runs, "
                f"{lane} had a finding that only they reported"
            )
    return ""
