import re

from playwright.sync_api import expect


def test_the_demo_needs_no_sign_in_and_says_that_it_is_synthetic(page, demo):
    page.goto(demo.url)
    expect(page.locator(".banner")).to_contain_text("synthetic")
    expect(page.locator("h1")).to_have_text("The last four weeks")
    expect(page.get_by_role("link", name="Settings")).to_have_count(0)


def test_a_number_leads_to_its_runs(page, demo):
    page.goto(demo.url)
    number = page.locator(".total .note a").first
    runs = number.inner_text()
    number.click()
    expect(page.locator("h1")).to_have_text(runs)


def test_a_point_in_a_chart_leads_to_its_runs(page, demo):
    page.goto(demo.url)
    point = page.locator("[data-chart=spending] .point").nth(3)
    point.scroll_into_view_if_needed()
    box = point.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page).to_have_url(re.compile(r"/runs/\?week=\d{4}-W\d\d&behind=runs/all"))


def test_filters_go_into_the_url(page, demo):
    page.goto(demo.url)
    page.get_by_text("Filters and other weeks").click()
    page.get_by_label("Repository").select_option("demo/warehouse")
    page.get_by_role("button", name="Apply").click()
    expect(page).to_have_url(re.compile("repo=demo%2Fwarehouse"))
    expect(page.locator(".heading").first).to_contain_text("demo/warehouse")


def test_the_theme_switch_recolours_charts_and_is_remembered(page, demo):
    page.goto(demo.url)
    chart = page.locator("[data-chart] .main-svg").first
    expect(chart).to_have_css("background-color", "rgb(255, 255, 255)")
    page.get_by_role("button", name="Switch between light and dark").press("Enter")
    expect(chart).to_have_css("background-color", "rgb(26, 33, 34)")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 22, 23)")


def test_the_keyboard_skips_to_the_content(page, demo):
    page.goto(demo.url)
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(page.get_by_role("link", name="Four weeks")).to_be_focused()


def touch(page, points):
    """Put a finger down on the first point, move it through the others, and lift it."""
    devtools = page.context.new_cdp_session(page)
    for index, point in enumerate(points):
        kind = "touchMove" if index else "touchStart"
        devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def middle_of(element):
    element.evaluate("element => element.scrollIntoView({block: 'center'})")
    box = element.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def test_on_a_phone_a_swipe_over_a_chart_scrolls_the_page_and_a_tap_opens_its_runs(new_page, demo):
    phone = new_page(viewport={"width": 390, "height": 700}, has_touch=True, is_mobile=True)
    phone.goto(demo.url)
    start = middle_of(phone.locator("[data-chart=spending] .nsewdrag"))
    before = phone.evaluate("scrollY")
    touch(phone, [start | {"y": start["y"] + step} for step in range(0, 200, 20)])
    for _ in range(100):
        if phone.evaluate("scrollY") < before - 100:
            break
        phone.wait_for_timeout(100)
    assert phone.evaluate("scrollY") < before - 100

    phone.goto(demo.url)
    point = middle_of(phone.locator("[data-chart=spending] .point").nth(3))
    phone.touchscreen.tap(point["x"], point["y"])
    expect(phone).to_have_url(re.compile(r"/runs/\?week=\d{4}-W\d\d"))
