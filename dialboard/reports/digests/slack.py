"""Slack, by an incoming webhook."""

import re
import textwrap
from typing import Any

from postmortems.sources import web
from postmortems.sources.base import LastingError, LimitedError

from .message import Message

VARIABLE = "DIALBOARD_SLACK_WEBHOOK_URL"
# A section holds 3,000 characters, which escaping can make of 600. A message holds 50 blocks.
_SECTION, _BLOCKS = 600, 48


def _escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def payload(message: Message) -> dict[str, Any]:
    """Users' text goes only in `plain_text`, in which Slack makes no mention, link or markup."""
    pieces = [piece for line in message.lines for piece in textwrap.wrap(line, _SECTION)]
    if len(pieces) > _BLOCKS:
        pieces[_BLOCKS - 1 :] = ["The rest is on Dialboard."]
    texts: list[dict[str, Any]] = [{"type": "plain_text", "text": _escape(text), "emoji": False} for text in pieces]
    texts += [{"type": "mrkdwn", "text": f"<{_escape(message.url)}|Open it in Dialboard>"}] if message.url else []
    header = {"type": "header", "text": {"type": "plain_text", "text": _escape(message.subject)[:150]}}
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
