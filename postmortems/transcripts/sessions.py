"""What is kept of one session. It holds no prompt, code or tool output, so it may be cached on disk."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

MOST_DOLLARS = 1_000_000
Count: TypeAlias = Annotated[int, Meta(ge=0, le=10**10)]
Moment: TypeAlias = Annotated[datetime, Meta(tz=True)]


def check_moment(moment: datetime | None) -> None:
    """Raise ValueError for a time that only a wrong clock or a damaged file gives."""
    if moment and not 2000 < moment.year < 2099:
        raise ValueError("an impossible date")


class Lane(StrEnum):
    CLAUDE = "claude"
    CODEX = "codex"


class Request(Struct, array_like=True, gc=False):
    """One call of a model. `input` leaves out both cache classes, and `cache_write` includes `cache_write_1h`."""

    id: str
    """The same in every copy of the request."""
    at: datetime
    model: str
    effort: str
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int = 0
    finished: bool = True
    """False if only an early snapshot was saved, so that `output` is a lower bound."""
    is_sum: bool = False
    """It stands for several requests, so it has no list price."""
    agent_id: str = ""
    """The Claude subagent that made it, if one did."""

    @property
    def sent(self) -> int:
        return self.input + self.cache_read + self.cache_write


class FindingTitle(Struct, frozen=True, omit_defaults=True):
    title: str
    place: str = ""


class ReviewVerdict(Struct, frozen=True, omit_defaults=True):
    """What a review answered. `must_fix` is None if it failed, or if its answer can't be counted."""

    must_fix: int | None = None
    findings: tuple[FindingTitle, ...] = ()
    failed: bool = False

    @property
    def is_known(self) -> bool:
        return self.failed or self.must_fix is not None


UNKNOWN = ReviewVerdict()
FAILED = ReviewVerdict(failed=True)


class Workplace(Struct, frozen=True, omit_defaults=True):
    """Where an agent was working. What is not known is an empty string."""

    folder: str = ""
    branch: str = ""
    repo: str = ""
    commit: str = ""


class SeenReview(Struct, omit_defaults=True):
    """A review, as one session's files show it."""

    id: str
    loop: str
    role: str
    started: datetime
    ended: datetime
    workplace: Workplace
    verdict: ReviewVerdict
    requests: list[Request]
    partial: bool = False
    """Some of its requests are in no file, or it has not ended."""
    last_request: Request | None = None
    """What the parent was told of a subagent's last request, where the subagent's own file is missing."""
    cost_usd: float | None = None
    called_by: str = ""
    """For the child of a built-in Codex review, its parent's id or else ANY_PARENT."""
    is_call: bool = False
    """It is the parent's side of a built-in Codex review."""
    same_as: list[str] = []
    saved_from: str = ""
    """For a saved output, the id of the session that wrote it."""


ANY_PARENT = "*"
LONGEST_START = timedelta(minutes=2)
"""How long after the parent's call the child of a built-in Codex review may begin."""


class PullLink(Struct, frozen=True):
    """A pull request that a session opened or worked on, with the branch that it was on at the time."""

    at: datetime
    repo: str
    number: int
    folder: str
    branch: str


class Session(Struct, omit_defaults=True):
    """One conversation, with its subagents."""

    lane: Lane
    id: str
    root: str
    """An id that every fork and copy which repeats its requests has too."""
    workplace: Workplace
    reviews: list[SeenReview] = []
    other_requests: list[Request] = []
    links: list[PullLink] = []
    surfaces: dict[str, list[str]] = {}
    """The surfaces of the files that it edited, by branch."""
    is_damaged: bool = False
    """Some of its lines were unreadable, so its sums are lower bounds."""
    is_saved_output: bool = False
