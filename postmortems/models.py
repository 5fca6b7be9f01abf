from hashlib import sha256
from typing import Self
from zoneinfo import ZoneInfo

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property

from .naming import DEFAULT_PRIMARY_LANE, SETTINGS_TABLE, Naming
from .parsing import Run
from .parsing.record import Address, Record, Thread


def run_id(address: Address) -> str:
    """A run's id follows from its key, so links outlive a rebuild."""
    return sha256(address.key.encode()).hexdigest()[:16]


class IngestSettings(models.Model):
    """The one row of settings that decide how documents become runs."""

    time_zone = models.CharField(max_length=64, default="UTC")
    primary_lane = models.CharField(max_length=60, default=DEFAULT_PRIMARY_LANE)
    aliases = models.JSONField(default=dict, help_text="Old repository name to current name.")
    name_aliases = models.JSONField(default=dict, help_text="Old name of a loop, verifier or lane to current name.")
    rebuild_after = models.BigIntegerField(null=True, help_text="While a rebuild is due, the last document done.")
    rebuilds = models.IntegerField(default=0, help_text="How many rebuilds have been asked for.")

    class Meta:
        db_table = SETTINGS_TABLE

    def __str__(self) -> str:
        return "ingest settings"

    @classmethod
    def current(cls) -> Self:
        return cls.objects.get_or_create(pk=1)[0]

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def naming(self) -> Naming:
        return Naming(self.primary_lane, self.aliases, self.name_aliases)

    def current_name(self, repo: str) -> str:
        return str(self.aliases.get(repo, repo))

    def names_of(self, repo: str) -> list[str]:
        """A repository's current name, and those that it had."""
        return [repo, *(old for old, new in self.aliases.items() if new == repo)]


class Addressed(models.Model):
    """Something about one run. It keeps its own address, so it can follow the run when runs join or part."""

    written_repo = models.CharField(max_length=201, blank=True)
    repo = models.CharField(max_length=201, blank=True)
    pr = models.IntegerField(null=True)
    item = models.CharField(max_length=200, blank=True)
    label = models.CharField(max_length=60, blank=True)
    run_id = models.CharField(max_length=16, blank=True, db_index=True)

    class Meta:
        abstract = True

    @property
    def address(self) -> Address:
        return Address(repo=self.repo, pr=self.pr, item=self.item, label=self.label)

    def point_at(self, address: Address, ingest_settings: IngestSettings) -> None:
        self.written_repo, self.repo = address.repo, ingest_settings.current_name(address.repo)
        self.pr, self.item, self.label = address.pr, address.item, address.label
        self.run_id = run_id(self.address)

    def follow_alias(self, ingest_settings: IngestSettings) -> None:
        self.point_at(self.address.model_copy(update={"repo": self.written_repo}), ingest_settings)


class Source(models.TextChoices):
    API = "api", "posted"
    FILE = "file", "file"
    PASTE = "paste", "pasted"
    FIX = "fix", "fixed in the inbox"
    GITHUB = "github", "swept from GitHub"
    LINEAR = "linear", "swept from Linear"
    FOLDER = "folder", "swept from a folder"


SWEPT = (Source.GITHUB, Source.LINEAR, Source.FOLDER)


class Document(Addressed):
    """A postmortem or wrap-up exactly as it was received."""

    class State(models.TextChoices):
        READ = "read"
        UNREADABLE = "unreadable"
        HELD = "held"
        """Its author's word doesn't count until the lead accepts it."""
        REPLACED = "replaced"
        """The comment or file that held it was edited."""
        DISMISSED = "dismissed"
        SUPERSEDED = "superseded"
        DELETED = "deleted"

    digest = models.CharField(max_length=64, unique=True)
    content_hash = models.CharField(max_length=64, db_index=True)
    first_run_id = models.CharField(max_length=16, blank=True, db_index=True, help_text="For links given out earlier.")
    state = models.CharField(max_length=12, choices=State)
    source = models.CharField(max_length=12, choices=Source)
    origin = models.CharField(max_length=300, blank=True, help_text="The file, token or person that it came from.")
    fallback_repo = models.CharField(max_length=201, blank=True)
    thread_pr = models.IntegerField(null=True)
    thread_item = models.CharField(max_length=200, blank=True)
    delivered = models.BooleanField(default=True, help_text="It was sent to us, so no edit elsewhere takes it back.")
    backfill = models.BooleanField(default=False, help_text="It came with a history, so it raises no alert.")
    written_at = models.DateTimeField()
    received_at = models.DateTimeField(default=timezone.now)
    cause = models.TextField(blank=True)
    line = models.IntegerField(null=True)
    superseded_by = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="supersedes")
    reading = models.TextField(blank=True, help_text="The parsed record, as JSON.")
    body = models.BinaryField()

    class Meta:
        indexes = [
            models.Index(fields=["item", "repo"]),
            models.Index(fields=["state", "written_at"], name="inbox", condition=models.Q(state="unreadable")),
            models.Index(fields=["state", "written_at"], name="held", condition=models.Q(state="held")),
        ]

    def __str__(self) -> str:
        return f"document {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("document", args=[self.pk])

    @cached_property
    def record(self) -> Record:
        return Record.model_validate_json(self.reading)

    @property
    def thread(self) -> Thread:
        return Thread(pr=self.thread_pr, item=self.thread_item)

    @property
    def problem(self) -> str:
        return f"line {self.line}: {self.cause}" if self.line else self.cause


class Posting(models.Model):
    """A comment, issue or file that holds a record: what it says now, and the text of it that counts."""

    feed = models.CharField(max_length=520)
    ref = models.CharField(max_length=100)
    author = models.CharField(max_length=200, blank=True)
    document = models.ForeignKey(Document, null=True, on_delete=models.SET_NULL, related_name="postings")
    counted = models.ForeignKey(Document, null=True, on_delete=models.SET_NULL, related_name="counted_by")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["feed", "ref"], name="one_posting")]

    def __str__(self) -> str:
        return f"{self.feed} {self.ref}"


class Part(models.Model):
    """A piece of a document that was split over comments. It stays, since another piece may be edited."""

    feed = models.CharField(max_length=520)
    ref = models.CharField(max_length=100)
    group = models.CharField(max_length=64, db_index=True)
    number = models.IntegerField()
    total = models.IntegerField()
    created_at = models.DateTimeField()
    setting = models.JSONField(help_text="Who wrote it, and where.")
    body = models.BinaryField()
    document = models.ForeignKey(Document, null=True, on_delete=models.SET_NULL)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["feed", "ref"], name="one_part")]

    def __str__(self) -> str:
        return f"part {self.number} of {self.total}"


class PullRequest(models.Model):
    """What a pull request adds to its runs. `due_at` is when to look next, and is empty once it has closed."""

    repo = models.CharField(max_length=201)
    number = models.IntegerField()
    facts = models.JSONField(default=dict)
    basis = models.CharField(max_length=16, blank=True, help_text="A hash of the settings that gave the facts.")
    due_at = models.DateTimeField(null=True)
    failures = models.IntegerField(default=0)
    problem = models.TextField(blank=True)
    seen = models.TextField(blank=True, help_text="The last whole look at it, as JSON.")
    gathering = models.TextField(blank=True, help_text="The look under way, as JSON.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["number", "repo"], name="one_pull_request")]
        indexes = [models.Index(fields=["repo", "due_at"]), models.Index(fields=["repo", "basis"])]

    def __str__(self) -> str:
        return f"{self.repo}#{self.number}"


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


class Decision(Addressed):
    """Something that the lead did to a run, and why. Never changed or removed: a later one overrides it."""

    class Action(models.TextChoices):
        CORRECT = "correct", "corrected"
        WITHDRAW = "withdraw", "withdrew the correction of"
        EXCLUDE = "exclude", "excluded the run"
        INCLUDE = "include", "included the run again"
        DELETE = "delete", "deleted the run"
        ALLOW = "allow", "allowed the run to be posted again"

    action = models.CharField(max_length=12, choices=Action)
    path = models.CharField(max_length=200, blank=True)
    value = models.JSONField(null=True)
    reason = models.TextField()
    by = models.CharField(max_length=150)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["item", "repo"])]

    def __str__(self) -> str:
        return f"{self.by} {self.get_action_display()} {self.path}".strip()
