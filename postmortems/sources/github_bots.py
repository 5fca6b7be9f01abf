"""What bots wrote on one pull request, gathered a request at a time."""

from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, BaseModel, TypeAdapter

from postmortems.bots.comments import Comment, CommentKind

from . import github_api
from .base import LimitedError
from .github_changes import read_list

CAP = 500
"""The most that are read of each kind, whoever wrote them. A flood of one kind then hides none of another."""
_ROUTES = {
    CommentKind.REVIEW: "pulls/{number}/reviews",
    CommentKind.INLINE: "pulls/{number}/comments",
    CommentKind.ISSUE: "issues/{number}/comments",
}


def _storable(text: str) -> str:
    """Return the text with no lone surrogate, which GitHub's JSON can hold and ours can't."""
    return text.encode(errors="replace").decode()


_Text = Annotated[str, AfterValidator(_storable)]


class _Account(BaseModel):
    login: _Text | None = None
    type: str | None = None


class _Entry(BaseModel):
    """What GitHub gives of a review, a comment on the diff, or one in the conversation."""

    id: int
    user: _Account | None = None
    body: _Text | None = None
    html_url: _Text | None = None
    state: str | None = None
    submitted_at: AwareDatetime | None = None
    created_at: AwareDatetime | None = None
    updated_at: AwareDatetime | None = None
    pull_request_review_id: int | None = None
    in_reply_to_id: int | None = None
    path: _Text | None = None
    commit_id: _Text | None = None
    start_line: int | None = None
    line: int | None = None
    original_commit_id: _Text | None = None
    original_start_line: int | None = None
    original_line: int | None = None


_ENTRIES = TypeAdapter(list[_Entry])


class Gathering(BaseModel):
    """A reading of one pull request, which is stored as JSON between requests. It is whole when nothing is pending."""

    comments: list[Comment] = []
    """Only those of bots."""
    fingerprints: dict[str, str] = {}
    """Of everyone's comments, by `comment_key`. They show an edit."""
    drafts: set[int] = set()
    """The reviews that are not submitted yet. Neither they nor their comments count."""
    pending: list[CommentKind] = list(_ROUTES)
    next: str | None = None
    listed: int = 0
    """`next` and `listed` say how far the first pending list has been read."""
    capped: bool = False
    requests: int = 0


@dataclass(frozen=True)
class GatheringProgress:
    """A reading after one more request. `pause` is set if the next request has to wait."""

    gathering: Gathering
    pause: LimitedError | None


def comment_key(kind: CommentKind, comment_id: int) -> str:
    return f"{kind}/{comment_id}"


def fingerprint(body: str | None) -> str:
    return sha256((body or "").encode(errors="replace")).hexdigest()[:12]


def has_same_reviews(one: dict[str, str], other: dict[str, str]) -> bool:
    """Return whether two readings' fingerprints show the same reviews, whatever they show of the other kinds."""
    differing = one.items() ^ other.items()
    return not any(key.startswith(CommentKind.REVIEW) for key, _ in differing)


def gather_further(repo: str, number: int, opened_at: datetime, so_far: Gathering) -> GatheringProgress:
    """Ask for the next page of the first list that is pending. `opened_at` dates a review that has no time."""
    gathering = so_far.model_copy(deep=True)
    kind = gathering.pending[0]
    first_page = github_api.path_of(repo, _ROUTES[kind].format(number=number), per_page=github_api.PER_PAGE)
    page = read_list(gathering.next or first_page, _ENTRIES)
    for entry in page.entries[: CAP - gathering.listed]:
        _add(gathering, kind, entry, opened_at)
    gathering.requests += 1
    gathering.listed += len(page.entries)
    gathering.next = page.next
    if gathering.listed > CAP or (gathering.listed == CAP and page.next):
        gathering.capped = True
        gathering.next = None
    if not gathering.next:
        gathering.pending.remove(kind)
        gathering.listed = 0
    return GatheringProgress(gathering, page.pause)


def _add(gathering: Gathering, kind: CommentKind, entry: _Entry, opened_at: datetime) -> None:
    if entry.state == "PENDING":
        gathering.drafts.add(entry.id)
        return
    key = comment_key(kind, entry.id)
    if key in gathering.fingerprints:
        return
    gathering.fingerprints[key] = fingerprint(entry.body)
    user = entry.user
    if user and user.login and user.type == "Bot" and entry.pull_request_review_id not in gathering.drafts:
        gathering.comments.append(_comment_of(entry, kind, user.login, opened_at))


def _comment_of(entry: _Entry, kind: CommentKind, login: str, opened_at: datetime) -> Comment:
    # `line` and `commit_id` move with later pushes, so they stand in only where the original ones are not given.
    first_line, last_line = entry.original_start_line, entry.original_line
    if not last_line:
        first_line, last_line = entry.start_line, entry.line
    return Comment(
        kind=kind,
        id=entry.id,
        login=login,
        is_bot=True,
        body=entry.body or "",
        url=entry.html_url or "",
        created_at=entry.submitted_at or entry.created_at or opened_at,
        updated_at=entry.updated_at,
        commit=entry.original_commit_id or entry.commit_id,
        review_id=entry.pull_request_review_id,
        reply_to=entry.in_reply_to_id,
        path=entry.path,
        first_line=first_line or last_line,
        last_line=last_line,
    )
