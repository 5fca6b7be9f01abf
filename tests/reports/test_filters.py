import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dialboard.profiles import changes
from tests.reports.weeks import THREE_RUNS, listed
from tests.support import block, post, text_of


@pytest.mark.parametrize(
    ("query", "prs"),
    [
        ("", [1, 2, 3]),
        ("repo=Acme/Web", [2]),
        ("zone=1", [3]),
        ("change_type=Docs", [1]),
        ("change_type=unknown&zone=2", [2]),
        ("from=2026-W29", [1, 2, 3, 4]),
        ("from=2026-W29&zone=unknown", [4]),
        ("from=2026-W30&to=2026-W29", [1, 2, 3, 4]),
        ("from=&repo=&zone=&change_type=", [1, 2, 3]),
        ("repo=no/such", []),
    ],
)
def test_the_page_its_export_and_the_api_choose_the_same_runs(viewer, api, query, prs):
    post(*THREE_RUNS, block(4, finished_at="2026-07-19T23:59:59Z", zone=None))
    reader = api("read")
    report = reader.get(f"/api/v1/reports/2026-W30/?{query}").json()
    assert report["runs"] == len(prs)
    assert report == viewer.get(f"/reports/2026-W30.json?{query}").json()
    assert report == viewer.get(f"/reports/2026-W30/?{query}").context["report"].as_json()
    assert sorted(run["pr"] for run in reader.get(f"/api/v1/runs/?week=2026-W30&{query}").json()["results"]) == prs


def test_earlier_and_later_move_a_whole_range(viewer):
    context = viewer.get("/reports/2026-W30/?from=2026-W29&zone=1").context
    assert context["earlier"] == "/reports/2026-W28/?from=2026-W27&zone=1"
    assert context["later"] == "/reports/2026-W32/?from=2026-W31&zone=1"
    assert viewer.get("/reports/1960-W01/").context["earlier"] is None


def test_an_export_is_named_for_its_weeks(viewer):
    assert (
        "dialboard-2026-W28-to-2026-W30.md" in viewer.get("/reports/2026-W30.md?from=2026-W28")["Content-Disposition"]
    )


def test_a_long_range_draws_its_charts_though_it_has_no_trend(viewer):
    post(block(finished_at="2024-07-22"))
    assert "/assets/plotly-" in viewer.get("/reports/2026-W30/details/?from=2024-W01").text


@pytest.mark.parametrize("url", ["/", "/runs/", "/reports/2026-W30/"])
def test_an_empty_page_shows_the_next_command(viewer, url):
    page = text_of(viewer.get(url))
    assert "curl --data-binary @postmortem.md" in page
    assert "http://testserver/api/v1/postmortems/" in page


def test_filters_that_match_nothing_offer_to_clear_them(viewer):
    post(block())
    assert "No runs. Clear the filters" in text_of(viewer.get("/?zone=0"))
    assert "No run matches." in text_of(viewer.get("/runs/?zone=0"))


def test_a_week_with_only_unreadable_documents_says_so(viewer):
    post("zone: 1\nzone: 2\n")
    assert "1 arrived, and is waiting in the inbox" in text_of(viewer.get("/"))
    assert "Not in any figure: 1 unreadable document" in text_of(viewer.get("/reports/2026-W30/"))


@pytest.mark.parametrize(
    ("search", "keys"),
    [
        ("REFUNDS shop", ["acme/shop#41"]),
        ("#41", ["acme/shop#41", "acme/web#41"]),
        ("acme/shop#41", ["acme/shop#41"]),
        ("https://github.com/acme/web/pull/41/files", ["acme/web#41"]),
        ("%", []),
    ],
)
def test_searching(viewer, search, keys):
    post(block(41, item="refunds"), block(410), block(41, repo="acme/web"))
    assert listed(viewer.get("/runs/", {"q": search})) == keys


@pytest.mark.parametrize("url", ["/", "/runs/", "/reports/2026-W30.csv"])
def test_more_runs_take_no_more_queries(viewer, url):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            viewer.get(url)
        return [query["sql"] for query in captured]

    with time_machine.travel("2026-07-20"):
        changes.adopt({}, "lead")
    post(*THREE_RUNS, *(block(pr) for pr in range(10, 70)))
    few = queries()
    post(*(block(pr, repo=f"acme/r{pr % 5}") for pr in range(70, 200)))
    assert len(queries()) <= len(few)
    reads_runs = [sql for sql in few if 'FROM "postmortems_storedrun"' in sql and "profiles_escape" not in sql]
    assert bool(reads_runs) == (url == "/runs/")


def test_a_change_type_is_found_as_it_was_written(viewer):
    post(block(1, change_type="Bug Fix"), block(2))
    assert viewer.get("/reports/2026-W30.json", {"change_type": "Bug Fix"}).json()["runs"] == 1


@pytest.mark.parametrize("spelling", ["bug fix", "bug_fix", "Bug-Fix"])
def test_every_spelling_of_a_change_type_finds_all_its_runs(viewer, spelling):
    post(block(1, change_type="bug fix"), block(2, change_type="bug_fix"), block(3))
    assert viewer.get("/reports/2026-W30.json", {"change_type": spelling}).json()["runs"] == 2
    assert listed(viewer.get("/runs/", {"change_type": spelling})) == ["acme/shop#1", "acme/shop#2"]
    assert listed(viewer.get("/runs/", {"other_than": spelling.replace(" ", "_")})) == ["acme/shop#3"]
