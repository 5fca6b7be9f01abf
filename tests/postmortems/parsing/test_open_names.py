"""Loops, verifiers and lanes are names in the data."""

import json

import pytest
from jsonschema import Draft202012Validator

from postmortems.parsing import MergeSettings, Run, UnreadableError
from postmortems.parsing.schema import json_schema
from postmortems.parsing.vocabulary import Stage

from .documents import at, block_run, postmortem, run_of, table_run, wrap_up

OPEN = """lanes: single
passes: {security: 2/3}
findings: {security: {pass1: {codex: 2}, later: {codex: 0}}}
reviews: [{loop: Refactor, pass: 1, lane: claude, found: [A]}]
verifiers: {a11y: ran}
a11y_findings: 1"""


def aliased(block, corrections=None, **aliases):
    return block_run(block, primary=MergeSettings("codex", aliases), corrections=corrections)


def test_any_loop_or_verifier_counts_under_the_same_keys():
    run = block_run(OPEN)
    assert (run.loops, list(run.verifiers)) == (
        ["plan", "post_pr", "refactor", "security"],
        ["qa_pass", "frontend", "a11y"],
    )
    assert at(run, "findings.security") == {"pass1": {"codex": 2}, "later": {"codex": 0}}
    assert at(run, "findings.refactor") == {"pass1": {"claude": 1}, "later": {"claude": "not_run"}}
    assert (at(run, "passes.security"), at(run, "verifiers.a11y")) == ({"used": 2, "cap": 3}, "ran")
    assert (at(run, "a11y_findings"), run.extra, run.warnings) == (1, {}, [])


@pytest.mark.parametrize(("setting", "count"), [("ran", 0), ("skipped", "not_run"), ("ran (crashed)", "failed")])
def test_a_verifiers_count_survives_storing(setting, count):
    run = block_run(f"verifiers: {{a11y: {setting}}}\na11y_findings: 0")
    stored = Run.model_validate_json(run.model_dump_json())
    assert (stored, stored.verifier_count("a11y")) == (run, count)


def test_a_run_says_nothing_of_a_loop_or_verifier_that_it_lacks():
    run = block_run("zone: 1\nlanes: dual")
    assert (run.loops, run.lanes_in("security"), run.passes_of("security").used) == (["plan", "post_pr"], [], None)
    assert (run.passes_in("security", Stage.PASS1), run.setting_of("a11y")) == (None, None)
    assert run.lane_count("security", Stage.PASS1, "codex") == run.verifier_count("a11y") == "unknown"


@pytest.mark.parametrize(
    ("lanes", "counts", "settled"),
    [
        ("lanes: dual", "{semgrep: 0}", {"semgrep": 0}),
        ("lanes: dual", "{codex: 1}", {"codex": 1}),
        ("lanes: dual\nruntime_fallback: claude -> codex", "{semgrep: 0}", {"semgrep": 0}),
        ("requested_lanes: dual\neffective_lanes: single", "{codex: 0, claude: 0}", {"codex": 0, "claude": "failed"}),
        ("lanes: single", "{codex: 0, claude: 0}", {"codex": 0}),
        ("lanes: single", "{claude: 0}", {"claude": 0}),
        ("lanes: {security: [semgrep, snyk]}", "{semgrep: 0}", {"semgrep": 0, "snyk": "unknown"}),
        ("lanes: dual", "unknown", {"codex": "unknown", "claude": "unknown"}),
    ],
)
def test_the_lanes_of_another_loop(lanes, counts, settled):
    run = block_run(f"{lanes}\npasses: {{security: 1/1}}\nfindings: {{security: {{pass1: {counts}}}}}")
    assert (at(run, "findings.security.pass1"), run.unsure_zeros) == (settled, [])


def test_another_loops_reviewers_do_not_define_dual():
    run = block_run("lanes: dual\nreviews: [{loop: bots, pass: 1, lane: copilot, found: 1}]")
    assert (run.lanes_in("post_pr"), run.lanes_in("bots")) == (["claude", "codex"], ["copilot"])


def test_sums_and_notes_are_no_names():
    run = block_run(
        "passes: {total: 4}\nfindings: {notes: fine, total: {pass1: {codex: 3}}}\nverifiers: {note: slow}\n"
        "total_findings: 3\ndeferred_findings: 1\nplan_findings: 2"
    )
    assert (run.loops, list(run.verifiers), len(run.extra)) == (["plan", "post_pr"], ["qa_pass", "frontend"], 7)


@pytest.mark.parametrize("counts", ["2", "{codex: 2}", "{pass1: 2}"])
def test_a_loop_whose_counts_cannot_be_read_is_not_left_out(counts):
    run = block_run(f"lanes: single\nfindings: {{security: {counts}}}")
    assert (at(run, "findings.security.pass1.codex"), bool(run.warnings)) == ("unknown", True)


def test_a_setting_and_its_count_may_come_in_two_documents():
    run = run_of(wrap_up("verifiers: {a11y: ran}"), postmortem("a11yFindings: 0"))
    assert run.verifier_count("a11y") == 0


def test_the_table_form_names_them_too():
    run = table_run(
        "lanes | single",
        "security review passes | 2/3",
        "security Must Fixes | 2 → 0",
        "a11y verifier | ran",
        "a11y findings | 1",
        "verifiers | QA skipped, perf ran; backend checked twice",
    )
    assert at(run, "findings.security") == {"pass1": {"codex": 2}, "later": {"codex": 0}}
    assert run.verifiers == {"qa_pass": "skipped", "frontend": None, "a11y": "ran", "perf": "ran"}
    assert (at(run, "a11y_findings"), run.warnings) == (1, [])


@pytest.mark.parametrize(
    ("judgment", "dial"),
    [
        ("{verdict: overdone, dial: a11y}", "a11y"),
        ("{verdict: overdone, dial: security_lanes}", "security_lanes"),
        ("{verdict: overdone, dial: Security passes}", "security_passes"),
        ("overdone, by the security review's pass count", "security_passes"),
        ("overdone, by the a11y verifier", "a11y"),
        ("overdone, by the security lanes and the QA pass", None),
    ],
)
def test_a_judgment_may_name_their_dials(judgment, dial):
    run = block_run(f"{OPEN}\njudgment: {judgment}")
    assert (run.judgment.dial, run.warnings) == (dial, [])


@pytest.mark.parametrize(("key", "value", "what"), [("passes", "1/1", "loops"), ("verifiers", "ran", "verifiers")])
def test_names_are_capped(key, value, what):
    def block(first, number):
        return json.dumps({key: {f"own_{n}x": value for n in range(first, first + number)}})

    assert len(at(block_run(block(0, 18)), key)) == 20
    with pytest.raises(UnreadableError, match=f"names 21 {what}; the limit is 20"):
        block_run(block(0, 19))
    together = run_of(postmortem(block(0, 18)), postmortem(block(18, 1)))
    assert len(at(together, key)) == 20
    assert "the limit is 20" in together.warnings[0]


def test_the_schema_checks_any_verifiers_count():
    validator = Draft202012Validator(json_schema())
    assert validator.is_valid({"type": "measurement", "verifiers": {"a11y": "ran"}, "a11y_findings": 1})
    assert not validator.is_valid({"a11y_findings": -1})


def test_an_alias_renames_a_loop_a_verifier_a_lane_and_their_roles():
    block = f"{OPEN}\nagents: [{{role: security-reviewer, lane: claude}}]"
    run = aliased(block, security="audit", a11y="access", claude="opus")
    assert (run.loops[2:], run.lanes_in("refactor"), at(run, "access_findings")) == (["audit", "refactor"], ["opus"], 1)
    assert (at(run, "passes.audit.used"), run.agents[0].role, run.agents[0].lane) == (2, "audit_reviewer", "opus")


def test_names_that_an_alias_brings_together_add_up():
    block = "lanes: single\npasses: {plan: 1/1}\nfindings: {plan: {pass1: {gpt: 1}}, design: {pass1: {codex: 2}}}"
    assert at(aliased(block, design="plan", gpt="codex"), "findings.plan.pass1") == {"codex": 3}


def test_an_alias_makes_a_zero_the_primary_lanes():
    block = "lanes: single\npasses: {plan: 1/1}\nfindings: {plan: {pass1: {gpt-5: 0}}}"
    assert at(aliased(block, **{"GPT 5": "openai", "openai": "codex"}), "findings.plan.pass1") == {"codex": 0}


def test_a_correction_follows_an_alias():
    corrections = {"findings.security.pass1.codex": 5, "reviews.refactor.pass1.claude.tokens": [900, False]}
    run = aliased(OPEN, corrections, security="audit", claude="opus")
    assert (at(run, "findings.audit.pass1.codex"), run.reviews[0].tokens, "security" in run.loops) == (5, 900, False)


def test_aliases_that_go_round_change_nothing():
    assert aliased(OPEN, security="audit", audit="security") == block_run(OPEN)
