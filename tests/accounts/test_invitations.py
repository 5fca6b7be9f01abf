from datetime import timedelta
from urllib.parse import urlsplit

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from dialboard.accounts.models import Invitation, Person
from tests.support import text_of
from tests.web.forms import drawn_form

pytestmark = pytest.mark.django_db
PASSWORD = "tall green kettle"
ACCOUNT = {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}
NEW_PASSWORD = {"new_password1": PASSWORD, "new_password2": PASSWORD}


def invite(lead, role="viewer"):
    return lead.post("/team/people/", {"username": "bo", "role": role}).context["link"]


def test_the_first_link_creates_the_lead_once(client):
    link = Invitation.issue(None)
    assert link.split("/")[2] not in str(list(Invitation.objects.values()))
    assert "Create the lead's account" in text_of(client.get(link))
    assert "ada, lead" in text_of(client.post(link, ACCOUNT, follow=True))
    again = Client().post(link, ACCOUNT | {"username": "eve"})
    assert again.status_code == 404
    assert "has been used or has expired" in text_of(again)
    assert Person.objects.count() == 1


def test_a_weak_password_does_not_spend_the_link(client):
    link = Invitation.issue(None)
    assert "too short" in text_of(client.post(link, ACCOUNT | {"password1": "abc", "password2": "abc"}))
    assert client.post(link, ACCOUNT).status_code == 302


def test_a_first_link_is_void_once_there_is_a_lead(lead, client):
    assert client.post(Invitation.issue(None), ACCOUNT).status_code == 404


@pytest.mark.parametrize("role", ["viewer", "lead"])
def test_an_invitation_sets_a_password_once(lead, client, role):
    link = invite(lead, role)
    assert f"bo, {role}" in text_of(client.post(link, NEW_PASSWORD, follow=True))
    assert Client().get(link).status_code == 404
    assert Client().post("/sign-in/", {"username": "bo", "password": PASSWORD}).url == "/"


def test_opening_a_leads_invitation_signs_no_one_in(lead, client):
    client.get(invite(lead, "lead"))
    assert client.get("/team/").status_code == 302


@pytest.mark.parametrize(("days", "status"), [(6, 200), (8, 404)])
def test_an_invitation_lasts_a_week(lead, client, days, status):
    link = invite(lead)
    with time_machine.travel(timezone.now() + timedelta(days)):
        assert client.get(link).status_code == status


def test_a_new_link_replaces_the_old_one(lead, client):
    old = invite(lead)
    new = lead.post(f"/team/people/{Person.objects.get(username='bo').pk}/", {"action": "link"}).context["link"]
    assert [client.get(link).status_code for link in (old, new)] == [404, 200]


def test_a_username_is_taken_in_any_letter_case(lead):
    assert "already has that username" in text_of(lead.post("/team/people/", {"username": "LEAD", "role": "viewer"}))


def test_a_link_has_the_teams_address_whichever_the_lead_came_by(lead, settings):
    settings.PUBLIC_URL = urlsplit("https://dials.example:8443/")
    assert invite(lead).startswith("https://dials.example:8443/join/")


def test_a_reload_does_not_replace_the_link_that_was_shown(lead, client):
    form = drawn_form(lead.get("/team/"), "Add") | {"username": "bo"}
    link = lead.post("/team/people/", form).context["link"]
    assert "The link for bo was made" in text_of(lead.post("/team/people/", form, follow=True))
    assert client.get(link).status_code == 200
