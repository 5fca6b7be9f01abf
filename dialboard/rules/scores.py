"""Wald's likelihood ratio over a dial's trials, and the watch score over audits and deviations.

A likelihood ratio may be looked at every week, where a confidence interval may not. A score's `level` is its logarithm.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from math import ceil, exp, log
from typing import TypeAlias

from .yields import Result

DEFAULT_TOLERANCE = 0.10
LEAST_TOLERANCE = 0.01
MOST_TOLERANCE = 0.25
DECISIVE = 20
LATEST_RUNS = 100

_DECISIVE_LEVEL = log(DECISIVE)
_HIT_STEP = log(3)
# A review may fail on just the changes that have defects, so a missing answer weighs most of a hit.
_NO_ANSWER_STEP = log(2)
# A level stays within this distance of zero, so that old evidence can't outlive a real change.
_BOUND = log(DECISIVE**2)


@dataclass(frozen=True, slots=True)
class TrialCounts:
    hits: int = 0
    clean: int = 0
    no_answer: int = 0

    @classmethod
    def of(cls, result: Result, runs: int) -> "TrialCounts":
        """Return the counts of so many runs with one result."""
        if result is Result.HIT:
            return cls(hits=runs)
        if result is Result.CLEAN:
            return cls(clean=runs)
        return cls(no_answer=runs)

    def __add__(self, other: "TrialCounts") -> "TrialCounts":
        return TrialCounts(self.hits + other.hits, self.clean + other.clean, self.no_answer + other.no_answer)

    @property
    def trials(self) -> int:
        """The runs that answered."""
        return self.hits + self.clean

    @property
    def paid(self) -> int:
        """The runs that paid for the effort, whether or not it answered."""
        return self.trials + self.no_answer


NO_TRIALS = TrialCounts()

Days: TypeAlias = Mapping[date, TrialCounts]


class State(StrEnum):
    NO_DATA = "no_data"
    UNANSWERED = "unanswered"
    SUPPORTED = "supported"
    EARNING = "earning"
    COLLECTING = "collecting"
    HELD = "held"
    """The score allows it, but a rule on a loop's lanes does not."""


@dataclass(frozen=True)
class Score:
    state: State
    value: float
    counts: TrialCounts
    clean_runs_needed: int


def score(days: Days, tolerance: float, restarts: Collection[date] = ()) -> Score:
    """Return the score for going without some effort. A restart follows its day's runs, and never raises the score."""
    clean_step = log((1 - tolerance / 3) / (1 - tolerance))
    in_order = sorted([*days, *(day for day in restarts if day not in days)])
    level = 0.0
    level_of_answers = 0.0
    hits = clean = no_answer = 0
    for day in in_order:
        counts = days.get(day, NO_TRIALS)
        hits += counts.hits
        clean += counts.clean
        no_answer += counts.no_answer
        step = counts.clean * clean_step - counts.hits * _HIT_STEP
        highest = 0.0 if day in restarts else _BOUND
        level = _within(level + step - counts.no_answer * _NO_ANSWER_STEP, highest)
        level_of_answers = _within(level_of_answers + step, highest)

    total = TrialCounts(hits, clean, no_answer)
    newest_first = (days[day] for day in reversed(in_order) if day in days)
    state = _state(level, level_of_answers, total, newest_first, tolerance)
    clean_runs_needed = max(0, ceil((_DECISIVE_LEVEL - level) / clean_step))
    return Score(state, exp(level), total, clean_runs_needed)


def _within(level: float, highest: float) -> float:
    if level > highest:
        return highest
    return -_BOUND if level < -_BOUND else level


def _state(
    level: float, level_of_answers: float, total: TrialCounts, newest_first: Iterable[TrialCounts], tolerance: float
) -> State:
    """Return the state. Missing answers can hold a dial up, but only hits can show that it earns its keep."""
    if not total.trials:
        return State.NO_DATA
    if level_of_answers <= -_DECISIVE_LEVEL:
        return State.EARNING
    if level_of_answers < _DECISIVE_LEVEL:
        return State.COLLECTING
    if total.no_answer and _too_many_unanswered(newest_first, tolerance):
        return State.UNANSWERED
    return State.SUPPORTED if level >= _DECISIVE_LEVEL else State.COLLECTING


def _too_many_unanswered(newest_first: Iterable[TrialCounts], tolerance: float) -> bool:
    """Say whether over half the tolerance of the latest runs gave no answer.

    The latest runs are whole days until there are 100. Further outages would fill that sooner, and could push a
    worse day out of it, so each longer period is tried too, until it holds 100 runs that answered.
    """

    def too_many(seen: TrialCounts) -> bool:
        return round(seen.no_answer - seen.paid * tolerance / 2, 9) > 0

    seen = NO_TRIALS
    for counts in newest_first:
        seen += counts
        if seen.paid >= LATEST_RUNS and too_many(seen):
            return True
        if seen.trials >= LATEST_RUNS:
            return False
    return too_many(seen)


class Alarm(StrEnum):
    CATCHING = "catching"
    UNANSWERED = "unanswered"


def audit_alarm(days: Days, tolerance: float) -> tuple[date, Alarm] | None:
    """Return the first day on which the audits sounded, and why. Later quiet days don't take it back."""
    catching = 0.0
    failing = 0.0
    for day in sorted(days):
        counts = days[day]
        catching = max(0.0, catching + _watch_step(counts.hits, counts.clean, tolerance))
        if catching >= _DECISIVE_LEVEL:
            return day, Alarm.CATCHING
        failing = max(0.0, failing + _watch_step(counts.no_answer, counts.trials, tolerance / 2))
        if failing >= _DECISIVE_LEVEL:
            return day, Alarm.UNANSWERED
    return None


def payoff_score(days: Days, tolerance: float) -> float:
    """Return the watch score of upward deviations, which may fall below 1."""
    level = 0.0
    for day in sorted(days):
        level = _within(level + _watch_step(days[day].hits, days[day].clean, tolerance), _BOUND)
    return exp(level)


def _watch_step(events: int, others: int, rate: float) -> float:
    """Return how far some runs move a watch level, which asks whether events come at `rate` or at three times that."""
    return events * _HIT_STEP + others * log((1 - 3 * rate) / (1 - rate))
