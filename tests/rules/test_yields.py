import pytest

from dialboard.rules.yields import Span, found_after, still_finding
from postmortems.parsing.vocabulary import PLAN
from tests.rules.counts import counted, failed, listed, plan, review
from tests.support import block, run_of


def test_later_findings_are_over_one_pass_fewer_than_were_used():
    assert counted("lane", **plan("3/3", "single", pass1={"codex": 4}, later={"codex": 1})) == {
        "plan/pass1/codex/passes": 1,
        "plan/pass1/codex/findings": 4,
        "plan/later/codex/passes": 2,
        "plan/later/codex/findings": 1,
    }


def test_a_zero_for_a_lane_or_pass_that_did_not_run_is_in_no_denominator():
    zeros = {"codex": 0, "claude": 0}
    assert counted("lane", **plan("1/3", "single", pass1=zeros, later=zeros)) == {"plan/pass1/codex/passes": 1}


def test_each_phase_has_a_first_pass_of_its_own():
    reviews = [review(n, "codex", int(n < last), phase=f"p{last}") for last in (2, 3) for n in range(1, last + 1)]
    assert counted("lane/plan", **listed("3/3", *reviews, lanes="single")) == {
        "pass1/codex/passes": 2,
        "pass1/codex/findings": 2,
        "later/codex/passes": 3,
        "later/codex/findings": 1,
    }


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        (plan("1/1", pass1={"codex": 0, "claude": "unknown"}), "not_recorded"),
        (plan("1/1", pass1={"codex": 0, "claude": "failed"}), "failed"),
        (plan("1/1", pass1={"codex": 0, "claude": "a few"}), "not_recorded"),
        (plan("1/1", pass1={"codex": 0}), "not_recorded"),
        (
            plan("1/1", pass1={"codex": 0, "claude": 0}) | {"requested_lanes": "dual", "effective_lanes": "codex-only"},
            "failed",
        ),
        (plan("1/1", pass1={"codex": 0, "claude": 0}) | {"lanes": None}, "not_recorded"),
        (listed("1/1", review(1, "codex", []), failed(1, "claude")), "failed"),
        (listed("1/1", review(1, "codex", []), review(1, "claude")), "not_recorded"),
        (listed("1/1", review(1, "codex", [])), "not_recorded"),
    ],
)
def test_a_lane_with_no_answer_is_named_and_never_zero(keys, why):
    assert counted("lane/plan/pass1", **keys) == {"codex/passes": 1, "claude/no_answer": 1, f"claude/{why}": 1}
    assert counted("gap", **keys)["no_answer"] == 1


def test_a_zero_for_later_passes_is_no_answer_when_the_passes_are_unknown():
    keys = plan("unknown", "single", pass1={"codex": 2}, later={"codex": 0})
    assert counted("lane/plan/later", **keys) == {"codex/no_answer": 1, "codex/not_recorded": 1}
    assert counted("later", **keys) == {"plan/no_answer": 1, "plan/not_recorded": 1}


@pytest.mark.parametrize(
    ("found", "expected"), [(["B"], {"passes": 1, "findings": 1}), ([], {})], ids=["found", "clean"]
)
@pytest.mark.parametrize(
    ("last", "why"), [([failed(3, "codex")], "failed"), ([], "not_recorded")], ids=["failed", "missing"]
)
def test_a_pass_with_no_answer_is_not_taken_for_a_clean_one(last, why, found, expected):
    keys = listed("3/3", review(1, "codex", ["A"]), review(2, "codex", found), *last, lanes="single")
    assert counted("lane/plan/later/codex", **keys) == expected | {"no_answer": 1, why: 1}


def test_a_shadow_review_is_no_part_of_yield():
    real = review(1, "codex", ["A"], tokens=100)
    shadows = [review(1, "codex", ["B"], shadow=True, effort="low", tokens=7), review(2, "gemini", 4, shadow=True)]
    with_shadows, without = listed("1/1", real, *shadows, lanes="single"), listed("1/1", real, lanes="single")
    for topic in ("lane", "only", "later", "cap", "tokens", "model"):
        assert counted(topic, **with_shadows) == counted(topic, **without)


def test_refuted_and_lesser_findings_are_shown_but_are_not_yield():
    keys = listed("1/1", review(1, "codex", ["A", "B", "C", "D"]), review(1, "claude", ["B"]))
    keys["defects"] = {
        "B": {"severity": "should_fix", "outcome": "refuted"},
        "C": {"severity": "nit"},
        "D": {"severity": "spicy"},
    }
    assert counted("lane/plan/pass1", **keys) == {"codex/passes": 1, "codex/findings": 2, "claude/passes": 1}
    assert counted("aside", **keys) == {"plan/refuted": 1, "plan/lesser": 1}


@pytest.mark.parametrize(("first", "later"), [("A", {"passes": 2}), ("B", {"passes": 2, "findings": 1})])
def test_an_id_reported_in_several_passes_is_one_finding(first, later):
    keys = listed("3/3", review(1, "codex", [first]), *(review(n, "codex", ["A"]) for n in (2, 3)), lanes="single")
    assert counted("lane/plan/pass1/codex", **keys) == {"passes": 1, "findings": 1}
    assert counted("lane/plan/later/codex", **keys) == later


def test_a_must_fix_that_is_reported_again_does_not_clear_the_pass():
    run = run_of(block(**listed("2/2", review(1, "codex", ["A"]), review(2, "codex", ["A"]), lanes="single")))
    assert (found_after(run, PLAN, 1), still_finding(run, PLAN)) == (Span(0, 1), Span(1, 1))


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ({"codex": 0, "claude": 0}, {"clean": 1, "answered": 1}),
        ({"codex": 1, "claude": "failed"}, {"hit": 1, "answered": 1, "failed": 1}),
        ({"codex": 0, "claude": "failed"}, {"no_answer": 1, "failed": 1}),
        ({"codex": 0}, {"no_answer": 1, "not_recorded": 1}),
    ],
)
def test_later_passes_are_clean_only_when_every_lane_answered(later, expected):
    assert counted("later/plan", **plan("2/3", pass1={"codex": 1, "claude": 0}, later=later)) == expected


@pytest.mark.parametrize(
    ("setting", "count", "expected"),
    [
        ("ran", 2, {"passes": 1, "findings": 2}),
        ("trimmed", 0, {"passes": 1}),
        ("ran", None, {"no_answer": 1, "not_recorded": 1}),
        ("ran", "failed", {"no_answer": 1, "failed": 1}),
        ("unknown", 0, {"no_answer": 1, "not_recorded": 1}),
        ("skipped", 0, {}),
        ("skipped", 1, {"passes": 1, "findings": 1}),
    ],
)
def test_a_verifier_counts_only_where_it_ran_and_answered(setting, count, expected):
    assert counted("verifier/qa_pass", verifiers={"qa_pass": setting}, qa_findings=count) == expected
