from datetime import date

from django.db import models

from postmortems.models import StoredRun

EVERY_REPO = ""
ALL_TIME = date.min
NO_ZONE = -1


class Tally(models.Model):
    """Every measure, summed over a week's runs of one repository, zone and change type.

    Each run is added three times: under its repository, under EVERY_REPO, and under EVERY_REPO for ALL_TIME. So a
    report reads the same few rows however many runs, repositories and weeks there are.
    """

    key = models.CharField(primary_key=True, max_length=300, help_text="The next four columns in one.")
    repo = models.CharField(max_length=201, blank=True)
    monday = models.DateField()
    zone = models.SmallIntegerField()
    change_type = models.CharField(max_length=60, blank=True)
    runs = models.IntegerField(help_text="How many of its runs are not excluded.")
    sums = models.BinaryField(help_text="Packed: for each measure, its total and how many runs added to it.")

    class Meta:
        indexes = [models.Index(fields=["repo", "monday"], name="tally_by_week")]

    def __str__(self) -> str:
        return self.key


class DailyTally(models.Model):
    """The measures that are kept by day, over four weeks' runs of one zone and change type, in every repository."""

    key = models.CharField(primary_key=True, max_length=100, help_text="The next three columns in one.")
    first_day = models.DateField()
    zone = models.SmallIntegerField()
    change_type = models.CharField(max_length=60, blank=True)
    sums = models.BinaryField(help_text="Packed: for each measure, its total by days since the first.")

    def __str__(self) -> str:
        return self.key


class Contribution(models.Model):
    """What one run added. It is subtracted exactly as it was added, whatever settings have changed since."""

    run = models.OneToOneField(StoredRun, primary_key=True, on_delete=models.DO_NOTHING, related_name="contribution")
    marks = models.TextField(default="", help_text="A short mark for each of its measures, which a search can find.")
    packed = models.BinaryField(default=b"", help_text="Packed: what it added to each measure.")
    sheet = models.BinaryField(default=b"", help_text="Packed: what a replay needs of it. An excluded run has none.")

    def __str__(self) -> str:
        return str(self.pk)


class WeekVersion(models.Model):
    """Goes up whenever a week's tallies change, which tells the snapshots what to look at."""

    monday = models.DateField(primary_key=True)
    version = models.IntegerField()
    stamp = models.CharField(max_length=32, default="", help_text="New whenever any of its runs' sheets may be.")

    def __str__(self) -> str:
        return f"{self.monday} v{self.version}"


class Stamp(models.Model):
    """The one row whose value is new whenever the tallies are, which tells every process to read them again."""

    id = models.SmallIntegerField(primary_key=True)
    value = models.CharField(max_length=32)

    def __str__(self) -> str:
        return self.value
