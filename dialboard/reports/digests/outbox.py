"""Messages wait in the database until they are sent, so that each goes out once however often a task runs."""

from collections.abc import Callable, Collection
from dataclasses import asdict
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from dialboard.reports.models import Delivery, Occasion
from postmortems.models import Conventions
from postmortems.sources.base import LastingError, LimitedError, SourceError

from .channels import CHANNELS, destinations
from .message import Message

LEASE = timedelta(minutes=5)
FIRST_RETRY = timedelta(minutes=1)
LONGEST_RETRY = timedelta(hours=1)
GIVE_UP_AFTER = timedelta(days=7)


def announce(keys: Collection[str], write: Callable[[list[str]], Message]) -> None:
    """One message, on those of these occasions that have had none."""

    def unannounced() -> list[str]:
        known = set(Occasion.objects.filter(key__in=keys).values_list("key", flat=True))
        return [key for key in keys if key not in known]

    if not unannounced():
        return
    with transaction.atomic():
        Conventions.lock()
        if new := unannounced():
            Occasion.objects.bulk_create(Occasion(key=key) for key in new)
            message = asdict(write(new))
            Delivery.objects.bulk_create(Delivery(channel=name, to=to, message=message) for name, to in destinations())


def send_due() -> None:
    for name, channel in CHANNELS.items():
        waiting = Delivery.objects.filter(channel=name, due_at__isnull=False)
        for delivery in waiting.filter(due_at__lte=timezone.now()).order_by("due_at")[: channel.a_turn]:
            # Whoever moves its time on has it. If they die, it comes due again.
            if not waiting.filter(pk=delivery.pk, due_at=delivery.due_at).update(due_at=timezone.now() + LEASE):
                continue
            error = _send(delivery)
            if isinstance(error, LimitedError):
                waiting.filter(due_at__lt=error.until).update(due_at=error.until)
            if error and not isinstance(error, LastingError):
                break


def _send(delivery: Delivery) -> SourceError | None:
    channel, error = CHANNELS[delivery.channel], None
    delivery.due_at = None
    if channel.is_set and delivery.to not in channel.addresses():
        delivery.problem = "The address was taken off the list."
    elif timezone.now() < delivery.created_at + GIVE_UP_AFTER:
        try:
            channel.send(Message(**delivery.message), delivery.to, delivery.token.hex)
            delivery.sent_at, delivery.problem = timezone.now(), ""
        except SourceError as failure:
            error, backoff = failure, min(FIRST_RETRY * 2 ** min(delivery.tries, 10), LONGEST_RETRY)
            delivery.due_at = failure.until if isinstance(failure, LimitedError) else timezone.now() + backoff
            delivery.problem, delivery.tries = str(failure), delivery.tries + 1
    delivery.save()
    return error
