"""Add a source, change it, and say how it stands."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db.models import F
from django.utils import timezone

from dialboard.display import words
from postmortems.ingest import IngestStatus
from postmortems.models import IngestSettings, Part, Posting
from postmortems.parsing.tree import printable
from postmortems.postings import accept
from postmortems.transactions import write_transaction

from .kinds import GITHUB, KINDS
from .models import Feed
from .pulls import due_pulls, pulls_of

READ = "read"
_COUNTED: dict[str, str] = {
    IngestStatus.NEW: "new",
    IngestStatus.SEEN: "seen before",
    IngestStatus.HELD: "held for the lead",
    IngestStatus.UNREADABLE: "unreadable",
    IngestStatus.TOO_LARGE: "over 1 MB and not stored",
    IngestStatus.DELETED: "of deleted runs",
}


def read_logins(text: str) -> list[str]:
    """With commas or line breaks between them."""
    return sorted({login for each in re.split(r"[,;\n]", text) if (login := printable(each).lstrip("@").lower())})


def add_feed(kind: str, name: str, repo: str = "") -> tuple[Feed, bool]:
    """The feed, and whether it is new."""
    return Feed.objects.get_or_create(kind=kind, name=name, defaults={"repo": name if kind == GITHUB else repo})


@write_transaction()
def change_feed(feed: Feed, **changes: Any) -> int:
    """Returns how many held documents its listed logins let in. Another repository needs every text read again."""
    moved = changes.get("repo", feed.repo) != feed.repo
    Feed.objects.filter(pk=feed.pk).update(**changes, steps=F("steps") + 1)
    if moved:
        sweep_soon(feed, from_the_start=True)
    feed.refresh_from_db()
    return accept(Posting.objects.filter(feed=str(feed), author__in=feed.logins))


def sweep_soon(feed: Feed, from_the_start: bool = False) -> None:
    now, this = timezone.now(), Feed.objects.filter(pk=feed.pk)
    this.update(due_at=now, retry_at=now)
    pulls_of(feed).exclude(due_at=None).update(due_at=now, failures=0)
    if from_the_start:
        this.update(cursor={}, started_at=None, swept_at=None, counts={}, note="", steps=F("steps") + 1)
        pulls_of(feed).update(due_at=now)


@write_transaction()
def remove_feed(feed: Feed) -> None:
    """Its documents stay, and so does what is known of each comment, in case it is added again."""
    Part.objects.filter(feed=str(feed), document=None).delete()
    feed.delete()


def title(feed: Feed) -> str:
    return f"{KINDS[feed.kind].label} {feed.name}"


def counted(feed: Feed) -> str:
    found = [f"{feed.counts[status]:,} {word}" for status, word in _COUNTED.items() if feed.counts.get(status)]
    read = words.count(feed.counts.get(READ, 0), KINDS[feed.kind].unit)
    return f"{read} read: {', '.join(found) or 'no documents'}"


def _day(moment: datetime) -> str:
    return words.day(moment.astimezone(IngestSettings.current().zone).date())


def progress(feed: Feed) -> str:
    if feed.due_at <= timezone.now():
        reached = f", up to {_day(feed.reached)}" if feed.reached else ""
        sweep = "Sweeping" if feed.swept_at else "Backfilling"
        return f"{sweep}{reached}. {counted(feed)} so far." if feed.started_at else "About to sweep."
    due = due_pulls(feed).count()
    return f"Looking up {words.count(due, 'pull request')}." if due else "Up to date."


def remarks(feed: Feed) -> Iterator[str]:
    """What a whole sweep still left out."""
    # GitHub's only note asks for an alias.
    if feed.note and not (feed.kind == GITHUB and feed.name in IngestSettings.current().aliases):
        yield feed.note
    if parts := Part.objects.filter(feed=str(feed), document=None).exclude(body=b"").count():
        yield f"{words.count(parts, 'part')} of split documents could not be joined yet."
    failed = pulls_of(feed).exclude(problem="")
    if first := failed.first():
        total = words.count(failed.count(), "pull request")
        yield f"{total} could not be looked up, such as #{first.number}. {first.problem}"


def shortfalls() -> Iterator[str]:
    """Why a report that is built now may lack runs."""
    for feed in Feed.objects.all():
        last = f"Its last whole sweep was on {_day(feed.swept_at)}." if feed.swept_at else ""
        if feed.problem:
            state = "is waiting" if feed.is_limited else "is failing"
            yield f"Runs may be missing: the source {title(feed)} {state}. {feed.problem} {last}".rstrip()
        elif not feed.swept_at:
            yield f"Runs may be missing: the sweep of the whole history of {title(feed)} has not ended."
