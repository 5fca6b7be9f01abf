"""From a trial's cuts to the cells that it lowers, and to its exceptions in the table."""

from collections.abc import Sequence
from datetime import datetime

from postmortems.parsing.vocabulary import DUAL, SINGLE, Loop

from .cut_trials import CutTrial, LoweredCell, row_at_start
from .cuts import Cut
from .dials import dial, lane_dial_name
from .edits import stands_at
from .lane_sets import KnownLanes, LoopLanes
from .recent_settings import Used
from .table import Exemption, Table


def lowered_cells(table: Table, cuts: Sequence[Cut], rows_at_start: Sequence[str], used: Used) -> list[LoweredCell]:
    """Return the cells that the cuts lower. Of two cuts on one cell, the lower counts."""
    cells: dict[tuple[str, str], LoweredCell] = {}
    for cut in sorted(cuts, key=lambda cut: -dial(cut.dial).rank(cut.to)):
        if not dial(cut.dial).in_table:
            continue
        for profile in table.rows:
            if cut.profile not in ("", row_at_start(profile, rows_at_start)):
                continue
            old = stands_at(table, profile, dial(cut.dial), used)
            if dial(cut.dial).is_below(cut.to, old):
                cells[profile, cut.dial] = LoweredCell(profile=profile, dial=cut.dial, old=old, to=cut.to)
    return [cells[key] for key in sorted(cells)]


def cells_of(trial: CutTrial, table: Table, used: Used) -> list[LoweredCell]:
    """Return the cells that the trial lowers in this table, less those that were restored after an alarm."""
    return [cell for cell in lowered_cells(table, trial.cuts, trial.rows, used) if not trial.has_restored(cell)]


def as_single_reviews(cells: list[LoweredCell], table: Table, known: KnownLanes) -> list[LoweredCell]:
    """Return the cells, with `single` in place of any lanes whose going leaves a row only its primary lane.

    With no table, a team can simply drop one of its two lanes. A table says the same thing by `single`.
    """
    for profile, settings in table.rows.items():
        for loop, lanes in known.items():
            name = f"{loop}_lanes"
            going = _cells_that_leave_the_primary(cells, profile, loop, lanes)
            if not going or name not in settings:
                continue
            cells = [cell for cell in cells if cell not in going and not cell.is_at(profile, name)]
            if settings[name] == DUAL:
                cells.append(LoweredCell(profile=profile, dial=name, old=DUAL, to=SINGLE))
    return cells


def _cells_that_leave_the_primary(
    cells: list[LoweredCell], profile: str, loop: Loop, lanes: LoopLanes
) -> list[LoweredCell]:
    """Return the row's cells that turn off the loop's other lanes, if together they turn off all of them."""
    others = {lane_dial_name(loop, lane) for lane in lanes.all if lane != lanes.primary}
    going = [cell for cell in cells if cell.profile == profile and cell.dial in others]
    return going if len(going) == len(others) else []


def is_planned(cell: LoweredCell, table: Table) -> bool:
    """Say whether plans can carry the cut. They leave out a dial of the team's own that the row doesn't set."""
    return dial(cell.dial).is_below(cell.to, table.rows[cell.profile].get(cell.dial))


def exceptions_for(trial: CutTrial, cells: Sequence[LoweredCell], version: int, now: datetime) -> list[Exemption]:
    """Return the exceptions that lower these cells from now until the trial ends."""
    exceptions = []
    for cell in cells:
        exception = Exemption(
            id=version,
            trial=trial.id,
            profile=cell.profile,
            dial=cell.dial,
            value=cell.to,
            granted=now,
            until=trial.until,
            reason=trial.stints[-1].reason,
        )
        exceptions.append(exception)
    return exceptions
