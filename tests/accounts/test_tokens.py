import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from dialboard.accounts.models import Token, TokenScope
from postmortems.models import Document
from tests.support import block, text_of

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
