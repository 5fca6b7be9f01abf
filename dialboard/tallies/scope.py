"""A choice of runs, read from the tallies or as the runs themselves."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone

from dialboard.rules.measure_keys import Measure, Totals
from dialboard.rules.weeks import Week
from postmortems.models import IngestSettings, StoredRun, WeeklySpending
from postmortems.plain_sql import select_values

from .caching import cached_until_tallies_change
from .models import ALL_TIME, EVERY_REPO, NO_ZONE, Tally
from .packing import mark
from .sums import PackedRows, all_time_without, sum_of_rows, sum_of_weeks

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
        """The scope as the run list's URL says it."""
        ends = {"week": self.first} if self.first == self.last else {"from": self.first, "to": self.last}
        query = {name: str(week) for name, week in ends.items() if week} | self.filters
        if self.other_than:
            query["other_than"] = ",".join(self.other_than)
        return query

    @cached_until_tallies_change
    def totals(self) -> Totals:
        """Return the sums of every measure over these runs."""
        if self.first or self.repo:
            return sum_of_weeks(tuple(self._packed_by_week().values()))
        all_time = tuple(row.sums for row in _rows_of_all_time() if self._has(row))
        if self.last is None:
            return sum_of_rows(all_time)
        # Pages mostly ask about the latest weeks, which have few weeks after them and many before.
        later = replace(self, first=self.last + 1, last=None)._packed_by_week()
        return all_time_without(all_time, tuple(later.values()))

    @cached_until_tallies_change
    def weekly(self) -> Mapping[Week, Totals]:
        """Return the sums of each week that has runs."""
        return {week: sum_of_rows(rows) for week, rows in self._packed_by_week().items()}

    def count(self, *measures: Measure) -> int:
        """Return how many runs stand behind these measures, of which no run has two."""
        totals = self.totals()
        return sum(totals[measure].runs for measure in set(measures))

    def runs(self, *behind: Measure) -> QuerySet[StoredRun]:
        """Return the runs. With measures, return only the runs that have any of them."""
        runs = StoredRun.objects.filter(self._between("day") & self._of_its_kind())
        if self.repo:
            runs = runs.filter(repo=self.repo)
        has_any = Q()
        for measure in behind:
            has_any |= Q(contribution__marks__contains=mark(str(measure)))
        return runs.filter(has_any)

    def has_kind(self, zone: int | None, change_type: str) -> bool:
        """Say whether its filters let through a run of this zone and change type."""
        its_zone = UNKNOWN if zone is None else str(zone)
        if self.zone not in ("", its_zone) or change_type in self.other_than:
            return False
        return self.change_type in ("", change_type or UNKNOWN)

    def _packed_by_week(self) -> dict[Week, PackedRows]:
        by_monday = defaultdict(list)
        for row in _rows_of_weeks(self.repo or EVERY_REPO, self.first, self.last):
            if self._has(row):
                by_monday[row.monday].append(row.sums)
        return {Week(monday): tuple(by_monday[monday]) for monday in sorted(by_monday)}

    def _has(self, row: "_TallyRow") -> bool:
        return self.has_kind(None if row.zone == NO_ZONE else row.zone, row.change_type)

    def _between(self, column: str) -> Q:
        where = Q()
        if self.first:
            where &= Q((f"{column}__gte", self.first.monday))
        if self.last:
            where &= Q((f"{column}__lte", self.last.sunday))
        return where

    def _of_its_kind(self) -> Q:
        where = Q()
        if self.zone:
            where &= Q(zone=None if self.zone == UNKNOWN else int(self.zone))
        if self.change_type:
            where &= Q(change_type="" if self.change_type == UNKNOWN else self.change_type)
        if self.other_than:
            where &= ~Q(change_type__in=self.other_than)
        return where


class _TallyRow(NamedTuple):
    monday: date
    zone: int
    change_type: str
    sums: bytes


@cached_until_tallies_change
def _rows_of_weeks(repo: str, first: Week | None, last: Week | None) -> Sequence[_TallyRow]:
    """Return the weeks' rows of every zone and change type, so that all the rows of the table take one query."""
    start = first.monday if first else ALL_TIME + timedelta(1)
    return _rows(repo, start, last.monday if last else date.max)


@cached_until_tallies_change
def _rows_of_all_time() -> Sequence[_TallyRow]:
    return _rows(EVERY_REPO, ALL_TIME, ALL_TIME)


def _rows(repo: str, first: date, last: date) -> list[_TallyRow]:
    where = "repo = %s AND monday BETWEEN %s AND %s"
    stored = select_values(Tally, _TallyRow._fields, where, [repo, first.isoformat(), last.isoformat()])
    rows = []
    for monday, zone, change_type, sums in stored:
        rows.append(_TallyRow(monday, zone, change_type, bytes(sums)))
    return sorted(rows)


def today() -> date:
    return timezone.localdate(timezone=IngestSettings.current().zone)


def last_closed_week() -> Week:
    return Week.of(today()) + -1


def latest_week(day: date | None = None) -> Week | None:
    """Return the last week that has runs, or reviews with no run.

    Excluded runs, and those in the future, count only if there are no others. `day` is today, if it is known.
    """
    day = day or today()
    mondays = [monday for monday in _mondays_of_runless_reviews() if monday <= day]
    if of_runs := _last_monday_with_runs(day):
        mondays.append(of_runs)
    return Week(max(mondays)) if mondays else first_week()


@cached_until_tallies_change
def first_week() -> Week | None:
    """Return the first week with runs or any spending, or None until there is a run or a review."""
    of_runs = _first_monday()
    if of_runs is None and not _mondays_of_runless_reviews():
        return None
    return Week(min(filter(None, [of_runs, first_monday_of_runless_spending()])))


@cached_until_tallies_change
def first_monday_of_runless_spending() -> date | None:
    return WeeklySpending.objects.order_by("monday").values_list("monday", flat=True).first()


@cached_until_tallies_change
def _mondays_of_runless_reviews() -> Sequence[date]:
    if first_monday_of_runless_spending() is None:
        return []
    return list(WeeklySpending.objects.filter(is_review=True).values_list("monday", flat=True).distinct())


def _first_monday() -> date | None:
    where = "repo = %s AND monday > %s ORDER BY monday LIMIT 1"
    rows = select_values(Tally, ("monday",), where, [EVERY_REPO, ALL_TIME.isoformat()])
    return rows[0][0] if rows else None


def _last_monday_with_runs(day: date) -> date | None:
    where = "repo = %s AND monday > %s AND monday <= %s AND runs > 0 ORDER BY monday DESC LIMIT 1"
    rows = select_values(Tally, ("monday",), where, [EVERY_REPO, ALL_TIME.isoformat(), day.isoformat()])
    return rows[0][0] if rows else None


@cached_until_tallies_change
def known_repos() -> Sequence[str]:
    """Return the repositories that runs have."""
    return list(Tally.objects.filter(repo__gt=EVERY_REPO).order_by("repo").values_list("repo", flat=True).distinct())


def known_change_types() -> Sequence[str]:
    """Return the change types that runs have."""
    return sorted({row.change_type for row in _rows_of_all_time()} - {""})
