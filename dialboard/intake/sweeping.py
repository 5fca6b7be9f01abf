"""A sweep, one request at a time. Its place and its waits are stored, so it can be cut off anywhere."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from postmortems.parsing.tree import printable
from postmortems.postings import Sweep, receive
from postmortems.sources.base import MissingError, PassingError, SourceError
from postmortems.sources.screening import screen
from postmortems.transactions import write_transaction

from . import pulls
from .bots import listing as bot_listing
from .bots import sweeping as bot_sweeping
from .feed_status import READ
from .models import Feed
from .step_keeping import EVERY, OvertakenError, keep_failure, keeping_step

LEASE = timedelta(minutes=2)


def has_work(feed: Feed) -> bool:
    return bool(_jobs_with_work(feed))


def _jobs_with_work(feed: Feed) -> list[Callable[[Feed], None]]:
    """Return the next step of each job that is due: the source's own pages, its pull requests, its review bots."""
    jobs: list[Callable[[Feed], None]] = []
    if feed.due_at <= timezone.now():
        jobs.append(_read_page)
    elif pulls.due_pulls(feed).exists():
        jobs.append(_read_pull)
    if bot_sweeping.has_work(feed):
        jobs.append(bot_sweeping.step)
    return jobs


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
    """Take a step, and store and return what went wrong. Jobs take turns, so a long one can't use up every request."""
    try:
        with suppress(OvertakenError):
            if jobs := _jobs_with_work(feed):
                jobs[feed.steps % len(jobs)](feed)
    except SourceError as error:
        keep_failure(feed, error)
        return error
    except Exception:
        keep_failure(feed, PassingError("Dialboard itself failed on this source.", "The server's log has the cause."))
        raise
    return None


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

    with keeping_step(feed, page.pause):
        counts.update(receive(sweep, screened, page.last))
        bot_listing.notice_issue_comments(feed, page.texts)
        stored = Feed.objects.filter(pk=feed.pk)
        stored.update(cursor=page.cursor, counts=counts, started_at=started, reached=page.reached, note=note)
        if page.last:
            now = timezone.now()
            stored.update(started_at=None, swept_at=now, tried_at=started, due_at=now + EVERY)
            pulls.find_new_pulls(feed)


def _read_pull(feed: Feed) -> None:
    row = pulls.due_pulls(feed).first()
    if not row:
        return
    try:
        progress = pulls.look_further(row)
    except (MissingError, PassingError) as error:
        if not pulls.is_hopeless(row, error):
            pulls.note_failure(row, error)
            raise
        # It is then this pull request's fault, and no longer the source's.
        with keeping_step(feed):
            pulls.give_up(feed, row, error)
    else:
        with keeping_step(feed, progress.pause):
            pulls.keep(feed, row, progress.pull)


def all_tried_since(moment: datetime) -> bool:
    """Return whether every source has been swept, or has failed, since then. Those that haven't are made due."""
    behind = Feed.objects.filter(Q(tried_at=None) | Q(tried_at__lt=moment))
    if not behind.exists():
        return True
    now = timezone.now()
    return not behind.update(due_at=now, retry_at=now)
