import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Conventions",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                ("primary_lane", models.CharField(default="codex", max_length=60)),
                ("aliases", models.JSONField(default=dict, help_text="Old repository name to current name.")),
                (
                    "rebuild_after",
                    models.BigIntegerField(help_text="While a rebuild is due, the last document done.", null=True),
                ),
                ("rebuilds", models.IntegerField(default=0, help_text="How many rebuilds have been asked for.")),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("written_repo", models.CharField(blank=True, max_length=201)),
                ("repo", models.CharField(blank=True, max_length=201)),
                ("pr", models.IntegerField(null=True)),
                ("item", models.CharField(blank=True, max_length=200)),
                ("label", models.CharField(blank=True, max_length=60)),
                ("run_id", models.CharField(blank=True, db_index=True, max_length=16)),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("correct", "corrected"),
                            ("withdraw", "withdrew the correction of"),
                            ("exclude", "excluded the run"),
                            ("include", "included the run again"),
                            ("delete", "deleted the run"),
                            ("allow", "allowed the run to be posted again"),
                        ],
                        max_length=12,
                    ),
                ),
                ("path", models.CharField(blank=True, max_length=200)),
                ("value", models.JSONField(null=True)),
                ("reason", models.TextField()),
                ("by", models.CharField(max_length=150)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["id"],
                "indexes": [models.Index(fields=["item", "repo"], name="postmortems_item_cc64a5_idx")],
            },
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("written_repo", models.CharField(blank=True, max_length=201)),
                ("repo", models.CharField(blank=True, max_length=201)),
                ("pr", models.IntegerField(null=True)),
                ("item", models.CharField(blank=True, max_length=200)),
                ("label", models.CharField(blank=True, max_length=60)),
                ("run_id", models.CharField(blank=True, db_index=True, max_length=16)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("content_hash", models.CharField(db_index=True, max_length=64)),
                (
                    "first_run_id",
                    models.CharField(
                        blank=True, db_index=True, help_text="For links given out earlier.", max_length=16
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("read", "Read"),
                            ("unreadable", "Unreadable"),
                            ("held", "Held"),
                            ("replaced", "Replaced"),
                            ("dismissed", "Dismissed"),
                            ("superseded", "Superseded"),
                            ("deleted", "Deleted"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("api", "posted"),
                            ("file", "file"),
                            ("paste", "pasted"),
                            ("fix", "fixed in the inbox"),
                            ("github", "swept from GitHub"),
                            ("linear", "swept from Linear"),
                            ("folder", "swept from a folder"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        blank=True, help_text="The file, token or person that it came from.", max_length=300
                    ),
                ),
                ("fallback_repo", models.CharField(blank=True, max_length=201)),
                ("thread_pr", models.IntegerField(null=True)),
                ("thread_item", models.CharField(blank=True, max_length=200)),
                (
                    "delivered",
                    models.BooleanField(
                        default=True, help_text="It was sent to us, so no edit elsewhere takes it back."
                    ),
                ),
                (
                    "backfill",
                    models.BooleanField(default=False, help_text="It came with a history, so it raises no alert."),
                ),
                ("written_at", models.DateTimeField()),
                ("received_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("cause", models.TextField(blank=True)),
                ("line", models.IntegerField(null=True)),
                ("reading", models.TextField(blank=True, help_text="The parsed record, as JSON.")),
                ("body", models.BinaryField()),
                (
                    "superseded_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="supersedes",
                        to="postmortems.document",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Part",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("feed", models.CharField(max_length=520)),
                ("ref", models.CharField(max_length=100)),
                ("group", models.CharField(db_index=True, max_length=64)),
                ("number", models.IntegerField()),
                ("total", models.IntegerField()),
                ("created_at", models.DateTimeField()),
                ("setting", models.JSONField(help_text="Who wrote it, and where.")),
                ("body", models.BinaryField()),
                (
                    "document",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to="postmortems.document"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Posting",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("feed", models.CharField(max_length=520)),
                ("ref", models.CharField(max_length=100)),
                ("author", models.CharField(blank=True, max_length=200)),
                (
                    "counted",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="counted_by",
                        to="postmortems.document",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="postings",
                        to="postmortems.document",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PullRequest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("repo", models.CharField(max_length=201)),
                ("number", models.IntegerField()),
                ("facts", models.JSONField(default=dict)),
                (
                    "basis",
                    models.CharField(
                        blank=True, help_text="A hash of the settings that gave the facts.", max_length=16
                    ),
                ),
                ("due_at", models.DateTimeField(null=True)),
                ("failures", models.IntegerField(default=0)),
                ("problem", models.TextField(blank=True)),
                ("seen", models.TextField(blank=True, help_text="The last whole look at it, as JSON.")),
                ("gathering", models.TextField(blank=True, help_text="The look under way, as JSON.")),
            ],
            options={
                "indexes": [
                    models.Index(fields=["repo", "due_at"], name="postmortems_repo_7d7536_idx"),
                    models.Index(fields=["repo", "basis"], name="postmortems_repo_529758_idx"),
                ],
                "constraints": [models.UniqueConstraint(fields=("number", "repo"), name="one_pull_request")],
            },
        ),
        migrations.CreateModel(
            name="StoredRun",
            fields=[
                ("id", models.CharField(max_length=16, primary_key=True, serialize=False)),
                ("key", models.CharField(max_length=470)),
                ("repo", models.CharField(max_length=201)),
                ("pr", models.IntegerField(db_index=True, null=True)),
                ("zone", models.SmallIntegerField(help_text="The zone that it ran at.", null=True)),
                ("change_type", models.CharField(blank=True, max_length=60)),
                ("dated_at", models.DateTimeField()),
                ("day", models.DateField(help_text="In the team's time zone.")),
                (
                    "dated_by",
                    models.CharField(help_text="`stated`, or the source whose time stands in.", max_length=12),
                ),
                ("received_at", models.DateTimeField(help_text="When its first document arrived.")),
                ("excluded", models.BooleanField(default=False)),
                ("search", models.TextField()),
                ("data", models.TextField(help_text="The run, as JSON.")),
            ],
            options={
                "ordering": ["-day", "-dated_at", "-id"],
                "indexes": [
                    models.Index(fields=["day", "dated_at", "id"], name="postmortems_day_7178b6_idx"),
                    models.Index(fields=["repo", "day", "dated_at", "id"], name="postmortems_repo_cca1e4_idx"),
                    models.Index(fields=["zone", "day", "dated_at", "id"], name="postmortems_zone_eb2fdc_idx"),
                ],
            },
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(fields=["item", "repo"], name="postmortems_item_38a243_idx"),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("state", "unreadable")), fields=["state", "written_at"], name="inbox"
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(condition=models.Q(("state", "held")), fields=["state", "written_at"], name="held"),
        ),
        migrations.AddConstraint(
            model_name="part",
            constraint=models.UniqueConstraint(fields=("feed", "ref"), name="one_part"),
        ),
        migrations.AddConstraint(
            model_name="posting",
            constraint=models.UniqueConstraint(fields=("feed", "ref"), name="one_posting"),
        ),
    ]
