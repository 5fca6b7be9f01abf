import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import CommandError, call_command

from dialboard.accounts.models import Token
from postmortems.decisions import decide
from postmortems.models import Decision, StoredRun
from tests.processes import dialboard
from tests.support import ROOT, block, post


@pytest.fixture
def run(db, capsys):
    def command(*arguments):
        call_command(*map(str, arguments))
        return capsys.readouterr()

    return command


def test_ingest_counts_new_seen_and_unreadable(run, tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "a.yaml").write_text("pr: acme/shop#1\nzone: 1\nzone: 2\n")
    (tmp_path / "b.yaml").write_text(block(2))
    (tmp_path / "deep" / "c.MD").write_text(block(3))
    (tmp_path / "picture.png").write_bytes(b"\x89PNG")
    first = run("ingest", tmp_path)
    assert first.out == "2 new, 0 seen, 1 unreadable.\n"
    assert f"{tmp_path}/a.yaml: line 3: duplicate key" in first.err
    assert run("ingest", tmp_path).out == "0 new, 2 seen, 1 unreadable.\n"


def test_ingest_says_how_many_runs_have_only_a_files_time(run, tmp_path):
    (tmp_path / "a.yaml").write_text(block(1, finished_at=None))
    (tmp_path / "b.yaml").write_text(block(2))
    assert run("ingest", tmp_path).out.startswith("1 run had only a file's time")


def test_ingest_goes_past_files_that_it_cannot_keep_and_then_fails(run, tmp_path):
    (tmp_path / "big.md").write_text("x" * (1024 * 1024 + 1))
    (tmp_path / "good.yaml").write_text(block())
    with pytest.raises(CommandError, match="2 files could not be kept"):
        run("ingest", tmp_path / "missing.md", tmp_path)
    assert StoredRun.objects.count() == 1


def test_report_prints_each_format(run):
    post(block(qa_findings=3))
    assert json.loads(run("report", "--format", "json").out)["verifiers"][0]["findings"] == 3
    assert run("report", "--format", "markdown").out.startswith("# Dial report, 2026-W30\n")
    assert "3 in QA" in " ".join(run("report", "--week", "2026-W30", "--long").out.split())
    assert "No runs." in run("report", "--week", "2026-W29").out


def test_report_refuses_a_week_that_does_not_exist(run):
    with pytest.raises(CommandError, match="2025 has no week 53"):
        run("report", "--week", "2025-W53")


def test_token_prints_only_the_token(run):
    secret = run("token", "create", "job", "--scope", "read", "ingest", "--scope", "plan").out
    assert Token.objects.get_from_key(secret.removesuffix("\n")).scopes == ["ingest", "plan", "read"]


def test_reparse_keeps_corrections(run):
    stored = post(block()).run
    decide(stored.pk, Decision.Action.CORRECT, by="lead", reason="miscounted", path="qa_findings", value=4)
    assert run("reparse").out == "Rebuilt 1 run from 1 document; 0 unreadable.\n"
    assert StoredRun.objects.get().run.qa_findings == 4


def test_commands_started_together_set_up_one_database(tmp_path):
    with ThreadPoolExecutor() as pool:
        done = list(pool.map(lambda name: dialboard(tmp_path, "token", "create", name, "--scope", "read"), "ab"))
    assert [(each.returncode, each.stderr) for each in done] == [(0, "")] * 2


def test_manage_py_is_the_same_command(tmp_path):
    environment = os.environ | {"DIALBOARD_HOME": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "manage.py", "--help"], cwd=ROOT, env=environment, text=True)
    assert printed == dialboard(tmp_path, "--help").stdout
    assert "ingest" in printed


def test_output_is_utf_8_whatever_encoding_the_system_gives_it(tmp_path):
    (tmp_path / "run.yaml").write_text(block(findings={"plan": {"pass1": {"審査": 1}}}, lanes="single-審査"))
    dialboard(tmp_path, "ingest", tmp_path / "run.yaml")
    done = dialboard(tmp_path, "report", PYTHONIOENCODING="cp1252")
    assert (done.returncode, done.stderr) == (0, "")
    assert "審査" in done.stdout
