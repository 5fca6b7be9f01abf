import pytest

from tests.support import block, post, run_of


@pytest.fixture
def reader(api):
    return api("read")


def test_a_run_is_as_parse_prints_it(reader):
    post(block())
    expected = {"count": 1, "next": None, "results": [run_of(block()).model_dump(mode="json")]}
    assert reader.get("/api/v1/runs/").json() == expected


def test_paging_keeps_the_filters_and_gives_each_run_once_newest_first(reader):
    post(*(block(pr, finished_at=f"2026-07-21T10:{pr:02}:00Z") for pr in range(1, 53)), block(99, zone=1))
    first = reader.get("/api/v1/runs/?zone=2").json()
    second = reader.get(first["next"]).json()
    assert (first["count"], second["next"]) == (52, None)
    assert [run["pr"] for run in first["results"] + second["results"]] == list(range(52, 0, -1))
    assert reader.get("/api/v1/runs/?page=3").status_code == 404


@pytest.mark.parametrize(
    ("query", "keys"),
    [
        ("pr=1", ["acme/shop#1", "acme/web#1"]),
        ("pr=1&repo=acme/web", ["acme/web#1"]),
        ("week=2026-W31", ["acme/shop#2"]),
        ("to=2026-W29", []),
    ],
)
def test_filters(reader, query, keys):
    post(block(1), block(1, repo="acme/web"), block(2, finished_at="2026-07-27T00:00:00Z"))
    answer = reader.get(f"/api/v1/runs/?{query}").json()
    assert (answer["count"], sorted(run["key"] for run in answer["results"])) == (len(keys), keys)


def test_a_report_has_the_public_names(reader):
    post(block(1, qa_findings=2, judgment={"verdict": "overdone"}), block(2, qa_findings="unknown"))
    report = reader.get("/api/v1/reports/2026-W30/").json()
    lane = {"loop": "plan", "stage": "pass1", "lane": "codex", "runs": 2, "passes": 2, "findings": 0}
    lane |= {"runs_with_findings": 0, "no_answer": 0, "only_low": 0, "only_high": 0}
    verifier = {"name": "qa_pass", "runs": 1, "findings": 2, "runs_with_findings": 1, "no_answer": 1}
    assert (report["week"], report["runs"]) == ("2026-W30", 2)
    assert report["lanes"][0].items() >= lane.items()
    assert report["verifiers"][0].items() >= verifier.items()
    assert report["judgments"] == {"overdone": 1, "right-sized": 0, "underdone": 0, "none": 1}
