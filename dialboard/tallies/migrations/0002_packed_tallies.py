from django.db import migrations, models


class Migration(migrations.Migration):
    """Replace a row for each measure and day with packed rows. The next migration fills them."""

    dependencies = [("tallies", "0001_initial")]

    operations = [
        migrations.DeleteModel("Tally"),
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "key",
                    models.CharField(
                        help_text="The next four columns in one.", max_length=300, primary_key=True, serialize=False
                    ),
                ),
                ("repo", models.CharField(blank=True, max_length=201)),
                ("monday", models.DateField()),
                ("zone", models.SmallIntegerField()),
                ("change_type", models.CharField(blank=True, max_length=60)),
                ("runs", models.IntegerField(help_text="How many of its runs are not excluded.")),
                (
                    "sums",
                    models.BinaryField(help_text="Packed: for each measure, its total and how many runs added to it."),
                ),
            ],
            options={"indexes": [models.Index(fields=["repo", "monday"], name="tally_by_week")]},
        ),
        migrations.CreateModel(
            name="DailyTally",
            fields=[
                (
                    "key",
                    models.CharField(
                        help_text="The next three columns in one.", max_length=100, primary_key=True, serialize=False
                    ),
                ),
                ("first_day", models.DateField()),
                ("zone", models.SmallIntegerField()),
                ("change_type", models.CharField(blank=True, max_length=60)),
                ("sums", models.BinaryField(help_text="Packed: for each measure, its total by days since the first.")),
            ],
        ),
        migrations.AddField(
            "Contribution",
            "marks",
            models.TextField(default="", help_text="A short mark for each of its measures, which a search can find."),
        ),
        migrations.AddField(
            "Contribution",
            "packed",
            models.BinaryField(default=b"", help_text="Packed: what it added to each measure."),
        ),
    ]
