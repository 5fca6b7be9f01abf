"""Messages wait in the database until they are sent, so that each goes out once however often a task runs."""

from collections.abc import Callable, Collection
from dataclasses import asdict
from datetime import datetime, timedelta

from django.utils import timezone

from dialboard.reports.models import AnnouncedEvent, Delivery, Pause
from dialboard.rules.weeks import Week
from postmortems.models import IngestSettings
from postmortems.sources.base import LimitedError, SourceError
from postmortems.transactions import write_transaction

from .channels import CHANNELS, Channel
from .message import AddressError, Message
from .weekly import weekly_digest

LEASE = timedelta(minutes=5)
FIRST_RETRY = timedelta(minutes=1)
LONGEST_RETRY = timedelta(hours=1)
GIVE_UP_AFTER = timedelta(days=7)


def announce(keys: Collection[str], write: Callable[[list[str]], Message]) -> None:
    """Queues one message for every destination, about those of the events that have had none.

    A key names an event, such as `digest 2026-W30`. `write` gets the new keys, and is not called if there are none.
    """
    # Nearly always there are none, and then the write lock is not needed.
    if not _unannounced(keys):
        return
    with write_transaction():
        new_keys = _unannounced(keys)
        if new_keys:
            mark_announced(new_keys)
            _queue(write(new_keys))


def mark_announced(keys: Collection[str]) -> None:
    """Records that these events get no message from here on."""
    events = [AnnouncedEvent(key=key) for key in keys]
    AnnouncedEvent.objects.bulk_create(events, ignore_conflicts=True)


def _unannounced(keys: Collection[str]) -> list[str]:
    announced = set(AnnouncedEvent.objects.filter(key__in=keys).values_list("key", flat=True))
    return [key for key in keys if key not in announced]


def _queue(message: Message) -> None:
    deliveries = []
    for name, channel in CHANNELS.items():
        for address in channel.destinations:
            deliveries.append(Delivery(channel=name, to=address, message=asdict(message)))
    Delivery.objects.bulk_create(deliveries)


def send_due() -> None:
    """Sends the next few waiting messages by each channel that is on and not paused."""
    now = timezone.now()
    expired = Delivery.objects.filter(due_at__lte=now, created_at__lte=now - GIVE_UP_AFTER)
    if expired.exists():
        expired.update(due_at=None)
    paused = set(Pause.objects.filter(until__gt=now).values_list("channel", flat=True))
    for name, channel in CHANNELS.items():
        if channel.is_on and name not in paused:
            _send_batch(name, channel)


def _send_batch(name: str, channel: Channel) -> None:
    due = Delivery.objects.filter(channel=name, due_at__lte=timezone.now()).order_by("due_at", "pk")
    for delivery in due[: channel.messages_per_tick]:
        if not _claim(delivery):
            continue
        try:
            _deliver(channel, delivery)
        except AddressError as error:
            _record_failure(delivery, error)
        except SourceError as error:
            _record_failure(delivery, error)
            # Otherwise a hang would hold the worker, and a wrong password be tried, once for every address.
            _pause(name, error)
            return


def _claim(delivery: Delivery) -> bool:
    """Returns whether this worker gets to send it. If the worker dies, it comes due again when the lease ends."""
    unclaimed = Delivery.objects.filter(pk=delivery.pk, due_at=delivery.due_at)
    return unclaimed.update(due_at=timezone.now() + LEASE) == 1


def _deliver(channel: Channel, delivery: Delivery) -> None:
    """Sends the delivery and records that it is done, or raises SourceError."""
    if delivery.to in channel.addresses():
        message = _up_to_date(Message(**delivery.message))
        channel.send(message, delivery.to, delivery.token.hex)
        delivery.message = asdict(message)
        delivery.sent_at = timezone.now()
        delivery.problem = ""
    else:
        delivery.problem = "The address was taken off the list."
    delivery.due_at = None
    delivery.save()


def _up_to_date(message: Message) -> Message:
    """Returns a digest written afresh, since it may have waited for days, and any other message as it is.

    While runs are being rebuilt the figures are partial, so a digest then keeps the text that it was queued with.
    """
    if message.digest_week is None or IngestSettings.current().is_rebuilding:
        return message
    return weekly_digest(Week.parse(message.digest_week))


def _record_failure(delivery: Delivery, error: SourceError) -> None:
    delivery.due_at = _next_try(error, delivery.tries)
    delivery.problem = str(error)
    delivery.tries += 1
    delivery.save()


def _next_try(error: SourceError, tries: int) -> datetime | None:
    """Returns when to try a delivery again, or None if that can't help."""
    if isinstance(error, LimitedError):
        return error.until
    if isinstance(error, AddressError) and error.is_permanent:
        return None
    backoff: timedelta = FIRST_RETRY * 2 ** min(tries, 10)
    return timezone.now() + min(backoff, LONGEST_RETRY)


def _pause(channel_name: str, error: SourceError) -> None:
    until = error.until if isinstance(error, LimitedError) else timezone.now() + FIRST_RETRY
    Pause.objects.update_or_create(channel=channel_name, defaults={"until": until})
