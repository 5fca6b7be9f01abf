import pytest

from postmortems.parsing.vocabulary import PLAN, POST_PR, QA_PASS, Stage

from .documents import at, block_run

ZEROS = "findings: {plan: {pass1: {codex: 2, claude: 0}, later: {codex: 0, claude: 0}}}"


def stages(run):
    """Codex and then Claude, on the plan's first pass and then on its later ones."""
    return [run.findings["plan"][stage].get(lane) for stage in Stage for lane in ("codex", "claude")]


def reviewed(*rows):
    return "lanes: dual\nreviews:\n" + "".join(f"  - {{loop: plan, {row}}}\n" for row in rows)


@pytest.mark.parametrize(
    ("dials", "counts"),
    [
        ("lanes: dual\npasses: {plan: 2/3}", [2, 0, 0, 0]),
        ("lanes: dual\npasses: {plan: 1/3}", [2, 0, "not_run", "not_run"]),
        ("lanes: single\npasses: {plan: 2/3}", [2, None, 0, None]),
        ("requested_lanes: dual\neffective_lanes: single-codex\npasses: {plan: 2/3}", [2, "failed", 0, "failed"]),
        ("lanes: dual\nruntime_fallback: claude -> codex\npasses: {plan: 2/3}", [2, "failed", 0, "failed"]),
    ],
)
def test_what_a_zero_stands_for(dials, counts):
    assert stages(block_run(f"{dials}\n{ZEROS}")) == counts


def test_a_zero_for_a_review_not_known_to_have_run_is_kept_but_not_measured():
    run = block_run(f"lanes: dual\nqa_findings: 0\n{ZEROS}")
    assert (stages(run), run.qa_findings) == ([2, 0, 0, 0], 0)
    assert run.unsure_zeros == ["findings.plan.later.claude", "findings.plan.later.codex", "qa_findings"]
    assert run.lane_count(PLAN, Stage.LATER, "codex") == run.verifier_count(QA_PASS) == "unknown"
    assert run.lane_count(PLAN, Stage.PASS1, "claude") == 0


@pytest.mark.parametrize(
    ("block", "path", "value", "warning"),
    [
        ("passes: {plan: 1/3}\nfindings: {plan: {later: {codex: 2}}}", "findings.plan.later.codex", 2, "at least 2"),
        ("passes: {plan: 1/3}\nfindings: {plan: {later: {codex: 2}}}", "passes.plan.used", 1, "at least 2"),
        ("lanes: single\nfindings: {plan: {pass1: {claude: 1}}}", "findings.plan.pass1.claude", 1, "claude reviewed"),
        ("verifiers: {qa_pass: skipped}\nqa_findings: 3", "qa_findings", 3, "is skipped"),
        ("zone: 2\neffective_zone: 2\ndeviations: escalated 2→1", "effective_zone", 2, "2→1"),
    ],
)
def test_a_contradiction_is_kept_with_a_warning(block, path, value, warning):
    run = block_run(block)
    assert at(run, path) == value
    assert warning in " ".join(run.warnings)


@pytest.mark.parametrize(
    ("rows", "counts"),
    [
        (["pass: 1, lane: codex, found: [F1, f1, F2]", "pass: 1, lane: claude, found: 3"], [2, 3, *["not_run"] * 2]),
        (["pass: 1, lane: codex, found: []"], [0, "unknown", "not_run", "not_run"]),
        (
            ["pass: 1, lane: codex, found: []", "pass: 1, lane: codex, shadow: true, found: [F1]"],
            [0, "unknown", "not_run", "not_run"],
        ),
        (
            ["pass: 2, lane: codex, found: [F1]", "pass: 3, lane: codex, found: [F1, F2]"],
            ["unknown", "unknown", 2, "unknown"],
        ),
        (
            ["phase: 1, pass: 1, lane: codex, found: 2", "phase: 2, pass: 1, lane: codex, found: 1"],
            [3, "unknown", "not_run", "not_run"],
        ),
    ],
)
def test_counts_from_reviews(rows, counts):
    assert stages(block_run(reviewed(*rows))) == counts


@pytest.mark.parametrize(
    ("status", "count", "warns"),
    [("ok", 0, False), ("Approved", 0, False), ("timed out", "failed", False), ("wobbly", "unknown", True)],
)
def test_a_reviews_status(status, count, warns):
    run = block_run(reviewed(f"pass: 1, lane: codex, status: {status}, found: []"))
    assert (stages(run)[0], bool(run.warnings)) == (count, warns)


@pytest.mark.parametrize(
    ("defect", "count"),
    [("{outcome: Refuted}", 1), ("{severity: Should Fix}", 1), ("{severity: odd}", 2), ("{title: A race}", 2)],
)
def test_only_a_must_fix_that_stood_is_counted(defect, count):
    run = block_run(reviewed("pass: 1, lane: codex, found: [F1, F2]") + f"defects: {{F2: {defect}}}")
    assert stages(run)[0] == count


def test_reviews_replace_findings():
    assert stages(block_run(reviewed("pass: 1, lane: codex, found: [F1]") + ZEROS))[:2] == [1, "unknown"]


def test_dual_means_the_lanes_that_reviews_name():
    run = block_run(reviewed("pass: 1, lane: codex, found: []", "pass: 1, lane: gemini, found: []"))
    assert run.lanes_in(POST_PR) == ["codex", "gemini"]


@pytest.mark.parametrize("order", [1, -1])
def test_an_id_counts_only_in_the_first_pass_that_reported_it(order):
    rows = ["pass: 1, lane: codex, found: [F1]", "pass: 1, lane: claude, found: []"]
    rows += ["pass: 2, lane: codex, found: [F1, F2]", "pass: 2, lane: claude, found: [F1]"]
    run = block_run(reviewed(*rows[::order]))
    assert stages(run) == [1, 0, 1, 0]
    assert run.warnings[0].endswith("first pass that reported them: F1.")


def test_a_shadow_or_another_loop_does_not_use_up_an_id():
    rows = reviewed("pass: 1, lane: codex, shadow: true, found: [F1]", "pass: 2, lane: codex, found: [F1]")
    run = block_run(rows + "  - {loop: post_pr, pass: 1, lane: codex, found: [F1]}")
    assert (at(run, "findings.plan.later.codex"), at(run, "findings.post_pr.pass1.codex")) == (1, 1)


THREE_PASSES = reviewed(*(f"pass: {number}, lane: codex, found: [F{number}]" for number in (1, 2, 3)))


@pytest.mark.parametrize(
    ("block", "used", "counts"),
    [
        (THREE_PASSES, 2, [1, 1]),
        (THREE_PASSES, 1, [1, "not_run"]),
        (THREE_PASSES, 0, ["not_run", "not_run"]),
        ("passes: {plan: 3/3}\nfindings: {plan: {pass1: {codex: 1}, later: {codex: 2}}}", 1, [1, "not_run"]),
    ],
)
def test_a_corrected_count_of_passes_overrules_the_passes_above_it(block, used, counts):
    run = block_run(block, corrections={"passes.plan.used": used})
    assert (stages(run)[::2], sum(run.passes_run["plan"].values())) == (counts, used)
    assert all(review.number <= used for review in run.reviews)
    assert run.warnings == [
        f"passes.plan.used was corrected to {used}, so what is reported for later passes is left out."
    ]
