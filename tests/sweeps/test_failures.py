from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from dialboard.intake import feed_status, feeds, sweeping
from postmortems.sources import web
from tests.sweeps.acts import found, postmortem, sweep, work
from tests.sweeps.github import TOKEN, primary_limit, refusal, secondary_limit
from tests.sweeps.standin import HANG, HANG_UP, Answer, StandIn


@pytest.fixture
def halfway(github, feed, time_machine):
    time_machine.move_to(timezone.now().replace(microsecond=0) + timedelta(seconds=1), tick=False)
    github.page_size = 3
    for pr in range(1, 7):
        github.comment(postmortem(pr))
    work(1)
    return feed


def waits_then_ends(feed, time_machine, seconds):
    time_machine.shift(seconds - 1)
    assert work() == 0
    time_machine.shift(1)
    work()
    feed.refresh_from_db()
    assert (len(found()), feed.counts["new"], feed.problem) == (6, 6, "")


@pytest.mark.parametrize(
    ("mishap", "said", "seconds"),
    [
        (Answer(b"<html>Unicorn!</html>", 502), "failed with HTTP 502", 30),
        (Answer(b""), "an empty answer", 30),
        (Answer(b"<html>Sign in to the VPN</html>"), "not what its API documents", 30),
        (Answer([{"id": None}]), "not what its API documents", 30),
        (Answer(b"[", headers={"Content-Length": 90}), "broke off", 30),
        (HANG_UP, "broke off", 30),
        (HANG, "did not answer", 30),
        (refusal(403, "Resource not accessible by personal access token"), "GITHUB_TOKEN may read", 900),
        (refusal(401, "Bad credentials"), "a token that is still valid", 900),
        (refusal(404, "Not Found"), "Check the repository's name", 900),
    ],
)
def test_a_failure_is_stored_with_its_cure_and_the_sweep_resumes(
    github, halfway, time_machine, monkeypatch, mishap, said, seconds
):
    github.mishaps.append(mishap)
    with monkeypatch.context() as patch:
        patch.setattr(web, "TIMEOUT_SECONDS", 0.2 if mishap is HANG else 20)
        assert work() == 1
    halfway.refresh_from_db()
    assert said in f"{halfway.problem} {halfway.cure}"
    assert not halfway.is_limited
    waits_then_ends(halfway, time_machine, seconds)


@pytest.mark.parametrize("status", [403, 429])
@pytest.mark.parametrize(
    ("limit", "given", "seconds"), [(primary_limit, 600, 601), (secondary_limit, 7, 7), (secondary_limit, None, 60)]
)
def test_a_rate_limit_is_a_stored_time(github, halfway, time_machine, limit, given, seconds, status):
    github.mishaps.append(limit(given, status))
    assert sweep(halfway).limited_until == timezone.now() + timedelta(seconds=seconds)
    sweep(halfway)
    assert len(github.asked) == 2
    waits_then_ends(halfway, time_machine, seconds)


def test_a_limit_holds_every_repository_but_not_linear(github, linear, feed):
    feeds.add_feed("github", "acme/other")
    feeds.add_feed("linear", "ENG")
    github.mishaps.append(primary_limit(600))
    work()
    assert (len(github.asked), len(linear.asked)) == (1, 1)


@pytest.mark.parametrize(
    ("retry_after", "expected"),
    [(None, [60, 120, 240, 480, 960, 1920, 3600, 3600]), (5, [5, 10, 20]), (5000, [5000] * 2)],
)
def test_a_secondary_limit_doubles_its_wait_over_all_repositories(github, halfway, time_machine, retry_after, expected):
    feeds.add_feed("github", "acme/other")
    waits = []
    for _ in expected:
        github.mishaps.append(secondary_limit(retry_after))
        until = sweep(halfway).limited_until
        waits.append((until - timezone.now()).total_seconds())
        time_machine.move_to(until, tick=False)
    assert waits == expected
    sweep(halfway)
    github.mishaps.append(secondary_limit())
    assert sweep(halfway).limited_until == timezone.now() + timedelta(seconds=60)


def test_the_command_gives_up_on_a_secondary_limit_that_never_ends(github, halfway, time_machine, monkeypatch):
    monkeypatch.setattr("time.sleep", time_machine.shift)
    github.mishaps.extend([secondary_limit()] * 9)
    with pytest.raises(CommandError, match="The place is kept"):
        call_command("sweep")
    assert len(github.mishaps) == 3


def test_a_fifth_of_the_budget_is_left_for_the_tokens_other_users(github, halfway, time_machine):
    feeds.add_feed("github", "acme/other")
    github.remaining, github.reset = 1002, int(timezone.now().timestamp()) + 600
    work()
    assert github.remaining == 1000
    assert any("has 1,000 of its 5,000 requests" in notice for notice in feed_status.shortfalls())
    waits_then_ends(halfway, time_machine, 601)


@pytest.mark.parametrize("exists", [True, False])
def test_looking_up_pull_requests_leaves_the_reserve_too(github, feed, exists):
    for pr in range(1, 9):
        github.comment(postmortem(pr))
        if exists:
            github.pull(pr)
    github.remaining = 1005
    assert sweep(feed).is_limited
    assert (github.remaining, len(found())) == (1000, 8)


def test_with_no_token_there_is_no_reserve(github, feed, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    github.budget, github.remaining = 60, 5
    assert sweep(feed).swept_at


def test_retries_grow_apart_up_to_an_hour(github, halfway):
    github.mishaps.extend([Answer(status=503)] * 9)
    waits = [(sweep(halfway).retry_at - timezone.now()).total_seconds() for _ in range(9)]
    assert waits == [30, 60, 120, 240, 480, 960, 1920, 3600, 3600]


def test_a_failing_source_does_not_hold_up_another(github, feed):
    missing, _ = feeds.add_feed("github", "acme/gone")
    github.comment(postmortem())
    assert "404" in sweep(missing).problem
    assert found() == {1: 0}


@pytest.mark.parametrize("how", ["redirect", "link"])
def test_the_token_never_goes_to_another_host(github, feed, how):
    with StandIn() as other:
        redirect, link = {"Location": f"{other.url}/x"}, {"Link": f'<{other.url}/x>; rel="next"'}
        github.mishaps.append(Answer([], 301, redirect) if how == "redirect" else Answer([], 200, link))
        assert "another host" in sweep(feed).problem
    assert other.asked == []
    assert github.asked[0].headers["Authorization"] == f"Bearer {TOKEN}"


def test_redirects_in_a_circle_end(github, feed):
    github.mishaps.extend([Answer(status=302, headers={"Location": "/again"})] * 20)
    assert "in a circle" in sweep(feed).problem


def test_a_public_repository_needs_no_token(github, feed, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    github.comment(postmortem())
    github.mishaps.extend([None, primary_limit(600)])
    assert "With no GITHUB_TOKEN" in sweep(feed).problem
    assert found() == {1: 0}


def test_a_token_that_no_header_can_carry_is_not_sent_or_quoted(github, feed, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "two\nlines")
    assert sweep(feed).problem == "GITHUB_TOKEN has characters that no header can carry."
    assert github.asked == []


def test_a_fault_of_our_own_is_shown_and_backs_off(feed, monkeypatch):
    monkeypatch.setattr(sweeping, "screen", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        sweeping.step(feed)
    feed.refresh_from_db()
    assert ("Dialboard itself" in feed.problem, work()) == (True, 0)
