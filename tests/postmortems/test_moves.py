"""Correcting a run's repository or pull request."""

import pytest

from dialboard.preferences.stored import change_settings
from postmortems.corrections import read_correction
from postmortems.decisions import MoveRefusedError
from postmortems.ingest import IngestStatus
from postmortems.links import find_run
from postmortems.models import Decision, PullRequest, StoredRun
from postmortems.rebuild import finish_rebuild, request_rebuild
from tests.postmortems.acts import act, correct, keys
from tests.support import block, post

pytestmark = pytest.mark.django_db
Action = Decision.Action


def reparse():
    request_rebuild()
    finish_rebuild()


@pytest.mark.parametrize(
    ("path", "text", "key"),
    [
        ("pr", "#42", "acme/shop#42"),
        ("pr", "https://github.com/acme/shop/pull/42", "acme/shop#42"),
        ("pr", "https://github.com/acme/blog/pull/42", "acme/blog#42"),
        ("repo", "Acme/Blog", "acme/blog#41"),
    ],
)
def test_the_run_moves_with_its_decisions_and_its_link_and_stays_there(path, text, key):
    first_id = post(block(41)).run.pk
    correct(first_id, "zone", "0")
    moved = correct(first_id, path, text)
    assert (moved.run.key, moved.zone) == (key, 0)
    assert post(block(41)).status is IngestStatus.SEEN
    assert post(block(41, qa_findings=3)).run.pk == moved.pk
    reparse()
    stored = StoredRun.objects.get()
    assert (stored.key, stored.zone, stored.run.qa_findings, find_run(first_id)) == (key, 0, 3, stored)


@pytest.mark.parametrize(("path", "text"), [("pr", "unknown"), ("pr", "0"), ("repo", "unknown"), ("repo", "shop")])
def test_a_run_cannot_be_left_with_no_address(path, text):
    with pytest.raises(ValueError, match=r"pull request|repository"):
        read_correction(path, text)


def test_it_joins_the_run_that_is_there_until_the_correction_is_withdrawn():
    wrong, right = (outcome.run.pk for outcome in post(block(41, qa_findings=3), block(42)))
    correct(wrong, "change_type", "docs")
    joined = correct(wrong, "pr", "42")
    assert (keys(), joined.pk, joined.run.qa_findings, joined.change_type) == (["acme/shop#42"], right, 3, "docs")
    act(right, Action.WITHDRAW, path="pr")
    reparse()
    assert dict(StoredRun.objects.values_list("key", "change_type")) == {"acme/shop#41": "docs", "acme/shop#42": ""}


def test_every_link_works_after_several_moves():
    ids = [post(block(41)).run.pk]
    for path, text in [("pr", "42"), ("repo", "acme/blog"), ("pr", "43")]:
        ids.append(correct(ids[-1], path, text).pk)
    assert [find_run(run_id).key for run_id in ids] == ["acme/blog#43"] * 4
    assert act(ids[-1], Action.WITHDRAW, path="pr").key == "acme/blog#41"


def test_the_pull_request_that_really_has_the_number_gets_a_run_of_its_own():
    correct(post(block(41, item="carts"), block(41))[0].run.pk, "pr", "42")
    assert post(block(41, item="search")).run.key == "acme/shop#41"
    assert post(block(41, item="carts", zone=1)).run.key == "acme/shop#42"


def test_an_item_can_be_given_its_pull_request_and_then_has_its_facts():
    PullRequest.objects.create(repo="acme/shop", number=42, facts={"pr_size.additions": 7})
    moved = correct(post(block(None, item="carts")).run.pk, "pr", "42")
    assert (moved.key, moved.run.pr_size.additions) == ("acme/shop#42", 7)
    assert post(block(None, item="carts", zone=1)).run.pk == moved.pk


@pytest.mark.parametrize(("path", "text", "key"), [("pr", "42", "acme/shop#42"), ("repo", "a/b", "a/b#41")])
@pytest.mark.parametrize("comes_later", [False, True])
def test_a_document_that_names_only_the_item_goes_along(path, text, key, comes_later):
    run_id = post(block(41, item="carts")).run.pk
    if not comes_later:
        post(block(None, item="carts"))
    correct(run_id, path, text)
    post(block(None, item="carts"))
    assert keys() == [key]


def test_a_moved_run_follows_an_alias_of_either_repository():
    correct(post(block(41)).run.pk, "repo", "acme/blog")
    change_settings(aliases={"acme/shop": "acme/store", "acme/blog": "acme/news"})
    finish_rebuild()
    post(block(41, repo="acme/store"))
    assert keys() == ["acme/news#41"]


def test_a_move_onto_a_deleted_run_is_refused_and_changes_nothing():
    wrong, deleted = (outcome.run.pk for outcome in post(block(41), block(42)))
    act(deleted, Action.DELETE)
    with pytest.raises(MoveRefusedError, match="acme/shop#42, which was deleted"):
        correct(wrong, "pr", "42")
    reparse()
    assert (keys(), Decision.objects.count()) == (["acme/shop#41"], 1)


def test_a_moved_run_that_is_deleted_stays_deleted_and_comes_back_where_it_was_moved_to():
    moved = correct(post(block(41)).run.pk, "pr", "42")
    act(moved.pk, Action.DELETE)
    reparse()
    assert [outcome.status for outcome in post(block(41, zone=1), block(42))] == [IngestStatus.DELETED] * 2
    act(moved.pk, Action.ALLOW)
    assert post(block(41)).run.key == "acme/shop#42"
