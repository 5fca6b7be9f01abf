from itertools import permutations

import pytest

from dialboard.intake import feed_status
from postmortems.models import Document
from tests.sweeps.acts import found, parts, postmortem, states, sweep

TEXT, FOLLOW_UP = postmortem(qa_findings=2), postmortem(qa_findings=3, zone=1)


def counting():
    return {bytes(document.body).decode() for document in Document.objects.filter(state="read")}


@pytest.fixture(autouse=True)
def small_pages(github):
    github.page_size = 2
    github.pull(1)


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_parts_are_joined_in_any_order_and_across_pages(github, feed, order):
    for index in order:
        github.comment(parts(TEXT, 3)[index])
        github.comment("Thanks.")
    sweep(feed)
    assert (counting(), states()) == ({TEXT}, ["read"])


def test_a_part_waits_for_the_rest_and_the_source_says_so(github, feed):
    first, second = parts(TEXT)
    github.comment(first)
    assert list(feed_status.remarks(sweep(feed))) == ["1 part of split documents could not be joined yet."]
    assert states() == []
    github.comment(second)
    assert list(feed_status.remarks(sweep(feed))) == []
    assert found() == {1: 2}


def test_one_part_of_one_is_a_whole_document(github, feed):
    github.comment(parts(TEXT, 1)[0])
    sweep(feed)
    assert counting() == {TEXT}


@pytest.mark.parametrize("index", [0, 1])
def test_an_edited_part_replaces_the_whole(github, feed, index):
    comments = [github.comment(part) for part in parts(TEXT)]
    edited = TEXT.replace(*[("zone: 2", "zone: 3"), ("qa_findings: 2", "qa_findings: 0")][index])
    for text, expected in [(parts(TEXT)[index], {TEXT}), (parts(edited)[index], {edited}), ("Oops.", set())] * 2:
        github.edit(comments[index], text)
        sweep(feed)
        assert counting() == expected


def test_a_first_part_can_be_edited_into_a_whole_document(github, feed):
    first, _ = [github.comment(part) for part in parts(TEXT)]
    sweep(feed)
    github.edit(first, FOLLOW_UP)
    sweep(feed)
    sweep(feed, from_the_start=True)
    assert counting() == {FOLLOW_UP}


@pytest.mark.parametrize("index", [0, 1])
def test_a_follow_up_with_the_same_path_never_takes_a_part_of_the_first(github, feed, index):
    first = [github.comment(part) for part in parts(TEXT)]
    for part in parts(FOLLOW_UP):
        github.comment(part)
    sweep(feed)
    assert counting() == {TEXT, FOLLOW_UP}
    github.edit(first[index], "Withdrawn.")
    sweep(feed)
    assert counting() == {FOLLOW_UP}


def test_parts_written_in_one_second_keep_the_order_of_their_ids(github, feed):
    for _ in range(3):
        github.comment("Ids are about to gain a digit.")
    github.pace *= 0
    for part in [parts(TEXT)[0], *parts(FOLLOW_UP)]:
        github.comment(part)
    sweep(feed)
    assert counting() == {FOLLOW_UP}


def test_no_part_is_taken_from_another_author_thread_or_path(github, feed):
    first, second = parts(TEXT)
    github.comment(first)
    github.stranger(second)
    github.comment(second, "pull/2")
    github.comment(parts(TEXT, path="wrap-up.md")[1])
    sweep(feed)
    assert states() == []


@pytest.mark.parametrize("index", [0, 1])
def test_an_author_who_has_left_changes_nothing_by_editing_a_part(github, feed, index):
    comments = [github.comment(part) for part in parts(TEXT)]
    sweep(feed)
    comments[index]["author_association"] = "CONTRIBUTOR"
    for text in (parts(postmortem(zone=3))[index], "Gone."):
        github.edit(comments[index], text)
        sweep(feed)
        assert counting() == {TEXT}
