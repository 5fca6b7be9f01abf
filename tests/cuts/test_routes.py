import pytest

from dialboard.preferences.stored import change_settings
from dialboard.profiles.cutting import CutPlanner
from dialboard.rules.replay import replay
from dialboard.tallies.models import Contribution
from dialboard.tallies.scope import Scope
from postmortems.decisions import decide
from tests.cuts.runs import lanes, reviewed, twelve_runs
from tests.support import post

KEYS = {"runs", "no_answer", "protected", "missed_low", "missed_high", "tokens_saved", "money_saved", "share_saved"}
NO_GEMINI = {"dial": "post_pr_lane.gemini", "to": "off"}
NO_CLAUDE = {"dial": "post_pr_lane.claude", "to": "off"}
ONE_PASS = {"dial": "post_pr_passes", "to": 1}
WEEK = {"from": "2026-W30", "to": "2026-W30"}


@pytest.fixture
def reader(api):
    return api("read")


def ask(reader, *changes, **period):
    return reader.post("/api/v1/replay/", {"changes": changes, **period}, content_type="application/json")


def figures(reader, *changes, keys=("missed_low", "missed_high", "tokens_saved"), **period):
    answer = ask(reader, *changes, **period).json()
    return tuple(answer[key] for key in keys)


def test_overlapping_changes_count_each_finding_and_each_token_once(reader):
    post(reviewed(1, lanes(codex=["A"], gemini=["B"]), lanes(claude=["C"], gemini=["C", "D"])))
    assert figures(reader, NO_GEMINI) == (2, 2, 40_000)
    assert figures(reader, ONE_PASS) == (2, 2, 60_000)
    assert ask(reader, NO_GEMINI, ONE_PASS, ONE_PASS | {"profile": "zone-1"}).json() == {
        "runs": 1,
        "no_answer": 0,
        "protected": 0,
        "missed_low": 3,
        "missed_high": 3,
        "tokens_saved": 80_000,
        "money_saved": None,
        "share_saved": pytest.approx(2 / 3),
    }


def test_a_loop_that_would_have_ended_might_have_missed_its_later_findings(reader):
    post(reviewed(1, lanes(gemini=["A"]), lanes(codex=["B"], claude=["C"])))
    assert figures(reader, NO_GEMINI) == (1, 3, 40_000)


def test_a_change_that_takes_nothing_saves_zero_of_what_the_bill_knows(reader):
    post(reviewed(1, lanes(), surfaces=["auth"]))
    keys = ("protected", "tokens_saved", "money_saved", "share_saved")
    assert figures(reader, NO_GEMINI, keys=keys) == (1, 0, None, 0)
    change_settings(prices={"*": 2})
    assert figures(reader, NO_GEMINI, keys=keys) == (1, 0, 0, 0)
    assert figures(reader, ONE_PASS, keys=keys) == (0, 0, 0, 0)


def test_runs_that_never_had_the_primary_lane_give_no_answer_on_a_single_review(reader):
    post(reviewed(1, {"claude": ["A"], "gemini": ["B"]}))
    single = {"dial": "post_pr_lanes", "to": "single"}
    keys = ("runs", "no_answer", "missed_low", "missed_high", "tokens_saved")
    assert figures(reader, single, keys=keys) == (1, 1, 0, 2, None)
    assert [single] not in [cut["changes"] for cut in reader.get("/api/v1/cuts/").json()["cuts"]]


def test_a_failed_review_and_a_floor_save_nothing(reader):
    post(reviewed(1, lanes(gemini=None)), reviewed(2, lanes(), lanes(), surfaces=["auth"]))
    keys = ("runs", "no_answer", "protected", "tokens_saved", "share_saved")
    assert figures(reader, NO_GEMINI, keys=keys) == (2, 1, 1, None, None)
    assert figures(reader, NO_GEMINI, ONE_PASS, keys=keys[:4]) == (2, 1, 1, 60_000)


def test_a_profile_and_a_period_choose_the_runs(reader):
    earlier = {"finished_at": "2026-07-01T10:00:00Z"}
    post(reviewed(1, lanes()), reviewed(2, lanes(), zone=None), reviewed(3, lanes(), change_type="docs", **earlier))
    assert figures(reader, NO_GEMINI, keys=["runs"]) == (3,)
    assert figures(reader, NO_GEMINI, keys=["runs"], **WEEK) == (2,)
    assert figures(reader, NO_GEMINI | {"profile": "zone-1"}, keys=["runs"]) == (2,)
    assert figures(reader, NO_GEMINI | {"profile": "zone-1/docs"}, keys=["runs"]) == (1,)
    assert figures(reader, NO_GEMINI | {"profile": "zone-3"}, keys=["runs", "tokens_saved"]) == (0, 0)


def test_a_flat_price_is_saved_only_when_its_lane_goes_everywhere(reader):
    post(reviewed(1, lanes()), reviewed(2, lanes(), zone=2))
    flat = {"loop": "post_pr", "lane": "gemini", "monthly": 310, "seats": 1, "start": None, "end": None}
    change_settings(prices={"codex": 100.0, "claude": 100.0}, flat_prices=[flat])
    money = {"keys": ["money_saved"], **WEEK}
    assert figures(reader, NO_GEMINI, **money) == (70,)
    assert figures(reader, {"dial": "post_pr_lanes", "to": "single"}, **money) == (76,)
    assert figures(reader, NO_GEMINI | {"profile": "zone-1"}, **money) == (0,)
    assert figures(reader, *(NO_GEMINI | {"profile": f"zone-{zone}"} for zone in range(4)), **money) == (70,)
    answer = reader.get("/api/v1/cuts/", {"goal": 50, **WEEK}).json()
    assert (answer["unit"], answer["best"]["money_saved"]) == ("money", 76)
    post(reviewed(3, lanes(), surfaces=["money"]))
    assert figures(reader, NO_GEMINI, **money) == (0,)


def test_the_best_reaches_the_goal_and_replays_to_the_same(reader):
    post(*twelve_runs(zone=None))
    answer = reader.get("/api/v1/cuts/", {"goal": "30"}).json()
    assert (set(answer), answer["unit"]) == ({"unit", "cuts", "best"}, "tokens")
    assert (answer["best"]["changes"], answer["best"]["missed_high"]) == ([NO_GEMINI], 1)
    assert len(answer["cuts"]) == 4
    for cut in [*answer["cuts"], answer["best"]]:
        assert set(cut) == KEYS | {"changes"}
        assert ask(reader, *cut.pop("changes")).json() == cut
    assert reader.get("/api/v1/cuts/", {"goal": "90%"}).json()["best"] is None
    assert reader.get("/api/v1/cuts/").json()["best"] is None


def test_with_no_runs_there_is_nothing_to_cut(reader):
    assert reader.get("/api/v1/cuts/", {"goal": 30}).json() == {"unit": "tokens", "cuts": [], "best": None}
    assert figures(reader, ONE_PASS) == (0, 0, None)


def test_a_single_change_is_what_the_replay_page_says(reader):
    post(*twelve_runs(), reviewed(13, lanes(2, 1, None), lanes(0, 3, 1)), reviewed(14, lanes(), surfaces=["auth"]))
    for change in NO_GEMINI, NO_CLAUDE, ONE_PASS, {"dial": "post_pr_lanes", "to": "single"}:
        shown = replay(Scope().totals(), change["dial"], change["to"])
        keys = ("missed_low", "missed_high", "tokens_saved", "no_answer", "protected")
        expected = (shown.missed.low, shown.missed.high, shown.tokens.value, shown.unjudged, shown.on_floor)
        assert figures(reader, change, keys=keys) == expected


@pytest.mark.parametrize(
    ("changes", "period", "cause"),
    [
        ([{"dial": "speed", "to": "off"}], {}, "changes.0.dial: Expected one of"),
        ([{"dial": "post_pr_lane.gemeni", "to": "off"}], {}, "a lane that the runs show"),
        ([{"dial": "qa_pass", "to": 2}], {}, "one of off, trimmed, full for qa_pass"),
        ([{"dial": "post_pr_passes", "to": 0}], {}, "a whole number from 1"),
        ([{"dial": "post_pr_passes"}], {}, "changes.0.to"),
        ([ONE_PASS | {"profile": "zone-9"}], {}, "changes.0.profile"),
        ([ONE_PASS | {"row": "zone-1"}], {}, "changes.0.row"),
        ([ONE_PASS] * 201, {}, "at most 200"),
        ([ONE_PASS], {"from": "July"}, "from: Write a week as"),
        ([ONE_PASS], {"to": "2026-W60"}, "to: 2026 has no week 60"),
        ([ONE_PASS], {"from": "2026-W30", "to": "2026-W20"}, "from: 2026-W30 is after 2026-W20"),
        ([NO_GEMINI, NO_CLAUDE, {"dial": "post_pr_lane.codex", "to": "off"}], {}, "zone-1 with no lane"),
        ([{"dial": "post_pr_lanes", "to": "single"}, {"dial": "post_pr_lane.codex", "to": False}], {}, "no lane"),
    ],
)
def test_a_bad_replay_is_refused_with_its_cause(reader, changes, period, cause):
    post(reviewed(1, lanes()))
    response = ask(reader, *changes, **period)
    assert response.status_code == 400
    assert cause in response.json()["detail"]


def test_a_bad_goal_or_period_is_refused_with_its_cause(reader):
    for goal in "0", "-5", "101", "a third", "nan", "inf", "1e2", "$300", "30%%":
        response = reader.get("/api/v1/cuts/", {"goal": goal})
        assert response.status_code == 400, goal
        assert response.json()["detail"].startswith("goal: Expected a percentage")
    assert "period:" in reader.get("/api/v1/cuts/", {"period": "year"}).json()["detail"]


def test_the_answer_follows_every_change_to_the_runs(reader):
    run = post(reviewed(1, lanes(gemini=["A"]))).run
    assert figures(reader, NO_GEMINI) == (1, 1, 20_000)
    post(reviewed(2, lanes(gemini=["B"])))
    assert figures(reader, NO_GEMINI) == (2, 2, 40_000)
    decide(run.pk, "exclude", by="ada", reason="a test run")
    assert figures(reader, NO_GEMINI) == (1, 1, 20_000)


def test_a_week_is_read_once_and_single_cuts_read_no_run(db, django_assert_num_queries):
    post(*twelve_runs())
    assert CutPlanner(Scope()).past.runs == 12
    planner = CutPlanner(Scope())
    ranked = planner.singles.ranked
    with django_assert_num_queries(1):
        assert planner.past.runs == 12
    Contribution.objects.all().delete()
    assert CutPlanner(Scope()).singles.ranked == ranked != []
