import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("postmortems", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="SeenResults",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("results_hash", models.CharField(max_length=64, unique=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Rating",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("lane", models.CharField(db_index=True, max_length=60)),
                ("finding", models.CharField(max_length=300)),
                ("mark", models.CharField(max_length=12)),
                ("by", models.CharField(max_length=150)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="ratings", to="postmortems.document"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredStudy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("scorer", models.CharField(max_length=200)),
                ("min_severity", models.CharField(max_length=10)),
                ("content_hash", models.CharField(max_length=64)),
                ("lanes", models.JSONField()),
                ("headline", models.TextField()),
                ("added_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("by", models.CharField(max_length=150)),
                ("data", models.TextField(help_text="The scores, as JSON.")),
                ("body", models.BinaryField(help_text="The file, as it was received.")),
            ],
            options={
                "ordering": ["-id"],
                "constraints": [models.UniqueConstraint(fields=("content_hash", "min_severity"), name="one_study")],
            },
        ),
        migrations.CreateModel(
            name="StoredCase",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("group", models.CharField(max_length=300)),
                ("split", models.CharField(max_length=12)),
                (
                    "data",
                    models.TextField(help_text="The case, its reviews and the repeats that each lane owed, as JSON."),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="cases", to="studies.storedstudy"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Registration",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("scorer", models.CharField(max_length=200)),
                ("frozen_hash", models.CharField(max_length=64, unique=True)),
                ("cases_hash", models.CharField(db_index=True, max_length=64)),
                ("cases", models.IntegerField()),
                ("rule_data", models.JSONField()),
                ("registered_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("by", models.CharField(max_length=150)),
                ("verdict_data", models.JSONField(null=True)),
                ("body", models.BinaryField(help_text="The file of cases, as it was received.")),
                (
                    "study",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="registrations",
                        to="studies.storedstudy",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="LaneResult",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("lane", models.CharField(db_index=True, max_length=60)),
                ("defects", models.IntegerField()),
                ("distinct_defects", models.IntegerField()),
                ("caught", models.IntegerField()),
                ("precision", models.FloatField(null=True)),
                ("study", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="studies.storedstudy")),
            ],
        ),
    ]
