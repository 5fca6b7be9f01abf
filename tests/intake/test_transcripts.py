import shutil

import pytest

from dialboard.intake import transcript_source
from dialboard.intake.models import Feed
from postmortems.models import Document, StoredRun
from tests.support import text_of
from tests.sweeps.acts import sweep, work
from tests.transcripts.writers import ClaudeFile, built_in_review
from tests.web.forms import drawn_form

PAGE = "/sources/transcripts/"


def save_rules(lead, text):
    return lead.post(PAGE, drawn_form(lead.get(PAGE), "Save") | {"rules": text}, follow=True)


def add_source(lead, name):
    return lead.post("/sources/", drawn_form(lead.get("/sources/"), "Add") | {"kind": "transcripts", "name": name})


def test_the_leads_rules_reach_a_collector_in_order(lead, viewer, api):
    assert "Saved." in text_of(save_rules(lead, "Plan-* = Plan\r\n/audit: post-PR\n\n*-reviewer -> None"))
    rules = [["plan-*", "plan"], ["/audit", "post_pr"], ["*-reviewer", "none"]]
    assert api("ingest").get("/api/v1/collect/").json() == {"review_rules": rules, "surface_patterns": None}
    assert "/audit = post_pr" in text_of(viewer.get(PAGE))
    assert "Line 1: expected an agent's name" in text_of(save_rules(lead, "<b> = plan"))


@pytest.fixture
def agents(tmp_path, monkeypatch):
    monkeypatch.setenv("DIALBOARD_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(transcript_source, "DOCUMENTS_A_PAGE", 1)
    built_in_review(1).save(tmp_path)
    session = ClaudeFile().prompt().dispatch("reviewer", "Must Fix: 2")
    session.save(tmp_path)
    return session


def counts():
    return sorted(review.size for review in StoredRun.objects.get().run.reviews)


def test_the_server_keeps_reading_folders_that_the_lead_adds(lead, tmp_path, agents):
    add_source(lead, f'"{tmp_path}/codex/sessions" ,{tmp_path}/claude/')
    work()
    feed = Feed.objects.get()
    assert (counts(), Document.objects.count()) == ([1, 2], 2)
    assert sweep(feed).counts == {"read": 0}

    path = agents.dispatch("reviewer", "Must Fix: 0").save(tmp_path)
    sweep(feed)
    assert counts() == [0, 1, 2]

    shutil.rmtree(path.with_suffix(""))
    path.write_text("damaged\n")
    sweep(feed)
    assert counts() == [0, 1, 2]
    assert "it is not JSON Lines" in text_of(lead.get("/sources/"))

    shutil.rmtree(tmp_path / "codex")
    assert "no longer holds an agent's transcripts" in sweep(feed).problem


def test_only_an_agents_folder_can_be_added(lead, tmp_path, agents):
    assert "Claude Code's holds projects" in text_of(add_source(lead, str(tmp_path)))
    assert not Feed.objects.exists()
