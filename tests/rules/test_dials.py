import pytest

from dialboard.rules.costs import Amount
from dialboard.rules.dials import dial
from postmortems.parsing import merge, read_document
from tests.rules.cases import FULL_QA, NO_QA, case, case_of, dual, looped, planned, table, trials
from tests.rules.counts import failed, listed, review
from tests.support import block, run_of

CLEAN, NO_ANSWER = ("clean", 0, 0), ("no_answer", 0, 0)


def hit(low, high=None):
    return ("hit", low, low if high is None else high)


def by_pass(*passes, **keys):
    """Reviews from (codex's, claude's) findings in each pass."""
    return [
        failed(number, lane) | keys if found == "failed" else review(number, lane, found, **keys)
        for number, both in enumerate(passes, 1)
        for lane, found in zip(("codex", "claude"), both, strict=False)
    ]


def from_table(findings, passes):
    rows = f"| zone | 1 |\n| review lanes | dual |\n| plan passes | {passes} |\n| plan Must Fixes | {findings} |\n"
    return case_of(run_of(f"# Postmortem — 7\n\n## Dial record\n\n| Dial | Value |\n|---|---|\n{rows}"))


@pytest.mark.parametrize(
    ("name", "written", "value"),
    [
        ("QA pass", False, "off"),
        ("qa_pass", "Skipped", "off"),
        ("plan_passes", 2.0, 2),
        ("frontend", "If Visible", "if_visible"),
        ("effort.code-reviewer", "XHIGH", "xhigh"),
    ],
)
def test_settings_are_read_as_people_write_them(name, written, value):
    assert dial(name).read(written) == value


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("plan_passes", 0),
        ("plan_passes", True),
        ("plan_passes", "²"),
        ("plan_lanes", None),
        ("effort.", "low"),
        ("x", 1),
    ],
)
def test_what_is_no_dial_or_setting_says_what_was_expected(name, written):
    with pytest.raises(ValueError, match=r"one of|a whole number|name"):
        dial(name).read(written)


@pytest.mark.parametrize(
    ("codex", "claude", "expected"),
    [
        (4, 0, CLEAN),
        (0, 2, hit(2)),
        (5, 3, hit(0, 3)),
        (1, 3, hit(2, 3)),
        ("failed", 3, hit(0, 3)),
        (0, "failed", NO_ANSWER),
        (3, "unknown", NO_ANSWER),
        ("failed", 0, NO_ANSWER),
    ],
)
def test_lanes_from_counts(codex, claude, expected):
    assert trials(case(**dual(codex, claude)), "plan_lanes") == {"single": expected}


@pytest.mark.parametrize(
    ("passes", "expected"),
    [
        ([(["A", "B"], ["A"])], CLEAN),
        ([(["A"], ["A", "B"])], hit(1)),
        ([(2, ["A"])], hit(0, 1)),
        ([(["A"], 1)], hit(0, 1)),
        ([("failed", ["A"])], hit(0, 1)),
        ([([], ["A"]), (["A"], [])], hit(1)),
        ([(["A"], ["A"]), (["A"], ["A"])], CLEAN),
        ([(["A"], []), ([], ["A"])], hit(0, 1)),
        ([(["A"], []), ([], "failed")], NO_ANSWER),
        ([(["A"], []), ([],)], NO_ANSWER),
        ([(["A"], []), (["B"], ["C"]), ([], "failed")], hit(1)),
    ],
)
def test_lanes_from_ids_are_compared_pass_by_pass(passes, expected):
    assert trials(case(**listed(f"{len(passes)}/3", *by_pass(*passes))), "plan_lanes") == {"single": expected}


@pytest.mark.parametrize("defect", [{"outcome": "refuted"}, {"severity": "should_fix"}])
def test_refuted_and_lesser_findings_are_no_hits(defect):
    found = case(**listed("2/3", *by_pass((["A"], ["A"]), ([], ["B"]))), defects={"B": defect})
    assert (trials(found, "plan_lanes"), trials(found, "plan_passes")) == ({"single": CLEAN}, {1: CLEAN})


def test_a_defect_that_two_other_lanes_report_is_one():
    keys = listed("1/1", *by_pass(([], ["A"])), review(1, "gemini", ["A"]))
    assert trials(case(**keys), "plan_lanes") == {"single": hit(1)}


def test_a_single_lane_is_no_trial_even_beside_a_shadow_lane():
    keys = listed("1/1", review(1, "codex", []), review(1, "claude", ["A"], shadow=True), lanes="single")
    assert trials(case(**keys), "plan_lanes") == {}


@pytest.mark.parametrize(
    "keys",
    [
        {"lanes": None},
        {"lanes": None, "findings": None},
        {"lanes": None, "requested_lanes": "dual", "effective_lanes": "codex-only"},
    ],
)
def test_a_lane_that_may_not_have_run_gave_no_answer(keys):
    assert trials(case(**dual() | keys), "plan_lanes") == {"single": NO_ANSWER}


def test_findings_by_pass_with_no_lane_are_hits():
    found = from_table("6/3/0", "3/3")
    assert trials(found, "plan_passes") == {1: hit(3), 2: CLEAN}
    assert trials(found, "plan_lanes") == {"single": hit(0, 9)}


@pytest.mark.parametrize(
    ("passes", "later", "expected"),
    [
        ("1/3", 0, {}),
        ("2/3", 0, {1: CLEAN}),
        ("2/3", "failed", {1: NO_ANSWER}),
        ("3/3", 2, {1: hit(2), 2: hit(0, 2)}),
        ("3/3", "unknown", {1: NO_ANSWER, 2: NO_ANSWER}),
        ("1/3", 2, {1: hit(2)}),
        ("unknown", 0, {1: NO_ANSWER}),
    ],
)
def test_passes_from_lumped_counts(passes, later, expected):
    assert trials(case(**looped(passes, later=later)), "plan_passes") == expected


@pytest.mark.parametrize(
    ("second", "third", "expected"),
    [
        ((["B"], []), ([], []), {1: hit(1), 2: CLEAN}),
        ((["B"], []), ([], ["C"]), {1: hit(2), 2: hit(1)}),
        ((["B"], []), (["B"], []), {1: hit(1), 2: hit(0, 1)}),
        ((["B"], []), ([], "failed"), {1: hit(1), 2: NO_ANSWER}),
        ((["B"], "failed"), ([], []), {1: hit(1), 2: CLEAN}),
        (([], "failed"), ([], []), {1: NO_ANSWER, 2: CLEAN}),
    ],
)
def test_listed_passes_need_only_the_counts_above_the_target(second, third, expected):
    assert trials(case(**listed("3/3", *by_pass((["A"], []), second, third))), "plan_passes") == expected


def test_each_phase_has_its_own_passes():
    reviews = by_pass((["A"], []), (["B"], []), ([], []), phase="one") + by_pass(([], ["C"]), ([], []), phase="two")
    found = case(**listed("3/3", *reviews))
    assert trials(found, "plan_passes") == {1: hit(1), 2: CLEAN}
    assert trials(found, "plan_lanes") == {"single": hit(1)}


def test_an_outage_in_one_phase_is_no_answer():
    reviews = by_pass((["A"], []), ([], []), phase="one") + by_pass((["B"], []), ([], "failed"), phase="two")
    assert trials(case(**listed("2/3", *reviews)), "plan_passes") == {1: NO_ANSWER}


def test_later_passes_cost_their_own_tokens_or_else_a_rough_share():
    own = case(**listed("2/3", review(1, "codex", 1, tokens=900), review(2, "codex", 0, tokens=100), lanes="single"))
    shared = case(**looped("3/3", later=1), agents=[{"role": "plan-reviewer", "tokens": 900}])
    costs = [[(t.tokens, t.rough) for t in found.trials["plan_passes"].values()] for found in (own, shared)]
    assert costs == [[(Amount(100, True), False)], [(Amount(600, True), True), (Amount(300, True), True)]]


@pytest.mark.parametrize(
    ("setting", "count", "expected"),
    [
        ("ran", 2, {"off": hit(2), "trimmed": hit(0, 2)}),
        ("ran", 0, {"off": CLEAN, "trimmed": CLEAN}),
        ("trimmed", 0, {"off": CLEAN}),
        ("trimmed", "failed", {"off": NO_ANSWER}),
        ("skipped", 0, {}),
        ("unknown", 0, {"off": NO_ANSWER, "trimmed": NO_ANSWER}),
        ("skipped", 1, {"off": hit(1), "trimmed": hit(0, 1)}),
    ],
)
def test_qa(setting, count, expected):
    assert trials(case(verifiers={"qa_pass": setting}, qa_findings=count), "qa_pass") == expected


@pytest.mark.parametrize(
    ("setting", "count", "expected"),
    [
        ("ran", 1, {"off": hit(1), "if_needed": hit(0, 1)}),
        ("ran", 0, {"off": CLEAN, "if_needed": CLEAN}),
        ("ran", None, {"off": NO_ANSWER, "if_needed": NO_ANSWER}),
        ("disabled_by_item", 0, {}),
    ],
)
def test_frontend(setting, count, expected):
    assert trials(case(verifiers={"frontend": setting}, frontend_findings=count), "frontend") == expected


def shadowed(real, shadow, **keys):
    pair = review(1, "codex", real, effort="high", model="gpt-5"), review(1, "codex", shadow, effort="low", shadow=True)
    return case(**listed("1/1", pair[0], pair[1] | keys, lanes="single"))


@pytest.mark.parametrize(
    ("real", "shadow", "expected"),
    [
        (["A"], ["A", "B"], CLEAN),
        (["A", "B"], ["A"], hit(1)),
        (2, 2, hit(0, 2)),
        (["A"], None, hit(0, 1)),
        ([], None, NO_ANSWER),
        (None, [], NO_ANSWER),
    ],
)
def test_effort_is_judged_against_a_shadow(real, shadow, expected):
    assert trials(shadowed(real, shadow), "effort.plan_reviewer") == {"low": expected}


@pytest.mark.parametrize("keys", [{"model": "o3"}, {"lane": "claude"}, {"pass": 2}, {"effort": "high"}])
def test_only_the_same_review_at_a_lower_effort_is_a_trial(keys):
    assert trials(shadowed(["A"], [], **keys), "effort.plan_reviewer") == {}


def test_mixed_efforts_vouch_for_the_lowest():
    real = [review(1, "codex", [], effort="medium"), review(1, "claude", [], effort="max")]
    shadows = [review(1, "codex", [], effort="low", shadow=True), review(1, "claude", [], effort="high", shadow=True)]
    assert dial("effort.plan_reviewer").vouches_for(case(**listed("1/1", *real, *shadows)).facts, None) == "medium"


@pytest.mark.parametrize(
    ("zone", "keys", "name", "target", "expected"),
    [
        (0, {}, "plan_lanes", "single", "no_answer"),
        (2, {}, "plan_lanes", "single", None),
        (2, {"verifiers": NO_QA}, "qa_pass", "off", "no_answer"),
        (1, {}, "qa_pass", "off", "no_answer"),
        (1, {"qa_findings": 1}, "qa_pass", "off", "hit"),
        (1, {"qa_findings": 1}, "qa_pass", "trimmed", "no_answer"),
        (1, {"verifiers": FULL_QA}, "qa_pass", "trimmed", "clean"),
        (1, {"surfaces": ["ui"]}, "frontend", "off", "no_answer"),
        (1, {"surfaces": ["api"]}, "frontend", "off", None),
        (1, looped("1/3", pass1=0), "plan_passes", 1, None),
        (1, looped("1/3", pass1=2), "plan_passes", 1, "no_answer"),
        (1, looped("1/1", pass1="unknown"), "plan_passes", 1, "no_answer"),
        (1, looped("unknown/1", pass1=2), "plan_passes", 1, "no_answer"),
        (1, looped("2/2", later=1), "plan_passes", 1, "hit"),
        (1, looped("2/2", later=1), "plan_passes", 2, "no_answer"),
        (1, looped("2/2", later="failed"), "plan_passes", 2, "no_answer"),
        (1, looped("2/3"), "plan_passes", 2, None),
        (1, looped("0/3", pass1=0), "plan_passes", 1, "no_answer"),
    ],
)
def test_a_review_that_the_plan_called_for_and_may_have_been_skipped_is_no_answer(zone, keys, name, target, expected):
    assert case(planned(zone), zone=zone, **keys).result(name, target) == expected


def test_the_table_alone_calls_for_nothing():
    assert case(under=table({"zone-2": {"plan_lanes": "dual"}})).result("plan_lanes", "single") is None


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("other", "expected"), [(2, hit(2)), ("failed", NO_ANSWER), ("unknown", CLEAN)])
def test_of_conflicting_documents_a_finding_or_an_outage_beats_a_zero(other, expected, order):
    records = [read_document(block(**dual(0, claude)).encode()) for claude in (0, other)][::order]
    run = merge(records[0].address, records, "codex").run
    assert trials(case_of(run), "plan_lanes") == {"single": expected}
