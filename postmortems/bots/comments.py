"""What GitHub says of one pull request's comments, in the form that the bots' readers take."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class CommentKind(StrEnum):
    INLINE = "inline"
    """A comment on the diff."""
    REVIEW = "review"
    """The body of a review, which may be empty."""
    ISSUE = "issue"
    """A comment in the pull request's conversation."""


@dataclass(frozen=True)
class Comment:
    kind: CommentKind
    id: int
    """GitHub's id. It is unique only within one kind."""
    login: str
    is_bot: bool
    """Whether GitHub gives the account the type `Bot`."""
    body: str
    url: str
    created_at: datetime
    updated_at: datetime | None = None
    commit: str | None = None
    """The commit that it was written on. An issue comment has none."""
    review_id: int | None = None
    """For an inline comment, the review that it came with."""
    reply_to: int | None = None
    path: str | None = None
    first_line: int | None = None
    last_line: int | None = None
    """The lines are those of `commit`, so they don't move with later pushes."""
