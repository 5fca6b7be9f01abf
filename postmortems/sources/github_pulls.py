"""What GitHub knows of one pull request, gathered a request at a time."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pydantic import AwareDatetime, BaseModel, Field, TypeAdapter

from . import github_api, web
from .base import LimitedError
from .revert_text import PullDescription


class PullList(StrEnum):
    FILES = "files"
    EVENTS = "events"
    COMMITS = "commits"


_ROUTES = {
    PullList.FILES: "pulls/{number}/files",
    PullList.EVENTS: "issues/{number}/events",
    PullList.COMMITS: "pulls/{number}/commits",
}


class _GitHubLabel(BaseModel):
    name: str


class _PullHead(BaseModel):
    ref: str | None = None


class PullSummary(BaseModel):
    state: str
    merged: bool = False
    merged_at: AwareDatetime | None = None
    created_at: AwareDatetime | None = None
    closed_at: AwareDatetime | None = None
    head: _PullHead | None = None
    updated_at: AwareDatetime | None = None
    labels: list[_GitHubLabel] = []
    commits: int | None = None
    additions: int | None = None
    deletions: int | None = None
    changed_files: int | None = None


class _ChangedFile(BaseModel):
    filename: str
    previous_filename: str | None = None


class _IssueEvent(BaseModel):
    event: str | None = None
    label: _GitHubLabel | None = None
    created_at: AwareDatetime | None = None


class _CommitSignature(BaseModel):
    date: AwareDatetime | None = None


class _CommitDetails(BaseModel):
    author: _CommitSignature | None = None
    committer: _CommitSignature | None = None


class _PullCommit(BaseModel):
    commit: _CommitDetails
    parents: list[object] = []


class Pull(BaseModel):
    """A look at a pull request, which is stored as JSON between requests. It is whole when nothing is pending."""

    summary: PullSummary
    paths: list[str] = []
    files: int = 0
    """How many files GitHub listed, which is 3,000 at most."""
    labelled: dict[str, datetime] = {}
    """When each label was first put on."""
    written: list[datetime] = []
    """When each commit was authored, merge commits aside."""
    commits: int = 0
    """How many commits GitHub listed, which is 250 at most."""
    pending: list[PullList] = []
    next: str | None = None
    """The page that the first pending list has reached."""
    unavailable: dict[PullList, str] = {}
    """The lists that GitHub failed to give, each with the cause."""
    description: PullDescription | None = Field(None, exclude=True)
    """Only the first request of a look brings it, and it isn't stored."""

    @property
    def merged(self) -> bool:
        return self.summary.merged or self.summary.merged_at is not None

    @property
    def closed(self) -> bool:
        return self.merged or self.summary.state == "closed"

    @property
    def has_all_files(self) -> bool:
        return PullList.FILES not in self.unavailable and self.files >= (self.summary.changed_files or 0)

    @property
    def has_all_commits(self) -> bool:
        return PullList.COMMITS not in self.unavailable and self.commits >= (self.summary.commits or 0)


@dataclass(frozen=True)
class PullProgress:
    """A look after one more request. `pause` is set if the next request has to wait."""

    pull: Pull
    pause: LimitedError | None


_SUMMARY = TypeAdapter(PullSummary)
_DESCRIPTION = TypeAdapter(PullDescription)
_FILES = TypeAdapter(list[_ChangedFile])
_EVENTS = TypeAdapter(list[_IssueEvent])
_COMMITS = TypeAdapter(list[_PullCommit])


def begin_look(repo: str, number: int, last_look: Pull | None) -> PullProgress:
    """Ask for the pull request itself. If it has not changed, the last look stands and nothing is pending."""
    reply = github_api.get(github_api.path_of(repo, f"pulls/{number}"))
    summary = reply.read(_SUMMARY)
    if last_look and summary.updated_at and summary == last_look.summary and not last_look.unavailable:
        pull = last_look
    else:
        pull = Pull(summary=summary)
        pull.pending = list(PullList) if pull.merged else [PullList.FILES]
    pull.description = reply.read(_DESCRIPTION)
    return PullProgress(pull, github_api.reserve_reached(reply))


def continue_look(repo: str, number: int, so_far: Pull) -> PullProgress:
    """Ask for the next page of the first list that is pending."""
    pull = so_far.model_copy(deep=True)
    current = pull.pending[0]
    first_page = github_api.path_of(repo, _ROUTES[current].format(number=number), per_page=github_api.PER_PAGE)
    reply = github_api.get(pull.next or first_page)
    match current:
        case PullList.FILES:
            _add_files(pull, reply)
        case PullList.EVENTS:
            _add_labels(pull, reply)
        case PullList.COMMITS:
            _add_commits(pull, reply)
    pull.next = github_api.next_path(reply)
    if not pull.next:
        pull.pending.remove(current)
    return PullProgress(pull, github_api.reserve_reached(reply))


def without_pending_list(so_far: Pull, cause: str, last_look: Pull | None) -> Pull:
    """Return the look with its first pending list given up, so that the rest of it is still of use.

    The paths that an earlier look saw stay, since a failure must not take a floor away.
    """
    pull = so_far.model_copy(deep=True)
    given_up = pull.pending.pop(0)
    pull.next = None
    pull.unavailable[given_up] = cause
    if given_up is PullList.FILES and last_look:
        pull.paths = sorted({*pull.paths, *last_look.paths})
    return pull


def _add_files(pull: Pull, reply: web.Reply) -> None:
    for file in reply.read(_FILES):
        pull.files += 1
        pull.paths.append(file.filename)
        if file.previous_filename:
            pull.paths.append(file.previous_filename)


def _add_labels(pull: Pull, reply: web.Reply) -> None:
    for event in reply.read(_EVENTS):
        if event.event == "labeled" and event.label and event.created_at:
            label = event.label.name.casefold()
            earlier = pull.labelled.get(label, event.created_at)
            pull.labelled[label] = min(earlier, event.created_at)


def _add_commits(pull: Pull, reply: web.Reply) -> None:
    for commit in reply.read(_COMMITS):
        # The author's date comes first, since a rebase gives every commit a new committer's date.
        signature = commit.commit.author or commit.commit.committer
        if not signature or not signature.date:
            continue
        pull.commits += 1
        is_merge = len(commit.parents) > 1
        if not is_merge:
            pull.written.append(signature.date)
