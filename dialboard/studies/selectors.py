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
from .scoring.fields import MAX_NAME
from .scoring.study import Case, KnownDefect, Severity, Study, StudyHeading
from .scoring.writing import as_file

PACE_WEEKS = 4
NO_SCORER = "not yet chosen"


def runs_a_week() -> float | None:
    """Return the team's pace over the last four closed weeks, or as many as it has had. With no runs it is unknown."""
    last = last_closed_week()
    earliest = min(first_week() or last, last)
    first = max(last + (1 - PACE_WEEKS), earliest)
    runs = Scope(first, last).count(ALL_RUNS)
    if not runs:
        return None
    return runs / len(first.through(last))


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
    """Return each lane's latest study by each scorer. Different scorers' are never pooled."""
    latest = LaneResult.objects.filter(lane__in=lanes).values("lane", "study__scorer").annotate(last=Max("pk"))
    results = LaneResult.objects.filter(pk__in=latest.values("last")).order_by("study__scorer", "lane")
    return [_lane_study(result) for result in results.select_related("study").defer("study__body", "study__data")]


def _lane_study(result: LaneResult) -> LaneStudy:
    return LaneStudy(
        lane=result.lane,
        study=result.study_id,
        name=result.study.name,
        scorer=result.study.scorer,
        min_severity=result.study.min_severity,
        rate=rate(result.caught, result.defects),
        distinct_defects=result.distinct_defects,
        precision=result.precision,
    )


def escapes_as_cases(scorer: str = NO_SCORER) -> bytes:
    """Return a study's file with one case for each run that let something escape, grouped by its zone."""
    defects = defaultdict(list)
    groups = {}
    for escape, stored in with_runs(list(escapes().order_by("pk"))):
        case_id = stored.key if len(stored.key) <= MAX_NAME else stored.pk
        severity = Severity(escape.severity) if escape.severity else None
        defects[case_id].append(KnownDefect(f"escape-{escape.pk}", severity, title=escape.title))
        groups[case_id] = "" if stored.zone is None else profile_name(stored.zone)
    cases = [Case(case_id, tuple(defects[case_id]), groups[case_id]) for case_id in defects]
    return as_file(Study(StudyHeading(f"escapes-{today()}", scorer), cases, []))
