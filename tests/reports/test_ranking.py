"""Findings that are each counted once, and reviewers ranked by what only they found."""

import random

import pytest

from dialboard.display.blocks import plain
from dialboard.figures import count_run
from dialboard.figures.findings import FindingsMeasure, OwnFindingsMeasure
from dialboard.preferences.stored import change_settings
from dialboard.rules.attribution import Attribution
from tests.reports.weeks import DETAILS, links, listed, reviewed_by, rows
from tests.support import block, post, run_of

LANES = ["codex", "claude", "gemini", "scout"]


def ranking(client):
    return client.get("/").context["story"].of_runs.ranking


def table(client):
    return [[str(cell).removeprefix("Post-PR review, ") for cell in row] for row in ranking(client).table.rows]


@pytest.mark.parametrize("seed", range(40))
def test_ids_give_the_true_numbers_and_bare_counts_give_ranges_that_hold_them(seed):
    chance = random.Random(seed)
    truth = {lane: set(chance.sample("ABCDEF", chance.randint(0, 4))) for lane in LANES[: chance.randint(2, 4)]}
    with_no_ids = [lane for lane in truth if seed % 2 and chance.random() < 0.5]
    stated = {lane: len(ids) if lane in with_no_ids else sorted(ids) for lane, ids in truth.items()}
    counts = count_run(run_of(reviewed_by(1, **stated)), Attribution({}, {}))

    expected = {(FindingsMeasure("low"), FindingsMeasure("high")): len(set().union(*truth.values()))}
    for lane, ids in truth.items():
        of_others = set().union(*(theirs for other, theirs in truth.items() if other != lane))
        ends = (OwnFindingsMeasure("post_pr", lane, "low"), OwnFindingsMeasure("post_pr", lane, "high"))
        expected[ends] = len(ids - of_others)
    for (low, high), true in expected.items():
        assert counts.get(low, 0) <= true <= counts.get(high, 0)
        if not with_no_ids:
            assert counts.get(low, 0) == counts.get(high, 0)


def test_the_busiest_lane_is_last_if_the_others_have_all_its_findings(viewer):
    post(reviewed_by(1, codex=["A", "B", "X"], claude=["C", "Y", "Z"], gemini=["A", "B", "C"], scout=["W"]))
    change_settings(prices={"codex": 4, "claude": 30, "gemini": 2, "scout": 1})
    assert table(viewer) == [
        ["Scout", "1", "$0.10", "$0.10"],
        ["Codex", "1", "$0.40", "$0.40"],
        ["Claude", "2", "$3.00", "$1.50"],
        ["Gemini", "0", "$0.20", "no finding"],
    ]
    assert plain(ranking(viewer).verdict) == (
        "The weakest lane is Gemini after the PR: $0.20 for no finding of its own. That rests on only 1 run."
    )
    report = viewer.get("/reports/2026-W30.json").json()
    assert report["findings"] == {"low": 7, "high": 7, "lower_bound": False}
    assert report["reviewers"][0] == {"review": "post_pr", "lane": "claude", "runs": 1, "only_low": 2, "only_high": 2}


def test_counts_with_no_ids_give_ranges_and_an_order_that_says_it_is_unsure(viewer):
    post(reviewed_by(1, codex=5, claude=2, gemini=1))
    assert table(viewer) == [
        ["Codex", "2 to 5", "100k", "20k to 50k"],
        ["Claude", "0 to 2", "100k", "50k or more"],
        ["Gemini", "0 to 1", "100k", "100k or more"],
    ]
    assert "another may be weaker" in plain(ranking(viewer).verdict)


def test_findings_of_runs_with_no_cost_make_no_reviewer_look_cheap(viewer):
    post(reviewed_by(1, codex=["A"], claude=["B", "C"]))
    post(reviewed_by(2, tokens={"codex": None}, codex=["D", "E", "F", "G"], claude=[]))
    post(reviewed_by(3, tokens={"claude": 1000, "codex": None}, codex=[], claude=["H"]))
    assert table(viewer) == [
        ["Claude", "3", "201k", "67k"],
        ["Codex", "5", "at least 100k", "100k"],
    ]


def test_a_reviewer_of_unknown_cost_is_last_and_is_never_called_the_weakest(viewer):
    post(reviewed_by(1, tokens={"gemini": None}, codex=["A", "B"], claude=["C"], gemini=[]))
    assert table(viewer)[-1] == ["Gemini", "0", "unknown", "unknown"]
    verdict = plain(ranking(viewer).verdict)
    assert verdict.startswith("The weakest lane is Claude")
    assert "has no known cost, so it may be weaker." in verdict
    assert "Try cancelling it" not in viewer.get("/").text


def test_a_lane_that_never_answered_is_not_ranked_as_finding_nothing(viewer):
    post(reviewed_by(1, codex=["A"], claude=["B"], gemini="failed"))
    assert [row[:2] for row in table(viewer)] == [["Claude", "0 to 1"], ["Codex", "0 to 1"]]


def test_tokens_rank_the_reviewers_if_some_have_no_price(viewer):
    post(reviewed_by(1, codex=["A", "B"], claude=["C"]))
    change_settings(prices={"claude": 1})
    assert [row[3] for row in table(viewer)] == ["50k", "100k"]


def test_a_flat_price_pays_for_all_of_a_lanes_findings(viewer):
    post(reviewed_by(1, tokens={"rabbit": None}, codex=["A"], rabbit=["B", "C"]))
    flat = {"loop": "post_pr", "lane": "rabbit", "monthly": 310, "seats": 1, "start": None, "end": None}
    change_settings(prices={"codex": 4}, flat_prices=[flat])
    assert table(viewer)[-1] == ["Rabbit", "2", "$70.00", "$35.00"]


def test_of_many_reviewers_the_best_and_the_weakest_are_shown_and_the_details_have_all(viewer):
    lanes = {f"lane{number:02}": [f"F{number}x{n}" for n in range(14 - number)] for number in range(14)}
    post(reviewed_by(1, **lanes))
    names = [row[0] for row in table(viewer)]
    assert names == ["Lane00", "Lane01", "8 more", "Lane10", "Lane11", "Lane12", "Lane13"]
    assert len(rows(viewer.get(DETAILS), "reviewers")) == 14


def test_a_reviewers_number_leads_to_the_runs_in_which_it_had_a_finding_alone(viewer):
    post(reviewed_by(1, codex=["A"], claude=["A"]), reviewed_by(2, codex=["A"], claude=["A", "B"]), block(3))
    [url] = [url for _, url in links(viewer.get("/"), "/runs/?") if "own/post_pr/claude" in url]
    assert listed(viewer.get(url)) == ["acme/shop#2"]
