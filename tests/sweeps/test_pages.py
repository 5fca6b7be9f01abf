import pytest

from dialboard.intake import feeds
from dialboard.intake.models import Feed
from dialboard.reports.models import Snapshot
from dialboard.reports.tasks import snapshot_weeks
from postmortems.models import Document, StoredRun
from tests.support import text_of
from tests.sweeps.acts import found, postmortem, states, sweep, work
from tests.sweeps.github import primary_limit, refusal
from tests.sweeps.linear import error
from tests.web.forms import drawn_form

MONDAY = "2026-07-27 00:01Z"


def test_the_lead_adds_a_source_and_it_is_swept(github, lead, django_capture_on_commit_callbacks):
    assert "dialboard sweep github OWNER/REPO" in text_of(lead.get("/sources/"))
    github.comment(postmortem())
    github.stranger(postmortem(2))
    form = {"form": "add", "kind": "github", "name": "Acme/Shop"}
    with django_capture_on_commit_callbacks(execute=True):
        lead.post("/sources/", form)
    page = text_of(lead.get("/sources/"))
    assert "2 comments read: 1 new, 1 held for the lead" in page
    assert "Records that count 1, and 1 held" in page
    assert "is already a source" in text_of(lead.post("/sources/", form))


@pytest.mark.parametrize(
    ("kind", "name"),
    [("github", "shop"), ("github", "acme/.."), ("linear", "E N G"), ("folder", "here"), ("jira", "acme/shop")],
)
def test_a_name_that_makes_no_sense_is_refused(lead, kind, name):
    assert "Nothing was changed" in text_of(lead.post("/sources/", {"form": "add", "kind": kind, "name": name}))
    assert not Feed.objects.exists()


def test_a_viewer_sees_an_error_with_its_cure_and_can_change_nothing(github, feed, viewer, client):
    github.mishaps.append(refusal(401, "<b>Bad</b> credentials"))
    sweep(feed)
    page = text_of(viewer.get("/sources/"))
    assert "“<b>Bad</b> credentials”. Set GITHUB_TOKEN" in page
    assert "Sweep now" not in page
    assert viewer.post("/sources/", {"form": "add", "kind": "github", "name": "a/b"}).status_code == 403
    assert viewer.post(feed.get_absolute_url(), {"form": "remove"}).status_code == 403
    assert client.get("/sources/").status_code == 302


def test_a_source_that_is_removed_and_added_again_still_follows_edits(github, feed, lead):
    comment = github.comment(postmortem(qa_findings=2))
    sweep(feed)
    lead.post(feed.get_absolute_url(), {"form": "remove"})
    assert (Feed.objects.count(), found()) == (0, {1: 2})
    github.edit(comment, postmortem())
    sweep(feeds.add_feed("github", "acme/shop")[0])
    assert found() == {1: 0}


@pytest.fixture
def week_ended(github, time_machine, rebuildable):
    time_machine.move_to("2026-07-26 23:55Z")
    github.comment(postmortem(1))
    sweep(feeds.add_feed("github", "acme/shop")[0])
    github.comment(postmortem(2))
    time_machine.move_to(MONDAY)


def test_each_source_is_tried_once_more_before_a_week_closes(week_ended):
    snapshot_weeks()
    assert not Snapshot.objects.exists()
    work()
    snapshot_weeks()
    snapshot = Snapshot.objects.get()
    assert (snapshot.figures["runs"], "Runs may be missing" in snapshot.markdown) == (2, False)


@pytest.mark.parametrize("state", ["failing", "waiting"])
def test_a_report_built_while_a_source_is_failing_says_so(github, week_ended, viewer, state):
    github.mishaps.append(refusal(404, "Not Found") if state == "failing" else primary_limit(600))
    snapshot_weeks()
    work()
    snapshot_weeks()
    notice = f"Runs may be missing: the source GitHub acme/shop is {state}."
    assert notice in text_of(viewer.get("/"))
    assert notice in Snapshot.objects.get().markdown


def test_a_linear_sweep_goes_from_its_page_to_the_report(linear, lead, rebuildable, django_capture_on_commit_callbacks):
    def press(page, button, to=None, **typed):
        with django_capture_on_commit_callbacks(execute=True):
            answer = lead.post(to or page, drawn_form(lead.get(page), button) | typed)
        return text_of(lead.get(answer.url))

    linear.page_size = 2
    front_matter = "---\ntype: postmortem\npr: https://github.com/acme/shop/pull/41\n---\n\n# Postmortem"
    first = linear.comment(f'<!-- ORCHESTRA-ARTIFACT path="postmortem.md" part=1/2 -->\n{front_matter}')
    dials = postmortem(None, qa_findings=2).partition("\n\n")[2]
    linear.comment(f'<!-- ORCHESTRA-ARTIFACT path="postmortem.md" part=2/2 -->\n{dials}')
    linear.comment("Looks good to me.")
    linear.comment(postmortem(42), "ENG-41", app="Orchestra")
    linear.mishaps.append(error("AUTHENTICATION_ERROR", "The key is revoked", 401))

    page = press("/sources/", "Add", kind="linear", name="eng", repo="acme/shop")
    assert "Added." in page
    assert "“The key is revoked”. Set LINEAR_API_KEY" in page

    page = press("/sources/", "Sweep now", to=Feed.objects.get().get_absolute_url())
    assert "4 comments read: 1 new, 1 held for the lead" in page
    assert "revoked" not in page
    assert (found(), Document.objects.get(state="read").origin) == ({41: 2}, first["url"])

    held = Document.objects.get(state="held")
    assert "Accepted 1 document." in press("/inbox/", "Always count orchestra", to=f"/documents/{held.pk}/accept/")
    assert found() == {41: 2, 42: 0}
    assert "swept from Linear" in text_of(lead.get(StoredRun.objects.get(pr=41).get_absolute_url()))
    assert "2 runs" in text_of(lead.get("/?week=2026-W30"))


def test_sweep_now_drops_the_old_error_at_once_but_not_a_limit(github, feed, lead):
    def page_after_sweep_now(mishap):
        github.mishaps.append(mishap)
        sweep(feed)
        return text_of(lead.post(feed.get_absolute_url(), {"form": "sweep"}, follow=True))

    page = page_after_sweep_now(refusal(401, "Bad credentials"))
    assert ("Bad credentials" in page, "About to sweep" in page) == (False, True)
    assert "GitHub's rate limit was reached." in page_after_sweep_now(primary_limit(600))


def test_a_stale_page_cannot_overwrite_newer_settings_and_keeps_what_was_typed(feed, lead):
    url = feed.get_absolute_url()
    stale = drawn_form(lead.get(url), "Save")
    feeds.list_authors(feed, ["orchestra[bot]"])
    refused = lead.post(url, stale | {"rework_label": "ready"})
    assert "“Also count these authors” changed after you opened the page" in text_of(refused)
    assert Feed.objects.values_list("logins", "rework_label").get() == (["orchestra[bot]"], "awaiting-human-review")
    lead.post(url, drawn_form(refused, "Save"))
    assert Feed.objects.values_list("logins", "rework_label").get() == (["orchestra[bot]"], "ready")


def test_a_refused_source_keeps_what_was_typed(lead):
    refused = lead.post("/sources/", drawn_form(lead.get("/sources/"), "Add") | {"kind": "linear", "name": "E N G"})
    again = drawn_form(refused, "Add")
    assert (again["kind"], again["name"]) == ("linear", "E N G")


def test_a_double_click_adds_and_removes_once_with_no_error(lead):
    form = drawn_form(lead.get("/sources/"), "Add") | {"name": "acme/shop"}
    assert [lead.post("/sources/", form).status_code for _ in range(2)] == [302, 302]
    url = Feed.objects.get().get_absolute_url()
    form = drawn_form(lead.get(url), "Remove")
    assert [lead.post(url, form).status_code for _ in range(2)] == [302, 302]
    assert not Feed.objects.exists()


def test_held_documents_come_with_the_permission_that_members_need(github, feed, viewer):
    github.comment(postmortem(), association="CONTRIBUTOR")
    sweep(feed)
    for page in ("/sources/", "/inbox/"):
        assert "“Members: read”" in text_of(viewer.get(page))


@pytest.mark.parametrize(
    ("first", "second", "state"), [("accept", "dismiss", "read"), ("dismiss", "accept", "dismissed")]
)
def test_a_stale_inbox_does_not_claim_to_undo_another_leads_choice(github, feed, lead, first, second, state):
    github.stranger(postmortem())
    sweep(feed)
    url = Document.objects.get().get_absolute_url()
    lead.post(f"{url}{first}/")
    assert "no longer waiting" in text_of(lead.post(f"{url}{second}/", follow=True))
    assert states() == [state]
