import re
from typing import Any

from django.db import migrations


def respell_rows(apps: Any, schema_editor: Any) -> None:
    """Restarts and versions name their row, so `zone-2/bug_fix` becomes `zone-2/bug-fix`. Each table's JSON stays."""
    for model in ("Restart", "Version"):
        rows = apps.get_model("profiles", model).objects.using(schema_editor.connection.alias)
        for profile in set(rows.filter(profile__contains="_").values_list("profile", flat=True)):
            zone, _, change_type = profile.partition("/")
            spelling = re.sub(r"[-_]+", "-", change_type).strip("-.") or change_type
            rows.filter(profile=profile).update(profile=f"{zone}/{spelling}")


class Migration(migrations.Migration):
    dependencies = [("profiles", "0002_plans_of_cut_items")]

    operations = [migrations.RunPython(respell_rows, migrations.RunPython.noop)]
