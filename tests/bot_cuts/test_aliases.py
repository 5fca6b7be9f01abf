"""What the lead's other names for lanes do to bots."""

import pytest

from dialboard.profiles.board import Board
from postmortems.rebuild import finish_rebuild
from tests.bot_cuts.acts import confirm, counts, latest_saving, missed, press_cancel, press_trial, price, pulls, replay
from tests.profiles.acts import ENOUGH, run
from tests.support import text_of
from tests.web.forms import drawn_form

pytestmark = pytest.mark.usefixtures("wait")


def alias(lead, lines):
    typed = drawn_form(lead.get("/settings/"), "Save") | {"name_aliases": lines}
    page = text_of(lead.post("/settings/", typed, follow=True))
    finish_rebuild()
    return page


def test_an_alias_of_an_agent_leaves_the_bot_of_that_name_and_its_price(lead, reader):
    stored = run(lanes=["codex", "gemini"], findings={"post_pr": {"pass1": {"codex": 0, "gemini": 0}}})
    pulls(pr=1, gemini="A", claude="B")
    price(gemini=310, claude=620)
    assert "Saved." in alias(lead, "gemini = claude")
    stored.refresh_from_db()
    assert (stored.run.lanes, stored.run.lanes_in("bots")) == (["claude", "codex"], ["claude", "gemini"])
    assert (missed(reader, "gemini"), replay(reader, "gemini")["money_saved"]) == ((1, 1), 30)


def test_two_logins_of_one_bot_are_one_lane(lead):
    pulls(2, **{"owl[bot]": "A"})
    pulls(3, **{"lint-owl[bot]": ""})
    alias(lead, "Owl[bot] = lint-owl[bot]")
    assert (Board().bots.known, counts("lint-owl[bot]")) == (["lint-owl[bot]"], (2, 3, 0))


@pytest.mark.parametrize("turn_off", [press_cancel, press_trial])
def test_a_bot_that_is_off_stays_off_under_a_new_name(lead, reader, wait, turn_off):
    pulls(ENOUGH, days_ago=1, bugbot="A", copilot="A", codex="")
    confirm()
    price(bugbot=310)
    turn_off(lead, "bugbot")
    alias(lead, "bugbot = cursor")
    assert (Board().bots.off, counts("copilot")) == ({"cursor"}, (ENOUGH, 0, 0))
    assert "copilot and cursor cover for each other" in text_of(press_trial(lead, "copilot"))
    wait(1)
    pulls(10, copilot="")
    assert latest_saving(reader)["delivered"]["verdict"] == "still_paid"


def test_the_loop_of_bots_cannot_be_renamed(lead):
    assert "Review bots need the name bots." in alias(lead, "Bots = post_pr")
