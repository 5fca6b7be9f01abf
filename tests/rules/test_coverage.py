import pytest

from dialboard.figures import count_run
from dialboard.rules.attribution import Attribution
from tests.rules.counts import counted, failed, listed, plan, review, under
from tests.support import run_of

ROLES = {"by_role": {"plan_reviewer": 1, "code_reviewer": 1, "qa": 1, "frontend_verifier": 1}}
WHOLE = {"surfaces": [], "change_type": "docs", "tokens": {"codex": ROLES, "claude_subagents": ROLES}}
FIRST_TWO = [review(1, "codex", ["A"]), review(2, "codex", ["B"])]


@pytest.mark.parametrize(
    ("keys", "gaps", "missing"),
    [
        ({}, [], []),
        ({"zone": None}, ["no_zone"], []),
        ({"zone": "high"}, ["no_zone", "warnings"], []),
        ({"finished_at": None}, ["undated"], ["finished_at"]),
        ({"surfaces": None, "change_type": None}, [], ["surfaces", "change_type"]),
        ({"tokens": None}, ["unknown_cost"], ["by_role"]),
        ({"qa_findings": None}, ["no_answer", "unknown_count"], ["qa_findings"]),
        ({"verifiers": {"frontend": "ran", "qa_pass": "ran"}}, ["no_answer", "unknown_count"], ["frontend_findings"]),
        (plan("1/1", pass1={"codex": 2, "claude": "failed"}), ["no_answer", "failed_review"], []),
        (plan("1/1", pass1={"codex": 2, "claude": 1}), [], ["reviews"]),
        (plan("1/1", pass1={"codex": 2, "claude": 0}), [], []),
        (plan("3/3", "single", pass1={"codex": 2}, later={"codex": 1}), [], ["reviews"]),
        (plan("2/3", None), ["no_answer", "unknown_count", "unknown_cost"], []),
        (listed("3/3", *FIRST_TWO, failed(3, "codex"), lanes="single"), ["no_answer", "failed_review"], []),
        (listed("3/3", *FIRST_TWO, lanes="single"), ["no_answer", "unknown_count"], []),
        (listed("1/1", review(1, "codex", []), failed(1, "gemini") | {"shadow": True}, lanes="single"), [], []),
    ],
)
def test_each_gap_is_named_with_the_key_that_would_close_it(keys, gaps, missing):
    assert list(counted("gap", **WHOLE | keys)) == gaps
    assert list(counted("key", **WHOLE | keys)) == missing


def test_a_postmortem_with_no_block_is_a_run_in_no_denominator():
    counts = count_run(run_of("# Postmortem — 40\n\nIt went well.\n"), Attribution())
    assert (under(counts, "runs")["all"], under(counts, "gap")["no_dial_block"], under(counts, "judgment")["none"]) == (
        1,
        1,
        1,
    )
    assert under(counts, "verifier") == {
        "qa_pass/no_answer": 1,
        "qa_pass/not_recorded": 1,
        "frontend/no_answer": 1,
        "frontend/not_recorded": 1,
    }
    assert not any(under(counts, topic) for topic in ("lane", "later", "cap", "tokens", "key"))


def test_judgments_and_acceptance_are_counted_even_when_absent():
    assert (counted("judgment"), counted("acceptance")) == ({"none": 1}, {"unknown": 1})
    judgment = {"verdict": "overdone", "dial": "post_pr_lanes"}
    assert counted("judgment", judgment=judgment) == {"overdone": 1}
    assert counted("named_dial", judgment=judgment) == {"post_pr_lanes/overdone": 1}
