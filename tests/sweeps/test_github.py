from datetime import timedelta

import pytest

from dialboard.intake import feed_status, sweeping
from dialboard.intake.tasks import sweep_step
from dialboard.preferences.stored import change_settings
from postmortems.models import Document, Part, Posting, StoredRun
from postmortems.rebuild import finish_rebuild
from tests.support import RECORDS
from tests.sweeps.acts import found, parts, postmortem, states, sweep, work
from tests.sweeps.github import START


def history(github, runs, page_size=3):
    github.page_size = page_size
    return [github.comment(postmortem(pr), f"pull/{pr}") for pr in range(1, runs + 1)]


def clean(runs):
    return dict.fromkeys(range(1, runs + 1), 0)


def test_the_task_backfills_and_later_sweeps_ask_only_for_what_is_new(github, feed):
    history(github, 8)
    sweep_step()
    assert found() == clean(8)
    assert work() == 0
    github.comment(postmortem(9))
    assert feed_status.counted(sweep(feed)) == "2 comments read: 1 new, 1 seen before"
    assert list(Document.objects.filter(backfill=False).values_list("pr", flat=True)) == [9]


def test_a_backfill_counts_each_comment_once(github, feed):
    history(github, 8)
    assert feed_status.counted(sweep(feed)) == "8 comments read: 8 new"


def test_a_step_is_one_request_and_shows_progress(github, feed):
    history(github, 8)
    work(1)
    feed.refresh_from_db()
    assert len(github.asked) == 1
    assert feed_status.progress(feed).startswith("Backfilling, up to 21 Jul")


def test_a_run_is_dated_by_its_comments_creation(github, feed):
    github.edit(github.comment("Coming."), postmortem())
    sweep(feed)
    assert StoredRun.objects.values_list("dated_at", "dated_by").get() == (START + github.pace, "github")


@pytest.mark.parametrize("change", ["edit", "delete"])
def test_a_change_behind_the_sweep_skips_nothing_ahead(github, feed, change):
    first = history(github, 9)[0]
    work(1)
    if change == "edit":
        github.edit(first, postmortem(1, qa_findings=2))
    else:
        github.comments.remove(first)
    work()
    assert found() == clean(9) | ({1: 2} if change == "edit" else {})


@pytest.mark.parametrize("seconds", [0, 0.3, 0.5, 1, 2])
def test_pages_that_share_a_timestamp_are_passed(github, feed, seconds):
    github.pace = timedelta(seconds=seconds)
    history(github, 11)
    sweep(feed)
    assert found() == clean(11)


def test_a_comment_that_is_listed_late_is_found(github, feed):
    history(github, 2)
    sweep(feed)
    github.pace = timedelta(minutes=-2)
    github.comment(postmortem(3))
    sweep(feed)
    assert found() == clean(3)


def test_a_crash_at_any_step_loses_and_doubles_nothing(github, feed, monkeypatch):
    history(github, 5, page_size=2)
    for part in parts(postmortem(6), 3):
        github.comment(part, "pull/6")
    github.pull(1, ["a.py", "b.py", "c.py"]).label().commit().merge()

    def crashing(real):
        def crash(*arguments):
            real(*arguments)
            raise KeyboardInterrupt

        return crash

    while sweeping.has_work(feed):
        before = found(), states(), Part.objects.count()
        with monkeypatch.context() as patch:
            patch.setattr(sweeping, "receive", crashing(sweeping.receive))
            for name in ("keep", "give_up"):
                patch.setattr(sweeping.pulls, name, crashing(getattr(sweeping.pulls, name)))
            with pytest.raises(KeyboardInterrupt):
                sweeping.step(feed)
        assert (found(), states(), Part.objects.count()) == before
        work(1)
        feed.refresh_from_db()
    assert (found(), states(), feed.counts["new"]) == (clean(6), ["read"] * 6, 6)
    assert StoredRun.objects.get(pr=1).run.rework_commits == 1


def test_a_worker_that_died_holds_the_sources_only_for_its_lease(github, feed, time_machine):
    history(github, 1)
    assert sweeping.claim() == feed
    assert work() == 0
    time_machine.move_to(feed.due_at + sweeping.LEASE * 2)
    work()
    assert found() == clean(1)


def test_a_step_that_was_overtaken_keeps_nothing(github, feed):
    history(github, 8)
    swept = sweep(feed)
    sweeping.step(feed)
    feed.refresh_from_db()
    assert (feed.cursor, feed.counts) == (swept.cursor, swept.counts)


def test_sweeping_from_the_start_doubles_nothing(github, feed):
    history(github, 5)
    sweep(feed)
    assert "new" not in sweep(feed, from_the_start=True).counts
    assert states() == ["read"] * 5


def test_a_renamed_repository_is_followed_and_the_alias_is_asked_for_until_it_is_set(github, feed):
    github.name, github.old_names = "acme/store", ["acme/shop"]
    history(github, 7)
    for pr in clean(7):
        github.pull(pr).close()
    [remark] = feed_status.remarks(sweep(feed))
    assert "acme/shop = acme/store" in remark
    change_settings(aliases={"acme/shop": "acme/store"})
    finish_rebuild()
    assert list(feed_status.remarks(sweep(feed))) == []
    assert [(each.repo, each.run.acceptance) for each in StoredRun.objects.all()] == [("acme/store", "rejected")] * 7


def test_issues_count_only_with_the_label_whether_open_or_closed(github, feed):
    github.issue(50, postmortem(1))
    github.issue(51, postmortem(2), state="open")
    github.issue(52, postmortem(3), labels=["bug"])
    github.issue(53, None)
    sweep(feed)
    assert found() == clean(2)


def test_a_labelled_issue_is_about_the_item_that_its_title_names(github, feed):
    github.comment(postmortem(41, item=40))
    github.issue(78, None, title="Postmortem: \0 " + "[" * 300)
    github.issue(77, postmortem(None, qa_findings=2), title="Postmortem — 40 (saved carts)")
    sweep(feed)
    assert found() == {41: 2}


def test_the_thread_stands_in_for_what_a_document_does_not_name(github, feed):
    for thread in ("pull/5", "pull/6", "issues/9"):
        github.comment(postmortem(None), thread)
    sweep(feed)
    assert found() == {5: 0, 6: 0, "acme/shop:9": 0}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "LGTM \0 \ud800",
        "## Postmortem\n\nWe should write one.",
        "Which zone: 1 or 2? And lanes: both?",
        "Try this:\n\n```yaml\nzone: us-east-1\nagents: 3\n```",
        "| zone | agents |\n|---|---|\n| eu | 3 |",
        '<!-- ORCHESTRA-ARTIFACT path="plan.md" part=1/2 -->\n# Plan',
        '<!-- ORCHESTRA-ARTIFACT path="plan.md" -->\n---\ntype: plan\nitem: 4\nzone: 2\nlanes: dual\n---\n# A\n\nDo.',
        '<!-- ORCHESTRA-ARTIFACT path="item.md" -->\n---\nitem: 4\nzone: 2\nlanes: dual\n---\n# Carts\n\nSave them.',
        (RECORDS / "10-quoted-reply.md").read_text(),
    ],
    ids=lambda text: ascii(text[:45]),
)
def test_an_ordinary_comment_is_not_stored(github, feed, text):
    github.comment(text)
    assert sweep(feed).counts == {"read": 1}
    assert [model.objects.count() for model in (Document, Posting, Part)] == [0, 0, 0]


def test_every_sample_record_is_taken_and_the_broken_one_waits_in_the_inbox(github, feed):
    samples = [path for path in RECORDS.glob("[0-9]*") if path.suffix != ".json" and "quoted" not in path.name]
    for path in samples:
        github.comment(path.read_text().replace("\n", "\r\n"), "issues/900")
    sweep(feed)
    assert states() == ["read"] * (len(samples) - 1) + ["unreadable"]
