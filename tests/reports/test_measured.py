"""Measured reviews and sums of spending, from the post to the pages."""

from datetime import UTC, datetime

import pytest

from dialboard.preferences.stored import change_settings
from dialboard.profiles.board import Board
from postmortems.models import Document, StoredRun
from postmortems.rebuild import finish_rebuild, request_rebuild
from postmortems.sources.screening import is_record
from tests.postmortems.acts import correct
from tests.postmortems.measurements import NEW_COMMIT, a_sum, measured, review, spending, spent
from tests.support import block, post, text_of

pytestmark = pytest.mark.django_db
TITLED = {"found": 2, "findings": [{"title": "Total is <b>rounded</b> twice", "place": "src/cart.py:10"}]}
LATER = datetime(2026, 8, 1, tzinfo=UTC)


@pytest.fixture
def bill(api):
    reader = api("read")
    return lambda **query: reader.get("/api/v1/reports/2026-W30/", query).json()["bill"]


def items(bill):
    return [(item["review"], item["lane"], item["tokens"], item["money"]) for item in bill["items"]]


def test_an_exact_measurement_is_an_exact_bill(bill):
    post(measured(review("a"), review("b", "07-21"), review("c", lane="claude")))
    assert items(bill()) == [("post_pr", "codex", 2000, 0.5), ("post_pr", "claude", 1000, 0.25)]
    assert (bill()["tokens_lower_bound"], bill()["money_lower_bound"], bill()["review_share"]) == (False, False, None)


def test_sums_make_no_run_and_are_answered_with_their_number(api, viewer):
    document = spending(a_sum("s", other=spent(10)), a_sum("t"))
    first, again = [api("ingest").post("/api/v1/postmortems/", document, "application/json") for _ in range(2)]
    assert (first.status_code, again.status_code, first.json()["sums"]) == (201, 200, 2)
    assert (StoredRun.objects.count(), Document.objects.count()) == (0, 1)
    assert "sums of spending for the bill" in text_of(viewer.get(first.json()["url"]))


def test_sums_can_be_pasted_and_swept(lead):
    document = spending(a_sum("s", other=spent(10)))
    assert "holds 1 sum of spending" in text_of(lead.post("/paste/", {"text": document}))
    assert "Stored." in text_of(lead.post("/paste/", {"text": document, "save": ""}, follow=True))
    assert is_record(document.encode())
    assert is_record(measured(review("a")).encode())


def test_reviews_share_is_by_period_and_repository(bill):
    post(measured(review("a")))
    assert bill()["review_share"] is None
    blog = a_sum("t", repo="acme/blog", other=spent(6000))
    post(spending(a_sum("s", other=spent(3000)), blog, a_sum("u", day="07-10", other=spent(99))))
    shares = [bill(**query)["review_share"] for query in [{}, {"repo": "acme/shop"}, {"repo": "acme/blog"}]]
    assert (shares, bill()["tokens"]) == ([0.1, 0.25, 0], 1000)
    change_settings(aliases={"acme/blog": "acme/shop"})
    finish_rebuild()
    assert bill(repo="acme/shop")["review_share"] == 0.1


@pytest.mark.parametrize("order", [1, -1])
def test_the_sum_with_the_most_requests_stands(bill, order):
    post(measured(review("a")))
    versions = [spending(a_sum("s", 9, other=spent(3000))), spending(a_sum("s", 5, "07-10", other=spent(1000)))]
    for version in versions[::order]:
        post(version)
    assert bill()["review_share"] == 0.25
    request_rebuild()
    finish_rebuild()
    assert bill()["review_share"] == 0.25


def test_a_review_with_no_run_is_billed_as_other_until_it_gets_one(bill, viewer):
    post(spending(a_sum("s", repo=None, other=spent(3000), review=spent(1000, 0.25))))
    assert (items(bill()), bill()["review_share"]) == ([("other", None, 1000, 0.25)], 0.25)
    assert "$0.25" in text_of(viewer.get("/bill/"))
    assert "Review cost $0.25" in text_of(viewer.get("/"))
    post(measured(review("a")), spending(a_sum("s", other=spent(3000))), at=LATER)
    assert (items(bill()), bill()["review_share"]) == ([("post_pr", "codex", 1000, 0.25)], 0.25)


def test_what_is_collected_again_after_a_change_is_the_latest_word(bill):
    usual = [measured(review("a")), spending(a_sum("s", other=spent(3000)))]
    post(*usual)
    post(measured(review("a", loop="plan")), spending(a_sum("s", other=spent(1000))), at=LATER)
    assert (items(bill()), bill()["review_share"]) == ([("plan", "codex", 1000, 0.25)], 0.5)
    post(*usual, at=LATER.replace(day=2))
    assert (items(bill()), bill()["review_share"]) == ([("post_pr", "codex", 1000, 0.25)], 0.25)


def test_the_run_page_shows_start_commit_and_titles(viewer):
    page = text_of(viewer.get(post(measured(review("a", **TITLED))).run.get_absolute_url()))
    for shown in ("Branch feat/cart", "08:00 UTC", "commit aaaaaaaaaa", "Total is <b>rounded</b> twice", "cart.py:10"):
        assert shown in page
    assert "Dated 20 July 2026, by its latest measured review" in page


def test_the_page_offers_to_withdraw_a_correction_under_its_new_pass(lead):
    run_id = post(measured(review("b", "07-21"))).run.pk
    correct(run_id, "reviews.post_pr.pass1.codex.found", "4")
    url = post(measured(review("a"))).run.get_absolute_url()
    assert "withdraw reviews.post_pr.pass2.codex.found" in lead.get(url).content.decode()


def test_the_planner_names_missed_findings_by_their_titles(viewer):
    post(measured(review("a", found=1), review("b", "07-21", commit=NEW_COMMIT, **TITLED)))
    page = text_of(viewer.get("/cuts/", {"cut": "post_pr_passes:1"}))
    assert "Total is <b>rounded</b> twice" in page
    assert "1 finding with no name" in page


def test_measured_runs_leave_the_draft_alone():
    post(block(lanes="dual", passes={"plan": "1/4", "post_pr": "1/4"}))
    draft = Board().outline.rows, Board().used("zone-2")
    post(*[measured(review(f"r{number}", "07-25"), branch=f"b{number}", zone=2) for number in range(31)])
    assert (Board().outline.rows, Board().used("zone-2")) == draft


@pytest.mark.parametrize("path", ["/", "/bill/", "/cuts/", "/runs/", "/profiles/", "/reports/2026-W30/details/"])
def test_the_pages_open_with_measured_runs_alone(lead, path):
    post(measured(review("a"), review("c", lane="claude", **TITLED), zone=2), measured(review("d"), branch="other"))
    assert lead.get(path, follow=True).status_code == 200
