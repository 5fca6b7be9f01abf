"""The plans whose run has not come: those that are overdue, and those that are still under way."""

from datetime import date, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import TypeAlias

from django.db.models import Count, QuerySet
from django.db.models.functions import TruncDate

from dialboard.rules.dials import dial
from dialboard.rules.evidence import PLAN_DAYS
from dialboard.rules.history import Overdue
from dialboard.rules.lane_holds import LoweredForNow, loop_of_lanes
from dialboard.rules.stored import read_plan
from dialboard.rules.table import Table

from .models import StoredPlan

OverdueRows: TypeAlias = tuple[tuple[date, str, int], ...]
"""The day, the JSON and the number of each kind of overdue plan, in a form that can key a cache."""

_read_plan = lru_cache(maxsize=256)(read_plan)


def overdue_plans(now: datetime) -> QuerySet[StoredPlan]:
    return StoredPlan.objects.filter(awaited=True, at__lte=now - timedelta(PLAN_DAYS))


def count_overdue(now: datetime, zone: tzinfo) -> OverdueRows:
    day = TruncDate("at", tzinfo=zone)
    return tuple(overdue_plans(now).order_by().values_list(day, "data").annotate(Count("id")))


@lru_cache(maxsize=4)
def read_overdue(rows: OverdueRows) -> list[Overdue]:
    return [Overdue(day, read_plan(data), total) for day, data, total in rows]


def lanes_under_deviation(table: Table, now: datetime) -> list[LoweredForNow]:
    """Return the lanes that a deviation has lowered for an item whose run is still to come."""
    under_way = StoredPlan.objects.filter(awaited=True, deviates=True, at__gt=now - timedelta(PLAN_DAYS))
    lowered = set()
    for data in under_way.values_list("data", flat=True):
        plan = _read_plan(data)
        profile = table.row_for(plan.zone, plan.change_type)
        for deviation in plan.deviations:
            if deviation.notches < 0 and loop_of_lanes(dial(deviation.dial)):
                lowered.add(LoweredForNow(profile, deviation.dial, "a deviation"))
    return sorted(lowered)
