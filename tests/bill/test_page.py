"""The bill's page, and the money on a run's."""

import pytest

from dialboard.display.blocks import plain
from dialboard.preferences.stored import change_settings
from tests.bill.acts import bill, review, run
from tests.reports.weeks import links
from tests.support import post, text_of

CLASSES = {"input": 1_000_000, "output": 100_000, "cache_read": 4_000_000}
VERIFIED = {"verifiers": {"a11y": "ran"}, "agents": [{"role": "a11y_verifier", "lane": "codex", "tokens": 500_000}]}


def rows(page, section_id):
    """The first table of a section, as the words of each row's cells under those of its first."""
    [section] = [section for section in page.context["sections"] if section.id == section_id]
    said = [[f"{plain(cell.text)} {plain(cell.note)}".strip() for cell in row] for row in section.tables[0].rows]
    return {row[0]: row[1:] for row in said}


@pytest.fixture
def team(db):
    opus = review(lane="claude", model="claude-opus-4-5", tokens=CLASSES)
    outcomes = post(
        run(1, review(model="gpt-5", tokens=1_000_000), opus, review(lane="gemini", tokens=9000), **VERIFIED),
        run(2, review(model="gpt-5", cost_usd=0.5, tokens=10_000), zone=0, wall_clock="6h (4h waiting)"),
        run(3, review(model="gpt-5", tokens=10_000_000), week=29),
    )
    change_settings(prices={"codex": 4}, flat_prices=[{"loop": "post_pr", "lane": "gemini", "monthly": 31}])
    return outcomes[0].run


def test_the_page_reads_from_the_total_down_to_each_price(viewer, team):
    page = viewer.get("/bill/?week=2026-W30")
    said = text_of(page)
    assert "$23.00 For review in 2 runs, which took 2.62M tokens. Down 51%. The week before cost $47.00." in said
    assert "Includes list prices as of 23 July 2026." in said
    assert "2 h 0 min active and 4 h 0 min idle, in 1 run" in said
    assert list(rows(page, "by-loop").items()) == [
        ("All lanes", ["$21.00 91%", "2.12M", "$47.00 down 55% since"]),
        ("Claude 1 run", ["$9.50 41%", "1.1M", "nothing"]),
        ("Gemini 1 run", ["$7.00 30%", "9k", "$7.00 no change since"]),
        ("Codex 2 runs", ["$4.50 20%", "1.01M", "$40.00 down 89% since"]),
    ]
    assert list(rows(page, "by-lane")) == ["Claude", "Gemini", "Codex"]
    assert rows(page, "by-verifier") == {"A11y verifier 1 run": ["$2.00 9%", "500k", "nothing"]}
    assert list(rows(page, "by-model")) == ["claude-opus-4-5", "Flat prices", "gpt-5", "Model not known"]
    assert rows(page, "classes")["Cache reads"] == ["4M", "$2.00"]
    assert rows(page, "prices") == {
        "Flat price": ["Post-PR review, Gemini $31.00 a month", "$7.00"],
        "Stated cost": ["As the records give it", "$0.50"],
        "Your price": ["codex $4.00", "$6.00"],
        "List price": ["claude-opus-4-5 input $5.00, output $25.00, cache reads $0.50", "$9.50"],
    }


def test_the_report_leads_to_the_bill_of_the_same_runs(viewer, team):
    (_, address), *_ = links(viewer.get("/?week=2026-W30&zone=0"), "/bill/?")
    assert "$0.50 For review in 1 run" in text_of(viewer.get(address))


def test_every_number_of_runs_leads_to_those_runs(viewer, api, team):
    post(run(4, review()), run(5, review(tokens=5), review(lane="claude"), tokens={"total": 50}))
    found = links(viewer.get("/bill/"), "/runs/?")
    assert len(found) > 6
    for text, url in found:
        listed = api("read").get(f"/api/v1{url}").json()["results"]
        assert len(listed) == int(text.split()[0]) if text[0].isdigit() else listed


def test_the_page_says_why_money_is_missing(viewer):
    post(
        run(1, review(model="gpt-5", tokens=5000)),
        run(2, review(model="homegrown", tokens=CLASSES), review(lane="claude", tokens=CLASSES)),
        run(3, review()),
    )
    change_settings(prices={"claude": 1})
    said = text_of(viewer.get("/bill/"))
    assert "At least $1.10" in said
    assert "No cost of review was recorded in 1 run." in said
    assert "5k tokens of gpt-5 have no class" in said
    assert "1.1M tokens of homegrown have neither a price of yours nor a list price." in said
    assert "Your price for claude has none for cache reads, so 4M of them are left out." in said


def test_an_unfinished_period_is_compared_day_for_day(viewer, time_machine):
    post(run(1, review(cost_usd=70), week=29), run(2, review(cost_usd=30)))
    time_machine.move_to("2026-07-21T12:00:00Z")
    said = text_of(viewer.get("/bill/?week=2026-W30"))
    assert "$30.00 so far" in said
    assert "Up 50% so far, day for day, after 2 of 7 days. The week before cost $70.00." in said


def test_tokens_are_compared_where_only_one_period_has_money(viewer):
    post(run(1, review(tokens=4000), week=29), run(2, review(tokens=3000, cost_usd=30)))
    assert "Down 25% in tokens. The week before cost 4k tokens." in text_of(viewer.get("/bill/?week=2026-W30"))


def test_a_period_before_that_has_only_some_records_is_no_comparison(viewer):
    post(run(1, review(cost_usd=1), week=26), run(2, review(cost_usd=30)))
    said = text_of(viewer.get("/bill/"))
    assert "The 4 weeks before cost $1.00, but the records begin part of the way through." in said


@pytest.mark.parametrize(
    ("later", "said"),
    [
        ({"tokens": 500_000}, "from 50k to 500k tokens"),
        ({"cost_usd": 10}, "from $1.00 to $10.00"),
        ({"tokens": 500_000, "effort": "max"}, None),
        ({"tokens": 500_000, "model": "gpt-6"}, None),
        ({"tokens": {"input": 45_000, "output": 5000, "cache_read": 900_000}}, None),
    ],
)
def test_a_jump_is_pointed_out_only_under_the_same_label(viewer, later, said):
    usual = review(model="gpt-5", effort="high", tokens=50_000, cost_usd=1)
    post(*[run(pr, usual, week=29) for pr in range(1, 7)], *[run(pr, usual | later) for pr in range(7, 13)])
    page = text_of(viewer.get("/bill/"))
    sentence = f"since 2026-W30, a pass costs about 10 times as much, though it is still gpt-5 at high effort ({said})"
    assert sentence in page if said else "jump" not in page
    assert len(bill(viewer)["jumps"]) == bool(said)


def test_a_jump_is_seen_in_runs_that_were_only_measured(viewer):
    def measured(pr, tokens, week):
        passes = [review(number, model="gpt-5", tokens=tokens, found=1) for number in (1, 2)]
        return run(pr, *passes, week=week, type="measurement", passes=None, lanes=None, verifiers=None)

    post(*[measured(pr, 1000, 29) for pr in range(1, 7)], *[measured(pr, 10_000, 30) for pr in range(7, 13)])
    assert [(jump["before"], jump["after"]) for jump in bill(viewer)["jumps"]] == [(1000, 10_000)]


@pytest.mark.parametrize(("query", "cause"), [("period=month", "4w, quarter or all"), ("week=30", "2026-W30")])
def test_a_bad_period_is_named(viewer, query, cause):
    answer = viewer.get(f"/bill/?{query}")
    assert (answer.status_code, cause in text_of(answer)) == (400, True)


@pytest.mark.parametrize("query", ["", "from=1960-W01&to=2199-W50", "week=2199-W50", "week=1960-W01", "zone=3"])
def test_any_period_opens_with_runs_or_without(viewer, query):
    change_settings(flat_prices=[{"loop": "post_pr", "lane": "codex", "monthly": 31}])
    assert "No runs" in text_of(viewer.get(f"/bill/?{query}"))
    post(run(1, review(tokens=5)))
    assert viewer.get(f"/bill/?{query}").status_code == 200


def test_a_runs_page_shows_usage_and_money(viewer, team):
    cost = rows(viewer.get(team.get_absolute_url()), "cost")
    assert cost["Post-PR review, Claude"][:2] == ["1.1M 1M input, 100k output, 4M cache reads", "$9.50 list price"]
    assert cost["Post-PR review, Gemini"][:2] == ["9k", "in a flat price"]
    assert cost["All review"][1] == "$15.50 your price, list price, beyond flat prices"
