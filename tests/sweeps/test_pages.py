import pytest

from dialboard.intake import feeds
from dialboard.intake.models import Feed
from dialboard.reports.models import Snapshot
from dialboard.reports.tasks import snapshot_weeks
from tests.support import text_of
from tests.sweeps.acts import found, postmortem, sweep, work
from tests.sweeps.github import primary_limit, refusal

MONDAY = "2026-07-27 00:01Z"


def test_the_lead_adds_a_source_and_it_is_swept(github, lead, django_capture_on_commit_callbacks):
    assert "dialboard sweep github OWNER/REPO" in text_of(lead.get("/sources/"))
    github.comment(postmortem())
    github.stranger(postmortem(2))
    form = {"form": "add", "kind": "github", "name": "Acme/Shop"}
    with django_capture_on_commit_callbacks(execute=True):
        lead.post("/sources/", form)
    page = text_of(lead.get("/sources/"))
    assert "2 comments read: 1 new, 1 held for the lead" in page
    assert "Records that count 1, and 1 held" in page
    assert "is already a source" in text_of(lead.post("/sources/", form))


@pytest.mark.parametrize(
    ("kind", "name"),
    [("github", "shop"), ("github", "acme/.."), ("linear", "E N G"), ("folder", "here"), ("jira", "acme/shop")],
)
def test_a_name_that_makes_no_sense_is_refused(lead, kind, name):
    assert "Nothing was changed" in text_of(lead.post("/sources/", {"form": "add", "kind": kind, "name": name}))
    assert not Feed.objects.exists()


def test_a_viewer_sees_an_error_with_its_cure_and_can_change_nothing(github, feed, viewer, client):
    github.mishaps.append(refusal(401, "<b>Bad</b> credentials"))
    sweep(feed)
    page = text_of(viewer.get("/sources/"))
    assert "“<b>Bad</b> credentials”. Set GITHUB_TOKEN" in page
    assert "Sweep now" not in page
    assert viewer.post("/sources/", {"form": "add", "kind": "github", "name": "a/b"}).status_code == 403
    assert viewer.post(feed.get_absolute_url(), {"form": "remove"}).status_code == 403
    assert client.get("/sources/").status_code == 302


def test_a_source_that_is_removed_and_added_again_still_follows_edits(github, feed, lead):
    comment = github.comment(postmortem(qa_findings=2))
    sweep(feed)
    lead.post(feed.get_absolute_url(), {"form": "remove"})
    assert (Feed.objects.count(), found()) == (0, {1: 2})
    github.edit(comment, postmortem())
    sweep(feeds.add_feed("github", "acme/shop")[0])
    assert found() == {1: 0}


@pytest.fixture
def week_ended(github, time_machine, rebuildable):
    time_machine.move_to("2026-07-26 23:55Z")
    github.comment(postmortem(1))
    sweep(feeds.add_feed("github", "acme/shop")[0])
    github.comment(postmortem(2))
    time_machine.move_to(MONDAY)


def test_each_source_is_tried_once_more_before_a_week_closes(week_ended):
    snapshot_weeks()
    assert not Snapshot.objects.exists()
    work()
    snapshot_weeks()
    snapshot = Snapshot.objects.get()
    assert (snapshot.figures["runs"], "Runs may be missing" in snapshot.markdown) == (2, False)


@pytest.mark.parametrize("state", ["failing", "waiting"])
def test_a_report_built_while_a_source_is_failing_says_so(github, week_ended, viewer, state):
    github.mishaps.append(refusal(404, "Not Found") if state == "failing" else primary_limit(600))
    snapshot_weeks()
    work()
    snapshot_weeks()
    notice = f"Runs may be missing: the source GitHub acme/shop is {state}."
    assert notice in text_of(viewer.get("/"))
    assert notice in Snapshot.objects.get().markdown
