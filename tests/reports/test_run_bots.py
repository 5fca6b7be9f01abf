"""What a run's page, its summary and its JSON say of review bots."""

import json

from postmortems.match_decisions import decide_matches
from tests.postmortems.acts import correct
from tests.postmortems.bot_documents import LEAK, LOCK, PULL, ROUNDING, document, finding, review
from tests.processes import dialboard
from tests.reports.weeks import links
from tests.support import block, post, text_of

REVIEWS = [
    review("bugbot", finding("a", severity="High"), finding("n", LEAK, severity="Low", must_fix=False)),
    review("copilot", finding("b"), minute=1),
    review("qodo", finding("c", mark="addressed"), minute=2),
    review("gemini", answer="failed", reason="over its quota", minute=3),
    review("claude", answer="unknown", minute=4),
]


def swept(*reviews, **details):
    return post(document(*reviews or REVIEWS, **details).decode()).run


def test_the_page_shows_each_review_and_finding(viewer):
    stored = swept()
    decide_matches({stored.pk: [("a", "b", True)]}, by="lead")
    page = viewer.get(stored.get_absolute_url())
    text = text_of(page)
    assert "5 bots left 5 reviews. 1 failed. Counting matched findings once, that makes 1 Must Fix." in text
    assert "Bugbot, pass 1 1 and 1 lesser" in text
    assert "Gemini, pass 1 failed over its quota" in text
    assert "Claude, pass 1 unknown" in text
    assert f"{ROUNDING} shop/cart.py:10 Bugbot pass 1 Must Fix High Copilot (confirmed); Qodo (proposed)" in text
    assert "Qodo pass 1 Must Fix none given · marked addressed Bugbot and Copilot (proposed)" in text
    assert f"{LEAK} shop/cart.py:10 Bugbot pass 1 Lesser Low no other" in text
    assert (LEAK, f"{PULL}#discussion_rn") in links(page, PULL)


def test_the_lead_goes_from_a_run_to_its_matches(lead, viewer):
    url = swept().get_absolute_url()
    address = dict(links(lead.get(url), "/reviewers/"))["Confirm, split or join these findings"]
    assert ROUNDING in text_of(lead.get(address))
    assert "Confirm, split or join" not in text_of(viewer.get(url))


def test_a_run_of_bots_alone_says_nothing_of_dials(viewer):
    text = text_of(viewer.get(swept().get_absolute_url())).partition("The run as JSON")[0]
    assert "Dated 2 March 2026, by its pull request" in text
    for noise in (
        "dial block",
        "Zone",
        "Against its plan",
        "Verifier",
        "Measured reviews",
        "Pass by pass",
        "Review cost",
    ):
        assert noise not in text


def test_a_run_of_bots_alone_shows_what_the_lead_adds(viewer):
    run_id = swept().pk
    correct(run_id, "zone", "2")
    stored = correct(run_id, "reviews.bots.pass1.bugbot.cost_usd", "1.50")
    text = text_of(viewer.get(stored.get_absolute_url()))
    assert ("Dials Zone Zone 2" in text, "Bugbot unknown $1.50" in text, "Qodo unknown" in text) == (True, True, False)


def test_bots_stand_beside_a_runs_own_account(viewer):
    post(block(41))
    text = text_of(viewer.get(swept(*REVIEWS, capped=True).get_absolute_url()))
    assert "Dated 21 July 2026, as its record states" in text
    assert "Post-PR review Codex, 1 of 1 pass" in text
    assert "The cap on a pull request's comments was hit" in text
    assert "Copilot, pass 1 at least 1" in text
    assert "that makes at least 1 Must Fix." in text


def test_a_stated_defect_links_to_its_comments(viewer):
    reviews = [{"loop": "bots", "pass": 1, "lane": "bugbot", "found": ["A"]}]
    stored = post(block(reviews=reviews, defects={"A": {"links": [f"{PULL}#c1"]}})).run
    assert ("comment 1", f"{PULL}#c1") in links(viewer.get(stored.get_absolute_url()), PULL)


def test_a_bots_text_stays_text(lead, api):
    markup = "<img src=x onerror=alert(1)> [go](https://example.com) @everyone"
    odd = finding("a", markup, path=markup, severity=markup, url="javascript:alert(1)")
    stored = swept(review("odd[bot]", odd), review("qodo", answer="failed", reason=markup))
    page = lead.get(stored.get_absolute_url())
    assert markup in text_of(page)
    assert (b"<img src=x" in page.content, b"javascript:" in page.content) == (False, False)
    summary = api("read").get(f"/api/v1/runs/{stored.pk}/summary/").content.decode()
    assert "Odd\\[bot\\]" in summary
    assert "onerror" not in summary
    assert "QA pass" not in summary


def test_decisions_on_matches_stay_off_the_list_of_corrections(lead):
    stored = swept()
    decide_matches({stored.pk: [("a", "b", False)]}, by="lead")
    assert list(lead.get("/runs/corrections/").context["page"]) == []


def test_the_api_and_parse_give_the_same_run(api, tmp_path):
    swept(review("bugbot", finding("a")), review("copilot", finding("b"), finding("c", LOCK)))
    [run] = api("read").get("/api/v1/runs/?q=bugbot").json()["results"]
    assert run["defects"]["bot-a"]["links"] == [f"{PULL}#discussion_ra", f"{PULL}#discussion_rb"]
    assert [defect["match"] for defect in run["defects"].values()] == ["proposed", None]
    path = tmp_path / "bots.json"
    path.write_bytes(document(review("bugbot", finding("a")), review("copilot", finding("b"), finding("c", LOCK))))
    assert json.loads(dialboard(tmp_path, "parse", path).stdout) == run


def test_the_schema_describes_what_bots_add(api):
    schemas = api("read").get("/api/v1/schema/?format=json").json()["components"]["schemas"]
    assert {"links", "match", "confirmed"} <= schemas["Defect"]["properties"].keys()
    assert {"defect", "url", "severity", "must_fix", "mark"} <= schemas["NamedFinding"]["properties"].keys()
