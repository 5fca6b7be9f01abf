from django.db import models

from postmortems.models import StoredRun

EVERY_REPO = ""
NO_ZONE = -1


class Tally(models.Model):
    """One measure, summed over a day's runs of one kind.

    Each run is added under its repository and again under EVERY_REPO, so the
    unfiltered report reads the same few rows however many repositories there are.
    """

    topic = models.CharField(max_length=20)
    repo = models.CharField(max_length=201, blank=True)
    day = models.DateField()
    measure = models.CharField(max_length=300)
    zone = models.SmallIntegerField()
    change_type = models.CharField(max_length=60, blank=True)
    monday = models.DateField()
    total = models.BigIntegerField()
    runs = models.IntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["topic", "repo", "day", "measure", "zone", "change_type"], name="one_tally")
        ]
        indexes = [models.Index(fields=["runs"], name="emptied_tally", condition=models.Q(runs=0))]

    def __str__(self) -> str:
        return f"{self.day} {self.measure}"


class Contribution(models.Model):
    """What one run added. It is subtracted exactly as it was added, whatever settings have changed since."""

    run = models.OneToOneField(StoredRun, primary_key=True, on_delete=models.DO_NOTHING, related_name="contribution")
    counts = models.TextField(help_text="A JSON object of measures, which a substring search can find.")

    def __str__(self) -> str:
        return str(self.pk)


class WeekVersion(models.Model):
    """Goes up whenever a week's tallies change, which tells the snapshots what to look at."""

    monday = models.DateField(primary_key=True)
    version = models.IntegerField()

    def __str__(self) -> str:
        return f"{self.monday} v{self.version}"


class Stamp(models.Model):
    """The one row whose value is new whenever the tallies are, which tells every process to read them again."""

    id = models.SmallIntegerField(primary_key=True)
    value = models.CharField(max_length=32)

    def __str__(self) -> str:
        return self.value
