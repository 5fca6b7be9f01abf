from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("postmortems", "0008_measured_only_runs")]

    operations = [
        migrations.AddField(model_name="storedsum", name="in_runs", field=models.BigIntegerField(default=0)),
    ]
