"""Where studies meet the team's own runs: its pace, its lanes and its escapes."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Max

from dialboard.profiles.escapes import escapes, with_runs
from dialboard.rules.measures import ALL_RUNS
from dialboard.rules.rates import Rate, rate
from dialboard.rules.table import profile_name
from dialboard.tallies.scope import Scope, first_week, last_closed_week, today

from .models import LaneResult
from .scoring.study import Case, Heading, KnownDefect, Severity, Study
from .scoring.writing import as_lines

PACE_WEEKS = 4
NO_SCORER = "not yet chosen"


def runs_a_week() -> float | None:
    """Over the last four closed weeks, or as many as the team has had."""
    last = last_closed_week()
    first = max(last + (1 - PACE_WEEKS), min(first_week() or last, last))
    return Scope(first, last).count(ALL_RUNS) / len(first.through(last)) or None


@dataclass(frozen=True)
class LaneStudy:
    lane: str
    study: int
    name: str
    scorer: str
    min_severity: str
    rate: Rate | None
    distinct_defects: int
    precision: float | None


def lane_studies(lanes: Collection[str]) -> list[LaneStudy]:
    """Each lane's latest study by each scorer. Different scorers' are never pooled."""
    latest = LaneResult.objects.filter(lane__in=lanes).values("lane", "study__scorer").annotate(last=Max("pk"))
    found = LaneResult.objects.filter(pk__in=latest.values("last")).select_related("study")
    return [
        LaneStudy(
            each.lane,
            each.study_id,
            each.study.name,
            each.study.scorer,
            each.study.min_severity,
            rate(each.caught, each.defects),
            each.distinct_defects,
            each.precision,
        )
        for each in found.defer("study__body", "study__data").order_by("study__scorer", "lane")
    ]


def escapes_as_cases(scorer: str = NO_SCORER) -> bytes:
    """One case for each run that let something escape, grouped by its zone."""
    defects, groups = defaultdict(list), {}
    for escape, stored in with_runs(list(escapes().order_by("pk"))):
        name = stored.key if len(stored.key) <= 200 else stored.pk
        severity = Severity(escape.severity) if escape.severity else None
        defects[name].append(KnownDefect(f"escape-{escape.pk}", severity, title=escape.title))
        groups[name] = "" if stored.zone is None else profile_name(stored.zone)
    cases = [Case(name, tuple(found), groups[name]) for name, found in defects.items()]
    return b"".join(as_lines(Study(Heading(f"escapes-{today()}", scorer), cases, [])))
