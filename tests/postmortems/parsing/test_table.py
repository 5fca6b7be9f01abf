import pytest

from postmortems.parsing import UnreadableError

from .documents import at, table_run


@pytest.mark.parametrize(
    ("cell", "first", "later"),
    [
        ("6/3/1", 6, 4),
        ("6 → 3 → 1", 6, 4),
        ("6, 3, 1", 6, 4),
        ("**6 -> 3 -> 1** (all fixed)", 6, 4),
        ("pass 1: 6; pass 2: 3; pass 3: 1", 6, 4),
        ("phase 1: 1 → 0 · final: 3 → 2 → 1", 4, 3),
        ("unknown", "unknown", "unknown"),
    ],
)
def test_counts_per_pass(cell, first, later):
    run = table_run("review lanes | single", "plan passes | 3/3", f"plan Must Fixes | {cell}")
    assert (at(run, "findings.plan"), run.warnings) == ({"pass1": {"codex": first}, "later": {"codex": later}}, [])


@pytest.mark.parametrize(
    "rows",
    [
        ["plan Must Fixes | codex 6/3; claude 1/0"],
        ["plan Must Fixes (Codex) | 6/3", "plan Must Fixes (Claude) | 1/0"],
    ],
)
def test_counts_per_lane(rows):
    run = table_run("lanes | dual", "plan passes | 2/3", *rows)
    assert at(run, "findings.plan") == {"pass1": {"codex": 6, "claude": 1}, "later": {"codex": 3, "claude": 0}}


@pytest.mark.parametrize(("lanes", "cell", "warning"), [("dual", "6/3", "without their lane"), ("single", "9", "“9”")])
def test_a_count_is_not_shared_out_by_guessing(lanes, cell, warning):
    run = table_run(f"lanes | {lanes}", "plan passes | 2/3", f"plan Must Fixes | {cell}")
    assert at(run, "findings.plan.pass1.codex") == "unknown"
    assert warning in run.warnings[0]


@pytest.mark.parametrize(
    ("row", "path", "value"),
    [
        ("**Zone** | **1** (large)", "zone", 1),
        ("post-PR passes | 2/3", "passes.post_pr", {"used": 2, "cap": 3}),
        ("post-impl review passes | phase 1: 2 · final diff: 3", "passes.post_pr.used", 3),
        ("post-PR lanes | claude-only", "lanes", ["claude"]),
        ("QA pass | command-shaped only", "verifiers.qa_pass", "trimmed"),
        ("verifiers | frontend ran; QA skipped", "verifiers", {"frontend": "ran", "qa_pass": "skipped"}),
        ("QA pass | ran, 2 findings", "qa_findings", 2),
        ("QA pass | ran (no findings)", "qa_findings", 0),
        ("QA pass | ran; 3 findings (2 Must Fix, 1 nit)", "qa_findings", 2),
        ("QA pass | ran 12 checks", "qa_findings", "unknown"),
        ("verifiers | frontend ran, 1 finding, QA skipped", "frontend_findings", 1),
        ("verifiers | frontend skipped; QA ran (crashed; no findings)", "qa_findings", "failed"),
        ("QA findings | 2", "qa_findings", 2),
        ("wall-clock | 2:13", "wall_clock_s", 7980),
        ("PR | #4", "key", "acme/shop#4"),
        ("mood | calm", "extra", {"mood (row)": "calm"}),
    ],
)
def test_loosely_named_rows(row, path, value):
    assert at(table_run(row), path) == value


def test_two_rows_of_one_name_are_refused():
    with pytest.raises(UnreadableError, match="two rows named “Zone”"):
        table_run("zone | 1", "Zone | 2")


@pytest.mark.parametrize(
    ("passes", "cell", "first", "later"),
    [
        (1, "3 (2 Must Fix, 1 nit)", 2, "not_run"),
        (1, "0 Must Fix, 3 Should Fix", 0, "not_run"),
        (1, "2 Must Fix, 3 Should Fix", 2, "not_run"),
        (1, "none", 0, "not_run"),
        (1, "none (quota exhausted)", "failed", "not_run"),
        (1, "0 (quota exhausted)", "failed", "not_run"),
        (1, "0 (the moon was full)", "unknown", "not_run"),
        (2, "2 → 0 (timed out)", 2, "failed"),
        (2, "2 → 0 (both in the cart)", 2, 0),
        (2, "pass 1 (whole diff): 2; pass 2: 0 (no output)", 2, "failed"),
    ],
)
def test_the_words_in_a_findings_cell_are_read(passes, cell, first, later):
    run = table_run("review lanes | single", f"plan passes | {passes}/3", f"plan Must Fixes | {cell}")
    assert at(run, "findings.plan") == {"pass1": {"codex": first}, "later": {"codex": later}}
    assert bool(run.warnings) == bool({first, later} & {"failed", "unknown"})
