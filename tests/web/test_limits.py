"""Each size limit from both sides, on a server that has a cap on its memory and on its CPU time for each test."""

import os
import re
import resource
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from dialboard.reports.digests.page import MAX_RECIPIENTS
from dialboard.rules.floors import MAX_PATTERNS
from dialboard.server import MAX_BODY
from postmortems.parsing.errors import MAX_BYTES
from tests.processes import serving
from tests.support import text_of
from tests.web.forms import submit
from tests.web.limits import LIMITS, STUDY_SIZE, filled, markdown

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps another process")

MEMORY = 1024 * 1024 * 1024
CPU_SECONDS = 60


class Capped:
    def __init__(self, stack, home):
        self.server = stack.enter_context(serving(home))
        self.pid = self.server.process.pid
        resource.prlimit(self.pid, resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.prlimit(self.pid, resource.RLIMIT_CORE, (0, 0))
        token = {"Authorization": f"Bearer {self.server.token('ingest', 'plan', 'lead')}"}
        self.client = stack.enter_context(
            httpx.Client(base_url=self.server.url, headers=token, trust_env=False, follow_redirects=True, timeout=600)
        )
        password = "a long password"
        submit(self.client, self.server.link, {"username": "ada", "password1": password, "password2": password})
        self.client.post("/api/v1/profiles/adopt/", json={"profiles": {}}).raise_for_status()

    def allow(self, seconds):
        ticks = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        used = sum(map(int, ticks)) // os.sysconf("SC_CLK_TCK")
        _, most = resource.prlimit(self.pid, resource.RLIMIT_CPU)
        resource.prlimit(self.pid, resource.RLIMIT_CPU, (used + seconds, most))


@pytest.fixture(scope="module")
def living(tmp_path_factory):
    """A server that a test has killed is replaced, so that one fault fails one test."""
    started = []
    with ExitStack() as stack:

        def find():
            if not started or started[-1].server.process.poll() is not None:
                started.append(Capped(stack, tmp_path_factory.mktemp("capped")))
            return started[-1]

        yield find


@pytest.fixture
def client(living):
    living().allow(CPU_SECONDS)
    return living().client


@pytest.mark.parametrize("limit", LIMITS.values(), ids=LIMITS)
def test_just_over_a_limit_is_refused_by_name(client, limit):
    response = client.post(f"/api/v1/{limit.route}", content=limit.make(limit.most + 1))
    assert response.status_code in (400, 413, 422)
    assert limit.refusal in response.json()["detail"]


@pytest.mark.parametrize("limit", LIMITS.values(), ids=LIMITS)
def test_just_within_a_limit_is_stored_and_its_page_opens(client, limit):
    response = client.post(f"/api/v1/{limit.route}", content=limit.make(limit.most - limit.slack))
    assert response.status_code in (200, 201), response.text
    assert client.get(response.json()["url"]).status_code == 200


def test_a_body_past_every_limit_is_refused_before_it_is_sent(living):
    status, text = living().server.request("/api/v1/studies/", b"", **{"Content-Length": str(MAX_BODY + 1)})
    assert status == 413
    assert f"a study {STUDY_SIZE}" in text


def test_such_a_body_from_a_form_gets_a_page(living):
    status, text = living().server.request("/studies/", b"", **{"Content-Length": str(MAX_BODY + 1)})
    assert status == 413
    assert text.startswith("<!doctype html>")
    assert f"a study {STUDY_SIZE}. Nothing was stored." in text


def test_a_header_with_nul_never_reaches_the_database(living):
    assert living().server.request("/sign-in/", b"", **{"User-Agent": "a\0b"})[0] == 400


def pasted(size):
    """A form sends each of these characters as three."""
    return {"text": filled(size, markdown(""), b"[").decode(), "save": ""}


def recipients(count):
    return {"form": "recipients", "addresses": "\n".join(f"p{n}@team.example" for n in range(count))}


def patterns(count):
    lines = "\n".join(f"**/p{n}/**" for n in range(count))
    return {"form": "surface", "name": "mobile", "patterns": lines, "reason": "New.", "version": 1}


def renames(size):
    """One chain, as long as fits."""
    chain = "\n".join(f"a/{n}=a/{n + 1}" for n in range(1580))
    aliases = chain.replace("=", "=".ljust(size - len(chain) + 1), 1)
    return {"time_zone": "UTC", "primary_lane": "codex", "currency": "$", "aliases": aliases}


@pytest.mark.parametrize(
    ("page", "fields", "most", "refusal", "accepted"),
    [
        ("/paste/", pasted, MAX_BYTES, "over the limit of 1 MB", r"[Ss]tored\."),
        ("/digest/", recipients, MAX_RECIPIENTS, "At most 50 addresses", "Saved"),
        ("/profiles/rules/", patterns, MAX_PATTERNS, "at most 100 patterns", "Saved as version"),
        ("/settings/", renames, 20_000, "at most 20000 characters", "Saved"),
    ],
)
def test_a_forms_limit(client, page, fields, most, refusal, accepted):
    assert refusal in text_of(submit(client, page, fields(most + 1)))
    assert re.search(accepted, text_of(submit(client, page, fields(most))))


@pytest.mark.parametrize(
    ("fields", "status", "refusal"),
    [
        ({"text": "a" * 8 * MAX_BYTES}, 413, "over the limit of 1 MB"),
        (dict.fromkeys(map(str, range(1000)), ""), 400, "over 1,000 fields"),
    ],
    ids=["bytes", "fields"],
)
def test_a_form_too_large_to_read(client, fields, status, refusal):
    response = submit(client, "/paste/", fields)
    assert response.status_code == status
    assert refusal in text_of(response)
