"""Say how a source stands, for its page, the command and the report."""

from collections.abc import Iterator
from datetime import datetime

from django.utils import timezone

from dialboard.display import words
from postmortems.ingest import IngestStatus
from postmortems.models import IngestSettings, Part
from postmortems.sources.screening import UNKNOWN_TOTAL

from .bots import status as bot_status
from .bots import sweeping as bot_sweeping
from .bots.switching import bot_sweep_of
from .models import Feed
from .pulls import due_pulls, pulls_of

READ = "read"
"""The key, in a source's counts, of how many texts it read. The other keys are statuses of documents."""
_STATUS_WORDS: dict[str, str] = {
    IngestStatus.NEW: "new",
    IngestStatus.SEEN: "seen before",
    IngestStatus.HELD: "held for the lead",
    IngestStatus.UNREADABLE: "unreadable",
    IngestStatus.TOO_LARGE: "over 1 MB and not stored",
    IngestStatus.DELETED: "of deleted runs",
}


def counted(feed: Feed) -> str:
    """Return what the sweep under way, or else the last one, has read."""
    documents = []
    for status, word in _STATUS_WORDS.items():
        if feed.counts.get(status):
            documents.append(f"{feed.counts[status]:,} {word}")
    read = words.count(feed.counts.get(READ, 0), feed.definition.unit)
    return f"{read} read: {', '.join(documents) or 'no documents'}"


def progress(feed: Feed) -> str:
    """Return what the source is doing at this moment."""
    if feed.due_at > timezone.now():
        if due := due_pulls(feed).count():
            return f"Looking up {words.count(due, 'pull request')}."
        return "Reading review bots." if bot_sweeping.has_work(feed) else "Up to date."
    if not feed.started_at:
        return "About to sweep."
    doing = "Sweeping" if feed.swept_at else "Backfilling"
    if feed.reached:
        doing += f", up to {_day(feed.reached)}"
    return f"{doing}. {counted(feed)} so far."


def remarks(feed: Feed) -> Iterator[str]:
    """Yield what a whole sweep still left out."""
    # A repository's only note asks for an alias.
    has_alias = feed.definition.is_repository and feed.name in IngestSettings.current().aliases
    if feed.note and not has_alias:
        yield feed.note
    waiting = Part.objects.filter(feed=str(feed), document=None).exclude(body=b"").exclude(total=UNKNOWN_TOTAL)
    if parts := waiting.count():
        yield f"{words.count(parts, 'part')} of split documents could not be joined yet."
    failed = pulls_of(feed).exclude(problem="")
    if first := failed.first():
        total = words.count(failed.count(), "pull request")
        yield f"{total} could not be looked up, such as #{first.number}. {first.problem}"
    if bots := bot_sweep_of(feed):
        yield from bot_status.remarks(bots)


def shortfalls() -> Iterator[str]:
    """Yield each reason why a report that is built now may lack runs."""
    for _, reason in sources_that_fall_short():
        yield reason


def sources_that_fall_short() -> Iterator[tuple[str, str]]:
    """Yield the title of each source that may lack runs, and why."""
    for feed in Feed.objects.defer("cursor"):
        if feed.problem:
            state = "is waiting" if feed.is_limited else "is failing"
            notice = f"Runs may be missing: the source {feed.title} {state}. {feed.problem}"
            if feed.swept_at:
                notice += f" Its last whole sweep was on {_day(feed.swept_at)}."
            yield feed.title, notice
        elif not feed.swept_at:
            yield feed.title, f"Runs may be missing: the sweep of the whole history of {feed.title} has not ended."
        elif (bots := bot_sweep_of(feed)) and not bots.swept_at:
            notice = f"Runs may be missing: the sweep of the review bots of {feed.title} has not ended."
            yield feed.title, f"{notice} {bot_status.coverage(bots)}"


def _day(moment: datetime) -> str:
    return words.day(moment.astimezone(IngestSettings.current().zone).date())
