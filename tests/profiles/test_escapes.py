import pytest

from dialboard.profiles.models import Escape
from tests.profiles.acts import REPO, adopt, ask, run
from tests.profiles.pages.acts import links
from tests.support import text_of
from tests.web.forms import drawn_form

pytestmark = pytest.mark.usefixtures("wait")


def record(api, stored, title="Totls are wrong", **keys):
    body = {"repo": REPO, "pr": stored.pr, "title": title, **keys}
    return api("ingest").post("/api/v1/escapes/", body, "application/json").json()


def test_an_escape_has_the_settings_that_ran_and_not_those_that_were_planned(api):
    adopt({"zone-0": {"effort.implementer": "max"}})
    stored = run(
        zone=0,
        plan=ask(zone=0).public_id,
        passes={"plan": "skipped", "post_pr": 2},
        findings={"post_pr": {"pass1": {"codex": 1}, "later": {"codex": 0}}},
    )
    assert record(api, stored)["settings"] == {
        "plan_lanes": "off",
        "plan_passes": 0,
        "post_pr_lanes": "single",
        "post_pr_passes": 2,
        "frontend": "off",
        "qa_pass": "trimmed",
    }


def test_a_frontend_verifier_that_ran_had_its_planned_setting_and_was_not_off(api):
    adopt()
    for zone, had in (0, "if_visible"), (3, "if_needed"):
        stored = run(zone=zone, plan=ask(zone, zone).public_id, verifiers={"frontend": "ran"})
        assert record(api, stored)["settings"]["frontend"] == had


def test_the_lead_edits_and_removes_one(api, lead, viewer):
    record(api, run(), severity="low")
    url = dict(links(lead.get("/escapes/")))["Edit or remove"]
    assert "Edit or remove" not in text_of(viewer.get("/escapes/"))
    assert viewer.post(url, {"form": "remove"}).status_code == 403

    edited = drawn_form(lead.get(url), "Save") | {"title": "Totals are wrong"}
    assert "The escape is saved." in text_of(lead.post(url, edited, follow=True))
    assert list(Escape.objects.values_list("title", "severity")) == [("Totals are wrong", "low")]

    removal = drawn_form(lead.get(url), "Remove the escape")
    assert "is removed." in text_of(lead.post(url, removal, follow=True))
    assert lead.post(url, removal, follow=True).status_code == 200
    assert not Escape.objects.exists()


def test_a_stale_or_bad_edit_is_refused_and_keeps_what_was_typed(api, lead):
    stored = run()
    record(api, stored, "Another")
    url = f"/escapes/{record(api, stored)['id']}/"
    stale = drawn_form(lead.get(url), "Save")
    lead.post(url, drawn_form(lead.get(url), "Save") | {"severity": "high"})
    refused = lead.post(url, stale | {"title": "My wording"})
    assert "changed after you opened the page" in text_of(refused)
    assert drawn_form(refused, "Save").items() >= {"title": "My wording", "severity": "high"}.items()
    assert "another escape with that title" in text_of(lead.post(url, {"form": "edit", "title": "Another"}))


def test_a_job_with_the_leads_scope_corrects_and_removes_one(api):
    url = f"/api/v1/escapes/{record(api, run(), severity='low', link='https://acme.test/1')['id']}/"
    assert api("ingest").patch(url, {"title": "x"}, "application/json").status_code == 403
    assert api("ingest").delete(url).status_code == 403
    job = api("lead")
    assert job.patch(url, {"title": None}, "application/json").status_code == 400
    answer = job.patch(url, {"title": "Totals are wrong", "link": None}, "application/json").json()
    assert (answer["title"], answer["severity"], answer["link"]) == ("Totals are wrong", "low", None)
    assert [job.delete(url).status_code for _ in range(2)] == [204, 404]
