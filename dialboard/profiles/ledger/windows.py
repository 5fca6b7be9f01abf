"""Sum the runs before a cut and since.

Whole weeks come from the tallies. A week in which a cut began or ended is divided by reading its runs before that
moment, once: each day's sums are kept until one of its runs changes.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from dialboard.figures.acceptance import RevertedMeasure
from dialboard.rules.measure_keys import Measure, Sum, Totals, read_measure
from dialboard.rules.measures import ALL_RUNS
from dialboard.rules.promises import ALL_ROWS, RowPromise
from dialboard.rules.savings import measures
from dialboard.rules.savings.comparison import RowSums
from dialboard.rules.table import type_of, zone_of
from dialboard.rules.table_measures import AuditMeasure, TrialMeasure
from dialboard.rules.weeks import Week
from dialboard.tallies.caching import cached_until_tallies_change
from dialboard.tallies.days import history
from dialboard.tallies.models import ALL_TIME, EVERY_REPO, NO_ZONE, Contribution, Tally
from dialboard.tallies.packing import unpack
from postmortems.plain_sql import select_values

LEAST_WEEKS_BEFORE = 4
MOST_WEEKS_BEFORE = 13
ENOUGH_RUNS_BEFORE = 30

_KINDS = (
    measures.SampleMeasure,
    measures.SampleMeterMeasure,
    measures.AuditRunMeasure,
    measures.AuditFindingsMeasure,
    measures.RanAtMeasure,
    AuditMeasure,
    TrialMeasure,
)
_PREFIXES = (*[f"{kind.topic}/" for kind in _KINDS], str(ALL_RUNS), str(RevertedMeasure()))

_Sums: TypeAlias = Mapping[str, tuple[int, int]]
"""By a measure's text, its total and how many runs added to it."""
_DayOfRuns: TypeAlias = Mapping[tuple[int | None, str], _Sums]
"""By zone and change type."""


class Moment(NamedTuple):
    at: datetime
    day: date
    """In the team's time zone."""

    @property
    def week(self) -> Week:
        return Week.of(self.day)


class Window(NamedTuple):
    """A stretch of time. With no `end`, it takes every later run."""

    start: Moment
    end: Moment | None


class _Packed(NamedTuple):
    """A week's tally."""

    zone: int
    change_type: str
    sums: bytes


@dataclass(frozen=True)
class RowWindow:
    """A row's sums, and the day on which its runs before the cut begin."""

    runs: RowSums
    first_day: date


def is_in_row(row: RowPromise, zone: int | None, change_type: str) -> bool:
    if row.profile == ALL_ROWS:
        return True
    if not row.profile:
        return zone in (None, NO_ZONE)
    if zone != zone_of(row.profile):
        return False
    if type_of(row.profile):
        return change_type == type_of(row.profile)
    return change_type not in row.other_than


@cached_until_tallies_change
def row_windows(
    rows: tuple[RowPromise, ...], windows: tuple[Window, ...], last: Week | None, floors: tuple[str, ...]
) -> list[RowWindow]:
    """Return each row's sums inside the windows and just before the first. Weeks after `last` are left out."""
    start = windows[0].start
    final_end = windows[-1].end
    tallies = _tallies(_first_week_before(start.week), final_end.week if final_end else last)
    moments = [moment for window in windows for moment in window if moment]
    heads = {moment: _head(moment, floors) for moment in moments}

    found = []
    for row in rows:
        weekly = {week: _tallies_summed(_of_row(row, packed)) for week, packed in tallies.items()}
        its_heads = {moment: _head_of_row(row, head) for moment, head in heads.items()}
        compared = ALL_RUNS if row.profile == ALL_ROWS else measures.SampleMeasure("runs")
        weeks_before = _weeks_before(weekly, start.week, str(compared))
        before = _totals([its_heads[start], *[weekly[week] for week in weeks_before]])
        since = _since(windows, weekly, its_heads)
        found.append(RowWindow(RowSums(row, before, since), min([start.week, *weeks_before]).monday))
    return found


def _since(windows: Sequence[Window], weekly: Mapping[Week, _Sums], heads: Mapping[Moment, _Sums]) -> Totals:
    added = []
    less = []
    for start, end in windows:
        for week, sums in weekly.items():
            if start.week <= week and (end is None or week < end.week):
                added.append(sums)
        less.append(heads[start])
        if end:
            added.append(heads[end])
    return _totals(added, less)


def _weeks_before(weekly: Mapping[Week, _Sums], start: Week, compared: str) -> list[Week]:
    """Return the latest weeks with `compared` runs before the cut's own: four, or more where those have too few."""
    weeks: list[Week] = []
    runs = 0
    for week in sorted(weekly, reverse=True):
        if len(weeks) >= LEAST_WEEKS_BEFORE and runs >= ENOUGH_RUNS_BEFORE:
            break
        if week < start and compared in weekly[week]:
            weeks.append(week)
            runs += weekly[week][compared][0]
    return weeks


def _first_week_before(start: Week) -> Week:
    """Return the earliest week that a comparison may reach back to, from the last that has runs before the cut."""
    where = "repo = %s AND monday > %s AND monday < %s ORDER BY monday DESC LIMIT 1"
    latest = select_values(Tally, ("monday",), where, [EVERY_REPO, ALL_TIME.isoformat(), start.monday.isoformat()])
    return Week(latest[0][0]) + (1 - MOST_WEEKS_BEFORE) if latest else start


def _tallies(first: Week, last: Week | None) -> dict[Week, list[_Packed]]:
    bounds = [EVERY_REPO, first.monday.isoformat(), (last.monday if last else date.max).isoformat()]
    columns = ("monday", "zone", "change_type", "sums")
    tallies = select_values(Tally, columns, "repo = %s AND monday BETWEEN %s AND %s", bounds)
    by_monday = defaultdict(list)
    for monday, zone, change_type, sums in tallies:
        by_monday[monday].append(_Packed(zone, change_type, bytes(sums)))
    return {Week(monday): packed for monday, packed in by_monday.items()}


def _head(moment: Moment, floors: tuple[str, ...]) -> list[_DayOfRuns]:
    """Return the runs of a moment's week that came before it, day by day."""
    checksums = defaultdict(list)
    for stretch in history():
        if stretch.last_day < moment.week.monday:
            continue
        for daily in stretch.of(measures.ChecksumMeasure):
            for day, total in daily.totals.items():
                if moment.week.monday <= day <= moment.day:
                    checksums[day].append((daily.zone, daily.change_type, total))
    return [_day_of_runs(day, moment.at, tuple(sums), floors) for day, sums in checksums.items()]


@lru_cache(maxsize=256)
def _day_of_runs(day: date, before: datetime, checksums: tuple[object, ...], floors: tuple[str, ...]) -> _DayOfRuns:
    """Return the sums of a day's runs before a moment. They stand until the day's checksums or the floors change."""
    runs = Contribution.objects.filter(run__day=day, run__dated_at__lt=before)
    by_kind = defaultdict(list)
    for zone, change_type, packed in runs.values_list("run__zone", "run__change_type", "packed"):
        counts = unpack(packed)
        by_kind[zone, change_type].append({text: (counts[text], 1) for text in counts if text.startswith(_PREFIXES)})
    return {kind: _added(parts) for kind, parts in by_kind.items()}


def _head_of_row(row: RowPromise, head: Iterable[_DayOfRuns]) -> _Sums:
    parts = []
    for day in head:
        parts += [sums for (zone, change_type), sums in day.items() if is_in_row(row, zone, change_type)]
    return _added(parts)


def _of_row(row: RowPromise, packed: Iterable[_Packed]) -> tuple[bytes, ...]:
    return tuple(sums for zone, change_type, sums in packed if is_in_row(row, zone, change_type))


@lru_cache(maxsize=1024)
def _tallies_summed(packed: tuple[bytes, ...]) -> _Sums:
    parts = []
    for sums in packed:
        parts.append({text: both for text, both in unpack(sums).items() if text.startswith(_PREFIXES)})
    return _added(parts)


def _added(parts: Iterable[_Sums]) -> _Sums:
    added: dict[str, tuple[int, int]] = {}
    for part in parts:
        for text, (total, runs) in part.items():
            total_so_far, runs_so_far = added.get(text, (0, 0))
            added[text] = (total_so_far + total, runs_so_far + runs)
    return added


def _totals(added: Iterable[_Sums], less: Iterable[_Sums] = ()) -> Totals:
    taken_away = _added(less)
    sums: dict[Measure, Sum] = {}
    for text, (total, runs) in _added(added).items():
        less_total, less_runs = taken_away.get(text, (0, 0))
        measure = read_measure(text)
        if measure and runs > less_runs:
            sums[measure] = Sum(total - less_total, runs - less_runs)
    return Totals(sums)
