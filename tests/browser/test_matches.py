"""The page of matches, by keyboard and without JavaScript."""

import pytest
from playwright.sync_api import expect

from tests.postmortems.bot_documents import document, finding, review
from tests.processes import serving

PASSWORD = "a long password"


@pytest.fixture
def open_matches(tmp_path, new_page):
    """Opens the page as the lead of a team with six proposals, each of three findings."""
    with serving(tmp_path) as server:
        token = server.token("ingest")
        reviews = [review(lane, finding(lane, text="x" * 700)) for lane in ("bugbot", "codex", "copilot")]
        for pr in range(1, 7):
            assert server.request("/api/v1/postmortems/", document(*reviews, pr=pr), token)[0] == 201
        pages = []

        def open_page(**options):
            page = new_page(**options)
            pages.append(page)
            page.goto(server.link)
            page.get_by_label("Username").fill("ada")
            page.get_by_label("Password", exact=True).fill(PASSWORD)
            page.get_by_label("Password confirmation").fill(PASSWORD)
            with page.expect_navigation():
                page.get_by_role("button", name="Create the account").click()
            page.goto(f"{server.url}/reviewers/matches/")
            return page

        yield open_page
        for page in pages:
            page.close()


def act(page, key, message):
    with page.expect_navigation():
        page.keyboard.press(key)
    expect(page.locator(".messages")).to_contain_text(message)


def test_a_lead_works_through_the_proposals_by_keyboard(open_matches):
    page = open_matches()
    cards = page.locator(".match")
    page.keyboard.press("s")
    expect(cards.first).to_be_focused()
    page.keyboard.type("xjjjjk")
    act(page, "s", "Confirmed 1 match.")
    expect(cards).to_have_count(5)
    expect(cards.nth(3)).to_be_focused()
    assert 0 < cards.nth(3).bounding_box()["y"] < 200
    act(page, "2", "Split 1 match.")
    expect(cards.nth(3).locator("h2")).to_contain_text(["Bugbot", "Copilot"])
    act(page, "u", "Undone: Split 1 match.")
    expect(cards.nth(3).locator("h2")).to_have_count(3)
    act(page, "D", "Split 1 match.")
    act(page, "A", "Confirmed 4 matches.")
    act(page, "u", "Undone: Confirmed 4 matches.")
    expect(cards).to_have_count(4)


def test_a_narrow_page_stacks_the_comments_and_works_without_javascript(open_matches):
    page = open_matches(java_script_enabled=False, viewport={"width": 390, "height": 800})
    cards = page.locator(".match")
    first, second = (cards.first.locator("section").nth(place).bounding_box() for place in (0, 1))
    assert first["x"] == second["x"]
    assert first["x"] + first["width"] <= 390
    cards.nth(1).get_by_label("Tick").press("Enter")
    cards.nth(2).get_by_role("button", name="Same defect").focus()
    act(page, "Enter", "Confirmed 1 match.")
    expect(cards).to_have_count(5)
    expect(cards.nth(2)).to_be_focused()
