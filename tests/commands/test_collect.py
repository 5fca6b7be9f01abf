import json
import os
from collections import Counter

import pytest
from django.core.management import CommandError, call_command

from dialboard.intake.models import CollectSettings
from postmortems.models import Document, StoredRun
from tests.processes import dialboard, serving, sql
from tests.services import free_port
from tests.support import SHARED, needs_shared, text_of
from tests.transcripts.writers import FOLDER, SECRET, TWO_MUST_FIXES, ClaudeFile, built_in_review

WEEK = "2026-W30"
RULE = """
from dialboard.intake.models import CollectSettings
CollectSettings.objects.create(pk=1, review_rules=[["critic", "plan"]])
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("DIALBOARD_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def session(tmp_path, home):
    """Claude reviews the branch `tax` once, and so does Codex."""
    built_in_review(1).save(tmp_path)
    claude = ClaudeFile().prompt().dispatch("reviewer", TWO_MUST_FIXES)
    claude.save(tmp_path)
    return claude


def folders(root):
    return ["--claude", str(root / "claude"), "--codex", str(root / "codex")]


def reviews():
    return [(review.lane, review.number, review.size) for review in StoredRun.objects.get().run.reviews]


def imported(done):
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_collecting_twice_changes_nothing_and_opens_no_file_again(db, tmp_path, session, capsys):
    call_command("collect", *folders(tmp_path))
    said = " ".join(capsys.readouterr().out.split())
    assert "Claude 1 2 0 0 2,022 $0.01 Codex 1 1 0 0 910 $0.00 All reviews 2 3 0 0 2,932 $0.02 Not review 1,011" in said
    assert sorted(reviews()) == [("claude", 1, 2), ("codex", 1, 1)]
    stored = (Document.objects.count(), StoredRun.objects.get().data)

    for path in tmp_path.glob("c*/**/*.jsonl"):
        status = path.stat()
        path.write_bytes(b"x" * status.st_size)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    call_command("collect", *folders(tmp_path))
    said = capsys.readouterr().out
    assert "Read 3 files, 3 of them unchanged" in said
    assert "Documents: 2 seen before." in said
    assert (Document.objects.count(), StoredRun.objects.get().data) == stored


def test_a_session_that_grows_updates_its_run_and_one_that_is_deleted_takes_nothing_away(lead, tmp_path, session):
    call_command("collect", *folders(tmp_path))
    first_link = StoredRun.objects.get().get_absolute_url()
    path = session.dispatch("reviewer", "Must Fix: 0").link(7).save(tmp_path)
    call_command("collect", *folders(tmp_path))
    assert sorted(reviews()) == [("claude", 1, 2), ("claude", 2, 0), ("codex", 1, 1)]
    assert StoredRun.objects.get().key == "acme/shop#7"
    assert "Tax is added twice" in text_of(lead.get(first_link, follow=True))

    bill = lead.get(f"/reports/{WEEK}.json").json()["bill"]
    path.unlink()
    call_command("collect", *folders(tmp_path))
    assert (len(reviews()), lead.get(f"/reports/{WEEK}.json").json()["bill"]) == (3, bill)


def test_the_bill_has_the_measured_cost_and_reviews_share_with_or_without_a_repository(lead, tmp_path, home):
    ClaudeFile().prompt().dispatch("reviewer", TWO_MUST_FIXES).save(tmp_path)
    for repo in [], ["--repo", "acme/shop"], []:
        call_command("collect", "--claude", str(tmp_path / "claude"), *repo)
        bill = lead.get(f"/reports/{WEEK}.json").json()["bill"]
        assert (bill["tokens"], bill["review_share"]) == (2022, pytest.approx(2 / 3, abs=0.01))


def test_the_agents_of_a_command_count_once_when_they_outlast_its_session(lead, tmp_path, home):
    session = ClaudeFile().command("review").dispatch("reviewer", "Must Fix: 1").say("Must Fix: 1").link(7)
    path = session.prompt().say().save(tmp_path)
    (agent_file,) = path.with_suffix("").glob("subagents/*")
    call_id = session.lines[1]["message"]["content"][0]["id"]
    agent_file.with_suffix(".meta.json").write_text(json.dumps({"agentType": "reviewer", "toolUseId": call_id}))
    for _ in range(2):
        call_command("collect", "--claude", str(tmp_path / "claude"), "--repo", "acme/shop")
        bill = lead.get(f"/reports/{WEEK}.json").json()["bill"]
        assert (reviews(), bill["tokens"], bill["review_share"]) == ([("claude", 1, 1)], 4044, pytest.approx(0.8))
        path.unlink(missing_ok=True)


def test_a_rule_that_is_changed_back_moves_its_reviews_back(db, tmp_path, session):
    for loop in "plan", "post_pr", "plan":
        CollectSettings.objects.update_or_create(pk=1, defaults={"review_rules": [["reviewer", loop]]})
        call_command("collect", *folders(tmp_path))
        assert [review.loop for review in StoredRun.objects.get().run.reviews if review.lane == "claude"] == [loop]


def test_no_secret_is_stored_cached_or_said(db, tmp_path, home, session, capsys):
    (tmp_path / "claude/projects/shop/damaged.jsonl").write_text(f"{SECRET}\n")
    call_command("collect", *folders(tmp_path))
    said = "".join(capsys.readouterr())
    assert "damaged.jsonl: it is not JSON Lines" in said
    bodies = b"".join(bytes(document.body) + document.origin.encode() for document in Document.objects.all())
    (cache,) = (home / "client").iterdir()
    assert SECRET.encode() not in bodies + cache.read_bytes() + said.encode()
    assert FOLDER.encode() not in bodies

    call_command("collect", *folders(tmp_path), "--no-titles")
    assert b"Tax is added twice" not in cache.read_bytes() + bytes(Document.objects.latest("pk").body)


def test_a_changed_rule_reads_the_files_again(db, tmp_path, home):
    ClaudeFile().prompt().dispatch("critic", "Must Fix: 1").save(tmp_path)
    arguments = ["--claude", str(tmp_path / "claude"), "--repo", "https://github.com/Acme/Shop", "--zone", "2"]
    call_command("collect", *arguments)
    assert not StoredRun.objects.exists()
    CollectSettings.objects.create(pk=1, review_rules=[["critic", "plan"]])
    call_command("collect", *arguments)
    stored = StoredRun.objects.get()
    assert (stored.repo, stored.zone, stored.run.reviews[0].loop) == ("acme/shop", 2, "plan")


def test_naming_a_folder_reads_only_that_one(db, tmp_path, session, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    call_command("collect", "--codex", str(tmp_path / "codex"))
    assert len(reviews()) == 1
    call_command("collect")
    assert len(reviews()) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "There are no transcripts in"),
        (["--claude", "missing"], "missing: No such file"),
        (["--since", "July"], "expected a day such as"),
        (["--repo", "shop"], "expected a repository"),
        (["--zone", "4"], "invalid choice"),
        (["--codex", "HERE", "--url", "localhost:8000"], "--url is not an address"),
        (["--codex", "HERE", "--url", "http://127.0.0.1:1"], "Set DIALBOARD_TOKEN"),
    ],
)
def test_a_mistake_is_named(db, tmp_path, home, monkeypatch, arguments, cause):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    monkeypatch.delenv("DIALBOARD_TOKEN", raising=False)
    with pytest.raises(CommandError, match=cause):
        call_command("collect", *[str(tmp_path) if argument == "HERE" else argument for argument in arguments])


def test_a_dry_run_prints_exactly_what_is_then_stored_and_keeps_nothing(tmp_path, home, session):
    session.dispatch("critic", "Must Fix: 1").save(tmp_path)
    first = dialboard(home, "collect", *folders(tmp_path), "--dry-run", PYTHONPROFILEIMPORTTIME="1")
    assert ("django" in imported(first), "msgspec" in imported(first), home.exists()) == (False, True, False)

    dialboard(home, "migrate")
    dialboard(home, "shell", "-c", RULE)
    printed = dialboard(home, "collect", *folders(tmp_path), "--dry-run").stdout
    assert ('"loop": "plan"' in printed, '"loop": "plan"' in first.stdout) == (True, False)
    assert dialboard(home, "collect", *folders(tmp_path)).returncode == 0
    stored = [bytes(body).decode() for (body,) in sql(home, "SELECT body FROM postmortems_document ORDER BY id")]
    assert sorted(stored) == sorted(printed.splitlines())


def test_two_machines_feed_one_server_by_its_rules_without_django(tmp_path):
    ClaudeFile().prompt().dispatch("critic", "Must Fix: 1").link(7).save(tmp_path / "one")
    built_in_review(0, 1).save(tmp_path / "two")
    with serving(tmp_path / "server") as server:
        dialboard(server.home, "shell", "-c", RULE)
        token = server.token("ingest", "read")

        def send(machine, agent, token):
            arguments = ("collect", f"--{agent}", tmp_path / machine / agent, "--url", f"{server.url}/")
            return dialboard(tmp_path / machine, *arguments, DIALBOARD_TOKEN=token, PYTHONPROFILEIMPORTTIME="1")

        refused = send("one", "claude", "wrong")
        assert (refused.returncode, "HTTP 401" in refused.stderr) == (1, True)
        for machine, agent in ("one", "claude"), ("two", "codex"):
            done = send(machine, agent, token)
            assert (done.returncode, "django" in imported(done)) == (0, False)
            assert not list((tmp_path / machine).glob("*.sqlite3"))
        (listed,) = json.loads(server.request("/api/v1/runs/", token=token)[1])["results"]
    run = listed.get("run", listed)
    assert (run["key"], run["branch"]) == ("acme/shop#7", "tax")
    assert {(review["loop"], review["lane"]) for review in run["reviews"]} == {("plan", "claude"), ("post_pr", "codex")}


def test_a_server_that_is_away_is_an_error(tmp_path, home, session, monkeypatch, db):
    monkeypatch.setenv("DIALBOARD_TOKEN", "token")
    with pytest.raises(CommandError, match=r"could not be reached\. Run the same command again"):
        call_command("collect", *folders(tmp_path), "--url", f"http://127.0.0.1:{free_port()}")
    assert not Document.objects.exists()


@needs_shared
def test_real_transcripts_reach_the_bill_and_the_planner(lead, home):
    call_command("collect", *folders(SHARED / "transcripts/real"), "--repo", "acme/other")
    runs = [stored.run for stored in StoredRun.objects.all()]
    assert Counter(review.lane for run in runs for review in run.reviews) == {"claude": 4, "codex": 4}
    assert [run.warnings for run in runs if run.warnings] == []
    assert "gpt-5.5" in text_of(lead.get("/bill/?period=all"))
    assert "post_pr_passes" in lead.get("/cuts/?period=all").text
