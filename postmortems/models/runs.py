"""Runs, and which of them a document's reviews count in."""

from django.db import models
from django.urls import reverse
from django.utils.functional import cached_property

from postmortems.parsing import Run

from .documents import Document


class StoredRun(models.Model):
    """A run, with the columns that it is found by. Derived: documents and decisions can rebuild it."""

    STATED = "stated"

    id = models.CharField(primary_key=True, max_length=16)
    key = models.CharField(max_length=470)
    repo = models.CharField(max_length=201)
    pr = models.IntegerField(null=True, db_index=True)
    zone = models.SmallIntegerField(null=True, help_text="The zone that it ran at.")
    change_type = models.CharField(max_length=60, blank=True)
    dated_at = models.DateTimeField()
    day = models.DateField(help_text="In the team's time zone.")
    dated_by = models.CharField(max_length=12, help_text="`stated`, or the source whose time stands in.")
    received_at = models.DateTimeField(help_text="When its first document arrived.")
    excluded = models.BooleanField(default=False)
    measured_only = models.BooleanField(default=False)
    has_bots = models.BooleanField(default=False)
    proposed_matches = models.IntegerField(default=0, help_text="How many of its defects wait for the lead's word.")
    search = models.TextField()
    data = models.TextField(help_text="The run, as JSON.")

    class Meta:
        ordering = ["-day", "-dated_at", "-id"]
        indexes = [
            models.Index(fields=["day", "dated_at", "id"]),
            models.Index(fields=["repo", "day", "dated_at", "id"]),
            models.Index(fields=["zone", "day", "dated_at", "id"]),
        ]

    def __str__(self) -> str:
        return self.key

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @cached_property
    def run(self) -> Run:
        return Run.model_validate_json(self.data)


class FormerRun(models.Model):
    """A run that a document was in after its first and before its present one, so that links to it still work."""

    run_id = models.CharField(max_length=16, db_index=True)
    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="former_runs")

    def __str__(self) -> str:
        return self.run_id


class ReviewPlace(models.Model):
    """One id of a measured review in one document, and the run that the review counts in. Derived."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE)
    review_id = models.CharField(max_length=64, db_index=True)
    row_id = models.CharField(max_length=64, help_text="The `id` of the document's row that has it.")
    started_at = models.DateTimeField(null=True)
    run_id = models.CharField(max_length=16, db_index=True)

    def __str__(self) -> str:
        return self.review_id
