from dataclasses import replace
from datetime import timedelta

import pytest

from dialboard.rules.compliance import ComplianceStatus, judge
from dialboard.rules.recent_settings import used_by
from dialboard.rules.table import Exemption
from tests.rules.cases import FULL_QA, NO_QA, NOW, TABLE, case, case_of, dual, looped, planned, table

FLOORED = dual(passes="1/3") | {"zone": 1, "surfaces": ["auth"], "verifiers": FULL_QA}
ONE_LOOP_DUAL = {"lanes": {"plan": "dual", "post_pr": "single"}}


def moved(compliance):
    return [(move.dial, move.old, move.new) for move in compliance.moves]


@pytest.mark.parametrize(
    ("keys", "status", "moves"),
    [
        ({}, ComplianceStatus.FOLLOWED, []),
        ({"verifiers": FULL_QA, "deviations": "none"}, ComplianceStatus.UNEXPLAINED, [("qa_pass", "trimmed", "full")]),
        (
            {"verifiers": FULL_QA, "deviations": "risky cart"},
            ComplianceStatus.DEVIATED,
            [("qa_pass", "trimmed", "full")],
        ),
        ({"verifiers": NO_QA, "deviations": "in a hurry"}, ComplianceStatus.BELOW, [("qa_pass", "trimmed", "off")]),
        ({"qa_findings": "failed"}, ComplianceStatus.BELOW, [("qa_pass", "trimmed", "off")]),
        (looped("2/1"), ComplianceStatus.UNEXPLAINED, [("plan_passes", 1, 2)]),
        (looped("0/1", pass1=0), ComplianceStatus.BELOW, [("plan_passes", 1, 0)]),
        ({"effective_zone": 3, "verifiers": FULL_QA | {"qa_pass": "trimmed"}}, ComplianceStatus.BELOW, None),
        (dict.fromkeys(["lanes", "passes", "findings", "verifiers", "qa_findings"]), ComplianceStatus.UNJUDGED, []),
    ],
)
@pytest.mark.parametrize("plan", [None, planned(2)])
def test_a_run_is_compared_with_its_plan_or_else_the_table(plan, keys, status, moves):
    compliance = judge(case(plan, **keys))
    assert compliance.status is status
    assert moved(compliance) == moves if moves is not None else moved(compliance)[0] == ("zone", 2, 3)


def test_the_plan_outranks_the_table():
    assert judge(case(planned(2), table({"zone-2": {"qa_pass": "full"}}))).status is ComplianceStatus.FOLLOWED


@pytest.mark.parametrize("keys", [{"zone": None}, {"under": None}])
def test_with_no_zone_or_no_table_nothing_is_judged(keys):
    assert judge(case(**keys, verifiers=NO_QA)).status is ComplianceStatus.UNJUDGED


def test_an_unknown_count_is_not_held_against_a_run():
    keys = looped("1/3", pass1="unknown") | {"zone": 1, "verifiers": FULL_QA}
    assert judge(case(planned(1), **keys)).status is ComplianceStatus.FOLLOWED


@pytest.mark.parametrize(
    ("row", "value", "days_ago", "setting", "status"),
    [
        ("trimmed", "off", 1, "skipped", ComplianceStatus.FOLLOWED),
        ("trimmed", "off", 1, "trimmed", ComplianceStatus.FOLLOWED),
        ("trimmed", "off", 8, "skipped", ComplianceStatus.BELOW),
        ("off", "trimmed", 1, "skipped", ComplianceStatus.FOLLOWED),
    ],
)
def test_an_exception_only_lowers_what_is_expected_and_only_while_it_lasts(row, value, days_ago, setting, status):
    start = NOW - timedelta(days_ago)
    exception = Exemption(
        id=1, profile="zone-2", dial="qa_pass", value=value, granted=start, until=start + timedelta(7), reason="cost"
    )
    under = table({"zone-2": {"qa_pass": row}}, exceptions=[exception])
    assert judge(case(under=under, verifiers=NO_QA | {"qa_pass": setting})).status is status


@pytest.mark.parametrize(
    ("keys", "breaches", "outage"),
    [
        ({}, [], None),
        ({"zone": 2}, ["zone"], None),
        (ONE_LOOP_DUAL, ["post_pr_lanes"], None),
        ({"passes": {"plan": "0/3", "post_pr": "1/3"}}, ["plan_lanes"], None),
        ({"verifiers": {"qa_pass": "trimmed"}}, ["qa_pass"], None),
        ({"qa_findings": "failed"}, ["qa_pass"], "qa_pass gave no answer"),
        (dual(0, "failed", "1/3") | {"fallback_cause": "quota"}, ["plan_lanes"], "claude gave no answer (quota)"),
        ({"verifiers": {"frontend": "ran", "qa_pass": "skipped"}, "frontend_findings": "failed"}, ["qa_pass"], None),
    ],
)
@pytest.mark.parametrize("under", [None, table()])
def test_floor_breaches_name_only_the_outage_that_caused_them(under, keys, breaches, outage):
    compliance = judge(case(under=under, **FLOORED | keys))
    assert (compliance.breaches, compliance.outage, compliance.floors) == (breaches, outage, ["auth"])
    assert (compliance.status is ComplianceStatus.BREACH) == bool(breaches)


def test_a_floor_that_only_the_plan_names_holds():
    assert judge(case(planned(2, surfaces=["money"]))).breaches == ["zone", "plan_lanes", "post_pr_lanes", "qa_pass"]


@pytest.mark.parametrize(
    ("keys", "checked"),
    [
        ({}, False),
        ({"surfaces": []}, True),
        ({"plan": planned(2)}, True),
        (FLOORED, True),
        (FLOORED | {"verifiers": None}, False),
    ],
)
def test_floors_are_checked_only_where_enough_is_known(keys, checked):
    assert judge(case(**keys)).floors_checked is checked


@pytest.mark.parametrize(
    ("codex", "claude", "result", "span"),
    [(0, 2, "hit", (2, 2)), (2, 2, "clean", (0, 2)), (0, 0, "clean", (0, 0)), (0, "unknown", "no_answer", (0, 0))],
)
def test_only_a_certain_finding_pays_off(codex, claude, result, span):
    agents = [{"role": "plan-reviewer", "lane": "claude", "tokens": 5000}]
    compliance = judge(case(planned(2, ("plan_lanes", "dual")), **dual(codex, claude) | ONE_LOOP_DUAL, agents=agents))
    (move,) = compliance.moves
    assert (compliance.status, move.granted, compliance.over_budget) == (ComplianceStatus.DEVIATED, True, False)
    assert (move.gain.result, (move.gain.low, move.gain.high), move.gain.tokens) == (result, span, 5000)


def test_a_deviation_that_was_granted_and_not_run_is_no_answer():
    compliance = judge(case(planned(2, ("plan_lanes", "dual"))))
    assert (compliance.status, compliance.moves[0].gain.result, compliance.moves[0].gain.tokens) == (
        ComplianceStatus.BELOW,
        "no_answer",
        None,
    )


def test_more_effort_with_no_shadow_is_no_answer():
    plan = planned(2, ("effort.code_reviewer", "xhigh"))
    (move,) = judge(case(plan, agents=[{"role": "code-reviewer", "effort": "xhigh"}])).moves
    assert move.gain.result == "no_answer"


def test_a_granted_step_down_is_not_below_plan():
    compliance = judge(case(planned(2, ("qa_pass", "off")), verifiers=NO_QA))
    assert (compliance.status, moved(compliance)) == (ComplianceStatus.DEVIATED, [("qa_pass", "trimmed", "off")])


@pytest.mark.parametrize("plan", [None, planned(2), planned(2, ("zone", 1))])
def test_an_escalation_is_one_move_that_raises_several_dials(plan):
    keys = looped("3/3", later=2) | {"verifiers": FULL_QA, "deviations": "escalated 2→1: wide change"}
    compliance = judge(case(plan, **keys))
    assert (compliance.status, moved(compliance), compliance.over_budget) == (
        ComplianceStatus.DEVIATED,
        [("zone", 2, 1)],
        False,
    )
    assert (compliance.moves[0].raised["plan_passes"], compliance.moves[0].gain.low) == ((1, 3), 2)


def test_two_notches_are_over_budget():
    assert judge(case(**dual())).over_budget
    assert not judge(case(under=table(budget=2), **dual())).over_budget


def test_a_loop_that_was_only_partly_seen_is_no_breach_no_deviation_and_no_habit():
    whole = case(zone=1, surfaces=["auth"], verifiers=FULL_QA, **looped("1/3")).facts.run
    assert judge(case_of(whole)).breaches == ["plan_lanes", "post_pr_lanes"]
    uncapped = {loop: passes.model_copy(update={"cap": None}) for loop, passes in whole.passes.items()}
    measured = case_of(whole.model_copy(update={"partly_seen": ["plan", "post_pr"], "passes": uncapped}))
    assert (judge(measured).breaches, judge(measured).moves) == ([], [])
    assert used_by([replace(measured.facts, surfaces=frozenset())], TABLE) == {"qa_pass": "full"}
