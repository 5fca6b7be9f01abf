"""Trials of a plan, deviations, escapes and replay."""

import pytest

from dialboard.preferences.stored import change_settings
from dialboard.profiles.models import Escape, StoredPlan
from tests.profiles.pages.acts import QA, links, plan, press, qa_runs
from tests.support import block, post, text_of

pytestmark = pytest.mark.usefixtures("adopted")
MARKUP = "<img src=x onerror=alert(1)>"


def dual(pr, codex, claude, **keys):
    reviews = [
        {"loop": "plan", "pass": 1, "lane": "codex", "found": []},
        {"loop": "post_pr", "pass": 1, "lane": "codex", "found": codex, "tokens": 10_000},
        {"loop": "post_pr", "pass": 1, "lane": "claude", "tokens": 40_000}
        | ({"status": "failed"} if claude is None else {"found": claude}),
    ]
    return block(pr, reviews=reviews, findings=None, lanes=None, **keys)


def test_a_trial_applies_the_floors_and_stores_nothing(viewer):
    said = text_of(viewer.get("/plans/", {"zone": 3, "paths": "app/migrations/0002.py"}))
    assert "Dials, from zone-1 Surfaces: migrations. Plan lanes dual" in said
    refused = text_of(viewer.get("/plans/", {"zone": 2, "deviation": "qa_pass=off"}))
    assert "Refused: QA pass can't go down to off in zone-2" in refused
    assert not StoredPlan.objects.exists()


def test_a_plan_is_listed_until_its_run_arrives(viewer, api):
    asked = plan(api, "7")
    assert "1 plan with no run" in text_of(viewer.get("/plans/"))
    run = post(block(plan=asked["id"])).run
    assert "0 plans with no run" in text_of(viewer.get("/plans/"))
    assert "acme/shop#1: followed" in text_of(viewer.get(asked["url"]))
    assert f"Verdict Followed Compared with its plan, {asked['id']}" in text_of(viewer.get(run.get_absolute_url()))


def test_deviations_show_the_reason_the_cost_and_the_payoff(viewer, api):
    wish = {"dial": "post_pr_lanes", "to": "dual", "reason": MARKUP}
    post(dual(1, [], ["A"], plan=plan(api, "1", deviations=[wish])["id"]))
    post(dual(2, ["A"], ["A"]))
    post(block(3, verifiers={"qa_pass": "skipped"}, qa_findings=None))
    post(dual(4, [], None, zone=0, surfaces=["money"], fallback_cause="quota"))
    post(block(5))
    page = viewer.get("/deviations/")
    said = text_of(page)
    assert f"Deviated Post-PR lanes: single → dual granted {MARKUP} 40k tokens Yes: 1 finding" in said
    assert "not asked for none given 40k tokens No: it found nothing more" in said
    assert "Below plan QA pass: trimmed → off" in said
    assert "because claude gave no answer (quota)" in said
    assert "Paid off 1 of 2 runs" in said
    assert "acme/shop#5" not in said
    assert MARKUP not in page.text
    assert "acme/shop#1" not in text_of(viewer.get("/deviations/", {"status": "below_plan"}))


def test_the_budget_does_not_widen_without_evidence(lead):
    assert "Refused: The budget can't be widened" in press(lead, "/deviations/", "budget", notches=2)


def test_an_escape_shows_beside_the_setting_that_its_run_had(lead, viewer):
    url = post(block()).run.get_absolute_url()
    assert viewer.post(f"{url}escape/", {"title": "x"}).status_code == 403
    assert "Enter a valid URL" in text_of(lead.post(f"{url}escape/", {"title": "x", "link": "javascript:alert(1)"}))
    for _ in range(2):
        lead.post(f"{url}escape/", {"title": MARKUP, "severity": "high"})
    assert Escape.objects.count() == 1
    assert f"{MARKUP} high · lead · 22 July 2026 acme/shop#1 trimmed" in text_of(viewer.get(QA))
    for page in (viewer.get("/escapes/"), viewer.get(url)):
        assert "QA pass trimmed" in text_of(page)
        assert MARKUP not in page.text


def test_replay_says_what_a_single_lane_would_have_shipped(viewer):
    post(dual(1, ["A"], ["A", "B", "C"]), dual(2, ["A"], ["A"]), dual(3, [], None), block(4))
    post(dual(5, [], ["A"], finished_at="2026-07-01T10:00:00Z"), dual(6, [], ["A"], zone=1))
    page = viewer.get("/replay/", {"dial": "post_pr_lanes", "profile": "zone-2", "from": "2026-W30"})
    said = text_of(page)
    assert "Post-PR lanes at single would have saved 80k reviewer tokens and missed 2 findings." in said
    assert "Of 4 runs, 2 runs paid for more than that and answered, and 1 of those would have shipped" in said
    assert (
        "might have shipped a finding Run Date acme/shop#1 21 July 2026 Runs that gave no answer Run Date acme/shop#3"
        in said
    )
    (mark,) = [mark for mark in page.context["plot"].figure["data"] if mark["name"] == "Post-PR lanes at single"]
    assert (mark["x"], mark["y"]) == ([80_000], [2])


def test_replay_never_shows_an_unknown_saving_as_zero(viewer):
    qa_runs(2, agents=None)
    page = viewer.get("/replay/", {"dial": "qa_pass"})
    assert "would have saved an unknown number of tokens" in text_of(page)
    assert page.context["plot"] is None


def test_replay_tells_findings_from_the_runs_that_had_them(viewer):
    post(dual(1, [], ["A", "B", "C"]), dual(2, [], []))
    assert "Post-PR lanes at single 3 in 1 run 80k" in text_of(viewer.get("/replay/"))


def test_an_escape_is_dated_in_the_teams_time_zone_and_its_run_is_not_named_on_its_own_page(lead):
    change_settings(time_zone="Pacific/Kiritimati")
    url = post(block()).run.get_absolute_url()
    said = text_of(lead.post(f"{url}escape/", {"title": "Wrong total"}, follow=True))
    assert "Defect The run had Wrong total lead · 23 July 2026 plan lanes single" in said


def test_replay_says_what_a_zones_row_leaves_out_and_can_take_the_whole_zone(lead):
    post(dual(1, [], ["A"]), dual(2, [], ["A", "B"], change_type="docs"), dual(3, [], ["A"], zone=1))
    assert "leaves out" not in text_of(lead.get("/replay/", {"profile": "zone-2"}))
    press(lead, "/profiles/rules/", "add_row", zone=2, change_type="docs")
    page = lead.get("/replay/", {"profile": "zone-2"})
    assert "This leaves out the runs of zone-2/docs." in text_of(page)
    assert "missed 1 finding." in text_of(page)
    for url in dict(links(page))["Replay the whole zone"], "/replay/?zone=2":
        assert "missed 3 findings." in text_of(lead.get(url))
