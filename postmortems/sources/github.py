"""A repository's issue and pull request comments, then its issues labelled `postmortem`.

The cursor keeps a time for each of those two lists, under `since`. During a sweep it also has the `list` that is being
read, its `next` page, the `newest` time seen in it, and the fingerprints of what the last page ended with, as `given`.
"""

import re
from datetime import UTC, datetime, timedelta
from hashlib import sha256

import httpx
from pydantic import AwareDatetime, BaseModel, TypeAdapter

from postmortems.parsing import address
from postmortems.parsing.layout import item_in_heading

from . import github_api
from .base import OVERLAP, Cursor, SourcePage, SourceText, newest_time

TRUSTED = ("OWNER", "MEMBER", "COLLABORATOR")
_COMMENTS = "issues/comments"
_ISSUES = "issues"
_SECOND = timedelta(seconds=1)
_THREAD = re.compile(r"/(?P<repo>[^/]+/[^/]+)/(?P<kind>issues|pull)/(?P<number>\d{1,9})(?:#.*)?$")


class _GitHubUser(BaseModel):
    login: str


class _CommentOrIssue(BaseModel):
    """What GitHub gives of either. `user` is null for a deleted account."""

    id: int
    title: str | None = None
    body: str | None = None
    user: _GitHubUser | None = None
    author_association: str | None = None
    html_url: str = ""
    created_at: AwareDatetime
    updated_at: AwareDatetime

    @property
    def fingerprint(self) -> str:
        return sha256(ascii(self).encode()).hexdigest()[:12]


_LISTING = TypeAdapter(list[_CommentOrIssue])


def repository_name(text: str) -> str:
    """Return `owner/name`. It becomes part of an address, where a name of dots alone would lead to another path."""
    name = address.repository(text)
    if name.endswith(("/.", "/..")):
        raise ValueError("a repository such as owner/name")
    return name


def read_page(repo: str, cursor: Cursor) -> SourcePage:
    """Return the next page of comments or, once those are done, of labelled issues."""
    route = cursor.get("list", _COMMENTS)
    since = cursor.get("since", {})
    reply = github_api.get(cursor.get("next") or _first_path(repo, route, since))
    comments = reply.read(_LISTING)
    newest = newest_time(cursor, [comment.updated_at for comment in comments])

    next_path = github_api.next_path(reply)
    if next_path:
        next_cursor: Cursor = {
            "since": since,
            "list": route,
            "next": _path_from_last_time(repo, route, reply.response.url, comments) or next_path,
            "newest": newest.isoformat() if newest else None,
            "given": _ending_of(comments),
        }
    else:
        next_cursor = _cursor_after_list(route, since, newest)

    given = cursor.get("given", [])
    return SourcePage(
        texts=[_text_of(comment, repo, route) for comment in comments if comment.fingerprint not in given],
        cursor=next_cursor,
        last="list" not in next_cursor,
        reached=newest if route == _COMMENTS else None,
        note=_note_on_renaming(repo, comments),
        pause=github_api.reserve_reached(reply),
    )


def _first_path(repo: str, route: str, since: dict[str, str]) -> str:
    return _path(repo, route, datetime.fromisoformat(since[route]) if route in since else None)


def _path(repo: str, route: str, since: datetime | None) -> str:
    query = {"sort": "updated", "direction": "asc"}
    if route == _ISSUES:
        query |= {"labels": "postmortem", "state": "all"}
    if since:
        query["since"] = f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    return github_api.path_of(repo, route, per_page=github_api.PER_PAGE, **query)


def _cursor_after_list(route: str, since: dict[str, str], newest: datetime | None) -> Cursor:
    if newest:
        next_start = min(newest, datetime.now(UTC)) - OVERLAP
        since = since | {route: next_start.isoformat()}
    if route == _COMMENTS:
        return {"since": since, "list": _ISSUES}
    return {"since": since}


def _path_from_last_time(repo: str, route: str, asked: httpx.URL, comments: list[_CommentOrIssue]) -> str | None:
    """Return a path that goes on from a second before this page's last time, or None if that would not move on.

    Numbered pages shift when a comment is edited or deleted, so following the link could skip one.
    """
    times = [comment.updated_at for comment in comments]
    if not times or times != sorted(times) or times[-1] - times[0] <= _SECOND:
        return None
    path = _path(repo, route, times[-1] - _SECOND)
    moves_on = httpx.URL(path).params["since"] > asked.params.get("since", "")
    return path if moves_on else None


def _ending_of(comments: list[_CommentOrIssue]) -> list[str]:
    """Return the fingerprints of the page's last second, which the next page gives again."""
    return [comment.fingerprint for comment in comments if comments[-1].updated_at - comment.updated_at <= _SECOND]


def _note_on_renaming(repo: str, comments: list[_CommentOrIssue]) -> str:
    for comment in comments:
        thread = _THREAD.search(comment.html_url)
        if thread and thread["repo"].lower() != repo:
            new_name = thread["repo"].lower()
            return f"GitHub now calls it {new_name}. Add “{repo} = {new_name}” to Renamed repositories."
    return ""


def _text_of(comment: _CommentOrIssue, repo: str, route: str) -> SourceText:
    thread = _THREAD.search(comment.html_url)
    pr = None
    item = ""
    if thread and thread["kind"] == "pull":
        pr = int(thread["number"])
    elif thread:
        item = _item_in(comment.title) or thread["number"]
    return SourceText(
        ref=f"{route}/{comment.id}",
        body=(comment.body or "").encode(errors="replace"),
        origin=comment.html_url or repo,
        created_at=comment.created_at,
        author=comment.user.login if comment.user else "",
        trusted=comment.user is not None and comment.author_association in TRUSTED,
        thread=thread["number"] if thread else "",
        pr=pr,
        item=item,
    )


def comment_id_of(text: SourceText) -> int | None:
    """Return GitHub's id of a text that this source gave, if it is a comment and not an issue."""
    route, _, number = text.ref.rpartition("/")
    return int(number) if route == _COMMENTS else None


def _item_in(title: str | None) -> str | None:
    """Return the item that an issue's title names. One titled "Postmortem — 40" is about that item, and is not one."""
    try:
        named = item_in_heading(title or "")
        return address.item(named) if named else None
    except ValueError:
        return None
