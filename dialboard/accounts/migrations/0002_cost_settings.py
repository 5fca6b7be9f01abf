from django.db import migrations


class Migration(migrations.Migration):
    """The model has a new name, and keeps its table."""

    dependencies = [("team", "0001_initial")]

    operations = [
        migrations.AlterModelTable("Costing", "team_costing"),
        migrations.RenameModel("Costing", "CostSettings"),
    ]
