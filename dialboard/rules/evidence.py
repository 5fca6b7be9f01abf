"""The evidence on each cell of the table, from counts by day. The rows and the tolerance apply here."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from datetime import date, timedelta
from math import ceil
from typing import NamedTuple, Self

from .case_counts import CLEAN_AT, ON_FLOOR
from .dials import Dial, Value, dial, in_order
from .edits import Used
from .measures import Measure, Topic, measure
from .plans import Plan
from .scores import Score, TrialCounts, score
from .table import ZONES, Table
from .yields import Result

PLAN_DAYS = 14
PACE_DAYS = 28


class DayCount(NamedTuple):
    """A measure's sum over one day's runs in one zone and change type."""

    day: date
    zone: int
    change_type: str
    measure: Measure
    total: int


class Overdue(NamedTuple):
    """So many plans of one day, all alike, that no run has followed."""

    day: date
    plan: Plan
    total: int


def as_counts(result: str, total: int) -> TrialCounts:
    return TrialCounts(
        total * (result == Result.HIT), total * (result == Result.CLEAN), total * (result == Result.NO_ANSWER)
    )


@dataclass(frozen=True)
class Evidence:
    """One profile, dial and lower target. `vouching` and `too_low` are the measures of its clean runs."""

    profile: str
    dial: str
    target: Value
    score: Score
    clean_a_week: float
    vouching: list[Measure]
    too_low: dict[Measure, int]
    carried: dict[Measure, int]
    overdue_plans: int
    on_floor: int
    no_zone: int
    in_future: int

    @property
    def weeks_needed(self) -> int | None:
        return ceil(self.score.clean_runs_needed / self.clean_a_week) if self.clean_a_week else None


@dataclass
class _Entry:
    own: defaultdict[str, Counter[date]] = field(default_factory=lambda: defaultdict(Counter))
    carried: list[tuple[date, Measure, int]] = field(default_factory=list)
    overdue: Counter[date] = field(default_factory=Counter)


class EvidenceIndex:
    """All the evidence under one table."""

    def __init__(
        self,
        table: Table,
        counts: Iterable[DayCount],
        overdue: Iterable[Overdue],
        restarts: Mapping[str, Collection[date]],
        today: date,
    ) -> None:
        self.table, self.restarts, self.today = table, restarts, today
        self._used: Used = lambda _: {}
        self._entries: defaultdict[tuple[str | None, str, str], _Entry] = defaultdict(_Entry)
        self._cells: dict[tuple[str, str, int], dict[Value, Evidence]] = {}
        alike: defaultdict[tuple[int, str, Measure], list[tuple[date, int]]] = defaultdict(list)
        for day, zone, change_type, name, total in counts:
            alike[zone, change_type, name].append((day, total))
        for key, totals in alike.items():
            self._enter(*key, totals)
        for day, plan, total in overdue:
            for name, value in plan.dials.items():
                for target in () if plan.floors and dial(name).floor else dial(name).below(value):
                    self._entries[table.row_for(plan.zone, plan.change_type), name, str(target)].overdue[day] += total

    def _enter(self, zone: int, change_type: str, name: Measure, totals: list[tuple[date, int]]) -> None:
        row = self.table.row_for(zone, change_type) if zone in ZONES else None
        topic, *parts = name.split("/")
        if topic == Topic.TRIAL:
            own = self._entries[row, parts[0], parts[1]].own[parts[2]]
            for day, total in totals:
                own[day] = own.get(day, 0) + total
        elif (planned := self.table.row_for(int(parts[0]), parts[1])) != row:
            self._entries[planned, parts[2], parts[3]].carried += [(day, name, total) for day, total in totals]

    def using(self, used: Used) -> Self:
        """The same book, told where unset dials stand. The two share what they have worked out."""
        told = copy(self)
        told._used = used
        return told

    def dials(self, profile: str) -> list[Dial]:
        """Those that the row sets, and unset ones on which it has evidence."""
        tried = {name: "" for (row, name, _), entry in self._entries.items() if row == profile and entry.own}
        return in_order(self.table.rows[profile], tried)

    def cell(self, profile: str, name: str) -> dict[Value, Evidence]:
        """By target, lowest first."""
        each, setting = dial(name), self.table.rows[profile].get(name)
        needed = each.rank(setting or self._used(profile).get(name))
        if (key := (profile, name, needed)) not in self._cells:
            targets = each.below(setting or each.ladder[-1])
            self._cells[key] = {target: self._evidence(profile, each, target, needed) for target in targets}
        return self._cells[key]

    def scores(self, profile: str, name: str) -> dict[Value, Score]:
        return {target: found.score for target, found in self.cell(profile, name).items()}

    def everything(self) -> list[Evidence]:
        cells = [(profile, each.name) for profile in self.table.rows for each in self.dials(profile)]
        return [found for cell in cells for found in self.cell(*cell).values()]

    def _evidence(self, profile: str, each: Dial, target: Value, needed: int) -> Evidence:
        entry = self._entries.get((profile, each.name, str(target)), _Entry())
        days: defaultdict[str, Counter[date]] = defaultdict(Counter)
        vouching, too_low, carried, left_out = set[Measure](), Counter[Measure](), Counter[Measure](), Counter[str]()
        for outcome, totals in entry.own.items():
            name = measure(Topic.TRIAL, each.name, target, outcome)
            if outcome == ON_FLOOR:
                left_out[ON_FLOOR] += sum(totals.values())
            elif not outcome.startswith(CLEAN_AT):
                for day, total in totals.items():
                    days[outcome][min(day, self.today)] += total
            elif each.rank(each.read(outcome.removeprefix(CLEAN_AT))) < needed:
                too_low[name] += sum(totals.values())
            else:
                # A run dated ahead would come after a restart that is still to be made.
                past = {day: total for day, total in totals.items() if day <= self.today}
                left_out["future"] += sum(totals.values()) - sum(past.values())
                vouching |= {name} if past else set()
                days[Result.CLEAN].update(past)
        for day, name, total in entry.carried:
            carried[name] += total
            days[name.rpartition("/")[2]][min(day, self.today)] += total
        days[Result.NO_ANSWER].update(entry.overdue)
        hits, clean, unanswered = (days[result] for result in (Result.HIT, Result.CLEAN, Result.NO_ANSWER))
        counts = {
            d: TrialCounts(hits.get(d, 0), clean.get(d, 0), unanswered.get(d, 0)) for d in {*hits, *clean, *unanswered}
        }
        lately = sum(clean.get(self.today - timedelta(ago), 0) for ago in range(PACE_DAYS)) if clean else 0
        unzoned = self._entries.get((None, each.name, str(target)), _Entry())
        return Evidence(
            profile=profile,
            dial=each.name,
            target=target,
            score=score(counts, self.table.tolerance, self.restarts.get(profile, ())),
            clean_a_week=lately * 7 / PACE_DAYS,
            vouching=sorted(vouching),
            too_low=dict(too_low),
            carried=dict(carried),
            overdue_plans=entry.overdue.total(),
            on_floor=left_out[ON_FLOOR],
            no_zone=sum(sum(totals.values()) for totals in unzoned.own.values()),
            in_future=left_out["future"],
        )
