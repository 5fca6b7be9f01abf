"""Edits of bots' comments. On the stand-in, none of them moves the pull request's own time."""

from dialboard.intake.bots import switching
from postmortems import decisions
from postmortems.models import Decision, StoredRun
from tests.sweeps import bot_layouts
from tests.sweeps.acts import sweep, work
from tests.sweeps.bot_acts import LOCK, ROUNDING, bot_runs, findings_on, reviewed, routes_asked, sweep_bots, titles_on
from tests.sweeps.bot_layouts import RABBIT


def test_an_edit_on_the_diff_replaces_the_document_and_is_read_once(github, feed):
    [comment] = bot_layouts.coderabbit(github.pull(1), [ROUNDING])
    reviewed(github, *range(2, 9))
    sweep_bots(feed)
    [before] = findings_on(1)
    github.edit(comment, comment["body"] + "\n\n✅ Addressed in commit 1a2b3c4")
    sweep(feed)
    [after] = findings_on(1)
    assert (after.id, before.mark, after.mark) == (before.id, None, "addressed")
    routes_asked(github)
    sweep(feed)
    assert "pulls/1/comments" not in routes_asked(github)


def test_a_refusal_that_is_overwritten_is_seen_in_the_list_that_postmortems_come_from(github, feed):
    bot_layouts.refuse(github.pull(1), "coderabbit")
    sweep_bots(feed)
    assert [review.failed for review in StoredRun.objects.get().run.reviews] == [True]
    bot_layouts.coderabbit(github.pulls[1], [])
    sweep(feed)
    assert [(review.failed, review.found) for review in StoredRun.objects.get().run.reviews] == [(False, [])]


def test_an_edited_review_is_seen_at_once_on_a_recent_pull_request_and_in_turn_on_any(github, feed):
    reviews = {
        number: github.pull(number).review(RABBIT, bot_layouts.rabbit_review(0, [LOCK])) for number in range(1, 10)
    }
    sweep_bots(feed)
    for number in (1, 9):
        github.edit(reviews[number], bot_layouts.rabbit_review(0, [ROUNDING]))
    sweep(feed)
    assert titles_on(9)[0].startswith(ROUNDING.title)
    sweep(feed)
    sweep(feed)
    assert titles_on(1) == titles_on(9)


def test_an_edit_between_two_requests_about_one_pull_request_is_not_lost(github, feed):
    comment = reviewed(github, 1)[1]
    switching.turn_on(feed, None)
    while "pulls/1/comments" not in routes_asked(github):
        work(1)
    github.edit(comment, comment["body"].replace(ROUNDING.title, "Rounds twice"))
    sweep(feed)
    assert titles_on(1) == ["Rounds twice"]


def test_edits_made_while_bots_were_off_are_seen_when_they_are_on_again(github, feed):
    comment = reviewed(github, 1)[1]
    bot_layouts.refuse(github.pull(2), "coderabbit")
    sweep_bots(feed)
    switching.turn_off(feed)
    github.edit(comment, comment["body"].replace(ROUNDING.title, "Rounds twice"))
    bot_layouts.coderabbit(github.pulls[2], [])
    github.comment("Thanks.", "issues/99")
    sweep(feed)
    sweep_bots(feed)
    assert titles_on(1) == ["Rounds twice"]
    assert [review.failed for review in StoredRun.objects.get(pr=2).run.reviews] == [False]


def test_no_sweep_brings_back_a_deleted_run(github, feed):
    reviewed(github, 1)
    sweep_bots(feed)
    decisions.decide(StoredRun.objects.get().pk, Decision.Action.DELETE, by="ada", reason="A test.")
    bot_layouts.bugbot(github.pulls[1].commit(), [LOCK])
    sweep(feed)
    assert bot_runs() == []
