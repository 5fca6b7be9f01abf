"""Before anything is opened, the report has at most 600 words and 2,400 px at a width of 1280."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.processes import dialboard, serving

PERIODS = ["/", "/?period=quarter", "/?period=all"]


def assert_one_screen(page, url):
    page.goto(url, timeout=120_000)
    expect(page.locator("#spending .plot-container")).to_be_visible()
    assert len(page.locator("body").inner_text().split()) <= 600, url
    assert page.evaluate("document.documentElement.scrollHeight") <= 2400, url


@pytest.mark.parametrize("path", PERIODS)
def test_the_demo_fits_and_tells_its_story_in_order(page, demo, path):
    assert_one_screen(page, demo.url + path)
    assert page.locator("main h2").all_inner_texts() == [
        "Review cost",
        "Findings",
        "Cost of a finding",
        "Escapes",
        "What to do",
        "Spending over time",
        "Reviewers, best value first",
        "Did the cuts work?",
    ]
    assert 1 <= page.locator(".suggestions li").count() <= 3


@pytest.mark.parametrize("of_each_kind", [1, 2, 9])
def test_a_crowded_team_fits_and_nothing_urgent_is_folded_away(page, tmp_path, of_each_kind):
    seeding = f"from tests.browser.crowded_team import seed; seed({of_each_kind})"
    for command in (["reparse"], ["shell", "-c", seeding]):
        done = dialboard(tmp_path, *command)
        assert done.returncode == 0, done.stderr
    with serving(tmp_path, DIALBOARD_PUBLIC_READ="1") as server, closing(page):
        for path in PERIODS:
            assert_one_screen(page, server.url + path)
            for kind in ("source_failing", "floor_breach", "audit_alarm"):
                expect(page.locator(f".notice.{kind}").first).to_be_in_viewport()
        expect(page.locator("#bill .notice")).to_contain_text("10 times as much")
        page.set_viewport_size({"width": 320, "height": 700})
        page.reload()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
