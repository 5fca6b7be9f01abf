"""Linear's comments were stored as its editor had changed them, or missed, so each Linear source starts over."""

from typing import Any

from django.db import migrations


def start_over(apps: Any, schema_editor: Any) -> None:
    feeds = apps.get_model("intake", "Feed").objects.using(schema_editor.connection.alias)
    # With no `swept_at` the next sweep is a backfill, which raises no alerts.
    feeds.filter(kind="linear").update(cursor={}, started_at=None, swept_at=None, counts={})


class Migration(migrations.Migration):
    dependencies = [("intake", "0002_limits_in_a_row")]

    operations = [migrations.RunPython(start_over, migrations.RunPython.noop)]
