"""The place that the sweep of review bots has reached in a repository's lists."""

from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel


class ChangeList(StrEnum):
    PULLS = "pulls"
    INLINE_COMMENTS = "inline_comments"


class BotCursor(BaseModel):
    since: dict[ChangeList, datetime] = {}
    """For each list, the time back to which the next look at its head has to go."""
    pending: list[ChangeList] = []
    """The lists whose heads are still to be looked at."""
    next: str | None = None
    newest: datetime | None = None
    """The page that the first pending list has reached, and the latest change seen in it."""
    older: str | None = None
    """The next page of the history. It is asked for only when every pull request before it has been read."""
    has_looked_again: bool = False
    """Whether this sweep has made its last look for what changed while it ran."""
