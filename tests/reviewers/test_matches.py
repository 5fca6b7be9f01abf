"""The page where a lead confirms, splits and joins bots' findings."""

import re
from datetime import timedelta
from html import unescape

import pytest
from django.test import Client

from postmortems.ingest import Incoming, ingest
from postmortems.match_decisions import decide_matches, match_decisions
from postmortems.models import Source, StoredRun
from tests.postmortems.bot_documents import LEAK, LOCK, OPENED, document, finding, review
from tests.support import text_of

pytestmark = pytest.mark.django_db

PAGE = "/reviewers/matches/"
LANES = {"a": "bugbot", "b": "copilot", "c": "codex"}


def incoming(*findings, pr=41, hour=0):
    """Each finding's lane is given by the first letter of its id."""
    reviews = []
    for letter, lane in LANES.items():
        reviews.append(review(lane, *[each for each in findings if each.id[0] == letter]))
    return Incoming(document(*reviews, pr=pr), Source.GITHUB, written_at=OPENED + timedelta(hours=hour))


def sweep(*findings, **details):
    return ingest([incoming(*findings or [finding("a"), finding("b")], **details)])[0].run.pk


def decided(run_id):
    return {decision.first + decision.second: decision.same for decision in match_decisions([run_id])[run_id]}


def values(page, name):
    return [unescape(value) for value in re.findall(rf'name="{name}" value="([^"]*)"', page.content.decode())]


def cards(page):
    return [(card.pull_request.stored.pr, *card.ids) for card in page.context["cards"]]


def send(client, page, **fields):
    address = unescape(re.search(r'class="matches" method="post" action="([^"]*)"', page.content.decode())[1])
    return client.post(address, {"submission": values(page, "submission")[-1], **fields}, follow=True)


def press(client, page, button, ticked=()):
    assert button in values(page, "button")
    shown = values(page, "shown")
    return send(client, page, button=button, shown=shown, ticked=[shown[place] for place in ticked])


def undo(client, page):
    return send(client, page, form="undo", step=values(page, "step"))


def test_the_empty_page_shows_the_command(lead):
    assert "dialboard sweep github OWNER/REPO --bots" in text_of(lead.get(PAGE))


def test_confirming_a_group_confirms_every_pair_and_can_be_undone(lead):
    run_id = sweep(finding("a"), finding("b"), finding("c"))
    page = press(lead, lead.get(PAGE), "same 0")
    assert "No proposed match is waiting." in text_of(page)
    assert decided(run_id) == {"ab": True, "ac": True, "bc": True}
    page = undo(lead, page)
    assert (decided(run_id), cards(page)) == ({}, [(41, "a", "b", "c")])


def test_one_finding_is_split_off_and_the_rest_still_wait(lead):
    run_id = sweep(finding("a"), finding("b"), finding("c"))
    page = press(lead, lead.get(PAGE), "different 0 b")
    assert (decided(run_id), cards(page)) == ({"ab": False, "bc": False}, [(41, "a", "c")])


def test_different_leaves_what_was_confirmed_before(lead):
    run_id = sweep(finding("a"), finding("b"), finding("c"))
    decide_matches({run_id: [("a", "b", True)]}, by="bo")
    press(lead, lead.get(PAGE), "different 0")
    assert decided(run_id) == {"ab": True, "ac": False, "bc": False}


def test_bulk_takes_only_what_was_shown_and_is_unchanged(lead):
    kept, edited, split, grown = (sweep(pr=pr) for pr in (1, 2, 3, 4))
    page = lead.get(PAGE)
    unseen = sweep(pr=5)
    sweep(finding("a", text="Also the discount"), finding("b"), pr=2, hour=1)
    decide_matches({split: [("a", "b", False)]}, by="bo")
    sweep(finding("a"), finding("b"), finding("c"), pr=4, hour=1)
    assert "Confirmed 1 match. Left 3 that had changed" in text_of(press(lead, page, "same shown"))
    assert [decided(each) for each in (kept, edited, split, grown, unseen)] == [{"ab": True}, {}, {"ab": False}, {}, {}]


def test_ticks_outlast_another_action_and_are_decided_together(lead):
    for pr in (1, 2, 3, 4):
        sweep(pr=pr)
    page = lead.get(PAGE)
    assert "Tick at least one" in text_of(press(lead, page, "same ticked"))
    order = cards(page)
    page = press(lead, page, "same 1", ticked=[0, 3])
    assert (page.content.count(b" checked>"), page.context["focus"]) == (2, 1)
    page = press(lead, page, "different ticked", ticked=[0, 2])
    assert cards(page) == [order[2]]


def test_a_double_click_acts_once_and_undoes_once(lead):
    first, second = sweep(pr=1), sweep(pr=2)
    page = lead.get(PAGE)
    press(lead, page, "same 0")
    page = press(lead, page, "same 0")
    assert len(cards(page)) == 1
    page = press(lead, page, "same 0")
    other_tab = lead.get(PAGE)
    undo(lead, page)
    undo(lead, page)
    assert "no longer your last decision" in text_of(undo(lead, other_tab))
    assert len(decided(first) | decided(second)) == 1


def test_undo_leaves_what_another_lead_decided_since(lead):
    run_id = sweep()
    page = press(lead, lead.get(PAGE), "same 0")
    decide_matches({run_id: [("a", "b", False)]}, by="bo")
    assert "nothing was undone" in text_of(undo(lead, page))
    assert decided(run_id) == {"ab": False}


def test_a_lone_finding_is_offered_its_likeliest_match_until_the_lead_says_no(lead):
    run_id = sweep(finding("a"), finding("b1", LOCK, last_line=11), finding("b2", LEAK, last_line=90))
    page = lead.get(PAGE, {"show": "alone"})
    assert cards(page) == [(41, "a", "b1"), (41, "b2")]
    assert "same shown" not in values(page, "button")
    page = press(lead, page, "different 0")
    assert cards(page) == [(41, "a"), (41, "b1"), (41, "b2")]

    page = lead.get(PAGE, {"run": run_id, "finding": "a"})
    assert cards(page) == [(41, "a", "b1"), (41, "a", "b2")]
    press(lead, page, "same 1")
    assert decided(run_id) == {"ab1": False, "ab2": True}


def test_two_joins_in_bulk_never_chain(lead):
    run_id = sweep(finding("a"), finding("b", LOCK), finding("c", LEAK))
    page = press(lead, lead.get(PAGE, {"run": run_id, "finding": "a"}), "same ticked", ticked=[0, 1])
    assert "Confirmed 1 match. Left 1" in text_of(page)
    assert decided(run_id) == {"ab": True}


def test_an_old_decision_can_be_reopened(lead):
    confirmed, split = sweep(pr=1), sweep(pr=2)
    decide_matches({confirmed: [("a", "b", True)], split: [("a", "b", False)]}, by="bo")
    page = lead.get(PAGE, {"show": "decided"})
    assert "Confirmed by bo" in text_of(page)
    assert "Split by bo" in text_of(page)
    press(lead, page, "reopen ticked", ticked=[0, 1])
    assert len(cards(lead.get(PAGE))) == 2


def test_must_fixes_that_would_clear_a_bot_come_first_and_a_lane_filters(lead):
    sweep(finding("a", must_fix=False), finding("b"), pr=1)
    sweep(finding("a1"), finding("c1"), finding("a2", LOCK, last_line=90), finding("c2", LEAK, last_line=200), pr=2)
    sweep(pr=3)
    assert [card[0] for card in cards(lead.get(PAGE))] == [3, 2, 1]
    assert cards(lead.get(PAGE, {"run": StoredRun.objects.get(pr=2).pk})) == [(2, "a1", "c1")]
    page = press(lead, lead.get(PAGE, {"lane": "copilot"}), "same 0")
    assert [card[0] for card in cards(page)] == [1]


def test_proposals_that_a_cancellation_waits_for_come_first(lead):
    own = [finding("a2", LOCK, last_line=90), finding("c2", LEAK, last_line=200)]
    ingest([incoming(finding("a1"), finding("b1"), *own, pr=pr) for pr in range(1, 121)])
    sweep(finding("a"), finding("c"), pr=500)
    page = lead.get(PAGE)
    assert "121 proposed matches wait for a lead. Whether Copilot can be cancelled hangs on the first 120." in text_of(
        page
    )
    page = press(lead, page, "same shown")
    assert (len(cards(page)), cards(page)[-1]) == (21, (500, "a", "c"))


def test_only_a_lead_acts(lead, viewer):
    run_id = sweep()
    fields = {"button": "same 0", "shown": values(lead.get(PAGE), "shown")}
    page = viewer.get(PAGE)
    assert (cards(page), values(page, "button")) == ([(41, "a", "b")], [])
    assert viewer.post(f"{PAGE}decide/", fields).status_code == 403
    assert "/sign-in/" in Client().post(f"{PAGE}decide/", fields).url
    assert decided(run_id) == {}


def test_a_bots_text_stays_text(lead):
    markup = '<img src=x onerror="alert(1)">'
    details = {
        "text": f"{markup} [link](https://example.com)",
        "severity": markup,
        "path": markup,
        "url": "javascript:1",
    }
    run_id = sweep(finding("a", markup, **details), finding("b", markup, **details))
    for page in (lead.get(PAGE), lead.get(PAGE, {"run": run_id, "finding": "a"})):
        assert markup in text_of(page)
        assert b"<img src=x" not in page.content
        assert b"javascript:" not in page.content


@pytest.mark.parametrize(
    "fields",
    [{}, {"button": "same 7"}, {"button": "same 0", "shown": "x"}, {"form": "undo"}, {"form": "undo", "step": "x"}],
)
def test_a_broken_form_changes_nothing(lead, fields):
    run_id = sweep()
    page = send(lead, lead.get(PAGE), **fields)
    assert b'role="alert"' in page.content
    assert decided(run_id) == {}


def test_an_odd_address_gives_a_page_or_not_found(lead):
    run_id = sweep()
    assert lead.get(PAGE, {"show": "x", "lane": "nobody", "page": "-1"}).status_code == 200
    assert lead.get(PAGE, {"run": run_id, "finding": "gone"}).status_code == 404
    assert lead.get(PAGE, {"run": "gone", "finding": "a"}).status_code == 404


def test_an_excluded_run_is_not_listed(lead):
    sweep()
    StoredRun.objects.update(excluded=True)
    assert cards(lead.get(PAGE)) == []


def test_a_page_whose_proposals_all_decide_a_cancellation_says_so(lead):
    own = [finding("a2", LOCK, last_line=90), finding("c2", LEAK, last_line=200)]
    ingest([incoming(finding("a1"), finding("b1"), *own, pr=pr) for pr in range(1, 61)])
    assert "wait for a lead. Whether Copilot can be cancelled hangs on that." in text_of(lead.get(PAGE))
