import json

import pytest
import yaml

from postmortems.models import Document, StoredRun
from postmortems.parsing.errors import MAX_BYTES
from tests.support import RECORDS, block, text_of

URL = "/api/v1/postmortems/"
CURL = "application/x-www-form-urlencoded"
FORMS = {
    "markdown": (RECORDS / "01-full-postmortem.md").read_text(),
    "yaml": block(41, deviations="a=b&c+d 100%"),
    "json": json.dumps(yaml.safe_load(block(41))),
}


@pytest.fixture
def job(api):
    return api("ingest")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("content_type", [CURL, "text/markdown", "application/json", "text/plain; charset=x", ""])
def test_any_form_is_stored_as_sent_under_any_content_type(job, form, content_type):
    response = job.generic("POST", URL, FORMS[form].encode(), content_type, headers={"Accept": "text/html"})
    assert (response.status_code, response.json()["run"]["key"]) == (201, "acme/shop#41")
    assert bytes(Document.objects.get().body) == FORMS[form].encode()


def test_the_run_is_on_the_next_page(job, viewer):
    receipt = job.post(URL, block(7), CURL).json()
    assert set(receipt) == {"run", "warnings", "url", "summary_url"}
    assert "acme/shop#7" in text_of(viewer.get(receipt["url"]))
    assert "1 run." in text_of(viewer.get("/"))


def test_posting_again_changes_nothing(job):
    first, again = (job.post(URL, block(), CURL) for _ in range(2))
    assert (first.status_code, again.status_code) == (201, 200)
    assert first.json() == again.json()
    assert Document.objects.count() == 1


def test_the_final_slash_may_be_left_out(job):
    assert job.post(URL.removesuffix("/") + "?repo=acme/web", block(repo=None), CURL).status_code == 201
    assert StoredRun.objects.get().key == "acme/web#1"


def test_a_documents_own_repository_wins_over_the_query(job):
    assert job.post(f"{URL}?repo=acme/web", block(), CURL).json()["run"]["repo"] == "acme/shop"


def test_a_document_with_no_repository_says_how_to_give_one(job):
    response = job.post(URL, block(repo=None), CURL)
    assert response.status_code == 422
    assert "?repo=" in response.json()["detail"]


@pytest.mark.parametrize("repo", ["shop", "a/b/c", "a/%00", "a/" + "b" * 600])
def test_a_bad_repository_is_refused(job, repo):
    response = job.post(f"{URL}?repo={repo}", block(), CURL)
    assert (response.status_code, response.json()["detail"][:5]) == (400, "repo:")
    assert not Document.objects.exists()


def test_an_unreadable_document_is_kept_with_its_cause_and_line(job, viewer):
    response = job.post(URL, "repo: acme/shop\npr: 1\nzone: 1\nzone: 2\n", CURL)
    assert (response.status_code, response.json()["line"]) == (422, 4)
    assert response.json()["detail"] == "Unreadable: line 4: duplicate key “zone”; keep one of them."
    assert "Line 4: duplicate key" in text_of(viewer.get(response.json()["url"]))


@pytest.mark.parametrize("body", [b"", b"\0\xff\xfe", block().encode() + b"x: " + b"[" * 30 + b"]" * 30])
def test_what_is_no_document_is_unreadable(job, body):
    response = job.generic("POST", URL, body, CURL)
    assert (response.status_code, set(response.json())) == (422, {"detail", "line", "url"})


@pytest.mark.parametrize("size", [MAX_BYTES + 1, 9 * MAX_BYTES])
def test_over_a_megabyte_is_refused_and_not_kept(job, size):
    response = job.post(URL, "#" * size, CURL)
    assert response.status_code == 413
    assert "1 MB" in response.json()["detail"]
    assert not Document.objects.exists()


def test_a_file_upload_is_told_what_to_send_instead(job):
    response = job.post(URL, {"file": block()})
    assert response.status_code == 415
    assert "--data-binary" in response.json()["detail"]


def test_a_deleted_run_is_gone(job, lead):
    receipt = job.post(URL, block(), CURL).json()
    lead.post(receipt["url"] + "decide/", {"action": "delete", "reason": "a secret in it"})
    for text in (block(), block(qa_findings=3)):
        response = job.post(URL, text, CURL)
        assert response.status_code == 410
        assert "the lead deleted this run" in response.json()["detail"]
    assert job.get(receipt["summary_url"]).status_code == 404


def test_the_job_can_fetch_the_summary_for_its_pull_request(job):
    receipt = job.post(URL, (RECORDS / "07-reviews-with-ids.yaml").read_text(), CURL).json()
    response = job.get(receipt["summary_url"])
    lines = response.text.splitlines()
    assert response["Content-Type"] == "text/markdown; charset=utf-8"
    assert lines[0] == "### Dial summary"
    assert "| Plan review, Codex | 0 | not run | unknown |" in lines
    assert "| Post-PR review, Claude | 2 | failed | at least 64k |" in lines
    assert lines[-1].startswith(f"[The run on Dialboard]({receipt['url']})")
