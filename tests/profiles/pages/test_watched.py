"""Audits, proposals and the budget, as the lead meets them."""

from datetime import timedelta

import pytest
from django.utils import timezone

from dialboard.profiles import changes
from dialboard.profiles.board import Board
from dialboard.profiles.models import StoredPlan
from dialboard.rules.table import RefusedError
from tests.profiles.acts import ENOUGH, adopt, ask, run, set_dial, signed
from tests.profiles.pages.acts import QA, links, press
from tests.support import text_of


@pytest.fixture
def audits(wait):
    """Plans that audit zone-2's QA, which has just gone down."""
    adopt({"zone-2/docs": {"qa_pass": "off"}})
    run(ENOUGH)
    set_dial("zone-2", "qa_pass", "off")
    wait(1)
    return (stored.public_id for item in range(500) if (stored := ask(item)).plan.audited)


def report(audits, *findings):
    return [run(plan=next(audits), qa_findings=found).key for found in findings]


def deviate(*findings):
    """Zone 3 runs that asked for QA."""
    for found in findings:
        run(zone=3, deviations="it is risky", qa_findings=found, agents=[{"role": "qa", "tokens": 1000}])


def follow(client, page, text, part):
    (url,) = [url for said, url in links(page) if said == text and part in url]
    return client.get(url)


def named(page):
    return {text for text, _ in links(page) if text.startswith("acme/shop#")}


def test_an_audits_numbers_lead_to_the_runs_since_the_last_answer(audits, wait, lead):
    report(audits, 1, 1, 1)
    press(lead, QA, "keep")
    wait(1)
    hit, *clean = report(audits, 1, 0, 0)
    page = lead.get(QA)
    assert "Of 3 audits at the old setting (trimmed), 1 caught something, 2 found nothing and 0 gave" in text_of(page)
    assert named(follow(lead, page, "1", "audits=")) == {hit}
    assert named(follow(lead, page, "2", "audits=")) == set(clean)
    assert lead.get(QA, {"audits": "some"}).status_code == 400


def test_audits_with_no_run_are_told_apart(audits, viewer):
    next(audits)
    StoredPlan.objects.update(at=timezone.now() - timedelta(14))
    assert "0 gave no answer and 1 never reported" in text_of(viewer.get(QA))


@pytest.mark.parametrize(
    ("change", "details"),
    [(changes.set_tolerance, (0.25,)), (changes.add_row, (2, "fix")), (changes.remove_row, ("zone-2/docs",))],
)
def test_what_could_silence_an_alarm_waits_for_its_answer(audits, lead, change, details):
    report(audits, 1, 1, 1)
    with pytest.raises(RefusedError, match="Answer the audit alarm on qa_pass in zone-2 first"):
        change(signed(), *details)
    changes.add_row(signed(), 1, "fix")
    changes.set_tolerance(signed(), 0.05)
    press(lead, QA, "restore")
    assert change(signed(), *details).number == Board().version


def test_a_proposals_page_leads_to_its_runs(wait, lead):
    adopt()
    deviate(1, 1, 1, 0)
    page = lead.get("/profiles/zone-3/qa_pass/?to=trimmed")
    assert "Proposal: raise it to trimmed. 3 of 4 runs that deviated above off paid off." in text_of(page)
    assert [len(named(follow(lead, page, text, "/runs/"))) for text in ("3", "4 runs")] == [3, 4]


def test_the_budget_widens_on_its_evidence_and_its_figures_start_again(wait, lead):
    adopt()
    run(qa_findings=1, agents=[{"role": "qa", "tokens": 5000}])
    deviate(1, 1, 1)
    two = {"plan_passes": 3}
    assert ask(1, wishes=two).plan.over_budget
    assert "The budget is 2 notches" in press(lead, "/deviations/", "budget", notches=2)
    assert not ask(2, wishes=two).plan.over_budget
    assert "the pay-off score is 1," in press(lead, "/deviations/", "budget", notches=3)
    wait(1)
    deviate(1, 1, 0, "failed")
    page = lead.get("/deviations/")
    assert "Paid off 2 of 3 runs 1 more gave no answer" in text_of(page)
    figures = [("2", "budget="), ("3 runs", "budget="), ("1", "budget="), ("1.5k", "budget="), ("5k", "/runs/")]
    assert [len(named(follow(lead, page, *figure))) for figure in figures] == [2, 3, 1, 3, 1]


def test_a_cell_says_that_its_row_restarted(audits, lead):
    assert "This row restarted on 22 July 2026." in text_of(lead.get("/profiles/zone-2/frontend/"))
    assert "This row restarted" not in text_of(lead.get("/profiles/zone-1/frontend/"))
