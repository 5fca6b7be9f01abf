"""What a rebuild does when the reader has changed. Here the earlier reader takes `pr: 41` for `pr: 14`, and so on."""

from contextlib import contextmanager

import pytest

from dialboard.profiles.models import Escape
from postmortems import readings, rebuild
from postmortems.assembly import anchor
from postmortems.ingest import IngestStatus
from postmortems.links import find_run
from postmortems.models import Decision, Document, StoredRun
from tests.postmortems.acts import act, correct, keys, texts_kept
from tests.support import block, post

pytestmark = pytest.mark.django_db
Action = Decision.Action


@pytest.fixture(autouse=True)
def _short_steps(monkeypatch):
    monkeypatch.setattr(rebuild, "STEP", 1)


@contextmanager
def misreading(written, taken_for):
    read_document = readings.read_document
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            readings, "read_document", lambda body, *rest: read_document(body.replace(written, taken_for), *rest)
        )
        yield


def upgrade():
    rebuild.request_rebuild()
    rebuild.finish_rebuild()


def test_decisions_escapes_and_links_follow_a_run_to_its_right_key():
    with misreading(b"pr: 41", b"pr: 14"):
        misfiled = post(block(41), block(41, zone=1))[0].run
    correct(misfiled.pk, "qa_findings", "4")
    act(misfiled.pk, Action.EXCLUDE)
    escape = Escape.objects.create(document=anchor(misfiled.pk), title="It leaks")
    upgrade()
    stored = StoredRun.objects.get()
    assert (stored.key, stored.run.qa_findings, stored.excluded) == ("acme/shop#41", 4, True)
    assert (find_run(misfiled.pk), Escape.objects.get(pk=escape.pk).document.run_id) == (stored, stored.pk)
    assert post(block(14)).run.run.qa_findings == 0


def test_when_a_run_parts_its_decisions_go_with_its_first_document():
    with misreading(b"item: cart-", b"item: cart #"):
        run_id = post(block(None, item="cart-a"), block(None, item="cart-b"))[0].run.pk
    correct(run_id, "zone", "0")
    upgrade()
    assert dict(StoredRun.objects.values_list("key", "zone")) == {"acme/shop:cart-a": 0, "acme/shop:cart-b": 2}
    assert find_run(run_id).key == "acme/shop:cart-a"


def test_decisions_stay_while_a_document_does():
    with misreading(b"pr: 41", b"pr: 14"):
        correct(post(block(41), block(14))[0].run.pk, "zone", "0")
    upgrade()
    assert dict(StoredRun.objects.values_list("pr", "zone")) == {14: 0, 41: 2}


def test_the_leads_correction_of_a_pull_request_still_wins():
    with misreading(b"pr: 41", b"pr: 14"):
        run_id = correct(post(block(41)).run.pk, "pr", "50").pk
    correct(run_id, "zone", "0")
    upgrade()
    assert list(StoredRun.objects.values_list("key", "zone")) == [("acme/shop#50", 0)]
    withdrawn = act(run_id, Action.WITHDRAW, path="pr")
    assert (withdrawn.key, withdrawn.zone) == ("acme/shop#41", 0)


def test_an_escape_stays_on_its_run_when_the_document_that_it_hung_on_is_turned_away():
    with misreading(b"zone: 1\nzone: 2", b"zone: 1"):
        run_id = post("pr: acme/shop#1\nzone: 1\nzone: 2\n", block(1))[0].run.pk
    Escape.objects.create(document=anchor(run_id), title="It leaks")
    upgrade()
    assert Document.objects.filter(state=Document.State.UNREADABLE).count() == 1
    assert Escape.objects.get().document == anchor(run_id)


@pytest.mark.parametrize("deleted", [False, True])
def test_a_text_whose_repository_was_missed_is_still_known_when_it_comes_again(deleted):
    with misreading(b"repo: acme/blog", b""):
        run_id = post(block(repo="acme/blog"), repo="acme/shop").run.pk
    if deleted:
        act(run_id, Action.DELETE)
    upgrade()
    again = post(block(repo="acme/blog"), repo="acme/shop")
    assert again.status is (IngestStatus.DELETED if deleted else IngestStatus.SEEN)
    assert Document.objects.count() == 1


def test_a_refused_text_that_comes_again_is_read_without_waiting_for_the_rebuild():
    with misreading(b"zone: 2", b"zone: 2\nzone: 3"):
        assert post(block(), repo="acme/shop").status is IngestStatus.UNREADABLE
    assert post(block(), repo="acme/shop").status is IngestStatus.NEW
    assert Document.objects.count() == 1


def test_a_refused_text_that_proves_to_be_of_a_deleted_run_is_erased():
    act(post(block(zone=1)).run.pk, Action.DELETE)
    with misreading(b"zone: 2", b"zone: 2\nzone: 3"):
        post(block())
    upgrade()
    assert (keys(), texts_kept()) == ([], [])
