"""GitHub's REST API: its credential, redirects, paging and limits."""

from contextlib import suppress
from email.utils import parsedate_to_datetime
from time import time

import httpx
from pydantic import TypeAdapter

from . import web
from .base import LastingError, LimitedError, MissingError, PassingError

PER_PAGE = 100
_REDIRECTS = 5
_OBJECT = TypeAdapter(dict[str, object])


def _root() -> httpx.URL:
    return web.address("GITHUB_API_URL", "https://api.github.com")


def path_of(repo: str, rest: str, **query: str | int) -> str:
    return httpx.URL(f"{_root().path.rstrip('/')}/repos/{repo}/{rest}", params=query).raw_path.decode()


def _on_this_host(named: str, reply: web.Reply) -> str:
    """Only a path is ever kept or followed, so the token goes to no other host."""
    root = _root()
    with suppress(httpx.InvalidURL):
        url = reply.response.url.join(named)
        if (url.scheme, url.host, url.port) == (root.scheme, root.host, root.port):
            return url.raw_path.decode()
    raise LastingError("GitHub pointed to another host, which was not followed.", "Check GITHUB_API_URL.")


def next_path(reply: web.Reply) -> str | None:
    link = reply.response.links.get("next")
    return _on_this_host(link["url"], reply) if link else None


def get(path: str) -> web.Reply:
    token = web.credential("GITHUB_TOKEN")
    headers = {"Accept": "application/vnd.github+json", "User-Agent": "dialboard"}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    for _ in range(_REDIRECTS):
        reply = web.request("GitHub", "GET", _root().copy_with(raw_path=path.encode()), headers=headers)
        if not reply.response.has_redirect_location:
            _check(reply, token)
            return reply
        path = _on_this_host(reply.response.headers["Location"], reply)
    raise LastingError("GitHub redirected in a circle.", "Check GITHUB_API_URL.")


def _check(reply: web.Reply, token: str) -> None:
    if reply.response.is_success:
        return
    said = ""
    with suppress(PassingError):
        said = str(reply.read(_OBJECT).get("message") or "")
    if reply.status in (403, 429) and (seconds := _wait(reply, said)) is not None:
        more = "" if token else " With no GITHUB_TOKEN it is only 60 requests an hour."
        raise LimitedError(f"GitHub's rate limit was reached.{more}", web.after(seconds))
    cause = f"GitHub answered HTTP {reply.status}" + (f": {web.quoted(said.rstrip('.'), token)}." if said else ".")
    if reply.status == 401:
        raise LastingError(cause, "Set GITHUB_TOKEN to a token that is still valid, and start Dialboard again.")
    cure = "Check that GITHUB_TOKEN may read its issues and pull requests." if token else "Set GITHUB_TOKEN."
    if reply.status in (404, 410):
        raise MissingError(cause, f"Check the repository's name. A private one also looks missing. {cure}")
    raise LastingError(cause, cure) if reply.status == 403 else PassingError(cause)


def _wait(reply: web.Reply, said: str) -> float | None:
    """In the order that GitHub's docs give. A 403 with no sign of a limit is a plain refusal."""
    if (seconds := reply.number("retry-after")) is not None:
        return seconds
    if reply.number("x-ratelimit-remaining") == 0 and (reset := reply.number("x-ratelimit-reset")):
        now = time()
        with suppress(ValueError):
            now = parsedate_to_datetime(reply.response.headers.get("date", "")).timestamp()
        return reset - now + 1
    limited = reply.status == 429 or any(sign in said.lower() for sign in ("rate limit", "abuse detection"))
    return web.USUAL_WAIT if limited else None
