"""A repository's pull requests and its comments on diffs, each listed with the last to change first.

Whatever changes while such a list is read moves to its head, and pushes the rest back. So a later page may repeat an
entry, but it skips only those that changed, and the next look at the head finds them.
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Generic, TypeVar

from pydantic import AwareDatetime, BaseModel, TypeAdapter

from . import github_api
from .base import LimitedError
from .revert_text import PullDescription

T = TypeVar("T")
_LAST_CHANGED_FIRST = {"sort": "updated", "direction": "desc"}
_PULL_NUMBER = re.compile(r"/pulls?/(\d{1,9})(?:#|$)")


class _Repository(BaseModel):
    full_name: str | None = None


class _BranchEnd(BaseModel):
    ref: str | None = None
    repo: _Repository | None = None


class ListedPull(PullDescription):
    number: int
    created_at: AwareDatetime
    updated_at: AwareDatetime
    closed_at: AwareDatetime | None = None
    head: _BranchEnd | None = None
    base: _BranchEnd | None = None

    @property
    def branch(self) -> str | None:
        """Its head, unless that is in a fork, whose branch names mean nothing in this repository."""
        if not self.head or (self.base and self.base.repo and self.head.repo != self.base.repo):
            return None
        return self.head.ref


class ListedComment(BaseModel):
    id: int
    body: str | None = None
    updated_at: AwareDatetime
    pull_request_url: str | None = None
    html_url: str | None = None

    @property
    def pr(self) -> int | None:
        found = _PULL_NUMBER.search(self.pull_request_url or self.html_url or "")
        return int(found[1]) if found else None


@dataclass(frozen=True)
class ListPage(Generic[T]):
    entries: list[T]
    next: str | None
    pause: LimitedError | None


_PULLS = TypeAdapter(list[ListedPull])
_COMMENTS = TypeAdapter(list[ListedComment])


def list_pulls(repo: str, page: str | None) -> ListPage[ListedPull]:
    """Return a page of the pull requests, open or not. `page` is an earlier page's `next`, or None for the first."""
    first = github_api.path_of(repo, "pulls", per_page=github_api.PER_PAGE, state="all", **_LAST_CHANGED_FIRST)
    return read_list(page or first, _PULLS)


def list_inline_comments(repo: str, since: datetime, page: str | None) -> ListPage[ListedComment]:
    """Return a page of the comments on diffs that were written or edited since then."""
    query = _LAST_CHANGED_FIRST | {"since": f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"}
    first = github_api.path_of(repo, "pulls/comments", per_page=github_api.PER_PAGE, **query)
    return read_list(page or first, _COMMENTS)


def read_list(path: str, shape: TypeAdapter[list[T]]) -> ListPage[T]:
    """Return one page of any list. An empty page is the last, whatever it links to."""
    reply = github_api.get(path)
    entries = reply.read(shape)
    following = github_api.next_path(reply) if entries else None
    return ListPage(entries, following, github_api.reserve_reached(reply))
