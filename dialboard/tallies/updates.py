"""Keep the tallies equal to the sum of the runs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple, TypeAlias

from django.db import connection

from dialboard.rules.cuts.sheet import RunSheet, sheet_json
from dialboard.rules.measure_keys import Measure, measure_text, read_measure
from dialboard.rules.measures import ALL_RUNS
from dialboard.rules.weeks import Week
from postmortems.models import StoredRun
from postmortems.plain_sql import select_values, slots
from postmortems.signals import Change

from .caching import new_stamp, renew_stamp
from .models import ALL_TIME, EVERY_REPO, NO_ZONE, Contribution, DailyTally, Tally
from .packing import first_day_of_stretch, mark, pack, unpack

CountsByText: TypeAlias = dict[str, int]
"""One run's counts, under its measures' texts. Those of a measure that no longer exists can still be subtracted."""

# Plain SQL, since every post runs these and the ORM takes longer to build them than the database to run them.
# SQLite and PostgreSQL share this syntax.
_SAVE_TALLY = """
    INSERT INTO tallies_tally (key, repo, monday, zone, change_type, runs, sums) VALUES (%s, %s, %s, %s, %s, %s, %s)
    ON CONFLICT (key) DO UPDATE SET runs = excluded.runs, sums = excluded.sums
"""
_SAVE_DAILY_TALLY = """
    INSERT INTO tallies_dailytally (key, first_day, zone, change_type, sums) VALUES (%s, %s, %s, %s, %s)
    ON CONFLICT (key) DO UPDATE SET sums = excluded.sums
"""
_SAVE_CONTRIBUTION = """
    INSERT INTO tallies_contribution (run_id, marks, packed, sheet) VALUES (%s, %s, %s, %s)
    ON CONFLICT (run_id) DO UPDATE SET marks = excluded.marks, packed = excluded.packed, sheet = excluded.sheet
"""
_RAISE_WEEK_VERSION = """
    INSERT INTO tallies_weekversion (monday, version, stamp) VALUES (%s, %s, %s)
    ON CONFLICT (monday) DO UPDATE SET version = tallies_weekversion.version + excluded.version, stamp = excluded.stamp
"""


class CountedRun(NamedTuple):
    """What is derived from one run. An excluded run has no sheet."""

    counts: Mapping[Measure, int]
    sheet: RunSheet | None


def earlier_counts(changes: Sequence[Change]) -> dict[str, CountsByText]:
    """Return what each of these runs has added to the tallies so far, by the run's id."""
    ids = [change.id for change in changes if change.old]
    if not ids:
        return {}
    stored = Contribution.objects.filter(pk__in=ids).values_list("pk", "packed")
    return {run_id: unpack(packed) for run_id, packed in stored}


def update_tallies(
    changes: Sequence[Change], before: Mapping[str, CountsByText], after: Mapping[str, CountedRun]
) -> None:
    """Subtract what each run added before, and add what it counts for now. Both are by the run's id."""
    differences = _Differences()
    contributions = []
    for change in changes:
        if change.old:
            differences.add(change.old, before.get(change.id, {}), sign=-1)
        if change.new:
            counted = after[change.id]
            counts = {measure_text(measure): value for measure, value in counted.counts.items()}
            differences.add(change.new, counts, sign=+1)
            sheet = pack(sheet_json(counted.sheet)) if counted.sheet else b""
            contributions.append((change.id, "".join(map(mark, counts)), pack(counts), sheet))

    gone = [change.id for change in changes if not change.new]
    if gone:
        Contribution.objects.filter(pk__in=gone).delete()
    _execute_many(_SAVE_CONTRIBUTION, contributions)
    differences.save()


class _TallyKey(NamedTuple):
    repo: str
    monday: date
    zone: int
    change_type: str


class _DailyTallyKey(NamedTuple):
    first_day: date
    zone: int
    change_type: str


def _as_text(key: _TallyKey | _DailyTallyKey) -> str:
    return " ".join(map(str, key))


class _Difference:
    """How far the totals of one tally, and the numbers of runs behind them, have to move."""

    def __init__(self) -> None:
        self.totals: defaultdict[str, int] = defaultdict(int)
        self.runs: defaultdict[str, int] = defaultdict(int)

    def __bool__(self) -> bool:
        return any(self.totals.values()) or any(self.runs.values())

    def add(self, counts: CountsByText, sign: int) -> None:
        for text, value in counts.items():
            self.totals[text] += sign * value
            self.runs[text] += sign

    def apply(self, sums: dict[str, list[int]]) -> None:
        for text, difference in self.totals.items():
            total, runs = sums.pop(text, (0, 0))
            runs += self.runs[text]
            if runs:
                sums[text] = [total + difference, runs]


class _Differences:
    """What a batch of changes does to the tallies, gathered so that each row is read and written once."""

    def __init__(self) -> None:
        self.weekly: defaultdict[_TallyKey, _Difference] = defaultdict(_Difference)
        self.daily: defaultdict[_DailyTallyKey, Counter[tuple[str, str]]] = defaultdict(Counter)

    def add(self, run: StoredRun, counts: CountsByText, sign: int) -> None:
        zone = NO_ZONE if run.zone is None else run.zone
        monday = Week.of(run.day).monday
        for repo, week in (run.repo, monday), (EVERY_REPO, monday), (EVERY_REPO, ALL_TIME):
            self.weekly[_TallyKey(repo, week, zone, run.change_type)].add(counts, sign)

        first_day = first_day_of_stretch(run.day)
        offset = str((run.day - first_day).days)
        daily = self.daily[_DailyTallyKey(first_day, zone, run.change_type)]
        for text, value in counts.items():
            measure = read_measure(text)
            # A measure that no longer exists may have been kept by day.
            if measure is None or measure.by_day:
                daily[text, offset] += sign * value

    def save(self) -> None:
        weekly = {key: difference for key, difference in self.weekly.items() if difference}
        daily = {key: difference for key, difference in self.daily.items() if any(difference.values())}
        self._mark_weeks({key.monday for key in weekly})
        if not (weekly or daily):
            return
        _save_tallies(weekly)
        _save_daily_tallies(daily)
        renew_stamp()

    def _mark_weeks(self, with_other_sums: set[date]) -> None:
        """Raise the version of each week whose sums changed. A sheet can change without them, so all get a stamp."""
        rows = []
        for monday in {key.monday for key in self.weekly} - {ALL_TIME}:
            rows.append((monday.isoformat(), int(monday in with_other_sums), new_stamp()))
        _execute_many(_RAISE_WEEK_VERSION, rows)


def _stored_sums(model: type[Tally | DailyTally], keys: Iterable[_TallyKey | _DailyTallyKey]) -> dict[str, bytes]:
    texts = [_as_text(key) for key in keys]
    rows = select_values(model, ("key", "sums"), f"key IN {slots(texts)}", texts)
    return {row[0]: row[1] for row in rows}


def _save_tallies(differences: Mapping[_TallyKey, _Difference]) -> None:
    stored = _stored_sums(Tally, differences)
    rows = []
    emptied = []
    for key, difference in differences.items():
        pk = _as_text(key)
        sums = unpack(stored[pk]) if pk in stored else {}
        difference.apply(sums)
        if sums:
            runs, _ = sums.get(measure_text(ALL_RUNS), (0, 0))
            rows.append((pk, key.repo, key.monday.isoformat(), key.zone, key.change_type, runs, pack(sums)))
        else:
            emptied.append(pk)
    _execute_many(_SAVE_TALLY, rows)
    if emptied:
        Tally.objects.filter(pk__in=emptied).delete()


def _save_daily_tallies(differences: Mapping[_DailyTallyKey, Counter[tuple[str, str]]]) -> None:
    stored = _stored_sums(DailyTally, differences)
    rows = []
    emptied = []
    for key, difference in differences.items():
        pk = _as_text(key)
        sums = unpack(stored[pk]) if pk in stored else {}
        _apply_by_day(difference, sums)
        if sums:
            rows.append((pk, key.first_day.isoformat(), key.zone, key.change_type, pack(sums)))
        else:
            emptied.append(pk)
    _execute_many(_SAVE_DAILY_TALLY, rows)
    if emptied:
        DailyTally.objects.filter(pk__in=emptied).delete()


def _apply_by_day(difference: Counter[tuple[str, str]], sums: dict[str, dict[str, int]]) -> None:
    for (text, offset), value in difference.items():
        totals = sums.pop(text, {})
        total = totals.pop(offset, 0) + value
        if total > 0:
            totals[offset] = total
        if totals:
            sums[text] = totals


def _execute_many(sql: str, rows: Sequence[Sequence[str | int | bytes]]) -> None:
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(sql, rows)
