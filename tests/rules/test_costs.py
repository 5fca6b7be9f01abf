import pytest

from dialboard.rules.attribution import Attribution
from tests.rules.counts import counted, listed, plan, review

SINGLE = plan("1/1", "single", pass1={"codex": 2})
DUAL = plan("1/1", pass1={"codex": 2, "claude": 1})


def by_role(**sources):
    return {source: {"by_role": {"plan_reviewer": tokens}} for source, tokens in sources.items()}


def reviewer(tokens, **keys):
    return {"role": "plan-reviewer", "tokens": tokens, **keys}


def paid(**keys):
    """The tokens of each lane's plan review, where they are whole enough for a ratio."""
    found = counted("tokens/plan/", **keys)
    return {name.removesuffix("/spent"): value for name, value in found.items() if name.endswith("/spent")}


def test_run_and_source_totals_never_stand_for_a_reviews_cost():
    keys = SINGLE | {"tokens": {"codex": {"total": 900}, "overseer": 9000, "total": 9900}, "wall_clock": "2:13"}
    keys["agents"] = [{"role": "implementer", "tokens": 500, "wall_clock": "14:05"}]
    assert counted("tokens", **keys) == counted("seconds", **keys) == {}
    assert counted("spent/plan//codex", **keys) == {"ran": 1}


def test_a_role_pays_for_its_own_review_and_a_source_for_its_own_lane():
    roles = {"implementer": 1000, "plan_reviewer": 30, "code_reviewer": 90, "qa": 7}
    assert counted("tokens", tokens={"codex": {"by_role": roles}}) == {
        "plan//codex/spent": 30,
        "post_pr//codex/spent": 90,
        "qa_pass///spent": 7,
    }
    assert paid(**DUAL, tokens=by_role(codex=30, claude_subagents=50)) == {"codex": 30, "claude": 50}


def test_an_agent_is_placed_by_its_lane_or_else_its_model():
    agents = [reviewer(30, model="gpt-5"), reviewer(50, model="opus"), reviewer(5, model="gpt-5", lane="claude")]
    assert paid(**DUAL, agents=agents) == {"codex": 30, "claude": 55}


def test_the_only_lane_gets_what_names_no_other():
    assert paid(**SINGLE, agents=[reviewer(30)]) == paid(**SINGLE, tokens=by_role(subagents=30)) == {"codex": 30}


@pytest.mark.parametrize("model", ["claude-next", "sonnet", "gemini-3"])
def test_the_only_lane_does_not_pay_for_another_lanes_reviewer(model):
    keys = listed("1/1", review(1, "codex", 2), review(1, "gemini", 1, shadow=True), lanes="single")
    assert paid(**keys, agents=[reviewer(30, model="gpt-5"), reviewer(50, model=model)]) == {"codex": 30}


def test_a_lane_that_is_named_after_its_model_keeps_its_cost():
    keys = plan("1/1", ["gpt", "opus"], pass1={"gpt": 1, "opus": 1})
    assert paid(**keys, tokens=by_role(gpt=30, opus=50)) == {"gpt": 30, "opus": 50}


def test_the_lead_can_place_other_roles_and_models():
    ours = Attribution({"critic*": "plan"}, {"house-*": "claude"})
    assert paid(attribution=ours, **DUAL, agents=[reviewer(30, role="critic", model="house-1")]) == {"claude": 30}


def test_three_accounts_of_one_spending_are_not_added_up():
    keys = listed("1/1", review(1, "codex", 2, tokens=31), lanes="single")
    assert paid(**keys, tokens=by_role(codex=30), agents=[reviewer(32)]) == {"codex": 31}


def test_a_whole_account_beats_a_partial_one():
    assert paid(**SINGLE, tokens=by_role(codex="40 (lower bound)"), agents=[reviewer(32)]) == {"codex": 32}


@pytest.mark.parametrize(
    "keys",
    [
        SINGLE | {"tokens": by_role(codex="30 (lower bound)")},
        SINGLE | {"agents": [reviewer(30), reviewer("unknown")]},
        DUAL | {"agents": [reviewer(30, model="gpt-5"), reviewer(50)]},
        DUAL | {"tokens": by_role(codex=30, subagents=50)},
        listed("2/3", review(1, "codex", 2, tokens=30), review(2, "codex", 0), lanes="single"),
    ],
)
def test_a_partial_sum_is_a_lower_bound_and_in_no_ratio(keys):
    assert counted("spent/plan//codex", **keys) == {"ran": 1, "tokens": 30}
    assert paid(**keys) == {}


@pytest.mark.parametrize("tokens", [0, "unknown"])
def test_a_review_that_ran_never_cost_nothing(tokens):
    keys = SINGLE | {"tokens": by_role(codex=tokens)}
    assert (counted("spent/plan//codex", **keys), counted("tokens", **keys)) == ({"ran": 1}, {})


def test_tokens_with_unknown_findings_are_spent_but_in_no_ratio():
    keys = plan("2/3", "single", pass1={"codex": 2}, later={"codex": "unknown"}) | {"tokens": by_role(codex=30)}
    assert counted("spent/plan//codex", **keys) == {"ran": 1, "tokens": 30, "known": 1}
    assert counted("tokens", **keys) == {}


def test_listed_reviews_split_the_cost_by_stage():
    reviews = [review(1, "codex", 2, tokens=30, wall_clock="1:30"), review(2, "codex", 1, tokens=20)]
    keys = listed("2/2", *reviews, lanes="single")
    assert counted("tokens/plan", **keys) == {
        "/codex/spent": 50,
        "/codex/findings": 3,
        "pass1/codex/spent": 30,
        "pass1/codex/findings": 2,
        "later/codex/spent": 20,
        "later/codex/findings": 1,
    }
    assert counted("seconds/plan", **keys) == {"pass1/codex/spent": 90, "pass1/codex/findings": 2}


def test_later_passes_of_unknown_cost_still_count_as_having_run():
    keys = plan("2/3", "single", pass1={"codex": 2}, later={"codex": 0}) | {"tokens": by_role(codex=30)}
    assert counted("spent/plan/later/codex", **keys) == {"ran": 1}


def test_a_verifier_that_did_not_run_has_no_cost():
    assert counted("spent/frontend", agents=[{"role": "frontend-verifier", "tokens": 9}]) == {}


def test_a_model_has_yield_without_tokens_but_no_cost():
    agents = [reviewer(30, model="gpt-5", effort="high"), reviewer("unknown", model="opus")]
    assert counted("model/plan", **DUAL, agents=agents) == {
        "gpt-5/high/passes": 1,
        "gpt-5/high/findings": 2,
        "gpt-5/high/tokens": 30,
        "gpt-5/high/paid_findings": 2,
        "opus//passes": 1,
        "opus//findings": 1,
    }


def test_a_lane_that_changed_model_credits_neither():
    reviews = [review(1, "codex", 1, model="gpt-5"), review(2, "codex", 0, model="gpt-6")]
    assert counted("model/plan", **listed("2/2", *reviews, lanes="single")) == {
        "mixed//passes": 2,
        "mixed//findings": 1,
    }
