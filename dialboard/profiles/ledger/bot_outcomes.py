"""Gather all that a cut of bots is judged on: every run before and since, whatever its zone."""

from dialboard.accounts.models import CostSettings
from dialboard.figures.acceptance import RevertedMeasure
from dialboard.profiles.board import Board
from dialboard.rules.bill_measures import BillItemMeasure
from dialboard.rules.measures import ALL_RUNS
from dialboard.rules.meters import ReviewKind
from dialboard.rules.savings.bot_outcome import MOST_REVIEWS_COUNTED, BotOutcome, subscriptions
from dialboard.rules.savings.entries import LedgerEntry
from dialboard.rules.savings.outcome import EscapeCounts
from dialboard.rules.weeks import Week
from dialboard.tallies.scope import Scope
from postmortems.models import StoredRun
from postmortems.parsing.vocabulary import BOTS

from .outcomes import count_escapes, flat_saved, windows_in_rows, windows_of


def bot_outcome_of(board: Board, entry: LedgerEntry) -> BotOutcome:
    """Return how a cut of bots stood at the board's moment."""
    assert entry.promise
    book = CostSettings.current().price_book
    windows = windows_of(board, entry)
    is_counting = board.ingest_settings.is_rebuilding
    found = [] if is_counting else windows_in_rows(board, entry.promise, windows)
    runs_since = sum(window.runs.since[ALL_RUNS].total for window in found)
    runs_before = sum(window.runs.before[ALL_RUNS].total for window in found)
    reverted_since = sum(window.runs.since[RevertedMeasure()].total for window in found)
    reverted_before = sum(window.runs.before[RevertedMeasure()].total for window in found)
    escaped_since, escaped_before = count_escapes(board, entry, found)
    last_end = windows[-1].end
    lanes = sorted({board.bot_now_called(lane) for lane in entry.bots})
    paid = subscriptions(lanes, book, windows[0].start.day, last_end.day if last_end else board.today)
    return BotOutcome(
        entry=entry,
        is_counting=is_counting,
        promise=entry.promise,
        escapes=EscapeCounts(escaped_since, runs_since, escaped_before, runs_before),
        reverts=EscapeCounts(reverted_since, runs_since, reverted_before, runs_before),
        still_reviewing=_still_reviewing(board, entry, lanes),
        subscriptions=paid,
        money_saved=flat_saved(board, paid.prices, windows, book) if paid.prices else None,
        currency=book.currency,
    )


def _still_reviewing(board: Board, entry: LedgerEntry, lanes: list[str]) -> dict[str, int]:
    """Return how many pull requests each bot has reviewed while it was meant to be off, for those that have."""
    since = Scope(first=Week.of(board.day_of(entry.started)))
    reviewed = {}
    for lane in lanes:
        has_the_bot = BillItemMeasure(ReviewKind.LOOP, BOTS, lane)
        if not since.count(has_the_bot):
            continue
        runs = since.runs(has_the_bot).filter(dated_at__lte=board.now)
        if entry.stints[-1].end:
            runs = runs.filter(dated_at__lte=entry.stints[-1].end)
        late = [stored for stored in runs[:MOST_REVIEWS_COUNTED] if _was_reviewed_while_off(stored, lane, entry)]
        if late:
            reviewed[lane] = len(late)
    return reviewed


def _was_reviewed_while_off(stored: StoredRun, lane: str, entry: LedgerEntry) -> bool:
    """A pull request that merged since may have been reviewed before. A refusal shows that the app is still there."""
    times = [review.started_at for review in stored.run.reviews_by_bot(lane)]
    return any(entry.holds_at(at or stored.dated_at) for at in times or [None])
