"""The evidence on each cell of the table. The rows, the restarts and the tolerance apply here, when it is read."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import date
from math import ceil
from typing import NamedTuple, Self

from .dials import Dial, LaneDial, Value, dial, in_order, lanes_off
from .history import DailyCounts, Overdue, Stretch, daily_counts
from .lane_holds import LaneHolds
from .recent_settings import Used
from .row_trials import EVERY_RUN, RowRuns, RowTrials, dials_tried, lost_covers, row_trials
from .scores import Score, State, TrialCounts, score
from .support import HeldScore
from .table import ZONES, Table, type_of, zone_of
from .table_measures import CarriedMeasure, CoverMeasure, TrialMeasure

PLAN_DAYS = 14


@dataclass(frozen=True)
class Evidence:
    """What the runs say of lowering one row's dial to one target. A bot's has no `profile`."""

    profile: str
    dial: str
    target: Value
    score: Score
    clean_a_week: float
    vouching: list[TrialMeasure]
    """The measures of the clean runs that count."""
    too_low: dict[TrialMeasure, int] = field(default_factory=dict)
    """The clean runs that don't count, because they had a lower setting than the row has."""
    carried: dict[CarriedMeasure, int] = field(default_factory=dict)
    """The hits and missing answers of runs that were planned for this row and ran in another."""
    uncovered: dict[CoverMeasure, int] = field(default_factory=dict)
    """The runs that count as a lane's hits because the lanes that covered for it are off."""
    overdue_plans: int = 0
    on_floor: int = 0
    no_zone: int = 0
    in_future: int = 0

    @property
    def held(self) -> str:
        """Why the loop's lanes can't go down this way at present, whatever the score. It is empty if they can."""
        return self.score.why if isinstance(self.score, HeldScore) else ""

    @property
    def outlook(self) -> State:
        """The score's state, or held where more clean runs would not let the dial go down."""
        if self.held and self.score.state is not State.EARNING:
            return State.HELD
        return self.score.state

    @property
    def weeks_needed(self) -> int | None:
        if not self.clean_a_week:
            return None
        return ceil(self.score.clean_runs_needed / self.clean_a_week)


class _Lowering(NamedTuple):
    profile: str
    dial: str
    target: Value


class EvidenceIndex:
    """All the evidence under one table. Each cell is worked out when it is first asked for."""

    def __init__(
        self,
        table: Table,
        history: Sequence[Stretch],
        overdue: Iterable[Overdue],
        restarts: Mapping[str, Collection[date]],
        today: date,
    ) -> None:
        self.table = table
        self.restarts = restarts
        self.today = today
        self._used: Used = lambda profile: {}
        self._holds = LaneHolds()
        self._cells: dict[tuple[str, str, int], dict[Value, Evidence]] = {}
        self._carried = _carried_by_lowering(table, history)
        self._overdue = _overdue_by_lowering(table, overdue)
        self._by_zone: defaultdict[int | None, list[Stretch]] = defaultdict(list)
        for stretch in history:
            self._by_zone[stretch.zone if stretch.zone in ZONES else None].append(stretch)

    def using(self, used: Used) -> Self:
        """Return the same index, told where unset dials stand. The two share what they have worked out."""
        told = copy(self)
        told._used = used
        return told

    def holding(self, holds: LaneHolds) -> Self:
        """Return the same index, told what keeps lanes on. The two share what they have worked out."""
        told = copy(self)
        told._holds = holds
        return told

    def dials(self, profile: str) -> list[Dial]:
        """Return the dials that the row sets, and the unset ones on which it has evidence."""
        tried = dials_tried(self._stretches_of(profile), self._runs_of(profile))
        return in_order(self.table.rows[profile], tried)

    def cell(self, profile: str, name: str) -> dict[Value, Evidence]:
        """Return the evidence on each lower target of a row's dial, lowest first."""
        setting = self.table.rows[profile].get(name)
        recent = None
        # Reading the latest runs is slow, and they never move a lane from on.
        if not setting and not isinstance(dial(name), LaneDial):
            recent = self._used(profile).get(name)
        least_rank = dial(name).rank(setting or recent or dial(name).presumed)
        key = (profile, name, least_rank)
        if key not in self._cells:
            targets = dial(name).targets(setting, recent)
            self._cells[key] = {
                target: self._evidence(_Lowering(profile, name, target), least_rank) for target in targets
            }
        held = self._holds.why_held(profile, self.table.rows[profile], dial(name))
        if held:
            return {target: _held(evidence, held) for target, evidence in self._cells[key].items()}
        return self._cells[key]

    def without_zone(self, name: str, target: Value) -> Evidence:
        """Return the evidence of the runs that have no zone, as if they were a row with no name."""
        key = ("", name, dial(name).rank(target))
        if key not in self._cells:
            self._cells[key] = {target: self._evidence(_Lowering("", name, target), least_rank=0)}
        return self._cells[key][target]

    def shared_only_with(self, profile: str, lane: LaneDial, others: frozenset[str]) -> int:
        """Count the row's runs in which a lane had a finding that some of `others` reported too, and no lane else."""
        lost = lost_covers(self._stretches_of(profile), self._runs_of(profile), lane.name, others)
        return sum(sum(daily.totals.values()) for daily in lost)

    def answered(self, profile: str, lane: LaneDial) -> int:
        """Count the row's runs in which a lane answered, even if it is off by now."""
        trials = row_trials(self._stretches_of(profile), self._runs_of(profile), lane.name, lane.ladder[0], 0)
        return sum(counts.trials for counts in trials.days.values())

    def scores(self, profile: str, name: str) -> dict[Value, Score]:
        return {target: evidence.score for target, evidence in self.cell(profile, name).items()}

    def everything(self) -> list[Evidence]:
        everything: list[Evidence] = []
        for profile in self.table.rows:
            for row_dial in self.dials(profile):
                everything += self.cell(profile, row_dial.name).values()
        return everything

    def _stretches_of(self, profile: str) -> list[Stretch]:
        return self._by_zone[zone_of(profile) if profile else None]

    def _runs_of(self, profile: str) -> RowRuns:
        if not profile:
            return EVERY_RUN
        return RowRuns(type_of(profile), frozenset(self.table.types_in(zone_of(profile))))

    def _evidence(self, lowering: _Lowering, least_rank: int) -> Evidence:
        profile, name, target = lowering
        trials = row_trials(self._stretches_of(profile), self._runs_of(profile), name, target, least_rank)
        uncovered = self._count_lost_covers_as_hits(profile, dial(name), trials)

        carried = Counter[CarriedMeasure]()
        for daily in self._carried.get(lowering, ()):
            for day, total in daily.totals.items():
                carried[daily.measure] += total
                trials.add(day, TrialCounts.of(daily.measure.result, total))

        overdue = self._overdue.get(lowering, Counter())
        for day, total in overdue.items():
            trials.add(day, TrialCounts(no_answer=total))

        in_future = trials.settle_days_after(self.today)
        vouching = [measure for measure, since in trials.vouching_since.items() if since <= self.today]
        return Evidence(
            profile=profile,
            dial=name,
            target=target,
            score=score(trials.days, self.table.tolerance, self.restarts.get(profile, ())),
            clean_a_week=trials.clean_a_week(self.today),
            vouching=sorted(vouching, key=str),
            too_low=dict(trials.too_low),
            carried=dict(carried),
            uncovered=uncovered,
            overdue_plans=overdue.total(),
            on_floor=trials.on_floor,
            no_zone=row_trials(self._by_zone[None], EVERY_RUN, name, target, least_rank).runs,
            in_future=in_future,
        )

    def _count_lost_covers_as_hits(self, profile: str, cut: Dial, trials: RowTrials) -> dict[CoverMeasure, int]:
        """Turn a lane's clean runs into hits where only lanes that are off covered for it, and return those runs."""
        if not isinstance(cut, LaneDial):
            return {}
        gone = lanes_off(self.table.rows.get(profile, {}), cut.loop)
        if not gone:
            return {}
        uncovered = Counter[CoverMeasure]()
        for daily in lost_covers(self._stretches_of(profile), self._runs_of(profile), cut.name, gone):
            uncovered[daily.measure] += sum(daily.totals.values())
            trials.turn_into_hits(daily.totals)
        return dict(uncovered)


def _held(evidence: Evidence, why: str) -> Evidence:
    return replace(evidence, score=HeldScore.of(evidence.score, why))


def _carried_by_lowering(
    table: Table, history: Iterable[Stretch]
) -> dict[_Lowering, list[DailyCounts[CarriedMeasure]]]:
    """Return what counts against the row that a run was planned for, where it ran in another row."""
    carried = defaultdict(list)
    for daily in daily_counts(history, CarriedMeasure):
        measure = daily.measure
        planned_for = table.row_for(measure.zone, measure.change_type)
        if planned_for != table.row_for(daily.zone, daily.change_type):
            carried[_Lowering(planned_for, measure.dial, measure.target)].append(daily)
    return carried


def _overdue_by_lowering(table: Table, overdue: Iterable[Overdue]) -> dict[_Lowering, Counter[date]]:
    """Return the plans that no run followed, by day, under each target that they were above."""
    by_lowering: defaultdict[_Lowering, Counter[date]] = defaultdict(Counter)
    for day, plan, total in overdue:
        profile = table.row_for(plan.zone, plan.change_type)
        for name, value in plan.settings.items():
            if plan.floors and dial(name).floor:
                continue
            for target in dial(name).below(value):
                by_lowering[_Lowering(profile, name, target)][day] += total
    return by_lowering
