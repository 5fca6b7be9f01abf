"""What PostgreSQL refuses and SQLite takes: NUL, text longer than its column, and integers out of range."""

import re
from urllib.parse import quote, urljoin

import pytest
from django.apps import apps
from django.db import connection, models, transaction

from tests.support import block
from tests.web.forms import Forms
from tests.web.routes import PARAMETER, address, every_route
from tests.web.sample_requests import CHANGE, ESCAPE, PLAN, case, review, study

# Some letters grow when they are normalised or put in lower case.
ODD = ["a\0b", "x" * 600, "İﷺ" * 30, str(2**31), "9" * 30]
QUERIES = {
    "studies/<int:pk>/cases/": ["case", "group", "split", "lane", "page"],
    "studies/compare/": ["a", "b"],
    "studies/escapes.jsonl": ["scorer"],
    "studies/shadows/<str:lane>/": ["show", "page"],
    "profiles/rules/": ["surface"],
    "profiles/<path:profile>/<str:name>/": ["to"],
    "deviations/": ["status", "repo", "change_type", "page"],
    "reviewers/": ["period", "repo"],
    "reviewers/findings/": ["lane", "page"],
    "cuts/": ["goal", "cut", "period", "repo", "page"],
    "replay/": ["dial", "target", "profile", "repo"],
    "runs/": ["q", "change_type", "behind", "other_than"],
}


@pytest.fixture
def faults(things):
    """Sends a request, undoes it, and notes a crash or anything that only SQLite would have taken."""

    class Faults(list):
        def send(self, method, *arguments, **options):
            tables = set()

            def watch(execute, sql, values, *rest):
                assert not re.search(r"(?<!\\)\\(?:x00|u0000)", repr([v for v in values or () if isinstance(v, str)]))
                tables.update(re.findall(r'^(?:INSERT[ A-Z]*INTO|UPDATE) "(\w+)"', sql))
                return execute(sql, values, *rest)

            try:
                with transaction.atomic(), connection.execute_wrapper(watch):
                    assert method(*arguments, **options).status_code < 500
                    assert list(too_large(tables)) == []
                    transaction.set_rollback(True)
            except Exception as error:
                self.append(f"{arguments!r:.300}: {error!r:.200}")

    return Faults()


def too_large(tables):
    for model in apps.get_models():
        for row in model.objects.all() if model._meta.db_table in tables else ():
            for field in model._meta.concrete_fields:
                value = field.value_from_object(row)
                if isinstance(field, models.CharField) and len(value or "") > field.max_length:
                    yield field
                if type(field) is models.IntegerField and abs(value or 0) >= 2**31:
                    yield field


def test_in_a_path(things, faults, lead, api):
    token = api("read", "ingest")
    for route in every_route():
        client = token if route.startswith("api/") else lead
        for name in PARAMETER.findall(route):
            for odd in ODD:
                faults.send(client.get, url := address(route, things, **{name: quote(odd)}))
                faults.send(client.post, url)
    assert faults == []


def test_in_a_query(things, faults, lead):
    for route, names in QUERIES.items():
        url = address(route, things)
        for name in names:
            for odd in ODD:
                faults.send(lead.get, f"{url}{'&' if '?' in url else '?'}{name}={quote(odd)}")
    assert faults == []


def test_in_a_form(things, faults, lead):
    forms = {}
    for url in (address(route, things) for route in every_route() if not route.startswith(("api/", "assets/"))):
        for method, action, fields in Forms(lead.get(url).text).found:
            if "password" not in url and "join" not in url:
                forms[method, fields.get("form"), *fields] = (method, urljoin(url, action), fields)
    assert len(forms) > 20
    for method, url, fields in forms.values():
        for name in fields.keys() - {"form"}:
            for odd in ODD:
                faults.send(getattr(lead, method), url, fields | {name: odd})
    assert faults == []


def test_in_a_body(faults, api):
    send = api("ingest", "plan", "lead").post
    bodies = {
        "plans": PLAN | {"change_type": "docs"},
        "profiles/changes": CHANGE | {"prompt": "W30"},
        "escapes": ESCAPE | {"item": "7", "run": "", "link": "https://bugs.example/1"},
    }
    for odd in ODD:
        for route, body in bodies.items():
            for name in body:
                for value in (odd, int(odd)) if odd.isdigit() else (odd,):
                    faults.send(send, f"/api/v1/{route}/", body | {name: value}, "application/json")
        documents = [block(**{name: odd}) for name in ("pr", "repo", "item", "run", "change_type", "qa_findings", odd)]
        documents.append(block(5, reviews=[{"loop": "plan", "pass": 1, "lane": odd, "model": odd, "tokens": odd}]))
        for document in documents:
            faults.send(send, "/api/v1/postmortems/", document, "text/plain")
        studies = [study(case(), review(), **{name: odd}) for name in ("name", "scorer")]
        studies += [study(case(odd), review(of=odd)), study(case(group=odd), review()), study(case(), review(odd))]
        for lines in studies:
            faults.send(send, "/api/v1/studies/", lines, "text/plain")
    assert faults == []
