import django.db.models.deletion
from django.db import migrations, models

import postmortems.versions


class Migration(migrations.Migration):
    dependencies = [("postmortems", "0003_name_aliases")]

    operations = [
        migrations.AddField("Decision", "written_pr", models.IntegerField(null=True)),
        migrations.AddField("Document", "written_pr", models.IntegerField(null=True)),
        migrations.AddField(
            "IngestSettings",
            "moves_data",
            models.JSONField(default=list, help_text="Corrections of runs' repositories and pull requests."),
        ),
        # The row that is there gets no version, so its runs are derived again. A new row gets the present one.
        migrations.AddField("IngestSettings", "derived_version", models.CharField(default="", max_length=16)),
        migrations.AlterField(
            "IngestSettings",
            "derived_version",
            models.CharField(
                default=postmortems.versions.derived_version,
                help_text="That of the runs and tallies, once any rebuild has ended.",
                max_length=16,
            ),
        ),
        migrations.AlterField(
            "Document",
            "backfill",
            models.BooleanField(default=False, help_text="It is history, so it raises no alert."),
        ),
        migrations.CreateModel(
            name="FormerRun",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("run_id", models.CharField(db_index=True, max_length=16)),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_runs",
                        to="postmortems.document",
                    ),
                ),
            ],
        ),
    ]
