from datetime import timedelta
from itertools import permutations

import pytest
from django.db import transaction

from postmortems import queries
from postmortems.decisions import decide
from postmortems.inbox import dismiss
from postmortems.ingest import Incoming, IngestStatus, ingest
from postmortems.models import Decision, Document, PullRequest, Source, StoredRun
from postmortems.parsing.errors import MAX_BYTES
from postmortems.signals import runs_changed
from tests.support import POSTED_AT, block, post

pytestmark = pytest.mark.django_db
State = Document.State
BROKEN = "repo: acme/shop\npr: 1\nzone: 1\nzone: 2\n"
LATER = POSTED_AT + timedelta(days=7)


def fix(document, text):
    return ingest([Incoming(text.encode(), Source.FIX, supersedes=document.pk)])[0]


def test_a_new_document_is_kept_as_received_and_gives_a_run():
    text = block(41).replace("\n", "\r\n")
    outcome = post(text)
    assert (outcome.status, outcome.run.key, outcome.run.zone) == (IngestStatus.NEW, "acme/shop#41", 2)
    assert bytes(Document.objects.get().body) == text.encode()
    assert StoredRun.objects.get().run == outcome.run.run


def test_posting_again_changes_nothing():
    first = post(block(finished_at=None))
    before = list(Document.objects.values()), list(StoredRun.objects.values())
    again = post(block(finished_at=None), at=LATER)
    assert (again.status, again.run.pk) == (IngestStatus.SEEN, first.run.pk)
    assert (list(Document.objects.values()), list(StoredRun.objects.values())) == before


def test_an_unreadable_document_is_kept_once_with_its_cause_and_line():
    for outcome in post(BROKEN), post(BROKEN):
        assert (outcome.status, outcome.run) == (IngestStatus.UNREADABLE, None)
        assert outcome.problem.startswith("line 4: ")
    assert (Document.objects.get().state, StoredRun.objects.count()) == (State.UNREADABLE, 0)


def test_the_limit_on_size_is_exact_and_nothing_over_it_is_kept():
    full = (block() + "# ").ljust(MAX_BYTES, "x")
    over = post(full + "x")
    assert (over.status, Document.objects.count()) == (IngestStatus.TOO_LARGE, 0)
    assert "1 MB" in over.problem
    assert post(full).status is IngestStatus.NEW


def test_a_batch_answers_in_order_and_a_bad_document_stops_nothing():
    post(block(1))
    outcomes = post(block(2), BROKEN, block(1), "x" * (MAX_BYTES + 1), block(2), block(3))
    assert [outcome.status for outcome in outcomes] == ["new", "unreadable", "seen", "too_large", "seen", "new"]
    assert [outcome.run and outcome.run.pr for outcome in outcomes] == [2, None, 1, None, 2, 3]


def test_an_empty_batch_is_fine():
    assert ingest([]) == []


@pytest.mark.parametrize("times", [(POSTED_AT, LATER), (LATER, POSTED_AT)])
def test_of_copies_in_one_batch_the_earliest_dates_the_run(times):
    ingest([Incoming(block(finished_at=None).encode(), Source.FILE, written_at=at) for at in times])
    assert StoredRun.objects.get().dated_at == POSTED_AT


def test_the_run_is_the_same_in_any_order_and_in_any_batches():
    documents = [
        Incoming(block(finished_at=None, zone=1, qa_findings=3).encode(), Source.API, written_at=POSTED_AT),
        Incoming(block(finished_at=None, zone=3).encode(), Source.FILE, written_at=POSTED_AT),
        Incoming(block(finished_at=None, zone=0, qa_findings=1).encode(), Source.API, written_at=LATER),
    ]
    results = []
    for order in permutations(documents):
        for batches in ([order], [[document] for document in order]):
            with transaction.atomic():
                for batch in batches:
                    ingest(batch)
                results.append(StoredRun.objects.values().get() | {"received_at": None})
                run = StoredRun.objects.get().run
                transaction.set_rollback(True)
    assert all(result == results[0] for result in results)
    assert (run.zone, run.qa_findings) == (0, 3)


def test_a_postmortem_beats_a_later_wrap_up():
    post(block(type="postmortem", zone=1))
    assert post(block(type="wrap-up-report", zone=3), at=LATER).run.zone == 1


def test_the_same_text_under_another_repository_is_another_run():
    outcomes = [post(block(repo=None), repo=repo) for repo in ("acme/shop", "acme/blog", "acme/shop")]
    assert [(outcome.status, outcome.run.key) for outcome in outcomes] == [
        (IngestStatus.NEW, "acme/shop#1"),
        (IngestStatus.NEW, "acme/blog#1"),
        (IngestStatus.SEEN, "acme/shop#1"),
    ]


def test_a_text_that_names_its_repository_is_one_document_under_any_other():
    post(block())
    again = post(block(), repo="acme/blog")
    assert (again.status, again.run.key) == (IngestStatus.SEEN, "acme/shop#1")


def test_giving_the_missing_repository_clears_the_first_try_from_the_inbox():
    first = post(block(repo=None))
    second = post(block(repo=None), repo="acme/shop")
    assert (first.status, second.status) == (IngestStatus.UNREADABLE, IngestStatus.NEW)
    assert Document.objects.get(pk=first.document.pk).state == State.SUPERSEDED


def test_the_same_text_without_its_repository_does_not_enter_the_inbox():
    post(block(repo=None), repo="acme/shop")
    again = post(block(repo=None))
    assert (again.status, again.run.key) == (IngestStatus.SEEN, "acme/shop#1")
    assert not Document.objects.filter(state=State.UNREADABLE).exists()


def test_the_text_of_a_deleted_run_is_not_kept_when_it_comes_without_its_repository():
    decide(post(block(repo=None), repo="acme/shop").run.pk, Decision.Action.DELETE, by="lead", reason="private")
    assert post(block(repo=None)).status is IngestStatus.DELETED
    assert [bytes(body) for body in Document.objects.values_list("body", flat=True)] == [b"", b""]


@pytest.mark.parametrize("repos", [("acme/shop", None), (None, "acme/shop")])
@pytest.mark.parametrize("settle", [dismiss, lambda document: fix(document, block())], ids=["dismiss", "fix"])
def test_settling_an_unreadable_text_settles_its_copy(settle, repos):
    first, _ = (post(BROKEN, repo=repo).document for repo in repos)
    settle(first)
    assert not Document.objects.filter(state=State.UNREADABLE).exists()


def test_a_fix_leaves_the_same_text_from_another_repository_waiting():
    first, other = (post("pr: 1\nzone: 1\nzone: 2", repo=repo).document for repo in ("acme/shop", "acme/blog"))
    fix(first, block())
    assert Document.objects.get(state=State.UNREADABLE) == other


def test_a_fix_supersedes_the_original_which_then_leads_to_its_run():
    broken = post(BROKEN).document
    fixed = fix(broken, block())
    broken = Document.objects.get(pk=broken.pk)
    assert (broken.state, broken.superseded_by) == (State.SUPERSEDED, fixed.document)
    assert bytes(broken.body) == BROKEN.encode()
    again = post(BROKEN)
    assert (again.status, again.run.key) == (IngestStatus.SEEN, "acme/shop#1")


def test_a_fix_that_was_seen_before_still_supersedes():
    broken = post(BROKEN, block())[0].document
    assert fix(broken, block()).status is IngestStatus.SEEN
    assert Document.objects.get(pk=broken.pk).state == State.SUPERSEDED


def test_an_unreadable_fix_supersedes_nothing():
    broken = post(BROKEN).document
    assert fix(broken, BROKEN + "lanes: dual\n").status is IngestStatus.UNREADABLE
    assert Document.objects.get(pk=broken.pk).state == State.UNREADABLE


def test_a_dismissed_document_stays_out_of_the_inbox_and_a_read_one_cannot_be_dismissed():
    for outcome in post(BROKEN, block()):
        dismiss(outcome.document)
    assert [outcome.status for outcome in post(BROKEN, block())] == [IngestStatus.UNREADABLE, IngestStatus.SEEN]
    assert sorted(Document.objects.values_list("state", flat=True)) == [State.DISMISSED, State.READ]


def test_nothing_is_stored_when_a_listener_fails():
    def fail(**_):
        raise RuntimeError

    runs_changed.connect(fail)
    try:
        with pytest.raises(RuntimeError):
            post(block())
    finally:
        runs_changed.disconnect(fail)
    assert (Document.objects.count(), StoredRun.objects.count()) == (0, 0)


def test_the_hand_written_queries_give_what_the_orm_gives():
    decide(post(block(item="carts")).run.pk, Decision.Action.CORRECT, by="ada", reason="log", path="surfaces", value=[])
    PullRequest.objects.create(repo="acme/shop", number=1, facts={"pr_size.additions": 7})
    run_ids = [StoredRun.objects.get().pk]
    loaded = [
        queries.locked_settings(),
        *queries.documents_of_runs(run_ids),
        *queries.decisions_of_runs(run_ids),
        *queries.pull_requests([1]),
        *queries.stored_runs(run_ids).values(),
    ]
    assert len(loaded) == 5
    for row in loaded:
        expected = type(row).objects.values().get()
        assert {name: repr(getattr(row, name)) for name in expected} == {
            name: repr(value) for name, value in expected.items()
        }
