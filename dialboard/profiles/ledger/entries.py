"""List the dial-downs, the trials and the cancelled bots."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache

from dialboard.profiles.board import Board
from dialboard.profiles.models import Cancellation, Version
from dialboard.rules.cut_trials import Stint
from dialboard.rules.cuts import Cut, bot_cut
from dialboard.rules.dial_downs import LOWERING, MOVING_CELLS, DatedTable, cells_dialled_down, stints_of
from dialboard.rules.edits import Edit, EditKind
from dialboard.rules.promises import Promise, RowPromise
from dialboard.rules.savings.entries import LedgerEntry
from dialboard.rules.stored import respelled
from dialboard.rules.table import Table


def ledger_entries(board: Board) -> list[LedgerEntry]:
    """Return the cuts that had been made by the board's moment, the latest first."""
    entries = [LedgerEntry.of_trial(trial) for trial in board.trials]
    entries += map(_of_cancellation, board.cancellations)
    if board.latest:
        entries += _dial_downs(board.latest.number, board.latest.at, board.latest.data)
    return sorted(entries, key=lambda entry: entry.stints[-1].start)[::-1]


def _of_cancellation(made: Cancellation) -> LedgerEntry:
    return LedgerEntry(
        cuts=[bot_cut(made.lane)],
        cells=[],
        stints=[Stint(start=made.at, end=made.ended_at)],
        rows=[],
        promise=Promise.model_validate_json(made.promise),
        by=made.by,
        reason=made.reason,
        cancellation=made.pk,
    )


@lru_cache(maxsize=4)
def _dial_downs(latest: int, at: datetime, data: str) -> list[LedgerEntry]:
    """Return the dial-downs up to a version. Versions never change, and its time and table tell it from any other."""
    versions = list(Version.objects.filter(number__lte=latest, kind__in=MOVING_CELLS).defer("evidence"))
    lowering = [version for version in versions if version.kind in LOWERING]
    earlier = Version.objects.defer("evidence").in_bulk([version.number - 1 for version in lowering])
    history = [DatedTable(version.at, version.kind, version.table) for version in versions]
    entries: list[LedgerEntry] = []
    for place, version in enumerate(versions):
        if version.kind in LOWERING:
            before = earlier.get(version.number - 1)
            entries += _made_by(version, before.table if before else None, history[place + 1 :])
    return entries


def _made_by(version: Version, before: Table | None, later: Sequence[DatedTable]) -> Iterator[LedgerEntry]:
    edit = Edit(version.table, EditKind(version.kind), respelled(version.profile), version.dial)
    for profile, cells in cells_dialled_down(before, edit).items():
        promise = None
        rows = [RowPromise.of_row(version.table, profile)]
        if profile in version.promises:
            promise = Promise.model_validate(version.promises[profile])
            rows = promise.rows
        yield LedgerEntry(
            cuts=[Cut(cell.dial, cell.to, profile) for cell in cells],
            cells=cells,
            stints=stints_of(cells, version.at, later),
            rows=rows,
            promise=promise,
            by=version.by,
            reason=version.reason,
            version=version.number,
        )
