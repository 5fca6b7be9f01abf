"""The table's columns, rows and cells, as its page shows them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from django import forms

from dialboard.display.blocks import Link
from dialboard.profiles import sentences
from dialboard.profiles.board import Board
from dialboard.profiles.open_dials import lane_dials
from dialboard.rules.dials import REVIEWERS, Dial, LaneDial, in_order
from dialboard.rules.lane_holds import has_lanes_to_spare
from dialboard.rules.measures import ALL_RUNS
from dialboard.rules.scores import State
from dialboard.rules.table import zone_of
from dialboard.tallies.links import Links

from .adoption_form import AdoptionForm

_STAKES = ("must be perfect", "high stakes", "ordinary", "trivial")


class StateMark(NamedTuple):
    """A cell's state. Each has its own sign, so that colour says nothing alone."""

    state: str
    sign: str
    meaning: str


_MARKS = {
    State.SUPPORTED: StateMark(State.SUPPORTED, "↓", "can go down"),
    State.EARNING: StateMark(State.EARNING, "●", "earns its keep"),
    State.COLLECTING: StateMark(State.COLLECTING, "◐", "too early to say"),
    State.UNANSWERED: StateMark(State.UNANSWERED, "?", "too few answers"),
    State.HELD: StateMark(State.HELD, "=", "the review needs it"),
    State.NO_DATA: StateMark(State.NO_DATA, "○", "no evidence"),
}
_LOWEST = StateMark("lowest", "–", "at its lowest")
_IDLE = StateMark("idle", "×", "unused, since one lane runs")


class ColumnGroup(NamedTuple):
    title: str
    dials: list[Dial]


@dataclass(frozen=True)
class GridCell:
    """`badges` say what is unusual about it. In a draft, `field` lets the lead choose its setting."""

    label: str
    setting: str
    url: str
    mark: StateMark
    badges: list[str]
    field: forms.BoundField | None


@dataclass(frozen=True)
class GridRow:
    profile: str
    stakes: str
    runs_url: str
    cells: list[GridCell]


class OtherDial(NamedTuple):
    """A dial with no column, and a link to its cell in each row."""

    label: str
    links: list[Link]


def column_groups(board: Board) -> list[ColumnGroup]:
    """Return the dials that any row sets or has evidence on, and the lanes that could go. A loop's stand together."""
    lanes = lane_dials(board)
    names: set[str] = set()
    for profile, settings in board.table.rows.items():
        names.update(settings)
        names.update(dial.name for dial in board.evidence.dials(profile) if not isinstance(dial, LaneDial))
        names.update(lane.name for lane in lanes if has_lanes_to_spare(lane, settings, board.lanes_in_use))
    columns = in_order(names)
    titles = [dial.group for dial in columns]
    columns.sort(key=lambda dial: titles.index(dial.group))
    return [ColumnGroup(title, list(dials)) for title, dials in groupby(columns, key=lambda dial: dial.group)]


def grid_row(board: Board, profile: str, columns: Iterable[Dial], form: AdoptionForm) -> GridRow:
    return GridRow(
        profile=profile,
        stakes=_STAKES[zone_of(profile)],
        runs_url=Links(board.scope(profile)).url(ALL_RUNS),
        cells=[_cell(board, profile, dial, form) for dial in columns],
    )


def _cell(board: Board, profile: str, dial: Dial, form: AdoptionForm) -> GridCell:
    return GridCell(
        label=dial.label,
        setting=dial.word(board.table.rows[profile].get(dial.name)),
        url=sentences.cell_url(profile, dial.name),
        mark=_mark(board, profile, dial),
        badges=_badges(board, profile, dial),
        field=form.field_of(profile, dial.name),
    )


def _mark(board: Board, profile: str, dial: Dial) -> StateMark:
    evidence = sentences.leading(board.evidence.cell(profile, dial.name))
    if evidence is None:
        return _LOWEST
    if sentences.is_idle(board, profile, dial):
        return _IDLE
    return _MARKS[evidence.outlook]


def _badges(board: Board, profile: str, dial: Dial) -> list[str]:
    table = board.table
    badges = []
    if any(cell.is_at(profile, dial.name) for cell in table.unsupported):
        badges.append("unsupported")
    if table.is_provisional(profile, dial.name):
        badges.append("provisional")
    exception = table.exception_on(profile, dial.name, board.now)
    if exception:
        how = "on trial" if exception.trial else "by exception"
        badges.append(f"{dial.word(exception.value)} {how}")
    if not board.latest:
        badges += _trials_by_hand(board, profile, dial)
    for watch in board.audits:
        if (watch.profile, watch.dial) == (profile, dial.name):
            badges.append("audit alarm" if watch.alarm else "audited")
    return badges


def _trials_by_hand(board: Board, profile: str, dial: Dial) -> list[str]:
    """Return a badge for each trial that lowers a cell of the draft, which has no exceptions to show it."""
    badges = []
    for trial in board.trials:
        if trial.runs_at(board.now):
            badges += [f"{dial.word(cell.to)} on trial" for cell in trial.cells if cell.is_at(profile, dial.name)]
    return badges


def legend(rows: Iterable[GridRow]) -> list[StateMark]:
    """Return the marks that these rows use."""
    used: set[StateMark] = set()
    for row in rows:
        used.update(cell.mark for cell in row.cells)
    return [mark for mark in [*_MARKS.values(), _IDLE, _LOWEST] if mark in used]


def other_dials(board: Board, columns: Iterable[Dial]) -> list[OtherDial]:
    """Return the dials that have no column: those of the rows' latest runs, other lanes, and reviewers' efforts."""
    names = {f"effort.{role}" for role in REVIEWERS.values()}
    names.update(lane.name for lane in lane_dials(board))
    for profile in board.table.rows:
        names.update(board.used(profile))
    names.difference_update(dial.name for dial in columns)
    others = []
    for dial in in_order(names):
        links = [Link(profile, sentences.cell_url(profile, dial.name)) for profile in board.table.rows]
        others.append(OtherDial(dial.label, links))
    return others
