"""Money, tokens that fit no pass, and the trend of tokens a finding."""

import pytest
from plotly.graph_objects import Figure

from dialboard.preferences.stored import change_settings
from dialboard.reports.trends import trend_charts
from tests.reports.weeks import DETAILS, found, listed, rows, spent
from tests.support import block, post, text_of


def report_of(viewer):
    return viewer.get("/reports/2026-W30.json").json()


def lane_cost(viewer, lane="codex"):
    costs = report_of(viewer)["costs"]
    [cost] = [row for row in costs if (row["review"], row["stage"], row["lane"]) == ("post_pr", None, lane)]
    return cost


def reviewed(*reviews, passes="2/2", **keys):
    listed_reviews = [{"loop": "post_pr", "lane": "codex"} | review for review in reviews]
    return block(passes={"plan": "0/1", "post_pr": passes}, findings=None, reviews=listed_reviews, **keys)


TWO_MODELS = reviewed(
    {"pass": 1, "model": "gpt-5", "tokens": 1_000_000, "found": ["A"]},
    {"pass": 2, "model": "gpt-5-mini", "tokens": 1_000_000, "found": ["B"]},
)


@pytest.mark.parametrize(
    ("prices", "money", "lower_bound"),
    [
        ({"gpt-5": 15, "gpt-5-mini": 3}, 9, False),
        ({"gpt-5": 15, "gpt-5-mini": 3, "codex": 1}, 9, False),
        ({"gpt*": 15, "gpt-5-mini": 3}, 9, False),
        ({"gpt*": 10, "codex": 1}, 10, False),
        ({"gpt-5": 15, "codex": 1}, 8, False),
        ({"gpt-5": 15}, 7.5, True),
        ({"mixed": 4}, None, False),
    ],
)
def test_each_review_is_priced_by_its_own_model(viewer, prices, money, lower_bound):
    post(TWO_MODELS)
    change_settings(prices=prices)
    cost = lane_cost(viewer)
    assert (cost["money_per_finding"], cost["money_lower_bound"]) == (money, lower_bound)


def test_attempts_cost_their_sum_and_each_has_its_own_price(viewer):
    first = {"pass": 1, "attempt": 1, "status": "failed", "model": "gpt-5", "tokens": 1_000_000}
    retry = {"pass": 1, "attempt": 2, "model": "gpt-5-mini", "tokens": 2_000_000, "found": ["A"]}
    post(reviewed(first, retry, passes="1/1"))
    change_settings(prices={"gpt-5": 15, "gpt-5-mini": 3})
    cost = lane_cost(viewer)
    assert (cost["tokens_spent"], cost["tokens_spent_lower_bound"], cost["money_per_finding"]) == (3_000_000, False, 21)
    assert report_of(viewer)["lanes"][0]["failed"] == 0


def test_two_reviewers_of_one_lane_cost_their_sum_and_make_one_pass(viewer):
    style = {"pass": 1, "role": "style", "tokens": 11_000, "found": ["A", "B"]}
    logic = {"pass": 1, "role": "logic", "tokens": 22_000, "found": ["B", "C"]}
    post(reviewed(style, logic, {"pass": 2, "tokens": 5000, "found": []}))
    assert lane_cost(viewer)["tokens"] == {"runs": 1, "spent": 38_000, "findings": 3, "per_finding": 38_000 / 3}
    assert [(row["passes"], row["findings"]) for row in report_of(viewer)["lanes"]] == [(1, 3), (1, 0)]


def test_a_pass_that_a_lane_was_left_out_of_is_no_gap_in_its_cost(viewer):
    codex = [{"pass": number, "tokens": 10, "found": [f"A{number}"]} for number in (1, 2, 3)]
    claude = [{"pass": number, "lane": "claude", "tokens": 7, "found": []} for number in (1, 2)]
    post(reviewed(*codex, *claude, {"pass": 3, "lane": "claude", "status": "skipped"}, passes="3/3", lanes="dual"))
    assert lane_cost(viewer, "claude")["tokens"]["spent"] == 14
    assert report_of(viewer)["coverage"]["gaps"]["no_answer"] == 0


@pytest.mark.parametrize("lanes", ["dual", "single"])
def test_a_row_that_names_the_models_of_two_lanes_charges_neither(viewer, lanes):
    post(block(lanes=lanes, agents=[{"role": "code-reviewer", "model": "sonnet-5 + gpt-6", "tokens": 64_000}]))
    report = report_of(viewer)
    assert [row["tokens_spent"] for row in report["costs"] if row["tokens_spent"]] == []
    assert [(row["review"], row["tokens"]) for row in report["unplaced_tokens"]] == [("post_pr", 64_000)]


def test_a_row_that_names_two_models_of_one_lane_has_neither_price(viewer):
    agent = {"role": "code-reviewer", "model": "gpt-5 + gpt-6", "tokens": 1_000_000}
    post(block(findings=found(0, 1), agents=[agent]))
    change_settings(prices={"gpt-5": 15, "gpt-6": 30})
    cost = lane_cost(viewer)
    assert (cost["tokens_spent"], cost["money_per_finding"]) == (1_000_000, None)


def test_tokens_that_fit_no_pass_are_named(viewer, api):
    keys = {"passes": {"plan": "0/3", "post_pr": "1/1"}, "tokens": spent(plan_reviewer=777_000)}
    stored = post(block(**keys), block(2))[0].run
    assert report_of(viewer)["unplaced_tokens"] == [
        {"review": "plan", "runs": 1, "tokens": 777_000, "lower_bound": False}
    ]
    assert rows(viewer.get(DETAILS), "unplaced") == {"Plan review": ["777k", "1 run"]}
    assert listed(viewer.get("/runs/?behind=unplaced/plan/tokens")) == ["acme/shop#1"]
    assert "| Plan review | 777k | 1 run |" in viewer.get("/reports/2026-W30.md?long=1").text
    assert "Spent in no pass Tokens Plan review 777k" in text_of(viewer.get(stored.get_absolute_url()))
    assert "| Plan review, in no pass |  |  | 777k |" in api("read").get(f"/api/v1/runs/{stored.pk}/summary/").text


def test_the_trend_marks_a_week_that_found_nothing_apart_from_one_with_no_answer(viewer):
    post(
        block(1, finished_at="2026-07-07", findings=found(0), tokens=spent(plan_reviewer=80_000)),
        block(2, finished_at="2026-07-14", findings=found("failed"), tokens=spent(plan_reviewer=70_000)),
        block(3, findings=found(2), tokens=spent(plan_reviewer=60_000)),
    )
    [chart] = [chart for chart in trend_charts(viewer.get(DETAILS).context["report"]) if chart.id == "trend-cost"]
    line, marks = Figure(chart.figure).data
    assert line.y[-3:] == (None, None, 30_000)
    assert (marks.x, marks.y, marks.marker.symbol) == (("2026-W28",), (80_000,), "circle-open")
    assert "no finding for 80k tokens" in marks.hovertext[0]
    assert listed(viewer.get(marks.customdata[0])) == ["acme/shop#1"]
