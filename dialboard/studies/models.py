from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property
from pydantic import TypeAdapter

from postmortems.models import Document

from .scoring.qualification import QualificationVerdict, Rule
from .scoring.reading import read_study
from .scoring.scores import Scores
from .scoring.study import Case, CaseReview, Study

SCORES, RULE, VERDICT = TypeAdapter(Scores), TypeAdapter(Rule), TypeAdapter(QualificationVerdict)
CASE = TypeAdapter(tuple[Case, list[CaseReview], dict[str, int]])


class StoredStudy(models.Model):
    """Its scores are kept as they came out, and never change."""

    name = models.CharField(max_length=200)
    scorer = models.CharField(max_length=200)
    min_severity = models.CharField(max_length=10)
    content_hash = models.CharField(max_length=64)
    lanes = models.JSONField()
    headline = models.TextField()
    added_at = models.DateTimeField(default=timezone.now)
    by = models.CharField(max_length=150)
    data = models.TextField(help_text="The scores, as JSON.")
    body = models.BinaryField(help_text="The file, as it was received.")

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["content_hash", "min_severity"], name="one_study")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])

    @cached_property
    def scores(self) -> Scores:
        return SCORES.validate_json(self.data)

    @cached_property
    def study(self) -> Study:
        return read_study(bytes(self.body))


class StoredCase(models.Model):
    """One case with its reviews, so that a page needn't read the whole study."""

    study = models.ForeignKey(StoredStudy, on_delete=models.CASCADE, related_name="cases")
    name = models.CharField(max_length=200)
    group = models.CharField(max_length=300)
    split = models.CharField(max_length=12)
    data = models.TextField(help_text="The case, its reviews and the repeats that each lane owed, as JSON.")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class LaneResult(models.Model):
    """A lane's headline in one study, under the name that runs give the lane."""

    study = models.ForeignKey(StoredStudy, on_delete=models.CASCADE)
    lane = models.CharField(max_length=60, db_index=True)
    defects = models.IntegerField()
    distinct_defects = models.IntegerField()
    caught = models.IntegerField()
    precision = models.FloatField(null=True)

    def __str__(self) -> str:
        return self.lane


class SeenResults(models.Model):
    """When a lane's results were first stored. It outlives its study, since removing one makes nobody forget it."""

    results_hash = models.CharField(max_length=64, unique=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.results_hash


class Registration(models.Model):
    """A rule and its cases, frozen before the results. It takes one set of results, and keeps its verdict."""

    name = models.CharField(max_length=200)
    scorer = models.CharField(max_length=200)
    frozen_hash = models.CharField(max_length=64, unique=True)
    cases_hash = models.CharField(max_length=64, db_index=True)
    cases = models.IntegerField()
    rule_data = models.JSONField()
    registered_at = models.DateTimeField(default=timezone.now)
    by = models.CharField(max_length=150)
    study = models.ForeignKey(StoredStudy, null=True, on_delete=models.PROTECT, related_name="registrations")
    verdict_data = models.JSONField(null=True)
    body = models.BinaryField(help_text="The file of cases, as it was received.")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.rule.candidate} against {self.rule.baseline}"

    def get_absolute_url(self) -> str:
        return reverse("registration", args=[self.pk])

    @property
    def rule(self) -> Rule:
        return RULE.validate_python(self.rule_data)

    @property
    def verdict(self) -> QualificationVerdict | None:
        return VERDICT.validate_python(self.verdict_data) if self.verdict_data else None


class Rating(models.Model):
    """The lead's mark on a shadow's finding. It hangs on a document, which follows its run."""

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="ratings")
    lane = models.CharField(max_length=60, db_index=True)
    finding = models.CharField(max_length=300)
    mark = models.CharField(max_length=12)
    by = models.CharField(max_length=150)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.lane} {self.finding}: {self.mark}"
