import pytest
import time_machine

from dialboard.preferences.stored import change_settings
from dialboard.profiles.changes import grant_exception
from dialboard.reports.models import Snapshot
from dialboard.reports.snapshots import due_weeks, take_snapshot
from dialboard.reports.tasks import snapshot_weeks
from dialboard.rules.dials import dial
from dialboard.rules.weeks import Week
from postmortems.decisions import decide
from postmortems.models import Decision
from postmortems.rebuild import finish_rebuild, request_rebuild
from tests.profiles.acts import adopt, signed
from tests.support import block, post, text_of

pytestmark = pytest.mark.django_db
MONDAY = "2026-07-27 00:00Z"


def tick(at=MONDAY):
    with time_machine.travel(at):
        snapshot_weeks()
        assert due_weeks() == []
    return [(str(each.week), each.revision, each.figures["runs"]) for each in Snapshot.objects.all()]


def test_no_runs_give_no_snapshot():
    assert tick() == []


def test_a_week_is_snapshotted_once_it_has_closed_and_only_once():
    post(block())
    assert tick("2026-07-26 23:59Z") == []
    assert tick() == tick() == [("2026-W30", 1, 1)]


def test_a_week_closes_in_the_teams_time_zone():
    change_settings(time_zone="America/New_York")
    finish_rebuild()
    post(block())
    assert tick("2026-07-27 03:59Z") == []
    assert tick("2026-07-27 04:00Z") == [("2026-W30", 1, 1)]


def test_missed_weeks_are_caught_up():
    post(block())
    assert tick("2026-10-26 09:00Z") == [(f"2026-W{week}", 1, int(week == 30)) for week in range(30, 44)]


def test_late_data_adds_a_revision_and_keeps_the_first(viewer):
    post(block(1))
    tick()
    post(block(2))
    assert tick() == [("2026-W30", 1, 1), ("2026-W30", 2, 2)]
    assert "Revision 2, after late changes: 2 runs" in text_of(viewer.get("/reports/2026-W30/details/"))
    assert viewer.get("/reports/2026-W30/revision-1.json").json()["runs"] == 1
    kept, live = (viewer.get(f"/reports/2026-W30{name}.md?long=1").text for name in ("/revision-2", ""))
    assert kept[kept.index("2 runs. Reviewers") :] == live[live.index("2 runs. Reviewers") :]


def test_a_snapshot_that_is_taken_late_has_its_own_weeks_exceptions():
    with time_machine.travel("2026-07-21 09:00Z"):
        adopt()
        post(block())
        grant_exception(signed("a hurried release"), dial("qa_pass"), "off", 2, "zone-2")
    with time_machine.travel("2026-07-28 09:00Z"):
        grant_exception(signed("a slow test server"), dial("qa_pass"), "trimmed", 7, "zone-1")
    tick("2026-07-29 09:00Z")
    markdown = Snapshot.objects.get().markdown
    assert ("a hurried release" in markdown, "a slow test server" in markdown) == (True, False)


def test_a_run_that_moves_revises_both_weeks():
    run = post(block()).run
    tick("2026-08-03 00:00Z")
    decide(run.pk, Decision.Action.CORRECT, by="lead", reason="late", path="finished_at", value="2026-07-28T00:00:00Z")
    assert [runs for _, _, runs in tick("2026-08-03 00:00Z")] == [1, 0, 0, 1]


def test_what_changes_no_figure_adds_no_revision():
    run = post(block()).run
    tick()
    post(block(), block(deviations="only words"))
    for action in (Decision.Action.EXCLUDE, Decision.Action.INCLUDE):
        decide(run.pk, action, by="lead", reason="a slip")
    request_rebuild()
    finish_rebuild()
    assert tick() == [("2026-W30", 1, 1)]


def as_if_from_an_older_version(snapshot):
    """It lacks a figure at the top, one in each lane, and one under `coverage`."""
    del snapshot.figures["rework_commits"]
    del snapshot.figures["coverage"]["unreadable"]
    for lane in snapshot.figures["lanes"]:
        del lane["no_answer"]
    snapshot.checked_version = -1
    snapshot.save()


def test_keys_that_an_upgrade_adds_make_no_revision():
    post(block())
    tick()
    as_if_from_an_older_version(Snapshot.objects.get())
    assert tick() == [("2026-W30", 1, 1)]
    assert "rework_commits" not in Snapshot.objects.get().figures


def test_a_later_change_in_an_added_key_makes_a_revision():
    post(block())
    tick()
    as_if_from_an_older_version(Snapshot.objects.get())
    tick()
    post("zone: 2\nqa_findings: 0\nqa_findings: 3\n")
    take_snapshot(Week.parse("2026-W30"))
    assert [each.figures["coverage"].get("unreadable") for each in Snapshot.objects.all()] == [None, 1]


def test_half_rebuilt_figures_are_not_snapshotted():
    post(block())
    request_rebuild()
    assert tick() == []
    finish_rebuild()
    assert tick() == [("2026-W30", 1, 1)]


def test_a_mistyped_year_snapshots_its_own_week_and_at_most_a_year_of_empty_ones():
    post(block(finished_at="2006-07-21"))
    taken = tick()
    assert (taken[0], taken[1], len(taken)) == (("2006-W29", 1, 1), ("2025-W30", 1, 0), 54)
