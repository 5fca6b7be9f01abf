"""What sweeps keep of comments and pull requests."""

from django.db import models

from .documents import Document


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


class Revert(models.Model):
    """That a merged pull request, `number`, says it reverts another, `target`, which need not have a run yet."""

    LONGEST_TITLE = 256
    LONGEST_URL = 500

    repo = models.CharField(max_length=201)
    number = models.IntegerField()
    target = models.IntegerField()
    title = models.CharField(max_length=LONGEST_TITLE, blank=True)
    url = models.CharField(max_length=LONGEST_URL, blank=True)
    merged_at = models.DateTimeField()
    withdrawn = models.BooleanField(default=False, help_text="Its description no longer says so.")
    answered = models.BooleanField(default=False, help_text="A lead has accepted or dismissed the escape it proposed.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["target", "repo", "number"], name="one_revert")]

    def __str__(self) -> str:
        return f"{self.repo}#{self.number} reverts #{self.target}"
