"""Read the tallies that are kept by day."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from dialboard.rules.history import DailyCounts, Stretch
from dialboard.rules.measure_keys import read_measure

from .caching import cached_until_tallies_change
from .models import DailyTally
from .packing import STRETCH_DAYS, unpack


class _StoredStretch(NamedTuple):
    first_day: date
    zone: int
    sums_by_change_type: tuple[tuple[str, bytes], ...]


# The stretches of the last read, under all that they were made from. A post changes one, and the rest are used again.
_unpacked: dict[_StoredStretch, Stretch] = {}


@cached_until_tallies_change
def history() -> Sequence[Stretch]:
    """Return every zone's stretches, oldest first."""
    global _unpacked
    known = _unpacked
    current = {stored: known.get(stored) or _unpack(stored) for stored in _stored_stretches()}
    _unpacked = current
    return list(current.values())


def _stored_stretches() -> Iterable[_StoredStretch]:
    grouped = defaultdict(list)
    rows = DailyTally.objects.order_by("pk").values_list("first_day", "zone", "change_type", "sums")
    for first_day, zone, change_type, sums in rows:
        grouped[first_day, zone].append((change_type, bytes(sums)))
    return [_StoredStretch(first_day, zone, tuple(sums)) for (first_day, zone), sums in grouped.items()]


def _unpack(stored: _StoredStretch) -> Stretch:
    days = {str(offset): stored.first_day + timedelta(offset) for offset in range(STRETCH_DAYS)}
    counts = []
    for change_type, sums in stored.sums_by_change_type:
        for text, by_offset in unpack(sums).items():
            measure = read_measure(text)
            if measure is not None:
                totals = {days[offset]: total for offset, total in by_offset.items()}
                counts.append(DailyCounts(stored.zone, change_type, measure, totals))
    return Stretch(stored.zone, counts)
