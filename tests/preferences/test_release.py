import pytest

from dialboard.preferences.stored import current_settings
from tests.support import text_of
from tests.web.forms import drawn_form


def test_the_settings_that_the_release_stored_open_and_save_unchanged(release):
    before = current_settings()
    form = drawn_form(release.get("/settings/"), "Save")
    assert form["time_zone"] == "Europe/Lisbon"
    assert "opus = 15.0" in form["prices"]
    assert "Saved. Settings" in text_of(release.post("/settings/", form, follow=True))
    assert current_settings() == before


def test_the_prices_that_the_release_stored_give_a_bill(upgraded_release):
    bill = upgraded_release.get("/reports/2026-W30.json?period=all").json()["bill"]
    codex = [item for item in bill["items"] if item["lane"] == "codex" and item["tokens"]]
    assert codex
    assert [item["money"] for item in codex] == pytest.approx([item["tokens"] * 4 / 1e6 for item in codex])


def test_the_tokens_that_the_release_made_are_listed_with_no_maker(release):
    assert text_of(release.get("/team/")).count("(by whom is not recorded)") == 2
