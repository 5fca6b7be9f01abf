from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("intake", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="feed",
            name="limits_in_a_row",
            field=models.IntegerField(default=0, db_default=0, help_text="Each doubles the wait for the next."),
        ),
    ]
