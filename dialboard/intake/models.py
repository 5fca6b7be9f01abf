from django.db import models
from django.urls import reverse
from django.utils import timezone

from dialboard.client.collect_setup import RULES_TABLE

from .kinds import KINDS, SourceKind


class Feed(models.Model):
    """A source that is swept: its settings, its place, and how the last try went. Credentials are never here."""

    kind = models.CharField(max_length=12)
    name = models.CharField(max_length=500)
    repo = models.CharField(max_length=201, blank=True, help_text="For documents that name none.")
    logins = models.JSONField(default=list)
    change_types = models.JSONField(default=list, help_text="Pairs of a label and a change type. The first wins.")
    rework_label = models.CharField(max_length=100, default="awaiting-human-review")

    cursor = models.JSONField(default=dict)
    steps = models.BigIntegerField(default=0, help_text="A step is kept only if no other was kept meanwhile.")
    due_at = models.DateTimeField(default=timezone.now, help_text="It stays in the past until a sweep ends.")
    busy_until = models.DateTimeField(default=timezone.now)
    retry_at = models.DateTimeField(default=timezone.now)
    limited_until = models.DateTimeField(default=timezone.now)
    limits_in_a_row = models.IntegerField(default=0, db_default=0, help_text="Each doubles the wait for the next.")

    started_at = models.DateTimeField(null=True, help_text="Of the sweep under way.")
    swept_at = models.DateTimeField(null=True, help_text="Empty until the first sweep, the backfill, has ended.")
    tried_at = models.DateTimeField(null=True, help_text="When the last whole sweep began, or the last failure.")
    counts = models.JSONField(default=dict, help_text="Of the sweep under way, or else the last.")
    reached = models.DateTimeField(null=True)
    failures = models.IntegerField(default=0, help_text="In a row.")
    problem = models.TextField(blank=True)
    cure = models.TextField(blank=True)
    note = models.TextField(blank=True)

    class Meta:
        ordering = ["kind", "name"]
        constraints = [models.UniqueConstraint(fields=["kind", "name"], name="one_feed")]

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"

    def get_absolute_url(self) -> str:
        return reverse("source", args=[self.pk])

    @property
    def definition(self) -> SourceKind:
        return KINDS[self.kind]

    @property
    def title(self) -> str:
        return f"{self.definition.label} {self.name}"

    @property
    def is_limited(self) -> bool:
        return self.limited_until > timezone.now()


class CollectSettings(models.Model):
    """The one row that says which of the agents' subagents and commands are reviews."""

    id = models.SmallIntegerField(primary_key=True)
    review_rules = models.JSONField(default=list, help_text="Pairs of a pattern and a loop. The first that fits wins.")

    class Meta:
        db_table = RULES_TABLE

    def __str__(self) -> str:
        return "the rules for transcripts"
