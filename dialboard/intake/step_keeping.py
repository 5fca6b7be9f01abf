"""Keep what one step of a sweep brought, or how it failed and how long the next has to wait."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from postmortems.sources.base import LastingError, LimitedError, SourceError
from postmortems.transactions import write_transaction

from .models import Feed

EVERY = timedelta(minutes=15)
FIRST_RETRY = timedelta(seconds=30)
LONGEST_RETRY = timedelta(hours=1)


class OvertakenError(Exception):
    """The source was changed, removed or swept by someone else during this request."""


@contextmanager
def keeping_step(feed: Feed, pause: LimitedError | None = None) -> Iterator[None]:
    """Open the transaction in which what a request brought, and the place after it, are kept together or not at all."""
    with write_transaction():
        unchanged = Feed.objects.filter(pk=feed.pk, steps=feed.steps)
        if not unchanged.update(steps=F("steps") + 1, failures=0, problem="", cure="", retry_at=timezone.now()):
            raise OvertakenError
        if feed.limits_in_a_row:
            Feed.objects.filter(kind=feed.kind).update(limits_in_a_row=0)
        yield
        if pause:
            _wait_out(feed, pause)


def keep_failure(feed: Feed, error: SourceError) -> None:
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
