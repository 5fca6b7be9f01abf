import pytest

from dialboard.preferences.stored import change_settings
from dialboard.profiles.cutting import CutPlanner
from dialboard.rules.cuts import bot_cut
from dialboard.tallies.scope import Scope
from tests.bot_cuts.acts import ask_replay, confirm, counts, missed, off, press_trial, price, pulls, replay
from tests.profiles.acts import run
from tests.support import text_of

HIT, CLEAN, NO_ANSWER = (1, 0, 0), (0, 1, 0), (0, 0, 1)


@pytest.mark.parametrize(
    ("said", "proposed", "confirmed", "result"),
    [
        ({"copilot": "A", "bugbot": ""}, (1, 1), (1, 1), HIT),
        ({"copilot": "A"}, (1, 1), (1, 1), HIT),
        ({"copilot": ""}, (0, 0), (0, 0), CLEAN),
        ({"copilot": "A", "bugbot": "A"}, (0, 1), (0, 0), CLEAN),
        ({"copilot": "A", "bugbot": "/B/A"}, (0, 1), (0, 0), CLEAN),
        ({"copilot": "/A", "bugbot": "A"}, (0, 1), (0, 0), CLEAN),
        ({"copilot": "A", "bugbot": "/B"}, (1, 1), (1, 1), HIT),
        ({"copilot": "A", "bugbot": "a"}, (1, 1), (1, 1), HIT),
        ({"copilot": "a", "bugbot": ""}, (0, 0), (0, 0), CLEAN),
        ({"copilot": "A", "bugbot": "failed"}, (1, 1), (1, 1), HIT),
        ({"copilot": "A", "bugbot": "failed/A"}, (0, 1), (0, 0), CLEAN),
        ({"copilot": "A", "bugbot": "unknown"}, (0, 1), (0, 1), HIT),
        ({"copilot": "", "bugbot": "failed"}, (0, 0), (0, 0), CLEAN),
        ({"copilot": "failed", "bugbot": "A"}, (0, 0), (0, 0), NO_ANSWER),
        ({"copilot": "unknown", "bugbot": "A"}, (0, 0), (0, 0), NO_ANSWER),
        ({"copilot": "/failed", "bugbot": "A"}, (0, 0), (0, 0), NO_ANSWER),
        ({"copilot": "failed/", "bugbot": "A"}, (0, 0), (0, 0), CLEAN),
        ({"copilot": "/failed/failed/A", "bugbot": "A"}, (0, 1), (0, 0), CLEAN),
        ({"copilot": "failed/A/failed", "bugbot": "A"}, (0, 1), (0, 0), NO_ANSWER),
        ({"copilot": "failed/unknown", "bugbot": "A"}, (0, 0), (0, 0), NO_ANSWER),
        ({"copilot": "unknown/", "bugbot": "A"}, (0, 0), (0, 0), NO_ANSWER),
        ({"copilot": "/failed/A/unknown", "bugbot": ""}, (1, 1), (1, 1), HIT),
        ({"copilot": "AB/C", "bugbot": "B"}, (2, 3), (2, 2), HIT),
    ],
)
def test_what_cancelling_a_bot_misses(reader, said, proposed, confirmed, result):
    pulls(**said)
    assert missed(reader, "copilot") == proposed
    assert counts("copilot")[0] == min(1, proposed[1])
    confirm()
    assert missed(reader, "copilot") == confirmed
    assert counts("copilot") == result
    assert replay(reader, "copilot")["no_answer"] == result[2]

    planner = CutPlanner(Scope())
    assert planner.singles.replay(bot_cut("copilot")) == planner.replay([bot_cut("copilot")])
    report = reader.get("/api/v1/reports/2026-W30/?period=all").json()
    own = [row for row in report["lanes"] if row["lane"] == "copilot"]
    if len(said) > 1:
        assert (sum(row["only_low"] for row in own), sum(row["only_high"] for row in own)) == confirmed


def test_a_pull_request_where_a_bot_left_nothing_says_nothing_of_it(reader):
    pulls(copilot="", bugbot="")
    pulls(3, bugbot="")
    assert replay(reader, "copilot")["runs"] == 1
    assert counts("copilot") == CLEAN


def test_a_finding_that_two_cut_bots_share_counts_once_when_that_is_confirmed(reader):
    pulls(copilot="A", bugbot="A", codex="")
    assert missed(reader, "copilot", "bugbot") == (1, 2)
    confirm()
    assert missed(reader, "copilot", "bugbot") == (1, 1)


def test_only_its_own_confirmed_match_covers_a_bot(reader):
    pulls(copilot="A", bugbot="A", codex="A")
    confirm("bugbot", "codex")
    assert (missed(reader, "copilot"), missed(reader, "bugbot")) == ((0, 1), (0, 0))


def test_counts_with_no_ids_give_a_range(reader):
    run(passes={"bots": "1/1"}, findings={"bots": {"pass1": {"copilot": 3, "bugbot": 1}}})
    assert (missed(reader, "copilot"), missed(reader, "bugbot")) == ((2, 3), (0, 1))


def test_every_pull_request_counts_floor_or_not(reader):
    run(zone=0, surfaces=["auth"])
    run(zone=2)
    pulls(3, pr=1, copilot="A", bugbot="")
    answer = replay(reader, "copilot")
    assert (answer["runs"], answer["protected"], answer["missed_low"]) == (3, 0, 3)
    assert counts("copilot") == (3, 0, 0)


def test_a_flat_price_is_saved_by_the_day_and_no_price_is_unknown(reader):
    pulls(copilot="", bugbot="", codex="")
    change_settings(prices={"codex": 10, "*": 5})
    price(copilot=310, bugbot=930)
    # The records begin on Monday 20 July, and today is the Wednesday.
    assert (replay(reader, "copilot")["money_saved"], replay(reader, "copilot")["share_saved"]) == (30, 0.25)
    assert replay(reader, "codex")["money_saved"] is None


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (off("copilot") | {"profile": "zone-2"}, "a bot is on or off for everyone"),
        (off("copilto"), "a bot that the runs show: bugbot, copilot"),
        ({"dial": "bots_passes", "to": 1}, "one of plan_lanes"),
        ({"dial": "bots_lanes", "to": "single"}, "one of plan_lanes"),
    ],
)
def test_a_change_that_bots_cannot_have_is_refused(reader, change, cause):
    pulls(copilot="/A", bugbot="")
    answer = ask_replay(reader, change)
    assert answer.status_code == 400
    assert cause in answer.json()["detail"]


def test_several_bots_never_all_go_at_once(reader):
    pulls(copilot="A", bugbot="B")
    price(copilot=310, bugbot=310)
    assert ask_replay(reader, off("copilot"), off("bugbot")).status_code == 400
    assert reader.get("/api/v1/cuts/?goal=100").json()["best"] is None


def test_the_best_combination_never_takes_two_bots_that_cover_for_each_other(reader):
    pulls(5, copilot="A", bugbot="A", codex="BC")
    price(copilot=310, bugbot=310, codex=310)
    answer = reader.get("/api/v1/cuts/?goal=60").json()
    assert sorted(str(cut["changes"]) for cut in answer["cuts"]) == [
        str([off(bot)]) for bot in ("bugbot", "codex", "copilot")
    ]
    assert off("codex") in answer["best"]["changes"]
    assert (answer["unit"], answer["best"]["missed_high"]) == ("money", 15)


def test_a_bot_that_is_off_covers_nothing(reader, lead):
    pulls(5, copilot="A", bugbot="A", codex="")
    confirm()
    price(copilot=310, bugbot=310, codex=310)
    press_trial(lead, "copilot")
    assert (missed(reader, "bugbot"), missed(reader, "copilot")) == ((5, 5), (0, 0))
    assert counts("bugbot") == (5, 0, 0)
    listed = {cut["changes"][0]["dial"]: cut["missed_low"] for cut in reader.get("/api/v1/cuts/").json()["cuts"]}
    assert listed == {"bots_lane.bugbot": 5, "bots_lane.copilot": 0, "bots_lane.codex": 0}


def test_the_planner_names_each_missed_finding_and_links_to_its_comment(viewer, wait):
    pulls(copilot="AB", bugbot="B")
    page = viewer.get("/cuts/?cut=bots_lane.copilot:off")
    assert "loses a cent shop/cart.py:10 acme/shop#1 22 July 2026 Copilot Surely" in text_of(page)
    assert "without any lock shop/worker.py:10 acme/shop#1 22 July 2026 Copilot Perhaps" in text_of(page)
    assert "#discussion_rcopil-A" in page.text


def test_any_other_bot_can_be_named_by_its_login(reader):
    pulls(**{"Sentry-IO[bot]": "A", "copilot": ""})
    assert missed(reader, "Sentry-IO[bot]") == (1, 1)
    for cut in reader.get("/api/v1/cuts/").json()["cuts"]:
        assert ask_replay(reader, *cut["changes"]).json()["runs"] == 1
