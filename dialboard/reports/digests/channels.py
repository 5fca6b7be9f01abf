"""The ways to reach the team. A new one is a module with a `send` function, and an entry in CHANNELS."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from django.conf import settings

from dialboard.reports.models import Recipient

from . import mail, slack
from .message import Message


@dataclass(frozen=True)
class Channel:
    """One way to send a message."""

    label: str
    variables: tuple[str, ...]
    """The environment variables that it needs. The first one turns it on."""
    addresses: Callable[[], list[str]]
    send: Callable[[Message, str, str], None]
    """Takes a message, one of `addresses` and the message's id. Raises SourceError if it was not sent."""
    messages_per_tick: int

    @property
    def missing_variables(self) -> list[str]:
        return [name for name in self.variables if not os.environ.get(name, "").strip()]

    @property
    def is_on(self) -> bool:
        """Whether the operator has turned it on. It is never on in the demo, whose reports are synthetic."""
        if settings.DEMO:
            return False
        return self.variables[0] not in self.missing_variables

    @property
    def destinations(self) -> list[str]:
        """The addresses that a message goes to, which are none while the channel is off."""
        if not self.is_on:
            return []
        return self.addresses()


CHANNELS = {
    "email": Channel("Email", (mail.VARIABLE, mail.SENDER), Recipient.addresses, mail.send, messages_per_tick=20),
    # Slack takes one message a second.
    "slack": Channel("Slack", (slack.VARIABLE,), slack.addresses, slack.send, messages_per_tick=1),
}


def has_destination() -> bool:
    """Returns whether a message would go to anyone."""
    return any(channel.destinations for channel in CHANNELS.values())
