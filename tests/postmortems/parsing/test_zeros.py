"""A failed review never counts as a clean zero."""

import pytest

from .documents import at, block_run, postmortem, run_of, wrap_up

QA = "verifiers: {qa_pass: ran}\n"
DUAL = "lanes: dual\npasses: {plan: 1/1}\n"
FAILURES = [
    *("quota exhausted", "usage limit hit", "no output", "timed out", "rate-limited", "2 attempts failed"),
    *("codex was down", "didn't finish", "HTTP 503", "out of credits", "empty response"),
]


def review(keys, after=""):
    return block_run(f"lanes: single\nreviews:\n  - {{loop: plan, pass: 1, lane: codex, {keys}}}{after}")


@pytest.mark.parametrize("remark", FAILURES)
@pytest.mark.parametrize("form", ["0 (%s)", "0 - %s", "0  # %s", "none (%s)"])
def test_a_zero_beside_a_failure_is_failed(form, remark):
    run = block_run(f"{QA}qa_findings: {form % remark}")
    assert run.qa_findings == "failed"
    assert remark in run.warnings[0]


@pytest.mark.parametrize(
    "written", ["0 (the moon was full)", "0?", "0 (no review)", "0 (0 checks passed)", "0  # skipped"]
)
def test_a_zero_in_doubt_is_unknown(written):
    run = block_run(f"{QA}qa_findings: {written}")
    assert run.qa_findings == "unknown"
    assert "no answer" in run.warnings[0]


@pytest.mark.parametrize(
    "written",
    [
        *("0 (clean)", "0 (no errors)", "0 (all 12 checks passed)", "0 findings", "0 (2 nits)", "None", "no findings"),
        *("0  # Must Fix only", "0  # a number | failed | not_run", "0  # write failed if it timed out"),
    ],
)
def test_a_zero_with_a_harmless_remark_stands(written):
    run = block_run(f"{QA}qa_findings: {written}")
    assert (run.qa_findings, run.warnings) == (0, [])


@pytest.mark.parametrize(
    ("written", "count"),
    [
        ("3 (2 Must Fix, 1 nit)", 2),
        ("3 findings (2 must-fix and 1 should-fix, all fixed)", 2),
        ("3 (Must Fix: 2, nits: 1)", 2),
        ("3 (no Must Fix)", 0),
        ("3 (all nits)", 0),
        ("0 Must Fix, 3 Should Fix", 0),
        ("3 Should Fix, 1 Must Fix", 1),
        ("3 (1 Must Fix still open)", 3),
        ("3 (1 nit)", 3),
        ("2 (then it timed out)", 2),
        ("3 Should Fix", "unknown"),
        ("3 (0 Must Fix, 3 nits; then timed out)", "failed"),
    ],
)
def test_only_must_fixes_are_counted(written, count):
    assert block_run(f"{QA}qa_findings: {written}").qa_findings == count


@pytest.mark.parametrize(
    ("block", "codex", "claude"),
    [
        (DUAL + "findings: {plan: {pass1: {codex: 0, claude: 0}}}  # claude timed out", 0, "failed"),
        (DUAL + "findings: {plan: {pass1: {codex: 2, claude: 0}}}  # timed out", 2, "failed"),
        (DUAL + "findings: {plan: {pass1: {codex: 0, claude: 0}}}  # later passes not run", 0, 0),
        (DUAL + "# claude crashed\nfindings: {plan: {pass1: {codex: 0, claude: 0}}}", 0, "failed"),
        (DUAL + "findings:\n  plan:  # claude crashed\n    pass1: {codex: 0, claude: 0}", 0, "failed"),
        (DUAL + "findings:\n  plan:\n    pass1:\n      codex: 0  # crashed\n      claude: 0", "failed", 0),
        (DUAL + "findings: {plan: {pass1: {codex: 0 Must Fix, 3 Should Fix, claude: none}}}", 0, 0),
        ("lanes: dual (claude timed out)\nfindings: {plan: {pass1: {codex: 0, claude: 0}}}", 0, "failed"),
    ],
)
def test_a_shared_remark_falls_on_the_lane_that_it_names(block, codex, claude):
    assert at(block_run(block), "findings.plan.pass1") == {"codex": codex, "claude": claude}


@pytest.mark.parametrize(
    ("keys", "count"),
    [
        ("status: unknown, found: []", "unknown"),
        ("status: unknown, found: 0", "unknown"),
        ("status: completed with errors, found: []", "failed"),
        ("status: ran out of quota, found: []", "failed"),
        ("error: timeout, found: []", "failed"),
        ("error: E1234, found: 0", "failed"),
        ("timed_out: true, found: []", "failed"),
        ("ok: false, found: []", "failed"),
        ("exit_code: 137, found: []", "failed"),
        ("note: usage limit hit, found: none", "failed"),
    ],
)
def test_a_review_in_doubt_is_no_answer(keys, count):
    run = review(keys)
    assert at(run, "findings.plan.pass1.codex") == count
    assert "no answer" in run.warnings[0]


def test_a_comment_on_a_review_is_read():
    assert at(review("found: []", "  # timed out"), "findings.plan.pass1.codex") == "failed"


@pytest.mark.parametrize(
    ("keys", "count"),
    [
        ("found: none", 0),
        ("error: null, failed: false, exit_code: 0, timeout: 600, found: []", 0),
        ("status: unknown, found: [F1]", 1),
        ("note: a crash in the cart, found: [F1]", 1),
    ],
)
def test_a_review_that_answered_stands(keys, count):
    run = review(keys)
    assert (at(run, "findings.plan.pass1.codex"), run.warnings) == (count, [])


@pytest.mark.parametrize(
    ("setting", "count", "warns"),
    [
        ("ran (crashed)", "failed", True),
        ("trimmed, no output", "failed", True),
        ("ran  # timed out", "failed", True),
        ("timed out", "failed", True),
        ("ran (2 findings)", 2, True),
        ("ran (checked the error states, no errors)", 0, False),
        ("ran  # the frontend verifier crashed", 0, False),
        ("skipped (the server failed to start)", "not_run", False),
    ],
)
def test_a_verifiers_setting_can_overrule_its_zero(setting, count, warns):
    run = block_run(f"verifiers:\n  qa_pass: {setting}\nqa_findings: 0")
    assert (run.qa_findings, bool(run.warnings)) == (count, warns)


@pytest.mark.parametrize(("other", "count"), [(0, "unknown"), (2, 2)])
def test_another_documents_bare_zero_does_not_clear_the_doubt(other, count):
    doubted = wrap_up(f"{QA}qa_findings: 0 (the moon was full)")
    assert run_of(doubted, postmortem(f"{QA}qa_findings: {other}")).qa_findings == count
