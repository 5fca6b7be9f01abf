"""Keep the sums of spending that make no run, and their totals by week. Writers are inside `write_transaction()`."""

from collections.abc import Collection, Iterable, Iterator
from datetime import date, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet, Sum

from .models import Document, IngestSettings, SpendingAmounts, StoredSum, WeeklySpending
from .parsing.record import Spender, SpendingSum, Usage
from .signals import spending_changed

MICRO = 1_000_000
AMOUNTS = tuple(field.name for field in SpendingAmounts._meta.fields if field.name not in SpendingAmounts.KEY)
"""The columns that add up."""


def take_sums(documents: Iterable[Document], ingest_settings: IngestSettings) -> None:
    """Bring the totals up to date with these documents, which may be new, read again, or no longer read."""
    spending = [document for document in documents if document.has_sums]
    if not spending:
        return
    own = StoredSum.objects.filter(document__in=spending)
    rivals = StoredSum.objects.filter(sum_id__in=own.values("sum_id"))
    mondays = _mondays(rivals)
    own.delete()
    for document in spending:
        if document.state == Document.State.READ:
            StoredSum.objects.bulk_create(_rows(document, ingest_settings))
    _total(mondays | _mondays(rivals))
    spending_changed.send(WeeklySpending)


def has_later_versions(document: Document) -> bool:
    """Say whether a later document gives one of this one's sums for just as many requests, and so stands instead."""
    if not document.has_sums:
        return False
    later = StoredSum.objects.filter(written_at__gt=document.written_at)
    tied = later.filter(sum_id=OuterRef("sum_id"), requests=OuterRef("requests"), in_runs=OuterRef("in_runs"))
    return StoredSum.objects.filter(Exists(tied), document=document).exists()


def _mondays(rows: QuerySet[StoredSum]) -> set[date]:
    return set(rows.values_list("monday", flat=True).distinct())


def _rows(document: Document, ingest_settings: IngestSettings) -> Iterator[StoredSum]:
    """Yield a row for each sum's other spending, and one for its review. An empty row still outdates earlier ones."""
    # Of one id in one document, the most requests stand, as they do between documents.
    by_id = {its_sum.id: its_sum for its_sum in sorted(document.record.sums, key=lambda its_sum: its_sum.requests)}
    for its_sum in by_id.values():
        yield _row(document, its_sum, is_review=False, ingest_settings=ingest_settings)
        if its_sum.review:
            yield _row(document, its_sum, is_review=True, ingest_settings=ingest_settings)


def _row(document: Document, its_sum: SpendingSum, is_review: bool, ingest_settings: IngestSettings) -> StoredSum:
    day = its_sum.at.astimezone(ingest_settings.zone).date()
    spent = its_sum.review if is_review else its_sum.other
    return StoredSum(
        document_id=document.pk,
        sum_id=its_sum.id,
        requests=its_sum.requests,
        in_runs=its_sum.in_runs,
        written_at=document.written_at,
        monday=day - timedelta(day.weekday()),
        repo=ingest_settings.current_name(its_sum.repo),
        lane=its_sum.lane,
        model=its_sum.model,
        is_review=is_review,
        has_list_price=spent is not None and spent.list_usd is not None,
        **(_amounts(spent) if spent else {}),
    )


def _amounts(spent: Spender) -> dict[str, int]:
    classes = {name: tokens or 0 for name, tokens in spent.usage or Usage()}
    return classes | {
        "token_gaps": int(spent.tokens is None or spent.tokens_lower_bound),
        "list_microdollars": round((spent.list_usd or 0) * MICRO),
        "list_gaps": int(spent.list_lower_bound),
    }


def _total(mondays: Collection[date]) -> None:
    """Add up these weeks afresh, from the version of each sum that stands.

    That has the most requests, then the most in runs, then is the later. A review stays in its run whatever a later
    collection can still tell of it, so its requests must not come back as other spending.
    """
    later = Q(written_at__gt=OuterRef("written_at"))
    later |= Q(written_at=OuterRef("written_at"), document__gt=OuterRef("document"))
    better_placed = Q(in_runs__gt=OuterRef("in_runs")) | (Q(in_runs=OuterRef("in_runs")) & later)
    fuller = Q(requests__gt=OuterRef("requests")) | (Q(requests=OuterRef("requests")) & better_placed)
    outdated = Exists(StoredSum.objects.filter(fuller, sum_id=OuterRef("sum_id")))
    standing = StoredSum.objects.filter(~outdated, monday__in=mondays)
    totals = []
    for row in standing.values(*SpendingAmounts.KEY).annotate(**{f"all_{name}": Sum(name) for name in AMOUNTS}):
        amounts = {name: row.pop(f"all_{name}") for name in AMOUNTS}
        if any(amounts.values()):
            totals.append(WeeklySpending(**row, **amounts))
    WeeklySpending.objects.filter(monday__in=mondays).delete()
    WeeklySpending.objects.bulk_create(totals)
