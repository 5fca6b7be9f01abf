"""Messages wait in the database until they are sent, so that each goes out once however often a task runs."""

from collections.abc import Callable, Collection
from dataclasses import asdict
from datetime import datetime, timedelta

from django.utils import timezone

from dialboard.reports.models import Delivery, Occasion, Pause
from postmortems.sources.base import LimitedError, SourceError
from postmortems.transactions import write_transaction

from .channels import CHANNELS, Channel, destinations
from .message import AddressError, Message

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
    with write_transaction():
        if new := unannounced():
            Occasion.objects.bulk_create(Occasion(key=key) for key in new)
            message = asdict(write(new))
            Delivery.objects.bulk_create(Delivery(channel=name, to=to, message=message) for name, to in destinations())


def pass_over(keys: Collection[str]) -> None:
    """These occasions never get a message."""
    Occasion.objects.bulk_create((Occasion(key=key) for key in keys), ignore_conflicts=True)


def send_due() -> None:
    stale = Delivery.objects.filter(due_at__lte=timezone.now(), created_at__lte=timezone.now() - GIVE_UP_AFTER)
    if stale.exists():
        stale.update(due_at=None)
    paused = set(Pause.objects.filter(until__gt=timezone.now()).values_list("channel", flat=True))
    for name, channel in CHANNELS.items():
        if channel.is_set and name not in paused:
            _take_turn(name, channel)


def _take_turn(name: str, channel: Channel) -> None:
    due = Delivery.objects.filter(channel=name, due_at__lte=timezone.now())
    for delivery in due.order_by("due_at", "pk")[: channel.a_turn]:
        # Whoever moves its time on has it. If they die, it comes due again.
        if not due.filter(pk=delivery.pk, due_at=delivery.due_at).update(due_at=timezone.now() + LEASE):
            continue
        error = _send(channel, delivery)
        if error and not isinstance(error, AddressError):
            # Otherwise a hang would hold the worker, and a wrong password be tried, once for every address.
            until = error.until if isinstance(error, LimitedError) else timezone.now() + FIRST_RETRY
            Pause.objects.update_or_create(channel=name, defaults={"until": until})
            return


def _send(channel: Channel, delivery: Delivery) -> SourceError | None:
    error, delivery.due_at = None, None
    if delivery.to not in channel.addresses():
        delivery.problem = "The address was taken off the list."
    else:
        try:
            channel.send(Message(**delivery.message), delivery.to, delivery.token.hex)
            delivery.sent_at, delivery.problem = timezone.now(), ""
        except SourceError as failure:
            error, delivery.due_at = failure, _next_try(failure, delivery.tries)
            delivery.problem, delivery.tries = str(failure), delivery.tries + 1
    delivery.save()
    return error


def _next_try(error: SourceError, tries: int) -> datetime | None:
    if isinstance(error, LimitedError):
        return error.until
    if isinstance(error, AddressError) and error.for_good:
        return None
    backoff: timedelta = FIRST_RETRY * 2 ** min(tries, 10)
    return timezone.now() + min(backoff, LONGEST_RETRY)
