import io
import re

import jsonschema
import pytest
import yaml
from django.core.management import call_command

from dialboard.intake.api import EXAMPLE
from postmortems.models import StoredRun
from tests.reports.weeks import EVERY_KIND
from tests.support import block, post
from tests.web.test_access import API

POSTMORTEMS, RUNS, REPORT = "/api/v1/postmortems/", "/api/v1/runs/", "/api/v1/reports/{week}/"
TABLE, ADOPT, CHANGES = "/api/v1/profiles/", "/api/v1/profiles/adopt/", "/api/v1/profiles/changes/"
EVIDENCE, PLANS, ESCAPES = "/api/v1/evidence/", "/api/v1/plans/", "/api/v1/escapes/"
STUDIES, STUDY = "/api/v1/studies/", "/api/v1/studies/{id}/"
REGISTRATIONS, RESULTS = "/api/v1/studies/registrations/", "/api/v1/studies/registrations/{id}/results/"


@pytest.fixture
def schema(client):
    return client.get("/api/v1/schema/").json()


def test_the_openapi_schema_is_valid_with_no_warnings(schema):
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=io.StringIO())
    routes = {re.sub(r"<\w+:(\w+)>", r"{\1}", f"/api/v1/{route}/").replace("{pk}", "{id}") for route in API}
    assert set(schema["paths"]) == routes


def test_real_answers_conform_to_it(schema, api, client):
    job = api("ingest", "read")
    post(*EVERY_KIND, repo="acme/shop")
    answers = [(POSTMORTEMS, job.post(POSTMORTEMS, text, "text/plain")) for text in (EXAMPLE, EXAMPLE, "pr: [", "")]
    answers += [(POSTMORTEMS, job.post(POSTMORTEMS, {"file": "x"})), (RUNS, client.get(RUNS))]
    answers += [(RUNS, job.get(RUNS + query)) for query in ("", "?pr=x", "?page=9")]
    answers += [(REPORT, job.get(REPORT.format(week=week))) for week in ("2026-W30", "2026-W01", "x")]
    assert [r.status_code for _, r in answers] == [201, 200, 422, 422, 415, 401, 200, 400, 404, 200, 200, 400]
    assert answers[6][1].json()["count"] == StoredRun.objects.count()
    check_conform(schema, answers)


def test_so_do_those_of_the_table_plans_and_escapes(schema, api):
    job = api("read", "plan", "lead")
    post(block())
    change = {"version": 1, "profile": "zone-2", "dial": "qa_pass", "to": "full", "reason": "an escape"}
    more = {"dial": "plan_passes", "to": 2, "reason": "a large change"}
    plan = {"repo": "acme/shop", "item": "7", "zone": 2, "surfaces": [], "deviations": [more]}
    escape = {"repo": "acme/shop", "pr": 1, "title": "Totals are wrong"}
    bodies = [(ADOPT, {"profiles": {}}), (CHANGES, change), (PLANS, plan), (ESCAPES, escape)]
    answers = [
        (route, job.post(route, sent, "application/json")) for route, body in bodies for sent in (body, body, {})
    ]
    answers += [(route, job.get(route)) for route in (TABLE, EVIDENCE, ESCAPES)]
    assert [r.status_code for _, r in answers] == [201, 409, 400] * 2 + [201, 200, 400] * 2 + [200] * 3
    check_conform(schema, answers)


def check_conform(schema, answers):
    for route, response in answers:
        described = schema["paths"][route][response.request["REQUEST_METHOD"].lower()]["responses"]
        shape = described[str(response.status_code)]["content"]["application/json"]["schema"]
        jsonschema.Draft202012Validator(shape | {"components": schema["components"]}).validate(response.json())


def test_the_block_schema_is_public_and_accepts_the_examples(client):
    schema = client.get("/api/v1/block.schema.json").json()
    for text in (EXAMPLE, block()):
        jsonschema.validate(yaml.safe_load(text), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(block(zone=[9])), schema)


def test_the_docs_page_fetches_nothing_from_the_internet(db, client):
    sources = re.findall(r'(?:src|href)="([^"]+)"', client.get("/api/v1/docs/").text)
    assert sources
    assert {client.get(source).status_code if source.startswith("/") else source for source in sources} == {200}
