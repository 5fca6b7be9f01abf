"""GitHub's REST API: its credential, redirects, paging and limits."""

from contextlib import suppress
from email.utils import parsedate_to_datetime
from time import time

import httpx
from pydantic import BaseModel, TypeAdapter

from . import web
from .base import LastingError, LimitedError, MissingError, PassingError, SourceError, UnavailableError

TOKEN_VARIABLE = "GITHUB_TOKEN"
PER_PAGE = 100
RESERVE = 0.2
"""The share of a token's hourly requests that is left for its other users."""
_MOST_REDIRECTS = 5
# Without `retry-after`, only its message tells a secondary limit from a plain refusal.
_SECONDARY_LIMIT_SIGNS = ("rate limit", "abuse detection")


class _GitHubRefusal(BaseModel):
    message: str | None = None


_REFUSAL = TypeAdapter(_GitHubRefusal)


def _root() -> httpx.URL:
    return web.address("GITHUB_API_URL", "https://api.github.com")


def path_of(repo: str, route: str, **query: str | int) -> str:
    """Return the path and query of one of a repository's routes."""
    prefix = _root().path.rstrip("/")
    return httpx.URL(f"{prefix}/repos/{repo}/{route}", params=query).raw_path.decode()


def next_path(reply: web.Reply) -> str | None:
    """Return the path of the page after this one, if there is one."""
    link = reply.response.links.get("next")
    return _path_on_this_host(link["url"], reply) if link else None


def _path_on_this_host(address: str, reply: web.Reply) -> str:
    """Return the path of an address that GitHub gave. Only paths are followed, so the token goes to no other host."""
    root = _root()
    with suppress(httpx.InvalidURL):
        url = reply.response.url.join(address)
        if (url.scheme, url.host, url.port) == (root.scheme, root.host, root.port):
            return url.raw_path.decode()
    raise LastingError("GitHub pointed to another host, which was not followed.", "Check GITHUB_API_URL.")


def get(path: str) -> web.Reply:
    """Return GitHub's successful reply, after any redirects, or raise a SourceError."""
    token = web.credential(TOKEN_VARIABLE)
    headers = {"Accept": "application/vnd.github+json", "User-Agent": "dialboard"}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    for _ in range(_MOST_REDIRECTS):
        reply = web.request("GitHub", "GET", _root().copy_with(raw_path=path.encode()), headers=headers)
        if reply.response.is_success:
            return reply
        if not reply.response.has_redirect_location:
            raise _limit_in(reply, token) or reserve_reached(reply) or _refusal_in(reply, token)
        path = _path_on_this_host(reply.response.headers["Location"], reply)
    raise LastingError("GitHub redirected in a circle.", "Check GITHUB_API_URL.")


def reserve_reached(reply: web.Reply) -> LimitedError | None:
    """Return the pause to make if this reply shows that only the token's reserve is left."""
    if reply.status == 401 or not web.credential(TOKEN_VARIABLE):
        return None
    budget = reply.number("x-ratelimit-limit")
    remaining = reply.number("x-ratelimit-remaining")
    seconds = _seconds_to_reset(reply)
    # Enterprise Server has no limits, and so no headers, unless its administrator sets some.
    if budget is None or remaining is None or seconds is None:
        return None
    if remaining > budget * RESERVE:
        return None
    cause = f"{TOKEN_VARIABLE} has {remaining:,} of its {budget:,} requests an hour left. They are for its other users."
    return LimitedError(cause, web.after(seconds))


def _limit_in(reply: web.Reply, token: str) -> LimitedError | None:
    """Return the rate limit that a refusal reports, if any. The signs are tried in the order of GitHub's docs."""
    if reply.status not in (403, 429):
        return None
    cause = "GitHub's rate limit was reached."
    if not token:
        cause += f" With no {TOKEN_VARIABLE} it is only 60 requests an hour."
    retry_after = reply.number("retry-after")
    if retry_after is not None:
        return LimitedError(cause, web.after(retry_after), backs_off=True)
    seconds = _seconds_to_reset(reply)
    if reply.number("x-ratelimit-remaining") == 0 and seconds is not None:
        return LimitedError(cause, web.after(seconds))
    if _is_secondary_limit(reply):
        return LimitedError(cause, web.after(web.USUAL_WAIT), backs_off=True)
    return None


def _is_secondary_limit(reply: web.Reply) -> bool:
    message = _message_in(reply).lower()
    return reply.status == 429 or any(sign in message for sign in _SECONDARY_LIMIT_SIGNS)


def _seconds_to_reset(reply: web.Reply) -> float | None:
    """Return how long it is until the budget is renewed, by GitHub's own clock where the reply gives that."""
    reset = reply.number("x-ratelimit-reset")
    if not reset:
        return None
    try:
        now = parsedate_to_datetime(reply.response.headers.get("date", "")).timestamp()
    except ValueError:
        now = time()
    return reset - now + 1


def _refusal_in(reply: web.Reply, token: str) -> SourceError:
    cause = f"GitHub answered HTTP {reply.status}."
    if message := _message_in(reply).rstrip("."):
        cause = f"GitHub answered HTTP {reply.status}: {web.quoted(message, token)}."
    cure = "Check that GITHUB_TOKEN may read its issues and pull requests." if token else "Set GITHUB_TOKEN."
    match reply.status:
        case 401:
            return LastingError(cause, "Set GITHUB_TOKEN to a token that is still valid, and start Dialboard again.")
        case 403:
            return LastingError(cause, cure)
        case 404 | 410:
            return MissingError(cause, f"Check the repository's name. A private one also looks missing. {cure}")
        case 422:
            return UnavailableError(cause)
    return PassingError(cause)


def _message_in(reply: web.Reply) -> str:
    try:
        return reply.read(_REFUSAL).message or ""
    except PassingError:
        return ""
