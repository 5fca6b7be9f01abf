"""Gather all that a cut is judged on. Nothing here reads the runs of a whole period."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache, partial

from dialboard.accounts.models import CostSettings
from dialboard.profiles.board import Board
from dialboard.profiles.models import Escape
from dialboard.profiles.promising import promise_afterwards
from dialboard.rules.meters import Meter
from dialboard.rules.prices import FlatPrice, PriceBook
from dialboard.rules.pricing import Charges, WeekPrices
from dialboard.rules.promises import FlatPromise, Promise, mark_of
from dialboard.rules.savings.comparison import Comparison, RowSums
from dialboard.rules.savings.entries import LedgerEntry
from dialboard.rules.savings.following import Unfollowed, audit_results, runs_in, unfollowed
from dialboard.rules.savings.outcome import CutOutcome, EscapeCounts
from dialboard.rules.watches import AuditWatch
from dialboard.rules.weeks import Week
from postmortems.models import Document, StoredRun

from .windows import Moment, RowWindow, Window, is_in_row, row_windows

# Plain SQL, since the report runs it every time and the ORM takes far longer to build it than the database to run it.
_ESCAPED_RUNS = f"""
    SELECT run.id, run.zone, run.change_type, run.dated_at, run.day
    FROM {Escape._meta.db_table} AS escaped
    JOIN {Document._meta.db_table} AS document ON document.id = escaped.document_id
    JOIN {StoredRun._meta.db_table} AS run ON run.id = document.run_id
    WHERE document.state = %s AND escaped.at <= %s AND run.day >= %s AND NOT run.excluded
"""


def outcome_of(board: Board, entry: LedgerEntry, every_entry: Sequence[LedgerEntry]) -> CutOutcome:
    """Return how a cut stood at the board's moment."""
    book = CostSettings.current().price_book
    promise = entry.promise or promise_afterwards(board, entry)
    windows = windows_of(board, entry)
    is_counting = board.ingest_settings.is_rebuilding
    found = [] if is_counting else windows_in_rows(board, promise, windows)
    rows = [window.runs for window in found]
    start = windows[0].start
    # Both sides take the prices of the day of the cut, so that a change of price is no saving.
    prices = WeekPrices(book, start.week, start.day)
    first_day = min((window.first_day for window in found), default=start.day)
    first = datetime.combine(first_day, time.min, board.ingest_settings.zone)
    return CutOutcome(
        entry=entry,
        is_counting=is_counting,
        promise=promise,
        comparison=_comparison(entry.dial_names, tuple(rows), prices),
        audits=audit_results(entry.dial_names, rows),
        escapes=_escape_counts(board, entry, found),
        unfollowed=_unfollowed(entry, rows),
        alarms=_alarms(board, entry),
        is_blurred=_is_blurred(board, entry, every_entry, first),
        prices_changed=promise.prices != mark_of(book),
        flat_saved=flat_saved(board, promise.flat, windows, book) if promise.currency == book.currency else 0.0,
        currency=book.currency,
    )


def _is_blurred(board: Board, entry: LedgerEntry, every_entry: Sequence[LedgerEntry], first: datetime) -> bool:
    """Say whether another cut began or ended among the runs compared. One that no run has followed blurs nothing."""
    others = [other for other in every_entry if entry.is_blurred_by(other, first, board.now)]
    if not others:
        return False
    end = min(entry.stints[-1].end or board.now, board.now)
    newest_first = StoredRun.objects.filter(excluded=False, day__lte=board.day_of(end), dated_at__lte=end)
    last_run_at = newest_first.values_list("dated_at", flat=True).first() or first
    return any(entry.is_blurred_by(other, first, last_run_at) for other in others)


def windows_of(board: Board, entry: LedgerEntry) -> tuple[Window, ...]:
    windows = []
    for stint in entry.stints:
        if stint.start > board.now:
            break
        end = None
        if stint.end and stint.end <= board.now:
            end = Moment(stint.end, board.day_of(stint.end))
        windows.append(Window(Moment(stint.start, board.day_of(stint.start)), end))
    return tuple(windows)


def windows_in_rows(board: Board, promise: Promise, windows: tuple[Window, ...]) -> list[RowWindow]:
    last = Week.of(board.today) if board.is_past else None
    latest = Board() if board.is_past else board
    return row_windows(tuple(promise.rows), windows, last, tuple(latest.outline.floors))


@lru_cache(maxsize=64)
def _comparison(dial_names: frozenset[str], rows: tuple[RowSums, ...], prices: WeekPrices) -> Comparison:
    """Return the comparison, which keeps what it has worked out. The rows are new whenever the tallies are."""
    return Comparison(dial_names, rows, partial(_money, prices))


def _money(prices: WeekPrices, spending: Mapping[Meter, int]) -> float | None:
    charges = Charges.of(prices.lines(spending))
    return None if charges.money_lower_bound else charges.money


def _unfollowed(entry: LedgerEntry, rows: Sequence[RowSums]) -> list[Unfollowed]:
    found = [unfollowed(cut, rows) for cut in entry.cuts]
    return [shortfall for shortfall in found if shortfall]


def _alarms(board: Board, entry: LedgerEntry) -> list[AuditWatch]:
    if not entry.holds_at(board.now):
        return []
    alarmed = [watch for watch in board.audits if watch.alarm]
    return [watch for watch in alarmed if watch.dial in entry.dial_names and entry.covers(watch.profile)]


def count_escapes(board: Board, entry: LedgerEntry, found: Sequence[RowWindow]) -> tuple[int, int]:
    """Return the escapes of the runs since the cut, and of those before it."""
    since = 0
    before = 0
    for run in _run_of_each_escape(board, found):
        for window in found:
            if not is_in_row(window.runs.promised, run.zone, run.change_type):
                continue
            if entry.holds_at(run.dated_at):
                since += 1
            elif window.first_day <= run.day and run.dated_at < entry.started:
                before += 1
    return since, before


def _escape_counts(board: Board, entry: LedgerEntry, found: Sequence[RowWindow]) -> EscapeCounts:
    since, before = count_escapes(board, entry, found)
    return EscapeCounts(
        since=since,
        runs_since=sum(runs_in(window.runs.since) for window in found),
        before=before,
        runs_before=sum(runs_in(window.runs.before) for window in found),
    )


def _run_of_each_escape(board: Board, found: Sequence[RowWindow]) -> Iterable[StoredRun]:
    """Return the run of each escape that was known by the board's moment, from the first day that is compared."""
    if not found:
        return ()
    first_day = min(window.first_day for window in found)
    return StoredRun.objects.raw(_ESCAPED_RUNS, [Document.State.READ.value, board.now, first_day])


def flat_saved(board: Board, prices: Iterable[FlatPromise], windows: Sequence[Window], book: PriceBook) -> float:
    """Return how much less the flat prices of the cut lanes have cost, over the days on which the cut held."""
    saved = 0.0
    for flat in prices:
        for start, end in windows:
            saved += _less_than_before(flat, book, start.day + timedelta(1), end.day if end else board.today)
    return saved


def _less_than_before(promised: FlatPromise, book: PriceBook, first: date, last: date) -> float:
    as_before = FlatPrice(promised.loop, promised.lane, promised.monthly)
    difference = sum(map(as_before.price_on, as_before.days_between(first, last)))
    for flat in book.flat_prices:
        if (flat.loop, flat.lane) == (promised.loop, promised.lane):
            difference -= sum(map(flat.price_on, flat.days_between(first, last)))
    return round(difference, 6)
