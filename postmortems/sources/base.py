"""What every source gives, and the ways in which it can fail."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeAlias

from postmortems.parsing.record import Record

Cursor: TypeAlias = dict[str, Any]
"""A source's own note of its place, kept as JSON. An empty one starts at the beginning."""

OVERLAP = timedelta(minutes=5)
"""A sweep starts this far before the last one ended, for what a service had written but did not yet list."""


class SourceError(Exception):
    """What went wrong, and what to do about it. Its words are shown and stored, so they never hold a credential."""

    def __init__(self, cause: str, cure: str) -> None:
        super().__init__(f"{cause} {cure}")
        self.cause = cause
        self.cure = cure


class PassingError(SourceError):
    """A fault that may be gone at the next try."""

    def __init__(self, cause: str, cure: str = "It is tried again by itself.") -> None:
        super().__init__(cause, cure)


class UnavailableError(PassingError):
    """The service can't produce this one answer, so asking again at once is of no use."""


class LastingError(SourceError):
    """A fault that lasts until someone changes something."""


class MissingError(LastingError):
    """What was asked for does not exist, or the credential may not see it."""


class LimitedError(SourceError):
    """No request may be sent before `until`. Where `backs_off` is set, the wait doubles each time in a row."""

    def __init__(self, cause: str, until: datetime, backs_off: bool = False) -> None:
        super().__init__(cause, "It goes on by itself when the limit ends.")
        self.until = until
        self.backs_off = backs_off


@dataclass(frozen=True)
class SourceText:
    """A comment, an issue or a file."""

    ref: str
    """Its id within the source, of up to 100 characters, which stays the same when it is edited."""
    body: bytes | Record
    """Bytes are stored only if they prove to be a record. A record that the source built itself always is."""
    origin: str
    created_at: datetime
    author: str = ""
    trusted: bool = True
    thread: str = ""
    """The conversation that it stands in. Only the parts in one thread are joined."""
    pr: int | None = None
    item: str = ""
    """`pr` and `item` stand in for those that the text does not name."""


@dataclass(frozen=True)
class SourcePage:
    """What one step of a sweep brought."""

    texts: list[SourceText]
    cursor: Cursor
    """Where the next page starts or, after the last page, the next sweep."""
    last: bool
    reached: datetime | None = None
    note: str = ""
    """`reached` and `note` are shown on the Sources page."""
    pause: LimitedError | None = None
    """Set if the page is good, but the next request has to wait."""


def newest_time(cursor: Cursor, times: Iterable[datetime]) -> datetime | None:
    """Return the latest of these times and of the one that the cursor keeps as `newest`."""
    known = list(times)
    if cursor.get("newest"):
        known.append(datetime.fromisoformat(cursor["newest"]))
    return max(known, default=None)
