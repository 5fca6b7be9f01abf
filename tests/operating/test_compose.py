"""docker-compose.yml, with its commands started as plain processes. No container is started."""

import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from tests.operating.acts import WEEK, await_snapshot, document, post, snapshots
from tests.processes import eventually, running
from tests.services import free_port, shared_postgres
from tests.support import ROOT

COMPOSE = (ROOT / "docker-compose.yml").read_text()
SERVICES = yaml.safe_load(COMPOSE)["services"]


def filled(text, places):
    for old, new in places.items():
        text = text.replace(old, str(new))
    return text


def environment_of(service, given, hosts):
    def value(text):
        return filled(re.sub(r"\$\{(\w+):(?:-(.*?)|\?.*?)\}", lambda m: given.get(m[1], m[2]), text), hosts)

    return {name: value(text) for name, text in SERVICES[service]["environment"].items()}


def is_healthy(service, places):
    kind, *command = (filled(word, places) for word in SERVICES[service]["healthcheck"]["test"])
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(command, shell=kind == "CMD-SHELL", env=os.environ | path).returncode == 0


def test_its_commands_snapshot_a_week_and_pass_their_health_checks(scaled, redis, cleanup, tmp_path):
    postgres, port = shared_postgres(), free_port()
    given = {"POSTGRES_PASSWORD": postgres.password, "DIALBOARD_URL": "https://dials.example"}
    given["DIALBOARD_PUBLIC_READ"] = "true"
    hosts = {
        "@postgres/dialboard": f"@127.0.0.1:{postgres.port}{urlsplit(scaled.url).path}",
        "//redis:6379": f"//127.0.0.1:{redis.port}",
    }

    def start(service, name):
        places = {"0.0.0.0": "127.0.0.1", "8000": port, "/tmp/": f"{tmp_path}/{name}-"}
        program, *arguments = (filled(word, places) for word in SERVICES[service]["command"])
        environment = environment_of(service, given, hosts)
        assert program == "dialboard"
        assert {urlsplit(environment[url]).hostname for url in ("DATABASE_URL", "REDIS_URL")} == {"127.0.0.1"}
        started = running(scaled.home, *arguments, log=tmp_path / f"{name}.log", as_installed=True, **environment)
        return cleanup.enter_context(started), lambda: is_healthy(service, places)

    assert start("migrate", "migrate")[0].process.wait(180) == 0
    started = [start("web", "web"), start("worker", "first"), start("worker", "second")]
    web = started[0][0]
    web.address = f"http://127.0.0.1:{port}"
    token = scaled.token()
    eventually(lambda: "Ctrl-C" in web.output)
    assert [post(web, token, document(pr)) for pr in (1, 2, 3)] == [201] * 3
    # With no beat nothing is asked of the workers, and the server does none of their work.
    assert ([check() for _, check in started], snapshots(scaled)) == ([True, False, False], [])

    started.append(start("beat", "beat"))
    await_snapshot(scaled, runs=3)
    for _, check in started:
        eventually(check)
    assert web.request(f"/reports/{WEEK}/revision-1.md")[1].startswith(f"# Dial report, {WEEK}")
    assert len(snapshots(scaled)) == 1

    for each, _ in started:
        each.process.terminate()
    assert [each.process.wait(60) for each, _ in started] == [0] * 4
    assert [each.output for each, _ in started if "Traceback" in each.output] == []


def test_there_is_no_default_password_and_only_the_web_server_has_a_port():
    assert set(re.findall(r"PASSWORD: \$\{POSTGRES_PASSWORD(..)", COMPOSE)) == {":?"}
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["web"]


def test_a_worker_says_that_it_needs_redis(install):
    done = install("sqlite").attempt("worker")
    assert (done.returncode, done.stderr.startswith("Set REDIS_URL.")) == (1, True)
