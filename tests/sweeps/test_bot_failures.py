"""Limits, outages and unreadable pull requests during the sweep of review bots."""

import pytest
from django.core.management import CommandError, call_command

from dialboard.intake.bots import reading
from dialboard.management.commands import sweep as command
from tests.sweeps.acts import states, sweep, work
from tests.sweeps.bot_acts import ROUNDING, bot_runs, remarks, reviewed, routes_asked, sweep_bots, titles_on
from tests.sweeps.github import PREFIX, primary_limit, refusal, secondary_limit
from tests.sweeps.standin import HANG_UP, Answer

SHOP = f"{PREFIX}/repos/acme/shop"


@pytest.mark.parametrize("requests_before", range(0, 15, 2))
def test_whichever_request_fails_nothing_is_lost_or_doubled(github, feed, clock, requests_before):
    github.page_size = 2
    reviewed(github, 1, 2, 3)
    github.mishaps.extend([None] * requests_before + [primary_limit(600), HANG_UP, secondary_limit()])
    sweep_bots(feed)
    for _ in range(3):
        clock.shift(602)
        work()
    assert not github.mishaps
    assert (bot_runs(), states(), remarks(feed)) == ([1, 2, 3], ["read"] * 3, "")


def test_with_no_token_each_hours_sixty_requests_bring_more_pull_requests(github, feed, clock, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    github.budget = github.remaining = 60
    reviewed(github, *range(1, 41))
    sweep_bots(feed)
    assert bot_runs() == list(range(22, 41))
    clock.shift(3700)
    work()
    assert bot_runs() == list(range(4, 41))


@pytest.mark.parametrize(
    "answer", [Answer(status=500), Answer([{"id": None}]), refusal(404, "Not Found"), refusal(403, "Forbidden")]
)
def test_unreadable_pull_requests_stop_no_others_and_are_tried_again(github, feed, capsys, answer):
    reviewed(github, *range(1, 9))
    github.broken = {f"{SHOP}/pulls/{number}/comments": answer for number in range(2, 8)}
    call_command("sweep", "github", "acme/shop", "--bots")
    assert bot_runs() == [1, 8]
    assert "could not be read on 6 pull requests (#7, #6, #5, #4, #3, …). GitHub " in capsys.readouterr().out
    github.broken = {}
    sweep(feed)
    assert (bot_runs(), remarks(feed)) == (list(range(1, 9)), "")


def test_the_server_tries_an_unreadable_pull_request_daily_and_its_last_reading_stands(github, feed, clock):
    reviewed(github, 1)
    sweep_bots(feed)
    github.pulls[1].commit()
    github.broken[f"{SHOP}/pulls/1/comments"] = Answer(status=500)
    sweep(feed)
    assert titles_on(1) == [ROUNDING.title]
    github.broken = {}
    clock.shift(3600)
    work()
    assert "could not be read" in remarks(feed)
    clock.shift(24 * 3600)
    work()
    assert remarks(feed) == ""


def test_an_outage_is_the_sources_fault_and_not_that_of_each_pull_request(github, feed, monkeypatch):
    monkeypatch.setattr(command, "RETRY_SECONDS", (0, 0, 0))
    reviewed(github, *range(1, 9))
    github.mishaps.extend([None] * 6 + [Answer(status=503)] * 50)
    with pytest.raises(CommandError, match="The place is kept"):
        call_command("sweep", "github", "acme/shop", "--bots")
    assert len(routes_asked(github)) == 6 + 5


def test_a_list_of_edits_that_keeps_failing_is_left_to_the_next_sweep(github, feed, monkeypatch):
    monkeypatch.setattr(command, "RETRY_SECONDS", (0, 0, 0))
    comment = reviewed(github, 1)[1]
    sweep_bots(feed)
    github.edit(comment, comment["body"].replace(ROUNDING.title, "Rounds twice"))
    reviewed(github, 2)
    github.broken[f"{SHOP}/pulls/comments"] = Answer(status=502)
    call_command("sweep")
    assert (bot_runs(), "left to the next sweep. GitHub failed with HTTP 502." in remarks(feed)) == ([1, 2], True)
    github.broken = {}
    sweep(feed)
    assert (titles_on(1), remarks(feed)) == (["Rounds twice"], "")


def test_a_crash_while_storing_keeps_neither_the_document_nor_the_place(github, feed, monkeypatch):
    def crash(row):
        raise KeyboardInterrupt

    reviewed(github, 1)
    with monkeypatch.context() as patch:
        patch.setattr(reading, "_mark_read", crash)
        with pytest.raises(KeyboardInterrupt):
            call_command("sweep", "github", "acme/shop", "--bots")
    assert states() == []
    work()
    assert (bot_runs(), states()) == ([1], ["read"])
