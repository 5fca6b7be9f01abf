"""The trials that a row's own runs gave for one dial and target, gathered from the daily counts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple, TypeVar

from .dials import Value, dial
from .history import DailyCounts, Stretch
from .scores import TrialCounts
from .table_measures import CoverMeasure, OnFloorMeasure, SharedMeasure, TrialMeasure, UnansweredCoverMeasure
from .yields import Result

PACE_DAYS = 28

OfDialT = TypeVar("OfDialT", TrialMeasure, OnFloorMeasure, CoverMeasure, SharedMeasure, UnansweredCoverMeasure)


class RowRuns(NamedTuple):
    """Which of a zone's runs are a row's: those of one change type, or else all but those of some."""

    change_type: str
    other_than: frozenset[str]

    def include(self, change_type: str) -> bool:
        if self.change_type:
            return change_type == self.change_type
        return change_type not in self.other_than


EVERY_RUN = RowRuns(change_type="", other_than=frozenset())


@dataclass
class RowTrials:
    """The trials by day, and the runs that were left out of them."""

    days: dict[date, TrialCounts] = field(default_factory=dict)
    vouching_since: dict[TrialMeasure, date] = field(default_factory=dict)
    """The measures of the clean runs that count, each with its first day."""
    too_low: Counter[TrialMeasure] = field(default_factory=Counter)
    """The clean runs that had a lower setting than the row has."""
    on_floor: int = 0

    def add(self, day: date, counts: TrialCounts) -> None:
        self.days[day] = self.days[day] + counts if day in self.days else counts

    def add_days(self, days: Mapping[date, TrialCounts]) -> None:
        # The stretches of one zone share no day, and that is the quick case.
        if self.days.keys().isdisjoint(days):
            self.days.update(days)
            return
        for day, counts in days.items():
            self.add(day, counts)

    def turn_into_hits(self, clean_runs: Mapping[date, int]) -> None:
        for day, total in clean_runs.items():
            self.add(day, TrialCounts(hits=total, clean=-total))

    def settle_days_after(self, today: date) -> int:
        """Count the hits and missing answers of runs dated ahead as today's, and return how many clean ones wait.

        A clean run dated ahead would come after a restart that is still to be made.
        """
        waiting = 0
        for day in [day for day in self.days if day > today]:
            counts = self.days.pop(day)
            waiting += counts.clean
            self.add(today, TrialCounts(hits=counts.hits, no_answer=counts.no_answer))
        return waiting

    def clean_a_week(self, today: date) -> float:
        """Return the pace of clean runs in the four weeks up to today."""
        first = today - timedelta(PACE_DAYS - 1)
        return sum(counts.clean for day, counts in self.days.items() if first <= day <= today) * 7 / PACE_DAYS

    def note_vouching(self, measure: TrialMeasure, day: date) -> None:
        if day < self.vouching_since.get(measure, date.max):
            self.vouching_since[measure] = day

    @property
    def runs(self) -> int:
        """How many runs paid for more than the target, whether or not they count."""
        return sum(counts.paid for counts in self.days.values()) + self.too_low.total() + self.on_floor


def row_trials(stretches: Iterable[Stretch], runs: RowRuns, name: str, target: Value, least_rank: int) -> RowTrials:
    """Return the trials in some stretches. A clean run counts only if it had at least the setting of that rank."""
    question = (runs, name, target, least_rank)
    trials = RowTrials()
    for stretch in stretches:
        if question not in stretch.worked_out:
            stretch.worked_out[question] = _in_stretch(stretch, *question)
        part: RowTrials = stretch.worked_out[question]
        trials.add_days(part.days)
        trials.on_floor += part.on_floor
        if part.too_low:
            trials.too_low.update(part.too_low)
        for measure, day in part.vouching_since.items():
            trials.note_vouching(measure, day)
    return trials


def counts_of_dial(stretch: Stretch, kind: type[OfDialT], name: str) -> Sequence[DailyCounts[OfDialT]]:
    """Return a stretch's counts of one kind for one dial. They are sorted once, however many dials ask."""
    if kind not in stretch.worked_out:
        by_dial = defaultdict(list)
        for daily in stretch.of(kind):
            by_dial[daily.measure.dial].append(daily)
        stretch.worked_out[kind] = by_dial
    counts: Sequence[DailyCounts[OfDialT]] = stretch.worked_out[kind].get(name, ())
    return counts


def lost_covers(
    stretches: Iterable[Stretch], runs: RowRuns, name: str, gone: frozenset[str]
) -> list[DailyCounts[CoverMeasure]]:
    """Return a lane's clean runs that had a finding which only these other lanes reported too."""
    lost = []
    for stretch in stretches:
        for daily in counts_of_dial(stretch, CoverMeasure, name):
            if runs.include(daily.change_type) and daily.measure.is_lost_without(gone):
                lost.append(daily)
    return lost


def _in_stretch(stretch: Stretch, runs: RowRuns, name: str, target: Value, least_rank: int) -> RowTrials:
    trials = RowTrials()
    for floored in counts_of_dial(stretch, OnFloorMeasure, name):
        if floored.measure.target == target and runs.include(floored.change_type):
            trials.on_floor += sum(floored.totals.values())
    for daily in counts_of_dial(stretch, TrialMeasure, name):
        measure = daily.measure
        if measure.target != target or not runs.include(daily.change_type):
            continue
        if measure.result is Result.CLEAN:
            if dial(name).rank(measure.vouches_for) < least_rank:
                trials.too_low[measure] += sum(daily.totals.values())
                continue
            trials.note_vouching(measure, min(daily.totals))
        for day, total in daily.totals.items():
            trials.add(day, TrialCounts.of(measure.result, total))
    return trials


def dials_tried(stretches: Iterable[Stretch], runs: RowRuns) -> set[str]:
    """Return the table's dials on which the row's runs paid for more than some target."""
    names: set[str] = set()
    for stretch in stretches:
        if runs not in stretch.worked_out:
            counted: list[DailyCounts[TrialMeasure | OnFloorMeasure]] = [
                *stretch.of(TrialMeasure),
                *stretch.of(OnFloorMeasure),
            ]
            stretch.worked_out[runs] = {daily.measure.dial for daily in counted if runs.include(daily.change_type)}
        names |= stretch.worked_out[runs]
    return {name for name in names if dial(name).in_table}
