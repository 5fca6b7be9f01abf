"""Who may do what, on every route."""

from contextlib import contextmanager

import pytest
from django.db import connection, transaction
from django.test import Client

from tests.web.routes import address, every_route

READ, INGEST, PLAN, LEAD_SCOPE = ({f"{scope} token"} for scope in ("read", "ingest", "plan", "lead"))
NO_ONE = set()
LEAD = {"lead"}
SIGNED_IN = {"viewer", *LEAD}
READERS = {"public", *SIGNED_IN}
ANYONE = {"nobody", *READERS, *READ, *INGEST, *PLAN, *LEAD_SCOPE}

# Who may GET, and who may POST.
OPEN = (ANYONE, ANYONE)
PAGE = (READERS, SIGNED_IN)  # It has no form, so a POST only reads.
PAGE_WITH_FORMS = (READERS, LEAD)
LEADS = (LEAD, LEAD)

TABLE = {
    "": PAGE,
    "reports/": PAGE,
    "reports/details/": PAGE,
    "reports/<week:week>/": PAGE,
    "reports/<week:week>/details/": PAGE,
    "reports/<week:week>.<slug:suffix>": PAGE,
    "reports/<week:week>/revision-<int:revision>.<slug:suffix>": PAGE,
    "digest/": LEADS,
    "bill/": PAGE,
    "runs/": PAGE,
    "runs/corrections/": PAGE,
    "runs/<slug:pk>/": PAGE,
    "runs/<slug:pk>/correct/": LEADS,
    "runs/<slug:pk>/decide/": LEADS,
    "runs/<slug:pk>/escape/": LEADS,
    "inbox/": PAGE,
    "paste/": LEADS,
    "documents/<int:pk>/": PAGE,
    "documents/<int:pk>/download/": PAGE,
    "documents/<int:pk>/fix/": LEADS,
    "documents/<int:pk>/dismiss/": LEADS,
    "documents/<int:pk>/accept/": LEADS,
    "sources/": PAGE_WITH_FORMS,
    "sources/<int:pk>/": LEADS,
    "sources/transcripts/": PAGE_WITH_FORMS,
    "studies/": PAGE_WITH_FORMS,
    "studies/<int:pk>/": PAGE_WITH_FORMS,
    "studies/<int:pk>.<slug:suffix>": PAGE,
    "studies/<int:pk>/cases/": PAGE,
    "studies/compare/": PAGE,
    "studies/escapes.jsonl": PAGE,
    "studies/judging/<int:pk>/": LEADS,
    "studies/registrations/<int:pk>/": PAGE_WITH_FORMS,
    "studies/shadows/<str:lane>/": PAGE_WITH_FORMS,
    "profiles/": PAGE_WITH_FORMS,
    "profiles.<slug:suffix>": PAGE,
    "profiles/history/": PAGE_WITH_FORMS,
    "profiles/rules/": PAGE_WITH_FORMS,
    "profiles/<path:profile>/<str:name>/": PAGE_WITH_FORMS,
    "plans/": PAGE,
    "plans/<slug:pk>/": PAGE_WITH_FORMS,
    "deviations/": PAGE_WITH_FORMS,
    "escapes/": PAGE_WITH_FORMS,
    "escapes/<int:pk>/": PAGE_WITH_FORMS,
    "replay/": PAGE,
    "cuts/": PAGE,
    "reviewers/": PAGE_WITH_FORMS,
    "reviewers/findings/": PAGE,
    "reviewers/matches/": PAGE,
    "reviewers/matches/decide/": LEADS,
    "savings/": PAGE_WITH_FORMS,
    "savings/start/": LEADS,
    "savings/cancel/": LEADS,
    "sign-in/": OPEN,
    "sign-out/": (NO_ONE, ANYONE),
    "password/": (SIGNED_IN, SIGNED_IN),
    "join/<slug:secret>/": OPEN,
    "settings/": LEADS,
    "team/": LEADS,
    "team/people/": LEADS,
    "team/people/<int:pk>/": LEADS,
    "team/tokens/": LEADS,
    "team/tokens/<slug:prefix>/revoke/": LEADS,
    "assets/plotly-<str:version>.js": (ANYONE, NO_ONE),
    "healthz": OPEN,
    "api/v1/block.schema.json": OPEN,
    "api/v1/schema/": (ANYONE, NO_ONE),
    "api/v1/docs/": (ANYONE, NO_ONE),
}
API = {
    "postmortems": (NO_ONE, INGEST),
    "runs": (READ, NO_ONE),
    "runs/<slug:pk>/summary": (READ | INGEST, NO_ONE),
    "reports/<str:week>": (READ, NO_ONE),
    "evidence": (READ, NO_ONE),
    "replay": (NO_ONE, READ),
    "cuts": (READ, NO_ONE),
    "profiles": (READ, NO_ONE),
    "profiles/adopt": (NO_ONE, LEAD_SCOPE),
    "profiles/changes": (NO_ONE, LEAD_SCOPE),
    "plans": (NO_ONE, PLAN),
    "savings": (READ, NO_ONE),
    "plans/table": (PLAN, NO_ONE),
    "collect": (INGEST, NO_ONE),
    "escapes": (READ, INGEST | LEAD_SCOPE),
    "escapes/<int:pk>": (NO_ONE, NO_ONE),  # It takes PATCH and DELETE.
    "studies": (READ, INGEST | LEAD_SCOPE),
    "studies/<int:pk>": (READ, NO_ONE),
    "studies/registrations": (READ, LEAD_SCOPE),
    "studies/registrations/<int:pk>/results": (NO_ONE, INGEST | LEAD_SCOPE),
}
TABLE |= {f"api/v1/{route}{slash}": who for route, who in API.items() for slash in ("/", "")}


@contextmanager
def writes_undone():
    """The statements that would have changed the database."""
    writes = []

    def note(execute, sql, *rest):
        if not sql.lstrip("( ").startswith(("SELECT", "SAVEPOINT", "RELEASE", "ROLLBACK")):
            writes.append(sql)
        return execute(sql, *rest)

    with transaction.atomic(), connection.execute_wrapper(note):
        yield writes
        transaction.set_rollback(True)


def is_refusal(response):
    return response.status_code in (401, 403, 405) or response.get("Location", "").startswith("/sign-in/?next=")


def test_the_table_has_every_route():
    assert sorted(every_route()) == sorted(TABLE)


@pytest.mark.parametrize("who", sorted(ANYONE))
def test_each_may_do_what_the_table_says_and_a_refusal_writes_nothing(things, lead, viewer, api, settings, who):
    settings.PUBLIC_READ = who == "public"
    client = api(who.split()[0]) if "token" in who else {"lead": lead, "viewer": viewer}.get(who, Client())
    session, faults = client.cookies.output(header=""), []
    for route, allowed in TABLE.items():
        for method, may in zip(("GET", "POST"), allowed, strict=True):
            client.cookies.load(session)
            with writes_undone() as writes:
                response = client.generic(method, address(route, things))
            if is_refusal(response) == (who in may) or response.status_code == 404:
                faults.append((method, route, response.status_code))
            if who in may:
                writes = [sql for sql in writes if not sql.startswith('UPDATE "team_token" SET "last_used"')]
            if writes and (who not in may or method == "GET" or allowed == PAGE):
                faults.append((method, route, writes[0]))
            if who not in may and method == "GET" and may and route.startswith("api/"):
                assert response.status_code == (403 if "token" in who else 401), route
    assert faults == []


def test_no_page_takes_a_post_without_its_csrf_token(things, lead):
    client = Client(enforce_csrf_checks=True)
    client.cookies = lead.cookies
    with writes_undone() as writes:
        answers = {client.post(address(route, things)).status_code for route in TABLE if not route.startswith("api/")}
    assert (answers, writes) == ({403}, [])


def test_a_write_is_noticed(things, lead):
    with writes_undone() as writes:
        lead.post(address("team/tokens/<slug:prefix>/revoke/", things))
    assert writes
