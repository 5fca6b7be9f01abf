from django.db import migrations


class Migration(migrations.Migration):
    """The model has a new name, and keeps its table."""

    dependencies = [("postmortems", "0001_initial")]

    operations = [
        migrations.AlterModelTable("Conventions", "postmortems_conventions"),
        migrations.RenameModel("Conventions", "IngestSettings"),
    ]
