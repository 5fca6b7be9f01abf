import json
import subprocess
import sys

import pytest

from dialboard.reports.figures import build_report
from dialboard.rules.weeks import Week
from postmortems.ingest import Status, ingest
from postmortems.sources.folder import find_files, read_file
from tests.support import SHARED, needs_shared


@needs_shared
@pytest.mark.django_db
def test_the_reference_corpus_gives_the_reference_report(tmp_path):
    subprocess.run([sys.executable, SHARED / "make_corpus.py", tmp_path / "corpus"], check=True, capture_output=True)
    outcomes = ingest([read_file(path, None) for path in find_files([tmp_path])])
    assert {outcome.status for outcome in outcomes} <= {Status.NEW, Status.SEEN}

    expected = json.loads((SHARED / "corpus.expected.json").read_text())["report"]
    week = Week.parse(expected["week"])
    report = build_report(week, week).as_json()
    for name, value in expected.items():
        if isinstance(value, list):
            rows = [[row[key] for key in value[0]] for row in report[name]]
            assert sorted(rows) == sorted([row[key] for key in value[0]] for row in value)
        else:
            assert report[name] == value
