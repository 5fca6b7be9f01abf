"""Loops and verifiers that the starter table doesn't have are reported like those that it does."""

import csv

import pytest

from dialboard.reports.contents import as_text
from dialboard.reports.trends import trend_charts
from postmortems.models import IngestSettings
from tests.reports.weeks import DETAILS, found, links, listed, rows, spent
from tests.rules.counts import counted
from tests.support import block, post, text_of

OPEN = {
    "passes": {"plan": "1/1", "post_pr": "1/1", "security": "2/2"},
    "findings": found() | {"security": {"pass1": {"codex": 2}, "later": {"codex": 1}}},
    "verifiers": {"frontend": "skipped", "qa_pass": "trimmed", "a11y": "ran"},
    "a11y_findings": 1,
    "tokens": spent(security_reviewer=90_000, a11y_verifier=20_000),
}


@pytest.fixture
def stored(db):
    post(block(2))
    return post(block(1, **OPEN)).run


def test_they_have_the_same_json_keys_as_the_others(viewer, stored):
    report = viewer.get("/reports/2026-W30.json").json()
    lanes = [(row["loop"], row["stage"], row["findings"]) for row in report["lanes"]]
    assert lanes == [("plan", "pass1", 0), ("post_pr", "pass1", 0), ("security", "pass1", 2), ("security", "later", 1)]
    assert [(row["name"], row["findings"]) for row in report["verifiers"]] == [("qa_pass", 0), ("a11y", 1)]
    assert [(row["review"], row["tokens"]["per_finding"]) for row in report["costs"] if row["tokens"]] == [
        ("a11y", 20_000),
        ("security", 30_000),
    ]
    assert [row["loop"] for row in report["later_passes"]] == ["security"]
    assert report["capped_loops"][-1]["loop"] == "security"
    assert report["coverage"]["partial_loops"] == {"plan": 0, "post_pr": 0, "security": 0}
    assert report["unplaced_tokens"] == []


def test_the_headline_the_charts_and_the_exports_name_them(viewer, stored):
    page = viewer.get(DETAILS)
    assert "0 after the PR, 3 in security review, 0 in QA and 1 in the a11y check." in text_of(page)
    assert "The a11y verifier: 20k tokens a finding. The Codex lane: 30k tokens a finding in security" in text_of(page)
    assert rows(page, "verifiers")["A11y verifier"][0] == "1"
    report = page.context["report"]
    assert "Security review: findings in a first pass" in [chart.title for chart in trend_charts(report)]
    for _, chart in page.context["sections"]:
        if chart:
            assert "A11y verifier" in [label["text"] for label in chart.figure["layout"]["annotations"]]
    assert "| Security review, Codex | 30k" in viewer.get("/reports/2026-W30.md?long=1").text
    assert "A11y verifier" in as_text(report, 200)
    lines = list(csv.DictReader(viewer.get("/reports/2026-W30.csv").text.splitlines()))
    assert {"security", "a11y"} <= {line["review"] for line in lines}


def test_their_numbers_lead_to_their_runs(viewer, stored):
    on_the_page = links(viewer.get(DETAILS), "/runs/?")
    urls = [url for text, url in on_the_page if "security" in url and not text.startswith("0")]
    assert urls
    assert all(listed(viewer.get(url)) == ["acme/shop#1"] for url in set(urls))


def test_the_run_list_the_run_page_and_the_summary_show_them(viewer, api, stored):
    run_list = viewer.get("/runs/")
    assert run_list.context["headings"][3:] == ["Security review", "A11y verifier"]
    cells = {run.pr: [str(cell) for _, cell in own][3:] for run, own, _ in run_list.context["rows"]}
    assert cells == {1: ["3", "1"], 2: ["not stated", "not stated"]}
    page = text_of(viewer.get(stored.get_absolute_url()))
    assert "Security review, Codex 90k" in page
    assert "A11y verifier 20k" in page
    summary = api("read").get(f"/api/v1/runs/{stored.pk}/summary/").text
    assert "| Security review, Codex | 2 | 1 | 90k |" in summary
    assert "| A11y verifier | 1 |  | 20k |" in summary


def test_many_other_loops_share_one_column_of_the_run_list(viewer):
    post(block(findings=found() | {name: {"pass1": {"codex": 2}} for name in ("api", "docs", "i18n", "perf", "sql")}))
    page = viewer.get("/runs/")
    assert len(page.context["headings"]) == 3
    assert "Other findings" in text_of(page)
    assert "Perf review: at least 2" in text_of(page)


@pytest.mark.parametrize(
    "role", ["security_reviewer", "Security-Review", "security", "review_security", "security_auditor_2"]
)
def test_a_role_pays_for_the_loop_that_it_names(role):
    keys = OPEN | {"tokens": None, "agents": [{"role": role, "tokens": 70}, {"role": "security_fixer", "tokens": 900}]}
    assert counted("tokens/security//codex", **keys) == {"spent": 70, "findings": 3}


def test_a_default_pattern_does_not_take_the_role_of_another_verifier():
    keys = {"verifiers": {"qa_pass": "ran", "qa_smoke": "ran"}, "qa_smoke_findings": 0}
    assert counted("tokens", **keys, tokens=spent(qa_smoke_verifier=5, qa_agent=7)) == {
        "qa_pass///spent": 7,
        "qa_smoke///spent": 5,
    }


def test_a_loop_and_a_verifier_of_one_name_each_pay_for_their_own():
    keys = OPEN | {"verifiers": {"security": "ran"}, "security_findings": 0, "a11y_findings": None}
    keys["tokens"] = spent(security_reviewer=70, security_verifier=5)
    assert counted("tokens/security", **keys) == {"/codex/spent": 70, "/codex/findings": 3, "//spent": 5}


def test_a_role_follows_its_loops_alias(viewer):
    settings = IngestSettings.current()
    settings.name_aliases = {"security": "appsec"}
    settings.save()
    post(block(**OPEN))
    costs = viewer.get("/reports/2026-W30.json").json()["costs"]
    assert {row["review"]: row["tokens_spent"] for row in costs}["appsec"] == 90_000


def test_settings_that_the_release_stored_need_no_new_roles(upgraded_release):
    post(block(9001, **OPEN, repo="acme/fresh"))
    costs = upgraded_release.get("/reports/2026-W30.json?repo=acme/fresh").json()["costs"]
    spent_by_review = {row["review"]: row["tokens_spent"] for row in costs}
    assert (spent_by_review["security"], spent_by_review["a11y"]) == (90_000, 20_000)
