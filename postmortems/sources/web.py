"""One request to an outside service, bounded in time and size."""

import json
import os
import ssl
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from time import monotonic
from typing import Any, TypeVar

import httpx
from pydantic import TypeAdapter

from postmortems.parsing.tree import printable

from .base import LastingError, PassingError

T = TypeVar("T")
TIMEOUT_SECONDS = 20.0
MAX_REPLY = 64 * 1024 * 1024
USUAL_WAIT = 60
LONGEST_WAIT = 2 * 60 * 60


def credential(variable: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise LastingError(f"{variable} has characters that no header can carry.", "Copy it again.")
    return value


def address(variable: str, default: str = "") -> httpx.URL:
    """The value is never quoted: a webhook's address is a secret."""
    try:
        url = httpx.URL(os.environ.get(variable, "").strip() or default)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise LastingError(f"{variable} is not an address.", "Give it in full, starting with https://.")
    return url


def quoted(said: object, secret: str) -> str:
    """A service's own words, less the credential if it echoed that."""
    text = str(said).replace(secret, "[hidden]") if secret else str(said)
    return f"“{printable(text)[:200]}”"


def after(seconds: float) -> datetime:
    """At least a second, so that a clock that runs ahead of the service's doesn't hammer it."""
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
        text = self.response.headers.get(header, "").strip()
        return int(text) if text.isdecimal() and len(text) < 18 else None

    def read(self, shape: TypeAdapter[T]) -> T:
        try:
            return shape.validate_python(json.loads(self.body))
        except (ValueError, RecursionError):
            what = "an answer that is not what its API documents" if self.body else "an empty answer"
            raise PassingError(f"{self.service} gave {what} (HTTP {self.status}).") from None


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def request(service: str, method: str, url: httpx.URL, **options: Any) -> Reply:
    """Follows no redirect. An httpx error can quote the address or a header, so its text is never passed on."""
    deadline, body = monotonic() + TIMEOUT_SECONDS, bytearray()
    late = PassingError(f"{service} did not answer within {TIMEOUT_SECONDS:g} seconds.")
    try:
        with httpx.stream(method, url, timeout=TIMEOUT_SECONDS, verify=_tls(), **options) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if monotonic() > deadline:
                    raise late
                if len(body) > MAX_REPLY:
                    raise PassingError(f"{service} gave an answer of over {MAX_REPLY >> 20} MB.")
    except httpx.TimeoutException:
        raise late from None
    except httpx.ConnectError as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            cure = "If it has a private authority, name that one's file in SSL_CERT_FILE."
            raise LastingError(f"{service}'s certificate is not trusted.", cure) from None
        raise PassingError(f"{service} could not be reached.", "Check the network, and its address.") from None
    except (httpx.HTTPError, httpx.InvalidURL):
        raise PassingError(f"{service} broke off its answer.") from None
    if response.status_code >= 500:
        raise PassingError(f"{service} failed with HTTP {response.status_code}.")
    return Reply(service, response, bytes(body))
