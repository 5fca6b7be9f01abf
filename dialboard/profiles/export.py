"""The table for use away from Dialboard. It carries its floors, so a copy is as safe as a plan."""

from pydantic import BaseModel

from dialboard.display import dial_words, markdown
from dialboard.display.blocks import Section, Text, TextCell, TextTable, absent, cell, listed, plain
from dialboard.rules.dials import DIALS, ON, LaneDial, Settings, Value, dial, in_order
from dialboard.rules.floor_patterns import FLOOR_PATTERNS, PROSE_PATTERNS
from dialboard.rules.floors import FLOOR, FLOOR_ZONE, all_patterns
from dialboard.rules.lane_sets import LoopLanes
from dialboard.rules.names import in_sentence
from dialboard.rules.table import Cell, CellNote, Exemption, Table

from .board import Board

PROSE_SENTENCE = "Built-in patterns set no floor for a prose file under a docs folder."


class Floors(BaseModel):
    """An item on one of `surfaces` runs in a zone up to `max_zone`, with at least `dials`."""

    surfaces: list[str]
    max_zone: int
    dials: dict[str, Value]


class ExportedSurface(BaseModel):
    """`patterns` are all that imply it: the `built_in` ones, which can't be changed, and the lead's `own`."""

    floor: bool
    patterns: list[str]
    built_in: list[str]
    own: list[str]


class ExportedTable(BaseModel):
    """Until it is adopted, `version` is 0 and `profiles` is the draft.

    A `provisional` cell is of a dial that is newer than the table, and that the lead has not yet set.
    A surface's `built_in` patterns don't apply to a file that matches one of `prose_patterns`.
    `lanes` are each loop's lanes. A row names one, as `LOOP_lane.LANE`, only once the lead has set it.
    """

    version: int
    adopted: bool
    profiles: dict[str, dict[str, Value]]
    lanes: dict[str, LoopLanes]
    floors: Floors
    surfaces: dict[str, ExportedSurface]
    prose_patterns: list[str]
    tolerance: float
    budget: int
    unsupported: list[Cell]
    provisional: list[CellNote]
    exceptions: list[Exemption]


def exported(board: Board) -> ExportedTable:
    table = board.table
    return ExportedTable(
        version=board.version,
        adopted=bool(board.latest),
        profiles=table.rows,
        lanes=dict(board.lanes_in_use),
        floors=Floors(surfaces=table.floors, max_zone=FLOOR_ZONE, dials=dict(FLOOR)),
        surfaces=exported_surfaces(table),
        prose_patterns=PROSE_PATTERNS,
        tolerance=table.tolerance,
        budget=table.budget,
        unsupported=table.unsupported,
        provisional=table.provisional,
        exceptions=table.in_force(board.now),
    )


def exported_surfaces(table: Table) -> dict[str, ExportedSurface]:
    surfaces = {}
    for name, surface in table.surfaces.items():
        surfaces[name] = ExportedSurface(
            floor=surface.floor,
            patterns=all_patterns(name, surface),
            built_in=FLOOR_PATTERNS.get(name, []),
            own=surface.patterns,
        )
    return surfaces


def floor_sentence(table: Table) -> str:
    surfaces = listed([[name] for name in table.floors], last=" or ")
    least: list[Text] = []
    for name, setting in FLOOR.items():
        least.append([f"{DIALS[name].word(setting)} {in_sentence(DIALS[name].label)}"])
    return (
        f"An item on {plain(surfaces)} runs in zone 0 or 1, with {plain(listed(least))}, whatever else the table says. "
        "Every lane is on for it."
    )


def as_markdown(board: Board) -> str:
    state = f"Version {board.version}." if board.latest else "A draft: it has not been adopted."
    return markdown.page("Review profiles", [[state]], [_profiles(board), _lanes(board), _floors(board.table)])


def _profiles(board: Board) -> Section:
    names = [column.name for column in in_order(*board.table.rows.values())]
    rows = []
    for profile, settings in board.table.rows.items():
        row = [cell(profile)]
        for name in names:
            row.append(_setting(settings, name))
        rows.append(row)
    return Section(
        "profiles",
        "Profiles",
        ["An item takes the row of its zone and change type, or else its zone's."],
        [TextTable(["Profile", *names], rows)],
        notes=_marks(board),
    )


def _setting(settings: Settings, name: str) -> TextCell:
    if name in settings:
        return cell(str(settings[name]))
    return cell(ON) if isinstance(dial(name), LaneDial) else absent("unset")


def _lanes(board: Board) -> Section:
    rows = []
    for loop, lanes in board.lanes_in_use.items():
        spare = cell(lanes.spare) if lanes.spare else absent("none")
        rows.append([cell(loop), cell(", ".join(lanes.all)), cell(lanes.primary), spare])
    rule = "Single runs the primary lane. Otherwise, run every lane that the row leaves on: two or more under dual."
    return Section("lanes", "Lanes", [rule], [TextTable(["Loop", "Lanes", "Primary", "Spare, for dual"], rows)])


def _marks(board: Board) -> list[Text]:
    table = board.table
    marks: list[Text] = []
    for low in table.unsupported:
        marks.append([f"Unsupported: {low.dial} in {low.profile} was adopted below the {low.value} that runs used."])
    for exception in table.in_force(board.now):
        marks.append([dial_words.exception(exception, board.day_of(exception.until))])
    for new in table.provisional:
        marks.append([f"Provisional: {new.dial} in {new.profile} is at its highest until the lead sets it."])
    return marks


def _floors(table: Table) -> Section:
    rows = []
    for name, surface in table.surfaces.items():
        kind = "floor" if surface.floor else ""
        rows.append([cell(name), cell(kind), cell(", ".join(all_patterns(name, surface)))])
    surfaces = TextTable(["Surface", "Kind", "Implied by"], rows)
    return Section("floors", "Floors", [floor_sentence(table)], [surfaces], notes=[[PROSE_SENTENCE]])
