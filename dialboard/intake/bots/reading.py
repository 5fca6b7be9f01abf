"""The step that reads a pull request's comments."""

from django.utils import timezone

from dialboard.intake.models import BotPull, BotSweep
from dialboard.intake.pulls import TRIES
from postmortems.bots.comments import CommentKind
from postmortems.sources import github_bots
from postmortems.sources.base import LastingError, PassingError, SourceError
from postmortems.sources.github_bots import Gathering

from .cursor import BotCursor, ChangeList
from .queue import gathering_of
from .step_keeping import keeping_request
from .storing import reviews_text, store_documents

State = BotPull.State


def read_further(sweep: BotSweep, cursor: BotCursor, row: BotPull) -> None:
    """Make the next request about a pull request. Once all its comments are there, its document is stored."""
    try:
        progress = github_bots.gather_further(sweep.feed.name, row.number, row.opened_at, gathering_of(row))
    except (LastingError, PassingError) as error:
        with keeping_request(sweep, cursor):
            _note_failure(row, error)
            # If the list fails too, the fault is the source's, which then waits before any other is blamed.
            cursor.pending = [ChangeList.PULLS]
        return

    gathering = progress.gathering
    if gathering.pending:
        with keeping_request(sweep, cursor, progress.pause):
            _keep_unfinished(row, gathering)
        return
    text = reviews_text(sweep.feed.name, row, gathering)
    with keeping_request(sweep, cursor, progress.pause):
        store_documents(sweep, [text])
        sweep.pulls_read += 1
        row.has_bot_reviews = bool(text.document)
        row.fingerprints = gathering.fingerprints
        row.capped = gathering.capped
        row.requests = gathering.requests
        _mark_read(row)


def _keep_unfinished(row: BotPull, gathering: Gathering) -> None:
    """Keep a reading for its next request. A recheck ends here if the reviews are as they were."""
    if row.state == State.RECHECK and CommentKind.REVIEW not in gathering.pending:
        if github_bots.has_same_reviews(row.fingerprints, gathering.fingerprints):
            _mark_read(row)
            return
        row.state = State.DUE
    row.gathering = gathering.model_dump_json()
    row.save()


def _mark_read(row: BotPull) -> None:
    row.state = State.READ
    row.gathering = ""
    row.failures = 0
    row.problem = ""
    row.checked_at = timezone.now()
    row.save()


def _note_failure(row: BotPull, error: SourceError) -> None:
    """Put the pull request behind the others or, if that is of no use, off for a day. Its last document stays."""
    row.failures += 1
    row.problem = error.cause
    row.checked_at = timezone.now()
    row.state = State.DUE
    if isinstance(error, LastingError) or row.failures >= TRIES:
        row.state = State.FAILED
        row.gathering = ""
    row.save()
