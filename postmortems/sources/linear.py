"""The comments of one Linear team, or of the whole workspace.

The cursor keeps the time to read from, as `since`. During a sweep it also has when that `started`, the `newest` time
seen, and Linear's own cursor, as `after`.
"""

import re
from datetime import UTC, datetime
from time import time
from typing import Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, TypeAdapter
from pydantic.alias_generators import to_camel

from . import linear_markdown, web
from .base import OVERLAP, Cursor, LastingError, LimitedError, PassingError, SourcePage, SourceText, newest_time

KEY_VARIABLE = "LINEAR_API_KEY"
EVERY_TEAM = "all"
_BUDGETS = ("requests", "endpoint-requests", "complexity")
_QUERY = """
query Sweep($after: String, $filter: CommentFilter) {
  comments(first: 100, after: $after, filter: $filter, includeArchived: true) {
    nodes {
      id body url createdAt updatedAt
      user { email name app } botActor { name } externalUser { id } issue { identifier }
    }
    pageInfo { hasNextPage endCursor }
  }
}
"""


class _LinearModel(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _LinearUser(_LinearModel):
    """A person in the workspace or, with `app`, an installed application such as an agent."""

    email: str | None = None
    name: str | None = None
    app: bool = False


class _LinearBot(_LinearModel):
    name: str | None = None


class _LinearIssue(_LinearModel):
    identifier: str


class _LinearComment(_LinearModel):
    """`user` is null where an integration wrote it, perhaps for someone outside the workspace."""

    id: str
    body: str | None = None
    url: str = ""
    created_at: AwareDatetime
    updated_at: AwareDatetime
    user: _LinearUser | None = None
    bot_actor: _LinearBot | None = None
    external_user: dict[str, Any] | None = None
    issue: _LinearIssue | None = None


class _LinearPageInfo(_LinearModel):
    has_next_page: bool
    end_cursor: str | None = None


class _LinearComments(_LinearModel):
    nodes: list[_LinearComment]
    page_info: _LinearPageInfo


class _LinearData(_LinearModel):
    comments: _LinearComments | None = None


class _LinearFault(_LinearModel):
    message: str = ""
    extensions: dict[str, Any] = {}


class _LinearAnswer(_LinearModel):
    data: _LinearData | None = None
    errors: list[_LinearFault] = []


_ANSWER = TypeAdapter(_LinearAnswer)


def team_key(text: str) -> str:
    """Return a team's key in capitals, or `all`."""
    key = text.strip()
    if not re.fullmatch(r"[A-Za-z0-9]{1,10}", key):
        raise ValueError(f"a team's key, such as ENG, or {EVERY_TEAM}")
    return EVERY_TEAM if key.lower() == EVERY_TEAM else key.upper()


def read_page(team: str, cursor: Cursor) -> SourcePage:
    """Return the next page of comments.

    Linear promises no order, so `since` moves only after the last page, and never past the sweep's start.
    """
    started = datetime.fromisoformat(cursor["started"]) if "started" in cursor else datetime.now(UTC)
    comments = _fetch_comments(team, cursor.get("since"), cursor.get("after"))
    newest = newest_time(cursor, [comment.updated_at for comment in comments.nodes])
    texts = [_text_of(comment) for comment in comments.nodes]
    if not comments.page_info.has_next_page:
        return _last_page(team, texts, _next_start(cursor, newest, started))
    if comments.page_info.end_cursor in (None, cursor.get("after")):
        raise PassingError("Linear said that there is another page, but not where.")
    place = {
        "after": comments.page_info.end_cursor,
        "started": started.isoformat(),
        "newest": newest.isoformat() if newest else None,
    }
    return SourcePage(texts, cursor | place, last=False)


def _next_start(cursor: Cursor, newest: datetime | None, started: datetime) -> str | None:
    if newest is None:
        return cursor.get("since")
    return (min(newest, started) - OVERLAP).isoformat()


def _last_page(team: str, texts: list[SourceText], since: str | None) -> SourcePage:
    if since:
        return SourcePage(texts, {"since": since}, last=True)
    # A team that doesn't exist is no error, only a filter that nothing passes.
    note = "" if team == EVERY_TEAM else "Linear shows no comments here. Check the team's key."
    return SourcePage(texts, {}, last=True, note=note)


def _fetch_comments(team: str, since: str | None, after: str | None) -> _LinearComments:
    key = web.credential(KEY_VARIABLE)
    if not key:
        raise LastingError("There is no key for Linear.", "Set LINEAR_API_KEY, and start Dialboard again.")
    url = web.address("LINEAR_API_URL", "https://api.linear.app/graphql")
    body = {"query": _QUERY, "variables": {"after": after, "filter": _comment_filter(team, since)}}
    # An API key goes with no "Bearer".
    reply = web.request("Linear", "POST", url, headers={"Authorization": key}, json=body)
    _raise_any_error(reply, key)
    data = reply.read(_ANSWER).data
    if not data or not data.comments:
        raise PassingError("Linear gave an empty answer.")
    return data.comments


def _comment_filter(team: str, since: str | None) -> dict[str, Any] | None:
    conditions: dict[str, Any] = {}
    if team != EVERY_TEAM:
        conditions["issue"] = {"team": {"key": {"eq": team}}}
    if since:
        conditions["updatedAt"] = {"gte": since}
    return conditions or None


def _raise_any_error(reply: web.Reply, key: str) -> None:
    """Raise what the reply reports. GraphQL can report an error under any status, 200 included."""
    faults = _faults_in(reply)
    if reply.response.is_success and not faults:
        return
    codes = {str(fault.extensions.get("code")) for fault in faults}
    if reply.status == 429 or "RATELIMITED" in codes:
        raise LimitedError("Linear's rate limit was reached.", web.after(_seconds_to_wait(reply)))
    cause = f"Linear answered HTTP {reply.status}."
    if faults:
        cause = f"Linear answered HTTP {reply.status}: {web.quoted(faults[0].message, key)}."
    if reply.status in (401, 403) or codes & {"AUTHENTICATION_ERROR", "FORBIDDEN"}:
        raise LastingError(cause, "Set LINEAR_API_KEY to a key that may read comments, and start Dialboard again.")
    raise PassingError(cause)


def _faults_in(reply: web.Reply) -> list[_LinearFault]:
    try:
        return reply.read(_ANSWER).errors
    except PassingError:
        return []


def _seconds_to_wait(reply: web.Reply) -> float:
    """Return the time until each budget that has run out is renewed. A reset is in milliseconds since 1970."""
    all_waits = []
    waits_of_spent = []
    for budget in _BUDGETS:
        reset = reply.number(f"x-ratelimit-{budget}-reset")
        if not reset:
            continue
        wait = reset / 1000 - time()
        all_waits.append(wait)
        if not reply.number(f"x-ratelimit-{budget}-remaining"):
            waits_of_spent.append(wait)
    if all_waits:
        return max(waits_of_spent or all_waits)
    return reply.number("retry-after") or web.USUAL_WAIT


def _text_of(comment: _LinearComment) -> SourceText:
    item = comment.issue.identifier if comment.issue else ""
    return SourceText(
        ref=comment.id,
        body=linear_markdown.as_written(comment.body or "").encode(errors="replace"),
        origin=comment.url or item,
        created_at=comment.created_at,
        author=_author_of(comment) or "",
        trusted=_is_by_a_member(comment),
        thread=item,
        item=item,
    )


def _is_by_a_member(comment: _LinearComment) -> bool:
    return comment.user is not None and not comment.user.app and not comment.external_user


def _author_of(comment: _LinearComment) -> str | None:
    """Return a person's address, or the name of an app or integration, by which the lead can list it."""
    if comment.external_user:
        # Listing an integration must not let in the outsiders whose comments it copies.
        return None
    if comment.user:
        return comment.user.name if comment.user.app else comment.user.email
    return comment.bot_actor.name if comment.bot_actor else None
