"""The comments of one Linear team, or of the whole workspace."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from time import time
from typing import Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, TypeAdapter
from pydantic.alias_generators import to_camel

from . import web
from .base import OVERLAP, Cursor, LastingError, LimitedError, Page, PassingError, Text

EVERY_TEAM = "all"
_QUERY = """
query Sweep($after: String, $filter: CommentFilter) {
  comments(first: 100, after: $after, filter: $filter, includeArchived: true) {
    nodes {
      id body url createdAt updatedAt
      user { email } botActor { name } externalUser { id } issue { identifier }
    }
    pageInfo { hasNextPage endCursor }
  }
}
"""


class _Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Comment(_Shape):
    """`user` is null where an integration wrote it, perhaps for someone outside the workspace."""

    id: str
    body: str | None = None
    url: str = ""
    created_at: AwareDatetime
    updated_at: AwareDatetime
    user: dict[str, Any] | None = None
    bot_actor: dict[str, Any] | None = None
    external_user: dict[str, Any] | None = None
    issue: dict[str, str] | None = None


class _PageInfo(_Shape):
    has_next_page: bool
    end_cursor: str | None = None


class _Comments(_Shape):
    nodes: list[_Comment]
    page_info: _PageInfo


class _Error(_Shape):
    message: str = ""
    extensions: dict[str, Any] = {}


class _Answer(_Shape):
    data: dict[str, _Comments | None] | None = None
    errors: list[_Error] = []


_ANSWER = TypeAdapter(_Answer)


def team_key(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9]{1,10}", text := text.strip()):
        raise ValueError(f"a team's key, such as ENG, or {EVERY_TEAM}")
    return EVERY_TEAM if text.lower() == EVERY_TEAM else text.upper()


def read_page(team: str, cursor: Cursor) -> Page:
    """Linear promises no order, so `since` moves only after the last page, and never past the sweep's start."""
    started = datetime.fromisoformat(cursor["started"]) if "started" in cursor else datetime.now(UTC)
    wanted: dict[str, Any] = {} if team == EVERY_TEAM else {"issue": {"team": {"key": {"eq": team}}}}
    wanted |= {"updatedAt": {"gte": cursor["since"]}} if "since" in cursor else {}
    comments = _ask({"after": cursor.get("after"), "filter": wanted or None})
    times = [comment.updated_at for comment in comments.nodes]
    newest = max([*times, *map(datetime.fromisoformat, filter(None, [cursor.get("newest")]))], default=None)
    texts, info = list(map(_text, comments.nodes)), comments.page_info
    kept = {"since": cursor["since"]} if "since" in cursor else {}
    if not info.has_next_page:
        following = {"since": (min(newest, started) - OVERLAP).isoformat()} if newest else kept
        # A team that doesn't exist is no error, only a filter that nothing passes.
        note = "" if following or team == EVERY_TEAM else "Linear shows no comments here. Check the team's key."
        return Page(texts, following, last=True, note=note)
    if info.end_cursor in (None, cursor.get("after")):
        raise PassingError("Linear said that there is another page, but not where.")
    place = {"after": info.end_cursor, "started": started.isoformat(), "newest": newest and newest.isoformat()}
    return Page(texts, kept | place, last=False)


def _ask(variables: dict[str, Any]) -> _Comments:
    if not (key := web.credential("LINEAR_API_KEY")):
        raise LastingError("There is no key for Linear.", "Set LINEAR_API_KEY, and start Dialboard again.")
    url = web.address("LINEAR_API_URL", "https://api.linear.app/graphql")
    # An API key goes with no "Bearer".
    body = {"query": _QUERY, "variables": variables}
    reply = web.request("Linear", "POST", url, headers={"Authorization": key}, json=body)
    errors: list[_Error] = []
    with suppress(PassingError):
        errors = reply.read(_ANSWER).errors
    codes = {str(error.extensions.get("code")) for error in errors}
    if "RATELIMITED" in codes or reply.status == 429:
        raise LimitedError("Linear's rate limit was reached.", web.after(_wait(reply)))
    cause = f"Linear answered HTTP {reply.status}" + (f": {web.quoted(errors[0].message, key)}." if errors else ".")
    if reply.status in (401, 403) or codes & {"AUTHENTICATION_ERROR", "FORBIDDEN"}:
        raise LastingError(cause, "Set LINEAR_API_KEY to a key that may read comments, and start Dialboard again.")
    if errors or not reply.response.is_success or not (comments := (reply.read(_ANSWER).data or {}).get("comments")):
        raise PassingError(cause if errors or not reply.response.is_success else "Linear gave an empty answer.")
    return comments


def _wait(reply: web.Reply) -> float:
    """Until the reset of each budget that has run out, which is in milliseconds since 1970."""
    resets = {
        budget: reset / 1000 - time()
        for budget in ("requests", "endpoint-requests", "complexity")
        if (reset := reply.number(f"x-ratelimit-{budget}-reset"))
    }
    spent = [wait for budget, wait in resets.items() if not reply.number(f"x-ratelimit-{budget}-remaining")]
    return max(spent or resets.values(), default=reply.number("retry-after") or web.USUAL_WAIT)


def _text(comment: _Comment) -> Text:
    item = (comment.issue or {}).get("identifier", "")
    # Listing an integration must not let in the outsiders whose comments it copies.
    author = (
        None if comment.external_user else (comment.user or {}).get("email") or (comment.bot_actor or {}).get("name")
    )
    return Text(
        ref=comment.id,
        body=(comment.body or "").encode(errors="replace"),
        origin=comment.url or item,
        created_at=comment.created_at,
        author=str(author or ""),
        trusted=comment.user is not None and not comment.external_user,
        thread=item,
        item=item,
    )
