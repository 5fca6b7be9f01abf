"""Where studies meet the team's runs."""

import json

import time_machine
from django.core.management import call_command

from dialboard.studies.scoring.reading import read_study
from dialboard.studies.selectors import lane_studies
from tests.studies.acts import add
from tests.studies.files import WHOLE, case, file, review
from tests.support import block, post, text_of


@time_machine.travel("2026-07-29 12:00Z")
def test_a_study_shows_beside_yield_and_changes_nothing_else(lead, api):
    post(*map(block, range(1, 11)))
    job = api("read", "lead")
    job.post("/api/v1/profiles/adopt/", {"profiles": {}}, "application/json")

    def state():
        report = job.get("/api/v1/reports/2026-W30/").json()
        return report.pop("studies"), [report, job.get("/api/v1/evidence/").json(), job.get("/api/v1/profiles/").json()]

    _, before = state()
    stored = add(WHOLE)
    studies, after = state()
    assert [(each["lane"], each["rate"]["hits"], each["rate"]["n"]) for each in studies] == [("codex", 1, 4)]
    assert after == before
    assert "judge/v1" not in text_of(lead.get("/"))
    assert "about 30 weeks at this team's pace" in text_of(lead.get(stored.get_absolute_url()))


def test_a_lane_has_its_latest_held_out_study_by_each_scorer(db):
    add(WHOLE)
    latest, other = add(file(case("c", "g"), review("c", "Codex"))), add(WHOLE.replace(b"judge/v1", b"judge/v2"))
    add(file(case("c", "g", split="calibration"), review("c", "codex")))
    assert [each.study for each in lane_studies(["codex"])] == [latest.pk, other.pk]


def test_neither_of_two_variants_speaks_for_the_lane(db):
    add(file(case("c", "g"), review("c", "codex (low)"), review("c", "codex (high)", "g"), review("c", "?")))
    assert lane_studies(["codex"]) == []


def test_escapes_are_read_back_as_a_study(viewer, api, capsys):
    post(block(1), block(2, zone=None), block(3))
    for pr, title, more in [(1, 'Totals are "wrong"', {"severity": "high"}), (1, "Café", {}), (2, "Slow", {})]:
        escape = {"repo": "acme/shop", "pr": pr, "title": title, **more}
        assert api("lead").post("/api/v1/escapes/", escape, "application/json").status_code == 201
    call_command("study", "escapes", "--scorer", "judge/v1")
    study = read_study(body := capsys.readouterr().out.encode())
    assert [(each.id, each.group, [(d.title, d.severity) for d in each.defects]) for each in study.cases] == [
        ("acme/shop#1", "zone-2", [('Totals are "wrong"', "high"), ("Café", None)]),
        ("acme/shop#2", "", [("Slow", None)]),
    ]
    assert read_study(viewer.get("/studies/escapes.jsonl").content).cases == study.cases
    lane = add(body + json.dumps(review("acme/shop#1", "a", study.cases[0].defects[0].id)).encode()).scores.lanes["a"]
    assert (lane.caught, lane.defects) == (1, 3)
