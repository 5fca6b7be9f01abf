"""One request to an outside service, bounded in time and size."""

import json
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from threading import Timer
from time import monotonic
from typing import Any, TypeVar

import httpx
import socksio
from pydantic import TypeAdapter

from postmortems.parsing.tree import printable

from . import network
from .base import LastingError, PassingError, SourceError

T = TypeVar("T")
TIMEOUT_SECONDS = 20.0
MAX_REPLY = 64 * 1024 * 1024
USUAL_WAIT = 60
LONGEST_WAIT = 2 * 60 * 60


def credential(variable: str) -> str:
    """Return the secret that an environment variable holds, or an empty string."""
    value = os.environ.get(variable, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise LastingError(f"{variable} has characters that no header can carry.", "Copy it again.")
    return value


def address(variable: str, default: str = "") -> httpx.URL:
    """Return the address that an environment variable holds. No error quotes it, since a webhook's is a secret."""
    try:
        url = httpx.URL(os.environ.get(variable, "").strip() or default)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise LastingError(f"{variable} is not an address.", "Give it in full, starting with https://.")
    return url


def quoted(said: object, secret: str) -> str:
    """Return a service's own words in quotation marks, less the credential if it echoed that."""
    text = str(said)
    if secret:
        text = text.replace(secret, "[hidden]")
    return f"“{printable(text)[:200]}”"


def after(seconds: float) -> datetime:
    """Return when a wait ends. It lasts a second at least, so a clock that is ahead doesn't hammer the service."""
    return datetime.now(UTC) + timedelta(seconds=min(max(seconds, 1), LONGEST_WAIT))


@dataclass(frozen=True)
class Reply:
    service: str
    response: httpx.Response
    body: bytes

    @property
    def status(self) -> int:
        return self.response.status_code

    def number(self, header: str) -> int | None:
        """Return a header's value, if it is a whole number."""
        text = self.response.headers.get(header, "").strip()
        return int(text) if text.isdecimal() and len(text) < 18 else None

    def read(self, shape: TypeAdapter[T]) -> T:
        """Return the body as that shape. Anything else may be a passing fault of the service."""
        try:
            return shape.validate_python(json.loads(self.body))
        except (ValueError, RecursionError):
            what = "an answer that is not what its API documents" if self.body else "an empty answer"
            raise PassingError(f"{self.service} gave {what} (HTTP {self.status}).") from None


def request(service: str, method: str, url: httpx.URL, **options: Any) -> Reply:
    """Send one request and return its reply, or raise a SourceError that names the service. No redirect is followed."""
    proxy = network.proxy_for(url)
    try:
        reply = _exchange(service, method, url, proxy, options)
    except (httpx.HTTPError, httpx.InvalidURL, socksio.SOCKSError) as error:
        raise _explained(service, error, through_proxy=proxy is not None) from None
    if reply.status >= 500:
        raise PassingError(f"{service} failed with HTTP {reply.status}.")
    return reply


def _exchange(service: str, method: str, url: httpx.URL, proxy: httpx.Proxy | None, options: dict[str, Any]) -> Reply:
    deadline = monotonic() + TIMEOUT_SECONDS
    body = bytearray()
    trusted = network.tls_context("http")
    client = httpx.Client(verify=trusted, proxy=proxy, timeout=TIMEOUT_SECONDS, trust_env=False)
    with (
        client,
        _socks_time_limit() as trace,
        client.stream(method, url, extensions={"trace": trace}, **options) as response,
    ):
        for chunk in response.iter_bytes():
            body += chunk
            if monotonic() > deadline:
                raise _too_late(service)
            if len(body) > MAX_REPLY:
                raise PassingError(f"{service} gave an answer of over {MAX_REPLY >> 20} MB.")
    return Reply(service, response, bytes(body))


@contextmanager
def _socks_time_limit() -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """Give a trace hook that hangs up on a SOCKS proxy when time is up. httpcore sets no limit on its greeting."""
    timers = []

    def trace(event: str, details: dict[str, Any]) -> None:
        if event == "socks.setup_socks5_connection.started":
            timer = Timer(TIMEOUT_SECONDS, _hang_up, [details["stream"].get_extra_info("socket")])
            timer.daemon = True
            timer.start()
            timers.append(timer)

    try:
        yield trace
    finally:
        for timer in timers:
            timer.cancel()


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def _too_late(service: str) -> PassingError:
    return PassingError(f"{service} did not answer within {TIMEOUT_SECONDS:g} seconds.")


def _explained(service: str, error: Exception, through_proxy: bool) -> SourceError:
    """Return the error in our own words, since those of httpx can quote the address or a header."""
    if isinstance(error, httpx.TimeoutException):
        return _too_late(service)
    if not isinstance(error, httpx.ConnectError | httpx.ProxyError | socksio.SOCKSError):
        return PassingError(f"{service} broke off its answer.")
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return LastingError(f"{service}'s certificate is not trusted.", network.PRIVATE_AUTHORITY_CURE)
    if through_proxy:
        cause = f"{service} could not be reached through the proxy in {network.PROXY_VARIABLES}."
        return PassingError(cause, "Check the proxy, or list the service in NO_PROXY.")
    return PassingError(f"{service} could not be reached.", "Check the network, and its address.")
