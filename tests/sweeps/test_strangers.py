import pytest

from dialboard.intake import feed_status, feeds
from postmortems.models import Document, StoredRun
from tests.profiles.acts import adopt, restarted
from tests.support import text_of
from tests.sweeps.acts import found, parts, postmortem, states, sweep

HIT, CLEAN = postmortem(qa_findings=2), postmortem()


def press(client, button, **data):
    held = Document.objects.filter(state="held").earliest("pk")
    return client.post(f"/documents/{held.pk}/{button}/", data, follow=True)


def test_only_owners_members_and_collaborators_count(github, feed):
    for pr, association in enumerate(["OWNER", "MEMBER", "COLLABORATOR", "CONTRIBUTOR", "FIRST_TIMER", "NONE"], 1):
        github.comment(postmortem(pr), association=association)
    github.comment(postmortem(7), by=None)
    assert sweep(feed).counts["held"] == 4
    assert sorted(found()) == [1, 2, 3]


@pytest.mark.parametrize("texts", [[HIT], parts(HIT)], ids=["whole", "split"])
def test_the_lead_accepts_a_held_document_and_a_viewer_cannot(github, feed, lead, viewer, texts):
    for text in texts:
        github.stranger(text)
    sweep(feed)
    assert "From mallory, who is not a member or a listed author, about acme/shop#1" in text_of(viewer.get("/inbox/"))
    assert ["Always count" in text_of(each.get("/inbox/")) for each in (lead, viewer)] == [True, False]
    assert (press(viewer, "accept").status_code, press(viewer, "dismiss").status_code, found()) == (403, 403, {})
    assert "Accepted 1 document." in text_of(press(lead, "accept"))
    sweep(feed, from_the_start=True)
    assert (found(), states()) == ({1: 2}, ["read"])


def test_a_dismissed_document_stays_out_and_is_not_called_unreadable(github, feed, lead):
    github.stranger(CLEAN)
    sweep(feed)
    press(lead, "dismiss")
    assert feed_status.counted(sweep(feed, from_the_start=True)) == "1 comment read: 1 seen before"
    assert (found(), states()) == ({}, ["dismissed"])


def test_a_listed_author_counts_for_the_past_and_the_future(github, feed, lead):
    github.stranger(postmortem(1), by="Orchestra[bot]")
    github.stranger(postmortem(2), by="Orchestra[bot]")
    github.stranger(postmortem(3))
    sweep(feed)
    assert "Accepted 2 documents." in text_of(press(lead, "accept", author="orchestra[bot]"))
    github.stranger(postmortem(4), by="Orchestra[bot]")
    sweep(feed)
    assert sorted(found()) == [1, 2, 4]


def test_listing_an_author_counts_their_copy_of_a_members_text(github, feed):
    original = github.comment(HIT)
    github.stranger(HIT)
    github.comment("This moves the sweep past the copy.")
    sweep(feed)
    feeds.change_feed(feed, logins=["mallory"])
    github.edit(original, "See below.")
    sweep(feed)
    assert found() == {1: 2}


def test_an_edit_to_what_was_accepted_waits_again(github, feed, lead):
    adopt()
    comment = github.stranger(HIT)
    sweep(feed)
    press(lead, "accept")
    for text in ("Gone.", CLEAN):
        github.edit(comment, text)
        sweep(feed)
        assert found() == {1: 2}
    press(lead, "accept")
    assert (found(), states(), restarted()) == ({1: 0}, ["read", "replaced"], ["zone-2"])


@pytest.mark.parametrize("swept_between", [False, True])
def test_a_strangers_copy_neither_dates_nor_removes_a_run(github, feed, swept_between):
    copy = github.stranger(HIT)
    if swept_between:
        sweep(feed)
    written = github.comment(HIT)["created_at"]
    for text in (HIT, CLEAN, "Gone.", HIT):
        github.edit(copy, text)
        sweep(feed)
        assert (found(), f"{StoredRun.objects.get().dated_at:%Y-%m-%dT%H:%M:%SZ}") == ({1: 2}, written)


def test_a_strangers_copy_does_not_keep_a_replaced_text_in_the_run(github, feed):
    original = github.comment(HIT)
    github.stranger(HIT)
    sweep(feed)
    github.edit(original, CLEAN)
    sweep(feed)
    assert (found(), states()) == ({1: 0}, ["held", "read"])


def test_a_strangers_copy_of_a_broken_text_does_not_choose_its_thread(github, feed):
    broken = postmortem(None).replace("zone: 2", "zone: 2\nzone: 3")
    github.stranger(broken, "pull/9")
    sweep(feed)
    github.comment(broken, "pull/1")
    sweep(feed)
    assert Document.objects.values_list("state", "thread_pr").get() == ("unreadable", 1)
