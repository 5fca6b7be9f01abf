import re
import secrets
from functools import lru_cache

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property

from dialboard.rules.compliance import Compliance
from dialboard.rules.plans import Plan
from dialboard.rules.stored import read_plan, read_table, table_as_written
from dialboard.rules.table import Table
from postmortems.models import Document, StoredRun

_read_table = lru_cache(maxsize=16)(read_table)


class Version(models.Model):
    """One change to the table, and the whole table after it. Never changed or removed."""

    number = models.IntegerField(primary_key=True)
    at = models.DateTimeField(default=timezone.now)
    by = models.CharField(max_length=150)
    reason = models.TextField()
    prompt = models.CharField(max_length=200, help_text="The postmortem or week that led to it.")
    kind = models.CharField(max_length=12)
    profile = models.CharField(max_length=70, blank=True)
    dial = models.CharField(max_length=130, blank=True)
    evidence = models.JSONField(default=list, help_text="On what it changed, as it stood just before.")
    promises = models.JSONField(default=dict, help_text="What replay promised for each row that it dialled down.")
    data = models.TextField(help_text="The table, as JSON.")

    class Meta:
        ordering = ["number"]

    def __str__(self) -> str:
        return f"version {self.number}"

    @property
    def table(self) -> Table:
        return _read_table(self.data)

    def tables_to_compare(self, earlier: "Version | None") -> tuple[Table | None, Table]:
        """Return the table before this change and after it, as its author saw them if both have one format."""
        after = table_as_written(self.data)
        if earlier is None:
            return None, after
        before = table_as_written(earlier.data)
        if before.format != after.format:
            return earlier.table, self.table
        return before, after


class StoredTrial(models.Model):
    """A trial, with its renewals. It needs no table, so it stands beside the versions."""

    number = models.IntegerField(primary_key=True)
    started = models.DateTimeField()
    data = models.TextField(help_text="The trial, as JSON.")

    class Meta:
        ordering = ["number"]

    def __str__(self) -> str:
        return f"trial {self.number}"


class Cancellation(models.Model):
    """A bot that the lead cancelled on evidence. It is one switch for all rows, so it stands beside the versions."""

    lane = models.CharField(max_length=60)
    at = models.DateTimeField()
    by = models.CharField(max_length=150)
    reason = models.TextField()
    promise = models.TextField(help_text="What replay promised, as JSON.")
    ended_at = models.DateTimeField(null=True, help_text="When the lead turned the bot back on.")
    ended_by = models.CharField(max_length=150, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"cancellation of {self.lane}"


class Restart(models.Model):
    profile = models.CharField(max_length=70)
    at = models.DateTimeField(default=timezone.now)
    by = models.CharField(max_length=150, blank=True, help_text="Empty where a rule did it.")
    reason = models.TextField()

    class Meta:
        ordering = ["at", "id"]

    def __str__(self) -> str:
        return f"restart of {self.profile}"


def new_plan_id() -> str:
    """Return an id. It starts with a letter and holds no `e`, so that no YAML tool takes it for a number."""
    return "p" + "".join(secrets.choice("0123456789abcdf") for _ in range(12))


def leading_number(item: str) -> str:
    """Return the number that an item's name starts with, such as `3` for `3.1`, or else the name."""
    number = re.match(r"0*(\d+)\b", item)
    return number[1] if number else item


class StoredPlan(models.Model):
    """An answer that the orchestrator was given. Asking again adds another only if the answer differs."""

    public_id = models.CharField(max_length=16, unique=True, default=new_plan_id)
    repo = models.CharField(max_length=201)
    item = models.CharField(max_length=200)
    item_may_be_cut = models.BooleanField(
        default=False,
        help_text="It was stored when only an item's leading number was kept, so `3` may stand for `3.1`.",
    )
    at = models.DateTimeField(default=timezone.now)
    by = models.CharField(max_length=150)
    rezoned_for = models.TextField(blank=True, help_text="The lead's reason, where the lead re-zoned the item.")
    version = models.IntegerField()
    awaited = models.BooleanField(help_text="It is the item's latest plan, and the item has no run.")
    deviates = models.BooleanField()
    data = models.TextField(help_text="The plan, as JSON.")

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["item", "repo"]),
            models.Index(fields=["at"], name="awaited_plan", condition=models.Q(awaited=True)),
        ]

    def __str__(self) -> str:
        return f"{self.repo} item {self.item}"

    def get_absolute_url(self) -> str:
        return reverse("plan", args=[self.public_id])

    @cached_property
    def plan(self) -> Plan:
        return read_plan(self.data)


class Judged(models.Model):
    """A run that has a plan, or did not follow the table. Derived, like the run."""

    run = models.OneToOneField(StoredRun, primary_key=True, on_delete=models.DO_NOTHING, related_name="judged")
    plan = models.ForeignKey(StoredPlan, null=True, on_delete=models.PROTECT, related_name="runs")
    status = models.CharField(max_length=30)
    data = models.TextField(help_text="The comparison, as JSON.")

    class Meta:
        indexes = [models.Index(fields=["status"])]

    def __str__(self) -> str:
        return f"{self.pk} {self.status}"

    @cached_property
    def compliance(self) -> Compliance:
        return Compliance.model_validate_json(self.data)


class Escape(models.Model):
    """A defect found after the merge. It hangs on a document, which follows its run when runs join or are renamed."""

    class EscapeSeverity(models.TextChoices):
        CRITICAL = "critical"
        HIGH = "high"
        MEDIUM = "medium"
        LOW = "low"

    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="escapes")
    title = models.CharField(max_length=300)
    severity = models.CharField(max_length=10, choices=EscapeSeverity, blank=True)
    link = models.URLField(max_length=500, blank=True)
    by = models.CharField(max_length=150)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title
