from django.db import models
from django.utils import timezone

from dialboard.rules.weeks import Week


class Snapshot(models.Model):
    """A closed week's report as it stood. Late data adds a revision; an earlier one keeps its content."""

    monday = models.DateField()
    revision = models.IntegerField()
    taken_at = models.DateTimeField(default=timezone.now)
    checked_version = models.IntegerField(help_text="The week's tally version when this last matched it.")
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
