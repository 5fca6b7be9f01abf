"""ISO weeks."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

_WEEK = re.compile(r"(19[6-9]\d|2[01]\d\d)-?W(\d\d?)", re.ASCII)


@dataclass(frozen=True, order=True)
class Week:
    monday: date

    @classmethod
    def of(cls, day: date) -> "Week":
        return cls(day - timedelta(day.weekday()))

    @classmethod
    def parse(cls, text: str) -> "Week":
        match = _WEEK.fullmatch(text.strip().upper())
        if not match:
            raise ValueError("Write a week as 2026-W30.")
        try:
            return cls(date.fromisocalendar(int(match[1]), int(match[2]), 1))
        except ValueError:
            raise ValueError(f"{match[1]} has no week {match[2]}.") from None

    def __str__(self) -> str:
        year, week, _ = self.monday.isocalendar()
        return f"{year}-W{week:02}"

    def __add__(self, weeks: int) -> "Week":
        return Week(self.monday + timedelta(weeks=weeks))

    @property
    def sunday(self) -> date:
        return self.monday + timedelta(6)

    @property
    def short_name(self) -> str:
        """Its name without the year: W30."""
        return str(self).partition("-")[2]

    @property
    def has_a_name(self) -> bool:
        """Whether it lies in the years that `parse` reads."""
        return _WEEK.fullmatch(str(self)) is not None

    def through(self, last: "Week") -> list["Week"]:
        """Return the weeks from this one to `last`, both included."""
        weeks_later = (last.monday - self.monday).days // 7
        return [self + step for step in range(weeks_later + 1)]
