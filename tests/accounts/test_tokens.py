import re
from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from dialboard.accounts.models import Person, Token, TokenScope
from dialboard.web.models import Submission
from postmortems.models import Document
from tests.support import block, text_of
from tests.web.forms import drawn_form

ROUTES = [
    ("POST", "/api/v1/postmortems/", "ingest"),
    ("POST", "/api/v1/postmortems", "ingest"),
    ("GET", "/api/v1/runs/", "read"),
    ("GET", "/api/v1/runs", "read"),
    ("GET", "/api/v1/reports/2026-W30/", "read"),
]


def bearer(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"})


@pytest.mark.parametrize(("method", "url", "scope"), ROUTES)
def test_a_route_needs_a_token_with_its_scope(api, lead, client, settings, method, url, scope):
    settings.PUBLIC_READ = True
    for stranger in (client, lead):
        response = stranger.generic(method, url, block())
        assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")
        assert "Authorization: Bearer TOKEN" in response.json()["detail"]
    response = api(*set(TokenScope.values) - {scope}).generic(method, url, block())
    assert (response.status_code, response.json()) == (403, {"detail": f"This token lacks the scope “{scope}”."})
    assert not Document.objects.exists()
    assert api(scope).generic(method, url, block()).status_code == (201 if method == "POST" else 200)


def test_a_token_is_shown_once_and_stored_hashed(lead):
    response = lead.post("/team/tokens/", {"name": "nightly", "scopes": ["read"]})
    secret = response.context["secret"]
    assert secret in text_of(response)
    assert "no-store" in response["Cache-Control"]
    assert bearer(secret).get("/api/v1/runs/").status_code == 200
    kept = [list(Token.objects.values()), Session.objects.get().get_decoded(), lead.get("/team/").text, lead.cookies]
    assert secret.partition(".")[2] not in str(kept)


def test_a_revoked_token_stops_working(lead):
    token, secret = Token.objects.create_key(name="old", scopes=["read"])
    assert "Revoked old." in text_of(lead.post(f"/team/tokens/{token.prefix}/revoke/", follow=True))
    response = bearer(secret).get("/api/v1/runs/")
    assert (response.status_code, response.json()) == (401, {"detail": "This token is unknown or was revoked."})


@pytest.mark.parametrize("secret", ["", ".", "{prefix}", "{prefix}.wrong", "{prefix}.é", "\0", "x" * 5000])
def test_a_wrong_secret_is_refused(db, secret):
    token, _ = Token.objects.create_key(name="job", scopes=["read"])
    assert bearer(secret.format(prefix=token.prefix)).get("/api/v1/runs/").status_code == 401


@pytest.mark.parametrize("form", [{"name": "x"}, {"scopes": "read"}, {"name": "x", "scopes": "root"}])
def test_a_token_needs_a_name_and_known_scopes(lead, form):
    assert lead.post("/team/tokens/", form).context["token_form"].errors
    assert not Token.objects.exists()


def test_a_double_click_or_a_reload_makes_one_token(lead):
    form = drawn_form(lead.get("/team/"), "Make the token") | {"name": "nightly"}
    secret = lead.post("/team/tokens/", form).context["secret"]
    again = text_of(lead.post("/team/tokens/", form, follow=True))
    assert Token.objects.count() == 1
    assert "The token nightly was made, and is shown only once." in again
    assert secret not in again + str(list(Submission.objects.values()))


def test_the_page_says_who_made_each_token(lead):
    lead.post("/team/tokens/", {"name": "from-page", "scopes": "read"})
    call_command("token", "create", "from-shell", "--scope", "read", stdout=StringIO())
    Token.objects.create_key(name="older", scopes=["read"])
    said = text_of(lead.get("/team/"))
    assert re.search(r"from-page \S+ read · made \d+ \w+ \d+ by lead · no use recorded", said)
    assert re.search(r"from-shell \S+ read · made \d+ \w+ \d+ on the command line", said)
    assert re.search(r"older \S+ read · made \d+ \w+ \d+ \(by whom is not recorded\)", said)


def test_the_last_use_is_written_at_most_every_ten_minutes(lead, api, time_machine):
    reader = api("read")
    start = timezone.now().replace(hour=9, minute=0)
    for minutes, shown in ((0, "09:00"), (9, "09:00"), (10, "09:10")):
        time_machine.move_to(start + timedelta(minutes=minutes), tick=False)
        reader.get("/api/v1/runs/")
        assert re.search(rf"last used \d+ \w+ \d+, {shown}", text_of(lead.get("/team/")))


@pytest.fixture
def secret_of_other_lead(db):
    other = Client()
    other.force_login(Person.objects.create_user("bo", role="lead"))
    return other.post("/team/tokens/", {"name": "bos-job", "scopes": "read"}).context["secret"]


def remove(lead, name):
    return lead.post(f"/team/people/{Person.objects.get(username=name).pk}/", {"action": "remove"}, follow=True)


@pytest.mark.parametrize("role_by_then", ["lead", "viewer"])
def test_removing_a_lead_offers_to_revoke_their_tokens(lead, secret_of_other_lead, role_by_then):
    lead.post("/team/tokens/", {"name": "mine", "scopes": "read"})
    Token.objects.create_key(name="older", scopes=["read"])
    Person.objects.filter(username="bo").update(role=role_by_then)
    offer = remove(lead, "bo")
    assert [token.name for token in offer.context["tokens_left"]] == ["bos-job", "older"]
    assert "Revoked 1 token." in text_of(
        lead.post("/team/", drawn_form(offer, "Revoke the ticked tokens"), follow=True)
    )
    assert bearer(secret_of_other_lead).get("/api/v1/runs/").status_code == 401
    assert Token.objects.get(revoked=True).name == "bos-job"


def test_a_token_that_is_kept_works_and_says_that_its_maker_was_removed(lead, secret_of_other_lead):
    remove(lead, "bo")
    Person.objects.create_user("bo", role="lead")
    assert "by bo, who was removed" in text_of(lead.get("/team/"))
    assert bearer(secret_of_other_lead).get("/api/v1/runs/").status_code == 200


def test_removing_someone_with_no_token_offers_nothing(lead, viewer):
    Token.objects.create_key(name="older", scopes=["read"])
    assert "Revoke the ticked tokens" not in text_of(remove(lead, "viewer"))
