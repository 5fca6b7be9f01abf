"""Say how the sweep of review bots stands, for the Sources page and the command."""

from collections.abc import Iterator

from django.db.models import Avg, QuerySet

from dialboard.display import words
from dialboard.intake.models import BotPull, BotSweep
from postmortems.sources.github_bots import CAP

from .cursor import BotCursor
from .queue import due_pulls

MOST_NAMED = 5


def coverage(sweep: BotSweep) -> str:
    """Return how many pull requests have been read in all, and how many are still to come."""
    read = sweep.pulls.exclude(requests=None)
    reviewed = read.filter(has_bot_reviews=True)
    text = f"{words.count(read.count(), 'pull request')} read: {reviewed.count():,} with a bot's review."
    if sweep.since:
        text += f" Those from before {words.day(sweep.since)} are left out."
    due = due_pulls(sweep).count()
    has_older = BotCursor.model_validate(sweep.cursor).older is not None
    if due or has_older:
        text += f" Still to read: {words.at_least(has_older)}{max(due, 1):,}."
    return text


def cost(sweep: BotSweep) -> str:
    """Return the requests of the sweep under way or else the last, and what one pull request costs."""
    made = words.count(sweep.requests, "request")
    if sweep.started_at:
        text = f"This sweep has made {made}."
    elif sweep.swept_at:
        text = f"The last sweep made {made}, and read {words.count(sweep.pulls_read, 'pull request')}."
    else:
        return "The first sweep is about to start."
    mean = sweep.pulls.aggregate(mean=Avg("requests"))["mean"]
    if mean is not None:
        text += f" A pull request costs {mean:.1f} requests."
    return text


def remarks(sweep: BotSweep) -> Iterator[str]:
    """Yield what the sweep had to leave out."""
    capped = sweep.pulls.filter(capped=True)
    if capped.exists():
        yield (
            f"The cap of {CAP} comments of one kind was hit on {_named(capped)}. "
            "Later comments were not read, so the bots' findings there are lower bounds."
        )
    failed = sweep.pulls.exclude(problem="")
    if first := failed.order_by("-number").first():
        yield f"The bots' comments could not be read on {_named(failed)}. {first.problem}"
    if sweep.problem:
        yield f"Edits of comments on diffs could not be listed, and are left to the next sweep. {sweep.problem}"


def _named(pulls: QuerySet[BotPull]) -> str:
    total = pulls.count()
    names = [f"#{number}" for number in pulls.order_by("-number").values_list("number", flat=True)[:MOST_NAMED]]
    if total > MOST_NAMED:
        names.append("…")
    return f"{words.count(total, 'pull request')} ({', '.join(names)})"
