from uuid import uuid4

from django.db import models
from django.utils import timezone

from dialboard.rules.weeks import Week


class Snapshot(models.Model):
    """A closed week's report as it stood. Late data adds a revision; an earlier one keeps its content."""

    monday = models.DateField()
    revision = models.IntegerField()
    taken_at = models.DateTimeField(default=timezone.now)
    checked_version = models.IntegerField(help_text="The week's tally version when this last matched it.")
    checked_figures = models.JSONField(
        null=True, help_text="The figures when this last matched, with any keys added since."
    )
    figures = models.JSONField()
    markdown = models.TextField()

    class Meta:
        ordering = ["monday", "revision"]
        constraints = [models.UniqueConstraint(fields=["monday", "revision"], name="one_revision")]

    def __str__(self) -> str:
        return f"{self.week} revision {self.revision}"

    @property
    def week(self) -> Week:
        return Week(self.monday)


class Recipient(models.Model):
    """An address that gets the digest and the alerts by email."""

    address = models.EmailField(unique=True)

    def __str__(self) -> str:
        return self.address

    @classmethod
    def addresses(cls) -> list[str]:
        return list(cls.objects.order_by("pk").values_list("address", flat=True))


class AnnouncedEvent(models.Model):
    """Something that has had its message, such as one week's digest."""

    key = models.CharField(max_length=200, primary_key=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "reports_occasion"

    def __str__(self) -> str:
        return self.key


class Pause(models.Model):
    """A channel that failed or asked for a wait. Nothing is sent by it until then."""

    channel = models.CharField(max_length=12, primary_key=True)
    until = models.DateTimeField()

    def __str__(self) -> str:
        return self.channel


class Delivery(models.Model):
    """One message to one address. `due_at` is empty once it has been sent or given up."""

    channel = models.CharField(max_length=12)
    to = models.CharField(max_length=254, blank=True)
    message = models.JSONField()
    token = models.UUIDField(default=uuid4)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    sent_at = models.DateTimeField(null=True)
    tries = models.IntegerField(default=0)
    problem = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.channel} {self.to}"
