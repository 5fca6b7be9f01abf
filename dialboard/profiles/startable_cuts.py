"""The best combination of cuts that the rules of a trial allow. They ask more than that each loop keeps a lane."""

from functools import partial

from dialboard.rules.cuts import CutReplay, bots_in
from dialboard.rules.cuts.cut import NO_ZONE_ROW, Lowered
from dialboard.rules.cuts.search import best_combinations
from dialboard.rules.dials import Value, lanes_off
from dialboard.rules.lane_sets import why_too_few
from dialboard.rules.trial_cells import lowered_cells

from .cutting import CutPlanner
from .lane_guard import why_not_together
from .trials import why_not_startable


def best_startable(planner: CutPlanner, share: float) -> CutReplay | None:
    """Return the combination that misses least of those that save this share and can start as a trial, if any."""
    board = planner.board
    lowering = []
    for single in planner.singles.ranked:
        reaches_no_zone = not single.changes[0].profile and NO_ZONE_ROW in planner.past.by_row
        needs_no_cell = reaches_no_zone or bots_in(single.changes)
        if needs_no_cell or lowered_cells(board.table, single.changes, list(board.table.rows), board.used):
            lowering.append(single)
    point = best_combinations(planner.past, lowering, partial(_keeps_enough_lanes, planner)).reaching(share)
    if point is None:
        return None
    cuts = planner.in_rank_order(point.cuts)
    return None if why_not_startable(board, cuts) else planner.replay(cuts)


def _keeps_enough_lanes(planner: CutPlanner, row: str, lowered: Lowered) -> bool:
    board = planner.board
    settings: dict[str, Value] = {}
    if board.latest:
        settings.update(board.table.rows.get(row, {}))
        for exception in board.table.in_force(board.now):
            if exception.profile == row:
                settings[exception.dial] = exception.value
    cut_settings = dict(lowered)
    settings.update(cut_settings)
    profile = "" if row == NO_ZONE_ROW else row
    for loop, lanes in board.lanes_in_use.items():
        if not lanes_off(cut_settings, loop):
            continue
        if why_too_few(settings, loop, lanes) or why_not_together(board, profile, loop, lanes_off(settings, loop)):
            return False
    return planner.allows(row, lowered)
