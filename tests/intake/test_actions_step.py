"""The step that the manual gives for GitHub Actions, run against a real server and a stand-in for GitHub."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.processes import serving
from tests.support import ROOT, block
from tests.sweeps.github import GitHub

pytestmark = pytest.mark.skipif(not all(map(shutil.which, ["bash", "curl", "jq"])), reason="it needs bash, curl and jq")
STEP = yaml.safe_load(re.search(r"(?s)```yaml\n(- name: .*?)```", (ROOT / "docs/posting.md").read_text())[1])[0]


class Commentable(GitHub):
    def _route(self, asked):
        answer = super()._route(asked)
        body = json.loads(asked.body)["body"] if asked.body else None
        match asked.method, asked.path.partition("/repos/acme/shop/")[2].split("/"):
            case "GET", ["issues", number, "comments"]:
                thread = [comment for comment in self.comments if f"/pull/{number}#" in comment["html_url"]]
                return self._page(f"issues/{number}/comments", asked.query, thread)
            case "POST", ["issues", number, "comments"]:
                answer.body, answer.status = self.comment(body, f"pull/{number}", by="github-actions[bot]"), 201
            case "PATCH", ["issues", "comments", comment_id]:
                [comment] = [comment for comment in self.comments if comment["id"] == int(comment_id)]
                self.edit(comment, body)
                answer.body, answer.status = comment, 200
        return answer

    def answer(self, asked):
        asked.path = asked.path.lower().replace("/repositories/7/", "/repos/acme/shop/")
        return super().answer(asked)


@pytest.fixture(scope="module")
def dialboard_server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("home")) as server:
        yield server.url, server.token("ingest")


@pytest.fixture
def github():
    with Commentable() as service:
        service.page_size = 2
        yield service


@pytest.fixture
def run_step(dialboard_server, github, tmp_path):
    gh = tmp_path / "gh"
    gh.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{ROOT}/tests/intake/gh_standin.py" "$@"\n')
    gh.chmod(0o755)
    environment = {
        "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}",
        "DIALBOARD_URL": dialboard_server[0],
        "DIALBOARD_TOKEN": dialboard_server[1],
        "GITHUB_API_URL": f"{github.url}/api/v3",
        "GITHUB_REPOSITORY": "Acme/Shop",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "job-summary.md"),
    }

    def run(postmortem):
        (tmp_path / "postmortem.md").write_text(postmortem)
        # As Actions runs a step with `shell: bash`.
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEP["run"]]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


def test_a_job_that_runs_again_updates_its_one_comment(github, run_step):
    others = [github.comment(text, "pull/1", by="github-actions[bot]") for text in ("Coverage", "Lint", "Preview")]
    assert run_step(block(1, repo=None)).returncode == 0
    [ours] = github.comments[len(others) :]
    first_text = ours["body"]
    assert first_text.startswith("### Dial summary")
    quotation = github.stranger(first_text)

    for postmortem in (block(1, repo=None), block(1, repo=None, qa_findings=7)):
        done = run_step(postmortem)
        assert done.returncode == 0, done.stderr
    assert [comment["body"] for comment in others] == ["Coverage", "Lint", "Preview"]
    assert (len(github.comments), quotation["body"]) == (5, first_text)
    assert ours["body"] != first_text


@pytest.mark.parametrize("postmortem", [block(None, item=40), block(2, repo="acme/other")], ids=["none", "elsewhere"])
def test_with_no_pull_request_here_it_stores_the_record_and_comments_nowhere(github, run_step, tmp_path, postmortem):
    done = run_step(postmortem)
    assert (done.returncode, github.asked) == (0, [])
    assert "there is no comment" in done.stdout
    assert (tmp_path / "job-summary.md").read_text() == (tmp_path / "summary.md").read_text() != ""


def test_an_unreadable_record_fails_the_step_with_the_cause(github, run_step):
    done = run_step(block(3) + "zone: 3\n")
    assert (done.returncode, github.asked) == (1, [])
    assert "duplicate key" in done.stdout
