"""The lead's page: who gets the digest, a preview, a test, and what was sent."""

import re
from dataclasses import replace
from email.utils import getaddresses
from typing import Any
from uuid import uuid4

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from dialboard.display import words
from dialboard.reports.models import Delivery, Recipient
from dialboard.rules.table import RefusedError
from dialboard.tallies.scope import last_closed_week
from dialboard.web.access import for_leads
from dialboard.web.action_forms import LeadForm, act_on, page_with_forms
from postmortems.sources.base import LastingError, SourceError

from .channels import CHANNELS, Channel
from .message import AddressError, Message
from .weekly import weekly_digest

MAX_RECIPIENTS = 50
LISTED_DELIVERIES = 30
LISTED_FAULTS = 5


class RecipientsForm(LeadForm):
    key = "recipients"
    addresses = forms.CharField(
        label="Email it to",
        max_length=10_000,
        required=False,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false"}),
        help_text="One address a line.",
    )

    def current_values(self) -> dict[str, Any]:
        return {"addresses": "\n".join(Recipient.addresses())}

    def clean_addresses(self) -> list[str]:
        """Returns the addresses that were typed or pasted, each once whatever its case."""
        by_lower_case: dict[str, str] = {}
        for line in re.split(r"[;\n]", self.cleaned_data["addresses"]):
            for address in _addresses_in(line.strip(" ,\t\r")):
                by_lower_case.setdefault(address.lower(), address)
        if len(by_lower_case) > MAX_RECIPIENTS:
            raise forms.ValidationError(f"At most {MAX_RECIPIENTS} addresses. Use a mailing list for more.")
        return list(by_lower_case.values())

    def act(self) -> str:
        recipients = [Recipient(address=address) for address in self.cleaned_data["addresses"]]
        Recipient.objects.all().delete()
        Recipient.objects.bulk_create(recipients)
        if not recipients:
            return "Saved. The list of addresses is empty."
        return f"Saved {words.count(len(recipients), 'address', 'addresses')}."


def _addresses_in(line: str) -> list[str]:
    """Returns the addresses in a line such as `Ada <ada@example.com>, bo@example.com`, or raises ValidationError."""
    if not line:
        return []
    addresses = [address for _name, address in getaddresses([line])]
    for address in addresses:
        try:
            forms.EmailField(max_length=254).clean(address)
        except forms.ValidationError:
            raise forms.ValidationError(f"“{line[:80]}” is not an email address.") from None
    return addresses


class SendTestForm(LeadForm):
    key = "test"
    channel = forms.ChoiceField(
        choices=[(name, channel.label) for name, channel in CHANNELS.items()], widget=forms.HiddenInput
    )

    def __init__(self, request: HttpRequest, digest: Message) -> None:
        super().__init__(request)
        self.message = replace(digest, subject=f"Test: {digest.subject}")

    def act(self) -> str:
        channel = CHANNELS[self.cleaned_data["channel"]]
        if not channel.destinations:
            raise RefusedError(f"{channel.label} has nowhere to send to.")
        _send_at_once(channel, self.message)
        return f"{channel.label}: the test was sent."


def _send_at_once(channel: Channel, message: Message) -> None:
    """Sends the message to each of the channel's addresses, with no retry. Raises RefusedError if any missed it."""
    addresses = channel.destinations
    faults = []
    sent = 0
    for address in addresses:
        try:
            channel.send(message, address, uuid4().hex)
        except AddressError as error:
            faults.append(f"{address}: {error}")
        except LastingError as error:
            faults.append(str(error))
            break
        except SourceError as error:
            # Its cure is a retry, which a test doesn't get.
            faults.append(error.cause)
            break
        else:
            sent += 1
    if not faults:
        return
    sentences = faults[:LISTED_FAULTS]
    if sent:
        sentences.append(f"The test was sent to {sent} of {len(addresses)} addresses.")
    raise RefusedError(" ".join(sentences))


@for_leads
def digest_page(request: HttpRequest) -> HttpResponse:
    preview = weekly_digest(last_closed_week())
    test_form = SendTestForm(request, preview)
    if test_form.is_bound:
        # A test that fails may still have reached some addresses, so a reload must not send it again.
        act_on(request, test_form)
        return redirect(request.path)
    context = {
        "preview": preview,
        "channels": CHANNELS,
        "deliveries": Delivery.objects.order_by("-pk")[:LISTED_DELIVERIES],
    }
    return page_with_forms(request, "reports/digest.html", context, RecipientsForm(request))
