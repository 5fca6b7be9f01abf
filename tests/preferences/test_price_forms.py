"""Entering flat prices, prices by class and the dollar's rate."""

import pytest

from dialboard.preferences.stored import change_settings, current_settings
from tests.bill.acts import bill, review, run
from tests.support import post, text_of
from tests.web.forms import drawn_form

SUBSCRIPTION = {"loop": "post_pr", "lane": "claude", "monthly": "20"}
BY_CLASS = {"name": "GPT*", "input": "2", "output": "10"}


def flat(number=0, **cells):
    return {f"flat_prices-{number}-{name}": text for name, text in (SUBSCRIPTION | cells).items()}


def by_class(number=0, **cells):
    return {f"class_prices-{number}-{name}": text for name, text in (BY_CLASS | cells).items()}


def save(lead, typed, page=None):
    return lead.post("/settings/", drawn_form(page or lead.get("/settings/"), "Save") | typed, follow=True)


def test_every_kind_of_price_reaches_the_bill_and_saves_again_unchanged(lead):
    gpt = review(model="gpt-5", tokens={"input": 1_000_000, "output": 100_000, "cache_read": 1_000_000})
    post(run(1, gpt, review(lane="claude"), review(lane="gemini", cost_usd=10)))
    typed = flat(1, monthly="15,50 €", seats="2", start="2026-07-01") | by_class(cache_read="0")
    assert "Saved." in text_of(save(lead, typed | {"prices": "gpt* = 9", "currency": "€", "usd_rate": "0,9"}))
    assert bill(lead)["sources"] == {"flat": 7, "stated": 9, "own": 3}
    before = current_settings()
    assert before["prices"] == {"gpt*": {"input": 2, "output": 10, "cache_read": 0, "total": 9}}
    assert "€31.00 a month, for 2 seats, from 1 July 2026" in text_of(save(lead, {}))
    assert current_settings() == before


def test_an_emptied_row_is_removed(lead):
    save(lead, flat())
    save(lead, flat(loop="", lane="", monthly=""))
    assert current_settings()["flat_prices"] == []


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        (flat(monthly=""), "Row 1: “A month, for each seat” is empty."),
        (flat(monthly="1,200"), "expected a price such as 3.50 or 1200"),
        (flat(monthly="1.200"), "no mark between the thousands"),
        (flat(monthly="€20"), "A price here is in €, but your currency is $."),
        (flat(lane="cladue"), "one of the names in its list"),
        (flat(seats="2.5"), "Row 1, “Seats”: expected a whole number"),
        (flat(start="1/7/2026"), "a date such as 2026-07-01"),
        (flat(start="0026-07-01"), "a year from 2000 to 2100"),
        (flat(start="2026-07-02", end="2026-07-01"), "the last day is before the first"),
        (flat(end="2026-07-01") | flat(1, start="2026-07-01"), "Rows 1 and 2 price the same lane on the same days"),
        (by_class(output=""), "“Output” is empty"),
        (by_class(cache_read="2.5", cache_write="0.2"), "Are two columns swapped?"),
        (by_class() | by_class(1, name="gpt*"), "Row 2: gpt* is given twice"),
        ({"prices": "codex = $4", "currency": "EUR"}, "A price here is in $, but your currency is EUR."),
        ({"usd_rate": "0", "currency": "€"}, "a rate above zero"),
        ({"usd_rate": "1.4"}, "such as CA$"),
    ],
)
def test_a_slip_is_named_and_nothing_is_saved(lead, typed, said):
    before = current_settings()
    assert said in text_of(save(lead, typed))
    assert current_settings() == before


def test_a_refused_form_keeps_its_rows(lead):
    refused = save(lead, flat(seats="x") | by_class())
    save(lead, {"flat_prices-0-seats": "3"}, page=refused)
    assert current_settings()["flat_prices"] == [SUBSCRIPTION | {"monthly": 20, "seats": 3}]
    assert list(current_settings()["prices"]) == ["gpt*"]


def test_a_stale_page_loses_no_subscription(lead):
    stale = lead.get("/settings/")
    save(lead, flat())
    refused = save(lead, by_class(), page=stale)
    assert "“Flat prices” changed after you opened the page" in text_of(refused)
    save(lead, {}, page=refused)
    assert (len(current_settings()["flat_prices"]), list(current_settings()["prices"])) == (1, ["gpt*"])


def test_a_flat_price_follows_its_lanes_new_name_and_is_marked_while_no_run_has_it(lead):
    change_settings(flat_prices=[{"loop": "post_pr", "lane": "gem", "monthly": 5}])
    said = text_of(save(lead, {"name_aliases": "gem = gemini"}))
    assert "“Post-PR review, Gemini” has a flat price, but no run has that lane in that loop." in said


def test_a_stale_page_names_the_newer_rows_as_the_form_shows_them(lead):
    stale = lead.get("/settings/")
    save(lead, flat())
    said = text_of(save(lead, flat(monthly="30"), page=stale))
    assert "saved meanwhile: Post-PR review, Claude, 20" in said
