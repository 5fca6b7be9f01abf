"""What the bill counts, and what it says of what it can't."""

from datetime import date

import pytest

from dialboard.display.bill import comparison
from dialboard.preferences.stored import change_settings
from dialboard.rules.weeks import Week
from dialboard.tallies.bills import bill_of
from dialboard.tallies.scope import Scope
from tests.bill.acts import bill, items, review, run
from tests.support import block, post


def test_the_bill_has_the_designs_keys(viewer):
    post(run(1, review(tokens=300), tokens={"total": 1000}), run(2, review(tokens=500, cost_usd=2), week=29))
    its_bill = bill(viewer)
    expected = {"tokens": 300, "money": None, "tokens_lower_bound": False, "money_lower_bound": False}
    assert its_bill.items() >= (expected | {"review_share": 0.3}).items()
    assert its_bill["previous"].items() >= {"tokens": 500, "money": 2}.items()
    assert items(its_bill) == {("post_pr", "codex"): (300, None)}


def test_the_period_before_is_as_long_and_has_the_same_filters(viewer):
    post(
        *[run(week, review(tokens=week), week=week) for week in range(24, 31)],
        run(1, review(tokens=9), week=26, zone=0),
    )
    assert bill(viewer, "from=2026-W28&zone=2")["previous"]["tokens"] == 25 + 26 + 27


def test_failed_and_shadow_reviews_and_every_attempt_are_paid_for(viewer):
    failed = review(status="failed", found=None, tokens=100)
    retried = [failed | {"attempt": 1}, review(attempt=2, tokens=20)]
    shadows = [review(lane="gemini", shadow=True, tokens=7), review(effort="low", shadow=True, tokens=3)]
    post(run(1, failed), run(2, *retried, *shadows))
    assert items(bill(viewer)) == {("post_pr", "codex"): (223, None), ("post_pr", "gemini"): (7, None)}
    assert not bill(viewer)["tokens_lower_bound"]


def test_spending_that_fits_no_loop_is_other(viewer):
    roles = {"codex": {"by_role": {"plan_reviewer": 50, "implementer": 9000}}}
    post(run(1, review(tokens=10), tokens=roles, agents=[{"role": "docs-reviewer", "cost_usd": 2, "tokens": 5}]))
    assert items(bill(viewer)) == {("post_pr", "codex"): (10, None), ("other", None): (55, 2)}


def test_spending_of_no_known_lane_stays_in_its_loop(viewer):
    post(run(1, review(), review(lane="claude"), agents=[{"role": "code-reviewer", "tokens": 80, "cost_usd": 1}]))
    assert items(bill(viewer))["post_pr", None] == (80, 1)


def test_a_verifier_is_an_item_with_no_lane(viewer):
    agent = {"role": "a11y_verifier", "model": "gpt-5", "tokens": 2_000_000}
    post(run(1, review(tokens=1_000_000), verifiers={"a11y": "ran"}, agents=[agent]))
    change_settings(prices={"codex": 2})
    assert items(bill(viewer)) == {("a11y", None): (2_000_000, 4), ("post_pr", "codex"): (1_000_000, 2)}


@pytest.mark.parametrize(
    "other",
    [
        run(2, review()),
        run(2, review(1, tokens=1, found=["A"]), review(2)),
        run(2, review(tokens=">5k")),
        run(2, review(tokens=1), verifiers={"qa_pass": "ran"}),
        "repo: acme/shop\npr: 2\nzone: 1\nfinished_at: 2026-07-21\n",
    ],
)
def test_a_part_that_is_missing_makes_a_lower_bound(viewer, other):
    post(run(1, review(tokens=1000)))
    change_settings(prices={"codex": 2})
    assert (bill(viewer)["tokens_lower_bound"], bill(viewer)["money_lower_bound"]) == (False, False)
    post(other)
    assert (bill(viewer)["tokens_lower_bound"], bill(viewer)["money_lower_bound"]) == (True, True)


@pytest.mark.parametrize("keys", [{"lanes": None}, {"lanes": "single"}, {"lanes": None, "type": "measurement"}])
def test_a_loop_or_a_pass_that_a_record_never_mentions_is_no_gap(viewer, keys):
    post(run(1, review(tokens=5, cost_usd=1, found=["A"]), passes=None, verifiers=None, **keys))
    assert items(bill(viewer)) == {("post_pr", "codex"): (5, 1)}
    assert (bill(viewer)["tokens_lower_bound"], bill(viewer)["money_lower_bound"]) == (False, False)


def test_nothing_known_is_null(viewer):
    post(block())
    change_settings(prices={"codex": 2})
    its_bill = bill(viewer)
    assert [its_bill[key] for key in ("tokens", "money", "review_share")] == [None] * 3
    assert (its_bill["previous"]["tokens"], its_bill["per_run"]["money"], its_bill["time"]["idle_s"]) == (None,) * 3


def test_reviews_share_takes_only_runs_that_give_both(viewer):
    post(
        run(1, review(tokens=100), tokens={"total": 400}),
        run(2, review(tokens=100), agents=[{"role": "implementer", "tokens": 500}]),
        run(3, review(tokens=900)),
        run(4, review(), tokens={"total": 9000}),
        run(5, review(tokens=900), tokens={"total": ">1k"}),
    )
    assert bill(viewer)["review_share"] == 0.2


def test_reviews_share_is_of_dollars_where_no_tokens_tell_it(viewer):
    post(run(1, review(cost_usd=3), cost_usd=12), run(2, review(cost_usd=3), review(lane="claude"), cost_usd=99))
    assert bill(viewer)["review_share"] == 0.25


def test_a_run_that_gives_no_cost_does_not_lower_the_average(viewer):
    post(run(1, review(tokens=100, cost_usd=1)), run(2, review(tokens=300, cost_usd=5)), run(3, review()))
    assert bill(viewer)["per_run"] == {
        "tokens": 200,
        "money": 3,
        "tokens_lower_bound": False,
        "money_lower_bound": False,
        "runs": 2,
    }


def test_active_and_idle_time_come_only_from_runs_that_tell_them_apart(viewer):
    post(run(1, review(), wall_clock="6h (4h waiting)"), run(2, review(), wall_clock="1:00"))
    assert bill(viewer)["time"] == {"elapsed_s": 25200, "runs": 2, "active_s": 7200, "idle_s": 14400, "split_runs": 1}


def test_a_change_between_totals_with_a_part_missing_says_so(db):
    post(run(1, review(cost_usd=1), week=29), run(2, review(cost_usd=2)))
    this_week = Scope(Week.parse("2026-W30"), Week.parse("2026-W30"))
    assert comparison(bill_of(this_week, date(2026, 8, 3))).startswith("Up 100%. ")
    post(run(3, review(), week=29))
    assert comparison(bill_of(this_week, date(2026, 8, 3))).startswith("Up 100% on what is known. ")
