from playwright.sync_api import expect


def test_the_report_leads_to_the_bot_to_cancel_and_to_what_only_it_found(page, demo):
    page.goto(demo.url)
    page.get_by_role("link", name="Cancel the bot Sourcery").click()
    expect(page.locator("#verdict")).to_contain_text("Cancelling Sourcery saves $48 a month.")
    page.get_by_role("link", name="grave findings").click()
    expect(page.locator("#own-findings")).to_contain_text("proposed match with")


def test_a_chart_keeps_its_height_when_the_window_narrows(page, demo):
    page.goto(f"{demo.url}/reviewers/")
    plot = page.locator("#loop-bots .plot")
    expect(plot).to_contain_text("Sourcery")
    height = plot.bounding_box()["height"]
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 390, "height": 800})
    expect(plot.locator(".main-svg").first).to_have_attribute("width", "336")
    assert plot.bounding_box()["height"] == height
