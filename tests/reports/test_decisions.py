import pytest

from postmortems.corrections import correctable
from postmortems.models import Decision, Document, StoredRun
from tests.reports.weeks import DETAILS, EVERY_KIND, found, links, listed
from tests.support import RECORDS, block, post, text_of

PATH = "findings.plan.pass1.codex"
LABEL = "“Plan review, Codex, first pass: findings”"


@pytest.fixture
def url(db):
    return post(block(findings=found(2))).run.get_absolute_url()


def correct(lead, url, value, path=PATH, reason="miscounted"):
    return lead.post(f"{url}correct/", {"path": path, "value": value, "reason": reason}, follow=True)


def decide(lead, url, action, reason="a trial run"):
    return lead.post(f"{url}decide/", {"action": action, "reason": reason}, follow=True)


def test_a_correction_changes_the_report_and_stays_on_record(lead, viewer, url):
    correct(lead, url, "5")
    assert "5 Must Fixes in plan review" in text_of(viewer.get(DETAILS))
    decide(lead, url, f"withdraw {PATH}")
    assert "2 Must Fixes in plan review" in text_of(viewer.get(DETAILS))
    for page in (text_of(viewer.get(url)), text_of(viewer.get("/runs/corrections/"))):
        assert f"lead corrected {LABEL} to 5" in page
        assert "miscounted" in page
        assert f"lead withdrew the correction of {LABEL}" in page


def test_a_second_withdrawal_is_refused_on_the_page_and_keeps_its_reason(lead, url):
    correct(lead, url, "5")
    decide(lead, url, f"withdraw {PATH}")
    again = decide(lead, url, f"withdraw {PATH}", reason="from the other tab")
    assert "That correction was already withdrawn." in text_of(again)
    assert "from the other tab" in again.text
    assert Decision.objects.count() == 2


def test_a_page_from_before_the_run_moved_still_acts_on_it(lead, url):
    correct(lead, url, "77", path="pr")
    assert "Corrected." in text_of(correct(lead, url, "5"))
    decide(lead, url, "exclude")
    stored = StoredRun.objects.get()
    assert (stored.pr, stored.excluded, stored.run.lane_count("plan", "pass1", "codex")) == (77, True, 5)


def test_nothing_is_done_without_a_reason(lead, url):
    for response in (correct(lead, url, "5", reason=" "), *(decide(lead, url, a, "") for a in ("exclude", "delete"))):
        assert "This field is required." in text_of(response)
    assert not Decision.objects.exists()


@pytest.mark.parametrize(
    ("path", "value", "said"),
    [("zone", "7", "Expected"), (PATH, "9" * 30, "Expected"), ("key", "a/b", "valid choice")],
)
def test_a_bad_correction_is_refused(lead, url, path, value, said):
    assert said in text_of(correct(lead, url, value, path))
    assert not Decision.objects.exists()


@pytest.mark.parametrize("action", ["", "correct", "withdraw zone", "exclude zone"])
def test_an_action_that_does_not_apply_is_refused(lead, url, action):
    assert decide(lead, url, action).status_code == 400


@pytest.mark.parametrize("value", ["unknown", "2"])
def test_every_offered_field_takes_a_value_or_says_what_it_expects(lead, value):
    stored = post((RECORDS / "01-full-postmortem.md").read_text()).run
    for path in correctable(stored.run):
        url = StoredRun.objects.get().get_absolute_url()  # A corrected pull request moves the run.
        response = lead.post(f"{url}correct/", {"path": path, "value": value, "reason": "test"})
        assert response.status_code == 302 or response.context["correction_form"].errors, path
    assert [lead.get(page, follow=True).status_code for page in (stored.get_absolute_url(), "/", "/runs/")] == [200] * 3


def test_an_excluded_run_counts_nowhere_and_can_be_found_and_brought_back(lead, url):
    post(block(2))
    assert "excluded from every figure" in text_of(decide(lead, url, "exclude"))
    assert "1 run. Reviewers reported 0 Must Fixes" in text_of(lead.get(DETAILS))
    assert listed(lead.get("/runs/")) == ["acme/shop#2"]
    assert listed(lead.get("/runs/" + dict(links(lead.get("/runs/"), "?"))["1 excluded"])) == ["acme/shop#1"]
    decide(lead, url, "include")
    assert "2 runs. Reviewers reported 2 Must Fixes" in text_of(lead.get(DETAILS))


def test_a_deleted_run_leaves_only_its_reason_until_it_is_allowed_again(lead, url):
    decide(lead, url, "delete")
    page = lead.get(url)
    assert page.status_code == 410
    assert "lead deleted the run" in text_of(page)
    assert "a trial run" in text_of(page)
    assert (StoredRun.objects.count(), bytes(Document.objects.get().body)) == (0, b"")
    assert correct(lead, url, "1").status_code == decide(lead, url, "exclude").status_code == 404
    decide(lead, url, "allow")
    assert post(block(findings=found(2))).status == "new"


def test_every_kind_of_run_has_a_page_and_a_summary(lead, api):
    post(*EVERY_KIND, repo="acme/shop")
    reader = api("read")
    for stored in StoredRun.objects.all():
        page = text_of(lead.get(stored.get_absolute_url()))
        assert all(part in page for part in (stored.key, "Dials", "Yield", "Source documents", *stored.run.warnings))
        assert "None" not in reader.get(f"/api/v1/runs/{stored.pk}/summary/").text
