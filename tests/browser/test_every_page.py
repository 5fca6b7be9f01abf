import pytest
from playwright.sync_api import expect

PAGES = ["/", "/?from=2020-W01&zone=0", "/reports/2020-W01/", "/runs/", "/runs/corrections/", "/inbox/", "/paste/"]
PAGES += ["/bill/", "/bill/?period=all&zone=0"]
PAGES += ["/?period=all", "/reports/details/"]
PAGES += ["/team/", "/settings/", "/password/", "/sign-in/"]
PAGES += ["/profiles/", "/profiles/rules/?surface=ui", "/profiles/history/", "/profiles/zone-1/plan_passes/?to=1"]
PAGES += ["/plans/?zone=2&surfaces=money", "/deviations/", "/escapes/", "/replay/?dial=qa_pass"]
PAGES += ["/cuts/", "/cuts/?goal=30"]
PAGES += ["/sources/", "/digest/", "/studies/", "/studies/1/", "/studies/1/cases/", "/studies/1/cases/?case=case-7"]
PAGES += ["/studies/registrations/1/", "/studies/shadows/scout/", "/studies/compare/?a=1:codex&b=1:claude"]
PAGES += ["/savings/", "/reviewers/", "/reviewers/findings/?lane=sourcery"]
# Pages whose address is found by following a link.
LINKED = [("/runs/?zone=0", "tbody a"), ("/inbox/", ".history a"), ("/inbox/", ".history a.button")]
LINKED += [("/plans/", ".history a"), ("/deviations/", "tbody a")]


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "dark"), (320, "light")])
def test_no_page_scrolls_sideways(page, demo, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    page.goto(demo.link)
    paths = list(PAGES)
    for path, selector in LINKED:
        page.goto(demo.url + path)
        paths.append(page.locator(selector).first.get_attribute("href"))
    for path in paths:
        assert page.goto(demo.url + path).status == 200, path
        expect(page.locator(".plot .plot-container")).to_have_count(page.locator("[data-chart]").count())
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path


def test_the_api_docs_load_from_the_server_alone(page, demo):
    page.goto(f"{demo.url}/api/v1/docs/")
    expect(page.get_by_text("/api/v1/postmortems/")).to_be_visible()
