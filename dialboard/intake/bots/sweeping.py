"""The order of the steps in a sweep of review bots."""

from django.db.models import Q
from django.utils import timezone

from dialboard.intake.models import BotPull, BotSweep, Feed
from dialboard.intake.step_keeping import EVERY, keeping_step

from . import listing, queue, reading
from .cursor import BotCursor, ChangeList
from .switching import bot_sweep_of


def has_work(feed: Feed) -> bool:
    sweeps = BotSweep.objects.filter(feed=feed, is_on=True)
    if sweeps.filter(Q(due_at__lte=timezone.now()) | Q(started_at__isnull=False)).exists():
        return True
    return BotPull.objects.filter(sweep__in=sweeps, state=BotPull.State.DUE).exists()


def step(feed: Feed) -> None:
    """Take the next step, which makes one request at most. What is new comes before the rest of the history."""
    sweep = bot_sweep_of(feed)
    if not sweep:
        return
    sweep.feed = feed
    cursor = BotCursor.model_validate(sweep.cursor)
    if cursor.pending:
        listing.list_changes(sweep, cursor)
    elif sweep.due_at <= timezone.now() or not sweep.started_at:
        _begin_look(sweep, cursor)
    elif row := queue.due_pulls(sweep).first():
        reading.read_further(sweep, cursor, row)
    elif cursor.older:
        listing.list_older_pulls(sweep, cursor)
    elif row := queue.pulls_to_recheck(sweep).first():
        reading.read_further(sweep, cursor, row)
    else:
        _end(sweep, cursor)


def _begin_look(sweep: BotSweep, cursor: BotCursor) -> None:
    """Start to look for changes. That begins a sweep, unless a long one is still under way."""
    now = timezone.now()
    with keeping_step(sweep.feed):
        if not sweep.started_at:
            sweep.started_at = now
            sweep.requests = 0
            sweep.pulls_read = 0
            queue.queue_rechecks(sweep)
            queue.queue_old_failures(sweep)
        cursor.pending = list(ChangeList)
        cursor.has_looked_again = False
        sweep.cursor = cursor.model_dump(mode="json")
        sweep.due_at = now + EVERY
        sweep.save()


def _end(sweep: BotSweep, cursor: BotCursor) -> None:
    """End the sweep. One that read anything first looks once more, for pull requests that changed meanwhile."""
    with keeping_step(sweep.feed):
        if sweep.pulls_read and not cursor.has_looked_again:
            cursor.pending = list(ChangeList)
            cursor.has_looked_again = True
            sweep.cursor = cursor.model_dump(mode="json")
        else:
            sweep.started_at = None
            sweep.swept_at = timezone.now()
        sweep.save(update_fields=["cursor", "started_at", "swept_at"])
