import pytest
from django.utils import timezone

from dialboard.profiles.models import Escape
from postmortems.decisions import decide
from postmortems.models import Decision, Document, Part, StoredRun
from tests.profiles.acts import adopt, restarted
from tests.support import post
from tests.sweeps.acts import found, parts, postmortem, states, sweep
from tests.sweeps.github import START

HIT, CLEAN = postmortem(qa_findings=2), postmortem()


def test_an_edit_replaces_the_text_and_can_be_taken_back(github, feed):
    comment = github.comment(HIT)
    for text, expected in [(HIT, {1: 2}), (CLEAN, {1: 0}), (HIT, {1: 2}), ("Never mind.", {}), (CLEAN, {1: 0})]:
        github.edit(comment, text)
        sweep(feed)
        assert found() == expected
    assert states() == ["read", "replaced"]


def test_an_edit_can_mend_a_broken_block_or_name_another_pull_request(github, feed):
    comment = github.comment(HIT.replace("zone: 2", "zone: 2\nzone: 3"))
    sweep(feed)
    assert states() == ["unreadable"]
    for pr in (1, 2):
        github.edit(comment, postmortem(pr))
        sweep(feed)
        assert found() == {pr: 0}
    assert states() == ["read", "replaced", "replaced"]


def test_a_text_on_the_pull_request_and_the_item_counts_until_both_are_edited(github, feed):
    copies = [github.comment(HIT, "issues/40"), github.comment(HIT)]
    sweep(feed)
    assert states() == ["read"]
    for copy, expected in zip(copies, (2, 0), strict=True):
        github.edit(copy, CLEAN)
        sweep(feed)
        assert found() == {1: expected}
    assert StoredRun.objects.get().dated_at == START + github.pace


def test_a_text_that_names_only_its_item_is_one_run_on_both_threads(github, feed):
    for thread in ("issues/40", "pull/41"):
        github.comment(postmortem(None, item=40), thread)
    sweep(feed)
    assert found() == {41: 0}


@pytest.mark.parametrize("posted_first", [True, False])
def test_no_edit_takes_back_what_was_also_posted(github, feed, posted_first):
    comment = github.comment(HIT)
    acts = [lambda: sweep(feed), lambda: post(HIT, repo="acme/shop")]
    for act in acts[::-1] if posted_first else acts:
        act()
    github.edit(comment, "Gone.")
    sweep(feed)
    assert (found(), StoredRun.objects.get().dated_at) == ({1: 2}, START + github.pace)


def test_an_escape_stays_with_its_run_when_the_comment_is_edited(github, feed):
    comment = github.comment(HIT)
    sweep(feed)
    Escape.objects.create(document=Document.objects.get(), title="Carts vanish", by="ada")
    github.edit(comment, CLEAN)
    sweep(feed)
    assert Escape.objects.get().document == Document.objects.get(state="read")


def restarts_after(github, feed, first, second):
    adopt()
    github.now = timezone.now() - github.pace * 2
    comment = github.comment(first)
    sweep(feed)
    github.edit(comment, second)
    sweep(feed)
    return restarted()


# Two texts of one comment have one time, so their hashes rank them. The remarks give both orders.
MOVED = [postmortem(qa_findings=2, zone=3) + f"\n\nNote {number}." for number in range(5)]


@pytest.mark.parametrize("text", [CLEAN, "Gone.", *MOVED], ids=range(7))
def test_an_edit_that_takes_a_hit_from_its_row_restarts_it(github, feed, text):
    assert restarts_after(github, feed, HIT, text) == ["zone-2"]


@pytest.mark.parametrize("text", [HIT + "\n\nA typo is fixed.", postmortem(2, qa_findings=2)], ids=["typo", "pr"])
def test_an_edit_that_leaves_the_hit_restarts_nothing(github, feed, text):
    assert restarts_after(github, feed, HIT, text) == []


@pytest.mark.parametrize("split", [False, True])
def test_a_deleted_run_stays_deleted_until_it_is_allowed(github, feed, split):
    comments = [github.comment(text) for text in (parts(HIT) if split else [HIT])]
    sweep(feed)
    run_id = StoredRun.objects.get().pk
    decide(run_id, Decision.Action.DELETE, by="ada", reason="it held a secret")
    github.edit(comments[-1], comments[-1]["body"] + "\n\nMore.")
    for part in parts(postmortem(qa_findings=1), 3):
        github.comment(part)
    sweep(feed)
    sweep(feed, from_the_start=True)
    assert found() == {}
    assert not any(each.body for model in (Document, Part) for each in model.objects.all())
    decide(run_id, Decision.Action.ALLOW, by="ada", reason="it is clean now")
    sweep(feed, from_the_start=True)
    assert found() == {1: 2}
