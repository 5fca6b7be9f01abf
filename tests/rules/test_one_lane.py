"""One lane's dial: what a run counts for, which lanes run, and how a run is judged against them."""

from itertools import product

import pytest

from dialboard.rules.compliance import judge
from dialboard.rules.dials import LaneDial, dial
from dialboard.rules.lane_sets import LoopLanes, lanes_to_run, loop_lanes
from dialboard.rules.planner import make_plan
from dialboard.rules.plans import PlanRequest
from dialboard.rules.table import Audit
from dialboard.rules.table_measures import AuditMeasure, CoverMeasure, OnFloorMeasure
from tests.profiles.lane_acts import COPILOT, DUAL, GEMINI, LANES, reviewed
from tests.rules.cases import FULL_QA, NOW, book, case, measures, on, table, trials

KNOWN = {"post_pr": LoopLanes(all=list(LANES), primary="codex")}
ALL_ON = table({"zone-2": DUAL})
NO_GEMINI = table({"zone-2": DUAL | {GEMINI: "off"}}, audits=[Audit(profile="zone-2", dial=GEMINI, value="on")])
THREE = LANES[:3]


def plan(under, surfaces=(), audit=False, known=KNOWN):
    return make_plan(under, PlanRequest("acme/shop", "1", 2, frozenset(surfaces)), None, NOW, audit, None, known)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Post-PR lane.Gemini", GEMINI),
        ("security_lane.gpt-5.1", "security_lane.gpt-5.1"),
        ("plan_lane._", "plan_lane._"),
        ("effort_check_lane.x_lanes", "effort_check_lane.x_lanes"),
        (f"{'a' * 60}_lane.{'b' * 60}", f"{'a' * 60}_lane.{'b' * 60}"),
    ],
)
def test_its_name_is_read_as_records_spell_lanes(typed, name):
    assert isinstance(dial(typed), LaneDial)
    assert dial(typed).name == name


@pytest.mark.parametrize(
    ("found", "counts_as"),
    [
        ({}, ("clean", 0, 0)),
        ({"codex": ["A"]}, ("clean", 0, 0)),
        ({"codex": "failed"}, ("clean", 0, 0)),
        ({"gemini": ["A"], "claude": ["A"]}, ("clean", 0, 0)),
        ({"gemini": ["A", "B"], "claude": ["A"], "codex": ["B"]}, ("clean", 0, 0)),
        ({"gemini": ["A", "B"], "claude": ["A"]}, ("hit", 1, 1)),
        ({"gemini": ["A"], "claude": "failed"}, ("hit", 0, 1)),
        ({"gemini": 2, "claude": 5}, ("hit", 0, 2)),
        ({"gemini": 3, "claude": 1}, ("hit", 2, 3)),
        ({"gemini": ["A"], "claude": 1}, ("hit", 0, 1)),
        ({"gemini": "failed"}, ("no_answer", 0, 0)),
    ],
)
def test_its_hit_is_a_finding_that_no_other_lane_reported(found, counts_as):
    assert trials(case(under=ALL_ON, **reviewed(**found)), GEMINI) == {"off": counts_as}


def test_a_report_in_another_pass_is_no_cover():
    keys = reviewed(gemini=["A"]) | {"passes": {"plan": "1/1", "post_pr": "2/3"}}
    for lane in LANES:
        keys["reviews"].append({"loop": "post_pr", "pass": 2, "lane": lane, "found": ["A"] if lane == "codex" else []})
    assert trials(case(under=ALL_ON, **keys), GEMINI) == {"off": ("hit", 1, 1)}
    assert trials(case(under=ALL_ON, **keys), "post_pr_lane.codex") == {"off": ("hit", 0, 1)}


def test_a_primary_that_ran_alone_is_evidence_only_where_more_lanes_were_due():
    alone = reviewed(["codex"], codex=["A"])
    assert trials(case(**alone), "post_pr_lane.codex") == {}
    assert trials(case(under=ALL_ON, **alone), "post_pr_lane.codex") == {"off": ("hit", 1, 1)}


def test_a_lane_that_is_back_for_an_audit_covers_nothing():
    audit = plan(NO_GEMINI, audit=True)
    assert (audit.lanes["post_pr"], audit.audited) == (list(LANES), {GEMINI: "off"})
    audited = case(audit, NO_GEMINI, **reviewed(copilot=["A"], gemini=["A"]))
    assert trials(audited, COPILOT) == {"off": ("hit", 1, 1)}
    assert measures(audited)[AuditMeasure(2, "", GEMINI, "clean")] == 1
    assert measures(case(audit, NO_GEMINI, **reviewed(THREE)))[AuditMeasure(2, "", GEMINI, "no_answer")] == 1


def test_a_loop_that_stays_single_has_no_lane_to_audit():
    single = NO_GEMINI.but(rows=table({"zone-2": {GEMINI: "off"}}).rows)
    assert (plan(single, audit=True).lanes, plan(single, audit=True).audited) == ({"post_pr": ["codex"]}, {})


def test_earlier_clean_runs_become_hits_once_their_only_cover_is_off():
    only_gemini = case(under=ALL_ON, **reviewed(copilot=["A"], gemini=["A"]))
    also_codex = case(under=ALL_ON, **reviewed(copilot=["A"], gemini=["A"], codex=["A"]))
    history = on(0, only_gemini, 3) + on(1, also_codex, 5)
    counts = [book(history, under).cell("zone-2", COPILOT)["off"].score.counts for under in (ALL_ON, NO_GEMINI)]
    assert [(seen.hits, seen.clean) for seen in counts] == [(0, 8), (3, 5)]


def test_a_short_cover_measure_loses_no_hit():
    covers = [frozenset(pair) for pair in ("ab", "cd", "ef", "gh", "ij")]
    measure = CoverMeasure.of(GEMINI, covers)
    assert all(measure.is_lost_without(cover) for cover in covers)
    assert not measure.is_lost_without(frozenset("bdfhj"))


def test_a_run_on_a_floor_is_no_evidence():
    assert OnFloorMeasure(GEMINI, "off") in measures(case(under=ALL_ON, surfaces=["auth"], **reviewed()))


@pytest.mark.parametrize("count", range(5))
def test_any_settings_give_a_set_that_keeps_the_rules(count):
    lanes = loop_lanes(dict.fromkeys(LANES[4 - count :], 1), "codex")
    for mode, floor, *switches in product([None, "single", "dual"], [False, True], *[["off", "on"]] * count):
        settings = {f"x_lane.{lane}": to for lane, to in zip(lanes.all, switches, strict=False)}
        still_on = {lane for lane in lanes.all if settings.get(f"x_lane.{lane}") != "off"}
        running = set(lanes_to_run(settings | ({"x_lanes": mode} if mode else {}), {"x": lanes}, floor)["x"])
        least = 2 if mode == "dual" else 1
        assert len(running) >= least
        if floor:
            assert running >= set(lanes.all)
        elif mode == "single":
            assert running == {lanes.primary}
        elif len(still_on) >= least:
            assert running == still_on


def test_the_busiest_lane_stands_for_a_primary_that_never_ran():
    assert loop_lanes({"a": 1, "b": 9}, "codex") == LoopLanes(all=["a", "b"], primary="b")
    assert loop_lanes({}, "codex") == LoopLanes(all=["codex"], primary="codex", spare="claude")


@pytest.mark.parametrize(
    ("under", "has_plan", "keys", "status", "moves"),
    [
        (ALL_ON, True, reviewed(), "followed", []),
        (ALL_ON, True, reviewed(gemini="failed"), "followed", []),
        (ALL_ON, True, reviewed(THREE), "below_plan", [(GEMINI, "on", "off")]),
        (ALL_ON, True, reviewed(["codex"]), "below_plan", [("post_pr_lanes", "dual", "single")]),
        (ALL_ON, False, reviewed(THREE), "followed", []),
        (NO_GEMINI, True, reviewed(THREE), "followed", []),
        (NO_GEMINI, False, reviewed(THREE), "followed", []),
        (NO_GEMINI, True, reviewed(), "deviated_without_reason", [(GEMINI, "off", "on")]),
        (NO_GEMINI, False, reviewed(), "deviated_without_reason", [(GEMINI, "off", "on")]),
        (table(), True, reviewed(["claude"]), "followed", []),
    ],
)
def test_a_run_is_judged_against_its_lanes(under, has_plan, keys, status, moves):
    judged = judge(case(plan(under) if has_plan else None, under, **keys))
    assert (judged.status, [(move.dial, move.old, move.new) for move in judged.moves]) == (status, moves)


@pytest.mark.parametrize("known", [{}, {"post_pr": loop_lanes({}, "codex")}])
def test_any_two_lanes_follow_a_plan_that_had_none_to_choose_from(known):
    assert judge(case(plan(ALL_ON, known=known), ALL_ON, **reviewed(["codex", "gemini"]))).status == "followed"


@pytest.mark.parametrize("has_plan", [True, False])
def test_a_floor_item_without_a_lane_that_is_off_elsewhere_is_a_breach(has_plan):
    on_floor = plan(NO_GEMINI, ["auth"])
    assert on_floor.lanes["post_pr"] == list(LANES)
    for lanes, breaches in (LANES, []), (THREE, [GEMINI]):
        keys = reviewed(lanes) | {"zone": 1, "surfaces": ["auth"], "verifiers": FULL_QA}
        keys["lanes"]["plan"] = ["claude", "codex"]
        assert judge(case(on_floor if has_plan else None, NO_GEMINI, **keys)).breaches == breaches
