"""The ways to reach the team. A new one is a module with `send`, and a line here."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from django.conf import settings

from dialboard.reports.models import Recipient

from . import mail, slack
from .message import Message


@dataclass(frozen=True)
class Channel:
    """`send` takes a message, one of `addresses` and an id, and raises SourceError. `a_turn` is how many at once.

    The first of `variables` turns it on.
    """

    label: str
    variables: tuple[str, ...]
    addresses: Callable[[], list[str]]
    send: Callable[[Message, str, str], None]
    a_turn: int

    @property
    def missing(self) -> list[str]:
        return [name for name in self.variables if not os.environ.get(name, "").strip()]

    @property
    def is_set(self) -> bool:
        """The demo's synthetic reports must not reach a real team."""
        return self.variables[0] not in self.missing and not settings.DEMO


CHANNELS = {
    "email": Channel("Email", (mail.VARIABLE, mail.SENDER), Recipient.addresses, mail.send, a_turn=20),
    # Slack takes one message a second.
    "slack": Channel("Slack", (slack.VARIABLE,), lambda: [""], slack.send, a_turn=1),
}


def destinations() -> list[tuple[str, str]]:
    return [(name, to) for name, channel in CHANNELS.items() if channel.is_set for to in channel.addresses()]
