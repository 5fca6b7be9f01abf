from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from django.core.management import CommandError, CommandParser

from dialboard.client import collect
from dialboard.client.collect import CollectError, DeliveryStatus
from dialboard.client.collect_options import DESCRIPTION, add_collect_options
from dialboard.client.collect_setup import CollectSetup
from dialboard.intake.collecting import current_setup
from dialboard.management.base import DialboardCommand
from postmortems.ingest import Incoming, IngestStatus, Outcome, ingest
from postmortems.models import Source
from postmortems.transcripts.documents import CollectedDocument

_DELIVERIES = {
    IngestStatus.NEW: DeliveryStatus.NEW,
    IngestStatus.SEEN: DeliveryStatus.SEEN,
    IngestStatus.DELETED: DeliveryStatus.DELETED,
}


class ThisInstallation:
    next_step = "To see the bill, run: dialboard serve"

    def setup(self) -> CollectSetup:
        return current_setup()

    def deliver(self, documents: Sequence[CollectedDocument]) -> list[tuple[DeliveryStatus, str]]:
        batch = [Incoming(document.body, Source.FILE, document.origin, backfill=True) for document in documents]
        return [_delivery(outcome) for outcome in ingest(batch)]


def _delivery(outcome: Outcome) -> tuple[DeliveryStatus, str]:
    if outcome.status in _DELIVERIES:
        return _DELIVERIES[outcome.status], ""
    return DeliveryStatus.REFUSED, outcome.problem


class Command(DialboardCommand):
    help = DESCRIPTION

    def add_arguments(self, parser: CommandParser) -> None:
        add_collect_options(parser)

    def handle(self, **options: Any) -> None:
        try:
            collect.run(Namespace(**options), ThisInstallation())
        except CollectError as error:
            raise CommandError(str(error)) from None
