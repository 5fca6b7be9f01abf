import pytest

from dialboard.studies import storing
from dialboard.studies.models import StoredStudy
from dialboard.studies.scoring import reading
from dialboard.studies.scoring.qualification import Rule
from tests.studies.files import CASES, WHOLE, file

STUDIES, REGISTRATIONS = "/api/v1/studies/", "/api/v1/studies/registrations/"
RULE = "?baseline=codex&candidate=scout"
CURL = "application/x-www-form-urlencoded"


@pytest.mark.parametrize(
    ("scope", "statuses"),
    [
        (None, [401] * 6),
        ("plan", [403] * 6),
        ("read", [200, 200, 404, 403, 403, 403]),
        ("ingest", [403, 403, 403, 403, 201, 200]),
        ("lead", [403, 403, 403, 200, 201, 200]),
    ],
)
def test_each_scope(api, client, scope, statuses):
    job, (registration, _) = api(scope) if scope else client, storing.register(file(*CASES), Rule("codex", "scout"), "")
    answers = [job.get(route) for route in (STUDIES, REGISTRATIONS, f"{STUDIES}{10**30}/")]
    posts = [(REGISTRATIONS + RULE, file(*CASES)), (f"{REGISTRATIONS}{registration.pk}/results/", WHOLE)]
    answers += [job.post(route, body, CURL) for route, body in [*posts, (STUDIES, WHOLE)]]
    assert [each.status_code for each in answers] == statuses


def test_a_stored_study_answers_the_same_ever_after(api):
    job = api("ingest", "read")
    stored = job.post("/api/v1/studies?min_severity=high", WHOLE, CURL).json()
    assert (stored["scores"]["lanes"]["scout"]["caught"], stored["min_severity"]) == (2, "high")
    job.post(STUDIES, WHOLE.replace(b'["g1"]', b"[]"), CURL)
    assert job.get(f"{STUDIES}{stored['id']}/").json() == stored
    assert job.get(STUDIES).json()["count"] == 2


def test_register_and_load(api):
    job = api("lead")
    frozen = job.post(f"{REGISTRATIONS}{RULE}&extra_false=0", file(*CASES), CURL).json()
    assert (frozen["verdict"], frozen["rule"]["extra_false"]) == (None, 0)
    loaded = job.post(f"{REGISTRATIONS}{frozen['id']}/results/", WHOLE, CURL).json()
    assert (loaded["verdict"]["result"], loaded["hash"]) == ("STOP", frozen["hash"])


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        (STUDIES, WHOLE + b"{", 422, "line 11: it is not JSON"),
        (STUDIES, WHOLE + b'{"type": "\\ud800", "\\ud800": 1, "\\ud800": 2}', 422, "given twice"),
        (STUDIES, b"", 422, "no line such as"),
        (STUDIES, WHOLE * 9, 413, "over the limit"),
        (STUDIES + "?min_severity=grave", WHOLE, 400, "min_severity"),
        (REGISTRATIONS, file(*CASES), 400, "baseline"),
        (REGISTRATIONS + "?baseline=a&candidate=%00", file(*CASES), 400, "candidate"),
        (REGISTRATIONS + RULE, WHOLE, 409, "already has reviews"),
        (REGISTRATIONS + "0/results/", WHOLE, 404, "none with that id"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause_and_stores_nothing(api, monkeypatch, route, body, status, cause):
    monkeypatch.setattr(reading, "MAX_BYTES", 5000)
    response = api("lead").post(route, body, CURL)
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert not StoredStudy.objects.exists()


def test_a_form_upload_is_told_what_to_send(api):
    assert "--data-binary" in api("ingest").post(STUDIES, {"file": "x"}).json()["detail"]
