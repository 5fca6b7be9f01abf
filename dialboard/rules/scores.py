"""Wald's likelihood ratio over a dial's trials, and the watch score over audits and deviations.

A likelihood ratio may be looked at every week, where a confidence interval may not. Scores are kept as logarithms.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from math import ceil, exp, log

DEFAULT_TOLERANCE, LEAST_TOLERANCE, MOST_TOLERANCE = 0.10, 0.01, 0.25
DECISIVE = 20
LATEST_RUNS = 100

_DECISIVE, _BOUND, _HIT = log(DECISIVE), log(DECISIVE**2), log(3)


@dataclass(frozen=True)
class TrialCounts:
    hits: int = 0
    clean: int = 0
    no_answer: int = 0

    def __add__(self, other: "TrialCounts") -> "TrialCounts":
        return TrialCounts(self.hits + other.hits, self.clean + other.clean, self.no_answer + other.no_answer)

    @property
    def trials(self) -> int:
        return self.hits + self.clean

    @property
    def paid(self) -> int:
        return self.trials + self.no_answer


Days = Mapping[date, TrialCounts]


class State(StrEnum):
    NO_DATA = "no_data"
    UNANSWERED = "unanswered"
    SUPPORTED = "supported"
    EARNING = "earning"
    COLLECTING = "collecting"


@dataclass(frozen=True)
class Score:
    state: State
    value: float
    counts: TrialCounts
    clean_runs_needed: int


def score(days: Days, tolerance: float, restarts: Collection[date] = ()) -> Score:
    """A restart comes after its day's runs, and can only bring the score down."""
    clean, level = log((1 - tolerance / 3) / (1 - tolerance)), 0.0
    for day in sorted({*days, *restarts}):
        if counts := days.get(day):
            level = _held(level + counts.clean * clean - counts.hits * _HIT, -_BOUND)
        if day in restarts:
            level = min(level, 0.0)
    total = TrialCounts(
        *(sum(getattr(counts, name) for counts in days.values()) for name in ("hits", "clean", "no_answer"))
    )
    if not total.trials:
        state = State.NO_DATA
    elif level >= _DECISIVE:
        state = State.UNANSWERED if unanswered(_in_order(days), tolerance) else State.SUPPORTED
    else:
        state = State.EARNING if level <= -_DECISIVE else State.COLLECTING
    return Score(state, exp(level), total, max(0, ceil((_DECISIVE - level) / clean)))


def unanswered(days: Sequence[TrialCounts], tolerance: float) -> bool:
    """Whether over half the tolerance of the latest runs gave no answer. `days` are oldest first.

    The latest runs are whole days until there are 100. Further outages would fill that sooner, and could push a
    worse day out of it, so each longer stretch is tried too, until it holds 100 runs that answered.
    """
    seen = TrialCounts()
    for left, counts in reversed(list(enumerate(days))):
        seen += counts
        if (seen.paid >= LATEST_RUNS or not left) and round(seen.no_answer - seen.paid * tolerance / 2, 9) > 0:
            return True
        if seen.trials >= LATEST_RUNS:
            break
    return False


class Alarm(StrEnum):
    CATCHING = "catching"
    UNANSWERED = "unanswered"


def audit_alarm(days: Days, tolerance: float) -> tuple[date, Alarm] | None:
    """The first day on which the audits sounded. Later quiet days don't take it back."""
    in_order = _in_order(days)
    for count, (day, level) in enumerate(_watch(days, tolerance, least=0.0), 1):
        if level >= _DECISIVE:
            return day, Alarm.CATCHING
        if unanswered(in_order[:count], tolerance):
            return day, Alarm.UNANSWERED
    return None


def payoff_score(days: Days, tolerance: float) -> float:
    """The watch score of upward deviations, which may fall below 1."""
    levels = [level for _, level in _watch(days, tolerance, least=-_BOUND)]
    return exp(levels[-1]) if levels else 1.0


def _watch(days: Days, tolerance: float, least: float) -> Iterator[tuple[date, float]]:
    clean, level = log((1 - 3 * tolerance) / (1 - tolerance)), 0.0
    for day in sorted(days):
        level = _held(level + days[day].hits * _HIT + days[day].clean * clean, least)
        yield day, level


def _held(level: float, least: float) -> float:
    """So that old evidence can't outlive a real change."""
    return min(max(level, least), _BOUND)


def _in_order(days: Days) -> list[TrialCounts]:
    return [days[day] for day in sorted(days)]
