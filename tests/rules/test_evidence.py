import pytest

from dialboard.rules.floors import KNOWN_SURFACES, Surface
from dialboard.rules.history import Overdue
from dialboard.rules.scores import State, TrialCounts
from tests.rules.cases import FULL_QA, NO_QA, book, case, day, dual, looped, measures, on, planned, table
from tests.rules.counts import listed, review

DOCS = table({"zone-2/docs": {}})


def qa(counts, profile="zone-2", target="off", **more):
    return book(counts, **more).cell(profile, "qa_pass")[target]


def test_there_is_one_entry_for_each_lower_target():
    found = [(each.dial, each.target) for each in book([]).everything() if each.profile in ("zone-2", "zone-3")]
    assert found == [("frontend", "off"), ("qa_pass", "off")]


def test_the_pace_is_that_of_the_last_four_weeks():
    found = qa(on(172, case(), 15) + on(173, case(), 16))
    assert (found.score.clean_runs_needed, found.clean_a_week, found.weeks_needed) == (11, 4, 3)
    assert qa(on(0, case())).weeks_needed is None


def test_trimmed_qa_cannot_vouch_for_full_qa_but_its_hits_count():
    counts = on(0, case(zone=1), 50) + on(0, case(zone=1, qa_findings=1)) + on(0, case(zone=1, verifiers=FULL_QA), 2)
    found = qa(counts, "zone-1")
    assert (found.score.counts, sum(found.too_low.values())) == (TrialCounts(hits=1, clean=2), 50)
    assert qa(counts, "zone-1", under=table({"zone-1": {"qa_pass": "trimmed"}})).score.counts.clean == 52


@pytest.mark.parametrize(("passes", "clean"), [("2/2", 0), ("2/3", 1), ("2/4", 1), ("2", 1)])
def test_a_lower_cap_cannot_vouch_for_a_higher_one(passes, clean):
    found = book(on(0, case(zone=1, **looped(passes)))).cell("zone-1", "plan_passes")[1]
    assert found.score.counts == TrialCounts(clean=clean)


def test_a_frontend_run_vouches_for_the_setting_of_its_day():
    counts = on(0, case(verifiers={"frontend": "ran"}, frontend_findings=0))
    raised = table({"zone-2": {"frontend": "if_visible"}})
    assert book(counts).scores("zone-2", "frontend")["off"].counts.clean == 1
    assert book(counts, raised).scores("zone-2", "frontend")["off"].counts.clean == 0


@pytest.mark.parametrize(
    ("ran", "row", "used", "state"),
    [
        ("high", None, None, State.SUPPORTED),
        ("medium", None, None, State.NO_DATA),
        ("medium", None, "medium", State.SUPPORTED),
        ("high", None, "xhigh", State.NO_DATA),
        ("high", "xhigh", "high", State.NO_DATA),
    ],
)
def test_an_unset_effort_stands_where_runs_had_it_or_else_at_high(ran, row, used, state):
    name = "effort.plan_reviewer"
    pair = review(1, "codex", [], effort=ran), review(1, "codex", [], effort="low", shadow=True)
    counts = on(0, case(**listed("1/1", *pair, lanes="single")), 42)
    found = book(counts, table({"zone-2": {name: row} if row else {}})).using(lambda _: {name: used} if used else {})
    assert found.scores("zone-2", name)["low"].state is state
    assert name in [each.name for each in found.dials("zone-2")]


def test_what_a_book_worked_out_for_one_habit_is_not_taken_for_another():
    name = "effort.plan_reviewer"
    pair = review(1, "codex", [], effort="medium"), review(1, "codex", [], effort="low", shadow=True)
    found = book(on(0, case(**listed("1/1", *pair, lanes="single")), 42))
    assert found.using(lambda _: {name: "medium"}).scores("zone-2", name)["low"].state is State.SUPPORTED
    assert found.using(lambda _: {name: "high"}).scores("zone-2", name)["low"].state is State.NO_DATA


def test_a_floor_leaves_a_run_out_for_lanes_and_qa_only():
    keys = listed("2/3", *(review(n, lane, 2 - n) for n in (1, 2) for lane in ("codex", "claude")))
    found = book(on(0, case(zone=0, surfaces=["auth"], verifiers=FULL_QA, **keys)))
    cells = [("plan_lanes", "single"), ("qa_pass", "off"), ("plan_passes", 1)]
    seen = [found.cell("zone-0", name)[target] for name, target in cells]
    assert [(each.on_floor, each.score.counts.paid) for each in seen] == [(1, 0), (1, 0), (0, 1)]


def test_a_floor_that_the_lead_added_leaves_runs_out_too():
    under = table(surfaces=KNOWN_SURFACES | {"search": Surface(floor=True)})
    assert qa(on(0, case(under=under, surfaces=["search"]))).on_floor == 1


def test_a_run_with_no_zone_is_left_out_and_counted():
    found = qa(on(0, case(zone=None), 3))
    assert (found.no_zone, found.score.counts) == (3, TrialCounts())


def test_a_change_type_counts_in_its_zone_until_it_has_a_row():
    counts = on(0, case(change_type="docs"), 5) + on(0, case(change_type="chore"), 2)
    assert qa(counts).score.counts.clean == 7
    assert [qa(counts, row, under=DOCS).score.counts.clean for row in ("zone-2", "zone-2/docs")] == [2, 5]


@pytest.mark.parametrize(
    ("plan", "found", "there"),
    [(planned(2), 1, TrialCounts(hits=1)), (planned(2), 0, TrialCounts()), (None, 1, TrialCounts())],
)
def test_a_hit_also_counts_in_the_row_that_the_run_was_planned_for(plan, found, there):
    counts = on(0, case(plan, zone=2, effective_zone=1, verifiers=FULL_QA, qa_findings=found))
    assert (qa(counts).score.counts, qa(counts, "zone-1").score.counts.trials) == (there, 1)


def test_a_hit_counts_once_where_both_change_types_share_a_row():
    counts = on(0, case(planned(2, change_type="docs"), qa_findings=1))
    assert qa(counts).score.counts.hits == 1
    assert [qa(counts, row, under=DOCS).score.counts.hits for row in ("zone-2", "zone-2/docs")] == [1, 1]


@pytest.mark.parametrize("zone", [3, None])
def test_skipping_a_planned_review_in_another_row_is_no_answer_in_the_planned_one(zone):
    assert qa(on(0, case(planned(2), zone=zone, verifiers=NO_QA))).score.counts == TrialCounts(no_answer=1)


def test_plans_with_no_run_are_no_answers_for_each_dial_above_its_target():
    overdue = [Overdue(day(1), planned(2), 3), Overdue(day(1), planned(2, ("qa_pass", "off")), 9)]
    found = qa(on(0, case(), 50), overdue=overdue)
    assert (found.score.state, found.overdue_plans, found.score.counts.no_answer) == (State.UNANSWERED, 3, 3)


def test_a_plan_on_a_floor_with_no_run_says_nothing_of_lanes_or_qa():
    found = book([], overdue=[Overdue(day(1), planned(0, surfaces=["auth"]), 1)]).everything()
    assert {each.dial for each in found if each.overdue_plans} == {"plan_passes", "post_pr_passes", "frontend"}


def test_a_restart_is_for_one_row():
    found = book(on(0, case(), 50) + on(0, case(zone=0, **dual()), 50), restarts={"zone-2": [day(0)]})
    assert found.scores("zone-2", "qa_pass")["off"].clean_runs_needed == 42
    assert found.scores("zone-0", "plan_lanes")["single"].state is State.SUPPORTED


def test_clean_runs_dated_ahead_wait_and_hits_do_not():
    counts = on(201, case(), 80) + on(201, case(qa_findings=1))
    found = qa(counts)
    assert (found.score.counts, found.in_future) == (TrialCounts(hits=1), 80)
    assert qa(counts, today=day(201)).score.state is State.SUPPORTED


def test_the_hits_of_a_run_include_those_in_its_planned_row():
    found = [text for text in map(str, measures(case(planned(2), zone=3, qa_findings=1))) if text.endswith("/hit")]
    assert sorted(found) == ["carried/2//qa_pass/off/hit", "trial/qa_pass/off/hit"]
