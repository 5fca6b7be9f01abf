import pytest

from dialboard.profiles.cut_questions import read_goal
from dialboard.rules.cuts import Cut, read_cut
from postmortems.rebuild import finish_rebuild
from tests.cuts.runs import lanes, reviewed, twelve_runs
from tests.profiles.acts import ENOUGH, adopt, run, set_dial
from tests.support import block, post, text_of

NO_GEMINI = "post_pr_lane.gemini:off"


def ticked(page):
    return [row.value for row in page.context["shown"] if row.is_ticked]


def test_twelve_runs_with_no_table_and_no_zones_get_an_answer_and_its_limits(lead):
    post(*twelve_runs(zone=None, surfaces=None))
    page = lead.get("/cuts/", {"goal": "30%"})
    said = text_of(page)
    assert "The safest way to save 30% is this cut. It would have saved 240k tokens, 33% of the bill" in said
    assert "and missed 1 finding. Drop Gemini from post-PR review in all runs." in said
    assert "Tax is <b>rounded</b> twice T1, high acme/shop#3" in said
    assert "<b>rounded" not in page.text
    assert "The data is thin: this rests on only 12 runs that answered." in said
    assert "so it flatters" in said
    assert "12 of 12 runs had unknown surfaces" in said
    assert "Start the trial" in said
    assert ticked(page) == [NO_GEMINI]


def test_a_goal_beyond_the_floors_is_told_how_much_they_allow(viewer):
    post(reviewed(1, lanes()), *(reviewed(pr, lanes(), surfaces=["auth"]) for pr in (2, 3, 4)))
    said = text_of(viewer.get("/cuts/", {"goal": "30"}))
    assert "The floors don't allow you to save 30%. The most that they allow is 20%." in said
    assert "reviews that a floor keeps in 3 runs" in said
    assert "The safest way to save 20%" in text_of(viewer.get("/cuts/", {"goal": "20"}))


def test_ticks_live_in_the_address_and_each_point_leads_to_its_own(viewer):
    post(*twelve_runs(zone=None))
    page = viewer.get("/cuts/", {"cut": [NO_GEMINI, "post_pr_lane.claude:off"]})
    assert "These 2 cuts would have saved 600k tokens, 83% of the bill, and missed 3 findings." in text_of(page)
    best = page.context["plot"].figure["data"][0]
    assert best["x"] == pytest.approx([120_000, 240_000, 480_000, 600_000])
    assert best["y"] == [0, 1, 2, 3]
    for url, missed in zip(best["customdata"], best["y"], strict=True):
        assert len(viewer.get(url).context["missed"].rows) == missed


def test_ticks_that_leave_no_lane_are_refused_and_stay_ticked(viewer):
    post(*twelve_runs(zone=None))
    page = viewer.get("/cuts/", {"cut": ["post_pr_lanes:single", "post_pr_lane.codex:off"]})
    assert (page.status_code, len(ticked(page))) == (400, 2)
    assert "That leaves the post-PR loop of runs with no zone with no lane." in text_of(page)


def test_where_a_trial_refuses_the_best_it_offers_the_best_that_can_start(lead, db):
    post(*(reviewed(pr, {"codex": ["A"], "claude": ["A", "B"]}) for pr in range(1, 13)))
    adopt({"zone-1": {"post_pr_lanes": "dual"}})
    page = lead.get("/cuts/", {"goal": 20})
    assert ticked(page) == ["post_pr_lane.codex:off:zone-1"]
    assert "The best combination that can start would have saved 75% and missed 12 findings." in text_of(page)
    assert "Start the trial" in text_of(lead.get(page.context["instead"][0].url))


def test_cuts_that_can_start_are_the_answer_if_they_miss_no_more(lead, db):
    post(*(reviewed(pr, {"codex": ["A"], "claude": ["A", "B"]}, {"codex": [], "claude": []}) for pr in range(1, 13)))
    adopt({"zone-1": {"post_pr_lanes": "dual", "post_pr_passes": 3}})
    page = lead.get("/cuts/", {"goal": 20})
    assert ticked(page) == ["post_pr_passes:1:zone-1"]
    assert "Start the trial" in text_of(page)


def test_a_goal_that_misses_findings_also_gets_the_saving_that_misses_none(viewer):
    post(*twelve_runs(zone=None))
    page = viewer.get("/cuts/", {"goal": 30})
    assert "A smaller step: you could have saved 16% and missed no finding." in text_of(page)
    assert ticked(viewer.get(page.context["smaller_step"][1].url)) == ["post_pr_lane.codex:off"]
    assert "A smaller step" not in text_of(viewer.get("/cuts/", {"goal": 10}))


def test_a_cut_says_when_it_is_supported_and_leaves_the_list_once_it_is_made(viewer):
    qa = {"agents": [{"role": "qa", "tokens": 5000}]}
    adopt()
    run(ENOUGH - 2, **qa)
    assert "Needs about 1 more week of clean runs" in text_of(viewer.get("/cuts/"))
    run(2, **qa)
    assert "Turn off the QA pass in zone-2. Supported." in text_of(viewer.get("/cuts/", {"goal": 30}))
    set_dial("zone-2", "qa_pass", "off")
    page = viewer.get("/cuts/")
    assert page.context["shown"] == []
    assert "the table already has them: Turn off the QA pass in zone-2" in text_of(page)


def test_a_verifiers_findings_have_no_ids_and_are_named_after_it(viewer):
    qa = {"verifiers": {"qa_pass": "ran"}, "qa_findings": 2, "agents": [{"role": "qa", "tokens": 5000}]}
    post(reviewed(1, lanes(), **qa))
    assert "2 findings of the QA pass acme/shop#1" in text_of(viewer.get("/cuts/", {"cut": "qa_pass:off"}))


def test_it_says_why_it_has_no_answer(viewer):
    assert "There are no runs to replay yet" in text_of(viewer.get("/cuts/", {"goal": 30}))
    post(block())
    assert "These runs don't say what review cost" in text_of(viewer.get("/cuts/", {"goal": 30}))
    assert "no runs in this period" in text_of(viewer.get("/cuts/", {"week": "2026-W10"}))


def test_after_an_upgrade_it_waits_for_the_runs_to_be_counted_again(release):
    assert "counted again" in text_of(release.get("/cuts/", {"goal": 10}))
    finish_rebuild()
    assert "would have saved" in text_of(release.get("/cuts/", {"goal": 10}))


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"goal": "a third"}, "Expected a percentage above 0"),
        ({"cut": "speed:off"}, "cut: Expected one of"),
        ({"cut": "qa_pass"}, "a cut such as qa_pass:off"),
        ({"cut": "qa_pass:2"}, "one of off, trimmed, full"),
        ({"from": "July"}, "from: Write a week"),
    ],
)
def test_a_bad_question_is_a_400_that_names_the_cause(viewer, query, cause):
    post(block())
    page = viewer.get("/cuts/", query)
    assert page.status_code == 400
    assert cause in text_of(page)


@pytest.mark.parametrize(
    "typed", ["30", "30%", " 30 % ", "30.0", "30,0%", "Save 30%", "cut by 30 percent", "30\u00a0\uff05"]
)
def test_a_goal_is_read_as_people_type_it(typed):
    assert read_goal(typed) == 30


@pytest.mark.parametrize(
    "cut", [Cut("qa_pass", "off"), Cut("plan_passes", 2, "zone-2/docs"), Cut("plan_lane.gpt-5.1", "off", "zone-0")]
)
def test_a_cut_survives_an_address(cut):
    assert read_cut(str(cut)) == cut
