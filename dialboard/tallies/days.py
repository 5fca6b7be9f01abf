"""Tallies day by day, over every repository, for scores that depend on the order of runs."""

from collections.abc import Sequence
from datetime import date

from django.db.models import Case, F, Min, Sum, TextField, Value, When
from django.db.models.functions import Cast

from dialboard.rules.evidence import DayCount
from dialboard.rules.measures import Topic

from .caching import remembered
from .models import EVERY_REPO, Tally


@remembered
def by_day(topics: tuple[Topic, ...], change_types: frozenset[str] = frozenset()) -> Sequence[DayCount]:
    """Change types other than these are summed as one, with an empty name."""
    kept = Case(When(change_type__in=change_types, then=F("change_type")), default=Value(""))
    rows = Tally.objects.filter(topic__in=topics, repo=EVERY_REPO).annotate(kept=kept)
    # As text, because Django's own conversion of thousands of dates takes longer than the query.
    found = rows.values_list(Cast("day", TextField()), "zone", "kept", "measure").annotate(Sum("total"))
    return [DayCount(date.fromisoformat(day), zone, kept, name, total) for day, zone, kept, name, total in found]


@remembered
def first_days(topic: Topic) -> Sequence[DayCount]:
    """Each measure's sum, under the first day that it has."""
    rows = Tally.objects.filter(topic=topic, repo=EVERY_REPO).values_list("zone", "change_type", "measure")
    return [DayCount._make([day, *key, total]) for *key, day, total in rows.annotate(Min("day"), Sum("total"))]
