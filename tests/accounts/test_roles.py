import pytest
from django.apps import apps
from django.test import Client

from dialboard.accounts.models import CostSettings, Person, Token
from postmortems.models import IngestSettings
from tests.support import block, post, text_of

READS = ["/", "/reports/2026-W30/", "/reports/2026-W30.csv", "/runs/", "/runs/corrections/", "{run}", "/inbox/"]
READS += ["{document}", "{document}download/"]
WRITES = {
    "/paste/": {"text": block(2), "save": ""},
    "{document}fix/": {"text": block(3), "save": ""},
    "{document}dismiss/": {},
    "{run}correct/": {"path": "zone", "value": "1", "reason": "typo"},
    "{run}decide/": {"action": "delete", "reason": "test"},
    "/team/people/": {"username": "eve", "role": "lead"},
    "/team/people/{person}/": {"action": "lead"},
    "/team/tokens/": {"name": "mine", "scopes": "lead"},
    "/team/tokens/{prefix}/revoke/": {},
    "/settings/": {"time_zone": "Asia/Tokyo", "primary_lane": "codex", "currency": "€"},
}


@pytest.fixture
def places(viewer):
    run, unreadable = post(block(), "zone: 1\nzone: 2\n")
    CostSettings.current()
    return {
        "run": run.run.get_absolute_url(),
        "document": unreadable.document.get_absolute_url(),
        "person": Person.objects.get(username="viewer").pk,
        "prefix": Token.objects.create_key(name="job", scopes=["read"])[0].prefix,
    }


def everything():
    return [list(model.objects.values()) for model in apps.get_models() if model._meta.app_label != "sessions"]


@pytest.mark.parametrize("url", WRITES)
def test_only_a_lead_changes_anything(places, lead, viewer, client, api, settings, url):
    settings.PUBLIC_READ = True
    with_token, forged = api("lead", "ingest"), Client(enforce_csrf_checks=True)
    forged.cookies = lead.cookies
    before, address = everything(), url.format(**places)
    answers = [each.post(address, WRITES[url]).status_code for each in (viewer, forged, client, with_token)]
    assert answers == [403, 403, 302, 302]
    assert everything() == before
    lead.post(address, WRITES[url])
    assert everything() != before


def test_a_buttons_address_leads_back_to_a_page_and_changes_nothing(places, lead):
    before = everything()
    assert {lead.get(url.format(**places), follow=True).status_code for url in WRITES} == {200}
    assert everything() == before


@pytest.mark.parametrize(("public", "status"), [(False, 302), (True, 200)])
def test_reading_needs_a_sign_in_unless_it_is_public(places, viewer, client, settings, public, status):
    settings.PUBLIC_READ = public
    assert {client.get(url.format(**places)).status_code for url in READS} == {status}
    assert {viewer.get(url.format(**places)).status_code for url in READS} == {200}
    for url in ("/team/", "/settings/", "/paste/"):
        assert (client.get(url).url, viewer.get(url).status_code) == (f"/sign-in/?next={url}", 403)


def test_a_viewer_is_offered_no_buttons_that_write(places, viewer):
    assert {viewer.get(url.format(**places)).text.count('method="post"') for url in ("{run}", "/inbox/")} == {1}


def test_signing_in_from_a_public_page_keeps_its_filters(db, client, settings):
    settings.PUBLIC_READ = True
    assert 'href="/sign-in/?next=/runs/%3Fzone%3D1"' in client.get("/runs/?zone=1").text


def test_a_change_of_role_or_a_removal_acts_at_once(places, lead, viewer):
    for action, status in (("lead", 200), ("viewer", 403), ("remove", 302)):
        lead.post(f"/team/people/{places['person']}/", {"action": action})
        assert viewer.get("/team/").status_code == status


@pytest.mark.parametrize("action", ["viewer", "remove"])
def test_the_team_always_has_a_lead(lead, action):
    response = lead.post(f"/team/people/{Person.objects.get().pk}/", {"action": action}, follow=True)
    assert "Another lead must" in text_of(response)
    assert Person.lead_exists()


def test_a_lead_who_was_demoted_while_waiting_demotes_nobody(lead, monkeypatch):
    other = Person.objects.create_user("other", role="lead")

    def demoted_while_waiting():
        Person.objects.filter(username="lead").update(role="viewer")
        return IngestSettings.objects.all()

    monkeypatch.setattr(IngestSettings.objects, "select_for_update", demoted_while_waiting)
    assert lead.post(f"/team/people/{other.pk}/", {"action": "viewer"}).status_code == 403
    assert Person.objects.get(pk=other.pk).is_lead
