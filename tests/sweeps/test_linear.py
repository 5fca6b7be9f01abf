from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from dialboard.intake import feed_status, feeds
from dialboard.intake.models import Feed
from postmortems.models import Document
from tests.sweeps.acts import found, postmortem, states, sweep, work
from tests.sweeps.linear import error, limit
from tests.sweeps.standin import HANG_UP, Answer, StandIn


@pytest.fixture
def team(rebuildable, linear):
    linear.page_size = 2
    return feeds.add_feed("linear", "ENG", "acme/shop")[0]


def test_a_team_is_backfilled_and_then_swept_for_changes(linear, team):
    first, *_ = [linear.comment(postmortem(pr, qa_findings=1)) for pr in range(1, 6)]
    linear.comment(postmortem(9), "OPS-1")
    assert feed_status.counted(sweep(team)) == "5 comments read: 5 new"
    linear.edit(first, postmortem(1))
    assert sweep(team).counts["read"] == 2
    assert found() == {1: 0, 2: 1, 3: 1, 4: 1, 5: 1}


def test_every_team_includes_comments_on_no_issue(linear, rebuildable):
    linear.comment(postmortem(1), "OPS-1")
    linear.comment(postmortem(2), None)
    linear.comment(postmortem(None).replace("```yaml", "```"), "ENG-7")
    sweep(feeds.add_feed("linear", "all", "acme/shop")[0])
    assert found() == {1: 0, 2: 0, "acme/shop:eng-7": 0}


def test_what_changes_behind_the_sweep_is_found_by_the_next(linear, team, time_machine):
    linear.now = timezone.now()
    *_, newest = [linear.comment(postmortem(pr)) for pr in range(1, 6)]
    time_machine.move_to(linear.now)
    work(1)
    linear.edit(newest, postmortem(5, qa_findings=3))
    linear.comment(postmortem(6))
    linear.edit(linear.comments[0], postmortem(1, qa_findings=1))
    time_machine.move_to(linear.now)
    work()
    sweep(team)
    assert found() == {1: 1, 2: 0, 3: 0, 4: 0, 5: 3, 6: 0}


@pytest.mark.parametrize(
    ("mishap", "said"),
    [
        (Answer(status=500), "HTTP 500"),
        (Answer(b""), "an empty answer"),
        (Answer({"data": None}), "an empty answer"),
        (HANG_UP, "broke off"),
        (error("INTERNAL_ERROR", "Try later", 200), "Try later"),
        (error("FORBIDDEN"), "a key that may read comments"),
        (Answer({"data": {"comments": {"nodes": [], "pageInfo": {"hasNextPage": True}}}}), "but not where"),
    ],
)
def test_a_sweep_that_fails_halfway_loses_none_of_the_older_comments(linear, team, mishap, said):
    for pr in range(1, 6):
        linear.comment(postmortem(pr))
    linear.mishaps.extend([None, mishap])
    failed = sweep(team)
    assert said in f"{failed.problem} {failed.cure}"
    assert sweep(team).counts == {"read": 5, "new": 5}


@pytest.mark.parametrize("spent", ["requests", "complexity"])
def test_a_limit_lasts_until_the_spent_budget_resets(linear, team, time_machine, spent):
    time_machine.move_to(timezone.now().timestamp() // 1 + 1, tick=False)
    linear.mishaps.append(limit(90, spent))
    assert (sweep(team).limited_until - timezone.now()).total_seconds() == 90


@pytest.mark.parametrize("key", ["", "another"])
def test_a_missing_or_wrong_key_is_named(team, monkeypatch, key):
    monkeypatch.setenv("LINEAR_API_KEY", key)
    assert sweep(team).cure.startswith("Set LINEAR_API_KEY")


def test_a_redirect_is_not_followed(linear, team):
    with StandIn() as other:
        linear.mishaps.append(Answer(status=307, headers={"Location": other.url}))
        assert "307" in sweep(team).problem
    assert other.asked == []


def test_a_team_with_no_comments_may_be_mistyped(linear, team):
    assert "Check the team's key" in sweep(team).note
    linear.comment("Hello")
    assert sweep(team).note == ""


def test_listing_an_integration_lets_in_no_outsider_whom_it_copies(linear, team):
    linear.comment(postmortem(1), by=None, bot="Orchestra")
    linear.comment(postmortem(2), by=None, bot="Orchestra", outsider=True)
    linear.comment(postmortem(3), by=None)
    sweep(team)
    assert states() == ["held"] * 3
    assert feeds.change_feed(team, logins=["orchestra"]) == 1
    assert found() == {1: 0}


def test_an_app_is_held_like_any_integration_although_it_has_a_user(linear, team):
    linear.comment(postmortem(1), app="Review Agent")
    linear.comment(postmortem(2))
    sweep(team)
    assert (found(), states()) == ({2: 0}, ["held", "read"])
    assert feeds.change_feed(team, logins=["review agent"]) == 1
    assert found() == {1: 0, 2: 0}


def test_after_the_upgrade_comments_that_were_missed_are_read_as_history(linear, team, feed):
    linear.comment(postmortem(1))
    for source in (team, feed):
        feeds.change_feed(source, cursor={"since": "2026-09-01T00:00:00+00:00"}, swept_at=timezone.now())
    import_module("dialboard.intake.migrations.0003_read_linear_again").start_over(apps, connection.schema_editor())
    assert list(Feed.objects.exclude(cursor={})) == [feed]
    feeds.remove_feed(feed)
    sweep(team)
    assert (found(), Document.objects.get().backfill) == ({1: 0}, True)


def test_naming_the_repository_later_reads_what_waited_for_one(linear, team):
    feeds.change_feed(team, repo="")
    linear.comment(postmortem(1))
    for part in postmortem(2).split("\n\n"):
        linear.comment(part)
    sweep(team)
    assert states() == ["unreadable"] * 2
    feeds.change_feed(team, repo="acme/shop")
    work()
    assert found() == {1: 0, 2: 0}
    assert not Document.objects.filter(state="unreadable").exists()
