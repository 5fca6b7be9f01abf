"""The dials of the loops, verifiers and lanes that only a team's runs tell of. The lead can set no others."""

from dialboard.figures.lanes import LaneMeasure
from dialboard.figures.verifiers import VerifierMeasure
from dialboard.rules.dials import (
    BotDial,
    Dial,
    LaneDial,
    dial,
    dials_shown,
    in_order,
    is_open,
    lane_dial_name,
    read_dial,
)
from dialboard.tallies.scope import Scope

from .board import Board
from .known_lanes import known_bots


def open_dials(board: Board) -> list[Dial]:
    """Return the open dials that any run shows, or that any row already sets."""
    totals = Scope().totals()
    loops = {measure.loop for measure in totals.of(LaneMeasure)}
    verifiers = {measure.verifier for measure in totals.of(VerifierMeasure)}
    named = in_order(dials_shown(loops, verifiers), *board.outline.rows.values())
    return [candidate for candidate in named if is_open(candidate)]


def lane_dials(board: Board) -> list[LaneDial]:
    """Return the dial of each lane that any run shows, or that any row already sets."""
    shown = []
    for loop, lanes in board.lanes.items():
        shown += [lane_dial_name(loop, lane) for lane in lanes.all]
    named = in_order(shown, *board.outline.rows.values())
    return [candidate for candidate in named if isinstance(candidate, LaneDial)]


def known_dial(text: str) -> Dial:
    """Return the table's dial that someone typed. Raises ValueError with the known ones, so a typo creates none."""
    typed = dial(text)
    if not typed.in_table:
        raise ValueError("a dial of the table. A bot is on or off for everyone, so cancel it in the planner at /cuts/")
    if isinstance(typed, LaneDial):
        names = [known.name for known in lane_dials(Board())]
        if typed.name not in names:
            raise ValueError(f"a lane that the runs show: one of {', '.join(names)}")
    if not is_open(typed):
        return typed
    return read_dial(text, [known.name for known in open_dials(Board())])


def dial_to_cut(text: str) -> Dial:
    """Return the same as `known_dial`, or the dial of a bot that the runs show."""
    typed = dial(text)
    if not isinstance(typed, BotDial):
        return known_dial(text)
    if typed.lane not in known_bots():
        raise ValueError(f"a bot that the runs show: {', '.join(known_bots()) or 'they show none yet'}")
    return typed
