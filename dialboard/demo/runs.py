"""The synthetic team's runs, for the weeks that end today."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

from .team import PRACTICES, WorkItem, ZonePractice

DAYS = 13 * 7
RUNS_A_DAY = 3
FIRST_PR = 100
OUTAGE_DAYS_AGO = (2, 3)
_REPOS = ("demo/shop", "demo/shop", "demo/warehouse")


@dataclass(frozen=True)
class SyntheticRun:
    repo: str
    pr: int
    finished_at: datetime
    days_ago: int
    practice: ZonePractice
    item: WorkItem
    plan_id: str = ""

    @property
    def in_outage(self) -> bool:
        return self.days_ago in OUTAGE_DAYS_AGO

    @property
    def has_frontend(self) -> bool:
        return self.item.surface == "ui"

    @property
    def item_id(self) -> str:
        return f"{self.item.name}-{self.pr}"


def synthetic_runs(now: datetime) -> list[SyntheticRun]:
    """Returns the runs, oldest day first. They are the same runs whatever the day, counted back from it."""
    random = Random(7)
    weights = [practice.weight for practice in PRACTICES]
    runs = []
    for number in range(DAYS * RUNS_A_DAY):
        days_ago = DAYS - 1 - number // RUNS_A_DAY
        finished_at = _moment(random, now, days_ago)
        [practice] = random.choices(PRACTICES, weights)
        item = random.choice(practice.items)
        runs.append(SyntheticRun(random.choice(_REPOS), FIRST_PR + number, finished_at, days_ago, practice, item))
    return runs


def start_of_day(now: datetime, days_ago: int) -> datetime:
    return now.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=days_ago)


def _moment(random: Random, now: datetime, days_ago: int) -> datetime:
    """Returns a time on that day, and never one that is still to come."""
    midnight = start_of_day(now, days_ago)
    length_of_day = timedelta(days=1) if days_ago else now - midnight
    return midnight + length_of_day * random.random()
