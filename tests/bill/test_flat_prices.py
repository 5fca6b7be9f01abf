"""A subscription, spread by day. July has 31 days, so 310 a month is 10 a day. 2026-W30 is 20 to 26 July."""

from datetime import date

import pytest

from dialboard.preferences.stored import change_settings
from dialboard.rules.attribution import Attribution
from dialboard.rules.expenses import spending_of
from dialboard.rules.reviewed_run import ReviewedRun
from dialboard.rules.weeks import Week
from dialboard.tallies.bills import bill_of
from dialboard.tallies.scope import Scope
from tests.bill.acts import bill, items, report, review, run
from tests.support import post, run_of

W30 = Week.parse("2026-W30")
A_MILLION = review(tokens=1_000_000)


def subscribe(**terms):
    flat = {"loop": "post_pr", "lane": "codex", "monthly": 62, "seats": 5} | terms
    change_settings(flat_prices=[flat], prices={"codex": 7})


def test_a_day_costs_its_share_of_its_own_month(viewer):
    post(run(1, A_MILLION, week=27))
    subscribe()
    assert bill(viewer, week=27)["money"] == pytest.approx(2 * 310 / 30 + 5 * 10)


def test_it_is_paid_in_a_week_with_no_runs_but_not_before_the_records_begin(viewer):
    post(run(1, A_MILLION, week=29))
    subscribe(start="2020-01-01")
    assert items(bill(viewer)) == {("post_pr", "codex"): (None, 70)}
    all_time = bill(viewer, "period=all")
    assert (all_time["money"], all_time["previous"]["money"]) == (140, None)
    assert bill(viewer, "period=quarter")["money"] == 140


def test_a_period_that_has_not_ended_pays_for_the_days_that_have_come(db):
    post(run(1, A_MILLION))
    subscribe()
    on_wednesday = bill_of(Scope(W30, W30 + 2), date(2026, 7, 22))
    assert (on_wednesday.total.money, on_wednesday.days, on_wednesday.so_far) == (30, 3, True)


def test_tokens_are_paid_for_before_it_began_and_after_it_ended(viewer):
    post(*[run(week, A_MILLION, week=week) for week in (28, 29, 30)])
    subscribe(start="2026-07-13", end="2026-07-19")
    weeks = bill_of(Scope(W30 + -2, W30)).weeks
    assert [charges.money for charges in weeks.values()] == [7, 70, 7]
    assert bill(viewer, "from=2026-W28")["sources"] == {"flat": 70, "own": 14}


def test_a_week_that_it_covers_in_part_is_shared_by_days(viewer):
    post(run(1, A_MILLION))
    subscribe(start="2026-07-24")
    assert (bill(viewer)["tokens"], bill(viewer)["sources"]) == (1_000_000, {"flat": 30, "own": 4})


def test_filters_share_it_by_the_runs_that_its_lane_reviewed(viewer):
    elsewhere = run(9, review(lane="claude", cost_usd=1), zone=3)
    post(run(1, A_MILLION, zone=0), *[run(pr, review(), zone=1, week=29) for pr in (2, 3, 4)], elsewhere)
    subscribe()
    assert [bill(viewer, f"from=2026-W29&zone={zone}")["money"] for zone in range(4)] == [35, 105, None, 1]
    assert bill(viewer, "from=2026-W29")["money"] == 141


def test_it_covers_only_its_own_loop(viewer):
    post(run(1, A_MILLION, A_MILLION | {"loop": "plan"}, passes={"plan": "1/1", "post_pr": "1/1"}))
    subscribe()
    assert items(bill(viewer)) == {("post_pr", "codex"): (1_000_000, 70), ("plan", "codex"): (1_000_000, 7)}


def test_a_lane_with_no_tokens_has_a_whole_bill_and_a_cost_a_finding(viewer):
    post(run(1, review(found=["A", "B"])), run(2, review(status="failed", found=None)))
    subscribe()
    figures = report(viewer)
    assert (figures["bill"]["money"], figures["bill"]["money_lower_bound"]) == (70, False)
    assert figures["bill"]["per_run"]["money"] == 35
    assert figures["costs"][0]["money_per_finding"] == 35 / 2


def test_fewer_tokens_save_nothing_under_it(db):
    text = run(1, A_MILLION)
    post(text)
    subscribe()
    its_bill = bill_of(Scope(W30, W30))
    removed = its_bill.price(spending_of(ReviewedRun(run_of(text), Attribution()).expenses))
    assert (removed.tokens, removed.money, its_bill.flat_money("post_pr", "codex")) == (1_000_000, 0, 70)
