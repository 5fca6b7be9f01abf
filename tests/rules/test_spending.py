"""Whose tokens are whose: roles that name a review, each review's own model, and tokens that fit no pass."""

import json

import pytest

from dialboard.rules.attribution import Attribution
from dialboard.rules.charges import Charge, charges_of
from dialboard.rules.costs import Amount
from dialboard.rules.reviewed_run import ReviewedRun
from tests.rules.counts import listed, plan, review
from tests.support import block, run_of

SINGLE = plan("1/1", "single", pass1={"codex": 2})
DUAL = plan("1/1", pass1={"codex": 2, "claude": 1})


def reviewed(attribution=None, **keys):
    return ReviewedRun(run_of(block(**json.loads(json.dumps(keys)))), attribution or Attribution())


def spend(name, lane="codex", **keys):
    [found] = [s for s in reviewed(**keys).spends if (s.review, s.stage, s.lane) == (name, None, lane)]
    return found


def by_role(source="codex", **roles):
    return {source: {"by_role": roles}}


def reviewer(tokens, **keys):
    return {"role": "plan_reviewer", "tokens": tokens, **keys}


def test_each_listed_review_is_charged_to_its_own_model():
    reviews = [review(1, "codex", 1, model="big", tokens=70), review(2, "codex", 1, model="small", tokens=30)]
    assert charges_of(spend("plan", **listed("2/2", *reviews, lanes="single"))) == [
        Charge("big", "codex", 70, number=1),
        Charge("small", "codex", 30, number=2),
    ]


def test_a_roles_tokens_are_shared_among_the_models_that_its_agents_name():
    agents = [reviewer(20, model="gpt-5"), reviewer(10, model="gpt-6")]
    assert charges_of(spend("plan", **SINGLE, tokens=by_role(plan_reviewer=100), agents=agents)) == [
        Charge("gpt-5", "codex", 66),
        Charge("gpt-6", "codex", 34),
    ]


def test_a_roles_tokens_go_to_no_model_where_nothing_splits_them():
    agents = [reviewer("unknown", model="gpt-5"), reviewer(10, model="gpt-6")]
    found = spend("plan", **SINGLE, tokens=by_role(plan_reviewer=100), agents=agents)
    assert charges_of(found) == [Charge("", "codex", 100)]


def test_a_verifiers_agents_are_charged_to_their_own_models_and_lanes():
    agents = [{"role": "qa", "model": "gpt-5", "tokens": 5}, {"role": "qa", "model": "opus", "tokens": 7}]
    assert charges_of(spend("qa_pass", "", agents=agents)) == [Charge("gpt-5", "codex", 5), Charge("opus", "claude", 7)]


@pytest.mark.parametrize(
    ("keys", "name", "tokens"),
    [
        (plan("0/3") | {"tokens": by_role(plan_reviewer=777_000)}, "plan", 777_000),
        (plan("0/3") | {"tokens": by_role(plan_reviewer=50), "agents": [reviewer(48)]}, "plan", 50),
        (plan("2/3", None) | {"agents": [reviewer(48)]}, "plan", 48),
        (SINGLE | {"agents": [reviewer(30, model="gpt-5"), reviewer(50, model="opus")]}, "plan", 50),
        (DUAL | {"agents": [reviewer(30, model="gpt-5"), reviewer(50)]}, "plan", 50),
        (DUAL | {"agents": [reviewer(80)], "tokens": by_role(plan_reviewer=30)}, "plan", 50),
        ({"agents": [{"role": "frontend-verifier", "tokens": 9}]}, "frontend", 9),
        ({"tokens": by_role(docs_reviewer=12, implementer=900)}, "docs_reviewer", 12),
    ],
)
def test_reviewers_tokens_that_fit_no_pass_are_named_once(keys, name, tokens):
    assert reviewed(**keys).unplaced == {name: Amount(tokens, True)}


@pytest.mark.parametrize(
    "keys",
    [
        SINGLE | {"tokens": by_role(plan_reviewer=30, qa=5, implementer=900)},
        DUAL | {"agents": [reviewer(90)], "tokens": by_role(plan_reviewer=30) | by_role("claude", plan_reviewer=50)},
        listed("1/1", review(1, "codex", 2), review(1, "gemini", 1, shadow=True), lanes="single")
        | {"agents": [reviewer(50, model="gemini-3")]},
    ],
)
def test_tokens_that_have_a_pass_are_not_named_again(keys):
    assert reviewed(**keys).unplaced == {}
