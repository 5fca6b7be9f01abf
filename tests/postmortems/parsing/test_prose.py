import pytest

from .documents import postmortem, run_of


def judged(text):
    return run_of(postmortem("zone: 1", text)).judgment


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Judgment: **overdone**.", "overdone"),
        ("**Judgement:** Right sized, if anything underdone.", "right-sized"),
        ("## Judgment\n\nUnder-done.", "underdone"),
        ("This was not overdone; it was right-sized.", "right-sized"),
        ("Neither overdone nor underdone: right-sized.", "right-sized"),
        ("I don't think it was overdone. Right-sized.", "right-sized"),
        ("Was it overdone? No, right-sized.", "right-sized"),
        ("A third pass would have been overdone, so this was right-sized.", "right-sized"),
        ("Judgment (overdone / right-sized / underdone): underdone", "underdone"),
    ],
)
def test_the_verdict_is_the_first_one_asserted(text, verdict):
    assert judged(text).verdict == verdict


@pytest.mark.parametrize(
    "text",
    [
        "",
        "It was not overdone.",
        "> Judgment: overdone",
        "## Notes\n\nThe copy was overdone.",
        "## Judgment calls\n\nThe copy was overdone.",
    ],
)
def test_no_verdict_is_no_judgment(text):
    assert judged(text) is None


@pytest.mark.parametrize(
    ("words", "dial"),
    [
        ("the plan pass count", "plan_passes"),
        ("one more post-PR pass", "post_pr_passes"),
        ("dual lanes on post-PR", "post_pr_lanes"),
        ("QA pass", "qa_pass"),
        ("the frontend verifier", "frontend"),
        ("code-reviewer effort", "effort.code_reviewer"),
        ("the plan pass count and the QA pass", None),
        ("plan and post-PR passes", None),
        ("the second lane", None),
    ],
)
def test_the_dial_is_set_where_exactly_one_is_named(words, dial):
    judgment = judged(f"Judgment: overdone: {words}.")
    assert (judgment.dial, judgment.text) == (dial, f"overdone: {words}.")


@pytest.mark.parametrize(
    ("text", "acceptance", "commits"),
    [
        ("Merged as-is.", "merged_as_is", None),
        ("Merged after approval with no changes.", "merged_as_is", None),
        ("Closed #40; merged as is.", "merged_as_is", None),
        ("Checked on Monday.\n\nMerged as-is.", "merged_as_is", None),
        ("Merged after rework (3 commits).", "merged_after_rework", 3),
        ("Merged after two follow-up commits.", "merged_after_rework", 2),
        ("Merged after rework, with no changes to the plan.", "merged_after_rework", None),
        ("Closed without merging.", "rejected", None),
        ("Not yet merged.", "awaiting_review", None),
        ("One suggestion was rejected. Merged as-is.", "merged_as_is", None),
        ("Rejected one suggestion; merged as-is.", "merged_as_is", None),
        ("Two threads were closed, one is pending; merged as-is.", "merged_as_is", None),
        ("Rejected at first, then merged after rework.", "merged_after_rework", None),
        ("**Rejected**: the approach was wrong.", "rejected", None),
        ("The PR was rejected by the lead.", "rejected", None),
        ("The lead closed the PR.", "rejected", None),
        ("PR #41 is still awaiting review.", "awaiting_review", None),
        ("Pending human review.", "awaiting_review", None),
        ("One suggestion was rejected.", None, None),
        ("Merged; one suggestion was raised and rejected.", None, None),
        ("Merged.", None, None),
        ("Merged with a merge commit.", None, None),
    ],
)
def test_acceptance(text, acceptance, commits):
    run = run_of(postmortem("zone: 1", f"## Acceptance\n{text}"))
    assert (run.acceptance, run.rework_commits, bool(run.warnings)) == (acceptance, commits, acceptance is None)


@pytest.mark.parametrize("heading", ["## Acceptance criteria", "## Acceptance tests", "**Acceptance criteria**"])
def test_the_items_criteria_are_not_the_runs_acceptance(heading):
    criteria = f"{heading}\n\nOn a bad password: Access denied. Rejected.\n\n"
    alone = run_of(postmortem("zone: 1", criteria))
    assert (alone.acceptance, alone.warnings) == (None, [])
    assert run_of(postmortem("zone: 1", f"{criteria}## Acceptance\nMerged as-is.")).acceptance == "merged_as_is"


@pytest.mark.parametrize(
    "text", ["## 5. Acceptance status\nRejected", "## Acceptance (human)\nRejected", "## Acceptance — rejected"]
)
def test_an_acceptance_heading_may_say_more(text):
    assert run_of(postmortem("zone: 1", text)).acceptance == "rejected"
