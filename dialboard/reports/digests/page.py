"""The lead's page: who gets the digest, a preview, a test, and what was sent."""

import re
from email.utils import getaddresses
from uuid import uuid4

from django import forms
from django.http import HttpRequest, HttpResponse

from dialboard.reports.contents import opening_lines
from dialboard.reports.figures import build_report
from dialboard.reports.models import Delivery, Recipient
from dialboard.rules.table import RefusedError
from dialboard.tallies.scope import last_closed_week
from dialboard.web.access import for_leads
from dialboard.web.action_forms import LeadForm, page_with_forms
from postmortems.sources.base import LastingError, SourceError
from postmortems.transactions import write_transaction

from .channels import CHANNELS
from .message import AddressError, Message
from .triggers import digest

MAX_RECIPIENTS = 50
LISTED = 30


class RecipientsForm(LeadForm):
    key = "recipients"
    addresses = forms.CharField(
        label="Email it to",
        max_length=10_000,
        required=False,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false"}),
        help_text="One address a line.",
    )

    def clean_addresses(self) -> list[str]:
        found: dict[str, str] = {}
        for line in filter(None, (each.strip(" ,\r") for each in re.split(r"[;\n]", self.cleaned_data["addresses"]))):
            for _, address in getaddresses([line]):
                try:
                    forms.EmailField(max_length=254).clean(address)
                except forms.ValidationError:
                    raise forms.ValidationError(f"“{line[:80]}” is not an email address.") from None
                found.setdefault(address.lower(), address)
        if len(found) > MAX_RECIPIENTS:
            raise forms.ValidationError(f"At most {MAX_RECIPIENTS} addresses. Use a mailing list for more.")
        return list(found.values())

    @write_transaction()
    def act(self) -> str:
        Recipient.objects.all().delete()
        Recipient.objects.bulk_create(Recipient(address=address) for address in self.cleaned_data["addresses"])
        return "Saved."


class SendTestForm(LeadForm):
    key = "test"
    channel = forms.ChoiceField(choices=[(name, name) for name in CHANNELS])

    def __init__(self, request: HttpRequest, message: Message) -> None:
        super().__init__(request)
        self.message = Message(f"Test: {message.subject}", message.lines, message.path)

    def act(self) -> str:
        channel, faults, sent = CHANNELS[self.cleaned_data["channel"]], [], 0
        if not (channel.is_set and (addresses := channel.addresses())):
            raise RefusedError(f"{channel.label} has nowhere to send to.")
        for to in addresses:
            try:
                channel.send(self.message, to, uuid4().hex)
                sent += 1
            except AddressError as error:
                faults.append(f"{to}: {error}")
            except SourceError as error:
                # The other errors' cure is a retry, which a test doesn't get.
                faults.append(str(error) if isinstance(error, LastingError) else error.cause)
                break
        if faults:
            others = [f"The test was sent to {sent} of {len(addresses)} addresses."] * bool(sent)
            raise RefusedError(" ".join([*faults[:5], *others]))
        return f"{channel.label}: the test was sent."


@for_leads
def digest_page(request: HttpRequest) -> HttpResponse:
    week = last_closed_week()
    message = digest(week, opening_lines(build_report(week, week)))
    context = {"preview": message, "channels": CHANNELS, "deliveries": Delivery.objects.order_by("-pk")[:LISTED]}
    recipients = RecipientsForm(request, addresses="\n".join(Recipient.addresses()))
    return page_with_forms(request, "reports/digest.html", context, recipients, SendTestForm(request, message))
