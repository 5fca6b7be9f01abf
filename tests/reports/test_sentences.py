import time_machine

from dialboard.display.blocks import plain
from tests.reports.weeks import DETAILS, THREE_RUNS, found, rows, spent
from tests.support import RECORDS, block, post, text_of


def said(client, url=DETAILS):
    return [plain(sentence) for sentence in client.get(url).context["sentences"]]


def test_a_week_of_three_runs_reads_honestly(viewer):
    post(*THREE_RUNS)
    assert said(viewer) == [
        "3 runs. Reviewers reported at least 2 Must Fixes in plan review, "
        "at least 1 after the PR and none known in QA.",
        "The Codex lane: 43k tokens a finding in plan review, 180k after the PR.",
        "There are too few runs here to judge a dial by. "
        "In 1 run a review failed. In 1 run a count was not recorded. Both are left out, never counted as zero.",
    ]
    page = viewer.get(DETAILS)
    assert rows(page, "lanes")["Plan review, Codex (first pass)"] == [
        "1.00 (2 in 2 passes)",
        "1 of 2 runs (50%, likely 9% to 91%)",
        "1",
        "0",
    ]
    assert list(rows(page, "cost").items()) == [
        ("Plan review, Codex", ["43k (2 findings in 2 runs)", "at least 86k (over 3 runs)"]),
        ("Post-PR review, Codex", ["180k (1 finding in 2 runs)", "at least 180k (over 3 runs)"]),
        ("QA pass", ["unknown", "unknown (over 3 runs)"]),
    ]


def test_a_full_week_needs_no_caution(viewer):
    post(*(block(pr, tokens=spent(plan_reviewer=10_000)) for pr in range(1, 21)))
    assert said(viewer) == [
        "20 runs. Reviewers reported 0 Must Fixes in plan review, 0 after the PR and 0 in QA.",
        "The Codex lane: 200k tokens for no finding in plan review.",
    ]


def test_a_full_week_says_when_a_cost_rests_on_few_runs(viewer):
    post(*(block(pr) for pr in range(2, 22)), block(1, findings=found(1), tokens=spent(plan_reviewer=9000)))
    assert said(viewer)[-1] == "One of these costs rests on only 1 run."


def test_later_passes_get_a_sentence(viewer):
    later = {"plan": {"pass1": {"codex": 1}, "later": {"codex": 1}}, "post_pr": {"pass1": {"codex": 0}}}
    post(block(passes={"plan": "2/2", "post_pr": "1/1"}, findings=later))
    assert "Later passes caught something in 1 of 1 run in plan review." in said(viewer)


def test_the_open_week_says_so_far(viewer):
    post(block())
    with time_machine.travel("2026-07-26 23:59Z"):
        page = viewer.get(DETAILS)
    assert "2026-W30 so far, in detail 20 July to 26 July 2026" in text_of(page)
    assert "1 run so far." in text_of(page)
    assert page.context["later"] is None


def test_unknown_is_never_zero(viewer):
    post(block(findings=found("failed", "unknown"), qa_findings="unknown"))
    page = viewer.get(DETAILS)
    assert said(viewer)[0] == "1 run. No review has a known count, so there is no yield to show."
    assert list(rows(page, "lanes").values()) == [
        ["no answers", "no answers", "1", "0"],
        ["no answers", "no answers", "0", "1"],
    ]
    assert rows(page, "verifiers")["QA pass"][:5] == ["unknown", "no answers", "0", "1", "unknown"]
    assert rows(page, "acceptance") == rows(page, "judgments") == {"Not stated": ["1"]}
    assert "0%" not in text_of(page)
    assert "failed unknown unknown" in text_of(viewer.get("/runs/"))


def test_outcomes_are_shares_of_the_runs_that_state_one(viewer):
    post(block(1, acceptance="rejected"), block(2), block(3))
    outcomes = rows(viewer.get(DETAILS), "acceptance")
    assert (outcomes["Rejected"], outcomes["Not stated"]) == (["1 of 1 (100%)"], ["2"])


def test_a_run_that_names_no_lanes_makes_the_totals_partial(viewer):
    post(block(1, findings=found(2)), block(2, lanes=None, findings=None, passes=None))
    assert "at least 2 Must Fixes in plan review, none known after the PR and 0 in QA" in said(viewer)[0]


def test_what_counts_alone_cannot_tell_is_a_range(viewer):
    post((RECORDS / "01-full-postmortem.md").read_text())
    assert rows(viewer.get(DETAILS), "only")["Plan review, Codex (first pass)"] == ["3 to 4", "4 (in 1 run)"]


def test_at_least_is_said_of_just_the_loop_that_lacks_a_count(viewer):
    found = {"plan": {"pass1": {"codex": 2}}, "post_pr": {"pass1": {"codex": 3}}}
    no_post_pr = block(2, lanes={"plan": "single"}, findings={"plan": found["plan"]}, qa_findings="unknown")
    post(block(1, findings=found), no_post_pr)
    assert "reported 4 Must Fixes in plan review, at least 3 after the PR" in text_of(viewer.get(DETAILS))
