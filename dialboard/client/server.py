"""Call the team's Dialboard."""

import json
from typing import Any

import httpx

from postmortems.parsing.tree import printable
from postmortems.sources import web
from postmortems.sources.base import LastingError, PassingError

TOKEN_VARIABLE = "DIALBOARD_TOKEN"


class ServerError(Exception):
    """Its message is for the user, and holds no credential."""


class UnreachableError(ServerError):
    """No Dialboard answered: there was no connection, no answer in time, a 5xx, or another program's page."""


class ServerRefusedError(ServerError):
    def __init__(self, status: int, detail: str) -> None:
        super().__init__(f"Dialboard refused with HTTP {status}: {detail}")
        self.status = status


class DialboardServer:
    """Raises ServerError if the address or the token can't be used."""

    def __init__(self, url: str) -> None:
        self.url = url.strip().rstrip("/")
        try:
            address = httpx.URL(self.url)
            self._token = web.credential(TOKEN_VARIABLE)
        except httpx.InvalidURL:
            address = httpx.URL()
        except LastingError as error:
            raise ServerError(str(error)) from None
        if address.scheme not in ("http", "https") or not address.host or address.userinfo or address.query:
            raise ServerError("--url is not an address such as https://dialboard.example.com.")

    def require_token(self, scope: str) -> None:
        if not self._token:
            raise ServerError(
                f"Set {TOKEN_VARIABLE} to a token with the scope “{scope}”. The lead makes one at /team/."
            )

    def get(self, route: str) -> dict[str, Any]:
        return self._ask("GET", route, None)[1]

    def post(self, route: str, body: bytes) -> tuple[int, dict[str, Any]]:
        """Return the status and the answer."""
        return self._ask("POST", route, body)

    def _ask(self, method: str, route: str, body: bytes | None) -> tuple[int, dict[str, Any]]:
        url = httpx.URL(f"{self.url}/api/v1/{route}/")
        headers = {"Content-Type": "application/json"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        try:
            reply = web.request("Dialboard", method, url, content=body, headers=headers)
        except PassingError as error:
            raise UnreachableError(error.cause) from None
        except LastingError as error:
            raise ServerError(str(error)) from None
        answer = _as_object(reply.body)
        if reply.status >= 300:
            raise ServerRefusedError(reply.status, self._detail(reply.status, answer))
        if answer is None:
            raise UnreachableError("What answered at --url is not Dialboard.")
        return reply.status, answer

    def _detail(self, status: int, answer: dict[str, Any] | None) -> str:
        if status < 400:
            return "it is at another address. Check --url, and whether it starts with https://."
        if answer is None or "detail" not in answer:
            return "it gave no cause. Check --url."
        detail = printable(str(answer["detail"]))[:500]
        return detail.replace(self._token, "[hidden]") if self._token else detail


def _as_object(body: bytes) -> dict[str, Any] | None:
    try:
        answer = json.loads(body)
    except (ValueError, RecursionError):
        return None
    return answer if isinstance(answer, dict) else None
