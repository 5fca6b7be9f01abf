"""Slack, by an incoming webhook."""

import re
from typing import Any

from postmortems.sources import web
from postmortems.sources.base import LastingError, LimitedError

from .message import Message, shorten

VARIABLE = "DIALBOARD_SLACK_WEBHOOK_URL"

# Slack documents 3,000 characters a section, 150 a header and 50 blocks a message.
# Its users report that about 13,000 characters in all are refused too.
_LONGEST_SECTION = 3000
_LONGEST_HEADER = 150
_MOST_LINES = 30
_MOST_CHARACTERS = 10_000
_CLOSING_LINES = 6


def addresses() -> list[str]:
    """Returns one empty address, since a webhook already names its Slack channel."""
    return [""]


def send(message: Message, to: str, message_id: str) -> None:
    """Posts the message to the webhook, or raises SourceError."""
    reply = web.request("Slack", "POST", web.address(VARIABLE), json=_payload(message))
    if reply.response.is_success:
        return
    if reply.status == 429:
        seconds = reply.number("retry-after") or web.USUAL_WAIT
        raise LimitedError("Slack's rate limit was reached.", web.after(seconds))
    answer = f"HTTP {reply.status}"
    # Slack answers with a code such as `no_service`. Anything longer might echo the address.
    if re.fullmatch(rb"[a-z_]{1,40}", reply.body):
        answer += f" ({reply.body.decode()})"
    cure = f"Check that {VARIABLE} is a webhook that is still active, for a channel that is not archived."
    raise LastingError(f"Slack answered {answer}.", cure)


def _payload(message: Message) -> dict[str, Any]:
    """Returns the webhook's JSON. Users' text goes only in `plain_text`, which makes no mention, link or markup."""
    subject = _escape(message.subject)
    header = {"type": "plain_text", "text": _shorten_escaped(subject, _LONGEST_HEADER)}
    blocks: list[dict[str, Any]] = [{"type": "header", "text": header}]
    for line in _fit(message.lines):
        blocks.append({"type": "section", "text": {"type": "plain_text", "text": line, "emoji": False}})
    if message.url:
        link = f"<{_escape(message.url)}|Open it in Dialboard>"
        blocks.append({"type": "section", "text": {"type": "mrkdwn", "text": link}})
    return {"text": subject, "blocks": blocks, "unfurl_links": False}


def _fit(lines: list[str]) -> list[str]:
    """Returns the lines escaped and within Slack's limits. The middle ones give way first, and then the longest."""
    escaped = [_escape(line) for line in _drop_middle(lines)]
    longest = _LONGEST_SECTION
    while sum(min(len(line), longest) for line in escaped) > _MOST_CHARACTERS:
        longest -= 10
    return [_shorten_escaped(line, longest) for line in escaped]


def _drop_middle(lines: list[str]) -> list[str]:
    """Returns as many lines as Slack takes. The last ones stay, since a digest ends with its advice and headline."""
    if len(lines) <= _MOST_LINES:
        return lines
    closing = lines[-_CLOSING_LINES:]
    opening = lines[: _MOST_LINES - _CLOSING_LINES - 1]
    dropped = len(lines) - len(opening) - len(closing)
    return [*opening, f"{dropped:,} more lines are on Dialboard.", *closing]


def _escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _shorten_escaped(escaped: str, length: int) -> str:
    """Returns the text cut to that length. It never ends in half an escape."""
    return re.sub(r"&[a-z]*…$", "…", shorten(escaped, length))
