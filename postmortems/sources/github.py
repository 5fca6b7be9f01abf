"""A repository's issue and pull request comments, then its issues labelled `postmortem`."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from hashlib import sha256

import httpx
from pydantic import AwareDatetime, BaseModel, TypeAdapter

from postmortems.parsing import address
from postmortems.parsing.layout import read_layout
from postmortems.parsing.tree import printable

from . import github_api
from .base import OVERLAP, Cursor, Page, Text

TRUSTED = ("OWNER", "MEMBER", "COLLABORATOR")
_LISTS: dict[str, dict[str, str]] = {"issues/comments": {}, "issues": {"labels": "postmortem", "state": "all"}}
_SECOND = timedelta(seconds=1)
_THREAD = re.compile(r"/([^/]+/[^/]+)/(issues|pull)/(\d{1,9})(?:#.*)?$")


class _User(BaseModel):
    login: str


class _Entry(BaseModel):
    """A comment or an issue. `user` is null for a deleted account."""

    id: int
    title: str | None = None
    body: str | None = None
    user: _User | None = None
    author_association: str | None = None
    html_url: str = ""
    created_at: AwareDatetime
    updated_at: AwareDatetime

    @property
    def mark(self) -> str:
        return sha256(ascii(self).encode()).hexdigest()[:12]


_ENTRIES = TypeAdapter(list[_Entry])


def repository_name(text: str) -> str:
    """It becomes part of an address, where dots alone would name another path."""
    if (name := address.repository(text)).endswith(("/.", "/..")):
        raise ValueError("a repository such as owner/name")
    return name


def read_page(repo: str, cursor: Cursor) -> Page:
    """The cursor has `since` for each list, and during a sweep the `list` that is being read and its `next` page.

    Pages overlap by a second, so `given` marks what the last one ended with.
    """
    name, sinces = cursor.get("list", "issues/comments"), cursor.get("since", {})
    since = datetime.fromisoformat(sinces[name]) if name in sinces else None
    reply = github_api.get(cursor.get("next") or _path(repo, name, since))
    entries, following = reply.read(_ENTRIES), github_api.next_path(reply)
    times = [entry.updated_at for entry in entries]
    newest = max([*times, *map(datetime.fromisoformat, filter(None, [cursor.get("newest")]))], default=None)
    place: Cursor = {}
    if following:
        place = {"list": name, "next": _resumed(repo, name, reply.response.url, times) or following}
        place |= {"newest": newest.isoformat()} if newest else {}
        place["given"] = [entry.mark for entry in entries if times[-1] - entry.updated_at <= _SECOND]
    else:
        sinces = sinces | ({name: (min(newest, datetime.now(UTC)) - OVERLAP).isoformat()} if newest else {})
        place = {"list": "issues"} if name != "issues" else {}
    names = {thread[1].lower() for entry in entries if (thread := _THREAD.search(entry.html_url))} - {repo}
    note = f"GitHub now calls it {min(names)}. Add “{repo} = {min(names)}” to Renamed repositories." if names else ""
    texts = [_text(repo, name, entry) for entry in entries if entry.mark not in cursor.get("given", ())]
    return Page(texts, {"since": sinces, **place}, not place, newest if name != "issues" else None, note)


def _path(repo: str, name: str, since: datetime | None) -> str:
    query = _LISTS[name] | ({"since": f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"} if since else {})
    return github_api.path_of(repo, name, sort="updated", direction="asc", per_page=github_api.PER_PAGE, **query)


def _resumed(repo: str, name: str, asked: httpx.URL, times: list[datetime]) -> str | None:
    """Numbered pages shift when a comment is edited or deleted, and one would be skipped. So ask from the last time.

    That can't pass a whole page with one time, where the link is followed instead.
    """
    if not times or times != sorted(times) or times[-1] - times[0] <= _SECOND:
        return None
    path = _path(repo, name, times[-1] - _SECOND)
    return path if httpx.URL(path).params["since"] > asked.params.get("since", "") else None


def _item_in(title: str | None) -> str | None:
    """An issue titled "Postmortem — 40" is about that item, and is not one itself."""
    heading = read_layout(f"# {printable(title)[:200]}").title if title else None
    with suppress(ValueError):
        if heading and (named := address.item_in_title(heading[2] or heading[3] or "")):
            return address.item(named)
    return None


def _text(repo: str, name: str, entry: _Entry) -> Text:
    thread = _THREAD.search(entry.html_url)
    kind, number = (thread[2], thread[3]) if thread else ("", "")
    return Text(
        ref=f"{name}/{entry.id}",
        body=(entry.body or "").encode(errors="replace"),
        origin=entry.html_url or repo,
        created_at=entry.created_at,
        author=entry.user.login if entry.user else "",
        trusted=bool(entry.user) and entry.author_association in TRUSTED,
        thread=number,
        pr=int(number) if kind == "pull" else None,
        item=(_item_in(entry.title) or number) if kind == "issues" else "",
    )
