import json
import shutil
import signal
import socket
import stat
import subprocess

import pytest

from tests.processes import dialboard, eventually, serving
from tests.support import RECORDS, block


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("home"), DIALBOARD_PUBLIC_READ="true") as running:
        yield running


@pytest.fixture(scope="module")
def token(server):
    return server.token("ingest", "read")


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
@pytest.mark.parametrize(("pr", "headers"), [(71, []), (72, ["-H", "Transfer-Encoding: chunked"])])
def test_curl_posts_with_its_default_content_type(server, token, tmp_path, pr, headers):
    (tmp_path / "block.yaml").write_text(block(pr, deviations="50% & more = fine"))
    command = ["curl", "-sS", "--noproxy", "*", "--fail", "-H", f"Authorization: Bearer {token}", *headers]
    command += ["--data-binary", f"@{tmp_path}/block.yaml", f"{server.url}/api/v1/postmortems/"]
    answer = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert answer["run"]["deviations"] == "50% & more = fine"
    assert f"acme/shop#{pr}" in server.request("/runs/")[1]


def test_the_worker_snapshots_a_closed_week_by_itself(server, token):
    old = block(5, finished_at="2024-03-05")
    assert server.request("/api/v1/postmortems/", old.encode(), token)[0] == 201
    eventually(lambda: server.request("/reports/2024-W10/revision-1.json")[0] == 200)
    assert json.loads(server.request("/reports/2024-W10/revision-1.json")[1])["runs"] == 1


def test_a_command_writes_while_the_server_runs(server):
    assert dialboard(server.home, "ingest", RECORDS / "01-full-postmortem.md").returncode == 0
    key = json.loads((RECORDS / "01-full-postmortem.expected.json").read_text())["key"]
    assert key in server.request("/runs/")[1]


def test_a_huge_body_is_refused_before_it_is_sent(server, token):
    status, text = server.request("/api/v1/postmortems/", b"", token, **{"Content-Length": str(10**9)})
    assert status == 413
    assert "1 MB" in json.loads(text)["detail"]


def test_it_answers_only_under_its_own_names(server):
    assert server.request("/healthz")[0] == 200
    status, text = server.request("/", Host="elsewhere.example")
    assert status == 400
    assert "DIALBOARD_URL" in text


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_cleanly_from_the_moment_it_says_how(tmp_path, how):
    with serving(tmp_path, DATABASE_URL="") as server:
        assert server.stop(how) == 0
    assert server.output.splitlines()[2:] == [f"Data is in {tmp_path}. Ctrl-C stops it.", "Stopped."]


def test_the_secret_key_is_private_and_kept_and_an_old_link_is_replaced(tmp_path):
    with serving(tmp_path) as first:
        key, old_path = (tmp_path / "secret-key").read_text(), first.link.removeprefix(first.url)
    with serving(tmp_path) as second:
        assert second.request(old_path)[0] == 404
        assert "Create the lead" in second.request(second.link.removeprefix(second.url))[1]
    assert (tmp_path / "secret-key").read_text() == key
    assert stat.S_IMODE((tmp_path / "secret-key").stat().st_mode) == 0o600


def test_a_busy_port_gets_a_plain_message(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = dialboard(tmp_path, "serve", "--port", port)
    assert (done.returncode, done.stderr) == (1, f"Port {port} is already in use. Choose another with --port.\n")


def test_an_address_with_no_scheme_is_refused(tmp_path):
    done = dialboard(tmp_path, "serve", "--port", "0", DIALBOARD_URL="dialboard.example.com")
    assert done.returncode == 1
    assert "https://dialboard.example.com" in done.stderr
