"""Sum what each run counted for into the packed tallies, so that reports are whole while runs are derived again."""

import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from itertools import groupby
from typing import Any

from django.db import migrations

from dialboard.tallies.packing import first_day_of_stretch, mark, pack

BY_DAY = ("trial/", "on_floor/", "carried/", "audit/", "raised/", "payoff/", "reviewer/")


def new_text(old: str) -> str:
    match old.split("/"):
        case ["found", loop, "partial"]:
            parts = ["partly_counted", loop]
        case ["payer", *subject, "tokens"]:
            parts = ["payer", *subject]
        case ["judgment", "dial", dial, verdict]:
            parts = ["named_dial", dial, verdict]
        case ["acceptance", "rework_commits"]:
            parts = ["rework_commits"]
        case ["trial", dial, target, "floor"]:
            parts = ["on_floor", dial, target]
        case ["trial", dial, target, outcome]:
            parts = ["trial", dial, target, *outcome.split("-", 1)]
        case ["conduct", status]:
            parts = ["compliance", status]
        case _:
            parts = [old]
    return "/".join(parts).rstrip("/")


def add(sums: dict[str, list[int]], counts: dict[str, int]) -> None:
    for text, value in counts.items():
        total, runs = sums.get(text, (0, 0))
        sums[text] = [total + value, runs + 1]


def save_tallies(model: Any, database: str, sums_by_key: dict[Any, Any]) -> None:
    rows = []
    for key, sums in sums_by_key.items():
        repo, monday, zone, change_type = key
        runs, _ = sums.get("runs/all", (0, 0))
        rows.append(model(" ".join(map(str, key)), repo, monday, zone, change_type, runs, pack(sums)))
    model.objects.using(database).bulk_create(rows)


def fill_stretch(apps: Any, database: str, first_day: date, days: Iterable[date], all_time: dict[Any, Any]) -> None:
    contributions = apps.get_model("tallies", "Contribution").objects.using(database)
    weekly: dict[Any, Any] = defaultdict(dict)
    daily: dict[Any, Any] = defaultdict(lambda: defaultdict(lambda: defaultdict(int)))
    for day in days:
        monday = day - timedelta(day.weekday())
        columns = ("pk", "counts", "run__repo", "run__zone", "run__change_type")
        for pk, stored, repo, stated_zone, change_type in list(
            contributions.filter(run__day=day).values_list(*columns)
        ):
            counts = {new_text(text): value for text, value in json.loads(stored).items()}
            contributions.filter(pk=pk).update(marks="".join(map(mark, counts)), packed=pack(counts))
            zone = -1 if stated_zone is None else stated_zone
            add(weekly[repo, monday, zone, change_type], counts)
            add(weekly["", monday, zone, change_type], counts)
            add(all_time["", date.min, zone, change_type], counts)
            for text, value in counts.items():
                if text.startswith(BY_DAY):
                    daily[first_day, zone, change_type][text][str((day - first_day).days)] += value

    save_tallies(apps.get_model("tallies", "Tally"), database, weekly)
    model = apps.get_model("tallies", "DailyTally")
    rows = [model(" ".join(map(str, key)), *key, pack(sums)) for key, sums in daily.items()]
    model.objects.using(database).bulk_create(rows)


def fill(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    runs = apps.get_model("postmortems", "StoredRun").objects.using(database)
    days = list(runs.order_by("day").values_list("day", flat=True).distinct())
    all_time: dict[Any, Any] = defaultdict(dict)
    for first_day, its_days in groupby(days, first_day_of_stretch):
        fill_stretch(apps, database, first_day, its_days, all_time)
    save_tallies(apps.get_model("tallies", "Tally"), database, all_time)


class Migration(migrations.Migration):
    dependencies = [("tallies", "0002_packed_tallies")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
