import pytest

from dialboard.preferences.stored import change_settings
from postmortems import rebuild
from postmortems.decisions import decide
from postmortems.inbox import dismiss
from postmortems.ingest import IngestStatus
from postmortems.models import Decision, Document, IngestSettings, StoredRun
from postmortems.rebuild import finish_rebuild, rebuild_step, request_rebuild
from postmortems.tasks import continue_rebuild
from tests.support import block, post

pytestmark = pytest.mark.django_db
Action = Decision.Action


@pytest.fixture(autouse=True)
def _short_steps(monkeypatch):
    monkeypatch.setattr(rebuild, "STEP", 2)


def act(stored, action, **details):
    decide(stored.pk, action, by="ada", reason="checked the log", **details)


def post_runs(count, **keys):
    return [post(block(pr, **keys)).run for pr in range(1, count + 1)]


def repos():
    return list(StoredRun.objects.order_by("pr").values_list("repo", flat=True))


def test_nothing_is_done_unless_a_rebuild_is_due():
    assert not rebuild_step()


def test_a_rebuild_reads_the_documents_again_and_keeps_every_decision():
    corrected, excluded, deleted = post_runs(3)
    post(block(None, item="40"), block(41, item="40"))
    act(corrected, Action.CORRECT, path="zone", value=0)
    act(excluded, Action.EXCLUDE)
    act(deleted, Action.DELETE)
    before = list(StoredRun.objects.values())
    StoredRun.objects.update(data="", search="")
    Document.objects.filter(state="read").update(state="unreadable", reading="")
    request_rebuild()
    finish_rebuild()
    assert list(StoredRun.objects.values()) == before
    assert {(run["pr"], run["zone"], run["excluded"]) for run in before} == {
        (1, 0, False),
        (2, 2, True),
        (41, 2, False),
    }
    assert post(block(3)).status is IngestStatus.DELETED


def test_a_document_that_can_no_longer_be_read_takes_its_run_to_the_inbox():
    post(block())
    Document.objects.update(body=b"zone: 1\nzone: 2\n")
    request_rebuild()
    finish_rebuild()
    assert (Document.objects.values_list("state", "line").get(), repos()) == (("unreadable", 2), [])


def test_a_dismissed_document_stays_dismissed():
    dismiss(post("hello").document)
    request_rebuild()
    finish_rebuild()
    assert Document.objects.get().state == "dismissed"


def test_a_rebuild_goes_on_where_it_stopped_and_posts_get_their_turn():
    post_runs(5)
    change_settings(aliases={"acme/shop": "acme/new"})
    assert rebuild_step()
    post(block(6))
    assert repos() == ["acme/new"] * 2 + ["acme/shop"] * 3 + ["acme/new"]
    continue_rebuild.delay()
    assert (repos(), IngestSettings.current().rebuild_after) == (["acme/new"] * 6, None)


def test_a_second_change_starts_the_rebuild_again():
    post_runs(4)
    change_settings(aliases={"acme/shop": "acme/new"})
    rebuild_step()
    change_settings(aliases={"acme/shop": "acme/newer"})
    finish_rebuild()
    assert repos() == ["acme/newer"] * 4


def test_decisions_made_before_or_during_a_rebuild_follow_a_renamed_run():
    *_, early, corrected, deleted = post_runs(5)
    act(early, Action.EXCLUDE)
    change_settings(aliases={"acme/shop": "acme/new"})
    rebuild_step()
    act(corrected, Action.CORRECT, path="zone", value=0)
    act(deleted, Action.DELETE)
    finish_rebuild()
    assert StoredRun.objects.get(key="acme/new#3").excluded
    assert StoredRun.objects.get(key="acme/new#4").zone == 0
    assert post(block(5, zone=1)).status is IngestStatus.DELETED


def test_a_new_primary_lane_is_what_single_means():
    post(block(findings=None))
    change_settings(primary_lane="claude")
    finish_rebuild()
    assert StoredRun.objects.get().run.lanes == ["claude"]
