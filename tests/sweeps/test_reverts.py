import pytest

from dialboard.preferences.stored import change_settings
from dialboard.profiles.escapes import escapes
from dialboard.profiles.models import Escape
from dialboard.profiles.proposed_escapes import proposed_escapes
from postmortems import rebuild
from postmortems.decisions import decide
from postmortems.models import Decision, StoredRun
from postmortems.sources.revert_text import reverted_in
from tests.support import block, post, text_of
from tests.sweeps import bot_layouts
from tests.sweeps.acts import postmortem, sweep
from tests.sweeps.bot_acts import LOCK, reviewed, sweep_bots


def revert(github, number, body):
    pull = github.pull(number)
    pull.body = body
    return pull


def edit(pull, body):
    pull.body = body
    pull.updated_at = pull.github.tick()


def merged_with_runs(github, *numbers):
    reviewed(github, *numbers)
    for number in numbers:
        github.pulls[number].merge()


def reverted():
    return sorted(stored.pr for stored in StoredRun.objects.all() if stored.run.reverted)


def proposed():
    return sorted((proposal.stored.pr, proposal.revert.number) for proposal in proposed_escapes())


def answer(client, button, revert_id=None):
    revert_id = revert_id or proposed_escapes()[0].revert.pk
    return client.post("/escapes/", {"form": button, "revert": revert_id}, follow=True)


@pytest.fixture
def one_revert(github, feed):
    merged_with_runs(github, 1, 2)
    pull = revert(github, 3, "Reverts acme/shop#1").merge()
    sweep_bots(feed)
    return pull


@pytest.mark.parametrize(
    ("body", "numbers"),
    [
        ("Reverts acme/shop#12", [12]),
        ("\ufeffCheckout broke.\r\n\r\nREVERTS\tAcme/Shop#12.\r\n", [12]),
        ("- **Reverts** acme/shop#1, acme/shop#2 and #3\n\nThis also reverts acme/shop#1", [1, 2, 3]),
        ("Reverts: https://github.com/acme/shop/pull/7", [7]),
        ("Reverts [acme/shop#7](https://github.com/acme/shop/pull/7), which broke #9", [7]),
        ("Partially reverts acme/shop#1. It never reverts acme/shop#2. Un-reverts acme/shop#3", []),
        ("Reverts acme/shop#12abc\nReverts acme/shop#12345678901", []),
        ("`Reverts acme/shop#1`\n```\nReverts acme/shop#2\n```\n> Reverts acme/shop#3", []),
        ("<!-- Reverts acme/shop#1 -->\n<details><summary>Release notes</summary>\nReverts #2\n</details>", []),
    ],
)
def test_what_a_description_reverts(body, numbers):
    assert [(each.repo, each.number) for each in reverted_in(body, "acme/shop")] == [("acme/shop", n) for n in numbers]


def test_only_a_merged_revert_counts(github, feed):
    merged_with_runs(github, 1, 2)
    waiting = revert(github, 3, "Reverts acme/shop#1")
    revert(github, 4, "Reverts acme/shop#2").close()
    sweep_bots(feed)
    assert (reverted(), proposed()) == ([], [])
    waiting.merge()
    sweep(feed)
    assert (reverted(), proposed()) == ([1], [(1, 3)])
    assert StoredRun.objects.get(pr=1).run.origin_of("reverted") == "pull-request"


def test_it_reverts_nothing_in_another_repository_nor_itself(github, feed):
    merged_with_runs(github, 1, 3)
    post(block(1, repo="acme/blog"))
    edit(github.pulls[3], "Reverts acme/blog#1\nReverts evil-acme/shop#1\nReverts acme/shop#3")
    sweep_bots(feed)
    assert (reverted(), proposed()) == ([], [])


def test_a_renamed_repository_is_the_same_one(github, feed):
    change_settings(aliases={"acme/shop": "acme/store"})
    merged_with_runs(github, 1, 2)
    revert(github, 3, "Reverts acme/store#1 and acme/shop#2").merge()
    sweep_bots(feed)
    assert proposed() == [(1, 3), (2, 3)]


def test_a_run_that_arrives_later_is_marked_whatever_it_said_then(github, feed):
    revert(github, 3, "Reverts acme/shop#1").merge()
    sweep_bots(feed)
    assert (StoredRun.objects.count(), proposed()) == (0, [])
    post(block(1, reverted=False))
    assert (reverted(), proposed()) == ([1], [(1, 3)])


def test_without_bots_a_revert_that_has_a_run_is_seen(github, feed):
    github.pull(1).merge()
    github.pull(2).close()
    revert(github, 3, "Reverts acme/shop#1 and #2").merge()
    for number in (1, 2, 3):
        github.comment(postmortem(number), on=f"pull/{number}")
    sweep(feed)
    assert (reverted(), proposed()) == ([1], [(1, 3)])


def test_an_edit_moves_the_mark_and_the_proposal(one_revert, feed):
    edit(one_revert, "Reverts acme/shop#2")
    sweep(feed)
    assert (reverted(), proposed()) == ([2], [(2, 3)])
    edit(one_revert, None)
    sweep(feed)
    assert (reverted(), proposed()) == ([], [])


def test_a_revert_of_a_revert_says_so(github, feed, viewer):
    merged_with_runs(github, 1, 2)
    edit(github.pulls[2], "Reverts acme/shop#1")
    revert(github, 3, "Reverts acme/shop#2").merge()
    sweep_bots(feed)
    assert [(each.stored.pr, each.undoes_a_revert) for each in proposed_escapes()] == [(2, True), (1, False)]
    assert text_of(viewer.get("/escapes/")).count("was itself a revert") == 1


def test_a_correction_wins(one_revert):
    run_id = StoredRun.objects.get(pr=1).pk
    decide(run_id, Decision.Action.CORRECT, by="lead", reason="It stayed.", path="reverted", value=False)
    assert (reverted(), proposed()) == ([], [])


def test_a_proposal_is_no_escape_until_a_lead_accepts_it(one_revert, lead, viewer):
    page = text_of(viewer.get("/escapes/"))
    assert "1 proposed escape" in page
    assert "0 escapes" in page
    assert "Dismiss" not in page
    assert "An escape is proposed" in text_of(viewer.get(StoredRun.objects.get(pr=1).get_absolute_url()))
    assert answer(viewer, "accept").status_code == 403
    assert not Escape.objects.exists()

    revert_id = proposed_escapes()[0].revert.pk
    assert "The escape is recorded for acme/shop#1" in text_of(answer(lead, "accept"))
    assert "no longer proposed" in text_of(answer(lead, "accept", revert_id))
    escape = escapes().get()
    assert (escape.title, escape.document.pr, escape.link) == ("Change 3 (#3)", 1, one_revert.listed()["html_url"])


@pytest.mark.parametrize(("button", "kept"), [("accept", 1), ("dismiss", 0)])
def test_an_answered_proposal_never_comes_back(one_revert, github, feed, lead, button, kept):
    answer(lead, button)
    edit(one_revert, "")
    sweep(feed)
    edit(one_revert, "Reverts acme/shop#1")
    revert(github, 4, "Reverts acme/shop#1").merge()
    bot_layouts.bugbot(github.pulls[1].commit(), [LOCK])
    sweep(feed, from_the_start=True)
    rebuild.request_rebuild()
    rebuild.finish_rebuild()
    assert (reverted(), proposed(), escapes().count()) == ([1], [], kept)


def test_two_reverts_of_one_run_propose_one_escape(one_revert, github, feed):
    revert(github, 4, "Reverts acme/shop#1").merge()
    sweep(feed)
    assert proposed() == [(1, 3)]


def test_a_reverts_title_stays_text_and_its_link_is_http(github, feed, lead):
    merged_with_runs(github, 1)
    pull = revert(github, 3, "Reverts acme/shop#1").merge()
    pull.more = {"title": "<script>x</script>\x00" + "y" * 400, "html_url": "javascript:alert(1)"}
    sweep_bots(feed)
    for page in (lead.get("/escapes/"), answer(lead, "accept")):
        assert b"&lt;script&gt;x" in page.content
        assert b"javascript:" not in page.content
