from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tallies", "0003_fill_packed_tallies")]

    operations = [migrations.RemoveField("Contribution", "counts")]
