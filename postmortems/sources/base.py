"""What every source gives, and the ways in which it can fail."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeAlias

Cursor: TypeAlias = dict[str, Any]
"""A source's own note of its place, kept as JSON. An empty one starts at the beginning."""

OVERLAP = timedelta(minutes=5)
"""A sweep starts this far before the last one ended, for what a service had written but did not yet list."""


@dataclass(frozen=True)
class Text:
    """A comment, an issue or a file. `ref` stays the same when it is edited. `pr` and `item` are where it stands."""

    ref: str
    body: bytes
    origin: str
    created_at: datetime
    author: str = ""
    trusted: bool = True
    thread: str = ""
    pr: int | None = None
    item: str = ""


@dataclass(frozen=True)
class Page:
    """After the last page, `cursor` is where the next sweep starts. `reached` and `note` are for the sources page."""

    texts: list[Text]
    cursor: Cursor
    last: bool
    reached: datetime | None = None
    note: str = ""


class SourceError(Exception):
    """Its words are shown and stored, so they never hold a credential."""

    def __init__(self, cause: str, cure: str) -> None:
        super().__init__(f"{cause} {cure}")
        self.cause, self.cure = cause, cure


class PassingError(SourceError):
    def __init__(self, cause: str, cure: str = "It is tried again by itself.") -> None:
        super().__init__(cause, cure)


class LastingError(SourceError):
    """Someone has to change something."""


class MissingError(LastingError):
    pass


class LimitedError(SourceError):
    def __init__(self, cause: str, until: datetime) -> None:
        super().__init__(cause, "It goes on by itself when the limit ends.")
        self.until = until
