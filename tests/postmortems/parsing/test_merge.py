from itertools import permutations

import pytest

from postmortems.parsing import fields
from postmortems.parsing.merge import Disagreement

from .documents import at, merged, postmortem, run_of, sample, wrap_up

CLAUDE = "findings.plan.pass1.claude"


def found(count, lanes="dual"):
    return f"lanes: {lanes}\npasses: {{plan: 1/3}}\nfindings: {{plan: {{pass1: {{codex: 1, claude: {count}}}}}}}"


def reviewed(cells):
    return f"lanes: single\nreviews: [{{loop: plan, pass: 1, lane: codex, {cells}}}]"


@pytest.mark.parametrize(
    ("early", "late", "path", "value"),
    [
        ("zone: 1", "zone: 2", "zone", 2),
        ("zone: 1", "zone: unknown", "zone", 1),
        ("zone: 1\nwall_clock: 1:00", "zone: 1\nwall_clock: ages", "wall_clock_s", 3600),
        ("zone: 1\ndeviations: escalated 1→0", "zone: 1", "effective_zone", 0),
        ("passes: {plan: 2/3}", "passes: {plan: 1}", "passes.plan", {"used": 1, "cap": 3}),
        (found(4), found(2), CLAUDE, 4),
        (found("failed"), found(0), CLAUDE, "failed"),
        (found("failed"), found(1), CLAUDE, 1),
        (found(0), found("unknown"), CLAUDE, 0),
        (found(0, lanes="single"), found("unknown"), CLAUDE, "unknown"),
        ("verifiers: {qa_pass: skipped}\nqa_findings: 0", "verifiers: {qa_pass: ran}", "qa_findings", "unknown"),
        (reviewed("found: [F1, F2]"), reviewed("found: [F1]"), "findings.plan.pass1.codex", 2),
        (reviewed("tokens: 9k, found: []"), reviewed("found: []"), "reviews.0.tokens", 9000),
        (found(0), reviewed("found: 3"), "findings.plan.pass1.codex", 3),
        ("zone: 1\ntokens: {total: 5+}", "zone: 1\ntokens: {total: 9}", "tokens.lower_bound", False),
        ("zone: 1\nagents: [{role: qa, tokens: 5}]", "zone: 1\nagents: [{role: QA}]", "agents.0.tokens", 5),
        ("zone: 1\njudgment: overdone, QA pass", "zone: 1\njudgment: underdone", "judgment.dial", None),
    ],
)
def test_a_wrap_up_and_a_postmortem_in_either_order(early, late, path, value):
    for documents in permutations([wrap_up(early), postmortem(late)]):
        assert at(run_of(*documents), path) == value


def test_the_later_of_two_postmortems_wins():
    assert run_of(postmortem("zone: 1"), postmortem("zone: 2")).zone == 2


def test_order_does_not_matter_where_documents_of_a_kind_agree():
    follow_up = "---\ntype: postmortem\npr: 7\n---\n## Acceptance\nMerged as-is.\n"
    documents = [wrap_up(f"zone: 2\n{found(3)}"), postmortem(f"zone: 1\n{found(1)}"), follow_up]
    first, *others = (run_of(*order) for order in permutations(documents))
    assert all(other == first for other in others)
    assert (first.zone, at(first, CLAUDE), first.acceptance, first.warnings) == (1, 3, "merged_as_is", [])


@pytest.mark.parametrize("number", [1, 2, 3, 4, 5, 6, 7, 8, 11, 12])
def test_a_document_that_arrives_twice_changes_nothing(number):
    assert merged(sample(number), sample(number)) == merged(sample(number))


def test_disagreements_are_listed():
    result = merged(wrap_up("zone: 1\nwall_clock: 1:00"), postmortem("zone: 2\nwall_clock: 60 min"))
    assert result.disagreements == [Disagreement("zone", kept="2", others=["1"])]


@pytest.mark.parametrize(
    ("path", "value", "shown"),
    [("zone", 3, 3), ("zone", None, None), (CLAUDE, 0, 0), (CLAUDE, "failed", "failed"), (CLAUDE, None, "unknown")],
)
def test_a_correction_wins(path, value, shown):
    assert at(run_of(postmortem(f"zone: 1\n{found(4)}"), corrections={path: value}), path) == shown


def test_a_correction_wins_over_reviews():
    path = "findings.plan.pass1.codex"
    assert at(run_of(postmortem(reviewed("found: [F1, F2]")), corrections={path: 1}), path) == 1


def test_a_corrected_setting_changes_what_a_zero_stands_for():
    document = postmortem("verifiers: {qa_pass: ran}\nqa_findings: 0")
    assert run_of(document, corrections={"verifiers.qa_pass": "skipped"}).qa_findings == "not_run"


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("wall_clock", 6449),
        ("tokens.total", [2_043_000, True]),
        ("lanes.plan", ["codex"]),
        ("lanes.plan", ["claude", "gemini"]),
        ("surfaces", []),
        ("qa_findings", "not_run"),
        ("verifiers.frontend", "disabled_by_item"),
        ("acceptance", "merged_after_rework"),
    ],
)
def test_a_fact_reads_back_as_it_is_shown(path, value):
    assert fields.reader(path)(fields.show(path, value)) == value
