from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property
from pydantic import TypeAdapter

from postmortems.models import Document

from .scoring.draft import Draft
from .scoring.qualification import QualificationVerdict, Rule
from .scoring.reading import read_by_first_rules, read_study
from .scoring.scores import FIRST_RULES, Scores
from .scoring.study import Case, CaseReview, Study

SCORES = TypeAdapter(Scores)
RULE = TypeAdapter(Rule)
VERDICT = TypeAdapter(QualificationVerdict)
DRAFT = TypeAdapter(Draft)
CASE = TypeAdapter(tuple[Case, list[CaseReview], dict[str, int]])


class StoredStudy(models.Model):
    """A study's file and its scores, which are kept as they came out. Only its own `Judging` revises one."""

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
    rules = models.IntegerField(default=FIRST_RULES, help_text="The version of the rules that scored it.")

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
        """Return the study as it was read when it was scored, even if today's rules would refuse its file."""
        if self.rules == FIRST_RULES:
            return read_by_first_rules(bytes(self.body))
        return read_study(bytes(self.body))


class Rescoring(models.Model):
    """What later rules make of a stored study. It is derived, and is made again when the rules change."""

    study = models.OneToOneField(StoredStudy, on_delete=models.CASCADE)
    rules = models.IntegerField(help_text="The version of the rules that scored the study again.")
    content_hash = models.CharField(max_length=64, help_text="The file's fingerprint by those rules.")
    differences = models.JSONField(help_text="A sentence for each. Empty if the rules agree.")
    refusal = models.TextField(help_text="Why those rules refuse the file, if they do.")
    scores_data = models.TextField(help_text="The scores as JSON, if the rules differ and read the file.")
    verdicts_data = models.JSONField(help_text="The verdicts that differ, by the id of their registration.")

    def __str__(self) -> str:
        return f"study {self.study_id} by rules {self.rules}"

    @property
    def scores(self) -> Scores | None:
        return SCORES.validate_json(self.scores_data) if self.scores_data else None

    def verdict_of(self, registration_id: int) -> QualificationVerdict | None:
        """Return a registration's verdict by the later rules, or None if they agree with the stored one."""
        verdict_data = self.verdicts_data.get(str(registration_id))
        return VERDICT.validate_python(verdict_data) if verdict_data else None


class StoredCase(models.Model):
    """One case with its reviews, so that a page needn't read the whole study."""

    study = models.ForeignKey(StoredStudy, on_delete=models.CASCADE, related_name="cases")
    name = models.CharField(max_length=200)
    group = models.CharField(max_length=300)
    split = models.CharField(max_length=12)
    data = models.TextField(help_text="The case, its reviews and the repeats that each lane owed, as JSON.")
    missed_by_all = models.IntegerField(default=0, help_text="How many of its required defects no lane caught.")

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
    frozen_hash = models.CharField(max_length=64)
    cases_hash = models.CharField(max_length=64, db_index=True)
    cases = models.IntegerField()
    rule_data = models.JSONField()
    registered_at = models.DateTimeField(default=timezone.now)
    by = models.CharField(max_length=150)
    study = models.ForeignKey(StoredStudy, null=True, on_delete=models.PROTECT, related_name="registrations")
    verdict_data = models.JSONField(null=True)
    body = models.BinaryField(help_text="The file of cases, as it was received.")
    withdrawn_at = models.DateTimeField(null=True)
    withdrawn_by = models.CharField(max_length=150, default="")

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["frozen_hash"], condition=models.Q(withdrawn_at=None), name="one_standing_registration"
            )
        ]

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

    @property
    def is_open(self) -> bool:
        """Say whether it still waits for its results."""
        return not self.study_id and not self.withdrawn_at


class Judging(models.Model):
    """What one judge made of one run of `study run`. With the lead's judgements, it gives the stored study."""

    run = models.CharField(max_length=64, help_text="The id in the run's journal.")
    judge = models.CharField(max_length=200)
    study = models.ForeignKey(StoredStudy, on_delete=models.CASCADE, related_name="judgings")
    data = models.TextField(help_text="The draft, as JSON.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "judge"], name="one_judging")]

    def __str__(self) -> str:
        return f"{self.run} by {self.judge}"

    def get_absolute_url(self) -> str:
        return reverse("judging", args=[self.pk])

    @cached_property
    def draft(self) -> Draft:
        return DRAFT.validate_json(self.data)


class Judgement(models.Model):
    """The lead's word on a finding. It outlives its study, so that no finding is put to the lead twice."""

    finding = models.CharField(max_length=64, unique=True, help_text="A hash of the finding, its change and defects.")
    matches = models.JSONField(help_text="The ids of the defects that it found.")
    by = models.CharField(max_length=150)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.finding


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
