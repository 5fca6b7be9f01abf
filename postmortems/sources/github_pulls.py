"""What GitHub knows of one pull request, gathered a request at a time."""

from datetime import datetime

from pydantic import AwareDatetime, BaseModel, TypeAdapter

from . import github_api

_LISTS = {"files": "pulls/{}/files", "events": "issues/{}/events", "commits": "pulls/{}/commits"}


class _Label(BaseModel):
    name: str


class _Summary(BaseModel):
    state: str
    merged: bool = False
    merged_at: AwareDatetime | None = None
    updated_at: AwareDatetime | None = None
    labels: list[_Label] = []
    commits: int | None = None
    additions: int | None = None
    deletions: int | None = None
    changed_files: int | None = None


class _File(BaseModel):
    filename: str
    previous_filename: str | None = None


class _Event(BaseModel):
    event: str | None = None
    label: _Label | None = None
    created_at: AwareDatetime | None = None


class _Signature(BaseModel):
    date: AwareDatetime | None = None


class _Details(BaseModel):
    author: _Signature | None = None
    committer: _Signature | None = None


class _Commit(BaseModel):
    commit: _Details
    parents: list[object] = []


class Pull(BaseModel):
    """`pending` are the lists that are still to be read, and `next` is the page that the first of them is at.

    GitHub lists at most 3,000 files and 250 commits, so `files` and `commits` count those that it gave.
    """

    summary: _Summary
    paths: list[str] = []
    files: int = 0
    labelled: dict[str, datetime] = {}
    written: list[datetime] = []
    commits: int = 0
    pending: list[str] = []
    next: str | None = None

    @property
    def merged(self) -> bool:
        return self.summary.merged or self.summary.merged_at is not None

    @property
    def closed(self) -> bool:
        return self.merged or self.summary.state == "closed"


_SUMMARY, _FILES = TypeAdapter(_Summary), TypeAdapter(list[_File])
_EVENTS, _COMMITS = TypeAdapter(list[_Event]), TypeAdapter(list[_Commit])


def advance(repo: str, number: int, so_far: Pull | None) -> Pull:
    """It is whole when nothing is pending. A whole one that has not changed takes one request."""
    if not (so_far and so_far.pending):
        summary = github_api.get(github_api.path_of(repo, f"pulls/{number}")).read(_SUMMARY)
        if so_far and summary.updated_at and summary == so_far.summary:
            return so_far
        found = Pull(summary=summary)
        found.pending = list(_LISTS) if found.merged else ["files"]
        return found
    pull, name = so_far.model_copy(deep=True), so_far.pending[0]
    first = github_api.path_of(repo, _LISTS[name].format(number), per_page=github_api.PER_PAGE)
    reply = github_api.get(pull.next or first)
    if name == "files":
        files = reply.read(_FILES)
        pull.files += len(files)
        pull.paths += [path for file in files for path in (file.filename, file.previous_filename) if path]
    elif name == "events":
        for event in reply.read(_EVENTS):
            if event.event == "labeled" and event.label and event.created_at:
                label = event.label.name.casefold()
                pull.labelled[label] = min(event.created_at, pull.labelled.get(label, event.created_at))
    else:
        for each in reply.read(_COMMITS):
            # A rebase gives every commit a new committer's date, and a merge of the base branch is no rework.
            signature = each.commit.author or each.commit.committer
            if signature and signature.date:
                pull.commits += 1
                pull.written += [signature.date] * (len(each.parents) < 2)
    pull.next = github_api.next_path(reply)
    pull.pending = pull.pending if pull.next else pull.pending[1:]
    return pull
