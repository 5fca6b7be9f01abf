import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from dialboard.reports.report import build_report
from dialboard.rules.table import starter
from dialboard.rules.weeks import Week
from postmortems.ingest import Incoming, IngestStatus, ingest
from postmortems.models import Source
from postmortems.sources.files import find_files, read_file
from tests.support import SHARED, needs_shared

pytestmark = [needs_shared, pytest.mark.django_db]


@pytest.fixture
def reference(tmp_path, time_machine):
    time_machine.move_to(datetime(2026, 10, 1, tzinfo=UTC))
    subprocess.run([sys.executable, SHARED / "make_corpus.py", tmp_path / "corpus"], check=True, capture_output=True)
    files = [read_file(path) for path in find_files([tmp_path])]
    outcomes = ingest(
        [Incoming(file.body, Source.FILE, file.name, None, file.modified_at, backfill=True) for file in files]
    )
    assert {outcome.status for outcome in outcomes} <= {IngestStatus.NEW, IngestStatus.SEEN}
    return json.loads((SHARED / "corpus.expected.json").read_text())


def test_the_reference_corpus_gives_the_reference_evidence_under_the_starter_table(reference, api):
    job = api("lead", "read")
    assert job.post("/api/v1/profiles/adopt/", {"profiles": starter().rows}, "application/json").status_code == 201
    found = {(row["profile"], row["dial"], row["target"]): row for row in job.get("/api/v1/evidence/").json()}
    for expected in reference["evidence"]:
        row = found[expected["profile"], expected["dial"], expected["target"]]
        if expected["no_answer"]:  # The reference passes over missing answers, and our score does not.
            assert row["clean_runs_needed"] >= expected["clean_runs_needed"]
            row["clean_runs_needed"] = expected["clean_runs_needed"]
        assert row == expected


def test_the_reference_corpus_gives_the_reference_report(reference):
    expected = reference["report"]
    week = Week.parse(expected["week"])
    report = build_report(week, week).as_json()
    for name, value in expected.items():
        if isinstance(value, list):
            rows = [[row[key] for key in value[0]] for row in report[name]]
            assert sorted(rows) == sorted([row[key] for key in value[0]] for row in value)
        else:
            assert report[name] == value
