import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Feed",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=12)),
                ("name", models.CharField(max_length=500)),
                ("repo", models.CharField(blank=True, help_text="For documents that name none.", max_length=201)),
                ("logins", models.JSONField(default=list)),
                (
                    "change_types",
                    models.JSONField(default=list, help_text="Pairs of a label and a change type. The first wins."),
                ),
                ("rework_label", models.CharField(default="awaiting-human-review", max_length=100)),
                ("cursor", models.JSONField(default=dict)),
                (
                    "steps",
                    models.BigIntegerField(default=0, help_text="A step is kept only if no other was kept meanwhile."),
                ),
                (
                    "due_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="It stays in the past until a sweep ends."
                    ),
                ),
                ("busy_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("retry_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("limited_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("started_at", models.DateTimeField(help_text="Of the sweep under way.", null=True)),
                (
                    "swept_at",
                    models.DateTimeField(help_text="Empty until the first sweep, the backfill, has ended.", null=True),
                ),
                (
                    "tried_at",
                    models.DateTimeField(help_text="When the last whole sweep began, or the last failure.", null=True),
                ),
                ("counts", models.JSONField(default=dict, help_text="Of the sweep under way, or else the last.")),
                ("reached", models.DateTimeField(null=True)),
                ("failures", models.IntegerField(default=0, help_text="In a row.")),
                ("problem", models.TextField(blank=True)),
                ("cure", models.TextField(blank=True)),
                ("note", models.TextField(blank=True)),
            ],
            options={
                "ordering": ["kind", "name"],
                "constraints": [models.UniqueConstraint(fields=("kind", "name"), name="one_feed")],
            },
        ),
    ]
