"""Measurements that need to be inside Dialboard's process. `speed.py` runs one on a data folder, and reads its JSON.

python benchmarks/probes.py NAME [JSON ARGUMENT...]
"""

import json
import os
import sys
import time

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "dialboard.settings"
django.setup()

from django.db import connection  # noqa: E402
from django.test import Client  # noqa: E402
from django.test.utils import CaptureQueriesContext  # noqa: E402

from dialboard.reports.snapshots import due_weeks  # noqa: E402


def _client(token: str) -> Client:
    return Client(headers={"Host": "localhost", "Authorization": f"Bearer {token}"})


def snapshots_due() -> int:
    return len(due_weeks())


def queries(token: str, requests: list[tuple[str, str | None]]) -> list[int]:
    """Return how many queries each request makes. One with a body is a post."""
    client = _client(token)
    counts = []
    for path, body in requests:
        with CaptureQueriesContext(connection) as captured:
            answer = client.post(path, body, "application/json") if body else client.get(path)
        assert answer.status_code in (200, 201), path
        counts.append(len(captured))
    return counts


def lock_held_by_plan(token: str, request: dict) -> tuple[float, float]:
    """Return the milliseconds that this process's first plan takes, and for how many it holds the write lock."""
    began = []
    committed = []

    def note_transaction(execute, sql, params, many, context):
        result = execute(sql, params, many, context)
        if sql.startswith("BEGIN"):
            began.append(time.perf_counter())
        elif sql.startswith('INSERT INTO "profiles_storedplan"'):
            connection.on_commit(lambda: committed.append(time.perf_counter()))
        return result

    client = _client(token)
    client.get("/healthz")
    start = time.perf_counter()
    with connection.execute_wrapper(note_transaction):
        answer = client.post("/api/v1/plans/", request, "application/json")
    assert answer.status_code == 201, answer.content
    locked_at = max(moment for moment in began if moment < committed[0])
    return (time.perf_counter() - start) * 1000, (committed[0] - locked_at) * 1000


def bytes_of_tallies() -> int:
    """Return the size of every table of the tallies, with its indexes."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT SUM(pgsize) FROM dbstat JOIN sqlite_schema USING (name) WHERE tbl_name GLOB 'tallies_*'")
        return cursor.fetchone()[0]


if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    print(json.dumps(globals()[name](*map(json.loads, arguments))))
