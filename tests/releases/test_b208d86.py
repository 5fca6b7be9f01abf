"""The data that b208d86 stored opens whole, and is put right with no `reparse`."""

import json
from urllib.parse import urlsplit

import pytest

from dialboard.profiles import changes
from dialboard.profiles.board import Board
from dialboard.reports.digests.triggers import announce_all
from dialboard.reports.models import Delivery
from dialboard.rules.dials import dial
from dialboard.rules.table import RefusedError
from dialboard.studies.models import Rating
from postmortems import rebuild
from postmortems.ingest import IngestStatus
from postmortems.models import Document, StoredRun
from tests import releases
from tests.services import free_port
from tests.support import block, post, text_of

BANNER = "The runs are being counted again"
PAGES = ["/", "/runs/", "/profiles/", "/deviations/", "/studies/", "/sources/", "/inbox/", "/settings/", "/digest/"]


def run_json(key):
    return json.loads(StoredRun.objects.get(key=f"acme/shop{key}").data)


def key_paths(value, path=""):
    """Where an answer has keys, less those that list what the reader didn't understand or didn't find."""
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, f"{path}[]")}
    if not isinstance(value, dict) or path.endswith((".extra", ".missing_keys")):
        return set()
    # A row's name is data, and its change type has one spelling.
    value = {key.replace("bug_fix", "bug-fix"): item for key, item in value.items()}
    return {found for key, item in value.items() for found in {f"{path}.{key}", *key_paths(item, f"{path}.{key}")}}


def test_pages_and_posts_work_under_a_banner_until_the_last_step_and_nothing_goes_down(release, monkeypatch):
    monkeypatch.setattr(rebuild, "STEP", 80)
    run_pages = [stored.get_absolute_url() for stored in StoredRun.objects.exclude(pr__lt=300)]
    for path in [*PAGES, *run_pages]:
        assert BANNER in text_of(release.get(path)), path
    assert post(block(306, wall_clock="1:00")).run.run.wall_clock_s == 3600

    assert rebuild.rebuild_step()
    assert BANNER in text_of(release.get("/"))
    with pytest.raises(RefusedError, match="being counted again"):
        changes.set_dial(changes.Signature(Board().version, "lead", "Why not"), "zone-3", dial("plan_passes"), 1)

    assert not rebuild.rebuild_step()
    for path in PAGES:
        page = release.get(path)
        assert (page.status_code, BANNER in text_of(page)) == (200, False), path


def test_the_keys_of_public_json_only_grow(upgraded_release):
    bodies = {
        "/api/v1/plans/": {"repo": "acme/shop", "item": "new", "zone": 2, "surfaces": [], "change_type": "bug_fix"},
        "/api/v1/postmortems/": block(306, finished_at="2026-07-21T10:00:00Z"),
    }
    for request, earlier in releases.answers().items():
        method, path = request.split()
        if method == "GET":
            answer = upgraded_release.get(path).json()
        else:
            answer = upgraded_release.post(path, bodies[path], content_type="application/json").json()
        if path.endswith("schema.json"):
            assert earlier["properties"].keys() <= answer["properties"].keys()
        else:
            assert key_paths(earlier) - key_paths(answer) == set(), request


def test_other_loops_and_verifiers_are_counted(upgraded_release):
    report = upgraded_release.get("/api/v1/reports/2026-W30/").json()
    assert sum(row["findings"] for row in report["lanes"] if row["loop"] == "security") == 3
    assert [row["findings"] for row in report["verifiers"] if row["name"] == "a11y"] == [1]


def test_misread_runs_are_corrected(upgraded_release):
    first_passes = {pr: run_json(f"#{pr}")["findings"]["post_pr"]["pass1"] for pr in (620, 621, 622, 623)}
    assert len(first_passes[620]) == 15
    assert first_passes[621] == {"codex": 6}
    assert first_passes[622]["codex"] in ("failed", "unknown")
    assert not run_json("#623")["reviews"][0]["failed"]
    assert run_json("#624")["surfaces"] == ["api", "money"]
    assert (run_json(":7.1")["qa_findings"], run_json(":7.2")["qa_findings"]) == (0, 3)
    assert (run_json("#625")["qa_findings"], str(StoredRun.objects.get(pr=625).day)) == (5, "2026-07-14")
    assert run_json("#301")["change_type"] == run_json("#302")["change_type"]
    assert not StoredRun.objects.filter(key="acme/shop:skeleton").exists()
    assert Document.objects.filter(state="unreadable", cause__contains="template").count() == 1


def test_what_the_lead_did_stays_and_follows_a_misfiled_run(release):
    misfiled = StoredRun.objects.get(key="acme/shop:610")
    rebuild.finish_rebuild()
    refiled = StoredRun.objects.get(key="acme/shop#611")
    assert (refiled.run.qa_findings, run_json("#303")["qa_findings"]) == (4, 2)
    assert release.get(misfiled.get_absolute_url()).url == refiled.get_absolute_url()
    assert "A coupon applies twice" in text_of(release.get(refiled.get_absolute_url()))
    assert Rating.objects.get().document.run_id == refiled.pk
    assert list(StoredRun.objects.filter(excluded=True).values_list("pr", flat=True)) == [304]
    assert post(block(305)).status is IngestStatus.DELETED
    for row in releases.answers()["GET /api/v1/escapes/"]["results"]:
        assert release.get(urlsplit(row["url"]).path, follow=True).status_code == 200


def test_a_breach_that_only_the_new_reader_sees_raises_no_alert_but_a_new_one_does(upgraded_release, monkeypatch):
    monkeypatch.setenv("DIALBOARD_SLACK_WEBHOOK_URL", f"http://127.0.0.1:{free_port()}/never-called")

    def alerts():
        announce_all()
        return [
            json.dumps(queued.message) for queued in Delivery.objects.all() if "breach" in queued.message["subject"]
        ]

    assert StoredRun.objects.get(pr=624).judged.status == "floor_breach"
    assert alerts() == []
    post(block(700, surfaces=["money"], finished_at="2026-07-27T09:00:00Z"), at=releases.STORED_AT)
    [alert] = alerts()
    assert ("#700" in alert, "#624" in alert) == (True, False)
