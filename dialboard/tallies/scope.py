"""A choice of runs, read from the tallies or as the runs themselves."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db import models
from django.db.models import Q, QuerySet
from django.utils import timezone

from dialboard.rules.measures import ALL_RUNS, Measure, Sum, Topic, Totals
from dialboard.rules.weeks import Week
from postmortems.models import IngestSettings, StoredRun

from .caching import remembered
from .models import EVERY_REPO, NO_ZONE, Tally

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Scope:
    """An empty value leaves that filter off. `zone` and `change_type` may be UNKNOWN."""

    first: Week | None = None
    last: Week | None = None
    repo: str = ""
    zone: str = ""
    change_type: str = ""
    other_than: tuple[str, ...] = ()
    """Change types to leave out, as a zone's row leaves out those with a row of their own."""

    @property
    def filters(self) -> dict[str, str]:
        named = {"repo": self.repo, "zone": self.zone, "change_type": self.change_type}
        return {name: value for name, value in named.items() if value}

    @property
    def query(self) -> dict[str, str]:
        """As the run list's URL says it."""
        ends = {"week": self.first} if self.first == self.last else {"from": self.first, "to": self.last}
        others = {"other_than": ",".join(self.other_than)} if self.other_than else {}
        return {name: str(week) for name, week in ends.items() if week} | self.filters | others

    def totals(self, topics: Iterable[Topic] = Topic) -> Totals:
        return self._totals(tuple(topics))

    def weekly(self, topics: Iterable[Topic]) -> Mapping[Week, Totals]:
        return self._weekly(tuple(topics))

    def count(self, *measures: Measure) -> int:
        """How many runs stand behind these measures, of which no run has two."""
        rows = self._tallies({name.partition("/")[0] for name in measures}).filter(measure__in=measures)
        return int(rows.aggregate(n=models.Sum("runs"))["n"] or 0)

    def runs(self, *behind: Measure) -> QuerySet[StoredRun]:
        """With measures, the runs that have any of them."""
        found = StoredRun.objects.filter(self._where(no_zone=None))
        if self.repo:
            found = found.filter(repo=self.repo)
        each = [("contribution__counts__contains", json.dumps(name) + ":") for name in behind]
        return found.filter(Q(*each, _connector=Q.OR))

    @remembered
    def _totals(self, topics: tuple[Topic, ...]) -> Totals:
        return Totals({name: Sum(total, runs) for name, total, runs in self._summed(topics, "measure")})

    @remembered
    def _weekly(self, topics: tuple[Topic, ...]) -> Mapping[Week, Totals]:
        found: defaultdict[date, dict[Measure, Sum]] = defaultdict(dict)
        for monday, name, total, runs in self._summed(topics, "monday", "measure"):
            found[monday][name] = Sum(total, runs)
        return {Week(monday): Totals(sums) for monday, sums in found.items()}

    def _summed(self, topics: Iterable[str], *columns: str) -> Iterable[tuple[Any, ...]]:
        return self._tallies(topics).values_list(*columns).annotate(models.Sum("total"), models.Sum("runs"))

    def _tallies(self, topics: Iterable[str]) -> QuerySet[Tally]:
        return Tally.objects.filter(self._where(no_zone=NO_ZONE), topic__in=list(topics), repo=self.repo or EVERY_REPO)

    def _where(self, no_zone: int | None) -> Q:
        where = Q()
        if self.first:
            where &= Q(day__gte=self.first.monday)
        if self.last:
            where &= Q(day__lte=self.last.sunday)
        if self.zone:
            where &= Q(zone=no_zone if self.zone == UNKNOWN else int(self.zone))
        if self.change_type:
            where &= Q(change_type="" if self.change_type == UNKNOWN else self.change_type)
        return where & ~Q(change_type__in=self.other_than) if self.other_than else where


def today() -> date:
    return timezone.localdate(timezone=IngestSettings.current().zone)


def last_closed_week() -> Week:
    return Week.of(today()) + -1


def latest_week() -> Week | None:
    """The last week that has runs. Excluded runs, and those in the future, count only when there are no others."""
    counted = Tally.objects.filter(topic=Topic.RUNS, repo=EVERY_REPO, measure=ALL_RUNS)
    day = counted.filter(day__lte=Week.of(today()).sunday).order_by("-day").values_list("day", flat=True).first()
    return Week.of(day) if day else first_week()


@remembered
def first_week() -> Week | None:
    day = Tally.objects.filter(topic=Topic.RUNS, repo=EVERY_REPO).order_by("day").values_list("day", flat=True).first()
    return Week.of(day) if day else None


@remembered
def known_values(column: str) -> Sequence[str]:
    """The repositories or change types that runs have."""
    found = Tally.objects.filter(topic=Topic.RUNS).order_by(column).values_list(column, flat=True).distinct()
    return [value for value in found if value]
