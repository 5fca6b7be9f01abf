"""Start, renew and end trials. Each is one transaction, so all of a trial's cuts are granted, or none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from dialboard.rules import edits
from dialboard.rules.cut_trials import CutTrial, new_stint
from dialboard.rules.cuts import Cut, bots_in
from dialboard.rules.dials import Settings, dial, lanes_off
from dialboard.rules.edits import Edit
from dialboard.rules.lane_sets import why_too_few
from dialboard.rules.names import spelled
from dialboard.rules.promises import Promise
from dialboard.rules.table import CellNote, DialRefusedError, RefusedError, Table
from dialboard.rules.trial_cells import as_single_reviews, cells_of, exceptions_for, is_planned, lowered_cells
from dialboard.tallies.scope import UNKNOWN, Scope
from postmortems.parsing.vocabulary import SINGLE
from postmortems.transactions import write_transaction

from .board import Board
from .cutting import CutPlanner
from .lane_guard import require_lanes_kept, why_not_together
from .models import StoredPlan
from .promising import promise_for_bots, promise_for_trial, touches_runs
from .stored_trials import next_trial_number, save_trial
from .versions import Signature, store_version


@dataclass(frozen=True)
class TrialTerms:
    days: int
    by: str
    reason: str


@write_transaction()
def start_trial(cuts: Sequence[Cut], replayed: Scope, terms: TrialTerms) -> CutTrial:
    """Start the cuts as a trial, or renew the one that had the same cuts. The promise is from the replayed weeks."""
    return start_trial_on(Board(), cuts, replayed, terms)


def start_trial_on(board: Board, cuts: Sequence[Cut], replayed: Scope, terms: TrialTerms) -> CutTrial:
    """Do the same at the board's moment. The caller holds the writers' lock."""
    started = []
    for its_cuts in _with_bots_apart(cuts):
        trial = _with_these_cuts(board, its_cuts)
        if not trial.stints:
            promise_for = promise_for_bots if trial.bots else promise_for_trial
            trial = trial.model_copy(update={"promise": promise_for(board, trial.cuts, replayed)})
        started.append(_run_for(board, trial, terms))
    return started[0]


def _with_bots_apart(cuts: Sequence[Cut]) -> list[list[Cut]]:
    """Return the cuts of each trial that these make. Bots can have no audits, so the ledger follows them apart."""
    of_table = [cut for cut in cuts if dial(cut.dial).in_table]
    of_bots = [cut for cut in cuts if cut not in of_table]
    if of_table and of_bots:
        return [of_table, of_bots]
    return [list(cuts)]


def why_not_startable(board: Board, cuts: Sequence[Cut]) -> str:
    """Say why a trial of these cuts would be refused. It is empty if it would start. Nothing is stored."""
    try:
        stint = new_stint(board.now, edits.EXCEPTION_DAYS, by="", reason="")
        for its_cuts in _with_bots_apart(cuts):
            _checked(board, _with_these_cuts(board, its_cuts).model_copy(update={"stints": [stint]}))
    except RefusedError as refusal:
        return refusal.in_words
    return ""


def _with_these_cuts(board: Board, cuts: Sequence[Cut]) -> CutTrial:
    """Return the trial that had these cuts before, or else a new one, which has no stint and no promise yet."""
    _require_each_lowers(board, cuts)
    for earlier in board.trials:
        if set(earlier.cuts) == set(cuts):
            return earlier.model_copy(update={"restored": []})
    return CutTrial(
        id=next_trial_number(),
        cuts=list(dict.fromkeys(cuts)),
        rows=list(board.table.rows),
        had_table=board.latest is not None,
        promise=Promise(rows=[]),
    )


@write_transaction()
def renew_trial(number: int, terms: TrialTerms) -> CutTrial:
    """Let a trial run for so many days from now, whether or not it has ended."""
    board = Board()
    trial = _trial(board, number)
    _require_each_lowers(board, trial.cuts)
    return _run_for(board, trial, terms)


@write_transaction()
def end_trial(number: int, by: str) -> CutTrial:
    board = Board()
    trial = _trial(board, number)
    if not trial.runs_at(board.now):
        raise RefusedError("That trial has already ended.")
    ended = trial.ended(board.now, by)
    save_trial(ended)
    if any(exception.trial == number for exception in board.outline.exceptions):
        store_version(board, edits.end_trial(board.table, number), Signature(board.version, by, "Ended early."))
    return ended


def _trial(board: Board, number: int) -> CutTrial:
    for trial in board.trials:
        if trial.id == number:
            return trial
    raise RefusedError("There is no such trial.")


def _require_each_lowers(board: Board, cuts: Sequence[Cut]) -> None:
    """Raise RefusedError if a cut names no row of the table, or would lower nothing."""
    if not cuts:
        raise RefusedError("A trial needs at least one cut.")
    if board.ingest_settings.is_rebuilding:
        raise RefusedError("The runs are being counted again. Nothing can go down until that ends.")
    for cut in cuts:
        if cut.profile:
            board.table.row(cut.profile)
        if bots_in([cut]) or lowered_cells(board.table, [cut], list(board.table.rows), board.used):
            continue
        if cut.profile or not touches_runs(board, Scope(zone=UNKNOWN), cut):
            refusal = "{dial} is already {setting} or lower in {rows}, so there is nothing to try."
            raise DialRefusedError(refusal, dial(cut.dial), cut.to, rows=cut.profile or "every row")


def _run_for(board: Board, trial: CutTrial, terms: TrialTerms) -> CutTrial:
    """Give the trial one more stint, and store it with its exceptions."""
    trial, edit = _checked(board, trial.renewed(new_stint(board.now, terms.days, terms.by, terms.reason)))
    if edit:
        store_version(board, edit, Signature(board.version, terms.by, terms.reason))
    save_trial(trial)
    return trial


def _checked(board: Board, trial: CutTrial) -> tuple[CutTrial, Edit | None]:
    """Return the trial with its cells and, if there is a table, the edit of that. Raises RefusedError."""
    if trial.bots:
        _require_bots_may_go(board, trial)
        return trial, None
    if not board.latest:
        trial = trial.with_cells(cells_of(trial, board.table, board.used))
        _require_lanes_left(board, trial)
        return trial, None
    trial, edit = _granted(board, trial, board.table)
    _require_no_alarm(board, trial, edit.table)
    require_lanes_kept(board, edit)
    return trial, edit


def _require_bots_may_go(board: Board, trial: CutTrial) -> None:
    why_not = board.bot_evidence.why_not_off({board.bot_now_called(lane) for lane in trial.bots})
    if why_not:
        raise RefusedError(f"These bots can't be turned off: {why_not}.")
    no_lane = CutPlanner(Scope(), board).singles.row_lanes.why_no_lane(trial.cuts)
    if no_lane:
        raise RefusedError(no_lane)


def _granted(board: Board, trial: CutTrial, table: Table) -> tuple[CutTrial, Edit]:
    """Return the trial with the cells that it lowers in this table, and the edit that grants their exceptions."""
    cells = cells_of(trial, table, board.used)
    if not trial.had_table:
        cells = as_single_reviews(cells, table, board.lanes_in_use)
    planned = [cell for cell in cells if is_planned(cell, table) and not trial.has_restored(cell)]
    exceptions = exceptions_for(trial, planned, board.version + 1, board.now)
    return trial.with_cells(cells), edits.grant_trial(table, trial.id, exceptions)


def _require_no_alarm(board: Board, trial: CutTrial, table: Table) -> None:
    granted = [exception for exception in table.exceptions if exception.trial == trial.id]
    for watch in board.audits:
        if watch.alarm and any(exception.is_at(watch.profile, watch.dial) for exception in granted):
            refusal = "Answer the audit alarm on {dial} in {profile} first."
            raise DialRefusedError(refusal, dial(watch.dial), profile=watch.profile)


def _require_lanes_left(board: Board, trial: CutTrial) -> None:
    """With no table, raise RefusedError if the running trials leave a loop no lane, or no cover."""
    cuts = list(trial.cuts)
    for other in board.trials:
        if other.id != trial.id and other.runs_at(board.now):
            cuts += other.cuts
    no_lane = CutPlanner(Scope(), board).singles.row_lanes.why_no_lane(cuts)
    if no_lane:
        raise RefusedError(no_lane)
    for profile in [*board.table.rows, ""]:
        settings = {cut.dial: cut.to for cut in cuts if cut.profile in ("", profile)}
        _require_lanes_left_in_row(board, profile, settings)


def _require_lanes_left_in_row(board: Board, profile: str, settings: Settings) -> None:
    """Do so for one row's settings. An empty profile is the runs with no zone."""
    for loop, lanes in board.lanes_in_use.items():
        off = lanes_off(settings, loop)
        if settings.get(f"{loop}_lanes") == SINGLE and lanes.primary not in off:
            continue
        why = why_too_few(settings, loop, lanes) or why_not_together(board, profile, loop, off)
        if why:
            raise RefusedError(f"The {spelled(loop)} lanes can't go down that far: {why}.")


def plans_carry(board: Board, trial: CutTrial) -> bool:
    """Say whether the team has lately asked for plans, and those can carry out every cut of the trial."""
    if not StoredPlan.objects.filter(at__gt=board.now - timedelta(edits.EXCEPTION_DAYS)).exists():
        return False
    planned = {exception.dial for exception in board.table.exceptions if exception.trial == trial.id}
    return all(cut.dial in planned for cut in trial.cuts)


def carried_into(board: Board, adoption: Edit) -> Edit:
    """Return the adoption with the exceptions of each trial that is under way, so that the trial simply goes on."""
    require_lanes_kept(board, adoption)
    table = adoption.table
    for trial in board.trials:
        if trial.runs_at(board.now) and not trial.bots:
            trial, edit = _granted(board, trial, table)
            save_trial(trial)
            table = edit.table
    carried = replace(adoption, table=table)
    try:
        require_lanes_kept(board, carried)
    except RefusedError as refusal:
        raise RefusedError(f"This table can't hold the trial that is under way, so end that first. {refusal}") from None
    return carried


def restore_cell(board: Board, profile: str, name: str) -> None:
    """Take a cell out of the trials that hold it down, for good. One that is left with no exception ends."""
    in_force = board.table.in_force(board.now)
    for trial in board.trials:
        its_own = [exception for exception in in_force if exception.trial == trial.id]
        if not any(exception.is_at(profile, name) for exception in its_own):
            continue
        trial = trial.model_copy(update={"restored": [*trial.restored, CellNote(profile=profile, dial=name)]})
        if len(its_own) == 1:
            trial = trial.ended(board.now, by="the answer to an audit alarm").model_copy(update={"restored": []})
        save_trial(trial)
