"""A run's spending in parts that a replay can take away: each token is in exactly one."""

from hypothesis import given, settings
from hypothesis import strategies as st

from dialboard.rules.attribution import Attribution
from dialboard.rules.costs import Amount
from dialboard.rules.expenses import review_spending, spending_of
from dialboard.rules.meters import ReviewKind, Unit, read_meter, tokens_in
from dialboard.rules.reviewed_run import ReviewedRun
from tests.bill.acts import review, run
from tests.support import run_of


def by_pass(*reviews, **keys):
    found = ReviewedRun(run_of(run(1, *reviews, **keys)), Attribution()).expenses
    return {(expense.lane, expense.number, expense.rough): tokens_in(expense.spending) for expense in found}


def role_total(tokens):
    return {"codex": {"by_role": {"code_reviewer": tokens}}}


def test_listed_passes_keep_their_own_tokens():
    assert by_pass(review(1, tokens=70, found=["A"]), review(2, tokens=30), review(1, "claude", tokens=5)) == {
        ("codex", 1, False): Amount(70, True),
        ("codex", 2, False): Amount(30, True),
        ("claude", 1, False): Amount(5, True),
        ("claude", 2, False): None,
    }


def test_a_roles_total_is_shared_among_the_passes():
    findings = {"post_pr": {"pass1": {"codex": 1}, "later": {"codex": 1}}}
    shares = by_pass(passes={"plan": "0/1", "post_pr": "3/3"}, findings=findings, tokens=role_total(99))
    assert shares == {("codex", number, True): Amount(share, True) for number, share in [(1, 33), (2, 33), (3, 33)]}


def test_passes_that_list_no_tokens_share_what_the_others_leave():
    shares = by_pass(review(1, tokens=70, found=["A"]), review(2), tokens=role_total(100))
    assert [amount.value for amount in shares.values()] == [70, 30]


def test_a_shadow_inside_a_roles_total_is_not_paid_twice():
    shares = by_pass(review(), review(shadow=True, effort="low", tokens=40), tokens=role_total(100))
    assert shares == {("codex", 1, False): Amount(100, True)}


def test_one_review_can_be_metered_alone():
    [_, shadow] = run_of(run(1, review(), review(shadow=True, effort="low", tokens=40))).reviews
    assert tokens_in(review_spending(shadow)) == Amount(40, True)


TOKENS = st.none() | st.integers(1, 999) | st.fixed_dictionaries({"input": st.integers(1, 99), "output": st.just(7)})
COSTS = {"tokens": TOKENS, "cost_usd": st.none() | st.integers(1, 9), "model": st.sampled_from([None, "gpt-5", "opus"])}
LANES = st.sampled_from(["codex", "claude"])
REVIEWS = st.lists(st.builds(review, st.integers(1, 3), LANES, **COSTS), max_size=4)
ROLES = st.sampled_from(["code-reviewer", "plan-reviewer", "qa", "docs-reviewer", "implementer"])
AGENTS = st.lists(st.fixed_dictionaries({"role": ROLES, **COSTS}), max_size=3)


@settings(max_examples=150, deadline=None)
@given(REVIEWS, AGENTS, st.none() | st.integers(1, 999))
def test_expenses_add_up_to_what_the_reviews_and_the_unplaced_spent(reviews, agents, of_role):
    text = run(1, *reviews, agents=agents, tokens=of_role and role_total(of_role))
    reviewed = ReviewedRun(run_of(text), Attribution())
    spending = spending_of(reviewed.expenses)
    amounts = [spend.tokens for spend in reviewed.whole_spends] + list(reviewed.unplaced.values())
    assert (tokens_in(spending) or Amount(0, True)).value == sum(amount.value for amount in amounts if amount)
    assert all(quantity > 0 and read_meter(str(meter)) == meter for meter, quantity in spending.items())

    # A lane's dollars come from one account, so they never pass the larger of the two.
    of_lanes = [meter for meter in spending if meter.kind is ReviewKind.LOOP and meter.unit is Unit.MICRODOLLARS]
    listed = sum(row["cost_usd"] or 0 for row in reviews)
    of_agents = sum(agent["cost_usd"] or 0 for agent in agents if agent["role"] == "code-reviewer")
    if len(reviewed.run.lanes_in("post_pr")) == 1 and not reviewed.unplaced and not agents[1:]:
        paid = sum(spending[meter] for meter in of_lanes if meter.lane in reviewed.run.lanes_in("post_pr"))
        assert paid <= max(listed, of_agents) * 1_000_000
