"""Slack, by an incoming webhook."""

import re
from typing import Any

from postmortems.sources import web
from postmortems.sources.base import LastingError, LimitedError

from .message import Message, cut

VARIABLE = "DIALBOARD_SLACK_WEBHOOK_URL"
# Slack documents 3,000 characters a section, 150 a header and 50 blocks a message.
# Its users report that about 13,000 characters in all are refused too.
_SECTION, _HEADER, _LINES, _IN_ALL = 3000, 150, 30, 10_000
_LAST_LINES = 6


def _escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _within(escaped: str, length: int) -> str:
    """Never ends in half an escape."""
    return re.sub(r"&[a-z]*…$", "…", cut(escaped, length))


def _fitted(lines: list[str]) -> list[str]:
    """A digest ends with its recommendation and headline, so the middle gives way, and then the longest lines."""
    if len(lines) > _LINES:
        first = _LINES - _LAST_LINES - 1
        lines = [*lines[:first], f"{len(lines) - _LINES + 1:,} more lines are on Dialboard.", *lines[-_LAST_LINES:]]
    escaped = [_escape(line) for line in lines]
    length = next(n for n in range(_SECTION, 0, -10) if sum(min(len(line), n) for line in escaped) <= _IN_ALL)
    return [_within(line, length) for line in escaped]


def payload(message: Message) -> dict[str, Any]:
    """Users' text goes only in `plain_text`, in which Slack makes no mention, link or markup."""
    texts: list[dict[str, Any]] = [
        {"type": "plain_text", "text": text, "emoji": False} for text in _fitted(message.lines)
    ]
    texts += [{"type": "mrkdwn", "text": f"<{_escape(message.url)}|Open it in Dialboard>"}] if message.url else []
    header = {"type": "header", "text": {"type": "plain_text", "text": _within(_escape(message.subject), _HEADER)}}
    return {
        "text": _escape(message.subject),
        "blocks": [header, *({"type": "section", "text": text} for text in texts)],
        "unfurl_links": False,
    }


def send(message: Message, to: str, id_: str) -> None:
    reply = web.request("Slack", "POST", web.address(VARIABLE), json=payload(message))
    if reply.status == 429:
        raise LimitedError("Slack's rate limit was reached.", web.after(reply.number("retry-after") or web.USUAL_WAIT))
    if not reply.response.is_success:
        # Slack answers with a code such as `no_service`. Anything longer might echo the address.
        code = f" ({reply.body.decode()})" if re.fullmatch(rb"[a-z_]{1,40}", reply.body) else ""
        cure = f"Check that {VARIABLE} is a webhook that is still active, for a channel that is not archived."
        raise LastingError(f"Slack answered HTTP {reply.status}{code}.", cure)
