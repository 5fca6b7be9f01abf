"""Tallies day by day, over every repository, for scores that depend on the order of runs."""

from collections.abc import Collection, Iterable

from django.db.models import Case, F, Min, Sum, Value, When

from dialboard.rules.evidence import DayCount
from dialboard.rules.measures import Topic

from .models import EVERY_REPO, Tally


def by_day(topics: Iterable[Topic], change_types: Collection[str]) -> list[DayCount]:
    """Change types other than these are summed as one, with an empty name."""
    kept = Case(When(change_type__in=change_types, then=F("change_type")), default=Value(""))
    rows = Tally.objects.filter(topic__in=list(topics), repo=EVERY_REPO).annotate(kept=kept)
    return list(map(DayCount._make, rows.values_list("day", "zone", "kept", "measure").annotate(Sum("total"))))


def first_days(topic: Topic) -> list[DayCount]:
    """Each measure's sum, under the first day that it has."""
    rows = Tally.objects.filter(topic=topic, repo=EVERY_REPO).values_list("zone", "change_type", "measure")
    return [DayCount._make([day, *key, total]) for *key, day, total in rows.annotate(Min("day"), Sum("total"))]
