"""What the sweep of review bots reads, in what order, and at what cost."""

from datetime import UTC, date, datetime

import pytest

from dialboard.intake import feed_status
from dialboard.intake.bots import switching
from postmortems import match_decisions
from postmortems.models import Document, StoredRun
from postmortems.parsing.bot_loop import CAPPED
from postmortems.sources import github_bots
from tests.sweeps import bot_layouts
from tests.sweeps.acts import postmortem, states, sweep, work
from tests.sweeps.bot_acts import (
    LOCK,
    ROUNDING,
    bot_runs,
    findings_on,
    remarks,
    reviewed,
    routes_asked,
    sweep_bots,
    titles_on,
)
from tests.sweeps.bot_layouts import CURSOR, RABBIT
from tests.sweeps.github import account


def test_all_three_kinds_are_read_with_no_token(github, feed, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    pull = github.pull(1)
    bot_layouts.bugbot(pull, [ROUNDING])
    pull.review(RABBIT, bot_layouts.rabbit_review(0, [LOCK]))
    bot_layouts.codex(pull, [])
    sweep_bots(feed)
    run = StoredRun.objects.get().run
    assert {review.lane: len(review.findings) for review in run.reviews} == {"bugbot": 1, "coderabbit": 1, "codex": 0}
    assert (run.branch, states()) == ("change-1", ["read"])
    assert {(asked.method, asked.headers["Authorization"]) for asked in github.asked} == {("GET", None)}


def test_a_source_reads_no_bots_until_they_are_turned_on_nor_after_they_are_turned_off(github, feed, clock):
    reviewed(github, 1)
    sweep(feed)
    assert (bot_runs(), routes_asked(github)) == ([], ["issues/comments", "issues"])
    sweep_bots(feed)
    reviewed(github, 2)
    clock.shift(16 * 60)
    work()
    assert bot_runs() == [1, 2]

    switching.turn_off(feed)
    reviewed(github, 3)
    routes_asked(github)
    sweep(feed)
    assert (bot_runs(), routes_asked(github)) == ([1, 2], ["issues/comments", "issues"])
    sweep_bots(feed)
    assert bot_runs() == [1, 2, 3]
    assert "pulls/1/comments" not in routes_asked(github)


def test_the_newest_come_first_and_each_is_stored_at_once(github, feed):
    github.page_size = 2
    reviewed(github, 1, 2, 3, 4, 5)
    switching.turn_on(feed, None)
    stages = []
    while work(1):
        if bot_runs() not in stages:
            stages.append(bot_runs())
    assert stages == [[], [5], [4, 5], [3, 4, 5], [2, 3, 4, 5], [1, 2, 3, 4, 5]]


def test_a_pull_request_costs_three_requests_and_a_quiet_sweep_nine_in_all(github, feed):
    reviewed(github, *range(1, 13))
    sweep_bots(feed)
    routes = routes_asked(github)
    assert [route for route in routes if "/7" in route] == ["pulls/7/reviews", "pulls/7/comments", "issues/7/comments"]
    assert len(routes) == 12 * 3 + 5
    sweep(feed)
    assert len(routes_asked(github)) == 9
    assert states() == ["read"] * 12


def test_an_earlier_day_reads_the_older_ones_and_no_others_again(github, feed):
    github.page_size = 2
    for month in range(1, 8):
        github.now = datetime(2026, month, 10, tzinfo=UTC)
        reviewed(github, month)
    sweep_bots(feed, since=date(2026, 6, 10))
    assert bot_runs() == [6, 7]
    assert max(int(asked.query.get("page", 1)) for asked in github.asked) == 2
    routes_asked(github)
    sweep_bots(feed, since=date(2026, 3, 11))
    assert bot_runs() == [4, 5, 6, 7]
    assert "pulls/7/comments" not in routes_asked(github)
    sweep_bots(feed)
    assert bot_runs() == [1, 2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize("steps_before", range(2, 26, 4))
def test_pull_requests_that_change_during_a_sweep_shift_the_pages_and_none_is_skipped(github, feed, steps_before):
    github.page_size = 2
    reviewed(github, *range(1, 8))
    switching.turn_on(feed, None)
    work(steps_before)
    bot_layouts.bugbot(github.pulls[1].commit(), [LOCK])
    bot_layouts.bugbot(github.pulls[7].commit(), [LOCK])
    reviewed(github, 8, 9, 10)
    work()
    assert bot_runs() == list(range(1, 11))
    assert titles_on(1) == titles_on(7) == [ROUNDING.title, LOCK.title]


def test_no_run_comes_of_people_of_drafts_or_of_a_bot_that_only_talks(github, feed):
    github.pull(1).inline("ada", "This rounds twice.")
    github.pull(2).inline(None, "This rounds twice.")
    github.pull(3).inline("coderabbitai", bot_layouts.rabbit_comment(ROUNDING), user=account(RABBIT, "User"))
    drafting = github.pull(4)
    drafting.inline(RABBIT, bot_layouts.rabbit_comment(ROUNDING), review=drafting.review(RABBIT, "x", "PENDING"))
    github.pull(5).say("vercel[bot]", "The preview is ready.")
    github.pull(6)
    sweep_bots(feed)
    assert (StoredRun.objects.count(), states(), remarks(feed)) == (0, [], "")


def test_optional_fields_may_be_missing_and_text_may_be_broken(github, feed):
    pull = github.pull(1)
    pull.more = {"head": None, "base": None, "title": None, "html_url": None}
    comment = pull.inline("sentry[bot]", "Half a pair \ud83d and a nul \0.")
    for name in ("pull_request_review_id", "original_commit_id", "original_line", "start_line", "original_start_line"):
        del comment[name]
    pull.reviews[0] |= {"body": None, "commit_id": None}
    del pull.reviews[0]["submitted_at"]
    sweep_bots(feed)
    assert [finding.place for finding in findings_on(1)] == ["src/cart.py:10"]


def test_lines_are_those_of_the_commit_that_was_reviewed(github, feed):
    moved = {"line": None, "commit_id": "b" * 40, "original_start_line": 7, "original_line": 9}
    pull = github.pull(1)
    pull.inline(RABBIT, bot_layouts.rabbit_comment(ROUNDING)).update(moved)
    sweep_bots(feed)
    run_id = StoredRun.objects.get().pk
    [finding] = match_decisions.bot_findings([run_id])[run_id]["coderabbit"]
    assert (finding.first_line, finding.last_line, finding.commit) == (7, 9, pull.sha)


def test_a_forks_branch_is_not_taken_for_the_repositorys(github, feed):
    reviewed(github, 1)
    github.pulls[1].more = {"head": {"ref": "fix-tax", "repo": {"full_name": "ada/shop"}}}
    sweep_bots(feed)
    assert StoredRun.objects.get().run.branch is None


def test_a_bots_review_counts_at_once_but_its_postmortem_is_held(github, feed):
    reviewed(github, 1)
    github.pulls[1].say(CURSOR, postmortem(1, qa_findings=0))
    sweep_bots(feed)
    assert states() == ["held", "read"]
    assert StoredRun.objects.get().run.qa_findings == "unknown"


def test_the_pull_request_is_looked_at_once_its_run_has_more_than_bots(github, feed):
    reviewed(github, 1, 2)
    sweep_bots(feed)
    github.comment(postmortem(2), "pull/2")
    sweep(feed)
    assert [route for route in routes_asked(github) if route.endswith("files")] == ["pulls/2/files"]


def test_the_history_of_postmortems_and_the_bots_take_turns(github, feed):
    github.page_size = 2
    for _ in range(30):
        github.comment("Thanks.", "issues/99")
    reviewed(github, *range(1, 11))
    switching.turn_on(feed, None)
    work(20)
    assert routes_asked(github).count("issues/comments") == 10
    assert bot_runs() == [9, 10]


def test_the_looks_at_pull_requests_and_the_bots_take_turns(github, feed):
    for number in reviewed(github, *range(1, 11)):
        github.comment(postmortem(number), f"pull/{number}")
    switching.turn_on(feed, None)
    work(20)
    assert len([route for route in routes_asked(github) if route.endswith("files")]) == 4
    assert bot_runs() == [9, 10]


@pytest.mark.parametrize(("comments", "is_capped"), [(6, False), (7, True), (40, True)])
def test_the_cap_ends_the_reading_of_one_kind_and_is_said(github, feed, monkeypatch, comments, is_capped):
    monkeypatch.setattr(github_bots, "CAP", 6)
    github.page_size = 3
    pull = github.pull(1)
    review = pull.review("sentry[bot]")
    for line in range(comments):
        pull.inline("sentry[bot]", f"Fault {line}", f"src/{line}.py", review=review)
    bot_layouts.codex(pull, [])
    sweep_bots(feed)
    run = StoredRun.objects.get().run
    assert (len(findings_on(1)), sorted(run.lanes_in("bots"))) == (6, ["codex", "sentry[bot]"])
    assert ("was hit on 1 pull request (#1)" in remarks(feed)) is is_capped
    assert (CAPPED in run.warnings) is is_capped
    assert routes_asked(github).count("pulls/1/comments") == 2
    sweep(feed)
    assert "pulls/1/comments" not in routes_asked(github)


def test_the_report_is_told_until_the_history_has_been_read(github, feed):
    reviewed(github, 1, 2)
    sweep(feed)
    switching.turn_on(feed, None)
    work(5)
    [notice] = feed_status.shortfalls()
    assert notice.endswith("has not ended. 1 pull request read: 1 with a bot's review. Still to read: 1.")
    work()
    assert list(feed_status.shortfalls()) == []


def test_a_sweep_from_the_start_doubles_nothing_and_sees_what_was_deleted(github, feed):
    reviewed(github, 1, 2)
    sweep_bots(feed)
    github.inline_comments.pop()
    github.pulls[2].reviews.clear()
    sweep(feed, from_the_start=True)
    assert (bot_runs(), Document.objects.filter(state="read").count()) == ([1], 1)


def test_a_repository_with_no_pull_requests_yet(github, feed):
    sweep_bots(feed)
    reviewed(github, 1)
    sweep(feed)
    assert bot_runs() == [1]
