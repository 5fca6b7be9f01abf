import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dialboard.client import plan as command
from dialboard.client.offline_plan import AskedItem, SavedTable, offline_plan
from dialboard.profiles import planning
from tests.processes import dialboard, serving
from tests.support import block, post

FULL_REVIEW = {
    "plan_lanes": "dual",
    "post_pr_lanes": "dual",
    "plan_passes": 3,
    "post_pr_passes": 3,
    "frontend": "if_visible",
    "qa_pass": "full",
}


class Scripted(BaseHTTPRequestHandler):
    """Answers with `server.fault`, or else with what `server.answers` has for the path."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, answer = self.server.fault or self.server.answers.get(self.path, (404, b""))
        self.server.bodies.append(body)
        self.send_response(status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def standin(tmp_path, monkeypatch):
    """A server that gives one plan, and a table in which zone 3 has single lanes and no QA."""
    monkeypatch.setenv("DIALBOARD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DIALBOARD_TOKEN", "token")
    light = FULL_REVIEW | {"plan_lanes": "single", "post_pr_lanes": "single", "qa_pass": "off"}
    table = {
        "version": 4,
        "adopted": True,
        "profiles": {f"zone-{zone}": light for zone in range(4)},
        "lanes": {"post_pr": {"all": ["claude", "codex", "gemini"], "primary": "codex"}},
        "surfaces": {"auth": {"floor": True, "own": []}, "ledger": {"floor": True, "own": ["books/**"]}},
    }
    plan = {"dials": light | {"qa_pass": "trimmed"}, "zone": 2, "surfaces": []}
    server = HTTPServer(("127.0.0.1", 0), Scripted)
    server.answers = {
        "/api/v1/plans/": (201, json.dumps(plan).encode()),
        "/api/v1/plans/table/": (200, json.dumps(table).encode()),
    }
    server.fault = None
    server.bodies = []
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def ask(standin, capsys):
    def ask(*more, item="1"):
        url = f"http://127.0.0.1:{standin.server_port}"
        command.main(["--url", url, "--repo", "acme/shop", "--item", item, "--zone", "3", *more])
        return json.loads(capsys.readouterr().out)

    return ask


@pytest.mark.parametrize("fault", [(502, b"Bad gateway"), (200, b"<html>Sign in to the Wi-Fi")])
def test_with_no_saved_table_it_is_full_review(standin, ask, fault):
    standin.fault = fault
    plan = ask()
    assert (plan["offline"], plan["dials"], plan["lanes"]["post_pr"]) == (True, FULL_REVIEW, ["claude", "codex"])


def test_offline_it_follows_the_saved_table_and_its_floors(standin, ask):
    assert ask()["offline"] is False
    standin.fault = (503, b"")
    plain = ask(item="2")
    assert (plain["offline"], plain["dials"]["qa_pass"], plain["lanes"]) == (True, "off", {"post_pr": ["codex"]})
    for item, more in enumerate([["--path", "books/a.py"], ["--path", "src/Login.kt"], ["--surface", "Auth"]], 3):
        floored = ask(*more, item=str(item))
        assert (floored["zone"], floored["dials"], len(floored["lanes"]["post_pr"])) == (1, FULL_REVIEW, 3)
    assert ask("--surface", "atuh", item="9")["notes"] == ["The saved table doesn't list atuh, so this is full review."]


def test_asking_again_offline_never_lowers_a_plan(standin, ask):
    ask()
    standin.fault = (503, b"")
    assert (ask()["dials"]["qa_pass"], ask()["zone"]) == ("trimmed", 2)
    ask("--surface", "auth")
    assert ask()["floors"] == ["auth"]


def test_offline_an_item_keeps_the_change_type_that_it_was_first_asked_with(standin, ask):
    table = json.loads(standin.answers["/api/v1/plans/table/"][1])
    table["profiles"]["zone-1/docs"] = FULL_REVIEW | {"post_pr_passes": 5}
    table["profiles"]["zone-3/docs"] = FULL_REVIEW | {"plan_passes": 4}
    standin.answers["/api/v1/plans/table/"] = (200, json.dumps(table).encode())
    ask("--change-type", "docs")
    standin.fault = (503, b"")
    dials = ask("--surface", "auth")["dials"]
    assert (dials["post_pr_passes"], dials["plan_passes"]) == (5, 4)


def test_a_copy_of_the_table_that_is_known_to_be_outdated_is_dropped(standin, ask):
    ask()
    standin.answers = {"/api/v1/plans/": (201, json.dumps({"dials": {}, "version": 5}).encode())}
    ask(item="2")
    standin.fault = (503, b"")
    assert ask(item="3")["dials"] == FULL_REVIEW


def test_a_damaged_copy_of_the_table_is_none(standin, ask, tmp_path):
    ask()
    (saved,) = (tmp_path / "home/client").glob("table-*")
    saved.write_text("{")
    standin.fault = (503, b"")
    assert ask(item="2")["dials"] == FULL_REVIEW


@pytest.mark.parametrize("status", [301, 400, 401, 403, 404, 409, 429])
def test_a_refusal_is_an_error_and_no_reason_to_go_offline(standin, ask, capsys, status):
    ask()
    standin.fault = (status, b'{"detail": "Not with token."}')
    with pytest.raises(SystemExit, match=f"HTTP {status}") as ended:
        ask()
    assert ("token" in str(ended.value), capsys.readouterr().out) == (False, "")


def test_diff_sends_every_changed_path_or_fails(standin, ask, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "no-config"))
    repo = tmp_path / "repo"
    (repo / "auth").mkdir(parents=True)
    (repo / "auth/old.py").write_text("moved")
    (repo / "same.py").write_text("same")
    script = "git init -qb main; git add .; git commit -qm one; git switch -qc item; git mv auth/old.py new.py"
    script += "; git commit -qm two; mkdir -p auth; touch naïve.py"
    identity = {
        f"GIT_{who}_{what}": "test@example.com" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    }
    for name, value in identity.items():
        monkeypatch.setenv(name, value)
    subprocess.run(["sh", "-ec", script], cwd=repo, check=True)
    monkeypatch.chdir(repo / "auth")
    ask("--diff", "main")
    assert json.loads(standin.bodies[0])["paths"] == ["auth/old.py", "naïve.py", "new.py"]
    with pytest.raises(SystemExit, match=r"--diff: .*mian"):
        ask("--diff", "mian")


@pytest.mark.parametrize("paths", [[], ["docs/auth/setup.md"], ["billing/tax.py"], ["app/UserLogin.tsx"]])
def test_offline_agrees_with_the_server(api, monkeypatch, paths):
    monkeypatch.setattr(planning, "picked_for_audit", lambda repo, item: False)
    job = api("lead", "plan")
    post(block(lanes="dual", findings={"post_pr": {"pass1": {"codex": 1, "claude": 0, "gemini": 0}}}))
    rows = {"zone-3/docs": {"post_pr_passes": 5}}
    assert job.post("/api/v1/profiles/adopt/", {"profiles": rows}, "application/json").status_code == 201
    saved = SavedTable.model_validate(job.get("/api/v1/plans/table/").json())
    for item, (zone, change_type) in enumerate([(0, ""), (1, ""), (2, "docs"), (3, ""), (3, "docs")]):
        asked = {"repo": "a/b", "item": item, "zone": zone, "surfaces": [], "paths": paths, "change_type": change_type}
        online = job.post("/api/v1/plans/", asked, "application/json").json()
        offline = offline_plan(AskedItem(zone, [], paths, change_type), saved, None)
        assert offline.keys() == online.keys() | {"offline"}
        for key in "dials", "lanes", "profile", "zone", "surfaces", "floors", "version":
            assert offline[key] == online[key]


def test_it_asks_a_real_server_then_answers_alone_without_django(tmp_path):
    with serving(tmp_path / "server") as server:
        arguments = ("plan", "--url", server.url, "--repo", "acme/shop", "--zone", "3", "--item")
        token = server.token("plan")

        def ask(item):
            return dialboard(tmp_path / "client", *arguments, item, DIALBOARD_TOKEN=token, PYTHONPROFILEIMPORTTIME="1")

        assert "still a draft" in ask("1").stderr
        server.request("/api/v1/profiles/adopt/", b'{"profiles": {}}', server.token("lead"))
        online = ask("1")
        server.stop()
    offline = ask("2")
    assert (json.loads(online.stdout)["offline"], json.loads(offline.stdout)["offline"]) == (False, True)
    assert json.loads(offline.stdout)["dials"]["qa_pass"] == "off"
    assert "django" not in {line.rpartition("|")[2].strip() for line in (online.stderr + offline.stderr).splitlines()}
    assert [path.name for path in (tmp_path / "client").iterdir()] == ["client"]
