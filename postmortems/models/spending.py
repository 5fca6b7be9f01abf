"""Spending that is in no run."""

from django.db import models

from .documents import Document


class SpendingAmounts(models.Model):
    """Spending that is in no run. A gap is a sum whose tokens, or whose list price, are not known in full."""

    KEY = ("monday", "repo", "lane", "model", "is_review", "has_list_price")

    monday = models.DateField(db_index=True, help_text="In the team's time zone.")
    repo = models.CharField(max_length=201, blank=True)
    lane = models.CharField(max_length=60, blank=True)
    model = models.CharField(max_length=60, blank=True)
    is_review = models.BooleanField()
    has_list_price = models.BooleanField()
    input = models.BigIntegerField(default=0)
    output = models.BigIntegerField(default=0)
    cache_read = models.BigIntegerField(default=0)
    cache_write = models.BigIntegerField(default=0)
    token_gaps = models.IntegerField(default=0)
    list_microdollars = models.BigIntegerField(default=0)
    list_gaps = models.IntegerField(default=0)

    class Meta:
        abstract = True


class StoredSum(SpendingAmounts):
    """One document's version of a sum's review, or of its other spending. Derived."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE)
    sum_id = models.CharField(max_length=64, db_index=True)
    requests = models.BigIntegerField()
    in_runs = models.BigIntegerField(default=0)
    written_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.sum_id


class WeeklySpending(SpendingAmounts):
    """The total of a week's sums that stand. Derived."""

    def __str__(self) -> str:
        return f"spending in the week of {self.monday}"
