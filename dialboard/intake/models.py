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


class BotSweep(models.Model):
    """The reading of a GitHub source's review bots: its settings, its place, and what it has cost."""

    feed = models.OneToOneField(Feed, primary_key=True, on_delete=models.CASCADE)
    is_on = models.BooleanField(default=True)
    since = models.DateField(null=True, help_text="Pull requests that last changed before this day are left out.")

    cursor = models.JSONField(default=dict)
    due_at = models.DateTimeField(default=timezone.now, help_text="When to look for changes next.")
    started_at = models.DateTimeField(null=True, help_text="Of the sweep under way.")
    swept_at = models.DateTimeField(null=True, help_text="Empty until the history has been read.")
    requests = models.IntegerField(default=0, help_text="Of the sweep under way, or else the last.")
    pulls_read = models.IntegerField(default=0, help_text="By the sweep under way, or else the last.")
    problem = models.TextField(blank=True, help_text="Why the edits of comments on diffs could not be listed.")

    def __str__(self) -> str:
        return f"the review bots of {self.feed}"


class BotPull(models.Model):
    """A pull request that the sweep of review bots has listed, and how far its comments have been read."""

    class State(models.TextChoices):
        DUE = "due"
        RECHECK = "recheck"
        """Its reviews are to be read again, and the rest only if they have changed."""
        READ = "read"
        FAILED = "failed"

    sweep = models.ForeignKey(BotSweep, on_delete=models.CASCADE, related_name="pulls")
    number = models.IntegerField()
    url = models.TextField(blank=True)
    branch = models.TextField(blank=True)
    opened_at = models.DateTimeField()
    updated_at = models.DateTimeField()
    closed_at = models.DateTimeField(null=True)

    state = models.CharField(max_length=8, choices=State)
    gathering = models.TextField(blank=True, help_text="The reading under way, as JSON.")
    checked_at = models.DateTimeField(null=True, help_text="When it was last read, rechecked or failed.")
    failures = models.IntegerField(default=0)
    problem = models.TextField(blank=True)

    requests = models.IntegerField(null=True, help_text="What its last whole reading took. Empty until there is one.")
    fingerprints = models.JSONField(default=dict)
    has_bot_reviews = models.BooleanField(default=False)
    capped = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sweep", "number"], name="one_bot_pull")]
        indexes = [models.Index(fields=["sweep", "state"], name="bot_pulls_by_state")]

    def __str__(self) -> str:
        return f"#{self.number}"


class CollectSettings(models.Model):
    """The one row that says which of the agents' subagents and commands are reviews."""

    id = models.SmallIntegerField(primary_key=True)
    review_rules = models.JSONField(default=list, help_text="Pairs of a pattern and a loop. The first that fits wins.")

    class Meta:
        db_table = RULES_TABLE

    def __str__(self) -> str:
        return "the rules for transcripts"
