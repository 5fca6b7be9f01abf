"""Work out what replay promises for cuts that are about to be made."""

from collections.abc import Sequence
from dataclasses import replace

from dialboard.rules.cut_trials import LoweredCell
from dialboard.rules.cuts import Cut
from dialboard.rules.measures import ALL_RUNS
from dialboard.rules.promises import Promise, RowPromise
from dialboard.rules.replay import replay
from dialboard.rules.table import Table
from dialboard.tallies.scope import Scope

from .board import Board


def touches_runs(scope: Scope, cut: Cut) -> bool:
    """Say whether any of these runs paid for more than the cut leaves."""
    replayed = replay(scope.totals(), cut.dial, cut.to)
    return bool(replayed.judged or replayed.unjudged)


def promise_for_row(board: Board, table: Table, profile: str, cells: Sequence[LoweredCell]) -> Promise:
    cuts = [Cut(cell.dial, cell.to, profile) for cell in cells]
    return _promise([_row_promise(board.scope(profile), profile, cuts)])


def promise_for_trial(board: Board, cuts: Sequence[Cut], replayed: Scope) -> Promise:
    rows = []
    for profile in board.table.rows:
        its_cuts = [cut for cut in cuts if cut.profile in ("", profile)]
        if its_cuts:
            scope = replace(board.scope(profile), first=replayed.first, last=replayed.last)
            rows.append(_row_promise(scope, profile, its_cuts))
    return _promise(rows)


def _row_promise(scope: Scope, profile: str, cuts: Sequence[Cut]) -> RowPromise:
    totals = scope.totals()
    saved = [replay(totals, cut.dial, cut.to).tokens for cut in cuts]
    tokens = max((amount.value for amount in saved if amount), default=None)
    return RowPromise(profile=profile, other_than=scope.other_than, runs=totals[ALL_RUNS].total, tokens=tokens)


def _promise(rows: list[RowPromise]) -> Promise:
    return Promise(rows=rows, tokens=sum(row.tokens or 0 for row in rows) or None, lower_bound=True)
