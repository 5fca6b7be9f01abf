import pytest
from django.utils import timezone

from dialboard.intake import feed_status, feeds, pulls
from dialboard.intake.tasks import refresh_pull_facts
from dialboard.profiles import changes
from dialboard.profiles.judging import PlansAndTables
from dialboard.rules.compliance import judge
from dialboard.rules.floors import Surface
from postmortems.decisions import decide
from postmortems.models import Decision, StoredRun
from tests.postmortems.measurements import measured, review, reviews_by_run
from tests.profiles.acts import adopt, signed
from tests.support import block, post, text_of
from tests.sweeps.acts import postmortem, sweep, work
from tests.sweeps.github import MOST_COMMITS, PREFIX, primary_limit, refusal


def the_run(pr=1):
    return StoredRun.objects.get(pr=pr).run


def breached():
    stored = StoredRun.objects.get()
    return bool(judge(PlansAndTables([stored]).with_plan(stored)).breaches)


def an_hour_later(time_machine):
    time_machine.move_to(timezone.now() + pulls.LOOK_AGAIN)
    work()


def test_a_pull_request_ties_its_branch_for_as_long_as_it_was_open(github, feed):
    post(measured(review("a", "06-01"), review("b", "07-20"), review("c", "07-22")), block(1))
    dates = {"created_at": "2026-06-02T00:00:00Z", "closed_at": "2026-07-21T00:00:00Z"}
    github.pull(1).close().more = {"head": {"ref": "feat/cart"}, **dates}
    sweep(feed)
    post(measured(review("d", "07-01")))
    assert reviews_by_run() == {"acme/shop#1": ["a", "b", "d"], "acme/shop@feat/cart": ["c"]}
    assert the_run().branch == "feat/cart"


def test_what_the_block_lacks_is_filled_in_and_marked(github, feed, viewer):
    feeds.change_feed(feed, change_types=[["documentation", "docs"], ["bug", "fix"]])
    github.pull(1, ["README.md", "web/cart.tsx"]).label("bug").label("Documentation")
    github.comment(postmortem(pr_size={"additions": 99}))
    sweep(feed)
    run = the_run()
    assert (run.surfaces, run.change_type, run.acceptance) == (["docs", "ui"], "docs", "awaiting_review")
    assert run.pr_size.model_dump() == {"files_changed": 2, "additions": 99, "deletions": 4}
    marked = ["acceptance", "change_type", "pr_size.deletions", "pr_size.files_changed", "surfaces"]
    assert run.from_pull_request == marked
    assert "from the pull request" in text_of(viewer.get(StoredRun.objects.get().get_absolute_url()))


@pytest.mark.parametrize(
    ("story", "acceptance", "rework"),
    [
        (lambda pull: pull.close(), "rejected", None),
        (lambda pull: pull.commit().merge(), "merged", None),
        (lambda pull: pull.commit().label().merge(), "merged_as_is", 0),
        (lambda pull: pull.label().rebase().commit(parents=2).merge(), "merged_as_is", 0),
        (lambda pull: pull.label().commit().label().commit().merge(), "merged_after_rework", 2),
    ],
)
def test_a_pull_request_is_looked_at_until_it_closes(github, feed, time_machine, story, acceptance, rework):
    github.page_size = 2
    pull = github.pull(1)
    post(block(acceptance="awaiting review"))
    sweep(feed)
    an_hour_later(time_machine)
    assert [each.path.rpartition("/")[2] for each in github.asked[-3:]] == ["comments", "issues", "1"]
    story(pull)
    an_hour_later(time_machine)
    assert (the_run().acceptance, the_run().rework_commits) == (acceptance, rework)
    github.asked.clear()
    an_hour_later(time_machine)
    assert [each.path for each in github.asked if "pulls" in each.path] == []


def test_sweeping_from_the_start_finds_a_pull_request_that_was_reopened(github, feed):
    pull = github.pull(1).close()
    post(block())
    sweep(feed)
    pull.merge()
    sweep(feed, from_the_start=True)
    assert the_run().acceptance == "merged"


def test_an_outcome_that_the_document_states_stands(github, feed):
    github.pull(1).label().commit().merge()
    post(block(acceptance="merged as-is"))
    sweep(feed)
    assert (the_run().acceptance, the_run().rework_commits) == ("merged_as_is", None)


def test_lists_that_github_cuts_short_prove_no_absence(github, feed, monkeypatch):
    monkeypatch.setattr("tests.sweeps.github.MOST_FILES", 2)
    pull = github.pull(1, ["a.md", "b.md", "src/auth/login.py"])
    for _ in range(MOST_COMMITS):
        pull.commit()
    pull.label().commit().merge()
    post(block())
    sweep(feed)
    assert (the_run().surfaces, the_run().acceptance, the_run().rework_commits) == (None, "merged", None)


@pytest.mark.parametrize("stated", [None, [], ["ui"]])
def test_floors_are_checked_on_the_paths_unless_the_lead_corrects_them(github, feed, stated):
    github.page_size = 2
    moved = github.pull(1, ["a.py", "b.py", "src/login.py"]).files[-1]
    moved["previous_filename"] = "src/auth/login.py"
    post(block(surfaces=stated))
    assert not breached()
    sweep(feed)
    assert breached()
    run_id = StoredRun.objects.get().pk
    decide(run_id, Decision.Action.CORRECT, by="ada", reason="only moved", path="surfaces", value=["ui"])
    assert not breached()


def test_a_changed_mapping_label_or_pattern_reaches_old_runs_with_no_request(github, feed, lead):
    adopt()
    github.pull(1, ["src/ledger.py"]).label("chore").label("ready").commit().merge()
    post(block())
    sweep(feed)
    github.asked.clear()
    form = {"form": "settings", "change_types": "Chore = ops", "rework_label": "Ready"}
    assert lead.post(feed.get_absolute_url(), form).status_code == 302
    changes.set_surface(signed(), "money", Surface(floor=True, patterns=["ledger.*"]))
    refresh_pull_facts()
    assert (the_run().change_type, the_run().rework_commits, breached()) == ("ops", 1, True)
    assert github.asked == []


def test_a_number_that_is_no_pull_request_is_a_remark_and_ends_a_limit(github, feed, time_machine):
    post(block())
    github.mishaps.extend([None, None, primary_limit(5)])
    sweep(feed)
    time_machine.move_to(timezone.now() + pulls.LOOK_AGAIN / 60)
    work()
    feed.refresh_from_db()
    assert (feed.problem, the_run().surfaces) == ("", None)
    assert next(feed_status.remarks(feed)).startswith("1 pull request could not be looked up, such as #1.")


def test_one_pull_request_that_always_fails_holds_up_no_other_and_is_put_aside(github, feed, time_machine):
    github.pull(1), github.pull(2)
    github.broken[f"{PREFIX}/repos/acme/shop/pulls/2/files"] = refusal(422, "This diff is taking too long to generate.")
    post(block(1), block(2))
    sweep(feed)
    for _ in range(pulls.TRIES):
        time_machine.move_to(timezone.now() + pulls.LOOK_AGAIN / 30)
        work()
    assert (the_run(1).surfaces, the_run(2).surfaces, list(feed_status.shortfalls())) == ([], None, [])
    assert "taking too long" in next(feed_status.remarks(feed))


@pytest.mark.parametrize("failure", [refusal(422, "Sorry, this diff is taking too long."), refusal(500, "Oops")])
def test_size_and_outcome_are_kept_when_the_files_cannot_be_listed(github, feed, time_machine, failure):
    github.pull(1, ["billing/tax.py"]).label().commit().merge()
    github.broken[f"{PREFIX}/repos/acme/shop/pulls/1/files"] = failure
    post(block())
    sweep(feed)
    if failure.status == 500:
        an_hour_later(time_machine)
        an_hour_later(time_machine)
    run = the_run()
    assert run.pr_size.model_dump() == {"files_changed": 1, "additions": 30, "deletions": 4}
    assert (run.acceptance, run.rework_commits, run.surfaces) == ("merged_after_rework", 1, None)
    assert "Its files are unknown." in next(feed_status.remarks(feed))

    github.broken.clear()
    time_machine.move_to(timezone.now() + pulls.AFTER_FAILING)
    work()
    assert (the_run().surfaces, list(feed_status.remarks(feed))) == (["money"], [])


def test_a_size_of_zero_beside_a_refused_diff_is_unknown(github, feed):
    github.pull(1, []).merge()
    github.broken[f"{PREFIX}/repos/acme/shop/pulls/1/files"] = refusal(422, "The diff is too large.")
    post(block())
    sweep(feed)
    assert (the_run().from_pull_request, the_run().surfaces) == (["acceptance"], None)


def test_a_floor_that_an_earlier_look_saw_outlives_a_refused_diff(github, feed, time_machine):
    pull = github.pull(1, ["billing/tax.py"])
    post(block())
    sweep(feed)
    pull.merge()
    github.broken[f"{PREFIX}/repos/acme/shop/pulls/1/files"] = refusal(422, "The diff is too large.")
    an_hour_later(time_machine)
    assert (the_run().acceptance, the_run().surfaces) == ("merged", ["money"])


def test_an_upgrade_works_out_surfaces_and_change_types_again_with_no_request(github, feed, monkeypatch):
    feeds.change_feed(feed, change_types=[["bug", "bug_fix"]])
    github.pull(1, ["billing/tax.py"]).label("bug").merge()
    post(block())
    with monkeypatch.context() as earlier_version:
        earlier_version.setattr(pulls, "derived_version", lambda: "earlier")
        earlier_version.setattr(pulls, "facts_of", lambda *_: {"surfaces": [], "change_type": "other"})
        sweep(feed)
    assert (the_run().surfaces, the_run().change_type) == ([], "other")
    github.asked.clear()
    refresh_pull_facts()
    assert (the_run().surfaces, the_run().change_type, github.asked) == (["money"], "bug-fix", [])
