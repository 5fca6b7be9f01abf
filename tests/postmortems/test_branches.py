"""Which run a branch's measured reviews count in."""

from datetime import UTC, datetime
from itertools import permutations

import pytest

from postmortems.ingest import IngestStatus
from postmortems.links import find_run
from postmortems.models import Decision, StoredRun
from postmortems.rebuild import finish_rebuild, request_rebuild
from tests.support import block, post

from .acts import act, correct
from .measurements import measured, review, reviews_by_run

pytestmark = pytest.mark.django_db
BRANCH = "acme/shop@feat/cart"
A, B = review("a", "07-20"), review("b", "07-21")
MONTHS_LATER = review("z", "10-01")
LATER = datetime(2026, 12, 1, tzinfo=UTC)


def rebuild():
    request_rebuild()
    finish_rebuild()


def in_every_order(*documents):
    """Parametrize `send`, which posts these documents one by one or together, and returns the reviews by run."""

    def sender(batches):
        def send():
            for batch in batches:
                post(*batch, at=LATER)
            before = reviews_by_run()
            rebuild()
            assert reviews_by_run() == before
            return before

        return send

    orders = [[[document] for document in order] for order in permutations(documents)]
    return pytest.mark.parametrize("send", [sender(batches) for batches in [*orders, [documents]]])


def test_a_branch_is_a_run_that_is_dated_by_its_latest_review():
    stored = post(measured(B, A), at=LATER).run
    assert (stored.key, stored.run.branch, stored.run.pr, str(stored.day)) == (BRANCH, "feat/cart", None, "2026-07-21")


@pytest.mark.parametrize(
    "name", ["404-page", "404", "Fix", "null-check", "n/a", "none", "<b>", "a#b", "é/🎉", "_x_", "{{a}}", "x,y", "'q'"]
)
def test_a_branch_is_text_and_no_item(name):
    post(block(None, item="404"), measured(B, branch="fix"))
    assert post(measured(A, branch=name)).run.run.branch == name
    assert reviews_by_run() == {"acme/shop:404": [], "acme/shop@fix": ["b"], f"acme/shop@{name}": ["a"]}


def test_one_name_in_two_repositories_is_two_runs():
    post(measured(A), measured(B, repo="acme/blog", pr=3))
    assert reviews_by_run() == {BRANCH: ["a"], "acme/blog#3": ["b"]}


def test_a_label_keeps_sessions_on_the_default_branch_apart():
    post(measured(A, branch="main", run="one"), measured(B, branch=None, run="two"), block(5, branch="main"))
    assert reviews_by_run() == {"acme/shop@main:one": ["a"], "acme/shop@:two": ["b"], "acme/shop#5": []}


@in_every_order(measured(A, pr=7), measured(B))
def test_a_machine_that_knows_only_the_branch_joins_the_pull_request(send):
    assert send() == {"acme/shop#7": ["a", "b"]}


@pytest.mark.parametrize("date", ["2026-07-22", "2025-01-01", None])
@in_every_order(measured(A, B))
def test_a_postmortem_ties_a_branch_and_the_link_still_works(send, date):
    send()
    link = StoredRun.objects.get().pk
    stored = post(block(7, branch="feat/cart", finished_at=date), at=LATER).run
    assert reviews_by_run() == {"acme/shop#7": ["a", "b"]}
    assert (find_run(link), stored.run.branch) == (stored, "feat/cart")


@in_every_order(measured(A), block(None, item="40", branch="feat/cart"), block(7, item="40"))
def test_a_branch_reaches_the_pull_request_through_its_item(send):
    assert send() == {"acme/shop#7": ["a"]}


@in_every_order(measured(A, pr=7), block(None, item="40", branch="feat/cart"), block(None, item="40"))
def test_an_item_reaches_the_pull_request_through_its_branch(send):
    assert send() == {"acme/shop#7": ["a"]}


def test_a_branch_does_not_join_two_items():
    post(block(7, item="40", branch="develop"), block(None, item="41", branch="develop"))
    assert set(reviews_by_run()) == {"acme/shop#7", "acme/shop:41"}


@in_every_order(measured(A, pr=7), measured(B, MONTHS_LATER))
def test_new_work_on_an_old_branch_stays_out_of_its_pull_request(send):
    assert send() == {"acme/shop#7": ["a", "b"], BRANCH: ["z"]}


@in_every_order(measured(A, pr=7), measured(review("y", "07-29"), pr=9), measured(A, B, review("x", "07-28")))
def test_each_review_of_a_reused_branch_goes_to_the_nearer_pull_request(send):
    assert send() == {"acme/shop#7": ["a", "b"], "acme/shop#9": ["x", "y"]}


@in_every_order(measured(A), block(7, branch="feat/cart", finished_at=None), measured(MONTHS_LATER, pr=9))
def test_an_undated_postmortem_of_the_lower_number_is_about_the_earlier_work(send):
    assert send() == {"acme/shop#7": ["a"], "acme/shop#9": ["z"]}


@pytest.mark.parametrize("first", [{"repo": "acme/other"}, {"branch": "main", "run": "one"}, {"pr": 6}])
def test_a_review_that_is_collected_again_elsewhere_counts_only_there(first):
    link = post(measured(A, **first)).run.pk
    stored = post(measured(review("c", same_as=["a"]), pr=7), at=LATER).run
    assert (reviews_by_run(), find_run(link)) == ({"acme/shop#7": ["c"]}, stored)
    rebuild()
    assert reviews_by_run() == {"acme/shop#7": ["c"]}


def test_decisions_go_with_their_work_and_not_with_the_name():
    act(post(measured(A)).run.pk, Decision.Action.EXCLUDE)
    post(measured(A, pr=7), measured(MONTHS_LATER))
    assert dict(StoredRun.objects.values_list("key", "excluded")) == {"acme/shop#7": True, BRANCH: False}


def test_the_lead_gives_a_branch_its_pull_request():
    correct(post(measured(A)).run.pk, "pr", "7")
    post(measured(B))
    assert reviews_by_run() == {"acme/shop#7": ["a", "b"]}


def test_a_deleted_run_stays_out_until_it_is_allowed():
    run_id = post(measured(A, pr=7)).run.pk
    act(run_id, Decision.Action.DELETE)
    assert (post(measured(A, B)).status, reviews_by_run()) == (IngestStatus.DELETED, {})
    act(run_id, Decision.Action.ALLOW)
    post(measured(A, B))
    assert reviews_by_run() == {BRANCH: ["a", "b"]}


@pytest.mark.parametrize("address", [{}, {"pr": 7}])
def test_a_correction_stays_on_its_review_when_passes_are_numbered_again(address):
    run_id = post(measured(B, **address)).run.pk
    correct(run_id, "reviews.post_pr.pass1.codex.found", "4")
    stored = post(measured(A, pr=7)).run
    assert [(one.id, one.number, one.found) for one in stored.run.reviews] == [("a", 1, 0), ("b", 2, 4)]
    withdrawn = act(stored.pk, Decision.Action.WITHDRAW, path="reviews.post_pr.pass2.codex.found")
    assert [one.found for one in withdrawn.run.reviews] == [0, 0]
