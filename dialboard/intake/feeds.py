"""Add, change and remove sources."""

import re
from collections.abc import Iterable
from typing import Any

from django.db.models import F, QuerySet
from django.utils import timezone

from postmortems.models import Part, Posting
from postmortems.parsing.tree import printable
from postmortems.postings import accept
from postmortems.transactions import write_transaction

from .bots import switching
from .kinds import KINDS
from .models import Feed
from .pulls import pulls_of


def read_logins(text: str) -> list[str]:
    """Return the logins in a text that has commas or line breaks between them, in lower case."""
    logins = set()
    for written in re.split(r"[,;\n]", text):
        login = printable(written).lstrip("@").lower()
        if login:
            logins.add(login)
    return sorted(logins)


def add_feed(kind: str, name: str, repo: str = "") -> tuple[Feed, bool]:
    """Return the source with this kind and name, and whether it had to be added."""
    if KINDS[kind].is_repository:
        repo = name
    return Feed.objects.get_or_create(kind=kind, name=name, defaults={"repo": repo})


@write_transaction()
def change_feed(feed: Feed, **changes: Any) -> int:
    """Change a source's settings, and return how many held documents its listed authors let in."""
    has_other_repo = changes.get("repo", feed.repo) != feed.repo
    Feed.objects.filter(pk=feed.pk).update(**changes, steps=F("steps") + 1)
    if has_other_repo:
        sweep_soon(feed, from_the_start=True)
    feed.refresh_from_db()
    return accept(Posting.objects.filter(feed=str(feed), author__in=feed.logins))


@write_transaction()
def list_authors(feed: Feed, logins: Iterable[str]) -> int:
    """Add to the authors who count in a source, and return how many held documents that let in."""
    feed.refresh_from_db()
    return change_feed(feed, logins=sorted({*feed.logins, *logins}))


@write_transaction()
def list_author_of(postings: QuerySet[Posting], author: str) -> int:
    """List an author in each source where they wrote one of these, and return how many documents that let in."""
    names = set(postings.filter(author=author).values_list("feed", flat=True))
    accepted = 0
    for feed in Feed.objects.all():
        if str(feed) in names:
            accepted += list_authors(feed, [author])
    return accepted


@write_transaction()
def sweep_soon(feed: Feed, from_the_start: bool = False) -> None:
    """Make a source due, and drop the errors of its last try. A rate limit still has to end first."""
    now = timezone.now()
    stored = Feed.objects.filter(pk=feed.pk)
    stored.update(due_at=now, retry_at=now)
    stored.filter(limited_until__lte=now).update(problem="", cure="")
    pulls_of(feed).exclude(due_at=None).update(due_at=now, failures=0, problem="")
    switching.sweep_soon(feed, from_the_start)
    if from_the_start:
        stored.update(cursor={}, started_at=None, swept_at=None, counts={}, note="", steps=F("steps") + 1)
        pulls_of(feed).update(due_at=now)


@write_transaction()
def remove_feed(feed: Feed) -> None:
    """Stop sweeping a source. Its documents stay, and so does what is known of each comment, in case it comes back."""
    Part.objects.filter(feed=str(feed), document=None).delete()
    feed.delete()
