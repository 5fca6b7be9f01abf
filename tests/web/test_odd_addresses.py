import pytest

from tests.support import block, post, text_of

ODD = [
    "\0",
    "9" * 30,
    "9" * 5000,
    "-1",
    "0",
    "²",
    "9999-W52",
    "0001-W01",
    "2025-W53",
    "2026-W00",
    "2199-W52",
    "runs/\n",
]
NAMES = ["week", "from", "to", "repo", "zone", "change_type", "q", "pr", "behind", "without", "page"]


@pytest.mark.parametrize("name", NAMES)
def test_no_value_in_a_query_is_a_server_error(viewer, api, name):
    post(block())
    reader = api("read")
    for value in ODD:
        for client, url in ((viewer, "/runs/"), (viewer, "/reports/2026-W29.md"), (reader, "/api/v1/runs/")):
            response = client.get(url, {name: value})
            assert response.status_code in (200, 400, 404)
            assert response.status_code == 200 or f"{name}: " in response.text


@pytest.mark.parametrize(
    "url",
    [
        "/reports/9999-W52/",
        "/reports/0000-W01.csv",
        "/reports/2026-W30.exe",
        f"/reports/2026-W30/revision-{'9' * 30}.md",
        f"/documents/{'9' * 30}/",
        f"/documents/{'9' * 30}/download/",
        "/documents/0/fix/",
        "/runs/%00/",
        "/runs/nothing/",
        "/join/nothing/",
    ],
)
def test_what_does_not_exist_is_not_found(lead, url):
    response = lead.get(url)
    assert response.status_code == 404
    assert "Go to the latest report" in text_of(response)


def test_week_53_exists_only_in_some_years(viewer, api):
    assert "28 December 2026 to 3 January 2027" in text_of(viewer.get("/reports/2026-W53/"))
    for url in ("/reports/2025-W53/", "/reports/2025-W53"):
        assert viewer.get(url).status_code == 404
        assert "2025 has no week 53." in text_of(viewer.get(url))
    response = api("read").get("/api/v1/reports/2025-W53/")
    assert (response.status_code, response.json()) == (400, {"detail": "2025 has no week 53."})


def test_the_widest_range_and_the_farthest_pages_open(viewer):
    post(block())
    assert "1 run." in text_of(viewer.get("/?from=1960-W01&to=2199-W52"))
    assert {viewer.get(url, {"page": "9" * 30}).status_code for url in ("/inbox/", "/runs/corrections/")} == {200}


@pytest.mark.parametrize(
    ("method", "url", "status"),
    [
        ("GET", "/api/v1/nothing/", 404),
        ("POST", "/api/v1/postmortem/", 404),
        ("GET", "/api/v1/postmortems/", 405),
        ("DELETE", "/api/v1/runs/", 405),
        ("GET", "/api/v1/runs/nothing/summary/", 404),
        ("GET", "/api/v1/reports/latest/", 400),
        ("GET", "/api/v1/reports/2026-W30/?zone=9", 400),
    ],
)
def test_api_errors_are_json(api, method, url, status):
    response = api("read", "ingest").generic(method, url, headers={"Accept": "text/html"})
    assert (response.status_code, list(response.json())) == (status, ["detail"])


def test_an_unknown_host_name_says_which_setting_allows_it(db, client):
    response = client.get("/", headers={"Host": "dials.example"})
    assert response.status_code == 400
    assert "DIALBOARD_URL" in text_of(response)
