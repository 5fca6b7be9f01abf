"""Schemathesis on the OpenAPI schema. For a longer run, set API_EXAMPLES."""

import os

import pytest
import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from dialboard.accounts.models import Token, TokenScope
from tests.support import block
from tests.web.sample_requests import CHANGE, ESCAPE, PLAN, case, review, study

# The WSGI application closes a connection that it finds inside a transaction.
pytestmark = pytest.mark.django_db(transaction=True)

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
SEEDED = settings(
    max_examples=int(os.environ.get("API_EXAMPLES", "20")),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
LINES = "application/x-ndjson"
schemathesis.serializer.alias(["text/markdown", LINES], "text/plain")


@pytest.fixture
def operations(things):
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", get_wsgi_application())
    return {each.ok().label.replace("/api/v1", ""): each.ok() for each in schema.get_all_operations()}


@pytest.fixture
def send(things):
    _, secret = Token.objects.create_key(name="job", scopes=TokenScope.values)

    def checked(request):
        # In place, since a request that is meant to be wrong may bring a header of its own.
        request.headers["Authorization"] = f"Bearer {secret}"
        return request.call_and_validate(checks=CHECKS)

    return checked


def test_made_up_requests_get_answers_that_match_the_schema(operations, send):
    answered = set()
    for label, operation in operations.items():

        @SEEDED
        @given(
            st.tuples(st.just(label), st.one_of(*(operation.as_strategy(mode) for mode in schemathesis.GenerationMode)))
        )
        def attempt(drawn):
            if send(drawn[1]).status_code not in (401, 403):
                answered.add(drawn[0])

        attempt()
    assert answered == set(operations)


def test_sound_requests_get_answers_that_match_the_schema(operations, send, things):
    """Made-up ones seldom name something that exists, or hold a whole document."""
    results = study(case("d"), review("codex", "d", findings=[{"matches": [0]}]), review("scout", "d")).decode()
    rule = {"baseline": "codex", "candidate": "scout"}
    sound = {
        "POST /postmortems/": {"body": block(9), "media_type": "text/markdown"},
        "POST /plans/": {"body": PLAN},
        "POST /profiles/changes/": {"body": CHANGE},
        "POST /replay/": {"body": {"changes": [{"dial": "post_pr_passes", "to": 1}]}},
        "POST /escapes/": {"body": ESCAPE},
        "PATCH /escapes/{id}/": {"body": {"title": "A cart was lost"}, "path_parameters": {"id": things["escapes"]}},
        "DELETE /escapes/{id}/": {"path_parameters": {"id": things["escapes"]}},
        "POST /studies/registrations/": {"body": study(case("e")).decode(), "query": rule},
        "POST /studies/registrations/{id}/results/": {
            "body": results,
            "path_parameters": {"id": things["registrations"]},
        },
        "POST /studies/": {"body": results},
        "GET /studies/{id}/": {"path_parameters": {"id": things["studies"]}},
        "GET /runs/{id}/summary/": {"path_parameters": {"id": things["runs"]}},
        "GET /reports/{week}/": {"path_parameters": {"week": things["week"]}},
    }
    sound |= {label: {} for label in operations if label.startswith("GET") and label not in sound}
    assert set(operations) - set(sound) == {"POST /profiles/adopt/"}
    for label, parts in sound.items():
        assert send(operations[label].Case(**parts)).status_code in (200, 201, 204), label
