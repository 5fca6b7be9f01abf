import json

import pytest
from jsonschema import Draft202012Validator

from postmortems.parsing.schema import json_schema

from .documents import run_of

BLOCK = {
    "repo": "big/store",
    "pr": 12,
    "item": "gift-cards",
    "run": "retry",
    "plan": "ab12cd",
    "finished_at": "2026-03-02T09:30:00Z",
    "zone": 1,
    "effective_zone": 0,
    "change_type": "feature",
    "surfaces": ["money"],
    "lanes": {"plan": "single", "post_pr": "dual"},
    "passes": {"plan": "1/3", "post_pr": "1/3"},
    "findings": {"plan": {"pass1": {"codex": 0}, "later": {"codex": "not_run"}}},
    "reviews": [
        {"loop": "post_pr", "pass": 1, "lane": "codex", "model": "gpt-5", "tokens": "70k", "found": ["A", "B"]},
        {"loop": "post_pr", "pass": 1, "lane": "codex", "effort": "low", "shadow": True, "found": 1},
        {"loop": "post_pr", "pass": 1, "lane": "claude", "status": "failed"},
    ],
    "defects": {"B": {"severity": "should_fix", "outcome": "refuted", "title": "Rounding"}},
    "verifiers": {"frontend": "ran", "qa_pass": "trimmed"},
    "qa_findings": "unknown",
    "frontend_findings": 2,
    "wall_clock": "1:10",
    "pr_size": {"files_changed": 3, "additions": 80, "deletions": 4},
    "tokens": {"claude_subagents": {"total": 900, "by_role": {"code_reviewer": 400}}, "total": 2000},
    "agents": [{"role": "code-reviewer", "lane": "claude", "tokens": 400}],
    "judgment": {"verdict": "overdone", "dial": "post_pr_lanes"},
    "a_key_of_our_own": True,
}


def test_the_schema_is_valid():
    Draft202012Validator.check_schema(json_schema())


def test_a_block_with_every_addition_is_valid_and_is_read_without_a_warning():
    Draft202012Validator(json_schema()).validate(BLOCK)
    run = run_of(json.dumps(BLOCK))
    assert (run.key, run.plan, run.warnings) == ("big/store#12/retry", "ab12cd", [])
    assert run.findings["post_pr"]["pass1"] == {"claude": "failed", "codex": 1}


@pytest.mark.parametrize(
    "slip", [{"zone": 4}, {"qa_findings": -1}, {"reviews": [{"loop": "plan"}]}, {"verifiers": {"qa_pass": "maybe"}}]
)
def test_the_schema_catches_a_slip(slip):
    assert not Draft202012Validator(json_schema()).is_valid(BLOCK | slip)
