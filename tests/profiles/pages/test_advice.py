from datetime import timedelta

import pytest

from dialboard.profiles import planning
from dialboard.reports.models import Snapshot
from dialboard.reports.snapshots import take_snapshot
from dialboard.rules.weeks import Week
from tests.profiles.pages.acts import QA, plan, press, qa_runs, setting
from tests.support import block, post, text_of

pytestmark = pytest.mark.usefixtures("adopted")


def notices(client):
    return client.get("/reports/2026-W30.json").json()["advice"]["notices"]


def test_the_one_recommendation_is_the_supported_dial_down_that_saves_most(viewer):
    qa_runs(42, tokens=10_000)
    qa_runs(42, tokens=90_000, start=100, zone=1, verifiers={"qa_pass": "ran"})
    assert [(n["kind"], n["profile"], n["dial"], n["to"]) for n in notices(viewer)] == [
        ("recommendation", "zone-1", "qa_pass", "off")
    ]
    page = text_of(viewer.get("/"))
    assert "Turn off the QA pass in zone-1 Recommended" in page
    assert setting("zone-1", "qa_pass") == "full"


def test_with_nothing_supported_it_names_the_nearest(viewer):
    qa_runs(31)
    assert "The nearest is QA pass in zone-2: 11 more clean runs needed" in notices(viewer)[0]["text"]


def test_breaches_and_proposals_come_before_the_recommendation(viewer, api):
    qa_runs(60)
    post(block(100, surfaces=["auth"]))
    for pr in (201, 202, 203):
        asked = plan(api, str(pr), deviations=[{"dial": "post_pr_lanes", "to": "dual", "reason": "risky"}])
        found = {"plan": {"pass1": {"codex": 0}}, "post_pr": {"pass1": {"codex": 0, "claude": 1}}}
        post(block(pr, plan=asked["id"], lanes={"plan": "single", "post_pr": "dual"}, findings=found))
    breach, proposal, recommendation = notices(viewer)
    assert breach["text"].startswith(
        "1 floor breach: acme/shop#100 touched auth, but ran outside zones 0 and 1 and lacked dual plan lanes"
    )
    assert "acme/shop#100" in text_of(viewer.get(breach["url"]))
    assert (
        proposal["text"] == "Proposal: raise post-PR lanes in zone-2 to dual. 3 of 3 deviations above single paid off."
    )
    assert recommendation["kind"] == "recommendation"


@pytest.fixture
def alarm(lead, api, monkeypatch):
    qa_runs(42)
    press(lead, QA, "set", to="off")
    monkeypatch.setattr(planning, "picked_for_audit", lambda repo, item: True)
    for pr in (101, 102, 103):
        post(block(pr, plan=plan(api, str(pr))["id"], qa_findings=1))


def test_an_alarm_stays_in_the_report_until_one_click_restores_the_dial(alarm, lead, viewer):
    said = "Audit alarm on QA pass in zone-2: the old setting caught something in 3 of 3 audits."
    assert f"{said} Details Restore the old setting" in text_of(lead.get("/"))
    assert "Restore" not in text_of(viewer.get("/"))
    press(lead, QA, "restore", reason=said)
    assert setting("zone-2", "qa_pass") == "trimmed"
    assert "Audit alarm" not in text_of(lead.get("/"))


def test_the_lead_can_answer_an_alarm_and_stay_low(alarm, lead):
    press(lead, QA, "keep")
    assert setting("zone-2", "qa_pass") == "off"
    assert "Audit alarm" not in text_of(lead.get("/"))


def test_new_advice_is_no_revision_of_a_closed_week(clock):
    qa_runs(31)
    clock.shift(timedelta(7))
    take_snapshot(Week.parse("2026-W30"))
    qa_runs(20, start=100, finished_at="2026-07-28T10:00:00Z")
    take_snapshot(Week.parse("2026-W30"))
    assert "11 more clean runs needed" in Snapshot.objects.get().markdown
