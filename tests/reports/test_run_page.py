"""What a run's page says of where its values came from, and how its forms act."""

import pytest

from dialboard.display.value_labels import label_of
from postmortems.corrections import correctable
from postmortems.models import Decision, StoredRun
from tests.reports.weeks import DETAILS, EVERY_KIND, found, links, rows, spent
from tests.rules.counts import listed, review
from tests.support import block, post, text_of
from tests.web.forms import drawn_form


def correction(lead, url, path, value):
    return drawn_form(lead.get(url), "Correct") | {"path": path, "value": value, "reason": "checked by hand"}


def correct(lead, url, path, value):
    return lead.post(f"{url}correct/", correction(lead, url, path, value), follow=True)


def reviewed(ids, **keys):
    return block(**listed("1/1", review(1, "codex", ids, **keys), lanes="single"))


def report_of(client):
    return client.get("/reports/2026-W30.json").json()


def test_the_lead_settles_two_documents_that_list_a_review_differently(lead, viewer):
    post(reviewed(["A", "B", "C"]))
    url = post(reviewed(["A"])).run.get_absolute_url()
    assert "Plan review, Codex, pass 1: findings [A, B, C] [A]" in text_of(viewer.get(url))

    address = dict(links(lead.get(url), url))["Settle it"]
    form = drawn_form(lead.get(address), "Correct") | {"value": "[A]", "reason": "B and C were another run's"}
    page = lead.post(f"{url}correct/", form, follow=True)

    assert "Settled by a correction: [A]" in text_of(page)
    assert report_of(lead)["lanes"][0]["findings"] == 1


def test_the_page_says_where_each_value_came_from(lead):
    url = post(block(wall_clock="1:00")).run.get_absolute_url()
    assert "Where each value came from Every value The postmortem" in text_of(lead.get(url))
    page = text_of(correct(lead, url, "wall_clock", "2:00"))
    assert "Wall clock A correction Every other value The postmortem" in page
    assert "Wall clock 2 h 0 min from a correction" in page


def test_a_reverted_run_shows_on_its_page_in_the_list_and_in_the_report(viewer):
    stored = post(block(1, acceptance="merged as-is, and reverted a day later"), block(2))[0].run
    assert "This run was reverted after it merged." in text_of(viewer.get(stored.get_absolute_url()))
    assert text_of(viewer.get("/runs/")).count("reverted") == 1
    page = viewer.get(DETAILS)
    assert "1 run was reverted after merging." in text_of(page)
    assert rows(page, "acceptance")["Reverted (also counted in a row above)"] == ["1"]
    assert report_of(viewer)["reverted"] == 1


def test_a_double_click_makes_one_correction(lead):
    url = post(block(findings=found(2))).run.get_absolute_url()
    form = correction(lead, url, "zone", "1")
    pages = [lead.post(f"{url}correct/", form, follow=True) for _ in range(2)]
    assert Decision.objects.count() == 1
    assert "Corrected. “Zone at the start” is now 1." in text_of(pages[0])


def test_a_refused_correction_keeps_what_was_typed(lead):
    url = post(block()).run.get_absolute_url()
    page = correct(lead, url, "passes.plan.cap", "plenty")
    typed = drawn_form(page, "Correct")
    assert (typed["path"], typed["value"], typed["reason"]) == ("passes.plan.cap", "plenty", "checked by hand")
    assert "Nothing was changed." in text_of(page)


@pytest.mark.parametrize(("path", "value", "key"), [("repo", "acme/web", "acme/web#1"), ("pr", "#7", "acme/shop#7")])
def test_correcting_its_address_moves_the_run_and_its_link(lead, path, value, key):
    url = post(block()).run.get_absolute_url()
    assert correct(lead, url, path, value).context["run"].key == key
    assert lead.get(url, follow=True).context["run"].key == StoredRun.objects.get().key == key


def test_a_move_onto_a_deleted_run_is_refused_in_view(lead):
    gone, kept = (outcome.run.get_absolute_url() for outcome in post(block(1), block(2)))
    lead.post(f"{gone}decide/", {"action": "delete", "reason": "a test"})
    assert "Refused: That would join this run to acme/shop#1" in text_of(correct(lead, kept, "pr", "1"))
    assert StoredRun.objects.get().key == "acme/shop#2"


@pytest.mark.parametrize(
    ("document", "path"),
    [
        (reviewed(["A"], tokens=5), "reviews.plan.pass1.codex.tokens"),
        (block(findings=found(1), agents=[{"role": "plan-reviewer", "tokens": 5}]), "agents.plan_reviewer.tokens"),
        (block(findings=found(1), tokens=spent(plan_reviewer=5)), "tokens.codex.by_role.plan_reviewer"),
    ],
)
def test_corrected_tokens_reach_the_report(lead, document, path):
    correct(lead, post(document).run.get_absolute_url(), path, "50k")
    assert report_of(lead)["costs"][0]["tokens"]["per_finding"] == 50_000


def test_every_field_on_offer_has_a_label_of_its_own_with_no_code_name(db):
    post(*EVERY_KIND, repo="acme/shop")
    for stored in StoredRun.objects.all():
        labels = [str(label_of(path)) for path in correctable(stored.run)]
        assert len(set(labels)) == len(labels)
        assert [label for label in labels if "_" in label or "pass1" in label or not label[0].isupper()] == []
