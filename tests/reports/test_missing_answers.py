"""A review that failed, a count that was not recorded, and a count that covers only some passes."""

from tests.reports.weeks import DETAILS, found, rows
from tests.rules.counts import failed, listed, plan, review
from tests.support import block, post, text_of

LATER = "Plan review, Codex (later passes)"


def lanes_of(viewer):
    return {(row["loop"], row["stage"]): row for row in viewer.get("/reports/2026-W30.json").json()["lanes"]}


def reasons(row):
    return row["no_answer"], row["failed"], row["not_recorded"]


def test_a_failure_is_told_from_a_count_that_was_not_recorded(viewer):
    post(
        block(1, findings=found("failed"), qa_findings="unknown"),
        block(2, findings=found("unknown"), qa_findings="failed"),
        block(3, findings=found("unknown")),
    )
    page = viewer.get(DETAILS)
    assert reasons(lanes_of(viewer)["plan", "pass1"]) == (3, 1, 2)
    assert reasons(viewer.get("/reports/2026-W30.json").json()["verifiers"][0]) == (2, 1, 1)
    assert rows(page, "lanes")["Plan review, Codex (first pass)"][2:] == ["1", "2"]
    assert rows(page, "verifiers")["QA pass"][2:4] == ["1", "1"]
    assert "In 2 runs a review failed. In 3 runs a count was not recorded. Both are left out" in text_of(page)


def test_a_lane_that_fails_in_one_later_pass_and_finds_something_in_another_has_a_failure(viewer):
    reviews = [review(1, "codex", ["A"]), failed(2, "codex"), review(3, "codex", ["B"])]
    stored = post(block(**listed("3/3", *reviews, lanes="single"))).run
    later = lanes_of(viewer)["plan", "later"]
    assert (later["findings"], later["passes"], *reasons(later)) == (1, 1, 1, 1, 0)
    page = viewer.get(DETAILS)
    assert rows(page, "lanes")[LATER][2:] == rows(page, "later")["Plan review"][1:] == ["1", "0"]
    assert "at least 1 a review failed" in text_of(viewer.get(stored.get_absolute_url()))


def test_a_partial_count_is_at_least_that_and_is_not_divided(viewer, api):
    part = plan("9/9", "single", pass1={"codex": 1}, later={"codex": "6 (passes 2 and 3 only; the rest not recorded)"})
    stored = post(block(1, **part)).run
    later = lanes_of(viewer)["plan", "later"]
    assert (later["findings"], later["partial_findings"], later["passes"], later["findings_per_pass"]) == (
        6,
        6,
        0,
        None,
    )
    assert (later["rate"]["hits"], later["rate"]["n"]) == (1, 1)
    page = viewer.get(DETAILS)
    assert rows(page, "lanes")[LATER][0] == "unknown (at least 6 in an unknown number of passes)"
    assert "at least 7 Must Fixes in plan review" in text_of(page)
    assert "at least 7" in text_of(viewer.get("/runs/"))
    assert "| 1 | at least 6 |" in api("read").get(f"/api/v1/runs/{stored.pk}/summary/").text

    post(block(2, **plan("3/3", "single", pass1={"codex": 1}, later={"codex": 1})))
    assert rows(viewer.get(DETAILS), "lanes")[LATER][:2] == [
        "0.50 (1 in 2 passes, and at least 6 in an unknown number of passes)",
        "2 of 2 runs (100%, likely 34% to 100%)",
    ]
