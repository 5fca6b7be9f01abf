from hashlib import sha256
from typing import Self
from zoneinfo import ZoneInfo

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property

from .moves import RunMove, move_of, renamed
from .naming import DEFAULT_PRIMARY_LANE, SETTINGS_TABLE, Naming
from .parsing import Run
from .parsing.record import Address, Record, Thread
from .plain_sql import only_row
from .versions import derived_version


def run_id(address: Address) -> str:
    """Return the id of the run at an address. It follows from the run's key, so links outlive a rebuild."""
    return sha256(address.key.encode()).hexdigest()[:16]


class IngestSettings(models.Model):
    """The one row of settings that decide how documents become runs."""

    time_zone = models.CharField(max_length=64, default="UTC")
    primary_lane = models.CharField(max_length=60, default=DEFAULT_PRIMARY_LANE)
    aliases = models.JSONField(default=dict, help_text="Old repository name to current name.")
    name_aliases = models.JSONField(default=dict, help_text="Old name of a loop, verifier or lane to current name.")
    moves_data = models.JSONField(default=list, help_text="Corrections of runs' repositories and pull requests.")
    derived_version = models.CharField(
        max_length=16, default=derived_version, help_text="That of the runs and tallies, once any rebuild has ended."
    )
    rebuild_after = models.BigIntegerField(null=True, help_text="While a rebuild is due, the last document done.")
    rebuilds = models.IntegerField(default=0, help_text="How many rebuilds have been asked for.")

    class Meta:
        db_table = SETTINGS_TABLE

    def __str__(self) -> str:
        return "ingest settings"

    @classmethod
    def current(cls) -> Self:
        return only_row(cls)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def naming(self) -> Naming:
        return Naming(self.primary_lane, self.aliases, self.name_aliases)

    @cached_property
    def moves(self) -> list[RunMove]:
        return [RunMove.model_validate(move) for move in self.moves_data]

    def save_moves(self) -> None:
        """Store the changes made to `moves`, less those that no longer correct anything."""
        self.moves = [move for move in self.moves if move.corrections]
        self.moves_data = [move.model_dump() for move in self.moves]
        self.save(update_fields=["moves_data"])

    def current_name(self, repo: str) -> str:
        return str(self.aliases.get(repo, repo))

    def names_of(self, repo: str) -> list[str]:
        """Return a repository's current name, and those that it had."""
        old_names = [old for old, new in self.aliases.items() if new == repo]
        return [repo, *old_names]

    def current_address(self, stated: Address) -> Address:
        """Return where a document that states this address belongs, after the lead's moves and aliases."""
        move = move_of(stated, self.moves, self.aliases)
        corrected = stated.model_copy(update=move.corrections) if move else stated
        return renamed(corrected, self.aliases)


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
    branch = models.CharField(max_length=200, blank=True, default="", db_index=True)
    opened_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)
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
    measured_only = models.BooleanField(default=False)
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
