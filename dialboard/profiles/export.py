"""The table for use away from Dialboard. It carries its floors, so a copy is as safe as a plan."""

from pydantic import BaseModel

from dialboard.display import markdown, words
from dialboard.display.blocks import Section, Text, TextTable, absent, cell
from dialboard.rules.dials import Value, in_order
from dialboard.rules.floors import FLOOR, FLOOR_ZONE, Surface, floors_among
from dialboard.rules.table import Cell, Exemption

from .board import Board


class Floors(BaseModel):
    """An item on one of `surfaces` runs in a zone up to `max_zone`, with at least `dials`."""

    surfaces: list[str]
    max_zone: int
    dials: dict[str, Value]


class ExportedTable(BaseModel):
    """Until it is adopted, `version` is 0 and `profiles` is the draft."""

    version: int
    adopted: bool
    profiles: dict[str, dict[str, Value]]
    floors: Floors
    surfaces: dict[str, Surface]
    tolerance: float
    budget: int
    unsupported: list[Cell]
    exceptions: list[Exemption]


def exported(board: Board) -> ExportedTable:
    table = board.table
    return ExportedTable(
        version=board.version,
        adopted=bool(board.latest),
        profiles=table.rows,
        floors=Floors(surfaces=floors_among(table.surfaces, table.surfaces), max_zone=FLOOR_ZONE, dials=dict(FLOOR)),
        surfaces=table.surfaces,
        tolerance=table.tolerance,
        budget=table.budget,
        unsupported=table.unsupported,
        exceptions=table.in_force(board.now),
    )


def floor_sentence(board: Board) -> str:
    names = floors_among(board.table.surfaces, board.table.surfaces)
    return (
        f"An item on {', '.join(names[:-1])} or {names[-1]} runs in zone 0 or 1, "
        "with dual lanes in both loops and full QA, whatever else the table says."
    )


def as_markdown(board: Board) -> str:
    table, dials = board.table, in_order(*board.table.rows.values())
    rows = [
        [cell(profile), *(cell(str(settings[d.name])) if d.name in settings else absent("unset") for d in dials)]
        for profile, settings in table.rows.items()
    ]
    unsupported: list[Text] = [
        [f"Unsupported: {each.dial} in {each.profile} was adopted below the {each.value} that runs used."]
        for each in table.unsupported
    ]
    unsupported += [[words.exception(each, board.day_of(each.until))] for each in table.in_force(board.now)]
    surfaces = [
        [cell(name), cell("floor" if surface.floor else ""), cell(", ".join(surface.patterns))]
        for name, surface in table.surfaces.items()
    ]
    sections = [
        Section(
            "profiles",
            "Profiles",
            ["An item takes the row of its zone and change type, or else its zone's."],
            [TextTable(["Profile", *(d.name for d in dials)], rows)],
            notes=unsupported,
        ),
        Section("floors", "Floors", [floor_sentence(board)], [TextTable(["Surface", "Kind", "Implied by"], surfaces)]),
    ]
    state = f"Version {board.version}." if board.latest else "A draft: it has not been adopted."
    return markdown.page("Review profiles", [[state]], sections)
