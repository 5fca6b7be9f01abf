"""A choice of runs, read from the tallies or as the runs themselves."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

from django.db.models import Q, QuerySet
from django.utils import timezone

from dialboard.rules.measure_keys import Measure, Sum, Totals, read_measure
from dialboard.rules.weeks import Week
from postmortems.models import IngestSettings, StoredRun, WeeklySpending

from .caching import cached_until_tallies_change
from .models import ALL_TIME, EVERY_REPO, NO_ZONE, Tally
from .packing import mark, unpack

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
            return _combined(self.weekly().values())
        all_time = _summed(tuple(map(bytes, self._tallies().filter(monday=ALL_TIME).values_list("sums", flat=True))))
        if self.last is None:
            return all_time
        # Pages mostly ask about the latest weeks, which have few weeks after them and many before.
        later = replace(self, first=self.last + 1, last=None).weekly()
        return _combined([all_time], less=later.values())

    @cached_until_tallies_change
    def weekly(self) -> Mapping[Week, Totals]:
        """Return the sums of each week that has runs."""
        tallies = self._tallies().filter(monday__gt=ALL_TIME).filter(self._between("monday"))
        by_monday = defaultdict(list)
        for monday, sums in tallies.values_list("monday", "sums"):
            by_monday[monday].append(bytes(sums))
        return {Week(monday): _summed(tuple(packed)) for monday, packed in by_monday.items()}

    def count(self, *measures: Measure) -> int:
        """Return how many runs stand behind these measures, of which no run has two."""
        totals = self.totals()
        return sum(totals[measure].runs for measure in set(measures))

    def runs(self, *behind: Measure) -> QuerySet[StoredRun]:
        """Return the runs. With measures, return only the runs that have any of them."""
        runs = StoredRun.objects.filter(self._between("day") & self._of_its_kind(no_zone=None))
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

    def _tallies(self) -> QuerySet[Tally]:
        return Tally.objects.filter(self._of_its_kind(no_zone=NO_ZONE), repo=self.repo or EVERY_REPO)

    def _between(self, column: str) -> Q:
        where = Q()
        if self.first:
            where &= Q((f"{column}__gte", self.first.monday))
        if self.last:
            where &= Q((f"{column}__lte", self.last.sunday))
        return where

    def _of_its_kind(self, no_zone: int | None) -> Q:
        where = Q()
        if self.zone:
            where &= Q(zone=no_zone if self.zone == UNKNOWN else int(self.zone))
        if self.change_type:
            where &= Q(change_type="" if self.change_type == UNKNOWN else self.change_type)
        if self.other_than:
            where &= ~Q(change_type__in=self.other_than)
        return where


@lru_cache(maxsize=256)
def _summed(packed_rows: tuple[bytes, ...]) -> Totals:
    """Return the sum of some rows of tallies. A post changes one week, so the others' sums are used again."""
    totals: defaultdict[str, int] = defaultdict(int)
    runs: defaultdict[str, int] = defaultdict(int)
    for packed in packed_rows:
        for text, (its_total, its_runs) in unpack(packed).items():
            totals[text] += its_total
            runs[text] += its_runs
    sums = {}
    for text, total in totals.items():
        measure = read_measure(text)
        if measure is not None:
            sums[measure] = Sum(total, runs[text])
    return Totals(sums)


def _combined(added: Iterable[Totals], less: Iterable[Totals] = ()) -> Totals:
    signed = [(part, +1) for part in added] + [(part, -1) for part in less]
    if len(signed) == 1:
        return signed[0][0]
    totals = Counter[Measure]()
    runs = Counter[Measure]()
    for part, sign in signed:
        for measure, its_sum in part.sums.items():
            totals[measure] += sign * its_sum.total
            runs[measure] += sign * its_sum.runs
    return Totals({measure: Sum(totals[measure], count) for measure, count in runs.items() if count > 0})


def today() -> date:
    return timezone.localdate(timezone=IngestSettings.current().zone)


def last_closed_week() -> Week:
    return Week.of(today()) + -1


def latest_week() -> Week | None:
    """Return the last week that has runs, or reviews with no run.

    Excluded runs, and those in the future, count only if there are no others.
    """
    day = today()
    mondays = [monday for monday in _mondays_of_runless_reviews() if monday <= day]
    if of_runs := _mondays().filter(runs__gt=0, monday__lte=day).last():
        mondays.append(of_runs)
    return Week(max(mondays)) if mondays else first_week()


@cached_until_tallies_change
def first_week() -> Week | None:
    """Return the first week with runs or any spending, or None until there is a run or a review."""
    of_runs = _mondays().first()
    if of_runs is None and not _mondays_of_runless_reviews():
        return None
    of_spending = WeeklySpending.objects.order_by("monday").values_list("monday", flat=True).first()
    return Week(min(filter(None, [of_runs, of_spending])))


@cached_until_tallies_change
def _mondays_of_runless_reviews() -> Sequence[date]:
    return list(WeeklySpending.objects.filter(is_review=True).values_list("monday", flat=True).distinct())


def _mondays() -> "QuerySet[Tally, date]":
    weeks = Tally.objects.filter(repo=EVERY_REPO, monday__gt=ALL_TIME)
    return weeks.order_by("monday").values_list("monday", flat=True)


@cached_until_tallies_change
def known_repos() -> Sequence[str]:
    """Return the repositories that runs have."""
    return list(Tally.objects.filter(repo__gt=EVERY_REPO).order_by("repo").values_list("repo", flat=True).distinct())


@cached_until_tallies_change
def known_change_types() -> Sequence[str]:
    """Return the change types that runs have."""
    all_time = Tally.objects.filter(repo=EVERY_REPO, monday=ALL_TIME)
    return sorted(set(all_time.values_list("change_type", flat=True)) - {""})
