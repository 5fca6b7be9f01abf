"""The steps that read a repository's lists, to learn which pull requests there are and which have changed."""

from collections.abc import Sequence
from datetime import datetime

from django.utils import timezone

from dialboard.intake.models import BotSweep, Feed
from dialboard.intake.pulls import TRIES
from postmortems.bots.comments import CommentKind
from postmortems.models import IngestSettings
from postmortems.reverts import note_reverts
from postmortems.sources import github, github_changes
from postmortems.sources.base import OVERLAP, LastingError, PassingError, SourceText
from postmortems.sources.github_changes import ListedPull, ListPage

from . import queue
from .cursor import BotCursor, ChangeList
from .queue import SeenComment
from .step_keeping import keeping_request


def list_changes(sweep: BotSweep, cursor: BotCursor) -> None:
    """Read the next page of the first list whose head is to be looked at."""
    if ChangeList.PULLS not in cursor.since:
        _list_first_pulls(sweep, cursor)
    elif cursor.pending[0] is ChangeList.PULLS:
        _list_changed_pulls(sweep, cursor)
    else:
        _list_changed_comments(sweep, cursor)


def list_older_pulls(sweep: BotSweep, cursor: BotCursor) -> None:
    page = github_changes.list_pulls(sweep.feed.name, cursor.older)
    with keeping_request(sweep, cursor, page.pause):
        cursor.older = _take_pulls(sweep, page)


def _list_first_pulls(sweep: BotSweep, cursor: BotCursor) -> None:
    """Start on the history. Later changes are counted from GitHub's own latest time, since our clock may be ahead."""
    page = github_changes.list_pulls(sweep.feed.name, None)
    with keeping_request(sweep, cursor, page.pause):
        cursor.older = _take_pulls(sweep, page)
        cursor.pending = []
        if not page.entries:
            return
        start = _start_of_next_look(max(pull.updated_at for pull in page.entries))
        cursor.since[ChangeList.PULLS] = start
        if ChangeList.INLINE_COMMENTS in cursor.since:
            cursor.pending = [ChangeList.INLINE_COMMENTS]
        else:
            cursor.since[ChangeList.INLINE_COMMENTS] = start


def _list_changed_pulls(sweep: BotSweep, cursor: BotCursor) -> None:
    page = github_changes.list_pulls(sweep.feed.name, cursor.next)
    times = [pull.updated_at for pull in page.entries]
    with keeping_request(sweep, cursor, page.pause):
        following = _take_pulls(sweep, page)
        if times and times[-1] < cursor.since[ChangeList.PULLS]:
            following = None
        _move_on(cursor, following, times)


def _take_pulls(sweep: BotSweep, page: ListPage[ListedPull]) -> str | None:
    """Queue a page's pull requests. Return the next page, unless this one reaches back before the lead's first day."""
    wanted = page.entries
    if sweep.since:
        zone = IngestSettings.current().zone
        wanted = [pull for pull in page.entries if pull.updated_at.astimezone(zone).date() >= sweep.since]
    queue.queue_changed_pulls(sweep, wanted)
    note_reverts(sweep.feed.name, {pull.number: pull for pull in wanted})
    return page.next if len(wanted) == len(page.entries) else None


def _list_changed_comments(sweep: BotSweep, cursor: BotCursor) -> None:
    """Look for edits, which need not move a pull request's own time. If GitHub keeps failing, the next sweep does."""
    since = cursor.since[ChangeList.INLINE_COMMENTS]
    try:
        page = github_changes.list_inline_comments(sweep.feed.name, since, cursor.next)
    except (LastingError, PassingError) as error:
        if isinstance(error, PassingError) and sweep.feed.failures + 1 < TRIES:
            raise
        with keeping_request(sweep, cursor):
            sweep.problem = error.cause
            _leave_list(cursor)
        return
    seen = [SeenComment(comment.pr, CommentKind.INLINE, comment.id, comment.body) for comment in page.entries]
    with keeping_request(sweep, cursor, page.pause):
        sweep.problem = ""
        queue.queue_edited_pulls(sweep, seen)
        _move_on(cursor, page.next, [comment.updated_at for comment in page.entries])


def notice_issue_comments(feed: Feed, texts: Sequence[SourceText]) -> None:
    """Look for edits in a page that the sweep of postmortems has read anyway. That holds while bots are off, too."""
    sweep = BotSweep.objects.filter(feed=feed).first()
    if not sweep:
        return
    seen = []
    for text in texts:
        comment_id = github.comment_id_of(text)
        if comment_id is not None and text.thread and isinstance(text.body, bytes):
            seen.append(SeenComment(int(text.thread), CommentKind.ISSUE, comment_id, text.body.decode()))
    queue.queue_edited_pulls(sweep, seen)


def _move_on(cursor: BotCursor, following: str | None, times: list[datetime]) -> None:
    cursor.newest = cursor.newest or max(times, default=None)
    cursor.next = following
    if following:
        return
    if cursor.newest:
        cursor.since[cursor.pending[0]] = _start_of_next_look(cursor.newest)
    _leave_list(cursor)


def _leave_list(cursor: BotCursor) -> None:
    cursor.pending.pop(0)
    cursor.next = None
    cursor.newest = None


def _start_of_next_look(newest: datetime) -> datetime:
    return min(newest, timezone.now()) - OVERLAP
