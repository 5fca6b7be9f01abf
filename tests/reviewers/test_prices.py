"""The form that asks for each bot's price."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from dialboard.accounts.models import CostSettings
from dialboard.preferences.stored import change_settings
from tests.bot_cuts.acts import price, pulls
from tests.support import text_of


@pytest.fixture(autouse=True)
def two_bots(db):
    pulls(3, days_ago=60, coderabbit="AB", **{"sentry[bot]": "A"})


def save(client, typed, query=""):
    return client.post(f"/reviewers/{query}", {"form": "prices"} | typed, follow=True)


def stored():
    return CostSettings.current().flat_prices


def test_a_bot_with_no_price_is_asked_about_and_never_costs_nothing(lead, viewer):
    page = text_of(lead.get("/reviewers/"))
    assert "What does each bot cost?" in page
    assert "Cancelling Sentry[bot] saves an unknown amount" in page
    assert page.count("no price yet") == 3
    assert "$0" not in page
    assert "<input" not in re.search(r'(?s)id="prices".*?</section>', viewer.get("/reviewers/").text)[0]
    assert save(viewer, {"monthly-coderabbit": "24"}).status_code == 403


def test_a_price_is_stored_as_a_flat_price_and_the_cost_is_the_bills(lead):
    change_settings(flat_prices=[{"loop": "post_pr", "lane": "codex", "monthly": 20.0, "seats": 1}])
    typed = {"monthly-coderabbit": "", "monthly-sentry[bot]": " $24 ", "seats-sentry[bot]": "10"}
    saved = save(lead, typed, "?period=quarter")
    assert saved.redirect_chain == [("/reviewers/?period=quarter", 302)]
    assert stored() == [
        {"loop": "post_pr", "lane": "codex", "monthly": 20.0, "seats": 1},
        {"loop": "bots", "lane": "sentry[bot]", "monthly": 24.0, "seats": 10},
    ]
    page = text_of(saved)
    assert "Cancelling Sentry[bot] saves $240 a month." in page
    assert page.count("no price yet") == 1
    cost = re.search(r"(\$[\d.]+) \$240.00 a month", page)[1]
    assert f"Sentry[bot] {cost}" in text_of(lead.get("/bill/?period=quarter"))
    assert f"would have saved {cost}" in text_of(lead.get("/cuts/?period=quarter&cut=bots_lane.sentry[bot]:off"))


def test_a_free_bot_saves_nothing_and_is_not_asked_about_again(lead):
    page = text_of(save(lead, {"monthly-coderabbit": "30", "monthly-sentry[bot]": "0"}))
    assert "saves no money: it is free" in page
    assert "What does each bot cost?" not in page
    assert "Change the prices" in page


def test_a_price_is_changed_or_removed_and_those_of_other_days_stay(lead):
    today = timezone.now().date()
    ended = {"monthly": 10.0, "seats": 1, "end": str(today - timedelta(20))}
    price(coderabbit=ended)
    save(lead, {"monthly-coderabbit": "24"})
    save(lead, {"monthly-coderabbit": "25", "seats-coderabbit": "2"})
    bot = {"loop": "bots", "lane": "coderabbit"}
    assert stored() == [bot | ended, bot | {"monthly": 25.0, "seats": 2, "start": str(today - timedelta(19))}]
    save(lead, {"monthly-coderabbit": ""})
    assert stored() == [bot | ended]


@pytest.mark.parametrize(
    ("monthly", "seats", "cause"),
    [
        ("-5", "", "Expected a price"),
        ("nan", "", "Expected a price"),
        ("1,000", "", "Expected a price"),
        ("€24", "", "This price is in €, but your currency is $."),
        ("24", "0", "Expected a whole number"),
        ("", "5", "Give the price of one seat"),
    ],
)
def test_a_bad_price_is_refused_and_nothing_is_lost(lead, monthly, seats, cause):
    refused = save(lead, {"monthly-coderabbit": monthly, "seats-coderabbit": seats, "monthly-sentry[bot]": "77"})
    assert cause in text_of(refused)
    assert 'value="77"' in refused.text
    assert stored() == []


def test_a_stale_page_does_not_wipe_a_newer_price(lead):
    drawn = lead.get("/reviewers/").context["forms"]["prices"].drawn_from
    price(coderabbit=24)
    refused = save(lead, {"drawn_from": drawn, "monthly-coderabbit": "", "monthly-sentry[bot]": "5"})
    assert "changed after you opened the page" in text_of(refused)
    assert [flat["lane"] for flat in stored()] == ["coderabbit"]
