"""The dials of the loops and verifiers that only a team's runs tell of. The lead can add these, and no others."""

from dialboard.figures.lanes import LaneMeasure
from dialboard.figures.verifiers import VerifierMeasure
from dialboard.rules.dials import Dial, dial, dials_shown, in_order, is_open, read_dial
from dialboard.tallies.scope import Scope

from .board import Board


def open_dials(board: Board) -> list[Dial]:
    """Return the open dials that any run shows, or that any row already sets."""
    totals = Scope().totals()
    loops = {measure.loop for measure in totals.of(LaneMeasure)}
    verifiers = {measure.verifier for measure in totals.of(VerifierMeasure)}
    named = in_order(dials_shown(loops, verifiers), *board.outline.rows.values())
    return [candidate for candidate in named if is_open(candidate)]


def known_dial(text: str) -> Dial:
    """Return the dial that someone typed. Raises ValueError with the known ones, so that a typo creates none."""
    typed = dial(text)
    if not is_open(typed):
        return typed
    return read_dial(text, [known.name for known in open_dials(Board())])
