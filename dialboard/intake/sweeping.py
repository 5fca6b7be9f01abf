"""A sweep, one request at a time. Its place and its waits are stored, so it can be cut off anywhere."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.db.models import F, Q
from django.utils import timezone

from postmortems.models import PullRequest
from postmortems.parsing.tree import printable
from postmortems.postings import Sweep, receive
from postmortems.sources.base import LastingError, LimitedError, MissingError, PassingError, SourceError
from postmortems.sources.screening import screen
from postmortems.transactions import write_transaction

from . import pulls
from .feed_status import READ
from .models import Feed

EVERY = timedelta(minutes=15)
FIRST_RETRY = timedelta(seconds=30)
LONGEST_RETRY = timedelta(hours=1)
LEASE = timedelta(minutes=2)


class _OvertakenError(Exception):
    """The source was changed, removed or swept by someone else during this request."""


def has_work(feed: Feed) -> bool:
    return feed.due_at <= timezone.now() or pulls.due_pulls(feed).exists()


def claim() -> Feed | None:
    """Take the source that has waited longest for a step, if no other is being swept.

    GitHub asks for one request at a time, and that way a hang ties up only one worker.
    """
    now = timezone.now()
    ready = Feed.objects.filter(retry_at__lte=now, limited_until__lte=now).defer("cursor").order_by("busy_until")
    feed = next(filter(has_work, ready), None)
    if not feed:
        return None
    with write_transaction():
        if Feed.objects.filter(busy_until__gt=timezone.now()).exists():
            return None
        hold(feed)
        return Feed.objects.filter(pk=feed.pk).first()


def hold(feed: Feed) -> None:
    Feed.objects.filter(pk=feed.pk).update(busy_until=timezone.now() + LEASE)


def release(feed: Feed) -> None:
    Feed.objects.filter(pk=feed.pk).update(busy_until=timezone.now())


def step(feed: Feed) -> SourceError | None:
    """Read the next page of the sweep that is due, or else of a pull request. Store and return what went wrong."""
    try:
        with suppress(_OvertakenError):
            if feed.due_at <= timezone.now():
                _read_page(feed)
            elif row := pulls.due_pulls(feed).first():
                _read_pull(feed, row)
    except SourceError as error:
        _fail(feed, error)
        return error
    except Exception:
        _fail(feed, PassingError("Dialboard itself failed on this source.", "The server's log has the cause."))
        raise
    return None


@contextmanager
def _keeping_step(feed: Feed, pause: LimitedError | None = None) -> Iterator[None]:
    """Open the transaction in which what a request brought, and the place after it, are kept together or not at all."""
    with write_transaction():
        unchanged = Feed.objects.filter(pk=feed.pk, steps=feed.steps)
        if not unchanged.update(steps=F("steps") + 1, failures=0, problem="", cure="", retry_at=timezone.now()):
            raise _OvertakenError
        if feed.limits_in_a_row:
            Feed.objects.filter(kind=feed.kind).update(limits_in_a_row=0)
        yield
        if pause:
            _wait_out(feed, pause)


def _read_page(feed: Feed) -> None:
    started = feed.started_at or timezone.now()
    page = feed.definition.read_page(feed.name, feed.cursor)
    sweep = Sweep(
        feed=str(feed),
        source=feed.kind,
        repo=feed.repo,
        logins=feed.logins,
        backfill=not feed.swept_at,
        drops_markers=feed.definition.drops_markers,
    )
    screened = screen(page.texts, sweep.drops_markers)
    counts = Counter({READ: len(page.texts)})
    note = printable(page.note)
    if feed.started_at:
        counts.update(feed.counts)
        note = note or feed.note

    with _keeping_step(feed, page.pause):
        counts.update(receive(sweep, screened, page.last))
        stored = Feed.objects.filter(pk=feed.pk)
        stored.update(cursor=page.cursor, counts=counts, started_at=started, reached=page.reached, note=note)
        if page.last:
            now = timezone.now()
            stored.update(started_at=None, swept_at=now, tried_at=started, due_at=now + EVERY)
            pulls.find_new_pulls(feed)


def _read_pull(feed: Feed, row: PullRequest) -> None:
    try:
        progress = pulls.look_further(row)
    except (MissingError, PassingError) as error:
        if not pulls.is_hopeless(row, error):
            pulls.note_failure(row, error)
            raise
        # It is then this pull request's fault, and no longer the source's.
        with _keeping_step(feed):
            pulls.give_up(feed, row, error)
    else:
        with _keeping_step(feed, progress.pause):
            pulls.keep(feed, row, progress.pull)


def _fail(feed: Feed, error: SourceError) -> None:
    now = timezone.now()
    if isinstance(error, LimitedError):
        _wait_out(feed, error)
        retry_at = now
    elif isinstance(error, LastingError):
        retry_at = now + EVERY
    else:
        retry_at = now + _doubled(FIRST_RETRY, feed.failures)
    stored = Feed.objects.filter(pk=feed.pk)
    stored.update(failures=F("failures") + 1, problem=error.cause, cure=error.cure, retry_at=retry_at, tried_at=now)


def _wait_out(feed: Feed, limit: LimitedError) -> None:
    """Pause every source of this kind, since the limit is on the credential that they share."""
    of_kind = Feed.objects.filter(kind=feed.kind)
    until = limit.until
    if limit.backs_off:
        now = timezone.now()
        until = max(until, now + _doubled(until - now, feed.limits_in_a_row))
        of_kind.update(limits_in_a_row=feed.limits_in_a_row + 1)
    of_kind.update(limited_until=until)
    of_kind.filter(pk=feed.pk).update(problem=limit.cause, cure=limit.cure)


def _doubled(wait: timedelta, times: int) -> timedelta:
    factor: int = 2 ** min(times, 12)
    return min(wait * factor, LONGEST_RETRY)


def all_tried_since(moment: datetime) -> bool:
    """Return whether every source has been swept, or has failed, since then. Those that haven't are made due."""
    behind = Feed.objects.filter(Q(tried_at=None) | Q(tried_at__lt=moment))
    if not behind.exists():
        return True
    now = timezone.now()
    return not behind.update(due_at=now, retry_at=now)
