"""The spending that is in no run, as weekly sums that a bill can add to those of the runs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from django.db.models import Sum as SqlSum

from dialboard.rules.bill_measures import MeasuredShareMeasure, MeterMeasure
from dialboard.rules.measure_keys import Measure, Sum, Totals
from dialboard.rules.meters import CLASSES, OTHER, Basis, Meter, ReviewKind, Unit
from dialboard.rules.weeks import Week
from postmortems.models import WeeklySpending
from postmortems.spending_sums import AMOUNTS

from .scope import Scope, first_monday_of_runless_spending

_KIND = ("monday", "lane", "model", "is_review", "has_list_price")


def with_runless_spending(weekly: Mapping[Week, Totals], scope: Scope) -> Mapping[Week, Totals]:
    """Return a scope's weekly sums with that spending added. It has no zone or change type, so those leave it out."""
    if scope.zone or scope.change_type or scope.other_than or first_monday_of_runless_spending() is None:
        return weekly
    counts: defaultdict[Week, Counter[Measure]] = defaultdict(Counter)
    for spending in _spending_in(scope):
        for measure, value in _counts(spending):
            counts[Week(spending.monday)][measure] += value
    combined = dict(weekly)
    for week, its_counts in counts.items():
        totals = weekly.get(week, Totals({}))
        sums = dict(totals.sums)
        for measure, value in (+its_counts).items():
            sums[measure] = Sum(totals[measure].total + value, totals[measure].runs)
        combined[week] = Totals(sums)
    return combined


def _spending_in(scope: Scope) -> Iterator[WeeklySpending]:
    """Yield the scope's rows, with those of all its repositories added up."""
    rows = WeeklySpending.objects.all()
    if scope.first:
        rows = rows.filter(monday__gte=scope.first.monday)
    if scope.last:
        rows = rows.filter(monday__lte=scope.last.monday)
    if scope.repo:
        rows = rows.filter(repo=scope.repo)
    sums = [SqlSum(name) for name in AMOUNTS]
    for row in rows.values(*_KIND).annotate(*sums).values_list(*_KIND, *[f"{name}__sum" for name in AMOUNTS]):
        yield WeeklySpending(**dict(zip([*_KIND, *AMOUNTS], row, strict=True)))


def _counts(spending: WeeklySpending) -> Iterator[tuple[Measure, int]]:
    tokens = spending.input + spending.output + spending.cache_write
    if not spending.is_review:
        yield MeasuredShareMeasure("other"), tokens
        yield MeasuredShareMeasure("other_gaps"), spending.token_gaps
        return
    yield MeasuredShareMeasure("review"), tokens
    yield MeasuredShareMeasure("review_gaps"), spending.token_gaps
    quantities = {unit: getattr(spending, unit.value) for unit in CLASSES}
    quantities[Unit.TOKEN_GAPS] = spending.token_gaps
    quantities[Unit.MICRODOLLARS] = spending.list_microdollars
    quantities[Unit.DOLLAR_GAPS] = spending.list_gaps
    basis = Basis.LISTED if spending.has_list_price else Basis.TOKENS
    for unit, quantity in quantities.items():
        meter = Meter(ReviewKind.OTHER, OTHER, "", spending.model, spending.lane, basis, unit)
        yield MeterMeasure(str(meter)), quantity
