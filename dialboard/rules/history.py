"""Counts by day, for the scores that depend on the order of runs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Generic, NamedTuple, TypeVar

from .measure_keys import Measure
from .plans import Plan

M = TypeVar("M", bound=Measure, covariant=True)


@dataclass(frozen=True)
class DailyCounts(Generic[M]):
    """One measure's total on each day, over the runs of one zone and change type."""

    zone: int
    change_type: str
    measure: M
    totals: dict[date, int]


class Stretch:
    """The daily counts of one zone over a few weeks. The stretches of a zone share no day.

    A stretch never changes, so what is worked out from it is kept with it. A new run replaces one stretch, and only
    that one is worked through again, however long the history is.
    """

    def __init__(self, zone: int, counts: Iterable[DailyCounts[Measure]]) -> None:
        self.zone = zone
        self.counts = list(counts)
        self.last_day = max((max(daily.totals) for daily in self.counts), default=date.min)
        self.worked_out: dict[Any, Any] = {}
        self._by_kind: defaultdict[type[Measure], list[Any]] = defaultdict(list)
        for daily in self.counts:
            self._by_kind[type(daily.measure)].append(daily)

    def of(self, kind: type[M]) -> Sequence[DailyCounts[M]]:
        return self._by_kind.get(kind, ())

    def until(self, last_day: date) -> "Stretch":
        """Return the stretch without the days after this one."""
        if self.last_day <= last_day:
            return self
        if last_day not in self.worked_out:
            earlier = []
            for daily in self.counts:
                totals = {day: total for day, total in daily.totals.items() if day <= last_day}
                if totals:
                    earlier.append(DailyCounts(daily.zone, daily.change_type, daily.measure, totals))
            self.worked_out[last_day] = Stretch(self.zone, earlier)
        shortened: Stretch = self.worked_out[last_day]
        return shortened


def daily_counts(history: Iterable[Stretch], kind: type[M]) -> list[DailyCounts[M]]:
    """Return the counts of one kind of measure, from every stretch."""
    return [daily for stretch in history for daily in stretch.of(kind)]


class Overdue(NamedTuple):
    """So many plans of one day, all alike, that no run has followed."""

    day: date
    plan: Plan
    total: int
