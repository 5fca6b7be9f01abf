"""What the lead's ratings of a shadow lane's findings come to."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from dialboard.rules.weeks import Week

RATED_NEEDED = 40
USEFUL_PERCENT = 15
WRONG_A_WEEK = 3


class Mark(StrEnum):
    USEFUL = "useful"
    NOT_USEFUL = "not_useful"
    WRONG = "wrong"


class ShadowStage(StrEnum):
    IN_SHADOW = "in_shadow"
    SENT_BACK = "sent_back"
    READY = "ready"


@dataclass(frozen=True)
class ShadowStanding:
    """The counts are of runs after `sent_back_in`, the last week with too many wrong findings."""

    rated: int
    useful: int
    wrong: int
    sent_back_in: Week | None

    @property
    def stage(self) -> ShadowStage:
        if self.rated >= RATED_NEEDED and self.useful * 100 >= self.rated * USEFUL_PERCENT:
            return ShadowStage.READY
        if self.sent_back_in and not self.rated:
            return ShadowStage.SENT_BACK
        return ShadowStage.IN_SHADOW


def standing(ratings: Collection[tuple[Week, Mark]]) -> ShadowStanding:
    """Return where a lane stands. Each mark comes with the week of its run, not of the day that it was given."""
    sent_back_in = _last_bad_week(ratings)
    marks: Counter[Mark] = Counter()
    for week, mark in ratings:
        if sent_back_in is None or week > sent_back_in:
            marks[mark] += 1
    return ShadowStanding(marks.total(), marks[Mark.USEFUL], marks[Mark.WRONG], sent_back_in)


def _last_bad_week(ratings: Collection[tuple[Week, Mark]]) -> Week | None:
    wrong_by_week = Counter(week for week, mark in ratings if mark is Mark.WRONG)
    bad_weeks = [week for week, wrong in wrong_by_week.items() if wrong >= WRONG_A_WEEK]
    return max(bad_weeks, default=None)
