"""Turn the reading of a source's review bots on and off."""

from datetime import date

from django.db.models import F
from django.utils import timezone

from dialboard.intake.models import BotPull, BotSweep, Feed
from postmortems.transactions import write_transaction

from .cursor import BotCursor, ChangeList


def bot_sweep_of(feed: Feed) -> BotSweep | None:
    """Return the source's sweep of review bots, if that is turned on."""
    return BotSweep.objects.filter(feed=feed, is_on=True).first()


@write_transaction()
def turn_on(feed: Feed, since: date | None) -> None:
    """Read the bots on pull requests that changed on that day or later, or on all. What was read is not read again."""
    sweep, _ = BotSweep.objects.get_or_create(feed=feed, defaults={"since": since})
    if sweep.since != since:
        sweep.since = since
        sweep.pulls.filter(requests=None).delete()
        _list_history_again(sweep)
    sweep.is_on = True
    sweep.due_at = timezone.now()
    sweep.save()
    _overtake_step(feed)


@write_transaction()
def turn_off(feed: Feed) -> None:
    """Stop reading the bots. Their documents and the place stay, and a half-read pull request's comments go."""
    BotSweep.objects.filter(feed=feed).update(is_on=False)
    BotPull.objects.filter(sweep__feed=feed).exclude(gathering="").update(gathering="")
    _overtake_step(feed)


@write_transaction()
def sweep_soon(feed: Feed, from_the_start: bool) -> None:
    """Make the bots' sweep due, with every pull request that had failed."""
    sweep = BotSweep.objects.filter(feed=feed).first()
    if not sweep:
        return
    sweep.pulls.filter(state=BotPull.State.FAILED).update(state=BotPull.State.DUE, failures=0)
    if from_the_start:
        sweep.pulls.all().delete()
        _list_history_again(sweep)
    sweep.due_at = timezone.now()
    sweep.save()


def _list_history_again(sweep: BotSweep) -> None:
    """Put the sweep back to its first page. It keeps its place in the edits, which that page would not show."""
    since = BotCursor.model_validate(sweep.cursor).since
    since.pop(ChangeList.PULLS, None)
    sweep.cursor = BotCursor(since=since).model_dump(mode="json")
    sweep.started_at = None
    sweep.swept_at = None


def _overtake_step(feed: Feed) -> None:
    """Make sure that a step which began under the old settings is not kept."""
    Feed.objects.filter(pk=feed.pk).update(steps=F("steps") + 1)
