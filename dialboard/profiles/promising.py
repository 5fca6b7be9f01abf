"""Work out what replay promises for some cuts, row by row, so that it can be set against a run's saving later."""

from collections.abc import Sequence
from dataclasses import replace

from dialboard.accounts.models import CostSettings
from dialboard.rules.cut_trials import LoweredCell
from dialboard.rules.cuts import Cut, CutReplay, bots_in
from dialboard.rules.dials import OFF, lane_dial_name
from dialboard.rules.promises import ALL_ROWS, FlatPromise, Promise, RowPromise, mark_of
from dialboard.rules.savings.entries import LedgerEntry
from dialboard.rules.savings.following import runs_in
from dialboard.rules.table import Table, type_of, zone_of
from dialboard.rules.trial_cells import lowered_cells
from dialboard.rules.weeks import Week
from dialboard.tallies.periods import NamedPeriod
from dialboard.tallies.scope import UNKNOWN, Scope, latest_week
from postmortems.parsing.vocabulary import BOTS, SINGLE

from .board import Board
from .cutting import CutPlanner


def scope_of_row(row: RowPromise) -> Scope:
    if not row.profile:
        return Scope(zone=UNKNOWN)
    return Scope(zone=str(zone_of(row.profile)), change_type=type_of(row.profile), other_than=row.other_than)


def touches_runs(board: Board, scope: Scope, cut: Cut) -> bool:
    """Say whether any of these runs paid for more than the cut leaves."""
    return CutPlanner(scope, board).singles.replay(cut).runs > 0


def promise_for_dial_down(board: Board, table: Table, profile: str, cells: Sequence[LoweredCell]) -> Promise:
    """Return the promise of one row's dial-down, from the latest quarter."""
    last = min(latest_week() or Week.of(board.today), Week.of(board.today))
    cuts = [Cut(cell.dial, cell.to) for cell in cells]
    return _promise([_replay_row(board, RowPromise.of_row(table, profile), cuts, _quarter_until(last))])


def promise_afterwards(board: Board, entry: LedgerEntry) -> Promise:
    """Return what a dial-down that kept no promise would have been promised, from the quarter before its week."""
    before = _quarter_until(Week.of(board.day_of(entry.started)) + -1)
    return _promise([_replay_row(board, row, entry.cuts, before) for row in entry.rows])


def promise_for_trial(board: Board, cuts: Sequence[Cut], replayed: Scope) -> Promise:
    """Return the promise of a trial, from the replayed weeks. It has the rows in which the cuts may save."""
    lowered = {cell.profile for cell in lowered_cells(board.table, cuts, list(board.table.rows), board.used)}
    rows = [RowPromise.of_row(board.table, profile) for profile in board.table.rows]
    rows.append(RowPromise(profile=""))
    may_save = []
    others = []
    for row in rows:
        its_cuts = [cut for cut in cuts if cut.profile in ("", row.profile)]
        if not its_cuts:
            continue
        promised, replay = _replay_row(board, row, its_cuts, replayed)
        is_untried = not promised.runs and row.profile in {*lowered, ""}
        if replay.runs or is_untried:
            may_save.append((promised, replay))
        else:
            others.append((promised, replay))
    has_runs = any(promised.runs for promised, _ in may_save)
    promise = _promise(may_save if has_runs else may_save + others)
    return promise.model_copy(update={"flat": _flat_promises(board, cuts, replayed)})


def promise_for_bots(board: Board, cuts: Sequence[Cut], replayed: Scope) -> Promise:
    """Return the promise of turning off some bots, from every pull request of the replayed weeks."""
    replay = CutPlanner(replayed, board).replay(cuts)
    row = RowPromise(profile=ALL_ROWS, runs=replay.runs, tokens=replay.tokens_saved, money=replay.money_saved)
    book = CostSettings.current().price_book
    flat = []
    for lane in sorted(bots_in(cuts)):
        monthly = book.monthly(BOTS, lane, board.today)
        if monthly is not None:
            flat.append(FlatPromise(loop=BOTS, lane=lane, monthly=monthly))
    return _promise([(row, replay)]).model_copy(update={"flat": flat})


def _quarter_until(last: Week) -> Scope:
    return Scope(NamedPeriod.QUARTER.first_week(last), last)


def _replay_row(board: Board, row: RowPromise, cuts: Sequence[Cut], period: Scope) -> tuple[RowPromise, CutReplay]:
    """Return the row with what the cuts would have saved in it. One cut needs only the tallies."""
    scope = replace(scope_of_row(row), first=period.first, last=period.last)
    planner = CutPlanner(scope, board)
    in_scope = [Cut(cut.dial, cut.to) for cut in cuts]
    replay = planner.singles.replay(in_scope[0]) if len(in_scope) == 1 else planner.replay(in_scope)
    saved = {"runs": runs_in(scope.totals()), "tokens": replay.tokens_saved, "money": replay.money_saved}
    return row.model_copy(update=saved), replay


def _promise(replayed: Sequence[tuple[RowPromise, CutReplay]]) -> Promise:
    book = CostSettings.current().price_book
    replays = [replay for _, replay in replayed]
    return Promise(
        rows=[row for row, _ in replayed],
        currency=book.currency,
        prices=mark_of(book),
        missed_low=sum(replay.missed.low for replay in replays),
        missed_high=sum(replay.missed.high for replay in replays),
        lower_bound=any(replay.lower_bound for replay in replays),
        at_most=any(replay.at_most for replay in replays),
    )


def _flat_promises(board: Board, cuts: Sequence[Cut], replayed: Scope) -> list[FlatPromise]:
    """Return today's flat prices of the lanes that the cuts take from every run."""
    promised = []
    for flat in CostSettings.current().price_book.flat_prices:
        if not flat.days_between(board.today, board.today) or not _goes_everywhere(board, cuts, flat.loop, flat.lane):
            continue
        if (flat.loop, flat.lane) not in CutPlanner(replayed, board).singles.pricer.flat_lanes_kept:
            promised.append(FlatPromise(loop=flat.loop, lane=flat.lane, monthly=flat.monthly * flat.seats))
    return promised


def _goes_everywhere(board: Board, cuts: Sequence[Cut], loop: str, lane: str) -> bool:
    if Cut(lane_dial_name(loop, lane), OFF) in cuts:
        return True
    is_second_lane = loop in board.lanes and lane != board.lanes[loop].primary
    return is_second_lane and Cut(f"{loop}_lanes", SINGLE) in cuts
