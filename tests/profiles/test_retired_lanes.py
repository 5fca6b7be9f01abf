import pytest

from dialboard.profiles.board import Board
from dialboard.profiles.pages.grid_cells import column_groups
from tests.profiles.acts import adopt, ask, evidence, run
from tests.profiles.lane_acts import CLAUDE, DUAL, LANES, reviewed

WITHOUT_GEMINI = ["claude", "codex", "copilot"]


def planned(item, **keys):
    return ask(item, **keys).plan.lanes["post_pr"]


def test_a_lane_that_left_long_before_adoption_is_in_no_plan_until_it_runs_again(wait, api):
    run(5, **reviewed())
    wait(13 * 7)
    run(30, **reviewed(WITHOUT_GEMINI))
    wait(200)
    adopt({"zone-2": DUAL})
    assert planned(1) == planned(2, surfaces=["auth"]) == WITHOUT_GEMINI
    assert api("plan").get("/api/v1/plans/table/").json()["lanes"]["post_pr"]["all"] == WITHOUT_GEMINI

    run(1, **reviewed())
    assert planned(3) == list(LANES)


@pytest.mark.parametrize(("weeks", "runs"), [(12, 30), (13, 29)])
def test_a_short_absence_retires_no_lane(wait, weeks, runs):
    run(5, **reviewed())
    wait(weeks * 7)
    run(runs, **reviewed(WITHOUT_GEMINI))
    adopt({"zone-2": DUAL})
    assert planned(1) == list(LANES)


def test_skipping_a_lane_after_adoption_never_retires_it(wait):
    run(30, **reviewed())
    adopt({"zone-2": DUAL})
    wait(200)
    run(30, **reviewed(WITHOUT_GEMINI))
    assert planned(1) == planned(2, surfaces=["auth"]) == list(LANES)


def test_a_dual_review_still_has_two_lanes_when_all_but_one_have_retired(wait):
    run(5, **reviewed(["codex", "gemini"]))
    wait(200)
    run(30, **reviewed(["codex"]))
    adopt({"zone-2": DUAL})
    assert planned(1) == ["claude", "codex"]


def test_a_retired_lane_has_no_column_and_makes_no_other_lane_a_spare(wait):
    run(5, **reviewed(["claude", "codex", "gemini"]))
    wait(200)
    run(45, **reviewed(["claude", "codex"]))
    adopt({"zone-2": DUAL})
    assert evidence(name=CLAUDE).state == "held"
    post_pr = [dial.name for group in column_groups(Board()) for dial in group.dials if "post_pr" in dial.name]
    assert post_pr == ["post_pr_lanes", "post_pr_passes"]
