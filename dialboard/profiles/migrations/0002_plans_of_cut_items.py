from typing import Any

from django.db import migrations, models


def mark_numbered_items(apps: Any, schema_editor: Any) -> None:
    """Until this migration, a plan for item `3.1` or `3-carts` was stored under `3`."""
    plans = apps.get_model("profiles", "StoredPlan").objects.using(schema_editor.connection.alias)
    plans.filter(item__regex=r"^[0-9]+$").update(item_may_be_cut=True)


class Migration(migrations.Migration):
    dependencies = [("profiles", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="storedplan",
            name="item_may_be_cut",
            field=models.BooleanField(
                default=False,
                help_text="It was stored when only an item's leading number was kept, so `3` may stand for `3.1`.",
            ),
        ),
        migrations.RunPython(mark_numbered_items, migrations.RunPython.noop),
    ]
