from django.db import migrations, models


class Migration(migrations.Migration):
    """A snapshot's opening lines are also in its Markdown. The renamed model keeps its table."""

    dependencies = [("reports", "0001_initial")]

    operations = [
        migrations.RemoveField("Snapshot", "opening"),
        migrations.AddField(
            "Snapshot",
            "checked_figures",
            models.JSONField(null=True, help_text="The figures when this last matched, with any keys added since."),
        ),
        migrations.AlterModelTable("Occasion", "reports_occasion"),
        migrations.RenameModel("Occasion", "AnnouncedEvent"),
    ]
