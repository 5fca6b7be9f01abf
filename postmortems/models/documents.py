"""What is kept as it came: documents, and the lead's decisions."""

from hashlib import sha256

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property

from postmortems.parsing.record import Address, Record, Thread

from .settings import IngestSettings


def run_id(address: Address) -> str:
    """Return the id of the run at an address. It follows from the run's key, so links outlive a rebuild."""
    return sha256(address.key.encode()).hexdigest()[:16]


class Addressed(models.Model):
    """Something about one run. It keeps its own address, so it can follow the run when runs join, part or move."""

    ADDRESS_COLUMNS = ("written_repo", "written_pr", "repo", "pr", "item", "branch", "label", "run_id")

    written_repo = models.CharField(max_length=201, blank=True)
    written_pr = models.IntegerField(null=True)
    repo = models.CharField(max_length=201, blank=True)
    pr = models.IntegerField(null=True)
    item = models.CharField(max_length=200, blank=True)
    branch = models.CharField(max_length=200, blank=True, default="")
    label = models.CharField(max_length=60, blank=True)
    run_id = models.CharField(max_length=16, blank=True, db_index=True)

    class Meta:
        abstract = True

    @property
    def address(self) -> Address:
        return Address(repo=self.repo, pr=self.pr, item=self.item, branch=self.branch, label=self.label)

    @property
    def stated_address(self) -> Address:
        """The address as its document wrote it."""
        return Address(repo=self.written_repo, pr=self.written_pr, item=self.item, branch=self.branch, label=self.label)

    @property
    def is_of_a_branch(self) -> bool:
        """Whether it names neither a pull request nor an item."""
        return not (self.pr or self.item)

    def point_at(self, stated: Address, ingest_settings: IngestSettings) -> None:
        """Take this address, and the run that it leads to. Nothing is saved."""
        current = ingest_settings.current_address(stated)
        self.written_repo = stated.repo
        self.written_pr = stated.pr
        self.repo = current.repo
        self.pr = current.pr
        self.item = current.item
        self.branch = current.branch
        self.label = current.label
        self.run_id = run_id(current)


class Source(models.TextChoices):
    """How a document came. A source that is swept needs no entry here, unless it wants words of its own."""

    API = "api", "posted"
    FILE = "file", "file"
    PASTE = "paste", "pasted"
    FIX = "fix", "fixed in the inbox"
    GITHUB = "github", "swept from GitHub"
    LINEAR = "linear", "swept from Linear"
    FOLDER = "folder", "swept from a folder"


DELIVERED = (Source.API, Source.FILE, Source.PASTE, Source.FIX)
"""The ways in which a document is sent to us. Any other source is swept."""


class Document(Addressed):
    """A document exactly as it was received."""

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
    backfill = models.BooleanField(default=False, help_text="It is history, so it raises no alert.")
    written_at = models.DateTimeField()
    received_at = models.DateTimeField(default=timezone.now)
    cause = models.TextField(blank=True)
    line = models.IntegerField(null=True)
    superseded_by = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="supersedes")
    reading = models.TextField(blank=True, help_text="The parsed record, as JSON.")
    has_measured_reviews = models.BooleanField(default=False, help_text="It has rows in ReviewPlace.")
    has_sums = models.BooleanField(default=False, help_text="It holds sums of spending, so it is in no run.")
    body = models.BinaryField()

    class Meta:
        indexes = [
            models.Index(fields=["item", "repo"]),
            models.Index(fields=["branch", "repo", "label"]),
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


class Decision(Addressed):
    """Something that the lead did to a run, and why. Never changed: a later one overrides it."""

    class Action(models.TextChoices):
        CORRECT = "correct", "corrected"
        WITHDRAW = "withdraw", "withdrew the correction of"
        EXCLUDE = "exclude", "excluded the run"
        INCLUDE = "include", "included the run again"
        DELETE = "delete", "deleted the run"
        ALLOW = "allow", "allowed the run to be posted again"
        JOIN = "join", "said that two findings are the same"
        SPLIT = "split", "said that two findings are not the same"
        UNDO_MATCH = "undo_match", "undid a decision on two findings"

    ON_MATCHES = (Action.JOIN, Action.SPLIT, Action.UNDO_MATCH)
    """Their `value` is the ids of the two findings. They are erased with their run."""

    action = models.CharField(max_length=12, choices=Action)
    path = models.TextField(blank=True)
    review_id = models.CharField(
        max_length=64, blank=True, default="", db_index=True, help_text="The measured review that it goes with."
    )
    value = models.JSONField(null=True)
    reason = models.TextField()
    by = models.CharField(max_length=150)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["item", "repo"])]

    def __str__(self) -> str:
        return f"{self.by} {self.get_action_display()} {self.path}".strip()

    @property
    def is_on_a_measured_review(self) -> bool:
        """Whether it corrects a review whose pass may have another number by now."""
        return bool(self.review_id) and self.path.startswith("reviews.")
