from django.db import migrations, models


class Migration(migrations.Migration):
    """The path of a review's value can name its loop, phase, lane, model and effort."""

    dependencies = [("postmortems", "0005_fill_written_pr")]

    operations = [migrations.AlterField("Decision", "path", models.TextField(blank=True))]
