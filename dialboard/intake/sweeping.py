"""A sweep, one request at a time. Its place and its waits are stored, so it can be cut off anywhere."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db.models import F, Q
from django.utils import timezone

from postmortems.models import PullRequest
from postmortems.parsing.tree import printable
from postmortems.postings import Sweep, receive, screen
from postmortems.sources import github_pulls
from postmortems.sources.base import LastingError, LimitedError, MissingError, PassingError, SourceError
from postmortems.sources.github_pulls import Pull
from postmortems.transactions import write_transaction

from . import pulls
from .feeds import READ
from .kinds import KINDS
from .models import Feed

EVERY = timedelta(minutes=15)
FIRST_RETRY = timedelta(seconds=30)
LONGEST_RETRY = timedelta(hours=1)
LEASE = timedelta(minutes=2)


class _OvertakenError(Exception):
    """The feed was changed, removed or swept by someone else during this request."""


def has_work(feed: Feed) -> bool:
    return feed.due_at <= timezone.now() or pulls.due_pulls(feed).exists()


def claim() -> Feed | None:
    """One feed at a time over all workers, in turns. GitHub asks for that, and a hang ties up only one worker."""
    now = timezone.now()
    ready = Feed.objects.filter(retry_at__lte=now, limited_until__lte=now).order_by("busy_until")
    if not (feed := next(filter(has_work, ready), None)):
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
    """The next page of the sweep that is due, or else of a pull request. Stores and returns what went wrong."""
    try:
        if feed.due_at <= timezone.now():
            _read_page(feed)
        elif row := pulls.due_pulls(feed).first():
            _read_pull(feed, row)
    except _OvertakenError:
        pass
    except SourceError as error:
        _fail(feed, error)
        return error
    except Exception:
        _fail(feed, PassingError("Dialboard itself failed on this source.", "The server's log has the cause."))
        raise
    return None


@contextmanager
def _keeping(feed: Feed) -> Iterator[None]:
    """What a request brought, and the place after it, are kept together or not at all."""
    with write_transaction():
        unchanged = Feed.objects.filter(pk=feed.pk, steps=feed.steps)
        if not unchanged.update(steps=F("steps") + 1, failures=0, problem="", cure="", retry_at=timezone.now()):
            raise _OvertakenError
        yield


def _read_page(feed: Feed) -> None:
    kind, started = KINDS[feed.kind], feed.started_at or timezone.now()
    page = kind.read_page(feed.name, feed.cursor)
    screened = screen(page.texts)
    with _keeping(feed):
        counts = Counter[str](feed.counts if feed.started_at else {})
        counts.update(receive(Sweep(str(feed), kind.source, feed.repo, feed.logins, not feed.swept_at), screened))
        counts[READ] += len(page.texts)
        now, this = timezone.now(), Feed.objects.filter(pk=feed.pk)
        note = printable(page.note) or (feed.note if feed.started_at else "")
        this.update(cursor=page.cursor, counts=counts, started_at=started, reached=page.reached, note=note)
        if page.last:
            this.update(started_at=None, swept_at=now, tried_at=started, due_at=now + EVERY)
            pulls.find_new_pulls(feed)


def _read_pull(feed: Feed, row: PullRequest) -> None:
    so_far = row.gathering or row.seen
    try:
        pull = github_pulls.advance(feed.name, row.number, Pull.model_validate_json(so_far) if so_far else None)
    except (MissingError, PassingError) as error:
        if not pulls.is_hopeless(row, error):
            pulls.put_off(row, error)
            raise
        # It is then this pull request's fault, and no longer the source's.
        with _keeping(feed):
            pulls.put_off(row, error)
    else:
        with _keeping(feed):
            pulls.keep(feed, row, pull)


def _fail(feed: Feed, error: SourceError) -> None:
    now, this = timezone.now(), Feed.objects.filter(pk=feed.pk)
    backoff = min(FIRST_RETRY * 2 ** min(feed.failures, 10), LONGEST_RETRY)
    retry_at = now + (EVERY if isinstance(error, LastingError) else backoff)
    if isinstance(error, LimitedError):
        # The limit is the credential's, so it holds for every feed of the kind.
        Feed.objects.filter(kind=feed.kind).update(limited_until=error.until)
        retry_at = now
    this.update(failures=F("failures") + 1, problem=error.cause, cure=error.cure, retry_at=retry_at, tried_at=now)


def all_tried_since(moment: datetime) -> bool:
    """Whether every source has been swept, or has failed, since then. Those that haven't are made due."""
    now = timezone.now()
    behind = Feed.objects.filter(Q(tried_at=None) | Q(tried_at__lt=moment))
    return not (behind.exists() and behind.update(due_at=now, retry_at=now))
