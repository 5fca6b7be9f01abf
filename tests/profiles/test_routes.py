import json

import pytest
from markdown_it import MarkdownIt

from dialboard.accounts.models import TokenScope
from dialboard.profiles import changes
from dialboard.profiles.board import Board
from dialboard.profiles.export import as_markdown
from dialboard.profiles.models import Escape, StoredPlan, Version
from dialboard.rules.dials import dial
from dialboard.rules.floors import BUILT_IN_FLOORS, FLOOR, Surface
from dialboard.rules.table import starter
from postmortems.decisions import decide
from postmortems.models import Decision
from tests.profiles.acts import ENOUGH, REPO, adopt, run, signed

pytestmark = pytest.mark.usefixtures("wait")
PLAN = {"repo": REPO, "item": "7", "zone": 2, "surfaces": []}
CHANGE = {"version": 1, "profile": "zone-2", "dial": "qa_pass", "to": "off", "reason": "it finds nothing"}
ESCAPE = {"repo": REPO, "pr": 1, "title": "Totals are wrong"}
MORE = {"dial": "qa_pass", "to": "full", "reason": "a large change"}
BODIES = {"profiles/adopt": {"profiles": {}}, "profiles/changes": CHANGE, "plans": PLAN, "escapes": ESCAPE}


@pytest.fixture
def call(api):
    job = api(*TokenScope.values)

    def call(route, body=None):
        url = f"/api/v1/{route}/"
        response = job.get(url) if body is None else job.post(url, body, "application/json")
        return response.status_code, response.json()

    return call


@pytest.mark.parametrize(
    ("method", "route", "scopes"),
    [
        ("get", "profiles", {"read"}),
        ("get", "evidence", {"read"}),
        ("get", "escapes", {"read"}),
        ("post", "profiles/adopt", {"lead"}),
        ("post", "profiles/changes", {"lead"}),
        ("post", "plans", {"plan"}),
        ("post", "escapes", {"ingest", "lead"}),
    ],
)
def test_a_route_needs_a_token_with_its_scope(api, client, lead, method, route, scopes):
    def status(caller):
        return caller.generic(method.upper(), f"/api/v1/{route}/").status_code

    assert (status(client), status(lead)) == (401, 401)
    allowed = 200 if method == "get" else 400
    assert [status(api(s)) for s in TokenScope.values] == [allowed if s in scopes else 403 for s in TokenScope.values]


@pytest.mark.parametrize("route", BODIES)
def test_a_body_that_is_not_the_json_asked_for_is_refused_in_words(call, route):
    extra = json.dumps(BODIES[route] | {"force": True})
    for body in b"", b"{", b"[]", b"null", b"zone=2", b"\xff\xfe{", b"[" * 5000, b'{"repo": "\\ud800"}', extra:
        status, answer = call(route, body)
        assert (status, bool(answer["detail"])) == (400, True), body
    assert call(route, b" " * 20_000_000)[0] == 413


@pytest.mark.parametrize("route", BODIES)
def test_no_value_of_any_key_breaks_a_route(call, route):
    adopt()
    run()
    odd = [None, True, -1, 10**30, 1.5, "", " ", "\0", "é" * 999, "effort.", [], [None], [""], {}, {"zone-2": {"": 1}}]
    optional = {"plans": ["paths", "change_type", "deviations"], "escapes": ["item", "run", "severity", "link"]}
    for key in [*BODIES[route], *optional.get(route, ())]:
        assert {call(route, BODIES[route] | {key: value})[0] for value in odd} <= {200, 201, 400, 404, 409}, key


def test_the_draft_is_adopted_once_and_plans_wait_for_it(call):
    _, draft = call("profiles")
    assert (draft["version"], draft["adopted"], draft["profiles"]) == (0, False, starter().rows)
    assert call("plans", PLAN)[0] == call("profiles/changes", CHANGE | {"version": 0})[0] == 409
    assert call("profiles/adopt", draft | {"tolerance": 0.2})[0] == 400
    assert call("profiles/adopt", {"profiles": {"zone-2": {"qa_pass": "lots"}}})[0] == 400
    status, table = call("profiles/adopt", draft | {"profiles": {"Zone 2/Docs": {"qa_pass": False}}})
    assert (status, table["version"]) == (201, 1)
    assert table["profiles"] == starter().rows | {"zone-2/docs": starter().rows["zone-2"] | {"qa_pass": "off"}}
    assert table["floors"] == {"surfaces": sorted(BUILT_IN_FLOORS), "max_zone": 1, "dials": FLOOR}
    assert call("profiles/adopt", draft)[0] == 409


def test_a_change_needs_evidence_a_reason_and_the_current_version(call):
    adopt()
    status, answer = call("profiles/changes", CHANGE)
    assert (status, "42 more needed" in answer["detail"]) == (409, True)
    run(ENOUGH)
    assert [call("profiles/changes", CHANGE | {"reason": text})[0] for text in (" ", "\0")] == [400, 400]
    assert [call("profiles/changes", CHANGE | {"version": number})[0] for number in (0, 2, True)] == [409, 409, 400]
    status, table = call("profiles/changes", CHANGE | {"prompt": "acme/shop#12"})
    assert (status, table["version"], table["profiles"]["zone-2"]["qa_pass"]) == (201, 2, "off")
    assert Version.objects.values_list("by", "prompt").last() == ("token job", "acme/shop#12")


def test_the_same_answer_is_a_200_with_the_same_id(call):
    adopt()
    status, first = call("plans", PLAN | {"deviations": [MORE]})
    assert (status, first["profile"], first["version"], first["audit"]) == (201, "zone-2", 1, False)
    assert first["dials"] == starter().rows["zone-2"] | {"qa_pass": "full"}
    status, again = call("plans", PLAN | {"repo": "https://github.com/Acme/Shop", "item": "#7", "zone": 3})
    assert (status, again["id"], again["dials"], len(again["notes"])) == (200, first["id"], first["dials"], 2)
    status, raised = call("plans", PLAN | {"zone": 0})
    assert (status, raised["id"] != first["id"]) == (201, True)


@pytest.mark.parametrize(
    ("said", "floor"),
    [
        ({"surfaces": ["Payments"]}, "money"),
        ({"paths": ["a/migrations/1.py"]}, "migrations"),
        ({"paths": ["x.pii"]}, "pii"),
    ],
)
def test_a_floor_is_found_by_synonym_or_path(call, said, floor):
    adopt()
    changes.set_surface(signed(), "pii", Surface(floor=True, patterns=["*.pii"]))
    _, plan = call("plans", PLAN | said)
    assert (plan["floors"], plan["profile"]) == ([floor], "zone-1")
    assert plan["dials"].items() >= FLOOR.items()


@pytest.mark.parametrize(
    ("said", "status", "cause"),
    [
        ({"surfaces": ["auht"]}, 400, "The known ones are auth, schema"),
        ({"surfaces": None}, 400, "surfaces"),
        ({"path": ["auth/login.py"]}, 400, "path"),
        ({"zone": 4}, 400, "a zone from 0 to 3"),
        ({"deviations": [MORE, MORE]}, 400, "at most one"),
        ({"deviations": [MORE | {"reason": ""}]}, 400, "a reason"),
        ({"deviations": [MORE | {"dial": "qa"}]}, 400, "one of plan_lanes"),
        ({"deviations": [MORE | {"to": "off", "by": "human"}]}, 409, "42 more needed"),
    ],
)
def test_a_refused_plan_names_the_cause_and_is_not_stored(call, said, status, cause):
    adopt()
    answer = call("plans", PLAN | said)
    assert (answer[0], StoredPlan.objects.count()) == (status, 0)
    assert cause in answer[1]["detail"]


def test_an_escape_is_recorded_once_beside_the_settings_of_its_run_and_goes_with_it(call):
    stored = run(item="7")
    status, escape = call("escapes", ESCAPE | {"severity": "High", "link": "https://example.com/bugs/1"})
    assert (status, escape["severity"], escape["settings"]["qa_pass"]) == (201, "high", "trimmed")
    assert call("escapes", ESCAPE | {"pr": None, "item": "#7"}) == (200, escape)
    assert call("escapes")[1] == {"count": 1, "next": None, "results": [escape]}
    decide(stored.pk, Decision.Action.DELETE, by="ada", reason="a secret in it")
    assert call("escapes")[1]["count"] == 0


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ({"pr": 9}, 404),
        ({"pr": None, "item": "8"}, 404),
        ({"pr": None, "item": "7"}, 400),
        ({"pr": None}, 400),
        ({"title": "\x1b[0m"}, 400),
        ({"link": "javascript:alert(1)"}, 400),
    ],
)
def test_an_escape_needs_one_run_a_title_and_a_safe_link(call, said, status):
    run(2, item="7")
    assert (call("escapes", ESCAPE | said)[0], Escape.objects.count()) == (status, 0)


def test_the_markdown_export_has_the_floors_and_keeps_users_text_as_text():
    adopt()
    text = "<img src=x> [a](https://example.com) | **b** `c`"
    changes.set_surface(signed(), "pii", Surface(floor=True, patterns=[text]))
    changes.grant_exception(signed(f"{text}\n# title"), dial("qa_pass"), "off", 7, "zone-2")
    page = MarkdownIt("commonmark").enable("table").render(as_markdown(Board()))
    assert "money, pii, prod_config or schema runs in zone 0 or 1" in page
    assert page.replace("\u200b", "").count("&lt;img src=x&gt; [a](https://example.com) | **b** `c`") == 2
    assert page.count("<h1>") == 1
