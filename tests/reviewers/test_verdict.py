"""Which bot the page names, and what it says of the evidence."""

import re
from html import unescape

import pytest

from dialboard.intake.feeds import add_feed
from tests.bot_cuts.acts import confirm, missed, press_cancel, press_trial, price, pulls
from tests.support import text_of


def verdict(client, query=""):
    page = client.get(f"/reviewers/{query}")
    assert page.status_code == 200
    page.content = re.search(r'(?s)<section[^>]*id="verdict".*?</section>', page.text)[0]
    return text_of(page)


def link(client, text, path="/reviewers/"):
    return unescape(re.search(rf'href="([^"]+)"[^>]*>{text}<', client.get(path).text)[1])


def team_with_a_spare_bot(days_ago=0):
    """Copilot says most, but only repeats the others. Each of those has findings to itself."""
    pulls(20, days_ago=days_ago, coderabbit="AB", bugbot="", copilot="A")
    pulls(20, days_ago=days_ago, coderabbit="", bugbot="BC", copilot="BC")
    pulls(10, days_ago=days_ago, coderabbit="", bugbot="C", copilot="")
    pulls(10, days_ago=days_ago, coderabbit="", bugbot="", copilot="")
    pulls(1, days_ago=days_ago, coderabbit="", bugbot="", copilot="C")


def test_the_spare_bot_is_named_before_any_price_or_confirmed_match(lead, api):
    team_with_a_spare_bot(days_ago=400)
    said = verdict(lead)
    assert said.startswith("Cancelling Copilot saves an unknown amount, as it has no price yet.")
    assert "In 61 pull requests, 1 to 61 grave findings were its alone." in said
    assert "Not supported yet. It will be if you confirm the proposed matches of 60 findings" in said
    assert "$" not in said
    assert missed(api("read"), "copilot") == (1, 61)


def test_confirmed_matches_support_the_cut_and_the_links_lead_on(lead):
    team_with_a_spare_bot()
    price(copilot={"monthly": 24, "seats": 10})
    confirm()
    said = verdict(lead)
    assert said.startswith("Cancelling Copilot saves $240 a month. In 61 pull requests, 1 grave finding was its alone.")
    assert "The evidence supports this cut." in said
    assert "Secret password" in text_of(lead.get(link(lead, "1 grave finding")))
    planner = lead.get(link(lead, "Cancel it in the planner"))
    assert re.search(r'value="bots_lane.copilot:off"[^>]* checked', planner.text)


def test_of_two_bots_that_cover_for_each_other_only_the_dearer_is_named(lead):
    pulls(45, coderabbit="A", copilot="A")
    price(coderabbit=300, copilot=20)
    confirm()
    said = verdict(lead)
    assert said.startswith("Cancelling CodeRabbit saves $300 a month.")
    assert "Keep Copilot for now" in said

    press_cancel(lead, "coderabbit")
    said = verdict(lead)
    assert said.startswith("Copilot is the only bot that is still on")
    assert "45 grave findings were its alone" in said
    assert "CodeRabbit is cancelled" in said


def test_a_bot_on_trial_covers_for_no_other(lead):
    pulls(45, coderabbit="A", copilot="A", bugbot="B")
    confirm()
    press_trial(lead, "copilot")
    said = verdict(lead)
    assert "Cancelling" not in said
    assert "Copilot is off on trial" in said


def test_every_bot_earns_its_place(lead):
    pulls(20, coderabbit="AB", bugbot="AC")
    said = verdict(lead)
    assert said.startswith("Every bot earns its place")
    assert "Cancelling" not in said


def test_a_bot_that_mostly_repeats_is_named_though_the_matcher_missed_some_pairs(lead):
    pulls(15, coderabbit="AB", bugbot="C", copilot="A")
    pulls(5, coderabbit="A", bugbot="C", copilot="B")
    said = verdict(lead)
    assert said.startswith("Cancelling Copilot")
    assert "Not supported: in 5 pull requests it had a finding that matches no other bot's" in said


def test_one_bot(lead):
    pulls(3, coderabbit="A")
    assert verdict(lead).startswith("CodeRabbit is your only bot")


@pytest.mark.parametrize("answer", ["failed", "unknown"])
def test_a_bot_is_not_named_for_giving_no_answer(lead, answer):
    pulls(18, coderabbit="A", bugbot="B", copilot=answer)
    pulls(2, coderabbit="A", bugbot="B", copilot="")
    said = verdict(lead)
    assert said.startswith("No bot can be cancelled on the evidence so far.")
    assert "Copilot can't be judged: 18 of 20 reviews failed or gave no known answer." in said


def test_a_bot_that_seldom_reviewed_comes_last_and_the_page_says_so(lead):
    pulls(18, coderabbit="A", bugbot="B")
    pulls(2, coderabbit="A", bugbot="B", gemini="")
    said = verdict(lead)
    assert "It seldom reviewed: 2 pull requests, where another bot had 20." in said
    assert "It needs 40 more pull requests with no finding of its own" in said

    pulls(20, coderabbit="A", bugbot="B", copilot="A")
    assert verdict(lead).startswith("Cancelling Copilot")


def test_a_cover_that_has_gone_silent_is_pointed_out(lead):
    pulls(5, days_ago=100, coderabbit="AB", copilot="A")
    pulls(1, copilot="")
    assert "CodeRabbit has left nothing since" in verdict(lead)


def test_a_filter_changes_the_figures_but_not_the_choice(lead):
    pulls(30, days_ago=100, coderabbit="AB", copilot="A")
    pulls(2, coderabbit="", copilot="")
    said = verdict(lead, "?period=4w")
    assert said.startswith("Cancelling Copilot")
    assert "In 2 pull requests, no grave finding was its alone." in said
    assert "take all your pull requests" in said
    assert verdict(lead, "?repo=acme/other").startswith("No run here had a reviewer.")


def test_a_sweep_that_has_not_ended_is_announced(lead):
    pulls(1, coderabbit="A")
    assert "may still change" not in text_of(lead.get("/reviewers/"))
    add_feed("github", "acme/shop")
    assert "This answer may still change." in text_of(lead.get("/reviewers/"))


@pytest.mark.parametrize("path", ["/", "/reviewers/"])
def test_an_empty_page_shows_the_command(lead, path):
    assert "dialboard sweep github owner/name --bots" in text_of(lead.get(path))


def test_the_report_of_a_team_with_only_bots_names_the_same_bot_and_leads_here(lead):
    team_with_a_spare_bot(days_ago=400)
    report = text_of(lead.get("/"))
    assert link(lead, "Cancel the bot Copilot for everyone", "/") == "/reviewers/"
    assert link(lead, "give their prices", "/") == "/reviewers/#prices"
    assert "$0" not in report

    price(coderabbit=100, bugbot=100, copilot=100)
    report = text_of(lead.get("/"))
    assert "give their prices" not in report
    assert "The weakest" not in report
    assert re.findall(r"Bot review, (\w+)", report)[-1] == "Copilot"


def test_only_the_refusals_that_no_review_followed_stand_in_the_way(lead):
    pulls(80, copilot="failed/failed/", bugbot="A")
    assert "The evidence supports this cut." in verdict(lead)
    assert "can't be judged" not in verdict(lead)
    pulls(9, copilot="failed", bugbot="A")
    assert "Not supported yet: in 9 of its 89 pull requests it failed or gave no known answer" in verdict(lead)
