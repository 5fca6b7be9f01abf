"""Keep the tallies equal to the sum of the runs."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from django.db import connection
from django.dispatch import Signal

from dialboard.accounts.models import CostSettings
from dialboard.rules.costs import Attribution
from dialboard.rules.counting import count_run
from dialboard.rules.measures import EXCLUDED_RUNS, Measure
from dialboard.rules.weeks import Week
from postmortems.models import StoredRun
from postmortems.signals import Cause, Change

from .caching import renew_stamp
from .models import EVERY_REPO, NO_ZONE, Contribution, Tally

# The ORM's upsert can replace a value but not add to it. SQLite and PostgreSQL share this syntax.
_ADD = """
    INSERT INTO tallies_tally (topic, repo, day, measure, zone, change_type, monday, total, runs)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s)
    ON CONFLICT (topic, repo, day, measure, zone, change_type)
    DO UPDATE SET total = tallies_tally.total + excluded.total, runs = tallies_tally.runs + excluded.runs
"""
_TOUCH = """
    INSERT INTO tallies_weekversion (monday, version) VALUES (%s, 1)
    ON CONFLICT (monday) DO UPDATE SET version = tallies_weekversion.version + 1
"""


COUNTERS: list[Callable[[Sequence[Change], Attribution], Mapping[str, Mapping[Measure, int]]]] = []
"""A part above the tallies adds its own measures here, for each run that exists after the changes."""

recounted = Signal()
"""Sent with `runs`, a list of Recounted, and their `cause`."""


class Recounted(NamedTuple):
    change: Change
    old: Mapping[Measure, int]
    new: Mapping[Measure, int]


class _Cell(NamedTuple):
    repo: str
    day: date
    zone: int
    change_type: str


class _Deltas:
    def __init__(self) -> None:
        self.cells: defaultdict[_Cell, defaultdict[Measure, list[int]]] = defaultdict(
            lambda: defaultdict(lambda: [0, 0])
        )

    def add(self, run: StoredRun, counts: Mapping[Measure, int], sign: int) -> None:
        for repo in (run.repo, EVERY_REPO):
            cell = self.cells[_Cell(repo, run.day, NO_ZONE if run.zone is None else run.zone, run.change_type)]
            for measure, value in counts.items():
                delta = cell[measure]
                delta[0] += sign * value
                delta[1] += sign

    def write(self) -> None:
        rows = [
            (measure.partition("/")[0], cell.repo, day, measure, cell.zone, cell.change_type, monday, total, runs)
            for cell, deltas in self.cells.items()
            for day, monday in [(cell.day.isoformat(), Week.of(cell.day).monday.isoformat())]
            for measure, (total, runs) in deltas.items()
            if total or runs
        ]
        with connection.cursor() as cursor:
            cursor.executemany(_ADD, rows)
            cursor.executemany(_TOUCH, list({(row[6],) for row in rows}))
        if any(row[-1] < 0 for row in rows):
            Tally.objects.filter(runs=0).delete()
        if rows:
            renew_stamp()


def recount(changes: list[Change], cause: Cause, **_: object) -> None:
    """Subtract what each run added before, and add what it counts for now."""
    attribution = CostSettings.current().attribution
    before = Contribution.objects.in_bulk([change.id for change in changes if change.old])
    further = [count(changes, attribution) for count in COUNTERS]
    deltas, contributions, runs = _Deltas(), [], []
    for change in changes:
        old, new = json.loads(before[change.id].counts) if change.old else {}, {}
        if change.old:
            deltas.add(change.old, old, -1)
        if change.new:
            new = {EXCLUDED_RUNS: 1} if change.new.excluded else count_run(change.new.run, attribution)
            for counts in () if change.new.excluded else further:
                new |= counts[change.id]
            deltas.add(change.new, new, +1)
            contributions.append(Contribution(run_id=change.id, counts=json.dumps(new, separators=(",", ":"))))
        runs.append(Recounted(change, old, new))
    if gone := [change.id for change in changes if not change.new]:
        Contribution.objects.filter(pk__in=gone).delete()
    Contribution.objects.bulk_create(
        contributions, update_conflicts=True, unique_fields=["run"], update_fields=["counts"]
    )
    deltas.write()
    recounted.send(Contribution, runs=runs, cause=cause)
