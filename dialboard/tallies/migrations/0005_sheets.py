from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tallies", "0004_drop_unpacked_counts"),
    ]

    operations = [
        migrations.AddField(
            model_name="contribution",
            name="sheet",
            field=models.BinaryField(
                default=b"", help_text="Packed: what a replay needs of it. An excluded run has none."
            ),
        ),
        migrations.AddField(
            model_name="weekversion",
            name="stamp",
            field=models.CharField(default="", help_text="New whenever any of its runs' sheets may be.", max_length=32),
        ),
    ]
