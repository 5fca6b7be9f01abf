"""Count, in each stored case, the required defects that no lane caught."""

import json
from typing import Any

from django.db import migrations

SEVERITIES = ["low", "medium", "high", "critical"]
CASES_A_BATCH = 500


def required_ids(case: dict[str, Any], min_severity: str) -> set[str]:
    counted = [None, *SEVERITIES[SEVERITIES.index(min_severity) :]]
    return {
        defect["id"] for defect in case["defects"] if not defect.get("neutral") and defect.get("severity") in counted
    }


def caught_ids(reviews: list[dict[str, Any]]) -> set[str]:
    caught: set[str] = set()
    for review in reviews:
        if review.get("status") == "failed":
            continue
        for finding in review.get("findings", []):
            if finding.get("gating", True):
                caught.update(finding.get("matches", []))
    return caught


def count_missed_by_all(apps: Any, schema_editor: Any) -> None:
    cases = apps.get_model("studies", "StoredCase").objects.using(schema_editor.connection.alias)
    ids_by_count: dict[int, list[int]] = {}
    for pk, data, min_severity in cases.values_list("pk", "data", "study__min_severity").iterator():
        case, reviews, _ = json.loads(data)
        missed = required_ids(case, min_severity) - caught_ids(reviews)
        if missed:
            ids_by_count.setdefault(len(missed), []).append(pk)
    for count, ids in ids_by_count.items():
        for start in range(0, len(ids), CASES_A_BATCH):
            cases.filter(pk__in=ids[start : start + CASES_A_BATCH]).update(missed_by_all=count)


class Migration(migrations.Migration):
    dependencies = [("studies", "0002_rescoring_and_withdrawal")]

    operations = [migrations.RunPython(count_missed_by_all, migrations.RunPython.noop)]
