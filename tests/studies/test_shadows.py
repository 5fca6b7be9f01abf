import re
from datetime import date, timedelta
from html import unescape

import pytest

from dialboard.rules.weeks import Week
from dialboard.studies import ratings, storing
from dialboard.studies.models import Rating
from dialboard.studies.scoring.qualification import Rule
from dialboard.studies.scoring.shadow_standing import Mark, ShadowStage, standing
from postmortems.decisions import decide
from postmortems.models import Decision
from tests.studies.files import CASES, file
from tests.support import POSTED_AT, block, post, text_of
from tests.web.forms import drawn_form

WEEK = Week.of(date(2026, 7, 21))
PAGE = "/studies/shadows/scout/"
RATED = f"{PAGE}?show=rated"
SAVE = "Save the ratings"


def marks(week=WEEK, **counts):
    return [(week, Mark(name)) for name, count in counts.items() for _ in range(count)]


@pytest.mark.parametrize(
    ("given", "stage", "rated"),
    [
        ([], ShadowStage.IN_SHADOW, 0),
        (marks(useful=39), ShadowStage.IN_SHADOW, 39),
        (marks(useful=6, not_useful=32, wrong=2), ShadowStage.READY, 40),
        (marks(useful=6, not_useful=35), ShadowStage.IN_SHADOW, 41),
        (marks(useful=40, wrong=3), ShadowStage.SENT_BACK, 0),
        (marks(useful=36, wrong=2) + marks(WEEK + 1, wrong=2), ShadowStage.READY, 40),
        (marks(useful=40) + marks(WEEK + 1, wrong=3) + marks(WEEK + 2, useful=1), ShadowStage.IN_SHADOW, 1),
    ],
)
def test_the_stages(given, stage, rated):
    assert (standing(given).stage, standing(given).rated) == (stage, rated)


def shadowed(pr=1, lane="scout", **shadow):
    reviews = [{"loop": "post_pr", "pass": 1, "lane": "codex", "found": ["A"]}]
    reviews += [{"loop": "post_pr", "pass": 1, "lane": lane, "shadow": True, **shadow}]
    return block(pr, reviews=reviews, defects={"A": {"title": "<b>Totals</b>"}})


def fields(client, page=PAGE):
    return list(dict.fromkeys(map(unescape, re.findall(r'name="(mark [^"]+)"', client.get(page).text))))


def rate(client, names, mark):
    return client.post(PAGE, {"form": "rate", **dict.fromkeys(names, mark)}, follow=True)


def test_a_failed_review_is_counted_and_not_rated(lead):
    post(shadowed(1, found=["A", "B"]), shadowed(2, found=1), shadowed(3, status="failed", found=["A"]))
    said = text_of(lead.get(PAGE))
    assert "2 shadow reviews gave 3 findings. Another 1 gave no answer" in said
    assert "<b>Totals</b>" in said
    assert "also found by codex" in said
    assert len(fields(lead)) == 3


def test_three_wrong_send_it_back_and_a_rating_can_be_changed(lead):
    post(shadowed(found=["A", "B", "C"]))
    assert "Sent back: 3 or more findings in 2026-W30" in text_of(rate(lead, fields(lead), "wrong"))
    assert fields(lead) == []
    said = text_of(rate(lead, fields(lead, PAGE + "?show=rated")[:1], "useful"))
    assert "In shadow: 1 of 3 rated findings is useful. 37 more must be rated" in said
    assert Rating.objects.count() == 3


def stored_marks():
    return dict(Rating.objects.values_list("finding", "mark"))


def test_a_stale_tab_does_not_put_old_marks_back(lead):
    post(shadowed(found=["A", "B"]))
    first, second = fields(lead)
    rate(lead, [first, second], "useful")
    stale = drawn_form(lead.get(RATED), SAVE)
    rate(lead, [first], "wrong")

    refused = lead.post(RATED, stale | {second: "not_useful"})
    assert "changed after you opened the page" in text_of(refused)
    assert stored_marks() == {"post_pr:A": "wrong", "post_pr:B": "useful"}

    assert "Saved 1 rating." in text_of(lead.post(RATED, drawn_form(refused, SAVE), follow=True))
    assert stored_marks() == {"post_pr:A": "wrong", "post_pr:B": "not_useful"}


def test_a_stale_tab_keeps_its_mark_on_a_finding_that_was_rated_meanwhile_and_asks_again(lead):
    post(shadowed(found=["A"]))
    (name,) = fields(lead)
    stale = drawn_form(lead.get(PAGE), SAVE)
    rate(lead, [name], "wrong")

    refused = lead.post(PAGE, stale | {name: "useful"})
    assert "Saving replaces the mark “wrong”" in text_of(refused)
    assert stored_marks() == {"post_pr:A": "wrong"}

    lead.post(PAGE, drawn_form(refused, SAVE))
    assert stored_marks() == {"post_pr:A": "useful"}


def test_two_tabs_can_rate_different_findings(lead):
    post(shadowed(found=["A", "B"]))
    first, second = fields(lead)
    tabs = [drawn_form(lead.get(PAGE), SAVE) for _ in range(2)]
    lead.post(PAGE, tabs[0] | {first: "useful"})
    lead.post(PAGE, tabs[1] | {second: "wrong"})
    assert stored_marks() == {"post_pr:A": "useful", "post_pr:B": "wrong"}


def test_a_second_attempt_is_flagged_on_the_shadows_page(viewer):
    for cases in (CASES, CASES[:2]):
        storing.register(file(*cases), Rule("codex", "scout"), "lead")
    post(shadowed(found=1))
    assert text_of(viewer.get(PAGE)).count("Attempt 2: this candidate was registered before") == 1


def test_forty_ratings_over_two_pages_make_it_ready(lead):
    post(shadowed(1, found=20), shadowed(2, found=20))
    first, second = fields(lead), fields(lead, PAGE + "?page=2")
    rate(lead, first, "not_useful")
    assert "Ready to leave shadow: 15 of 40" in text_of(rate(lead, second, "useful"))
    assert "Ready to leave shadow" in text_of(lead.get("/studies/"))


def test_only_the_lead_rates_and_only_what_the_shadow_found(lead, viewer):
    post(shadowed(found=["A"]))
    (name,) = fields(lead)
    assert (fields(viewer), rate(viewer, [name], "wrong").status_code) == ([], 403)
    assert "useful, not useful or wrong" in text_of(rate(lead, [name], "great"))
    assert "no longer in its run" in text_of(rate(lead, [name, name + "x", "mark \0"], "wrong"))
    assert not Rating.objects.exists()


def test_a_rating_counts_only_while_its_finding_stands_in_a_run_that_counts(lead):
    stored = post(shadowed(found=["A", "B"])).run
    rate(lead, fields(lead), "useful")
    post(shadowed(found=["B", "C", "D"]), at=POSTED_AT + timedelta(hours=1))
    assert (ratings.lane_ratings("scout").standing.rated, len(fields(lead))) == (1, 2)
    decide(stored.pk, Decision.Action.EXCLUDE, by="lead", reason="a trial")
    assert ratings.lane_ratings("scout").standing.rated == 0


def test_a_shadow_of_a_lane_that_steers_is_no_new_lane(lead):
    post(shadowed(lane="codex", effort="low", found=["A"]))
    assert lead.get("/studies/shadows/codex/").status_code == 404


def test_the_page_finds_its_qualification_however_the_study_spells_the_lane(lead):
    storing.register(file(*CASES), Rule("codex", "Scout Pro"), "lead")
    post(shadowed(lane="Scout Pro", found=1))
    assert "Scout Pro against codex: waiting" in text_of(lead.get("/studies/shadows/scout-pro/"))


def test_a_shadow_that_was_left_out_on_purpose_did_not_fail_to_answer(lead):
    post(shadowed(1, found=1), shadowed(2, found="not_run"))
    assert "1 shadow review gave 1 finding. Another 0 gave no answer" in text_of(lead.get(PAGE))


def test_a_shadows_findings_in_a_loop_of_the_teams_own_are_rated(lead):
    post(shadowed(loop="security", found=["B"]))
    assert "Security review" in text_of(lead.get(PAGE))
    assert "1 of 1 rated finding is useful" in text_of(rate(lead, fields(lead), "useful"))
